"""Where each paw stands."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from purrform.body.model import BodyModel
from purrform.geometry.arrays import Bools, Floats
from purrform.geometry.curves import ahead, lengths, lookup, turned
from purrform.geometry.filters import ease
from purrform.locomotion.chunks import TICK, TICKS_PER_UNIT
from purrform.locomotion.footsteps.gait_selection import Blend
from purrform.locomotion.footsteps.schedule import Swings
from purrform.locomotion.trajectory.avoidance import STEP_UP
from purrform.locomotion.trajectory.root import Route
from purrform.solver.legs import FRONT, girdle_of, side_of
from purrform.stage.terrain import Terrain

LEAN = 0.65  # share of a turn's pull that is met by leaning; balance does the rest
TREAD = 5.0  # no ground further than this from a girdle bears on its prints
_STRETCH = 0.68  # furthest that a girdle gets from the spot over a planted paw
_BRACE = 0.46  # and that it is as it leaves for a jump, or lands from one
_TOE_OUT = (0.09, 0.03)  # radians, hind and front
# Heel, toe, left and right edge of a paw, and places to try when they are not on one surface.
_OUTLINE = np.array([(0, -0.09), (0, 0.16), (0.08, 0.03), (-0.08, 0.03)])
_ELBOW_ROOM = np.array(
    [(0, -0.24), (0, 0.34), (0.16, 0.1), (-0.16, 0.1)]
)  # to lift off past a step
_NUDGES = np.mgrid[-0.48:0.5:0.06, -0.96:1:0.06].reshape(2, -1).T
_NUDGES = _NUDGES[np.argsort(lengths(_NUDGES), kind="stable")]


@dataclass(frozen=True, eq=False)
class Steps:
    """One leg's swings, and the print of each stance: stance `k` comes before swing `k`."""

    liftoff_times: Floats
    touchdown_times: Floats
    flights: Bools
    points: Floats  # (stances, 2), under the ball of the paw
    heights: Floats
    ypr: Floats  # (stances, 3): yaw, pitch and roll of the flat paw
    travel: Floats  # how far the girdle has come when it is over each print


def footprints(
    body: BodyModel, route: Route, blend: Blend, terrain: Terrain, schedule: Sequence[Swings]
) -> tuple[Steps, ...]:
    """Each leg's steps."""
    return tuple(
        _steps(body, route, blend, terrain, leg, schedule[(leg + 2) % 4], swings)
        for leg, swings in enumerate(schedule)
    )


def _steps(
    body: BodyModel,
    route: Route,
    blend: Blend,
    terrain: Terrain,
    leg: int,
    partner: Swings,
    swings: Swings,
) -> Steps:
    """Put each print where its girdle will be halfway through the stance, or where it stands."""
    girdle, side = girdle_of(leg), side_of(leg)
    travel = route.travel[:, girdle]
    downs = np.concatenate([[0.0], swings.touchdown_times])
    ups = np.concatenate([swings.liftoff_times, [route.duration]])
    halfway = (lookup(travel, downs * TICKS_PER_UNIT) + lookup(travel, ups * TICKS_PER_UNIT)) / 2
    # Beside a jump the legs are already stretched, and cannot reach far as well.
    brace, stretch = body.limbs.sweep * _BRACE, body.limbs.sweep**0.7 * _STRETCH
    flown = np.flatnonzero(swings.flights)
    push = brace * (
        1 - 3 * body.limbs.missing_slack[girdle]
    )  # a straight leg pushes from underneath
    halfway[flown] = np.maximum(halfway[flown], lookup(travel, ups[flown] * TICKS_PER_UNIT) - push)
    landed = lookup(travel, downs[flown + 1] * TICKS_PER_UNIT)
    brace *= body.limbs.crouch_range[girdle] ** 0.5  # a low elbow would come down behind its paw
    halfway[flown + 1] = np.minimum(halfway[flown + 1], landed + brace)
    ticks: Floats = np.clip(_tick_of(travel, halfway), downs * TICKS_PER_UNIT, ups * TICKS_PER_UNIT)
    standing = np.zeros(len(ticks), bool)
    resting = np.maximum(route.stands.mean(axis=1), route.stands[:, 1] - 1.5)
    rests = np.searchsorted(swings.touchdown_times, resting)
    ticks[rests], standing[rests] = resting * TICKS_PER_UNIT, True
    over = lookup(travel, ticks)
    followed = np.searchsorted(partner.touchdown_times, np.array([downs, ticks * TICK]))
    last_of_pair = followed[0] == followed[1]

    heading = lookup(route.girdle_headings[:, girdle], ticks)
    now = Blend(blend.gaits, lookup(blend.shares, ticks))
    place = _place(body, route, now, ticks, leg, standing, last_of_pair)
    points = lookup(route.girdles[:, girdle], ticks) + turned(place, heading)
    yaws = heading + side * _TOE_OUT[girdle]
    heights = pitch = roll = np.zeros_like(yaws)
    if not terrain.is_bare(points, TREAD + body.span):
        _find_footing(
            terrain, points, heading, yaws, standing, terrain.height(lookup(route.middle, ticks))
        )
        heights, pitch, roll, _ = surface(terrain, points, yaws)
    attitudes = np.column_stack([yaws, pitch, roll])

    # Whatever the schedule said, a paw leaves before its leg runs out, and lands within reach.
    # It runs out sooner from the lower of two prints.
    climb = np.where(swings.flights, 0.0, np.clip(0.5 * np.diff(heights), -0.25, 0.25))
    last = _tick_of(travel, over[:-1] + stretch - np.maximum(climb, 0)) * TICK
    first = _tick_of(travel, over[1:] - stretch - np.minimum(climb, 0)) * TICK
    lifts = np.minimum(swings.liftoff_times, np.maximum(last, ticks[:-1] * TICK))
    lands = np.maximum(swings.touchdown_times, np.minimum(first, ticks[1:] * TICK))
    return Steps(lifts, lands, swings.flights, points, heights, attitudes, over)


def _find_footing(
    terrain: Terrain, points: Floats, heading: Floats, yaws: Floats, standing: Bools, level: Floats
) -> None:
    """Move some prints to suit the ground. `level` is its height under the body at each."""
    # On a slope the downhill end of a stance is the far one, so prints move uphill to even it out.
    along = 0.5 * ahead(heading)
    front, back = terrain.height(points + along), terrain.height(points - along)
    even = np.abs(front + back - 2 * terrain.height(points)) < 0.02
    points += np.where(even & ~standing, np.clip(front - back, -0.4, 0.4), 0.0)[:, None] * along
    for stance in np.flatnonzero(~is_sound(terrain, points, yaws, level)):
        tries = points[stance] + turned(_NUDGES, yaws[stance])
        points[stance] = tries[is_sound(terrain, tries, yaws[stance], level[stance]).argmax()]


def _tick_of(travel: Floats, distance: Floats) -> Floats:
    """The fractional tick at which a running total reaches some distances."""
    after = travel[1:-1].searchsorted(distance) + 1
    step = np.maximum(travel[after] - travel[after - 1], 1e-12)
    return np.asarray(after - ((travel[after] - distance) / step).clip(0, 1), float)


def _place(
    body: BodyModel,
    route: Route,
    blend: Blend,
    ticks: Floats,
    leg: int,
    standing: Bools,
    last_of_pair: Bools,
) -> Floats:
    """Each print as (left, forward) of its girdle."""
    girdle, side = girdle_of(leg), side_of(leg)
    velocity = lookup(route.girdle_velocities[:, girdle], ticks)
    speed = lengths(velocity)
    moving = np.where(standing, 0.0, ease(speed, 0.0, 0.25))
    left, forward = body.stance[leg]
    track = abs(left) + moving * (blend.of("track")[:, girdle] - abs(left))
    forward = forward + moving * blend.of("lead")[:, girdle]
    # Only a toy stops with its paws exactly side by side: the later of a pair lands a bit short.
    forward[1:] -= 0.07 * body.limbs.sweep * (standing[1:] & last_of_pair[1:])

    # Stepping sideways, the paws spread, and the outer one crosses well ahead of the inner one.
    sidling = np.where(standing, 0.0, velocity[:, 0] / (speed + 0.03))
    sidling = np.sign(sidling) * ease(np.abs(sidling), 0.08, 0.6)
    track += np.abs(sidling) * np.maximum(
        0.0, (0.15 if girdle == FRONT else 0.2) * body.limbs.paw**0.5 - track
    )
    forward = forward - side * sidling * (0.17 if girdle == FRONT else 0.08)

    pull = lookup(route.acceleration, ticks) * np.where(standing, 0.0, 1.0)[:, None]
    brace = np.clip(pull * [LEAN, 0.25], [-0.4, -0.1], [0.4, 0.1])
    return np.asarray(np.column_stack([side * track, forward]) - brace)


def surface(
    terrain: Terrain, points: Floats, yaws: Floats
) -> tuple[Floats, Floats, Floats, Floats]:
    """Height, pitch and roll of a paw laid on the ground, and the largest drop across it."""
    yaws = np.broadcast_to(yaws, len(points))
    under = terrain.height(points[:, None] + turned(_OUTLINE, yaws[:, None]))
    forward = (under[:, 1] - under[:, 0]) / (_OUTLINE[1, 1] - _OUTLINE[0, 1])
    left = (under[:, 2] - under[:, 3]) / (_OUTLINE[2, 0] - _OUTLINE[3, 0])
    lifted = under - left[:, None] * _OUTLINE[:, 0] - forward[:, None] * _OUTLINE[:, 1]
    heights = np.maximum(lifted.max(axis=1), terrain.height(points))
    pitch = -np.arctan(forward)
    return heights, pitch, np.arctan(left * np.cos(pitch)), heights - lifted.min(axis=1)


def is_sound(terrain: Terrain, points: Floats, yaws: Floats, level: Floats) -> Bools:
    """Whether paws lie on one flat surface, clear of walls and near the body's own level."""
    heights, pitch, roll, gap = surface(terrain, points, yaws)
    yaws = np.broadcast_to(yaws, len(points))
    plane = heights[:, None] + np.tan(np.column_stack([roll, -pitch])) @ _ELBOW_ROOM.T
    wall = (terrain.height(points[:, None] + turned(_ELBOW_ROOM, yaws[:, None])) - plane).max(
        axis=1
    ) > 0.1
    sound: Bools = (gap < 0.003) & ~wall & (np.abs(heights - level) < STEP_UP + 0.25)
    return sound
