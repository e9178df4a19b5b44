"""Show a gait that comes from a clip as it was made, as far as the goals allow.

The trunk, the head and the tail are solved as usual, and then take what the clip adds to that. So
turns, slopes and layers still move them. Each leg takes the clip's pose, and is bent to its goal.
Lengths are hip heights and angles are radians.
"""

import math
from typing import Annotated

from purrform.geometry.vec_quat import (
    Quat,
    Vector,
    about,
    add,
    add_scaled,
    between,
    blend,
    cross,
    eased,
    hypot,
    inverse,
    length,
    multiply,
    normalised,
    put_quat,
    put_vector,
    quat_from_ypr,
    quat_of,
    rotate,
    scaled,
    soft_limit,
    squared,
    sub,
    towards,
    unit,
    vector_at,
    xyz,
)
from purrform.runtime.channels import Channel, Channels
from purrform.runtime.jit import routine
from purrform.solver.channels import ClipGoals, LegGoals, Phase
from purrform.solver.leg_ik import solve_leg
from purrform.solver.leg_missing_joints import rocking
from purrform.solver.pose import (
    BLADE,
    TOES,
    UPPER,
    Pose,
    SolverRig,
    carried,
    place,
    point_of,
    rotation_of,
)

UNPLAYED, ON_TRUNK, ON_LEG, ON_TOP = range(4)  # the values of `SolverRig.clip_parts`

_STILL = 0.0, 0.0, 0.0, 1.0
_FULL = 0.8  # a leg's `Phase` of this length counts in full, since a quick one is smoothed shorter
DISPLACED = 0.3, 0.08  # a girdle that is this far from where its clip has it needs the leg IK
_SETTLINGS = 2  # of a paw onto the ground
_UNSEEN = 0.005  # a smaller gap is left, since it has corners that would jolt the whole leg
_DAMPING, _PASSES = 0.22, 1  # a joint nearer than this to the line of its leg bends the less


class JointPose(Channels):
    """A joint's rotation and shift in its parent's frame. The toes' rotation is in their goal's."""

    turn: Annotated[Channel, 4]
    shift: Annotated[Channel, 3]


class SoleVertex(Channels):
    rest: Annotated[Channel, 3]
    joints: Annotated[Channel, 4]
    weights: Annotated[Channel, 4]


@routine
def _read(phase: Phase) -> tuple[float, float]:
    """The share of a stride, and its weight."""
    return math.atan2(phase.sin, phase.cos) / math.tau % 1.0, hypot(phase.sin, phase.cos)


@routine
def _sample(rig: SolverRig, clips: ClipGoals, joint: int, phase: float) -> tuple[Quat, Vector]:
    """One `JointPose` of the blend of gaits."""
    count = rig.clip_poses.shape[1]
    low, turn, shift, total = int(phase * count), _STILL, (0.0, 0.0, 0.0), 0.0
    for slot in range(len(rig.clip_poses)):
        for sample in range(low, low + 2):
            weight = clips.shares[slot] * (1 - abs(phase * count - sample))
            if weight > 1e-9:
                row, total = JointPose(rig.clip_poses[slot, sample % count, joint]), total + weight
                turn = blend(turn, quat_of(row.turn), weight / total)
                shift = towards(shift, vector_at(row.shift, 0), weight / total)
    return turn, shift


@routine
def _move(pose: Pose, joint: int, by: Quat, shift: Vector) -> None:
    """Turn and shift a placed joint in stage space, with whatever has been placed below it."""
    pivot = point_of(pose, joint)
    for below in range(joint, pose.ends[joint]):
        if pose.placed[below]:
            point = add(add(pivot, shift), rotate(by, sub(point_of(pose, below), pivot)))
            place(pose, below, point, multiply(by, rotation_of(pose, below)))


@routine
def _settle(pose: Pose, joint: int) -> None:
    if not pose.placed[joint]:
        point, rotation = carried(pose, joint)
        place(pose, joint, point, rotation)


@routine
def play_body(rig: SolverRig, clips: ClipGoals, pose: Pose, part: int) -> None:
    """Add the clips to the joints of one part."""
    if len(rig.clip_poses) == 0:
        return
    phase, weight = _read(clips.body)
    for joint in range(len(rig.clip_parts) if weight > 1e-6 else 0):
        if rig.clip_parts[joint] == part:
            _settle(pose, joint)
            turn, shift = _sample(rig, clips, joint, phase)
            own, above = rotation_of(pose, joint), carried(pose, joint)[1]
            by = multiply(multiply(own, blend(_STILL, turn, min(weight, 1.0))), inverse(own))
            _move(pose, joint, normalised(by), rotate(above, scaled(shift, min(weight, 1.0))))


@routine
def _offset(pose: Pose, joint: int) -> Vector:
    return sub(vector_at(pose.rest[joint], 0), vector_at(pose.rest[pose.parents[joint]], 0))


@routine
def _clearance(rig: SolverRig, goal: LegGoals, pose: Pose, leg: int) -> float:
    """How far the lowest skin of a posed paw is above its floor."""
    lowest = math.inf
    for row in range(rig.clip_soles.shape[1]):
        vertex, point = SoleVertex(rig.clip_soles[leg, row]), (0.0, 0.0, 0.0)
        for slot in range(4):
            if vertex.weights[slot] > 0:
                joint = int(vertex.joints[slot])
                arm = sub(vector_at(vertex.rest, 0), vector_at(rig.rest[joint], 0))
                start, rotation = point_of(pose, joint), rotation_of(pose, joint)
                if not pose.placed[joint]:
                    start, rotation = carried(pose, joint)
                point = add_scaled(point, add(start, rotate(rotation, arm)), vertex.weights[slot])
        away = sub(point, xyz(goal.ball))
        lowest = min(lowest, point[1] - goal.slope.x * away[0] - goal.slope.z * away[2])
    return float(lowest - goal.floor)


@routine
def _bend_to(rig: SolverRig, pose: Pose, leg: int, top: int, ball: Vector, start: Vector) -> None:
    """Damped least squares: deepen or open each bend. The top of the leg slides for the rest.

    Exact IK would snap where a clip has the leg straight.
    """
    joints = rig.legs[leg]
    _move(pose, top, _STILL, sub(start, point_of(pose, top)))
    for _ in range(_PASSES):
        line = sub(point_of(pose, joints[TOES]), start)
        short, way, total = length(sub(ball, start)) - length(line), unit(line), squared(_DAMPING)
        for bone in range(UPPER, TOES):
            if rig.clip_hinges[joints[bone]]:
                total += squared(length(cross(way, sub(point_of(pose, joints[bone]), start))))
        for bone in range(TOES - 1, BLADE, -1):
            if rig.clip_hinges[joints[bone]]:
                lever = cross(way, sub(point_of(pose, joints[bone]), start))
                _move(pose, joints[bone], about(scaled(lever, short / total)), (0.0, 0.0, 0.0))
    line, wanted = sub(point_of(pose, joints[TOES]), start), sub(ball, start)
    slide = scaled(unit(wanted), length(wanted) - length(line))
    _move(pose, top, between(unit(line), unit(wanted)), slide)


@routine
def give_way(phase: Phase, moved: Vector) -> None:
    """Play less of a clip on a leg whose girdle has been `moved` by acting."""
    share = eased(length(moved), *DISPLACED)
    phase.cos, phase.sin = share * phase.cos, share * phase.sin


@routine
def play_leg(rig: SolverRig, clips: ClipGoals, goal: LegGoals, pose: Pose, leg: int) -> None:
    """Solve a leg, as any clips would have it."""
    has_clips = len(rig.clip_poses) > 0
    top = rig.legs[leg, BLADE] if rig.legs[leg, BLADE] >= 0 else rig.legs[leg, UPPER]
    for joint in range(top, pose.ends[top] if has_clips else top):  # it may have been posed before
        pose.placed[joint] = False
    solve_leg(rig, goal, pose, leg)
    if has_clips:
        _blend_leg(rig, clips, goal, pose, leg)


@routine
def _blend_leg(rig: SolverRig, clips: ClipGoals, goal: LegGoals, pose: Pose, leg: int) -> None:
    """Blend a solved leg towards the clips' pose, and put its paw back on its goal."""
    phase, weight = _read(clips.legs[leg])
    weight = min(weight / _FULL, 1.0) * (1 - goal.free) * (1 - abs(goal.flat))
    if weight < 1e-6:
        return
    joints, ball = rig.legs[leg], xyz(goal.ball)
    first = BLADE if joints[BLADE] >= 0 else UPPER
    top, toes = joints[first], joints[TOES]
    socket, girdle = carried(pose, top)
    turn, shift = _sample(rig, clips, top, phase)
    start, frame, line = add(socket, rotate(girdle, shift)), multiply(girdle, turn), (0.0, 0.0, 0.0)
    aimed = frame
    for bone in range(first + 1, TOES + 1):
        turn, shift = _sample(rig, clips, joints[bone], phase)
        line = add(line, rotate(frame, add(_offset(pose, joints[bone]), shift)))
        frame = multiply(frame, turn)
    sole = multiply(quat_from_ypr(goal.paw.yaw, goal.paw.pitch, goal.paw.roll), turn)
    aimed = multiply(between(unit(line), unit(sub(ball, start))), aimed)

    for joint in range(top, pose.ends[top]):
        _settle(pose, joint)
    solved, has_toes = point_of(pose, toes), rig.paws[leg] == toes
    held = blend(rotation_of(pose, toes), sole, weight)
    # The pose's own rows hold each joint in its parent's frame, until the second loop.
    for joint in range(pose.ends[top] - 1, top, -1):
        undo = inverse(rotation_of(pose, pose.parents[joint]))
        arm = rotate(undo, sub(point_of(pose, joint), point_of(pose, pose.parents[joint])))
        own = multiply(undo, rotation_of(pose, joint))
        turn, shift = _sample(rig, clips, joint, phase)
        put_vector(pose.points[joint], towards(arm, add(_offset(pose, joint), shift), weight))
        put_quat(pose.world_rotations[joint], own if joint == toes else blend(own, turn, weight))
    start = towards(point_of(pose, top), start, weight)
    place(pose, top, start, blend(rotation_of(pose, top), aimed, weight))
    for joint in range(top + 1, pose.ends[top]):
        above = rotation_of(pose, pose.parents[joint])
        point = add(point_of(pose, pose.parents[joint]), rotate(above, point_of(pose, joint)))
        place(pose, joint, point, multiply(above, rotation_of(pose, joint)))

    ball = towards(solved, ball, weight)
    for attempt in range(_SETTLINGS + 1):
        _bend_to(rig, pose, leg, top, ball, start)
        tipped = rotation_of(pose, toes)
        if has_toes:
            _move(pose, toes, normalised(multiply(held, inverse(tipped))), (0.0, 0.0, 0.0))
        elif attempt == 0:  # a sole that tips with its leg rocks as it does so
            rocked = sub(rocking(rig.soles[leg], tipped), rocking(rig.soles[leg], held))
            ball = add_scaled(ball, rocked, 1 - goal.air)
        # A blend of two poses that each touch the ground may not.
        raised = goal.lift - _clearance(rig, goal, pose, leg) if attempt < _SETTLINGS else 0.0
        raised -= soft_limit(raised, _UNSEEN, _UNSEEN)
        ball = (ball[0], ball[1] + weight * raised, ball[2])
