"""Bake the springs on which loose parts follow through, from the motion of the trunk and head."""

import math

import numpy as np

from purrform.body.model import BodyModel
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import sines_and_cosines
from purrform.geometry.filters import Spring
from purrform.geometry.vec_quat import (
    Vector,
    add,
    add_scaled,
    dot,
    in_plan,
    quat_from_ypr,
    rotate,
    scaled,
    squared,
    sub,
    towards,
    vector_at,
)
from purrform.locomotion.chunks import TICK, TICKS_PER_UNIT
from purrform.runtime.jit import inlined, lanes, strided
from purrform.solver.channels import Goals
from purrform.solver.legs import FRONT, HIND, LF, RF

_RINGS, _LONGEST_MEMORY = 3.5, 7.0  # time constants for which a spring is followed; time units
_DRAG = 0.06  # gravities for a speed of 1: the air streams things back
# A planned body glides more evenly than a real one, so faint pushes are overstated: by so many
# times, up to so many gravities. Each step of a foreleg also rocks it sideways, by the third.
_OVERSTATED, _FAINT, _STEP = 4.0, 0.3, 0.22


def memory(body: BodyModel) -> int:
    """How many ticks back the slowest spring remembers."""
    return math.ceil(TICKS_PER_UNIT * max((_memory(m.spring) for m in body.mounts), default=0)) + 2


def bake_springs(body: BodyModel, rows: Floats) -> Floats:
    """Fill in the springs of some rows of goals, one a tick, and return the rows."""
    if len(rows) < 3 or not body.mounts:
        return rows
    facing = sines_and_cosines(Goals(rows).tail_heading)
    points, pushes = np.empty((2, 3, len(rows)))
    for index, mount in enumerate(body.mounts):
        _push(rows, facing, mount.along, mount.arms, points, pushes)
        sprung = mount.spring.follow(pushes.T, TICK, _memory(mount.spring))
        (x, y, z), (sin, cos), own = sprung.T, facing, Goals(rows).springs[index]
        own.x, own.y, own.z = x * cos - z * sin, y, x * sin + z * cos
    return rows


def _memory(spring: Spring) -> float:
    return min(_RINGS / (spring.rate * spring.damping), _LONGEST_MEMORY)


@strided("points", "pushes")
def _push(
    rows: Floats, facing: Floats, along: float, arms: Floats, points: Floats, pushes: Floats
) -> None:
    """Where a `Mount` is at each tick and the push on it, both (3, ticks) in stage space.

    `facing` is `sincos` of the heading.
    """
    on_trunk, on_neck, on_head = vector_at(arms[0], 0), vector_at(arms[1], 0), vector_at(arms[2], 0)
    for tick in lanes(len(rows)):
        goal, sin, cos = Goals(rows[tick]), facing[0, tick], facing[1, tick]
        hind, front = goal.masses[HIND], goal.masses[FRONT]
        x, y, z = towards((hind.x, hind.y, hind.z), (front.x, front.y, front.z), along)
        roll = goal.lean + (1 - along) * goal.sways[HIND].roll + along * goal.sways[FRONT].roll
        left = on_trunk[2] * along * goal.bend - on_trunk[1] * roll  # both angles are small
        across, ahead = in_plan(left, on_trunk[2], (sin, cos))
        point = x + goal.balance.x + across, y, z + goal.balance.z + ahead
        if on_neck[1] != 0 or on_neck[2] != 0:
            neck = quat_from_ypr(goal.neck.yaw, goal.neck.pitch, 0.0)
            head = quat_from_ypr(goal.head.yaw, goal.head.pitch, goal.head.roll)
            point = add(point, add(rotate(neck, on_neck), rotate(head, on_head)))
        points[0, tick], points[1, tick], points[2, tick] = point
    for row in lanes(len(rows)):
        tick = np.maximum(row, 2)  # the first two have no acceleration of their own
        goal, speed = Goals(rows[tick]), _velocity(points, tick)
        push = scaled(sub(_velocity(points, tick - 1), speed), 1 / TICK)
        gain = 1 + _OVERSTATED / np.sqrt(1 + dot(push, push) * squared(_OVERSTATED / _FAINT))
        x, y, z = add_scaled(scaled(push, gain), speed, -_DRAG)
        step = _STEP * goal.mobility * (goal.legs[LF].air - goal.legs[RF].air)
        across, ahead = in_plan(step, 0.0, (facing[0, tick], facing[1, tick]))
        pushes[0, row], pushes[1, row], pushes[2, row] = x + across, y, z + ahead


@inlined
def _velocity(points: Floats, tick: int) -> Vector:
    last = points[0, tick - 1], points[1, tick - 1], points[2, tick - 1]
    return scaled(sub((points[0, tick], points[1, tick], points[2, tick]), last), 1 / TICK)
