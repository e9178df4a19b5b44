"""Place the joints of a pair of legs, along their middles and up into the trunk.

Where a leg is free, its own bends say where the joints are. Where it is buried, the species does.
"""

import numpy as np

from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.curves import arc_length, lengths
from purrform.rig.autorig.figure import Figure, Limb
from purrform.rig.autorig.medial import along
from purrform.species.schema import Template

_STATIONS = 41  # places along a leg that a joint may take
_SPREADS = np.array([0.03, 0.05, 0.035])  # shares of the leg by which the toes, ankle and knee vary
_STRAY = 0.012  # share of the leg by which a bone usually strays from the middle
_MOST_BURIED = 1.2  # lengths of the free leg, so that stubby legs do not knead the whole trunk
_INBOARD = 0.62  # share of the way out to the flank, of a hip or a shoulder at most
_RUMP = (0.3, 0.6)  # depths of the trunk that lie behind the hips, at least and at most
_HOCK = 0.06  # least offset of the hock, as a share of the line from knee to toes
_BLADE = (0.72, 0.7)  # of a blade's top: shares of the way up to the back, and out to the shoulder


def leg_joints(figure: Figure, front: bool, template: Template) -> Floats:
    """(2, joints, 3): the left leg and the right, from hip or blade down to the tip of the toe."""
    pair, section = figure.limbs[front::2], figure.sections[front]
    tops = _tops(figure, front, template)
    curves = [np.vstack([limb.line, top]) for limb, top in zip(pair, tops, strict=True)]
    free = np.mean([arc_length(curve)[-2] / arc_length(curve)[-1] for curve in curves])
    knee = free + template.knees[front] * min(1 - free, free if template.knees[front] < 0 else 1)
    usual = knee * np.array([template.toes[front], template.ankles[front], 1])
    stations = np.array([along(curve, np.linspace(0, 1, _STATIONS)) for curve in curves])
    legs = stations[:, [-1, *_hinges(stations, usual)[::-1], 0]]
    for leg, limb in zip(legs, pair, strict=True):
        _zigzag(leg, limb, front, template.zigzag[front], section.depth)
    legs[:, 0, 2] = legs[:, 0, 2].mean()
    if not front:
        return legs
    blades = tops.copy()
    blades[:, 0] = section.middle + _BLADE[1] * (tops[:, 0] - section.middle)
    blades[:, 1] += np.minimum(tops[:, 1] - section.belly, _BLADE[0] * (section.back - tops[:, 1]))
    blades[:, 2] = legs[:, 0, 2] - 0.5 * (blades[:, 1] - tops[:, 1])
    return np.concatenate([blades[:, None], legs], axis=1)


def _tops(figure: Figure, front: bool, template: Template) -> Floats:
    """The hips or the shoulders, which are level with each other in any pose."""
    pair, section, girdle = figure.limbs[front::2], figure.sections[front], figure.girdle(front)
    roots = np.array([limb.line[-1] for limb in pair])
    back = min(section.back, figure.outline(girdle[2:])[0, 2])
    depth = max(back - section.belly, section.depth / 2)
    free = np.mean([arc_length(limb.line)[-1] + limb.radii[-1] for limb in pair])
    rise = min(template.tops[front] * depth, max(_MOST_BURIED * free, 0.3 * depth))
    side = np.clip(np.ptp(roots[:, 0]) / 2, 0.35 * section.flank, _INBOARD * section.flank)
    z = girdle[2]
    if not front:
        behind = z - np.arange(round(depth))
        thin = figure.outline(behind)[:, 3] < 0.45 * section.flank
        if thin.any():  # or else a thick tail hides where the rump ends
            z = np.clip(z, *(behind[thin.argmax()] + depth * np.array(_RUMP)))
    return np.array([(section.middle + way * side, section.belly + rise, z) for way in (1, -1)])


def _hinges(stations: Floats, usual: Floats) -> Ints:
    """The toes', the ankle's and the knee's stations: near the usual, and where both legs bend."""
    count = stations.shape[1]
    first, last, between = np.ogrid[:count, :count, :count]
    chords = stations[:, last] - stations[:, first]
    misses = lengths(np.cross(stations[:, between] - stations[:, first], chords))
    misses /= lengths(chords).clip(1e-9) * _STRAY * arc_length(stations[0])[-1]
    bone = (misses**2 * ((first < between) & (between < last))).sum(3).mean(0) / count
    bone[np.tril_indices(count, 1)] = np.inf
    toes, ankle, knee = first, last, between
    costs = bone[0, toes] + bone[toes, ankle] + bone[ankle, knee] + bone[knee, -1]
    for station, share, spread in zip((toes, ankle, knee), usual, _SPREADS, strict=True):
        costs = costs + ((station / (count - 1) - share) / spread) ** 2
    return np.array(np.unravel_index(costs.argmin(), costs.shape))


def _zigzag(leg: Floats, limb: Limb, front: bool, least: float, depth: float) -> None:
    """Bend a leg that is straighter than its kind's, by moving its joints within the flesh."""
    top, knee, ankle, toes = leg[:4]

    def ahead(start: Floats, joint: Floats, end: Floats) -> tuple[float, Floats, float]:
        """How far a joint is ahead of the line past it, that direction, and the line's length."""
        length = float(np.linalg.norm((end - start)[1:])) + 1e-9
        way = np.array([0, end[2] - start[2], start[1] - end[1]]) / length
        return float((joint - start) @ way), way, length

    def flesh(joint: Floats) -> float:
        nearest = lengths(limb.line - joint).argmin()
        return float(limb.radii[nearest] + max(0.0, joint[1] - limb.line[-1, 1]))

    offset, way, length = ahead(top, knee, ankle)
    if front:
        # The elbow can hardly move, so the shoulder goes forward, which counts for about half.
        top[2] += np.clip(2 * (least * length + offset), 0, 0.3 * depth)
        return
    knee += way * np.clip(least * length - offset, 0, 0.7 * flesh(knee))
    offset, way, length = ahead(knee, ankle, toes)
    ankle -= way * np.clip(_HOCK * length + offset, 0, 0.5 * flesh(ankle))
