"""Tell which end of an upright figure is its head, by weighing several signs."""

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.rig.autorig.figure import Figure, Limb

# Log odds for one unit of each sign: bulk, thickness, height, ears, toes and hocks.
_WEIGHTS = np.array([1.0, 1.5, 1.0, 0.8, 1.5, 1.0])
_STRONGEST = 1.5  # units, so that no one sign decides


def odds_of_facing(figure: Figure) -> float:
    """The log odds that the head is at higher Z."""
    return float(_WEIGHTS @ _signs(figure).clip(-_STRONGEST, _STRONGEST))


def _signs(figure: Figure) -> Floats:
    ends = _end(figure, 1) - _end(figure, 0)
    toes = np.mean([_toe_direction(limb, figure) for limb in figure.limbs])
    slants = [np.mean([_slant(limb) for limb in figure.limbs[end::2]]) for end in (0, 1)]
    return np.array([*ends, 2 * toes, 4 * (slants[0] + slants[1])])


def _end(figure: Figure, end: int) -> Floats:
    """What is beyond a girdle. A head is bulkier, thicker and higher than a tail, and has ears."""
    solid, girdle = figure.solid, figure.girdle(end)
    radius = np.mean([section.radius for section in figure.sections])
    x, y, z = (solid.points - girdle).T
    outwards = z if end else -z
    beyond = ~figure.in_legs & (outwards > np.where(y > 1.5 * radius, -radius, 0.0))
    beyond &= (np.hypot(outwards, y.clip(0)) > 1.5 * radius) | (solid.reach > 0.3 * radius)
    beyond &= figure.from_legs > radius / 2
    if not beyond.any():
        return np.array([0.0, 0.0, -0.5, 0.0])
    tips = solid.extremities.voxels
    sides = x[tips[beyond[tips]]]
    return np.array(
        [
            np.log1p(beyond.sum() / (0.1 * radius**3)) / 2,
            np.log1p(solid.depth[beyond].max() / (0.2 * radius)),
            np.tanh(y[beyond].mean() / radius),
            min((sides > 1.5).sum(), (sides < -1.5).sum(), 1),
        ]
    )


def _toe_direction(limb: Limb, figure: Figure) -> float:
    """How far the sole is ahead of the leg just above it, in widths of the leg."""
    _, y, z = figure.solid.points[limb.voxels].T
    width = float(np.median(limb.radii))
    rise = (y - y.min()) / min(width, np.ptp(y) / 3 + 1e-9)
    sole, ankle = rise < 0.6, (rise > 1.5) & (rise < 2.5)
    return float(np.tanh((z[sole].mean() - z[ankle].mean()) / width)) if ankle.any() else 0.0


def _slant(limb: Limb) -> float:
    """How far the middle of a leg is behind the line past it. Hocks and elbows both point back."""
    start, end = limb.line[[len(limb.line) // 6, -1]]
    middle = limb.line[len(limb.line) * 7 // 12]
    return float(((start + end) / 2 - middle)[2] / max(np.linalg.norm(end - start), 1))
