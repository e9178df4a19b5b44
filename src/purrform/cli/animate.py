"""`purrform animate`: a curve or a take in; an animation, a picture or a take out."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from purrform.cli.console import progress_bar, rigging_bar, say, say_notes
from purrform.cli.directions import parse_look, parse_mark, parse_span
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
from purrform.locomotion.style import STYLES
from purrform.wand.samples import sample_names

_SAMPLES = ", ".join(sample_names())
_INPUT = f"A curve file (CSV, Vicon, TUM or EuRoC), a .purr take, or one of {_SAMPLES}."
_OUTPUT = "The file to write: .glb, .fbx, .bvh, .mp4, .webm, .gif, .png, .json or .purr."
_FPS = "Frames a second.  [default: 60 for GLB, FBX and BVH; video has its own]"
_UP = (
    "The up axis of the curve, and of an OBJ, STL or PLY ground."
    "  [default: y; z for Vicon, TUM and EuRoC]"
)
_SCALE = "Multiply the curve's size by this.  [default: 1; pixels are fitted to a room]"
_STYLE = f"How it moves: {', '.join(STYLES)}.  [default: plain, or a take's own]"
_GAIT = "Force one of the animal's gaits throughout; back walks backwards.  [default: by speed]"
_MOVING = "Open the take in mid-stride, close it so, or both.  [default: standing, or a take's own]"
_MARK = "Be at the place nearest to X,Z at a time, such as 0,2.5@4. It may be repeated."
_SECONDS = "Make it last this long, by changing the speeds after the last mark."
_SPAN = "Write only these seconds of the take, such as 2-5.5."
_LOOK = (
    "Look at bird, post, block0 or X,Y,Z over some seconds, such as bird@2-5. It may be repeated."
)
_FOOTFALLS = "Also write when and where each paw lands, in NAME.footfalls.json beside OUT."
_STAGE_SCALE = "Multiply the size of a ground file by this.  [default: 1, or a take's own]"
_STAGE = (
    "The ground: flat, playroom, house, a mesh in any format that --rig takes, or a heightmap PNG."
    "  [default: flat, or a take's own]"
)


def animate(
    source: Annotated[str | None, Argument(metavar="INPUT", help=_INPUT)] = None,
    output: Annotated[str | None, Option("--output", "-o", metavar="OUT", help=_OUTPUT)] = None,
    fps: Annotated[float | None, Option(metavar="N", help=_FPS)] = None,
    scale: Annotated[float | None, Option(metavar="S", help=_SCALE)] = None,
    up: Annotated[str | None, Option(metavar="y|z", help=_UP)] = None,
    speed: Annotated[float, Option(metavar="K", help="Multiply the pace by this.")] = 1.0,
    style: Annotated[str | None, Option(metavar="NAME", help=_STYLE)] = None,
    gait: Annotated[str | None, Option(metavar="NAME", help=_GAIT)] = None,
    rig: RigOption = None,
    anatomy: MapOption = None,
    height: HeightOption = None,
    preset: PresetOption = None,
    clips_from: ClipsFromOption = None,
    stage: Annotated[str | None, Option(metavar="NAME|FILE", help=_STAGE)] = None,
    stage_scale: Annotated[float | None, Option(metavar="S", help=_STAGE_SCALE)] = None,
    moving: Annotated[str | None, Option(metavar="start|end|both", help=_MOVING)] = None,
    mark: Annotated[list[str] | None, Option(metavar="X,Z@T", help=_MARK)] = None,
    seconds: Annotated[float | None, Option(metavar="N", help=_SECONDS)] = None,
    look_at: Annotated[list[str] | None, Option(metavar="TARGET@T-T", help=_LOOK)] = None,
    size: Annotated[
        str | None, Option(metavar="WxH", help="A picture's size in pixels, such as 1280x720.")
    ] = None,
    span: Annotated[str | None, Option(metavar="T-T", help=_SPAN)] = None,
    footfalls: Annotated[bool, Option("--footfalls", help=_FOOTFALLS)] = False,
) -> None:
    """Send an animal along a curve, or export a take."""
    if not source:
        raise PurrformError(f"INPUT is missing. Name a curve file, a .purr, or one of {_SAMPLES}.")
    if not output:
        raise PurrformError("Name the file to write with -o, as in -o cat.glb or -o cat.mp4.")
    pixels, part = parse_size(size), parse_span(span)
    marks, looks = [*map(parse_mark, mark or ())], [*map(parse_look, look_at or ())]

    from purrform.export import animate as animating
    from purrform.export.outputs import footfalls_beside

    with progress_bar("Animating") as progress, rigging_bar() as rig_progress:
        notes = animating.animate(
            source,
            output,
            fps=fps,
            scale=scale,
            up=up,
            speed=speed,
            style=style,
            gait=gait,
            rig=rig,
            height=height,
            anatomy=anatomy,
            preset=preset,
            clips_from=clips_from,
            stage=stage,
            stage_scale=stage_scale,
            moving=moving,
            marks=marks,
            seconds=seconds,
            looks=looks,
            size=pixels,
            span=part,
            footfalls=footfalls,
            progress=progress,
            rig_progress=rig_progress,
        )
    say_notes(notes)
    beside = f", and {footfalls_beside(Path(output))}" if footfalls else ""
    say(f"Wrote {output} ({file_size(Path(output))}){beside}.")
