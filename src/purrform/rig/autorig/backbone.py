"""Place the joints of the midline: the spine, neck, head and tail, and an elephant's trunk."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from purrform.geometry.arrays import Bools, Floats
from purrform.geometry.curves import arc_length, lengths
from purrform.rig.autorig.figure import Figure
from purrform.rig.autorig.medial import Solid, along, centring, follow, smoothed
from purrform.species.schema import Template

_SPINE_JOINTS, _TRUNK_JOINTS = 5, 6
_SPINE_HEIGHT = 0.7  # share of the way from belly to back, at most
_ABOVE_HIPS = 0.15  # likewise, so that it stays low in a shell
_FLESHY = 0.22  # share of the trunk's half width. Horns, ears and whiskers are thinner.
_SYMMETRICAL = 0.8  # share of a head that its mirror image covers, if it is not turned
_EARS_AGREE = 0.2  # share of the way to the nose, by which ears may be behind their usual place
_LONGEST_HEAD = 5.5  # half widths of the skull
_SMALLEST_EAR = 0.0002  # share of the solid
_SHORTEST_EAR = 3.0  # voxels
_SHORTEST_TAIL = 0.18  # depths of the trunk
_TAIL_BONE, _NECK_BONE = 0.22, 0.4  # likewise
_TAIL_JOINTS, _NECK_JOINTS = (2, 10), (1, 4)


@dataclass(frozen=True, eq=False)
class Forequarters:
    """What lies ahead of the chest."""

    line: Floats  # (points, 3), down the middle from the chest to the nose
    radii: Floats  # (points,)
    ears: Floats  # (2, 2, 3): the base and tip of the left ear or horn, and the right; or none
    voxels: Bools
    hanging: Floats  # as `line`, but to the farthest point of all, which may be on a trunk


def spine_joints(figure: Figure, hips: float, shoulders: float, template: Template) -> Floats:
    """From the pelvis to the chest, which are at these Z."""
    slices = np.linspace(hips, shoulders, 4 * _SPINE_JOINTS - 3)
    middle, belly, back, _ = figure.outline(slices).T
    # A neck, a hump or a shell above the trunk, and legs below it, do not move the spine.
    hind, front = figure.sections
    limits = np.linspace((hind.belly, hind.back), (front.belly, front.back), len(slices)).T
    belly = np.maximum(belly, limits[0])
    share = min(_SPINE_HEIGHT, template.tops[0] + _ABOVE_HIPS)
    heights = belly + share * (np.minimum(back, limits[1]) - belly)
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
    thin = ~solid.thicker_than(_FLESHY * section.flank)
    fleshy = ahead & ~thin
    distances += 2 * figure.from_legs  # the top of a leg that reaches forward is no nose
    scores = distances + 0.6 * z - 0.35 * y
    if is_symmetrical(solid.points[beyond], solid.grid, section.middle, _SYMMETRICAL):
        scores, distances = (each - 2 * np.abs(x) for each in (scores, distances))
    nose, farthest = (
        follow(ways, int(np.where(among, values, -np.inf).argmax()))[::-1]
        for among, values in (
            (fleshy if fleshy.any() else ahead, scores),
            (ahead, distances - 0.2 * y),
        )
    )
    line = smoothed(solid.points[nose])
    thin &= (z > -section.radius) & (figure.from_legs > section.radius / 2)
    ears = _ears(solid, thin, line, solid.depth[nose])
    return Forequarters(line, solid.depth[nose], ears, beyond, smoothed(solid.points[farthest]))


def is_symmetrical(points: Floats, grid: Bools, middle: float, share: float) -> bool:
    """Whether this share of some voxels' images, in a mirror at this X, are in the solid."""
    cells = np.rint(points * (-1, 1, 1) + (2 * middle, 0, 0)).astype(int)
    cells[:, 0] = cells[:, 0].clip(0, len(grid) - 1)
    return bool(grid[tuple(cells.T)].sum() >= share * len(points))


def _ears(solid: Solid, thin: Bools, line: Floats, radii: Floats) -> Floats:
    """The largest thin part on each side of the top of the head, if the two are alike."""
    grid = np.zeros(solid.grid.shape, bool)
    grid[solid.grid] = thin
    parts = np.asarray(ndimage.label(grid, np.ones((3, 3, 3)))[0])[solid.grid]
    from_flesh, sizes = solid.distances(np.flatnonzero(~thin)), np.bincount(parts)
    arc, left = arc_length(line), np.cross((0, 1, 0), line[-1] - line[len(line) // 2])
    found: dict[bool, tuple[int, Floats]] = {}
    for part in np.flatnonzero(sizes[1:] > _SMALLEST_EAR * len(parts)) + 1:
        own = np.flatnonzero(parts == part)
        base = solid.points[own[from_flesh[own] < 2]].mean(0)
        tip = solid.points[own[from_flesh[own].argmax()]]
        near = lengths(line - base).argmin()
        offset = base - line[near]
        side = offset @ left / max(float(np.linalg.norm(left)), 1e-9)
        on_head = (
            min(0.25 * arc[-1], 0.7 * radii[0]) < arc[near] < 0.92 * arc[-1]
            and offset[1] > -0.4 * radii[near]
        )
        sticks_out = from_flesh[own].max() > _SHORTEST_EAR and abs(side) > 0.2 * radii[near]
        is_tusk = tip[1] <= base[1] and tip[2] - base[2] > 0.5 * np.linalg.norm(tip - base)
        if on_head and sticks_out and not is_tusk and sizes[part] > found.get(side > 0, (0,))[0]:
            found[side > 0] = sizes[part], np.array([base, tip])
    if len(found) < 2 or not 0.4 < found[True][0] / found[False][0] < 2.5:
        return np.zeros((0, 2, 3))
    return np.array([found[True][1], found[False][1]])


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
    if line[-1, 1] - line[0, 1] > depth and not len(trunk):  # a neck may be longer than its kind's
        skull = fore.radii[arc > 0.75 * arc[-1]].max()
        share = max(share, 1 - _LONGEST_HEAD * (skull + 0.5) / arc[-1])
    if len(fore.ears) and not len(trunk):  # they grow from the back of the skull
        under = lengths(line - fore.ears[:, 0].mean(0)).argmin()
        ears = (arc[under] - 0.3 * fore.radii[under]) / arc[-1]
        share = (3 * ears + share) / 4 if ears > share - _EARS_AGREE else share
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
    is_rump = (body[tip] and thickness < 0.3 * section.flank) or (
        length < 0.6 * section.depth and abs(x[tip]) > 0.4 * section.flank
    )
    if is_rump or length < _SHORTEST_TAIL * section.depth:
        return none
    count = int(np.clip(round(length / (_TAIL_BONE * section.depth)), *_TAIL_JOINTS))
    return along(line, np.linspace(0, 1, count + 1))
