"""Turn a take's locomotion and acting into poses, planning whatever rows they still lack."""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterator
from copy import copy
from functools import partial
from itertools import pairwise

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.curves import b_spline
from purrform.layers.clips import LONGEST
from purrform.locomotion.posture.height_limits import MARGIN
from purrform.playback.locomotion import LocomotionPlan, chunks_until, plan_locomotion
from purrform.playback.mixer import Acting
from purrform.playback.model_playback import Performance, overlaid, performances_in
from purrform.rig.model import Rig
from purrform.rig.skeleton import Motion
from purrform.runtime.threads import share_out
from purrform.solver.channels import ReachMargin
from purrform.solver.kernel import SILENCE, PackedTracks, SolverInput, blank, solve, solve_into

_APART = 5.0  # seconds between two frames, beyond which the rows between are not worth planning
_JOB = 300  # frames that one thread solves at a time
_READ_AHEAD = 3  # the solver blends the row before a time with so many after that
_NO_MARGIN = np.zeros((1, ReachMargin.width))


class Evaluator:
    """Threads may share it. Times are seconds from 0, and past the end the animal stands on."""

    def __init__(
        self, rig: Rig, locomotion: LocomotionPlan, acting: Acting, *, has_clips: bool = True
    ) -> None:
        self.timeline = locomotion.timeline
        self.cuts = tuple(segment.start for segment in self.timeline.segments[1:])
        self._skeleton, self.acting = rig.skeleton, acting
        self._locomotion = self._longest = locomotion
        self.solids = self.timeline.terrain.solids
        self.performances: list[Performance] = []
        if has_clips and any(r.clip for timed in self.timeline.courses for r in timed.requests):
            plain = Evaluator(rig, locomotion, Acting([], [], locomotion.goals_at), has_clips=False)
            self.performances = performances_in(self.timeline, plain.pose)

    def pose(self, seconds: Floats, live: PackedTracks = SILENCE) -> Motion:
        def is_acted(first: float, last: float) -> bool:
            return len(live.times) + len(self.acting.covering(first, last).times) > 0

        solved = self._solved(seconds, live)
        return overlaid(self.performances, solved, is_acted) if self.performances else solved

    def _solved(self, seconds: Floats, live: PackedTracks) -> Motion:
        body = self.timeline.body
        if len(seconds) == 1:
            given = self._input(float(seconds[0]), float(seconds[0]), live)
            return Motion(
                self._skeleton, seconds, *solve(body.solver_rig, given, seconds, body.size)
            )
        order = None if (seconds[1:] >= seconds[:-1]).all() else seconds.argsort()
        rising = seconds if order is None else seconds[order]
        rotations, shifts = blank(body.solver_rig, len(seconds))

        def jobs() -> Iterator[Callable[[], None]]:
            for start, stop in self._spans(rising):
                given = self._input(float(rising[start]), float(rising[stop - 1]), live)
                for first in range(start, stop, _JOB):
                    own = slice(first, min(first + _JOB, stop))
                    frames = rising[own], body.size, rotations[own], shifts[own]
                    yield partial(solve_into, body.solver_rig, given, *frames)

        share_out(jobs(), alone=len(seconds) <= _JOB)
        if order is not None:
            back = order.argsort()
            rotations, shifts = rotations[back], shifts[back]
        return Motion(self._skeleton, seconds, rotations, shifts)

    def unplanned(self) -> "Evaluator":
        """The same with no rows planned yet, so that those that it plans are dropped with it."""
        other = copy(self)
        other._locomotion = other._longest = self._locomotion.unplanned()
        return other

    def pose_goals(self, row: Floats, seconds: float) -> Motion:
        """One frame from a row of goals that is not the take's own."""
        given = SolverInput(0.0, 0.0, row[None], _NO_MARGIN, self.solids, SILENCE, SILENCE)
        times, body = np.array([seconds], float), self.timeline.body
        return Motion(self._skeleton, times, *solve(body.solver_rig, given, times, body.size))

    def track(self, seconds: Floats) -> tuple[Floats, Floats]:
        root, segments = np.empty((len(seconds), 4)), np.searchsorted(self.cuts, seconds, "right")
        for segment in np.unique(segments):
            own = segments == segment
            ticks = (seconds[own] - self.timeline.segments[segment].start) / self.timeline.tick
            root[own] = b_spline(self._locomotion.parts[segment].step_plan.root, ticks)
        return root[:, :3] * self.timeline.body.size, root[:, 3]

    def goals_at(self, seconds: float) -> Floats:
        return self._lasting(seconds).goals_at(seconds)

    def prepare(self, first: float, last: float) -> None:
        """Plan all that the frames between two times need, even under more acting."""
        edges = [first, *(cut for cut in self.cuts if first < cut <= last)]
        lasts = [*(math.nextafter(edge, 0) for edge in edges[1:]), last]
        for start, end in zip(edges, lasts, strict=True):
            self._input(start, end, SILENCE, acted=True)
            if start <= self._locomotion.end < end:
                self._input(start, self._locomotion.end, SILENCE, acted=True)

    def _spans(self, rising: Floats) -> Iterator[tuple[int, int]]:
        """The start and stop of each run of times that lie close together, in one segment.

        A run also stops at the end of a block, so that it can be solved while the next is planned.
        """
        ends = [
            segment.start + (seam - MARGIN - _READ_AHEAD) * self.timeline.tick
            for segment, part in zip(self.timeline.segments, self._locomotion.parts, strict=True)
            for seam in part.goals.seams[1:-1]
        ]
        gaps = np.flatnonzero(np.diff(rising) > _APART) + 1
        stops = rising.searchsorted([*self.cuts, *ends])
        return pairwise(sorted({0, *gaps.tolist(), *stops.tolist(), len(rising)}))

    def _input(
        self, first: float, last: float, live: PackedTracks, acted: bool = False
    ) -> SolverInput:
        """The solver's input between two times of one segment. Only acting needs reach margins."""
        segment, rate = bisect_right(self.cuts, first), 1 / self.timeline.tick
        start, part = self.timeline.segments[segment].start, self._lasting(last).parts[segment]
        rows = int((first - start) * rate) - 1, int((last - start) * rate) + _READ_AHEAD
        acting = self.acting.covering(first, last)
        acted = acted or len(live.times) + len(acting.times) > 0
        margin = part.reach_margin.covering(*rows) if acted else _NO_MARGIN
        return SolverInput(
            start, rate, part.goals.covering(*rows), margin, self.solids, acting, live
        )

    def _lasting(self, seconds: float) -> LocomotionPlan:
        """The locomotion, or one that stands on until some time."""
        for locomotion in (self._locomotion, self._longest):
            if seconds <= locomotion.end:
                return locomotion
        # Twice as far each time, so that standing on costs no more than its length.
        further = max(seconds, min(2 * seconds - self._locomotion.end, LONGEST))
        chunks = chunks_until(self.timeline, further)
        self._longest = locomotion = plan_locomotion(self.timeline, chunks, self._longest)
        return locomotion
