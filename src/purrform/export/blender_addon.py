"""Write the Blender add-on as a zip that is set to call this installation."""

import json
import os
import re
import sys
import zipfile
from importlib import metadata
from pathlib import Path
from typing import Any

from purrform.errors import PurrformError
from purrform.files.atomic import replacing
from purrform.locomotion.style import STYLES
from purrform.species.catalogue import species_names

_PACKAGE = Path(__file__).parents[1]
_IN_WHEEL, _IN_CHECKOUT = _PACKAGE / "assets" / "blender", _PACKAGE.parents[1] / "blender"
_MANIFEST = "blender_manifest.toml"


def offerings() -> dict[str, Any]:
    """What the add-on's menus list. The first style is the ordinary one."""
    version = metadata.version("purrform")
    return {"version": version, "species": [*species_names()], "styles": [*STYLES]}


def write_addon(path: str | os.PathLike[str]) -> None:
    """Write a .zip to install in Blender 4.2 or later. It runs the Python that wrote it."""
    if Path(path).suffix.lower() != ".zip":
        raise PurrformError(f"Blender installs an add-on from a zip, so {path} must end in .zip.")
    source, about = _IN_WHEEL if _IN_WHEEL.is_dir() else _IN_CHECKOUT, offerings()
    # Blender takes exactly three numbers as a version.
    version = ".".join([*re.findall(r"\d+", about["version"]), "0", "0"][:3])
    manifest = (source / _MANIFEST).read_text("utf-8")
    manifest = re.sub(r"(?m)^version = .*", f'version = "{version}"', manifest)
    about["command"] = [sys.executable, "-P", "-m", "purrform"]
    if folders := os.environ.get("PYTHONPATH"):  # this installation may have been found by it
        whole = (str(Path(folder).absolute()) for folder in folders.split(os.pathsep))
        about["environment"] = {"PYTHONPATH": os.pathsep.join(whole)}
    with replacing(Path(path)) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as addon:
        addon.writestr(_MANIFEST, manifest)
        addon.writestr("installation.json", json.dumps(about, indent=2))
        for file in sorted(source.glob("*.py")):
            addon.writestr(file.name, file.read_bytes())
