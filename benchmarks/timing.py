"""What the benchmarks share: a take to work on, and ways to measure."""

import time
import tracemalloc
from collections.abc import Callable
from itertools import count, cycle
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

import purrform

FPS = 60
_CALLS = count()
TOOLS = [
    ("path-translation", None, None),
    ("tail-wag", None, None),
    ("head-aim", None, None),
    ("leg-ik-local", "LF", None),
    ("leg-ik-global", "RF", None),
    ("spine", None, None),
    ("joint", None, "spine_3"),
]


class Result(NamedTuple):
    """A row of the table that `speed.py` prints."""

    what: str
    target: str
    measured: str
    met: bool
    peer: str = ""

    def __str__(self) -> str:
        met = "yes" if self.met else "NO"
        return f"| {self.what} | {self.target} | {self.measured} | {self.peer} | {met} |"


def roam(seconds: float) -> purrform.Take:
    """A winding path through every gait, with a pause and a jump every 20 s.

    Each call makes it a hair longer than the last, so that no two takes are the same.
    """
    times = np.arange(0, seconds, 1 / FPS)
    speeds = np.interp(times % 20, [0, 1, 5, 6, 11, 13, 16, 19], [0, 0.6, 0.6, 1.5, 1.5, 4, 4, 0])
    heading = 1.2 * np.sin(0.4 * times)
    points = np.column_stack([speeds * np.sin(heading), speeds * np.cos(heading)]).cumsum(0) / FPS
    points *= 1 + 1e-5 * next(_CALLS)
    jumps = [purrform.Jump(at) for at in np.arange(8.0, seconds - 1, 20.0).tolist()]
    return purrform.Take().with_path(purrform.curve_from_points(times, points), jumps=jumps)


def hand(seed: int, seconds: float = 60) -> purrform.Recording:
    times = np.arange(0, seconds, 1 / FPS)
    waves = np.sin(np.outer(times, np.random.default_rng(seed).uniform(1, 5, 6)))
    return purrform.Recording(
        times, 0.1 * waves[:, :3], Rotation.from_rotvec(waves[:, 3:] / 3).as_quat()
    )


def layered(take: purrform.Take, layers: int, seconds: float = 60) -> purrform.Take:
    """Add layers of every tool in turn, each `seconds` long."""
    for seed, (tool, leg, joint) in zip(range(layers), cycle(TOOLS)):
        # A time for `at` would have the path planned now, before any timer has started.
        take = take.with_layer(tool, hand(seed, seconds), at=purrform.Place(), leg=leg, joint=joint)
    return take


def timed(work: Callable[[], object]) -> tuple[float, float]:
    """Seconds on the clock and of the processor."""
    wall, processor = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - wall, time.process_time() - processor


def best_of(work: Callable[[], object], repeats: int = 7) -> float:
    """The least seconds of processor time, after one run to warm up."""
    work()
    return min(timed(work)[1] for _ in range(repeats))


def peak_megabytes(work: Callable[[], object]) -> float:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6
