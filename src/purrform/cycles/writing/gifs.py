"""A looping GIF of one cycle."""

import math
from typing import Any

import numpy as np
from PIL import GifImagePlugin, Image

from purrform.cycles.sprites import Loop, Sprites

PAPER = (255, 250, 242, 255)
TICKS_A_SECOND = 100
SHORTEST = 2  # ticks; browsers show a frame of one tick for ten
CLEAR = 255  # the transparent index
WIPE = 2  # the disposal method that clears a frame before the next
MOST_PASSES = 6


def cycle_gif(sprites: Sprites, loop: Loop) -> bytes:
    """A GIF has no partial alpha, so smooth edges are laid on paper. Pixel art stays clear."""
    width, height = sprites.cell
    strip = Image.new("RGBA", (width, height * len(loop.frames)))
    for n, frame in enumerate(loop.frames):
        strip.paste(sprites.images[frame], (0, n * height))
    flat = Image.alpha_composite(Image.new("RGBA", strip.size, PAPER), strip).convert("RGB")
    indexed = flat.quantize(CLEAR, dither=Image.Dither.NONE)  # one palette, so nothing flickers
    entries = np.array(indexed)
    options: dict[str, Any] = {"disposal": WIPE, "transparency": CLEAR} if sprites.pixel_art else {}
    if sprites.pixel_art:
        entries[np.asarray(strip)[..., 3] < 128] = CLEAR
    frames = [Image.fromarray(each) for each in np.split(entries, len(loop.frames))]
    first = frames[0].copy()
    first.putpalette(bytes(indexed.getpalette() or ()).ljust(3 * 256, b"\0"))
    # Frames are written one by one, because Pillow's own writer would merge those that are alike.
    parts = list(GifImagePlugin.getheader(first, info={"loop": 0})[0])
    for n, ticks in _timing(len(frames), loop.seconds):
        parts += GifImagePlugin.getdata(frames[n], duration=10 * ticks, **options)
    return b"".join([*parts, b";"])


def _timing(count: int, seconds: float) -> list[tuple[int, int]]:
    """Frames and their ticks. Times are rounded, not delays, and a very short loop is repeated
    until rounding its length changes its rate by under 2 %."""
    exact = count * seconds * TICKS_A_SECOND
    passes = next(
        (
            n
            for n in range(1, MOST_PASSES)
            if math.isclose(round(n * exact), n * exact, rel_tol=0.02)
        ),
        MOST_PASSES,
    )
    total, count_all = max(round(passes * exact), SHORTEST), passes * count
    shown = min(count_all, total // SHORTEST)
    return [
        (n * count_all // shown % count, (n + 1) * total // shown - n * total // shown)
        for n in range(shown)
    ]
