"""Make a rig again, as the user asks: at another size, or with a part or a joint corrected."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, assert_never
from weakref import WeakKeyDictionary

from purrform.body.loader import (
    keeping_clips,
    load_rig,
    rig_from,
    using_clips,
    with_skeleton,
)
from purrform.body.size import with_preset
from purrform.errors import PurrformError
from purrform.formats.gltf.document import Document, Json
from purrform.formats.models import read_model
from purrform.rig.anatomy_map import KEYS, map_in, map_text, read_map
from purrform.rig.autorig.rigging import Progress
from purrform.rig.detect.detector import DOUBTFUL, PART_NAMES, Found, find_map
from purrform.rig.loader import map_of
from purrform.rig.model import Rig, Source
from purrform.rig.skeleton import LEG_NAMES
from purrform.species.catalogue import as_preset
from purrform.studio.animals.fitted_joints import (
    fit_of,
    turned_round,
    with_joints_moved,
    with_joints_reset,
)
from purrform.studio.files.documents import Question
from purrform.studio.messages import animals as c

Pins = dict[str, int | None]  # a node on each part that was pointed out
_OPPOSITE = {"LH": "RF", "LF": "RH", "RH": "LF", "RF": "LH"}
_BY_NODE = re.compile(r"^In .*(?= cannot be on )")  # whoever clicks has seen no node's name


@dataclass(frozen=True)
class _Search:
    pins: Pins
    doubts: tuple[str, ...]
    found: Json  # the map that the pins give, before any edits to its file


# By the model that holds the map, which a change of height or preset leaves as it is.
_searches: WeakKeyDictionary[Document, _Search] = WeakKeyDictionary()


def read_animal(path: Path, map_file: Path | None, progress: Progress | None = None) -> Rig:
    model = read_model(path)
    model.name = path.name
    model = with_skeleton(model, _title(path), map_file, progress=progress)
    source = Source(_title(path), model, None)
    if map_file:
        return rig_from(source, map_file)
    with model.distrusted():
        is_mapped = map_in(model) is not None
    return rig_from(source) if is_mapped else _fitted(source, {}, find_map(model), {})


def _title(path: Path) -> str:
    """The model's name. Download sites call every model "scene", and name the folder instead."""
    return f"{path.parent.name}{path.suffix}" if path.stem.lower() == "scene" else path.name


def with_species_file(path: Path, rig: Rig) -> Rig:
    return with_preset(rig, as_preset(path))


def with_clips_file(path: Path, rig: Rig) -> Rig:
    try:
        return using_clips(rig, path)
    except PurrformError as error:  # the folder is the studio's own, and means nothing to the user
        raise PurrformError(str(error).replace(str(path), path.name)) from error


def with_map_file(path: Path, rig: Rig) -> Rig:
    return rig_from(rig.source, read_map(path, _model(rig)))


def map_text_of(rig: Rig) -> str:
    return map_text(_model(rig), map_of(rig))


def doubts_of(rig: Rig) -> tuple[str, ...]:
    """The parts that detection was unsure of, if it has run since the studio started."""
    search = _searches.get(rig.source.model) if rig.source.model else None
    return search.doubts if search else ()


def altered(order: c.AnimalOrder, rig: Rig, progress: Progress | None = None) -> Rig:
    match change := order.change:
        case c.UseCat():
            return keeping_clips(load_rig(), rig)
        case c.SetHeight():
            return rig_from(replace(rig.source, height=change.height))
        case c.SetPreset():
            return rig if change.preset == rig.source.preset else with_preset(rig, change.preset)
        case c.MoveJoints():
            return with_joints_moved(rig, change, progress)
        case c.ResetJoints():
            return with_joints_reset(rig, progress)
        case c.FindAgain(op="turn") if fit_of(rig):
            return turned_round(rig, progress, discard=order.discard)
        case c.PinPart() | c.FindAgain() if fit_of(rig):
            raise PurrformError("Purrform made this animal's skeleton. Adjust its joints instead.")
        case c.PinPart():
            pins, found = _pinned(rig, change.part, change.joint)
            return _merged(rig, pins, found, {change.part}, discard=order.discard)
        case c.FindAgain():
            pins = _turned(rig) if change.op == "turn" else {}
            return _merged(rig, pins, find_map(_model(rig), pins), None, discard=order.discard)
        case _:
            assert_never(change)


def _pinned(rig: Rig, part: str, joint: int | None) -> tuple[Pins, Found]:
    """Detect the anatomy with one more pin. Earlier pins stay, unless this one contradicts them."""
    earlier, new = _search(rig).pins, {part: None if joint is None else _node(rig, joint)}
    if kept := {name: n for name, n in earlier.items() if n is None or n != new[part]}:
        with suppress(PurrformError):
            return kept | new, find_map(_model(rig), kept | new)
    try:
        return new, find_map(_model(rig), new)
    except PurrformError as error:
        raise PurrformError(_BY_NODE.sub("That spot", str(error))) from error


def _turned(rig: Rig) -> Pins:
    legs = {name: node for name, node in _search(rig).pins.items() if name in LEG_NAMES}
    legs = legs or {"RH": _landmarks(rig)["RH"]}
    return {_OPPOSITE[name]: node for name, node in legs.items()}


def _merged(rig: Rig, pins: Pins, found: Found, asked: set[str] | None, *, discard: bool) -> Rig:
    """A three-way merge of what is found now with the edits that were made to the map's file.

    An edit stands unless its part was `asked` about, which None says of all, or is now found
    elsewhere. The user must agree to lose any.
    """
    base, ours, theirs = map(_by_part, (_search(rig).found, map_of(rig), found.map))
    edits = {part: ours[part] for part in ours if ours[part] not in (base[part], theirs[part])}
    kept = {}
    if asked is not None and base["forward"] == theirs["forward"]:
        kept = {p: edit for p, edit in edits.items() if p not in asked and base[p] == theirs[p]}
    try:
        merged = _fitted(rig.source, pins, found, kept)
    except PurrformError:
        merged, kept = _fitted(rig.source, pins, found, {}), {}
    lost = [PART_NAMES.get(part, f"the {part}") for part in edits if part not in kept]
    if lost and not discard:
        raise Question("edited", f"This would replace what its map says of {', '.join(lost)}.")
    return merged


def _by_part(anatomy: Json) -> dict[str, Any]:
    """A map with an entry for every part and each leg, which is None if it has no such part."""
    parts = dict.fromkeys((*KEYS, *LEG_NAMES)) | anatomy | anatomy.get("legs", {})
    return {part: None if own == [] else own for part, own in parts.items() if part != "legs"}


def _fitted(source: Source, pins: Pins, found: Found, edits: Json) -> Rig:
    legs = {name: edits.get(name, leg) for name, leg in found.map["legs"].items()}
    others = {part: edit for part, edit in edits.items() if part not in legs}
    rig = rig_from(source, found.map | others | {"legs": legs})
    unsure = (part for part, sure in found.confidence.items() if sure < DOUBTFUL)
    _searches[_model(rig)] = _Search(pins, tuple(p for p in unsure if p not in edits), found.map)
    return rig


def _search(rig: Rig) -> _Search:
    """For a map that came from a file, the pins are where it differs from what would be found."""
    if search := _searches.get(model := _model(rig)):
        return search
    found: Json = {}
    usual: Json = {}
    with suppress(PurrformError):
        found = find_map(model).map
        usual = {"head": [found["head"]], "tail": found["tail"] or [None], **found["legs"]}
    pins = {part: n for part, n in _landmarks(rig).items() if n not in usual.get(part, ())}
    with suppress(PurrformError):
        found = find_map(model, pins).map if pins else found
    return _Search(pins, (), found)


def _landmarks(rig: Rig) -> Pins:
    """A node on each part."""
    anatomy = rig.anatomy
    legs = {name: _node(rig, leg.lower) for name, leg in zip(LEG_NAMES, anatomy.legs, strict=True)}
    head = _node(rig, anatomy.head) if anatomy.has_head else None
    return {"head": head, "tail": _node(rig, anatomy.tail[-1]) if anatomy.tail else None, **legs}


def _node(rig: Rig, joint: int) -> int:
    """A joint that the model has no bone for stands for the nearest one above it."""
    nodes = rig.binding.nodes
    while 0 <= joint < len(nodes):
        if (node := nodes[joint]) is not None:
            return node
        joint = int(rig.skeleton.parents[joint])
    raise PurrformError("No bone of the model moves that spot. Click another.")


def _model(rig: Rig) -> Document:
    if rig.source.model is None:
        raise PurrformError("That is for a model of your own. Drop one on the window first.")
    return rig.source.model
