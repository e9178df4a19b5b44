"""An animal that keeps a short way behind a wand, on short plans that replace one another."""

from collections.abc import Callable, Sequence
from dataclasses import astuple
from functools import partial

import numpy as np

from purrform.body.bulk import bulk_of
from purrform.geometry.arrays import Floats
from purrform.geometry.vec_quat import clipped
from purrform.locomotion.style import Style
from purrform.locomotion.trajectory.requests import StyleTrack, speed_limits
from purrform.locomotion.trajectory.storeys import first_level
from purrform.playback.live.inertialization import Inertializer
from purrform.playback.live.replan import LivePlan, Setting, Trail, replan
from purrform.playback.plan import Plan
from purrform.rig.skeleton import Motion
from purrform.solver.channels import Goals
from purrform.take.paths import Jump
from purrform.wand.recording import Recording

_LAG = 1.25  # time units behind a steered point, which is smooth and so easily foreseen
_WALKED_LAG = 0.8  # seconds behind a walked wand, in which most of a W is seen
_GAUGES = (0.25, 2.0)  # time units over which the speed of each is judged
_REPLAN = 0.6  # time units between plans
_CATCHING_UP = 8.0  # time units over which the lag is put right...
_RATES = (0.9, 1.15)  # ...by playing no slower or faster than this
_LONGEST_STEP = 6.0  # time units; frames further apart would run off the end of a live plan


class Follower:
    """Takes up the animal where a plan leaves it. Its arguments are in seconds and metres.

    `pose` is quick. The slow work is handed out by `next_plan`, to be done in any thread, and comes
    back through `adopt`. Neither depends on the path's length.
    """

    def __init__(self, planned: Plan, style: Style, *, walked: bool, joined: bool) -> None:
        self._evaluator, self._walked, self._joined = planned._evaluator, walked, joined
        timeline = self._evaluator.timeline
        self._body = body = timeline.body
        limits = speed_limits(body)
        sliders = np.array([astuple(style)], float)
        style_track = StyleTrack(np.zeros(1), sliders, (), limits, body.limbs.agility)
        self._setting = Setting(body, timeline.terrain, style_track)
        self._lag = _WALKED_LAG / body.time_scale if walked else _LAG
        self._row = self._evaluator.goals_at(planned.duration).copy()
        self._inertializer = Inertializer()
        self._trail: Trail | None = None
        self._live_plan: LivePlan | None = None
        self._hand = self._clock = 0.0  # time units: the wand's time, and the animal's own
        self._planned_at = -np.inf
        self._jumps = 0  # that have been passed to the trail
        self._is_cut = False

    @property
    def track(self) -> tuple[Floats, float]:
        """The ground under the trunk, and its heading, as last posed."""
        root = Goals(self._row).root
        return root.position.values * self._body.size, float(root.heading)

    def pose(self, hand: float, seconds: float) -> Motion:
        """Move on to a time on the wand's clock. The frame is labelled with `seconds`."""
        step = max(hand / self._body.time_scale - self._hand, 0.0)
        self._hand += step
        if live_plan := self._live_plan:
            late = self._hand - step - self._lag - self._clock - live_plan.behind
            step = min(step * clipped(1 + late / _CATCHING_UP, *_RATES), _LONGEST_STEP)
            self._clock += step
            self._row = self._inertializer.eased(live_plan.goals(self._clock), step)
        return self._evaluator.pose_goals(self._row, seconds)

    def next_plan(self, wand: Recording, jumps: Sequence[Jump]) -> Callable[[], LivePlan] | None:
        """The planning that is due, if any is, for all of the wand's samples and jumps so far."""
        if self._hand < self._planned_at + _REPLAN and len(jumps) == self._jumps:
            return None
        self._planned_at, body, last = self._hand, self._body, self._live_plan
        trail = self._trail = self._trail or self._begin(wand.positions[0] / body.size)
        shown = min(self._clock + last.behind, self._hand) if last else trail.start - self._lag
        for jump in jumps[self._jumps :]:
            trail.request_jump(jump.at / body.time_scale, jump.height / body.size, shown)
        self._jumps = len(jumps)
        if self._walked:
            trail.watch_heights(wand, self._evaluator.timeline.stage, shown)
        curve = trail.around(wand, self._hand, shown)
        # An animal that has fallen behind makes it up where it stands.
        aim = self._hand - self._lag if last else shown
        facing = float(Goals(self._row).root.heading)
        return partial(replan, self._setting, curve, aim, self._clock, last, facing)

    def adopt(self, live_plan: LivePlan) -> None:
        """Go on with the result of the latest `next_plan`."""
        goals = live_plan.goals(self._clock)
        if self._live_plan:
            self._inertializer.change(self._live_plan.goals(self._clock), goals)
        elif not self._is_cut:
            self._inertializer.change(np.array([self._row, np.zeros(Goals.width)]), goals)
        self._live_plan = live_plan

    def _begin(self, point: Floats) -> Trail:
        root, first, terrain = Goals(self._row).root, point[::2], self._setting.terrain
        place, heading = root.position.plan.copy(), float(root.heading)
        self._is_cut = not self._joined and Trail.is_far(place, first)
        start = first if self._is_cut else place
        level = float(root.position.y)
        if self._is_cut:
            level = first_level(terrain, bulk_of(self._body), first, float(point[1]))
        return Trail(self._body, start, heading, first, _GAUGES[self._walked], level)
