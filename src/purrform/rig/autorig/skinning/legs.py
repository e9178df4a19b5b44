"""What the legs ask of skin weights, beyond smoothness."""

import numpy as np
from scipy.sparse import csr_array

from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.curves import lengths
from purrform.rig.autorig.armature import Armature
from purrform.rig.autorig.skinning.patches import Patches

_MOST_OPENING = 0.15  # leg heights by which an edge may more than double, as legs swing a radian
_ROUNDS, _RATE = 60, 0.15  # each round closes this share of the gap between two weights
_SOLE, _PAW = 0.04, 0.1  # leg heights up to which skin is wholly stiff, and partly
_TOES_SHARE = (0.02, 0.2)  # the toes' weight, from which to which a sole is stiffened


class Legs:
    """The four legs of an armature, each from the hip or the shoulder down."""

    def __init__(self, armature: Armature) -> None:
        chains = [
            [name for role, name in leg.items() if role != "blade"]
            if isinstance(leg, dict)
            else leg
            for leg in armature.anatomy["legs"].values()
        ]
        tops = [armature.names.index(chain[0]) for chain in chains]
        self._toes: Ints = np.array([armature.names.index(chain[-1]) for chain in chains])
        self.of_joints: Ints = np.full(len(armature.names), -1)
        for joint, parent in enumerate(armature.parents[1:], 1):
            self.of_joints[joint] = tops.index(joint) if joint in tops else self.of_joints[parent]
        self._members = self.of_joints[:, None] == np.arange(len(tops))
        self._armature, self._tops = armature, armature.positions[tops]
        self._height = float(lengths(self._tops - armature.positions[self._toes]).mean())

    def shares(self, weights: Floats) -> Floats:
        """(patches, legs): the weight that each has on all the bones of each leg."""
        return np.asarray(weights @ self._members)

    def apart(self, weights: Floats) -> Floats:
        """Skin that legs share lies between them, so a leg keeps only its lead over the others."""
        shares = self.shares(weights)
        leads = (2 * shares - shares.sum(1, keepdims=True)).clip(0) / shares.clip(1e-12)
        # A trace stays, for skin that two legs share equally and nothing else moves.
        return weights * np.where(self.of_joints < 0, 1, leads[:, self.of_joints].clip(1e-9))

    def untorn(self, patches: Patches, weights: Floats) -> Floats:
        """Bring together the weights at the two ends of any edge that a stride would tear."""
        start, end = patches.centres[patches.links.T]
        levers = lengths((start + end)[:, None] / 2 - self._tops)
        slack = lengths(end - start) + _MOST_OPENING * self._height
        for _ in range(_ROUNDS):
            first, second = self.shares(weights)[patches.links.T]
            torn = patches.links[(abs(first - second) * levers).sum(1) > slack]
            if not len(torn):
                break
            ends = np.vstack([torn, torn[:, ::-1]]).T
            pulls = csr_array((np.ones(2 * len(torn)), tuple(ends)), (len(weights),) * 2)
            counts = pulls.sum(1)[:, None]
            weights = weights + _RATE * (pulls @ weights - counts * weights) / counts.clip(1)
        return weights

    def with_stiff_soles(self, patches: Patches, weights: Floats) -> Floats:
        """A sole moves with its toes alone, or it would slide or sink as the leg rolls over it."""
        heights, shares = patches.centres @ self._armature.axes[1], self.shares(weights)
        for leg, toes in enumerate(self._toes):
            own = np.flatnonzero(shares[:, leg] > 0.5)
            above = (heights[own] - heights[own].min(initial=np.inf)) / self._height
            stiffness = np.interp(above, (_SOLE, _PAW), (1, 0))
            # A heel that lies flat far behind the toes is no part of them.
            stiffness *= np.interp(weights[own, toes], _TOES_SHARE, (0, 1))
            weights[own] *= 1 - stiffness[:, None]
            weights[own, toes] += stiffness
        return weights
