"""Weigh which end of a model of parts is its head."""

import numpy as np

from purrform.geometry.arrays import Bools
from purrform.rig.rigid.stance import Stance

# The log odds that each kind of evidence can give.
_BY_NAME = {("head", "neck", "jaw"): 4.0, ("face", "eye", "ear"): 2.5, ("tail",): -2.0}
_BY_LEG_NAMES, _BY_BULK, _BY_PAIRS, _BY_DETAIL, _BY_HEIGHT = 5.0, 2.0, 1.5, 0.8, 0.6
_BY_TAIL, _BY_TOES, _BY_KNEES, _BY_CUSTOM = 1.5, 0.8, 1.0, 0.6

_SLENDER, _THIN = 1.8, 0.45  # a tail's least length over its width; its most width over the trunk's


def facing(stance: Stance, legs: list[list[int]]) -> float:
    """Log odds that it faces along its stance's forward axis. `legs` has the parts of each."""
    boxes, parts = stance.boxes, stance.boxes.parts
    on_legs = np.isin(np.arange(len(parts)), [part for leg in legs for part in leg])
    rest = stance.animal & ~on_legs
    hind, fore = (boxes.middle[legs[n] + legs[n + 2], 2].mean() for n in range(2))
    along = (2 * boxes.middle[:, 2] - hind - fore) / (fore - hind)  # -1 at the hips, 1 in front

    def lead(chosen: Bools) -> float:
        """1 if some parts are all at the front, and -1 if they are all behind."""
        return float(along[chosen].clip(-1, 1).mean()) if chosen.any() else 0.0

    votes = sum(odds * lead(rest & parts.named(*hints)) for hints, odds in _BY_NAME.items())
    named = parts.named("fore").astype(int) - parts.named("hind")
    votes += _BY_LEG_NAMES * np.mean(
        [np.sign(named[leg].sum()) * (1 if n % 2 else -1) for n, leg in enumerate(legs)]
    )
    # Eyes, ears and horns come in pairs.
    votes += _BY_PAIRS * lead(rest & ~stance.central & (boxes.middle[:, 1] > stance.belly))
    others = rest & (np.arange(len(parts)) != stance.trunk)
    slender = boxes.size[:, 1:].max(axis=1) > _SLENDER * boxes.size[:, 0]
    slender &= stance.central & (boxes.size[:, 0] < _THIN * boxes.size[stance.trunk, 0])
    votes -= _BY_TAIL * lead(others & slender & (np.abs(along) > 1))
    others &= ~slender
    counts = [1 + parts.triangles[others & (sign * along > 0.5)].sum() for sign in (1, -1)]
    votes += _BY_DETAIL * np.tanh(np.log(counts[0] / counts[1]))

    ends = []
    for sign, girdle in ((1, fore), (-1, hind)):
        beyond = (rest & ~slender)[parts.owners] & (sign * (boxes.points[:, 2] - girdle) > 0)
        width = np.abs(boxes.points[beyond, 0]) / boxes.size[stance.trunk, 0]
        bulk = parts.area[beyond] @ np.minimum(width, 0.5)
        top = boxes.points[beyond, 1].max(initial=stance.belly)
        ends.append((bulk + 0.002, top))
    bulkier, higher = np.log(np.divide(ends[0], ends[1]))
    votes += _BY_BULK * np.tanh(1.5 * bulkier) + _BY_HEIGHT * np.tanh(5 * higher)
    votes += np.mean([_leg_votes(stance, leg) for leg in legs])

    # glTF asks for +Z, but Blockbench keeps Minecraft's -Z.
    is_blockbench = "blockbench" in str(parts.model.json["asset"].get("generator")).lower()
    return float(votes + _BY_CUSTOM * boxes.axes[2, 2] * (-1 if is_blockbench else 1))


def _leg_votes(stance: Stance, leg: list[int]) -> float:
    """Toes stick out in front. The joints of a robot's legs point back, as hocks and elbows do."""
    _, heights, along = stance.boxes.points_of(leg).T
    tall = np.ptp(heights)

    def middle(low: float, high: float) -> float:
        band = along[np.abs((heights - heights.min()) / tall - (low + high) / 2) <= high - low]
        return float((band.min() + band.max()) / 2 / tall) if len(band) else np.nan

    sole, ankle, knee, top = (middle(h, h + 0.05) for h in (0.0, 0.25, 0.45, 0.9))
    toes, bend = np.nan_to_num([sole - ankle, (sole + top) / 2 - knee])
    return float(_BY_TOES * np.tanh(toes / 0.05) + _BY_KNEES * np.tanh(bend / 0.15))
