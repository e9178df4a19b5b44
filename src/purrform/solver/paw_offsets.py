"""Apply the layers' offsets to a leg's IK target, once the trunk is posed.

Lengths are hip heights and angles are radians. A soft limit is paired with the width of its
softened zone, and a ramp is the pair of values at which a weight is 0 and 1.
"""

import math

from purrform.geometry.vec_quat import (
    Quat,
    Vector,
    add,
    add_scaled,
    blend,
    dot,
    eased,
    hypot,
    inverse,
    length,
    put_xyz,
    quat_from_ypr,
    rotate,
    scaled,
    soft_limit,
    soft_max,
    soft_min,
    sub,
    towards,
    unit,
    vector_at,
    xyz,
)
from purrform.runtime.jit import routine
from purrform.solver.channels import LegGoals, LegOffsets
from purrform.solver.leg_ik import HIGHEST_FLOOR, KERB
from purrform.solver.legs import girdle_of, is_front, is_right, side_of
from purrform.solver.pose import BLADE, TOES, UPPER, Pose, SolverRig, carried, leg_length
from purrform.stage.solids import Solids, is_empty, support_height, wall_nearness

# Where a target may be: out to the side, up and forward of the top of its leg.
_FURTHEST, _FURTHEST_SOFTNESS = 1.1, 0.15  # the first is a fraction of the leg's length
_SIDEWAYS = 0.42, 0.85  # inwards and outwards
_BEHIND = 0.35, -0.75  # ramp of forward
_HIGHEST_BEHIND = (-0.6, 0.2), (-0.75, 0.2)  # soft limits on up, for a hind and a front paw
_PAST_RIBS = 0.08, 0.1  # soft limit on out, for a front paw that is behind
_RAISED = (-0.7, -0.1), (-0.8, -0.3)  # ramps of up, for a hind and a front paw
_AHEAD_IF_RAISED, _AHEAD_SOFTNESS = 0.5, 0.2  # soft limit on forward
_LONG_BLADE, _LONG_BLADE_GAIN = 0.33, 1.8  # a longer blade adds so many times its excess to that
_LOW_BODY = 0.75, 0.4  # ramp of a leg top's height, as a fraction of that at rest
_PAST_BLADE = 0.3  # how far a paw then stays beyond the end of a level blade
_HIGHEST_HIND = 0.35, 0.3  # soft limit on up
_FACE_UP, _FACE_FORWARD = (-0.5, 0.0), (1.2, 0.85)  # ramps to beside the face
_PAST_CHEEK = 0.3, 0.15  # soft limit on out
_TILT = 0.55  # fraction of the girdle's pitch and roll that these limits follow
_LIGHTLY_HELD, _NEAR_GAIT = (0.9, 0.0), (0.5, 0.0)  # ramps of weight and distance that lift them

_FURTHEST_PIN = 1.7, 0.3  # soft limit on a pinned place's distance
_LEFT_BEHIND = 3.4, 1.3  # ramp of its distance, to the weight with which it is kept
_LETTING_GO = 0.2, 0.55  # ramp of a rear, over which the front paws leave the ground
_DANGLING = (0.0, -0.42, 0.55), (0.0, -0.56, 0.5)  # where the left and the right then hang
_DUCK, _DUCK_DEPTH = 0.7, 0.45  # fraction of its lift that a swing loses as the body sinks so far
_LEDGE = 0.3  # below the top of a leg, from which a block is a wall
_WALL_BERTH, _PROBES = 0.4, 16  # within which a wall slows a paw; looks along its way
_BERTH = 0.15  # how far a freed paw keeps from the edge of a block
_HOVER = 0.09  # how far it stays off the ground, so that it is not dragged along it
_HOVER_WEIGHT = 0.4  # the tool's weight at which it is that high

# The pose of a freed paw. Angles are for a leg that is stretched out, and added for one drawn in.
_DRAWN_IN = 0.85, 0.5  # ramp of the leg's extension
_WRIST_CURL, _TOE_CURL = (0.2, 1.25), (0.25, 0.35)
_ELBOW_OUT = 0.3
_OUT_IF_LOW = 0.6  # added under a low body, where the elbow would point into the ground
_STIFF_IF_LOW = 0.5  # fraction of the tool's swivel that is then lost
_UNDERNEATH = 0.1, 0.5  # ramp of the sine of a girdle's roll towards the leg
_LEAST_CURL = -0.3
_TOES_FOLD = 0.4  # fraction of the tool's fold that the toes follow
_FOLD_RANGE, _SWIVEL_RANGE = (0.8, 1.0), (0.9, 0.9)  # of the tool's offsets, below and above 0


@routine
def _least_ahead(blade: float) -> float:
    """How far forward a paw is held at the height of its shoulder or hip, so as to pass it."""
    return _AHEAD_IF_RAISED + _LONG_BLADE_GAIN * max(0.0, blade - _LONG_BLADE)


@routine
def _within_reach(line: Vector, leg: int, whole: float, blade: float) -> Vector:
    """Keep a target, seen from the top of the leg, out of the body and off the joint's pole."""
    size = length(line)
    furthest = soft_min(size, _FURTHEST * whole, _FURTHEST_SOFTNESS)
    left, up, forward = scaled(line, furthest / max(size, 1e-9))
    side, girdle = side_of(leg), girdle_of(leg)
    out = soft_limit(side * left, *_SIDEWAYS)
    # A paw behind its leg stays low, and the higher one is raised, the further in front it is.
    behind = eased(forward, *_BEHIND)
    up += behind * (soft_min(up, *_HIGHEST_BEHIND[girdle]) - up)
    ahead = soft_max(forward, _least_ahead(blade), _AHEAD_SOFTNESS)
    forward += eased(up, *_RAISED[girdle]) * (ahead - forward)
    if not is_front(leg):
        return side * out, soft_min(up, *_HIGHEST_HIND), forward
    out += behind * (soft_max(out, *_PAST_RIBS) - out)
    beside = eased(up, *_FACE_UP) * eased(forward, *_FACE_FORWARD)
    return side * (out + beside * (soft_max(out, *_PAST_CHEEK) - out)), up, forward


@routine
def _let_go(act: LegOffsets, top: Vector) -> None:
    """Give a pinned paw back to the gait as the body leaves its place behind."""
    if act.pin <= 1e-9:
        return
    start = sub(scaled(xyz(act.pin_at), 1 / act.pin), top)
    target = add_scaled(start, xyz(act.nudge), 1 / min(1.0, act.pin))
    gone = min(hypot(start[0], start[2]), hypot(target[0], target[2]))
    kept = eased(gone, *_LEFT_BEHIND)
    share = kept + (1 - kept) * min(1.0, act.hold / act.pin)
    act.swivel *= share
    act.pin *= kept
    put_xyz(act.pin_at, scaled(xyz(act.pin_at), kept))
    # It comes down before it comes back, or it would pass close under its shoulder or hip.
    put_xyz(act.nudge, scaled(xyz(act.nudge), kept * kept))


@routine
def _wanted(
    goal: LegGoals, act: LegOffsets, leg: int, top: Vector, level: Quat, held: Vector
) -> Vector:
    """Where the layers put a paw. `held` is where it would be if the body carried it unmoved."""
    ball = xyz(goal.ball)
    target = towards(ball, held, min(1.0, act.hold))
    if act.pin > 1e-9:
        far = sub(scaled(xyz(act.pin_at), 1 / act.pin), top)
        pinned = add_scaled(top, unit(far), soft_min(length(far), *_FURTHEST_PIN))
        target = towards(target, pinned, min(1.0, act.pin))
    dangling = add(top, rotate(level, _DANGLING[int(is_right(leg))]))
    target = add_scaled(target, sub(dangling, ball), goal.free)
    return add(add(target, rotate(level, xyz(act.carry))), xyz(act.nudge))


@routine
def _short_of_walls(solids: Solids, start: Vector, target: Vector, highest: float) -> Vector:
    """Stop a paw's way to its target where the ground is higher than it could be laid on."""
    share, clear = 0.0, 1.0
    for probe in range(1, _PROBES + 1):
        point = towards(start, target, probe / _PROBES)
        clear = min(clear, 1 - wall_nearness(solids, point, _WALL_BERTH, highest))
        share += clear / _PROBES
    return towards(start, target, share)


@routine
def offset_paw(
    rig: SolverRig,
    solids: Solids,
    goal: LegGoals,
    act: LegOffsets,
    pose: Pose,
    leg: int,
    stance: tuple[float, float, Vector],
) -> None:
    """Move a leg's goals by its offsets, within its reach and above the terrain.

    `stance` is how far the animal is reared, how still it stands, and how far acting has moved
    this leg's girdle.
    """
    rear, still, moved = stance
    released = eased(rear, *_LETTING_GO) if is_front(leg) else 0.0
    first = rig.legs[leg, BLADE] if rig.legs[leg, BLADE] >= 0 else rig.legs[leg, UPPER]
    top, girdle = carried(pose, first)
    _let_go(act, top)
    free = 1 - (1 - min(1.0, act.hold + act.pin)) * (1 - released)
    # Under a lowered body a swinging paw goes lower too.
    goal.ball.y -= goal.lift * _DUCK * eased(-moved[1], 0.0, _DUCK_DEPTH)
    if free <= 0:
        return

    ball, blade = xyz(goal.ball), rig.bones[leg, BLADE]
    whole = blade + leg_length(rig, leg)
    across = rotate(girdle, (1.0, 0.0, 0.0))
    level = quat_from_ypr(math.atan2(-across[2], across[0]), 0.0, 0.0)
    rest = vector_at(rig.rest[rig.legs[leg, TOES]], 0)
    hanging = add(top, rotate(level, sub(rest, vector_at(rig.rest[first], 0))))
    held = towards(hanging, add_scaled(ball, moved, 1 - released), still)
    goal.free = released
    target = _wanted(goal, act, leg, top, level, held)
    frame = blend(level, girdle, _TILT)
    line = _within_reach(rotate(inverse(frame), sub(target, top)), leg, whole, blade)
    # The gait's own paw needs no limit, but one that is far from it does, however lightly held.
    own = eased(free, *_LIGHTLY_HELD) * eased(length(sub(target, ball)), *_NEAR_GAIT)
    target = towards(add(top, rotate(frame, line)), target, own)
    # Under a low body, the ground itself raises the paw to the top of its leg.
    low = free * eased((top[1] - goal.floor) / rig.rest[first, 1], *_LOW_BODY)
    if low > 0:
        facing = rotate(level, (0.0, 0.0, 1.0))
        forward = dot(sub(target, top), facing)
        ahead = soft_max(forward, max(_least_ahead(blade), blade + _PAST_BLADE), _AHEAD_SOFTNESS)
        target = add_scaled(target, facing, low * (ahead - forward))

    highest = max(top[1] - _LEDGE, goal.floor + KERB)
    if not is_empty(solids):
        target = towards(target, _short_of_walls(solids, ball, target, highest), free)
    ground = support_height(solids, target, _BERTH, (target[0], highest, target[2]))
    ground = min(ground, top[1] + HIGHEST_FLOOR)
    along = goal.slope.x * (target[0] - ball[0]) + goal.slope.z * (target[2] - ball[2])
    goal.floor += along + free * (ground - goal.floor - along)
    hover = _HOVER * min(1.0, free / _HOVER_WEIGHT)
    lowest = min(ball[1] + along, goal.floor + rest[1]) * (1 - free) + (ground + rest[1]) * free
    height = soft_max(target[1], lowest + hover, 0.5 * hover)
    put_xyz(goal.ball, (target[0], height, target[2]))

    # A paw drawn in curls, and one that reaches out opens.
    folded = eased(length(line) / whole, *_DRAWN_IN)
    fold = soft_limit(act.fold, *_FOLD_RANGE)
    wrist = _WRIST_CURL[0] + _WRIST_CURL[1] * folded if is_front(leg) else 0.0
    toes = _TOE_CURL[0] + _TOE_CURL[1] * folded
    goal.curl += free * (max(_LEAST_CURL, wrist + fold) - goal.curl)
    goal.toe_curl += free * (toes + _TOES_FOLD * fold - goal.toe_curl)
    goal.air += free * (1 - goal.air)
    goal.flat *= 1 - free
    elbow_out = _ELBOW_OUT * is_front(leg) * free * folded
    elbow_out += _OUT_IF_LOW * low * (rig.bends[leg] < 0)
    # On the side that the animal lies on, outwards is into the ground.
    elbow_out *= 1 - 2 * low * eased(-side_of(leg) * across[1], *_UNDERNEATH)
    swivel = (1 - _STIFF_IF_LOW * low) * soft_limit(act.swivel, *_SWIVEL_RANGE)
    goal.swivel += swivel - side_of(leg) * elbow_out
    goal.free = free
