"""Sample a document's own animations."""

from collections.abc import Collection

import numpy as np

from purrform.formats.gltf.document import Document, Json
from purrform.formats.gltf.nodes import Tree, local_trs
from purrform.geometry import quaternions
from purrform.geometry.arrays import Floats


def sample_axes(
    document: Document, tree: Tree, animation: Json, nodes: Collection[int], frames: int
) -> dict[int, Floats]:
    """The linear part of some nodes' world matrices, (frames, 3, 3), at even times.

    Only rotations are played, and their keys are joined by straight lines.
    """
    wanted = {above for node in nodes for above in tree.lineage(node)}
    tracks = {}
    for channel in animation["channels"]:
        target = channel["target"]
        if target["path"] == "rotation" and target.get("node") in wanted:
            sampler = animation["samplers"][channel["sampler"]]
            values = document.accessor(sampler["output"]).astype(float)
            if sampler.get("interpolation") == "CUBICSPLINE":
                values = values[1::3]  # between its two tangents
            tracks[target["node"]] = document.accessor(sampler["input"])[:, 0], values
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


def _at(times: Floats, keys: Floats, rotations: Floats) -> Floats:
    blended = np.column_stack([np.interp(times, keys, c) for c in quaternions.unroll(rotations).T])
    return np.asarray(blended / np.linalg.norm(blended, axis=1, keepdims=True))
