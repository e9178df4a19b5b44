"""Foot locking: each paw gets one fixed print for the whole of a stance, so it cannot slide.

A print lies where the paw's girdle will be at mid-stance, moved to the nearest sound footing. The
stance is then shortened, if need be, so that the leg can reach the print throughout.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from purrform.body.model import BodyModel
from purrform.geometry.arrays import Bools, Floats
from purrform.geometry.curves import ahead, lengths, lookup, turned
from purrform.geometry.filters import ease
from purrform.locomotion.chunks import TICK, TICKS_PER_UNIT
from purrform.locomotion.footsteps.clip_steps import clip_reach, print_offsets
from purrform.locomotion.footsteps.footholds import (
    OFF_LEVEL,
    STANDING_STIFFNESS,
    Footing,
    Wishes,
    outline_of,
    storey,
    uphill,
)
from purrform.locomotion.footsteps.gait_selection import Blend
from purrform.locomotion.footsteps.high_steps import paired, shared_treads, together
from purrform.locomotion.footsteps.schedule import Swings
from purrform.locomotion.trajectory.relief import Relief
from purrform.locomotion.trajectory.root import Route
from purrform.solver.legs import FRONT, HIND, LF, LH, RF, RH, girdle_of, side_of
from purrform.stage.terrain import Terrain

LEAN = 0.65  # the share of a turn's pull that is met by leaning; balance does the rest
_STANDING = 1.5  # time units before leaving a stand at which its prints are taken
_MOVING, _CREEPING = 0.25, 0.03  # speeds: for the gait's own track in full, and next to none
_SIDLING = (0.08, 0.6)  # sideways shares of the speed between which steps become sidesteps
_TOE_OUT = (0.09, 0.03)  # radians, by girdle
_REACH_POWER, _STRAIGHT_PUSH = 0.7, 3  # how reach grows with sweep, and falls with missing slack
_CLIMB_SHARE = 0.5  # of the rise between two prints, that is lost from the reach of the lower
_ON_STAIRS, _LEVEL_TREAD = 0.5, 0.1  # of `Relief.stepped`; radians that a tread may slope
# The rest are hip heights, for a cat.
_NEARBY = 5.0  # no ground further than this from a girdle bears on its prints
_REACH, _JUMP_REACH = 0.68, 0.46  # from a girdle to over its planted paw: at most, and at a jump
_MOST_CLIMB, _SHORT_STEP = 0.42, 0.07  # reach lost to a rise; the last paw of a pair stops short
_SIDLE_TRACK, _SIDLE_CROSS = (0.2, 0.15), (0.08, 0.17)  # by girdle: half the spread, and the lead
_BRACING, _MOST_BRACE = np.array([LEAN, 0.25]), np.array([0.4, 0.1])  # left and forward, for 1 g
_TREADS = np.array([-0.4, 0.0, 0.4])  # ahead of a print, where treads are looked for
_FURTHEST, _SAME_TREAD = 1.0, 0.1  # from the trunk's middle to those; heights that count as one


@dataclass(frozen=True, eq=False)
class Steps:
    """One leg's swings, and the print of each stance: stance `k` comes before swing `k`."""

    liftoff_times: Floats
    touchdown_times: Floats
    flights: Bools
    points: Floats  # (stances, 2), under the ball of the paw
    heights: Floats
    ypr: Floats  # (stances, 3): yaw, pitch and roll of the flat paw
    covered: Floats  # how far the girdle has come when it is over each print


def footprints(
    body: BodyModel, route: Route, blend: Blend, terrain: Terrain, schedule: Sequence[Swings]
) -> tuple[Steps, ...]:
    """Each leg's steps."""
    found = [_steps(body, route, blend, terrain, schedule, leg) for leg in range(4)]
    steps = tuple(own for own, _ in found)
    if not route.relief.stepped.any():
        return steps
    steps = tuple(_in_pairs(Footing(body, terrain), route, steps, [own for _, own in found]))
    # The treads are now known, and on high ones they decide the timing.
    retimed = [
        paired(
            route,
            swings,
            own.heights,
            own.heights - np.interp(own.covered, other.covered, other.heights),
        )
        for swings, own, other in zip(schedule, steps, steps[2:] + steps[:2], strict=True)
    ]
    steps = tuple(_steps(body, route, blend, terrain, retimed, n, steps[n])[0] for n in range(4))
    (lh, rh), (lf, rf) = (_together(*steps[girdle::2]) for girdle in (HIND, FRONT))
    return lh, lf, rh, rf


def _in_pairs(
    footing: Footing, route: Route, steps: Sequence[Steps], wishes: Sequence[Wishes | None]
) -> list[Steps]:
    """The steps, with heights at which the two paws of a girdle take each high riser together."""
    mended = list(steps)
    for legs in ((LH, RH), (LF, RF)):
        left, right = (wishes[leg] for leg in legs)
        if left is None or right is None:
            continue
        pair = [steps[leg] for leg in legs]
        heights = shared_treads(
            footing,
            legs,
            (left, right),
            [_swings(s) for s in pair],
            [s.heights for s in pair],
            _resting(route),
        )
        for leg, own in zip(legs, heights, strict=True):
            mended[leg] = replace(steps[leg], heights=own)
    return mended


def _swings(steps: Steps) -> Swings:
    return Swings(steps.liftoff_times, steps.touchdown_times, steps.flights)


def _resting(route: Route) -> Floats:
    """The time in each stand at which its prints are taken."""
    return np.asarray(np.maximum(route.stands.mean(axis=1), route.stands[:, 1] - _STANDING))


def _together(left: Steps, right: Steps) -> list[Steps]:
    found = together((_swings(left), _swings(right)), (left.heights, right.heights))
    return [
        replace(own, liftoff_times=swings.liftoff_times, touchdown_times=swings.touchdown_times)
        for own, swings in zip((left, right), found, strict=True)
    ]


def _steps(
    body: BodyModel,
    route: Route,
    blend: Blend,
    terrain: Terrain,
    every: Sequence[Swings],
    leg: int,
    kept: Steps | None = None,
) -> tuple[Steps, Wishes | None]:
    """Put each print where its girdle will be halfway through the stance, or where it stands.

    On stairs, prints stay on the treads of any steps that are `kept`. On bare ground there are
    no wishes, since every print lies where the gait would have it.
    """
    girdle, limbs, swings, partner = girdle_of(leg), body.limbs, every[leg], every[(leg + 2) % 4]
    covered, flown = route.covered[:, girdle], np.flatnonzero(swings.flights)
    downs = np.concatenate([[0.0], swings.touchdown_times])
    bounds = np.array([downs, np.append(swings.liftoff_times, route.duration)]) * TICKS_PER_UNIT
    landed, lifted = lookup(covered, bounds)
    halfway = (landed + lifted) / 2
    # Beside a jump the legs are already stretched, and cannot reach far as well. A straight leg
    # pushes from underneath, and a low elbow would come down behind its paw.
    push = limbs.sweep * _JUMP_REACH * (1 - _STRAIGHT_PUSH * limbs.missing_slack[girdle])
    brace = limbs.sweep * _JUMP_REACH * limbs.crouch_range[girdle] ** 0.5
    halfway[flown] = np.maximum(halfway[flown], lifted[flown] - push)
    halfway[flown + 1] = np.minimum(halfway[flown + 1], landed[flown + 1] + brace)
    ticks: Floats = _tick_of(covered, halfway).clip(bounds[0], bounds[1])
    standing = np.zeros(len(ticks), bool)
    resting = _resting(route)
    rests = np.searchsorted(swings.touchdown_times, resting)
    ticks[rests], standing[rests] = resting * TICKS_PER_UNIT, True
    before, after = np.searchsorted(partner.touchdown_times, np.array([downs, ticks * TICK]))

    heading = lookup(route.girdle_headings[:, girdle], ticks)
    now = Blend(blend.gaits, lookup(blend.shares, ticks))
    place = _place(body, route, now, ticks, leg, standing, last_of_pair=before == after)
    points: Floats = lookup(route.girdles[:, girdle], ticks) + turned(place, heading)
    yaws = heading + side_of(leg) * _TOE_OUT[girdle]
    heights = pitch = roll = np.zeros_like(yaws)
    wishes = None
    if not terrain.is_bare(points, _NEARBY + body.span):
        footing = Footing(body, terrain)
        wishes = _wishes(footing, route, leg, ticks, points, yaws, standing, kept)
        points, (heights, pitch, roll, _) = footing.choose(leg, wishes)

    # Whatever the schedule said, a paw leaves before it is out of reach, and lands within reach.
    over, reach = lookup(covered, ticks), np.full(len(ticks), limbs.sweep**_REACH_POWER * _REACH)
    if now.clips:
        reach = np.maximum(reach, clip_reach(now, leg) * (1 - lookup(route.relief.stepped, ticks)))
    climb = (_CLIMB_SHARE * np.diff(heights)).clip(-_MOST_CLIMB, _MOST_CLIMB) * ~swings.flights
    last = _tick_of(covered, over[:-1] + reach[:-1] - np.maximum(climb, 0)) * TICK
    first = _tick_of(covered, over[1:] - reach[1:] - np.minimum(climb, 0)) * TICK
    lifts = np.minimum(swings.liftoff_times, np.maximum(last, ticks[:-1] * TICK))
    lands = np.maximum(swings.touchdown_times, np.minimum(first, ticks[1:] * TICK))
    ypr = np.column_stack([yaws, pitch, roll])
    return Steps(lifts, lands, swings.flights, points, heights, ypr, over), wishes


def _tick_of(covered: Floats, distance: Floats) -> Floats:
    """The fractional tick at which a running total reaches some distances."""
    after = covered[1:-1].searchsorted(distance) + 1
    step = np.maximum(covered[after] - covered[after - 1], 1e-12)
    return np.asarray(after - ((covered[after] - distance) / step).clip(0, 1), float)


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
    moving = np.where(standing, 0.0, ease(speed, 0.0, _MOVING))
    left, forward = body.stance[leg]
    track = abs(left) + moving * (blend.of("track")[:, girdle] - abs(left))
    forward = forward + moving * blend.of("lead")[:, girdle]
    # Paws that stop exactly side by side look mechanical, so the later of a pair lands short.
    forward[1:] -= _SHORT_STEP * body.limbs.sweep * (standing[1:] & last_of_pair[1:])

    # Stepping sideways, the paws spread, and the outer one crosses well ahead of the inner one.
    sidling = np.where(standing, 0.0, velocity[:, 0] / (speed + _CREEPING))
    sidling = np.sign(sidling) * ease(np.abs(sidling), *_SIDLING)
    track += np.abs(sidling) * np.maximum(0.0, _SIDLE_TRACK[girdle] * body.limbs.paw**0.5 - track)
    forward = forward - side * sidling * _SIDLE_CROSS[girdle]

    pull = lookup(route.acceleration, ticks) * np.where(standing, 0.0, 1.0)[:, None]
    brace = np.clip(pull * _BRACING, -_MOST_BRACE, _MOST_BRACE)
    if blend.clips:
        brace -= print_offsets(body, blend, leg, np.where(standing, 0.0, speed))
    return np.asarray(np.column_stack([side * track, forward]) - brace)


def _wishes(
    footing: Footing,
    route: Route,
    leg: int,
    ticks: Floats,
    points: Floats,
    yaws: Floats,
    standing: Bools,
    kept: Steps | None,
) -> Wishes:
    """Suit the prints of some ticks to the slope, and say at what heights they may lie."""
    girdle, relief = girdle_of(leg), Relief(lookup(route.relief.values, ticks))
    way = ahead(lookup(route.girdle_headings[:, girdle], ticks))
    share = np.where(standing, relief.stepped, 1.0)
    points = points + (uphill(footing.body, girdle, relief.grade) * share)[:, None] * way
    # A paw keeps to the trunk's level, or on stairs to one of the treads under its girdle.
    middle, on_stairs = route.level[np.rint(ticks).astype(int), None], relief.stepped > _ON_STAIRS
    level = np.where(on_stairs, storey(route, girdle, ticks), middle[:, 0] + np.abs(relief.grade))
    under = points[:, None] + _TREADS[:, None] * way[:, None]
    under -= (side_of(leg) * footing.body.stance[girdle, 0] * way[:, ::-1] * (1, -1))[:, None]
    treads = footing.terrain.height(under, level[:, None])
    most = footing.body.species.jump.step * on_stairs + _FURTHEST * np.abs(relief.grade)
    treads = np.where(np.abs(treads - middle) <= most[:, None], treads, middle)
    meant = np.column_stack([treads.min(axis=1) - OFF_LEVEL, treads.max(axis=1) + OFF_LEVEL])
    if kept is not None:
        is_kept = on_stairs & (np.abs(kept.ypr[:, 1]) < _LEVEL_TREAD)
        meant[is_kept] = kept.heights[is_kept, None] + (-_SAME_TREAD, _SAME_TREAD)
    stiffness = np.where(standing & on_stairs, STANDING_STIFFNESS, 1.0)
    overhangs = (relief.going > 0) & (relief.going < np.ptp(outline_of(footing.body, leg)[:, 1]))
    return Wishes(points, yaws, level, meant, on_stairs, overhangs, stiffness)
