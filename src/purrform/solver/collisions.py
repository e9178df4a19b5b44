"""Self-collision: how far a point or a leg must move to be out of the body's capsules.

A pose knows no earlier frame, and so not the side from which a part came. Every push is therefore a
continuous function of where the part is. Lengths are hip heights.
"""

import math

from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.vec_quat import (
    DOWN,
    UP,
    Quat,
    Vector,
    about,
    add,
    add_scaled,
    clipped,
    cross,
    cubed,
    dot,
    eased,
    length,
    put_xyz,
    rotate,
    scaled,
    soft_min,
    squared,
    sub,
    towards,
    unit,
    vector_at,
    xyz,
)
from purrform.runtime.jit import inlined, routine
from purrform.solver.channels import Goals, LegGoals
from purrform.solver.legs import girdle_of, is_front, is_right, side_of
from purrform.solver.loose_rig import (
    CAPSULES_PER_GIRDLE,
    CAPSULES_PER_LEG,
    HEAD_CAPSULE,
    LEG_CAPSULES,
    Capsule,
)
from purrform.solver.pose import (
    TOES,
    UPPER,
    Pose,
    SolverRig,
    leg_length,
    point_of,
    rotation_of,
    swing,
)

_CUSHION = 0.03  # either side of contact, over which a push sets in
_CORE = 0.8  # share of a radius inside which a push fades, since at the axis it has no direction
_MOST_DEFLECTION = 0.9, 0.5  # soft limit on the turn of one joint in radians, and its softened zone
_DAMPING = 0.05  # square hip heights: keeps a chain with no leverage from whipping round

# Places along the shin (0 to 1) and the foot (1 to 2), and their shares of the paw's move.
_FEELERS = (0.6, 0.7), (1.0, 0.85), (1.5, 0.95), (2.0, 1.0)
_FLANK = 1.3  # the slope of the cone round a capsule
_SLANT = math.sqrt(1 + _FLANK * _FLANK)  # the height of its tip, in radii
_END_ON = 0.9  # under 1, so that a capsule that is seen end on still has a nearest point
_UNDER = 0.7  # how far down a paw goes round the body, for each unit outwards
_MOST_SHIFT = 0.7, 0.25  # soft limit, and its softened zone
_STRAIGHT = 0.65, 0.95  # ramp of a leg's extension
_UNDERNEATH = -0.5, -0.15  # ramp of the sine of the slope of the way outwards
_ON_ITS_SIDE = 0.1, 0.85  # ramp of the sine of a girdle's roll
_LOW = 0.75, 0.55  # ramp of the height of a leg's top, as a share of that at rest
_OVER = 0.5  # how far up a paw goes round a lying body, for each unit outwards
_FREED = 0.5, 1.0  # ramp of a tool's weight, over which a paw comes to keep out
_HOVER = 0.09  # how near the ground it may be pushed

_Feelers = tuple[tuple[Vector, float], ...]


@routine
def place_capsules(rig: SolverRig, pose: Pose) -> None:
    for index in range(len(rig.capsules)):
        for end in range(2):
            joint, ball = rig.capsule_joints[index, end], Capsule(rig.capsules[index]).ends[end]
            centre = point_of(pose, joint)
            if index < LEG_CAPSULES:  # a leg's run from joint to joint
                arm = sub(xyz(ball.centre), vector_at(rig.rest[joint], 0))
                centre = add(centre, rotate(rotation_of(pose, joint), arm))
            put_xyz(Capsule(pose.capsules[index]).ends[end].centre, centre)


@routine
def furthest(pose: Pose, way: Vector) -> float:
    """How far along a unit vector any capsule can push."""
    most = -math.inf
    for index in range(len(pose.capsules)):
        for end in range(2):
            ball = Capsule(pose.capsules[index]).ends[end]
            most = max(most, dot(xyz(ball.centre), way) + ball.radius)
    return most + _CUSHION


@inlined
def _cushioned(depth: float) -> float:
    """`depth` where it is well over 0, and 0 where it is well under, with no corner between."""
    if depth >= _CUSHION:
        return depth
    return squared(max(depth + _CUSHION, 0.0)) / (4 * _CUSHION)


@routine
def out_of_body(pose: Pose, point: Vector, berths: Floats) -> tuple[Vector, float]:
    """The move that takes a point so far from each capsule, and how far it is inside one."""
    moves, weights, deepest = (0.0, 0.0, 0.0), 1e-18, 0.0
    for index in range(len(berths)):
        if berths[index] == -math.inf:
            continue
        first, last = Capsule(pose.capsules[index]).ends[0], Capsule(pose.capsules[index]).ends[1]
        widest = max(first.radius, last.radius) + berths[index] + _CUSHION
        if point[1] - widest > max(first.centre.y, last.centre.y):
            continue
        line, arm = sub(xyz(last.centre), xyz(first.centre)), sub(point, xyz(first.centre))
        along = clipped(dot(arm, line) / max(dot(line, line), 1e-12), 0.0, 1.0)
        arm = add_scaled(arm, line, -along)
        if widest <= 0 or dot(arm, arm) >= widest * widest:
            continue
        radius = first.radius + along * (last.radius - first.radius) + berths[index]
        depth = _cushioned(radius - length(arm))
        push, deepest = (
            depth * eased(length(arm), 0.0, _CORE * max(radius, _CUSHION)),
            max(deepest, depth),
        )
        # Capsules overlap, so their pushes are averaged, and the deepest counts most.
        moves, weights = add_scaled(moves, unit(arm), cubed(push)), weights + squared(push)
    return scaled(moves, 1 / weights), deepest


@routine
def deflect(pose: Pose, joint: int, bone: Vector, move: Vector) -> None:
    """Turn a joint so that its bone's end makes as much of a move as lies across the bone.

    A bone that gave way along its length would buckle, now to one side and now to the other.
    """
    turn = scaled(cross(bone, move), 1 / max(dot(bone, bone), 1e-12))
    swing(pose, joint, about(scaled(unit(turn), soft_min(length(turn), *_MOST_DEFLECTION))))


@routine
def bend_out(pose: Pose, chain: Ints, end: Vector, move: Vector) -> None:
    """Share the level part of a point's move among the joints that carry it, by their leverage."""
    leverage = _DAMPING
    for joint in chain:
        leverage += squared(cross(sub(end, point_of(pose, joint)), unit(move))[1])
    for joint in chain[::-1]:
        yaw = cross(sub(end, point_of(pose, joint)), move)[1] / leverage
        swing(pose, joint, about((0.0, yaw, 0.0)))


@routine
def _along_out(capsule: Capsule, point: Vector, girth: float, way: Vector) -> float:
    """How far a point must go along a unit vector to leave a capsule by that side of it.

    The capsule stands in a cone, up whose flank a point that is behind it slides as it comes near.
    """
    first, last = capsule.ends[0], capsule.ends[1]
    line, arm = sub(xyz(last.centre), xyz(first.centre)), sub(point, xyz(first.centre))
    seen = add_scaled(line, way, -_END_ON * dot(line, way))
    along = clipped(dot(arm, seen) / max(dot(line, seen), 1e-12), 0.0, 1.0)
    arm = add_scaled(arm, line, -along)
    radius = first.radius + along * (last.radius - first.radius) + girth
    height, slant = dot(arm, way), _SLANT
    aside = length(add_scaled(arm, way, -height))
    if aside * slant < radius * _FLANK:
        return float(math.sqrt(radius * radius - aside * aside) - height)
    return float(radius * slant - _FLANK * aside - height)


@inlined
def _are_past(capsule: Capsule, feelers: _Feelers, normal: Vector) -> bool:
    """A quick test that they are all clear of a capsule's cone, beyond a plane that touches it."""
    first, last, nearest = capsule.ends[0], capsule.ends[1], math.inf
    for point, girth in feelers:
        nearest = min(nearest, dot(point, normal) - _SLANT * girth)
    plane = max(dot(xyz(first.centre), normal), dot(xyz(last.centre), normal))
    return bool(nearest > plane + _SLANT * max(first.radius, last.radius) + _CUSHION)


@routine
def keep_paw_out(rig: SolverRig, goal: Goals, pose: Pose, leg: int) -> bool:
    """Move a freed leg's goal out of the trunk, the head and the other legs. Say if it moved.

    It always passes them on its own side. The capsules are those of the pose before any such move.
    """
    girdle = _girdle(rig, pose, leg)
    outward = rotate(girdle, (side_of(leg), 0.0, 0.0))
    below = rotate(girdle, unit((side_of(leg), -_UNDER, 0.0)))
    onwards = rotate(girdle, (0.0, 0.0, _FLANK if is_front(leg) else -_FLANK))
    feelers = _feelers(pose, leg)
    past_body = past_legs = 0.0
    for index in range(len(pose.capsules)):
        capsule, other = Capsule(pose.capsules[index]), (index - LEG_CAPSULES) // CAPSULES_PER_LEG
        way = below if other < 0 else outward
        if other == leg or _are_past(capsule, feelers, add(way, onwards)):
            continue
        deepest = 0.0
        for place in range(len(_FEELERS)):
            (at, lever), (point, girth) = _FEELERS[place], feelers[place]
            # A shin lies against the trunk when it is folded, so only its line keeps out.
            depth = _along_out(capsule, point, girth * (at >= 1 or other >= 0), way)
            if depth > -_CUSHION:
                deepest = max(deepest, _cushioned(depth) / lever)
        if other < 0:
            past_body = max(past_body, deepest)
        elif is_right(other) == is_right(leg):
            past_legs = max(past_legs, deepest)
        else:  # two freed legs share it
            past_legs = max(past_legs, deepest * (1 - goal.legs[other].free / 2))
    if past_body + past_legs <= 0:
        return False
    past_legs = max(past_legs - past_body * dot(below, outward), 0.0)
    shift = add_scaled(scaled(below, past_body), outward, past_legs)
    # Under an animal that lies on its side, a leg has no room on its own side to go to.
    _shift_paw(rig, goal.legs[leg], pose, leg, shift, eased(outward[1], *_UNDERNEATH))
    return True


@routine
def keep_paw_over(rig: SolverRig, goal: Goals, pose: Pose, leg: int) -> bool:
    """As `keep_paw_out`, for an animal that lies, and so has no room below it.

    The paw goes over the body. One that is lain on first comes out from under its own end.
    """
    own, girdle = goal.legs[leg], _girdle(rig, pose, leg)
    outward, (x, _, z) = rotate(girdle, (side_of(leg), 0.0, 0.0)), rotate(girdle, DOWN)
    top, lain_on = rig.legs[leg, UPPER], squared(eased(-outward[1], *_ON_ITS_SIDE))
    weight = eased(goal.mobility, 1.0, 0.5) * eased(
        (pose.points[top, 1] - own.floor) / rig.rest[top, 1], *_LOW
    )
    # A foreleg that is on top has room enough, and would be lifted into the head.
    on_top = eased(outward[1], *_UNDERNEATH) * (not is_front(leg))
    if weight * (lain_on + on_top) <= 0:
        return False
    bellywards, aside = unit((x, 0.0, z)), unit(add(outward, (0.0, _OVER, 0.0)))
    out = over = past = 0.0
    capsules = HEAD_CAPSULE if is_front(leg) else LEG_CAPSULES  # a chin may rest on a paw
    feelers = _feelers(pose, leg)
    for place in range(1, len(_FEELERS)):
        (point, girth), lever = feelers[place], _FEELERS[place][1]
        for index in range(capsules):
            capsule = Capsule(pose.capsules[index])
            past = max(past, _cushioned(_along_out(capsule, point, girth, aside)) / lever)
            if index // CAPSULES_PER_GIRDLE == girdle_of(leg):
                depth = _along_out(capsule, point, girth * (not is_front(leg)), bellywards)
                out = max(out, _cushioned(depth) / lever)
            else:
                over = max(over, _cushioned(_along_out(capsule, point, girth, UP)) / lever)
    shift = add_scaled((0.0, over, 0.0), bellywards, out)
    shift = add_scaled(scaled(shift, lain_on), aside, past * on_top)
    if length(shift) <= 0:
        return False
    # A leg that is folded already must not be drawn in further, or its knee would turn over.
    line = sub(xyz(own.ball), point_of(pose, top))
    wanted = add(line, shift)
    wanted = scaled(unit(wanted), max(length(wanted), length(line)))
    _shift_paw(rig, own, pose, leg, sub(wanted, line), weight)
    return True


@routine
def _girdle(rig: SolverRig, pose: Pose, leg: int) -> Quat:
    return rotation_of(pose, rig.spine[-1] if is_front(leg) else rig.spine[0])


@routine
def _feelers(pose: Pose, leg: int) -> _Feelers:
    return (
        _feeler(pose, leg, _FEELERS[0][0]),
        _feeler(pose, leg, _FEELERS[1][0]),
        _feeler(pose, leg, _FEELERS[2][0]),
        _feeler(pose, leg, _FEELERS[3][0]),
    )


@routine
def _feeler(pose: Pose, leg: int, at: float) -> tuple[Vector, float]:
    """One of the places in `_FEELERS`, and the leg's radius there."""
    bone = Capsule(pose.capsules[LEG_CAPSULES + CAPSULES_PER_LEG * leg + (1 if at < 1 else 2)])
    top, end, share = bone.ends[0], bone.ends[1], at if at < 1 else at - 1
    point = towards(xyz(top.centre), xyz(end.centre), share)
    return point, float(top.radius + share * (end.radius - top.radius))


@routine
def _shift_paw(
    rig: SolverRig, own: LegGoals, pose: Pose, leg: int, shift: Vector, weight: float
) -> None:
    weight *= eased(own.free, *_FREED)
    top = point_of(pose, rig.legs[leg, UPPER])
    before = sub(xyz(own.ball), top)
    line = add_scaled(before, unit(shift), weight * soft_min(length(shift), *_MOST_SHIFT))
    # A leg that is nearly straight only swings, since its knee would pop if its length changed.
    straight = eased(length(before) / leg_length(rig, leg), *_STRAIGHT)
    x, y, z = add(top, towards(line, scaled(unit(line), length(before)), straight))
    lowest = min(own.ball.y, own.floor + rig.rest[rig.legs[leg, TOES], 1] + _HOVER)
    put_xyz(own.ball, (x, max(y, lowest), z))
