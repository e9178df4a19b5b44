"""What is too thin or too sharp for the skin's grid: ears, horns, digits and eyes."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from art.animals.body import along_bones, field_of
from art.animals.coat import linear
from art.animals.figure import Build, Figure, stations
from art.fields import emerge, mix, ramp, spline, unit
from art.parts import Part
from art.remeshing import vertex_normals
from art.skeleton import MIRROR
from purrform.geometry.arrays import Floats, Ints

Piece = tuple[Floats, Ints, Floats, list[str], Floats]  # points, triangles, colours, bones, line

_SIDES = 12
_AROUND = np.linspace(0, 2 * np.pi, _SIDES, endpoint=False)
_CUP = 0.5  # share of an ear's half width by which its edges curl forward
_EYE, _GLINT = "#17110e", "#ffffff"
_SUNK = 0.45  # share of an eye's radius by which its centre lies under the skin


def features(figure: Figure) -> Part:
    """The pieces on the left, and their mirror images."""
    points, triangles, colours, weights = [], [], [], []
    for own, faces, tints, bones, line in _pieces(figure):
        for flip, order in ((1.0, 1), (MIRROR, -1)):
            triangles.append(faces[:, ::order] + sum(map(len, points)))
            points.append(own * flip)
            colours.append(np.broadcast_to(tints, own.shape))
            weights.append(along_bones(figure, bones, line, points[-1]))
    points, triangles, colours, weights = map(np.vstack, (points, triangles, colours, weights))
    normals = vertex_normals(points, triangles)
    return Part("features", points, normals, triangles, weights, 0.6, colours=colours)


def _pieces(figure: Figure) -> Iterator[Piece]:
    build, head = figure.build, figure.shape("head")
    if "ear" in build:
        yield _ear(figure, build["ear"])
    for horn in build.get("horns", []):
        yield (
            *_loft(spline(stations(horn["line"]), 10)),
            linear(horn["colour"]),
            ["head"],
            head.line,
        )
    for end in ("hind", "fore") if "digits" in build else ():
        yield from _digits(figure, end, build["digits"])
    *start, radius = build["eye"]
    outward = unit(build.get("gaze", (1, 0.25, 0.45)))
    skin = emerge(partial(field_of, figure), np.array([[0.0, *start]]), outward[None])[0]
    centre = skin - _SUNK * radius * outward
    glint = centre + 0.85 * radius * unit(outward + np.array([0, 0.5, 0.2]))
    yield *_ball(centre, radius), linear(_EYE), ["head"], head.line
    yield *_ball(glint, 0.28 * radius), linear(_GLINT), ["head"], head.line


def _ear(figure: Figure, ear: Build) -> Piece:
    rows = spline(stations(ear["line"]), 12)
    points, triangles = _loft(rows, np.array(ear["facing"], float), _CUP * ear.get("cup", 1))
    inside = np.outer(ramp(np.arange(len(rows)), len(rows), 8), ramp(np.sin(_AROUND), 0.3, 0.9))
    outer = linear(ear.get("colour", figure.build["colour"]))
    colours = mix(outer, linear(ear["inside"]), np.r_[inside.ravel(), 0, 0])
    bones = [name for name in figure.joints if name.startswith("ear_") and name.endswith("_L")]
    return points, triangles, colours, bones, spline(rows, len(bones) + 1)[:, :3]


def _digits(figure: Figure, end: str, digits: Build) -> Iterator[Piece]:
    """Toes, claws or nails, which fan out on the floor from the end of a leg."""
    leg, radius = figure.shape(end), digits["radius"]
    ahead = leg.line[-1] - leg.line[-2]
    for turn in np.radians(np.linspace(-1, 1, digits["count"]) * digits["fan"]):
        angle = np.arctan2(ahead[0], ahead[2]) + turn
        way = np.array([np.sin(angle), 0, np.cos(angle)])
        base = np.array([leg.line[-1, 0], radius, leg.line[-1, 2]])
        reaches = np.linspace(*digits["reach"], 5)
        sizes = radius * np.array([0.9, 1, 1, 0.85, 0.45])
        rows = np.column_stack([base + np.outer(reaches, way), sizes, sizes])
        yield *_loft(rows), linear(digits["colour"]), leg.bones[-1:], leg.line[-2:]


def _ball(centre: Floats, radius: float) -> tuple[Floats, Ints]:
    angles = np.linspace(0, np.pi, 9)[1:-1]
    sizes = radius * np.sin(angles)
    line = centre + np.outer(radius * np.cos(angles), (0, 0, 1))
    return _loft(np.column_stack([line, sizes, sizes]))


def _loft(rows: Floats, facing: Floats | None = None, cup: float = 0) -> tuple[Floats, Ints]:
    """A closed tube through stations of (x, y, z, half width, half thickness along `facing`)."""
    line, widths, depths = rows[:, :3], rows[:, 3, None, None], rows[:, 4, None, None]
    tangents = unit(np.gradient(line, axis=0))
    if facing is None:
        facing = np.eye(3)[np.abs(tangents).max(0).argmin()]
    across = unit(np.cross(facing, tangents))
    front = np.cross(tangents, across)
    cos, sin = np.cos(_AROUND)[:, None], np.sin(_AROUND)[:, None]
    rings = line[:, None] + widths * cos * across[:, None]
    rings += (depths * sin + cup * widths * cos**2) * front[:, None]
    ends = line[[0, -1]] + tangents[[0, -1]] * (rows[[0, -1], 3:].min(1) * (-0.3, 0.3))[:, None]
    here = np.arange(len(rows) * _SIDES).reshape(-1, _SIDES)
    beside = np.roll(here, -1, axis=1)
    faces = [
        (here[:-1], beside[:-1], beside[1:]),
        (here[:-1], beside[1:], here[1:]),
        (beside[0], here[0], np.full(_SIDES, here.size)),
        (here[-1], beside[-1], np.full(_SIDES, here.size + 1)),
    ]
    triangles = np.vstack([np.stack(corners, -1).reshape(-1, 3) for corners in faces])
    return np.vstack([rings.reshape(-1, 3), ends]), triangles
