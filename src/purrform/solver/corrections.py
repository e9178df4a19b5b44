"""The last stages of a pose: single-joint layers, then joint limits and ground penetration.

Lengths are hip heights and angles are radians.
"""

import math

from purrform.geometry.ik import corner
from purrform.geometry.limits import confine
from purrform.geometry.vec_quat import (
    UP,
    Quat,
    Vector,
    about,
    add,
    add_scaled,
    between,
    clipped,
    cross,
    dot,
    eased,
    hypot,
    inverse,
    length,
    multiply,
    pitched,
    put_vector,
    quat_from_ypr,
    rotate,
    scaled,
    soft_min,
    sub,
    towards,
    unit,
    vector_at,
    xyz,
)
from purrform.runtime.jit import inlined, routine
from purrform.solver.channels import TAIL_POINTS, ActingOffsets, Goals, LegGoals
from purrform.solver.collisions import bend_out, deflect, furthest, out_of_body
from purrform.solver.head_tail import tail_curl
from purrform.solver.leg_ik import GIVE, HIGHEST_FLOOR, KERB
from purrform.solver.legs import LF, LH, RF, RH, is_front, side_of
from purrform.solver.loose_rig import LEG_CAPSULES, NECK_CAPSULE
from purrform.solver.pose import (
    BLADE,
    FOOT,
    LOWER,
    TOES,
    UPPER,
    JointLimit,
    LegBuild,
    Pose,
    SolverRig,
    point_of,
    rotation_of,
    swing,
)
from purrform.solver.walls import is_near_wall, steer_clear
from purrform.stage.solids import Solids, is_empty, most_over_plane, support_height

_MOST_ROTATION = 1.6, 0.6  # soft limit on what layers add to one joint, and its softened zone
_HEADROOM = 0.45  # how low single joints may bring a hip, a shoulder or the head
_FREED = 0.1  # a paw that they move this far leaves its planned floor for the terrain
_CLEAR = 1e-4  # penetration that is left uncorrected
_LEDGE = 0.15  # below the highest floor, from which a block is a wall
_BERTH = 0.02  # how far a leg keeps from the edge of a block
_FEEL = 0.08  # how far to each side of a point the slope of the floor is measured
_MOST_SHRUG = 0.22, 0.06  # soft limit on how far a shoulder rises to keep its elbow off the ground
_SHRUGGING = 0.2  # the weight of a tool from which it does so in full
_UPRIGHT = 0.75, 0.95  # ramp of the sine of a thigh's slope, over which a hip rises too
_TIGHTEST_KNEE = 2.8
_HINGE_BIAS = 0.002  # square hip heights: makes a straight leg fold about its usual axis
_FOLDS, _SWINGS = 3, 8  # tries at clearing the ground each way, before the body is raised
_STEEPEST = 0.9  # sine of the furthest that a bone is tipped up
_LEAN = 0.05  # fraction of its length by which an upright bone is taken to lean
_TAIL_LOOKAHEAD = 2.0  # bones
_TAIL_LEVER = 0.28  # short bones share a bend round the body over this length, or they would snap
_TAIL_FEELER = 0.12  # how much further a tail looks for walls, so that it has room to bend
_CURLED = 0.3, 0.9  # ramp of the angle from straight back, over which a tail comes to uncurl
_UNCURL = 1.8  # times the turn that would do if the body lay straight across the tail's way
_MOST_UNCURL = 0.6, 0.5  # soft limit for one joint
_PRESSED = 0.7  # share of its girth by which a curled tail may press into the body
_WEDGED = 0.3  # a push that is less level than this share counts for less
# The capsules that it is taken out of, pass by pass. Between head and chest, the chest comes first.
_BACKINGS = LEG_CAPSULES, LEG_CAPSULES, NECK_CAPSULE, NECK_CAPSULE, NECK_CAPSULE


@routine
def rotate_joints(
    rig: SolverRig, solids: Solids, goal: Goals, act: ActingOffsets, pose: Pose
) -> None:
    """Apply the single-joint layers, and raise the body if that has driven it into the ground."""
    legs, turned = rig.legs, False
    for joint in range(len(pose.parents)):
        rotation = xyz(act.joints[joint])
        if dot(rotation, rotation) > 0:
            for each in range(0 if turned else len(pose.parents)):
                put_vector(pose.before[each], point_of(pose, each))
            size, turned = length(rotation), True
            rotation = scaled(rotation, soft_min(size, *_MOST_ROTATION) / size)
            swing(pose, joint, about(rotate(rotation_of(pose, joint), rotation)))
    if not turned:
        return
    sunk = 0.0
    for joint in (legs[LH, UPPER], legs[LF, UPPER], legs[RH, UPPER], legs[RF, UPPER], rig.head):
        ground = support_height(
            solids, point_of(pose, joint), 0.0, vector_at(pose.before[joint], 0)
        )
        least = min(ground + _HEADROOM, pose.before[joint, 1])
        sunk = max(sunk, least - pose.points[joint, 1])
    _raise(pose, rig.spine[0], sunk)
    for leg in range(4):
        toes, own = legs[leg, TOES], goal.legs[leg]
        moved = length(sub(point_of(pose, toes), vector_at(pose.before[toes], 0)))
        own.free = max(own.free, eased(moved, 0.0, _FREED))


@routine
def _raise(pose: Pose, top: int, by: float) -> None:
    for joint in range(top, pose.ends[top]):
        pose.points[joint, 1] += by


@routine
def _limit(rig: SolverRig, pose: Pose, index: int) -> None:
    """Hold one of `rig.limited` within its joint limits."""
    joint, limit = rig.limited[index], JointLimit(rig.joint_limits[index])
    frame, rotation = rotation_of(pose, pose.parents[joint]), rotation_of(pose, joint)
    if limit.middle != 0:
        frame = pitched(frame, limit.middle)
    inside, changed = confine(multiply(inverse(frame), rotation), xyz(limit.bone), xyz(limit.most))
    if changed:
        swing(pose, joint, multiply(multiply(frame, inside), inverse(rotation)))


@inlined
def _plane(goal: LegGoals, point: Vector) -> float:
    dx, dz = point[0] - goal.ball.x, point[2] - goal.ball.z
    return float(goal.floor + goal.slope.x * dx + goal.slope.z * dz)


@inlined
def _eye(goal: LegGoals, highest: float) -> float:
    """The height from which floors are seen. The paw's goal has stopped short of any wall."""
    return float(max(highest - _LEDGE, goal.floor + KERB))


@routine
def _floor(solids: Solids, goal: LegGoals, point: Vector, highest: float) -> float:
    """The floor's height: the step's planned plane, or the terrain once a tool has the leg."""
    plane = _plane(goal, point)
    if goal.free <= 0:
        return plane
    over = point[0], _eye(goal, highest), point[2]
    ground = support_height(solids, point, _BERTH, over)
    return plane + float(goal.free) * (min(ground, highest) - plane)


@routine
def _normal(solids: Solids, goal: LegGoals, point: Vector, highest: float) -> Vector:
    """The way off the floor. Swung upwards against a wall, a leg would be thrown onto its top."""
    if goal.free <= 0:
        return UP
    x, y, z = point
    west = _floor(solids, goal, (x - _FEEL, y, z), highest)
    east = _floor(solids, goal, (x + _FEEL, y, z), highest)
    south = _floor(solids, goal, (x, y, z - _FEEL), highest)
    north = _floor(solids, goal, (x, y, z + _FEEL), highest)
    return unit((goal.free * (west - east), 2 * _FEEL, goal.free * (south - north)))


@routine
def _clear_of_the_lowest(
    rig: SolverRig,
    solids: Solids,
    goal: LegGoals,
    leg: int,
    ball: Vector,
    rotation: Quat,
    highest: float,
) -> float:
    """The height over the planned plane above which no point of a sole can be its deepest."""
    least, lowest = math.inf, ball
    for index in range(rig.soles.shape[1]):
        point = add(ball, rotate(rotation, vector_at(rig.soles[leg, index], 0)))
        if point[1] - _plane(goal, point) < least:
            least, lowest = point[1] - _plane(goal, point), point
    centre, up = (ball[0], _plane(goal, ball), ball[2]), (-goal.slope.x, 1.0, -goal.slope.z)
    over = most_over_plane(solids, centre, up, rig.sole_sizes[leg], _BERTH, _eye(goal, highest))
    sunk = _floor(solids, goal, lowest, highest) - lowest[1]
    return float(goal.free * over - sunk + _CLEAR)


@routine
def _deepest(
    rig: SolverRig, solids: Solids, goal: LegGoals, pose: Pose, leg: int, first: int
) -> tuple[float, Vector]:
    """How far the leg from bone `first` down is under the ground at worst, and where."""
    joints = rig.legs[leg]
    ball, highest = point_of(pose, joints[TOES]), pose.points[joints[UPPER], 1] + HIGHEST_FLOOR
    depth, where = -1.0, ball
    for bone in range(first, TOES):
        point = point_of(pose, joints[bone])
        girth = rig.girths[leg, bone]
        sunk = _floor(solids, goal, point, highest) + girth - point[1]
        if sunk > 0 and goal.free <= 0 and not is_empty(solids):  # it may overhang the paw's step
            over = point[0], max(point[1] + sunk, ball[1]) + KERB, point[2]
            sunk = min(sunk, support_height(solids, point, girth, over) + girth - point[1])
        if sunk > depth:
            depth, where = sunk, point
    # The solve has already kept the sole off its plane, if nothing has moved it since.
    if goal.free > 0 or pose.swung[joints[TOES]]:
        # With nothing about, the floor is a plane, which a high paw cannot reach.
        reach = rig.sole_sizes[leg] * (1 + abs(goal.slope.x) + abs(goal.slope.z))
        if is_empty(solids) and ball[1] - reach > _floor(solids, goal, ball, highest):
            return depth, where
        rotation = rotation_of(pose, joints[TOES])
        # The terrain is costly to ask, so points that are well above the lowest are passed over.
        clear = math.inf
        if goal.free > 0 and not is_empty(solids):
            clear = _clear_of_the_lowest(rig, solids, goal, leg, ball, rotation, highest)
        for index in range(rig.soles.shape[1]):
            point = add(ball, rotate(rotation, vector_at(rig.soles[leg, index], 0)))
            if point[1] - _plane(goal, point) > clear:
                continue
            sunk = _floor(solids, goal, point, highest) - GIVE - point[1]
            if sunk > depth:
                depth, where = sunk, point
    return depth, where


@routine
def _shrug(rig: SolverRig, solids: Solids, goal: LegGoals, pose: Pose, leg: int) -> None:
    """Slide a freed leg up the trunk until its elbow or knee is off the ground.

    One that points straight down has no one way to swing out, and would whip between them. A hip
    is less free than a shoulder, so it slides only then.
    """
    joints = rig.legs[leg]
    elbow, highest = point_of(pose, joints[LOWER]), pose.points[joints[UPPER], 1] + HIGHEST_FLOOR
    sunk = _floor(solids, goal, elbow, highest) + rig.girths[leg, LOWER] - elbow[1]
    by = eased(goal.free, 0.0, _SHRUGGING) * soft_min(max(sunk, 0.0), *_MOST_SHRUG)
    if not is_front(leg):
        by *= eased(unit(sub(point_of(pose, joints[UPPER]), elbow))[1], *_UPRIGHT)
    _raise(pose, joints[BLADE] if joints[BLADE] >= 0 else joints[UPPER], by)


@routine
def _fold(rig: SolverRig, pose: Pose, leg: int, by: float) -> None:
    """Lift a foot straight up by bending the leg, keeping the way that it points."""
    upper, lower, foot = rig.legs[leg, UPPER], rig.legs[leg, LOWER], rig.legs[leg, FOOT]
    top, kept = point_of(pose, upper), rotation_of(pose, foot)
    thigh = sub(point_of(pose, lower), top)
    shin = sub(point_of(pose, foot), point_of(pose, lower))
    goal = add(add(thigh, shin), (0.0, by, 0.0))
    usual = rotate(rotation_of(pose, upper), (rig.bends[leg], 0.0, 0.0))
    hinge = cross(thigh, shin)
    # A knee that a tool has bent backwards folds the proper way again.
    hinge = unit(add_scaled(hinge, usual, _HINGE_BIAS + 2 * max(0.0, -dot(hinge, usual))))
    flex = math.atan2(dot(cross(thigh, shin), hinge), dot(thigh, shin))
    if flex < -math.pi / 2:  # it is folded flat, and rounding has taken it past a half turn
        flex += 2 * math.pi
    tightest = max(_TIGHTEST_KNEE, flex)  # one that is tighter already must not spring open
    wanted = min(tightest, math.pi - corner(length(thigh), length(shin), length(goal)))
    swing(pose, lower, about(scaled(hinge, wanted - flex)))
    swing(pose, upper, between(unit(sub(point_of(pose, foot), top)), unit(goal)))
    swing(pose, foot, multiply(kept, inverse(rotation_of(pose, foot))))


@routine
def _tip_up(
    pose: Pose, joint: int, point: Vector, by: float, up: Vector, otherwise: Vector
) -> None:
    """Turn a joint the least that raises a point it carries over ground whose normal is `up`.

    An upright bone leans to `otherwise`.
    """
    arm = sub(point, point_of(pose, joint))
    size, height = max(length(arm), 1e-9), dot(arm, up)
    leaning = add_scaled(arm, otherwise, _LEAN * size)
    way = unit(add_scaled(leaning, up, -dot(leaning, up)))
    angle = math.asin(min(_STEEPEST, (height + by * up[1]) / size))
    angle -= math.asin(clipped(height / size, -1.0, _STEEPEST))
    swing(pose, joint, about(scaled(cross(way, up), angle)))


@routine
def correct_leg(rig: SolverRig, solids: Solids, goal: LegGoals, pose: Pose, leg: int) -> None:
    """Hold the wrist or ankle to its joint limits, and the lowest three joints above the ground."""
    if LegBuild(rig.builds[leg]).strut > 0:  # it cannot fold, and only a layer can have sunk it
        if goal.free > 0:
            sunk = _deepest(rig, solids, goal, pose, leg, TOES)[0]
            _raise(pose, rig.legs[leg, LOWER], max(sunk, 0.0))
        return
    _limit(rig, pose, leg)
    if _deepest(rig, solids, goal, pose, leg, LOWER)[0] <= _CLEAR:
        return
    if goal.free > 0:
        _shrug(rig, solids, goal, pose, leg)
    for _ in range(_FOLDS):
        depth = _deepest(rig, solids, goal, pose, leg, FOOT)[0]
        if depth <= _CLEAR:
            break
        _fold(rig, pose, leg, depth)
        _limit(rig, pose, leg)
    # What folding cannot clear, swinging the whole leg does, which leaves the limits as they are.
    upper = rig.legs[leg, UPPER]
    for attempt in range(_SWINGS + 1):
        depth, where = _deepest(rig, solids, goal, pose, leg, LOWER)
        if depth <= _CLEAR:
            return
        if attempt < _SWINGS:
            outward = rotate(rotation_of(pose, upper), (side_of(leg), 0.0, 0.0))
            up = _normal(solids, goal, where, pose.points[upper, 1] + HIGHEST_FLOOR)
            _tip_up(pose, upper, where, depth, up, outward)
    _raise(pose, rig.spine[0], depth)


@routine
def _clear_body(rig: SolverRig, goal: Goals, pose: Pose, index: int, ahead: Vector) -> bool:
    """Turn a joint of the tail, with all that follows, so that a point `ahead` leaves the body.

    A tail that is curled round the body uncurls, which works even where it points straight in,
    and rises, so as to lie over any paws. It says whether the joint had to turn.
    """
    joint = rig.tail[index]
    out, depth = out_of_body(pose, add(point_of(pose, joint), ahead), rig.tail_berths[index])
    # A clip's tail may pass between its legs, where no one way leads out.
    share = max(0.0, 1 - hypot(goal.clips.body.cos, goal.clips.body.sin))
    out, depth = scaled(out, share), depth * share
    if depth <= 0:
        return False
    curl, lever = (
        tail_curl(goal, index / max(len(rig.tail) - 1, 1)),
        max(rig.tail_bone, _TAIL_LEVER),
    )
    curled = eased(abs(curl), *_CURLED)
    deflect(pose, joint, scaled(unit(ahead), lever), towards(out, (0.0, depth, 0.0), curled))
    angle = curled * soft_min(_UNCURL * depth / lever, *_MOST_UNCURL)
    swing(pose, joint, quat_from_ypr(-math.copysign(angle, curl), 0.0, 0.0))
    return True


@routine
def _back_out(rig: SolverRig, pose: Pose, weight: float) -> None:
    """Bend the whole of a curled tail for any part that its own few joints could not clear."""
    for capsules in _BACKINGS:
        for index in range(1, len(rig.tail)):
            point, berths = point_of(pose, rig.tail[index]), rig.tail_berths[index - 1]
            out, depth = out_of_body(pose, point, berths[:capsules])
            if depth > _PRESSED * rig.tail_girth:
                level = max(hypot(out[0], out[2]), _WEDGED * depth)
                share = weight * (depth - _PRESSED * rig.tail_girth) / level
                bend_out(pose, rig.tail[:index], point, scaled((out[0], 0.0, out[2]), share))


@routine
def correct_tail(rig: SolverRig, solids: Solids, goal: Goals, pose: Pose) -> None:
    """Hold the tail to its joint limits, keep it out of the body and walls, and lay it down."""
    behind = rotate(rotation_of(pose, rig.spine[0]), (0.0, 0.0, -1.0))
    rear = furthest(pose, behind) + rig.tail_girth
    has_walls = len(rig.tail) > 0 and not is_empty(solids)
    if has_walls:
        root, whole = point_of(pose, rig.tail[0]), rig.tail_bone * len(rig.tail)
        has_walls = is_near_wall(solids, root, whole + _TAIL_FEELER + 2 * rig.tail_girth, root)
    for index in range(len(rig.tail)):
        joint, limited = rig.tail[index], len(rig.legs) + index
        _limit(rig, pose, limited)
        start, own = point_of(pose, joint), xyz(JointLimit(rig.joint_limits[limited]).bone)
        bone, left = rotate(rotation_of(pose, joint), own), float(len(rig.tail) - index)
        reach = min(max(rig.tail_bone, _TAIL_LEVER), rig.tail_bone * left)
        is_near = dot(add_scaled(start, bone, reach), behind) < rear
        if is_near and _clear_body(rig, goal, pose, index, scaled(bone, reach)):
            _limit(rig, pose, limited)
            bone = rotate(rotation_of(pose, joint), own)
        if has_walls:
            feeler = reach + _TAIL_FEELER
            steer_clear(solids, pose, joint, scaled(bone, feeler), rig.tail_girth, feeler, 1.0)
            _limit(rig, pose, limited)
            bone = rotate(rotation_of(pose, joint), own)
        # Looking past the bone's end lays the tail down in a curve, which its limits can follow.
        end = add_scaled(start, bone, rig.tail_bone * min(_TAIL_LOOKAHEAD, left))
        sunk = support_height(solids, end, 0.0, start) + rig.tail_girth + goal.tail_fringe - end[1]
        if sunk > 0:
            after = rig.tail[min(index + 1, len(rig.tail) - 1)]
            kept = rotation_of(pose, after)
            _tip_up(pose, joint, end, sunk, UP, behind)
            _limit(rig, pose, limited)
            if after != joint:  # the rest falls back, or it would be levered into the air
                swing(pose, after, multiply(kept, inverse(rotation_of(pose, after))))
    curled = eased(abs(goal.tail_wrap[TAIL_POINTS - 1]), *_CURLED) * eased(goal.mobility, 1.0, 0.0)
    if curled > 0:
        _back_out(rig, pose, curled)
