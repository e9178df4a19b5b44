"""Apply acting to the trunk's goals, as far as the planted legs allow."""

import math

from purrform.geometry.arrays import Floats
from purrform.geometry.vec_quat import (
    add,
    eased,
    hypot,
    length,
    put_vector,
    soft_limit,
    soft_min,
    soft_size,
    towards,
    vector_at,
)
from purrform.runtime.jit import routine
from purrform.solver import acting as a
from purrform.solver import goals as g

_UPRIGHT = 1.33  # radians that a fully reared trunk is pitched
_SIT_BACK = 0.55  # the share of a rear by which the weight is over the hind paws
_BOW = 0.5  # hip heights that the chest goes down


@routine
def rearing(act: Floats, room: Floats) -> float:
    """0 on four paws to 1 upright. Only a standing animal rears."""
    return soft_min(soft_size(max(act[a.REAR], 0.0), 0.05), 1.0, 0.3) * float(room[g.STILL])


@routine
def _rise(wanted: float, most: float) -> float:
    """A height that nears `most` gently, and follows `wanted` all the way down."""
    return (wanted - hypot(wanted, 2 * most)) / 2 + most


@routine
def steer_trunk(goal: Floats, act: Floats, room: Floats) -> None:
    hind, front = vector_at(goal, g.MASSES), vector_at(goal, g.MASSES + 3)
    heading = math.atan2(front[0] - hind[0], front[2] - hind[2])
    sin, cos = math.sin(heading), math.cos(heading)
    rear, spread = rearing(act, room), room[g.SPREAD]
    # A trunk that rests on the ground is not moved; one that sits can still turn, and rear.
    afoot = goal[g.REST] * (1 - goal[g.LEGS + g.FLAT])
    for column in range(a.LEGS):
        turning = a.BEND <= column <= a.TWIST
        if column != a.REAR:
            act[column] *= afoot + 0.4 * turning * (goal[g.REST] - afoot)

    # Spread legs have less to give, and two legs less than four.
    freedom = (1 - 0.6 * eased(rear, 0.0, _SIT_BACK)) / (1 + 1.6 * spread)
    left = soft_limit(act[a.SHIFT], 0.36 * freedom, 0.36 * freedom)
    forward = soft_limit(act[a.SHIFT + 2], 0.5 * freedom, 0.5 * freedom)
    arch = soft_limit(act[a.ARCH], 1 + goal[g.ARCH], 1 - goal[g.ARCH]) * (1 - 0.5 * rear)
    bend = soft_limit(act[a.BEND], 1.5 + goal[g.BEND], 1.5 - goal[g.BEND]) * min(1.0, freedom)
    twist = soft_limit(act[a.TWIST], 0.8 * freedom + rear, 0.8 * freedom + rear)
    tip = afoot * _BOW * soft_limit(act[a.REAR], 1.0, 1.0) * (1 - eased(rear, 0.0, 0.2))

    # Whatever takes a girdle from over its paws lowers it, so the legs need be no longer.
    away = soft_size(hypot(left, forward), 0.04) + 0.1 * tip * tip
    away += 0.1 * soft_size(arch, 0.2) + 0.12 * soft_size(bend, 0.2) + 0.1 * soft_size(twist, 0.2)
    drop = (2 * spread * away + away * away) / 1.7
    most = room[g.RISE] + 0.02
    ups = (_rise(act[a.SHIFT + 1], most) - drop, _rise(act[a.SHIFT + 1] + tip, most) - drop)
    level = (left * cos + forward * sin, 0.0, forward * cos - left * sin)
    hind_up = soft_limit(ups[0], room[g.SINK], 1.0)
    front_up = soft_limit(ups[1], room[g.SINK + 1], 1.0)
    hind = add(add(hind, level, 1.0), (0.0, 1.0, 0.0), hind_up)
    front = add(add(front, level, 1.0), (0.0, 1.0, 0.0), front_up)

    put_vector(goal[g.MASSES :], hind)
    put_vector(goal[g.MASSES + 3 :], front)
    goal[g.ARCH] += arch
    goal[g.BEND] += bend
    goal[g.SWAYS + 3] += twist
    goal[g.NECK] += 0.6 * bend
    goal[g.HEAD] += 0.7 * bend
    goal[g.HEAD + 2] += 0.4 * twist
    goal[g.NECK + 1] += 0.35 * arch
    goal[g.TAIL_HEADING] -= 0.5 * bend
    if rear > 0:
        _rear_up(goal, rear, max(0.0, room[g.SINK] + hind_up), 0.5 * forward)


@routine
def _rear_up(goal: Floats, rear: float, sink: float, ahead: float) -> None:
    """Sit back until the middle of the trunk is over the hind paws, and rise from there."""
    hind, front = vector_at(goal, g.MASSES), vector_at(goal, g.MASSES + 3)
    line = add(front, hind, -1.0)
    span, heading = length(line), math.atan2(line[0], line[2])
    facing = (math.sin(heading), 0.0, math.cos(heading))
    before = math.asin(line[1] / span)
    pitch = before + (_UPRIGHT - before) * rear * (0.6 + 0.4 * eased(rear, 0.0, 0.7))

    left_paw = vector_at(goal, g.LEGS + g.BALL)
    paws = towards(left_paw, vector_at(goal, g.LEGS + 2 * g.LEG_WIDTH + g.BALL), 0.5)
    under = add((paws[0], hind[1], paws[2]), facing, ahead - 0.5 * span * math.cos(pitch))
    seated = goal[g.LEGS + g.FLAT]
    weight = eased(rear, 0.0, _SIT_BACK) * (1 - seated)
    squat = soft_limit(0.6, 1.0, sink) * (weight - 0.4 * (1 - seated) * eased(rear, 0.45, 1.0))
    hind = add(towards(hind, under, weight), (0.0, -1.0, 0.0), squat)
    front = add(add(hind, facing, span * math.cos(pitch)), (0.0, span, 0.0), math.sin(pitch))
    put_vector(goal[g.MASSES :], hind)
    put_vector(goal[g.MASSES + 3 :], front)

    for leg in (0, 2):  # the hocks sink, which gives it a longer foot to stand on
        flat = g.LEGS + leg * g.LEG_WIDTH + g.FLAT
        goal[flat] += 0.4 * weight * (1 - goal[flat])
    goal[g.BALANCE] *= 1 - weight
    goal[g.BALANCE + 1] *= 1 - weight
    goal[g.ARCH] += 0.36 * weight * (1 - 0.35 * rear)
    goal[g.NECK + 1] -= 0.46 * (pitch - before)
    goal[g.HEAD + 1] -= 0.16 * (pitch - before)
    for point in range(g.TAIL_POINTS):  # the tail goes out behind as a counterweight
        low = -0.75 + 1.35 * (point / (g.TAIL_POINTS - 1)) ** 1.5
        goal[g.TAIL_LIFT + point] += 0.85 * weight * (low - goal[g.TAIL_LIFT + point])


@routine
def steer_ends(goal: Floats, act: Floats) -> None:
    """Turn the head and the tail, each inside its window."""
    line = add(vector_at(goal, g.MASSES + 3), vector_at(goal, g.MASSES), -1.0)
    aside = goal[g.HEAD] - math.atan2(line[0], line[2]) - 0.5 * goal[g.BEND]
    aside = math.atan2(math.sin(aside), math.cos(aside))
    yaw = soft_limit(act[a.HEAD], max(0.2, 1.6 + aside), max(0.2, 1.6 - aside))
    # A sleeper's head is already on the ground.
    clear = 1 - 0.99 * (1 - goal[g.REST]) * eased(goal[g.NECK + 1], -0.2, 0.3)
    pitch = soft_limit(act[a.HEAD + 1], 1.15, 0.8 * clear)
    goal[g.NECK] += 0.5 * yaw
    goal[g.NECK + 1] += 0.45 * pitch
    goal[g.HEAD] += yaw
    goal[g.HEAD + 1] += pitch
    goal[g.HEAD + 2] += clear * soft_limit(act[a.HEAD + 2], 0.75, 0.75)
    goal[g.EYES] += 0.12 * yaw

    for point in range(g.TAIL_POINTS):
        out = point / (g.TAIL_POINTS - 1)
        lift, side = goal[g.TAIL_LIFT + point], goal[g.TAIL_SIDE + point]
        highest, widest = 1.35 + 0.9 * out, 1.0 + 0.9 * out
        up = soft_limit(act[a.TAIL_LIFT + point], lift + 1.2, max(0.15, highest - lift))
        over = soft_limit(
            act[a.TAIL_SIDE + point], max(0.3, widest + side), max(0.3, widest - side)
        )
        goal[g.TAIL_LIFT + point] += up
        goal[g.TAIL_SIDE + point] += over
    goal[g.TAIL_TWIST] += soft_limit(act[a.TAIL_TWIST], 1.2, 1.2)
