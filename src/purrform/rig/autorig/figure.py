"""An upright solid divided into a trunk and four legs, with the line down the middle of each leg.

Points and lengths are in voxels, with the animal's left at +X, up at +Y and its length along Z.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage

from purrform.geometry.arrays import Bools, Floats, Ints
from purrform.geometry.curves import lengths, resample
from purrform.rig.autorig.medial import Solid, smoothed

_INNER = np.linspace(0.12, 0.4, 9)  # shares of the span from a girdle, at which it is measured
_PAW = 0.6  # share of a leg, from its end, in which its toe is looked for
_FOOT = 0.5  # of the solid's size: how much further a long, flat foot may go
_SHELL = 1.5  # the thickness of the slices of a leg whose middles make its line


@dataclass(frozen=True, eq=False)
class Section:
    """The trunk's outline at one end, clear of the neck, the tail and the legs."""

    middle: float  # X
    belly: float  # Y
    back: float  # Y
    flank: float  # half its width

    @property
    def depth(self) -> float:
        return self.back - self.belly

    @property
    def radius(self) -> float:
        return float(np.sqrt(self.flank * self.depth / 2))


@dataclass(frozen=True, eq=False)
class Limb:
    line: Floats  # (points, 3), from the toe to where it enters the trunk
    radii: Floats  # (points,), of a disc with the area of the leg there
    voxels: Bools


@dataclass(frozen=True, eq=False)
class Figure:
    solid: Solid
    sections: tuple[Section, Section]  # the end at lower Z first
    limbs: tuple[Limb, ...]  # left at lower Z, left at higher Z, and then the right ones likewise

    def girdle(self, end: int) -> Floats:
        """The middle of the trunk above a pair of legs."""
        section, pair = self.sections[end], self.limbs[end::2]
        along = np.mean([limb.line[-1, 2] for limb in pair])
        return np.array([section.middle, (section.belly + section.back) / 2, along])

    @property
    def floor(self) -> float:
        return float(self.solid.points[self.in_legs, 1].min()) - 0.5

    @property
    def in_legs(self) -> Bools:
        return np.asarray(np.any([limb.voxels for limb in self.limbs], axis=0))

    @cached_property
    def from_legs(self) -> Floats:
        """How far each voxel is from a free leg, through the solid, up to the trunk's radius."""
        radius = max(section.radius for section in self.sections)
        return self.solid.distances(np.flatnonzero(self.in_legs), radius).clip(0, radius)

    def outline(self, along: Floats) -> Floats:
        return _outline(self.solid, along, self.girdle(0), self.girdle(1))


def divide(solid: Solid, paws: Floats, bases: Floats) -> Figure:
    """`paws` and `bases` are roughly the two ends of each leg, in the order of `Figure.limbs`."""
    ends = bases.reshape(2, 2, 3).mean(0)
    along = np.arange(round(ends[0, 2]), round(ends[1, 2]) + 1.0)
    slices = _outline(solid, along, *ends)
    shares = np.linspace(0, 1, len(along))
    hind, front = (
        Section(*np.median(resample(inner, shares, slices), axis=0))
        for inner in (_INNER, 1 - _INNER)
    )
    trunk = _trunk(solid.points, (hind, front), ends[:, 2])
    toes = [_toe(solid, paws, leg, base) for leg, base in enumerate(bases)]
    distances = np.array([solid.distances(toe) for toe in toes])
    owners = distances.argmin(0)
    limbs = tuple(_limb(solid, own, owners == leg, trunk) for leg, own in enumerate(distances))
    return Figure(solid, (hind, front), limbs)


def _outline(solid: Solid, along: Floats, start: Floats, end: Floats) -> Floats:
    """A `Section`'s values at each Z, taken through the thickest voxel near a line."""
    depths = np.zeros(solid.grid.shape, np.float32)
    depths[solid.grid] = solid.depth
    across = np.arange(len(depths))[:, None]
    rows = []
    for z in np.rint(along).astype(int).clip(0, solid.grid.shape[2] - 1):
        expected = np.interp(z, (start[2], end[2]), (start[0], end[0]))
        score = depths[..., z] - 0.2 * np.abs(across - expected)
        x, y = np.unravel_index(score.argmax(), score.shape)
        (belly, back), (right, left) = _run(depths[x, :, z], y), _run(depths[:, y, z], x)
        rows.append(((left + right) / 2, belly, back, (left - right) / 2))
    return np.array(rows)


def _run(depths: Floats, start: int | np.integer) -> tuple[float, float]:
    """Where the solid ends on either side of a place in a row of voxels."""
    gaps = np.flatnonzero(depths == 0)
    return gaps[gaps < start].max(initial=0) + 1.0, gaps[gaps > start].min(
        initial=len(depths)
    ) - 1.0


def _trunk(points: Floats, sections: tuple[Section, Section], ends: Floats) -> Bools:
    """The voxels in a tube of elliptical section, which runs on past both girdles."""
    values = np.array([(s.middle, (s.belly + s.back) / 2, s.flank, s.depth / 2) for s in sections])
    tube = resample(points[:, 2], ends, values)
    return np.asarray((((points[:, :2] - tube[:, :2]) / tube[:, 2:].clip(1)) ** 2).sum(1) < 0.9)


def _toe(solid: Solid, paws: Floats, leg: int, base: Floats) -> int:
    """The end of a leg, on the middle of its sole or at the front of a foot that lies flat."""
    paw = solid.nearest(paws[leg])
    limit = _PAW * float(np.linalg.norm(solid.points[paw] - base)) + _SHELL
    distances = solid.distances(paw, _FOOT * solid.size + limit)
    level = np.isfinite(distances) & (solid.points[:, 1] < solid.points[paw, 1] + _SHELL)
    level &= solid.reach > _SHELL  # not a belly that lies on the ground
    near = np.flatnonzero((distances <= limit) | level)
    points = solid.points[near]
    x, y, z = points.T
    scores = 0.6 * (lengths(points - base) + z) - 0.5 * (y + np.abs(x - np.median(x)))
    nearest = lengths(points[:, None] - paws).argmin(1)
    return int(near[np.where(nearest == leg, scores, -np.inf).argmax()])


def _limb(solid: Solid, distances: Floats, own: Bools, trunk: Bools) -> Limb:
    length = max(distances[trunk].min(initial=distances.max()), 3 * _SHELL)
    voxels = own & (distances < length)
    shells: Ints = np.unique((distances[voxels] / _SHELL).astype(int), return_inverse=True)[1]
    counts = np.bincount(shells)
    middles = np.column_stack([np.bincount(shells, each) for each in solid.points[voxels].T])
    line = middles / counts[:, None]
    whole = slice(-1 if len(line) > 2 else None)  # the last slice is cut short
    radii = ndimage.gaussian_filter1d(np.sqrt(counts / _SHELL / np.pi)[whole], 1, mode="nearest")
    return Limb(smoothed(line[whole]), radii, voxels)
