"""Step aside before a sequence of actions that would not fit where the animal stands.

The sequence is tried on open ground, to see what space the body takes. That space is then moved
about until it is clear of walls, edges and the post. Lengths are hip heights.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from purrform.actions.catalogue import choreography_of
from purrform.actions.ground_gaps import skin_points
from purrform.actions.pose_timeline import PoseTimeline, Posture
from purrform.actions.sequence import compose
from purrform.actions.site import Site
from purrform.geometry.arrays import Bools, Floats
from purrform.geometry.curves import lengths
from purrform.locomotion.trajectory.avoidance import STEP_UP
from purrform.locomotion.trajectory.requests import TimedAction
from purrform.stage.solids import Solids
from purrform.stage.terrain import Terrain

_CELL = 0.12  # of the plan in which the body's space is measured
_BERTH = 0.12  # from the middle of a cell to a wall
_BORNE = 0.2  # skin that is lower than this needs ground under it
_REACH = 1.5  # beyond its length: how far from the hips an animal looks for anything in its way
_FURTHEST = 0.85
_SHIFTS = _CELL * np.mgrid[-7:8, -7:8].reshape(2, -1).T
_SHIFTS = _SHIFTS[lengths(_SHIFTS) <= _FURTHEST]
_SHIFT_COST = 3.0  # in cells that do not fit, for each hip height of the step
_CRAMPED = 0.05  # the share of those cells from which it does not try to curl up
_RISER = 0.28  # nor does it on ground that is so uneven
_MOST_POSES = 24  # of a long sequence, which by then is repeating itself
_OPEN = Terrain(Solids(), np.zeros((0, 3)))


def with_room(timeline: PoseTimeline, actions: Sequence[TimedAction]) -> PoseTimeline:
    """An empty timeline, or one like it whose site is a step away, where the actions fit better."""
    body, site = timeline.body, timeline.site
    reach = body.span + _REACH
    if not any(choreography_of(timeline.poses, each.name).steps_aside for each in actions):
        return timeline
    if not len(site.terrain.obstacles) and site.terrain.is_bare(site.origin[None], 2 * reach):
        return timeline
    across = np.arange(-reach, reach, 2 * _CELL)
    around = np.stack(np.meshgrid(across, across + body.span / 2), axis=-1)
    walls, above = _survey(site, around, np.array(2.0), 2 * _CELL)
    if not walls.any() and above.min() > -STEP_UP and abs(np.diff(above, axis=0)).max() < _RISER:
        return timeline
    cells, lows, highs = _space(timeline, actions)
    if not len(cells):
        return timeline
    spots = cells + _SHIFTS[:, None]
    walls, above = _survey(site, spots, highs, _BERTH)
    # What hangs over a step or a ledge is not in its way.
    faults = (walls & ~((above > STEP_UP) & (above + _CELL < lows))) | (
        (above < -STEP_UP) & (lows < _BORNE)
    )
    costs = faults.sum(axis=1) + _SHIFT_COST * lengths(_SHIFTS)
    # Nor may it step through a thin wall, to where there is more room.
    ways = np.linspace(0, 1, 8)[:, None] * _SHIFTS[:, None]
    ways = np.concatenate([ways, ways + np.array([0, body.span])], axis=1)
    walled = _survey(site, ways, np.array(2 * STEP_UP), _CELL / 2)[0].any(axis=1)
    best = np.where(walled & _SHIFTS.any(axis=1), np.inf, costs).argmin()
    if faults[best].mean() > _CRAMPED or np.ptp(above[best, lows < lows.min() + _BORNE]) > _RISER:
        timeline = PoseTimeline(body, replace(site, is_cramped=True), timeline.standing)
    return _moved(timeline, _SHIFTS[best]) if _SHIFTS[best].any() else timeline


def _survey(site: Site, spots: Floats, highs: Floats, berth: float) -> tuple[Bools, Floats]:
    """Which spots are near something below `highs`, and how far the ground is over the plane."""
    terrain, points, plane = site.terrain, site.on_stage(spots), site.plane(spots)
    above = terrain.height(points, plane) - plane
    low = plane + STEP_UP / 2 + berth * lengths(site.slope)
    walls = (above > STEP_UP) | ~terrain.is_free(points, low, np.maximum(plane + highs, low), berth)
    for x, z, radius in terrain.obstacles.tolist():
        walls |= lengths(points - (x, z)) < radius + berth
    return walls, above


def _space(timeline: PoseTimeline, actions: Sequence[TimedAction]) -> tuple[Floats, Floats, Floats]:
    """The cells of the plan that the body covers, and its least and greatest height in each."""
    site, standing = (
        Site(_OPEN, np.zeros(2), 0.0, 0.0, np.zeros(2)),
        Posture(timeline.standing.copy()),
    )
    standing.legs.floor, standing.legs.sole.values[:] = 0.0, 0.0
    trial = PoseTimeline(timeline.body, site, standing.values)
    compose(trial, actions)
    # The trunk is furthest from its stand as a move of the hips ends.
    times = {change.end for change in trial.hip_moves()}
    times |= {when for when, _ in trial.contacts}
    if not times:
        return np.zeros((0, 2)), np.zeros(0), np.zeros(0)
    points = skin_points(trial, trial.postures(np.array(sorted(times)[:_MOST_POSES])))
    cells, owners = np.unique(np.rint(points[:, ::2] / _CELL), axis=0, return_inverse=True)
    lows, highs = np.full(len(cells), np.inf), np.zeros(len(cells))
    np.minimum.at(lows, owners, points[:, 1])
    np.maximum.at(highs, owners, points[:, 1])
    return _CELL * cells, lows, highs


def _moved(timeline: PoseTimeline, shift: Floats) -> PoseTimeline:
    """A timeline that starts in the same pose, on a site that is so far left and forward."""
    old = timeline.site
    site = replace(old, origin=old.on_stage(shift), level=float(old.plane(shift)))
    start, standing = Posture(timeline.standing.copy()), Posture(timeline.standing.copy())
    start.hips -= shift
    start.legs.spot -= shift
    for leg in range(4):
        own = standing.legs[leg]
        spot, floor, sole = site.foothold(own.spot, start.legs[leg].spot, float(own.sole.yaw))
        own.spot, own.floor, own.sole.values[:] = spot, floor[0], sole
    return PoseTimeline(timeline.body, site, standing.values, start.values)
