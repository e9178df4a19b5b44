"""Keyframes for paws and trunks that leave the ground. The units are those of `choreography`."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.interpolate import CubicHermiteSpline

from purrform.actions.pose_timeline import HOVER, Change, PoseTimeline, Posture
from purrform.geometry.arrays import Floats
from purrform.solver.legs import girdle_of, is_front, side_of

Key = tuple[float, float, float]  # a time, a value and its rate of change

_SPRAWLED = 1.15  # girdle heights: a longer leg spends the rest of its length sideways
_ROOMY_BELLY = 0.55  # hip heights under a belly that leave room for a full crouch


@dataclass(eq=False, kw_only=True)
class _Curve(Change):
    """A change through keys. Unlike an eased move, it can be at speed as it passes one."""

    spline: CubicHermiteSpline

    def share(self, times: Floats) -> Floats:
        return np.asarray(self.spline(times))


def _spline(s: PoseTimeline, keys: tuple[Key, ...]) -> CubicHermiteSpline:
    times, values, rates = np.array(keys).T
    return CubicHermiteSpline(s.origin + s.scale * times, values, rates / s.scale)


def curve(s: PoseTimeline, name: str, *keys: Key) -> None:
    """Accent a channel by a curve that starts and ends at 0."""
    spline, columns = _spline(s, keys), Posture.fields[name].columns
    s.changes.append(_Curve(columns, spline.x[0], spline.x[-1], np.ones(1), True, spline=spline))


def travel(s: PoseTimeline, *keys: Key) -> None:
    """Move the hips forward by a curve that starts at 0."""
    s.move(keys[0][0], keys[-1][0], hips=s.value("hips") + np.array([0.0, keys[-1][1]]))
    move, way = s.changes[-1], np.array([0.0, 1.0])
    share = _spline(
        s, tuple((t, value / keys[-1][1], rate / keys[-1][1]) for t, value, rate in keys)
    )
    s.changes[-1] = _Curve(move.columns, move.start, move.end, way * keys[-1][1], spline=share)


def crouch_of(s: PoseTimeline) -> Floats:
    """For each girdle, the share of a cat's crouch that its legs and its belly allow."""
    return s.body.limbs.crouch_range * min(1.0, s.body.proportions.belly / _ROOMY_BELLY)


def length_of(s: PoseTimeline, leg: int) -> float:
    return float(min(s.body.reach[leg], _SPRAWLED * s.body.heights[girdle_of(leg)]))


def hung(s: PoseTimeline, leg: int, angle: float, extension: float, out: float = 0.0) -> Floats:
    """Where to carry a paw: an angle ahead of straight down, and shares of its leg's length."""
    length = length_of(s, leg)
    left = s.body.stance[leg, 0] + side_of(leg) * out * length
    return np.array([left, *(extension * length * np.array([-math.cos(angle), math.sin(angle)]))])


def take_up(s: PoseTimeline, leg: int, start: float, end: float, to: Floats) -> None:
    """As `PoseTimeline.carry`, for a paw that has to leave at once with its girdle."""
    s.lift(leg, start)
    s.move(start - 0.1, start, (leg,), held=to)
    s.move(start, end, (leg,), hold=1.0, up=HOVER)
    s.move(start - 0.1, end, (leg,), air=1.0)
    s.accent(start - 0.6, end, (leg,), heel=0.4 if is_front(leg) else 0.6)


def set_down(s: PoseTimeline, leg: int, start: float, end: float, forward: float = 0.0) -> None:
    """Land a carried paw at speed, some way ahead of its own print."""
    spot, floor, sole = (s.home(name, leg) for name in ("spot", "floor", "sole"))
    if forward:
        spot, floor, sole = s.site.foothold(spot + np.array([0.0, forward]), spot, float(sole[0]))
    s.move(start - 0.1, start, (leg,), spot=spot, floor=floor, sole=sole)
    s.move(start, end, (leg,), hold=0.0, up=0.0, air=0.0, curl=0.0, toes=0.0)
    s.step(leg, start, end, spot if forward else None, high=0.0)


def raised_tail(s: PoseTimeline, *lifts: float) -> Floats:
    """A tail's lifts, as far as this species raises its tail."""
    return np.asarray(s.home("tail") + s.fit.flag * (np.array(lifts) - s.home("tail")))
