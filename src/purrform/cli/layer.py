"""`purrform layer`: act one more layer onto a saved take."""

from typing import Annotated

from typer import Argument, Option

from purrform.cli.console import say, say_notes
from purrform.errors import PurrformError
from purrform.layers.catalogue import TOOL_SUMMARIES

# A line of \b keeps the paragraph after it from being refilled.
EPILOG = "\b\nTools:\n" + "\n".join(f"  {name:<18}{what}" for name, what in TOOL_SUMMARIES.items())
_TAKE = "The take to change. Make one with: purrform animate CURVE -o TAKE.purr"
_WAND = "A CSV, Vicon, TUM or EuRoC file of the wand's positions, orientations or both."
_UP = "The wand file's up axis.  [default: y; z for Vicon, TUM and EuRoC]"
_SCALE = "Multiply the wand's travel by this.  [default: 1; pixels are fitted to an arm's reach]"
_OUTPUT = "Write the result to this .purr, and leave the take as it is."


def layer(
    take: Annotated[str | None, Argument(metavar="TAKE.purr", help=_TAKE)] = None,
    tool: Annotated[
        str | None, Option("--tool", metavar="NAME", help="What the wand moves; see below.")
    ] = None,
    wand: Annotated[str | None, Option(metavar="FILE", help=_WAND)] = None,
    at: Annotated[float, Option(metavar="SECONDS", help="When in the take it starts.")] = 0.0,
    leg: Annotated[
        str | None, Option(metavar="LF|RF|LH|RH", help="Left or right, fore or hind; for a paw.")
    ] = None,
    joint: Annotated[
        str | None, Option(metavar="NAME", help="The joint, for the joint tool.")
    ] = None,
    scale: Annotated[float | None, Option(metavar="S", help=_SCALE)] = None,
    up: Annotated[str | None, Option(metavar="y|z", help=_UP)] = None,
    name: Annotated[
        str | None, Option(metavar="TEXT", help="The layer's name.  [default: the tool's]")
    ] = None,
    weight: Annotated[float, Option(metavar="W", help="Its strength, from 0 to 2.")] = 1.0,
    hold: Annotated[bool, Option("--hold", help="Keep its last pose to the end.")] = False,
    loops: Annotated[float, Option(metavar="N", help="Play it this many times.")] = 1.0,
    output: Annotated[str | None, Option("--output", "-o", metavar="OUT", help=_OUTPUT)] = None,
) -> None:
    """Add a layer of acting to a saved take."""
    if not take:
        raise PurrformError(f"TAKE.purr is missing. {_TAKE.partition('. ')[2]}")
    if not tool:
        raise PurrformError(f"Name a tool with --tool. Choose from {', '.join(TOOL_SUMMARIES)}.")
    if not wand:
        raise PurrformError("Name the file of the wand's movement with --wand.")

    from purrform.export.add_layer import add_layer

    added = add_layer(
        take,
        tool,
        wand,
        at=at,
        leg=leg,
        joint=joint,
        scale=scale,
        up=up,
        name=name,
        weight=weight,
        hold=hold,
        loops=loops,
        output=output,
    )
    say_notes(added.notes)
    span = f"from {added.start:.2f} to {added.end:.2f} s{', then held' if hold else ''}"
    length = f"grew from {added.duration - added.growth:.2f} to" if added.growth else "still lasts"
    say(
        f"Added {added.name!r} to {output or take}, {span}. "
        f"The take {length} {added.duration:.2f} s."
    )
