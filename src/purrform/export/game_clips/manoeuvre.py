"""Plan the body over a course and footfall times that are given outright.

The planner eases an animal along a drawn curve. A controller needs quicker moves than that, which
also begin and end at set points of a stride. Lengths are in hip heights, and times in time units.
"""

import math
from collections.abc import Callable, Sequence
from itertools import starmap

import numpy as np

from purrform.body.bulk import bulk_of
from purrform.body.model import BodyModel
from purrform.export.game_clips.goal_clip import FLAT, GoalClip, blank_rows
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import ahead, b_spline, lengths, rates, turned
from purrform.geometry.filters import runs, saturate
from purrform.geometry.vec_quat import PlanVector
from purrform.locomotion.chunks import TICK, TICKS_PER_UNIT, blur
from purrform.locomotion.drift import Drift
from purrform.locomotion.footsteps.foot_locking import Steps, footprints
from purrform.locomotion.footsteps.gait_selection import Blend
from purrform.locomotion.footsteps.schedule import Swings
from purrform.locomotion.posture.whole_body import plan_body
from purrform.locomotion.trajectory.relief import Relief
from purrform.locomotion.trajectory.requests import Sliders
from purrform.locomotion.trajectory.root import Route
from purrform.runtime.channels import Channel, Channels
from purrform.solver.channels import Goals
from purrform.stage.terrain import Terrain

_BEFORE, _AFTER = 12, 8  # time units planned on either side of a clip, for filters and springs
_UNDISTRACTED = 3  # time units of a chunk that is too short for a glance or a blink
_PULL_BLUR = 0.25  # time units
_NECK_LOOK, _EYE_LOOK = 0.6, 0.25  # shares of the head's turn
_GIRDLES = np.array([-0.5, 0.5])  # hind and front, in trunks from the middle


class RootTrack(Channels):
    """What is asked of the animal at each of the `ticks`."""

    root: PlanVector
    heading: Channel
    shift: PlanVector  # of the trunk from the root
    bend: Channel  # radians that the chest is turned left of the pelvis
    look: Channel  # radians that the head is turned left of the chest
    lean: Channel  # a pull to the left that it leans as if to meet, in g
    style: Sliders


def ticks(length: float) -> Floats:
    """The times at which a clip is planned. It runs from 0 to `length`."""
    return np.arange(-_BEFORE * TICKS_PER_UNIT, math.ceil(length + _AFTER) * TICKS_PER_UNIT) * TICK


def integral(rate: Floats) -> Floats:
    """The running total of a rate at each of the `ticks`, which is 0 as the clip starts."""
    total = (rate.cumsum(axis=0) - rate / 2) * TICK
    return np.asarray(total - total[_BEFORE * TICKS_PER_UNIT])


def bent(body: BodyModel, bend: Floats) -> Floats:
    """As much of a bend as the animal's back allows."""
    return saturate(bend, 2 * bulk_of(body).bend)


def manoeuvre(
    body: BodyModel,
    length: float,
    course: RootTrack,
    gaits: Blend,
    swings: Sequence[Floats],
    placed: Callable[[int, Steps], Steps] = lambda _, steps: steps,
) -> GoalClip:
    """`swings` are each leg's lift-off and landing times, (n, 2). `placed` may amend its steps."""
    route, terrain = _route(body, course), Terrain(FLAT, np.zeros((0, 3)))
    schedule = [
        Swings(own[:, 0] + _BEFORE, own[:, 1] + _BEFORE, np.zeros(len(own), bool)) for own in swings
    ]
    steps = list(starmap(placed, enumerate(footprints(body, route, gaits, terrain, schedule))))
    goals = Goals(plan_body(body, route, gaits, terrain, steps, (), slice(0, len(route.speed))))
    goals.root.position.plan[:] = course.root.values
    goals.head.yaw += course.look
    goals.neck.yaw += _NECK_LOOK * course.look
    goals.eyes += _EYE_LOOK * course.look

    def rows(times: Floats) -> Floats:
        found = blank_rows(body, len(times))
        found.goals.values[:] = b_spline(goals.values, (times + _BEFORE) * TICKS_PER_UNIT)
        return found.values

    taken = (np.column_stack([leg.liftoff_times, leg.touchdown_times]) for leg in steps)
    return GoalClip(rows, 0.0, length, tuple(own - _BEFORE for own in taken))


def _route(body: BodyModel, course: RootTrack) -> Route:
    count, heading = len(course.values), course.heading
    middle = course.root.values + course.shift.values
    headings = heading[:, None] + np.outer(course.bend, _GIRDLES)
    girdles = middle[:, None] + body.span * _GIRDLES[:, None] * ahead(heading)[:, None]
    velocities, velocity = rates(girdles, TICK), rates(course.root.values, TICK)
    pull = blur(turned(rates(velocity, TICK), -heading), _PULL_BLUR)
    pull[:, 0] += course.lean
    return Route(
        middle=middle,
        heading=heading,
        gaze=headings[:, 1],
        speed=lengths(velocity),
        acceleration=pull,
        girdles=girdles,
        girdle_headings=headings,
        girdle_velocities=turned(velocities, -headings),
        covered=(TICK * lengths(velocities)).cumsum(axis=0),
        style=course.style,
        forced=np.full(count, -1),
        stands=runs(lengths(velocities).max(axis=1) < 1e-9) * TICK,
        seams=np.append(np.arange(0, count, _UNDISTRACTED * TICKS_PER_UNIT), count),
        drift=Drift(),
        relief=Relief.zeros(count),
        level=np.zeros(count),
        girdle_levels=np.zeros((count, 2)),
    )
