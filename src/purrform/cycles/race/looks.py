"""Colours and shapes that the page and the video share."""

import random

from purrform.cycles.drawing import PAPER, Colour
from purrform.cycles.sky import sky_at

GOLD = "#f2b63c"
SYNTHETIC = "Synthetic data"
CROWN = ((0.1, 0.86), (0, 0.26), (0.28, 0.5), (0.5, 0.1), (0.72, 0.5), (1, 0.26), (0.9, 0.86))
CONFETTI_COLOURS = (GOLD, "#ff7a6b", "#5fd0c5", PAPER, "#b99cf0")
_CHANCE = random.Random(5).random
# For each piece: where it is across, its delay in seconds, its fall in heights a second, its spin.
CONFETTI = [
    tuple(
        round(v, 3) for v in (_CHANCE(), 1.2 * _CHANCE(), 0.34 + 0.3 * _CHANCE(), 4 + 6 * _CHANCE())
    )
    for _ in range(70)
]
# A tuft of grass in a unit square, and for each lane, where its tufts are across and up the verge.
TUFT = ((0.2, 1), (0, 0.4), (0.36, 0.72), (0.48, 0.1), (0.64, 0.72), (1, 0.34), (0.8, 1))
TUFTS = [[((n + _CHANCE()) / 9, _CHANCE()) for n in range(9)] for _ in range(8)]


def field_colours(hour: float) -> tuple[Colour, ...]:
    """Grass, mown grass, tufts, path and chalk: floodlit, so that dark avatars read at night."""
    sky = sky_at(hour)
    grass = _mix(_mix(sky.ground, (150, 196, 108), 0.35), (84, 140, 150), 0.55 * sky.night)
    path = _mix(_mix((244, 222, 172), sky.foot, 0.22), (150, 152, 190), 0.8 * sky.night)
    mown, tuft = (_mix(grass, (24, 90, 66), share) for share in (0.07, 0.3))
    return grass, mown, tuft, path, _mix(path, (255, 255, 255), 0.6)


def short(steps: int) -> str:
    return f"{steps / 1000:g}k" if steps >= 1000 else str(steps)


def _mix(under: Colour, over: Colour, share: float) -> Colour:
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(under, over, strict=True))
    return red, green, blue
