"""A body whose legs and heading are known."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from purrform.geometry.arrays import Bools, Floats
from purrform.rig.finding.body import Body
from purrform.rig.finding.limbs import Pair, ratio
from purrform.rig.finding.linking import Links
from purrform.rig.finding.symmetry import Mirror


@dataclass(frozen=True, eq=False)
class Figure:
    body: Body
    links: Links
    mirror: Mirror
    hind: Pair
    fore: Pair
    up: Floats
    forward: Floats

    @property
    def left(self) -> Floats:
        return np.cross(self.up, self.forward)

    def girdle(self, pair: Pair) -> Floats:
        """Between the hips or the shoulders: past a collar bone that starts near the middle."""
        tops = []
        for limb in pair.limbs:
            joints = self.body.at[limb.chain]
            out = np.abs((joints - pair.start) @ self.left)
            tops.append(joints[int(len(joints) > 4 and out[0] < 0.6 * np.median(out))])
        between: Floats = (tops[0] + tops[1]) / 2
        return between

    def station(self, places: Floats) -> Floats:
        """How far forward places are: 0 at the hips, and 1 at the shoulders."""
        hips, shoulders = (float(self.girdle(p) @ self.forward) for p in (self.hind, self.fore))
        stations: Floats = (places @ self.forward - hips) / max(shoulders - hips, 1e-6)
        return stations


def paired_bones(figure: Figure) -> Bools:
    """Bones with a twin, even where a turned head takes its ears out of the body's mirror."""
    body, links = figure.body, figure.links
    paired: Bools = figure.mirror.sides != 0
    for children in links.children:
        for a, b in combinations(children, 2):
            apart = body.centre[a] - body.centre[b]
            outs = (body.centre[[a, b]] - body.at[links.parents[a]]) @ figure.left
            alike = ratio(*body.mass[[a, b]]) > 0.75 and ratio(*links.load[[a, b]]) > 0.5
            alike &= outs[0] * outs[1] < 0 and ratio(*np.abs(outs)) > 0.3
            if alike and abs(apart @ figure.left) > 0.7 * np.linalg.norm(apart):
                paired[links.below[a] + links.below[b]] = True
    return paired
