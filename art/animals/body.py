"""Blends a figure's shapes into one closed skin, and weights it."""

from functools import partial

import numpy as np
from skimage.measure import marching_cubes

from art.animals.coat import paint
from art.animals.figure import Figure, Shape
from art.fields import blend, fold, gradient, ramp, unit
from art.parts import Part
from art.weights import diffuse
from purrform.geometry.arrays import Floats, Ints

_JOINT_BLEND = 0.35  # share of the shorter bone over which a joint's two bones share the skin
_SMOOTHING = 1.3  # cells over which the weights are blurred


def field_of(figure: Figure, points: Floats) -> Floats:
    """The distance to the skin, which the floor cuts flat."""
    left = fold(points)
    distance = figure.shapes[0].distance(left)
    for shape in figure.shapes[1:]:
        distance = blend(distance, shape.distance(left), shape.fillet)
    return np.maximum(distance, -points[:, 1])


def body(figure: Figure) -> Part:
    points, triangles = _contour(figure)
    normals = unit(gradient(partial(field_of, figure), points, figure.build["cell"] / 2))
    distances = np.array([shape.distance(fold(points)) for shape in figure.shapes])
    weights = _weights(figure, points, triangles, distances)
    colours = paint(figure, points, normals, distances)
    return Part("coat", points, normals, triangles, weights, 0.85, colours=colours)


def _contour(figure: Figure) -> tuple[Floats, Ints]:
    cell = figure.build["cell"]
    rows = np.vstack([run for shape in figure.shapes for run in shape.runs])
    reach = rows[:, [4, 3, 3]] + 3 * cell
    low = np.array([cell / 2, -cell / 2, (rows[:, 2] - reach[:, 2]).min()])
    counts = np.ceil(((rows[:, :3] + reach).max(0) - low) / cell).astype(int)
    half = field_of(figure, low + cell * np.indices(counts).reshape(3, -1).T).reshape(counts)
    points, triangles, _, _ = marching_cubes(np.concatenate([half[::-1], half]), 0)
    points = low + cell * (points.astype(float) - (counts[0], 0, 0))
    points[:, 1] = points[:, 1].clip(0)
    return points, triangles


def along_bones(figure: Figure, bones: list[str], line: Floats, points: Floats) -> Floats:
    """Weights, (points, joints), by the nearest place on a line of bones on the left."""
    steps = np.diff(line, axis=0)
    lengths = np.linalg.norm(steps, axis=1)
    offsets = fold(points)[:, None] - line[:-1]
    shares = ((offsets * steps).sum(2) / lengths**2).clip(0, 1)
    nearest = np.linalg.norm(offsets - shares[..., None] * steps, axis=2).argmin(1)
    starts = np.r_[0, lengths.cumsum()]
    travelled = starts[nearest] + shares[np.arange(len(points)), nearest] * lengths[nearest]
    widths = _JOINT_BLEND * np.minimum(lengths[:-1], lengths[1:])
    passed = ramp(travelled[:, None] - starts[1:-1], -widths, widths)
    own = -np.diff(passed, axis=1, prepend=1, append=0)
    names, weights = list(figure.joints), np.zeros((len(points), len(figure.joints)))
    for side, rows in (("_L", points[:, 0] >= 0), ("_R", points[:, 0] < 0)):
        columns = [names.index(bone.replace("_L", side)) for bone in bones]
        weights[np.ix_(rows, columns)] = own[rows]
    return weights


def _weights(figure: Figure, points: Floats, triangles: Ints, distances: Floats) -> Floats:
    """Each shape in turn takes the skin that lies nearer to it than to those before."""
    trunk, cell = figure.shapes[0], figure.build["cell"]
    weights, before = along_bones(figure, trunk.bones, trunk.line, points), distances[0]
    for shape, distance in zip(figure.shapes[1:], distances[1:], strict=True):
        share = ramp(before - distance, -shape.fillet / 2, shape.fillet / 2)
        if shape.name in ("hind", "fore"):
            share = _grip(shape, points, triangles, share, before)
        own = along_bones(figure, shape.bones, shape.line, points)
        weights += (own - weights) * share[:, None]
        before = np.minimum(before, distance)
    weights = diffuse(points, triangles, weights, _SMOOTHING * cell).clip(0)
    return weights / weights.sum(1, keepdims=True)


def _grip(leg: Shape, points: Floats, triangles: Ints, share: Floats, others: Floats) -> Floats:
    """A leg's share of the skin fades over the flank, and is nothing on the midline."""
    socket = leg.line[-5]
    thickness = leg.runs[-8][0, 3]
    free = ramp(others, 0.2 * thickness, thickness) * (share > 0.5)
    rooted = ramp(points[:, 1] - socket[1], 0.8 * thickness, -1.1 * thickness)
    rooted = np.maximum(rooted, 0.6 * (len(leg.bones) > 4))  # the blade slides over the ribs
    share = diffuse(points, triangles, share * rooted, 0.3 * thickness)
    share *= ramp(np.abs(points[:, 0]), 0, 0.6 * socket[0])
    return share + (1 - share) * free
