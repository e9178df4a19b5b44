"""Keep the animal following a live path, with a thread planning while frames are posed."""

import asyncio

from purrform.rig.skeleton import Motion
from purrform.studio.messages.requests import PathStroke
from purrform.studio.pathing import style_after
from purrform.studio.staging import Staged
from purrform.studio.strokes import Stroke
from purrform.take.following.follower import Follower
from purrform.take.following.stretches import Stretch


class Shadow:
    def __init__(self, staged: Staged, stroke: Stroke, spec: PathStroke) -> None:
        self._take, self._stroke = staged.take, stroke
        joined = bool(staged.take.paths) and spec.join != "separate"
        style = style_after(staged.take, spec)
        self.follower = Follower(staged.plan, style, walked=spec.gestures, joined=joined)
        self._planning: asyncio.Future[Stretch] | None = None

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
        if wand and (work := follower.next_plan(wand, self._stroke.leaps(self._take))):
            self._planning = asyncio.get_running_loop().run_in_executor(None, work)
        return motion
