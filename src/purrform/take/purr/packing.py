"""Turn a take into the files of a .purr, and their checked contents back into a take."""

import hashlib
import io
import math
import warnings
from collections.abc import Callable, Sequence
from dataclasses import fields, is_dataclass, replace
from tokenize import TokenError
from typing import Any, TypeVar

import numpy as np
from numpy.lib import format as npy

from purrform.actions.catalogue import ACTION_NAMES, names_for
from purrform.body.species import species_of
from purrform.errors import PurrformError, located, require_known
from purrform.formats.folder import MAX_BYTES, last_name
from purrform.formats.gltf.document import Document
from purrform.formats.gltf.privacy import current_name, without_folders
from purrform.formats.gltf.writer import glb_pieces
from purrform.geometry.arrays import Bools, Floats
from purrform.layers.clips import LATEST_END, Clip, Layer, Place
from purrform.layers.roles import NAMESAKE
from purrform.layers.tools import subject_of
from purrform.locomotion.style import ForcedGait, Style
from purrform.locomotion.trajectory.requests import ON_THE_MOVE, PAUSING
from purrform.rig.model import Rig
from purrform.runtime.cache import cached_on_owner
from purrform.species.catalogue import SpeciesFile
from purrform.stage.ground import Ground
from purrform.stage.stage import Block, Post, Stage
from purrform.take.document import Take
from purrform.take.paths import Action, Jump, Look, Mark, Path
from purrform.take.purr import schema
from purrform.take.purr.archive import INDEX, MAX_INDEX, MAX_UNPACKED, check_size, free_name
from purrform.wand.cleanup import MAX_METRES
from purrform.wand.recording import MAX_SECONDS, Recording

_SHAPES = "two or more rows of 4 numbers (t, x, y, z) or of 8 (with qx, qy, qz, qw)"
_CLOSEST = 1e-12  # seconds; any closer, and speeds overflow


def to_npy(recording: Recording) -> bytes:
    times, positions, turns = recording.times, recording.positions, recording.orientations
    rows = times.size
    if (times.shape, positions.shape) != ((rows,), (rows, 3)) or (
        turns is not None and turns.shape != (rows, 4)
    ):
        raise PurrformError("A recording needs n times, (n, 3) positions and (n, 4) orientations.")
    table = np.column_stack([times, positions] if turns is None else [times, positions, turns])
    _check_shape(table.shape)
    _check_values(table)
    file = io.BytesIO()
    np.save(file, np.ascontiguousarray(table, "<f8"), allow_pickle=False)
    return file.getvalue()


def from_npy(raw: bytes) -> Recording:
    """The header is read apart from the values, so that nothing is allocated on its word."""
    file = io.BytesIO(raw)
    try:
        with warnings.catch_warnings(action="ignore"):
            first = npy.read_magic(file) == (1, 0)
            read = npy.read_array_header_1_0 if first else npy.read_array_header_2_0
            shape, by_column, kind = read(file)
    except (ValueError, TypeError, SyntaxError, TokenError, RecursionError, MemoryError) as error:
        raise PurrformError("This is not a .npy array. Write it with numpy.save.") from error
    if kind.kind not in "fiu" or kind.itemsize > 8:
        raise PurrformError(f"It holds values of type {kind.name}. Save them as float64.")
    _check_shape(shape)
    if len(raw) - file.tell() != math.prod(shape) * kind.itemsize:
        raise PurrformError("Its size does not match its header. Use another copy of the take.")
    values = np.frombuffer(raw, kind, offset=file.tell())
    table = values.reshape(shape, order="F" if by_column else "C").astype(float, copy=False)
    _check_values(table)
    return Recording(table[:, 0], table[:, 1:4], table[:, 4:] if shape[1] == 8 else None)


def _check_shape(shape: tuple[int, ...]) -> None:
    if len(shape) != 2 or shape[0] < 2 or shape[1] not in (4, 8):
        raise PurrformError(f"The samples have the shape {shape}. Give {_SHAPES}.")


def _check_values(table: Floats) -> None:
    def refuse(rows: Bools, cause: str) -> None:
        if rows.any():
            raise PurrformError(f"Row {rows.argmax()} {cause}.")

    times = table[:, 0]
    refuse(~np.isfinite(abs(table).max(1)), "holds NaN or infinity. Remove it")
    refuse(times[:1] != 0, "is not at time 0. Count times from the first sample")
    refuse(times > MAX_SECONDS + 1e-6, "is past the limit of one hour. Split the recording")
    refuse(
        np.r_[False, times[1:] < times[:-1] + _CLOSEST],
        "is no later than the row before. Times must increase",
    )
    refuse(
        abs(table[:, 1:4]).max(1) > MAX_METRES,
        f"is over the limit of {MAX_METRES / 1000:g} km from the origin. Positions are in metres",
    )
    if table.shape[1] == 8:
        lengths = np.linalg.norm(table[:, 4:].clip(-2, 2), axis=1)
        refuse(abs(lengths - 1) > 0.01, "has a quaternion whose length is not 1. Normalise it")


GROUND = "ground.glb"
_RIG_FILES, _DONOR_FILES = ("rig.glb", "species.toml"), ("donor.glb", "donor.toml")
_ANIMATIONS = "animations.glb"
_PARTS = ("stage", "paths", "actions", "layers", "marks", "looks", "starts_moving", "ends_moving")
_FIRST_WITH_STAYS = 5  # a format
_SAME_TIME = 0.02  # seconds
_KINDS: dict[type[schema.Entry], Callable[..., Any]] = {
    schema.ActionEntry: Action,
    schema.BlockEntry: Block,
    schema.ClipEntry: Clip,
    schema.GaitEntry: ForcedGait,
    schema.JumpEntry: Jump,
    schema.LayerEntry: Layer,
    schema.LookEntry: Look,
    schema.MarkEntry: Mark,
    schema.PathEntry: Path,
    schema.PlaceEntry: Place,
    schema.PostEntry: Post,
    schema.StageEntry: Stage,
    schema.StyleEntry: Style,
}
Item = TypeVar("Item")
Placed = TypeVar("Placed", Action, Clip)


def pack(take: Take) -> dict[str, bytes]:
    """The files by name. Whatever would be refused on loading is refused here."""
    packer = _Packer()
    data = {name: packer.plain(getattr(take, name), name) for name in ("rig", *_PARTS)}
    data |= {"format": schema.FORMAT, "recordings": packer.recordings}
    names = {action.name for action in take.actions} - {*ACTION_NAMES, PAUSING}
    data["rig"]["clip_actions"] = sorted(names)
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
        if isinstance(value, Ground):
            self.files[GROUND] = _glb_of(value.model)
            check_size(value.name, len(self.files[GROUND]), MAX_BYTES)
            name = last_name(value.name)
            return {"file": GROUND, "name": name, "scale": value.scale, "up": value.up}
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
        entry, donor = self._model(rig, *_RIG_FILES), rig.source.clips_from
        if not isinstance(donor, Rig):
            return entry | {"own_clips": donor is not None}
        other = self._model(donor, *_DONOR_FILES)
        if animations := donor.source.animations:
            other["animations"] = self._file(_ANIMATIONS, _glb_of(animations))
        return entry | {"clips_from": other}

    def _file(self, name: str, content: bytes) -> str:
        """Set a file aside, unless it is there already under another name."""
        name = next((other for other, kept in self.files.items() if kept == content), name)
        self.files[name] = content
        return name

    def _model(self, rig: Rig, model_name: str, species_name: str) -> schema.Json:
        source = rig.source
        entry: schema.Json = {"name": source.name, "height": source.height, "preset": source.preset}
        if isinstance(source.preset, SpeciesFile):
            species = self._file(species_name, source.preset.text.encode())
            entry |= {"preset": source.preset.name, "species": species}
        if source.model is None:
            return entry
        file = self._file(model_name, _encoded(source.model))
        check_size(source.name, len(self.files[file]), MAX_BYTES)
        guess = {
            "preset": species_of(rig).name if source.preset is None else None,
            "scale": rig.scale if source.height is None else None,
        }
        return entry | {"file": file, "guess": guess}

    def _recording(self, recording: Recording) -> int:
        samples, notes = to_npy(recording), [without_folders(note) for note in recording.notes]
        digest = hashlib.sha256(samples).digest()
        name = self._names.setdefault(digest, f"samples/{len(self._names)}.npy")
        self.files.setdefault(name, samples)
        number = self._numbers.setdefault((name, *notes), len(self._numbers))
        if number == len(self.recordings):
            self.recordings.append({"file": name, "notes": notes})
        return number


def _encoded(model: Document) -> bytes:
    with model.distrusted():
        return b"".join(glb_pieces(model))


# A ground may be large, and the studio saves after every edit.
_glb_of = cached_on_owner(_encoded)


def unpack(
    entry: schema.TakeEntry, rig: Rig, recordings: Sequence[Recording], ground: Ground | None
) -> Take:
    def built(value: Any, place: str) -> Any:
        if isinstance(value, schema.GroundEntry):
            return ground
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
            if isinstance(item, Action) and item.name not in entry.rig.clip_actions:
                require_known("action", item.name, (*names_for(rig), PAUSING))
            if isinstance(item, ForcedGait):
                require_known("gait", item.gait, species_of(rig).gaits)
        return item

    parts = {name: built(getattr(entry, name), f"{INDEX}, {name}") for name in _PARTS}
    with located(INDEX):
        take = Take(rig, **parts)
        _check_length(take)
    return with_stays(take) if entry.format < _FIRST_WITH_STAYS else take


def with_stays(take: Take) -> Take:
    """Tie to its stand whatever an older format placed in one. Each plays when it did."""
    if not take.actions and not any(layer.clips for layer in take.layers):
        return take
    try:
        timeline = take._timeline()
    except PurrformError:  # it opens as it is, so that it can be mended
        return take

    def tied(item: Placed, lasting: float | None) -> Placed:
        old, timed = item.at, timeline.segment_of(item.at).timed
        # Those formats read a place by the smoothed time of the line.
        played = timed.place_of(timed.course.time_of(old))
        new = timeline.place_at(timeline.time_of(replace(played, wait=old.wait)), lasting)
        if new.stay is None:
            return item
        kept = replace(old, stay=new.stay)
        is_same = abs(timeline.time_of(kept) - timeline.time_of(new)) < _SAME_TIME
        return replace(item, at=kept if is_same else new)

    actions = (
        tied(each, each.duration if each.name in ON_THE_MOVE else None) for each in take.actions
    )
    layers = (
        replace(layer, clips=tuple(tied(clip, clip.duration) for clip in layer.clips))
        for layer in take.layers
    )
    return replace(take, actions=tuple(actions), layers=tuple(layers))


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
        if end > LATEST_END:
            raise PurrformError(
                f"{place} would make the take last {end / 60:,.4g} minutes or more, over the "
                "limit of one hour. Shorten it, or speed it up."
            )
