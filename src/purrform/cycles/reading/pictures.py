"""One picture's bytes as RGBA, whatever saved it. Its size is checked before it is decoded."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from purrform.errors import LARGEST_SIDE, PurrformError
from purrform.files.guard import note_input

LARGEST_FILE = 300_000_000  # bytes; the largest picture fits, uncompressed
POSES_ROLE = "the poses"
FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")
SUFFIXES = {".png", ".svg", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff"}


def read_bytes(path: Path, limit: int = LARGEST_FILE) -> bytes:
    note_input(path, POSES_ROLE)
    try:
        if not path.is_file():
            raise PurrformError("it is not an ordinary file. Check where it leads.")
        if path.stat().st_size > limit:
            raise PurrformError(f"it is over the limit of {limit // 10**6} MB. Save it smaller.")
        return path.read_bytes()
    except OSError as error:
        raise PurrformError(f"it cannot be opened: {error.strerror or error}.") from error


def check_size(width: float, height: float) -> None:
    if not max(width, height) <= LARGEST_SIDE:
        raise PurrformError(
            f"it is {width:.0f}x{height:.0f}, over the limit of {LARGEST_SIDE:,} pixels a side. "
            "Save it smaller."
        )


@contextmanager
def opened(data: bytes) -> Iterator[Image.Image]:
    """A picture whose header has been read and checked. Damage met in the block is reported."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of sizes that are refused below, and of odd EXIF
            with Image.open(io.BytesIO(data), formats=FORMATS) as image:
                check_size(*image.size)
                yield image
    except Image.DecompressionBombError as error:
        raise PurrformError(
            f"it is over the limit of {LARGEST_SIDE:,} pixels a side. Save it smaller."
        ) from error
    except (OSError, ValueError, SyntaxError, EOFError, IndexError, TypeError) as error:
        raise PurrformError(
            f"it is {'damaged, or not a picture' if data else 'an empty file'}. "
            "Save it again as PNG or SVG."
        ) from error


def as_rgba(image: Image.Image) -> Image.Image:
    image = ImageOps.exif_transpose(image) or image
    if not image.mode.startswith("I"):
        return image.convert("RGBA")
    deep = np.asarray(image)  # 16-bit grey, which Pillow would clip instead of scaling
    grey = Image.fromarray((deep >> 8).astype(np.uint8)).convert("RGBA")
    if "transparency" in image.info:
        grey.putalpha(Image.fromarray(deep != image.info["transparency"]).convert("L"))
    return grey


def scaled(image: Image.Image, scale: float) -> Image.Image:
    if scale == 1:
        return image
    size = max(round(image.width * scale), 1), max(round(image.height * scale), 1)
    return image.resize(size, Image.Resampling.LANCZOS)


@dataclass(frozen=True)
class Picture:
    """A raster picture or an SVG, known by its contents and not its name."""

    data: bytes
    folder: Path | None = None  # where an SVG's references may be

    @staticmethod
    def at(path: Path) -> "Picture":
        return Picture(read_bytes(path), path.parent)

    @property
    def is_vector(self) -> bool:
        return self.data[:200].lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"<")

    def size(self) -> tuple[float, float]:
        from purrform.cycles.reading import svg  # which reads the pictures in it through here

        if self.is_vector:
            return svg.size_of(svg.parse(self.data))
        with opened(self.data) as image:
            return image.size

    def decode(self, scale: float = 1.0) -> Image.Image:
        from purrform.cycles.reading import svg

        if self.is_vector:
            return svg.render(self.data, self.folder, scale)
        with opened(self.data) as image:
            return scaled(as_rgba(image), scale)
