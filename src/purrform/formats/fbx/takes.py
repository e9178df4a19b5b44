"""Bake the takes of an FBX file into glTF animations."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from purrform.errors import unused_name
from purrform.formats.fbx.curves import Curve, read_curve, read_old_curve
from purrform.formats.fbx.deformers import saved_percent
from purrform.formats.fbx.hierarchy import CHANNELS, Hierarchy
from purrform.formats.fbx.objects import TICKS, Object, Scene
from purrform.formats.fbx.records import Excessive, Record
from purrform.formats.gltf.document import Document, NodeTrack
from purrform.geometry import quaternions
from purrform.geometry.arrays import Floats

_SHAPE = "DeformPercent"
_PATHS: tuple[Literal["translation", "rotation", "scale"], ...] = (
    "translation",
    "rotation",
    "scale",
)
_RATES = (30, 120, 100, 60, 50, 48, 30, 30, 29.97, 29.97, 25, 24, 1000, 23.976, 0, 96, 72, 59.94)
_SLOWEST, _FASTEST = 20, 120  # keys a second
_MAX_POSES, _MAX_TAKE_POSES = 12_000_000, 3_000_000  # frames times nodes: in all, and in one take
_MAX_TAKES = 2000
_INSTANT = 1e-4  # seconds, by which rounding may move a key
_STILL = 1e-6  # change, relative to the value, that counts as none
_LAYER = re.compile(r"\|(?:base ?layer|layer ?\d+)(?:\.\d+)?$", re.IGNORECASE)


class _Drive(NamedTuple):
    """What one layer does to one number of a property."""

    target: Object
    name: str
    axis: int
    source: Curve | float
    weight: float = 1.0
    adds: bool = False


@dataclass(frozen=True, eq=False)
class _Take:
    name: str
    span: list[float]  # its start and stop in ticks, if it states them
    drives: list[_Drive]  # lowest layer first


def add_takes(
    document: Document,
    scene: Scene,
    tree: Hierarchy,
    nodes: Mapping[int, int],
    shapes: Mapping[int, list[Object]],
) -> None:
    """`nodes` has each model's node, and `shapes` the blend channels of each node with a mesh."""
    takes = [*(_old_takes(scene) if scene.is_old else _takes(scene))]
    if len(takes) > _MAX_TAKES:
        raise Excessive(f"{_MAX_TAKES:,} takes")
    rate, names, poses = frame_rate(scene), _names(takes), 0
    for take in takes:
        if not (keys := [e.source.times for e in take.drives if isinstance(e.source, Curve)]):
            continue
        span = _span(take, keys)
        frames = _frames(span, keys, rate)
        poses += (own := frames * (len(tree.models) + sum(map(len, shapes.values()))))
        if own > _MAX_TAKE_POSES or poses > _MAX_POSES:
            raise Excessive(
                f"{_MAX_TAKE_POSES:,} poses of nodes in a take, or {_MAX_POSES:,} in all"
            )
        times = np.linspace(*span, frames)
        values = _sampled(take, times)
        tracks = [
            *_node_tracks(tree, nodes, values, frames),
            *_shape_tracks(shapes, values, frames),
        ]
        if tracks := [track for track in tracks if np.isfinite(track.values.astype("f4")).all()]:
            earlier = document.json.pop("animations", [])
            document.add_animation(names[take], times - span[0], tracks)
            document.json["animations"][:0] = earlier


def frame_rate(scene: Scene) -> float:
    """The file's own rate, or a multiple of it, so that its keys fall on frames."""
    mode = int(scene.settings.number("TimeMode"))
    stated = scene.top.get("Version5").get("Settings").text("FrameRate")
    rate = _RATES[mode] if 0 <= mode < len(_RATES) else _RATES[0]
    if not mode and re.fullmatch(r"\d+(\.\d+)?", stated):
        rate = float(stated)
    rate = rate or scene.settings.number("CustomFrameRate")
    return rate * math.ceil(_SLOWEST / rate) if 1 <= rate <= _FASTEST else _RATES[0]


def _takes(scene: Scene) -> Iterator[_Take]:
    seen: set[Object] = set()

    def own(holder: Object, kind: str) -> list[Object]:
        """Each has one owner. A damaged file that shared them would multiply the work."""
        found = [each for each in dict.fromkeys(holder.children(kind)) if each not in seen]
        seen.update(found)
        return found

    for stack in scene.all("AnimationStack"):
        drives: list[_Drive] = []
        for number, layer in enumerate(own(stack, "AnimationLayer")):
            weight = layer.number("Weight", 100) / 100 if number else 1.0
            adds = number > 0 and layer.number("BlendMode") == 0
            if not layer.number("Mute"):
                for group in own(layer, "AnimationCurveNode"):
                    drives += (_Drive(*each, weight, adds) for each in _sources(group))
        span = [stack.number("LocalStart"), stack.number("LocalStop")]
        yield _Take(stack.name, span, drives)


def _sources(group: Object) -> Iterator[tuple[Object, str, int, Curve | float]]:
    """The numbers that an AnimationCurveNode sets. One that has no curve keeps a fixed value."""
    curves = {driven: each for each, driven in group.inputs if each.kind == "AnimationCurve"}
    for target, name in group.outputs:
        if name in CHANNELS or name == _SHAPE:
            for axis, part in enumerate([_SHAPE] if name == _SHAPE else "XYZ"):
                key = f"d|{part}"
                curve = read_curve(curves[key].record) if key in curves else None
                if curve or key in group.properties:
                    yield target, name, axis, curve or group.number(key)


def _old_takes(scene: Scene) -> Iterator[_Take]:
    for take in scene.top.get("Takes").all("Take"):
        drives = [
            drive
            for model in take.all("Model")
            if (target := scene.by_id.get(model.values[0]))
            for drive in _old_drives(target, _named_channels(model).get("Transform", Record("")))
        ]
        yield _Take(str(take.values[0]), take.get("LocalTime").values, drives)


def _old_drives(target: Object, transform: Record) -> Iterator[_Drive]:
    groups = _named_channels(transform)
    for letter, name in zip("TRS", CHANNELS, strict=True):
        channels = _named_channels(groups.get(letter, Record("")))
        for axis, channel in enumerate(channels.get(part, Record("")) for part in "XYZ"):
            if curve := read_old_curve(channel):
                yield _Drive(target, name, axis, curve)
            elif fixed := channel.get("Default").values:
                yield _Drive(target, name, axis, fixed[0])


def _named_channels(record: Record) -> dict[str, Record]:
    return {channel.values[0]: channel for channel in record.all("Channel")}


def _span(take: _Take, keys: list[Floats]) -> tuple[float, float]:
    """The seconds that a take covers: those of its keys, unless it states a shorter time."""
    first, last = min(times[0] for times in keys), max(times[-1] for times in keys)
    start, stop = (ticks / TICKS for ticks in take.span or (0, 0))
    return (
        (start, stop) if 0 < stop - start < last - first - _INSTANT else (first, max(first, last))
    )


def _frames(span: tuple[float, float], keys: list[Floats], rate: float) -> int:
    """How many samples a take needs. It may have been made at a higher rate than its file's."""
    seconds = span[1] - span[0]
    inside = (own[slice(*own.searchsorted(np.add(span, (-_INSTANT, _INSTANT))))] for own in keys)
    densest = max(inside, key=len)
    frames = math.ceil(seconds * rate - 0.01)
    needed = min(len(densest) - 1, round(seconds * _FASTEST))
    places = (densest - span[0]) * rate
    if 0 < frames < (abs(places - places.round()) < _INSTANT * rate).sum():
        needed -= needed % frames  # every frame has a key, which the samples must not miss
    return max(frames, needed) + 1


def _sampled(take: _Take, times: Floats) -> dict[Object, dict[str, Floats]]:
    """Each animated property, (frames, 3), with the layers mixed."""
    values: dict[Object, dict[str, Floats]] = defaultdict(dict)
    for target, name, axis, source, weight, adds in take.drives:
        if name not in values[target]:
            saved = target.vector(name, name == CHANNELS[2])
            values[target][name] = np.tile(saved, (len(times), 1))
        column = values[target][name][:, axis]
        new = source.at(times) if isinstance(source, Curve) else source
        if not adds:
            column[:] = weight * new + (1 - weight) * column
        elif name == CHANNELS[2]:
            column *= 1 + weight * (new - 1)
        else:
            column += weight * new
    return values


def _node_tracks(
    tree: Hierarchy, nodes: Mapping[int, int], values: dict[Object, dict[str, Floats]], frames: int
) -> Iterator[NodeTrack]:
    def channels(model: int) -> Floats:
        own, saved = values.get(tree.models[model], {}), tree.saved[model]
        rows = (own.get(name, saved[n]) for n, name in enumerate(CHANNELS))
        return np.stack([np.broadcast_to(row, (frames, 3)) for row in rows], axis=1)

    animated = {
        tree.index[each]: channels(tree.index[each]) for each in values if each in tree.index
    }
    if not animated:
        return
    models = tree.affected(animated)
    stacked = np.stack([animated[m] if m in animated else channels(m) for m in models], axis=1)
    moves, turns, scales = tree.transforms(models, stacked)
    turns = quaternions.unroll(turns)
    for path, keys, rest in zip(_PATHS, (moves, turns, scales), tree.rest, strict=True):
        change = abs(keys - rest[models]).max(axis=(0, 2))
        for column in np.flatnonzero(change > _STILL * abs(rest[models]).max(1)):
            if (model := int(models[column])) in nodes:
                yield NodeTrack(nodes[model], path, keys[:, column])


def _shape_tracks(
    shapes: Mapping[int, list[Object]], values: dict[Object, dict[str, Floats]], frames: int
) -> Iterator[NodeTrack]:
    for node, channels in shapes.items():
        if any(_SHAPE in values.get(channel, {}) for channel in channels):
            percents = np.tile([saved_percent(each) for each in channels], (frames, 1))
            for column, channel in enumerate(channels):
                if _SHAPE in values.get(channel, {}):
                    percents[:, column] = values[channel][_SHAPE][:, 0]
            yield NodeTrack(node, "weights", percents.ravel() / 100)


def _names(takes: list[_Take]) -> dict[_Take, str]:
    """Blender writes an action once for each object. The take that moves most gets its name."""
    named: dict[str, _Take] = {}
    for take in sorted(takes, key=lambda each: -len(each.drives)):
        named[unused_name(_clean(take.name), named)] = take
    return {take: name for name, take in named.items()}


def _clean(name: str) -> str:
    """Blender writes "Armature|Walk", and adds a layer's name to a take that it once imported."""
    return _LAYER.sub("", name).rpartition("|")[2].strip() or "Take"
