"""Which end is the head. No one sign holds for every animal, so several vote."""

import numpy as np

from purrform.rig.finding.body import Body
from purrform.rig.finding.limbs import Pair
from purrform.rig.finding.stance import Stance
from purrform.rig.finding.symmetry import Mirror


def facing(body: Body, mirror: Mirror, stance: Stance) -> float:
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


def _headlike(
    body: Body, mirror: Mirror, stance: Stance, bones: list[int], legs: Pair, sign: int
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


def _toes(body: Body, stance: Stance, pair: Pair) -> float:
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


def _hock(body: Body, stance: Stance, pair: Pair) -> float:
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
