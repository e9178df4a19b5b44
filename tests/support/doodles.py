"""Twelve small drawings that can be told apart by colour, and ways to save them."""

import numpy as np
from PIL import Image, ImageDraw

from purrform.sprites.sprites import Sprites, twelve_loops

SIZE = 40, 48
GROUND = 44
AIRBORNE, LIFT = 7, 6
COLOURS = [(r, g, b) for r in (30, 210) for g in (30, 120) for b in (20, 110, 200)]


def doodle(pose, scale=1):
    """A body with a white eye. Sleepers lie down, and one runner is in the air."""
    image = Image.new("RGBA", SIZE)
    draw = ImageDraw.Draw(image)
    foot = GROUND - 1 - LIFT * (pose == AIRBORNE)
    left, top, right = (6, foot - 15, 33) if pose in (4, 10) else (12, foot - 31, 27)
    draw.rounded_rectangle((left, top, right, foot), 3, COLOURS[pose])
    draw.rectangle((right - 7, top + 3, right - 4, top + 6), "white")
    return image.resize((SIZE[0] * scale, SIZE[1] * scale), Image.Resampling.NEAREST)


def doodles(scale=1):
    return [doodle(pose, scale) for pose in range(12)]


def doodled(**changes):
    plain = {"name": "doodle", "images": tuple(doodles()), "pivot": (20, GROUND)}
    return Sprites(**{**plain, "loops": twelve_loops(), **changes})


def on_paper(image, colour="white"):
    return Image.alpha_composite(Image.new("RGBA", image.size, colour), image).convert("RGB")


def saved(folder, name="{n:02}.png", first=0, images=None):
    folder.mkdir(parents=True, exist_ok=True)
    for n, image in enumerate(images or doodles(), first):
        image.save(folder / name.format(n=n, back=20 - n))
    return folder


def gridded(images, columns, gap=0, margin=0):
    (width, height), rows = images[0].size, -(-len(images) // columns)
    spare = 2 * margin - gap
    sheet = Image.new("RGBA", (columns * (width + gap) + spare, rows * (height + gap) + spare))
    for n, image in enumerate(images):
        row, column = divmod(n, columns)
        sheet.paste(image, (margin + column * (width + gap), margin + row * (height + gap)))
    return sheet


def pose_of(colour):
    return int(np.abs(np.subtract(COLOURS, colour[:3])).sum(axis=1).argmin())


def which(images):
    """The pose that each image shows."""
    return [pose_of(np.median(a[a[..., 3] > 200], axis=0)) for a in map(np.asarray, images)]


def seen(image):
    """Its pixels, without the colours that hide under clear ones."""
    pixels = np.array(image.convert("RGBA"))
    return (pixels * (pixels[..., 3:] > 0)).tobytes()
