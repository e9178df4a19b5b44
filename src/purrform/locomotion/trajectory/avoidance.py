"""Obstacle avoidance: keep a line clear of walls, drops and posts.

A berth is the clearance, in hip heights, that the middle of the trunk should have all round.
"""

import numpy as np

from purrform.body.bulk import Bulk
from purrform.geometry.arrays import Bools, Floats
from purrform.geometry.curves import ahead, headings_along, lengths, rates
from purrform.geometry.filters import SUPPORT, ease, runs, smooth, spread
from purrform.locomotion.chunks import NODE
from purrform.locomotion.trajectory.clearance import push_from_walls, room, tops_of
from purrform.locomotion.trajectory.storeys import settle
from purrform.stage.terrain import Terrain

STEP_UP = 0.3  # hip heights: the highest edge that is stepped over rather than jumped
_PASSING, _TURNING, _LANDING = 0.75, 1.7, 2.9  # berths: by an edge, in a turn, in one after a jump
_TURN_SPAN, _TURNS = 1.0, (0.9, 1.7)  # within so many hip heights, so many radians make a turn
_LANDING_SPAN = 3.0  # hip heights from a jumped edge within which a turn needs the widest berth
_BERTH_BLUR, _PUSH_BLUR = 0.3, 0.12  # hip heights
_GAIN = 0.65  # share of an overlap undone at once: under 1, so that points keep their order
_SLANTS = 0.78, 0.95  # sines of the slants from which a ledge pushes at all, and in full
_LOOKOUT = 1.3  # berths within which a first, coarse search looks for edges
_ELBOW_ROOM = 0.3  # hip heights that a flank keeps from a wall, where there is room
_ON_THE_WAY = np.linspace(0.125, 1, 8)  # the shares of a push at which walls are sought
_EVERY, _SPARSE = 3, 5  # nodes between those that look for walls, and for the edges of a mesh
_COARSE = 20  # nodes between the places of the first search for edges
_KINK = 0.25  # hip heights off an even slope, which that search takes for an edge
_WALL_LOOKOUT = 0.4  # hip heights by which smoothing may bring a line nearer to a wall
_SMEARED = 10  # the most nodes over which smoothing spreads an edge in a line's rough levels
_POST_BERTH = 1.0  # hip heights from a post's surface, which leaves space for a nose
_SWERVE = 1.6  # berths: the standard deviation of a detour along the line
_DEAD_ON = 2 * NODE  # a line that misses a post's centre by less goes round to its left
_ANGLES, _RADII = np.linspace(0, 2 * np.pi, 12, endpoint=False), np.linspace(0, 1, 13)
WAYS = np.column_stack([np.sin(_ANGLES), np.cos(_ANGLES)])  # `ahead` would compile on import
_STAR, _ACROSS = WAYS[:6:2], np.linspace(-1, 1, 5)  # with their opposites, these look all round


def berths(terrain: Terrain, bulk: Bulk, points: Floats, levels: Floats) -> Floats:
    """The berth of each of some points, one node apart. It is 0 on open, level ground."""
    if terrain.is_bare(points[::10], _LANDING + 1):
        return np.zeros(len(points))
    heading = headings_along(points)
    turn = spread(heading, _TURN_SPAN / NODE) + spread(-heading, _TURN_SPAN / NODE)
    crosses = _edges(terrain, bulk, points, levels) > bulk.jump.step
    wide = _TURNING + (_LANDING - _TURNING) * spread(1.0 * crosses, _LANDING_SPAN / NODE)
    berth = (wide - _PASSING) * ease(turn, *_TURNS)
    near = _near_edges(terrain, points, levels, spread(_PASSING + berth, _COARSE / 2))
    if not near.any():
        return np.zeros(len(points))
    # In a doorway or a passage there is no wide berth to be had, and pushing would kink the line.
    narrow, tops = bulk.flank + _ELBOW_ROOM / 2, tops_of(bulk, levels, NODE)
    is_narrow = room(terrain, bulk, points[::_EVERY], tops[::_EVERY], narrow) < narrow
    roomy = 1 - spread(np.repeat(1.0 * is_narrow, _EVERY)[: len(points)], _LANDING_SPAN / NODE)
    return smooth((_PASSING + berth * roomy) * spread(1.0 * near, _COARSE), _BERTH_BLUR / NODE)


def _near_edges(terrain: Terrain, points: Floats, levels: Floats, berth: Floats) -> Bools:
    """Whether each point may have an edge in its berth. A slope, however steep, is no edge."""
    few = np.append(np.arange(0, len(points), _COARSE), len(points) - 1)
    reach = _LOOKOUT * berth[few] + _COARSE * NODE / 2
    across = _around(terrain, points[few], levels[few], reach, _STAR, _ACROSS)
    is_broken = (np.abs(np.diff(across, 2)) > _KINK).any(axis=(1, 2))
    return np.asarray(np.interp(np.arange(len(points)), few, is_broken) > 0)


def has_walls(terrain: Terrain, bulk: Bulk, points: Floats, levels: Floats) -> bool:
    """Whether any wall is near enough to some points, one node apart, to bear on their line."""
    reach, tops = bulk.flank + _ELBOW_ROOM + _WALL_LOOKOUT, tops_of(bulk, levels, NODE)
    return bool((room(terrain, bulk, points[::10], tops[::10], reach) < reach).any())


def _edges(terrain: Terrain, bulk: Bulk, points: Floats, levels: Floats) -> Floats:
    """By how much the ground rises or falls to each point."""
    if np.abs(np.diff(levels)).max(initial=0) < STEP_UP / _SMEARED:
        return np.zeros(len(points))
    heights = settle(terrain, bulk, points, levels)
    return np.asarray(np.abs(np.diff(heights, prepend=heights[0])))


def keep_clear(
    terrain: Terrain, bulk: Bulk, points: Floats, levels: Floats, berth: Floats
) -> Floats:
    """Move points, one node apart, away from nearby edges and walls, each on its own side."""
    tops, reach = tops_of(bulk, levels, NODE), bulk.flank + _ELBOW_ROOM
    if berth.any() and (push := _from_edges(terrain, bulk, points, levels, berth)).any():
        # No edge pushes the line into a wall, or through a thin one.
        own = np.flatnonzero(lengths(push) > NODE)
        there = points[own] + _ON_THE_WAY[:, None, None] * push[own]
        is_open = room(terrain, bulk, there, tops[own], bulk.flank) >= bulk.flank
        push[own] *= np.logical_and.accumulate(is_open).mean(axis=0)[:, None]
        points = points + smooth(push, _PUSH_BLUR / NODE)
    push = push_from_walls(terrain, bulk, points[::_EVERY], tops[::_EVERY], reach)
    if not push.any():
        return points
    return points + smooth(np.repeat(push, _EVERY, axis=0)[: len(points)], _PUSH_BLUR / NODE)


def _from_edges(
    terrain: Terrain, bulk: Bulk, points: Floats, levels: Floats, berth: Floats
) -> Floats:
    """The push on each point. Where the line takes steps, an edge like them gives none."""
    # A look at a mesh costs far more than one at blocks, so fewer are taken.
    every, radii = (_SPARSE, _RADII[::2]) if terrain.has_mesh else (1, _RADII)
    near, push = every * np.flatnonzero(berth[::every] > NODE), np.zeros_like(points)
    edges = _edges(terrain, bulk, points, levels)
    steps = spread(1.0 * ((edges > STEP_UP) & (edges <= bulk.jump.step)), _LANDING_SPAN / NODE)
    least = np.where(steps[near] > 0, bulk.jump.step, STEP_UP)[:, None, None]
    levels = spread(levels, _TURNING / NODE) * steps + levels * (1 - steps)
    rays = _around(terrain, points[near], levels[near], berth[near], WAYS, radii)
    edge = np.abs(np.diff(rays, axis=2)) > least
    depth = np.where(edge.any(axis=2), 1 - radii[edge.argmax(axis=2)], 0.0) * berth[near, None]
    share = depth.max(axis=1) / np.maximum(depth.sum(axis=1), 1e-9)
    push[near] = -_GAIN * share[:, None] * (depth @ WAYS)
    # A ledge that is met at a slant is jumped as it comes, unless the slant is a shallow one.
    crossing = spread(1.0 * (edges > STEP_UP), _TURNING / NODE) * ease(berth, _TURNING, _PASSING)
    if len(own := near[crossing[near] > 0]):
        along = rates(points)[own]
        left = along[:, ::-1] * (1, -1) / np.maximum(lengths(along), 1e-9)[:, None]
        aside = (push[own] * left).sum(axis=1)
        squarely = ease(np.abs(aside) / np.maximum(lengths(push[own]), 1e-9), *_SLANTS[::-1])
        push[own] -= left * (aside * squarely * crossing[own])[:, None]
    return np.repeat(push[::every], every, axis=0)[: len(points)]


def go_round(terrain: Terrain, points: Floats) -> Floats:
    """Move points, one node apart, out of each circle's berth, on the side that they favour."""
    for x, z, radius in terrain.obstacles.tolist():
        centre, berth = np.array([x, z]), radius + _POST_BERTH
        if lengths(points - centre).min() < berth:
            points = centre + _skirt(_swerve(points - centre, berth), berth)
    return points


def _around(
    terrain: Terrain, points: Floats, levels: Floats, reach: Floats, ways: Floats, radii: Floats
) -> Floats:
    """Heights along rays from each point, (points, ways, radii)."""
    rays = ways[:, None] * radii[:, None]
    # Flattened, because NumPy is slow to broadcast along a last axis of 2.
    places = np.tile(points, rays.size // 2) + np.outer(reach, rays)
    return terrain.height(places.reshape(len(points), *rays.shape), levels[:, None, None])


def _swerve(points: Floats, berth: float) -> Floats:
    """One gentle detour for each pass of the origin, which starts well before it."""
    points, sigma = points.copy(), _SWERVE * berth / NODE
    span = int(SUPPORT * sigma)
    for start, stop in runs(lengths(points) < berth):
        if start == 0 or stop == len(points):  # the line ends here, so it stops short instead
            points[start:stop] = points[start if start else stop - 1]
            continue
        nearest = start + int(lengths(points[start:stop]).argmin())
        way, through = points[nearest], points[stop] - points[start - 1]
        depth = max(berth - float(lengths(way)), 0.0)
        if lengths(through) < 0.5 * berth:  # it turns back, and does so sooner
            way = points[start - 1]
        elif lengths(way) < _DEAD_ON:
            way = np.array([through[1], -through[0]])
        nodes = np.arange(max(nearest - span, 0), min(nearest + span, len(points)))
        bump = np.exp(-0.5 * np.square((nodes - nearest) / sigma))
        bump *= ease(nodes / start) * ease((len(points) - 1 - nodes) / (len(points) - stop))
        points[nodes] += np.outer(bump, way * depth / lengths(way))
    return points


def _skirt(points: Floats, berth: float) -> Floats:
    """Lay whatever is still too close, such as a loop or a scribble, along the berth's edge."""
    points = points.copy()
    for start, stop in runs(lengths(points) < berth):
        first, last = np.unwrap(np.arctan2(*points[start:stop].T))[[0, -1]]
        points[start:stop] = berth * ahead(np.linspace(first, last, stop - start))
    return points
