"""Ground clearance: how much higher a swinging paw must go, to pass over edges and slopes."""

from typing import NamedTuple

import numpy as np

from purrform.body.model import BodyModel
from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.curves import lengths, sines_and_cosines
from purrform.geometry.filters import ease, envelope, saturate, spread
from purrform.geometry.vec_quat import Point
from purrform.locomotion.chunks import TICKS_PER_UNIT, blur
from purrform.locomotion.footsteps.foot_locking import Steps
from purrform.locomotion.footsteps.footholds import outline_of
from purrform.locomotion.trajectory.avoidance import WAYS
from purrform.locomotion.trajectory.root import Route
from purrform.runtime.cache import cached_on_owner
from purrform.solver.channels import LegGoals
from purrform.solver.legs import girdle_of
from purrform.stage.terrain import Terrain

_TOE, _HOCK = 0.06, (0.14, 0.04)  # hip heights beyond a sole that must clear an edge; by girdle
_MOST_CLEARANCE = 0.45  # hip heights above the higher print
_SLOPE_LIFT, _SLOPING = 0.035, (0.0, 0.1)  # hip heights added to a swing, over these grades
_PICKED_UP = 0.18  # the share of a swing in which they are gained
_GLANCE, _SMOOTH = 5, 0.03  # ticks between first looks at a mesh; hip heights of no account
_SMOOTH_LIFT = 0.25  # the share of a paw's own lift that is added to that
_EDGE_RADIUS = 0.2  # time units by which a paw rises early for an edge
_BESIDE, _RISER = 0.45, (0.03, 0.15)  # hip heights: where a riser is felt for, and how high it is
_HELD, _MOST_HELD = (0.5, 0.2), 0.1  # shares of a swing over which a paw catches up; hip heights
_HEMMED_BLUR = 0.15  # time units
_OVER_EDGES = 0.22, 0.8  # the part of a swing for which that holds in full
_SPARED_LIFT = 0.6  # the share of a paw's lift that an edge's own height stands in for
_SPARED_CURL = 0.6  # and of its curl, which would crowd a leg that is drawn up to a high step
_HIGH_STEP = (0.2, 0.6)  # hip heights between two prints, over which both hold throughout


class Swinging(NamedTuple):
    """The rows of a window in which a paw swings."""

    window: slice
    rows: Ints
    stances: Ints  # that it is going to in each


def clear_ground(
    body: BodyModel,
    route: Route,
    terrain: Terrain,
    leg: int,
    steps: Steps,
    swings: Swinging,
    spot: Point,
    progress: Floats,
    goals: LegGoals,
) -> None:
    """Raise a swinging paw over whatever lies between two prints. It is over `spot`."""
    window, rows, stances = swings
    if not len(rows):
        return
    u, lift, last = progress[rows], goals.lift[rows], stances - 1
    levels = np.maximum(steps.heights[last], steps.heights[stances])
    clearance = _over_edges(body, terrain, leg, swings, levels, spot, goals)
    if clearance.any():
        clearance *= ease(u, 0.0, _OVER_EDGES[0])
    # Hanging toes have less room over a slope, so the paw is picked up a little higher there.
    sloping = ease(lengths(goals.slope.values)[rows], *_SLOPING)
    clearance += _SLOPE_LIFT * sloping * ease(u, 0.0, _PICKED_UP)
    clearance *= ease(u, 1.0, _OVER_EDGES[1])

    # A paw that has climbed over an edge is high enough, and needs less of its usual lift.
    climb = (steps.heights[stances] - steps.heights[last]) * ~steps.flights[last]
    high = ease(np.abs(climb), *_HIGH_STEP)
    spared = _SPARED_LIFT * np.minimum(np.maximum(clearance, lift * high), lift)
    goals.curl[rows] *= 1 - _SPARED_CURL * high
    goals.lift[rows] = lift - spared
    goals.ball.y[rows] += clearance - spared
    goals.floor[rows] += clearance
    if (climb := climb * route.relief.stepped[window][rows]).any():
        goals.ball.plan[rows] += _held_back(spot.plan[rows] - steps.points[last], u, climb)


def _over_edges(
    body: BodyModel,
    terrain: Terrain,
    leg: int,
    swings: Swinging,
    levels: Floats,
    spot: Point,
    goals: LegGoals,
) -> Floats:
    """The extra height that each row of swings needs. `levels` are those of the higher prints."""
    (left, forward), rows = _probes(body, leg), swings.rows
    slope_x, slope_z, needed = goals.slope.x, goals.slope.z, np.zeros(len(goals.values))

    def rises(some: Ints) -> Floats:
        ticks, level = rows[some], levels[some]
        sin, cos = sines_and_cosines(goals.paw.yaw[ticks])
        x, z = left * cos + forward * sin, forward * cos - left * sin  # (probes, ticks)
        under = terrain.height(np.array([spot.x[ticks] + x, spot.z[ticks] + z]).T, level[:, None]).T
        under = np.subtract(under, x * slope_x[ticks] + z * slope_z[ticks], order="C")
        # Anything higher is a wall that the paw passes.
        under[under > level + max(_MOST_CLEARANCE, body.species.jump.step)] = -np.inf
        top = np.minimum(under.max(axis=0), level + _MOST_CLEARANCE)
        return np.asarray((top - spot.y[ticks]).clip(0))

    looked = np.arange(len(rows))
    if terrain.has_mesh:  # a look at one is costly, and most swings pass over nothing
        glanced = np.flatnonzero((swings.window.start + rows) % _GLANCE == 0)
        ticks, reach = rows[glanced], float(np.hypot(left, forward).max())
        slight = _SMOOTH + _SMOOTH_LIFT * goals.lift[ticks]
        low = spot.y[ticks] + slight + reach * lengths(goals.slope.values[ticks])
        has_sill = ~terrain.is_free(spot.plan[ticks], low, low + _MOST_CLEARANCE, reach)
        if not (is_rough := has_sill | (rises(glanced) > slight)).any():
            return needed[rows]
        rough = np.zeros(len(needed))
        rough[ticks] = is_rough
        looked = np.flatnonzero(spread(rough, 2 * _GLANCE)[rows])
    needed[rows[looked]] = rises(looked)
    return envelope(needed, _EDGE_RADIUS * TICKS_PER_UNIT)[rows]


@cached_on_owner
def _probes(body: BodyModel, leg: int) -> Floats:
    """The places left and forward of a paw's ball that must clear an edge, (2, probes, 1)."""
    (_, heel), (_, toe), (left, _), (right, _) = outline_of(body, leg).tolist()
    hock = heel - _HOCK[girdle_of(leg)]
    probes = [(0, hock), (0, heel), (0, toe), (0, toe + _TOE), (left, 0), (right, 0)]
    return np.array(probes).T[..., None]


def _held_back(gone: Floats, progress: Floats, climb: Floats) -> Floats:
    """The move in plan that lets a paw rise before it goes on, so as not to stub its toes.

    It has `gone` so far from its last print, (ticks, 2), and has a step to `climb`.
    """
    distance = lengths(gone).clip(1e-9)
    share = ease(progress, *_HELD) * ease(climb, *_RISER)
    return np.asarray(-gone * (share * saturate(distance, _MOST_HELD) / distance)[:, None])


def towards_risers(terrain: Terrain, spots: Floats, floors: Floats, turning: Floats) -> Floats:
    """For paws in a turn on stairs, the way in plan to any riser beside each, (ticks, legs, 2).

    That is a unit vector where it is hemmed in, and fades to nothing elsewhere.
    """
    if terrain.is_flat or not turning.any():
        return np.broadcast_to(0.0, spots.shape)
    ticks, hemmed = np.flatnonzero(turning), np.zeros(spots.shape)
    ground = terrain.height(spots[ticks, :, None] + _BESIDE * WAYS, floors[ticks, :, None])
    hemmed[ticks] = ease(ground - floors[ticks, :, None], *_RISER) @ WAYS
    ways = blur(hemmed, _HEMMED_BLUR)
    return np.asarray(ways * (turning[:, None] / np.maximum(lengths(ways), 1.0))[..., None])
