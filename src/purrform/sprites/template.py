"""The labelled blank template for the twelve poses: writing it, and reading drawings from it."""

import math
import os
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from purrform.errors import PurrformError, located
from purrform.files.atomic import replacing
from purrform.sprites.drawing import CYCLE_COLOURS
from purrform.sprites.readers.pictures import SUFFIXES, Picture
from purrform.sprites.sprites import CYCLES, POSES

COLUMNS, ROWS = 4, 3
TILE = 360, 400  # the tiles are alike, so a layer saved without the template is still a grid
WINDOW = 20, 64, 340, 384  # the clear part of a tile
GROUND = 356  # the guide's top row in a tile
INSET = 3  # pixels of the window that are not read, since rescaling smears the frame into them
FRAME, INK, GUIDE = (235, 221, 200), (61, 47, 39), (150, 215, 245)
HINTS = (
    "Contact: left foot lands ahead",
    "Landing on the left foot",
    "Bent over, breathing in",
    "Recoil on the left foot",
    "Lying down, breathing in",
    "In the air, off the left foot",
    "Contact: right foot lands ahead",
    "Landing on the right foot",
    "Bent over, breathing out",
    "Recoil on the right foot",
    "Lying down, breathing out",
    "In the air, off the right foot",
)


def template_image() -> Image.Image:
    """Twelve clear boxes, each with its number, its cycles, a hint and a ground line."""
    image = Image.new("RGBA", (COLUMNS * TILE[0], ROWS * TILE[1]), FRAME)
    draw = ImageDraw.Draw(image)
    large, medium, small = (ImageFont.load_default(size) for size in (26, 19, 15))
    left, top, right, bottom = WINDOW
    for pose in range(POSES):
        x, y = _corner(pose)
        names = [name for name, cycle in CYCLES.items() if pose in cycle]
        draw.rectangle((x + left, y + top, x + right - 1, y + bottom - 1), (255, 255, 255, 0))
        draw.rectangle((x + left, y + GROUND, x + right - 1, y + GROUND + 1), GUIDE)
        for half, name in enumerate((names[0], names[-1])):
            chip = x + left, y + 12, x + left + 47, y + 55
            corners = (not half, bool(half), bool(half), not half)
            side = (chip[0] + 24 * half, chip[1], chip[2] - 24 * (1 - half), chip[3])
            draw.rounded_rectangle(side, 9, CYCLE_COLOURS[name], corners=corners)
        draw.text((x + left + 24, y + 34), str(pose), "white", large, "mm")
        draw.text((x + left + 58, y + 31), " and ".join(names).capitalize(), INK, medium, "ls")
        draw.text((x + left + 58, y + 51), HINTS[pose], INK, small, "ls")
        draw.text((x + right - 20, y + 31), "facing", INK, small, "rs")
        draw.polygon([(x + right - 13, y + 20), (x + right, y + 26), (x + right - 13, y + 32)], INK)
    return image


def write_template(path: str | os.PathLike[str]) -> Path:
    """Write the blank to a .png, or as template.png in a folder. Returns the file."""
    path, image = Path(path), template_image()
    if path.suffix.lower() in {*SUFFIXES, ".pdf"} - {".png"}:
        raise PurrformError(f"Cannot write {path}: the template is a PNG. Name a .png or a folder.")
    if path.suffix.lower() != ".png":
        with suppress(OSError):  # writing the file says what is wrong
            path.mkdir(parents=True, exist_ok=True)
        path /= "template.png"
    with replacing(path) as draft:
        with located(f"Cannot write {path}"):
            if path.exists() and Picture.at(path).decode().tobytes() != image.tobytes():
                raise PurrformError("it may have been drawn on. Choose another name.")
        image.save(draft)
    return path


def is_template(image: Image.Image) -> bool:
    """Whether it has the template's frame and numbers, at any size."""
    if abs(image.width * ROWS * TILE[1] / (image.height * COLUMNS * TILE[0]) - 1) > 0.03:
        return False
    size = COLUMNS * TILE[0] // 8, ROWS * TILE[1] // 8
    ours, theirs = (
        np.asarray(each.resize(size, Image.Resampling.BOX), int)
        for each in (template_image(), image)
    )
    alike = np.abs(ours - theirs).max(axis=2) < 40
    frame = ours[..., 3] == 255
    chips = frame & (ours[..., :3].min(axis=2) < 90)
    return bool(alike[frame].mean() > 0.7 and alike[chips].mean() > 0.7)


def template_cells(image: Image.Image) -> list[Image.Image]:
    """What is in each box, without the guide."""
    across, down = image.width / (COLUMNS * TILE[0]), image.height / (ROWS * TILE[1])
    left, top, right, bottom = WINDOW
    inset = math.ceil(max(INSET * across, INSET))
    width = max(int((right - left) * across) - 2 * inset, 1)
    height = max(int((bottom - top) * down) - 2 * inset, 1)
    cells = []
    for pose in range(POSES):
        x, y = _corner(pose)
        first, upper = round((x + left) * across) + inset, round((y + top) * down) + inset
        cell = image.crop((first, upper, first + width, upper + height))
        cells.append(_without_guide(cell, (y + GROUND + 1) * down - upper, 3 + 4 * max(down, 1)))
    return cells


def _corner(pose: int) -> tuple[int, int]:
    return pose % COLUMNS * TILE[0], pose // COLUMNS * TILE[1]


def _without_guide(cell: Image.Image, row: float, reach: float) -> Image.Image:
    """Near the guide, any blend of its colour with the ground that it lies on becomes ground."""
    pixels = np.array(cell)
    ground = np.median(pixels[[0, -1]].reshape(-1, 4), axis=0)
    band = pixels[max(round(row - reach), 0) : round(row + reach)]
    clear = ground[3] < 128
    base = np.full(3, 255.0) if clear else ground[:3]
    alpha = band[..., 3:] / 255
    offset, line = (band[..., :3] - base) * alpha, np.subtract(GUIDE, base)
    share = (offset @ line / max(line @ line, 1)).clip(-0.2, 1.2)
    guide = np.abs(offset - share[..., None] * line).max(axis=2) < 26
    # JPEG changes a thin line's hue, so also take what each row is at its ends, if that is pale.
    usual = np.median(offset[:, np.r_[:8, -8:0] % cell.width], axis=1, keepdims=True)
    guide |= (np.abs(offset - usual).max(axis=2) < 26) & (usual.min(axis=2) > line.min() - 26)
    if clear:
        guide &= (share > 0.25 * alpha[..., 0]) | (band[..., 3] < 64)  # white paint stays
    band[guide] = ground
    return Image.fromarray(pixels)
