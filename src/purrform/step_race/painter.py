"""Paint the race's frames with Pillow. Lengths are in layout units: pixels at the usual size."""

import html
import math
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from PIL import Image, ImageColor, ImageDraw

from purrform.sprites.drawing import INK, PAPER, SOFT_INK, Ink, Point, font, rasterised
from purrform.sprites.sky import SkyPainter
from purrform.step_race import script
from purrform.step_race.competitors import avatar
from purrform.step_race.days import ACTIVITIES, MINUTES
from purrform.step_race.script import GOLD, Race, RaceFrame, Runner

_STENCIL_HEIGHT, _BASELINE = 1.4, 1.05  # of a stencil, in sizes of its text
_FINE = 3
_FAMILIES = "'Segoe UI','Helvetica Neue','Noto Sans','Liberation Sans','DejaVu Sans',Arial"
_UNASSIGNED = "\U0010fffd"  # shows what a font draws for a letter that it lacks

_WIDTH, _HEIGHT = 1280, 720
_SKY, _FOOT = 190, 40  # the least height of the sky, and that of the legend
_LANE = (110, 200)  # the least and the most
_CARD = (16, 264, 98)  # its left, width and height
_STRIP = (236, 12)
_PATH = 0.36  # of a lane's height
_FIGURE = 0.88  # an avatar's height, in lanes


class Pen:
    def __init__(self, picture: Image.Image, scale: float) -> None:
        self.picture, self.scale = picture, scale  # pixels in a unit

    def pixels(self, length: float) -> int:
        return round(length * self.scale)

    def size(self, length: float) -> int:
        return max(self.pixels(length), 1)

    def box(self, x: float, y: float, width: float, height: float, ink: Ink) -> None:
        left, top = self.pixels(x), self.pixels(y)
        right, bottom = self.pixels(x + width), self.pixels(y + height)
        self.picture.paste(ink, (left, top, max(right, left + 1), max(bottom, top + 1)))

    def card(
        self, x: float, y: float, width: float, height: float, ink: Ink, radius: float = 99
    ) -> None:
        self.stamp(x, y, _rounded(self.size(width), self.size(height), self.size(radius)), ink)

    def shadow(self, x: float, y: float, width: float, height: float) -> None:
        """About a centre."""
        mask = _oval(self.size(width), self.size(height))
        self.stamp(x - width / 2, y - height / 2, mask, (40, 30, 50))

    def shape(self, x: float, y: float, side: float, points: Sequence[Point], ink: Ink) -> None:
        """`points` run from 0 to 1 in a square."""
        self.stamp(x, y, _polygon(tuple(points), self.size(side)), ink)

    def stamp(self, x: float, y: float, mask: Image.Image, ink: Ink | Image.Image) -> None:
        self.picture.paste(ink, (self.pixels(x), self.pixels(y)), mask)

    def letters(self, text: str, size: float, *, bold: bool = False) -> Image.Image:
        return _stencil(text, self.size(size), bold=bold)

    def write(self, x: float, y: float, mask: Image.Image, ink: Ink, align: float = 0) -> float:
        """Centred on `y`, with the share `align` of its width left of `x`. Gives its right edge."""
        width = self.width(mask)
        self.stamp(x - align * width, y - mask.height / self.scale / 2, mask, ink)
        return x + (1 - align) * width

    def width(self, mask: Image.Image) -> float:
        return mask.width / self.scale


class RacePainter:
    def __init__(self, race: Race, size: tuple[int, int]) -> None:
        self._race, count = race, len(race.competitors)
        across = min(max(_HEIGHT * size[0] / size[1], 860), _WIDTH)
        self._scale = scale = min(size[0] / across, size[1] / (_SKY + _FOOT + count * _LANE[0]))
        self._width, self._height = size[0] / scale, size[1] / scale
        self._lane = min(max(0.62 * self._height / count, _LANE[0]), _LANE[1], self._width / 6)
        self._horizon = self._height - _FOOT - count * self._lane
        self._start = _CARD[0] + _CARD[1] + 0.72 * self._lane
        self._finish = self._width - 0.66 * self._lane
        self._sky = SkyPainter(size, self._horizon / self._height)
        self._avatars = [avatar(c.sprites, _FIGURE * self._lane * scale) for c in race.competitors]

        names = [_drawable(each.name) for each in race.competitors]
        self.notes = [
            f"No font here has every letter of {each.name!r}. The page (.html) shows it whole."
            for each, name in zip(race.competitors, names, strict=True)
            if name != each.name
        ]
        names = [name or f"Lane {number}" for number, name in enumerate(names, 1)]
        self._names = [
            {
                points: _fitted(name, max(round(points * scale), 1), room * scale)
                for points, room in ((21, 125 if each.date else 200), (22, 240), (38, 330))
            }
            for each, name in zip(race.competitors, names, strict=True)
        ]
        self._strips = [self._strip(index) for index in range(count)]

    def paint(self, frame: RaceFrame) -> Image.Image:
        pen = Pen(self._sky.paint(frame.minute / 60), self._scale)
        self._field(pen, frame)
        for index, runner in enumerate(frame.runners):
            self._runner(pen, index, runner)
            self._card(pen, index, runner, frame.minute)
        self._legend(pen)
        if frame.finished is not None:
            self._confetti(pen, frame.finished)
        self._clock(pen, frame)
        self._headline(pen, frame)
        return pen.picture

    def _across(self, along: float) -> float:
        return self._start + along * (self._finish - self._start)

    def _field(self, pen: Pen, frame: RaceFrame) -> None:
        grass, mown, tuft, path, chalk = script.field_colours(frame.minute / 60)
        lane, deep = self._lane, _PATH * self._lane
        pen.box(0, self._horizon, self._width, self._height, grass)
        marks = [0, *(post / self._race.track for post in self._race.posts), 1]
        for left, right in zip(marks[::2], marks[1::2], strict=False):
            x = self._across(left)
            pen.box(x, self._horizon, self._across(right) - x, self._height, mown)
        lanes = zip(self._race.competitors, frame.runners, strict=True)
        for index, (each, runner) in enumerate(lanes):
            top = self._horizon + (index + 1) * lane - deep
            for across, up in script.TUFTS[index]:
                y = top - 13 - up**2 * (lane - deep - 22)
                pen.shape(across * self._width, y, 15, script.TUFT, tuft)
            pen.box(0, top, self._width, deep, path)
            pen.box(self._start - 3, top, 6, deep, chalk)
            for mark in marks[1:-1]:
                pen.box(self._across(mark) - 1, top, 2, deep, chalk)
            square = deep / 4
            for n in range(8):
                x, y = self._finish + (n % 2 - 1) * square, top + n // 2 * square
                pen.box(x, y, square, square, INK if (n + n // 2) % 2 else PAPER)
            ground, reach = top + deep / 2, self._across(runner.along)
            for n in range(1, int((reach - self._start) / 15)):  # footprints, left and right
                pen.card(self._start + 15 * n - 4, ground - 6 + n % 2 * 8, 9, 5, each.colour)
        pole = self._horizon + (1 - _PATH) * lane
        pen.box(self._finish - 2, pole - 1.02 * lane, 4, 1.02 * lane, PAPER)
        for n in range(12):
            square = lane / 12
            x, y = self._finish + 2 + n % 4 * square, pole - lane + n // 4 * square
            wave = 2 * math.sin(n % 4 - frame.minute / 6 - 5 * (frame.finished or 0))
            pen.box(x, y + wave, square, square, INK if (n + n // 4) % 2 else PAPER)

    def _runner(self, pen: Pen, index: int, runner: Runner) -> None:
        x = self._across(runner.along)
        y = self._horizon + (index + 1 - _PATH / 2 + 0.04) * self._lane
        pen.shadow(x, y, 0.6 * self._lane, 0.1 * self._lane)
        figure = self._avatars[index]
        image, (left, up) = figure.images[runner.pose], figure.pivot
        pen.stamp(x - left / self._scale, y - up / self._scale, image, image)

    def _card(self, pen: Pen, index: int, runner: Runner, minute: float) -> None:
        each, (x, width, height) = self._race.competitors[index], _CARD
        y = self._horizon + (index + 1) * self._lane - height - min(self._lane / 10 - 7, 10)
        is_first = runner.rank == 1 and len(self._names) > 1
        pen.card(x - 3, y - 3, width + 6, height + 6, GOLD if is_first else each.colour, 17)
        pen.card(x, y, width, height, PAPER, 14)
        left, right = x + 14, x + width - 14
        pen.card(left, y + 9, 28, 28, GOLD if is_first else each.colour)
        if is_first:
            pen.shape(left + 5, y + 14, 18, script.CROWN, INK)
        elif runner.rank:
            pen.write(left + 14.5, y + 23, pen.letters(str(runner.rank), 18, bold=True), PAPER, 0.5)
        pen.write(left + 36, y + 23, self._names[index][21], each.colour)
        if each.date:
            pen.write(right, y + 24, pen.letters(each.date, 12), SOFT_INK, 1)
        edge = pen.write(left, y + 55, pen.letters(f"{runner.steps:,}", 27, bold=True), INK)
        words = pen.letters(runner.activity.words, 18, bold=True)
        if edge + 56 < right - pen.width(words):
            pen.write(edge + 4, y + 60, pen.letters("steps", 14), SOFT_INK)
        pen.card(right - pen.width(words) - 16, y + 53, 11, 11, runner.activity.colour)
        pen.write(right, y + 57, words, INK, 1)
        bright, faint = self._strips[index]
        done = minute / MINUTES
        pen.picture.paste(faint, (pen.pixels(left), pen.pixels(y + 76)))
        part = bright.crop((0, 0, round(done * bright.width), bright.height))
        pen.picture.paste(part, (pen.pixels(left), pen.pixels(y + 76)))
        if done < 1:
            pen.card(left + done * _STRIP[0] - 1.5, y + 73, 3, _STRIP[1] + 6, INK)

    def _strip(self, index: int) -> tuple[Image.Image, Image.Image]:
        """The day's activities, as they look once they have happened, and before."""
        colours = [ImageColor.getrgb(each.colour) for each in self._race.activities[index]]
        width, height = (max(round(side * self._scale), 1) for side in _STRIP)
        strip = Image.fromarray(np.array([colours], np.uint8))
        strip = strip.resize((width, height), Image.Resampling.BOX)
        return strip, Image.blend(strip, Image.new("RGB", strip.size, PAPER), 0.72)

    def _legend(self, pen: Pen) -> None:
        y = self._height - _FOOT / 2
        pen.box(0, self._height - _FOOT, self._width, _FOOT + 1, PAPER)
        for index, activity in enumerate(ACTIVITIES):
            left, row = _CARD[0] + index % 3 * 88, y - 9 + index // 3 * 17
            pen.card(left, row - 5, 10, 10, activity.colour)
            pen.write(left + 14, row, pen.letters(activity.words, 14), SOFT_INK)
        track = self._race.track
        for steps in (0, *self._race.posts, track):
            text = "Finish" if steps == track else script.short(steps) if steps else "Start"
            x = self._across(steps / track)
            if steps == track or self._finish - x > 56:
                pen.write(x, y, pen.letters(text, 17, bold=True), SOFT_INK, 0.5)

    def _clock(self, pen: Pen, frame: RaceFrame) -> None:
        title = pen.letters(self._race.title, 14)
        width = max(pen.width(title) + 28, 136)
        pen.card(16, 16, width, 76, PAPER, 14)
        # Each figure has a place of its own, so that a running time does not shake.
        for figure, x in zip(frame.time, (-41, -18, 0, 18, 41), strict=True):
            pen.write(16 + width / 2 + x, 44, pen.letters(figure, 38, bold=True), INK, 0.5)
        pen.write(16 + width / 2, 76, title, SOFT_INK, 0.5)
        if self._race.synthetic:
            label = pen.letters(script.SYNTHETIC, 14, bold=True)
            pen.card(16, 98, pen.width(label) + 22, 24, INK)
            pen.write(27, 110, label, PAPER)

    def _headline(self, pen: Pen, frame: RaceFrame) -> None:
        size = 22 if frame.finished is None else 38
        words = pen.letters(frame.headline, size, bold=True)
        name = None if frame.leader is None else self._names[frame.leader][size]
        width = 1.4 * size + pen.width(words) + (pen.width(name) + 1.7 * size if name else 0)
        height = 2 * size
        if frame.finished is None:
            x, y = self._width - 16 - width, 16.0
        else:  # it drops in, and bounces
            bounce = math.exp(-7 * frame.finished) * math.cos(11 * frame.finished)
            x = min(max((self._width - width) / 2, 204), self._width - width - 16)
            y = 0.56 * self._horizon - height / 2 - 150 * bounce
            pen.card(x - 5, y - 5, width + 10, height + 10, GOLD, 29)
        pen.card(x, y, width, height, PAPER, 0.64 * size)
        x, y = x + 0.7 * size, y + height / 2
        if name and frame.leader is not None:
            pen.shape(x, y - 0.55 * size, 1.05 * size, script.CROWN, GOLD)
            x = pen.write(x + 1.4 * size, y, name, self._race.competitors[frame.leader].colour)
            x += 0.3 * size
        pen.write(x, y, words, INK)

    def _confetti(self, pen: Pen, seconds: float) -> None:
        for index, (across, delay, fall, spin) in enumerate(script.CONFETTI):
            age = seconds - delay
            x = across * self._width + 18 * math.sin(spin * age / 2)
            y = age * fall * 0.6 * self._height - 12
            colour = script.CONFETTI_COLOURS[index % len(script.CONFETTI_COLOURS)]
            if x > _CARD[0] + _CARD[1] + 6 or y < self._horizon - 12:
                pen.card(x, y, 10, 3 + round(7 * abs(math.cos(spin * age))), colour, 2)


def usual_size(competitors: int) -> tuple[int, int]:
    """Tall enough for avatars of 96 pixels."""
    return _WIDTH, max(_HEIGHT, _SKY + _FOOT + competitors * _LANE[0])


def _drawable(name: str) -> str:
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


def _system_stencil(text: str, size: int) -> Image.Image:
    width, height = 2 * size * (len(text) + 1), round(_STENCIL_HEIGHT * size)
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}">'
        f'<text x="1" y="{round(_BASELINE * size)}" font-size="{size}" font-weight="bold" '
        f'font-family="{_FAMILIES},sans-serif">{html.escape(text)}</text></svg>'
    )
    try:
        mask = rasterised(svg).getchannel("A")
    except ValueError:  # a character that XML cannot hold
        return Image.new("L", (1, height))
    return mask.crop((0, 0, (mask.getbbox() or (0, 0, 1))[2], height))


def _fitted(text: str, size: int, width: float) -> Image.Image:
    """The stencil of some bold text, cut short if it is wider than `width`."""
    mask, kept = _stencil(text, size, bold=True), len(text)
    while mask.width > width and kept > 1:
        kept = min(kept - 1, max(int(kept * width / mask.width), 1))
        mask = _stencil(f"{text[:kept].rstrip()}...", size, bold=True)
    return mask


@lru_cache(256)
def _stencil(text: str, size: int, *, bold: bool = False) -> Image.Image:
    if not text.isascii():
        return _system_stencil(text, size)
    glyphs = [_glyph(letter, size, bold) for letter in text]
    width = round(sum(advance for _, advance in glyphs)) + 2 * _FINE
    mask, x = Image.new("L", (width, round(_STENCIL_HEIGHT * size) * _FINE)), 0.0
    for glyph, advance in glyphs:
        mask.paste(255, (round(x) - size, 0), glyph)
        x += advance
    return mask.reduce(_FINE)


@lru_cache(1024)
def _glyph(letter: str, size: int, bold: bool) -> tuple[Image.Image, float]:
    """Drawn finely, with a margin of `size` pixels each side; and how far it moves the pen."""
    face, stroke = font(size * _FINE), round(size * _FINE / 40) * bold
    advance = face.getlength(letter) + 1.4 * stroke
    mask = Image.new("L", (round(advance) + 2 * size, round(_STENCIL_HEIGHT * size) * _FINE))
    at = size + stroke, round(_BASELINE * size) * _FINE
    ImageDraw.Draw(mask).text(at, letter, 255, face, "ls", stroke_width=stroke)
    return mask, advance


@lru_cache(128)
def _rounded(width: int, height: int, radius: int) -> Image.Image:
    mask = Image.new("L", (width * _FINE, height * _FINE))
    radius = min(radius * _FINE, (min(mask.size) - 2) // 2)
    ImageDraw.Draw(mask).rounded_rectangle((0, 0, mask.width - 1, mask.height - 1), radius, 255)
    return mask.reduce(_FINE)


@lru_cache(16)
def _oval(width: int, height: int) -> Image.Image:
    mask = Image.new("L", (width * _FINE, height * _FINE))
    ImageDraw.Draw(mask).ellipse((0, 0, mask.width - 1, mask.height - 1), 46)
    return mask.reduce(_FINE)


@lru_cache(16)
def _polygon(points: tuple[Point, ...], side: int) -> Image.Image:
    mask = Image.new("L", (side * _FINE, side * _FINE))
    ImageDraw.Draw(mask).polygon([(x * mask.width, y * mask.height) for x, y in points], 255)
    return mask.reduce(_FINE)
