"""The shapes of the cartoon cues. Each is pale with a dark outline, to read on any background."""

import math
from dataclasses import dataclass

import numpy as np

from purrform.geometry.arrays import Floats

_INK = "#33262e"
_THINNEST = 0.7  # pixels of outline


@dataclass(frozen=True, eq=False)
class Mark:
    svg: str
    corners: Floats  # (2, 2): the least and greatest x and y that it touches

    def moved(self, by: Floats) -> "Mark":
        return Mark(f'<g transform="translate({_xy(by)})">{self.svg}</g>', self.corners + by)


def curve(start: Floats, end: Floats, bow: Floats, width: float) -> Mark:
    """A crescent, drawn out towards `bow`."""
    along = end - start
    swell = width * np.array([-along[1], along[0]]) / np.hypot(*along)
    middle = start + 0.5 * along + bow
    path = f"M{_xy(start)}Q{_xy(middle + swell)} {_xy(end)}Q{_xy(middle - swell)} {_xy(start)}z"
    line = max(0.22 * width, _THINNEST)
    points = np.array([start, end, middle - (bow - swell) / 2, middle - (bow + swell) / 2])
    return Mark(_outlined(path, "#fff", line), _around(points, line))


def droplet(at: Floats, heading: Floats, radius: float) -> Mark:
    """It flies round end first."""
    line, turn = max(0.27 * radius, _THINNEST) / radius, math.degrees(math.atan2(*heading[::-1]))
    body = _outlined("M-2.3 0C-1.3-.3-.8-1 0-1A1 1 0 0 1 0 1C-.8 1-1.3.3-2.3 0z", "#7fd3f7", line)
    gleam = '<circle cx=".2" cy="-.3" r=".3" fill="#fff"/>'
    tail = at - 2.3 * radius * heading / np.hypot(*heading)
    points = np.array([at - radius, at + radius, tail])
    return Mark(_placed(body + gleam, at, turn, radius), _around(points, line * radius))


def letter(at: Floats, height: float, tilt: float) -> Mark:
    """A Z, turned by some radians."""
    z, line = 'd="M-.36-.39H.36L-.36.39H.38" fill="none"', max(0.09, _THINNEST / height)
    strokes = ((_INK, 0.24 + 2 * line), ("#f3efff", 0.24))
    shape = "".join(f'<path {z} stroke="{ink}" stroke-width="{w:.3f}"/>' for ink, w in strokes)
    return Mark(
        _placed(shape, at, math.degrees(tilt), height), _around(at[None], (0.6 + line) * height)
    )


def _outlined(path: str, fill: str, line: float) -> str:
    stroke = f'stroke="{_INK}" stroke-width="{2 * line:.3f}" paint-order="stroke"'
    return f'<path d="{path}" fill="{fill}" {stroke}/>'


def _placed(shape: str, at: Floats, degrees: float, scale: float) -> str:
    return (
        f'<g transform="translate({_xy(at)}) rotate({degrees:.1f}) scale({scale:.3f})">{shape}</g>'
    )


def _around(points: Floats, margin: float) -> Floats:
    return np.array([points.min(axis=0) - margin, points.max(axis=0) + margin])


def _xy(point: Floats) -> str:
    return f"{point[0]:.2f} {point[1]:.2f}"
