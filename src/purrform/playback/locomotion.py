"""A take's locomotion as tables of goals that fill on demand. Editing its acting leaves them be."""

import math
from bisect import bisect_right
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np

from purrform.actions.apply import ActionPlan, StagedSequences
from purrform.actions.catalogue import ACTION_NAMES, AT_EASE
from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.filters import runs
from purrform.locomotion.chunks import CHUNK, TICK, TICKS_PER_UNIT, LazyRows, with_margin
from purrform.locomotion.footsteps.foot_locking import Steps
from purrform.locomotion.planner import StepPlan, plan_steps
from purrform.locomotion.posture import follow_through, height_limits, whole_body
from purrform.locomotion.trajectory.timing import SpeedProfile
from purrform.solver.channels import Goals, ReachMargin
from purrform.take.timeline import Timeline

_STIR = TICKS_PER_UNIT  # a briefer movement between two stands is no step
_FIRST_LINGER = 18.0  # time units that every plan stands on past its end
# Ticks planned at once. Longer blocks spend less on their margins, but delay the first pose.
_BODY_BLOCK, _ACTION_BLOCK = 144 * TICKS_PER_UNIT, 24 * TICKS_PER_UNIT


@dataclass(frozen=True)
class GaitSpan:
    start: float  # seconds
    end: float
    name: str  # stand, a gait, jump, or an action
    is_clip: bool = field(default=False, repr=False)  # an action that is a model's own clip

    @property
    def is_moving(self) -> bool:
        return not self.is_clip and self.name not in ("stand", *ACTION_NAMES)


def during(spans: Sequence[GaitSpan], start: float, end: float) -> Sequence[GaitSpan]:
    """Those of a take's spans that overlap two times."""
    first = bisect_right(spans, start, key=lambda span: span.end)
    return spans[first : bisect_right(spans, end, first, key=lambda span: span.start)]


def with_spans(spans: Sequence[GaitSpan], added: Iterable[GaitSpan]) -> tuple[GaitSpan, ...]:
    """A take's spans, with others in place of what those overlap."""
    found = list(spans)
    for new in added:
        first = bisect_right(found, new.start, key=lambda span: span.end)
        if old := during(found, new.start, new.end):
            parts = replace(old[0], end=new.start), new, replace(old[-1], start=new.end)
            found[first : first + len(old)] = [span for span in parts if span.start < span.end]
    return tuple(found)


def mostly(
    spans: Sequence[GaitSpan], start: float, end: float, names: Container[str]
) -> str | None:
    """The first of some activities, if they fill most of the time between two others."""
    own = [span for span in during(spans, start, end) if span.name in names]
    filled = sum(min(span.end, end) - max(span.start, start) for span in own)
    return own[0].name if filled > (end - start) / 2 else None


class SegmentPlan:
    """One segment's goals and reach margins, which are planned when and where they are read.

    Its course ends at the tick `end`, and any rows after that are a stand.
    """

    def __init__(self, actions: ActionPlan, end: int) -> None:
        self.actions, self.step_plan, self.end = actions, actions.step_plan, end
        ticks = len(self.step_plan.labels)
        goals = plain = LazyRows(_body_seams(end, ticks), Goals.width, actions.plain)

        def act(window: slice) -> Floats:
            return follow_through.bake_springs(actions.body, actions.over(plain[window], window))

        if self.step_plan.speed_profile.actions:  # in shorter blocks, since each is costly to stage
            acted = partial(with_margin, act, ticks, follow_through.memory(actions.body))
            goals = LazyRows([*range(0, ticks, _ACTION_BLOCK), ticks], Goals.width, acted)

        def measure(window: slice) -> Floats:
            return height_limits.reach_margins(actions.body, goals[window])

        margins = partial(with_margin, measure, ticks, height_limits.MARGIN)
        # Rows of margins that need two blocks of goals are planned apart from those that need one.
        edges = [seam - height_limits.MARGIN for seam in goals.seams[1:-1]]
        edges += [min(seam + height_limits.MARGIN, ticks) for seam in plain.seams[1:-1]]
        seams = sorted({0, *edges, ticks})
        self.goals, self.reach_margin = goals, LazyRows(seams, ReachMargin.width, margins)

    @cached_property
    def steps(self) -> tuple[Steps, ...]:
        return self.actions.steps()


def _body_seams(end: int, ticks: int) -> list[int]:
    """The first block is short, so that solving starts soon.

    Another starts once the animal has stood for a while, since what follows is seldom posed.
    """
    half, stood = _BODY_BLOCK // 2, min(end + round(_FIRST_LINGER * TICKS_PER_UNIT), ticks)
    return [0, *range(half, stood - half, _BODY_BLOCK), *range(stood, ticks, _BODY_BLOCK), ticks]


@dataclass(frozen=True, eq=False)
class LocomotionPlan:
    timeline: Timeline
    parts: tuple[SegmentPlan, ...]  # one for each segment
    end: float  # seconds until which it may be posed
    staged: StagedSequences  # of its actions, as far as they have been staged

    def unplanned(self) -> "LocomotionPlan":
        """The same, with tables of its own that have no rows yet."""
        return replace(self, parts=tuple(SegmentPlan(p.actions, p.end) for p in self.parts))

    def goals_at(self, seconds: float) -> Floats:
        """The row of goals nearest to a time."""
        segment = bisect_right(self.timeline.segments, seconds, 1, key=lambda each: each.start) - 1
        goals = self.parts[segment].goals
        tick = round((seconds - self.timeline.segments[segment].start) / self.timeline.tick)
        tick = min(tick, len(goals) - 1)
        row: Floats = goals.covering(tick, tick + 1)[tick]
        return row

    def footfalls(self, leg: int, duration: float) -> tuple[Floats, Floats]:
        """One leg's stances in seconds, and its prints in metres."""
        body, stances, prints = self.timeline.body, [], []
        for part, start, end in self._spans(duration):
            steps = part.steps[leg]
            downs = np.append(start, start + steps.touchdown_times * body.time_scale)
            ups = np.append(start + steps.liftoff_times * body.time_scale, end)
            shown = (ups > 0) & (downs < end)  # not those of a run-up or a run-out
            stances.append(np.column_stack([downs, ups])[shown].clip(max(start, 0.0), end))
            prints.append(np.insert(steps.points, 1, steps.heights, axis=1)[shown] * body.size)
        return np.concatenate(stances), np.concatenate(prints)

    def gait_spans(self, duration: float) -> tuple[GaitSpan, ...]:
        spans: list[GaitSpan] = []
        known = (*self.timeline.body.species.gaits, "stand", "jump", *ACTION_NAMES)
        for part, start, end in self._spans(duration):
            ticks = round((end - start) / self.timeline.tick)
            activities = _activities(part.step_plan, known)[:ticks]
            changes = np.flatnonzero(np.diff(activities, prepend=np.int8(-1)) != 0)
            times = [*(start + changes * self.timeline.tick).tolist(), end]
            names = [known[each] for each in activities[changes].tolist()]
            spans += map(GaitSpan, times, times[1:], names)
        return tuple(replace(s, start=0.0) if s.start < 0 else s for s in spans if s.end > 0)

    def _spans(self, duration: float) -> list[tuple[SegmentPlan, float, float]]:
        starts = [segment.start for segment in self.timeline.segments]
        return list(zip(self.parts, starts, [*starts[1:], duration], strict=True))


def chunks_until(timeline: Timeline, seconds: float) -> int:
    """Chunks of standing that last until some time: whole, so that few edits change them."""
    return math.ceil((seconds - timeline.segments[-1].end) / timeline.body.time_scale / CHUNK)


def plan_locomotion(
    timeline: Timeline, chunks: int, reuse: LocomotionPlan | None = None, *, steady: bool = False
) -> LocomotionPlan:
    """Plan every segment's steps, with some chunks of standing after the last.

    Whatever in `reuse` was made from the very same inputs is not made again. A `steady` plan
    has no drift, and is neither made from another nor reused. It is read as goals alone, which
    cannot hold a donor's clips, so it plays the built-in actions.
    """
    if steady and timeline.without_clips:
        timeline = timeline.without_clips()
    body, terrain, parts = timeline.body, timeline.terrain, []
    end = timeline.segments[-1].end + chunks * CHUNK * body.time_scale + 1e-9
    if reuse and reuse.end == end and reuse.timeline.plays_like(timeline):
        return replace(reuse, timeline=timeline)
    staged: StagedSequences = {}
    is_alike = reuse and (reuse.timeline.body, reuse.timeline.stage) == (body, timeline.stage)
    known = reuse.staged if reuse and is_alike else {}
    for segment in timeline.segments:
        timing, routing = segment.timed.speed_profile, segment.timed.routing
        line, style_track = routing.pacing.line, routing.pacing.style_track
        ticks = len(timing.places)
        if segment is timeline.segments[-1]:
            timing = _lingering(timing, chunks * CHUNK)
        step_plan = plan_steps(body, terrain, line, routing.jump_arcs, timing, style_track, steady)
        parts.append(SegmentPlan(ActionPlan(body, step_plan, staged, known), ticks))
    return LocomotionPlan(timeline, tuple(parts), end, staged)


def _lingering(timing: SpeedProfile, time: float) -> SpeedProfile:
    """Stand on at the end for at least some time units, and a margin more.

    Whole chunks of fixed lengths are added, so standing for longer never changes what came before.
    """
    chunks = math.ceil(max(time + whole_body.MARGIN * TICK - _FIRST_LINGER, 0) / CHUNK)
    seams = np.round(TICKS_PER_UNIT * (_FIRST_LINGER + CHUNK * np.arange(chunks + 1))).astype(int)
    return timing.standing_on(np.concatenate([timing.seams, timing.seams[-1] + seams]))


def _activities(step_plan: StepPlan, names: tuple[str, ...]) -> Ints:
    """What the animal does at each tick, as an index into `names`, whose gaits end at "stand"."""
    route, stand = step_plan.route, names.index("stand")
    activities = np.tile(np.arange(stand, dtype=np.int8), 2).take(step_plan.labels)
    activities[1:][np.maximum(*np.diff(route.covered.T)) < 1e-6 * TICK] = stand

    def between(start: float, end: float) -> Ints:
        return activities[round(start * TICKS_PER_UNIT) : round(end * TICKS_PER_UNIT)]

    for start, end in route.stands.tolist():
        between(start, end)[:] = stand
    for first, stop in runs(activities != stand).tolist():
        if stop - first < _STIR:
            activities[first:stop] = stand
    for flight in step_plan.flights:
        between(flight.liftoff_times.min(), flight.touchdown_times.max())[:] = names.index("jump")
    for action in step_plan.speed_profile.actions:
        # Panting on the move, or over another action, does not change the name.
        own = between(action.start, action.end)
        own[own == stand] = stand if action.name == AT_EASE else names.index(action.name)
    return activities
