"""A path that is being drawn: following it live, and adding it to the take."""

import asyncio

from purrform.playback.live.follower import Follower
from purrform.playback.live.replan import LivePlan
from purrform.rig.skeleton import Motion
from purrform.studio.drawn_path import style_after
from purrform.studio.messages.requests import PathStroke
from purrform.studio.staging import Staged
from purrform.studio.strokes import Stroke


class LivePath:
    def __init__(self, staged: Staged, stroke: Stroke, spec: PathStroke) -> None:
        self._take, self._stroke = staged.take, stroke
        joined = bool(staged.take.paths) and spec.join != "separate"
        style = style_after(staged.take, spec)
        self.follower = Follower(staged.plan, style, walked=spec.gestures, joined=joined)
        self._planning: asyncio.Future[LivePlan] | None = None

    def serves(self, staged: Staged, stroke: Stroke) -> bool:
        """It carries on through an edit from another tab, unless that changes the animal."""
        return stroke is self._stroke and staged.take.rig is self._take.rig

    def pose(self, hand: float, seconds: float) -> Motion:
        follower = self.follower
        if self._planning and self._planning.done():
            planned, self._planning = self._planning, None
            follower.adopt(planned.result())
        motion = follower.pose(hand, seconds)
        wand = None if self._planning else self._stroke.so_far()
        if wand and (work := follower.next_plan(wand, self._stroke.jump_arcs(self._take))):
            self._planning = asyncio.get_running_loop().run_in_executor(None, work)
        return motion
