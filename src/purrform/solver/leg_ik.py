"""Pose a leg from examples, and finish it analytically so that the paw lands exactly."""

import math

from purrform.geometry.arrays import Floats
from purrform.geometry.ik import corner, joined, two_bones, zigzag
from purrform.geometry.vec_quat import (
    Quat,
    Vector,
    add,
    add_scaled,
    between,
    blend,
    dot,
    hypot,
    inverse,
    length,
    multiply,
    quat_from_ypr,
    quat_of,
    rotate,
    sincos,
    soft_min,
    sub,
    unit,
    vector_at,
    xyz,
)
from purrform.runtime.jit import routine
from purrform.solver.channels import LegGoals
from purrform.solver.leg_missing_joints import (
    TIGHTEST,
    making_room,
    rocking,
    short_shin,
    sliding,
    swinging_fold,
    unlike,
)
from purrform.solver.legs import girdle_of, is_front, side_of
from purrform.solver.pose import (
    BLADE,
    FOOT,
    LOWER,
    TOES,
    UPPER,
    Pose,
    SolverRig,
    aim,
    carried,
    place,
)

FULL_REACH = 0.985  # of a straight leg: no joint ever locks
PLANTED_REACH = 0.955  # up to here a planted paw is met exactly
_FREE_REACH = 0.84  # and up to here a paw in the air; beyond, the leg eases to a stop
_SHORT_FOOT = 0.08  # of a hind leg: too short to fold as a hock does
_BLADE_SWING = 0.62  # radians that the blade turns for each radian of the whole leg
_HIGHEST_BLADE = 1.65  # radians ahead of straight down
_FLATTEST = (1.2, 0.95)  # radians from upright that a planted hind and front foot may lie back
GIVE = 0.002  # how far a pad may press into the ground
_CUSHION = 0.008  # a joint that is laid down stays this far clear of being corrected
_DOWN = (0.0, -1.0, 0.0)

Hung = tuple[Vector, Vector, Vector]  # the top of a leg, its ball, and the way down from its girdle


@routine
def _from_examples(examples: Floats, angle: float, extent: float) -> tuple[float, float]:
    """The blade's angle and the foot's flex, from the key poses with their paws nearest."""
    total = blade = flex = 0.0
    for row in range(len(examples)):
        apart = ((angle - examples[row, 0]) / 0.3) ** 2 + ((extent - examples[row, 1]) / 0.13) ** 2
        weight = 1.0 / (1.0 + apart) ** 3
        total += weight
        blade += weight * (examples[row, 2] + _BLADE_SWING * (angle - examples[row, 0]))
        flex += weight * examples[row, 3]
    return blade / total, flex / total


@routine
def _plane(girdle: Quat, line: Vector) -> Quat:
    """A frame that hangs along `line`, hinged as near the girdle's X as it can be."""
    local = unit(rotate(inverse(girdle), line))
    swung = quat_from_ypr(0.0, -math.atan2(local[2], -local[1]), 0.0)
    return multiply(girdle, multiply(between(rotate(swung, _DOWN), local), swung))


@routine
def _swung(plane: Quat, angle: float) -> Quat:
    sin, cos = sincos(0.5 * angle)
    return multiply(plane, (-sin, 0.0, 0.0, cos))


@routine
def _laid(rig: SolverRig, leg: int, goal: LegGoals, bone: int, back: Vector) -> float:
    """How far above the ball a bone's top joint is, when it lies on the ground `back` of it."""
    ground = goal.slope.x * back[0] + goal.slope.z * back[2]
    ball = rig.rest[rig.legs[leg, TOES], 1]
    return float(ground + rig.girths[leg, bone] + _CUSHION - ball)


@routine
def _lying(rig: SolverRig, leg: int, goal: LegGoals, plane: Quat, upright: float) -> float:
    """The angle in a leg's plane at which its foot has the hock or wrist on the ground."""
    foot, level = rig.bones[leg, FOOT], _swung(plane, upright)
    up, back = rotate(level, (0.0, foot, 0.0)), rotate(level, (0.0, 0.0, -foot))
    rise = _laid(rig, leg, goal, FOOT, back) / max(up[1], 0.5 * foot)
    # A stub of a foot would have to point upwards, further than its wrist bends.
    least = 0.3 if foot < 2 * _SHORT_FOOT * rig.bones[leg, LOWER] else -0.6
    return upright + math.acos(min(1.0, max(least, rise)))


@routine
def _elbow_down(rig: SolverRig, leg: int, goal: LegGoals, ball: Vector) -> Vector:
    """Where an elbow is while the forearm lies on the ground behind the paw."""
    forearm = rig.bones[leg, LOWER] + rig.bones[leg, FOOT]
    back = rotate(quat_from_ypr(goal.paw.yaw, goal.paw.pitch, 0.0), (0.0, 0.0, -forearm))
    # It may lie a little to either side, which on a bank is uphill.
    rise = _laid(rig, leg, goal, LOWER, back) + 0.12 * abs(goal.paw.roll)
    if rig.bones[leg, FOOT] < 2 * _SHORT_FOOT * forearm:  # no wrist can take up the error
        rise += 3 * _CUSHION
    return add(ball, (back[0], rise, back[2]))


@routine
def _place_blade(
    rig: SolverRig, pose: Pose, leg: int, goal: LegGoals, ball: Vector, below: float, wanted: float
) -> None:
    """Swing the blade as the examples do, or further if the leg `below` it would fall short."""
    joint, size = rig.legs[leg, BLADE], rig.bones[leg, BLADE]
    joined_at, girdle = carried(pose, joint)
    top = add(joined_at, rotate(girdle, (rig.outsets[leg], 0.0, 0.0)))
    line = rotate(inverse(girdle), sub(ball, top))
    slide = (0.0, goal.shrug, 0.07 * line[2])  # no collarbone holds it to the ribs
    slide = add(slide, sliding(rig, leg, goal, line))
    line = sub(line, slide)
    angle = math.atan2(line[2], -line[1])
    most = corner(size, soft_min(length(line), 0.99 * (size + below), 0.03), below)
    wanted = soft_min(wanted, _HIGHEST_BLADE, 0.4)
    angle += soft_min(wanted - angle, most, 0.5 * most + 1e-6)
    angle += goal.air * (wanted - angle)  # a paw in the air may fall short instead
    if goal.flat > 0:
        elbow = rotate(inverse(girdle), sub(_elbow_down(rig, leg, goal, ball), top))
        elbow, upper = sub(elbow, slide), rig.bones[leg, UPPER]
        apart = soft_min(length(elbow), 0.99 * (size + upper), 0.06)
        lying = math.atan2(elbow[2], -elbow[1]) + corner(size, apart, upper)
        angle += goal.flat * (lying - angle)
    splay = 0.35 * math.asin(line[0] / max(length(line), 1e-9))
    turn = quat_from_ypr(0.0, rig.bone_angles[leg, BLADE] - angle, splay)
    place(pose, joint, add(joined_at, rotate(girdle, slide)), multiply(girdle, turn))


@routine
def _easing(rig: SolverRig, leg: int, air: float) -> tuple[float, float]:
    """The share of its length that a leg nears, and over how much of it that eases to a stop."""
    full, planted = FULL_REACH + 0.4 * rig.straight[leg], PLANTED_REACH + rig.straight[leg]
    return full, full - planted + air * (PLANTED_REACH - _FREE_REACH)


@routine
def _span_with_elbow(
    rig: SolverRig, leg: int, goal: LegGoals, hung: Hung, shank: float, ahead: float
) -> tuple[Vector, float]:
    """The top of a leg whose lower two bones act as one `shank`, and how far it reaches from there.

    Its paw is `ahead` of that top.
    """
    (top, ball, down), upper, air = hung, rig.bones[leg, UPPER], goal.air
    (full, margin), longest, tightest = _easing(rig, leg, air), upper + shank, TIGHTEST
    if rig.bends[leg] < 0 and rig.legs[leg, BLADE] < 0:
        stepping = air * (2 - air) * (1 - goal.free)
        tightest += stepping * (swinging_fold(upper, shank, ahead) - TIGHTEST)
    away = making_room(sub(ball, top), down, upper, shank, tightest)
    top = add_scaled(top, away, (1 - goal.flat) * max(rig.slides[leg], unlike(upper, shank)))
    return top, soft_min(length(sub(ball, top)), full * longest, margin * longest)


@routine
def _span_with_hock(
    rig: SolverRig, leg: int, goal: LegGoals, hung: Hung, whole: float, flex: float
) -> tuple[Vector, float, float]:
    """The same for a leg that folds at two joints; and the flex of its hock, from the examples'."""
    (top, ball, down), (upper, lower, foot) = hung, vector_at(rig.bones[leg], UPPER)
    full, margin = _easing(rig, leg, goal.air)
    short = short_shin(upper, lower, foot) * (1 - goal.flat)
    away = making_room(sub(ball, top), down, upper + foot, lower, TIGHTEST)
    top = add_scaled(top, away, short)
    distance = soft_min(length(sub(ball, top)), full * whole, margin * whole)
    parallel = zigzag(upper, lower, foot, distance)
    flex = soft_min(flex * parallel + goal.curl * min(1.0, parallel) ** 2, 2.6, 0.4)
    # Any more, and the thigh would snap into line with what is left of the leg.
    most = math.pi - corner(lower, foot, max(distance - upper, 0.0))
    flex = soft_min(flex, 0.96 * most, 0.12 * most + 1e-6)
    # Over a short shin, a hock that folds further than the knee would turn the knee over.
    flex += short * (soft_min(flex, 1.04 * parallel, 0.15 * parallel + 1e-6) - flex)
    return top, distance, flex


@routine
def _foot_angle(rig: SolverRig, leg: int, goal: LegGoals, plane: Quat, wanted: float) -> float:
    """A foot's angle in the leg's plane, kept from lying back too far unless it is laid down."""
    down = rotate(inverse(plane), _DOWN)
    upright = math.atan2(down[2], -down[1])
    flattest = upright + _FLATTEST[girdle_of(leg)] - min(0.0, goal.paw.pitch)
    # A foot that stands flatter than a cat's may lie back as much further.
    flattest += max(0.0, rig.bone_angles[leg, FOOT] - 0.5)
    angle = wanted + (1 - goal.air) * (soft_min(wanted, flattest, 0.25) - wanted)
    if goal.flat > 0:
        angle += goal.flat * (_lying(rig, leg, goal, plane, upright) - angle)
    return float(angle)


@routine
def _reach(rig: SolverRig, pose: Pose, leg: int, goal: LegGoals, ball: Vector) -> None:
    joints, front, air = rig.legs[leg], is_front(leg), goal.air
    upper, lower, foot = vector_at(rig.bones[leg], UPPER)
    whole = rig.bones[leg, BLADE] + upper + lower + foot
    has_blade = joints[BLADE] >= 0
    if has_blade:
        pose.placed[joints[BLADE]] = False
    top, girdle = carried(pose, joints[UPPER])
    if has_blade:
        outset = rotate(girdle, (rig.outsets[leg], 0.0, 0.0))
        top = add(carried(pose, joints[BLADE])[0], outset)
    else:
        slid = sliding(rig, leg, goal, rotate(inverse(girdle), sub(ball, top)))
        top = add(top, rotate(girdle, slid))
    line = rotate(inverse(girdle), sub(ball, top))
    blade, flex = _from_examples(
        rig.examples[leg], math.atan2(line[2], -line[1]), length(line) / whole
    )
    stiff = rig.paws[leg] == joints[LOWER]  # one bone from the knee to the ground
    bend, down = rig.bends[leg], rotate(girdle, _DOWN)
    if front or stiff or foot < _SHORT_FOOT * whole:
        fixed = rig.bone_angles[leg, FOOT] - rig.bone_angles[leg, LOWER]
        flex = fixed if stiff or not front else flex - goal.curl
        shank = joined(lower, foot, flex)[0]
        if has_blade:
            full, margin = _easing(rig, leg, air)
            _place_blade(rig, pose, leg, goal, ball, (full - margin) * (upper + shank), blade)
            top = carried(pose, joints[UPPER])[0]
        top, distance = _span_with_elbow(rig, leg, goal, (top, ball, down), shank, line[2])
    else:
        top, distance, flex = _span_with_hock(rig, leg, goal, (top, ball, down), whole, flex)

    # The leg's plane turns part of the way with the paw, and a folded knee clears the belly.
    side = side_of(leg)
    plane = _plane(girdle, sub(ball, top))
    toes_left = rotate(quat_from_ypr(goal.paw.yaw, 0.0, 0.0), (1.0, 0.0, 0.0))
    swivel = goal.swivel
    swivel -= 0.5 * (1 - goal.free) * dot(toes_left, rotate(plane, (0.0, 0.0, 1.0)))
    swivel += side * (0.0 if front else 0.45) * max(0.0, 0.85 - distance / whole)
    plane = multiply(plane, quat_from_ypr(swivel, 0.0, 0.0))

    shank, offset = joined(lower, foot, flex)
    foot_angle = two_bones(upper, shank, distance, bend)[1] - offset + flex
    if not stiff:
        foot_angle = _foot_angle(rig, leg, goal, plane, foot_angle)
    sin, cos = sincos(foot_angle)
    forward, drop = -foot * sin, distance - foot * cos
    upper_angle, lower_angle = two_bones(upper, lower, hypot(forward, drop), bend)
    skew = math.atan2(forward, drop)
    for bone, angle in (
        (UPPER, upper_angle + skew),
        (LOWER, lower_angle + skew),
        (FOOT, foot_angle),
    ):
        turn = multiply(_swung(plane, angle), quat_of(rig.bone_frames[leg, bone]))
        place(pose, joints[bone], top if bone == UPPER else carried(pose, joints[bone])[0], turn)

    if rig.paws[leg] != joints[TOES]:
        aim(pose, joints[TOES], quat_of(pose.world_rotations[rig.paws[leg]]))
        return
    hanging = multiply(
        quat_of(pose.world_rotations[joints[FOOT]]), quat_from_ypr(0.0, goal.toe_curl, 0.0)
    )
    flat = quat_from_ypr(goal.paw.yaw, goal.paw.pitch, goal.paw.roll)
    aim(pose, joints[TOES], blend(flat, hanging, air))


@routine
def solve_leg(rig: SolverRig, goal: LegGoals, pose: Pose, leg: int) -> None:
    """`goal` is the leg's own block. A paw is lifted if its toes would catch."""
    ball, toes = xyz(goal.ball), rig.legs[leg, TOES]
    for _ in range(2 if rig.paws[leg] != toes else 0):
        _reach(rig, pose, leg, goal, ball)
        rocked = rocking(rig.soles[leg], quat_of(pose.world_rotations[toes]))
        ball = add_scaled(xyz(goal.ball), rocked, 1 - goal.air)
    for _ in range(3):
        _reach(rig, pose, leg, goal, ball)
        up = rotate(
            inverse(quat_of(pose.world_rotations[toes])), (-goal.slope.x, 1.0, -goal.slope.z)
        )
        if pose.points[toes, 1] - length(up) * rig.sole_sizes[leg] > goal.floor:
            return
        lowest, sole = 0.0, rig.soles[leg]
        for point in range(len(sole)):
            lowest = min(lowest, dot(up, (sole[point, 0], sole[point, 1], sole[point, 2])))
        sunk = goal.floor - pose.points[toes, 1] - lowest - GIVE
        if sunk <= 1e-5:
            return
        ball = (ball[0], ball[1] + sunk, ball[2])
