"""Ground clearance: how much higher a swinging paw must go, to pass over edges and slopes."""

import numpy as np

from purrform.body.model import BodyModel
from purrform.geometry.arrays import Bools, Floats
from purrform.geometry.curves import lengths, turned
from purrform.geometry.filters import ease, envelope, saturate, spread
from purrform.geometry.vec_quat import Point
from purrform.locomotion.chunks import TICKS_PER_UNIT, blur
from purrform.locomotion.footsteps.footholds import outline_of
from purrform.locomotion.trajectory.avoidance import WAYS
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


def ground_clearance(
    body: BodyModel,
    terrain: Terrain,
    leg: int,
    spot: Point,
    progress: Floats,
    goals: LegGoals,
    levels: Floats,
    swinging: Bools,
    first: int,
) -> Floats:
    """Extra height that takes a swinging paw over whatever lies between two prints.

    The paw is over `spot`, and `levels` is the height of the higher print. Arrays run from the
    tick `first` on.
    """
    (_, heel), (_, toe), (left, _), (right, _) = outline_of(body, leg).tolist()
    hock = heel - _HOCK[girdle_of(leg)]
    probes = np.array([(0, hock), (0, heel), (0, toe), (0, toe + _TOE), (left, 0), (right, 0)])

    def rises(ticks: Bools) -> Floats:
        arms, level = turned(probes, goals.paw.yaw[ticks, None]), levels[ticks]
        under = terrain.height(spot.plan[ticks, None] + arms, level[:, None])
        under -= (arms * goals.slope.values[ticks, None]).sum(axis=2)
        # Anything higher is a wall that the paw passes.
        under[under > level[:, None] + max(_MOST_CLEARANCE, body.species.jump.step)] = -np.inf
        top = np.minimum(under.max(axis=1), level + _MOST_CLEARANCE)
        return np.asarray((top - spot.y[ticks]).clip(0))

    if terrain.has_mesh:  # a look at one is costly, and most swings pass over nothing
        glanced = swinging & ((first + np.arange(len(swinging))) % _GLANCE == 0)
        reach, rough = lengths(probes).max(), np.zeros(len(swinging))
        slight = _SMOOTH + _SMOOTH_LIFT * goals.lift[glanced]
        low = spot.y[glanced] + slight + reach * lengths(goals.slope.values[glanced])
        has_sill = ~terrain.is_free(spot.plan[glanced], low, low + _MOST_CLEARANCE, reach)
        rough[glanced] = has_sill | (rises(glanced) > slight)
        swinging = swinging & (spread(rough, 2 * _GLANCE) > 0)
    needed = np.zeros(len(swinging))
    needed[swinging] = rises(swinging)
    needed = envelope(needed, _EDGE_RADIUS * TICKS_PER_UNIT) * ease(progress, 0.0, _OVER_EDGES[0])
    # Hanging toes have less room over a slope, so the paw is picked up a little higher there.
    sloping = ease(lengths(goals.slope.values), *_SLOPING)
    needed += _SLOPE_LIFT * sloping * ease(progress, 0.0, _PICKED_UP)
    return needed * ease(progress, 1.0, _OVER_EDGES[1])


def held_back(gone: Floats, progress: Floats, climb: Floats) -> Floats:
    """The move in plan that lets a paw rise before it goes on, so as not to stub its toes.

    It has `gone` so far from its last print, (ticks, 2), and has a step to `climb`.
    """
    distance = lengths(gone).clip(1e-9)
    share = ease(progress, *_HELD) * ease(climb, *_RISER)
    return np.asarray(-gone * (share * saturate(distance, _MOST_HELD) / distance)[:, None])


def towards_risers(terrain: Terrain, spots: Floats, floors: Floats, turning: Floats) -> Floats:
    """For a paw in a turn on stairs, the way in plan to any riser beside it, (2, ticks).

    That is a unit vector where it is hemmed in, and fades to nothing elsewhere.
    """
    hemmed: Floats = np.zeros((len(spots), 2))
    if len(ticks := np.flatnonzero(turning)):
        ground = terrain.height(spots[ticks, None] + _BESIDE * WAYS, floors[ticks, None])
        hemmed[ticks] = ease(ground - floors[ticks, None], *_RISER) @ WAYS
        hemmed = blur(hemmed, _HEMMED_BLUR)
        hemmed *= (turning / np.maximum(lengths(hemmed), 1.0))[:, None]
    return hemmed.T
