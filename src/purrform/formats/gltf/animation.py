"""Sample a document's own animations."""

from collections.abc import Collection

import numpy as np

from purrform.formats.gltf.document import Document, Json
from purrform.formats.gltf.nodes import Tree, local_trs
from purrform.geometry import quaternions
from purrform.geometry.arrays import Floats

_HINGE = 0.1  # a node that turns this much less about its other axes is a hinge


def sample_axes(
    document: Document, tree: Tree, animation: Json, nodes: Collection[int], frames: int
) -> dict[int, Floats]:
    """The linear part of some nodes' world matrices, (frames, 3, 3), at even times.

    Only rotations are played, and their keys are joined by straight lines.
    """
    wanted = {above for node in nodes for above in tree.lineage(node)}
    tracks = _tracks(document, animation, "rotation", wanted)
    ends = [float(time) for keys, _ in tracks.values() for time in keys[[0, -1]]] or [0.0]
    times = np.linspace(min(ends), max(ends), frames)

    world: dict[int, Floats] = {}
    for node, parent in tree.parents.items():
        if node in wanted:
            _, rotation, scale = local_trs(document.item("nodes", node))
            local = quaternions.to_matrix(_at(times, *tracks[node]) if node in tracks else rotation)
            above = np.tile(np.eye(3), (frames, 1, 1)) if parent is None else world[parent]
            world[node] = above @ (local * scale)
    return {node: world[node] for node in nodes}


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
            shifts.append(np.column_stack([np.interp(track[0], keys, c) for c in moves.T]))
    linear, offsets = np.vstack(turns), np.vstack(shifts)
    start = scale * (np.linalg.pinv(tree.world[node]) @ (*near, 1))[:3]
    linear, offsets = linear - linear.mean(axis=0), offsets - offsets.mean(axis=0)
    misses = (linear @ start + offsets).ravel()
    point = start - np.linalg.lstsq(linear.reshape(-1, 3), misses, rcond=_HINGE)[0]
    return np.asarray((tree.world[node] @ (*point / scale, 1))[:3])


def _tracks(
    document: Document, animation: Json, path: str, nodes: Collection[int]
) -> dict[int, tuple[Floats, Floats]]:
    """The times and values of one property of some nodes."""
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


def _at(times: Floats, keys: Floats, rotations: Floats) -> Floats:
    blended = np.column_stack([np.interp(times, keys, c) for c in quaternions.unroll(rotations).T])
    return np.asarray(blended / np.linalg.norm(blended, axis=1, keepdims=True))
