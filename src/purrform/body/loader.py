"""Load an animal: give it a skeleton if it has none, and fit a rig at a size that suits it.

`rig/loader.py` cannot choose the size, since the species is guessed from the fitted rig.
"""

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Literal

from purrform.errors import PurrformError
from purrform.files.guard import guarded, note_inputs, same_file
from purrform.formats.gltf.bare_mesh import is_bare
from purrform.formats.gltf.document import Document
from purrform.formats.models import read_model
from purrform.rig.anatomy_map import indexed_map, map_in, read_map
from purrform.rig.loader import CAT_NAME, MapLike, fit_rig, with_clips_from
from purrform.rig.model import Rig, Source
from purrform.species.catalogue import Preset, PresetLike, SpeciesFile, as_preset

ClipsLike = str | os.PathLike[str] | Rig  # a model, its file, or one of these two words
OWN_CLIPS: Literal["own"] = "own"
NO_CLIPS = "none"


def load_rig(
    path: str | os.PathLike[str] | None = None,
    *,
    height: float | None = None,
    anatomy: MapLike | None = None,
    preset: PresetLike | None = None,
    clips_from: ClipsLike | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Rig:
    """Load a four-legged model, or else the built-in cat.

    The animal is stood square on the ground at the origin, facing +Z. `height` rescales it so
    that its hip joints are that many metres up. Without it, a model of a size that its species
    never has gets the species' usual size. `anatomy` is a map, or its file, to use in place of the
    model's own or the one that would be found. `preset` names a species, or is a species file.
    `clips_from` has the animations to use as gaits and actions: "own" or the model's own file,
    another animal or its file, or a file of bones that have the names of this one's.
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
    rig = rig if is_built_in else replace(rig, inputs=inputs)
    if path is not None and isinstance(clips_from, str | os.PathLike):
        clips_from = OWN_CLIPS if same_file(Path(path), Path(clips_from)) else clips_from
    return rig if clips_from is None else using_clips(rig, clips_from)


def using_clips(rig: Rig, clips_from: ClipsLike) -> Rig:
    """The same animal, with the `clips_from` of `load_rig`."""
    if clips_from == NO_CLIPS:
        return with_clips_from(rig, None)
    with guarded() as inputs:
        if isinstance(clips_from, Rig):
            note_inputs((donor := clips_from).inputs)
        else:
            donor = rig if clips_from == OWN_CLIPS else _donor_in(Path(clips_from), rig)
    _require_clips(donor.binding.model, donor.source.name)
    if donor.binding is rig.binding or _is_same_model(donor.source, rig.source):
        return replace(with_clips_from(rig, OWN_CLIPS), inputs={**rig.inputs, **inputs})
    donor = with_clips_from(donor, None) if donor.donor else donor
    return replace(with_clips_from(rig, donor), inputs={**rig.inputs, **inputs})


def keeping_clips(rig: Rig, before: Rig) -> Rig:
    """An animal in another's place. Borrowed clips stay, and a model's own leave with it."""
    donor = before.source.clips_from
    is_borrowed = isinstance(donor, Rig) and donor.source.animations is None
    return using_clips(rig, donor) if donor and is_borrowed and not rig.donor else rig


def _donor_in(path: Path, rig: Rig) -> Rig:
    model = read_model(path, needs_mesh=False)
    _require_clips(model, str(path))
    if not model.json.get("meshes"):
        source = replace(rig.source, name=path.name, clips_from=None, animations=model)
        return _with_animations(replace(rig, source=source))
    if _is_same_model(Source(path.name, model, None), rig.source):
        return rig
    return rig_from(Source(path.name, with_skeleton(model, path.name), None))


def _require_clips(model: Document, name: str) -> None:
    if not model.json.get("animations"):
        raise PurrformError(
            f"There are no animations in {name} to use as clips. Name a model that has some, or "
            "export this one again with its animations."
        )


def _is_same_model(first: Source, second: Source) -> bool:
    """Whether both have the same nodes and animations, whatever their files were called."""
    one, other = first.model, second.model
    if one is None or other is None or first.animations is not second.animations:
        return False
    is_alike = all(one.json.get(key) == other.json.get(key) for key in ("nodes", "animations"))
    return is_alike and b"".join(one.pieces()) == b"".join(other.pieces())


def _with_animations(rig: Rig) -> Rig:
    """A rig whose model has the source's `animations` for its own."""
    if rig.source.animations is None:
        return rig

    from purrform.formats.gltf.namesakes import with_animations_of  # slow to import

    bones = [node for node in rig.binding.nodes if node is not None]
    model = with_animations_of(rig.binding.model, rig.source.animations, bones, rig.source.name)
    return replace(rig, binding=replace(rig.binding, model=model))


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

    return _with_animations(sized(rig))
