"""`purrform clips`: an animal in; a game's clips, or loops of a take, out."""

import re
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from purrform.cli.console import progress_bar, rigging_bar, say, say_notes
from purrform.cli.options import (
    ClipsFromOption,
    HeightOption,
    MapOption,
    PresetOption,
    RigOption,
    file_size,
    parse_size,
)
from purrform.errors import PurrformError
from purrform.files.guard import guarded
from purrform.species.catalogue import as_preset

_TAKE = "A .purr take or a curve file, to cut loops from."
_OUTPUT = (
    "The .glb or .fbx to write; a .json of speeds goes beside it. An .html is a page on which to "
    "drive the clips by keyboard. One loop may be a .gif."
)
_IN_PLACE = "Hold the root still, for a game that moves the animal itself."
_LOOP = "Seconds of TAKE to make into a loop, as in prowl=2:5.5. May be repeated."
_ONLY = "Write just these clips, as in --only idle-loop walk-loop."
_ONLY_LOOPS = "Write the loops of TAKE without the standard clips."
_FPS = "Keys a second.  [default: 60; 25 for a GIF]"
_SECONDS = r"\s*(\d+\.?\d*|\.\d+)\s*"


@guarded()
def clips(
    take: Annotated[str | None, Argument(metavar="[TAKE]", help=_TAKE)] = None,
    output: Annotated[str | None, Option("--output", "-o", metavar="OUT", help=_OUTPUT)] = None,
    rig: RigOption = None,
    anatomy: MapOption = None,
    height: HeightOption = None,
    preset: PresetOption = None,
    clips_from: ClipsFromOption = None,
    only: Annotated[list[str] | None, Option(metavar="NAME...", help=_ONLY)] = None,
    in_place: Annotated[bool, Option("--in-place", help=_IN_PLACE)] = False,
    fps: Annotated[float | None, Option(metavar="N", help=_FPS)] = None,
    loop: Annotated[list[str] | None, Option(metavar="[NAME=]START:END", help=_LOOP)] = None,
    only_loops: Annotated[bool, Option("--only-loops", help=_ONLY_LOOPS)] = False,
    size: Annotated[str | None, Option(metavar="WxH", help="A GIF's size in pixels.")] = None,
) -> None:
    """Write a game's worth of clips: gaits, turns, jumps and rests."""
    if not output:
        raise PurrformError("Name the file to write with -o, as in -o clips.glb.")
    path, pixels = Path(output), parse_size(size)
    spans = [_span(text, number) for number, text in enumerate(loop or [], 1)]
    pictured = path.suffix.lower() == ".gif"
    _check(take, len(spans), pictured, only_loops)
    if only and (pictured or only_loops):
        other = "a GIF" if pictured else "--only-loops"
        raise PurrformError(f"--only picks standard clips, and {other} has none. Leave it out.")

    from purrform.body.loader import load_rig, using_clips
    from purrform.export.model_formats import MODEL_FORMATS
    from purrform.export.outputs import check_output, no_picture_size

    check_output(path, fps=fps, size=pixels, suffixes=(*MODEL_FORMATS, ".gif", ".html"))
    species, animal = as_preset(preset), None
    if rig or anatomy or not take:
        model = Path(rig) if rig else None
        with rigging_bar() as progress:
            animal = load_rig(
                model,
                height=height,
                anatomy=anatomy,
                preset=species,
                clips_from=clips_from,
                progress=progress,
            )

    from purrform.export.animate import prepare_take
    from purrform.export.game_clips.manifest import listing_of
    from purrform.export.game_clips.take_loop import TakeLoop
    from purrform.export.game_clips.writer import write_clips, write_loop

    loops: list[TakeLoop] = []
    notes: tuple[str, ...] = ()
    if take:
        prepared, notes = prepare_take(take, animal, height, species)
        if clips_from and not animal:
            prepared, more = prepare_take(prepared, using_clips(prepared.rig, clips_from), None)
            notes += more
        animal, loops = prepared.rig, [TakeLoop(prepared, *span) for span in spans]
    with progress_bar("Making clips") as progress:
        if pictured:
            notes += write_loop(
                loops[0], path, in_place=in_place, fps=fps, size=pixels, progress=progress
            )
        else:
            notes += write_clips(
                animal,
                path,
                in_place=in_place,
                fps=fps,
                loops=loops,
                standard=not only_loops,
                only=only or None,
                progress=progress,
            )
            notes += no_picture_size(pixels, path)
    say_notes(dict.fromkeys(notes))
    beside = "" if pictured else ". Open it in a browser, and hold W to walk"
    if path.suffix.lower() in MODEL_FORMATS:
        beside = f", and its speeds and footfalls in {listing_of(path)}"
    say(f"Wrote {output} ({file_size(path)}){beside}.")


def _span(text: str, number: int) -> tuple[float, float, str]:
    if not (found := re.fullmatch(rf"(?:(.*)=)?{_SECONDS}[:-]{_SECONDS}", text)):
        raise PurrformError(
            f"--loop cannot be {text!r}. Give START:END in seconds, with or without a name, as in "
            "2:5.5 or prowl=2:5.5."
        )
    name = (found[1] or "").strip() or ("take" if number == 1 else f"take-{number}")
    return float(found[2]), float(found[3]), name


def _check(take: str | None, spans: int, pictured: bool, only_loops: bool) -> None:
    from purrform.formats.models import MODEL_SUFFIXES

    if take and Path(take).suffix.lower() in MODEL_SUFFIXES:
        raise PurrformError(f"{take} is a model, not a take. Give it as --rig {take}.")
    if pictured and spans != 1:
        raise PurrformError(
            "A GIF holds one loop of a take, as in: purrform clips walk.purr --loop 2:5 -o walk.gif"
        )
    if take and not spans:
        raise PurrformError(f"Say which seconds of {take} to loop, as in --loop 2:5.")
    if not take and (spans or only_loops):
        raise PurrformError(
            "Loops are cut from a take. Name one, as in: "
            "purrform clips walk.purr --loop 2:5 -o clips.glb"
        )
