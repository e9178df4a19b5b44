"""The paws in a jump, which follow keyframes in the body's frame instead of a swing."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.interpolate import CubicSpline

from purrform.body.model import BodyModel
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import evenly, turned
from purrform.geometry.filters import ease, envelope
from purrform.geometry.vec_quat import (
    Vector,
    add_scaled,
    carry_on,
    in_plan,
    length,
    put_vector,
    scaled,
    sincos,
    sub,
    vector_at,
)
from purrform.locomotion.chunks import TICKS_PER_UNIT
from purrform.locomotion.footsteps.foot_locking import Steps
from purrform.runtime.jit import routine, strided
from purrform.solver.channels import LegGoals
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
_HANGING = -0.74  # leg lengths up: a paw in a jump on the spot
_LEAST_SPLAY, _SPLAY_DISTANCE = 0.4, 3  # the keyframes' weight there; hip heights flown to add 1
_SOFT_FROM = 0.8  # the share of a leg's length from which its extension is softened
_CLEARING, _ON_PRINT, _RISING = 0.1, 0.06, 0.03  # shares of a flight, at each end, for its floor
_EDGE_RADIUS = 0.2  # time units by which that floor anticipates an edge
# The rest are hip heights.
_OVERSHOOT = 0.1  # how far a paw carries on as it leaves the ground, or reaches before it lands
_SPARE, _AIR_SPARE = 0.045, 0.3  # how much longer than a planted leg one gets: low, and in the air
_TOE, _CLEAR, _LEAST_DROP = 0.15, 0.02, 0.4  # the floor's probes, its rise, and its gap to a girdle


class _Keys(NamedTuple):
    shares: Floats  # of the flight: 0, each keyframe's, and 1
    places: Floats  # (keyframes, 2): leg lengths up and forward
    spline: Floats  # (4, spans, shares): the cubic for the weight of each, highest power first


def fly(
    body: BodyModel,
    terrain: Terrain,
    leg: int,
    steps: Steps,
    times: Floats,
    paw: LegGoals,
    mass: Floats,
    facing: Floats,
) -> None:
    """Hang a paw from the body for the length of each jump.

    `mass` (ticks, 3) is its girdle and `facing` (ticks, 2) the heading and nose-up tilt.
    """
    hoofed = (body.species.legs.front if is_front(leg) else body.species.legs.hind).kind == "hoofed"
    keys = _keyframes(leg, hoofed)
    longest = body.limbs.max_extension[girdle_of(leg)] + _SPARE
    limb = float(body.sockets[leg]), float(body.reach[leg]), float(longest)
    flights = steps.liftoff_times[steps.flights], steps.touchdown_times[steps.flights]
    for start, stop in times.searchsorted(flights).T.tolist():
        if start < 3 or stop > len(mass) - 3:
            continue  # cut short by the window, whose margins are thrown away
        ticks = slice(start - 1, stop + 1)
        goals = paw[ticks]
        ball, floor, u = goals.ball.values, goals.floor, evenly(0, 1, stop - start + 2)
        _hang(keys, limb, mass[ticks], facing[ticks], goals.air, ball)
        before, after = float(floor[0]), float(floor[-1])
        under = _floor(terrain, ball[:, ::2], facing[ticks, 0], u, before, after)
        np.minimum(under, np.maximum(mass[ticks, 1] - _LEAST_DROP, min(before, after)), out=floor)
        goals.lift = 0.0
        # Hind legs trail straight; front paws fold as in any other swing.
        if not is_front(leg):
            goals.curl = 0.0
        elif hoofed and body.solver_rig.bends[leg] < 0:  # any other is folded by its IK
            folding, opening = ease(u, *_TUCKED[:2]), ease(u, *_TUCKED[2:])
            goals.curl = (goals.curl + folding * (_TUCK - goals.curl)) * (1 - opening)


def _floor(
    terrain: Terrain, plan: Floats, heading: Floats, u: Floats, before: float, after: float
) -> Floats:
    """A smooth height that clears every edge under a flight, from one print's to the next."""
    under = np.full(len(plan), min(before, after))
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


@cache
def _keyframes(leg: int, hoofed: bool) -> _Keys:
    own = (_HOOFED_KEYFRAMES if hoofed else _KEYFRAMES)[girdle_of(leg)]
    shares, angles, extents = np.add(own, _RIGHT_OFFSET * is_right(leg)).T
    spline = CubicSpline([0.0, *shares, 1.0], np.eye(len(shares) + 2), bc_type="clamped")
    places = np.column_stack([-np.cos(angles), np.sin(angles)]) * extents[:, None]
    return _Keys(spline.x, places, np.ascontiguousarray(spline.c))


@strided("ball")
def _hang(
    keys: _Keys, limb: Vector, mass: Floats, facing: Floats, air: Floats, ball: Floats
) -> None:
    """Move a paw through one flight, from its first place to its last.

    `limb` is how far left of its girdle the leg starts, its length, and its longest near the
    ground. Its path is (left, up, forward) of the girdle, in the body's frame.
    """
    (socket, reach, longest), ticks, span = limb, len(ball) - 1, 0
    first, leaving = _end(vector_at(ball[0], 0), mass, facing, ticks)
    last, arriving = _end(vector_at(ball[ticks], 0), mass[::-1], facing[::-1], ticks)
    flown = sub(vector_at(mass[ticks], 0), vector_at(mass[1], 0))
    # Legs stretch fore and aft only as far as the jump goes; in one on the spot they hang.
    splay = min(1.0, _LEAST_SPLAY + length((flown[0], 0.0, flown[2])) / _SPLAY_DISTANCE)
    top = socket, 0.0, 0.0
    began, ended = length(sub(first, top)), length(sub(last, top))
    for tick in range(ticks + 1):
        u = tick / ticks
        while u > keys.shares[span + 1]:
            span += 1
        path = scaled(leaving, carry_on(u, length(leaving), _OVERSHOOT))
        path = add_scaled(path, arriving, carry_on(1 - u, length(arriving), _OVERSHOOT))
        for key in range(len(keys.shares)):
            place, weight = first if key == 0 else last, 0.0
            if 0 < key <= len(keys.places):
                up = splay * keys.places[key - 1, 0] + (1 - splay) * _HANGING
                left = first[0] + keys.shares[key] * (last[0] - first[0])
                place = left, reach * up, reach * splay * keys.places[key - 1, 1]
            for power in range(4):
                weight = weight * (u - keys.shares[span]) + keys.spline[power, span, key]
            path = add_scaled(path, place, weight)

        # Ease a leg to its full length as it leaves the ground, where it would snap straight.
        line, soft = sub(path, top), max(began + u * (ended - began), _SOFT_FROM * reach)
        over = length(line) - soft
        if over > 0:
            slack = max(longest - soft, _SPARE) + _AIR_SPARE * air[tick]
            path = add_scaled(path, line, (slack * math.tanh(over / slack) - over) / length(line))
        y, level = in_plan(path[1], path[2], sincos(facing[tick, 1]))
        x, z = in_plan(path[0], level, sincos(facing[tick, 0]))
        put_vector(ball[tick], (mass[tick, 0] + x, mass[tick, 1] + y, mass[tick, 2] + z))


@routine
def _end(point: Vector, mass: Floats, facing: Floats, ticks: int) -> tuple[Vector, Vector]:
    """A point as the body sees it in its first row, and how far that would drift in some ticks."""
    at = beyond = 0.0, 0.0, 0.0
    for row in range(2):
        x, y, z = sub(point, vector_at(mass[row], 0))
        left, level = in_plan(x, z, sincos(-facing[row, 0]))
        up, forward = in_plan(y, level, sincos(-facing[row, 1]))
        at, beyond = beyond, (left, up, forward)
    return at, scaled(sub(beyond, at), float(ticks))
