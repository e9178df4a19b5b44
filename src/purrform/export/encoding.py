"""Frames from anywhere, streamed into an MP4, a WebM or a GIF. Nothing here needs OpenGL."""

import math
from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter
from numpy.typing import NDArray
from PIL import GifImagePlugin, Image
from scipy.spatial import KDTree

from purrform.errors import PurrformError
from purrform.files.atomic import replacing
from purrform.geometry.arrays import Bools, Floats, Ints

Pixels = NDArray[np.uint8]  # (height, width, 3), sRGB, top row first

TICKS_A_SECOND = 100
MOST_FPS = 50  # browsers show a frame of one tick for ten
LONGEST_DELAY = 60_000  # ticks; the field holds 16 bits
COLOURS = 255
UNCHANGED = 255  # the transparent index, through which the last frame shows
KEEP_FRAME = 1  # the disposal method that leaves a frame in place
CHANNEL_WEIGHTS = np.array([0.9, 1.2, 0.7])  # roughly how much an error in each one shows
MOST_SAMPLES = 40_000
EXACT, RARE_SAMPLES = 127, 2000  # colours kept as they are, and those that choose the rest
MISSED = 16  # levels
UNSEEN = 3  # levels by which a channel may drift before its pixel is written again


def frame_ticks(duration: float, fps: float) -> Ints:
    """When each frame starts and the last one ends. Rounding these, not delays, keeps time."""
    total = max(round(duration * TICKS_A_SECOND), 2)
    most = total * MOST_FPS // TICKS_A_SECOND
    count = min(max(round(duration * fps), math.ceil(total / LONGEST_DELAY)), most)
    return np.arange(count + 1) * total // count


class Palette:
    """Colours fitted to sample frames. A colour always maps to the same entry: nothing flickers."""

    def __init__(self, samples: Iterable[Pixels]) -> None:
        counts = np.zeros(1 << 24, np.float32)
        for pixels in samples:
            codes, found = np.unique(_pack(pixels), return_counts=True)
            counts[codes] += found
        seen = np.flatnonzero(counts)
        seen = seen[:: math.ceil(len(seen) / MOST_SAMPLES)]
        # By plain counts the floor would take the palette, and leave none for the eyes.
        centres = _cluster(_unpack(seen) * CHANNEL_WEIGHTS, counts[seen].astype(float) ** 0.6)
        self.colours = np.round(centres / CHANNEL_WEIGHTS).astype(np.uint8)
        self._tree = KDTree(self.colours * CHANNEL_WEIGHTS)
        # Pillow's own mapping drops two bits a channel, which puts bands in soft shadows.
        self._entries = np.full(1 << 24, UNCHANGED, np.uint8)

    def index(self, pixels: Pixels) -> NDArray[np.uint8]:
        """The nearest entry for each pixel, (height, width)."""
        codes = _pack(pixels)
        new = np.unique(codes[self._entries[codes] == UNCHANGED])
        self._entries[new] = self._tree.query(_unpack(new) * CHANNEL_WEIGHTS)[1]
        return self._entries[codes]


def write(path: Path, frames: Iterable[Pixels], delays: Ints, palette: Palette) -> None:
    """Write frames that each last so many ticks."""
    table = palette.colours.tobytes().ljust(3 * 256, b"\0")
    shown = None
    with path.open("wb") as file:
        for pixels, delay in zip(frames, delays, strict=True):
            entries = palette.index(pixels)
            timing = {"duration": int(delay) * 1000 // TICKS_A_SECOND, "disposal": KEEP_FRAME}
            whole = Image.fromarray(entries)
            if shown is None:
                whole.putpalette(table)
                file.writelines(GifImagePlugin.getheader(whole, info={"loop": 0})[0])
            versions = [GifImagePlugin.getdata(whole, (0, 0), **timing)]
            if shown is not None:
                # Leaving out what has not changed pays only while the camera is nearly still.
                changes = Image.fromarray(np.where(entries == shown, np.uint8(UNCHANGED), entries))
                versions.append(
                    GifImagePlugin.getdata(changes, (0, 0), transparency=UNCHANGED, **timing)
                )
            file.write(min((b"".join(version) for version in versions), key=len))
            shown = entries
        file.write(b";")


def write_changes(path: Path, frames: Iterable[Pixels], fps: float) -> None:
    """Write only what changes, each time in colours of its own.

    This suits a still camera under changing light, whose colours no one palette could hold.
    """
    shown: Pixels | None = None
    with path.open("wb") as file:
        for index, pixels in enumerate(frames):
            if shown is None:
                shown, changed = pixels.copy(), np.ones(pixels.shape[:2], bool)
                blank = Image.new("P", (pixels.shape[1], pixels.shape[0]))
                file.writelines(GifImagePlugin.getheader(blank, info={"loop": 0})[0])
            else:
                changed = _differ(pixels, shown, UNSEEN)
                changed[0, 0] = True  # a frame cannot be empty
            places = np.flatnonzero(changed)
            fresh = pixels.reshape(-1, 3)[places]
            table, chosen = _fit(fresh)
            # A colour that is badly missed is remembered as it shows, so the next frame mends it.
            missed = _differ(fresh, table[chosen], MISSED)
            shown.reshape(-1, 3)[places] = np.where(missed[:, None], table[chosen], fresh)
            entries = np.full(changed.shape, UNCHANGED, np.uint8)
            entries.ravel()[places] = chosen
            image = Image.fromarray(entries)
            image.putpalette(table.tobytes().ljust(3 * 256, b"\0"))
            start, end = (round(n * TICKS_A_SECOND / fps) for n in (index, index + 1))
            file.writelines(
                GifImagePlugin.getdata(
                    image,
                    duration=(end - start) * 1000 // TICKS_A_SECOND,
                    disposal=KEEP_FRAME,
                    transparency=UNCHANGED,
                    include_color_table=True,
                )
            )
        file.write(b";")


def _differ(first: Pixels, second: Pixels, levels: int) -> Bools:
    far = np.maximum(first, second) - np.minimum(first, second) > levels
    return np.asarray(far[..., 0] | far[..., 1] | far[..., 2])


def _fit(colours: NDArray[np.uint8]) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """A quick palette, and each colour's entry. The commonest are exact, so flat areas are."""
    codes, which, counts = np.unique(_pack(colours), return_inverse=True, return_counts=True)
    order = np.argsort(-counts, kind="stable")
    table = _unpack(codes[order]).astype(np.uint8)
    entries = np.empty(len(codes), np.uint8)
    if len(table) > COLOURS:
        rare = table[EXACT:]
        sample = Image.fromarray(rare[None, :: math.ceil(len(rare) / RARE_SAMPLES)])
        spread = sample.quantize(COLOURS - EXACT, Image.Quantize.MAXCOVERAGE).getpalette()
        table = np.concatenate([table[:EXACT], np.array(spread, np.uint8).reshape(-1, 3)])
        entries[:] = KDTree(table).query(_unpack(codes))[1]
    else:
        entries[order] = np.arange(len(codes))
    return table, entries[which]


def _pack(pixels: Pixels) -> Ints:
    red, green, blue = np.moveaxis(pixels, -1, 0).astype(np.int32)
    return np.asarray(red << 16 | green << 8 | blue)


def _unpack(codes: Ints) -> Floats:
    return np.asarray(codes[:, None] >> np.array([16, 8, 0]) & 255, float)


def _cluster(colours: Floats, weights: Floats) -> Floats:
    """Weighted k-means from a seeded k-means++ start."""
    random = np.random.default_rng(0)
    picks = [int(weights.argmax())]
    errors = np.full(len(colours), np.inf)
    while len(picks) < min(COLOURS, len(colours)):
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


# For each suffix: the codec, its options, and the container's.
ENCODINGS: dict[str, tuple[str, dict[str, str], dict[str, str]]] = {
    ".mp4": (
        "libx264",
        # This preset drops the macroblock tree, which costs little here and halves the file.
        {"crf": "18", "preset": "superfast", "x264-params": "mbtree=1:rc-lookahead=10"},
        {"movflags": "+faststart"},
    ),
    ".webm": (
        "libvpx-vp9",
        {"crf": "19", "b": "0", "deadline": "realtime", "cpu-used": "6", "row-mt": "1"},
        {},
    ),
}
FILMS = (*ENCODINGS, ".gif")
BT709, SRGB_CURVE = 1, 13  # codes for primaries and matrix, and for the transfer curve


def write_frames(
    path: Path, frames: Iterable[Image.Image], size: tuple[int, int], fps: float
) -> list[str]:
    """Write flat artwork in the format of the suffix, whole or not at all, and return notes.

    A GIF loops, and should have at most `gif.MOST_FPS` frames a second.
    """
    pixels = (np.asarray(each if each.mode == "RGB" else each.convert("RGB")) for each in frames)
    with replacing(path) as draft:
        if draft.suffix == ".gif":
            write_changes(draft, pixels, fps)
            return []
        even, notes = even_size(size)
        if even != size:
            margins = ((0, even[1] - size[1]), (0, even[0] - size[0]), (0, 0))
            pixels = (np.pad(each, margins, "edge") for each in pixels)
        encode(draft, pixels, even, frame_rate(fps))
        return notes


def even_size(size: tuple[int, int]) -> tuple[tuple[int, int], list[str]]:
    """The size that a video will have, and a note if it is not the one asked for."""
    even = (size[0] + size[0] % 2, size[1] + size[1] % 2)
    note = f"The video is {even[0]}x{even[1]}, not {size[0]}x{size[1]}: players need even sizes."
    return even, [] if even == size else [note]


def frame_rate(fps: float) -> Fraction:
    return Fraction(fps).limit_denominator(1001)


def encode(path: Path, frames: Iterable[Pixels], size: tuple[int, int], rate: Fraction) -> None:
    try:
        _encode(path, frames, size, rate)
    except OSError:
        raise  # a full disk and the like, which the caller reports as for any file
    except av.FFmpegError as error:
        raise PurrformError(
            f"The encoder refused {size[0]}x{size[1]} at {float(rate):g} frames a second "
            f"({error.strerror}). Try a smaller size or another format."
        ) from error


def _encode(path: Path, frames: Iterable[Pixels], size: tuple[int, int], rate: Fraction) -> None:
    suffix = path.suffix.lower()
    codec, options, container_options = ENCODINGS[suffix]
    # An absolute path keeps FFmpeg from reading a name such as "take:1.mp4" as a protocol.
    with av.open(str(path.absolute()), "w", suffix[1:], options=container_options) as container:
        stream = container.add_stream(codec, rate, options)
        assert isinstance(stream, av.VideoStream)
        stream.width, stream.height, stream.pix_fmt = *size, "yuv420p"
        context = stream.codec_context
        context.colorspace, context.color_primaries, context.color_trc = BT709, BT709, SRGB_CURVE
        context.color_range = ColorRange.MPEG
        context.thread_type = "AUTO"  # encode while the next frame is drawn
        context.gop_size = math.ceil(2 * rate)  # a key frame every two seconds, for seeking
        converter = VideoReformatter()
        for index, pixels in enumerate(frames):
            frame = converter.reformat(
                av.VideoFrame.from_ndarray(pixels, "rgb24"),
                format="yuv420p",
                dst_colorspace=Colorspace.ITU709,
                dst_color_range=ColorRange.MPEG,
            )
            frame.pts, frame.time_base = index, 1 / rate
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
