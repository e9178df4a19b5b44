"""Hatch's build hook: a wheel, or an editable install, gets the studio's page.

A wheel also gets the Blender add-on, which an editable install reads from the checkout.
"""

import subprocess
from pathlib import Path
from runpy import run_path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

bundle = run_path(str(Path(__file__).with_name("bundle.py")))


class BundleHook(BuildHookInterface):
    def dependencies(self) -> list[str]:
        return [] if bundle["has_node"]() else [bundle["NODE_WHEEL"]]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version != "editable":
            for file in Path(self.root, "blender").iterdir():
                if file.suffix in (".py", ".toml"):
                    build_data["force_include"][str(file)] = f"purrform/assets/blender/{file.name}"
        try:
            bundle["build"](bundle["find_npm"]())
        except subprocess.CalledProcessError as error:
            raise SystemExit(
                "The studio's page could not be built; npm says why above. "
                "The first build needs to reach the npm registry."
            ) from error
