"""Cues for a small figure, drawn pixel by pixel and put where the body leaves room for them.

Scaled down with the figure they would be specks, so they are fewer, and larger in proportion.
"""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image, ImageColor
from scipy import ndimage

from purrform.geometry.arrays import Floats

SMALL = 46  # pixels: a figure under this size takes these cues
_TINY = 26  # and one under this takes the smaller of each pair

INK, WATER, LETTER = "#33262e", "#7fd3f7", "#f3efff"
_COLOURS = {"w": "#fff", "b": WATER, "z": LETTER}

# Rows of pixels, from the smallest cue to the largest. Each is outlined when it is drawn.
_LETTERS = (
    "zzzz ..z. .z.. zzzz",
    "zzzzz ...z. ..z.. .z... zzzzz",
    "zzzzzzz ....zz. ...zz.. ..zz... .zz.... zzzzzzz",
)
_DROPS = (".b. .b. bbb wbb .b.", ".b.. .bb. bbbb wbbb .bb.", "..b.. ..b.. .bbb. bwbbb bwbbb .bbb.")
# The upper halves of the motion curves behind a runner that faces right: new, and then fading.
_CURVES = (
    ("....w ...w. .w.w. w..w. w.ww. w.ww.", "..w .w. .w. w.. w.. w.."),
    (
        "......w .....w. ..w.ww. .w..ww. .w.ww.. w..ww.. w..ww.. w..ww..",
        "..w.. .w... .w..w w..w. w..w. w..w. w..w. w..w.",
    ),
)

# What a place costs, against each pixel of distance from where the cue belongs.
_HIDDEN, _TOUCHING, _OUTSIDE = 3.0, 0.3, 0.25  # for each of the cue's pixels
_MARGIN = 16  # pixels round a cell that may grow

Pixels = NDArray[np.uint8]  # RGBA


def small_cues(
    activity: str,
    phase: float,
    image: Image.Image,
    head: Floats,
    facing: Floats,
    size: float,
    *,
    may_grow: bool,
) -> Iterator[tuple[Pixels, Floats]]:
    """One frame's cues, and the x and y of each one's top left corner in the cell."""
    solid = np.asarray(image.getchannel("A")) > 64
    body, grade = np.argwhere(solid)[:, ::-1] + 0.5, int(size >= _TINY)
    if not len(body):
        return
    wanted = {"run": _curves, "tired": _droplets, "sleep": _letters}[activity]
    cost = np.pad(_HIDDEN * solid + _TOUCHING * ndimage.binary_dilation(solid), _MARGIN)
    cost[_MARGIN + int(body[:, 1].max()) + 1 :] += _HIDDEN * (abs(facing[1]) < 0.1)  # the ground
    outside = np.pad(np.zeros_like(solid[1:-1, 1:-1]), _MARGIN + 1, constant_values=True)
    cost += outside * (_OUTSIDE if may_grow else 1e6)
    for cue, middle in wanted(body, head, facing, phase, grade):
        drawn = cue[..., 3] > 0
        costs = (sliding_window_view(cost, drawn.shape) * drawn).sum(axis=(2, 3))
        ys, xs = np.indices(costs.shape) - _MARGIN
        away = np.hypot(xs + cue.shape[1] / 2 - middle[0], ys + cue.shape[0] / 2 - middle[1])
        costs += away**2 if activity == "run" else away  # curves mean nothing unless they trail
        if costs.min() < 1e6:  # or else the cell is smaller than the cue
            y, x = np.unravel_index(costs.argmin(), costs.shape)
            cost[y : y + cue.shape[0], x : x + cue.shape[1]] += 2 * _HIDDEN * drawn
            yield cue, np.array([x, y], float) - _MARGIN


def _curves(
    body: Floats, _: Floats, facing: Floats, phase: float, grade: int
) -> Iterator[tuple[Pixels, Floats]]:
    if phase:
        cue = _outlined(_CURVES[grade][phase > 0.5])
        cue = np.vstack([cue[:-1], cue[-3::-1]])
        cue = np.rot90(cue, round(np.arctan2(-facing[1], facing[0]) / (np.pi / 2)))
        middle = body.mean(axis=0)
        rear = np.percentile((middle - body) @ facing, 93)
        yield cue, middle - (rear + 1 + 7 * phase) * facing


def _droplets(
    body: Floats, head: Floats, facing: Floats, phase: float, grade: int
) -> Iterator[tuple[Pixels, Floats]]:
    cue, side = _outlined(_DROPS[grade + (phase >= 0.5)]), 1 if facing[0] >= 0 else -1
    for way in (side, -side):
        flown = np.array([way * (0.6 + 1.2 * phase), -0.5 - 1.6 * phase * (1 - phase)])
        yield cue, _crown(body, head) + flown * cue.shape[1::-1]


def _letters(
    body: Floats, head: Floats, _: Floats, phase: float, grade: int
) -> Iterator[tuple[Pixels, Floats]]:
    side = 1 if head[0] <= body[:, 0].mean() + 1 else -1  # over the body
    step = len(_LETTERS[grade].split()) + 3
    for number in (1, 0) if phase >= 0.5 else (0,):
        risen = number + 0.6 * phase
        drift = step * np.array([side * (0.2 + 0.9 * risen), -0.6 - 0.8 * risen])
        yield _outlined(_LETTERS[grade + number]), _crown(body, head) + drift


def _crown(body: Floats, head: Floats) -> Floats:
    """The top of the silhouette over the head."""
    return np.array([head[0], body[abs(body[:, 0] - head[0]) < 2, 1].min(initial=head[1])])


def _outlined(rows: str) -> Pixels:
    letters = np.pad(np.array([list(row) for row in rows.split()]), 1, constant_values=".")
    pixels = np.zeros((*letters.shape, 4), np.uint8)
    pixels[ndimage.binary_dilation(letters != ".")] = ImageColor.getcolor(INK, "RGBA")
    for letter, colour in _COLOURS.items():
        pixels[letters == letter] = ImageColor.getcolor(colour, "RGBA")
    return pixels
