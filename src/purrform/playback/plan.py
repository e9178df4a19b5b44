"""Plan a take once; then pose it at any time, as a pure function."""

from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np
from numpy.typing import ArrayLike

from purrform.actions.model_actions import action_notes
from purrform.actions.pose_timeline import Event
from purrform.arguments import checked
from purrform.body.clip_gaits import gait_notes
from purrform.errors import PurrformError
from purrform.geometry.arrays import Floats
from purrform.layers.clips import Place
from purrform.layers.tools import dormant_notes
from purrform.playback import looks, mixer
from purrform.playback.bird import PosedAnimal
from purrform.playback.evaluator import Evaluator
from purrform.playback.locomotion import (
    GaitSpan,
    LocomotionPlan,
    chunks_until,
    mostly,
    plan_locomotion,
    with_spans,
)
from purrform.playback.model_playback import with_footfalls
from purrform.rig.model import Rig
from purrform.rig.skeleton import Motion
from purrform.stage.bird import Bird, Hit, Swing
from purrform.stage.stage import Stage
from purrform.take import warnings
from purrform.take.document import Take
from purrform.take.ground_notes import ground_notes


@checked
@dataclass(frozen=True, eq=False)
class Plan:
    """A take worked out. Times are seconds, lengths metres, legs LH, LF, RH, RF.

    The body's goals are planned when a pose first needs them. Threads may share a plan.
    """

    rig: Rig = field(repr=False)
    stage: Stage
    duration: float
    notes: tuple[str, ...]  # all that was doubted, mended or changed, in words for the user
    gaits: tuple[GaitSpan, ...] = field(repr=False)
    cuts: tuple[float, ...]  # when each separate path starts
    _locomotion: LocomotionPlan = field(repr=False)
    _evaluator: Evaluator = field(repr=False)
    _tracks: mixer.Tracks = field(repr=False)
    _bird: Swing | None = field(repr=False)  # if the head needed it already

    @property
    def stances(self) -> tuple[Floats, ...]:
        """Each leg's touch-down and lift-off times (n, 2), before any layer."""
        return tuple(stances for stances, _ in self._footfalls)

    @property
    def prints(self) -> tuple[Floats, ...]:
        """Where each leg stands in each of its stances (n, 3)."""
        return tuple(prints for _, prints in self._footfalls)

    @property
    def events(self) -> tuple[Event, ...]:
        """The moments that its actions mark, such as a hit, as pairs of a time and a name."""
        unit, segments = (
            self._locomotion.timeline.body.time_scale,
            self._locomotion.timeline.segments,
        )
        return tuple(
            sorted(
                Event(segment.start + time * unit, name)
                for segment, part in zip(segments, self._locomotion.parts, strict=True)
                for timeline in part.actions.timelines()
                for time, name in timeline.events
            )
        )

    @checked
    def pose(self, times: ArrayLike) -> Motion:
        """The animal at some times. Outside the take it holds its first or last pose."""
        return _held(self._evaluator, self.duration, _seconds(times))

    @checked
    def track(self, times: ArrayLike) -> tuple[Floats, Floats]:
        """The ground under the middle of the trunk (n, 3), and the heading, free of any gait."""
        return _tracked(self._evaluator, self.duration, _seconds(times))

    @checked
    def bird(self, times: ArrayLike) -> tuple[Floats, Floats]:
        """The middle of the stage's bird (n, 3), and its rotation (n, 4) from facing +Z."""
        return self._swing.at(_seconds(times))

    def hits(self) -> tuple[Hit, ...]:
        """Each time that the animal hits the bird."""
        return self._swing.hits()

    @cached_property
    def _footfalls(self) -> list[tuple[Floats, Floats]]:
        footfalls = [self._locomotion.footfalls(leg, self.duration) for leg in range(4)]
        for performance in self._evaluator.performances:
            footfalls = with_footfalls(footfalls, performance, self._evaluator.pose)
        return footfalls

    @cached_property
    def _swing(self) -> Swing:
        return self._bird or _swing_of(self.rig, self._evaluator, self.duration)


def _swing_of(rig: Rig, evaluator: Evaluator, duration: float) -> Swing:
    """The bird's simulation. It does not refer to a plan, which is freed the sooner."""
    bird = Bird(evaluator.timeline.stage)
    pose, track = partial(_held, evaluator, duration), partial(_tracked, evaluator, duration)
    return Swing(bird, PosedAnimal(rig, pose, track, evaluator.cuts), duration)


def pose_once(plan: Plan, seconds: Floats) -> Motion:
    """As `Plan.pose`, for one pass over a long take: the rows that it plans are not kept."""
    return _held(plan._evaluator.unplanned(), plan.duration, seconds)


def internals(plan: Plan) -> tuple[LocomotionPlan, Evaluator]:
    """What poses a plan. The engine's other packages need them, but they are not in the API."""
    return plan._locomotion, plan._evaluator


def _held(evaluator: Evaluator, duration: float, seconds: Floats) -> Motion:
    return replace(evaluator.pose(seconds.clip(0, duration)), times=seconds)


def _tracked(evaluator: Evaluator, duration: float, seconds: Floats) -> tuple[Floats, Floats]:
    return evaluator.track(seconds.clip(0, duration))


def _seconds(times: ArrayLike) -> Floats:
    seconds = np.atleast_1d(np.asarray(times, float))
    if seconds.ndim != 1 or not np.isfinite(seconds).all():
        raise PurrformError("Times must be one finite number of seconds, or a flat list of them.")
    return seconds


def plan(take: Take, *, reuse: Plan | None = None) -> Plan:
    """Work out a take's route, gaits, footprints and acting.

    `reuse` is a plan from before an edit. It saves time, and never changes the result.
    """
    timeline, rig = take._timeline(), take.rig
    playing = mixer.timed_clips(take.layers, rig, timeline)
    looking, unplayed = looks.timed_looks(take.looks, timeline)
    duration = timeline.segments[-1].end
    if not timeline.courses[-1].runs_out:  # a standing animal stands on until all is over
        ends = [look.end for look in looking]
        duration = max([duration, *ends, *(timed.end for timed in playing)])
    warnings.refuse_overrun(duration)
    chunks = chunks_until(timeline, duration)
    locomotion = plan_locomotion(timeline, chunks, reuse._locomotion if reuse else None)
    played = mixer.whole_tracks(playing, reuse._tracks if reuse else {})
    tracks, gaits = [played[timed.key] for timed in playing], locomotion.gait_spans(duration)

    def evaluator_with(aims: list[mixer.PlacedTrack]) -> Evaluator:
        return Evaluator(rig, locomotion, mixer.Acting(playing, tracks, locomotion.goals_at, aims))

    evaluator, swing, unseen = evaluator_with([]), None, list[str]()
    gaits = with_spans(
        gaits, (GaitSpan(each.start, each.end, each.name, True) for each in evaluator.performances)
    )
    if looking:
        track = partial(_tracked, evaluator, duration)
        aims, unseen = looks.look_tracks(looking, timeline, track, None)
        if any(look.target == "bird" for look in looking):
            # The head follows the bird and can also knock it, so the bird meets a head that is
            # aimed at its perch.
            swing = found = _swing_of(rig, evaluator_with(aims), duration)
            aims, _ = looks.look_tracks(looking, timeline, track, lambda at: found.at(at)[0])
        evaluator = evaluator_with(aims)
    unseen += [
        f"The look at {look.start:.1f} s does little or nothing: the animal is asleep."
        for look in looking
        if mostly(gaits, look.start, look.end, ("sleep",))
    ]
    notes = (
        *rig.notes,
        *gait_notes(rig),
        *action_notes(rig),
        *ground_notes(take),
        *warnings.review(timeline, take.marks, (take.starts_moving, take.ends_moving)),
        *(note for layer in take.layers for clip in layer.clips for note in clip.recording.notes),
        *(
            "What was placed on the link before the path at "
            f"{timeline.time_of(Place(at.path)):.1f} s "
            "plays at that path's start, since no link leads to it now."
            for at in take._stranded()
        ),
        *dormant_notes(take.layers, rig),
        *warnings.few({"clips": mixer.doubts(playing, tracks, gaits), "looks": unplayed + unseen}),
    )
    return Plan(
        rig=take.rig,
        stage=take.stage,
        duration=duration,
        notes=tuple(dict.fromkeys(notes)),
        gaits=gaits,
        cuts=evaluator.cuts,
        _locomotion=locomotion,
        _evaluator=evaluator,
        _tracks=played,
        _bird=swing,
    )
