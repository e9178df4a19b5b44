"""The GIF writer, and two ways of reducing frames to a GIF's 255 colours.

Frames are written as they come. Pillow's `save` would hold them all in memory, and merge those that
are alike. Times are in ticks, which are the format's hundredths of a second.
"""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import GifImagePlugin, Image
from scipy.spatial import KDTree

from purrform.geometry.arrays import Bools, Floats, Ints

Pixels = NDArray[np.uint8]  # (height, width, 3), sRGB, top row first

TICKS_A_SECOND = 100
MOST_FPS = 50  # browsers show a frame of one tick for ten
_LONGEST_DELAY = 60_000  # ticks; the field holds 16 bits
_COLOURS = 255
CLEAR = 255  # the transparent index
_KEEP, _WIPE = 1, 2  # disposal methods: leave a frame in place, or clear it before the next
_CHANNEL_WEIGHTS = np.array([0.9, 1.2, 0.7])  # roughly how much an error in each one shows
_MOST_SAMPLES = 40_000
_EXACT, _RARE_SAMPLES = 127, 2000  # colours kept as they are, and those that choose the rest
_MISSED = 16  # levels of error beyond which the next frame writes a pixel again
_UNSEEN = 3  # levels by which a channel may drift before its pixel is written again


class GifFrame(NamedTuple):
    entries: NDArray[np.uint8]  # (height, width): indices into `colours`, or CLEAR
    colours: bytes  # red, green and blue for each index
    ticks: int


def write_with_palette(
    path: Path, frames: Iterable[Pixels], ticks: Ints, samples: Iterable[Pixels]
) -> None:
    """Write frames in one palette, fitted to `samples`. `ticks` are as `frame_ticks` gives them."""
    palette = _Palette(samples)
    colours, timed = palette.colours.tobytes(), zip(frames, np.diff(ticks).tolist(), strict=True)
    with path.open("wb") as file:
        write_gif(file, (GifFrame(palette.index(each), colours, delay) for each, delay in timed))


def write_gif(file: BinaryIO, frames: Iterable[GifFrame], *, transparent: bool = False) -> None:
    """Write a looping GIF. CLEAR shows the frame before, or the background if `transparent`."""
    first = last = None
    for frame in frames:
        if first is None:
            first = frame
            file.writelines(GifImagePlugin.getheader(_image(frame), info={"loop": 0})[0])
        versions = [frame]
        if last and last.colours == frame.colours and not transparent:
            # Leaving out what has not changed pays only while the camera is nearly still.
            changes = np.where(frame.entries == last.entries, np.uint8(CLEAR), frame.entries)
            versions.append(frame._replace(entries=changes))
        options = {
            "duration": frame.ticks * 1000 // TICKS_A_SECOND,
            "disposal": _WIPE if transparent else _KEEP,
            "include_color_table": frame.colours != first.colours,
        }
        if transparent or last:
            options["transparency"] = CLEAR
        encoded = (GifImagePlugin.getdata(_image(each), (0, 0), **options) for each in versions)
        file.write(min(map(b"".join, encoded), key=len))
        last = frame
    file.write(b";")


def frame_ticks(duration: float, fps: float) -> Ints:
    """When each frame starts and the last one ends. Rounding these, not delays, keeps time."""
    total = max(round(duration * TICKS_A_SECOND), 2)
    most = total * MOST_FPS // TICKS_A_SECOND
    count = min(max(round(duration * fps), math.ceil(total / _LONGEST_DELAY)), most)
    return np.arange(count + 1) * total // count


def changed_frames(frames: Iterable[Pixels], fps: float) -> Iterator[GifFrame]:
    """Only the pixels that change in each frame, in a palette of their own.

    This suits a still camera under changing light, whose colours no one palette could hold.
    """
    shown: Pixels | None = None
    for index, pixels in enumerate(frames):
        if shown is None:
            shown, changed = pixels.copy(), np.ones(pixels.shape[:2], bool)
        else:
            changed = _differ(pixels, shown, _UNSEEN)
            changed[0, 0] = True  # a palette cannot be empty
        places = np.flatnonzero(changed)
        fresh = pixels.reshape(-1, 3)[places]
        table, chosen = _fit(fresh)
        # A colour that is badly missed is remembered as it shows, so the next frame mends it.
        missed = _differ(fresh, table[chosen], _MISSED)
        shown.reshape(-1, 3)[places] = np.where(missed[:, None], table[chosen], fresh)
        entries = np.full(changed.shape, CLEAR, np.uint8)
        entries.ravel()[places] = chosen
        start, end = (round(n * TICKS_A_SECOND / fps) for n in (index, index + 1))
        yield GifFrame(entries, table.tobytes(), end - start)


class _Palette:
    """Colours fitted to sample frames. A colour always maps to the same entry: nothing flickers."""

    def __init__(self, samples: Iterable[Pixels]) -> None:
        counts = np.zeros(1 << 24, np.float32)
        for pixels in samples:
            codes, found = np.unique(_pack(pixels), return_counts=True)
            counts[codes] += found
        seen = np.flatnonzero(counts)
        seen = seen[:: math.ceil(len(seen) / _MOST_SAMPLES)]
        # By plain counts the floor would take the palette, and leave none for the eyes.
        centres = _cluster(_unpack(seen) * _CHANNEL_WEIGHTS, counts[seen].astype(float) ** 0.6)
        self.colours = np.round(centres / _CHANNEL_WEIGHTS).astype(np.uint8)
        self._tree = KDTree(self.colours * _CHANNEL_WEIGHTS)
        # Pillow's own mapping drops two bits a channel, which puts bands in soft shadows.
        self._entries = np.full(1 << 24, CLEAR, np.uint8)

    def index(self, pixels: Pixels) -> NDArray[np.uint8]:
        """The nearest entry for each pixel, (height, width)."""
        codes = _pack(pixels)
        new = np.unique(codes[self._entries[codes] == CLEAR])
        self._entries[new] = self._tree.query(_unpack(new) * _CHANNEL_WEIGHTS)[1]
        return self._entries[codes]


def _pack(pixels: Pixels) -> Ints:
    red, green, blue = np.moveaxis(pixels, -1, 0).astype(np.int32)
    return np.asarray(red << 16 | green << 8 | blue)


def _cluster(colours: Floats, weights: Floats) -> Floats:
    """Weighted k-means from a seeded k-means++ start."""
    random = np.random.default_rng(0)
    picks = [int(weights.argmax())]
    errors = np.full(len(colours), np.inf)
    while len(picks) < min(_COLOURS, len(colours)):
        errors = np.minimum(errors, np.square(colours - colours[picks[-1]]).sum(axis=1))
        odds = errors * weights
        picks.append(int(random.choice(len(colours), p=odds / odds.sum())))
    centres = colours[picks]
    for _ in range(8):
        nearest = KDTree(centres).query(colours)[1]
        sums, mass = np.zeros_like(centres), np.bincount(nearest, weights, len(centres))
        np.add.at(sums, nearest, colours * weights[:, None])
        centres[mass > 0] = sums[mass > 0] / mass[mass > 0, None]
    return centres


def _unpack(codes: Ints) -> Floats:
    return np.asarray(codes[:, None] >> np.array([16, 8, 0]) & 255, float)


def _image(frame: GifFrame) -> Image.Image:
    image = Image.fromarray(frame.entries)
    image.putpalette(frame.colours.ljust(3 * 256, b"\0"))
    return image


def _differ(first: Pixels, second: Pixels, levels: int) -> Bools:
    far = np.maximum(first, second) - np.minimum(first, second) > levels
    return np.asarray(far[..., 0] | far[..., 1] | far[..., 2])


def _fit(colours: NDArray[np.uint8]) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """A quick palette, and each colour's entry. The commonest are exact, so flat areas are."""
    codes, which, counts = np.unique(_pack(colours), return_inverse=True, return_counts=True)
    order = np.argsort(-counts, kind="stable")
    table = _unpack(codes[order]).astype(np.uint8)
    entries = np.empty(len(codes), np.uint8)
    if len(table) > _COLOURS:
        rare = table[_EXACT:]
        sample = Image.fromarray(rare[None, :: math.ceil(len(rare) / _RARE_SAMPLES)])
        spread = sample.quantize(_COLOURS - _EXACT, Image.Quantize.MAXCOVERAGE).getpalette()
        table = np.concatenate([table[:_EXACT], np.array(spread, np.uint8).reshape(-1, 3)])
        entries[:] = KDTree(table).query(_unpack(codes))[1]
    else:
        entries[order] = np.arange(len(codes))
    return table, entries[which]
