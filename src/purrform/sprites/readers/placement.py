"""Turn drawings into sprites: cut out their backgrounds, and set them on one ground line."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from purrform.errors import PurrformError
from purrform.sprites.drawing import Point
from purrform.sprites.sprites import Loop, Sprites, twelve_loops

NEAR = 16  # of 255: a colour this close to the paper's is paper
_SHADED = 48  # how far light may vary across a photographed page
_RIPPLE = 48
_PALE = 170  # in every channel: a colour that is paper, even in a single drawing
_FEW_COLOURS = 64  # so few that edges cannot have been smoothed
_SPECK = 2e-5  # of the page's area
CUT_NOTE = "The background was cut away from the edges inwards. Save with transparency to choose."

_SMALL = 128  # pixels a side; hard-edged drawings above it are pixel art only if they are blocky
_FEET = 0.15  # of a figure's height
_RUN_STRIDE = 1.8  # in walking strides


def placed(
    name: str,
    images: Sequence[Image.Image],
    *,
    loops: Mapping[str, Loop] | None = None,
    pivot: Point | None = None,
    canvas: tuple[int, int] | None = None,
    notes: Sequence[str] = (),
    clips: tuple[str, ...] = (),
) -> Sprites:
    """Drawings on the usual canvas keep their places in it. Any others are stood on its ground."""
    loops = loops or twelve_loops()
    usual, count = Counter(image.size for image in images).most_common(1)[0]
    canvas = canvas or (usual if 2 * count > len(images) else None)
    if pivot is None:
        kept = [images[n] for n in loops["walk"].frames if images[n].size == canvas]
        feet = [_footing(i) for i in kept or [i for i in images if i.size == canvas]] or [(0, 0)]
        pivot = round(sum(x for x, _ in feet) / len(feet)), max(y for _, y in feet)
    if any(image.size != canvas for image in images):
        images, pivot = _on_one_ground(images, canvas, pivot)
        notes = [*notes, "The drawings differ in size, so they were set on one ground line."]
    crisp = is_pixel_art(images)
    if crisp:
        notes = [*notes, "The drawings are pixel art, so they are never smoothed."]
    sprites = Sprites(
        name, tuple(images), pivot, loops, pixel_art=crisp, notes=tuple(notes), clips=clips
    )
    return sprites if clips else _with_speeds(sprites)


def cut_out_all(images: Sequence[Image.Image]) -> tuple[list[Image.Image], tuple[str, ...]]:
    """Cut out some drawings, with notes. A strong colour is background only if all have it."""
    colours = [_paper_colour(image) for image in images]
    found = [colour for colour in colours if colour is not None]
    shared = len(found) == len(images) and np.ptp(found, axis=0).max() <= _SHADED
    cut = [
        cut_out(image) if colour is not None and (shared or colour.min() >= _PALE) else image
        for image, colour in zip(images, colours, strict=True)
    ]
    changed = any(new is not old for new, old in zip(cut, images, strict=True))
    return cut, (CUT_NOTE,) if changed else ()


def cut_out(image: Image.Image) -> Image.Image:
    """Make the paper transparent. Returns the same image if it has no paper."""
    colour = _paper_colour(image)
    if colour is None:
        return image
    pixels = np.array(image)
    crisp = image.getcolors(_FEW_COLOURS) is not None
    paper = _lighting(pixels, colour)
    distance = np.zeros(pixels.shape[:2], np.float32)
    for channel, plane in enumerate(paper):
        np.maximum(distance, np.abs(pixels[..., channel] - plane), out=distance)
    grain = float(np.median(_border(distance)))
    regions, count = ndimage.label(distance <= NEAR + 3 * grain)
    reached = np.zeros(count + 1, bool)
    reached[_border(regions)] = True
    reached[0] = False
    outside = reached[regions]
    if outside.all() and colour.min() < _PALE:
        return image  # a block of colour is the drawing itself
    if not crisp:
        # JPEG leaves faint ripples round a drawing, which are thinner than any pale fill.
        broad = ndimage.maximum_filter(ndimage.minimum_filter(~outside, 5), 5)
        outside |= (
            ~broad & (distance < _RIPPLE) & (ndimage.maximum_filter(distance, 17) > 2 * _RIPPLE)
        )
        marks, _ = ndimage.label(~outside, np.ones((3, 3)))
        outside |= (np.bincount(marks.ravel()) < max(_SPECK * marks.size, 3))[marks]
        # A smoothed edge is ink mixed with paper: unmix it, or it would be a pale fringe.
        rim = ndimage.binary_dilation(outside, np.ones((3, 3), bool)) & ~outside
        cover = distance[rim] / ndimage.maximum_filter(distance, 5)[rim].clip(1)
        for channel, plane in enumerate(paper):
            under = np.broadcast_to(plane, rim.shape)[rim]
            ink = under + (pixels[rim, channel] - under) / cover.clip(0.05)
            pixels[rim, channel] = ink.clip(0, 255).round()
        pixels[rim, 3] = (cover * 255).round()
    pixels[outside] = 0
    return Image.fromarray(pixels)


def outline(image: Image.Image) -> tuple[int, int, int, int] | None:
    """The box round a drawing, leaving out a faint glow or shadow if there is anything firmer."""
    alpha = image.getchannel("A")
    return alpha.point(lambda value: value // 64).getbbox() or alpha.getbbox()


def require_drawn(images: Sequence[Image.Image], labels: Sequence[str] | None = None) -> None:
    blank = [labels[n] if labels else str(n) for n, i in enumerate(images) if not outline(i)]
    if len(blank) == len(images):
        raise PurrformError("nothing is drawn in it. Draw the twelve poses, and save it again.")
    if blank:
        which = f"Pose {blank[0]} is" if len(blank) == 1 else f"Poses {', '.join(blank)} are"
        raise PurrformError(f"{which} blank. Every pose needs a drawing.")


def is_pixel_art(images: Sequence[Image.Image]) -> bool:
    if any(any(i.getchannel("A").histogram()[1:255]) for i in images):
        return False
    block = 0
    for image in images:
        colours = np.asarray(image).view(np.uint32)[..., 0] * (np.asarray(image)[..., 3] > 0)
        if Image.fromarray(colours.view(np.int32)).getcolors(_FEW_COLOURS) is None:
            return False
        for lines in (colours, colours.T):
            changes = np.flatnonzero((lines[1:] != lines[:-1]).any(axis=1))
            block = int(np.gcd.reduce(np.diff(changes), initial=block))
    return max(images[0].size) <= _SMALL or block > 1


def fitted(sprites: Sprites, cell: tuple[int, int]) -> Sprites:
    """Scale the cells evenly to fit another, in the middle of its foot."""
    if sprites.cell == cell:
        return sprites
    width, height = sprites.cell
    scale = min(cell[0] / width, cell[1] / height)
    if sprites.pixel_art and scale > 1:
        scale = int(scale)  # so that every pixel stays square
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    left, top = (cell[0] - size[0]) // 2, cell[1] - size[1]
    method = Image.Resampling.NEAREST if sprites.pixel_art else Image.Resampling.LANCZOS
    box = -left, -top, cell[0] - left, cell[1] - top

    def moved(x: float, y: float) -> Point:
        return left + x * size[0] / width, top + y * size[1] / height

    def resized(loop: Loop) -> Loop:
        moves = tuple((x * scale, y * scale) for x, y in loop.moves)
        return replace(loop, speed=loop.speed * scale, moves=moves)

    return replace(
        sprites,
        images=tuple(image.resize(size, method).crop(box) for image in sprites.images),
        pivot=moved(*sprites.pivot),
        loops={key: resized(each) for key, each in sprites.loops.items()},
        heads=sprites.heads and tuple((*moved(x, y), r * scale) for x, y, r in sprites.heads),
    )


def _footing(image: Image.Image) -> Point:
    """The point under a drawing's centre of mass, level with its lowest ink."""
    box = outline(image)
    if box is None:
        return image.width // 2, image.height
    mass = np.asarray(image.getchannel("A")).sum(axis=0, dtype=float)
    return round(float(np.average(np.arange(image.width) + 0.5, weights=mass))), box[3]


def _on_one_ground(
    images: Sequence[Image.Image], canvas: tuple[int, int] | None, pivot: Point
) -> tuple[list[Image.Image], Point]:
    shifts, boxes = [], []
    for image in images:
        keeps = image.size == canvas
        x, y = pivot if keeps else _footing(image)
        shifts.append((round(pivot[0] - x), round(pivot[1] - y)))
        box = (None if keeps else image.getbbox()) or (0, 0, *image.size)
        boxes.append(np.add(box, shifts[-1] * 2))
    left, top = map(int, np.min(boxes, axis=0)[:2])
    right, bottom = map(int, np.max(boxes, axis=0)[2:])
    cells = [
        image.crop((left - x, top - y, right - x, bottom - y))
        for image, (x, y) in zip(images, shifts, strict=True)
    ]
    return cells, (pivot[0] - left, pivot[1] - top)


def _with_speeds(sprites: Sprites) -> Sprites:
    """Estimate ground speeds. A step is how much further apart the feet get than when they pass."""
    spreads, heights = [], []
    for frame in sprites.loops["walk"].frames:
        image = sprites.images[frame]
        left, top, right, bottom = outline(image) or (0, 0, *image.size)
        low = bottom - max(round(_FEET * (bottom - top)), 1)
        feet = outline(image.crop((left, low, right, bottom))) or (0, 0, 0, 0)
        spreads.append(feet[2] - feet[0])
        heights.append(bottom - top)
    stride = 2 * float(np.clip(np.ptp(spreads), 0.3 * max(heights), 0.6 * max(heights)))
    loops = dict(sprites.loops)
    slowest = 0.0
    for name, length in (("walk", stride), ("run", _RUN_STRIDE * stride)):
        loop = loops[name]
        speed = loop.speed or max(length / (len(loop.frames) * loop.seconds), slowest)
        loops[name], slowest = replace(loop, speed=speed), _RUN_STRIDE * speed
    return replace(sprites, loops=loops)


def _paper_colour(image: Image.Image) -> NDArray[np.float64] | None:
    """The colour of most of the border, if the picture is opaque and has such a colour."""
    if image.getchannel("A").histogram()[255] < 0.98 * image.width * image.height:
        return None
    border = _border(np.asarray(image)[..., :3]).astype(float)
    colour = np.asarray(np.median(border, axis=0))
    return colour if np.mean(np.abs(border - colour).max(axis=1) <= _SHADED) > 0.6 else None


def _border(array: NDArray[np.generic]) -> NDArray[np.int64]:
    return np.concatenate([array[0], array[-1], array[:, 0], array[:, -1]]).astype(np.int64)


def _lighting(pixels: NDArray[np.uint8], colour: NDArray[np.float64]) -> list[NDArray[np.float32]]:
    """The paper's red, green and blue at each pixel: planes fitted to the border."""
    border = _border(pixels[..., :3]).astype(float)
    off = np.abs(border - colour).max(axis=1)
    if np.mean(off <= 2) > 0.6:
        return [np.array(value, np.float32) for value in colour]
    height, width = pixels.shape[:2]
    down, across = np.arange(height)[:, None], np.arange(width)[None]
    places = [_border(np.broadcast_to(each, (height, width))) for each in (down, across, 1)]
    bare = off <= _SHADED
    fit = np.linalg.lstsq(np.stack(places, axis=1)[bare], border[bare], rcond=None)[0]
    return [(a * down + b * across + c).astype(np.float32) for a, b, c in fit.T]
