"""A storybook sky and landscape for any hour: as data, and painted.

`sky_data` hands the same day to assets/web/sky.js, which paints it in a page. Across, places run
from 0 to 1; down, from 0 at the top to 1 at the horizon. Lengths are in units: the height of the
sky, or less in a narrow picture.
"""

import math
import random
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from PIL import Image, ImageColor, ImageDraw

from purrform.sprites.drawing import Colour, Point

SUNRISE, SUNSET = 6.0, 19.5  # hours at which the sun's middle crosses the horizon
MOONRISE, MOONSET = 19.25, 6.25
NARROWEST = 0.6  # a unit is at most this much of the width
MIDDLE = 0.6  # where the sky has its middle colour
DISC = 0.066  # the radius of the sun and of the moon
HALOES = ((2.3, 0.1), (1.55, 0.18), (1.0, 1.0))  # radii in discs, and opacities
CLOUD_OPACITY = 0.85
_SAMPLES = 96  # in a day; every key below falls on one
_FINE = 3  # shapes are drawn this much larger, for smooth edges

# By hour: the sky's top, middle and foot; far and near hills, trees, ground; cloud, sun, moon.
_NIGHT = "0f1638 1c2858 34437c 27356a 1f3358 172848 1d3a4c 36437a ff7a45 f4f1dc"
_DAY = "4ea5e6 8ccdf3 d9f1f7 9ccfc0 7dbf7c 4c9a66 a3d177 ffffff ffe873 ffffff"
_KEYS = (
    (0.0, _NIGHT),
    (4.0, _NIGHT),
    (5.25, "232c63 57508f c9809a 55508a 3a4670 2a365c 35506a 7d6a9f ff7a45 ffe2b8"),
    (6.5, "5f7fc4 e8a9b4 ffd9a0 b79cb4 7c917f 55706a 90a877 ffd9cf ff9a4d ffe9d0"),
    (8.0, "62abe6 a9d6ef fdf0cf a8cbbd 83ba7e 529766 a6cd79 fffaf0 ffd75e ffffff"),
    (10.0, _DAY),
    (15.5, _DAY),
    (17.5, "5c9bd8 a9cbe0 ffe6ad b3bfa6 8fb06c 5c8d58 b4c46c fff3dc ffc94d ffd9a0"),
    (19.0, "56589f df8790 ffc078 a9718f 75697a 514a68 72806f ffbfa3 ff6b3d ffc98a"),
    (20.25, "252a63 5b4488 c4688a 54437f 393c6a 292c56 34466a 7c5a96 ff5a3c ffdfa6"),
    (21.5, _NIGHT),
    (24.0, _NIGHT),
)
_KEY_COLOURS = np.array([[ImageColor.getrgb(f"#{c}") for c in key.split()] for _, key in _KEYS])
_STARLIGHT = ((4.0, 6.0, 19.25, 21.25), (1.0, 0.0, 0.0, 1.0))

CLOUDS = ((0.08, 0.2, 1.0), (0.3, 0.52, 0.7), (0.56, 0.13, 0.75), (0.77, 0.4, 1.1))  # and scale
PUFFS = ((-0.1, 0.1, 0.0, 0.024), (-0.05, -0.03, -0.022, 0.034), (0.01, 0.025, -0.026, 0.046))
CLOUD_MARGIN = 0.2  # units beyond each side, where clouds wrap round once a day


@dataclass(frozen=True)
class Sky:
    top: Colour
    middle: Colour
    foot: Colour
    far: Colour
    near: Colour
    trees: Colour
    ground: Colour
    cloud: Colour
    sun: Colour
    moon: Colour
    sun_at: Point
    moon_at: Point
    night: float  # 0 by day and 1 by night: how bright the stars are


def sky_at(hour: float) -> Sky:
    """`hour` is the time since midnight, and wraps."""
    hour %= 24
    hours = [key[0] for key in _KEYS]
    index, part = divmod(float(np.interp(hour, hours, range(len(hours)))), 1)
    before, after = _KEY_COLOURS.take([int(index), int(index) + 1], 0, mode="clip")
    mixed = np.rint(before + (after - before) * part).astype(int).tolist()
    top, middle, foot, far, near, trees, ground, cloud, sun, moon = map(tuple, mixed)
    return Sky(
        *(top, middle, foot, far, near, trees, ground, cloud, sun, moon),
        sun_at=_orbit(hour, SUNRISE, SUNSET),
        moon_at=_orbit(hour, MOONRISE, MOONSET),
        night=round(float(np.interp(hour, *_STARLIGHT)), 3),
    )


def _orbit(hour: float, rise: float, fall: float) -> Point:
    """Over the sky from left to right, and back beneath the ground."""
    up, since = (fall - rise) % 24, (hour - rise) % 24
    angle = math.pi * (since / up if since < up else 1 + (since - up) / (24 - up))
    return round(0.5 - 0.445 * math.cos(angle), 4), round(1 - 0.912 * math.sin(angle), 4)


def _far(x: float) -> float:
    return 0.105 - 0.05 * math.cos(x * 4 * math.pi - 0.3) + 0.016 * math.sin(x * 23)


def _near(x: float) -> float:
    return 0.042 + 0.026 * math.sin(x * 9.5 + 2.6) + 0.008 * math.sin(x * 21)


def _stars() -> list[tuple[float, float, float]]:
    """One in each square of a grid, so that they neither clump nor line up."""
    chance = random.Random(12).random
    return [
        (round((x + chance()) / 13, 3), round((y + chance()) / 8, 3), round(size, 4))
        for x in range(13)
        for y in range(6)
        for size in [0.0022 + 0.0042 * chance() ** 3]
    ]


def _crescent() -> list[Point]:
    """Its outline, in discs."""
    turns = np.linspace(-math.pi / 2, math.pi / 2, 24)
    outer, inner = np.exp(1j * turns), 0.38 * np.cos(turns) + 1j * np.sin(turns)
    points = np.concatenate([outer, inner[::-1]]) * np.exp(0.45j)
    return [(round(float(p.real), 3), round(float(p.imag), 3)) for p in points]


HILLS = {
    name: [round(height(n / 96), 4) for n in range(97)]
    for name, height in (("far", _far), ("near", _near))
}
# Across, the height of its foot, and its own height.
TREES = [
    (x, round(_near(x) - 0.012, 4), tall)
    for x, tall in ((0.115, 0.085), (0.14, 0.06), (0.41, 0.06), (0.83, 0.065), (0.858, 0.095))
]
STARS = _stars()  # across, down, radius
CRESCENT = _crescent()


def sky_data() -> dict[str, Any]:
    """The whole day, ready for JSON. Its samples are evenly spaced from midnight."""
    return {
        "day": [asdict(sky_at(24 * n / _SAMPLES)) for n in range(_SAMPLES)],
        "hills": HILLS,
        "trees": TREES,
        "stars": STARS,
        "crescent": CRESCENT,
        "clouds": CLOUDS,
        "puffs": PUFFS,
        "haloes": HALOES,
        "disc": DISC,
        "middle": MIDDLE,
        "narrowest": NARROWEST,
        "cloudMargin": CLOUD_MARGIN,
        "cloudOpacity": CLOUD_OPACITY,
    }


class _Stencil:
    """Shapes in pixels about an origin, drawn once and then stamped in any colour."""

    def __init__(self, left: float, top: float, right: float, bottom: float) -> None:
        self._corner = math.floor(left), math.floor(top)
        size = (math.ceil(right - left) + 1, math.ceil(bottom - top) + 1)
        self._fine = _FINE if max(size) < 3000 else 1
        self._mask = Image.new("L", (size[0] * self._fine, size[1] * self._fine))

    def _placed(self, points: Sequence[Point]) -> list[Point]:
        left, top = self._corner
        return [((x - left) * self._fine, (y - top) * self._fine) for x, y in points]

    def polygon(self, points: Sequence[Point]) -> None:
        ImageDraw.Draw(self._mask).polygon(self._placed(points), 255)

    def capsule(self, left: float, right: float, y: float, radius: float, ink: float = 1) -> None:
        box = self._placed([(left - radius, y - radius), (right + radius, y + radius)])
        draw, level = ImageDraw.Draw(self._mask), round(255 * ink)
        (x0, y0), (x1, y1) = box
        for start in (x0, x1 - (y1 - y0)):
            draw.ellipse((start, y0, start + y1 - y0, y1), level)
        if right > left:
            draw.rectangle((x0 + (y1 - y0) / 2, y0, x1 - (y1 - y0) / 2, y1), level)

    def stamp(
        self, picture: Image.Image, colour: Colour, at: Point = (0, 0), opacity: float = 1
    ) -> None:
        if self._fine > 1:
            self._mask, self._fine = self._mask.reduce(self._fine), 1
        if opacity > 0:
            mask = self._mask if opacity == 1 else self._mask.point(lambda v: round(v * opacity))
            corner = round(at[0]) + self._corner[0], round(at[1]) + self._corner[1]
            picture.paste(colour, corner, mask)


class SkyPainter:
    """Paints pictures of one size. `horizon` is the share of the height that is above ground."""

    def __init__(self, size: tuple[int, int], horizon: float = 0.8) -> None:
        self.size, self._horizon = size, round(size[1] * horizon)
        width, level = size[0], self._horizon
        unit = self._unit = min(level, NARROWEST * width)
        self._stars = _Stencil(0, 0, width, level)
        for x, y, radius in STARS:
            self._stars.capsule(x * width, x * width, y * level, radius * unit, 1 - 0.7 * y)
        disc = DISC * unit
        reach = HALOES[0][0] * disc
        self._sun, self._moon = (_Stencil(-reach, -reach, reach, reach) for _ in range(2))
        for radius, opacity in HALOES:
            self._sun.capsule(0, 0, 0, radius * disc, opacity)
            self._moon.capsule(0, 0, 0, radius * disc, opacity**0.5 / 7)
        self._moon.polygon([(x * disc, y * disc) for x, y in CRESCENT])
        self._clouds = [_cloud(scale * unit) for _, _, scale in CLOUDS]
        self._land = {n: _Stencil(0, level - 0.2 * unit, width, level) for n in (*HILLS, "trees")}
        for name, heights in HILLS.items():
            across = np.linspace(0, width, len(heights))
            ridge = [(x, level - h * unit) for x, h in zip(across, heights, strict=True)]
            self._land[name].polygon([*ridge, (width, level + 1), (0, level + 1)])
        for x, foot, tall in TREES:
            x, foot, tall = x * width, level - foot * unit, tall * unit
            self._land["trees"].polygon(
                [(x - 0.3 * tall, foot), (x, foot - tall), (x + 0.3 * tall, foot)]
            )

    def paint(self, hour: float) -> Image.Image:
        """A new RGB picture."""
        sky, (width, height), level = sky_at(hour), self.size, self._horizon
        down = np.arange(height) / max(level, 1)
        channels = zip(sky.top, sky.middle, sky.foot, strict=True)
        column = np.stack([np.interp(down, (0, MIDDLE, 1), each) for each in channels], -1)
        picture = Image.fromarray(np.rint(column[:, None]).astype(np.uint8))
        picture = picture.resize(self.size, Image.Resampling.NEAREST)
        self._stars.stamp(picture, (255, 255, 255), opacity=sky.night)
        margin = CLOUD_MARGIN * self._unit
        for stencil, (x, y, _) in zip(self._clouds, CLOUDS, strict=True):
            across = (x + hour / 24) % 1 * (width + 2 * margin) - margin
            stencil.stamp(picture, sky.cloud, (across, y * level), CLOUD_OPACITY)
        self._sun.stamp(picture, sky.sun, (sky.sun_at[0] * width, sky.sun_at[1] * level))
        self._moon.stamp(picture, sky.moon, (sky.moon_at[0] * width, sky.moon_at[1] * level))
        for name, stencil in self._land.items():
            stencil.stamp(picture, getattr(sky, name))
        picture.paste(sky.ground, (0, level, width, height))
        return picture


def _cloud(unit: float) -> _Stencil:
    stencil = _Stencil(-0.13 * unit, -0.08 * unit, 0.13 * unit, 0.03 * unit)
    for left, right, y, radius in PUFFS:
        stencil.capsule(left * unit, right * unit, y * unit, radius * unit)
    return stencil
