"""The clock's layout, and its timetable of what the character does at each time of day.

Lengths are in radii of the dial, from its centre, with y down.
"""

import datetime
import re
from dataclasses import dataclass

import numpy as np
from PIL import Image
from scipy.ndimage import binary_erosion

from purrform.errors import PurrformError
from purrform.geometry.arrays import Floats
from purrform.sprites.drawing import CYCLE_COLOURS, PAPER
from purrform.sprites.sprites import CYCLES, POSES, SHARED, Player, Sprites

_PROBE = 192  # pixels a side at which a pose is measured
_ON_PLATE, _ON_FACE = 0.182, 0.42  # the radii that a pose fills

Box = tuple[float, float, float, float]  # left, top, width and height of a whole cell

# The hour at which each activity starts. The day begins and ends asleep.
ROUTINE = (
    (0.0, "sleep"),
    (6.0, "walk"),
    (8.0, "run"),
    (10.0, "tired"),
    (11.5, "walk"),
    (13.5, "run"),
    (15.0, "walk"),
    (16.5, "run"),
    (18.0, "tired"),
    (19.5, "walk"),
    (21.5, "sleep"),
)
_TIME = re.compile(r"(\d{1,2}?)(?:[:.h]?([0-5]\d)(?::([0-5]\d))?|h)?\s*(?:([ap])\.?\s*(?:m\.?)?)?")
_WORDS = {"noon": "12:00", "midday": "12:00", "midnight": "0:00"}


@dataclass(frozen=True)
class _DialStyle:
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


@dataclass(frozen=True)
class _PosePlace:
    box: Box  # about the middle of its plate or face
    is_dark: bool  # pale drawings need a dark ground


@dataclass(frozen=True)
class Dial:
    hours: list[_PosePlace]
    middle: _PosePlace
    shadow: tuple[float, float, float]  # its middle, on the ground, and half its width


LOOK = _DialStyle(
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


def lay_out(sprites: Sprites) -> Dial:
    if not sprites.is_twelve:
        raise PurrformError(
            "The clock needs twelve poses, and these are full cycles. "
            "Make the sheet again without --frames or --clip."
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
        hours.append(_PosePlace(box(centre, _ON_PLATE / max(radius, usual)), is_dark != is_lost))
    centre, radius = _circle(np.concatenate(outlines))
    scale = _ON_FACE / radius
    x, y = ((sprites.pivot - centre) * scale).tolist()
    width = float(np.clip(0.55 * np.ptp(outlines[0][:, 0]) * scale, 0.16, 0.3))
    return Dial(hours, _PosePlace(box(centre, scale), is_dark), (x, y, width))


def read_time(time: str | datetime.time) -> float:
    """Hours since midnight, from a time as people type it."""
    text = str(time).strip().lower()
    if text == "now":
        time = datetime.datetime.now().astimezone().time()
    if isinstance(time, datetime.time):
        text = time.strftime("%H:%M:%S")
    if found := _TIME.fullmatch(_WORDS.get(text, text)):
        hour, minute, second = (int(part or 0) for part in found.groups()[:3])
        hours = (hour * 3600 + minute * 60 + second) / 3600
        if not found[4] and hours <= 24:
            return hours % 24
        if found[4] and 1 <= hour <= 12:
            return hours % 12 + (12 if found[4] == "p" else 0)
    raise PurrformError(f"{time!r} is not a time of day. Write it as 7:05, 19:05 or 7:05 pm.")


def minutes(hour: float) -> int:
    """Whole minutes since midnight, safe from an hour that was rounded down."""
    return int(hour * 60 + 1e-6)


def activity_at(hour: float) -> str:
    return next(activity for start, activity in reversed(ROUTINE) if start <= hour % 24)


def player_at(hour: float) -> Player:
    """For a still picture: each minute shows the next pose of the cycle."""
    cycle = CYCLES[activity_at(hour)]
    return Player(cycle.poses[minutes(hour) % len(cycle.poses)], cycle.step)


def play_day(sprites: Sprites, count: int, fps: float) -> list[Player]:
    """The player in each of `count` frames from midnight. The last leads back into the first."""

    def hold(activity: str) -> int:
        return max(round(sprites.loops[activity].seconds * fps), 1)

    wanted = [activity_at(24 * frame / count) for frame in range(count)]
    player, held = Player.of("sleep"), 0
    players = []
    for activity in wanted:
        # A stride is finished on the way between walking and running. Other changes are cuts.
        joined = all(SHARED[0] in CYCLES[name] for name in (activity, player.activity))
        if held >= hold(player.activity) or not (joined or activity == player.activity):
            player, held = player.advance(activity), 0
        players.append(player)
        held += 1

    # The evening's sleep is stretched to a whole number of breaths, so that the day loops.
    evening = next((n for n, activity in enumerate(reversed(wanted)) if activity != "sleep"), 0)
    sleep = CYCLES["sleep"]
    steps = len(sleep.poses) * max(round(evening / hold("sleep") / len(sleep.poses)), 1)
    for frame in range(evening):
        pose = sleep.poses[frame * steps // evening % len(sleep.poses)]
        players[count - evening + frame] = Player(pose, sleep.step)
    return players


def _outline(image: Image.Image) -> tuple[Floats, Floats]:
    """The points at the edge of a drawing, in pixels, and the lightness of each from 0 to 1."""
    step = -(-max(image.size) // _PROBE)
    shade, alpha = np.moveaxis(np.asarray(image.reduce(step).convert("LA"), float), -1, 0)
    solid = alpha >= alpha.max() / 3  # all of an empty cell
    edge = solid & ~binary_erosion(solid)
    return (np.argwhere(edge)[:, ::-1] + 0.5) * step, shade[edge] / 255


def _circle(points: Floats) -> tuple[Floats, float]:
    """Nearly the smallest circle round some points, found by ever shorter steps to the furthest."""
    centre = (points.min(axis=0) + points.max(axis=0)) / 2
    for step in range(10, 70):
        centre += (points[np.square(points - centre).sum(axis=1).argmax()] - centre) / step
    return centre, float(np.linalg.norm(points - centre, axis=1).max()) + 0.7
