"""Render a rig's cycles as sprites: choose the views, fit every pose in the cell, and draw."""

import math
from dataclasses import dataclass, replace
from pathlib import PurePath

import numpy as np

from purrform.errors import LARGEST_SIDE, PurrformError
from purrform.export.keys import Progress
from purrform.geometry import quaternions
from purrform.geometry.arrays import Floats
from purrform.render.toon import Drawing, Toon
from purrform.rig.model import Rig
from purrform.solver.channels import Goals
from purrform.sprites.from_rig.cartoon import CartoonModel, CartoonPose
from purrform.sprites.from_rig.cycles import PoseSet, full_cycles, twelve_poses
from purrform.sprites.from_rig.shared_poses import posed
from purrform.sprites.sprites import POSES, Sprites

# Suffixes, and degrees anticlockwise from facing right.
_COMPASS = {"": 0, "_ne": 45, "_n": 90, "_nw": 135, "_w": 180, "_sw": 225, "_s": 270, "_se": 315}
# How far the camera looks down.
_SIDE, _RAISED, *_OVER_SLEEPER = np.radians([5.0, 25.0, 14.0, 32.0])
_OPEN = math.radians(12)  # a side view is turned this far towards the viewer
_LOOK = 0.46  # radians, likewise, for the head
_CURLED = (0.65, 1.7)  # radians that a sleeper's head is turned, at the least and in a full curl
_FACE = np.radians([50.0, 105.0])  # and its face towards the viewer
_BEHIND = 0.12  # of the cell's width, left clear behind a runner
_ABOVE = 0.2  # of its height, left clear above a tired or sleeping head

_CELL = (160, 128)
_SMALLEST_CELL = 16
_MOST_FRAMES = 120


@dataclass(frozen=True)
class _SpriteView:
    suffix: str
    heading: float  # radians anticlockwise from facing right, seen from above
    pitch: float

    @property
    def look(self) -> float:
        """Radians that the head turns to the animal's left, to show its face."""
        return -_LOOK * math.cos(self.heading) ** 3

    def axes(self) -> Floats:
        """The picture's right, its up and the way to the viewer, as rows, in the animal's space."""
        ahead, across = math.cos(self.heading), math.sin(self.heading)
        right, near = np.array([-across, 0, ahead]), np.array([-ahead, 0, -across])
        up, tilt = np.array([0, 1, 0]), (math.cos(self.pitch), math.sin(self.pitch))
        return np.stack([right, tilt[0] * up - tilt[1] * near, tilt[1] * up + tilt[0] * near])

    def sleeper_axes(self, facing: float) -> Floats:
        """From above, to show the curl, for a head that is turned `facing` to the left.

        An animal curls to its left, so facing right it is mirrored, to curl towards the viewer.
        """
        side = math.cos(self.heading)
        heading = math.pi - self.heading if side > 0.1 else self.heading
        # One that hardly curls is seen from its side, and from lower down.
        turn, pitch = (np.interp(facing, _CURLED, ends) for ends in (_FACE, _OVER_SLEEPER))
        axes = _SpriteView("", heading + turn * abs(side) ** 3 - facing, pitch).axes()
        return axes * [[-1 if side > 0.1 else 1], [1], [1]]


@dataclass(frozen=True, eq=False)
class _Shot:
    """A pose, and how it is seen."""

    pose: CartoonPose
    axes: Floats
    shift: Floats  # hip heights across the picture
    upright: bool


def animal_sprites(
    rig: Rig,
    *,
    cell: tuple[int, int] | None = None,
    directions: int = 1,
    frames: int | None = None,
    progress: Progress | None = None,
) -> Sprites:
    """Twelve poses for each direction, or full cycles of so many `frames`, without cues."""
    cell = _checked(_CELL if cell is None else cell, directions, frames)
    model = CartoonModel(rig)
    pose_set = twelve_poses(model.rig) if frames is None else full_cycles(model.rig, frames)
    views = _views_for(directions)
    shots = [shot for view in views for shot in _shots(model, pose_set, view)]
    scale, pivot = _fit(*_bounds(model, pose_set, views, shots), cell)

    images, heads = [], []
    with Toon(model.rig, cell, scale, _line_width(cell), model.iris) as toon:
        for shot in shots:
            origin = np.append(pivot + scale * shot.shift, 0.0)
            images.append(toon.draw(_drawing(model, shot, scale, origin)))
            x, y, _ = (origin + scale * shot.axes @ model.head(shot.pose)).tolist()
            heads.append((x, cell[1] - y, scale * model.head_radius))
            if progress:
                progress(len(images), len(shots))

    loops = {}
    for index, view in enumerate(views):
        # Ground that passes towards or away from the viewer is foreshortened.
        pixels = scale * math.hypot(*view.axes()[:2, 2])
        for name, loop in pose_set.loops.items():
            own = tuple(frame + index * len(pose_set.rows) for frame in loop.frames)
            loops[name + view.suffix] = replace(loop, frames=own, speed=loop.speed * pixels)
    return Sprites(
        name=PurePath(rig.source.name).stem,
        images=tuple(images),
        pivot=(float(pivot[0]), float(cell[1] - pivot[1])),
        loops=loops,
        heads=tuple(heads),
        notes=pose_set.notes,
    )


def _checked(cell: tuple[int, int], directions: int, frames: int | None) -> tuple[int, int]:
    if directions not in (1, 4, 8):
        raise PurrformError(f"Sprites face in 1, 4 or 8 directions, not {directions!r}.")
    if frames is not None and not 2 <= frames <= _MOST_FRAMES:
        raise PurrformError(
            f"A full cycle has from 2 to {_MOST_FRAMES} frames, not {frames!r}. Try 8 or 12."
        )
    if not all(_SMALLEST_CELL <= side <= LARGEST_SIDE for side in cell):
        raise PurrformError(
            f"An animal's cell has a width and a height from {_SMALLEST_CELL} to {LARGEST_SIDE:,} "
            f"pixels, not {cell!r}. Try {_CELL[0]}x{_CELL[1]}."
        )
    width, height = int(cell[0]), int(cell[1])
    count = directions * (POSES if frames is None else 5 * frames)
    if (LARGEST_SIDE // width) * (LARGEST_SIDE // height) < count:
        raise PurrformError(
            f"{count} images of {width}x{height} do not fit a sheet, whose limit is "
            f"{LARGEST_SIDE:,} pixels a side. Choose a smaller cell, or fewer frames or directions."
        )
    return width, height


def _views_for(directions: int) -> list[_SpriteView]:
    if directions == 1:
        return [_SpriteView("", -_OPEN, _SIDE)]
    chosen = list(_COMPASS.items())[:: len(_COMPASS) // directions]
    return [_SpriteView(suffix, math.radians(degrees), _RAISED) for suffix, degrees in chosen]


def _shots(model: CartoonModel, pose_set: PoseSet, view: _SpriteView) -> list[_Shot]:
    asleep, tired = pose_set.loops["sleep"].frames, pose_set.loops["tired"].frames
    rows, awake = Goals(pose_set.rows.copy()), np.setdiff1d(range(len(pose_set.rows)), asleep)
    rows.neck.yaw[awake] += 0.3 * view.look
    rows.head.yaw[awake] += view.look
    rows.head.pitch[awake] -= 0.5 * view.pitch * (1 - math.sin(view.heading)) / 2
    lids = rows.blink.copy()
    if model.eyeballs:
        rows.blink = 1.0  # eyes are drawn over shut lids
    poses = [
        CartoonPose(positions, turns, lids[index], pose_set.breaths[index], index in tired)
        for index, (positions, turns) in enumerate(zip(*posed(model.rig, rows.values), strict=True))
    ]
    shots = [_Shot(pose, view.axes(), np.zeros(2), True) for pose in poses]

    axes = view.sleeper_axes(rows.head.yaw[asleep[0]])
    seen = model.skin(poses[asleep[0]])[0] @ axes[:2].T
    shift = -(seen.min(axis=0) + seen.max(axis=0)) / 2
    # Seen from higher than the rest, it is moved to lie as near the viewer as it would have.
    shift[1] = -seen[:, 1].min() - np.ptp(seen[:, 0]) / 2 * math.sin(view.pitch)
    for index in asleep:
        shots[index] = _Shot(poses[index], axes, shift, False)
    return shots


def _fit(boxes: Floats, rooms: Floats, cell: tuple[int, int]) -> tuple[float, Floats]:
    """The largest scale that fits, and the pivot in whole pixels from the bottom left.

    `boxes` are (n, 2, 2): least and greatest x and y about the pivot. `rooms` are the shares of
    the cell to leave clear beyond each.
    """
    size = np.array(cell, float)
    clear = np.maximum(rooms * size, 1.0) + _line_width(cell) + 0.75
    # On each axis, every box's low side must fit with every box's high side.
    spans = boxes[None, :, 1] - boxes[:, None, 0]
    spaces = size - clear[None, :, 1] - clear[:, None, 0]
    scale = float((spaces / np.maximum(spans, 1e-9)).min())
    least = (clear[:, 0] - scale * boxes[:, 0]).max(axis=0)
    most = (size - clear[:, 1] - scale * boxes[:, 1]).min(axis=0)
    return scale, np.round([np.clip(size[0] / 2, least[0], most[0]), least[1]])


def _line_width(cell: tuple[int, int]) -> float:
    """The width of the outline, in pixels."""
    return max(1.0, min(cell[0] / 1.25, cell[1]) / 60)


def _bounds(
    model: CartoonModel, pose_set: PoseSet, views: list[_SpriteView], shots: list[_Shot]
) -> tuple[Floats, Floats]:
    """Boxes to fit, and the room that cues need beyond them."""
    boxes, rooms = [], []
    for number, shot in enumerate(shots):
        view, index = views[number // len(pose_set.rows)], number % len(pose_set.rows)
        seen = shot.axes[:2] @ model.skin(shot.pose)[0].T
        boxes.append(np.stack([seen.min(axis=1), seen.max(axis=1)]) + shot.shift)
        rooms.append(np.zeros((2, 2)))
        ahead = view.axes()[0, 2]
        if index in pose_set.loops["run"].frames:
            rooms[-1][int(ahead < 0), 0] = _BEHIND * abs(ahead)
        if shot.pose.panting or not shot.upright:
            head = shot.axes[:2] @ model.head(shot.pose) + shot.shift
            boxes.append(head + model.head_radius * np.array([[-1.0], [1.0]]))
            rooms.append(np.array([[0.0, 0.0], [0.0, _ABOVE]]))
    # Only the box round all those with one kind of room matters.
    kinds, which = np.unique(rooms, axis=0, return_inverse=True)
    groups = [np.array(boxes)[which.ravel() == kind] for kind in range(len(kinds))]
    return np.array([(each[:, 0].min(axis=0), each[:, 1].max(axis=0)) for each in groups]), kinds


def _drawing(model: CartoonModel, shot: _Shot, scale: float, origin: Floats) -> Drawing:
    points, normals = model.skin(shot.pose)
    axes, (left, _, ahead) = shot.axes, shot.axes[2]
    # The far legs are those of the far flank or, end on, of the far girdle.
    away = np.array([left, left, -left, -left] if abs(left) > 0.3 else [-ahead, ahead] * 2) < 0
    up = axes @ quaternions.rotate(shot.pose.turns[model.rig.anatomy.head], np.array([0, 1.0, 0]))
    eyes, shapes = np.zeros((2, 4)), np.ones((2, 4))
    for index, (middle, out, radius) in enumerate(model.eyes(shot.pose)):
        facing = float(axes[2] @ out)
        if facing > -0.05:
            eyes[index] = *(origin + scale * axes @ middle), scale * radius
            shapes[index, :2] = up[:2] / max(math.hypot(*up[:2]), 1e-9)
            shapes[index, 2:] = 0.5 + 0.45 * facing, (2 * index - 1) * np.linalg.det(axes)
    return Drawing(
        points=origin + scale * points @ axes.T,
        normals=normals @ axes.T,
        behind=model.legs @ (away * shot.upright),
        eyes=eyes,
        eye_shapes=shapes,
        lids=shot.pose.lids,
        mirrored=bool(np.linalg.det(axes) < 0),
    )
