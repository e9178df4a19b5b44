"""Plan a take once; then pose it at any time, as a pure function."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from purrform.errors import PurrformError
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import b_spline
from purrform.locomotion.build import Build
from purrform.locomotion.chunks import BEAT, TICK
from purrform.locomotion.planning import ACTIVITIES, Locomotion, plan_locomotion
from purrform.locomotion.solver import goals as g
from purrform.locomotion.solver.kernel import solve
from purrform.rig.model import Rig
from purrform.rig.skeleton import Motion
from purrform.stage.ground import Stage
from purrform.take.document import Take

_BLOCK = 4096  # frames sampled at once, which bounds the memory of a long export


@dataclass(frozen=True)
class GaitSpan:
    start: float  # seconds
    end: float
    name: str  # stand, walk, trot, gallop or jump


@dataclass(frozen=True, eq=False)
class Plan:
    """A take worked out in full. Times are seconds, lengths metres, legs LH, LF, RH, RF."""

    rig: Rig = field(repr=False)
    stage: Stage
    duration: float
    notes: tuple[str, ...]  # what was mended or changed, in words for the user
    gaits: tuple[GaitSpan, ...] = field(repr=False)
    stances: tuple[Floats, ...] = field(repr=False)  # each leg's (touch-down, lift-off) times
    prints: tuple[Floats, ...] = field(repr=False)  # where each of those stances is, (n, 3)
    cuts: tuple[float, ...]  # when each separate path starts
    _build: Build = field(repr=False)
    _goals: tuple[Floats, ...] = field(repr=False)  # for each course, one row a tick

    def pose(self, times: ArrayLike) -> Motion:
        """The animal at some times. Outside the take it holds its first or last pose."""
        seconds = _seconds(times)
        blocks = [
            solve(self._build.tables, self._sample(block, slice(None)), self._build.size)
            for block in np.array_split(seconds, len(seconds) // _BLOCK + 1)
        ]
        rotations, shifts = (np.concatenate(parts) for parts in zip(*blocks, strict=True))
        return Motion(self.rig.skeleton, seconds, rotations, shifts)

    def track(self, times: ArrayLike) -> tuple[Floats, Floats]:
        """The ground under the middle of the trunk (n, 3), and the heading, free of any gait."""
        root = self._sample(_seconds(times), slice(g.ROOT, g.ROOT + 4))
        return root[:, :3] * self._build.size, root[:, 3]

    def _sample(self, seconds: Floats, columns: slice) -> Floats:
        rows = np.empty((len(seconds), len(range(g.WIDTH)[columns])))
        course = np.searchsorted(self.cuts, seconds, "right")
        for index in np.unique(course):
            own, start = course == index, self.cuts[index - 1] if index else 0.0
            ticks = (seconds[own] - start) * (BEAT / self._build.beat)
            rows[own] = b_spline(self._goals[index][:, columns], ticks)
        return rows


def _seconds(times: ArrayLike) -> Floats:
    seconds = np.atleast_1d(np.asarray(times, float))
    if seconds.ndim != 1 or not np.isfinite(seconds).all():
        raise PurrformError("Times must be one finite number of seconds, or a flat list of them.")
    return seconds


def plan(take: Take) -> Plan:
    """Work out a take's route, gaits, footprints and trunk."""
    timing = take._timeline()
    build, notes = timing.build, timing.notes
    parts = [plan_locomotion(build, timing.ground, s.line, s.leaps, s.pace) for s in timing.shots]
    starts = [0.0, *(shot.end for shot in timing.shots)]
    stances, prints = zip(*(_footfalls(parts, starts, build, leg) for leg in range(4)), strict=True)
    goals = tuple(part.goals for part in parts)
    for array in (*stances, *prints, *goals):
        array.flags.writeable = False
    return Plan(
        rig=take.rig,
        stage=take.stage,
        duration=starts[-1],
        notes=tuple(notes),
        gaits=tuple(_gait_spans(parts, starts, build)),
        stances=stances,
        prints=prints,
        cuts=tuple(starts[1:-1]),
        _build=build,
        _goals=goals,
    )


def _footfalls(
    parts: Sequence[Locomotion], starts: Sequence[float], build: Build, leg: int
) -> tuple[Floats, Floats]:
    stances, prints = [], []
    for part, (start, end) in zip(parts, pairwise(starts), strict=True):
        steps = part.steps[leg]
        downs, ups = start + steps.lands * build.beat, start + steps.lifts * build.beat
        stances.append(np.column_stack([[start, *downs], [*ups, end]]))
        prints.append(np.insert(steps.points, 1, steps.heights, axis=1) * build.size)
    return np.concatenate(stances), np.concatenate(prints)


def _gait_spans(
    parts: Sequence[Locomotion], starts: Sequence[float], build: Build
) -> list[GaitSpan]:
    spans = []
    for part, (start, end) in zip(parts, pairwise(starts), strict=True):
        changes = np.flatnonzero(np.diff(part.activities[:-1], prepend=-1))
        times = [*(start + changes * TICK * build.beat).tolist(), end]
        for tick, (begin, stop) in zip(changes, pairwise(times), strict=True):
            spans.append(GaitSpan(begin, stop, ACTIVITIES[part.activities[tick]]))
    return spans
