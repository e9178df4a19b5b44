"""Keep the head, the tail, loose parts and freed legs out of walls, ceilings and the post.

A mesh has no inside, and a wall may have no thickness. So a bone is traced from its joint, which is
known to be in the open, by a ball that slides along whatever it meets. Lengths are hip heights.
"""

from purrform.geometry.vec_quat import (
    UP,
    Vector,
    add,
    add_scaled,
    between,
    hypot,
    length,
    scaled,
    sub,
    towards,
    unit,
    vector_at,
    xyz,
)
from purrform.runtime.jit import routine
from purrform.solver.channels import Goals
from purrform.solver.loose_rig import HEAD_CAPSULE, Capsule
from purrform.solver.pose import TOES, UPPER, Pose, SolverRig, leg_length, point_of, swing
from purrform.stage.solids import Solids, nearest_wall

_THINNEST = 0.05  # of the ball's radius, which bounds the number of its steps
_STRIDE = 0.8  # radii in a step: under 1, so that it cannot pass through a face
_CLIMB = 1.5  # how far a bone that meets a wall end on rises, for each unit that it is held back
_PASSES = 2
_SKULL = 1.25  # times the radius of the head's capsule, which is inside the skin
_PAW = 0.08  # the radius that a freed leg keeps clear


@routine
def is_near_wall(solids: Solids, centre: Vector, reach: float, seen_from: Vector) -> bool:
    return nearest_wall(solids, centre, reach, seen_from)[0] < reach


@routine
def _slid(solids: Solids, start: Vector, arm: Vector, radius: float, steps: int) -> Vector:
    """How far a ball is pushed aside, as it goes from a joint along an arm."""
    pushed = 0.0, 0.0, 0.0
    for step in range(steps + 1):
        for _ in range(2):  # a corner has two faces
            point = add(add_scaled(start, arm, step / steps), pushed)
            gap, out = nearest_wall(solids, point, radius, start)
            if gap >= radius:
                break
            pushed = add_scaled(pushed, out, radius - gap)
    return pushed


@routine
def steer_clear(
    solids: Solids, pose: Pose, joint: int, arm: Vector, girth: float, size: float, weight: float
) -> Vector:
    """Turn a joint so that an arm of it, about `size` long, clears walls. Returns the arm."""
    start, radius, whole = point_of(pose, joint), max(girth, _THINNEST), length(arm)
    if not is_near_wall(solids, add_scaled(start, arm, 0.5), whole / 2 + radius, start):
        return arm
    # The steps do not follow the arm's own length, or the answer would jump with their number.
    steps = 1 + int(size / (_STRIDE * radius))
    for _ in range(_PASSES):
        pushed = _slid(solids, start, arm, radius, steps)
        if length(pushed) == 0:
            break
        # It always buckles upwards, since one that chose the nearer way would flip between them.
        held = max(0.0, whole - length(add(arm, pushed)))
        upright = hypot(pushed[0], pushed[2]) / length(pushed)
        wanted = add_scaled(add(arm, pushed), UP, _CLIMB * held * upright)
        way = unit(towards(arm, wanted, weight))
        swing(pose, joint, between(unit(arm), way))
        arm = scaled(way, whole)
    return arm


@routine
def keep_head_clear(rig: SolverRig, solids: Solids, pose: Pose) -> bool:
    """Turn the neck, once the capsules are placed. Say if it moved."""
    joint = rig.neck[0] if len(rig.neck) else rig.head
    ends, root = Capsule(rig.capsules[HEAD_CAPSULE]).ends, vector_at(rig.rest[joint], 0)
    sizes = length(sub(xyz(ends[0].centre), root)), length(sub(xyz(ends[1].centre), root))
    nose = Capsule(pose.capsules[HEAD_CAPSULE]).ends[int(sizes[1] > sizes[0])]
    arm, size = sub(xyz(nose.centre), point_of(pose, joint)), max(sizes[0], sizes[1])
    girth = _SKULL * max(ends[0].radius, ends[1].radius)
    return steer_clear(solids, pose, joint, arm, girth, size, 1.0) != arm


@routine
def keep_leg_clear(rig: SolverRig, solids: Solids, goal: Goals, pose: Pose, leg: int) -> None:
    """Swing a freed leg. Its goal has stopped short of walls, but single joints have not."""
    if goal.legs[leg].free > 0:
        joint, size = rig.legs[leg, UPPER], leg_length(rig, leg)
        arm = sub(point_of(pose, rig.legs[leg, TOES]), point_of(pose, joint))
        arm = add_scaled(arm, unit(arm), rig.sole_sizes[leg] / 2)
        steer_clear(solids, pose, joint, arm, _PAW, size, goal.legs[leg].free)
