"""A rig as a cartoonist would draw it: no whiskers, a larger head, a tongue that can loll."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from purrform.body.model import measure
from purrform.geometry import quaternions
from purrform.geometry.arrays import Bools, Floats, Ints
from purrform.geometry.filters import ease
from purrform.render.animal import Skin
from purrform.render.colour import areas, vertex_colours
from purrform.rig.model import Part, Rig

_HEAD = 1.25  # times its size
_FACES = (0.3, 0.5)  # hip heights from chin to brow: a plain head, and one that is large already
_HAIR = 0.03  # hip heights: a long loose piece with a girth below this is a hair
_SWELL = 0.13  # of the trunk's girth, with a full breath
_TONGUE = 0.2  # hip heights that it hangs out


@dataclass(frozen=True, eq=False)
class CartoonPose:
    positions: Floats  # (joints, 3), in hip heights
    turns: Floats
    lids: float = 0.0  # 1 when shut
    breath: float = 0.0
    panting: bool = False


class CartoonModel:
    """A rig reshaped for drawing. Lengths are in hip heights, apart from those of `rig`."""

    def __init__(self, rig: Rig) -> None:
        parts = [bare for part in rig.parts if (bare := _without_hairs(part, rig.hip_height))]
        self.rig = rig = _large_headed(replace(rig, parts=tuple(parts) or rig.parts))
        self._rest = rig.skeleton.rest / rig.hip_height
        self._points = np.concatenate([part.positions for part in rig.parts]) / rig.hip_height
        self._skin = Skin(rig)
        self._swollen, self._lolling = (self._moved(by) for by in (self._swell(), self._loll()))
        anatomy = rig.anatomy
        # (vertices, legs): how much of each vertex is a leg's, fading out towards hip and shoulder
        self.legs = np.column_stack([
            self._carried(leg.lower) + 0.75 * self._weights([leg.upper]) for leg in anatomy.legs
        ])  # fmt: skip
        head = self._points[self._carried(anatomy.head) - self._carried(*anatomy.ears) > 0.5]
        head = head if len(head) else self._rest[[anatomy.head]]
        self._head = (head.min(axis=0) + head.max(axis=0)) / 2
        self.head_radius = max(float(np.ptp(head, axis=0).mean()) / 2, 0.1)
        balls = [self._carried(eye) > 0.5 for eye in anatomy.eyes]
        self.eyeballs = balls if all(ball.any() for ball in balls) else []
        self.iris = self._iris()

    def skin(self, pose: CartoonPose) -> tuple[Floats, Floats]:
        """Vertices and their normals."""
        points, normals = self._skin.pose(pose.positions, pose.turns)
        plain = points
        for shape, amount in ((self._swollen, pose.breath), (self._lolling, float(pose.panting))):
            if amount:
                points = points + amount * (shape.pose(pose.positions, pose.turns)[0] - plain)
        return points, normals

    def head(self, pose: CartoonPose) -> Floats:
        """The middle of the head."""
        joint = self.rig.anatomy.head
        arm = quaternions.rotate(pose.turns[joint], self._head - self._rest[joint])
        return np.asarray(pose.positions[joint] + arm)

    def eyes(self, pose: CartoonPose) -> list[tuple[Floats, Floats, float]]:
        """The front of each eyeball, the way that it faces, and its radius."""
        found, turn = [], pose.turns[self.rig.anatomy.head]
        for joint, ball in zip(self.rig.anatomy.eyes, self.eyeballs, strict=False):
            radius = float(np.ptp(self._points[ball], axis=0).max()) / 2
            out = (self._rest[joint] - self._head) * (1, 0, 1)
            out = quaternions.rotate(turn, out / max(float(np.linalg.norm(out)), 1e-9))
            found.append((pose.positions[joint] + 0.8 * radius * out, out, radius))
        return found

    def _iris(self) -> Floats:
        """The strongest colour of the eyes."""
        if not self.eyeballs:
            return np.ones(3)
        colours = np.concatenate([vertex_colours(part) for part in self.rig.parts])
        colours = colours[self.eyeballs[0]]
        return np.asarray(colours[np.ptp(colours, axis=1).argmax()])

    def _weights(self, joints: Iterable[int]) -> Floats:
        chosen = list(joints)
        return np.concatenate([_weights(part, chosen) for part in self.rig.parts])

    def _carried(self, *joints: int) -> Floats:
        return self._weights(
            below for joint in joints for below in self.rig.skeleton.subtree(joint)
        )

    def _moved(self, by: Floats) -> Skin:
        ends = np.cumsum([len(part.positions) for part in self.rig.parts])
        pieces = zip(self.rig.parts, np.split(by * self.rig.hip_height, ends[:-1]), strict=True)
        parts = tuple(replace(part, positions=part.positions + piece) for part, piece in pieces)
        return Skin(replace(self.rig, parts=parts))

    def _swell(self) -> Floats:
        anatomy = self.rig.anatomy
        trunk = self._weights([*anatomy.spine, *filter(None, [anatomy.belly])])
        hips, chest = self._rest[[anatomy.spine[0], anatomy.spine[-1]]]
        along = (self._points - hips) @ (chest - hips) / np.sum((chest - hips) ** 2)
        amount = trunk * ease(along, -0.2, 0.45) * ease(along, 1.35, 0.75)
        out = self._points - hips - np.outer(along, chest - hips)
        out -= np.average(out, axis=0, weights=amount + 1e-9)
        return np.asarray(2 * _SWELL * amount[:, None] * out)

    def _loll(self) -> Floats:
        """Draw out the tongue, which is a loose red piece on the jaw, and hang it over the lip."""
        by, jaw = np.zeros_like(self._points), self.rig.anatomy.jaw
        if jaw is None:
            return by
        tongue = np.concatenate(
            [_red_on(part, self.rig.skeleton.subtree(jaw)) for part in self.rig.parts]
        )
        if tongue.any() and (length := np.ptp(self._points[tongue, 2])) > 0:
            x, _, z = (self._points[tongue] - self._points[tongue].mean(axis=0)).T
            along = (z - z.min()) / length
            thick = self._points[tongue, 1] - self._points[tongue, 1].mean()
            by[tongue, 0] = 0.8 * x
            by[tongue, 1] = 1.5 * thick - 0.45 * _TONGUE * along**3
            by[tongue, 2] = 0.8 * _TONGUE * along + 1.5 * thick * along
        return by


def _weights(part: Part, joints: Iterable[int]) -> Floats:
    return np.asarray((part.weights * np.isin(part.joints, list(joints))).sum(axis=1))


def _pieces(part: Part) -> Ints:
    """A label for each vertex, the same throughout each connected surface."""
    keys = np.ascontiguousarray(part.positions, "f4").view("V12").ravel()
    welded = np.unique(keys, return_inverse=True)[1]
    corners, count = welded[part.triangles], len(part.positions)
    links = (np.ones(corners.size, bool), (corners.ravel(), np.roll(corners, 1, axis=1).ravel()))
    return np.asarray(connected_components(sparse.coo_array(links, (count, count)))[1][welded])


def _red_on(part: Part, joints: list[int]) -> Bools:
    """The vertices of the loose red pieces that move with some joints."""
    on = _weights(part, joints) > 0.9
    if not on.any():
        return on
    red, green, blue = vertex_colours(part).T
    pieces = _pieces(part)
    fits = on & (red > 1.25 * green) & (blue > 0.85 * green)
    return np.asarray(np.bincount(pieces, fits)[pieces] > 0.8 * np.bincount(pieces)[pieces])


def _without_hairs(part: Part, size: float) -> Part | None:
    """A part without its whiskers and other thin, loose pieces, or None if nothing is left."""
    pieces = _pieces(part)
    count = pieces.max(initial=0) + 1
    low, high = np.full((count, 3), np.inf), np.full((count, 3), -np.inf)
    np.minimum.at(low, pieces, part.positions)
    np.maximum.at(high, pieces, part.positions)
    length = np.linalg.norm(high - low, axis=1)
    girth = np.bincount(pieces[part.triangles[:, 0]], areas(part), count) / np.maximum(length, 1e-9)
    kept = ((girth > _HAIR * size) | (girth > 0.25 * length))[pieces]
    return part.only(kept) if kept[part.triangles[:, 0]].any() else None


def _large_headed(rig: Rig) -> Rig:
    joints, rest = rig.skeleton.subtree(rig.anatomy.head), rig.skeleton.rest.copy()
    pivot = rest[rig.anatomy.head].copy()
    gain = np.interp(np.ptp(measure(rig).proportions.face[:, 0]), _FACES, (_HEAD - 1, 0.0))
    rest[joints] += gain * (rest[joints] - pivot)
    parts = []
    for part in rig.parts:
        growth = gain * _weights(part, joints)[:, None] * (part.positions - pivot)
        parts.append(replace(part, positions=part.positions + growth))
    return replace(rig, skeleton=replace(rig.skeleton, rest=rest), parts=tuple(parts))
