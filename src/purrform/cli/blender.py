"""`purrform blender`: the add-on, and the answers that it needs from an installation."""

import json
from pathlib import Path
from typing import Annotated

from typer import Option

from purrform.cli.console import say
from purrform.cli.options import file_size
from purrform.errors import PurrformError

_OUTPUT = "The zip to write, for Blender 4.2 or later."
_JSON = "Print this installation's version, species, styles and folder of takes, as JSON."


def blender(
    output: Annotated[str | None, Option("--output", "-o", metavar="ZIP", help=_OUTPUT)] = None,
    as_json: Annotated[bool, Option("--json", help=_JSON)] = False,
) -> None:
    """Write the Blender add-on, set to call this installation."""
    if not (output or as_json):
        raise PurrformError("Name the file to write with -o, as in -o purrform.zip.")

    from purrform.export.blender_addon import offerings, write_addon

    if output:
        write_addon(output)
        say(
            f"Wrote {output} ({file_size(Path(output))}). Drop it on Blender's window to install "
            "it, then open the Purrform tab in the 3D view's sidebar.",
            to_stderr=as_json,
        )
    if as_json:
        from purrform.studio.files.places import takes_folder

        say(json.dumps(offerings() | {"takes": str(takes_folder().absolute())}))
