"""What limbs ask of skin weights: to keep apart, not to tear the skin, and to have stiff soles."""

from dataclasses import replace

import numpy as np

from purrform.geometry.arrays import Bools, Floats, Ints
from purrform.geometry.curves import lengths
from purrform.rig.autorig.armature import Armature
from purrform.rig.autorig.rigged_document import Weights
from purrform.rig.autorig.skinning.patches import Patches
from purrform.rig.autorig.welded import Welded

BODY = -1  # the limb of the backbone and the shoulder blades
_LEGS = 4  # the first limbs
_ROLES = ("blade", "upper", "lower", "foot", "toes")

# Leg heights by which an edge more than doubles, as the legs swing by a radian.
_MOST_OPENING, _CUT = 0.15, 0.25  # skin is eased to the first, and a seam cut from the second
_ROUNDS, _RATE = 100, 0.1  # each round closes this share of the gap between two weights
_LOWEST = 0.3  # leg heights: lower skin is never given to the body

_FREE = 0.07  # the body's heat, under which skin is on a limb and clear of the body
# In a low-poly mesh a cut would gape, so only small patches are parted, and short edges cut.
_FINE, _LONGEST_CUT = 9.0, 0.08  # cells of area, and mesh sizes
_ON_A_LIMB = 0.1  # the least weight on a limb, on each side of a seam

_SOLE, _PAW = 0.04, 0.1  # leg heights up to which skin is wholly stiff, and partly
_HEEL = (0.1, 0.2)  # leg heights from the toes' joint, over which a sole becomes a heel
_TOES_SHARE = (0.02, 0.2)  # the toes' weight, over which a wide foot is all theirs


class Limbs:
    """An armature's legs, from the hip or the shoulder down, and then its tail, trunk and ears."""

    def __init__(self, armature: Armature) -> None:
        legs = [armature.anatomy["legs"][name] for name in sorted(armature.anatomy["legs"])]
        chains = [[*map(leg.get, _ROLES)] if isinstance(leg, dict) else leg for leg in legs]
        joints = [[armature.names.index(name) for name in chain if name] for chain in chains]
        firsts = [chain[-4:][0] for chain in joints]
        self._toes, self._tops = [chain[-1] for chain in joints], armature.positions[firsts]
        self._height = float(lengths(self._tops - armature.positions[self._toes]).mean())
        self._up, self._positions = armature.axes[1], armature.positions
        self._parents = armature.parents
        blades = {joint for chain in joints for joint in chain[:-4]}
        self.of_joints: Ints = np.full(len(armature.names), BODY)
        for joint, parent in enumerate(armature.parents[1:], 1):
            branches = parent > 0 and armature.ends[parent] != joint and joint not in blades
            if branches and joint not in firsts:
                firsts.append(joint)
            self.of_joints[joint] = (
                firsts.index(joint) if joint in firsts else self.of_joints[parent]
            )
        self._members = self.of_joints[:, None] == np.arange(len(firsts))

    def shares(self, weights: Floats) -> Floats:
        """(rows, limbs): the weight that each row has on all the bones of each limb."""
        return np.asarray(weights @ self._members)

    def unfused(self, patches: Patches, heat: Floats) -> tuple[Patches, Floats]:
        """Part the limbs that a scan has fused, along the seam where their heats meet."""
        shares = self.shares(heat)
        is_free = (shares.sum(1) > 1 - _FREE) & (patches.areas < _FINE * patches.pitch**2)
        owners = shares.argmax(1)
        first, second = owners[patches.links.T]
        seams = is_free[patches.links].all(1) & (first != second)
        is_rival = (self.of_joints != owners[:, None]) & (self.of_joints != BODY)
        heat = np.where(is_free[:, None] & is_rival, 0.0, heat)
        return replace(patches, links=patches.links[~seams]), heat

    def seams(self, surface: Welded, weights: Weights) -> Bools:
        """The triangles that join limbs which were fused, and would stretch into a web."""
        shares = np.zeros((len(surface.places), self._members.shape[1]), "f4")
        for joints, own in zip(weights.joints.T, weights.shares.T, strict=True):
            shares += self._members[joints] * own[:, None]
        owners = np.where(shares.max(1) > _ON_A_LIMB, shares.argmax(1), BODY)
        ends = surface.edges.ends
        first, second = owners[ends.T]
        is_seam = (first != second) & (first != BODY) & (second != BODY)
        levers, spans = self._levers(surface.places, ends[is_seam])
        opens = _openings(shares, ends[is_seam], levers) - spans > _CUT * self._height
        is_seam[is_seam] = opens & (spans < _LONGEST_CUT * surface.size)
        return np.asarray(is_seam[surface.edges.of_sides].any(1))

    def apart(self, weights: Floats) -> Floats:
        """Skin that legs share lies between them, so a leg keeps only its lead over the others."""
        shares = self.shares(weights)[:, :_LEGS]
        leads = (2 * shares - shares.sum(1, keepdims=True)).clip(0) / shares.clip(1e-12)
        # A trace stays, for skin that two legs share equally and nothing else moves.
        return np.asarray(weights * (1 - (1 - leads.clip(1e-9)) @ self._members[:, :_LEGS].T))

    def untorn(self, patches: Patches, weights: Floats) -> Floats:
        """Give the body some of a leg's weight, wherever a stride would tear the skin."""
        shares, heights = self.shares(weights)[:, :_LEGS], patches.centres @ self._up
        is_high = heights > (self._tops @ self._up).mean() - (1 - _LOWEST) * self._height
        links, eased = patches.links[is_high[patches.links].all(1)], shares.copy()
        levers, spans = self._levers(patches.centres, links)
        for _ in range(_ROUNDS):
            torn = links[_openings(eased, links, levers) - spans > _MOST_OPENING * self._height]
            if not len(torn):
                break
            ends = np.vstack([torn, torn[:, ::-1]]).T
            own, other = eased[ends]
            np.minimum.at(eased, ends[0], own - _RATE * (own - other).clip(0))
        lost = weights * (((shares - eased) / shares.clip(1e-12)) @ self._members[:, :_LEGS].T)
        body = weights * (self.of_joints == BODY)
        return np.asarray(weights - lost + body * (lost.sum(1) / body.sum(1).clip(1e-300))[:, None])

    def with_stiff_soles(self, patches: Patches, weights: Floats) -> Floats:
        """A sole moves with its toes alone, or it would slide or sink as the leg rolls over it."""
        heights, shares, weights = patches.centres @ self._up, self.shares(weights), weights.copy()
        for leg, toes in enumerate(self._toes):
            own = np.flatnonzero(shares[:, leg] > 0.5)
            above = (heights[own] - heights[own].min(initial=np.inf)) / self._height
            stiffness = np.interp(above, (_SOLE, _PAW), (1, 0))
            # A heel that lies flat far behind the toes moves with the bone above them.
            away = lengths(patches.centres[own] - self._positions[toes]) / self._height
            is_near = np.interp(away, _HEEL, (1, 0))
            on_toes = np.maximum(is_near, np.interp(weights[own, toes], _TOES_SHARE, (0, 1)))
            weights[own] *= 1 - stiffness[:, None]
            weights[own, toes] += stiffness * on_toes
            weights[own, self._parents[toes]] += stiffness * (1 - on_toes)
        return weights

    def _levers(self, points: Floats, edges: Ints) -> tuple[Floats, Floats]:
        """Each edge's distance from the top of each leg, and its own length."""
        start, end = points[edges.T]
        return lengths((start + end)[:, None] / 2 - self._tops), lengths(end - start)


def _openings(shares: Floats, edges: Ints, levers: Floats) -> Floats:
    """How far the ends of each edge may part as the legs swing by a radian."""
    first, second = shares[:, :_LEGS][edges.T]
    return np.asarray((abs(first - second) * levers).sum(1))
