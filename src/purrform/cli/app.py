"""The `purrform` command. Commands import the engine when they run, so help appears at once."""

import atexit
import gc
import os
import re
import signal
import sys
from contextlib import nullcontext
from typing import Annotated

import typer

from purrform.cli import batch, layer, record
from purrform.cli.animate import animate
from purrform.cli.blender import blender
from purrform.cli.clips import clips
from purrform.cli.clock import clock
from purrform.cli.console import first_run, say
from purrform.cli.race import race
from purrform.cli.rig import rig, species
from purrform.cli.sprites import sprites
from purrform.cli.studio import studio
from purrform.cli.study import study
from purrform.errors import PurrformError

_EPILOG = """\b
Try:
  purrform [TAKE.purr] [--port N] [--no-browser] [--lan]
  purrform animate sample:tour -o cat.gif"""
_LISTS = {"clips": "--only", "sprites": "--clip"}  # the options that take several names

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(studio)
app.command()(animate)
app.command(epilog=layer.EPILOG)(layer.layer)
app.command(epilog=record.EPILOG)(record.record)
app.command()(rig)
app.command()(species)
app.command()(clips)
app.command()(blender)
app.command()(sprites)
app.command()(clock)
app.command()(race)
app.command()(study)
app.command(epilog=batch.EPILOG)(batch.batch)
_COMMANDS = {each.callback.__name__ for each in app.registered_commands if each.callback}


@app.callback(invoke_without_command=True, epilog=_EPILOG)
def purrform(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version and exit.")] = False,
    # Typer's own flag would import pydantic on the way to a command's help, doubling its time.
    show_help: Annotated[
        bool, typer.Option("--help", "-h", help="Show this message and exit.")
    ] = False,
) -> None:
    """Draw or walk a path, and a cat walks, trots, gallops and jumps along it."""
    if version:
        from importlib import metadata

        typer.echo(f"purrform {metadata.version('purrform')}")
        raise typer.Exit
    if show_help or context.invoked_subcommand is None:
        typer.echo(context.get_help())
        raise typer.Exit


def _with_command(words: list[str]) -> list[str]:
    """The studio needs no command's name. A bare word that is no file is a mistyped command."""
    first = words[0] if words else "--"
    if first in {"-h", "--help", "--version"} or first in _COMMANDS:
        return words
    if re.fullmatch(r"\w[\w-]*", first) and not os.path.isfile(first):  # noqa: PTH113
        return words
    return ["studio", *words]


def _with_lists_spread(words: list[str]) -> list[str]:
    """Typer takes one value after an option, so `--only a b` becomes `--only a --only b`.

    The names end at the next option, or at a word that is spelt like a file or a sample.
    """
    option, spread = _LISTS.get(words[0]), list[str]()
    for word in words:
        if option and spread[-2:-1] == [option] and re.fullmatch(r"\w[\w -]*", word):
            spread.append(option)
        spread += word.split("=", 1) if word.startswith(f"{option}=") else [word]
    return spread


def main() -> None:
    # Unwind when told to stop, as on Ctrl-C, so that an unfinished file is removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    # Full collections over all that Numba and SciPy import, and one more at exit, took a quarter of
    # a short command's time. Young garbage is collected as often as ever.
    gc.set_threshold(*gc.get_threshold()[:2], 200)
    atexit.register(gc.freeze)
    try:
        words = _with_lists_spread(_with_command(sys.argv[1:]))
        with nullcontext() if words[0] == "studio" else first_run():  # which sees to its own
            app(words, prog_name="purrform")
    except PurrformError as error:
        say(f"Error: {error}", to_stderr=True)
        sys.exit(2)
    except MemoryError:  # several inputs that are each near their limit can need more than there is
        say("Error: There is not enough memory. Use a shorter or smaller input.", to_stderr=True)
        sys.exit(2)
