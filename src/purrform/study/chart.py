"""The factor chart (the paper's figure 3): a panel for each factor, and a bar for each task."""

import html
import tempfile
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from purrform.errors import PurrformError
from purrform.files.atomic import replacing
from purrform.study.answers import identity
from purrform.study.measures import FactorScore, Summary
from purrform.study.questions import FACTORS, OVERALL

Factors = dict[str, dict[str, FactorScore]]  # by task, then by factor

MOST_TASKS = 40
# Blue and orange differ in lightness too, so they hold for any colour vision and in grey.
_TASK, _WHOLE, _INK, _SOFT, _GRID = "#5b9bd0", "#f5c060", "#1f2328", "#555b63", "#dfe2e6"
_FONTS = "Helvetica, Arial, 'Liberation Sans', 'DejaVu Sans', Aileron, sans-serif"
_WIDTH, _MARGIN, _GAP = 720, 14, 60  # the gap between panels holds the means
_MEANS = 33  # from a panel's edge to the end of its means
_ROW, _BAR, _HEADING, _AXIS = 19, 13, 24, 36
_ACROSS, _LONGEST = 3, 22  # panels in a row; letters in a task's name
_INCHES, _PIXELS = 7.2, 2160  # two columns of a journal, at 300 to the inch


def write_chart(factors: Factors, path: Path) -> None:
    suffix = path.suffix.lower()
    if suffix not in (".svg", ".png"):
        raise PurrformError(f"{path}: a chart is an .svg or a .png. End its name with one.")
    if not 0 < len(factors) <= MOST_TASKS:
        raise PurrformError(
            f"{path}: a chart shows the ratings of 1 to {MOST_TASKS} tasks, and these answers "
            f"have {len(factors):,}. Check the task column, or leave the chart out."
        )
    svg = _chart(factors)
    with replacing(path) as draft:
        if suffix == ".svg":
            draft.write_text(svg, encoding="utf-8")
        else:
            _rasterise(svg, draft)


def _rasterise(svg: str, path: Path) -> None:
    from PIL import ImageFont

    from purrform.sprites.drawing import rasterised

    with tempfile.TemporaryDirectory() as folder:
        spare = Path(folder) / "Aileron.ttf"  # Pillow's own, for a system with no fonts
        spare.write_bytes(getattr(ImageFont.load_default(12), "font_bytes", b""))
        image = rasterised(svg, width=_PIXELS, dpi=96, font_files=[str(spare)])
    image.convert("RGB").save(path, dpi=(_PIXELS / _INCHES,) * 2)


def _chart(factors: Factors) -> str:
    labels = [_label(task, scores) for task, scores in factors.items()]
    left = _MARGIN + max(map(_width, labels)) + 8
    right = _WIDTH - _MARGIN + _GAP - _MEANS
    pitch, drop = (right - left) / _ACROSS, _HEADING + _ROW * len(factors) + _AXIS
    parts: list[str] = []
    for index, (name, factor) in enumerate(FACTORS.items()):
        x, y = left + pitch * (index % _ACROSS), _MARGIN + drop * (index // _ACROSS) + _HEADING
        parts.append(_text(x, y - 9, factor.title, 'font-size="13" font-weight="bold"'))
        parts += _panel({task: row[name] for task, row in factors.items()}, x, y, pitch - _GAP)
        if index % _ACROSS == 0:
            for row, label in enumerate(labels):
                parts.append(_text(x - 8, y + _ROW * (row + 0.5) + 4, label, 'text-anchor="end"'))
    foot = _MARGIN + 2 * drop
    middle = (left + right - _GAP) / 2
    key = "Bars are means, whiskers 95% confidence intervals, and the dashed line is neutral."
    parts.append(
        _text(middle, foot, "Factor fulfilment (%)", 'text-anchor="middle" font-size="12"')
    )
    parts.append(_text(middle, foot + 17, key, f'text-anchor="middle" fill="{_SOFT}"'))
    height = foot + 17 + _MARGIN
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {height}" '
            f'width="{_INCHES}in" height="{_INCHES * height / _WIDTH:.2f}in" role="img" '
            f'font-family="{_FONTS}" font-size="11" fill="{_INK}">',
            "<title>Fulfilment of six creativity factors, by task</title>",
            f'<rect width="{_WIDTH}" height="{height}" fill="#fff"/>',
            *parts,
            "</svg>\n",
        ]
    )


def _panel(scores: dict[str, FactorScore], x: float, y: float, width: float) -> Iterator[str]:
    bottom = y + _ROW * len(scores)
    for tick in range(0, 101, 25):
        at = x + width * tick / 100
        yield f'<path d="M{at:.1f} {y}V{bottom + 3}" stroke="{_GRID}"/>'
        yield _text(
            at, bottom + 15, str(tick), f'text-anchor="middle" font-size="10" fill="{_SOFT}"'
        )
    yield _text(
        x + width + _MEANS, y - 3, "Mean", f'text-anchor="end" font-size="9" fill="{_SOFT}"'
    )
    for row, (task, score) in enumerate(scores.items()):
        colour = _WHOLE if identity(task) == OVERALL else _TASK
        yield from _bar(score.fulfilment, x, y + _ROW * (row + 0.5), width, colour)
    yield f'<path d="M{x:.1f} {y}V{bottom + 3}" stroke="{_SOFT}"/>'
    yield (
        f'<path d="M{x + width / 2:.1f} {y}V{bottom + 3}" stroke="{_INK}" stroke-width="0.7" '
        'stroke-dasharray="3 2"/>'
    )


def _bar(met: Summary, x: float, y: float, width: float, colour: str) -> Iterator[str]:
    yield (
        f'<rect x="{x:.1f}" y="{y - _BAR / 2}" width="{width * met.mean / 100:.1f}" '
        f'height="{_BAR}" fill="{colour}"/>'
    )
    if margin := met.margin:
        ends = [met.mean - margin, met.mean + margin]
        low, high = (x + width * min(max(end, 0), 100) / 100 for end in ends)
        # An interval that runs off the scale has no cap at that end.
        capped = [at for at, end in zip((low, high), ends, strict=True) if 0 <= end <= 100]
        caps = "".join(f"M{at:.1f} {y - 3}v6" for at in capped)
        yield f'<path d="M{low:.1f} {y}H{high:.1f}{caps}" stroke="{_INK}"/>'
    yield _text(x + width + _MEANS, y + 4, f"{met.mean:.1f}", 'text-anchor="end"')


def _label(task: str, scores: dict[str, FactorScore]) -> str:
    name = task if len(task) <= _LONGEST else f"{task[: _LONGEST - 1].rstrip()}…"
    n = next(iter(scores.values())).fulfilment.n
    return f"{name.capitalize() if name.islower() else name} (n = {n})"


def _width(text: str) -> float:
    """A generous guess, since the reader's fonts are not known."""
    return sum(
        11 if unicodedata.east_asian_width(c) == "W" or c in "MWmw" else 8 if c.isupper() else 6
        for c in text
    )


def _text(x: float, y: float, words: str, style: str) -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{html.escape(words)}</text>'
