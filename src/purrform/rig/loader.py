"""Turn a glTF model into a rig: detect its anatomy, clean its skin, and retarget it.

Detection and retargeting are imported only when needed, so that a bad file is refused at once.
"""

import copy
import os
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

import numpy as np

from purrform.errors import PurrformError, located
from purrform.formats.gltf.document import Document, Json
from purrform.formats.gltf.images import missing_textures
from purrform.formats.gltf.nodes import label, read_tree
from purrform.formats.gltf.reader import read_gltf
from purrform.rig.anatomy_map import Roles, indexed_map, map_in, read_map, with_map
from purrform.rig.autorig.rigged_document import rigging_notes
from purrform.rig.model import Rig, Source
from purrform.rig.normalise import HEIGHTS
from purrform.species.catalogue import Preset

CAT = Path(__file__).parent.parent / "assets" / "cat.glb"
CAT_NAME = "cat"

MapLike = str | os.PathLike[str] | Mapping[str, Any]  # an anatomy map, or its file


def fit_rig(source: Source, anatomy: MapLike | None = None) -> Rig:
    """A rig at the size that the source gives, or else at the model's own.

    The map in use goes into the extras of the new rig's `source.model`.
    """
    height, model = source.height, source.model
    if height is not None and not HEIGHTS[0] <= height <= HEIGHTS[1]:
        raise PurrformError(
            f"A height of {height:g} is not possible. Give the hip height in metres, "
            f"from {HEIGHTS[0]:g} to {HEIGHTS[1]:g}."
        )
    if model is None:
        if anatomy is not None:
            raise PurrformError("An anatomy map needs the model that it describes. Give --rig.")
        cat = _cat(height, source.preset)
        is_plain = source.clips_from is None and source.animations is None
        return cat if is_plain else replace(cat, source=source)
    doubts: tuple[str, ...] = ()
    if anatomy is None and map_in(model) is None:
        from purrform.rig.detect.detector import find_map

        anatomy, _, doubts = find_map(model)
    file = None if anatomy is None or isinstance(anatomy, Mapping) else Path(anatomy)
    with model.distrusted(), np.errstate(all="ignore"):  # NaN is refused, not warned of
        if isinstance(anatomy, Mapping):
            model = with_map(model, indexed_map(dict(anatomy), "The anatomy map", model))
        elif file is not None:
            model = with_map(model, read_map(file, model))
        with nullcontext() if file is None else located(str(file)):
            rig = _clean_and_retarget(model, replace(source, model=model))
        notes = (*rigging_notes(model, source.name), *doubts, *rig.notes, *missing_textures(model))
        return replace(rig, notes=notes)


def with_clips_from(rig: Rig, donor: Rig | Literal["own"] | None) -> Rig:
    return replace(rig, source=replace(rig.source, clips_from=donor))


def map_of(rig: Rig) -> Json:
    """A copy of the anatomy map in use."""
    found: Json = copy.deepcopy(map_in(rig.binding.model))
    return found


@lru_cache(maxsize=8)
def _cat(height: float | None, preset: Preset | None) -> Rig:
    from purrform.rig.retarget.fit import retarget

    return retarget(read_gltf(CAT), Source(CAT_NAME, None, height, preset))


def _clean_and_retarget(model: Document, source: Source) -> Rig:
    """The source keeps the whole model, so that a different map can choose another animal in it."""
    from purrform.rig.detect.detector import is_quadruped
    from purrform.rig.retarget.fit import retarget
    from purrform.rig.single_animal import one_animal
    from purrform.rig.stray_skin import without_strays

    roles, notes = Roles(model, read_tree(model)), []
    model, others, their_nodes = one_animal(model, roles.body, is_quadruped)
    if others:
        notes.append(
            f"{source.name} holds {others + 1} animals. Only the one with "
            f"{label(model, roles.spine[0])} is used. To use another, export it by itself."
        )
    model, strays = without_strays(model)
    if strays:
        notes.append(
            f"In {source.name}, skin with no weights, or with those of a distant bone, now follows "
            f"the skin beside it: {strays:,} of its vertices."
        )
    rig = retarget(model, source, their_nodes)
    return replace(rig, notes=(*notes, *rig.notes))
