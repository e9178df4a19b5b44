"""Lines of text as stencils. Names beyond Pillow's own font are set in the system's fonts."""

import html
import io
import unicodedata
from functools import lru_cache

import resvg_py
from PIL import Image, ImageDraw

from purrform.cycles.drawing import font

HEIGHT, BASELINE = 1.4, 1.05  # of a stencil, in sizes of its text
_FINE = 3
_FAMILIES = "'Segoe UI','Helvetica Neue','Noto Sans','Liberation Sans','DejaVu Sans',Arial"
_UNASSIGNED = "\U0010fffd"  # shows what a font draws for a letter that it lacks


@lru_cache(256)
def stencil(text: str, size: int, *, bold: bool = False) -> Image.Image:
    if not text.isascii():
        return _system_stencil(text, size)
    glyphs = [_glyph(letter, size, bold) for letter in text]
    width = round(sum(advance for _, advance in glyphs)) + 2 * _FINE
    mask, x = Image.new("L", (width, round(HEIGHT * size) * _FINE)), 0.0
    for glyph, advance in glyphs:
        mask.paste(255, (round(x) - size, 0), glyph)
        x += advance
    return mask.reduce(_FINE)


def fitted(text: str, size: int, width: float) -> Image.Image:
    """In bold, cut short if it is wider than `width`."""
    mask, kept = stencil(text, size, bold=True), len(text)
    while mask.width > width and kept > 1:
        kept = min(kept - 1, max(int(kept * width / mask.width), 1))
        mask = stencil(f"{text[:kept].rstrip()}...", size, bold=True)
    return mask


def drawable(name: str) -> str:
    """The name, less the accents and the letters that no font here has."""
    if name.isascii():
        return name
    missing = _system_stencil(_UNASSIGNED, 20).tobytes()

    def drawn(letter: str) -> str:
        if letter.isascii() or unicodedata.category(letter) in ("Cf", "Mn"):
            return letter
        mask = _system_stencil(letter, 20)
        if mask.getbbox() and mask.tobytes() != missing:
            return letter
        return unicodedata.normalize("NFKD", letter).encode("ascii", "ignore").decode()

    return "".join(map(drawn, name)).strip()


@lru_cache(1024)
def _glyph(letter: str, size: int, bold: bool) -> tuple[Image.Image, float]:
    """Drawn finely, with a margin of `size` pixels each side; and how far it moves the pen."""
    face, stroke = font(size * _FINE), round(size * _FINE / 40) * bold
    advance = face.getlength(letter) + 1.4 * stroke
    mask = Image.new("L", (round(advance) + 2 * size, round(HEIGHT * size) * _FINE))
    at = size + stroke, round(BASELINE * size) * _FINE
    ImageDraw.Draw(mask).text(at, letter, 255, face, "ls", stroke_width=stroke)
    return mask, advance


def _system_stencil(text: str, size: int) -> Image.Image:
    width, height = 2 * size * (len(text) + 1), round(HEIGHT * size)
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}">'
        f'<text x="1" y="{round(BASELINE * size)}" font-size="{size}" font-weight="bold" '
        f'font-family="{_FAMILIES},sans-serif">{html.escape(text)}</text></svg>'
    )
    try:
        mask = Image.open(io.BytesIO(bytes(resvg_py.svg_to_bytes(svg_string=svg)))).getchannel("A")
    except ValueError:  # a character that XML cannot hold
        return Image.new("L", (1, height))
    return mask.crop((0, 0, (mask.getbbox() or (0, 0, 1))[2], height))
