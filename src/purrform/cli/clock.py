"""`purrform clock`: twelve poses in; a picture of their clock, or a film of its day, out."""

from typing import Annotated

from typer import Argument, Option

from purrform.cli.console import progress_bar, say, say_notes
from purrform.cli.options import parse_size
from purrform.errors import PurrformError

_POSES = "A folder from `purrform sprites`, your twelve drawings, or cat, cowgirl or vampire."
_OUTPUT = "A .png of one moment, or a .gif, .mp4 or .webm of a whole day."
_TIME = "Such as 7:05, 19:05 or 7:05pm.  [default: now; a day starts at midnight]"
_SIZE = "In pixels.  [default: 1280x960; 960x720 for video; 800x600 for a GIF]"
_SECONDS = "How long the day lasts.  [default: 24]"


def clock(
    poses: Annotated[str | None, Argument(metavar="SHEET_FOLDER", help=_POSES)] = None,
    output: Annotated[str | None, Option("--output", "-o", metavar="OUT", help=_OUTPUT)] = None,
    time: Annotated[str | None, Option(metavar="HH:MM", help=_TIME)] = None,
    size: Annotated[str | None, Option(metavar="WxH", help=_SIZE)] = None,
    seconds: Annotated[float | None, Option(metavar="S", help=_SECONDS)] = None,
) -> None:
    """Stand twelve poses round a clock, and play their cycles."""
    if not poses:
        raise PurrformError(
            "SHEET_FOLDER is missing. Name one, or try: purrform clock cowgirl -o clock.png"
        )
    if not output:
        raise PurrformError("Name the file to write with -o, as in -o clock.png or -o day.mp4.")
    pixels = parse_size(size)

    from purrform.sprites.clock import export

    with progress_bar("Drawing") as progress:
        notes = export.clock(
            poses, output, time=time, size=pixels, seconds=seconds, progress=progress
        )
    say_notes(notes)
    say(f"Wrote {output}.")
