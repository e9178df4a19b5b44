"""Find the twelve poses in one image, from its gaps or its proportions."""

import math
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from purrform.errors import PurrformError, counted
from purrform.geometry.filters import runs
from purrform.sprites.drawing import Box
from purrform.sprites.readers.placement import CUT_NOTE, NEAR, cut_out, cut_out_all
from purrform.sprites.readers.registration import FIRM, SheetFigure, Span, registered
from purrform.sprites.sprites import POSES

SHAPES = [*((columns, -(-POSES // columns)) for columns in range(1, POSES + 1)), (4, 4)]
CLEAN = 0.02  # the ink that cuts may cross, as a share of what cuts at random would
TOUCHING = 0.3  # the same, for drawings that fill their cells
NARROW = 0.25  # of the widest gap: less may be between a head and its body
CARDS = 0.7  # of the area inside the margin: the least that cells of paper cover
MOST_BLANKS = 3  # empty cells that are named as such; with more, it is no sheet of twelve
MINOR = 0.25  # of a figure's ink: less is a droplet or a hat, and belongs to its neighbour


@dataclass(frozen=True)
class _Grid:
    across: list[Span]
    down: list[Span]
    crossing: float
    blanks: int

    @property
    def boxes(self) -> list[Box]:
        cells = product(self.down, self.across)
        return [(left, top, right, foot) for (top, foot), (left, right) in cells][:POSES]

    @property
    def oblong(self) -> float:
        (left, right), (top, bottom) = self.across[0], self.down[0]
        return abs(math.log((right - left) / (bottom - top)))


def grid_cells(image: Image.Image) -> tuple[list[Image.Image], list[str]]:
    """The poses in reading order, and notes."""
    bare = _without_rules(image)
    image = _without_cards(cut_out(bare))
    notes = [] if image is bare else [CUT_NOTE]
    pixels = np.asarray(image)
    ink = pixels[..., 3] >= FIRM
    if not ink.any():
        raise PurrformError("nothing is drawn in it. Draw the twelve poses, and save it again.")
    figures = _figures(ink)
    grid = _best_grid(pixels, ink, len(figures))
    if not grid and len(figures) > POSES and len(joined := _figures(ink, NARROW)) == POSES:
        figures = joined
    if grid and grid.blanks:  # the caller names them
        return [image.crop(box) for box in grid.boxes], notes
    # A grid knows better than the gaps do whose droplet is whose, unless it cuts a drawing.
    if grid and (len(figures) != POSES or not grid.crossing):
        figures = [
            SheetFigure(_trimmed(ink, box), n % len(grid.across), n // len(grid.across))
            for n, box in enumerate(grid.boxes)
        ]
    if len(figures) != POSES:
        raise PurrformError(
            f"it seems to hold {counted(len(figures), 'drawing')}, not twelve. "
            "Set twelve in equal cells or with gaps between them, or name a folder of twelve files."
        )
    shape = max(figure.column for figure in figures) + 1, figures[-1].row + 1
    plain = (
        (grid.across, grid.down) if grid and (len(grid.across), len(grid.down)) == shape else None
    )
    cells, is_grid = registered(image, figures, plain)
    if is_grid:
        return cells, [*notes, "The image was read row by row, as {}x{} cells.".format(*shape)]
    return cells, [*notes, "The poses were found by the gaps between them, and read row by row."]


def _figures(ink: NDArray[np.bool_], narrow: float = 0.0) -> list[SheetFigure]:
    return [
        SheetFigure(_trimmed(ink, (left, top, right, bottom)), column, row)
        for row, (top, bottom) in enumerate(_bands(ink.sum(axis=1), narrow))
        for column, (left, right) in enumerate(_bands(ink[top:bottom].sum(axis=0), narrow))
    ]


def _without_cards(image: Image.Image) -> Image.Image:
    """Cut out drawings that are on rectangles of paper, within a margin of another colour."""
    ink = np.asarray(image.getchannel("A")) >= FIRM
    boxes = [figure.box for figure in _figures(ink)] if ink.any() and not ink.all() else []
    cards = [image.crop(box) for box in boxes]
    if not cards or any(card.getchannel("A").getextrema() != (255, 255) for card in cards):
        return image
    # Paper fills its cells. A figure that is itself a rectangle has room around it.
    left, top, right, bottom = image.getbbox() or (0, 0, *image.size)
    if np.count_nonzero(ink) < CARDS * (right - left) * (bottom - top):
        return image
    cut, _ = cut_out_all(cards)
    if any(new is old for new, old in zip(cut, cards, strict=True)):
        return image
    bare = image.copy()
    for card, box in zip(cut, boxes, strict=True):
        bare.paste(card, box)
    return bare


def _best_grid(pixels: NDArray[np.uint8], ink: NDArray[np.bool_], figures: int) -> _Grid | None:
    """Equal cells that cut through little ink: of the whole image, or else inside its margin."""
    whole = 0, 0, ink.shape[1], ink.shape[0]
    areas = [whole] if figures >= POSES else [whole, _trimmed(ink, whole)]
    grids = [[g for shape in SHAPES if (g := _even(pixels, ink, area, *shape))] for area in areas]
    if figures > POSES:
        grids = [[grid for grid in some if not _holds_pairs(ink, grid)] for some in grids]
    tiers = [(CLEAN, 0)] if figures == POSES else [(CLEAN, 0), (CLEAN, MOST_BLANKS), (TOUCHING, 0)]
    for (crossing, blanks), some in product(tiers, grids):
        if choices := [g for g in some if g.crossing <= crossing and g.blanks <= blanks]:
            return min(choices, key=lambda g: (g.blanks, round(g.crossing, 2), g.oblong))
    return None


def _trimmed(ink: NDArray[np.bool_], box: Box) -> Box:
    left, top, right, bottom = box
    across, down = (
        np.flatnonzero(ink[top:bottom, left:right].any(axis)).tolist() for axis in (0, 1)
    )
    return left + across[0], top + down[0], left + across[-1] + 1, top + down[-1] + 1


def _even(
    pixels: NDArray[np.uint8], ink: NDArray[np.bool_], area: Box, columns: int, rows: int
) -> _Grid | None:
    x, y, end, foot = area
    if end - x < 4 * columns or foot - y < 4 * rows:
        return None
    inside = ink[y:foot, x:end]
    across = [(x + start, x + stop) for start, stop in _spans(inside.max(axis=0), columns)]
    down = [(y + start, y + stop) for start, stop in _spans(inside.max(axis=1), rows)]
    drawn = [ink[top:foot, left:right].any() for top, foot in down for left, right in across]
    if any(drawn[POSES:]):
        return None
    # A cut goes through a drawing where the same ink is on both sides of it.
    crossed, length = 0, 0
    for lines, spans in ((pixels.swapaxes(0, 1), across), (pixels, down)):
        for start, _ in spans[1:]:
            before, after = lines[start - 1].astype(int), lines[start].astype(int)
            same = np.abs(before - after).max(axis=1) <= (NEAR if inside.all() else 255)
            crossed += int((same & (np.minimum(before[:, 3], after[:, 3]) >= FIRM)).sum())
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


def _bands(mass: NDArray[np.int64], narrow: float) -> list[Span]:
    """Runs of ink between gaps. Slight ones are joined to the nearest that is not.

    A gap of less than `narrow` times the widest is inside a figure.
    """
    inked = runs(mass > 0)
    gaps = inked[1:, 0] - inked[:-1, 1]
    wide = gaps >= narrow * gaps.max(initial=0)
    inked = np.column_stack([inked[np.r_[True, wide], 0], inked[np.r_[wide, True], 1]])
    weights = np.array([mass[start:end].sum() for start, end in inked], float)
    major = inked[weights >= MINOR * np.average(weights, weights=weights)]
    bands = major.copy()
    for start, end in inked:
        nearest = np.maximum(major[:, 0] - end, start - major[:, 1]).argmin()
        bands[nearest] = min(bands[nearest, 0], start), max(bands[nearest, 1], end)
    return [(int(start), int(end)) for start, end in bands]


def _thickest_rule(length: int) -> int:
    return max(length // 100, 2)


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
    if ground[3] and marked[: _thickest_rule(len(marked)) + 1].all():
        return image  # it has a margin of another colour, and what look like lines are gutters
    for axis in (0, 1):
        lines, full = drawn.swapaxes(0, axis), marked.mean(axis=1 - axis) > 0.98
        for start, end in runs(full):
            middle = lines[(start + end) // 2]
            if end - start <= _thickest_rule(len(lines)) and middle.std(axis=0).max() < NEAR:
                pixels.swapaxes(0, axis)[start:end] = ground
    return Image.fromarray(pixels)
