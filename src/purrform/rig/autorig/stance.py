"""Find which four extremities of a solid are its paws, and which way is up."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.curves import unit
from purrform.rig.autorig.medial import Solid, follow

_MOST_TIPS = 18  # the most prominent, among which the paws are looked for
_SAMPLES = 1500  # voxels that stand for the solid's weight
_UPRIGHT = np.cos(np.radians(20))  # most models stand along one of their file's axes
_PAIRINGS = ((0, 1, 2, 3), (0, 2, 1, 3), (0, 3, 1, 2))


@dataclass(frozen=True, eq=False)
class Stance:
    """Four legs in two pairs. Which pair is in front is not yet known."""

    paws: Floats  # (4, 3): one pair, and then the other
    bases: Floats  # (4, 3), where each leg leaves the body
    axes: Floats  # (3, 3): across, up, and from the first pair to the second
    faults: dict[str, float]  # how unlike a standing animal it is, in each respect
    spare_legs: int  # other long extremities that reach the ground, off the midline

    @property
    def fault(self) -> float:
        return sum(self.faults.values())


def find_stance(solid: Solid) -> Stance | None:
    """The likeliest four legs, or None if the solid has not four extremities."""
    tips = solid.extremities
    if len(tips.voxels) < 4:
        return None
    ways = solid.ways_to(int(solid.depth.argmax()))
    paths = [follow(ways, tip) for tip in tips.voxels[:_MOST_TIPS]]
    fours = np.array(list(combinations(range(len(paths)), 4)))[:, _PAIRINGS].reshape(-1, 4)
    forks = np.where(np.eye(len(tips.voxels), dtype=bool), 0, tips.forks)
    levels = forks[fours[:, :, None], fours[:, None]].max(2)  # where each parts from the others
    bases, girths = np.zeros((*fours.shape, 3)), np.zeros(fours.shape)
    for tip, path in enumerate(paths):
        falling = np.minimum.accumulate(solid.reach[path])
        places = np.searchsorted(-falling, -levels[fours == tip]).clip(0, len(path) - 1)
        bases[fours == tip] = solid.points[path[places]]
        girths[fours == tip] = solid.depth[path].cumsum()[places] / (places + 1)
    paws = solid.points[tips.voxels][fours]
    axes = _axes(paws, bases, solid.points.mean(0))
    faults = _faults(
        solid, axes, paws, bases, tips.reach[fours], tips.reach[fours] - levels, girths
    )
    best = int(np.sum(list(faults.values()), axis=0).argmin())
    own = {name: float(each[best]) for name, each in faults.items()}
    legs = fours[best]
    across, height, _ = axes[best] @ (solid.points[tips.voxels] - paws[best].mean(0)).T
    free = tips.reach - forks[:, legs].max(1)
    spare = (free > 0.6 * free[legs].mean()) & (height < 0.2 * free[legs].mean())
    spare &= free > 0.75 * tips.reach  # a heel or a toe forks from a leg, and not from the body
    spare &= free < 1.5 * free[legs].mean()  # and a wing is longer
    spare &= np.abs(across) > 0.6 * np.abs(across[legs]).mean()
    return Stance(paws[best], bases[best], axes[best], own, int(np.delete(spare, legs).sum()))


def _axes(paws: Floats, bases: Floats, middle: Floats) -> Floats:
    """A tall animal's roll is told by its weight being over its paws, and a wide one's by them."""
    ahead = unit(paws[:, 2:].mean(1) - paws[:, :2].mean(1))
    across = np.cross(middle - paws.mean(1), ahead)
    spreads = (paws + bases)[:, 1::2] - (paws + bases)[:, ::2]
    spreads -= np.einsum("npi,ni,nj->npj", spreads, ahead, ahead)
    for spread in spreads.swapaxes(0, 1):
        across = across + spread * np.sign((spread * across).sum(1, keepdims=True)) / 4
    across = unit(across)
    return np.stack([across, np.cross(ahead, across), ahead], axis=1)


def _faults(
    solid: Solid,
    axes: Floats,
    paws: Floats,
    bases: Floats,
    reach: Floats,
    free: Floats,
    girths: Floats,
) -> dict[str, Floats]:
    """Each is a squared measure over what is usual, for every choice of four legs."""
    middle, size = solid.points.mean(0), solid.size
    paws, bases = (np.einsum("nij,nlj->nli", axes, each - middle) for each in (paws, bases))
    floor = paws[..., 1].min(1)
    sample = solid.points[:: 1 + len(solid.points) // _SAMPLES] - middle
    under = (floor[:, None] - axes[:, 1] @ sample.T).clip(0)
    ends = bases[..., 2].reshape(-1, 2, 2)
    span = np.maximum(ends[:, 1].mean(1) - ends[:, 0].mean(1), 0.1 * size)
    sides = (bases[..., 0] + paws[..., 0]).reshape(-1, 2, 2) / 2
    width = np.abs(np.diff(sides)[..., 0])
    stride = 0.25 * span[:, None] + 0.4 * free.reshape(-1, 2, 2).mean(2)
    stoutness = girths.reshape(-1, 2, 2).mean(2) + 0.5
    splay = (paws - bases)[..., 2].reshape(-1, 2, 2).mean(2) * (-1, 1) / span[:, None]

    def unlike(values: Floats, slack: float) -> Floats:
        return np.asarray((np.diff(np.log(values + slack).reshape(-1, 2, 2)) ** 2).sum((1, 2)))

    return {
        "below": (under.mean(1) / (0.002 * size)).clip(0, 30) + (under.max(1) / (0.15 * size)) ** 2,
        "lifted": (((paws[..., 1] - floor[:, None]) / (0.3 * size)) ** 2).sum(1),
        "flat": (np.minimum(-floor / size - 0.25, 0) / 0.07) ** 2,
        "balance": ((ends.mean((1, 2)) / span) / 0.35) ** 2,
        "lopsided": ((sides.sum(2) / (width + 0.1 * size) / 0.5) ** 2).sum(1),
        "staggered": ((np.diff(ends)[..., 0] / stride) ** 2).sum(1),
        "mismatched": ((np.abs(np.diff(np.log(stoutness))[:, 0]) - 0.3).clip(0) / 0.2) ** 2,
        "forked": (((0.3 - free / reach).clip(0) / 0.12) ** 2).sum(1),
        "tall": ((-floor / span - 2.5).clip(0) / 0.5) ** 2,
        "unlike": unlike(reach, 0.1 * size) / 0.25**2 + unlike(girths, 1.0) / 0.3**2,
        "short": ((np.log(free.clip(0.5) / (0.4 * size)).clip(None, 0) / 1.2) ** 2).sum(1),
        "wide": (np.log(width.max(1).clip(0.5) / span).clip(0) / 0.3) ** 2,
        "lying": (((splay - 0.55).clip(0) / 0.25) ** 2).sum(1),
        "tilted": ((1 - np.abs(axes[:, 1]).max(1)) / (1 - _UPRIGHT)).clip(0, 1.5),
    }
