"""Colours the vertices of a figure's skin."""

import numpy as np
from PIL import ImageColor
from scipy.spatial import KDTree

from art.animals.figure import Build, Figure
from art.fields import ellipsoid, fold, mix, ramp
from purrform.geometry.arrays import Floats

_GAMMA = 2.2


def linear(colour: str) -> Floats:
    return (np.array(ImageColor.getrgb(colour)) / 255) ** _GAMMA


def paint(figure: Figure, points: Floats, normals: Floats, distances: Floats) -> Floats:
    """Linear colours. `distances` are those to each of the figure's shapes."""
    build, edge = figure.build, 0.6 * figure.build["cell"]
    names = np.array([shape.name for shape in figure.shapes])

    def on(*chosen: str) -> Floats:
        inside = np.isin(names, chosen)
        return ramp(distances[~inside].min(0) - distances[inside].min(0), -edge, edge)

    colours = np.tile(linear(build["colour"]), (len(points), 1))
    for shape in figure.shapes:
        if shape.colour:
            colours = mix(colours, linear(shape.colour), on(shape.name))
    for mark in build.get("marks", []):
        share = _covered(mark, points, normals, edge) * (on(*mark["on"]) if "on" in mark else 1)
        colours = mix(colours, linear(mark["colour"]), share)
    return colours


def _covered(mark: Build, points: Floats, normals: Floats, edge: float) -> Floats:
    """How much of each vertex a mark covers: where all of its conditions hold."""
    share, soft = np.ones(len(points)), mark.get("soft", edge)
    if "below" in mark:
        share *= ramp(points[:, 1] - mark["below"], soft, -soft)
    if "above" in mark:
        share *= ramp(points[:, 1] - mark["above"], -soft, soft)
    if "under" in mark:
        share *= ramp(-normals[:, 1] - mark["under"], -0.3, 0.3)
    if "blots" in mark:
        waves = mark.get("ragged", 0) * np.sin(points[:, [1, 2, 0]] / 5 + points[:, [2, 0, 1]] / 9)
        gaps = [ellipsoid(fold(points) + waves, blot[:3], blot[3:]) for blot in mark["blots"]]
        share *= ramp(np.min(gaps, axis=0), soft, -soft)
    if "spacing" in mark:
        near, _ = KDTree(_scattered(points, mark["spacing"])).query(fold(points), 2)
        inside = mark["spot"] - near[:, 0] if "spot" in mark else np.ptp(near, axis=1) - mark["gap"]
        share *= ramp(inside, -edge, edge)
    return share


def _scattered(points: Floats, spacing: float) -> Floats:
    """Vertices on the left that are at least `spacing` apart."""
    left, chosen = np.random.default_rng(1).permutation(points[points[:, 0] > 0]), []
    while len(left):
        chosen.append(left[0])
        left = left[np.linalg.norm(left - left[0], axis=1) > spacing]
    return np.array(chosen)
