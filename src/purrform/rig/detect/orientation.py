"""Which pairs of limbs an animal stands on, which way is up, and which end is the head."""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.curves import unit
from purrform.rig.detect.body import BodyShape
from purrform.rig.detect.hierarchy import Mirror
from purrform.rig.detect.limbs import Limb, Pair, ratio

_SNAP = math.cos(math.radians(22))  # an up this near an axis is that axis


@dataclass(frozen=True, eq=False)
class Stance:
    pairs: tuple[Pair, Pair]
    up: Floats
    along: Floats  # level, from the first pair towards the second
    soles: Floats  # (4, 3), the lowest point of each limb
    tilt: float  # radians between the soles' plane and the nearest axis
    footing: float  # 0 to 1: how well the limbs hold the body up
    score: float

    @property
    def limbs(self) -> tuple[Limb, ...]:
        return self.pairs[0].limbs + self.pairs[1].limbs

    @property
    def ground(self) -> float:
        return float((self.soles @ self.up).min())


def find_stances(
    body: BodyShape,
    mirror: Mirror,
    pairs: list[Pair],
    legs: Collection[int],
    others: Collection[int],
) -> list[Stance]:
    """Ways to stand, best first, with each of the bones `legs` in a leg, and none of `others`."""
    stances = []
    for first, second in combinations(pairs, 2):
        bones = {*first.bones, *second.bones}
        held = [len(set(limb.bones) & set(legs)) for limb in first.limbs + second.limbs]
        apart = len(bones) == len(first.bones) + len(second.bones)
        if apart and sum(held) == len(legs) and max(held) <= 1 and not bones & set(others):
            stance = _stance(body, mirror, (first, second))
            stances.append(replace(stance, score=stance.score * _unrivalled(stance, pairs)))
    return sorted(stances, key=lambda stance: -stance.score)


def nearest_axis(direction: Floats) -> Floats:
    most = np.abs(direction).argmax()
    axis: Floats = np.eye(3)[most] * np.sign(direction[most]) + 0.0
    return axis


def objection(stance: Stance, pairs: list[Pair]) -> str | None:
    """Why this is no four-legged animal, if it is not."""
    if more := _more_legs(stance, pairs):
        return f"it stands on {4 + 2 * more} legs"
    first, second = stance.pairs
    trunk = unit(second.start - first.start)
    rises = [
        unit(pair.start - stance.soles[n : n + 2].mean(0)) for n, pair in ((0, first), (2, second))
    ]
    erect = any(
        rise @ spine > 0.9 or (spine[1] > 0.75 and rise[1] > 0.8)
        for rise, spine in zip(rises, (trunk, -trunk), strict=True)
    )
    even = ratio(first.length, second.length)
    uneven = even < 0.3 or (even < 0.62 and stance.tilt > math.radians(18))
    unlike = stance.score < 0.005
    if unlike and pairs[0].likeness * pairs[0].bulk < 0.4:
        return "none of its limbs are like a pair of legs"
    if stance.footing < 0.15 or uneven or erect or unlike:
        return "it seems to stand on two legs, since no four of its limbs reach the ground together"
    return None


def facing(body: BodyShape, mirror: Mirror, stance: Stance) -> float:
    """Log odds that the animal faces `stance.along`."""
    first, second = stance.pairs
    legs = {*first.bones, *second.bones}
    rest = [bone for bone in range(len(body.nodes)) if bone not in legs]
    ahead = [b for b in rest if (body.centre[b] - second.start) @ stance.along > 0]
    behind = [b for b in rest if (body.centre[b] - first.start) @ stance.along < 0]
    votes = _headlike(body, mirror, stance, ahead, second, 1)
    votes -= _headlike(body, mirror, stance, behind, first, -1)
    for pair, sign in ((first, -1), (second, 1)):
        votes += 0.9 * np.tanh(_toes(body, stance, pair) / 0.04)
        votes += 0.6 * np.tanh(-_hock(body, stance, pair) / 0.15)
        named = body.hinted(pair.bones, "fore") - body.hinted(pair.bones, "hind")
        votes += 0.7 * sign * named
    if stance.up[1] == 1:  # glTF asks for +Z, and most models comply
        votes += 0.6 * stance.along[2]
    return float(votes)


def _stance(body: BodyShape, mirror: Mirror, pairs: tuple[Pair, Pair]) -> Stance:
    limbs = pairs[0].limbs + pairs[1].limbs
    soles = np.array([limb.end.mean(0) for limb in limbs])
    starts = np.array([limb.start for limb in limbs])
    trunk, across = pairs[1].start - pairs[0].start, _across(body, mirror, pairs)
    for _ in range(3):
        normal = unit(np.cross(across, soles[:2].sum(0) - soles[2:].sum(0)))
        normal *= math.copysign(1, normal @ (starts.mean(0) / 2 - soles.mean(0)))
        soles = np.array([limb.end[(limb.end @ normal).argmin()] for limb in limbs])
    axis = nearest_axis(normal)
    rolled = abs(axis @ across) > (0.03 if mirror.quality > 0.9 else 0.3)
    up = axis if axis @ normal > _SNAP and not rolled else normal
    along = unit(np.cross(across, up))
    along *= math.copysign(1, along @ trunk)

    heights = body.points[::4] @ normal - (soles @ normal).min()
    tall = max(float(((starts - soles) @ normal).mean()), 1e-3)
    sunk = float(body.area[::4] @ np.clip(-heights / (0.25 * tall), 0, 1)) * 4
    drops = np.array(
        [unit(start - sole) @ normal for start, sole in zip(starts, soles, strict=True)]
    )
    upright = float(np.clip(min(drops[:2].mean(), drops[2:].mean()) / 0.6, 0.02, 1))
    footing = upright / (1 + (sunk / 0.05) ** 2)

    # The body's middle is the origin, and should be over the paws.
    ends = soles[:2].mean(0) @ along, soles[2:].mean(0) @ along
    overhang = max(min(ends), -max(ends), 0)
    score = footing / (1 + (overhang / 0.3) ** 2) / (1 + sunk / 0.03)
    score *= np.tanh(abs(trunk @ along) / 0.6) * ratio(pairs[0].length, pairs[1].length) ** 0.7
    score *= 1 if up[1] == 1 else 0.6 if up is axis and up[1] == 0 else 0.4
    for pair in pairs:
        score *= pair.likeness * pair.bulk
        chain = pair.limbs[0].chain
        if not body.hinted(chain, "leg", "hind") and body.hinted(chain, "extra", "ear", "tail"):
            score *= 0.5
    tilt = math.acos(min(float(axis @ normal), 1))
    if up is axis:  # paws are level, where long ears or stirrups only come close
        score *= 0.6 + 0.4 / (1 + (tilt / 0.05) ** 2)
    return Stance(pairs, up, along, soles, tilt, footing, float(score))


def _across(body: BodyShape, mirror: Mirror, pairs: tuple[Pair, Pair]) -> Floats:
    """The direction from one side to the other."""
    widths = []
    for one, other in (pair.limbs for pair in pairs):
        # A stride swings the paws and leaves the hips as they were, so the tops count for most.
        tops = body.at[one.chain[0]] - body.at[other.chain[0]]
        widths.append(tops + 0.05 * (body.centre_of(one.chain) - body.centre_of(other.chain)))
    across = unit(widths[0] + math.copysign(1, widths[0] @ widths[1]) * widths[1])
    if mirror.quality > 0.65 and abs(across @ mirror.normal) > 0.7:
        return mirror.normal
    first, second = (body.at[[limb.chain[0] for limb in pair.limbs]].mean(0) for pair in pairs)
    trunk = unit(second - first)
    return unit(across - (across @ trunk) * trunk)


def _unrivalled(stance: Stance, pairs: list[Pair]) -> float:
    """Less than 1 if a pair between these hangs lower, as forelegs do behind trailing ears."""
    taken = {bone for pair in stance.pairs for bone in pair.bones}
    first, last = (pair.start @ stance.along for pair in stance.pairs)
    higher = (stance.soles @ stance.up).reshape(2, 2).min(1).max()
    for pair in pairs:
        if pair.likeness * pair.bulk > 0.4 and first < pair.start @ stance.along < last:
            low = min((limb.end @ stance.up).min() for limb in pair.limbs)
            if low < higher and not taken & set(pair.bones):
                return 0.3
    return 1.0


def _more_legs(stance: Stance, pairs: list[Pair]) -> int:
    """How many other pairs are like the legs, and reach the ground as they do."""
    taken = {bone for pair in stance.pairs for bone in pair.bones}
    tall = min(pair.start @ stance.up for pair in stance.pairs) - stance.ground
    length = float(np.mean([pair.length for pair in stance.pairs]))
    count = 0
    for pair in pairs:
        low = max((limb.end @ stance.up).min() for limb in pair.limbs) - stance.ground
        like = any(
            ratio(pair.length, legs.length) > 0.7
            and ratio(pair.mass, legs.mass) > 0.5
            and abs((pair.start - legs.start) @ stance.up) < 0.15 * legs.length
            and len(pair.limbs[0].chain) == len(legs.limbs[0].chain)
            for legs in stance.pairs
        )
        grounded = low < max(0.04 * tall, 0.025 * length)
        if like and grounded and pair.likeness > 0.5 and not taken & set(pair.bones):
            taken |= set(pair.bones)
            count += 1
    return count


def _headlike(
    body: BodyShape, mirror: Mirror, stance: Stance, bones: list[int], legs: Pair, sign: int
) -> float:
    """How much the end beyond a pair of legs looks like a head, and how little like a tail."""
    beyond = sign * (body.points - legs.start) @ stance.along > 0.25
    votes = 0.45 * np.log(0.01 + body.area[beyond].sum())
    if beyond.sum() > 20:
        rise = np.average((body.points[beyond] - legs.start) @ stance.up, weights=body.area[beyond])
        votes += 0.3 * np.tanh(rise / 0.3)
    if not bones:
        return float(votes)
    # A face is modelled finely, has ears and eyes, and is mostly one bone. A tail is many alike.
    crowding = (body.detail[bones].sum() + 0.01) / (body.mass[bones].sum() + 0.01)
    votes += np.clip(1.2 * np.log(crowding), -1, 1.2)
    votes += 1.3 * np.tanh(np.count_nonzero(mirror.sides[bones]) / 2)
    central = body.mass[[bone for bone in bones if not mirror.sides[bone]]]
    if len(central):
        votes += np.tanh(central.max() / 0.1)
        votes -= 0.9 * np.tanh(max(central.sum() / central.max() - 2, 0) / 1.5)
    votes += 1.5 * (body.hinted(bones, "head", "neck", "jaw") - body.hinted(bones, "tail"))
    return float(votes)


def _toes(body: BodyShape, stance: Stance, pair: Pair) -> float:
    """How far the paws stick out from the ankles, in leg lengths."""
    leads = []
    for limb in pair.limbs:
        skin = body.skin_of(limb.bones)
        heights = skin @ stance.up - (skin @ stance.up).min()
        tall = limb.start @ stance.up - (skin @ stance.up).min()
        paw, ankle = heights < 0.08 * tall, (heights > 0.16 * tall) & (heights < 0.3 * tall)
        if paw.any() and ankle.any():
            leads.append((skin[paw].mean(0) - skin[ankle].mean(0)) @ stance.along / tall)
    return float(np.mean(leads)) if leads else 0.0


def _hock(body: BodyShape, stance: Stance, pair: Pair) -> float:
    """How far the lower half of a leg bends away from a straight line, in leg lengths.

    A hock juts backwards. So does an elbow, while a wrist is nearly straight.
    """
    bends = []
    for limb in pair.limbs:
        sole = limb.end[(limb.end @ stance.up).argmin()]
        tall = max((limb.start - sole) @ stance.up, 1e-6)
        joints = body.at[limb.chain]
        shares = (joints - sole) @ stance.up / tall
        foot = joints[-1] if shares[-1] < 0.15 else limb.end.mean(0)
        juts = (joints - foot - np.outer(shares, limb.start - foot)) @ stance.along / tall
        if len(juts := juts[(shares > 0.18) & (shares < 0.45)]):
            bends.append(juts[np.abs(juts).argmax()])
    return float(np.mean(bends)) if bends else 0.0
