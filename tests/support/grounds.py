"""Grounds built from boxes and height fields, as triangles (n, 3, 3) in metres with +Y up.

Routes over them start at the origin and head along +Z.
"""

import tempfile
from itertools import product
from pathlib import Path

import numpy as np

from purrform import Stage
from purrform.geometry import quaternions
from purrform.stage.ground import load_ground

_SIDES = ((0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3))
WEST, EAST, BOTTOM, TOP, SOUTH, NORTH = range(6)


def quads(corners):
    """Two triangles for each of (n, 4, 3)."""
    return np.asarray(corners, float)[:, [(0, 1, 2), (0, 2, 3)]].reshape(-1, 3, 3)


def box(least, most, without=()):
    """Its faces point outwards."""
    points = np.array(list(product(*zip(least, most, strict=True))), float)
    return quads([points[list(side)] for n, side in enumerate(_SIDES) if n not in without])


def field(height, x=(-3, 3), z=(-2, 12), cell=0.25):
    """A sheet that faces up, at `height(x, z)`."""
    spans = (np.linspace(a, b, max(1, round((b - a) / cell)) + 1) for a, b in (x, z))
    xs, zs = np.meshgrid(*spans, indexing="ij")
    at = np.stack([xs, height(xs, zs) + 0 * xs, zs], axis=-1)
    return quads(
        np.stack([at[:-1, :-1], at[:-1, 1:], at[1:, 1:], at[1:, :-1]], 2).reshape(-1, 4, 3)
    )


def floor(height=0.0, x=(-3, 3), z=(-2, 12), cell=100):
    return field(lambda *_: height, x, z, cell)


def hills(height=0.3, length=4.0, tilt=0.0, cell=0.1):
    """Waves between z = 1 and 9, which lean to the side by `tilt`."""

    def rise(x, z):
        rough = np.sin(np.pi * ((z - 1) / 8).clip(0, 1)) ** 2
        return rough * (height * np.sin(2 * np.pi * z / length) * np.cos(x) + tilt * x)

    return field(rise, cell=cell)


def stairs(count=5, rise=0.17, going=0.3, start=1.5, landing=1.5, down=False):
    """Overlapping boxes that pass through the floor, up to a landing and perhaps down again."""
    end = start + count * going + landing
    return np.concatenate([
        box((-1, -1, start + n * going), (1, (n + 1) * rise, end + (count - 1 - n) * going * down))
        for n in range(count)
    ])  # fmt: skip


def table(under=0.7, z=(2, 3)):
    legs = product((-1, 0.94), (z[0], z[1] - 0.06))
    legs = [box((x, 0, at), (x + 0.06, under, at + 0.06)) for x, at in legs]
    return np.concatenate([box((-1, under, z[0]), (1, under + 0.05, z[1])), *legs])


def sofa(height=0.42, z=(2.5, 3.7)):
    return box((-1, -1, z[0]), (1, height, z[1]))


def wall(z=3.0, x=(-3, 3), height=2.5, thickness=0.2):
    """With no thickness, it is one face."""
    others = () if thickness else (WEST, EAST, BOTTOM, TOP, NORTH)
    return box((x[0], 0, z), (x[1], height, z + thickness), others)


def two_storeys(count=14, rise=0.18, going=0.28):
    """A floor, stairs from z = 1.5, and an upper floor that runs on from them and back beside."""
    top, end = count * rise, 1.5 + count * going
    ahead, beside = box((-3, top - 0.2, end), (3, top, 9)), box((1, top - 0.2, -2), (3, top, end))
    return np.concatenate([floor(), stairs(count, rise, going, landing=0), ahead, beside])


def flipped(corners, share=0.5):
    """With some of the triangles, chosen at random, facing the other way."""
    chosen = np.random.default_rng(0).random(len(corners)) < share
    return np.where(chosen[:, None, None], corners[:, ::-1], corners)


def write_stl(path, *parts):
    corners = np.concatenate(parts)
    rows = np.zeros(len(corners), [("normal", "<f4", 3), ("at", "<f4", (3, 3)), ("spare", "<u2")])
    rows["at"] = corners
    Path(path).write_bytes(bytes(80) + len(rows).to_bytes(4, "little") + rows.tobytes())
    return path


def ground_of(*parts):
    with tempfile.TemporaryDirectory() as folder:
        return load_ground(write_stl(Path(folder, "ground.stl"), *parts), up="y")


def stage_of(*parts, blocks=(), post=None):
    return Stage(blocks, post, ground_of(*parts))


def skin(plan, times, every=5):
    """Some of the posed vertices, (times, points, 3), and the joint that each follows most."""
    points, turns = plan.pose(times).world()
    axes = quaternions.to_matrix(turns)
    points = points - np.einsum("fjmn,jn->fjm", axes, plan.rig.skeleton.rest)
    rest, joints, weights = (
        np.concatenate([getattr(part, name) for part in plan.rig.parts])[::every]
        for name in ("positions", "joints", "weights")
    )
    blend = np.zeros((len(rest), points.shape[1]))
    np.add.at(blend, (np.arange(len(rest))[:, None], joints), weights)
    spread = blend[..., None] * np.column_stack([rest, np.ones(len(rest))])[:, None]
    frames = np.concatenate([axes, points[..., None]], axis=3).swapaxes(2, 3)
    return spread.reshape(len(rest), -1) @ frames.reshape(len(points), -1, 3), blend.argmax(axis=1)


def depth_in_box(points, least, most):
    """How far each point is inside a box, or minus about how far it is outside."""
    return np.minimum(points - least, np.subtract(most, points)).min(axis=-1)
