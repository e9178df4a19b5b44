"""Starts, stops, changes of gait and leaning loops, which carry on the rhythm of a gait's loop.

One stride clock drives the legs. It reads a whole number wherever a clip meets a loop.
"""

import math
from dataclasses import astuple, dataclass, replace

import numpy as np

from purrform.body.model import BodyModel
from purrform.export.game_clips.goal_clip import GOAL, GoalClip
from purrform.export.game_clips.loops import looped
from purrform.export.game_clips.manoeuvre import RootTrack, bent, integral, manoeuvre, ticks
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import ahead
from purrform.geometry.filters import ease
from purrform.locomotion.footsteps.foot_locking import Steps
from purrform.locomotion.footsteps.gait_selection import Blend
from purrform.locomotion.style import Style
from purrform.solver.legs import FRONT, FRONT_LEGS, HIND
from purrform.species.schema import Gait

# Time units, for an animal of the usual tempo.
_USUAL_WALK = 4.4  # an animal whose walking stride lasts longer does everything more slowly
_BRISK = 2.3  # of a stride beside a stand
_READY, _SETTLE = 0.25, 0.55  # before the first step, and after the last
_RAMP = 1.7  # that starting or stopping takes, at the least
_THRUST, _SHIFTING = 0.7, 0.45  # in g: the speed that a time unit more gains; in a change of gait
_EAGER = 0.75  # a power of time, which brings the thrust of a start forward
# Strides.
_SLOW_SWING = 0.48  # the longest swing beside a stand
_FEWEST = 1.05, 2  # in a start, so that every paw steps; and in a change of gait
_WORTH_LIFTING = 0.65  # the share of a swing that must be left, for a standing paw to take it
_IN_REACH = 0.4  # the share of a stance's length by which a paw may land ahead of a stopping body
# A leaning loop is as tight as the least radius, the grip and its blend allow. Engines blend
# roots along a chord, which falls short of the arc if a stride turns too far.
_RADIUS, _GRIP, _SWEEP = 2.0, 0.42, 0.55  # hip heights, g, and radians a stride
_SPREAD = 0.06  # hip heights by which the hind paws step wider, to pass outside the front ones
_NARROW = 0.18  # hip heights from the middle to the paws, beyond which an animal leans less
_BEND, _LOOK, _LEAST_LEAN = 0.35, 0.3, 0.15  # radians of the back and the head, and g


@dataclass(frozen=True, eq=False)
class Stride:
    """The rhythm of a gait's loop."""

    gait: Gait
    style: Style
    period: float
    speed: float
    middles: Floats  # strides at which each leg is in mid-swing
    swings: Floats  # strides that each is in the air

    @staticmethod
    def of(body: BodyModel, gait: str, style: Style, loop: GoalClip) -> "Stride":
        each = np.array([leg[leg.mean(axis=1) > 0][0] for leg in loop.swings]) / loop.length
        ends = loop.rows(np.array([loop.start, loop.end]))[:, GOAL.root.position.z]
        speed = float(ends[1] - ends[0]) / loop.length
        middles, swings = each.mean(axis=1), np.ptp(each, axis=1)
        return Stride(gait_of(body, gait), style, loop.length, speed, middles, swings)


def gait_of(body: BodyModel, name: str) -> Gait:
    """One of a species' gaits, scaled to the animal's legs."""
    return next(gait for gait in body.gaits if gait.name == name)


def tempo_of(body: BodyModel) -> float:
    """How many times longer than a cat or a dog an animal takes over a step."""
    walk = gait_of(body, body.species.gait_like("walk").name)
    return max(1.0, float(np.interp(walk.loop_speed, walk.speeds, walk.periods)) / _USUAL_WALK)


def narrowness(body: BodyModel) -> float:
    """The share of a lean that an animal can take. A wide one would lift its outer legs."""
    return min(1.0, _NARROW / float(np.abs(body.stance[:, 0]).max()))


def start(body: BodyModel, stride: Stride) -> GoalClip:
    """From a stand to the beginning of a stride. A foreleg goes first."""
    ready, (ramp, brisk) = _READY * tempo_of(body), _beside_a_stand(body, stride)
    cadence = (brisk + 1 / stride.period) / 2
    lifts = (stride.middles - stride.swings.clip(max=_SLOW_SWING) / 2)[FRONT_LEGS]
    strides = float((np.ceil(lifts + max(_FEWEST[0], (ramp - ready) * cadence)) - lifts).min())
    length = ready + strides / cadence
    times = ticks(length)
    under_way = ease((times / length).clip(0) ** _EAGER)
    clock = integral(brisk + ease(times, ready, length) * (1 / stride.period - brisk))
    clock -= np.interp(length, times, clock)
    swings = []
    for own in _swings(times, clock, stride.middles, _shares(stride, under_way)):
        taken = own[:, 1] - ready > _WORTH_LIFTING * (own[:, 1] - own[:, 0])
        swings.append(own[taken].clip(ready))
    return manoeuvre(body, length, _straight(stride, under_way), _one(stride, times), swings)


def stop(body: BodyModel, stride: Stride) -> GoalClip:
    """From the beginning of a stride to a stand. Each paw steps until its place is within reach."""
    ramp, brisk = _beside_a_stand(body, stride)
    times = ticks(ramp + stride.period)
    under_way = ease(times, ramp, 0.0)
    clock = integral(brisk + ease(times, ramp / 3, 0.0) * (1 / stride.period - brisk))
    course, swings = _straight(stride, under_way), []
    reaches = _IN_REACH * stride.speed * stride.period * (1 - stride.swings)
    every = _swings(times, clock, stride.middles, _shares(stride, under_way))
    for own, reach in zip(every, reaches, strict=True):
        left = course.root.z[-1] - np.interp(own[:, 1], times, course.root.z)
        swings.append(own[: ((left < reach) & (own[:, 1] > ramp / 8)).argmax() + 1])
    length = max(ramp, *(own[-1, 1] for own in swings)) + _SETTLE * tempo_of(body)
    return manoeuvre(body, length, course, _one(stride, times), swings)


def change(body: BodyModel, old: Stride, new: Stride) -> GoalClip:
    """From the beginning of one gait's stride to that of another's."""
    cadence = (1 / old.period + 1 / new.period) / 2
    strides = max(_FEWEST[1], round(abs(new.speed - old.speed) / _SHIFTING * cadence))
    length = strides / cadence
    times = ticks(length)
    share = ease(times, 0.0, length)

    def mixed(before: Floats | float, after: Floats | float) -> Floats:
        return np.asarray(before + np.multiply.outer(share, after - before))

    course = RootTrack.zeros(len(times))
    course.root.z = integral(mixed(old.speed, new.speed))
    course.style.values[:] = mixed(np.array(astuple(old.style)), np.array(astuple(new.style)))
    # Each leg gains or loses less than half a stride.
    middles = mixed(old.middles, new.middles - np.round(new.middles - old.middles))
    clock = integral(mixed(1 / old.period, 1 / new.period))
    swings = _swings(times, clock, middles, mixed(old.swings, new.swings))
    gaits = Blend((old.gait, new.gait), np.column_stack([1 - share, share]))
    return manoeuvre(body, length, course, gaits, swings)


def leaning(body: BodyModel, stride: Stride, amount: float) -> GoalClip:
    """The same stride round a steady curve. `amount` is from 1, hard left, to -1, hard right."""
    times, speed = ticks(stride.period), stride.speed
    spin = min(speed / _RADIUS, _SWEEP / stride.period, _GRIP / speed)
    course = _straight(stride, np.ones(len(times)))
    course.heading = amount * spin * times
    course.root.values[:] = integral(speed * ahead(course.heading))
    course.bend = bent(body, np.full(len(times), amount * _BEND / max(body.span, 1.0)))
    course.look = math.copysign(_LOOK, amount)
    pull = max(speed * spin, _LEAST_LEAN / tempo_of(body) ** 2)
    course.lean = amount * (pull * narrowness(body) - speed * spin)
    swings = _swings(times, times / stride.period, stride.middles, stride.swings)

    def in_step(leg: int, steps: Steps) -> Steps:
        """The outer paws go further, but must not lift any sooner for that."""
        lifts, lands = (swings[leg] - times[0]).T
        return replace(steps, liftoff_times=lifts, touchdown_times=lands)

    track = stride.gait.track[HIND] + abs(amount) * _SPREAD, stride.gait.track[FRONT]
    gaits = _one(replace(stride, gait=stride.gait.model_copy(update={"track": track})), times)
    return looped(manoeuvre(body, stride.period, course, gaits, swings, in_step))


def _beside_a_stand(body: BodyModel, stride: Stride) -> tuple[float, float]:
    """The time between standing and a gait's speed, and the cadence next to the stand."""
    tempo = tempo_of(body)
    return _RAMP * tempo + stride.speed / _THRUST, 1 / min(stride.period, _BRISK * tempo)


def _shares(stride: Stride, under_way: Floats) -> Floats:
    """The share of a stride that each paw is in the air. A slow body needs more support."""
    slow = stride.swings.clip(max=_SLOW_SWING)
    return np.asarray(slow + np.outer(under_way, stride.swings - slow))


def _swings(times: Floats, clock: Floats, middles: Floats, shares: Floats) -> list[Floats]:
    """Each leg's lift-off and landing times. Its middle and share may change tick by tick."""
    cycles, found = clock[:, None] - middles, list[Floats]()  # whole in mid-swing
    for early, late in zip((cycles + shares / 2).T, (cycles - shares / 2).T, strict=True):
        steps = np.arange(math.ceil(early[0]), math.ceil(late[-1]))
        edges = [np.interp(steps, np.maximum.accumulate(own), times) for own in (early, late)]
        found.append(np.column_stack(edges))
    return found


def _straight(stride: Stride, under_way: Floats) -> RootTrack:
    course = RootTrack.zeros(len(under_way))
    course.root.z = integral(stride.speed * under_way)
    course.style.values[:] = np.outer(under_way, astuple(stride.style))
    return course


def _one(stride: Stride, times: Floats) -> Blend:
    return Blend((stride.gait,), np.ones((len(times), 1)))
