"""Pose the root and the spine on the two point masses."""

import math

from purrform.geometry.arrays import Floats
from purrform.geometry.vec_quat import (
    DOWN,
    Vector,
    add,
    add_scaled,
    between,
    clipped,
    length,
    multiply,
    quat_from_ypr,
    rotate,
    scaled,
    sub,
    unit,
    vector_at,
    xyz,
)
from purrform.runtime.jit import routine
from purrform.solver.channels import Goals
from purrform.solver.legs import FRONT, HIND
from purrform.solver.pose import Pose, SolverRig, aim, carried, place, point_of, rotation_of

MOST_BEND = 1.6  # radians at either edge of the spine database


@routine
def _configuration(poses: Floats, arch: float, bend: float, joint: int) -> Vector:
    """One joint's yaw, pitch and roll, interpolated bilinearly in the spine database."""
    u = (clipped(arch, -1.0, 1.0) + 1) / 2 * (poses.shape[0] - 1)
    v = (clipped(bend / MOST_BEND, -1.0, 1.0) + 1) / 2 * (poses.shape[1] - 1)
    row, column = min(int(u), poses.shape[0] - 2), min(int(v), poses.shape[1] - 2)
    angles = (0.0, 0.0, 0.0)
    for i in range(row, row + 2):
        for j in range(column, column + 2):
            weight = (1 - abs(u - i)) * (1 - abs(v - j))
            angles = add_scaled(angles, vector_at(poses[i, j, joint], 0), weight)
    return angles


@routine
def _mass(rig: SolverRig, pose: Pose, joint: int, girdle: int) -> Vector:
    arm = sub(vector_at(rig.girdles[girdle], 0), vector_at(rig.rest[joint], 0))
    return add(point_of(pose, joint), rotate(rotation_of(pose, joint), arm))


@routine
def solve_trunk(rig: SolverRig, goal: Goals, pose: Pose) -> None:
    spine = rig.spine
    # Shape the spine where it rests, then carry it whole onto the masses.
    for index in range(len(spine)):
        yaw, pitch, roll = _configuration(rig.spine_poses, goal.arch, goal.bend, index)
        front = rig.spine_shares[index]
        hind = 1 - front
        yaw += goal.sways[HIND].yaw * hind * hind + goal.sways[FRONT].yaw * front * front
        roll += goal.sways[HIND].roll * hind + goal.sways[FRONT].roll * front
        aim(pose, spine[index], quat_from_ypr(yaw, pitch, roll))
    hips, chest = _mass(rig, pose, spine[0], HIND), _mass(rig, pose, spine[-1], FRONT)
    middle = scaled(add(hips, chest), 0.5)

    hind_mass, front_mass = xyz(goal.masses[HIND]), xyz(goal.masses[FRONT])
    line = sub(front_mass, hind_mass)
    rise = math.asin(line[1] / max(length(line), 1e-9))
    frame = quat_from_ypr(math.atan2(line[0], line[2]), -rise, goal.lean)
    carry = multiply(frame, between(unit(sub(chest, hips)), (0.0, 0.0, 1.0)))
    centre = add(add_scaled(hind_mass, line, 0.5), (goal.balance.x, 0.0, goal.balance.z))
    for joint in spine:
        arm = rotate(carry, sub(point_of(pose, joint), middle))
        place(pose, joint, add(centre, arm), multiply(carry, rotation_of(pose, joint)))
    place(pose, rig.root, xyz(goal.root.position), quat_from_ypr(goal.root.heading, 0.0, 0.0))

    if rig.belly >= 0:
        point, rotation = carried(pose, rig.belly)
        place(pose, rig.belly, add_scaled(point, rotate(rotation, DOWN), goal.breath), rotation)
