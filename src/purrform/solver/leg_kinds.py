"""What the leg IK does for hoofed, flat-footed, pillar and sprawled legs, which a cat's is not.

Each leg's `LegBuild` says which of these it takes. Lengths are hip heights and angles are radians.
"""

import math

from purrform.geometry.ik import corner, joined_length
from purrform.geometry.vec_quat import (
    DOWN,
    Quat,
    Vector,
    add,
    add_scaled,
    between,
    blend,
    eased,
    hypot,
    inverse,
    length,
    multiply,
    pitched,
    quat_from_ypr,
    quat_of,
    rotate,
    soft_limit,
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
from purrform.solver.pose import (
    BLADE,
    FOOT,
    LOWER,
    TOES,
    UPPER,
    LegBuild,
    Pose,
    SolverRig,
    aim,
    carried,
    place,
    point_of,
    rotation_of,
)

# A straight leg, in fractions of its length.
_PROP_SOFTNESS = 0.06, 0.09  # the width of the zone in which it starts to bend: planted, and not
PROP_DROP = 0.035  # how far its top is let down to reach a print
_MOST_DROP = 0.13, 0.08  # the soft limit on that, and the width of its softened zone
_UNLOCKED = 0.3  # radians that it bends in the air, at the least
_FLICK = 0.45  # the share of the swing's own curl that a hoofed wrist takes
_KNEE_SHARE, _FOLD_ONSET = 0.65, 0.08  # of a leg's drawing up; hip heights over which that sets in
_TIGHTEST_WRIST = 2.3, 0.8  # the soft limit on its fold, and the width of its softened zone

_SINK_GAIN = 4.0  # of a pastern, for each hip height that its leg is pressed shorter than it stands
_SINK_RANGE = 0.1, 0.38  # how much steeper and flatter it gets at most
_HEEL_REACH = 0.99  # the extension of the two bones above a heel, at which it must leave the ground
_PEEL, _TRAILING = 1.1, (-0.5, 0.5)  # a heel's gain on its toes' roll; ramp of the leg's slant back
_ROOM_TO_HANG = 0.2, 0.7  # heights of a long paw's ball, from which it hangs and does so in full
_KNEE_SOFTNESS = 0.04  # above its lowest, a knee starts to be held up


@routine
def propped(
    build: LegBuild, goal: LegGoals, top: Vector, ball: Vector, first: float, second: float
) -> tuple[Vector, float]:
    """The top of a leg that keeps one bend under load, and how far it reaches from there.

    The trunk sinks past the top of such a leg, as a horse's does between its shoulder blades.
    In a swing the bend leads and the top follows, or the joint would snap out of line.
    """
    bend = build.prop + _UNLOCKED * goal.air + build.unlocking * goal.curl * (1 - goal.free)
    line, whole = sub(ball, top), first + second
    rise = build.rise * (1 - abs(goal.flat)) * (1 - goal.free)
    softness = _PROP_SOFTNESS[0] + goal.air * (_PROP_SOFTNESS[1] - _PROP_SOFTNESS[0])
    longest = joined_length(first, second, bend)
    span = soft_min(length(line) + rise * whole, longest, softness * whole)
    drop = soft_min(length(line) - span, _MOST_DROP[0] * whole, _MOST_DROP[1] * whole)
    return add_scaled(top, unit(line), drop), span


@routine
def wrist_curl(
    build: LegBuild, goal: LegGoals, distance: float, forearm: float, cannon: float
) -> float:
    """A hoofed foreleg that is drawn up to `distance` folds at the knee, and spares its elbow.

    So the knee stays bent for as long as the hoof is high, and opens only as the leg reaches out.
    """
    if build.folding <= 0:
        return float(goal.curl)
    drawn = max(build.standing - distance, 0.0)
    taken = _KNEE_SHARE * drawn * drawn / (drawn + _FOLD_ONSET)
    # Two bones that bend by a small angle lose this much length, times half its square.
    give = forearm * cannon / (forearm + cannon)
    needed = math.sqrt(2 * taken / give) * goal.air * (1 - abs(goal.flat))
    fold = hypot(_FLICK * goal.curl, needed)
    return soft_min(fold + goal.free * (goal.curl - fold), *_TIGHTEST_WRIST)


@routine
def fetlock_sink(rig: SolverRig, goal: LegGoals, pose: Pose, leg: int) -> tuple[float, Vector]:
    """How far a pastern lies back under load, and how that moves the fetlock over a still hoof.

    It is the leg's spring, so it gives as far as the leg is pressed.
    """
    joints = rig.legs[leg]
    top = joints[BLADE] if joints[BLADE] >= 0 else joints[UPPER]
    pressed = LegBuild(rig.builds[leg]).standing - length(
        sub(xyz(goal.ball), carried(pose, top)[0])
    )
    sink = soft_limit(_SINK_GAIN * pressed, *_SINK_RANGE) * (1 - goal.air) * (1 - abs(goal.flat))
    pastern = sub(vector_at(rig.rest[rig.hooves[leg]], 0), vector_at(rig.rest[joints[TOES]], 0))
    moved = sub(pastern, rotate(quat_from_ypr(0.0, -sink, 0.0), pastern))
    return sink, rotate(quat_from_ypr(goal.paw.yaw, goal.paw.pitch, goal.paw.roll), moved)


@routine
def lay_pastern(rig: SolverRig, pose: Pose, leg: int, sink: float) -> None:
    """Turn a posed pastern back by `sink`, and leave the hoof as it lies."""
    toes = rig.legs[leg, TOES]
    hoof = rotation_of(pose, toes)
    aim(pose, toes, pitched(hoof, -sink))
    aim(pose, rig.hooves[leg], hoof)


@routine
def heel_down(
    rig: SolverRig, leg: int, goal: LegGoals, upright: float, angle: float, distance: float
) -> float:
    """A flat foot's angle in its leg's plane. It lies flat while it can, and then peels off.

    Its heel rises only once the leg trails. Any sooner would push the knee up into the belly.
    """
    upper, lower, foot = vector_at(rig.bones[leg], UPPER)
    slope = math.atan(
        -goal.slope.x * math.sin(goal.paw.yaw) - goal.slope.z * math.cos(goal.paw.yaw)
    )
    peeled = _PEEL * eased(upright, *_TRAILING) * (goal.paw.pitch - slope)
    lying = upright + rig.bone_angles[leg, FOOT] - slope - peeled
    spare = max(corner(foot, distance, _HEEL_REACH * (upper + lower)) - angle, 0.0)
    return angle + soft_min(lying - angle, spare, 0.5 * spare + 1e-6)


@routine
def kept_level(build: LegBuild, goal: LegGoals) -> float:
    """How far a paw in the air stays level. A long one hangs only where it has room to."""
    room = eased(goal.ball.y - goal.floor, *_ROOM_TO_HANG) * (1 - build.sprawled)
    return float((1 - build.hang) * (1 - room) * (1 - goal.free))


@routine
def sprawled_plane(build: LegBuild, girdle: Quat, line: Vector) -> Quat:
    """A frame that hangs along `line`, turned there from rest by the shortest arc.

    The knee stays out to the side, so the upper bone sweeps fore and aft, nearly level.
    """
    rest = quat_of(build.plane)
    swept = between(rotate(rest, DOWN), unit(rotate(inverse(girdle), line)))
    return multiply(multiply(girdle, swept), yawed(rest, build.splay))


@routine
def square_sole(rig: SolverRig, goal: LegGoals, pose: Pose, leg: int) -> None:
    """Twist a shank that has no paw bone, so that its sole keeps its heading as the leg sweeps."""
    lower, toes = rig.legs[leg, LOWER], rig.legs[leg, TOES]
    shank, own = (
        unit(sub(vector_at(rig.rest[toes], 0), vector_at(rig.rest[lower], 0))),
        rotation_of(pose, lower),
    )
    facing = quat_from_ypr(goal.paw.yaw, 0.0, 0.0)
    squared = multiply(between(rotate(facing, shank), rotate(own, shank)), facing)
    rotation = blend(squared, own, goal.free)
    place(pose, lower, point_of(pose, lower), rotation)
    aim(pose, rig.legs[leg, FOOT], rotation)


@routine
def hold_knee_up(rig: SolverRig, goal: LegGoals, pose: Pose, leg: int, lowest: float) -> None:
    """Keep the knee of a two-boned leg `lowest` above the floor. Its top gives, and not its paw."""
    joints = rig.legs[leg]
    knee, top = point_of(pose, joints[LOWER]), point_of(pose, joints[UPPER])
    ankle = point_of(pose, joints[FOOT])
    shin = sub(knee, ankle)
    floor = goal.floor + goal.slope.x * shin[0] + goal.slope.z * shin[2]
    raised = soft_max(knee[1], floor + lowest, _KNEE_SOFTNESS) - knee[1]
    raised *= (1 - abs(goal.flat)) * (1 - goal.free)
    if raised <= 0:
        return
    # The shin turns up about its ankle, by the angle that it would if it lay level.
    size = length(shin)
    level = max(hypot(shin[0], shin[2]), 0.5 * size)
    turn = between(unit(shin), unit(add(shin, (0.0, raised * squared(size / level), 0.0))))
    thigh, knee = sub(top, knee), add(ankle, rotate(turn, shin))
    way = unit(sub(top, knee))
    place(pose, joints[LOWER], knee, multiply(turn, rotation_of(pose, joints[LOWER])))
    rotation = multiply(between(unit(thigh), way), rotation_of(pose, joints[UPPER]))
    place(pose, joints[UPPER], add_scaled(knee, way, length(thigh)), rotation)
