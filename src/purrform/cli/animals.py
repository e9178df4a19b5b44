"""The options by which every command chooses an animal."""

from typing import Annotated

from typer import Option

from purrform.species.catalogue import species_names

_RIG = "A four-legged .glb or .gltf animal to use, not the cat."
_MAP = "The model's anatomy, as written by `purrform rig -o`.  [default: found]"
_HEIGHT = "Resize the animal to this hip height, in metres."
_PRESET = (
    f"How the animal moves: {', '.join(species_names())}, or your own species in a .toml file."
    "  [default: by its build]"
)

RigOption = Annotated[str | None, Option("--rig", metavar="MODEL", help=_RIG)]
MapOption = Annotated[str | None, Option("--map", metavar="MAP.json", help=_MAP)]
HeightOption = Annotated[float | None, Option("--height", metavar="M", help=_HEIGHT)]
PresetOption = Annotated[str | None, Option("--preset", metavar="NAME|FILE", help=_PRESET)]
