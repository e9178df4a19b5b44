"""Apply the layers' offsets to the goals of the trunk, as far as the legs and the room allow.

Lengths are hip heights and angles are radians. A ramp is the pair of values at which a weight is 0
and 1.
"""

import math

import numpy as np

from purrform.geometry.vec_quat import (
    DOWN,
    UP,
    add,
    add_scaled,
    eased,
    hypot,
    length,
    put_xyz,
    scaled,
    soft_limit,
    soft_min,
    soft_size,
    sub,
    towards,
    xyz,
)
from purrform.runtime.jit import routine
from purrform.solver.channels import TAIL_POINTS, ActingOffsets, Goals, ReachMargin
from purrform.solver.legs import FRONT, HIND, LH, RH
from purrform.solver.trunk_room import Room

# Limits on the offsets, either way, for an animal with its paws under it.
_MOST_LEFT, _MOST_FORWARD, _MOST_BEND, _MOST_TWIST = 0.36, 0.5, 1.5, 0.8
_BOW = 0.5  # how far the chest goes down
_LEAST_RISE = 0.02  # how far the trunk may go up when its legs have no reach to spare
_SEATED_TURN = 0.4  # fraction of a bend or twist that a sitting animal makes
_SPREAD_COST = 1.6  # the limits are divided by 1 + this times the paws' spread
_REARED_COST, _REARED_ARCH_COST = 0.6, 0.5  # fractions of the limits and an arch lost in a rear

# How far each offset takes a girdle from over its paws, for each unit of the offset.
_AWAY_BY_BOW, _AWAY_BY_ARCH, _AWAY_BY_BEND, _AWAY_BY_TWIST = 0.1, 0.1, 0.12, 0.1
_SHIFT_BLUR, _ANGLE_BLUR = 0.04, 0.2  # sizes of offset below which that is rounded off
_LEG_HEIGHT = 0.85  # the radius of the arc on which it then sinks

# How much room each offset takes, for each unit of it. A bend takes some on both sides.
_ROOM_INSIDE_BEND, _ROOM_OUTSIDE_BEND, _ROOM_TO_ARCH, _ROOM_TO_REAR = 0.45, 0.16, 0.25, 1.3
_NO_LIMIT = 1e6  # finite, since a soft limit subtracts its margin
_CUSHION = 0.25  # the fraction of the room over which an offset slows to a stop

# Fractions of the trunk's offsets that other parts follow.
_NECK_BEND, _HEAD_BEND, _TAIL_BEND, _HEAD_TWIST = 0.6, 0.7, 0.5, 0.4
_NECK_ARCH = 0.35  # radians for a full arch

# Rearing, which runs from 0 to 1.
_REAR_BLUR, _REAR_SOFTNESS = 0.05, 0.3  # widths of the softened zones at those ends
_UPRIGHT = 1.33  # the pitch of a fully reared trunk
_PITCH_LAG, _CATCHING_UP = 0.4, (0.0, 0.7)  # fraction by which that starts slowly, and its ramp
_UNBOWING = 0.0, 0.2  # ramp over which the chest stops lifting by itself
_SITTING_BACK = 0.0, 0.55  # ramp over which the weight moves over the hind paws
_REARED_SHIFT = 0.5  # fraction of a forward shift that is kept then
_SQUAT = 0.6  # how far the hips sink, if the legs allow
_UNSQUAT, _STANDING_UP = 0.4, (0.45, 1.0)  # fraction of that given back, and its ramp
_HOCKS_DOWN = 0.4  # weight with which the hind feet lie flat
_SQUAT_ARCH, _UNARCH = 0.36, 0.35  # the arch while squatting, and the fraction lost when upright
_NECK_LEVELLING, _HEAD_LEVELLING = 0.46, 0.16  # fractions of the trunk's pitch that they follow
_TAIL_WEIGHT = 0.85  # with which the tail goes out behind as a counterweight, lifted as follows
_COUNTERWEIGHT = -0.75 + 1.35 * np.linspace(0, 1, TAIL_POINTS) ** 1.5


@routine
def rearing(act: ActingOffsets, margin: ReachMargin) -> float:
    """How far the animal is reared, from 0 on four paws to 1 upright. It must be still."""
    return soft_min(soft_size(max(act.rear, 0.0), _REAR_BLUR), 1.0, _REAR_SOFTNESS) * float(
        margin.still
    )


@routine
def _rise(wanted: float, most: float) -> float:
    """A height that nears `most` gently, and follows `wanted` all the way down."""
    return (wanted - hypot(wanted, 2 * most)) / 2 + most


@routine
def _within(offset: float, below: float, above: float) -> float:
    """An offset, unchanged until it nears the end of its room on either side."""
    room = max(above if offset > 0 else below, 1e-6)
    return math.copysign(soft_min(abs(offset), room, _CUSHION * room), offset)


@routine
def offset_trunk(goal: Goals, act: ActingOffsets, margin: ReachMargin, room: Room) -> None:
    to_left, to_right, ahead, above, to_rear = room
    act.rear = _within(act.rear, _NO_LIMIT, to_rear / _ROOM_TO_REAR)
    hind, front = xyz(goal.masses[HIND]), xyz(goal.masses[FRONT])
    heading = math.atan2(front[0] - hind[0], front[2] - hind[2])
    sin, cos = math.sin(heading), math.cos(heading)
    rear, spread = rearing(act, margin), margin.spread
    # A trunk that rests on the ground is not moved; one that sits can still rotation, and rear.
    afoot = goal.mobility * (1 - goal.legs[LH].flat)
    turning = afoot + _SEATED_TURN * (goal.mobility - afoot)
    put_xyz(act.shift, scaled(xyz(act.shift), afoot))
    act.arch, act.bend, act.twist = act.arch * afoot, act.bend * turning, act.twist * turning

    # Spread legs have less to give, and two legs less than four.
    freedom = (1 - _REARED_COST * eased(rear, *_SITTING_BACK)) / (1 + _SPREAD_COST * spread)
    left = soft_limit(act.shift.x, _MOST_LEFT * freedom, _MOST_LEFT * freedom)
    forward = soft_limit(act.shift.z, _MOST_FORWARD * freedom, _MOST_FORWARD * freedom)
    arch = soft_limit(act.arch, 1 + goal.arch, 1 - goal.arch) * (1 - _REARED_ARCH_COST * rear)
    bend = soft_limit(act.bend, _MOST_BEND + goal.bend, _MOST_BEND - goal.bend)
    bend *= min(1.0, freedom)
    left, forward = _within(left, to_right, to_left), _within(forward, ahead, ahead)
    to_left, to_right = to_left - max(left, 0.0), to_right + min(left, 0.0)
    bend = _within(
        bend,
        min(to_right / _ROOM_INSIDE_BEND, to_left / _ROOM_OUTSIDE_BEND),
        min(to_left / _ROOM_INSIDE_BEND, to_right / _ROOM_OUTSIDE_BEND),
    )
    arch = _within(arch, above / _ROOM_TO_ARCH, above / _ROOM_TO_ARCH)  # a hollow lifts the neck
    twist = soft_limit(act.twist, _MOST_TWIST * freedom + rear, _MOST_TWIST * freedom + rear)
    tip = afoot * _BOW * soft_limit(act.rear, 1.0, 1.0) * (1 - eased(rear, *_UNBOWING))

    # Whatever takes a girdle from over its paws lowers it, so the legs need be no longer.
    away = soft_size(hypot(left, forward), _SHIFT_BLUR) + _AWAY_BY_BOW * tip * tip
    for by, offset in ((_AWAY_BY_ARCH, arch), (_AWAY_BY_BEND, bend), (_AWAY_BY_TWIST, twist)):
        away += by * soft_size(offset, _ANGLE_BLUR)
    drop = (2 * spread * away + away * away) / (2 * _LEG_HEIGHT)
    most = margin.rise + _LEAST_RISE
    ups = (_rise(act.shift.y, most) - drop, _rise(act.shift.y + tip, most) - drop)
    above -= _ROOM_TO_ARCH * abs(arch)
    ups = _within(ups[0], _NO_LIMIT, above), _within(ups[1], _NO_LIMIT, above)
    level = (left * cos + forward * sin, 0.0, forward * cos - left * sin)
    hind_up = soft_limit(ups[0], margin.sink[HIND], 1.0)
    front_up = soft_limit(ups[1], margin.sink[FRONT], 1.0)
    put_xyz(goal.masses[HIND], add_scaled(add(hind, level), UP, hind_up))
    put_xyz(goal.masses[FRONT], add_scaled(add(front, level), UP, front_up))
    goal.arch += arch
    goal.bend += bend
    goal.sways[FRONT].roll += twist
    goal.neck.yaw += _NECK_BEND * bend
    goal.head.yaw += _HEAD_BEND * bend
    goal.head.roll += _HEAD_TWIST * twist
    goal.neck.pitch += _NECK_ARCH * arch
    goal.tail_heading -= _TAIL_BEND * bend
    if rear > 0:
        _rear_up(goal, rear, max(0.0, margin.sink[HIND] + hind_up), _REARED_SHIFT * forward)


@routine
def _rear_up(goal: Goals, rear: float, sink: float, ahead: float) -> None:
    """Sit back until the middle of the trunk is over the hind paws, and rise from there."""
    hind, front = xyz(goal.masses[HIND]), xyz(goal.masses[FRONT])
    line = sub(front, hind)
    span, heading = length(line), math.atan2(line[0], line[2])
    facing = (math.sin(heading), 0.0, math.cos(heading))
    before = math.asin(line[1] / span)
    pitch = before + (_UPRIGHT - before) * rear * (
        1 - _PITCH_LAG * (1 - eased(rear, *_CATCHING_UP))
    )

    paws = towards(xyz(goal.legs[LH].ball), xyz(goal.legs[RH].ball), 0.5)
    under = add_scaled((paws[0], hind[1], paws[2]), facing, ahead - 0.5 * span * math.cos(pitch))
    seated = goal.legs[LH].flat
    weight = eased(rear, *_SITTING_BACK) * (1 - seated)
    risen = _UNSQUAT * (1 - seated) * eased(rear, *_STANDING_UP)
    squat = soft_limit(_SQUAT, 1.0, sink) * (weight - risen)
    hind = add_scaled(towards(hind, under, weight), DOWN, squat)
    front = add_scaled(add_scaled(hind, facing, span * math.cos(pitch)), UP, span * math.sin(pitch))
    put_xyz(goal.masses[HIND], hind)
    put_xyz(goal.masses[FRONT], front)

    for leg in (LH, RH):  # the hocks sink, which gives it a longer foot to stand on
        goal.legs[leg].flat += _HOCKS_DOWN * weight * (1 - goal.legs[leg].flat)
    goal.balance.x *= 1 - weight
    goal.balance.z *= 1 - weight
    goal.arch += _SQUAT_ARCH * weight * (1 - _UNARCH * rear)
    goal.neck.pitch -= _NECK_LEVELLING * (pitch - before)
    goal.head.pitch -= _HEAD_LEVELLING * (pitch - before)
    for point, lift in enumerate(_COUNTERWEIGHT):
        goal.tail_lift[point] += _TAIL_WEIGHT * weight * (lift - goal.tail_lift[point])
