"""Standing and turning on stairs: where the legs have room, and how the flight lies under them.

Lengths are hip heights.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from purrform.body.bulk import bulk_of
from purrform.geometry.arrays import Bools, Floats, Ints
from purrform.geometry.curves import ahead, lengths, lookup, turned
from purrform.geometry.filters import ease, envelope, runs, smooth, spread
from purrform.locomotion.chunks import NODE, TICKS_PER_UNIT
from purrform.locomotion.footsteps.footholds import STANDING_STIFFNESS, Footing, move_cost, uphill
from purrform.locomotion.trajectory.clearance import BANK, room
from purrform.locomotion.trajectory.jump_arc import JumpArc
from purrform.locomotion.trajectory.path_filter import TURN_RADIUS, Line
from purrform.locomotion.trajectory.relief import GRADE_BLUR, LEAST_RISER, Relief, risers_of
from purrform.locomotion.trajectory.root import Route
from purrform.locomotion.trajectory.storeys import settle
from purrform.locomotion.trajectory.timing import SpeedProfile
from purrform.solver.legs import LEFT_LEGS, girdle_of

_NEARBY = 3.0  # of travel from a riser, within which the animal may be on the stairs
_PIVOTING, _LEAST_TURN = 0.5, 0.8  # a turn on the spot: its share of the effort, and its radians
_ALONG = np.linspace(-1.5, 1.5, 61)  # where the ground is looked at, ahead of the trunk's middle
_LOOK_UP = 0.8  # for each of those, so as to find an open tread
_AXES = np.array([np.pi / 2, 0.0])  # the headings of x and z
_EASING, _JUMP_BERTH = 2.5, 1.0  # over which a shift fades: on the way, and towards a jump
_SURVEYED, _SURVEY_BLUR = 1.2, 0.15  # from a turn or an end, where the line misleads; a blur

# A stand. Costs are on the scale of a foothold's.
_SHIFTS, _SHIFT_COST = np.linspace(-0.4, 0.4, 17), 9.0  # that are tried; for each hip height
_MOVES = np.linspace(-0.2, 0.2, 9)  # of its prints
_BELLY_ROOM, _BRUSH_COST = 0.15, 40.0  # wanted over a nosing; for each hip height less

# A turn.
_TURNING_ROOM, _MOST_SHIFT = 0.2, 1.0  # kept from the girdles to an edge; its furthest move
_DOWNHILL = 0.06  # from mid-tread, since the body may overhang an edge but not enter a riser
_ONWARDS = 0.2  # it takes the next tread if that starts within this much ahead
_SIDE_ON = 0.3  # the sine of a heading off the flight, from which it is held on its tread
_LEAD_IN, _TURN_MARGIN = 1.5, 0.4  # before it, where any stand is; beyond it, where it still counts


def with_room(footing: Footing, line: Line, arcs: Sequence[JumpArc], timing: SpeedProfile) -> Line:
    """Move each stand on stairs to where all the paws fit, and each turn to mid-tread."""
    risers, near = _stairs(line, arcs)
    if not len(risers):
        return line
    stands = np.rint(lookup(timing.places, timing.stands.mean(axis=1) * TICKS_PER_UNIT)).astype(int)
    shifts: dict[int, Floats] = {node: np.zeros(2) for node in stands.tolist()}
    for node in stands[near[stands]].tolist():
        shifts |= _off_walls(footing, line, {node: _stand_shift(footing, line, node)})
    stood = _eased(shifts, len(near))
    for first, stop in runs(_pivoting(line) & near).tolist():
        if line.turn(first * NODE, stop * NODE) > _LEAST_TURN:
            lead = stood[max(first - round(_LEAD_IN / NODE), 0)]
            held = _turn_shifts(footing, line, np.arange(first, stop), lead)
            shifts = _off_walls(footing, line, held) | shifts
    moves = _eased(shifts, len(near))
    for arc in arcs:
        beyond = np.abs(np.arange(len(near)) * NODE - np.mean(arc.zone)) - np.ptp(arc.zone) / 2
        moves *= ease(beyond, 0.0, _JUMP_BERTH)[:, None]
    points, levels = line.points + moves, line.levels.copy()
    for first, stop in runs(lengths(moves) > 0).tolist():
        own = slice(first, stop)
        levels[own] = settle(footing.terrain, bulk_of(footing.body), points[own], levels[own])
    return replace(line, points=points, levels=levels)


def surveyed(
    footing: Footing, route: Route, line: Line, arcs: Sequence[JumpArc], places: Floats
) -> Route:
    """Take a route's relief from the ground itself, where its line turns or ends on stairs.

    The body then reaches over steps that the line never crosses.
    """
    risers, near = _stairs(line, arcs)
    if not len(risers):
        return route
    pivots = _pivoting(line) & near
    unseen = pivots | line.idle
    unseen[[0, -1]] = True
    weights = envelope(spread(1.0 * (unseen & near), _SURVEYED / NODE / 2), _SURVEYED / NODE / 2)
    if not len(nodes := np.flatnonzero(weights)):
        return route
    profiles = _profiles(footing, line.points[nodes], line.headings[nodes], line.levels[nodes])
    grades, levels = np.zeros(len(near)), np.zeros((len(near), 2))
    grades[nodes] = _grades(profiles)
    levels[nodes] = profiles[:, _ALONG.searchsorted(np.array([-0.5, 0.5]) * footing.body.span)]
    share, relief = lookup(weights, places), Relief(route.relief.values.copy())
    relief.grade += lookup(smooth(weights * grades, _SURVEY_BLUR / NODE), places)
    relief.grade -= share * route.relief.grade
    relief.stepped = np.maximum(relief.stepped, share)
    relief.turning = lookup(envelope(1.0 * pivots, _TURN_MARGIN / NODE), places)
    seen = levels[np.rint(places).astype(int)]
    seen = np.where(share[:, None] > 0.5, seen, route.girdle_levels)
    return replace(route, relief=relief, girdle_levels=seen)


def _stairs(line: Line, arcs: Sequence[JumpArc]) -> tuple[Ints, Bools]:
    """The nodes at which risers are walked, and whether each node is near one."""
    risers = risers_of(line.levels, arcs)
    if not len(risers):
        return risers, np.zeros(len(line.levels), bool)
    travelled = np.append(0.0, line.efforts()[0].cumsum())
    ends = travelled[risers].searchsorted([travelled - _NEARBY, travelled + _NEARBY])
    return risers, ends[0] < ends[1]


def _pivoting(line: Line) -> Bools:
    """Whether each node is reached more by turning than by travel."""
    _, turn, effort = line.efforts()
    return np.append(False, TURN_RADIUS * turn > _PIVOTING * effort)


def _profiles(footing: Footing, points: Floats, headings: Floats, levels: Floats) -> Floats:
    """The ground `_ALONG` some headings. It is taken to run on level at a wall or a drop."""
    probes = points[:, None] + _ALONG[:, None] * ahead(headings)[:, None]
    rises = np.diff(footing.terrain.height(probes, levels[:, None] + _LOOK_UP * np.abs(_ALONG)))
    rises[np.abs(rises) > footing.body.species.jump.step] = 0.0
    heights = np.pad(rises, ((0, 0), (1, 0))).cumsum(axis=1)
    return np.asarray(heights - heights[:, len(_ALONG) // 2, None] + levels[:, None])


def _grades(profiles: Floats) -> Floats:
    """As `Relief.grade`, at the middle of each profile."""
    bell = np.exp(-0.5 * np.square((_ALONG[1:] + _ALONG[:-1]) / 2 / GRADE_BLUR))
    return np.asarray(np.diff(profiles) / np.diff(_ALONG) @ bell / bell.sum())


def _stand_shift(footing: Footing, line: Line, node: int) -> Floats:
    """The move along its heading that gives a stand the best footholds."""
    body, heading, level = footing.body, line.headings[node, None], line.levels[node, None]
    profile = _profiles(footing, line.points[node, None], heading, level)
    grade, costs = _grades(profile), _SHIFT_COST * np.abs(_SHIFTS)
    stood = np.zeros((len(_SHIFTS), 4))
    for leg, (left, forward) in enumerate(body.stance.tolist()):
        forward += (girdle_of(leg) - 0.5) * body.span + uphill(body, girdle_of(leg), grade)
        tries = (forward + _SHIFTS[:, None] + _MOVES).ravel()
        points = line.points[node] + turned(np.column_stack([0 * tries + left, tries]), heading)
        levels = np.interp(tries, _ALONG, profile[0]) + _LOOK_UP * np.abs(grade)
        found, heights = footing.costs(leg, points, heading.repeat(len(tries)), levels)
        found = found.reshape(len(_SHIFTS), -1) + STANDING_STIFFNESS * move_cost(
            np.outer(_MOVES, [0, 1])
        )
        costs += found.min(axis=1)
        stood[:, leg] = heights.reshape(found.shape)[np.arange(len(found)), found.argmin(axis=1)]
    # Nor should the breast or the belly be against a nosing.
    along, under = body.proportions.keel.T
    keel = stood[:, LEFT_LEGS] @ np.array([1 - along, along]) + under
    ground = np.interp(_SHIFTS[:, None] + (along - 0.5) * body.span, _ALONG, profile[0])
    costs += _BRUSH_COST * (ground + _BELLY_ROOM - keel).clip(0).max(axis=1)
    return np.asarray(_SHIFTS[costs.argmin()] * ahead(heading)[0])


def _turn_shifts(footing: Footing, line: Line, nodes: Ints, lead: Floats) -> dict[int, Floats]:
    """Moves up or down a flight that hold a turn's nodes in mid-tread while it is side on.

    `lead` is the move that the animal has already made, to stand before the turn.
    """
    middle = nodes[[len(nodes) // 2] * 2]
    x, z = _grades(_profiles(footing, line.points[middle], _AXES, line.levels[middle]))
    way, berth = np.arctan2([x], [z]), footing.body.span / 2 + _TURNING_ROOM
    across = np.abs(np.sin(line.headings[nodes] - way))
    node, up = nodes[across.argmax(), None], ahead(way)[0]
    profile = _profiles(footing, line.points[node], way, line.levels[node])[0]
    edges = ((_ALONG[1:] + _ALONG[:-1]) / 2)[np.abs(np.diff(profile)) > LEAST_RISER]
    if not len(edges):
        return {}
    bias = _ONWARDS * np.cos(line.headings[nodes[0]] - way[0]) + lead @ up
    least, most = edges[edges < bias].max(initial=-np.inf), edges[edges >= bias].min(initial=np.inf)
    berth = min(berth, (most - least) / 2)
    held = nodes[across > _SIDE_ON]
    places = (line.points[held] - line.points[node]) @ up
    shifts = places.clip(least + berth, most - berth) - _DOWNHILL - places
    shifts = shifts.clip(-_MOST_SHIFT, _MOST_SHIFT)
    return dict(zip(held.tolist(), np.outer(shifts, up), strict=True))


def _off_walls(footing: Footing, line: Line, shifts: dict[int, Floats]) -> dict[int, Floats]:
    """The moves of some nodes, or none if they would bring the body against a wall."""
    if not shifts:
        return shifts
    bulk, nodes = bulk_of(footing.body), list(shifts)
    points, tops = line.points[nodes], line.levels[nodes] + bulk.nose * BANK + bulk.jump.step / 2
    was, now = (
        room(footing.terrain, bulk, places, tops, bulk.nose)
        for places in (points, points + list(shifts.values()))
    )
    return shifts if (now > was - NODE).all() else {}


def _eased(shifts: dict[int, Floats], count: int) -> Floats:
    """A move for every node, which passes smoothly through those that some nodes must have."""
    knots, fade = np.array(sorted(shifts)), _EASING / NODE
    moves, gaps = np.zeros((count, 2)), np.diff(knots, prepend=-np.inf, append=np.inf).clip(0, fade)
    for knot, before, after in zip(knots.tolist(), gaps[:-1], gaps[1:], strict=True):
        nodes = np.arange(max(knot - int(before), 0), min(knot + int(after) + 1, count))
        share = ease(nodes - knot, -before, 0.0) * ease(nodes - knot, after, 0.0)
        moves[nodes] += share[:, None] * shifts[knot]
    return moves
