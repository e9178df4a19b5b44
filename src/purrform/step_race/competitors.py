"""The competitors: their names, and the avatars that play them."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle
from os import PathLike, fspath
from pathlib import Path

from PIL import Image

from purrform.errors import PurrformError
from purrform.sprites.drawing import box_round, resized
from purrform.sprites.sources import CHARACTERS, make_sprites
from purrform.sprites.sprites import CYCLES, POSES, Sprites
from purrform.step_race.days import Day

BUILT_IN = (*CHARACTERS, "cat")
COLOURS = ("#c8551b", "#7a4bb0", "#1f78b8", "#b83272", "#3d7d2c", "#8a6414", "#11787a", "#55607a")
LONGEST_NAME = 60
WIDEST = 1.35  # an avatar's length in heights; a longer one is made lower
# Rendered ahead, since the engine and OpenGL would treble the memory that a race takes.
CAT_SHEET = Path(__file__).parents[1] / "assets" / "characters" / "cat.png"
_CELL = (320, 320)

Character = Sprites | str | PathLike[str]


@dataclass(frozen=True, eq=False)
class Competitor:
    name: str
    day: Day
    sprites: Sprites
    colour: str
    date: str = ""  # if it is not everyone's


@dataclass(frozen=True, eq=False)
class Avatar:
    """Twelve poses at the size that they are shown."""

    images: list[Image.Image]
    pivot: tuple[float, float]


def choose_characters(
    looks: Sequence[Character | None], usual: Sequence[str | None]
) -> tuple[list[Sprites], list[str]]:
    """Sprites for each competitor, and notes. The default is their usual one, or a free one."""
    made: dict[Character, Sprites] = {}
    chosen: list[Sprites] = []
    notes: list[str] = []
    looks = [_spelled(look) if isinstance(look, str) else look for look in looks]
    taken = [own if look is None else look for look, own in zip(looks, usual, strict=True)]
    turns = cycle(sorted(BUILT_IN, key=lambda name: name in taken))
    for own in taken:
        look = next(turns) if own is None else own
        if look not in made:
            made[look] = _sprites(look)
            if look not in BUILT_IN:
                notes += made[look].notes
        chosen.append(made[look])
    return chosen, notes


def names_for(paths: Sequence[Path], given: Sequence[str | None]) -> list[str]:
    """The names given, or else the files' names. Equal ones are told apart by folder or number."""
    stems = [path.resolve().name if path.is_dir() else path.stem for path in paths]
    folders = [path.resolve().parent.name for path in paths]
    names = []
    for stem, folder, name in zip(stems, folders, given, strict=True):
        shared = stems.count(stem) > 1 and folders.count(folder) == 1
        names.append(_tidy(name or "") or _tidy(folder if shared else stem) or "Walker")
    return [
        f"{name} {names[: index + 1].count(name)}" if names.count(name) > 1 else name
        for index, name in enumerate(names)
    ]


def avatar(sprites: Sprites, height: float) -> Avatar:
    """The poses trimmed, and scaled so that the walk is `height` pixels tall."""
    left, top, right, bottom = _bounds([sprites.images[pose] for pose in CYCLES["walk"].poses])
    box = _bounds(sprites.images[:POSES])
    whole = max(box[2] - box[0], box[3] - box[1])
    scale = height / max(bottom - top, (right - left) / WIDEST, whole / 2.2)
    size = max(round((box[2] - box[0]) * scale), 1), max(round((box[3] - box[1]) * scale), 1)
    images = [resized(i.crop(box), size, scale, sprites.pixel_art) for i in sprites.images[:POSES]]
    pivot = (sprites.pivot[0] - box[0]) * scale, (sprites.pivot[1] - box[1]) * scale
    return Avatar(images, pivot)


def _spelled(look: str) -> str:
    return look.strip().lower() if look.strip().lower() in BUILT_IN else look


def _sprites(look: Character) -> Sprites:
    if isinstance(look, Sprites):
        sprites = look
    elif look == "cat":
        sprites = make_sprites(poses=CAT_SHEET)
    elif isinstance(look, str) and look in CHARACTERS:
        sprites = make_sprites(character=look, cell=_CELL)
    elif fspath(look) and Path(look).exists():
        sprites = make_sprites(poses=Path(look))
    else:
        raise PurrformError(
            f"There is no character, folder or file {fspath(look)!r}. "
            f"Name your drawings, or one of {', '.join(BUILT_IN)}."
        )
    if not sprites.is_twelve:
        raise PurrformError(
            f"{sprites.name} has full cycles, and a race plays twelve poses. "
            "Make its sprites again without --frames or --clip."
        )
    return sprites


def _tidy(name: str) -> str:
    """On one line, without control characters or bytes that were no text."""
    kept = (" " if unicodedata.category(c) in ("Cc", "Cs") else c for c in name)
    tidied = unicodedata.normalize("NFC", " ".join("".join(kept).split()))
    return tidied if len(tidied) <= LONGEST_NAME else f"{tidied[: LONGEST_NAME - 3]}..."


def _bounds(images: Sequence[Image.Image]) -> tuple[int, int, int, int]:
    boxes = [box for image in images if (box := image.getchannel("A").getbbox())]
    return box_round(boxes or [(0, 0, *images[0].size)])
