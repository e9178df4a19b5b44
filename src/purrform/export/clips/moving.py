"""Starts, stops, turns and jumps: each is cut from a short take made for it."""

import math
from dataclasses import replace

import numpy as np

from purrform.export.clips import columns as c
from purrform.export.clips.reels import Reel, reel_of, travel_of
from purrform.export.clips.resting import standing
from purrform.export.clips.strides import straight, travelling
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import ahead
from purrform.locomotion.chunks import NODE
from purrform.locomotion.routing.line import TURN_RADIUS, Line
from purrform.locomotion.routing.pace import pace
from purrform.locomotion.sizing.build import measure
from purrform.locomotion.solver import goals as g
from purrform.locomotion.stepping.footprints import Steps
from purrform.locomotion.style import Style
from purrform.rig.model import Rig
from purrform.take.paths import Jump
from purrform.take.travel import plan_travel

_LENGTH = 48.0  # beats of a path, with what it is made for in the middle
_READY, _SETTLE = 0.5, 1.6  # beats of standing before the first step, and after the last
_CHANGE = 3.0  # beats that it takes to get into a steady walk, or out of one
_PIVOTING = 6.0  # beats for a quarter turn on the spot
_RISE = 1.1  # hip heights that a jump lifts the trunk
_GATHER, _RECOVER = 2.2, 2.6  # beats, at least, that are kept before a flight and after it
_STRIDES, _LAG = 4, 0.3  # by then the trot is steady; beats that a paw may still be out of step
_HOP = (4.0, 5.0)  # the same, from a stand
_FALL, _FLUTTER, _FALLING = 0.68, 0.06, 6.0  # shares of a flight, and beats a loop


def start_and_stop(rig: Rig, gait: str, speed: float) -> tuple[Reel, Reel]:
    """From standing to a stride of the walk, and back."""
    stops = []
    # Walks of several lengths end at different points of a stride. A game wants the promptest.
    for beats in _LENGTH / 2 + np.arange(5) * 0.9:
        travel = travelling(rig, gait, Style(), straight(speed * beats), beats)
        reel, stands = reel_of(travel), travel.timeline.shots[0].pace.stands
        braking = _stride_before(reel, stands[-1, 0] - _CHANGE)
        stops.append(reel.cut(braking, _last_landing(reel) + _SETTLE))
    start = reel.cut(_first_lift(reel) - _READY, _stride_after(reel, stands[0, 1] + _CHANGE))
    return start, min(stops, key=lambda stop: stop.length)


def turn_on_the_spot(rig: Rig, turn: float) -> Reel:
    """No curve asks for this, so its line is laid by hand."""
    turning = np.linspace(0, turn, math.ceil(abs(turn) * TURN_RADIUS / NODE) + 1)
    # Each girdle takes its heading from half a trunk along the line, and must begin and end square.
    headings = np.pad(turning, math.ceil(measure(rig).span / 2 / NODE), "edge")
    count = len(headings)
    line = Line(
        points=np.zeros((count, 2)),
        headings=headings,
        times=np.linspace(0, _PIVOTING, count),
        idle=np.diff(headings, prepend=0) == 0,
        seams=np.array([0, count]),
    )
    timeline = standing(rig, _PIVOTING)._timeline()
    shot = timeline.shots[0]
    shot = replace(shot, line=line, pace=pace(line, (), (), shot.course.manner))
    reel = reel_of(plan_travel(replace(timeline, shots=(shot,)), 0))
    return reel.cut(_first_lift(reel) - _READY, _last_landing(reel) + _SETTLE)


def turn_under_way(rig: Rig, gait: str, speed: float, radius: float, turn: float) -> Reel:
    """Whole strides round a bend of some hip heights' radius."""
    along = straight(speed * _LENGTH)[:, 1]
    share = np.clip((along - along.mean()) / (radius * abs(turn)) + 0.5, 0, 1)
    points = (along[1] * ahead(turn * share)).cumsum(axis=0)
    reel = reel_of(travelling(rig, gait, Style(), points, _LENGTH))
    turned = reel.rows(reel.strides)[:, g.ROOT + 3] / turn
    return reel.cut(reel.strides[turned < 0.02][-1], reel.strides[turned > 0.98][0])


def running_jump(rig: Rig, gait: str, speed: float) -> tuple[Reel, float, float]:
    """From a stride of the trot to another, and when its flight begins and ends."""
    build = measure(rig)
    jump = Jump(_LENGTH / 2 * build.beat, _RISE * build.size)
    travel = travelling(rig, gait, Style(), straight(speed * _LENGTH), _LENGTH, [jump])
    reel, (leave, land) = reel_of(travel), _flight(travel.parts[0].steps)
    return (
        reel.cut(_stride_before(reel, leave - _GATHER), _in_step(reel, land + _RECOVER)),
        leave,
        land,
    )


def standing_jump(rig: Rig) -> tuple[Reel, float, float]:
    """Straight up, and when its flight begins and ends."""
    build = measure(rig)
    jump = Jump(_LENGTH / 4 * build.beat, _RISE * build.size)
    travel = travel_of(standing(rig, _LENGTH).edit_path(0, jumps=[jump]))
    leave, land = _flight(travel.parts[0].steps)
    return reel_of(travel).cut(leave - _HOP[0], land + _HOP[1]), leave, land


def falling(flight: Reel) -> Reel:
    """The later part of a flight, held with a flutter, at the height at which it lands."""
    height = flight.row(flight.end)[c.MASSES + 1].mean()

    def rows(times: Floats) -> Floats:
        shares = _FALL + _FLUTTER * np.sin(math.tau * times / _FALLING)
        held = c.on_the_spot(flight.rows(flight.start + shares * flight.length))
        held[:, c.BODY + 1] += height - held[:, c.MASSES + 1].mean(axis=1, keepdims=True)
        return held

    return Reel(rows, 0.0, _FALLING, (np.array([[-_FALLING, 2 * _FALLING]]),) * 4)


def _flight(steps: tuple[Steps, ...]) -> tuple[float, float]:
    """When the last paw leaves the ground for a jump, and the first one lands."""
    leave = max(leg.lifts[leg.flights][0] for leg in steps)
    return float(leave), float(min(leg.lands[leg.flights][0] for leg in steps))


def _stride_before(reel: Reel, time: float) -> float:
    return float(reel.strides[reel.strides <= time][-1])


def _stride_after(reel: Reel, time: float) -> float:
    return float(reel.strides[reel.strides >= time][0])


def _in_step(reel: Reel, time: float) -> float:
    """The first stride after a time at which the paws keep the gait's own rhythm again."""
    strides = reel.strides[reel.strides >= time][:_STRIDES]
    lifts = np.array(
        [leg[:, 0][np.searchsorted(leg[:, 0], strides)] - strides for leg in reel.swings]
    )
    return float(strides[(np.abs(lifts - lifts[:, -1:]).max(axis=0) < _LAG).argmax()])


def _first_lift(reel: Reel) -> float:
    return float(np.concatenate(reel.swings).min())


def _last_landing(reel: Reel) -> float:
    return float(np.concatenate(reel.swings).max())
