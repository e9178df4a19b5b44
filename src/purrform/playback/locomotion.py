"""A take's locomotion, which stays as it is while the acting over it is edited."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from purrform.actions.apply import ActionPlan, StagedSequences
from purrform.body.model import BodyModel
from purrform.geometry.arrays import Floats, Ints
from purrform.locomotion.chunks import CHUNK, TICK, TICKS_PER_UNIT, LazyRows, with_margin
from purrform.locomotion.footsteps.foot_locking import Steps
from purrform.locomotion.planner import StepPlan, plan_steps
from purrform.locomotion.posture import height_limits, whole_body
from purrform.locomotion.trajectory.requests import ACTION_NAMES
from purrform.locomotion.trajectory.speed_profile import SpeedProfile
from purrform.solver.channels import Goals, ReachMargin
from purrform.take.timeline import Timeline

_FIRST_LINGER = 18.0  # beats
# Ticks planned at once. Longer blocks spend less on their margins, but delay the first pose.
_BODY_BLOCK, _SHORT_BLOCK = 160 * TICKS_PER_UNIT, 32 * TICKS_PER_UNIT


class SegmentPlan:
    """A course's steps. The body is planned over them when and where it is needed."""

    def __init__(
        self, body: BodyModel, step_plan: StepPlan, activities: Ints, action_plan: ActionPlan
    ) -> None:
        self._body, self.step_plan, self._action_plan = body, step_plan, action_plan
        self.activities, ticks = activities, len(activities)  # indices into `activity_names`
        goals = plain = LazyRows(ticks, Goals.width, _BODY_BLOCK, action_plan.plain)
        if step_plan.speed_profile.actions:  # in shorter blocks, since each is costly to stage
            goals = LazyRows(
                ticks,
                Goals.width,
                _SHORT_BLOCK,
                lambda window: action_plan.over(plain[window], window),
            )
        self.goals = goals

        def measure(window: slice) -> Floats:
            return height_limits.reach_margins(body, goals[window])

        self.reach_margin = LazyRows(
            ticks,
            ReachMargin.width,
            _SHORT_BLOCK,
            partial(with_margin, measure, ticks, height_limits.MARGIN),
        )

    @cached_property
    def steps(self) -> tuple[Steps, ...]:
        return self._action_plan.steps()

    def unplanned(self) -> "SegmentPlan":
        """The same, with tables of its own that have no rows yet."""
        return SegmentPlan(self._body, self.step_plan, self.activities, self._action_plan)


def plan_segment(
    body: BodyModel, step_plan: StepPlan, staged: StagedSequences, known: StagedSequences
) -> SegmentPlan:
    route, terrain = step_plan.route, step_plan.terrain
    carry = partial(
        whole_body.plan_body,
        body,
        route,
        step_plan.blend,
        terrain,
        step_plan.steps,
        step_plan.flights,
    )
    plain = partial(with_margin, carry, len(step_plan.labels), whole_body.MARGIN)
    action_plan = ActionPlan(
        body,
        terrain,
        step_plan.speed_profile.actions,
        step_plan.steps,
        route.seams,
        plain,
        staged,
        known,
    )
    return SegmentPlan(body, step_plan, _activities(body, step_plan), action_plan)


def activity_names(body: BodyModel) -> tuple[str, ...]:
    return (*body.species.gaits, "stand", "jump", *ACTION_NAMES)


def _activities(body: BodyModel, step_plan: StepPlan) -> Ints:
    route, names = step_plan.route, activity_names(body)
    activities = np.tile(np.arange(len(body.gaits), dtype=np.int8), 2).take(step_plan.labels)
    halted = np.flatnonzero(np.diff(route.covered[:, 0]) < 1e-6 * TICK)
    still = route.covered[halted + 1, 1] - route.covered[halted, 1] < 1e-6 * TICK
    activities[halted[still] + 1] = names.index("stand")
    spans = {
        "stand": route.stands.tolist(),
        "jump": [(f.liftoff_times.min(), f.touchdown_times.max()) for f in step_plan.flights],
    }
    for name, times in spans.items():
        for start, end in times:
            activities[round(start * TICKS_PER_UNIT) : round(end * TICKS_PER_UNIT)] = names.index(
                name
            )
    for action in step_plan.speed_profile.actions:
        ticks = activities[
            round(action.start * TICKS_PER_UNIT) : round(action.end * TICKS_PER_UNIT)
        ]
        # Panting on the move, or over another action, leaves that its name.
        ticks[ticks == names.index("stand")] = names.index(action.name)
    return activities


def lingering(speed_profile: SpeedProfile, beats: float) -> SpeedProfile:
    """Stand on at the end for at least some beats, and a margin more.

    Whole chunks of fixed lengths are added, so standing for longer never changes what came before.
    """
    chunks = math.ceil(max(beats + whole_body.MARGIN * TICK - _FIRST_LINGER, 0) / CHUNK)
    seams = np.round(TICKS_PER_UNIT * (_FIRST_LINGER + CHUNK * np.arange(chunks + 1))).astype(int)
    stands = speed_profile.stands.copy()
    stands[-1, 1] += seams[-1] * TICK
    return replace(
        speed_profile,
        places=np.pad(speed_profile.places, (0, seams[-1]), "edge"),
        wand_times=np.pad(speed_profile.wand_times, (0, seams[-1]), "edge"),
        seams=np.concatenate([speed_profile.seams, speed_profile.seams[-1] + seams]),
        stands=stands,
    )


@dataclass(frozen=True)
class GaitSpan:
    start: float  # seconds
    end: float
    name: str  # stand, a gait, jump, or an action

    @property
    def is_moving(self) -> bool:
        return self.name not in ("stand", *ACTION_NAMES)


@dataclass(frozen=True, eq=False)
class LocomotionPlan:
    timeline: Timeline
    parts: tuple[SegmentPlan, ...]  # one for each shot
    end: float  # seconds until which it may be posed
    staged: StagedSequences  # of its actions, as far as they have been staged

    def goals_at(self, seconds: float) -> Floats:
        """The row of goals nearest to a time."""
        segment = max(i for i, each in enumerate(self.timeline.segments) if each.start <= seconds)
        goals = self.parts[segment].goals
        tick = round((seconds - self.timeline.segments[segment].start) / self.timeline.tick)
        tick = min(tick, len(goals) - 1)
        row: Floats = goals.covering(tick, tick + 1)[tick]
        return row

    def _shots(self, duration: float) -> list[tuple[SegmentPlan, float, float]]:
        starts = [segment.start for segment in self.timeline.segments]
        return list(zip(self.parts, starts, [*starts[1:], duration], strict=True))

    def footfalls(self, leg: int, duration: float) -> tuple[Floats, Floats]:
        """One leg's stances in seconds, and its prints in metres."""
        body, stances, prints = self.timeline.body, [], []
        for part, start, end in self._shots(duration):
            steps = part.steps[leg]
            downs, ups = (
                start + steps.touchdown_times * body.time_scale,
                start + steps.liftoff_times * body.time_scale,
            )
            stances.append(np.column_stack([[start, *downs], [*ups, end]]).clip(start, end))
            prints.append(np.insert(steps.points, 1, steps.heights, axis=1) * body.size)
        return np.concatenate(stances), np.concatenate(prints)

    def gait_spans(self, duration: float) -> tuple[GaitSpan, ...]:
        spans: list[GaitSpan] = []
        known = activity_names(self.timeline.body)
        for part, start, end in self._shots(duration):
            activities = part.activities[: round((end - start) / self.timeline.tick)]
            changes = np.flatnonzero(np.diff(activities, prepend=np.int8(-1)) != 0)
            times = [*(start + changes * self.timeline.tick).tolist(), end]
            names = [known[each] for each in activities[changes].tolist()]
            spans += map(GaitSpan, times, times[1:], names)
        return tuple(spans)


def chunks_until(timeline: Timeline, seconds: float) -> int:
    """Chunks of standing that last until some time: whole, so that few edits change them."""
    return math.ceil((seconds - timeline.segments[-1].end) / timeline.body.time_scale / CHUNK)


def plan_locomotion(
    timeline: Timeline, chunks: int, reuse: LocomotionPlan | None = None
) -> LocomotionPlan:
    """Plan every shot, with some chunks of standing after the last.

    Whatever in `reuse` was made from the very same inputs is not made again.
    """
    body, terrain, parts = timeline.body, timeline.terrain, []
    end = timeline.segments[-1].end + chunks * CHUNK * body.time_scale + 1e-9
    if reuse and reuse.timeline is timeline and reuse.end == end:
        return reuse
    staged: StagedSequences = {}
    is_alike = reuse and (reuse.timeline.body, reuse.timeline.stage) == (body, timeline.stage)
    known = reuse.staged if reuse and is_alike else {}
    for segment in timeline.segments:
        speed_profile = (
            lingering(segment.speed_profile, chunks * CHUNK)
            if segment is timeline.segments[-1]
            else segment.speed_profile
        )
        step_plan = plan_steps(
            body,
            terrain,
            segment.line,
            segment.jump_arcs,
            speed_profile,
            segment.course.style_track,
        )
        parts.append(plan_segment(body, step_plan, staged, known))
    return LocomotionPlan(timeline, tuple(parts), end, staged)
