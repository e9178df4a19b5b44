"""Where everything stands on the dial, as data that the painter and the studio's page both draw.

Lengths are in radii of the dial, from its centre, with y down.
"""

from dataclasses import dataclass

import numpy as np
from PIL import Image
from scipy.ndimage import binary_erosion

from purrform.cycles.algebra import POSES
from purrform.cycles.drawing import CYCLE_COLOURS, PAPER
from purrform.cycles.sprites import Sprites
from purrform.errors import PurrformError
from purrform.geometry.arrays import Floats

_PROBE = 192  # pixels a side at which a pose is measured
_ON_PLATE, _ON_FACE = 0.182, 0.42  # the radii that a pose fills

Box = tuple[float, float, float, float]  # left, top, width and height of a whole cell


@dataclass(frozen=True)
class Look:
    ring: float  # to the middle of each hour's plate
    plate: float
    face: float  # the numbers stand on its rim
    face_opacity: float
    badge: float
    tallest: float  # the dial's radius is at most this much of a picture's height
    widest: float  # and of its width
    drop: float  # below the picture's middle, to let the sun pass over
    horizon: float
    hour_hand: list[tuple[float, float]]  # outlines, at twelve
    minute_hand: list[tuple[float, float]]
    pale: str
    dark: str
    glow: str
    colours: dict[str, str]


LOOK = Look(
    ring=0.8,
    plate=0.196,
    face=0.575,
    face_opacity=0.94,
    badge=0.05,
    tallest=0.43,
    widest=0.41,
    drop=0.11,
    horizon=0.36,
    hour_hand=[(0, -0.5), (0.048, -0.4), (0, -0.42), (-0.048, -0.4)],
    minute_hand=[(0, -0.523), (0.013, -0.42), (0, -0.39), (-0.013, -0.42)],
    pale=PAPER,
    dark="#3a3550",
    glow="#ffd54a",
    colours=CYCLE_COLOURS,
)


@dataclass(frozen=True)
class Seat:
    box: Box  # about the middle of its plate or face
    is_dark: bool  # pale drawings need a dark ground


@dataclass(frozen=True)
class Dial:
    hours: list[Seat]
    middle: Seat
    shadow: tuple[float, float, float]  # its middle, on the ground, and half its width


def lay_out(sprites: Sprites) -> Dial:
    if not sprites.is_twelve:
        raise PurrformError(
            "The clock needs twelve poses, and these are full cycles. "
            "Make the sheet again without --frames."
        )
    outlines, shades = zip(*map(_outline, sprites.images[:POSES]), strict=True)
    circles = [_circle(points) for points in outlines]
    # Poses share a scale, but one that sprawls is shrunk alone rather than shrinking them all.
    usual = float(np.quantile([radius for _, radius in circles], 0.7))
    is_dark = bool(np.mean(np.concatenate(shades) > 0.75) > 0.45)

    def box(centre: Floats, scale: float) -> Box:
        left, top = (-centre * scale).tolist()
        return left, top, sprites.cell[0] * scale, sprites.cell[1] * scale

    hours = []
    for (centre, radius), shade in zip(circles, shades, strict=True):
        is_lost = bool(np.mean(shade < 0.35 if is_dark else shade > 0.75) > 0.7)
        hours.append(Seat(box(centre, _ON_PLATE / max(radius, usual)), is_dark != is_lost))
    centre, radius = _circle(np.concatenate(outlines))
    scale = _ON_FACE / radius
    x, y = ((sprites.pivot - centre) * scale).tolist()
    width = float(np.clip(0.55 * np.ptp(outlines[0][:, 0]) * scale, 0.16, 0.3))
    return Dial(hours, Seat(box(centre, scale), is_dark), (x, y, width))


def _outline(image: Image.Image) -> tuple[Floats, Floats]:
    """The points at the edge of a drawing, in pixels, and the lightness of each from 0 to 1."""
    step = -(-max(image.size) // _PROBE)
    shade, alpha = np.moveaxis(np.asarray(image.reduce(step).convert("LA"), float), -1, 0)
    solid = alpha >= alpha.max() / 3  # all of an empty cell
    edge = solid & ~binary_erosion(solid)
    return (np.argwhere(edge)[:, ::-1] + 0.5) * step, shade[edge] / 255


def _circle(points: Floats) -> tuple[Floats, float]:
    """Nearly the smallest that holds them all, by ever shorter steps towards the furthest."""
    centre = (points.min(axis=0) + points.max(axis=0)) / 2
    for step in range(10, 70):
        centre += (points[np.square(points - centre).sum(axis=1).argmax()] - centre) / step
    return centre, float(np.linalg.norm(points - centre, axis=1).max()) + 0.7
