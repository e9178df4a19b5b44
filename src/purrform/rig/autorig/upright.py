"""Turn a bare mesh into an upright figure that faces +Z, or say why it is no standing quadruped."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from purrform.errors import PurrformError
from purrform.geometry.arrays import Bools, Floats, Ints
from purrform.rig.autorig.facing import odds_of_facing
from purrform.rig.autorig.figure import Figure, divide
from purrform.rig.autorig.medial import Solid
from purrform.rig.autorig.stance import Stance, find_stance
from purrform.rig.autorig.voxels import Voxels, voxelise

_FIRST_LOOK = 64  # voxels along the longest side, to learn the volume
_SIZE = 50  # voxels along a cube of the animal's volume
_MOST_VOXELS = 4_000_000  # in the whole grid
_RIVAL = (
    0.3  # share of the animal's surface area, above which a separate piece is a thing of its own
)
_SNAP = np.cos(np.radians(10))  # a direction this near one of the file's axes is that axis
_TOUCHING = np.ones((3, 3, 3), bool)
_SURE, _MOST_FAULT = 2.0, 7.5  # of a `Stance`
_PARINGS = (0.0, 1.0, 2.0, 3.2)  # voxels
_THINNEST = 0.3  # share of the trunk's depth that must be left of it above a pair of legs
_CLEFT = 0.55  # and on its midline
_FLATTEST = 0.45  # the depth of a trunk, over half its width
_SITTING, _BOWING = 0.7, 0.5  # the least height of the rump, and of the chest, over the other's
_GROUNDED = 2  # voxels under a belly that is on the ground
_SPRAWL = 1.1  # half the width between a sprawling pair of paws, over half the trunk's
_RAISED = 0.2  # the least height of a belly that is on legs, over that of the rump
_KEEL = 0.12  # the share of the way between the pairs of legs at which the midline is measured
_REASONS = {
    "below": "it does not rest on four legs",
    "lifted": "its four paws are not all near the ground",
    "flat": "its limbs do not hold its body up, so it is lying down or has two legs",
    "lying": "its limbs run along its body, so it is lying down or has two legs",
    "tall": "it stands on two legs",
    "forked": "it stands on two legs, or its legs are joined together",
    "balance": "its body is not above four legs, so it is sitting or has two legs",
}
_NO_LEGS = "it has no four separate legs"


@dataclass(frozen=True, eq=False)
class Upright:
    figure: Figure
    voxels: Voxels  # in the animal's axes
    axes: Floats  # (3, 3): its left, up and forward in the model's world


class NotStanding(PurrformError):
    def __init__(self, name: str, reason: str) -> None:
        super().__init__(
            f"{name} has no skeleton, and cannot be given one: {reason}. Purrform rigs one animal "
            "that stands on four legs. Use a standing pose with the legs apart, or rig it yourself."
        )


def stand_up(points: Floats, triangles: Ints, name: str, forward: Floats | None) -> Upright:
    """The head is taken to be towards `forward`, if that is given."""
    points, triangles, pitch = _main_body(points, triangles, name)
    voxels = voxelise(points, triangles, pitch)
    stance = _best_stance(_in_one_piece(voxels.solid))
    if stance is None:
        raise NotStanding(name, _NO_LEGS)
    if reason := _objection(stance):
        raise NotStanding(name, reason)
    legs = voxels.centres(np.stack([stance.paws, stance.bases]))

    def along(axes: Floats) -> Upright:
        voxels = voxelise(points @ axes.T, triangles, pitch)
        ends = (legs @ axes.T - voxels.origin) / pitch
        pairs = sorted(([0, 1], [2, 3]), key=lambda pair: ends[1, pair, 2].sum())
        order = np.array([sorted(pair, key=lambda leg: -ends[:, leg, 0].sum()) for pair in pairs])
        paws, bases = ends[:, order.T.ravel()]
        return Upright(divide(Solid(_in_one_piece(voxels.solid)), paws, bases), voxels, axes)

    animal = along(_snapped(stance.axes))
    if (odds_of_facing(animal.figure) if forward is None else forward @ animal.axes[2]) < 0:
        animal = along(animal.axes * [[-1], [1], [-1]])
    if reason := _posture_objection(animal.figure):
        raise NotStanding(name, reason)
    return animal


def _best_stance(grid: Bools) -> Stance | None:
    """Legs that touch are one extremity, so a doubtful solid is pared down until they part."""
    best, depths = None, np.asarray(ndimage.distance_transform_edt(grid))
    for paring in _PARINGS:
        if depths.max() <= 2 * paring or (best and best.fault < _SURE):
            break
        stance = find_stance(Solid(_largest(depths > paring)))
        if stance and (best is None or stance.fault < best.fault - 1):
            best = stance
    return best


def _posture_objection(figure: Figure) -> str | None:
    heights = []  # of the belly and the back, at each end
    for end, section in enumerate(figure.sections):
        _, belly, back, _ = figure.outline(figure.girdle(end)[2:])[0]
        if back - belly < _THINNEST * section.depth or section.flank < 1:
            return "its legs are joined together, or are not under its body"
        if _keel_depth(figure, end) < _CLEFT * section.depth:
            return _REASONS["lying"]
        spread = np.ptp([limb.line[0, 0] for limb in figure.limbs[end::2]]) / 2
        if section.belly - figure.floor < _GROUNDED and spread < _SPRAWL * section.flank:
            return f"{_NO_LEGS}, or it is lying down"
        if section.depth < _FLATTEST * section.flank:
            return "its body is a flat slab"
        heights.append((belly, back))
    hind, front = np.array(heights) - figure.floor
    toes = np.rint([limb.line[0] for limb in figure.limbs]).astype(int)
    low = ndimage.label(figure.solid.grid[:, : toes[:, 1].max() + 2], _TOUCHING)[0]
    pieces = set(low[tuple(toes.T)].tolist())
    if len(pieces) == 1 and 0 not in pieces and min(hind[0], front[0]) > _RAISED * hind[1]:
        return "its paws are joined to a base that cannot be told from them"
    if (hind < _SITTING * front).all():
        return "it is sitting"
    return "its chest is on the ground" if (front < _BOWING * hind).all() else None


def _keel_depth(figure: Figure, end: int) -> float:
    """The depth of the solid on the midline, just inside a pair of legs. A biped has none there."""
    middles = [np.mean([limb.line[-1] for limb in figure.limbs[n::2]], 0) for n in (end, 1 - end)]
    x, _, z = np.rint(middles[0] + _KEEL * (middles[1] - middles[0])).astype(int)
    return float(figure.solid.grid[x, :, z].sum())


def _objection(stance: Stance) -> str | None:
    if stance.fault > _MOST_FAULT:
        return _REASONS.get(max(stance.faults, key=stance.faults.__getitem__), _NO_LEGS)
    return "it has more than four legs" if stance.spare_legs > 1 else None


def _main_body(points: Floats, triangles: Ints, name: str) -> tuple[Floats, Ints, float]:
    """A mesh without any specks that are far from it, and the side of a voxel that suits it."""
    while True:
        used, corners = np.unique(triangles, return_inverse=True)
        points, triangles = points[used], corners.reshape(-1, 3)
        extent = np.ptp(points, axis=0)
        if not extent.max() > 0:
            raise NotStanding(name, _NO_LEGS)
        rough = voxelise(points, triangles, extent.max() / _FIRST_LOOK)
        pieces = ndimage.label(ndimage.binary_dilation(rough.solid, _TOUCHING))[0]
        owners = pieces[tuple(rough.cells(points[triangles[:, 0]]).T)]
        a, b, c = points[triangles.T]
        areas = np.bincount(owners, np.linalg.norm(np.cross(b - a, c - a), axis=1))
        main = areas.argmax()
        if (areas > _RIVAL * areas[main]).sum() > 1:
            raise NotStanding(name, "it is several separate things")
        triangles = triangles[owners == main]
        if np.ptp(points[triangles.ravel()], axis=0).max() >= extent.max() / 2:
            # The box is the largest that the animal could need, whichever way it is turned.
            least = np.linalg.norm(extent) / (3 * _MOST_VOXELS) ** (1 / 3) / np.sqrt(3)
            volume = np.count_nonzero(pieces[rough.solid] == main)
            pitch = max(rough.pitch * volume ** (1 / 3) / _SIZE, least)
            return points, triangles, float(pitch)


def _in_one_piece(grid: Bools) -> Bools:
    """The largest solid, with those that nearly touch it joined on."""
    pieces, count = ndimage.label(grid, _TOUCHING)
    if count > 1:
        highest = ndimage.maximum_filter(pieces, 3)
        lowest = ndimage.minimum_filter(np.where(grid, pieces, count + 1), 3)
        near = ndimage.maximum_filter(highest, 3) > ndimage.minimum_filter(lowest, 3)
        grid = grid | (near & (highest > 0))
        grid[[0, -1]] = grid[:, [0, -1]] = grid[..., [0, -1]] = False
    return _largest(grid)


def _largest(grid: Bools) -> Bools:
    pieces = ndimage.label(grid, _TOUCHING)[0]
    return np.asarray(pieces == 1 + np.bincount(pieces[grid] - 1).argmax())


def _snapped(axes: Floats) -> Floats:
    _, up, forward = axes
    if np.abs(up).max() > _SNAP:
        up = np.rint(up)
    forward = forward - up * (forward @ up)
    forward /= np.linalg.norm(forward)
    if np.abs(forward).max() > _SNAP and not np.rint(forward) @ up:
        forward = np.rint(forward)
    return np.array([np.cross(up, forward), up, forward])
