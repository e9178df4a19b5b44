"""A clip as goals for the solver, which can be cut, moved and blended before it is solved.

Lengths are in hip heights, and times in time units of sqrt(hip height / g).
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from purrform.body.model import BodyModel
from purrform.geometry.arrays import Bools, Floats
from purrform.geometry.curves import b_spline, turned
from purrform.geometry.vec_quat import Point
from purrform.locomotion.chunks import TICKS_PER_UNIT, LazyRows
from purrform.playback.locomotion import LocomotionPlan, plan_locomotion
from purrform.playback.mixer import Acting
from purrform.runtime.channels import Channels
from purrform.solver.channels import ActingOffsets, Goals, ReachMargin
from purrform.solver.kernel import PackedTracks
from purrform.solver.legs import LH
from purrform.stage.solids import Solids
from purrform.take.document import Take

FLAT = Solids()


class ClipRow(Channels):
    """All that the solver needs for one frame."""

    goals: Goals
    reach_margin: ReachMargin
    acting: ActingOffsets


COLUMN = ClipRow.columns()
GOAL = COLUMN.goals
ROOT = GOAL.root.values  # a place: x, y, z and heading
BODY = Point(np.vstack([GOAL.masses.values, GOAL.legs.ball.values]))  # the points on the animal
POINTS = Point(np.vstack([GOAL.root.position.values, BODY.values]))
_YAWS = np.r_[GOAL.root.heading, GOAL.neck.yaw, GOAL.head.yaw, GOAL.tail_heading, GOAL.legs.paw.yaw]
_ACTED = COLUMN.acting.legs
_PLAN = np.vstack(
    [
        GOAL.balance.values,
        GOAL.legs.slope.values,
        POINTS.plan,
        _ACTED.pin_at.plan,
        _ACTED.nudge.plan,
    ]
)


@dataclass(frozen=True, eq=False)
class GoalClip:
    rows: Callable[[Floats], Floats]  # a `ClipRow` at each of some times
    start: float
    end: float
    swings: tuple[Floats, ...]  # each leg's lift-off and landing times, (n, 2)
    solids: Solids = FLAT
    # From some times, and their solved rotations and shifts, to those that are shown.
    overlay: Callable[[Floats, Floats, Floats], tuple[Floats, Floats]] | None = None

    @property
    def length(self) -> float:
        return self.end - self.start

    @property
    def strides(self) -> Floats:
        """When each stride begins, which is as the left hind paw lands."""
        return self.swings[LH][:, 1]

    def cut(self, start: float, end: float) -> "GoalClip":
        return replace(self, start=float(start), end=float(end))

    def row(self, time: float) -> Floats:
        return np.asarray(self.rows(np.array([time]))[0])

    def aloft(self, times: Floats) -> Bools:
        """Which paws are in mid-step, (times, legs)."""
        return np.column_stack([leg.ravel().searchsorted(times) % 2 > 0 for leg in self.swings])

    def shares(self, events: Iterable[tuple[float, str]]) -> list[tuple[float, str]]:
        """The events inside the clip, timed from 0 to 1. One on a join is the later clip's."""
        shares = (((time - self.start) / self.length, name) for time, name in events)
        return [(share, name) for share, name in shares if -1e-6 < share < 1 - 1e-6]

    def swings_within(self, leg: int) -> Floats:
        """The swings of a leg that are at least partly inside the clip."""
        lifts, lands = self.swings[leg].T
        inside = (lands > self.start + 1e-6) & (lifts < self.end - 1e-6)
        return np.asarray(self.swings[leg][inside])


def blank_rows(body: BodyModel, count: int) -> ClipRow:
    """Rows of zeros, which end with the offsets that acting may give each joint."""
    return ClipRow(np.zeros((count, ClipRow.width + len(body.solver_rig.parents) * Point.width)))


def goal_clip_of(
    locomotion: LocomotionPlan, segment: int = 0, acting: Acting | None = None
) -> GoalClip:
    """One segment of a take, timed from its start."""
    part, body = locomotion.parts[segment], locomotion.timeline.body
    began = locomotion.timeline.segments[segment].start

    def rows(times: Floats) -> Floats:
        found = blank_rows(body, len(times))
        found.goals.values[:] = _sampled(part.goals, times)
        if acting is not None:
            seconds = began + times * body.time_scale
            found.reach_margin.values[:] = _sampled(part.reach_margin, times)
            _add_acting(acting.covering(seconds.min(), seconds.max()), seconds, found.acting.values)
        return found.values

    swings = tuple(np.column_stack([leg.liftoff_times, leg.touchdown_times]) for leg in part.steps)
    return GoalClip(rows, 0.0, (len(part.goals) - 1) / TICKS_PER_UNIT, swings)


def moved(rows: Floats, source: Floats, target: Floats) -> Floats:
    """Rows carried rigidly from one place to another. Places are (4,), or one for each row."""
    rows, turn = rows.copy(), target[..., 3:] - source[..., 3:]
    shift = target[..., :3] - source[..., :3] * [0, 1, 0]
    shift[..., ::2] -= turned(source[..., :3:2], turn[..., 0])
    rows[..., _PLAN] = turned(rows[..., _PLAN], turn)
    rows[..., _YAWS] += turn
    rows[..., POINTS.values] += shift[..., None, :]
    legs, acted = ClipRow(rows).goals.legs, ClipRow(rows).acting.legs
    legs.floor += shift[..., 1:2]
    acted.pin_at.values[:] += acted.pin[..., None] * shift[..., None, :]
    return rows


def on_the_spot(rows: Floats) -> Floats:
    """Each row with its own root at the origin, facing +Z."""
    return moved(rows, rows[..., ROOT], np.zeros(4))


def locomotion_of(take: Take) -> LocomotionPlan:
    """The locomotion of a short take that is made for a clip."""
    return plan_locomotion(take._timeline(), 0, steady=True)


def _sampled(table: LazyRows, times: Floats) -> Floats:
    ticks = np.clip(times * TICKS_PER_UNIT, 0, len(table) - 1)
    return b_spline(table.covering(int(ticks.min()) - 1, int(ticks.max()) + 3), ticks)


def _add_acting(mix: PackedTracks, seconds: Floats, rows: Floats) -> None:
    for (start, rate, end), (first, count, named, width) in zip(mix.times, mix.shapes, strict=True):
        playing = np.flatnonzero((start < seconds) & (seconds < end))
        values = mix.values[first : first + count * width].reshape(count, width)
        columns = mix.columns[named : named + width]
        rows[playing[:, None], columns] += b_spline(values, (seconds[playing] - start) * rate)
