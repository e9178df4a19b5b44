"""Pose the frames that one page asks for, without ever waiting for slow work."""

import asyncio
import functools

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.playback.bird import colliders
from purrform.playback.live.frames import LiveBird, pose_live, warm
from purrform.playback.plan import Plan
from purrform.rig.skeleton import Motion
from purrform.stage.props import cord_pose
from purrform.stage.stage import Stage
from purrform.studio.live_path import LivePath
from purrform.studio.messages.base import Vec3
from purrform.studio.messages.requests import ActStroke, BirdPose, Frame, Look, PathStroke
from purrform.studio.staging import Staged, stage
from purrform.studio.strokes import Stroke, without_last_attempt

_AHEAD = 2.0  # seconds of the bird that are worked out before they are needed


class Framer:
    def __init__(self) -> None:
        self._warming: asyncio.Future[None] | None = None
        self._warmed: tuple[Plan, int] | None = None
        self._bird: LiveBird | None = None
        self._shadow: LivePath | None = None
        self._retake: tuple[Staged, int, asyncio.Future[Plan]] | None = None
        self._last: tuple[Plan, Stroke | None, Look] | None = None

    def frame(self, staged: Staged, stroke: Stroke | None, look: Look) -> Frame:
        plan = self._plan_under(staged, stroke)
        shadow = self._shadow_of(staged, stroke)
        if shadow and look.hand is not None:
            motion = shadow.pose(look.hand, look.time)
            centre, heading = shadow.follower.track
        else:
            live = stroke.live(staged, look.hand) if stroke and look.hand is not None else None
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
            bird=bird and _strung(plan.stage, tuple(np.hstack(bird)[0].tolist())),
            grip=_grip(plan, look),
        )

    def _plan_under(self, staged: Staged, stroke: Stroke | None) -> Plan:
        """The page that makes a retake sees the take without the last attempt, once planned."""
        spec = stroke.spec if stroke else None
        if not isinstance(spec, ActStroke) or spec.replaces is None:
            self._retake = None
            return staged.plan
        if not self._retake or self._retake[:2] != (staged, spec.replaces):
            planning = asyncio.get_running_loop().run_in_executor(
                None, lambda: stage(without_last_attempt(staged, spec), before=staged).plan
            )
            self._retake = staged, spec.replaces, planning
        return self._retake[2].result() if self._retake[2].done() else staged.plan

    def _shadow_of(self, staged: Staged, stroke: Stroke | None) -> LivePath | None:
        if not (stroke and isinstance(stroke.spec, PathStroke) and stroke.spec.live):
            self._shadow = None
        elif not (self._shadow and self._shadow.serves(staged, stroke)):
            self._shadow = LivePath(staged, stroke, stroke.spec)
        return self._shadow

    def _bird_at(
        self, plan: Plan, stroke: Stroke | None, look: Look, motion: Motion
    ) -> tuple[Floats, Floats] | None:
        if plan.stage.post is None:
            return None
        swing, last = plan._swing, self._last
        self._last = plan, stroke, look
        planned = swing.knows(look.time)
        if planned and not stroke and look.time <= plan.duration:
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
            state = swing.checkpoint(look.time)[1] if planned else swing.bird.rest
            self._bird, seconds = LiveBird(swing.bird, colliders(plan.rig), state), 0.0
        return self._bird.follow(motion, seconds)

    def _warm(self, plan: Plan, time: float) -> None:
        """Have a thread work out the next few seconds, once for each second of the take."""
        if self._warmed == (plan, int(time)) or (self._warming and not self._warming.done()):
            return

        def work() -> None:
            warm(plan, time)
            if plan.stage.post:
                plan.bird(time + _AHEAD)

        self._warmed = plan, int(time)
        self._warming = asyncio.get_running_loop().run_in_executor(None, work)


def _grip(plan: Plan, look: Look) -> Vec3 | None:
    if look.grip is None or look.grip >= len(plan.rig.skeleton.names):
        return None
    x, y, z = pose_live(plan, None, look.time).world()[0][0, look.grip].tolist()
    return x, y, z


@functools.lru_cache(maxsize=1)  # mostly, the bird hangs still
def _strung(stage: Stage, pose: tuple[float, ...]) -> BirdPose:
    assert stage.post is not None
    positions, rotations = np.array([pose[:3]]), np.array([pose[3:]])
    lean, bends = cord_pose(stage.post, stage, positions, rotations)
    parts = {"position": positions, "rotation": rotations, "lean": lean, "bends": bends}
    return BirdPose.model_validate({name: _flat(values) for name, values in parts.items()})


def _flat(values: Floats) -> list[float]:
    rounded: list[float] = np.asarray(values, float).ravel().round(5).tolist()
    return rounded
