"""Where the animal is seen from, and how all its poses fit one cell."""

import math
from dataclasses import dataclass

import numpy as np

from purrform.geometry.arrays import Floats

# Suffixes, and degrees anticlockwise from facing right.
_COMPASS = {"": 0, "_ne": 45, "_n": 90, "_nw": 135, "_w": 180, "_sw": 225, "_s": 270, "_se": 315}
# How far the camera looks down.
_SIDE, _RAISED, *_OVER_SLEEPER = np.radians([5.0, 25.0, 14.0, 32.0])
_OPEN = math.radians(12)  # a side view is turned this far towards the viewer
_LOOK = 0.46  # radians, likewise, for the head
_CURLED = (0.65, 1.7)  # radians that a sleeper's head is turned, at the least and in a full curl
_FACE = np.radians([50.0, 105.0])  # and its face towards the viewer
BEHIND = 0.12  # of the cell's width, left clear behind a runner
ABOVE = 0.2  # of its height, left clear above a tired or sleeping head


@dataclass(frozen=True)
class View:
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
        axes = View("", heading + turn * abs(side) ** 3 - facing, pitch).axes()
        return axes * [[-1 if side > 0.1 else 1], [1], [1]]


def views(directions: int) -> list[View]:
    if directions == 1:
        return [View("", -_OPEN, _SIDE)]
    chosen = list(_COMPASS.items())[:: len(_COMPASS) // directions]
    return [View(suffix, math.radians(degrees), _RAISED) for suffix, degrees in chosen]


def line_width(cell: tuple[int, int]) -> float:
    """Pixels."""
    return max(1.0, min(cell[0] / 1.25, cell[1]) / 60)


def fit(boxes: Floats, rooms: Floats, cell: tuple[int, int]) -> tuple[float, Floats]:
    """The largest scale that fits, and the pivot in whole pixels from the bottom left.

    `boxes` are (n, 2, 2): least and greatest x and y about the pivot. `rooms` are the shares of
    the cell to leave clear beyond each.
    """
    size = np.array(cell, float)
    clear = np.maximum(rooms * size, 1.0) + line_width(cell) + 0.75
    # On each axis, every box's low side must fit with every box's high side.
    spans = boxes[None, :, 1] - boxes[:, None, 0]
    spaces = size - clear[None, :, 1] - clear[:, None, 0]
    scale = float((spaces / np.maximum(spans, 1e-9)).min())
    least = (clear[:, 0] - scale * boxes[:, 0]).max(axis=0)
    most = (size - clear[:, 1] - scale * boxes[:, 1]).min(axis=0)
    return scale, np.round([np.clip(size[0] / 2, least[0], most[0]), least[1]])
