"""What an animal's legs and trunk allow, beside the built-in cat that the gaits were made on."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from purrform.geometry.arrays import Floats
from purrform.locomotion.sizing.figure import Figure
from purrform.locomotion.solver.legs import PLANTED_REACH

# The cat's, in hip heights. Pairs are hind, front.
_LENGTHS, _SWEEPS, _STANCE = (1.19, 1.24), (0.58, 0.55), (0.147, 0.134)
_PAW, _BELLY, _SPAN = 0.16, 0.58, 1.06
_EASY = (0.925, 0.945)  # share of its length that a planted leg is kept within
_STRAIGHTEST = 0.975  # and the most, for one that stands straighter than that
_LIKE = 0.04


@dataclass(frozen=True, eq=False)
class Limbs:
    """Pairs are hind, front. Apart from the first three, all are 1 for a cat."""

    easy: Floats  # (2,), the longest that a planted leg should get
    straight: Floats  # (2,), share of its length that it may use beyond a cat's
    stoop: Floats  # (2,), how much further a girdle sinks under way, to free a straight leg
    lengths: Floats  # (2,)
    stance: Floats  # (2,), width
    paw: float  # width
    sweep: float  # how far a planted paw can travel
    depth: float  # how far the trunk can sink
    span: float  # between the girdles

    @property
    def agility(self) -> float:
        """How fast it can turn: the ends of a long back have further to step round."""
        return min(1.0, math.sqrt(self.sweep) / self.span)

    @property
    def sinks(self) -> Floats:
        """How far each girdle can sink before the belly or the legs are in the way."""
        return np.minimum(self.depth, self.lengths)


def beyond(difference: ArrayLike) -> Floats:
    """A difference from the cat, less the little that is not worth fitting to."""
    return np.asarray(difference - np.clip(difference, -_LIKE, _LIKE))


def measure_limbs(figure: Figure, joints: Floats, reach: Floats, soles: Floats) -> Limbs:
    """`joints` (4, 5, 3) are the legs' at rest, and `soles` (4, points, 3) their paws' skin."""

    def pairs(values: Floats) -> Floats:
        return np.asarray((values[:2] + values[2:]) / 2)

    def share(own: ArrayLike, cats: ArrayLike) -> Floats:
        return 1 + beyond(np.divide(own, cats) - 1)

    line, length = joints[:, 0] - joints[:, 4], pairs(reach)
    standing = pairs(np.linalg.norm(line, axis=1)) / length
    easy = np.clip(standing + 0.01, _EASY, _STRAIGHTEST)
    drop, lengths = pairs(line[:, 1]), share(length, _LENGTHS)
    depth = float(np.clip(share(figure.belly, _BELLY), 0.15, 1.0))

    def sweeps(stoop: Floats) -> Floats:
        return np.sqrt(np.maximum((easy * length) ** 2 - (drop - stoop) ** 2, 0.0))

    # A leg without slack finds some by sinking, and makes up the rest with shorter steps.
    stoop = np.minimum(np.clip(0.3 * (drop - 0.88 * length), 0.0, 0.035), 0.1 * figure.belly)
    return Limbs(
        easy=easy * length,
        straight=np.maximum(easy + 0.007 - PLANTED_REACH, 0.0),
        stoop=stoop,
        lengths=lengths,
        stance=share(pairs(np.abs(joints[:, 4, 0])), _STANCE),
        paw=float(np.clip(share(np.ptp(soles[..., 0], axis=1).mean(), _PAW), 0.6, 2.5)),
        sweep=float(np.clip(share(sweeps(stoop + 0.05 * drop), _SWEEPS).min(), 0.45, 1.0)),
        depth=depth,
        span=float(share(figure.span, _SPAN)),
    )
