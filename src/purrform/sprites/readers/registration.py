"""Give the figures of a sheet equal cells in which the body stays put.

A sheet does not say what its margin and gutter are, so the pitch is measured from the figures: from
their bodies across, and from their feet down. The simplest layout that fits is believed, which
keeps a leap or a lunge that was drawn on purpose. All lengths are in pixels.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from PIL import Image

from purrform.geometry.arrays import Bools, Floats, Ints
from purrform.sprites.drawing import Box
from purrform.sprites.sprites import CYCLES, POSES, SHARED

Span = tuple[int, int]

FIRM = 64  # of 255: the least alpha that counts as ink
_UPRIGHT = ~np.isin(range(POSES), CYCLES["sleep"].poses)
_RUNNING = np.isin(range(POSES), CYCLES["run"].poses)
_GROUNDED = ~_RUNNING | np.isin(range(POSES), SHARED)
# How much each strip of a figure counts in matching it, from the top down. Legs move most.
_STRIPS = (1, 1, 1, 1, 1, 0.5, 0.2, 0.2)
_BODY_SEARCH = 0.3  # of a figure's width: how far its body may be from its centre of mass
_UNLIKE = 1.6  # times the usual mismatch, past which a sleeper is too unlike the rest to match
_PITCH_SEARCH = 4  # pixels either side of the typical step between figures
_EVIDENCE = 3.0  # the misfit that a less simple layout must save: about four poses a pixel off
_VOUCHED = 1.5  # times the least misfit that a pitch may have, if the other axis agrees with it
_EXACT = 0.2  # of an even pitch's misfit: lines of their own sizes that fit so well are believed
# Of a figure's longer side: how far a typical pose's body and feet stray when drawn in a grid.
_BODY_SCATTER, _FOOT_SCATTER = 0.04, 0.02
_LEAN = 0.08  # of the same: how far all the running poses may lean, which is no change of pitch
_LEAN_MISFIT = 1.0
_OUTLYING = 3.0  # times the scatter: what one line may stray, or all if the sheet divides exactly


class SheetFigure(NamedTuple):
    box: Box  # of its ink
    column: int
    row: int


class _Cells(NamedTuple):
    """Along one axis."""

    starts: Ints  # by figure
    size: int
    is_clean: bool = False  # they do not overlap, and no cut goes through a drawing
    is_loose: bool = False  # the figures are in no lines


def registered(
    sheet: Image.Image, figures: Sequence[SheetFigure], plain: tuple[list[Span], list[Span]] | None
) -> tuple[list[Image.Image], bool]:
    """The cells, and whether the figures were in a grid. `plain` is a guess at columns and rows."""
    boxes = np.array([figure.box for figure in figures])
    columns, rows = np.array([(figure.column, figure.row) for figure in figures]).T
    side = float(np.median((boxes[:, 2:] - boxes[:, :2]).max(1)))
    bodies = boxes[:, 0] + _bodies([sheet.crop(figure.box) for figure in figures])
    ink = np.asarray(sheet.getchannel("A")) >= FIRM
    sway, bob = _BODY_SCATTER * side, _FOOT_SCATTER * side
    across = _Axis(ink.max(0), columns, boxes[:, ::2], bodies, _UPRIGHT, sway, round(_LEAN * side))
    down = _Axis(ink.max(1), rows, boxes[:, 1::2], boxes[:, 3], _GROUNDED, bob, 0)
    spare = _shared_spare(across, down)
    x, y = across.cells(spare, plain and plain[0]), down.cells(spare, plain and plain[1])

    cells = []
    for figure, left, top in zip(figures, x.starts.tolist(), y.starts.tolist(), strict=True):
        cell = sheet.crop((left, top, left + x.size, top + y.size))
        for other in () if x.is_clean and y.is_clean else figures:
            if other is not figure:
                cell.paste(0, tuple(np.subtract(other.box, (left, top, left, top)).tolist()))
        cells.append(cell)
    return cells, not (x.is_loose or y.is_loose)


@dataclass(frozen=True, eq=False)
class _Axis:
    """The figures, measured across the sheet or down it. A line is a column or a row."""

    inked: Bools  # (length,)
    lines: Ints
    extents: Ints  # (figures, 2), of their ink
    marks: Ints  # what should fall on one place in every cell
    steady: Bools  # the poses whose marks can be relied on
    scatter: float
    lean: int

    @property
    def length(self) -> int:
        return len(self.inked)

    @cached_property
    def count(self) -> int:
        return int(self.lines.max()) + 1

    @cached_property
    def pitches(self) -> list[int]:
        """Those near the typical step from line to line, nearest first."""
        marks, lines = self.marks[self.steady], self.lines[self.steady]
        if not (later := (apart := lines[:, None] - lines) > 0).any():
            return [self.length // self.count]
        typical = round(np.median((marks[:, None] - marks)[later] / apart[later]))
        return [typical + n for n in sorted(range(-_PITCH_SEARCH, _PITCH_SEARCH + 1), key=abs)]

    def pitch_leaving(self, spare: int) -> float:
        """`spare` is what the pitches leave of the length: two margins less a gutter."""
        return (self.length - spare) / self.count

    def spaced(self, pitch: float) -> Ints:
        return np.floor(pitch * self.lines + 1e-9).astype(int)

    def misfit(self, origins: Ints) -> float:
        """It grows slowly with distance, so that one odd pose counts for little."""
        leans = np.arange(-self.lean, self.lean + 1)
        places = (self.marks - origins - leans[:, None] * _RUNNING)[:, self.steady]
        misfits = np.log1p(abs(places[:, None] - places[..., None])).sum(2).min(1)
        return float((misfits + _LEAN_MISFIT * (leans != 0)).min())

    def cells(self, spare: int, plain: list[Span] | None) -> _Cells:
        pitch = self._pitch(spare)
        origins, is_loose = self._origins(pitch)
        if plain and not np.ptp((starts := np.array(plain)[self.lines, 0]) - origins):
            return _Cells(starts, plain[0][1] - plain[0][0], is_clean=True)

        # With equal margins, each cell has half of the gutter on either side.
        start = round((self.length - pitch * self.count) / 2)
        if (origins == self.spaced(pitch)).all() and self._cuts_cleanly(start, pitch):
            return _Cells(origins + start, math.ceil(pitch), is_clean=True)
        first, last = (self.extents[:, 0] - origins).min(), (self.extents[:, 1] - origins).max()
        size = int(max(round(pitch), last - first))
        return _Cells(origins + (first + last - size) // 2, size, is_loose=is_loose)

    def _origins(self, pitch: float) -> tuple[Ints, bool]:
        """By the pitch, or else by line, or else by figure; and whether it came to that."""
        even, own, scatter = self.spaced(pitch), self._line_marks(), max(self.scatter, 1)
        is_uneven = np.ptp((own - even)[self.steady]) > 1 and self.count < POSES // 2
        is_uneven &= self.misfit(own) < _EXACT * self.misfit(even)
        if self.length == round(pitch) * self.count:
            scatter *= _OUTLYING
        else:
            is_uneven |= np.count_nonzero(self._off(own - even) > _OUTLYING * scatter) > 1
        for origins in (own,) if is_uneven else (even, own):
            if np.median(self._off(self.marks - origins)) <= scatter:
                return origins, False
        return self.marks, True

    def _off(self, places: Ints) -> Floats:
        return np.asarray(abs(places[self.steady] - np.median(places[self.steady])))

    def _cuts_cleanly(self, start: int, pitch: float) -> bool:
        cuts, ink = (start + pitch * np.arange(self.count + 1)).astype(int), self.inked.nonzero()[0]
        return bool(cuts[0] <= ink[0] and ink[-1] < cuts[-1] and not np.isin(cuts, ink).any())

    def _pitch(self, spare: int) -> float:
        """The first that fits of the expected pitch, a whole number, and a resized sheet's."""
        if self.count == 1:
            return self.length

        def misfit(pitch: float) -> float:
            return self.misfit(self.spaced(pitch))

        whole, steps = min(self.pitches, key=misfit), self.count - 1
        fraction = min((whole + n / steps for n in range(-steps, steps + 1)), key=misfit)
        expected, least = self.pitch_leaving(spare), misfit(fraction)
        # In a single line of figures, there is no second axis to vouch for what is expected.
        allowed = least * (_VOUCHED if self.count < POSES else 1) + _EVIDENCE / (2 if spare else 1)
        if misfit(expected) <= allowed:
            return expected
        return whole if misfit(whole) <= least + _EVIDENCE else fraction

    def _line_marks(self) -> Ints:
        """For each figure, the median of its line. Of two feet, that is the one on the ground."""
        found = []
        for line in self.lines:
            mates = self.lines == line
            marks = self.marks[mates & self.steady if (mates & self.steady).any() else mates]
            found.append(np.sort(marks)[len(marks) // 2])
        return np.array(found)


def _shared_spare(*axes: _Axis) -> int:
    """A margin and a gutter are usually the same both ways, which leaves few pitches to try."""
    lined = [axis for axis in axes if axis.count > 1]
    spares = set.intersection(*({a.length - p * a.count for p in a.pitches} for a in lined))

    def misfit(spare: int) -> float:
        misfits = (axis.misfit(axis.spaced(axis.pitch_leaving(spare))) for axis in lined)
        return sum(misfits) - _EVIDENCE * (spare == 0 and spare in spares)

    # A sheet that was resized has no whole pitch, and nothing to spare.
    return min([*sorted(spares, key=abs), 0], key=misfit)


def _bodies(figures: Sequence[Image.Image]) -> Ints:
    """Where each figure's body is, across it: where it best matches what most have in common.

    A centre of mass would move with the tail and the legs, so it serves only for sleepers.
    """
    profiles = [_profile(figure) for figure in figures]
    masses = [np.asarray(figure.getchannel("A")).sum(0, dtype=float) for figure in figures]
    centres = np.array([round(np.average(np.arange(len(m)), weights=m)) for m in masses])
    half = max(len(profile) for profile in profiles)
    reach = round(_BODY_SEARCH * half)
    padded = [np.pad(p, ((half + reach, half + reach), (0, 0), (0, 0))) for p in profiles]
    shifts = sorted(range(-reach, reach + 1), key=abs)

    def window(n: int, shift: int) -> Floats:
        return np.asarray(padded[n][centres[n] + shift + reach :][: 2 * half])

    # The first figure starts the match, since a median of figures out of line is a blur.
    common = window(0, 0)
    for _ in range(2):
        costs = np.array([[abs(window(n, s) - common).sum() for s in shifts] for n in range(POSES)])
        found = np.array(shifts)[costs.argmin(1)]
        common = np.median([window(n, found[n]) for n in np.flatnonzero(_UPRIGHT).tolist()], axis=0)
    unlike = ~_UPRIGHT & (costs.min(1) > _UNLIKE * np.median(costs.min(1)))
    found[unlike] = np.median(found[_UPRIGHT])
    return np.asarray(centres + found)


def _profile(figure: Image.Image) -> Floats:
    """Its mean premultiplied colour in each strip of each column of pixels, (width, strips, 4)."""
    strips = figure.convert("RGBa").resize((figure.width, len(_STRIPS)), Image.Resampling.BOX)
    values = np.frombuffer(strips.tobytes(), np.uint8).reshape(len(_STRIPS), -1, 4)
    return values.swapaxes(0, 1) * np.array(_STRIPS, np.float32)[:, None]
