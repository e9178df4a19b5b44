"""A rig's skin as triangles, for measures that must not depend on how finely it is meshed."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.curves import lengths
from purrform.rig.model import Rig

_MOST_TRIANGLES, _SAMPLES = 12_000, 6000


@dataclass(frozen=True, eq=False)
class Patch:
    """The skin that moves mostly with some joints."""

    points: Floats  # the corners of its triangles
    areas: Floats  # that each of those stands for
    seam: float  # the length of its border with the rest of the skin
    blended: float  # the share of its joints' skin that other joints move too

    @property
    def middle(self) -> Floats:
        return np.asarray(np.average(self.points, axis=0, weights=self.areas))


@dataclass(frozen=True, eq=False)
class Surface:
    """At rest, in hip heights. Of a fine mesh, only some triangles are kept."""

    corners: Floats  # (triangles, 3, 3)
    areas: Floats
    weights: sparse.csc_array  # (corners, joints)
    owners: Ints  # (triangles, 3): the joint that each corner follows most
    thinned: int  # how many triangles each stands for

    @classmethod
    def of(cls, rig: Rig) -> "Surface":
        step = 1 + sum(len(part.triangles) for part in rig.parts) // _MOST_TRIANGLES
        points, joints, weights = (
            np.concatenate([getattr(p, name)[p.triangles[::step].ravel()] for p in rig.parts])
            for name in ("positions", "joints", "weights")
        )
        corners = points.reshape(-1, 3, 3).astype(float) / rig.hip_height
        areas = step * lengths(np.cross(*np.diff(corners, axis=1).swapaxes(0, 1))) / 2
        table = sparse.csr_array(
            (weights.ravel(), joints.ravel(), 4 * np.arange(len(points) + 1)),
            (len(points), len(rig.skeleton.parents)),
        )
        owners = joints[np.arange(len(joints)), weights.argmax(axis=1)].reshape(-1, 3)
        return cls(corners, areas, table.tocsc(), owners, step)

    def samples(self) -> tuple[Floats, Ints]:
        """Points spread evenly over the skin, and the joint that each follows most."""
        total = self.areas.cumsum()
        picked = total.searchsorted(np.linspace(0, total[-1], _SAMPLES, endpoint=False))
        mix = np.random.default_rng(0).dirichlet(np.ones(3), _SAMPLES)
        points = np.einsum("sc,scx->sx", mix, self.corners[picked])
        return points, self.owners[picked, mix.argmax(axis=1)]

    def patch(self, joints: Iterable[int]) -> Patch | None:
        """Where no skin follows the joints by half, that which follows them most."""
        shares = self.weights[:, list(joints)].sum(axis=1).reshape(-1, 3)
        near = shares.any(axis=1) & (self.areas > 0)
        if not near.any():
            return None
        shares, corners, areas = shares[near], self.corners[near], self.areas[near]
        level = shares.max() / 2
        inside = shares > level
        # The border crosses two edges of each triangle that has corners on both sides of it.
        crossed = inside != np.roll(inside, 1, axis=1)
        start, end = corners[crossed], np.roll(corners, 1, axis=1)[crossed]
        along = (level - shares[crossed]) / (np.roll(shares, 1, axis=1) - shares)[crossed]
        border = (start + along[:, None] * (end - start)).reshape(-1, 2, 3)
        mixed = ((shares > 0.02) & (shares < 0.98)).mean(axis=1)
        return Patch(
            points=corners[inside],
            areas=(areas[:, None] / 3 * inside)[inside],
            seam=self.thinned * float(lengths(border[:, 1] - border[:, 0]).sum()),
            blended=float(np.average(mixed, weights=areas)),
        )
