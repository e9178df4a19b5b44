"""Leave out the vertices of a mesh that make no difference at a picture's scale.

A software renderer shades 16 pixels for even the smallest triangle. Vertices are only ever merged
into a neighbour, so those that stay keep their places, weights and texture coordinates.
"""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from purrform.geometry.arrays import Bools, Floats, Ints
from purrform.render.animal import Skin
from purrform.render.shadows import FINE
from purrform.rig.model import Part, Rig
from purrform.rig.skeleton import Motion

_TOLERANCE = 2.0  # pixels, by a measure that is about three times the true error
# What an error counts as, in pixels: of 1 in a normal or a colour, and of a pixel in a texture's
# place or in a bent pose.
_NORMALS, _COLOURS, _TEXELS, _BENT = 2.5, 20.0, 0.6, 0.25
_SEAMS = 0.6  # likewise, of a pixel by which a seam moves off the edge of its island in a texture
_BEND = 0.3  # radians about each axis, of every joint in a trial pose
_LEAST_GAIN = 0.04  # of the triangles, for which another round is worth its time
_CHUNK = 100_000  # corners measured at once


def simplified(rig: Rig, scale: float) -> Rig:
    """The same animal for pictures in which a hip height is up to about `scale` pixels."""
    shape = (1, len(rig.skeleton.rest), 3)
    bends = Rotation.from_rotvec(np.random.default_rng(0).choice([-_BEND, _BEND], shape[1:]))
    (joints,), (turns,) = Motion(
        rig.skeleton, np.zeros(1), bends.as_quat()[None], np.zeros(shape)
    ).world()
    # Where the skin bends, its vertices matter even if it is flat at rest.
    bent = Skin(rig).pose(joints / rig.hip_height, turns)[0] * scale
    # Eyelids and lips meet exactly, and the least gap between them would show.
    in_face = np.zeros(len(rig.skeleton.rest), bool)
    for joint, parent in enumerate(rig.skeleton.parents[1:], 1):
        on_head = parent == rig.anatomy.head and joint not in rig.anatomy.ears
        in_face[joint] = on_head or in_face[parent]
    ends = np.cumsum([len(part.positions) for part in rig.parts])
    parts = [
        _simplified_part(part, own, in_face, scale / rig.hip_height, FINE * scale)
        for part, own in zip(rig.parts, np.split(bent, ends[:-1]), strict=True)
    ]
    return replace(rig, parts=tuple(parts))


def _simplified_part(part: Part, bent: Floats, fixed: Bools, scale: float, longest: float) -> Part:
    points, others = part.positions * scale, [_BENT * bent, _NORMALS * part.normals]
    if part.uvs is not None:
        edges = (np.diff(each[part.triangles[:, :2]], axis=1) for each in (points, part.uvs))
        across, mapped = (float(np.linalg.norm(each, axis=2).sum()) for each in edges)
        others.append(part.uvs * (_TEXELS * across / mapped if mapped else 0.0))
    if part.colours is not None:
        others.append(_COLOURS * part.colours)
    free = np.asarray(~(fixed[part.joints] & (part.weights > 0)).any(axis=1))
    triangles = collapse(part.triangles, np.hstack([points, *others], dtype="f4"), free, longest)
    kept, numbers = np.unique(triangles, return_inverse=True)
    return part.select(kept, numbers.reshape(-1, 3))


def collapse(triangles: Ints, vertices: Floats, free: Bools, longest: float) -> Ints:
    """Fewer triangles, between some of the same vertices, and none made longer than `longest`.

    `vertices` are x, y and z and then whatever else is interpolated, all in pixels. Only those
    that are `free` may go, and none on a border. The copies of a vertex on a seam move together,
    and only along the seam, so it never opens.
    """
    count, dice = len(vertices), np.random.default_rng(0)
    triangles, columns = triangles.astype(np.int64), np.ascontiguousarray(vertices.T)
    places = np.ascontiguousarray(vertices[:, :3] + 0.0).view(f"V{3 * vertices.itemsize}").ravel()
    spots = np.unique(places, return_inverse=True)[1]  # the same for all copies of a vertex
    on_seam, errors = np.bincount(spots)[spots] > 1, np.zeros(count)
    held = _on_borders(spots[triangles], count) | (np.bincount(spots, ~free, count) > 0)
    free = ~held[spots]
    while True:
        # Each corner of each triangle: its vertex, and the next two.
        own, second, third = (np.roll(triangles, -n, axis=1).ravel() for n in range(3))
        own, second, third = (each[free[own]] for each in (own, second, third))
        here, there = spots[own], spots[second]
        # A vertex goes to a near neighbour; chance gives it another in the next round.
        spans = _lengths(columns[:3].take(own, 1) - columns[:3].take(second, 1))
        spans = spans * dice.uniform(1, 1.6, len(spans))
        spans[on_seam[own] & ~on_seam[second]] = np.inf
        shortest, goals = np.full(count, np.inf), np.arange(count)
        np.minimum.at(shortest, here, spans)
        goals[here[spans == shortest[here]]] = there[spans == shortest[here]]

        # Each copy needs just one neighbour at the goal.
        targets, costs = np.arange(count), np.where(np.isfinite(shortest), 0.0, np.inf)
        starts, ends = np.r_[own, own], np.r_[second, third]
        meets = spots[ends] == goals[spots[starts]]
        starts, ends = starts[meets], ends[meets]
        targets[starts] = ends
        costs[spots[starts[targets[starts] != ends]]] = costs[here[targets[own] == own]] = np.inf
        corners = np.array([own, second, third])[:, np.isfinite(costs[here])]
        for first in range(0, corners.shape[1], _CHUNK):
            a, b, c = corners[:, first : first + _CHUNK]
            np.maximum.at(costs, spots[a], _costs(columns, a, b, c, targets[a], longest))
        a, b, c = corners[:, on_seam[corners[0]]]
        np.maximum.at(costs, spots[a], _SEAMS * _strays(columns[:3], a, b, c, targets[a]))
        costs = np.hypot(costs, errors)

        # Of two neighbours only one may move at a time.
        waiting, moves = costs < _TOLERANCE, np.zeros(count, bool)
        ranks = shortest + 1e-3 * dice.random(count)
        for _ in range(3):
            both = waiting[here] & waiting[there]
            chosen = waiting.copy()
            chosen[here[both][ranks[here[both]] >= ranks[there[both]]]] = False
            moves |= chosen
            waiting[there[chosen[here]]] = waiting[chosen] = False
        np.maximum.at(errors, goals[moves], costs[moves])
        merged = np.where(moves[spots], targets, np.arange(count))[triangles]
        a, b, c = merged.T
        left = merged[(a != b) & (b != c) & (c != a)]
        if not len(left):  # it is all smaller than a pixel
            return triangles
        before, triangles = len(triangles), left
        if len(triangles) >= (1 - _LEAST_GAIN) * before:
            return np.asarray(triangles)


def _strays(points: Floats, a: Ints, b: Ints, c: Ints, to: Ints) -> Floats:
    """How far a seam moves sideways if `a` goes along it, given every triangle round each `a`."""
    # The far sides of those triangles add up to the line between its neighbours on the seam.
    chords = np.array([np.bincount(a, axis[b] - axis[c])[a] for axis in points], float)
    steps = points.take(to, 1) - points.take(a, 1)
    return _lengths(np.asarray(np.cross(steps, chords, axis=0), float)) / (_lengths(chords) + 1e-6)


def _costs(columns: Floats, a: Ints, b: Ints, c: Ints, to: Ints, longest: float) -> Floats:
    """How far `to` is from the plane of each triangle, or infinity if `a` may not move there."""
    origin = columns.take(b, 1)
    base, old, new = (columns.take(each, 1) - origin for each in (c, a, to))
    vanishes = (to == b) | (to == c)
    was, now = np.cross(base[:3], old[:3], axis=0), np.cross(base[:3], new[:3], axis=0)
    span = np.maximum(_lengths(new[:3]), _lengths(new[:3] - base[:3]))
    # It may not be turned far, nor be left a sliver.
    fits = _dot(was, now) > _lengths(was) * np.maximum(0.7 * _lengths(now), 0.1 * span * span)
    squared = _dot(base, base) + 1e-12
    old -= base * (_dot(old, base) / squared)
    new -= base * (_dot(new, base) / squared) + old * (_dot(new, old) / (_dot(old, old) + 1e-12))
    return np.where(vanishes | (fits & (span < longest)), _lengths(new), np.inf)


def _on_borders(triangles: Ints, count: int) -> Bools:
    """The vertices of edges that are not between just two triangles that face the same way."""
    starts, ends = triangles.ravel(), np.roll(triangles, -1, axis=1).ravel()
    keys = np.minimum(starts, ends) * count + np.maximum(starts, ends)
    _, edges, uses = np.unique(keys, return_inverse=True, return_counts=True)
    odd = ((uses != 2) | (np.bincount(edges, starts < ends) != 1))[edges]
    return np.bincount(np.r_[starts[odd], ends[odd]], minlength=count) > 0


def _dot(first: Floats, second: Floats) -> Floats:
    return np.asarray(np.einsum("in,in->n", first, second))


def _lengths(columns: Floats) -> Floats:
    return np.sqrt(_dot(columns, columns))
