"""Apply acting to the trunk's goals, as far as the planted legs allow."""

import math

from purrform.geometry.vec_quat import (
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

_UPRIGHT = 1.33  # radians that a fully reared trunk is pitched
_SIT_BACK = 0.55  # the share of a rear by which the weight is over the hind paws
_BOW = 0.5  # hip heights that the chest goes down


@routine
def rearing(act: ActingOffsets, room: ReachMargin) -> float:
    """0 on four paws to 1 upright. Only a standing animal rears."""
    return soft_min(soft_size(max(act.rear, 0.0), 0.05), 1.0, 0.3) * float(room.still)


@routine
def _rise(wanted: float, most: float) -> float:
    """A height that nears `most` gently, and follows `wanted` all the way down."""
    return (wanted - hypot(wanted, 2 * most)) / 2 + most


@routine
def steer_trunk(goal: Goals, act: ActingOffsets, room: ReachMargin) -> None:
    hind, front = xyz(goal.masses[HIND]), xyz(goal.masses[FRONT])
    heading = math.atan2(front[0] - hind[0], front[2] - hind[2])
    sin, cos = math.sin(heading), math.cos(heading)
    rear, spread = rearing(act, room), room.spread
    # A trunk that rests on the ground is not moved; one that sits can still turn, and rear.
    afoot = goal.mobility * (1 - goal.legs[LH].flat)
    turning = afoot + 0.4 * (goal.mobility - afoot)
    put_xyz(act.shift, scaled(xyz(act.shift), afoot))
    act.arch, act.bend, act.twist = act.arch * afoot, act.bend * turning, act.twist * turning

    # Spread legs have less to give, and two legs less than four.
    freedom = (1 - 0.6 * eased(rear, 0.0, _SIT_BACK)) / (1 + 1.6 * spread)
    left = soft_limit(act.shift.x, 0.36 * freedom, 0.36 * freedom)
    forward = soft_limit(act.shift.z, 0.5 * freedom, 0.5 * freedom)
    arch = soft_limit(act.arch, 1 + goal.arch, 1 - goal.arch) * (1 - 0.5 * rear)
    bend = soft_limit(act.bend, 1.5 + goal.bend, 1.5 - goal.bend) * min(1.0, freedom)
    twist = soft_limit(act.twist, 0.8 * freedom + rear, 0.8 * freedom + rear)
    tip = afoot * _BOW * soft_limit(act.rear, 1.0, 1.0) * (1 - eased(rear, 0.0, 0.2))

    # Whatever takes a girdle from over its paws lowers it, so the legs need be no longer.
    away = soft_size(hypot(left, forward), 0.04) + 0.1 * tip * tip
    away += 0.1 * soft_size(arch, 0.2) + 0.12 * soft_size(bend, 0.2) + 0.1 * soft_size(twist, 0.2)
    drop = (2 * spread * away + away * away) / 1.7
    most = room.rise + 0.02
    ups = (_rise(act.shift.y, most) - drop, _rise(act.shift.y + tip, most) - drop)
    level = (left * cos + forward * sin, 0.0, forward * cos - left * sin)
    hind_up = soft_limit(ups[0], room.sink[HIND], 1.0)
    front_up = soft_limit(ups[1], room.sink[FRONT], 1.0)
    hind = add_scaled(add(hind, level), (0.0, 1.0, 0.0), hind_up)
    front = add_scaled(add(front, level), (0.0, 1.0, 0.0), front_up)

    put_xyz(goal.masses[HIND], hind)
    put_xyz(goal.masses[FRONT], front)
    goal.arch += arch
    goal.bend += bend
    goal.sways[FRONT].roll += twist
    goal.neck.yaw += 0.6 * bend
    goal.head.yaw += 0.7 * bend
    goal.head.roll += 0.4 * twist
    goal.neck.pitch += 0.35 * arch
    goal.tail_heading -= 0.5 * bend
    if rear > 0:
        _rear_up(goal, rear, max(0.0, room.sink[HIND] + hind_up), 0.5 * forward)


@routine
def _rear_up(goal: Goals, rear: float, sink: float, ahead: float) -> None:
    """Sit back until the middle of the trunk is over the hind paws, and rise from there."""
    hind, front = xyz(goal.masses[HIND]), xyz(goal.masses[FRONT])
    line = sub(front, hind)
    span, heading = length(line), math.atan2(line[0], line[2])
    facing = (math.sin(heading), 0.0, math.cos(heading))
    before = math.asin(line[1] / span)
    pitch = before + (_UPRIGHT - before) * rear * (0.6 + 0.4 * eased(rear, 0.0, 0.7))

    paws = towards(xyz(goal.legs[LH].ball), xyz(goal.legs[RH].ball), 0.5)
    under = add_scaled((paws[0], hind[1], paws[2]), facing, ahead - 0.5 * span * math.cos(pitch))
    seated = goal.legs[LH].flat
    weight = eased(rear, 0.0, _SIT_BACK) * (1 - seated)
    squat = soft_limit(0.6, 1.0, sink) * (weight - 0.4 * (1 - seated) * eased(rear, 0.45, 1.0))
    hind = add_scaled(towards(hind, under, weight), (0.0, -1.0, 0.0), squat)
    front = add_scaled(
        add_scaled(hind, facing, span * math.cos(pitch)), (0.0, span, 0.0), math.sin(pitch)
    )
    put_xyz(goal.masses[HIND], hind)
    put_xyz(goal.masses[FRONT], front)

    for leg in (LH, RH):  # the hocks sink, which gives it a longer foot to stand on
        goal.legs[leg].flat += 0.4 * weight * (1 - goal.legs[leg].flat)
    goal.balance.x *= 1 - weight
    goal.balance.z *= 1 - weight
    goal.arch += 0.36 * weight * (1 - 0.35 * rear)
    goal.neck.pitch -= 0.46 * (pitch - before)
    goal.head.pitch -= 0.16 * (pitch - before)
    for point in range(TAIL_POINTS):  # the tail goes out behind as a counterweight
        low = -0.75 + 1.35 * (point / (TAIL_POINTS - 1)) ** 1.5
        goal.tail_lift[point] += 0.85 * weight * (low - goal.tail_lift[point])


@routine
def steer_ends(goal: Goals, act: ActingOffsets) -> None:
    """Turn the head and the tail, each inside its window."""
    line = sub(xyz(goal.masses[FRONT]), xyz(goal.masses[HIND]))
    aside = goal.head.yaw - math.atan2(line[0], line[2]) - 0.5 * goal.bend
    aside = math.atan2(math.sin(aside), math.cos(aside))
    yaw = soft_limit(act.head.yaw, max(0.2, 1.6 + aside), max(0.2, 1.6 - aside))
    # A sleeper's head is already on the ground.
    clear = 1 - 0.99 * (1 - goal.mobility) * eased(goal.neck.pitch, -0.2, 0.3)
    pitch = soft_limit(act.head.pitch, 1.15, 0.8 * clear)
    goal.neck.yaw += 0.5 * yaw
    goal.neck.pitch += 0.45 * pitch
    goal.head.yaw += yaw
    goal.head.pitch += pitch
    goal.head.roll += clear * soft_limit(act.head.roll, 0.75, 0.75)
    goal.eyes += 0.12 * yaw

    for point in range(TAIL_POINTS):
        out = point / (TAIL_POINTS - 1)
        lift, side = goal.tail_lift[point], goal.tail_side[point]
        highest, widest = 1.35 + 0.9 * out, 1.0 + 0.9 * out
        up = soft_limit(act.tail_lift[point], lift + 1.2, max(0.15, highest - lift))
        over = soft_limit(act.tail_side[point], max(0.3, widest + side), max(0.3, widest - side))
        goal.tail_lift[point] += up
        goal.tail_side[point] += over
    goal.tail_twist += soft_limit(act.tail_twist, 1.2, 1.2)
