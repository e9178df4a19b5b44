"""`purrform race`: step counts in; a page, a video or a picture of their race out."""

from typing import Annotated

from typer import Argument, Option

from purrform.cli.console import progress_bar, say, say_notes
from purrform.cli.options import parse_size
from purrform.errors import PurrformError

_STEPS = (
    "For each of 1 to 8 competitors: a CSV of time and steps, an Apple Health export, or Fitbit's "
    "JSON, folder or zip. Or sample:day, which is synthetic."
)
_OUTPUT = "A page (.html), a video (.mp4, .webm, .gif) or a picture (.png)."
_NAME = "Once for each competitor, in order.  [default: the file's name]"
_CHARACTER = "Once for each competitor, in order: cowgirl, vampire, cat, or twelve drawings."
_DAY = "The day to race.  [default: the latest full day that all have]"
_ORDER = "How to read a date such as 03/04/2024."
_ZONE = "For times in UTC or with an offset: Europe/Paris or +02:00. Once, or once for each."
_SIZE = "In pixels.  [default: 1280x720, and taller from five competitors; 3/4 of that for a GIF]"
_SECONDS = "How long the race lasts.  [default: 40]"
_TIME = "The moment that a .png shows.  [default: the result]"


def race(
    steps: Annotated[list[str] | None, Argument(metavar="STEPS...", help=_STEPS)] = None,
    output: Annotated[str | None, Option("--output", "-o", metavar="OUT", help=_OUTPUT)] = None,
    name: Annotated[list[str] | None, Option("--name", metavar="NAME", help=_NAME)] = None,
    character: Annotated[
        list[str] | None, Option("--character", "--poses", metavar="NAME|PATH", help=_CHARACTER)
    ] = None,
    day: Annotated[str | None, Option(metavar="YYYY-MM-DD", help=_DAY)] = None,
    date_order: Annotated[str | None, Option(metavar="dmy|mdy|ymd", help=_ORDER)] = None,
    timezone: Annotated[list[str] | None, Option(metavar="ZONE", help=_ZONE)] = None,
    size: Annotated[str | None, Option(metavar="WxH", help=_SIZE)] = None,
    seconds: Annotated[float | None, Option(metavar="S", help=_SECONDS)] = None,
    time: Annotated[str | None, Option(metavar="HH:MM", help=_TIME)] = None,
) -> None:
    """Race a day of step counts, with an avatar for each person."""
    if not steps:
        raise PurrformError(
            "STEPS is missing. Name a file for each competitor, "
            "or try: purrform race sample:day -o race.html"
        )
    if not output:
        raise PurrformError("Name the file to write with -o, as in -o race.html or -o race.mp4.")
    pixels = parse_size(size)

    from purrform.step_race import race as racing

    with progress_bar("Racing") as progress:
        outcome = racing.race(
            steps,
            output,
            names=name or (),
            characters=character or (),
            day=day,
            date_order=date_order,
            timezone=timezone or (),
            size=pixels,
            seconds=seconds,
            time=time,
            progress=progress,
        )
    say_notes(outcome.notes)
    for each in outcome.standings:
        say(f"{each.name}: {each.steps:,} steps{f' on {each.day}' if each.day else ''}")
    say(f"Wrote {output}{', from synthetic data' if outcome.synthetic else ''}.")
