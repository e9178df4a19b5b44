"""Time planning and posing a take, beside a peer in the same run.

The peer is plain vectorised NumPy doing only forward kinematics on the finished motion: the least
that any program must do to use it. Run with `uv run python benchmarks/locomotion.py`.
"""

import platform

import numpy as np
from timing import FPS, best_of, peak_megabytes, roam

import purrform


def report(seconds: float, repeats: int) -> None:
    times = np.arange(0, seconds, 1 / FPS)
    plan = purrform.plan(roam(seconds))
    motion = plan.pose(times)
    planning = best_of(lambda: purrform.plan(roam(seconds)), repeats)
    total = best_of(lambda: purrform.plan(roam(seconds)).pose(times), repeats)
    posing = best_of(lambda: plan.pose(times), repeats)
    peer = best_of(motion.world, repeats)
    memory = peak_megabytes(lambda: purrform.plan(roam(seconds)).pose(times))
    print(
        f"{seconds:4.0f} s: plan {planning:.3f} s, pose again {posing:.3f} s, "
        f"plan and first pose {total:.3f} s, "
        f"{total / peer:.1f} x the peer; "
        f"peak {memory:.0f} MB, {memory / peak_megabytes(motion.world):.1f} x the peer"
    )


if __name__ == "__main__":
    print(platform.platform(), platform.python_version())
    report(60, repeats=20)
    report(600, repeats=2)
