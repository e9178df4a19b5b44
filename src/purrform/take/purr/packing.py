"""Turn a take into the files of a .purr, and their checked contents back into a take."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar

import numpy as np

from purrform.errors import PurrformError, located, require_known
from purrform.gltf.privacy import current_name, without_folders
from purrform.gltf.reading import MAX_BYTES
from purrform.gltf.writing import glb_pieces
from purrform.layers.clips import LONGEST, Clip, Layer, Place
from purrform.layers.roles import NAMESAKE
from purrform.layers.tools import subject_of
from purrform.locomotion.sizing.figure import species_of
from purrform.locomotion.style import ForcedGait, Style
from purrform.rig.model import Rig
from purrform.species.catalogue import SpeciesFile
from purrform.stage.ground import Block, Stage
from purrform.stage.post import Post
from purrform.take.document import MAX_LAYERS, Take
from purrform.take.paths import Action, Jump, Path
from purrform.take.purr import schema
from purrform.take.purr.archive import INDEX, MAX_INDEX, MAX_UNPACKED, check_size, free_name
from purrform.take.purr.samples import to_npy
from purrform.wand.recording import Recording

_MODEL, _SPECIES = "rig.glb", "species.toml"
_PARTS = ("stage", "paths", "actions", "layers")
_GRACE = 5.0  # seconds beyond the hour, for the stands at either end of an hour's curve
_KINDS: dict[type[schema.Entry], Callable[..., Any]] = {
    schema.ActionEntry: Action,
    schema.BlockEntry: Block,
    schema.ClipEntry: Clip,
    schema.GaitEntry: ForcedGait,
    schema.JumpEntry: Jump,
    schema.LayerEntry: Layer,
    schema.PathEntry: Path,
    schema.PlaceEntry: Place,
    schema.PostEntry: Post,
    schema.StageEntry: Stage,
    schema.StyleEntry: Style,
}
Item = TypeVar("Item")


def pack(take: Take) -> dict[str, bytes]:
    """The files by name. Whatever would be refused on loading is refused here."""
    packer = _Packer()
    data = {name: packer.plain(getattr(take, name), name) for name in ("rig", *_PARTS)}
    data |= {"format": schema.FORMAT, "recordings": packer.recordings}
    entry = schema.validate(data, strict=False)
    _check_length(take)
    files = {INDEX: schema.to_text(entry), **packer.files}
    check_size(INDEX, len(files[INDEX]), MAX_INDEX)
    for name, content in take.attachments:
        if files.get(name) != content:
            files[free_name(name, files)] = content
    check_size("The take", sum(map(len, files.values())), MAX_UNPACKED)
    return files


class _Packer:
    """Makes JSON values of a take's parts, setting their samples and model aside as files."""

    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}
        self.recordings: list[schema.Json] = []
        self._seen: dict[Recording, int] = {}
        self._names: dict[bytes, str] = {}  # by the samples' digest
        self._numbers: dict[tuple[str, ...], int] = {}  # by file and notes

    def plain(self, value: Any, place: str) -> Any:
        if isinstance(value, Rig):
            return self._rig(value)
        if isinstance(value, Recording):
            if value not in self._seen:
                with located(place):
                    self._seen[value] = self._recording(value)
            return self._seen[value]
        if is_dataclass(value):
            names = [each.name for each in fields(value)]
            return {name: self.plain(getattr(value, name), f"{place}.{name}") for name in names}
        if isinstance(value, tuple | list):
            return [self.plain(each, f"{place}[{n}]") for n, each in enumerate(value)]
        return value.item() if isinstance(value, np.generic) else value

    def _rig(self, rig: Rig) -> schema.Json:
        source = rig.source
        entry = {"name": source.name, "height": source.height, "preset": source.preset}
        if isinstance(source.preset, SpeciesFile):
            self.files[_SPECIES] = source.preset.text.encode()
            entry |= {"preset": source.preset.name, "species": _SPECIES}
        if source.model is None:
            return entry
        with source.model.distrusted():
            self.files[_MODEL] = b"".join(glb_pieces(source.model))
        check_size(source.name, len(self.files[_MODEL]), MAX_BYTES)
        return entry | {"file": _MODEL}

    def _recording(self, recording: Recording) -> int:
        samples, notes = to_npy(recording), [without_folders(note) for note in recording.notes]
        digest = hashlib.sha256(samples).digest()
        name = self._names.setdefault(digest, f"samples/{len(self._names)}.npy")
        self.files.setdefault(name, samples)
        number = self._numbers.setdefault((name, *notes), len(self._numbers))
        if number == len(self.recordings):
            self.recordings.append({"file": name, "notes": notes})
        return number


def unpack(entry: schema.TakeEntry, rig: Rig, recordings: Sequence[Recording]) -> Take:
    def built(value: Any, place: str) -> Any:
        if isinstance(value, list):
            return tuple(built(each, f"{place}[{n}]") for n, each in enumerate(value))
        if not isinstance(value, schema.Entry):
            return value
        parts = {name: built(each, f"{place}.{name}") for name, each in value}
        with located(place):
            if "recording" in parts:
                parts["recording"] = _numbered("recording", parts["recording"], recordings)
            item = _KINDS[type(value)](**parts)
            if isinstance(item, Place) and item.path:  # path 0 may be yet to come
                _numbered("path", item.path, entry.paths)
            if isinstance(item, Layer):
                item = _rebound(item, rig)
                subject_of(item, rig)
            if isinstance(item, ForcedGait):
                require_known("gait", item.gait, species_of(rig).gaits)
        return item

    if len(entry.layers) > MAX_LAYERS:  # before any of them is looked at
        raise PurrformError(
            f"{INDEX}: {len(entry.layers):,} layers is over the limit of {MAX_LAYERS} for a take. "
            "Put several clips in one layer."
        )
    parts = {name: built(getattr(entry, name), f"{INDEX}, {name}") for name in _PARTS}
    with located(INDEX):
        take = Take(rig, **parts)
        _check_length(take)
    return take


def _rebound(layer: Layer, rig: Rig) -> Layer:
    """A layer, for the model as it is read now.

    Its joint may have had a private path for its name. Or it may have moved only stray skin or
    another animal, and so have left the skeleton; then the layer is kept, and does nothing.
    """
    if layer.joint is None or rig.source.model is None:
        return layer
    names = [node.get("name") for node in rig.source.model.json["nodes"]]
    joint = current_name(layer.joint, names)
    is_left_out = joint in names and joint not in rig.skeleton.names
    role = layer.role or (NAMESAKE if is_left_out else None)
    return replace(layer, name=layer.name.replace(layer.joint, joint), joint=joint, role=role)


def _numbered(kind: str, number: int, items: Sequence[Item]) -> Item:
    if not 0 <= number < len(items):
        raise PurrformError(
            f"There is no {kind} {number}. The take has {len(items)}, numbered from 0."
        )
    return items[number]


def _check_length(take: Take) -> None:
    """Only what is too long however the animal moves, so that tuning it locks no file out."""
    seconds = {"paths": sum(float(path.recording.times[-1]) / path.speed for path in take.paths)}
    for n, action in enumerate(take.actions):
        seconds[f"actions[{n}]"] = action.at.wait + action.duration
    for n, layer in enumerate(take.layers):
        for m, clip in enumerate(layer.clips):
            seconds[f"layers[{n}].clips[{m}]"] = clip.at.wait + clip.duration
    for place, end in seconds.items():
        if end > LONGEST + _GRACE:
            raise PurrformError(
                f"{place} would make the take last {end / 60:,.4g} minutes or more, over the "
                "limit of one hour. Shorten it, or speed it up."
            )
