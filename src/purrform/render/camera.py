"""The camera, the geometry of framing an animal with it, and its view space for shaders."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from purrform.errors import PurrformError
from purrform.geometry import quaternions
from purrform.geometry.arrays import Floats
from purrform.rig.model import Rig
from purrform.rig.skeleton import Motion
from purrform.stage.ground import Ground
from purrform.stage.stage import Block, Stage
from purrform.stage.terrain import Terrain

_SLACK = 0.2  # hip heights above the ground that an edge may hide
_GIRTH = 0.4  # hip heights of body below the pelvis and the head
_BELOW = 0.5  # hip heights under a point at which to look for the storey that it is on
_SUNK = 0.03  # hip heights by which a point may be in the ground that it rests on
_EYE_ROOM = 0.8  # hip heights kept between the camera and a block
# The slope of the highest view worth climbing to, for each landmark.
_STEEPEST = np.array([0.7, 0.7, 0.7, 0.7, 0.7, 6.0, 6.0])

_HAZE = (7.0, 42.0)  # hip heights from the target at which the stage starts and ends fading
_VISTA = 2.5  # times as far on a ground from a file, which has more to show
_KEY = (-0.24, 0.86, 0.45)  # towards the key light: to the picture's right, up, to the camera
_AROUND = np.linspace(0, 2 * np.pi, 128)
_RING = np.array([np.sin(_AROUND), 0 * _AROUND, np.cos(_AROUND), np.ones_like(_AROUND)])


@dataclass(frozen=True, eq=False)
class Camera:
    """A view in stage space.

    `fov` is the vertical angle of view in radians. Giving `ortho_height`, the metres from the
    bottom of the picture to the top, makes the view orthographic instead. `see_through`, from 0
    to 1, fades whatever part of a ground from a file is in front of the animal.
    """

    eye: ArrayLike
    target: ArrayLike
    up: ArrayLike = (0.0, 1.0, 0.0)
    fov: float = math.radians(26)
    ortho_height: float | None = None
    see_through: float = 0.0

    def __post_init__(self) -> None:
        gaze = np.subtract(self.target, self.eye, dtype=float)
        if not np.isfinite(gaze).all() or not gaze.any():
            raise PurrformError(f"{self} needs an eye and a target that are finite and apart.")
        height = 1.0 if self.ortho_height is None else self.ortho_height
        if not (0 < self.fov < math.pi and 0 < height < math.inf):
            raise PurrformError(f"{self} needs a fov between 0 and pi, and a positive height.")

    def axes(self) -> Floats:
        """The picture's right, its up and the direction of view, as the rows of a (3, 3)."""
        ahead = np.subtract(self.target, self.eye, dtype=float)
        ahead /= np.linalg.norm(ahead)
        # Looking along `up`, as in a plan view, falls back on another axis.
        rights = (_cross(ahead, np.asarray(up, float)) for up in (self.up, (0, 0, -1), (0, 1, 0)))
        right = next(r / length for r in rights if (length := math.hypot(*r)) > 1e-6)
        return np.array([right, _cross(right, ahead), ahead])

    def project(self, points: Floats, aspect: float) -> Floats:
        """Stage points (..., 3) as x and y, from -1 to 1 across the picture, and metres ahead."""
        seen: Floats = (points - np.asarray(self.eye, float)) @ self.axes().T
        if self.ortho_height is None:
            seen[..., :2] /= np.maximum(seen[..., 2:], 1e-12) * math.tan(self.fov / 2)
        else:
            seen[..., :2] /= self.ortho_height / 2
        seen[..., 0] /= aspect
        return seen


class ViewSpace:
    """View space has the stage's axes, hip heights for units and its origin under the target,
    on the floor.

    So single precision holds however far the animal has gone, and one look suits every size of
    animal. The lights turn with the camera, as a photographer would carry them.
    """

    def __init__(
        self, camera: Camera, aspect: float, unit: float, ground: Ground | None = None
    ) -> None:
        self.camera, self.aspect, self.unit = camera, aspect, unit
        self.origin = np.asarray(camera.target, float) * (1, 0, 1)
        self.origin[1] = 0.0 if ground is None else ground.floor
        self.eye = self.local(camera.eye)
        self.axes = camera.axes()
        self.distance = float(np.linalg.norm(self.local(camera.target) - self.eye))
        self._near = self.distance / 20
        x, _, z = self.axes[0]
        bearing = math.atan2(z, x)
        cos, sin = math.cos(bearing), math.sin(bearing)
        self.level_axes = np.array([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]])
        self.key = np.array(_KEY) / np.linalg.norm(_KEY) @ self.level_axes
        self.flat = camera.ortho_height is not None
        if camera.ortho_height is None:
            self.spread = math.tan(camera.fov / 2)
            height = 2 * self.spread * self.distance
        else:
            height = camera.ortho_height / unit
            self.spread = height / 2
        # How far from the eye something may be, and yet be cut off for being too near.
        self.near_reach = (
            0.0 if self.flat else self._near * math.hypot(1, self.spread, self.spread * aspect)
        )
        # A wide shot needs to see further than a close-up does.
        self.haze = np.array(_HAZE) * max(1.0 if ground is None else _VISTA, height * aspect / 8)

    def local(self, points: ArrayLike) -> Floats:
        """Stage points in view space."""
        moved: Floats = np.asarray(points, float) - self.origin
        return moved / self.unit

    def to_clip(self, window: Floats) -> Floats:
        """The (4, 4) projection of a window of the picture: its centre and half size, (2, 2)."""
        rows = np.column_stack([self.axes, -self.axes @ self.eye])
        depth, one = rows[2], np.array([0.0, 0.0, 0.0, 1.0])
        near, far = self._near, self.distance + 2 * self.haze[1]
        if self.flat:
            z, w = depth / far, one
        else:
            z, w = (depth * (far + near) - 2 * far * near * one) / (far - near), depth
        across = rows[:2] / (self.spread * np.array([[self.aspect], [1.0]]))
        return np.vstack([(across - window[0][:, None] * w) / window[1][:, None], z, w])

    def skyline(self, window: Floats) -> float:
        """The share of a window's height, from its bottom, above which the haze is complete."""
        if self.flat or self.eye[1] <= 0 or math.hypot(*self.eye[::2]) > self.haze[1] / 2:
            return 1.0
        _, y, _, w = self.to_clip(window) @ (_RING * [[self.haze[1]], [1], [self.haze[1]], [1]])
        ahead = w > 1e-3
        return float(np.clip((y[ahead] / w[ahead]).max(initial=-1.0) / 2 + 0.5, 0.0, 1.0))

    def rays(self, window: Floats) -> tuple[Floats, Floats]:
        """Two (3, 3) that take a window's (x, y, 1) to the start and direction of its ray."""
        across = self.axes[:2].T * self.spread * (self.aspect, 1.0)
        fan = np.column_stack([across * window[1], across @ window[0]])
        starts, directions = np.zeros((3, 3)), np.zeros((3, 3))
        starts[:, 2], directions[:, 2] = self.eye, self.axes[2]
        return (starts + fan, directions) if self.flat else (starts, directions + fan)


class Outline:
    """A few hundred points that stand for the skin: the outermost of those on each joint."""

    def __init__(self, rig: Rig) -> None:
        points = np.concatenate([part.positions for part in rig.parts])
        owners = np.concatenate([part.owners for part in rig.parts])
        ways = np.vstack([np.eye(3), [(1, 1, 1), (1, 1, -1), (1, -1, 1), (-1, 1, 1)]])
        chosen = []
        for joint in np.unique(owners):
            own = np.flatnonzero(owners == joint)
            reach = points[own] @ ways.T
            chosen.append(own[np.union1d(reach.argmin(axis=0), reach.argmax(axis=0))])
        kept = np.concatenate(chosen)
        arms = np.column_stack([points[kept] - rig.skeleton.rest[owners[kept]], np.ones(len(kept))])
        columns = 4 * owners[kept, None].astype(int) + np.arange(4)
        self._arms = sparse.csr_array(
            (arms.ravel(), columns.ravel(), 4 * np.arange(len(kept) + 1)),
            shape=(len(kept), 4 * len(rig.skeleton.rest)),
        )
        self.length = float(np.linalg.norm(np.ptp(points, axis=0)))  # metres, corner to corner

    def points(self, motion: Motion) -> Floats:
        """The points in stage space, (frames, points, 3)."""
        return self.posed(*motion.world())

    def posed(self, positions: Floats, turns: Floats) -> Floats:
        """The same, from what `Motion.world` gives."""
        frames = np.concatenate([quaternions.to_matrix(turns), positions[..., None]], axis=-1)
        points = self._arms @ frames.transpose(1, 3, 0, 2).reshape(-1, 3 * len(frames))
        return np.asarray(points.reshape(-1, len(frames), 3).swapaxes(0, 1))


def landmarks(rig: Rig, stage: Stage, positions: Floats) -> Floats:
    """The joints that should stay in sight, (frames, 7, 3): four paws, tail tip, pelvis, head."""
    anatomy = rig.anatomy
    tip = (anatomy.spine[:1] + anatomy.tail)[-1]
    joints = [*(leg.toes for leg in anatomy.legs), tip, anatomy.spine[0], anatomy.head]
    marks = positions[:, joints]
    unit = rig.hip_height
    least = ground_under(stage.terrain.in_units_of(unit), marks / unit) + _SLACK
    marks[:, -2:, 1] -= _GIRTH * unit
    marks[..., 1] = np.maximum(marks[..., 1], least * unit)
    return marks


def ground_under(terrain: Terrain, points: Floats) -> Floats:
    """The height of the ground under an animal's points (..., n, 3), in hip heights."""
    heights = points[..., 1]
    lowest = heights.min(axis=-1, keepdims=True)
    found = terrain.height(points[..., ::2], np.maximum(heights - _BELOW, lowest))
    # On a mesh, what hangs low over a point is not under it.
    return np.where((found > heights + _SUNK) & terrain.has_mesh, lowest, found)


def spread_to_fit(points: Floats, eyes: Floats, targets: Floats, aspect: float) -> Floats:
    """Tangent of half the vertical angle of view that just holds points (frames, points, 3)."""
    ahead = targets - eyes
    ahead /= np.linalg.norm(ahead, axis=1, keepdims=True)
    right = np.cross(ahead, (0.0, 1.0, 0.0))
    right /= np.linalg.norm(right, axis=1, keepdims=True)
    axes = np.stack([right / aspect, np.cross(right, ahead), ahead], axis=1)
    seen = (axes @ (points - eyes[:, None]).swapaxes(1, 2)).swapaxes(0, 1)
    spreads: Floats = (np.maximum(abs(seen[0]), abs(seen[1])) / np.maximum(seen[2], 1e-9)).max(1)
    return spreads


def clear_height(stage: Stage, marks: Floats, eyes: Floats, unit: float) -> Floats:
    """The least height from which an eye is outside every block and sees over them to the marks.

    `marks` is (..., 7, 3) and `eyes` is (..., 2), as x and z; `unit` is the hip height.
    """
    starts, ends = marks[..., ::2], eyes[..., None, :]
    reach = np.linalg.norm(ends - starts, axis=-1)
    heights: Floats = np.full(reach.shape[:-1], stage.floor)
    for block in stage.blocks:
        start, end = _in_block(block, starts), _in_block(block, ends)
        half = np.array([block.width, block.length]) / 2
        room = _EYE_ROOM * unit
        if (np.linalg.norm(start, axis=-1) > reach + math.hypot(*half) + 2 * room).all():
            continue
        run = np.where(abs(end - start) < 1e-12, 1e-12, end - start)
        sides = np.stack([(-half - start) / run, (half - start) / run])
        enter, leave = sides.min(axis=0).max(axis=-1), sides.max(axis=0).min(axis=-1)
        # A top is flat, so a line that clears it at both edges clears all of it.
        shares = np.clip([enter, leave], 1e-6, 1.0)
        tops = _top(block, start[..., 1] + shares * run[..., 1])
        rise = np.minimum(((tops - marks[..., 1]) / shares).max(axis=0), _STEEPEST * reach)
        crossed = (enter <= leave) & (enter < 1) & (leave > 0)
        sight = np.where(crossed, marks[..., 1] + rise, stage.floor)
        over = np.where(
            (abs(end) < half + room).all(axis=-1), _top(block, end[..., 1]) + room, stage.floor
        )
        heights = np.maximum(heights, np.maximum(sight, over).max(axis=-1))
    return heights


def _cross(a: Floats, b: Floats) -> Floats:
    """Of two single vectors, on which `np.cross` spends ten times as long."""
    (x, y, z), (u, v, w) = a.tolist(), b.tolist()
    return np.array([y * w - z * v, z * u - x * w, x * v - y * u])


def _in_block(block: Block, plan: Floats) -> Floats:
    """Plan points as distances across and along a block, from its middle."""
    sin, cos = math.sin(block.heading), math.cos(block.heading)
    dx, dz = plan[..., 0] - block.x, plan[..., 1] - block.z
    return np.stack([dx * cos - dz * sin, dx * sin + dz * cos], axis=-1)


def _top(block: Block, along: Floats) -> Floats:
    return np.asarray(np.interp(along, (-block.length / 2, block.length / 2), block.heights))
