"""What an animal's legs and trunk allow, beside the built-in cat that the gaits were made on."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from purrform.body.proportions import Proportions
from purrform.geometry.arrays import Floats
from purrform.geometry.filters import ease
from purrform.solver.leg_ik import PLANTED_REACH
from purrform.solver.leg_missing_joints import SLIDE, SLIDING_REST, TIGHTEST, YIELD, unlike
from purrform.solver.legs import LEFT_LEGS, RIGHT_LEGS

# The cat's, in hip heights. Pairs are hind, front.
_LENGTHS, _SWEEPS, _STANCE = (1.19, 1.24), (0.58, 0.55), (0.147, 0.134)
_KNEES, _TOES = (0.63, 0.565), 0.12  # height of knee and elbow; length of a paw beyond its ball
_AHEAD = (-0.04, 0.06)  # of the paws, from under the tops of the legs
_PAW, _BELLY, _BACK, _SPAN = 0.16, 0.58, 1.2, 1.06
_SLACK, _FOLD = 0.2, 0.5  # how much longer and shorter than it stands a leg needs to get
_EASY = (0.925, 0.945)  # share of its length that a planted leg is kept within
_STRAIGHTEST = 0.975  # and the most, for one that stands straighter than that
_DRAW = 2.4  # times the shorter half of a foreleg
_LIKE = 0.04


@dataclass(frozen=True, eq=False)
class Limbs:
    """Pairs are hind, front. Apart from the first eight, all are 1 for a cat."""

    max_extension: Floats  # (2,), the longest that a planted leg should get
    straight: Floats  # (2,), share of its length that it may use beyond a cat's
    slides: Floats  # (2,), as in `solver.tables`
    ahead: Floats  # (2,), how much further forward than a cat's the paws stand
    stoop: Floats  # (2,), how much further a girdle sinks under way, to free a straight leg
    missing_slack: Floats  # (2,), the slack that a leg lacks to push off or land as a cat does
    max_retraction: (
        Floats  # (2,), the height of a standing leg, or less if a short bone limits its fold
    )
    stubby: Floats  # (2,), 1 for a foreleg with no blade and too short an upper bone to fold
    lengths: Floats  # (2,)
    stance: Floats  # (2,), width
    paw: float  # width
    sweep: float  # how far a planted paw can travel
    toe_roll_scale: Floats  # (2,), how far a paw tips onto its toes, which a long one does less
    toeless: Floats  # (2,), 1 where the sole is fixed to the shank, and 0 for a cat
    crouch_range: (
        Floats  # (2,), how far a girdle can sink before belly, knee or elbow is in the way
    )
    supple: float  # how far the back can round, which a short, deep or low one cannot
    span: float  # between the girdles

    @property
    def agility(self) -> float:
        """How fast it can turn: the ends of a long back have further to step round."""
        return min(1.0, math.sqrt(self.sweep) / self.span)


def beyond(difference: ArrayLike) -> Floats:
    """A difference from the cat, less the little that is not worth fitting to."""
    return np.asarray(difference - np.clip(difference, -_LIKE, _LIKE))


def measure_limbs(
    proportions: Proportions, joints: Floats, reach: Floats, soles: Floats, toeless: Floats
) -> Limbs:
    """`joints` (4, 5, 3) are the legs' at rest, and `soles` (4, points, 3) their paws' skin."""

    def pairs(values: Floats) -> Floats:
        return np.asarray((values[LEFT_LEGS] + values[RIGHT_LEGS]) / 2)

    def share(own: ArrayLike, cats: ArrayLike) -> Floats:
        return 1 + beyond(np.divide(own, cats) - 1)

    line, length = joints[:, 0] - joints[:, 4], pairs(reach)
    standing = pairs(np.linalg.norm(line, axis=1)) / length
    blade = pairs(np.linalg.norm(joints[:, 1] - joints[:, 0], axis=1)) / length
    slides = np.maximum(0.7 * ease(standing, 0.9, 0.97), ease(blade, 0.22, 0.1) * (0, 1))
    bent = np.where(slides > 0, np.minimum(standing, SLIDING_REST), standing)
    most = np.clip(np.maximum(bent + 0.02, np.minimum(bent + 0.07, 0.95)), _EASY, _STRAIGHTEST)
    easy = length * (most + np.minimum((most - bent) / (1 - slides * YIELD) - (most - bent), 0.04))
    drop, spread = pairs(line[:, 1]), 1 - SLIDE * slides
    lengths = share(length * (1 + 0.2 * slides), _LENGTHS)
    depth = float(np.clip(share(proportions.belly, _BELLY), 0.15, 1.0))
    # A leg without slack finds some by sinking, and makes up the rest with shorter steps.
    stoop = np.minimum(np.clip(0.3 * (drop - 0.92 * easy), 0.0, 0.012), 0.1 * proportions.belly)
    sweeps = np.sqrt(np.maximum(easy**2 - (0.953 * drop - stoop) ** 2, 0.0)) / spread
    slender = max(proportions.span, 0.1) / max(proportions.back - proportions.belly, 0.1)
    sag = share(
        max(proportions.belly, 0.02) / max(proportions.span, 0.1), 0.2
    )  # room under a hollow back
    supple = min(1.0, float(share(slender, _SPAN / (_BACK - _BELLY))), float(sag)) ** 0.8
    bones = pairs(np.linalg.norm(np.diff(joints[:, 1:], axis=1), axis=2))
    upper, shank = bones[:, 0], bones[:, 1:].sum(axis=1)
    folded = np.sqrt(upper**2 + shank**2 + 2 * upper * shank * math.cos(TIGHTEST))
    folds = np.array([1.0, (standing * length - folded)[1] / _FOLD + 0.1 * slides[1]])
    knees = share(pairs(joints[:, 2, 1]), _KNEES).clip(0.3) ** 1.5
    return Limbs(
        max_extension=easy,
        straight=np.maximum(
            most + 0.007 + 0.25 * (most - _EASY) * (blade > 0) - PLANTED_REACH, 0.0
        ),
        slides=slides,
        ahead=beyond(-pairs(line[:, 2]) - _AHEAD),
        stoop=stoop,
        missing_slack=np.maximum(_SLACK - length * (1 - standing + 0.06 * slides), 0.0),
        max_retraction=np.minimum(
            drop, _DRAW * (blade * length + np.minimum(upper, shank)) + (drop[0], 0)
        ),
        stubby=np.array([0.0, unlike(upper[1], max(upper[1], shank[1])) * (blade[1] == 0)]),
        lengths=lengths,
        stance=share(pairs(np.abs(joints[:, 4, 0])), _STANCE),
        paw=float(np.clip(share(np.ptp(soles[..., 0], axis=1).mean(), _PAW), 0.6, 2.5)),
        sweep=float(np.clip(share(sweeps, _SWEEPS).min(), 0.45, 1.0)),
        toe_roll_scale=1 / np.maximum(share(pairs(soles[..., 2].max(axis=1)), _TOES), 1.0) ** 0.7,
        toeless=pairs(toeless),
        crouch_range=np.minimum(np.minimum(depth, knees), folds.clip(0.5)),
        supple=supple,
        span=float(share(proportions.span, _SPAN)),
    )
