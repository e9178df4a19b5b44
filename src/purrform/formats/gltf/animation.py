"""Sample a document's own animations."""

import math
from collections.abc import Collection

import numpy as np

from purrform.formats.gltf.document import Document, Json
from purrform.formats.gltf.nodes import Tree, local_trs
from purrform.geometry import quaternions
from purrform.geometry.arrays import Floats

Tracks = dict[int, tuple[Floats, Floats]]  # by node, the times and values of one property

_RATE = 60  # frames a second, at least
_LONGEST = 120.0  # seconds of an animation that are read
_PATHS = ("translation", "rotation", "scale")
_HINGE = 0.1  # a node that turns this much less about its other axes is a hinge


def time_span(document: Document, animation: Json) -> tuple[float, float]:
    """The seconds of an animation's first key and its last."""
    inputs = {animation["samplers"][each["sampler"]]["input"] for each in animation["channels"]}
    ends = [float(time) for index in inputs for time in document.accessor(index)[[0, -1], 0]]
    return min(ends, default=0.0), max(ends, default=0.0)


def frame_times(document: Document, animation: Json) -> tuple[float, Floats]:
    """The seconds of an animation's first key, and even times from there to its last."""
    start, end = time_span(document, animation)
    length = min(end - start, _LONGEST)
    return start, np.linspace(0.0, length, max(math.ceil(length * _RATE - 1e-3), 1) + 1)


def sample_world(
    document: Document, tree: Tree, animation: Json, nodes: Collection[int], times: Floats
) -> dict[int, Floats]:
    """Some nodes' world matrices, (times, 4, 4). Keys are joined by straight lines."""
    wanted = {above for node in nodes for above in tree.lineage(node)}
    tracks = [_tracks(document, animation, path, wanted) for path in _PATHS]
    world = _played(document, tree, wanted, tracks, times)
    return {node: world[node] for node in nodes}


def sample_axes(
    document: Document, tree: Tree, animation: Json, nodes: Collection[int], frames: int
) -> dict[int, Floats]:
    """Some nodes' world axes, (frames, 3, 3), at even times, with only the rotations played."""
    wanted = {above for node in nodes for above in tree.lineage(node)}
    turns = _tracks(document, animation, "rotation", wanted)
    ends = [float(time) for keys, _ in turns.values() for time in keys[[0, -1]]] or [0.0]
    times = np.linspace(min(ends), max(ends), frames)
    world = _played(document, tree, wanted, [{}, turns, {}], times)
    return {node: world[node][:, :3, :3] for node in nodes}


def fixed_point(document: Document, tree: Tree, node: int, near: Floats) -> Floats:
    """The point of the world that a node's animations turn it about. Of a hinge, that `near` one.

    It is the node's origin, unless translation keys make up for an origin that lies elsewhere.
    """
    translation, rotation, scale = local_trs(document.item("nodes", node))
    turns, shifts = [quaternions.to_matrix(rotation)[None]], [translation[None]]
    for animation in document.json.get("animations", []):
        if track := _tracks(document, animation, "rotation", [node]).get(node):
            keys, moves = _tracks(document, animation, "translation", [node]).get(
                node, (np.zeros(1), translation[None])
            )
            turns.append(quaternions.to_matrix(_at(track[0], *track)))
            shifts.append(_linear(track[0], keys, moves))
    linear, offsets = np.vstack(turns), np.vstack(shifts)
    start = scale * (np.linalg.pinv(tree.world[node]) @ (*near, 1))[:3]
    linear, offsets = linear - linear.mean(axis=0), offsets - offsets.mean(axis=0)
    misses = (linear @ start + offsets).ravel()
    point = start - np.linalg.lstsq(linear.reshape(-1, 3), misses, rcond=_HINGE)[0]
    return np.asarray((tree.world[node] @ (*point / scale, 1))[:3])


def _played(
    document: Document, tree: Tree, nodes: set[int], tracks: list[Tracks], times: Floats
) -> dict[int, Floats]:
    """World matrices. `nodes` includes their ancestors, and `tracks` is in the order of _PATHS."""
    world: dict[int, Floats] = {}
    for node, parent in tree.parents.items():
        if node in nodes:
            at_rest = local_trs(document.item("nodes", node))
            translation, rotation, scale = (
                play(times, *own[node]) if node in own else rest
                for own, play, rest in zip(tracks, (_linear, _at, _linear), at_rest, strict=True)
            )
            local = np.tile(np.eye(4), (len(times), 1, 1))
            local[:, :3, :3] = quaternions.to_matrix(rotation) * scale[..., None, :]
            local[:, :3, 3] = translation
            world[node] = local if parent is None else world[parent] @ local
    return world


def _tracks(document: Document, animation: Json, path: str, nodes: Collection[int]) -> Tracks:
    tracks = {}
    for channel in animation["channels"]:
        target = channel["target"]
        if target["path"] == path and target.get("node") in nodes:
            sampler = animation["samplers"][channel["sampler"]]
            values = document.accessor(sampler["output"]).astype(float)
            if sampler.get("interpolation") == "CUBICSPLINE":
                values = values[1::3]  # between its two tangents
            tracks[target["node"]] = document.accessor(sampler["input"])[:, 0], values
    return tracks


def _linear(times: Floats, keys: Floats, values: Floats) -> Floats:
    return np.column_stack([np.interp(times, keys, column) for column in values.T])


def _at(times: Floats, keys: Floats, rotations: Floats) -> Floats:
    blended = _linear(times, keys, quaternions.unroll(rotations))
    return np.asarray(blended / np.linalg.norm(blended, axis=1, keepdims=True))
