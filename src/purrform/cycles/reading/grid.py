"""Find the twelve poses in one image, from its gaps or its proportions."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from purrform.cycles.algebra import POSES
from purrform.cycles.reading.paper import CUT_NOTE, NEAR, cut_out
from purrform.errors import PurrformError
from purrform.geometry.filters import runs

Span = tuple[int, int]
SHAPES = [*((columns, -(-POSES // columns)) for columns in range(1, POSES + 1)), (4, 4)]
CLEAN = 0.02  # the ink that cuts may cross, as a share of what cuts at random would
TOUCHING = 0.3  # the same, for drawings that fill their cells
MINOR = 0.25  # of a figure's ink: less is a droplet or a hat, and belongs to its neighbour


@dataclass(frozen=True)
class _Grid:
    across: list[Span]
    down: list[Span]
    crossing: float
    blanks: int

    @property
    def oblong(self) -> float:
        (left, right), (top, bottom) = self.across[0], self.down[0]
        return abs(math.log((right - left) / (bottom - top)))


def grid_cells(image: Image.Image) -> tuple[list[Image.Image], list[str]]:
    """The poses in reading order, and notes."""
    bare = _without_rules(image)
    image = cut_out(bare)
    notes = [] if image is bare else [CUT_NOTE]
    pixels = np.asarray(image)
    ink = pixels[..., 3] >= 64
    if not ink.any():
        raise PurrformError("nothing is drawn in it. Draw the twelve poses, and save it again.")
    grids = [grid for shape in SHAPES if (grid := _even(pixels, ink, *shape))]
    figures = [
        (left, top, right, bottom)
        for top, bottom in _bands(ink.sum(axis=1))
        for left, right in _bands(ink[top:bottom].sum(axis=0))
    ]
    if len(figures) > POSES:
        grids = [each for each in grids if not _holds_pairs(ink, each)]
    choices = [each for each in grids if each.crossing <= CLEAN and not each.blanks]
    if not choices and len(figures) == POSES:
        notes.append("The poses were found by the gaps between them, and read row by row.")
        return _stood([image.crop(box) for box in figures]), notes
    choices = (
        choices
        or [each for each in grids if each.crossing <= CLEAN and each.blanks <= 3]
        or [each for each in grids if each.crossing <= TOUCHING and not each.blanks]
    )
    if not choices:
        raise PurrformError(
            f"it seems to hold {len(figures)} drawing{'s' * (len(figures) != 1)}, not twelve. "
            "Set twelve in equal cells or with gaps between them, or name a folder of twelve files."
        )
    grid = min(choices, key=lambda each: (each.blanks, round(each.crossing, 2), each.oblong))
    notes.append(f"The image was read row by row, as {len(grid.across)}x{len(grid.down)} cells.")
    boxes = [(left, top, right, foot) for top, foot in grid.down for left, right in grid.across]
    return [image.crop(box) for box in boxes[:POSES]], notes


def _even(
    pixels: NDArray[np.uint8], ink: NDArray[np.bool_], columns: int, rows: int
) -> _Grid | None:
    height, width = ink.shape
    if width < 4 * columns or height < 4 * rows:
        return None
    across, down = _spans(ink.max(axis=0), columns), _spans(ink.max(axis=1), rows)
    drawn = [ink[top:foot, left:right].any() for top, foot in down for left, right in across]
    if any(drawn[POSES:]):
        return None
    # A cut goes through a drawing where the same ink is on both sides of it.
    crossed, length = 0, 0
    for lines, spans in ((pixels.swapaxes(0, 1), across), (pixels, down)):
        for start, _ in spans[1:]:
            before, after = lines[start - 1].astype(int), lines[start].astype(int)
            same = np.abs(before - after).max(axis=1) <= (NEAR if ink.all() else 255)
            crossed += int((same & (np.minimum(before[:, 3], after[:, 3]) >= 64)).sum())
            length += len(before)
    density = np.count_nonzero(ink) / ink.size
    return _Grid(across, down, crossed / length / density, POSES - int(sum(drawn)))


def _holds_pairs(ink: NDArray[np.bool_], grid: _Grid) -> bool:
    """Whether each cell is really two, with a gap across its very middle."""
    cells = [ink[top:foot, left:right] for top, foot in grid.down for left, right in grid.across]
    return any(
        all(
            not line[len(line) // 2]
            and line[: len(line) // 2].any()
            and line[len(line) // 2 :].any()
            for line in (cell.max(axis=axis) for cell in cells)
        )
        for axis in (0, 1)
    )


def _spans(ink: NDArray[np.bool_], count: int) -> list[Span]:
    """Equal cells. Pixels left over are taken for spacing, if that leaves out no ink."""
    length = len(ink)
    for gap in range(1, 17) if length % count else ():
        for margin in (0, gap):
            side, over = divmod(length - 2 * margin - gap * (count - 1), count)
            spans = [(at, at + side) for at in (margin + n * (side + gap) for n in range(count))]
            if side > 0 and not over and sum(ink[a:b].sum() for a, b in spans) == ink.sum():
                return spans
    return [(at, at + length // count) for at in (n * length // count for n in range(count))]


def _bands(mass: NDArray[np.int64]) -> list[Span]:
    """Runs of ink between gaps. Slight ones are joined to the nearest that is not."""
    inked = runs(mass > 0)
    weights = np.array([mass[start:end].sum() for start, end in inked], float)
    major = inked[weights >= MINOR * np.average(weights, weights=weights)]
    bands = major.copy()
    for start, end in inked:
        nearest = np.maximum(major[:, 0] - end, start - major[:, 1]).argmin()
        bands[nearest] = min(bands[nearest, 0], start), max(bands[nearest, 1], end)
    return [(int(start), int(end)) for start, end in bands]


def _stood(figures: list[Image.Image]) -> list[Image.Image]:
    """Loose figures have no canvas of their own, so each is trimmed to be stood on the ground."""
    return [figure.crop(figure.getbbox()) for figure in figures]


def _without_rules(image: Image.Image) -> Image.Image:
    """Rub out thin lines that are ruled right across the image."""
    pixels = np.array(image)
    codes = pixels.view(np.uint32)[..., 0]
    step = max(min(image.size) // 100, 1)
    values, counts = np.unique(codes[::step, ::step], return_counts=True)
    ground = np.array([values[counts.argmax()]]).view(np.uint8)
    if ground[3]:
        marked = np.zeros(codes.shape, bool)
        for channel in range(3):
            marked |= np.abs(pixels[..., channel].astype(np.int16) - ground[channel]) > NEAR
    else:
        marked = pixels[..., 3] > 0
    drawn = np.asarray(image)
    for axis in (0, 1):
        lines, full = drawn.swapaxes(0, axis), marked.mean(axis=1 - axis) > 0.98
        for start, end in runs(full):
            middle = lines[(start + end) // 2]
            if end - start <= max(len(lines) // 100, 2) and middle.std(axis=0).max() < NEAR:
                pixels.swapaxes(0, axis)[start:end] = ground
    return Image.fromarray(pixels)
