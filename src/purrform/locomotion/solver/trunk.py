"""Pose the root and the spine on the two point masses."""

import math

from purrform.geometry.arrays import Floats
from purrform.geometry.compiling import routine
from purrform.geometry.scalar import (
    Vector,
    add,
    attitude,
    between,
    length,
    multiply,
    rotate,
    scaled,
    turn_of,
    unit,
    vector_at,
)
from purrform.locomotion.solver import goals as g
from purrform.locomotion.solver.posing import Pose, aim, carried, place
from purrform.locomotion.solver.tables import Tables

MOST_BEND = 1.6  # radians at either edge of the spine database


@routine
def _configuration(poses: Floats, arch: float, bend: float, joint: int) -> Vector:
    """One joint's attitude, between the four nearest entries of the database."""
    u = (min(1.0, max(-1.0, arch)) + 1) / 2 * (poses.shape[0] - 1)
    v = (min(1.0, max(-1.0, bend / MOST_BEND)) + 1) / 2 * (poses.shape[1] - 1)
    row, column = min(int(u), poses.shape[0] - 2), min(int(v), poses.shape[1] - 2)
    angles = (0.0, 0.0, 0.0)
    for i in range(row, row + 2):
        for j in range(column, column + 2):
            angles = add(
                angles, vector_at(poses[i, j, joint], 0), (1 - abs(u - i)) * (1 - abs(v - j))
            )
    return angles


@routine
def _mass(tables: Tables, pose: Pose, joint: int, girdle: int) -> Vector:
    arm = add(vector_at(tables.girdles[girdle], 0), vector_at(tables.rest[joint], 0), -1.0)
    return add(vector_at(pose.points[joint], 0), rotate(turn_of(pose.turns[joint]), arm), 1.0)


@routine
def solve_trunk(tables: Tables, goal: Floats, pose: Pose) -> None:
    spine = tables.spine
    # Shape the spine where it rests, then carry it whole onto the masses.
    for index in range(len(spine)):
        yaw, pitch, roll = _configuration(tables.spine_poses, goal[g.ARCH], goal[g.BEND], index)
        front = tables.spine_shares[index]
        hind = 1 - front
        yaw += goal[g.SWAYS] * hind * hind + goal[g.SWAYS + 2] * front * front
        roll += goal[g.SWAYS + 1] * hind + goal[g.SWAYS + 3] * front
        aim(pose, spine[index], attitude(yaw, pitch, roll))
    hips, chest = _mass(tables, pose, spine[0], 0), _mass(tables, pose, spine[-1], 1)
    middle = scaled(add(hips, chest, 1.0), 0.5)

    hind_mass, front_mass = vector_at(goal, g.MASSES), vector_at(goal, g.MASSES + 3)
    line = add(front_mass, hind_mass, -1.0)
    rise = math.asin(line[1] / max(length(line), 1e-9))
    frame = attitude(math.atan2(line[0], line[2]), -rise, goal[g.LEAN])
    carry = multiply(frame, between(unit(add(chest, hips, -1.0)), (0.0, 0.0, 1.0)))
    centre = add(add(hind_mass, line, 0.5), (goal[g.BALANCE], 0.0, goal[g.BALANCE + 1]), 1.0)
    for joint in spine:
        arm = rotate(carry, add(vector_at(pose.points[joint], 0), middle, -1.0))
        place(pose, joint, add(centre, arm, 1.0), multiply(carry, turn_of(pose.turns[joint])))
    place(pose, tables.root, vector_at(goal, g.ROOT), attitude(goal[g.ROOT + 3], 0.0, 0.0))

    if tables.belly >= 0:
        point, turn = carried(pose, tables.belly)
        place(pose, tables.belly, add(point, rotate(turn, (0.0, -1.0, 0.0)), goal[g.BREATH]), turn)
