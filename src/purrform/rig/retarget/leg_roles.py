"""Retargeting a leg: choose which of its joints are the upper, lower, foot and toes.

Every choice of two to four joints is scored by how like a leg it is in its proportions and bends.
Joints that the model lacks are then added. Points are upright, in the model's units.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.curves import lengths, unit

RoleChoice = dict[str, int]  # each real role's place in the leg's chain
# For each set of roles in a leg, the share of its length that lies below each joint after the
# first, as (usual, spread), for a hind leg and for a foreleg.
_PROPORTIONS: dict[tuple[str, ...], tuple[tuple[tuple[float, float], ...], ...]] = {
    ("upper", "lower", "foot", "toes"): (
        ((0.64, 0.16), (0.32, 0.15), (0.07, 0.07)),
        ((0.62, 0.17), (0.21, 0.14), (0.06, 0.06)),
    ),
    ("upper", "lower", "toes"): (((0.55, 0.2), (0.1, 0.1)),) * 2,
    ("upper", "lower", "foot"): (((0.64, 0.16), (0.34, 0.1)),) * 2,
    ("upper", "lower"): (((0.5, 0.2),),) * 2,
    ("lower", "toes"): (((0.05, 0.1),),) * 2,
}
# The same for hoofed legs of four joints, whose hock and wrist are high, and toes are a fetlock.
_HOOFED = ((0.76, 0.1), (0.45, 0.07), (0.16, 0.06)), ((0.7, 0.1), (0.4, 0.07), (0.12, 0.07))
_LACKING = 3.0  # the cost of each made-up joint; one spread off the usual costs 1
_STRAIGHT = math.radians(4)  # a bend of less says nothing about its direction
_LOCKED = math.radians(14)  # a foreleg that bears weight may be bent this far the wrong way
_HALVED = 0.01  # of their length: two bones this alike are halves of one
_DIG, _LOW_ANKLE, _CANNON = 0.008, 0.2, 0.1  # shares of the leg's length
_SIDEWAYS, _FLANK = 0.85, 1.15  # a strut's sine from the midplane, and its reach in half trunks
_BLADE = (math.radians(5), math.radians(62))  # ahead of straight down


@dataclass(frozen=True, eq=False)
class LegChain:
    """The joints of one leg that may be given a role."""

    points: Floats  # (joints, 3)
    sole: Floats  # the middle of the paw's underside
    front: bool
    digs: Floats  # (joints,), how far the heel would sink if the leg lay back from each joint
    flank: float  # half the width of the trunk


RoleRule = Callable[[LegChain, LegChain], tuple[RoleChoice, RoleChoice]]


def assign_roles(left: LegChain, right: LegChain) -> tuple[RoleChoice, RoleChoice]:
    """Choose the roles in a pair of legs. Both get the same, even if one has more joints."""
    if len(left.points) != len(right.points):
        fewer = min(left, right, key=lambda chain: len(chain.points))
        choice = _best_choice([fewer])
        return _matched(choice, fewer, left), _matched(choice, fewer, right)
    # A paw in the air is curled, and says little about its leg's proportions.
    level = min(left.sole[1], right.sole[1]) + 0.04 * np.ptp(left.points[:, 1])
    choice = _best_choice([chain for chain in (left, right) if chain.sole[1] <= level])
    return choice, choice


def hinges(points: Floats) -> list[int]:
    """The places in a leg's chain, less the joints that only halve a bone so that it can twist."""
    bones = np.diff(points, axis=0)
    halves = np.pad(lengths(np.diff(bones, axis=0)) < _HALVED * lengths(bones[1:]), 1)
    if len(points) <= 4 or (halves[1:] & halves[:-1]).any():  # a straight leg, evenly divided
        return list(range(len(points)))
    return np.flatnonzero(~halves).tolist()


def completed(chain: LegChain, choice: RoleChoice, belly: float) -> tuple[dict[str, Floats], float]:
    """Each role's position, with missing joints added, and the leg's `Leg.bend`.

    `belly` is the height of the lowest point of the trunk.
    """
    at = {role: chain.points[place] for role, place in choice.items()}
    size = float(np.linalg.norm(chain.points[min(choice.values())] - chain.sole))
    knee = -1.0 if chain.front else 1.0
    stump = "toes" not in at
    if stump:  # so low that the sole hardly slides as it rocks
        at["toes"] = chain.sole + np.array([0, 0.01 * size, 0])
    if "upper" not in at and stump:  # a strut, which swings from its own top
        at["upper"] = at["lower"] + size * np.array([0, 0.2, 0])
    elif "upper" not in at:  # one long bone: it slides on the trunk, as if from a hidden thigh
        at["upper"] = at["lower"] + size * np.array([0, 0.2, -0.25 * knee])
    if "foot" not in at:
        upper, lower = at["lower"] - at["upper"], at["toes"] - at["lower"]
        bent = float(_ahead(upper) - _ahead(lower))
        if chain.front and at["lower"][1] - chain.sole[1] < 0.65 * (belly - chain.sole[1]):
            knee = 1.0  # halfway down the free leg is no elbow, but a horse's knee
        if knee * bent < -(_LOCKED if chain.front else _STRAIGHT):
            knee = -knee
        # A hind foot lies parallel to the thigh, and a front one in line with the forearm.
        line = upper if knee > 0 and not chain.front else lower
        at["foot"] = at["toes"] - (0.005 if stump else 0.03) * size * unit(line)
    return at, knee


def _matched(choice: RoleChoice, chosen: LegChain, other: LegChain) -> RoleChoice:
    """The same roles in another leg: those joints whose bones are most alike in length."""

    def bones(chain: LegChain, places: Iterable[int]) -> Floats:
        return lengths(np.diff(np.vstack([chain.points[list(places)], chain.sole]), axis=0))

    wanted = bones(chosen, choice.values())
    options = combinations(range(len(other.points)), len(choice))
    best = min(options, key=lambda places: np.abs(bones(other, places) - wanted).sum())
    return dict(zip(choice, best, strict=True))


def _is_strut(chain: LegChain) -> bool:
    """Whether the first bone only runs across the trunk to the top of the leg."""
    start, end = chain.points[:2]
    return bool(abs(unit(end - start)[0]) > _SIDEWAYS and abs(end[0]) < _FLANK * chain.flank)


def _best_choice(chains: list[LegChain]) -> RoleChoice:
    first = int(all(map(_is_strut, chains)))
    if len(chains[0].points) - first == 1:
        return {"lower": first}
    options = [
        dict(zip(roles, places, strict=True))
        for roles in _PROPORTIONS
        for places in combinations(range(first, len(chains[0].points)), len(roles))
        if "upper" in roles or places[0] == first  # a thigh is made up only for want of one
    ]
    choice = min(options, key=lambda option: sum(_cost(chain, option) for chain in chains))
    top = choice.get("upper", 0)
    if chains[0].front and top and all(_is_blade(chain, top) for chain in chains):
        return {"blade": top - 1} | choice
    return choice


def _cost(chain: LegChain, choice: RoleChoice) -> float:
    """How unlike a leg the chain is with these roles. The least cost wins."""
    places, front = list(choice.values()), chain.front
    points = np.vstack([chain.points[places], chain.sole])
    bones = np.diff(points, axis=0)
    if "toes" in choice:
        bones[-1, ::2] = 0  # a paw lies flat, so only its height adds to the leg
    below = lengths(bones)[::-1].cumsum()[::-1]
    builds = [_PROPORTIONS[tuple(choice)][front], *[_HOOFED[front]] * (len(choice) == 4)]
    usual, spread = np.transpose(builds, (2, 0, 1))
    cost = (((below[1:] / below[0] - usual) / spread) ** 2).sum(1).min()
    cost += _LACKING * (4 - len(choice))

    # The first bone hangs from high up, rather than running out or along from the spine.
    ahead, knee = _ahead(bones), -1.0 if front else 1.0
    dropped = (chain.points[:, 1].max() - points[0, 1]) / below[0]
    cost += (max(0.0, dropped - 0.25 * front) / 0.2) ** 2
    # In a hind leg that lacks a bone, the first may be the shin, which runs back to the hock.
    slant = abs(ahead[0]) if not front and "foot" not in choice else ahead[0]
    cost += ((slant - 0.3 * knee) / 0.6) ** 2 + (unit(bones[0])[0] / 0.55) ** 2
    backwards = (min(0.0, knee * (ahead[0] - ahead[1])) / 0.15) ** 2
    if "foot" in choice:
        cost += backwards + (max(0.0, abs(ahead[2]) - 1.05) / 0.15) ** 2
        cost += 0.0 if front else (min(0.0, ahead[2] - ahead[1]) / 0.2) ** 2
    else:
        cost += min(backwards, 1.5)
    # Where a low ankle holds the heel, the paw cannot lie flat without it: the two are one paw.
    if "toes" in choice and len(chain.points) > 3 and chain.digs[places[-1]] > _DIG * below[0]:
        ankle = chain.points[places[-1] - 1, 1] - chain.sole[1]
        cost += 2 * _LACKING * (ankle < _LOW_ANKLE * below[0])
    if "toes" not in choice and places[-1] < len(chain.points) - 1:
        cost += _LACKING  # toes are made up only for want of a real joint
    # A joint that is passed over stays stiff, which shows the more that it is bent.
    whole = _ahead(np.diff(chain.points, axis=0))
    for place in set(range(places[0], places[-1])) - set(places):
        cost += ((whole[place] - whole[place - 1]) / 0.5) ** 2
        if front:
            # Or the longer that it is on both sides: a horse's knee is straight, but must bend.
            ends = max(p for p in places if p < place), min(p for p in places if p > place)
            lever = lengths(chain.points[list(ends)] - chain.points[place]).min()
            cost += min((lever / below[0] / _CANNON) ** 2, 5.0)
    return float(cost)


def _ahead(bones: Floats) -> Floats:
    """Radians ahead of straight down."""
    angles: Floats = np.arctan2(bones[..., 2], np.hypot(bones[..., 0], bones[..., 1]))
    return angles


def _is_blade(chain: LegChain, upper: int) -> bool:
    bone = chain.points[upper] - chain.points[upper - 1]
    drop = -bone[1] / (chain.points[upper, 1] - chain.sole[1])
    return bool(drop > 0.12 and abs(bone[0]) < -bone[1] and _BLADE[0] < _ahead(bone) < _BLADE[1])
