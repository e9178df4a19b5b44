"""An SVG for teaching: the twelve poses as a group, and each cycle as one of its cosets."""

import math
import re
from html import escape

from PIL import Image

from purrform.errors import PurrformError
from purrform.sprites.drawing import (
    CYCLE_COLOURS,
    INK,
    PAPER,
    SOFT_INK,
    box_round,
    data_url,
    encoded,
)
from purrform.sprites.sprites import CYCLES, POSES, SHARED, Cycle, Sprites

_WIDTH, _HEIGHT = 1500, 900
_CENTRE = (430, 490)
_DOTS, _FIGURES, _BOX = 205, 322, 136  # the radii of two rings, and the size of a pose on one
_COLUMN, _ROW, _PITCH = 860, 188, 101
_LARGEST = 320  # pixels a side of an embedded pose
# Each cycle has its own, so that colour is not all that tells them apart.
_DASHES = {"walk": "none", "run": "14 6", "tired": "2 8", "sleep": "12 7 1 7"}
_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def diagram_svg(sprites: Sprites) -> str:
    """A self-contained picture, drawn with these poses."""
    if not sprites.is_twelve:
        raise PurrformError("The diagram needs twelve poses, not full cycles. Leave out --frames.")
    title = f"{_NOT_XML.sub('', sprites.name)[:40]}: four cycles from twelve poses"
    group = "The poses are the group G = Z/12Z: whole numbers, added mod 12."
    shared = " and ".join(map(str, SHARED))
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" '
        'font-family="system-ui, Segoe UI, DejaVu Sans, sans-serif" stroke-linecap="round">',
        f"<title>{escape(title)}</title><defs>{_symbols(sprites)}</defs>",
        f'<rect width="{_WIDTH}" height="{_HEIGHT}" rx="24" fill="{PAPER}"/>',
        _text(40, 56, title[0].upper() + title[1:], 30, bold=True),
        _text(40, 88, group, 18, SOFT_INK),
        *_wheel(),
        *(part for row, name in enumerate(CYCLES) for part in _row(name, 125 + row * _ROW)),
        _text(_COLUMN, 880, f"Walk and run meet at {shared}, so there the step may change.", 18),
        "</svg>",
    ]
    return "\n".join(parts) + "\n"


def _symbols(sprites: Sprites) -> str:
    """Each pose once, cut to the box that holds them all."""
    images = sprites.images[:POSES]
    box = box_round(image.getbbox() or (0, 0, *image.size) for image in images)
    style = ' style="image-rendering:pixelated"' * sprites.pixel_art
    symbols = []
    for pose, whole in enumerate(images):
        image = whole.crop(box)
        image.thumbnail((_LARGEST, _LARGEST), Image.Resampling.LANCZOS)
        symbols.append(
            f'<symbol id="pose{pose}" viewBox="0 0 {image.width} {image.height}"><image{style} '
            f'width="{image.width}" height="{image.height}" href="{data_url(encoded(image))}"/>'
            "</symbol>"
        )
    return "".join(symbols)


def _wheel() -> list[str]:
    x, y = _CENTRE
    parts = [f'<circle cx="{x}" cy="{y}" r="{_DOTS}" fill="#f6ecdd"/>']
    for name, cycle in CYCLES.items():
        parts += [_arrow(name, pose, (pose + cycle.step) % POSES) for pose in cycle.poses]
    for pose in range(POSES):
        parts += [_figure(pose, *_at(pose, _FIGURES), _BOX), _badge(pose, *_at(pose, _DOTS), 19)]
    return parts


def _arrow(name: str, first: int, second: int) -> str:
    """Between two dots. Those that go straight across keep to one side, to leave room to return."""
    (x0, y0), (x1, y1) = _at(first, _DOTS), _at(second, _DOTS)
    length, turn = math.dist((x0, y0), (x1, y1)), math.degrees(math.atan2(y1 - y0, x1 - x0))
    aside, tip = -7 * (2 * CYCLES[name].step == POSES), length - 25
    colour, dashes = CYCLE_COLOURS[name], _DASHES[name]
    return (
        f'<g transform="translate({x0:.1f} {y0:.1f}) rotate({turn:.1f}) translate(0 {aside})">'
        f'<path d="M26 0H{tip - 12:.1f}" stroke="{colour}" stroke-width="3.5" '
        f'stroke-dasharray="{dashes}"/><path d="M{tip:.1f} 0l-16 -7v14z" fill="{colour}"/></g>'
    )


def _row(name: str, top: int) -> list[str]:
    cycle, colour, dashes = CYCLES[name], CYCLE_COLOURS[name], _DASHES[name]
    subgroup = _braces(Cycle(0, cycle.step))
    law = f"the subgroup {subgroup}" if 0 in cycle else f"the coset {cycle.start} + {subgroup}"
    parts = [
        _text(_COLUMN, top, f"{name.capitalize()}: add {cycle.step}", 21, colour, bold=True),
        _text(_COLUMN + 185, top, law, 17, SOFT_INK),
        f'<path d="M{_COLUMN} {top + 140}h{len(cycle.poses) * _PITCH}" stroke="{colour}" '
        f'stroke-width="3" stroke-dasharray="{dashes}"/>',
    ]
    for place, pose in enumerate(cycle.poses):
        x = _COLUMN + (place + 0.5) * _PITCH
        parts += [_figure(pose, x, top + 65, _PITCH + 4), _badge(pose, x, top + 140, 15)]
    return parts


def _badge(pose: int, x: float, y: float, radius: int) -> str:
    """A shared pose has a ring in the colour of its second cycle."""
    own, *others = (CYCLE_COLOURS[name] for name, cycle in CYCLES.items() if pose in cycle)
    rings = [(radius + 6, colour) for colour in others] + [(radius + 2, PAPER), (radius, own)]
    discs = (f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{r}" fill="{fill}"/>' for r, fill in rings)
    number = _text(x, y + 0.36 * radius, str(pose), radius, "#fff", bold=True, anchor="middle")
    return "".join(discs) + number


def _figure(pose: int, x: float, y: float, size: float) -> str:
    corner = f'x="{x - size / 2:.1f}" y="{y - size / 2:.1f}"'
    return f'<use href="#pose{pose}" {corner} width="{size}" height="{size}"/>'


def _text(
    x: float,
    y: float,
    words: str,
    size: int,
    colour: str = INK,
    *,
    bold: bool = False,
    anchor: str = "start",
) -> str:
    style = f'font-size="{size}" font-weight="{700 if bold else 400}" text-anchor="{anchor}"'
    return f'<text x="{x:.1f}" y="{y:.1f}" fill="{colour}" {style}>{escape(words)}</text>'


def _at(pose: int, radius: float) -> tuple[float, float]:
    """A pose's place on the clock face, at some radius."""
    angle = math.tau * pose / POSES
    return _CENTRE[0] + radius * math.sin(angle), _CENTRE[1] - radius * math.cos(angle)


def _braces(cycle: Cycle) -> str:
    return "{" + ", ".join(map(str, cycle.poses)) + "}"
