"""From a tracking system's axes and units to ours: metres, +X right, +Y up, -Z ahead."""

import math
from dataclasses import dataclass

from purrform.wand.trackers.poses import Point, Turn

DIRECTIONS = ("x", "y", "z", "-x", "-y", "-z")
UNITS = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254, "ft": 0.3048}
_ROOM = 50.0  # metres
_LOWEST, _HIGHEST = -0.3, 2.6  # metres; where a hand can be, if the floor is at 0


@dataclass(frozen=True)
class Axes:
    up: str = "y"
    ahead: str | None = None  # towards the screen; by default, whichever leaves +X to the right
    hand: str | None = None  # "left" or "right"; by default, the protocol's
    units: str = "m"

    def convert(self, position: Point, turn: Turn, left_handed: bool) -> tuple[Point, Turn]:
        mirror = -1 if (self.hand == "left" if self.hand else left_handed) else 1
        up = _vector(self.up)
        if self.ahead:
            ahead = _vector(self.ahead)
        else:
            ahead = _cross(up, _vector("y" if up[0] else "x"), mirror)
        rows = _cross(ahead, up, mirror), up, (-ahead[0], -ahead[1], -ahead[2])
        x, y, z = (UNITS[self.units] * _dot(row, position) for row in rows)
        # A mirror reverses the sense of a turn, as well as moving its axis.
        qx, qy, qz = (mirror * _dot(row, turn[:3]) for row in rows)
        return (x, y, z), (qx, qy, qz, turn[3])


class Extent:
    """The box that the wand has stayed in, which gives away wrong units or a wrong up axis."""

    def __init__(self, axes: Axes) -> None:
        self._axes = axes
        self._low, self._high = [math.inf] * 3, [-math.inf] * 3

    def add(self, position: Point) -> None:
        self._low = list(map(min, self._low, position))
        self._high = list(map(max, self._high, position))

    def doubt(self) -> tuple[str, str] | None:
        """What looks wrong, and the setting that would mend it."""
        low, high = self._low, self._high
        reach = max(*high, *(-each for each in low))
        if reach > _ROOM and self._axes.units == "m":
            units = "mm" if reach > 10 * _ROOM else "cm"
            return f"The wand was {reach:,.0f} m from the origin.", f"units={units}"
        rise, depth = high[1] - low[1], high[2] - low[2]
        odd = low[1] < _LOWEST or high[1] > _HIGHEST or rise > max(1.5, 2 * depth)
        other = {"y": "z", "z": "y"}.get(self._axes.up)
        # With y and z mistaken for each other, the true height comes out along Z.
        if odd and other and rise > depth and max(-low[2], high[2]) < _HIGHEST:
            return f"The wand's height ran from {low[1]:.1f} to {high[1]:.1f} m.", f"up={other}"
        return None


def _vector(direction: str) -> Point:
    sign = -1.0 if direction[0] == "-" else 1.0
    x, y, z = (sign * (axis == direction[-1]) for axis in "xyz")
    return x, y, z


def _dot(a: Point, b: Point) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def _cross(a: Point, b: Point, sign: int) -> Point:
    x, y, z = (sign * (a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2]) for i in range(3))
    return x, y, z
