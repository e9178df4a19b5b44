"""The paws in a jump, which hang from the body instead of swinging between prints."""

import math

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

_OVERSHOOT = 0.1  # how far a paw carries on as it leaves the ground, or reaches before it lands
_SPARE = 0.045  # how much longer than a planted leg one gets, while its paw is near the ground
# Paws in the air, hind then front: share of the swing, radians ahead of the body's own
# downward line, and share of the leg's length.
_PAW_KEYS = (
    ((0.2, -0.85, 0.95), (0.45, -0.98, 0.92), (0.76, 0.15, 0.58)),
    ((0.24, 0.05, 0.56), (0.48, 0.8, 0.6), (0.75, 1.08, 0.9)),
)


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
        travel = math.dist(mass[stop, ::2], mass[start, ::2])
        path = _path(leg, float(body.reach[leg]), travel, ends[0][0], ends[1][0], len(u))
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
        goals.floor = np.minimum(under, mass[ticks, 1] - 0.4)
        goals.lift = 0.0
        # Hind legs trail straight; front paws fold as in any other swing.
        if not is_front(leg):
            goals.curl = 0.0


def _within_reach(body: BodyModel, leg: int, path: Floats, air: Floats) -> Floats:
    """Ease a leg to its full length as it leaves the ground, where it would snap straight."""
    line, reach = path - (body.sockets[leg], 0.0, 0.0), body.reach[leg]
    distance = lengths(line)
    start = np.maximum(evenly(distance[0], distance[-1], len(path)), 0.8 * reach)
    room = np.maximum(body.limbs.max_extension[girdle_of(leg)] + _SPARE - start, _SPARE) + 0.3 * air
    over = np.maximum(distance - start, 0.0)
    return np.asarray(path - line * ((over - room * np.tanh(over / room)) / distance)[:, None])


def _floor(terrain: Terrain, plan: Floats, heading: Floats, before: float, after: float) -> Floats:
    """A smooth height that clears every edge under a flight, from one print's to the next."""
    inside, leaving, landing, clear = _shares(len(plan))
    under = np.full(len(plan), min(before, after))
    if min(before, after) < 0 or not terrain.is_bare(plan, 0.15):
        toe = turned(np.array([0.0, 0.15]), heading)
        under = np.maximum(
            np.maximum(terrain.height(plan + toe), terrain.height(plan - toe)), under
        )
        under += (envelope(under, 0.2 * TICKS_PER_UNIT) - under) * inside
    under += (before - under) * leaving + (after - under) * landing
    return np.asarray(under + 0.02 * clear)


def _shares(ticks: int) -> tuple[Floats, Floats, Floats, Floats]:
    """Through a flight: how far it is from its ends, at the first, at the last, and just clear."""
    u = evenly(0, 1, ticks)
    inside = np.minimum(u, 1 - u)
    return ease(inside, 0.0, 0.1), ease(u, 0.06, 0.0), ease(u, 0.94, 1.0), ease(inside, 0.0, 0.03)


def _into_body(offset: Floats, heading: float, tilt: float) -> Vector:
    x, y, z = offset.tolist()
    left, level = in_plan(x, z, (-math.sin(heading), math.cos(heading)))
    up, forward = in_plan(y, level, (-math.sin(tilt), math.cos(tilt)))
    return left, up, forward


def _paw_keys(leg: int) -> tuple[Floats, Floats, CubicSpline]:
    """Each key's share of the swing, its unit (up, forward), and the keys' weights through it."""
    shares, angles, extents = np.array(_PAW_KEYS[girdle_of(leg)]).T
    # Twinned legs look mechanical, so the right side runs a little late and tucks a little more.
    late = int(is_right(leg))
    shares, angles, extents = shares + 0.04 * late, angles - 0.16 * late, extents - 0.04 * late
    spline = CubicSpline([0.0, *shares, 1.0], np.eye(len(shares) + 2), bc_type="clamped")
    return shares, np.column_stack([-np.cos(angles), np.sin(angles)]) * extents[:, None], spline


_KEYS_BY_LEG = tuple(map(_paw_keys, range(4)))


def _path(
    leg: int, length: float, travel: float, first: Floats, last: Floats, ticks: int
) -> Floats:
    """A paw's path through a flight as (left, up, forward) of its girdle, in the body's frame."""
    shares, places, weights = _KEYS_BY_LEG[leg]
    # Legs stretch fore and aft only as far as the jump goes; in one on the spot they hang.
    stretch = min(1.0, 0.4 + travel / 3)
    places = stretch * places + (1 - stretch) * np.array([-0.74, 0.0])
    keys = np.empty((len(shares) + 2, 3))
    keys[0], keys[-1] = first, last
    keys[1:-1, 0], keys[1:-1, 1:] = first[0] + shares * (last[0] - first[0]), length * places
    return np.asarray(weights(evenly(0, 1, ticks)) @ keys)
