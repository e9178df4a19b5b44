"""Cartoon cues: motion curves on the run, droplets when tired, and rising letters in sleep.

Two poses alone only alternate. A cue that is born, travels and ends gives their loop a direction.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from PIL import Image

from purrform.geometry.arrays import Bools, Floats
from purrform.sprites.drawing import data_url, encoded, rasterised
from purrform.sprites.small_cues import INK, LETTER, SMALL, WATER, Pixels, small_cues
from purrform.sprites.sprites import SHARED, Loop, Sprites

_THINNEST = 0.7  # pixels of outline

# To fit a cell whose size was chosen, cues are first tucked over the body, and then shrunk.
_FITS = ((1, 0), (1, 0.5), (0.9, 0.5), (0.9, 1), (0.8, 1), (0.7, 1), (0.6, 1))
_COMPASS = ("", "ne", "n", "nw", "w", "sw", "s", "se")
_PROBE = 160  # pixels a side at which a silhouette is measured


@dataclass(frozen=True, eq=False)
class Mark:
    svg: str
    corners: Floats  # (2, 2): the least and greatest x and y that it touches

    def moved(self, by: Floats) -> "Mark":
        return Mark(f'<g transform="translate({_xy(by)})">{self.svg}</g>', self.corners + by)


@dataclass(frozen=True)
class _Figure:
    """One frame, as its cues see it. Lengths are pixels, and y runs down."""

    body: Floats  # (points, 2), a sample of the silhouette
    head: Floats
    facing: Floats  # a unit vector
    size: float  # of the whole character

    def edge(self, start: Floats, way: Floats, band: float) -> float:
        """How far the silhouette reaches along a ray of some half-width."""
        arms = self.body - start
        near = abs(arms @ (way[1], -way[0])) < band
        return float((arms[near] @ way).max(initial=0.0))


def with_cues(sprites: Sprites) -> Sprites:
    """Draw the cues into the poses. The cell grows only if they would not fit."""
    if sprites.has_cues:
        return sprites
    cues: dict[int, list[Mark]] = {}
    size = math.sqrt(np.prod(np.ptp(_silhouette(sprites.images[0]), axis=0) + 1))
    facing = _facing(sprites)
    for name, loop in sprites.loops.items():
        activity, _, compass = name.partition("_")
        if activity in _CUES:
            turn = _COMPASS.index(compass) * math.pi / 4 if compass in _COMPASS else 0.0
            way = np.array([facing * math.cos(turn), -0.5 * math.sin(turn)])
            cues |= _fitted(sprites, activity, loop, way / np.hypot(*way), size)

    low, high = _bounds([mark for frame in cues.values() for mark in frame])
    before = np.ceil(np.maximum(1 - low, 0)).astype(int)
    after = np.ceil(np.maximum(high + 1 - sprites.cell, 0)).astype(int)
    (left, top), (width, height) = before.tolist(), (before + sprites.cell + after).tolist()
    images = []
    for index, image in enumerate(sprites.images):
        cell = Image.new("RGBA", (width, height))
        cell.paste(image, (left, top))
        if cues.get(index):
            drawn = _paint(cues[index], (left, top, width, height), crisp=sprites.pixel_art)
            cell = Image.alpha_composite(drawn, cell)
        images.append(cell)
    heads = sprites.heads and tuple((x + left, y + top, r) for x, y, r in sprites.heads)
    pivot = sprites.pivot[0] + left, sprites.pivot[1] + top
    return replace(sprites, images=tuple(images), pivot=pivot, heads=heads, has_cues=True)


def curve(start: Floats, end: Floats, bow: Floats, width: float) -> Mark:
    """A crescent, drawn out towards `bow`."""
    along = end - start
    swell = width * np.array([-along[1], along[0]]) / np.hypot(*along)
    middle = start + 0.5 * along + bow
    path = f"M{_xy(start)}Q{_xy(middle + swell)} {_xy(end)}Q{_xy(middle - swell)} {_xy(start)}z"
    line = max(0.22 * width, _THINNEST)
    points = np.array([start, end, middle - (bow - swell) / 2, middle - (bow + swell) / 2])
    return Mark(_outlined(path, "#fff", line), _around(points, line))


def _xy(point: Floats) -> str:
    return f"{point[0]:.2f} {point[1]:.2f}"


def _silhouette(image: Image.Image) -> Floats:
    stride = math.ceil(max(image.size) / _PROBE)
    alpha = np.asarray(image.getchannel("A").reduce(stride))
    solid: Bools = alpha >= alpha.max() / 2
    return np.asarray((np.argwhere(solid)[:, ::-1] + 0.5) * stride)


def _facing(sprites: Sprites) -> int:
    """1 for right. A drawing whose runner clearly leans to the left faces that way."""
    if sprites.heads:
        return 1
    leans = []
    for frame in sprites.loops["run"].frames:
        x, y = _silhouette(sprites.images[frame]).T
        upper = y <= np.median(y)
        leans.append((x[upper].mean() - x.mean()) / (np.ptp(y) + 1))
    return -1 if np.mean(leans) < -0.015 else 1


def _curves(figure: _Figure, phase: float, shrink: float, tuck: float) -> Iterator[Mark]:
    """Motion curves, which start bold behind the runner as it pushes off, then spread and thin."""
    if not phase:
        return
    unit, back = figure.size * shrink, -figure.facing
    across = np.array([back[1], -back[0]]) * (1 if back[0] <= 0 else -1)
    middle = figure.body.mean(axis=0) + 0.08 * unit * across
    arms = figure.body - middle
    # They pass behind a cape or a tail, which would otherwise push them about from pose to pose.
    rear = np.percentile(arms @ back, 93 - 8 * tuck)
    for number, height in enumerate((0.27, 0.17)):
        gap = 0.075 + 0.16 * (phase - 0.3) + number * (0.11 + 0.03 * phase)
        centre, half = middle + (rear + gap * unit) * back, height * unit * (0.8 + 0.4 * phase)
        width = 0.052 * unit * math.sqrt(math.sin(math.pi * phase)) * (1.45 - 1.25 * phase)
        yield curve(centre - half * across, centre + half * across, 0.6 * half * back, width)


def _droplets(figure: _Figure, phase: float, shrink: float, tuck: float) -> Iterator[Mark]:
    """Drops of sweat, which spring from the head, swell, and begin to fall."""
    unit, flown = figure.size * shrink, 0.1 + 1.5 * phase * (1 - 0.35 * phase)
    side = 1 if figure.facing[0] >= 0 else -1
    for angle in np.array([-0.75, 0.1, 0.95]) - tuck * np.array([0.45, 0.6, 0.75]):
        way = np.array([side * math.sin(angle), -math.cos(angle)])
        start = (
            figure.head + min(figure.edge(figure.head, way, 0.04 * unit), 0.5 * figure.size) * way
        )
        fall = np.array([0.5 * way[0], 0.45])
        at = start + unit * (0.11 + 0.2 * flown) * way + 0.12 * unit * flown**2 * fall
        yield _droplet(at, way + 1.1 * flown * fall, unit * (0.04 + 0.022 * flown))


def _letters(figure: _Figure, phase: float, shrink: float, tuck: float) -> Iterator[Mark]:
    """A sleeper's Zs, which grow as they rise. One more appears as the breath goes on."""
    unit, up = figure.size * shrink, np.array([0.0, -1.0])
    side = 1 if figure.head[0] <= figure.body[:, 0].mean() + 0.05 * unit else -1  # over the body
    start = figure.head + min(figure.edge(figure.head, up, 0.12 * unit), 0.5 * figure.size) * up
    for risen in 0.42 * (np.arange(3) + phase):
        if risen <= min(0.45 + 1.3 * phase, 1.1):
            aside, rise = (0.4 + 0.25 * tuck) * risen**1.15, (0.48 - 0.3 * tuck) * risen
            drift = np.array([side * (0.03 + aside), -0.11 - rise])
            height = unit * (0.1 + 0.12 * risen)
            yield _letter(start + unit * drift, height, 0.22 * math.cos(7.5 * risen + 2))


_CUES: dict[str, Callable[[_Figure, float, float, float], Iterator[Mark]]] = {
    "run": _curves,
    "tired": _droplets,
    "sleep": _letters,
}


def _outlined(path: str, fill: str, line: float) -> str:
    stroke = f'stroke="{INK}" stroke-width="{2 * line:.3f}" paint-order="stroke"'
    return f'<path d="{path}" fill="{fill}" {stroke}/>'


def _around(points: Floats, margin: float) -> Floats:
    return np.array([points.min(axis=0) - margin, points.max(axis=0) + margin])


def _droplet(at: Floats, heading: Floats, radius: float) -> Mark:
    """A drop that flies round end first."""
    line, turn = max(0.27 * radius, _THINNEST) / radius, math.degrees(math.atan2(*heading[::-1]))
    body = _outlined("M-2.3 0C-1.3-.3-.8-1 0-1A1 1 0 0 1 0 1C-.8 1-1.3.3-2.3 0z", WATER, line)
    gleam = '<circle cx=".2" cy="-.3" r=".3" fill="#fff"/>'
    tail = at - 2.3 * radius * heading / np.hypot(*heading)
    points = np.array([at - radius, at + radius, tail])
    return Mark(_placed(body + gleam, at, turn, radius), _around(points, line * radius))


def _placed(shape: str, at: Floats, degrees: float, scale: float) -> str:
    return (
        f'<g transform="translate({_xy(at)}) rotate({degrees:.1f}) scale({scale:.3f})">{shape}</g>'
    )


def _letter(at: Floats, height: float, tilt: float) -> Mark:
    """A Z, turned by some radians."""
    z, line = 'd="M-.36-.39H.36L-.36.39H.38" fill="none"', max(0.09, _THINNEST / height)
    strokes = ((INK, 0.24 + 2 * line), (LETTER, 0.24))
    shape = "".join(f'<path {z} stroke="{ink}" stroke-width="{w:.3f}"/>' for ink, w in strokes)
    return Mark(
        _placed(shape, at, math.degrees(tilt), height), _around(at[None], (0.6 + line) * height)
    )


def _pasted(pixels: Pixels, corner: Floats) -> Mark:
    (height, width, _), url = pixels.shape, data_url(encoded(Image.fromarray(pixels)))
    svg = f'<image width="{width}" height="{height}" image-rendering="optimizeSpeed" href="{url}"/>'
    return Mark(svg, np.array([(0.0, 0.0), (width, height)])).moved(corner)


def _fitted(
    sprites: Sprites, activity: str, loop: Loop, facing: Floats, size: float
) -> dict[int, list[Mark]]:
    """A loop's cues, as large as its cell allows. Drawings keep theirs whole, and grow instead."""
    bodies = [_silhouette(sprites.images[frame]) for frame in loop.frames]
    if sprites.heads:
        head = np.mean([sprites.heads[frame][:2] for frame in loop.frames], axis=0)
    else:
        lean = facing[0] * (0.6 if activity == "tired" else 0.0)
        head = np.mean([b[(b @ (lean, -1)).argmax()] for b in bodies], axis=0)
        head = head + 0.2 * size * np.array([-lean, 1.0])
    count, phases = len(loop.frames), []
    for index in range(count):
        # With twelve poses the curves pulse twice a stride, and are gone at each shared pose.
        is_shared_run = activity == "run" and sprites.is_twelve
        phases.append((index - SHARED[0] // 2) % 3 / 3 if is_shared_run else index / count)

    if size < SMALL:
        draw = partial(small_cues, head=head, facing=facing, size=size, may_grow=not sprites.heads)
        return {
            frame: [_pasted(*cue) for cue in draw(activity, phase, sprites.images[frame])]
            for frame, phase in zip(loop.frames, phases, strict=True)
        }
    for fit in _FITS[: None if sprites.heads else 1]:
        cues = {
            frame: list(_CUES[activity](_Figure(body, head, facing, size), phase, *fit))
            for frame, body, phase in zip(loop.frames, bodies, phases, strict=True)
        }
        if all(_is_inside(mark, sprites.cell) for frame in cues.values() for mark in frame):
            break
    if sprites.heads:
        return {frame: [_nudged(m, sprites.cell) for m in own] for frame, own in cues.items()}
    return cues


def _is_inside(mark: Mark, cell: tuple[int, int]) -> bool:
    return bool(((mark.corners >= 1) & (mark.corners <= np.subtract(cell, 1))).all())


def _nudged(mark: Mark, cell: tuple[int, int]) -> Mark:
    low, high = mark.corners
    return mark.moved(np.maximum(1.01 - low, 0) - np.maximum(high + 1.01 - cell, 0))


def _bounds(cues: list[Mark]) -> tuple[Floats, Floats]:
    corners = np.concatenate([np.ones((1, 2)), *(mark.corners for mark in cues)])
    return corners.min(axis=0), corners.max(axis=0)


def _paint(cues: list[Mark], box: tuple[int, int, int, int], *, crisp: bool) -> Image.Image:
    left, top, width, height = box
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="{-left} {-top} {width} {height}" stroke-linejoin="round" '
        f'stroke-linecap="round" shape-rendering="{"crispEdges" if crisp else "auto"}">'
        f"{''.join(mark.svg for mark in cues)}</svg>"
    )
    return rasterised(svg, skip_system_fonts=True)
