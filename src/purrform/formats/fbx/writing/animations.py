"""Write a document's animations as FBX takes, one curve at a time."""

from collections.abc import Iterator, Mapping
from functools import reduce
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation, Slerp

from purrform.errors import unused_name
from purrform.formats.fbx.hierarchy import CHANNELS
from purrform.formats.fbx.objects import TICKS
from purrform.formats.fbx.writing.encoding import (
    Output,
    Packed,
    fields,
    long,
    packed,
    properties,
    storable,
)
from purrform.formats.fbx.writing.euler import euler_angles, euler_keys
from purrform.formats.fbx.writing.layout import Layout, Model, Transform
from purrform.formats.fbx.writing.meshes import Channels
from purrform.formats.gltf.animation import time_span
from purrform.formats.gltf.document import Document, Json
from purrform.geometry.arrays import Floats, Ints

_PATHS = ("translation", "rotation", "scale")
_STEP = 1e-3  # seconds in which a held key gives way to the next
_CURVED_RATE = 120  # keys a second for a cubic spline
_MOST_SAMPLES = 1200  # between two of its keys
_ON_FRAME = 1e-3  # frames by which a key may miss one and be put on it
# Every key is linear, with the default weights of its unused tangents.
_LINEAR = fields(
    KeyAttrFlags=packed(np.array([0x104], "i4")),
    KeyAttrDataFloat=packed(np.array([0, 0, 3333 << 16 | 3333, 0], "i4").view("f4")),
)


class Take(NamedTuple):
    name: str
    ticks: int  # its length
    samplers: dict[tuple[int, str], Json]  # by node and path


class _Track(NamedTuple):
    """Keys that are joined by straight lines, or by arcs if they are rotations."""

    times: Floats
    values: Floats  # (keys, n)


def list_takes(document: Document, fps: float) -> list[Take]:
    takes: dict[str, Take] = {}
    for animation in document.json.get("animations", []):
        name = unused_name(storable(animation.get("name")) or "animation", takes)
        end = _on_frames(np.array(time_span(document, animation)[1:]), fps)[0]
        samplers = {
            (each["target"]["node"], each["target"]["path"]): animation["samplers"][each["sampler"]]
            for each in animation["channels"]
            if "node" in each["target"]
        }
        takes[name] = Take(name, round(max(end, 1 / fps) * TICKS), samplers)
    return list(takes.values())


def negated_targets(document: Document, takes: list[Take], node: int, count: int) -> set[int]:
    """Those of a node's `count` morph targets to which some take gives a negative weight."""
    samplers = filter(None, (take.samplers.get((node, "weights")) for take in takes))
    tracks = (_read(document, sampler, count, _CURVED_RATE) for sampler in samplers)
    return {n for track in tracks for n in np.flatnonzero(track.values.min(axis=0) < 0).tolist()}


class TakeWriter:
    def __init__(
        self, output: Output, layout: Layout, ids: Mapping[Model, int], fps: float
    ) -> None:
        self._output, self._layout, self._ids, self._fps = output, layout, ids, fps
        self._angles = {model: euler_angles(layout.transform(model)[1]) for model in layout.models}
        # Played on the file that the model came from, a take must also move it as we have.
        self._is_placed = not np.allclose(layout.placing, np.eye(4))
        self._packed_times: tuple[Ints, Packed] | None = (
            None  # the longest, which most curves share
        )

    def add(self, take: Take, shapes: Mapping[int, Channels]) -> None:
        """`shapes` has the blend channels of each node that has any."""
        output, self._packed_times = self._output, None
        ends = {"LocalStart": 0, "LocalStop": take.ticks}
        ends |= {"ReferenceStart": 0, "ReferenceStop": take.ticks}
        span = properties(*((key, "KTime", "Time", "", long(time)) for key, time in ends.items()))
        stack = output.add("AnimationStack", take.name, "", span, label="AnimStack")
        layer = output.add("AnimationLayer", "BaseLayer", "", label="AnimLayer")
        output.connect(layer, stack)
        for model in self._layout.models:
            for path, track in self._tracks(take, model):
                group = self._curves(take, layer, "TRS"[path], ("X", "Y", "Z"), track)
                output.connect(group, self._ids[model], CHANNELS[path])
        for node, channels in shapes.items():
            if sampler := take.samplers.get((node, "weights")):
                count = sum(sign > 0 for _, sign in channels)
                times, weights = _read(self._layout.document, sampler, count, self._fps)
                for (target, sign), channel in channels.items():
                    track = _Track(times, (100 * sign * weights[:, [target]]).clip(0))
                    group = self._curves(take, layer, "DeformPercent", ("DeformPercent",), track)
                    output.connect(group, channel, "DeformPercent")

    def _tracks(self, take: Take, model: Model) -> Iterator[tuple[int, _Track]]:
        """The keys of each of a model's channels that a take sets."""
        if model.source is None:
            return
        for path in range(3):
            inputs = [(model.source, path), *((n, p) for n in model.merged for p in range(3))]
            tracks = {
                (node, own): _read(
                    self._layout.document, sampler, 3 + (own == 1), self._fps, own == 1
                )
                for node, own in inputs
                if (sampler := take.samplers.get((node, _PATHS[own])))
            }
            if tracks or (self._is_placed and model.merged):
                yield path, self._combined(model, path, tracks)

    def _combined(self, model: Model, path: int, tracks: dict[tuple[int, int], _Track]) -> _Track:
        times = reduce(np.union1d, [each.times for each in tracks.values()] or [np.zeros(1)])

        def pose(node: int) -> Transform:
            move, turn, scale = (
                _at(tracks[node, own], times) if (node, own) in tracks else rest
                for own, rest in enumerate(self._layout.rest(node))
            )
            return move, turn, scale

        values = self._layout.transform(model, pose)[path]
        values = np.broadcast_to(values, (len(times), values.shape[-1]))
        if path == 1:
            return _Track(*euler_keys(times, values, self._angles[model]))
        return _Track(times, values)

    def _curves(
        self, take: Take, layer: int, name: str, parts: tuple[str, ...], track: _Track
    ) -> int:
        """A curve node, with a curve for each of a track's columns."""
        output, values = self._output, track.values.astype("f4")
        if (values == values[0]).all():
            ticks, values = np.array([0, take.ticks], "i8"), values[[0, 0]]
        else:
            ticks = np.rint(track.times * TICKS).astype("i8")
        firsts = dict(zip((f"d|{part}" for part in parts), values[0].tolist(), strict=True))
        defaults = properties(*((key, "Number", "", "A", first) for key, first in firsts.items()))
        group = output.add("AnimationCurveNode", name, "", defaults, label="AnimCurveNode")
        output.connect(group, layer)
        times, count = self._times(ticks), packed(np.array([len(ticks)], "i4"))
        for (key, first), column in zip(firsts.items(), values.T, strict=True):
            keys = fields(Default=first, KeyVer=4008, KeyTime=times, KeyValueFloat=column)
            contents = *keys, *_LINEAR, *fields(KeyAttrRefCount=count)
            output.connect(
                output.add("AnimationCurve", "", "", *contents, label="AnimCurve"), group, key
            )
        return group

    def _times(self, ticks: Ints) -> Packed:
        """Most curves have the same times as the last, and deflating those is slow."""
        if len(ticks) <= 2:
            return packed(ticks)
        if not (self._packed_times and np.array_equal(self._packed_times[0], ticks)):
            self._packed_times = ticks, packed(ticks)
        return self._packed_times[1]


def _read(document: Document, sampler: Json, width: int, fps: float, turns: bool = False) -> _Track:
    """A sampler as linear keys, since not all readers heed any other kind."""
    times = _on_frames(document.accessor(sampler["input"])[:, 0].astype(float), fps)
    kind = sampler.get("interpolation")
    values = np.nan_to_num(document.accessor(sampler["output"]), posinf=0, neginf=0).astype(float)
    values = values.reshape(-1, 3 if kind == "CUBICSPLINE" else 1, width)[: len(times)]
    rising = np.r_[True, times[1:] > np.maximum.accumulate(times)[:-1]]
    times, values = times[rising], values[rising]
    if kind == "CUBICSPLINE" and len(times) > 1:
        times, values = _spline(times, values)
    else:
        values = values[:, values.shape[1] // 2]
    if kind == "STEP":
        steps = np.flatnonzero(np.diff(values, axis=0).any(axis=1)) + 1
        early = np.minimum(_STEP, (times[steps] - times[steps - 1]) / 2)
        values = np.insert(values, steps, values[steps - 1], axis=0)
        times = np.insert(times, steps, times[steps] - early)
    if turns:
        values[~values.any(axis=1), 3] = 1.0
        values /= np.linalg.norm(values, axis=1, keepdims=True)
    return _Track(times, values)


def _spline(times: Floats, keys: Floats) -> tuple[Floats, Floats]:
    """Samples of a cubic spline. Each key has its incoming slope, value and outgoing slope."""
    counts = np.ceil(np.diff(times) * _CURVED_RATE - _ON_FRAME).clip(1, _MOST_SAMPLES).astype(int)
    spans = np.repeat(np.arange(len(counts)), counts)
    t = ((np.arange(len(spans)) - (counts.cumsum() - counts)[spans]) / counts[spans])[:, None]
    length, start, end = np.diff(times)[spans, None], keys[spans], keys[spans + 1]
    slopes = length * t * (1 - t) * ((1 - t) * start[:, 2] - t * end[:, 0])
    values = start[:, 1] + t * t * (3 - 2 * t) * (end[:, 1] - start[:, 1]) + slopes
    return np.r_[times[spans] + (t * length)[:, 0], times[-1]], np.vstack([values, keys[-1, 1]])


def _on_frames(times: Floats, fps: float) -> Floats:
    """glTF's times are single precision, which leaves them a little off their frames."""
    frames = np.rint(times * fps) / fps
    slack = _ON_FRAME / fps + np.spacing(times.astype("f4"))
    return np.where(abs(frames - times) <= slack, frames, times)


def _at(track: _Track, times: Floats) -> Floats:
    if len(track.times) == len(times):
        return track.values
    if track.values.shape[1] == 4 and len(track.times) > 1:
        arcs = Slerp(track.times, Rotation.from_quat(track.values))
        return np.asarray(arcs(times.clip(*track.times[[0, -1]])).as_quat())
    return np.column_stack([np.interp(times, track.times, column) for column in track.values.T])
