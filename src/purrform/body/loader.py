"""Load an animal: fit a rig to its model, at a size that suits its species.

`rig/loader.py` cannot choose the size, since the species is guessed from the fitted rig.
"""

import os
from dataclasses import replace
from pathlib import Path

from purrform.files.guard import guarded
from purrform.formats.gltf.reader import read_gltf
from purrform.rig.loader import CAT_NAME, MapLike, fit_rig
from purrform.rig.model import Rig, Source
from purrform.species.catalogue import PresetLike, SpeciesFile, as_preset


def load_rig(
    path: str | os.PathLike[str] | None = None,
    *,
    height: float | None = None,
    anatomy: MapLike | None = None,
    preset: PresetLike | None = None,
) -> Rig:
    """Load a four-legged .glb or .gltf, or else the built-in cat.

    The animal is stood square on the ground at the origin, facing +Z. `height` rescales it so
    that its hip joints are that many metres up. Without it, a model of a size that its species
    never has gets the species' usual size. `anatomy` is a map, or its file, to use in place of the
    model's own or the one that would be found. `preset` names a species, or is a species file.
    """
    with guarded() as inputs:
        species = as_preset(preset)
        name, model = (CAT_NAME, None) if path is None else (Path(path).name, read_gltf(Path(path)))
        rig = rig_from(Source(name, model, height, species), anatomy)
    is_built_in = model is None and not isinstance(species, SpeciesFile)
    return rig if is_built_in else replace(rig, inputs=inputs)


def rig_from(source: Source, anatomy: MapLike | None = None) -> Rig:
    """As `load_rig`. The map in use goes into the extras of the new rig's `source.model`."""
    rig = fit_rig(source, anatomy)

    from purrform.body.size import sized  # slow to import, so a bad file is refused first

    return sized(rig)
