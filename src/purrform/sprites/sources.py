"""Make sprites from a built-in character, a user's drawings or a rig, with cues and a palette."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PIL import Image

from purrform.errors import PurrformError, require_known, spelled
from purrform.files.guard import guarded
from purrform.species.catalogue import Preset, PresetLike, as_preset
from purrform.sprites.cues import with_cues
from purrform.sprites.drawing import rasterised
from purrform.sprites.pixel_art import as_pixel_art, checked_count, read_palette
from purrform.sprites.readers.placement import fitted
from purrform.sprites.readers.poses import read_poses
from purrform.sprites.sprites import POSES, Sprites, twelve_loops

if TYPE_CHECKING:
    from purrform.rig.loader import MapLike
    from purrform.rig.model import Rig

_CAT = "cat"
_CELL_SIDES = 8, 2040  # twelve of the largest fill a sheet of 8,192 pixels a side
_NO_CUES = "--cues are for walk, run, tired and sleep, and not for clips. Leave it out."

CHARACTERS = ("cowgirl", "vampire")
_CELL = (128, 128)
_FOLDER = Path(__file__).parent.parent / "assets" / "characters"


def make_sprites(
    *,
    character: str | None = None,
    poses: str | os.PathLike[str] | None = None,
    rig: "Rig | str | os.PathLike[str] | None" = None,
    height: float | None = None,
    anatomy: str | os.PathLike[str] | Mapping[str, Any] | None = None,
    preset: PresetLike | None = None,
    clips_from: "Rig | str | os.PathLike[str] | None" = None,
    clips: str | Sequence[str] | None = None,
    cell: int | tuple[int, int] | None = None,
    directions: int = 1,
    pitch: float | None = None,
    frames: int | None = None,
    fps: float | None = None,
    palette: int | str | os.PathLike[str] | None = None,
    cues: bool | None = None,
    progress: Callable[[int, int], None] | None = None,
    rig_progress: Callable[[int, int], None] | None = None,
) -> Sprites:
    """Sprites of a built-in `character`, of drawn `poses` or of a `rig`; by default, of the cat.

    `height`, `anatomy`, `preset` and `clips_from` are as in `load_rig`, whose `progress` is
    `rig_progress`. An animal may be drawn in some game `clips`, at `fps` frames a second, in place
    of twelve poses. `directions`, `frames` and `pitch`, the degrees that the camera looks down, are
    for animals too. Cues are on, except over drawings and clips.
    """
    sources = {"--character": character, "--poses": poses, "--rig": rig}
    if len(given := [flag for flag, value in sources.items() if value is not None]) > 1:
        raise PurrformError(f"{' and '.join(given)} are each a source of poses. Give only one.")
    if isinstance(source := sources[given[0]] if given else None, str) and not source:
        raise PurrformError(f"{given[0]} is empty. Give it a name.")
    if character is not None:
        character = spelled("character", character, (_CAT, *CHARACTERS))
    is_cat = not given or character == _CAT
    of_any_animal = {} if is_cat else {"--preset": preset, "--clips-from": clips_from}
    of_model: dict[str, object] = {"--height": height, "--map": anatomy, **of_any_animal}
    for flag, value in of_model.items():
        if value is not None and not isinstance(rig, str | os.PathLike):
            raise PurrformError(f"{flag} applies only to a model's file, named with --rig.")
    if poses is not None or character in CHARACTERS:
        flags = {"--directions": None if directions == 1 else directions, "--frames": frames}
        _refuse_for_drawings({**flags, "--clip": clips, "--pitch": pitch, "--fps": fps}, character)
    if fps is not None and clips is None:
        raise PurrformError("--fps is the frame rate of clips. Name some with --clip.")
    if cues and clips is not None:
        raise PurrformError(_NO_CUES)
    size = None if cell is None else _checked(cell)
    with guarded() as inputs:
        if palette is not None and not checked_count(palette):
            read_palette(palette)  # so that a bad one is refused before the work
        if poses is not None:
            sprites = read_poses(poses, size)
        elif character is not None and character != _CAT:
            sprites = drawn_character(character, size)
        else:
            from purrform.sprites.from_rig.clips import clip_sprites
            from purrform.sprites.from_rig.render import animal_sprites

            animal = _animal(rig, height, anatomy, as_preset(preset), clips_from, rig_progress)
            names = [clips] if isinstance(clips, str) else clips
            draw = animal_sprites if names is None else partial(clip_sprites, names=names, fps=fps)
            sprites = draw(
                animal,
                cell=size,
                directions=directions,
                pitch=pitch,
                frames=frames,
                progress=progress,
            )
            notes = tuple(dict.fromkeys((*animal.notes, *sprites.notes)))
            sprites = replace(sprites, notes=notes, inputs=animal.inputs)
    inputs = {**sprites.inputs, **inputs}
    if sprites.clips:
        if cues:
            raise PurrformError(_NO_CUES)
    elif sprites.has_cues:
        if cues is not None:
            note = "again" if cues else "or taken out: make the sheet again from its source"
            note = f"The cues are part of these poses already, and are not drawn {note}."
            sprites = replace(sprites, notes=(*sprites.notes, note))
    elif cues or (cues is None and poses is None):
        sprites = with_cues(sprites)
        if size and sprites.pixel_art and sprites.cell != size:
            note = "The cell grew to {}x{} for the cues, since pixel art cannot be shrunk cleanly."
            sprites = replace(sprites, notes=(*sprites.notes, note.format(*sprites.cell)))
        elif size:
            sprites = fitted(sprites, size)
    return replace(sprites if palette is None else as_pixel_art(sprites, palette), inputs=inputs)


def drawn_character(name: str, cell: tuple[int, int] | None = None) -> Sprites:
    """A built-in character's twelve vector poses, without cues, centred at the foot of the cell."""
    require_known("character", name, CHARACTERS)
    width, height = cell or _CELL
    side = min(width, height)
    if side < 1:
        raise PurrformError(f"A cell of {width}x{height} has no room to draw in. Try 128x128.")
    facts = json.loads((_FOLDER / name / "character.json").read_text(encoding="utf-8"))
    scale = side / facts["box"]
    left, top = (width - side) // 2, height - side

    images = []
    for pose in range(POSES):
        svg = (_FOLDER / name / f"{pose:02}.svg").read_text(encoding="utf-8")
        image = Image.new("RGBA", (width, height))
        image.paste(rasterised(svg, width=side, height=side, skip_system_fonts=True), (left, top))
        images.append(image)

    x, y = facts["pivot"]
    speeds = {cycle: speed * scale for cycle, speed in facts["speeds"].items()}
    return Sprites(
        name,
        tuple(images),
        pivot=(left + x * scale, top + y * scale),
        loops=twelve_loops(facts["seconds"], speeds),
        heads=tuple((left + x * scale, top + y * scale, r * scale) for x, y, r in facts["heads"]),
    )


def _refuse_for_drawings(flags: Mapping[str, object], character: str | None) -> None:
    source = f"the {character}" if character else "--poses"
    for flag, value in flags.items():
        if value is not None:
            raise PurrformError(
                f"{flag} does not apply to {source}: drawn poses are used as they are. "
                "Leave it out, or use the cat or --rig."
            )


def _checked(cell: int | tuple[int, int]) -> tuple[int, int]:
    sides = cell if isinstance(cell, tuple) else (cell, cell)
    low, high = _CELL_SIDES
    if not all(low <= side <= high for side in sides):
        raise PurrformError(
            f"A cell cannot be {'x'.join(map(str, sides))}. Its sides are whole numbers from "
            f"{low} to {high:,}, so that the sheet is within the limit of 8,192 pixels a side."
        )
    return int(sides[0]), int(sides[1])


def _animal(
    rig: "Rig | str | os.PathLike[str] | None",
    height: float | None,
    anatomy: "MapLike | None",
    preset: Preset | None,
    clips_from: "Rig | str | os.PathLike[str] | None",
    progress: Callable[[int, int], None] | None,
) -> "Rig":
    from purrform.body.loader import load_rig

    if isinstance(rig, str | os.PathLike):
        return load_rig(
            Path(rig),
            height=height,
            anatomy=anatomy,
            preset=preset,
            clips_from=clips_from,
            progress=progress,
        )
    return load_rig(preset=preset, clips_from=clips_from) if rig is None else rig
