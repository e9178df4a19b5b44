"""Decode a raster picture or an SVG as RGBA. Its size is checked before it is decoded."""

import base64
import io
import os
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, unquote_to_bytes
from xml.etree import ElementTree

import numpy as np
import resvg_py
from PIL import Image, ImageOps

from purrform.errors import LARGEST_SIDE, PurrformError, located
from purrform.files.guard import note_input
from purrform.sprites.drawing import data_url, encoded

_PIXELS = {"": 1, "px": 1, "pt": 96 / 72, "pc": 16, "mm": 96 / 25.4, "cm": 96 / 2.54, "in": 96}
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2})?"
_NAMESPACE = "http://www.w3.org/2000/svg"
_UNSIZED = 512.0  # pixels a side, for a drawing that gives no size
_DEEPEST = 200  # elements within elements
_MOST_EMBEDDED = 100_000_000  # bytes of pictures in one drawing

_LARGEST_FILE = 300_000_000  # bytes; the largest picture fits, uncompressed
POSES_ROLE = "the poses"
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")
SUFFIXES = {".png", ".svg", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff"}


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
        if self.is_vector:
            return _size_of(_parse(self.data))
        with opened(self.data) as image:
            return image.size

    def decode(self, scale: float = 1.0) -> Image.Image:
        if self.is_vector:
            return render(self.data, self.folder, scale)
        with opened(self.data) as image:
            return scaled(as_rgba(image), scale)


def render(data: bytes, folder: Path | None, scale: float, *, inner: bool = False) -> Image.Image:
    root = _parse(data)
    width, height = _size_of(root)
    _check_size(width * scale, height * scale)
    if "viewBox" not in root.attrib:
        root.set("viewBox", f"0 0 {width} {height}")
    root.set("width", str(max(round(width * scale), 1)))
    root.set("height", str(max(round(height * scale), 1)))
    if root.tag == "svg":
        root.set("xmlns", _NAMESPACE)
    _embed(root, folder, inner)
    try:
        png = resvg_py.svg_to_bytes(
            svg_string=ElementTree.tostring(root, "unicode"),
            skip_system_fonts=not any(_tag(each) == "text" for each in root.iter()),
            dpi=96,
        )
    except ValueError as error:
        raise PurrformError(f"it cannot be drawn ({error}). Save it as a plain SVG.") from error
    with opened(bytes(png)) as image:
        return as_rgba(image)


def read_bytes(path: Path, limit: int = _LARGEST_FILE) -> bytes:
    note_input(path, POSES_ROLE)
    try:
        if not path.is_file():
            raise PurrformError("it is not an ordinary file. Check where it leads.")
        if path.stat().st_size > limit:
            raise PurrformError(f"it is over the limit of {limit // 10**6} MB. Save it smaller.")
        return path.read_bytes()
    except OSError as error:
        raise PurrformError(f"it cannot be opened: {error.strerror or error}.") from error


@contextmanager
def opened(data: bytes) -> Iterator[Image.Image]:
    """A picture whose header has been read and checked. Damage met in the block is reported."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of sizes that are refused below, and of odd EXIF
            with Image.open(io.BytesIO(data), formats=_FORMATS) as image:
                _check_size(*image.size)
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


def _parse(data: bytes) -> ElementTree.Element:
    try:
        root = ElementTree.fromstring(data.lstrip(b" \t\r\n"))
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise PurrformError(f"it is not a whole SVG ({error}). Save it again.") from error
    if _tag(root) != "svg":
        raise PurrformError("it is not an SVG drawing. Save it again as SVG or PNG.")
    level = [root]
    for _ in range(_DEEPEST):
        level = [child for element in level for child in element]
    if level:
        raise PurrformError(f"its groups nest over {_DEEPEST} deep. Ungroup them, or save a PNG.")
    return root


def _tag(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2]


def _size_of(root: ElementTree.Element) -> tuple[float, float]:
    """In pixels, at 96 to the inch."""
    box = [float(each) for each in re.findall(_NUMBER, root.get("viewBox", ""))][2:]
    across, down = box if len(box) == 2 and min(box) > 0 else (_UNSIZED, _UNSIZED)
    width, height = (_length(root.get(side, "")) for side in ("width", "height"))
    width = width or (height * across / down if height else across)
    height = height or width * down / across
    _check_size(width, height)
    return width, height


def _length(text: str) -> float:
    found = re.fullmatch(rf"\s*({_NUMBER})\s*([a-z]*)\s*", text)
    return max(float(found[1]), 0) * _PIXELS.get(found[2], 0) if found else 0.0


def _check_size(width: float, height: float) -> None:
    if not max(width, height) <= LARGEST_SIDE:
        raise PurrformError(
            f"it is {width:.0f}x{height:.0f}, over the limit of {LARGEST_SIDE:,} pixels a side. "
            "Save it smaller."
        )


def _embed(root: ElementTree.Element, folder: Path | None, inner: bool) -> None:
    total = 0
    for element in root.iter():
        for key, link in element.items():
            if key.rpartition("}")[2] != "href" or _tag(element) not in {"image", "feImage", "use"}:
                continue
            if not link or (link.startswith("#") and _tag(element) != "image"):
                continue
            with located("a picture in it" if link.startswith("data:") else f"its link {link!r}"):
                if _tag(element) == "use":
                    raise PurrformError("shapes in other files are not read. Paste them in.")
                data = _as_png(Picture(_fetch(link.strip(), folder)), inner)
            if (total := total + len(data)) > _MOST_EMBEDDED:
                raise PurrformError("its pictures are over the limit of 100 MB. Save it as PNG.")
            element.set(key, data_url(data))


def _as_png(picture: "Picture", inner: bool) -> bytes:
    if picture.is_vector and inner:
        raise PurrformError("drawings within drawings go too deep. Save it as PNG.")
    image = render(picture.data, None, 1, inner=True) if picture.is_vector else picture.decode()
    return encoded(image, compress_level=1)


def _fetch(link: str, folder: Path | None) -> bytes:
    if link.startswith("data:"):
        kind, _, body = link.partition(",")
        data = unquote_to_bytes(body)
        try:
            return base64.b64decode(data + b"==") if kind.endswith("base64") else data
        except ValueError as error:
            raise PurrformError("it is damaged. Embed it again.") from error
    if folder and not re.match(r"\w+:|//", link) and "\0" not in unquote(link):
        path = Path(os.path.realpath(folder / unquote(link)))
        if path.is_relative_to(os.path.realpath(folder)) and os.path.isfile(path):  # noqa: PTH113
            return read_bytes(path)
    raise PurrformError("that is no file in the drawing's own folder. Embed the picture.")
