"""Place the joints of the midline: the spine, neck, head and tail, and an elephant's trunk."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from purrform.geometry.arrays import Bools, Floats, Ints
from purrform.geometry.curves import arc_length, lengths
from purrform.rig.autorig.figure import Figure
from purrform.rig.autorig.medial import along, centring, follow, smoothed
from purrform.species.schema import Template

_SPINE_JOINTS, _TRUNK_JOINTS = 5, 6
_SPINE_HEIGHT = 0.7  # share of the way from belly to back
_FLESHY = 0.22  # share of the trunk's half width. Horns, ears and whiskers are thinner.
_SYMMETRICAL = 0.8  # share of a head that its mirror image covers, if it is not turned
_EARS_AGREE = 0.2  # share of the way to the nose, by which ears may be behind their usual place
_SHORTEST_TAIL = 0.18  # depths of the trunk
_TAIL_BONE, _NECK_BONE = 0.28, 0.4  # likewise
_TAIL_JOINTS, _NECK_JOINTS = (2, 10), (1, 4)


@dataclass(frozen=True, eq=False)
class Forequarters:
    """What lies ahead of the chest."""

    line: Floats  # (points, 3), down the middle from the chest to the nose
    radii: Floats  # (points,)
    ears: float | None  # the share of the line at which ears and horns branch off it
    voxels: Bools
    hanging: Floats  # as `line`, but to the farthest point of all, which may be on a trunk


def spine_joints(figure: Figure, hips: float, shoulders: float) -> Floats:
    """From the pelvis to the chest, which are at these Z."""
    slices = np.linspace(hips, shoulders, 4 * _SPINE_JOINTS - 3)
    middle, belly, back, _ = figure.outline(slices).T
    # A neck, a hump or a shell above the trunk, and legs below it, do not move the spine.
    hind, front = figure.sections
    limits = np.linspace((hind.belly, hind.back), (front.belly, front.back), len(slices)).T
    belly = np.maximum(belly, limits[0])
    heights = belly + _SPINE_HEIGHT * (np.minimum(back, limits[1]) - belly)
    middle[[0, -1]] = [section.middle for section in figure.sections]
    line = np.column_stack([middle, heights, slices])
    line[:, :2] = ndimage.gaussian_filter1d(line[:, :2], 2, axis=0, mode="nearest")
    return line[::4]


def find_forequarters(figure: Figure) -> Forequarters:
    solid, section, girdle = figure.solid, figure.sections[1], figure.girdle(1)
    x, y, z = (solid.points - girdle).T
    chest = solid.nearest(girdle + np.array([0, (_SPINE_HEIGHT - 0.5) * section.depth, 0]))
    distances, ways = solid.distances(chest), solid.ways_to(chest)
    ahead = ~figure.in_legs & (z > np.where(y > section.depth / 2, -section.radius, 0))
    ahead[chest] = True
    beyond = ahead & (figure.from_legs > section.radius / 2)
    beyond &= (distances > 1.6 * section.radius) | (solid.reach > 0.3 * section.radius)
    fleshy = ahead & solid.thicker_than(_FLESHY * section.flank)
    distances += 2 * figure.from_legs  # the top of a leg that reaches forward is no nose
    scores = distances + 0.6 * z - 0.35 * y
    if is_symmetrical(solid.points[beyond], solid.grid, section.middle, _SYMMETRICAL):
        scores, distances = (each - 2 * np.abs(x) for each in (scores, distances))
    nose, farthest = (
        follow(ways, int(np.where(among, values, -np.inf).argmax()))[::-1]
        for among, values in ((fleshy if fleshy.any() else ahead, scores), (ahead, distances - y))
    )
    line = smoothed(solid.points[nose])
    ears = _ear_share(figure, ways, nose, beyond)
    return Forequarters(line, solid.depth[nose], ears, beyond, smoothed(solid.points[farthest]))


def is_symmetrical(points: Floats, grid: Bools, middle: float, share: float) -> bool:
    """Whether this share of some voxels' images, in a mirror at this X, are in the solid."""
    cells = np.rint(points * (-1, 1, 1) + (2 * middle, 0, 0)).astype(int)
    cells[:, 0] = cells[:, 0].clip(0, len(grid) - 1)
    return bool(grid[tuple(cells.T)].sum() >= share * len(points))


def _ear_share(figure: Figure, ways: Ints, nose: Ints, beyond: Bools) -> float | None:
    """Ears and horns grow from the back of the skull, so their middles meet the head's there."""
    solid = figure.solid
    arc = arc_length(solid.points[nose])
    shares = []
    for tip in solid.extremities.voxels:
        path = follow(ways, tip)
        fork = path[np.isin(path, nose).argmax()]
        place = int(np.flatnonzero(nose == fork)[0])
        branch = solid.points[tip] - solid.points[fork]
        sticks_out = np.linalg.norm(branch) > 1.2 * solid.depth[fork]
        if beyond[tip] and sticks_out and branch[1] > -0.3 * abs(branch[0]) and place > 0:
            shares.append((arc[place] - 0.3 * solid.depth[fork]) / arc[-1])
    return float(np.median(shares)) if len(shares) > 1 else None


def head_joints(
    figure: Figure, fore: Forequarters, chest: Floats, template: Template
) -> tuple[Floats, Floats, Floats]:
    """The neck's joints; the head's and its tip; and a trunk's joints, if it has one, and tip."""
    depth, arc = figure.sections[1].depth, arc_length(fore.line)
    line, trunk = fore.line, fore.line[:0]
    if template.proboscis:
        # The face ends where the line, on its way down, has become much thinner than the skull.
        skull = fore.radii[arc > min(0.45 * depth, arc[-1] / 2)].max()
        thin = (fore.radii < 0.55 * skull) & (arc > 0.45 * depth)
        end = int(thin.argmax()) if thin.any() else len(arc) - 1
        rest = fore.hanging[lengths(fore.hanging - line[end]).argmin() :]
        if arc_length(rest)[-1] > 0.3 * depth:
            line, trunk = line[: end + 1], along(rest, np.linspace(0, 1, _TRUNK_JOINTS + 1))
    share = 1 - template.head
    if not len(trunk) and fore.ears is not None and share - _EARS_AGREE < fore.ears < 0.9:
        share = (3 * fore.ears + share) / 4
    # The line starts in the middle of the chest, and the neck at the spine's height.
    blend = (1 - arc_length(line) / max(share * arc_length(line)[-1], 1e-9)).clip(0)
    line = line + blend[:, None] * (chest - line[0])
    length = arc_length(line)[-1]
    start = min(0.25 * depth / max(length, 1e-9), share / 2)
    count = int(np.clip(round((share - start) * length / (_NECK_BONE * depth)) + 1, *_NECK_JOINTS))
    joints = along(line, np.array([*np.linspace(start, share, count + 1), 1]))
    # The middle of a thick neck wanders, so a short one is drawn straight.
    straight = np.linspace(chest, joints[-2], count + 2)[1:]
    joints[:-1] += np.clip(1.5 - share * length / depth, 0.3, 1) * (straight - joints[:-1])
    return joints[:-2], joints[-2:], trunk


def tail_joints(figure: Figure, pelvis: Floats) -> Floats:
    """From its base to its tip. There are none if the animal has no tail to speak of."""
    solid, section, none = figure.solid, figure.sections[0], np.zeros((0, 3))
    x, y, z = (solid.points - pelvis).T
    start, span = solid.nearest(pelvis), figure.girdle(1)[2] - pelvis[2]
    body = solid.thicker_than(0.45 * section.flank)
    distances = solid.distances(start)
    over_back = (y > section.back - pelvis[1] + 2) & ~body
    over_back &= distances < solid.distances(solid.nearest(figure.girdle(1))) - 0.5 * span
    behind = ~figure.in_legs & ((z < -0.25 * section.depth) | over_back)
    if not behind.any():
        return none
    # A hock or a heel may be farther away, so what is near a leg counts for less.
    scores = distances + 2 * figure.from_legs - 0.3 * np.abs(x)
    tip = int(np.where(behind, scores, -np.inf).argmax())
    path = follow(solid.ways_to(start), tip)[::-1]
    outside = lengths(solid.points[path] - pelvis) > 0.5 * section.depth
    thickness = np.median(solid.depth[path[outside]]) if outside.any() else 0.0
    if thickness < 0.3 * section.flank:
        # A thin tail may hang against the rump, and then its way to the pelvis is not the shortest.
        near = body & (np.abs(x) <= 1) & (lengths(solid.points - pelvis) < 0.7 * section.depth)
        base = int(np.where(near, 0.35 * y - z, -np.inf).argmax()) if near.any() else start
        costs = centring(np.minimum(solid.depth, max(thickness, 1))) * (1 + 3 * body)
        path = follow(solid.ways_to(base, costs), tip)[::-1]
        line = smoothed(solid.points[path])
        line[0] += 0.2 * (pelvis - line[0])
    else:
        line = smoothed(solid.points[path])[max(outside.argmax() - 2, 0) :]
    length = arc_length(line)[-1]
    if length < _SHORTEST_TAIL * section.depth or (body[tip] and thickness < 0.3 * section.flank):
        return none
    count = int(np.clip(round(length / (_TAIL_BONE * section.depth)), *_TAIL_JOINTS))
    return along(line, np.linspace(0, 1, count + 1))
