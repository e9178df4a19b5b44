"""The footfall diagram: when each paw is on the ground, under bands that name the gait."""

import math
from functools import cache
from itertools import product

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from purrform.actions.catalogue import CLIP_COLOUR, KINDS
from purrform.body.species import species_of
from purrform.geometry.arrays import Floats
from purrform.playback.plan import Plan
from purrform.rig.skeleton import LEG_NAMES

Colour = tuple[int, int, int]
Box = tuple[float, float, float, float]  # left, top, right, bottom

_PAPER: Colour = (251, 248, 243)
_INK: Colour = (52, 46, 42)
FAINT_INK: Colour = (112, 103, 95)
_FINE = 4  # round shapes are drawn this much larger, then reduced

LINE_HEIGHT = 236  # points that one line of the diagram would like
LEAST_LINE_HEIGHT = 190
KEY_HEIGHT = 34
LABEL_WIDTH = 104
_STRIDE_WIDTH = 18  # points that a stride needs to be read
_MOST_LINES = 4
_LEG_LABELS = {"LH": "Left hind", "LF": "Left fore", "RH": "Right hind", "RF": "Right fore"}
# Blue against amber, and light against dark, survive colour blindness; bands are named as well.
SIDE_COLOURS: dict[str, Colour] = {"L": (38, 84, 132), "R": (186, 106, 30)}
_OTHER_COLOURS: dict[str, Colour] = {
    "stand": (226, 222, 215),
    "jump": (172, 150, 214),
}
_RULE: Colour = (214, 207, 197)
_TICK_STEPS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600)


class Canvas:
    """A picture to draw on. Lengths are in points, and a point is `scale` pixels."""

    def __init__(self, size: tuple[int, int], scale: float) -> None:
        self.image, self.scale = Image.new("RGB", size, _PAPER), scale
        self._draw = ImageDraw.Draw(self.image)
        self._font = cache(lambda size: ImageFont.load_default(max(size * scale, 1.0)))

    def pixels(self, box: Box) -> tuple[int, int, int, int]:
        """A box in whole pixels, at least one each way."""
        left, top, right, bottom = (round(side * self.scale) for side in box)
        return left, top, max(right, left + 1), max(bottom, top + 1)

    def fill(self, box: Box, colour: Colour) -> None:
        self.image.paste(colour, self.pixels(box))

    def rounded(self, box: Box, radius: float, content: Colour | Image.Image) -> None:
        """Fill a box with round corners by a colour, or by a picture of its size in pixels."""
        left, top, right, bottom = self.pixels(box)
        mask = Image.new("L", (right - left, bottom - top), 255)
        reach = min(round(radius * self.scale), mask.width // 2, mask.height // 2)
        if reach:
            disc = Image.new("L", (2 * reach * _FINE,) * 2)
            ImageDraw.Draw(disc).ellipse((0, 0, disc.width - 1, disc.height - 1), 255)
            disc = disc.reduce(_FINE)
            for x, y in product((0, 1), repeat=2):
                corner = disc.crop((x * reach, y * reach, (x + 1) * reach, (y + 1) * reach))
                mask.paste(corner, (x * (mask.width - reach), y * (mask.height - reach)))
        self.image.paste(content, (left, top, right, bottom), mask)

    def text(
        self, x: float, y: float, words: str, size: float, anchor: str = "lm", colour: Colour = _INK
    ) -> None:
        self._draw.text((x * self.scale, y * self.scale), words, colour, self._font(size), anchor)

    def text_width(self, words: str, size: float) -> float:
        return float(self._font(size).getlength(words)) / self.scale

    def badge(self, x: float, y: float, number: int) -> None:
        """The numbered disc that ties a frame to its place on the time axis."""
        self.rounded((x - 13, y - 13, x + 13, y + 13), 13, _INK)
        self.text(x, y, str(number), 17, "mm", _PAPER)


def draw_footfalls(
    canvas: Canvas, box: Box, plan: Plan, span: tuple[float, float], lines: int, marks: Floats
) -> None:
    """Fill a box with the diagram, and number the times in `marks` on it from 1."""
    left, top, right, bottom = box
    height = (bottom - top - KEY_HEIGHT) / lines
    edges = np.linspace(span[0], max(span[1], span[0] + 0.01), lines + 1)
    homes = np.searchsorted(edges[1:-1], marks, side="right")
    for index in range(lines):
        area = (left + LABEL_WIDTH, top + index * height, right, top + (index + 1) * height)
        line = _Line(canvas, area, edges[index], edges[index + 1])
        line.draw_gaits(plan)
        line.draw_axis()
        line.draw_stances(plan)
        line.draw_marks(marks[homes == index], 1 + int((homes < index).sum()))

    x, y = left + LABEL_WIDTH, bottom - KEY_HEIGHT / 2
    used = {gait.name for gait in plan.gaits if gait.end > span[0] and gait.start < span[1]}
    for name, colour in _colours(plan).items():
        if name in used:
            canvas.rounded((x, y - 9, x + 26, y + 9), 4, colour)
            canvas.text(x + 33, y, name, 17)
            x += 56 + canvas.text_width(name, 17)
    canvas.text(right, y, "A bar is a paw on the ground.", 17, "rm", FAINT_INK)


def lines_wanted(plan: Plan, span: tuple[float, float], width: float) -> int:
    """How many lines of `width` points the diagram should wrap over for its steps to show."""
    steps = plan.stances[0][:, 0]
    periods = np.diff(steps[(steps >= span[0]) & (steps <= span[1])])
    if not len(periods):
        return 1
    strides = (span[1] - span[0]) / max(float(np.median(periods)), 1e-3)
    return min(math.ceil(strides * _STRIDE_WIDTH / (width - LABEL_WIDTH)), _MOST_LINES)


class _Line:
    """One line of the diagram. From the top: badges, gait bands, four legs, the time axis."""

    def __init__(self, canvas: Canvas, box: Box, start: float, end: float) -> None:
        self.canvas, self.start, self.end = canvas, start, end
        self.left, self.top, self.right, bottom = box
        self.bands, self.legs, self.axis = self.top + 40, self.top + 68, bottom - 36

    def x(self, time: float) -> float:
        share = (time - self.start) / (self.end - self.start)
        return self.left + min(max(share, 0.0), 1.0) * (self.right - self.left)

    def draw_gaits(self, plan: Plan) -> None:
        middle, colours = (self.bands + self.legs) / 2, _colours(plan)
        self.canvas.text(self.left - 12, middle, "Gait", 18, "rm", FAINT_INK)
        for gait in plan.gaits:
            left, right = self.x(gait.start), self.x(gait.end)
            if right > left:
                red, green, blue = colour = colours[gait.name]
                tint = (191 + red // 4, 190 + green // 4, 188 + blue // 4)
                self.canvas.fill((left, self.bands, right, self.legs), colour)
                self.canvas.fill((left, self.legs, right, self.axis), tint)
                if self.canvas.text_width(gait.name, 18) + 4 < right - left:
                    self.canvas.text((left + right) / 2, middle, gait.name, 18, "mm")

    def draw_axis(self) -> None:
        least = (self.end - self.start) * 80 / (self.right - self.left)
        step = next((step for step in _TICK_STEPS if step >= least), _TICK_STEPS[-1])
        for count in range(math.ceil(self.start / step - 1e-6), int(self.end / step + 1e-6) + 1):
            x = self.x(count * step)
            self.canvas.fill((x - 0.5, self.legs, x + 0.5, self.axis), _RULE)
            self.canvas.fill((x - 0.5, self.axis, x + 0.5, self.axis + 6), FAINT_INK)
            self.canvas.text(x, self.axis + 19, f"{count * step:g} s", 17, "mm", FAINT_INK)
        self.canvas.fill((self.left, self.axis, self.right, self.axis + 1), FAINT_INK)

    def draw_stances(self, plan: Plan) -> None:
        pitch = (self.axis - self.legs - 8) / len(LEG_NAMES)
        for row, (name, stances) in enumerate(zip(LEG_NAMES, plan.stances, strict=True)):
            y, colour = self.legs + 4 + (row + 0.5) * pitch, SIDE_COLOURS[name[0]]
            self.canvas.text(self.left - 12, y, _LEG_LABELS[name], 18, "rm")
            box = self.canvas.pixels((self.left, y - 0.33 * pitch, self.right, y + 0.33 * pitch))
            # Shading each column by its share keeps steps finer than a pixel from aliasing.
            shares = _covered(stances, np.linspace(self.start, self.end, box[2] - box[0] + 1))
            mask = np.tile(np.round(255 * shares).astype(np.uint8), (box[3] - box[1], 1))
            self.canvas.image.paste(colour, box, Image.fromarray(mask))

    def draw_marks(self, times: Floats, first: int) -> None:
        true = np.array([self.x(time) for time in times])
        # Crowded badges step aside, equally each way, and keep a leader to their time.
        room = 29.0 * np.arange(len(true))
        pushed = (
            np.maximum.accumulate(true - room) + np.minimum.accumulate((true - room)[::-1])[::-1]
        )
        places = np.clip(pushed / 2, self.left, self.right - room.max(initial=0)) + room
        elbow = self.bands - 6
        for number, (x, place) in enumerate(zip(true, places, strict=True), first):
            self.canvas.fill((place - 1, self.top + 26, place + 1, elbow), _INK)
            self.canvas.fill((min(x, place) - 1, elbow - 2, max(x, place) + 1, elbow), _INK)
            self.canvas.fill((x - 1, elbow, x + 1, self.bands + 4), _INK)
            self.canvas.fill((x - 1, self.legs - 4, x + 1, self.axis), _INK)
            self.canvas.badge(place, self.top + 15, number)


def _colours(plan: Plan) -> dict[str, Colour]:
    """The colour of each activity's band. A gait's own is made paler, so that text shows on it."""
    colours = {"stand": _OTHER_COLOURS["stand"]}
    for gait in species_of(plan.rig).by_speed:
        red, green, blue = ((part + 255) // 2 for part in bytes.fromhex(gait.colour[1:]))
        colours[gait.name] = red, green, blue
    actions = {span.name: CLIP_COLOUR for span in plan.gaits if span.is_clip}
    for name, colour in (actions | {name: kind.colour for name, kind in KINDS.items()}).items():
        red, green, blue = bytes.fromhex(colour[1:])
        colours[name] = red, green, blue
    return {**colours, **_OTHER_COLOURS}


def _covered(stances: Floats, edges: Floats) -> Floats:
    """The share of each interval between `edges` that lies within a stance."""
    if not len(stances):
        return np.zeros(len(edges) - 1)
    lengths = stances[:, 1] - stances[:, 0]
    totals = np.column_stack([lengths.cumsum() - lengths, lengths.cumsum()])
    return np.asarray(np.diff(np.interp(edges, stances.ravel(), totals.ravel())) / np.diff(edges))
