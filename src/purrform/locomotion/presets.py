"""Ways of moving, one for each kind of animal, and the guess between them.

A preset holds habits, which proportions cannot tell. `sizing.tailoring` fits it to the body.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from purrform.errors import require_known, spelled

if TYPE_CHECKING:
    from purrform.locomotion.sizing.figure import Figure
    from purrform.rig.model import Rig

Pair = tuple[float, float]  # hind, front
Band = tuple[float, float]  # the speeds of changing down from a gait, and up to it


@dataclass(frozen=True)
class Preset:
    """Plain numbers multiply what a cat does. Moods are standing, walk, trot, gallop and jump."""

    name: str
    to_trot: Band
    to_gallop: Band
    neck: tuple[float, ...]  # radians below its rest, in each mood
    tail: tuple[tuple[float, ...], ...]  # degrees above level from base to tip, in each mood
    to_canter: Band | None = None
    to_pace: Band | None = None  # a walk that is kept up this fast becomes a pace
    rotary: bool = True  # or else the gallop is transverse
    period: float = 1.0  # of a stride
    spine: float = 1.0  # how far the back rounds and bends
    sway: float = 1.0  # of hips and shoulders
    bounce: float = 1.0
    crouch: float = 1.0
    straddle: float = 0.0  # 0 steps near the centre line, and 1 as wide as it stands
    lift: Pair = (1.0, 1.0)
    fold: Pair = (1.0, 1.0)  # of hock and wrist
    stretch: float = 1.0  # how far the legs are flung out in a gallop or a jump
    glide: float = 1.0  # how much of the chest's bounce the neck takes out
    nod: float = 0.0  # 1 is a horse's
    wag: float = 1.0  # of the tail, in time with the hips
    tail_curl: float = 1.0  # idle play of its tip


CAT = Preset(
    "cat",
    to_trot=(0.60, 0.71),
    to_gallop=(1.35, 1.55),
    neck=(0.0, 0.3, 0.34, 0.52, 0.3),
    tail=(
        (12, 38, 68, 92, 88, 48),
        (22, 46, 68, 84, 86, 62),
        (16, 28, 40, 54, 68, 74),
        (8, 10, 12, 16, 24, 34),
        (10, 16, 20, 26, 36, 46),
    ),
)
DOG = Preset(
    "dog",
    to_pace=(0.54, 0.60),
    to_trot=(0.64, 0.76),
    to_canter=(1.25, 1.42),
    to_gallop=(1.85, 2.1),
    neck=(0.0, 0.16, 0.12, 0.36, 0.2),
    tail=(
        (-20, -34, -40, -38, -32, -24),
        (-8, -19, -23, -21, -15, -7),
        (8, 3, 2, 5, 11, 18),
        (8, 4, 2, 2, 6, 12),
        (12, 12, 12, 14, 20, 26),
    ),
    period=0.98,
    spine=0.7,
    sway=0.8,
    bounce=1.15,
    crouch=0.6,
    straddle=0.45,
    lift=(0.85, 0.9),
    fold=(0.9, 0.95),
    stretch=0.9,
    glide=0.55,
    nod=0.35,
    wag=2.4,
    tail_curl=0.35,
)
HORSE = Preset(
    "horse",
    to_trot=(0.56, 0.66),
    to_canter=(1.2, 1.38),
    to_gallop=(2.05, 2.35),
    rotary=False,
    neck=(0.0, 0.2, 0.04, 0.3, 0.28),
    tail=(
        (-25, -58, -76, -84, -86, -86),
        (-14, -48, -68, -78, -80, -78),
        (10, -18, -42, -54, -56, -50),
        (22, 6, -8, -16, -18, -14),
        (24, 12, 0, -8, -10, -8),
    ),
    period=1.04,
    spine=0.25,
    sway=0.55,
    bounce=1.1,
    crouch=0.3,
    straddle=0.65,
    lift=(0.75, 1.05),
    fold=(1.0, 0.8),
    stretch=0.65,
    glide=0.15,
    nod=1.0,
    wag=1.6,
    tail_curl=0.15,
)
SHORT_LEGGED = Preset(
    "short-legged",
    to_trot=(0.5, 0.6),
    to_gallop=(1.4, 1.62),
    neck=(0.0, 0.06, 0.04, 0.16, 0.08),
    tail=(
        (5, 8, 16, 28, 40, 50),
        (20, 30, 42, 54, 64, 70),
        (24, 34, 44, 54, 62, 68),
        (10, 12, 14, 18, 24, 30),
        (12, 16, 20, 26, 32, 38),
    ),
    period=0.9,
    spine=0.8,
    sway=1.35,
    bounce=0.8,
    crouch=0.4,
    straddle=0.9,
    lift=(0.8, 0.8),
    fold=(0.8, 0.8),
    glide=0.4,
    nod=0.25,
    wag=2.0,
    tail_curl=0.4,
)
PRESETS = {preset.name: preset for preset in (CAT, DOG, HORSE, SHORT_LEGGED)}
PRESET_NAMES = tuple(PRESETS)


def preset_named(name: str | None) -> str | None:
    """The preset that a user typed, if one was."""
    return None if name is None else spelled("preset", name, PRESETS)


def preset_of(rig: "Rig") -> Preset:
    """The preset that a rig was loaded with, or else the one that its proportions suggest."""
    from purrform.locomotion.sizing.figure import figure_of  # the command line reads the names

    name = rig.source.preset
    if name is not None:
        require_known("preset", name, PRESETS)
        return PRESETS[name]
    figure = figure_of(rig)
    if figure.span > 1.55 or figure.belly < 0.36 * figure.back:
        return SHORT_LEGGED
    if _is_hoofed(figure):
        return HORSE
    return CAT if figure.blunt > 0.48 and figure.tail > 0.7 and figure.neck < 0.55 else DOG


def _is_hoofed(figure: "Figure") -> bool:
    round_feet = figure.foot < 0.2 and figure.foot_width > 0.85 * figure.foot
    if (round_feet or figure.foot < 0.12) and figure.tail < 0.9:
        return True
    # On large paws a longish neck may be a wolf's, whose first bones lie in its chest.
    long_neck = figure.neck > (0.62 if figure.foot < 0.2 else 0.9)
    return long_neck or (figure.wrist > 0.26 and figure.neck > 0.35)
