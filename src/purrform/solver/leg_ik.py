"""Leg IK: pose one leg so that the ball of its paw meets a target.

A leg has more joints than the target decides. The shoulder blade and the wrist or hock are blended
from the nearest key poses, and two-bone IK solves the rest exactly. Soft IK keeps the leg from
snapping straight. Lengths are hip heights and angles are radians.
"""

import math

from purrform.geometry.arrays import Floats
from purrform.geometry.ik import corner, joined, two_bones, zigzag
from purrform.geometry.vec_quat import (
    DOWN,
    Quat,
    Vector,
    add,
    add_scaled,
    between,
    blend,
    clipped,
    cubed,
    dot,
    eased,
    inverse,
    length,
    multiply,
    pitched,
    put_vector,
    quat_from_ypr,
    quat_of,
    rotate,
    sincos,
    soft_max,
    soft_min,
    squared,
    sub,
    unit,
    vector_at,
    xyz,
    yawed,
)
from purrform.runtime.jit import routine
from purrform.solver.channels import LegGoals
from purrform.solver.leg_kinds import (
    fetlock_sink,
    heel_down,
    hold_knee_up,
    kept_level,
    lay_pastern,
    propped,
    sprawled_plane,
    square_sole,
    wrist_curl,
)
from purrform.solver.leg_missing_joints import (
    TIGHTEST,
    length_mismatch,
    retreat,
    rocking,
    short_shin,
    sliding,
    swinging_fold,
)
from purrform.solver.leg_strut import solve_strut
from purrform.solver.legs import is_front, side_of
from purrform.solver.pose import (
    BLADE,
    FOOT,
    LOWER,
    TOES,
    UPPER,
    KeyPose,
    LegBuild,
    Pose,
    SolverRig,
    aim,
    carried,
    place,
    point_of,
    rotation_of,
)

# Soft IK, in fractions of a straight leg's length.
_FULL_REACH = 0.985  # the extension that a leg nears but never reaches, so that no joint locks
PLANTED_REACH = 0.955  # up to here a planted paw is met exactly
_FREE_REACH = 0.84  # and up to here a paw in the air
_STRAIGHT_GAIN = 0.4  # fraction of `SolverRig.straight` that is added to the full reach
_NEVER_FLAT = 0.04  # hip heights: how far a freed leg stays from folding two bones flat
_CROWDED = 0.4, 0.7  # ramp of the angle between a forearm and the line from its elbow to the paw

_KEY_ANGLE, _KEY_EXTENSION = 0.3, 0.13  # distances from a key pose at which its weight is 1/8

# The shoulder blade. A pair is a soft limit and the width of its softened zone.
_BLADE_SWING = 0.62  # how far it turns for each radian of the whole leg
_BLADE_SPLAY = 0.35  # the same, sideways
_BLADE_SLIDE = 0.07  # fraction of the paw's forward travel by which it slides over the ribs
_HIGHEST_BLADE = 1.65, 0.4  # ahead of straight down
_BLADE_REACH = 0.99  # the greatest extension of the blade and what hangs from it
_BLADE_SOFTNESS, _LAID_BLADE_SOFTNESS = 0.03, 0.06  # widths of that limit's softened zone

# The hock's flex. Pairs are as above.
_TIGHTEST_HOCK = 2.6, 0.4
_HOCK_BEFORE_SNAP = 0.96, 0.12  # fractions of the flex at which the knee would be straight
_HOCK_OVER_SHORT_SHIN = 1.04, 0.15  # fractions of the flex that holds thigh and foot parallel
_SHORT_FOOT = 0.08  # fraction of a hind leg: a shorter foot does not fold as a hock does
_STUB_FOOT = 0.16  # fraction of the bone above: a shorter foot cannot be laid down

# A planted foot.
_FLATTEST_SOFTNESS = 0.25  # the width of the softened zone of `LegBuild.flattest`
_LOWEST_HEEL, _LOWEST_STUB = -0.6, 0.3  # sines of a laid foot's angle above the ground
GIVE = 0.002  # how far a pad may press into the ground
KERB = 0.5  # above a paw's own floor: lower ground is never a wall, however low the body is
HIGHEST_FLOOR = 0.1  # above the top of a leg: higher ground is a wall, and is not stood on
_CUSHION = 0.008  # a joint that is laid down stays this far clear of being corrected
_STUB_CUSHION = 0.024  # added under an elbow that has no wrist to take up the error
_ELBOW_ASIDE = 0.12  # how far a laid elbow may be to either side of its paw

# The swivel of the leg's plane.
_SWIVEL_WITH_PAW = 0.5  # fraction of the paw's yaw that it follows
_KNEE_OUT, _KNEE_OUT_BELOW = 0.45, 0.85  # radians for each unit of extension below the second

_Hung = tuple[Vector, Vector, Vector]  # the top of a leg, its ball, and its girdle's down axis


@routine
def _from_key_poses(key_poses: Floats, angle: float, extension: float) -> tuple[float, float]:
    """The blade's angle and the foot's flex, from the key poses with their paws nearest."""
    total = blade = flex = 0.0
    for row in range(len(key_poses)):
        key = KeyPose(key_poses[row])
        past, further = angle - key.angle, extension - key.extension
        apart = squared(past * (1 / _KEY_ANGLE)) + squared(further * (1 / _KEY_EXTENSION))
        weight = 1.0 / cubed(1.0 + apart)
        total += weight
        blade += weight * (key.blade + _BLADE_SWING * past)
        flex += weight * key.flex
    return blade / total, flex / total


@routine
def _angle_ahead(line: Vector, free: float) -> float:
    """How far a line in a girdle's frame is swung ahead of straight down.

    Any such angle has poles, round which it spins. They are straight out to each side, where no
    gait goes. A `free` paw does, so for it they move up and back, out of its reach.
    """
    aside = free * squared(line[0]) / max(length(line), 1e-9) if free > 0 else 0.0
    return math.atan2(line[2] + aside, aside - line[1])


@routine
def _plane(girdle: Quat, line: Vector, free: float) -> Quat:
    """A frame that hangs along `line`, hinged as near the girdle's X as it can be."""
    local = unit(rotate(inverse(girdle), line))
    swung = quat_from_ypr(0.0, -_angle_ahead(local, free), 0.0)
    return multiply(girdle, multiply(between(rotate(swung, DOWN), local), swung))


@routine
def _laid(rig: SolverRig, leg: int, goal: LegGoals, bone: int, back: Vector) -> float:
    """How far above the ball a bone's top joint is, when it lies on the ground `back` of it."""
    ground = goal.slope.x * back[0] + goal.slope.z * back[2]
    ball = rig.rest[rig.legs[leg, TOES], 1]
    return float(ground + rig.girths[leg, bone] + _CUSHION - ball)


@routine
def _lying(rig: SolverRig, leg: int, goal: LegGoals, plane: Quat, upright: float) -> float:
    """The angle in a leg's plane at which its foot has the hock or wrist on the ground."""
    foot, level = rig.bones[leg, FOOT], pitched(plane, -upright)
    up, back = rotate(level, (0.0, foot, 0.0)), rotate(level, (0.0, 0.0, -foot))
    rise = _laid(rig, leg, goal, FOOT, back) / max(up[1], 0.5 * foot)
    # A stub of a foot would have to point upwards, further than its wrist bends.
    least = _LOWEST_STUB if foot < _STUB_FOOT * rig.bones[leg, LOWER] else _LOWEST_HEEL
    return upright + math.acos(clipped(rise, least, 1.0))


@routine
def _elbow_down(rig: SolverRig, leg: int, goal: LegGoals, ball: Vector) -> Vector:
    """Where an elbow is while the forearm lies on the ground behind the paw."""
    forearm = rig.bones[leg, LOWER] + rig.bones[leg, FOOT]
    back = rotate(quat_from_ypr(goal.paw.yaw, goal.paw.pitch, 0.0), (0.0, 0.0, -forearm))
    # On a bank, one side is uphill.
    rise = _laid(rig, leg, goal, LOWER, back) + _ELBOW_ASIDE * abs(goal.paw.roll)
    if rig.bones[leg, FOOT] < _STUB_FOOT * forearm:
        rise += _STUB_CUSHION
    return add(ball, (back[0], rise, back[2]))


@routine
def _place_blade(
    rig: SolverRig, pose: Pose, leg: int, goal: LegGoals, ball: Vector, below: float, wanted: float
) -> None:
    """Swing the blade as the key poses do, or further if the leg `below` it would fall short."""
    joint, size = rig.legs[leg, BLADE], rig.bones[leg, BLADE]
    joined_at, girdle = carried(pose, joint)
    top = add(joined_at, rotate(girdle, (rig.outsets[leg], 0.0, 0.0)))
    line = rotate(inverse(girdle), sub(ball, top))
    slide = (0.0, goal.shrug, _BLADE_SLIDE * line[2])  # no collarbone holds it to the ribs
    slide = add(slide, sliding(rig, leg, goal, line))
    line = sub(line, slide)
    angle = _angle_ahead(line, goal.free)
    most = corner(
        size, soft_min(length(line), _BLADE_REACH * (size + below), _BLADE_SOFTNESS), below
    )
    wanted = soft_min(wanted, *_HIGHEST_BLADE)
    angle += soft_min(wanted - angle, most, 0.5 * most + 1e-6)
    angle += goal.air * (wanted - angle)  # a paw in the air may fall short instead
    if goal.flat > 0:
        elbow = rotate(inverse(girdle), sub(_elbow_down(rig, leg, goal, ball), top))
        elbow, upper = sub(elbow, slide), rig.bones[leg, UPPER]
        apart = soft_min(length(elbow), _BLADE_REACH * (size + upper), _LAID_BLADE_SOFTNESS)
        lying = math.atan2(elbow[2], -elbow[1]) + corner(size, apart, upper)
        angle += goal.flat * (lying - angle)
    splay = _BLADE_SPLAY * math.asin(line[0] / max(length(line), 1e-9))
    rotation = quat_from_ypr(0.0, rig.bone_angles[leg, BLADE] - angle, splay)
    place(pose, joint, add(joined_at, rotate(girdle, slide)), multiply(girdle, rotation))


@routine
def _soft_ik_limits(rig: SolverRig, leg: int, air: float) -> tuple[float, float]:
    """The leg's greatest extension, and the softened zone below it, as fractions of its length."""
    full = _FULL_REACH + _STRAIGHT_GAIN * rig.straight[leg]
    planted = PLANTED_REACH + rig.straight[leg]
    return full, full - planted + air * (PLANTED_REACH - _FREE_REACH)


@routine
def _spanned(
    rig: SolverRig, leg: int, goal: LegGoals, top: Vector, ball: Vector, bones: tuple[float, float]
) -> tuple[Vector, float]:
    """The top of a leg that folds as two `bones` do, and how far it reaches from there."""
    build, whole = LegBuild(rig.builds[leg]), bones[0] + bones[1]
    if build.prop > 0:
        return propped(build, goal, top, ball, bones[0], bones[1])
    full, margin = _soft_ik_limits(rig, leg, goal.air)
    return top, soft_min(length(sub(ball, top)), full * whole, margin * whole)


@routine
def _span_with_elbow(
    rig: SolverRig, leg: int, goal: LegGoals, hung: _Hung, lower: tuple[float, float], ahead: float
) -> tuple[Vector, float]:
    """The top of a leg whose `lower` two bones are `joined`, and how far it reaches from there.

    Its paw is `ahead` of that top.
    """
    (top, ball, down), upper, air = hung, rig.bones[leg, UPPER], goal.air
    shank, offset = lower
    # A long foot that is folded back leaves less for the elbow to fold.
    crowded = eased(rig.bends[leg] * offset, *_CROWDED)
    tightest = TIGHTEST - crowded * (abs(offset) - _CROWDED[0])
    if rig.bends[leg] < 0 and rig.legs[leg, BLADE] < 0:
        stepping = air * (2 - air) * (1 - goal.free)
        tightest += stepping * (swinging_fold(upper, shank, ahead) - TIGHTEST)
    giving = max(rig.slides[leg], length_mismatch(upper, shank), crowded)
    if giving > 0:
        away = retreat(sub(ball, top), down, upper, shank, tightest)
        top = add_scaled(top, away, (1 - abs(goal.flat)) * giving)
    return _spanned(rig, leg, goal, top, ball, (upper, shank))


@routine
def _within(value: float, scale: float, limit: tuple[float, float]) -> float:
    """`soft_min`, with the limit and its softened zone given as fractions of `scale`."""
    return soft_min(value, limit[0] * scale, limit[1] * scale + 1e-6)


@routine
def _span_with_hock(
    rig: SolverRig, leg: int, goal: LegGoals, hung: _Hung, flex: float
) -> tuple[Vector, float, float]:
    """As `_span_with_elbow` for a leg with a hock, with the key poses' `flex` in radians."""
    (top, ball, down), (upper, lower, foot) = hung, vector_at(rig.bones[leg], UPPER)
    short = max(short_shin(upper, lower, foot), LegBuild(rig.builds[leg]).heel) * (
        1 - abs(goal.flat)
    )
    if short > 0:
        top = add_scaled(top, retreat(sub(ball, top), down, upper + foot, lower, TIGHTEST), short)
    top, distance = _spanned(rig, leg, goal, top, ball, (upper + foot, lower))
    parallel = zigzag(upper, lower, foot, distance)
    flex = soft_min(flex * parallel + goal.curl * squared(min(1.0, parallel)), *_TIGHTEST_HOCK)
    # Any more, and the thigh would snap into line with what is left of the leg.
    most = math.pi - corner(lower, foot, max(distance - upper, 0.0))
    flex = _within(flex, most, _HOCK_BEFORE_SNAP)
    if short > 0:  # over a short shin, a hock that folds further than the knee would turn it over
        flex += short * (_within(flex, parallel, _HOCK_OVER_SHORT_SHIN) - flex)
    return top, distance, flex


@routine
def _foot_angle(
    rig: SolverRig, leg: int, goal: LegGoals, plane: Quat, wanted: float, distance: float
) -> float:
    """A foot's angle in the leg's plane, kept from lying back too far unless it is laid down."""
    down = rotate(inverse(plane), DOWN)
    upright = math.atan2(down[2], -down[1])
    build = LegBuild(rig.builds[leg])
    flattest = upright + build.flattest - min(0.0, goal.paw.pitch)
    planted = soft_min(wanted, flattest, _FLATTEST_SOFTNESS)
    if build.heel > 0:
        planted += build.heel * (heel_down(rig, leg, goal, upright, wanted, distance) - planted)
    angle = wanted + (1 - goal.air) * (planted - wanted)
    if goal.flat > 0:
        angle += goal.flat * (_lying(rig, leg, goal, plane, upright) - angle)
    elif goal.flat < 0:  # it kneels, with the foot along the ground and the paw behind
        sin, cos = sincos(goal.paw.yaw)
        uphill = math.atan(goal.slope.x * sin + goal.slope.z * cos)
        angle -= goal.flat * (upright - math.pi / 2 + uphill - angle)
    return float(angle)


@routine
def _short_of_flat(first: float, second: float, span: float, free: float) -> float:
    """What two bones of a freed leg may span. Just before they fold flat, they would whip round."""
    if free <= 0:
        return span
    spare = free * _NEVER_FLAT
    return soft_max(span, abs(first - second) + spare, spare + 1e-9)


@routine
def _swivelled_plane(
    build: LegBuild, leg: int, goal: LegGoals, girdle: Quat, line: Vector, extension: float
) -> Quat:
    """The leg's plane turns part of the way with the paw, and a folded knee clears the belly."""
    if build.sprawled > 0:
        return yawed(sprawled_plane(build, girdle, line), goal.swivel)
    plane = _plane(girdle, line, goal.free)
    sin, cos = sincos(goal.paw.yaw)
    askew = dot((cos, 0.0, -sin), rotate(plane, (0.0, 0.0, 1.0)))  # the first is the toes' left
    swivel = goal.swivel - _SWIVEL_WITH_PAW * (1 - goal.free) * askew
    if not is_front(leg):
        swivel += side_of(leg) * _KNEE_OUT * max(0.0, _KNEE_OUT_BELOW - extension)
    return yawed(plane, swivel)


@routine
def _reach(rig: SolverRig, pose: Pose, leg: int, goal: LegGoals, ball: Vector) -> None:
    """Pose the whole leg for one target, `ball`, in stage space."""
    joints, front, air = rig.legs[leg], is_front(leg), goal.air
    upper, lower, foot = vector_at(rig.bones[leg], UPPER)
    whole = rig.bones[leg, BLADE] + upper + lower + foot
    has_blade, build = joints[BLADE] >= 0, LegBuild(rig.builds[leg])
    if has_blade:
        pose.placed[joints[BLADE]] = False
    top, girdle = carried(pose, joints[UPPER])
    if has_blade:
        outset = rotate(girdle, (rig.outsets[leg], 0.0, 0.0))
        top = add(carried(pose, joints[BLADE])[0], outset)
    else:
        slid = sliding(rig, leg, goal, rotate(inverse(girdle), sub(ball, top)))
        top = add(top, rotate(girdle, add(slid, (0.0, goal.shrug * abs(goal.flat), 0.0))))
    line = rotate(inverse(girdle), sub(ball, top))
    blade, flex = _from_key_poses(
        rig.key_poses[leg], _angle_ahead(line, goal.free), length(line) / whole
    )
    stiff = rig.paws[leg] == joints[LOWER]  # one bone from the knee to the ground
    bend, down = rig.bends[leg], rotate(girdle, DOWN)
    short = foot < _SHORT_FOOT * whole
    fused = stiff or (short and build.sprawled > 0)  # the foot keeps its angle to the bone above
    if front or stiff or short or bend < 0:
        fixed = rig.bone_angles[leg, FOOT] - rig.bone_angles[leg, LOWER]
        if fused or not front:
            flex = fixed
        else:
            # A paw that is raised off the floor must not fold the wrist, which would raise it more.
            flex -= wrist_curl(build, goal, length(sub(xyz(goal.ball), top)), lower, foot)
        shank, offset = joined(lower, foot, flex)
        if has_blade:
            full, margin = _soft_ik_limits(rig, leg, air)
            below = (1.0 if build.prop > 0 else full - margin) * (upper + shank)
            _place_blade(rig, pose, leg, goal, ball, below, blade)
            top = carried(pose, joints[UPPER])[0]
        hung = top, ball, down
        top, distance = _span_with_elbow(rig, leg, goal, hung, (shank, offset), line[2])
        if has_blade and build.prop > 0:  # the blade rides with it
            risen = sub(top, carried(pose, joints[UPPER])[0])
            put_vector(pose.points[joints[BLADE]], add(point_of(pose, joints[BLADE]), risen))
    else:
        top, distance, flex = _span_with_hock(rig, leg, goal, (top, ball, down), flex)
        shank, offset = joined(lower, foot, flex)

    plane = _swivelled_plane(build, leg, goal, girdle, sub(ball, top), distance / whole)
    span = _short_of_flat(upper, shank, distance, goal.free)
    foot_angle = flex - offset - bend * corner(shank, span, upper)
    if not fused:
        foot_angle = _foot_angle(rig, leg, goal, plane, foot_angle, distance)
    sin, cos = sincos(foot_angle)
    forward, drop = -foot * sin, distance - foot * cos
    span = _short_of_flat(upper, lower, length((0.0, drop, forward)), goal.free)
    upper_angle, lower_angle = two_bones(upper, lower, span, bend)
    skew = math.atan2(forward, drop)
    angles = (UPPER, upper_angle + skew), (LOWER, lower_angle + skew), (FOOT, foot_angle)
    for bone, angle in angles:
        rotation = multiply(pitched(plane, -angle), quat_of(rig.bone_frames[leg, bone]))
        place(
            pose, joints[bone], top if bone == UPPER else carried(pose, joints[bone])[0], rotation
        )
    if build.lowest_knee > 0:
        hold_knee_up(rig, goal, pose, leg, build.lowest_knee)

    if stiff and build.sprawled > 0:
        square_sole(rig, goal, pose, leg)
    if rig.paws[leg] != joints[TOES]:
        aim(pose, joints[TOES], rotation_of(pose, rig.paws[leg]))
        return
    flat = quat_from_ypr(goal.paw.yaw, goal.paw.pitch, goal.paw.roll)
    if air == 0:
        aim(pose, joints[TOES], flat)
        return
    hanging = rotation_of(pose, joints[FOOT])
    if build.hang < 1:
        hanging = blend(hanging, flat, kept_level(build, goal))
    hanging = pitched(hanging, build.toe_curl * goal.toe_curl)
    aim(pose, joints[TOES], blend(flat, hanging, air))


@routine
def _stand(rig: SolverRig, goal: LegGoals, pose: Pose, leg: int, sunk_by: Vector) -> None:
    """Pose a leg on its goal. The target is raised if the toes would go through the floor.

    A fetlock is `sunk_by` so much, which does not lower its sole.
    """
    ball, toes, floor = add(xyz(goal.ball), sunk_by), rig.legs[leg, TOES], goal.floor + sunk_by[1]
    for _ in range(2 if rig.paws[leg] != toes else 0):
        _reach(rig, pose, leg, goal, ball)
        rocked = rocking(rig.soles[leg], rotation_of(pose, toes))
        ball = add_scaled(xyz(goal.ball), rocked, 1 - goal.air)
    for _ in range(3):
        _reach(rig, pose, leg, goal, ball)
        up = rotate(inverse(rotation_of(pose, toes)), (-goal.slope.x, 1.0, -goal.slope.z))
        if pose.points[toes, 1] - length(up) * rig.sole_sizes[leg] > floor:
            return
        lowest, sole = 0.0, rig.soles[leg]
        for point in range(len(sole)):
            lowest = min(lowest, dot(up, vector_at(sole[point], 0)))
        sunk = floor - pose.points[toes, 1] - lowest - GIVE
        if sunk <= 1e-5:
            return
        ball = (ball[0], ball[1] + sunk, ball[2])


@routine
def solve_leg(rig: SolverRig, goal: LegGoals, pose: Pose, leg: int) -> None:
    if LegBuild(rig.builds[leg]).strut > 0:
        solve_strut(rig, goal, pose, leg)
        return
    sink, sunk_by = 0.0, (0.0, 0.0, 0.0)
    has_pastern = rig.hooves[leg] != rig.legs[leg, TOES]
    if has_pastern:
        sink, sunk_by = fetlock_sink(rig, goal, pose, leg)
    _stand(rig, goal, pose, leg, sunk_by)
    if has_pastern:
        lay_pastern(rig, pose, leg, sink)
