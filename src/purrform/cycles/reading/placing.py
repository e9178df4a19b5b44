"""Set drawings in equal cells on one ground line, and measure what they do not say."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from PIL import Image

from purrform.cycles.drawing import Point
from purrform.cycles.reading.paper import FEW_COLOURS
from purrform.cycles.sprites import Loop, Sprites, twelve_loops
from purrform.errors import PurrformError

SMALL = 128  # pixels a side; hard-edged drawings above it are pixel art only if they are blocky
FEET = 0.15  # of a figure's height
RUN_STRIDE = 1.8  # in walking strides


def outline(image: Image.Image) -> tuple[int, int, int, int] | None:
    """The box round a drawing, leaving out a faint glow or shadow if there is anything firmer."""
    alpha = image.getchannel("A")
    return alpha.point(lambda value: value // 64).getbbox() or alpha.getbbox()


def footing(image: Image.Image) -> Point:
    """The point under a drawing's centre of mass, level with its lowest ink."""
    box = outline(image)
    if box is None:
        return image.width // 2, image.height
    mass = np.asarray(image.getchannel("A")).sum(axis=0, dtype=float)
    return round(float(np.average(np.arange(image.width) + 0.5, weights=mass))), box[3]


def require_drawn(images: Sequence[Image.Image], labels: Sequence[str] | None = None) -> None:
    blank = [labels[n] if labels else str(n) for n, i in enumerate(images) if not outline(i)]
    if len(blank) == len(images):
        raise PurrformError("nothing is drawn in it. Draw the twelve poses, and save it again.")
    if blank:
        which = f"Pose {blank[0]} is" if len(blank) == 1 else f"Poses {', '.join(blank)} are"
        raise PurrformError(f"{which} blank. Every pose needs a drawing.")


def placed(
    name: str,
    images: Sequence[Image.Image],
    *,
    loops: Mapping[str, Loop] | None = None,
    pivot: Point | None = None,
    canvas: tuple[int, int] | None = None,
    notes: Sequence[str] = (),
) -> Sprites:
    """Drawings on the usual canvas keep their places in it. Any others are stood on its ground."""
    loops = loops or twelve_loops()
    usual, count = Counter(image.size for image in images).most_common(1)[0]
    canvas = canvas or (usual if 2 * count > len(images) else None)
    if pivot is None:
        kept = [images[n] for n in loops["walk"].frames if images[n].size == canvas]
        feet = [footing(i) for i in kept or [i for i in images if i.size == canvas]] or [(0, 0)]
        pivot = round(sum(x for x, _ in feet) / len(feet)), max(y for _, y in feet)
    if any(image.size != canvas for image in images):
        images, pivot = _on_one_ground(images, canvas, pivot)
        notes = [*notes, "The drawings differ in size, so they were set on one ground line."]
    crisp = is_pixel_art(images)
    if crisp:
        notes = [*notes, "The drawings are pixel art, so they are never smoothed."]
    sprites = Sprites(name, tuple(images), pivot, loops, pixel_art=crisp, notes=tuple(notes))
    return _with_speeds(sprites)


def is_pixel_art(images: Sequence[Image.Image]) -> bool:
    if any(any(i.getchannel("A").histogram()[1:255]) for i in images):
        return False
    block = 0
    for image in images:
        colours = np.asarray(image).view(np.uint32)[..., 0] * (np.asarray(image)[..., 3] > 0)
        if Image.fromarray(colours.view(np.int32)).getcolors(FEW_COLOURS) is None:
            return False
        for lines in (colours, colours.T):
            changes = np.flatnonzero((lines[1:] != lines[:-1]).any(axis=1))
            block = int(np.gcd.reduce(np.diff(changes), initial=block))
    return max(images[0].size) <= SMALL or block > 1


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

    return replace(
        sprites,
        images=tuple(image.resize(size, method).crop(box) for image in sprites.images),
        pivot=moved(*sprites.pivot),
        loops={key: replace(each, speed=each.speed * scale) for key, each in sprites.loops.items()},
        heads=sprites.heads and tuple((*moved(x, y), r * scale) for x, y, r in sprites.heads),
    )


def _on_one_ground(
    images: Sequence[Image.Image], canvas: tuple[int, int] | None, pivot: Point
) -> tuple[list[Image.Image], Point]:
    shifts, boxes = [], []
    for image in images:
        keeps = image.size == canvas
        x, y = pivot if keeps else footing(image)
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
    """A walk is two steps, and a step is how much further the feet spread than when they pass."""
    spreads, heights = [], []
    for frame in sprites.loops["walk"].frames:
        image = sprites.images[frame]
        left, top, right, bottom = outline(image) or (0, 0, *image.size)
        low = bottom - max(round(FEET * (bottom - top)), 1)
        feet = outline(image.crop((left, low, right, bottom))) or (0, 0, 0, 0)
        spreads.append(feet[2] - feet[0])
        heights.append(bottom - top)
    stride = 2 * float(np.clip(np.ptp(spreads), 0.3 * max(heights), 0.6 * max(heights)))
    loops = dict(sprites.loops)
    slowest = 0.0
    for name, length in (("walk", stride), ("run", RUN_STRIDE * stride)):
        loop = loops[name]
        speed = loop.speed or max(length / (len(loop.frames) * loop.seconds), slowest)
        loops[name], slowest = replace(loop, speed=speed), RUN_STRIDE * speed
    return replace(sprites, loops=loops)
