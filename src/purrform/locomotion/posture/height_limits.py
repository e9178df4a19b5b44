"""How high and how low the trunk may go: to keep paws in reach and the belly off the ground.

The reach margin tells the solver how far acting may still move the trunk. A leg's slack changes
with every step, and a margin that followed it would make the body surge. So each margin is the
worst case over about a stride.
"""

import math

import numpy as np

from purrform.body.model import BodyModel
from purrform.geometry.arrays import Bools, Floats
from purrform.geometry.curves import ahead, sines_and_cosines
from purrform.geometry.filters import ease, envelope
from purrform.geometry.vec_quat import clipped, in_plan, sincos, vector_at
from purrform.locomotion.chunks import TICKS_PER_UNIT
from purrform.locomotion.posture.trunk import Trunk
from purrform.runtime.jit import strided
from purrform.solver.channels import Goals, LegGoals, ReachMargin
from purrform.solver.leg_ik import PLANTED_REACH
from purrform.solver.leg_missing_joints import SLIDE
from purrform.solver.legs import FRONT, HIND, LEFT_LEGS, RIGHT_LEGS, girdle_of
from purrform.stage.terrain import Terrain

_BELLY_RADIUS, _REACH_RADIUS, _STRIDE = 0.6, 0.5, 2.2  # time units over which each limit is eased
_STAIR_RADIUS = 1.4  # the same on stairs, where the trunk would otherwise rock with every step
MARGIN = 5 * TICKS_PER_UNIT  # ticks that bear on a row of reach margins
_HOLLOW, _OVERHANG = 0.3, 0.65  # spans by which a full arch lowers the middle, and beyond the ends
_LOWEST = np.array([0.58, 0.62])  # shares of their standing heights that the girdles may sink to
_STEADILY = 0.7  # the share of their lowering that is held from one stair to the next
_LEG_ROOM = 0.55  # the share of its standing height that a girdle keeps above its paws on stairs
_MOST_FOLD = 0.55  # the share of its length by which a leg may be shorter than when it stands
_SLIDING_FOLD = 0.15  # added to that where its top slides out of the way
_ASTRIDE, _ROOM_RADIUS = (0.12, 0.3), 0.2  # hip heights between paws for that to hold; time units
_PLANTED = 0.02  # a paw with less `air` than this is on the ground
_LEAST_SQUARE = (0.25, 0.21)  # a girdle's least squared height over a paw: in hip heights, in legs
_BELLY_CLEAR, _MOST_CORRECTION = 0.05, 0.5  # hip heights
_KEEL_GAP = 0.08  # hip heights: half the way from one point of the underside to the next
_MOST_RISE, _MOST_SINK = 0.2, 0.5  # hip heights: the widest reach margins
_TWO_LEGS = 2.2  # hip heights: turns a difference of a leg's squared lengths into a height


def keep_off_the_ground(body: BodyModel, trunk: Trunk) -> None:
    """Raise each girdle, smoothly, wherever a low belly, breast or rump would scrape."""
    along, under = body.proportions.keel.T
    if body.neckless:
        chin = body.solver_rig.rest[body.solver_rig.head, 1] + body.proportions.face[:, 0].min()
        along, under = np.append(along, 1 + body.neck_ahead / body.span), np.append(under, chin)
    between = along.clip(0, 1)
    shares = np.array([1 - along, along])
    # A hollow back lowers its middle, and a round one whatever overhangs its ends.
    hollow = body.span * _HOLLOW * between * (1 - between)
    overhang = body.span * _OVERHANG * np.abs(along - between)
    posture = [*(trunk.support_height - trunk.heights).T, (-trunk.arch).clip(0), trunk.arch.clip(0)]
    sunk = np.array([*shares, hollow, overhang]).T @ np.array(posture)
    sunk += (min(_BELLY_CLEAR, body.proportions.belly / 2) - under + body.heights @ shares)[:, None]
    if sunk.max() > 0:
        needed = [(sunk * (2 * share[:, None]).clip(0, 1)).max(axis=0) for share in shares]
        raised = np.column_stack(needed).clip(0, _MOST_CORRECTION)
        trunk.heights += envelope(raised, _BELLY_RADIUS * TICKS_PER_UNIT)


def keep_off_the_stairs(
    body: BodyModel, terrain: Terrain, trunk: Trunk, legs: LegGoals, stepped: Floats
) -> None:
    """Raise each girdle, smoothly, wherever the underside would meet the edge of a step.

    It also rises to leave room for a leg whose paw is on a higher step, or on its way to one.
    """
    if not len(ticks := np.flatnonzero(stepped)):
        return
    along, under = body.proportions.keel.T
    shares, masses = np.array([1 - along, along]), trunk.masses[ticks]
    points = np.einsum("tgc,gk->tkc", masses, shares)
    sin, cos = sines_and_cosines(
        trunk.tilt[ticks] - math.atan2(np.diff(body.heights)[0], body.span)
    )
    depth, way = body.heights @ shares - under, ahead(trunk.heading[ticks])[:, None]
    plan = points[..., ::2] + np.outer(sin, depth)[..., None] * way
    level = trunk.support_height[ticks].max(axis=1)[:, None]
    ground = terrain.height(np.array([plan + _KEEL_GAP * way, plan - _KEEL_GAP * way]), level)
    ground[ground > level + body.species.jump.step] = -np.inf  # a wall is the route's concern
    sunk = (ground.max(axis=0) + _BELLY_CLEAR - points[..., 1] + np.outer(cos, depth)).clip(0)
    raised = np.zeros(trunk.heights.shape)
    raised[ticks] = (sunk[:, None] * (2 * shares).clip(0, 1)).max(axis=2)
    floors = np.maximum(legs.floor[ticks, LEFT_LEGS], legs.floor[ticks, RIGHT_LEGS])
    raised[ticks] = np.maximum(raised[ticks], floors + _LEG_ROOM * body.heights - masses[..., 1])
    raised = raised.clip(0, _MOST_CORRECTION) * stepped[:, None]
    trunk.lower(-envelope(raised, _STAIR_RADIUS * TICKS_PER_UNIT))


def settle_on_stairs(
    body: BodyModel, trunk: Trunk, legs: LegGoals, down: Bools, stepped: Floats
) -> None:
    """Hold each girdle low from one stair to the next, so that it need not dip for each."""
    if stepped.any():
        excess = _excess(body, trunk, legs, down, np.zeros(trunk.heights.shape, order="F"))
        excess *= _STEADILY * stepped[:, None]
        trunk.lower(envelope(excess, _STAIR_RADIUS * TICKS_PER_UNIT))


def keep_in_reach(
    body: BodyModel, trunk: Trunk, legs: LegGoals, down: Bools, shift: Floats
) -> None:
    """Lower each girdle, smoothly, wherever a planted leg would otherwise overextend.

    `down` is (ticks, 4), and `shift` moves the trunk in plan.
    """
    for _ in range(2):  # lowering one end tilts the trunk, which moves the other
        if not (excess := _excess(body, trunk, legs, down, shift)).any():
            break
        trunk.lower(envelope(excess, _REACH_RADIUS * TICKS_PER_UNIT))
    _leave_room(body, trunk, legs)


def _leave_room(body: BodyModel, trunk: Trunk, legs: LegGoals) -> None:
    """Never let a girdle down onto a paw that is up on a step, for the sake of the other's reach.

    The lower paw falls a little short instead, as it leaves or lands. A leg that was folded flat
    would whip round.
    """
    left, right = legs.floor[:, LEFT_LEGS], legs.floor[:, RIGHT_LEGS]
    if (apart := np.abs(left - right)).max() <= _ASTRIDE[0]:
        return
    fold = (_MOST_FOLD + _SLIDING_FOLD * body.limbs.slides) * body.limbs.max_extension
    least = np.maximum(left, right) + (body.heights - fold)
    if (least <= trunk.masses[..., 1]).all():
        return
    share = ease(apart, *_ASTRIDE) * (1 - trunk.jumping[:, None])
    for _ in range(2):  # a steep trunk passes on only part of a rise at one end
        raised = share * (least - trunk.masses[..., 1]).clip(0, _MOST_CORRECTION)
        trunk.lower(-envelope(raised, _ROOM_RADIUS * TICKS_PER_UNIT))


def _excess(body: BodyModel, trunk: Trunk, legs: LegGoals, down: Bools, shift: Floats) -> Floats:
    """How much too high each girdle is for its planted legs, (ticks, 2)."""
    limbs, excess = body.limbs, np.zeros(trunk.heights.shape, order="F")
    longest = limbs.max_extension - limbs.socket_drop
    limits = np.column_stack([longest, 1 - SLIDE * limbs.slides, limbs.socket_drop])
    facings, rolls, balls = trunk.girdle_facings, trunk.girdle_rolls, legs.ball.values
    _overreach(body.sockets, limits, trunk.masses, shift, facings, rolls, balls, down, excess)
    return np.minimum(excess, _MOST_CORRECTION)


@strided("excess")
def _overreach(
    sockets: Floats,
    limits: Floats,
    masses: Floats,
    shift: Floats,
    facings: Floats,
    rolls: Floats,
    balls: Floats,
    down: Bools,
    excess: Floats,
) -> None:
    """How much too high each girdle is.

    A row of `limits` is a leg's length, the share of a paw's sweep that the leg itself spans, and
    how far below its girdle it starts.
    """
    for leg in range(4):
        girdle, socket = girdle_of(leg), sockets[leg]
        length, swept, drop = vector_at(limits[girdle], 0)
        least = min(_LEAST_SQUARE[0], _LEAST_SQUARE[1] * length * length)
        for tick in range(len(excess)):
            if down[tick, leg]:
                x = masses[tick, girdle, 0] + shift[tick, 0] - balls[tick, leg, 0]
                z = masses[tick, girdle, 2] + shift[tick, 1] - balls[tick, leg, 2]
                left, forward = in_plan(x, z, (-facings[0, girdle, tick], facings[1, girdle, tick]))
                left, forward = left + socket, forward * swept
                most = math.sqrt(max(length * length - left * left - forward * forward, least))
                top = masses[tick, girdle, 1] + socket * rolls[girdle, tick] - drop
                excess[tick, girdle] = max(excess[tick, girdle], top - balls[tick, leg, 1] - most)


def reach_margins(body: BodyModel, goals: Floats) -> Floats:
    """A row of `ReachMargin` for each row of goals."""
    longest = (PLANTED_REACH + body.solver_rig.straight) * body.reach
    lowest = body.heights * (1 - (1 - _LOWEST) * body.limbs.crouch_range)
    lack = np.empty((len(goals), ReachMargin.width), order="F")
    _worst_cases(goals, body.sockets, longest, lowest, lack)
    margin = np.abs(envelope(lack, _STRIDE * TICKS_PER_UNIT))
    ReachMargin(margin).still *= Goals(goals).mobility
    return margin


@strided("lack")
def _worst_cases(
    goals: Floats, sockets: Floats, longest: Floats, lowest: Floats, lack: Floats
) -> None:
    """The margin at each tick alone, with signs that make the worst case the greatest."""
    for tick in range(len(goals)):
        goal, row = Goals(goals[tick]), ReachMargin(lack[tick])
        row.rise, row.spread, row.still = -_MOST_RISE, 0.0, -1.0
        row.sink[HIND] = row.sink[FRONT] = -_MOST_SINK
        sin, cos = sincos(goal.root.heading)
        for leg in range(4):
            own, girdle = goal.legs[leg], girdle_of(leg)
            if own.air >= _PLANTED:
                row.still = 0.0
                continue
            mass, ball = goal.masses[girdle], own.ball
            x = mass.x + goal.balance.x + sockets[leg] * cos - ball.x
            z = mass.z + goal.balance.z - sockets[leg] * sin - ball.z
            apart, y = math.sqrt(x * x + z * z), mass.y - ball.y
            slack = (longest[leg] * longest[leg] - x * x - y * y - z * z) / _TWO_LEGS
            spare = mass.y - own.floor - lowest[girdle]
            row.rise, row.spread = clipped(-slack, row.rise, 0.0), max(apart, row.spread)
            row.sink[girdle] = clipped(-spare, row.sink[girdle], 0.0)
