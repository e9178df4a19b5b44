"""The pictures of an output folder: the sheet of padded cells, and a GIF of each cycle."""

import io
import math
from collections.abc import Mapping, Sequence

import numpy as np
from PIL import Image, PngImagePlugin
from scipy import ndimage

from purrform.errors import LARGEST_SIDE, PurrformError
from purrform.export.gif import CLEAR, MOST_FPS, TICKS_A_SECOND, GifFrame, write_gif
from purrform.sprites.drawing import PAPER, encoded
from purrform.sprites.record import PADDING, Record, sheet_size
from purrform.sprites.sprites import CYCLES, POSES, Loop, Sprites

_EASY_SIDE = 4096  # pixels; phones load textures of this size
_FULL_CYCLE = 8  # frames in an ordinary cycle, for comparison

_SHORTEST = TICKS_A_SECOND // MOST_FPS  # ticks in a frame
_MOST_PASSES = 6  # times that a short loop is repeated in its GIF
_FOR_EVER = b"!\xff\x0bNETSCAPE2.0\x03\x01\0\0\0"  # the block without which a GIF plays once


def savings(sprites: Sprites, sheet: Image.Image, record: Record) -> tuple[str, ...]:
    """What sharing poses saves. PNG sizes are measured, with the same encoder and no texts."""
    count, texture = record.count, 4 * sheet.width * sheet.height
    if sprites.clips:
        return (f"The sheet is {sheet.width}x{sheet.height}, or {texture:,} bytes as a texture.",)
    if not sprites.is_twelve:
        return (
            f"Full cycles save nothing by sharing: their {count} cells take "
            f"{len(png(sheet)):,} bytes as PNG and {texture:,} bytes of texture memory.",
        )
    apart = 0
    for loop in sprites.loops.values():
        strip = record.model_copy(update={"count": len(loop.frames), "columns": len(loop.frames)})
        apart += len(png(sheet_image([sprites.images[n] for n in loop.frames], strip)))
    ours, cells = len(png(sheet)), sum(len(loop.frames) for loop in sprites.loops.values())
    full, each = _FULL_CYCLE * len(sprites.loops), 4 * math.prod(sheet_size(1, 1, record.cell))
    cycles = "four" if len(sprites.loops) == len(CYCLES) else len(sprites.loops)
    return (
        f"Against the same {cycles} cycles as separate PNG strips ({cells} cells, "
        f"{apart:,} bytes), the sheet ({count} cells, {ours:,} bytes) {_gain(ours, apart)}.",
        f"Against full cycles of {_FULL_CYCLE} frames each ({full} cells), it "
        f"{_gain(texture, full * each, ' of texture memory')}.",
    )


def layout(sprites: Sprites) -> Record:
    count, cell = len(sprites.images), sprites.cell
    # A row of twelve is a direction, and PNG packs like poses best when they are side by side.
    rows = (POSES, 6, 4) if sprites.is_twelve else ()
    liked = [n for n in rows if max(sheet_size(count, n, cell)) <= _EASY_SIDE]
    square = sorted(range(1, count + 1), key=lambda n: max(sheet_size(count, n, cell)))
    fitting = (n for n in liked + square if max(sheet_size(count, n, cell)) <= LARGEST_SIDE)
    if not (columns := next(fitting, 0)):
        raise PurrformError(
            f"{count} cells of {cell[0]}x{cell[1]} make a sheet over the limit of "
            f"{LARGEST_SIDE:,} pixels a side. Choose a smaller --cell."
        )
    try:
        return Record(
            name=sprites.name.encode(errors="replace").decode(),
            count=count,
            columns=columns,
            cell=cell,
            pivot=sprites.pivot,
            loops=dict(sprites.loops),
            heads=sprites.heads and tuple(np.round(sprites.heads, 1).tolist()),
            pixel_art=sprites.pixel_art,
            cues=sprites.has_cues,
            clips=sprites.clips,
        )
    except ValueError as error:
        raise PurrformError(
            "Sprites need a finite pivot, a head for every image or none, and loops whose frames "
            "last more than no time and less than ten minutes."
        ) from error


def sheet_image(images: Sequence[Image.Image], record: Record) -> Image.Image:
    sheet = Image.new("RGBA", record.size)
    for index, image in enumerate(images):
        left, top, _, _ = record.box(index)
        sheet.paste(_padded(image), (left - PADDING, top - PADDING))
    return sheet


def png(image: Image.Image, texts: Mapping[str, str] | None = None) -> bytes:
    info = PngImagePlugin.PngInfo()
    for key, text in (texts or {}).items():
        info.add_text(key, text, zip=len(text) > 100)
    return encoded(image, pnginfo=info)


def cycle_gif(sprites: Sprites, loop: Loop) -> bytes:
    """One loop as a GIF. It has no partial alpha, so all but pixel art is laid on paper."""
    width, height = sprites.cell
    strip = Image.new("RGBA", (width, height * len(loop.frames)))
    for n, frame in enumerate(loop.frames):
        strip.paste(sprites.images[frame], (0, n * height))
    flat = Image.alpha_composite(Image.new("RGBA", strip.size, PAPER), strip).convert("RGB")
    indexed = flat.quantize(CLEAR, dither=Image.Dither.NONE)  # one palette, so nothing flickers
    entries = np.array(indexed)
    if sprites.pixel_art:
        entries[np.asarray(strip)[..., 3] < 128] = CLEAR
    cells, colours = np.split(entries, len(loop.frames)), bytes(indexed.getpalette() or ())
    frames = (GifFrame(cells[n], colours, ticks) for n, ticks in _timing(loop))
    write_gif(file := io.BytesIO(), frames, transparent=sprites.pixel_art)
    return file.getvalue() if loop.repeats else file.getvalue().replace(_FOR_EVER, b"", 1)


def _padded(image: Image.Image) -> Image.Image:
    """Clear pixels near the drawing take its colour, so that filtering mixes in no dark fringe."""
    pixels = np.pad(np.asarray(image), ((PADDING, PADDING), (PADDING, PADDING), (0, 0)))
    clear = pixels[..., 3] == 0
    pixels[clear] = 0
    if not clear.all():
        away, nearest = ndimage.distance_transform_cdt(clear, return_indices=True)
        near = clear & (away <= PADDING)
        pixels[near, :3] = pixels[nearest[0][near], nearest[1][near], :3]
    return Image.fromarray(pixels)


def _gain(ours: int, theirs: int, of: str = "") -> str:
    verb = "saves" if ours <= theirs else "costs another"
    return f"{verb} {abs(theirs - ours):,} bytes{of} ({abs(theirs - ours) / theirs:.0%})"


def _timing(loop: Loop) -> list[tuple[int, int]]:
    """Each frame's index and its ticks. Start times are rounded, not delays, which keeps time.

    A very short loop is repeated until rounding its length changes its rate by under 2 %.
    """
    count = len(loop.frames)
    exact = count * loop.seconds * TICKS_A_SECOND
    near = (
        n for n in range(1, _MOST_PASSES) if math.isclose(round(n * exact), n * exact, rel_tol=0.02)
    )
    passes = next(near, _MOST_PASSES) if loop.repeats else 1
    total, count_all = max(round(passes * exact), _SHORTEST), passes * count
    shown = min(count_all, total // _SHORTEST)
    return [
        (n * count_all // shown % count, (n + 1) * total // shown - n * total // shown)
        for n in range(shown)
    ]
