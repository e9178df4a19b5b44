"""Pose the frames that one page asks for, without ever waiting for slow work."""

import asyncio
import functools
from contextlib import suppress

import numpy as np

from purrform.errors import PurrformError
from purrform.geometry.arrays import Floats
from purrform.playback.bird import colliders
from purrform.playback.live.follower import Follower
from purrform.playback.live.frames import LiveBird, pose_live, warm
from purrform.playback.live.replan import LivePlan
from purrform.playback.plan import Plan
from purrform.rig.skeleton import Motion
from purrform.runtime.interpreter import is_interpreting
from purrform.stage.props import cord_pose
from purrform.stage.stage import Stage
from purrform.studio.animals.lap import plan_laps
from purrform.studio.drawn_path import style_after
from purrform.studio.messages.base import Vec3
from purrform.studio.messages.requests import ActStroke, BirdPose, Frame, Look, PathStroke
from purrform.studio.planned_take import PlannedTake, plan_take
from purrform.studio.strokes import WandStroke, without_last_attempt

_AHEAD = 2.0  # seconds of the bird that are worked out before they are needed


class LivePath:
    """The animal following a path that is still being drawn. Replanning is done in a thread."""

    def __init__(self, planned: PlannedTake, stroke: WandStroke, spec: PathStroke) -> None:
        self._take, self._stroke = planned.take, stroke
        joined = bool(planned.take.paths) and spec.join != "separate"
        style = style_after(planned.take, spec)
        self.follower = Follower(planned.plan, style, walked=spec.gestures, joined=joined)
        self._planning: asyncio.Future[LivePlan] | None = None

    def serves(self, planned: PlannedTake, stroke: WandStroke) -> bool:
        """Whether it can carry on. An edit from another tab ends it only by changing the animal."""
        return stroke is self._stroke and planned.take.rig is self._take.rig

    def pose(self, hand: float, seconds: float) -> Motion:
        follower = self.follower
        if self._planning and self._planning.done():
            done, self._planning = self._planning, None
            follower.adopt(done.result())
        motion = follower.pose(hand, seconds)
        wand = None if self._planning else self._stroke.so_far()
        if wand and (work := follower.next_plan(wand, self._stroke.jump_arcs(self._take))):
            self._planning = asyncio.get_running_loop().run_in_executor(None, work)
        return motion


class FramePoser:
    def __init__(self) -> None:
        self._warming: asyncio.Future[None] | None = None
        self._warmed: tuple[Plan, int] | None = None
        self._bird: LiveBird | None = None
        self._live_path: LivePath | None = None
        self._retake: tuple[PlannedTake, int, asyncio.Future[Plan]] | None = None
        self._laps: tuple[PlannedTake, asyncio.Future[Plan]] | None = None
        self._last: tuple[Plan, WandStroke | None, Look] | None = None

    def frame(self, planned: PlannedTake, stroke: WandStroke | None, look: Look) -> Frame:
        has_laps = look.laps and not stroke and not planned.take.paths
        plan = self._laps_of(planned) if has_laps else self._plan_under(planned, stroke)
        live_path = self._live_path_of(planned, stroke)
        if live_path and look.hand is not None:
            motion = live_path.pose(look.hand, look.time)
            centre, heading = live_path.follower.track
        else:
            live = stroke.live(planned, look.hand) if stroke and look.hand is not None else None
            layer, into = live or (None, None)
            motion, stroke = pose_live(plan, layer, look.time, into), stroke if live else None
            (centre,), (heading,) = plan.track(look.time)
            self._warm(plan, look.time)
        bird = self._bird_at(plan, stroke, look, motion)
        return Frame(
            time=look.time,
            rotations=_flat(motion.rotations),
            shifts=_flat(motion.shifts),
            centre=centre.tolist(),
            heading=heading,
            bird=bird and _bird_pose(plan.stage, tuple(np.hstack(bird)[0].tolist())),
            grip=_grip(plan, look),
        )

    def _plan_under(self, planned: PlannedTake, stroke: WandStroke | None) -> Plan:
        """The plan to show. In a retake it lacks the last attempt, once that has been planned."""
        spec = stroke.spec if stroke else None
        if not isinstance(spec, ActStroke) or spec.replaces is None:
            self._retake = None
            return planned.plan
        if not self._retake or self._retake[:2] != (planned, spec.replaces):
            planning = asyncio.get_running_loop().run_in_executor(
                None, lambda: plan_take(without_last_attempt(planned, spec), before=planned).plan
            )
            self._retake = planned, spec.replaces, planning
        return self._retake[2].result() if self._retake[2].done() else planned.plan

    def _laps_of(self, planned: PlannedTake) -> Plan:
        """The animal stands until they are planned, and stays so if the room leaves no way."""
        if not self._laps or self._laps[0] is not planned:
            planning = asyncio.get_running_loop().run_in_executor(None, plan_laps, planned.take)
            self._laps = planned, planning
        with suppress(asyncio.InvalidStateError, PurrformError):
            return self._laps[1].result()
        return planned.plan

    def _live_path_of(self, planned: PlannedTake, stroke: WandStroke | None) -> LivePath | None:
        if not (stroke and isinstance(stroke.spec, PathStroke) and stroke.spec.live):
            self._live_path = None
        elif not (self._live_path and self._live_path.serves(planned, stroke)):
            self._live_path = LivePath(planned, stroke, stroke.spec)
        return self._live_path

    def _bird_at(
        self, plan: Plan, stroke: WandStroke | None, look: Look, motion: Motion
    ) -> tuple[Floats, Floats] | None:
        if plan.stage.post is None:
            return None
        swing, last = plan._swing, self._last
        self._last = plan, stroke, look
        is_known = swing.knows(look.time)
        if is_known and not stroke and look.time <= plan.duration:
            self._bird = None
            return plan.bird(look.time)
        # The live bird carries on through an edit, but not through a seek or into a recording.
        seconds = 0.0 if last is None else look.time - last[2].time
        fresh = last is None or last[0].stage != plan.stage or not 0 <= seconds < 1
        if last and stroke and isinstance(stroke.spec, ActStroke):
            fresh |= stroke.is_kept and stroke is not last[1]
            if stroke is last[1] and not seconds:  # a rehearsal over a paused take
                seconds = (look.hand or 0.0) - (last[2].hand or 0.0)
        if fresh or self._bird is None:
            state = swing.checkpoint(look.time)[1] if is_known else swing.bird.rest
            self._bird, seconds = LiveBird(swing.bird, colliders(plan.rig), state), 0.0
        return self._bird.follow(motion, seconds)

    def _warm(self, plan: Plan, time: float) -> None:
        """Have a thread work out the next few seconds, once for each second of the take."""
        if self._warmed == (plan, int(time)) or (self._warming and not self._warming.done()):
            return

        def work() -> None:
            warm(plan, time)
            if plan.stage.post and not is_interpreting():
                plan.bird(time + _AHEAD)

        self._warmed = plan, int(time)
        self._warming = asyncio.get_running_loop().run_in_executor(None, work)


def _flat(values: Floats) -> list[float]:
    rounded: list[float] = np.asarray(values, float).ravel().round(5).tolist()
    return rounded


@functools.lru_cache(maxsize=1)  # mostly, the bird hangs still
def _bird_pose(stage: Stage, pose: tuple[float, ...]) -> BirdPose:
    assert stage.post is not None
    positions, rotations = np.array([pose[:3]]), np.array([pose[3:]])
    lean, bends = cord_pose(stage.post, stage, positions, rotations)
    parts = {"position": positions, "rotation": rotations, "lean": lean, "bends": bends}
    return BirdPose.model_validate({name: _flat(values) for name, values in parts.items()})


def _grip(plan: Plan, look: Look) -> Vec3 | None:
    if look.grip is None or look.grip >= len(plan.rig.skeleton.names):
        return None
    x, y, z = pose_live(plan, None, look.time).world()[0][0, look.grip].tolist()
    return x, y, z
