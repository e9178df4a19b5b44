"""Fit every view of every pose in one cell, at one scale and about one pivot, and draw them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from purrform.errors import LARGEST_SIDE, PurrformError
from purrform.export.keys import Progress
from purrform.geometry import quaternions
from purrform.geometry.arrays import Floats
from purrform.render.toon import Drawing, Toon
from purrform.sprites.from_rig.cartoon import CartoonModel, CartoonPose
from purrform.sprites.record import MOST_IMAGES, sheet_size

_CELL = (160, 128)
_SMALLEST_CELL = 16
_MOST_FRAMES = 120


@dataclass(frozen=True, eq=False)
class Shot:
    """A pose, and how it is seen."""

    pose: CartoonPose
    axes: Floats
    shift: Floats  # hip heights across the picture
    upright: bool


def check_frames(frames: int | None) -> None:
    if frames is not None and not 2 <= frames <= _MOST_FRAMES:
        raise PurrformError(
            f"A full cycle has from 2 to {_MOST_FRAMES} frames, not {frames!r}. Try 8 or 12."
        )


def checked_cell(cell: tuple[int, int] | None, count: int) -> tuple[int, int]:
    """The cell, or the usual one, provided that a sheet can hold `count` of them."""
    cell = _CELL if cell is None else cell
    if not all(_SMALLEST_CELL <= side <= LARGEST_SIDE for side in cell):
        raise PurrformError(
            f"An animal's cell has a width and a height from {_SMALLEST_CELL} to {LARGEST_SIDE:,} "
            f"pixels, not {cell!r}. Try {_CELL[0]}x{_CELL[1]}."
        )
    width, height = int(cell[0]), int(cell[1])
    room = math.prod(LARGEST_SIDE // side for side in sheet_size(1, 1, (width, height)))
    if count > min(room, MOST_IMAGES):
        raise PurrformError(
            f"{count:,} images of {width}x{height} do not fit a sheet, which holds "
            f"{min(room, MOST_IMAGES):,} within its limits of {LARGEST_SIDE:,} pixels a side and "
            f"{MOST_IMAGES:,} images. Choose {'a smaller cell, or ' * (count <= MOST_IMAGES)}"
            "fewer frames or directions."
        )
    return width, height


def fit(boxes: Floats, rooms: Floats, cell: tuple[int, int]) -> tuple[float, Floats]:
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


def drawn(
    model: CartoonModel,
    shots: Sequence[Shot],
    cell: tuple[int, int],
    scale: float,
    pivot: Floats,
    progress: Progress | None,
) -> tuple[Image.Image, ...]:
    """An image of each shot, at the scale and the pivot that `fit` gave."""
    images = []
    with Toon(model.rig, cell, scale, _line_width(cell), model.iris) as toon:
        for shot in shots:
            origin = np.append(pivot + scale * shot.shift, 0.0)
            images.append(toon.draw(_drawing(model, shot, scale, origin)))
            if progress:
                progress(len(images), len(shots))
    return tuple(images)


def _line_width(cell: tuple[int, int]) -> float:
    """The width of the outline, in pixels."""
    return max(1.0, min(cell[0] / 1.25, cell[1]) / 60)


def _drawing(model: CartoonModel, shot: Shot, scale: float, origin: Floats) -> Drawing:
    points, normals = model.skin(shot.pose)
    axes, (left, _, ahead) = shot.axes, shot.axes[2]
    # The far legs are those of the far flank or, end on, of the far girdle.
    side_on = abs(left) > 0.3 * math.hypot(left, ahead)
    away = np.array([left, left, -left, -left] if side_on else [-ahead, ahead] * 2) < 0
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
