"""The paws in a jump, which follow keyframes in the body's frame instead of a swing."""

import math
from functools import cache

import numpy as np
from scipy.interpolate import CubicSpline

from purrform.body.model import BodyModel
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import evenly, lengths, sines_and_cosines, turned
from purrform.geometry.filters import ease, envelope, runs
from purrform.geometry.vec_quat import Vector, in_plan
from purrform.locomotion.chunks import TICKS_PER_UNIT
from purrform.locomotion.footsteps.foot_locking import Steps
from purrform.locomotion.footsteps.swing import Paw, carry_on
from purrform.solver.legs import girdle_of, is_front, is_right
from purrform.stage.terrain import Terrain

# Keyframes by girdle: the share of the flight, radians ahead of the body's own downward line, and
# the share of the leg's length. Twinned legs look mechanical, so the right side's are offset.
_KEYFRAMES = (
    ((0.2, -0.85, 0.95), (0.45, -0.98, 0.92), (0.76, 0.15, 0.58)),
    ((0.24, 0.05, 0.56), (0.48, 0.8, 0.6), (0.75, 1.08, 0.9)),
)
# A hoofed animal snaps its forelegs up tight as it leaves, and puts them down straight to land. Its
# hind legs trail, and then fold to follow over.
_HOOFED_KEYFRAMES = (
    ((0.18, -0.72, 0.97), (0.5, -0.8, 0.66), (0.8, -0.2, 0.6)),
    ((0.24, 0.28, 0.47), (0.52, 0.36, 0.46), (0.8, 0.8, 0.93)),
)
_TUCKED = (0.0, 0.22, 0.55, 0.82)  # shares of a flight over which its wrists fold, and then open
_TUCK = 2.2  # radians that they fold
_RIGHT_OFFSET = np.array([0.04, -0.16, -0.04])
_HANGING = np.array([-0.74, 0.0])  # leg lengths up and forward: a paw in a jump on the spot
_LEAST_SPLAY, _SPLAY_DISTANCE = 0.4, 3  # the keyframes' weight there; hip heights flown to add 1
_SOFT_FROM = 0.8  # the share of a leg's length from which its extension is softened
_CLEARING, _ON_PRINT, _RISING = 0.1, 0.06, 0.03  # shares of a flight, at each end, for its floor
_EDGE_RADIUS = 0.2  # time units by which that floor anticipates an edge
# The rest are hip heights.
_OVERSHOOT = 0.1  # how far a paw carries on as it leaves the ground, or reaches before it lands
_SPARE, _AIR_SPARE = 0.045, 0.3  # how much longer than a planted leg one gets: low, and in the air
_TOE, _CLEAR, _LEAST_DROP = 0.15, 0.02, 0.4  # the floor's probes, its rise, and its gap to a girdle

_Keys = tuple[Floats, Floats, CubicSpline]


def fly(
    body: BodyModel,
    terrain: Terrain,
    leg: int,
    steps: Steps,
    paw: Paw,
    mass: Floats,
    facing: Floats,
) -> None:
    """Hang a paw from the body for the length of each jump.

    `mass` (ticks, 3) is its girdle and `facing` (ticks, 2) the heading and nose-up tilt.
    """
    if not steps.flights[max(paw.swing[0], 0) : paw.swing[-1] + 1].any():
        return
    hoofed = (body.species.legs.front if is_front(leg) else body.species.legs.hind).kind == "hoofed"
    keys = _keyframes(leg, hoofed)
    for start, stop in runs(paw.swinging & steps.flights[paw.swing]).tolist():
        if start < 3 or stop > len(mass) - 3:
            continue  # cut short by the window, whose margins are thrown away
        ticks = slice(start - 1, stop + 1)
        goals = paw.goals[ticks]
        ball = goals.ball.values
        u = evenly(0, 1, len(ball))
        ends = [
            np.array([_into_body(ball[end] - mass[tick], *facing[tick].tolist()) for tick in pair])
            for end, pair in ((0, (start - 1, start)), (-1, (stop, stop - 1)))
        ]
        flown = math.dist(mass[stop, ::2], mass[start, ::2])
        path = _path(keys, float(body.reach[leg]), flown, ends[0][0], ends[1][0], u)
        for (at, next_to), along in zip(ends, (u, 1 - u), strict=True):
            drift = (next_to - at) * (len(u) - 1)
            path += np.outer(carry_on(along, math.hypot(*drift), _OVERSHOOT), drift)
        path = _within_reach(body, leg, path, goals.air)
        heading, tilt = facing[ticks].T
        left, up, forward = path.T
        sin, cos = sines_and_cosines(tilt)
        plan = np.array([left, forward * cos - up * sin]).T
        ball[:, ::2] = mass[ticks, ::2] + turned(plan, heading)
        ball[:, 1] = mass[ticks, 1] + up * cos + forward * sin
        under = _floor(terrain, ball[:, ::2], heading, *goals.floor[:: len(u) - 1])
        highest = np.maximum(mass[ticks, 1] - _LEAST_DROP, goals.floor[[0, -1]].min())
        goals.floor = np.minimum(under, highest)
        goals.lift = 0.0
        # Hind legs trail straight; front paws fold as in any other swing.
        if not is_front(leg):
            goals.curl = 0.0
        elif hoofed and body.solver_rig.bends[leg] < 0:  # any other is folded by its IK
            folding, opening = ease(u, *_TUCKED[:2]), ease(u, *_TUCKED[2:])
            goals.curl = (goals.curl + folding * (_TUCK - goals.curl)) * (1 - opening)


def _within_reach(body: BodyModel, leg: int, path: Floats, air: Floats) -> Floats:
    """Ease a leg to its full length as it leaves the ground, where it would snap straight."""
    line, reach = path - (body.sockets[leg], 0.0, 0.0), body.reach[leg]
    distance = lengths(line)
    start = np.maximum(evenly(distance[0], distance[-1], len(path)), _SOFT_FROM * reach)
    longest = body.limbs.max_extension[girdle_of(leg)] + _SPARE
    slack = np.maximum(longest - start, _SPARE) + _AIR_SPARE * air
    over = np.maximum(distance - start, 0.0)
    return np.asarray(path - line * ((over - slack * np.tanh(over / slack)) / distance)[:, None])


def _floor(terrain: Terrain, plan: Floats, heading: Floats, before: float, after: float) -> Floats:
    """A smooth height that clears every edge under a flight, from one print's to the next."""
    u, under = evenly(0, 1, len(plan)), np.full(len(plan), min(before, after))
    inside = np.minimum(u, 1 - u)
    if min(before, after) < 0 or not terrain.is_bare(plan, _TOE):
        toe = turned(np.array([0.0, _TOE]), heading)
        ground = terrain.height(np.array([plan + toe, plan - toe]), max(before, after))
        under = np.maximum(ground.max(axis=0), under)
        over = envelope(under, _EDGE_RADIUS * TICKS_PER_UNIT)
        under += (over - under) * ease(inside, 0.0, _CLEARING)
    if before != after or under.max() > before:
        under += (np.where(u < 0.5, before, after) - under) * ease(inside, _ON_PRINT, 0.0)
    return np.asarray(under + _CLEAR * ease(inside, 0.0, _RISING))


def _into_body(offset: Floats, heading: float, tilt: float) -> Vector:
    x, y, z = offset.tolist()
    left, level = in_plan(x, z, (-math.sin(heading), math.cos(heading)))
    up, forward = in_plan(y, level, (-math.sin(tilt), math.cos(tilt)))
    return left, up, forward


@cache
def _keyframes(leg: int, hoofed: bool) -> _Keys:
    """Each keyframe's share of the flight, its (up, forward), and a spline of their weights."""
    own = (_HOOFED_KEYFRAMES if hoofed else _KEYFRAMES)[girdle_of(leg)]
    shares, angles, extents = np.add(own, _RIGHT_OFFSET * is_right(leg)).T
    spline = CubicSpline([0.0, *shares, 1.0], np.eye(len(shares) + 2), bc_type="clamped")
    return shares, np.column_stack([-np.cos(angles), np.sin(angles)]) * extents[:, None], spline


def _path(
    own: _Keys, length: float, flown: float, first: Floats, last: Floats, u: Floats
) -> Floats:
    """A paw's path through a flight as (left, up, forward) of its girdle, in the body's frame."""
    shares, places, weights = own
    # Legs stretch fore and aft only as far as the jump goes; in one on the spot they hang.
    splay = min(1.0, _LEAST_SPLAY + flown / _SPLAY_DISTANCE)
    places = splay * places + (1 - splay) * _HANGING
    keys = np.empty((len(shares) + 2, 3))
    keys[0], keys[-1] = first, last
    keys[1:-1, 0], keys[1:-1, 1:] = first[0] + shares * (last[0] - first[0]), length * places
    return np.asarray(weights(u) @ keys)
