"""Load an animal: give it a skeleton if it has none, and fit a rig at a size that suits it.

`rig/loader.py` cannot choose the size, since the species is guessed from the fitted rig.
"""

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from purrform.errors import PurrformError
from purrform.files.guard import guarded
from purrform.formats.gltf.bare_mesh import is_bare
from purrform.formats.gltf.document import Document
from purrform.formats.models import read_model
from purrform.rig.anatomy_map import indexed_map, map_in, read_map
from purrform.rig.loader import CAT_NAME, MapLike, fit_rig
from purrform.rig.model import Rig, Source
from purrform.species.catalogue import Preset, PresetLike, SpeciesFile, as_preset


def load_rig(
    path: str | os.PathLike[str] | None = None,
    *,
    height: float | None = None,
    anatomy: MapLike | None = None,
    preset: PresetLike | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Rig:
    """Load a four-legged model, or else the built-in cat.

    The animal is stood square on the ground at the origin, facing +Z. `height` rescales it so
    that its hip joints are that many metres up. Without it, a model of a size that its species
    never has gets the species' usual size. `anatomy` is a map, or its file, to use in place of the
    model's own or the one that would be found. `preset` names a species, or is a species file.
    A mesh with no skeleton is given one, and meanwhile `progress` is called with the work done
    and the work in all.
    """
    with guarded() as inputs:
        species = as_preset(preset)
        name, model = (
            (CAT_NAME, None) if path is None else (Path(path).name, read_model(Path(path)))
        )
        if model is not None:
            model = with_skeleton(model, name, anatomy, species, progress)
        rig = rig_from(Source(name, model, height, species), anatomy)
    is_built_in = model is None and not isinstance(species, SpeciesFile)
    return rig if is_built_in else replace(rig, inputs=inputs)


def with_skeleton(
    model: Document,
    name: str,
    anatomy: MapLike | None = None,
    preset: Preset | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Document:
    """A freshly read model as it is, if it has joints, or else rigged. `name` is its file's."""
    with model.distrusted():
        if not is_bare(model) or map_in(model) is not None:
            return model

    from purrform.rig.rigid.convert import jointed  # slow to import

    if (toy := jointed(model)) is not None:
        return toy
    with model.distrusted():
        if _maps_own_nodes(anatomy, model):
            return model

    from purrform.rig.autorig.rigging import auto_rigged  # slow to import

    return auto_rigged(model, name, preset, progress)


def _maps_own_nodes(anatomy: MapLike | None, model: Document) -> bool:
    """Whether a map makes joints of a model's rigid parts, and names none yet to be fitted."""
    try:
        if isinstance(anatomy, Mapping):
            indexed_map(dict(anatomy), "The anatomy map", model)
        elif anatomy is not None:
            read_map(Path(anatomy), model)
    except PurrformError:
        return False
    return anatomy is not None and len(model.json["nodes"]) > 1


def rig_from(source: Source, anatomy: MapLike | None = None) -> Rig:
    """As `load_rig`. The map in use goes into the extras of the new rig's `source.model`."""
    rig = fit_rig(source, anatomy)

    from purrform.body.size import sized  # slow to import, so a bad file is refused first

    return sized(rig)
