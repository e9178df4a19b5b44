"""Time planning and posing a minute of travel, beside a peer in the same run.

The peer is plain vectorised NumPy doing only forward kinematics on the finished motion: the least
that any program must do to use it. Run with `uv run python benchmarks/locomotion.py`.
"""

import platform
import time
import tracemalloc
from collections.abc import Callable

import numpy as np

import purrform

FPS = 60


def roam(seconds: float) -> purrform.Take:
    """A winding path through every gait, with a pause and a jump every 20 s."""
    times = np.arange(0, seconds, 1 / FPS)
    speeds = np.interp(times % 20, [0, 1, 5, 6, 11, 13, 16, 19], [0, 0.6, 0.6, 1.5, 1.5, 4, 4, 0])
    heading = 1.2 * np.sin(0.4 * times)
    points = np.column_stack([speeds * np.sin(heading), speeds * np.cos(heading)]).cumsum(0) / FPS
    jumps = [purrform.Jump(at) for at in np.arange(8.0, seconds - 1, 20.0).tolist()]
    return purrform.Take().with_path(purrform.curve_from_points(times, points), jumps=jumps)


def best_of(work: Callable[[], object], repeats: int = 7) -> float:
    """Seconds of processor time, after one run to warm up."""
    spent = []
    for _ in range(repeats + 1):
        start = time.process_time()
        work()
        spent.append(time.process_time() - start)
    return min(spent[1:])


def peak_megabytes(work: Callable[[], object]) -> float:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def report(seconds: float, repeats: int) -> None:
    take, times = roam(seconds), np.arange(0, seconds, 1 / FPS)
    plan = purrform.plan(take)
    motion = plan.pose(times)
    planning = best_of(lambda: purrform.plan(take), repeats)
    posing = best_of(lambda: plan.pose(times), repeats)
    peer = best_of(motion.world, repeats)
    memory = peak_megabytes(lambda: purrform.plan(take).pose(times))
    peer_memory = peak_megabytes(motion.world)
    total = planning + posing
    print(
        f"{seconds:4.0f} s: plan {planning:.3f} s + pose {posing:.3f} s = {total:.3f} s, "
        f"{total / peer:.1f} x the peer; peak {memory:.0f} MB, {memory / peer_memory:.1f} x"
    )


if __name__ == "__main__":
    print(platform.platform(), platform.python_version())
    report(60, repeats=7)
    report(600, repeats=2)
