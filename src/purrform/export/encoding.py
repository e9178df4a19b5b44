"""Stream frames into an MP4 or a WebM, or hand them to the GIF writer. Nothing needs OpenGL."""

import math
from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter
from PIL import Image

from purrform.errors import PurrformError
from purrform.export.gif import Pixels, changed_frames, write_gif
from purrform.files.atomic import replacing

# For each suffix: the codec, its options, and the container's.
_ENCODINGS: dict[str, tuple[str, dict[str, str], dict[str, str]]] = {
    ".mp4": (
        "libx264",
        # This preset drops the macroblock tree, which costs little here and halves the file.
        # Looking for cuts and fades, or for the best run of B-frames, gains next to nothing.
        {
            "crf": "18",
            "preset": "superfast",
            "x264-params": "mbtree=1:rc-lookahead=10:b-adapt=0:scenecut=0:weightp=0",
        },
        {"movflags": "+faststart"},
    ),
    ".webm": (
        "libvpx-vp9",
        {"crf": "19", "b": "0", "deadline": "realtime", "cpu-used": "6", "row-mt": "1"},
        {},
    ),
}
FILMS = (*_ENCODINGS, ".gif")
_BT709, _SRGB_CURVE = 1, 13  # codes for primaries and matrix, and for the transfer curve


def write_frames(
    path: Path, frames: Iterable[Image.Image], size: tuple[int, int], fps: float
) -> list[str]:
    """Write flat artwork in the format of the suffix, whole or not at all, and return notes.

    A GIF loops, and should have at most `gif.MOST_FPS` frames a second.
    """
    pixels = (np.asarray(each if each.mode == "RGB" else each.convert("RGB")) for each in frames)
    with replacing(path) as draft:
        if draft.suffix == ".gif":
            with draft.open("wb") as file:
                write_gif(file, changed_frames(pixels, fps))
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
    """Write a video in the format of the suffix. Both sides of `size` must be even.

    A pixel may have a fourth byte, which is ignored.
    """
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
    codec, options, container_options = _ENCODINGS[suffix]
    # An absolute path keeps FFmpeg from reading a name such as "take:1.mp4" as a protocol.
    with av.open(str(path.absolute()), "w", suffix[1:], options=container_options) as container:
        stream = container.add_stream(codec, rate, options)
        assert isinstance(stream, av.VideoStream)
        stream.width, stream.height, stream.pix_fmt = *size, "yuv420p"
        context = stream.codec_context
        context.colorspace, context.color_primaries, context.color_trc = _BT709, _BT709, _SRGB_CURVE
        context.color_range = ColorRange.MPEG
        context.thread_type = "AUTO"  # encode while the next frame is drawn
        context.gop_size = math.ceil(2 * rate)  # a key frame every two seconds, for seeking
        converter = VideoReformatter()
        for index, pixels in enumerate(frames):
            frame = converter.reformat(
                av.VideoFrame.from_numpy_buffer(
                    pixels, "rgb24" if pixels.shape[2] == 3 else "rgba"
                ),
                format="yuv420p",
                dst_colorspace=Colorspace.ITU709,
                dst_color_range=ColorRange.MPEG,
            )
            frame.pts, frame.time_base = index, 1 / rate
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
