"""The directions in which an animal's sprites face, and how far the camera looks down on them."""

import math
from dataclasses import dataclass

import numpy as np

from purrform.errors import PurrformError, require_within
from purrform.geometry.arrays import Floats

# Suffixes, and degrees anticlockwise from facing right.
_COMPASS = {"": 0, "_ne": 45, "_n": 90, "_nw": 135, "_w": 180, "_sw": 225, "_s": 270, "_se": 315}
# How far the camera looks down.
_SIDE, _RAISED, *_OVER_SLEEPER = np.radians([5.0, 25.0, 14.0, 32.0])
_OPEN = math.radians(12)  # a side view is turned this far towards the viewer
_LOOK = 0.46  # radians, likewise, for the head
_CURLED = (0.65, 1.7)  # radians that a sleeper's head is turned, at the least and in a full curl
_FACE = np.radians([50.0, 105.0])  # and its face towards the viewer


@dataclass(frozen=True)
class SpriteView:
    suffix: str
    heading: float  # radians anticlockwise from facing right, seen from above
    pitch: float

    @property
    def level(self) -> float:
        """1 for a low camera, to which a pose shows its face; 0 from overhead, where none can."""
        return float(np.interp(self.pitch, (_RAISED, math.pi / 2), (1.0, 0.0)))

    @property
    def look(self) -> float:
        """Radians that the head turns to the animal's left, to show its face."""
        return -_LOOK * math.cos(self.heading) ** 3 * self.level

    @property
    def chin_up(self) -> float:
        """Radians that the head is raised, likewise."""
        return 0.5 * self.pitch * (1 - math.sin(self.heading)) / 2 * self.level

    def axes(self, turn: float = 0.0) -> Floats:
        """The picture's right, its up and the way to the viewer, as rows, in the animal's space.

        The animal has turned some radians to its left.
        """
        ahead, across = math.cos(self.heading + turn), math.sin(self.heading + turn)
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
        pitch = max(pitch, self.pitch) if self.level < 1 else pitch
        axes = SpriteView("", heading, pitch).axes(self.level * (turn * abs(side) ** 3 - facing))
        return axes * [[-1 if side > 0.1 else 1], [1], [1]]


def views_for(directions: int, pitch: float | None, *, opened: bool) -> list[SpriteView]:
    """`pitch` is in degrees. An `opened` side view is turned a little towards the viewer."""
    if directions not in (1, 4, 8):
        raise PurrformError(f"Sprites face in 1, 4 or 8 directions, not {directions!r}.")
    down = _SIDE if directions == 1 else _RAISED
    if pitch is not None:
        require_within("The pitch, in degrees from side-on to overhead,", pitch, 0, 90)
        down = np.radians(pitch)
    if directions == 1 and opened:  # from higher up, it would seem to head downwards
        return [SpriteView("", -float(np.interp(down, (_SIDE, _RAISED), (_OPEN, 0.0))), down)]
    chosen = list(_COMPASS.items())[:: len(_COMPASS) // directions]
    return [SpriteView(suffix, math.radians(degrees), down) for suffix, degrees in chosen]
