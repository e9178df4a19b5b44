"""The plane that mirrors an animal's left onto its right."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from purrform.geometry.arrays import Bools, Floats, Ints
from purrform.rig.finding.body import Body

_SLACK = 0.035  # body sizes by which a joint may miss its twin's image
_TRIED = 60  # planes


@dataclass(frozen=True, eq=False)
class Mirror:
    normal: Floats
    offset: float
    quality: float  # the share of bones that it explains
    twins: Ints  # by bone; itself, if it has none
    sides: Ints  # by bone: 1 or -1 if it has a twin, else 0

    def across(self, points: Floats) -> Floats:
        """Signed distances from the plane."""
        return points @ self.normal - self.offset

    def central(self, body: Body) -> Bools:
        """Which bones are on the midline."""
        near: Bools = np.abs(self.across((body.centre + body.at) / 2)) < 0.06
        near[self.sides != 0] = False
        return near


def find_mirror(body: Body) -> Mirror:
    """Try the planes between pairs of like bones, and keep the one that explains the most."""
    # A bone is its joint and the middle of its skin, since twins may start from one point.
    marks = np.hstack([body.at, 0.4 * body.centre])
    index, own = KDTree(marks), np.arange(len(marks))
    say = body.mass**0.3 / (body.mass**0.3).sum()
    best = Mirror(np.array([1.0, 0, 0]), 0.0, 0.0, own, 0 * own)
    for normal, offset in _planes(body):
        at, centre = (p - 2 * np.outer(p @ normal - offset, normal) for p in (body.at, body.centre))
        misses, twins = map(np.asarray, index.query(np.hstack([at, 0.4 * centre])))
        paired = (misses < 2 * _SLACK) & (twins != own) & (twins[twins] == own)
        across = (body.at + body.centre) @ normal - 2 * offset
        paired &= (across * across[twins] < 0) & (np.abs(across - across[twins]) > 1.2 * _SLACK)
        quality = float(say @ np.exp(-np.square(misses / (1.5 * _SLACK))))
        if quality > best.quality and paired.any():
            sides = np.where(paired, np.sign(across), 0).astype(int)
            best = Mirror(normal, offset, quality, np.where(paired, twins, own), sides)
    return best


def _planes(body: Body) -> list[tuple[Floats, float]]:
    heavy = np.argsort(-body.mass)[:150]
    a, b = heavy[np.array(np.triu_indices(len(heavy), 1))]
    apart = body.at[a] - body.at[b]
    widths = np.linalg.norm(apart, axis=1).clip(1e-9)
    normals = apart / widths[:, None]
    offsets = (normals * (body.at[a] + body.at[b])).sum(1) / 2
    # Twins have as much skin, lying alike, and their plane passes through the body's middle.
    image = body.centre[b] - 2 * ((normals * body.centre[b]).sum(1) - offsets)[:, None] * normals
    doubt = np.abs(offsets) + np.linalg.norm(image - body.centre[a], axis=1)
    doubt += 0.1 * np.abs(np.log(body.mass[a] / body.mass[b])) + (widths < 2 * _SLACK)
    planes: dict[tuple[float, ...], tuple[Floats, float]] = {}
    for n in np.argsort(doubt)[:_TRIED]:
        key = tuple(np.round(np.abs([*normals[n], offsets[n]]), 2))
        planes.setdefault((*key, *np.sign(normals[n] * normals[n, 0])), (normals[n], offsets[n]))
    return list(planes.values())
