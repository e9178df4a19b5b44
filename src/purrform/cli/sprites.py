"""`purrform sprites`: a character, drawings or an animal in; a folder for game engines out."""

import re
from pathlib import Path
from typing import Annotated

from typer import Option

from purrform.cli.console import progress_bar, rigging_bar, say, say_notes
from purrform.cli.options import ClipsFromOption, HeightOption, MapOption, PresetOption, RigOption
from purrform.errors import PurrformError

_CHARACTER = "cat, cowgirl or vampire.  [default: cat]"
_POSES = "Twelve drawings: a folder or zip, a grid image, an Aseprite JSON, or an output folder."
_DIRECTIONS = "Ways that an animal faces.  [default: 1]"
_FRAMES = "Frames in each clip; or, without --clip, in full cycles in place of twelve poses."
_CLIP = "Game clips to draw in place of twelve poses, as in --clip idle-loop walk-loop attack."
_PITCH = "How far the camera looks down: 0 is side-on, 30 isometric and 90 top-down."
_FPS = "Frames a second for --clip.  [default: 15, and at least 8 frames a clip]"
_PALETTE = "Make pixel art with a number of colours, a named palette, or a palette's file."
_CUES = "Motion curves, droplets and letters.  [default: on; off for --poses]"
_TEMPLATE = "Write only a labelled blank to draw on, to -o FILE.png or FOLDER/template.png."


def sprites(
    output: Annotated[
        str | None, Option("--output", "-o", metavar="FOLDER", help="The folder to write.")
    ] = None,
    character: Annotated[str | None, Option(metavar="NAME", help=_CHARACTER)] = None,
    poses: Annotated[str | None, Option(metavar="PATH", help=_POSES)] = None,
    rig: RigOption = None,
    anatomy: MapOption = None,
    height: HeightOption = None,
    preset: PresetOption = None,
    clips_from: ClipsFromOption = None,
    clip: Annotated[list[str] | None, Option(metavar="NAME...", help=_CLIP)] = None,
    cell: Annotated[
        str | None, Option(metavar="N|WxH", help="A cell's size in pixels, such as 96 or 128x96.")
    ] = None,
    directions: Annotated[int | None, Option(metavar="1|4|8", help=_DIRECTIONS)] = None,
    pitch: Annotated[float | None, Option(metavar="DEGREES", help=_PITCH)] = None,
    fps: Annotated[float | None, Option(metavar="N", help=_FPS)] = None,
    frames: Annotated[int | None, Option(metavar="N", help=_FRAMES)] = None,
    palette: Annotated[str | None, Option(metavar="N|NAME|FILE", help=_PALETTE)] = None,
    cues: Annotated[bool | None, Option("--cues/--no-cues", help=_CUES)] = None,
    template: Annotated[bool, Option("--template", help=_TEMPLATE)] = False,
) -> None:
    """Make a sprite sheet. It has twelve poses that walk, run, pant and sleep, or game clips."""
    if not output:
        example = "template.png" if template else "out"
        raise PurrformError(f"Name the place to write with -o, as in -o {example}.")
    if template:
        others = {"character": character, "poses": poses, "rig": rig, "map": anatomy}
        sizes = {"height": height, "preset": preset, "cell": cell, "directions": directions}
        looks = {"frames": frames, "palette": palette, "cues" if cues else "no-cues": cues}
        moves = {"clips-from": clips_from, "clip": clip or None, "pitch": pitch, "fps": fps}
        for flag, value in (*others.items(), *sizes.items(), *looks.items(), *moves.items()):
            if value is not None:
                raise PurrformError(f"--{flag} does not apply to --template. Leave it out.")
        from purrform.sprites.template import write_template

        path = write_template(output)
        say(f"Wrote {path}. Draw in its boxes, then run: purrform sprites --poses {path} -o out")
        return
    size = None if cell is None else _parse_cell(cell)

    from purrform.sprites.record import PREVIEW
    from purrform.sprites.sources import make_sprites
    from purrform.sprites.writers.folder import check_folder, write_sprites

    check_folder(output)
    with progress_bar("Drawing") as progress, rigging_bar() as rig_progress:
        made = make_sprites(
            character=character,
            poses=poses,
            rig=rig,
            height=height,
            anatomy=anatomy,
            preset=preset,
            clips_from=clips_from,
            clips=clip or None,
            cell=size,
            directions=1 if directions is None else directions,
            pitch=pitch,
            frames=frames,
            fps=fps,
            palette=palette,
            cues=cues,
            progress=progress,
            rig_progress=rig_progress,
        )
        savings = write_sprites(made, output)
    say_notes(made.notes)
    cells = "{} cells of {}x{}".format(len(made.images), *made.cell)
    say("\n".join([*savings, f"Wrote {output} ({cells}). Open {Path(output, PREVIEW)} to see it."]))


def _parse_cell(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"\s*(\d{1,9})\s*(?:[xX\u00d7]\s*(\d{1,9})\s*)?", text)):
        raise PurrformError(f"--cell cannot be {text!r}. Give N or WxH, such as 96 or 128x96.")
    return int(found[1]), int(found[2] or found[1])
