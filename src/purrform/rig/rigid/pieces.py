"""How a model's triangles are joined: as a pile of boxes, or as one surface cut into parts."""

import copy

import numpy as np

from purrform.errors import unused_name
from purrform.formats.gltf.document import Document
from purrform.formats.gltf.nodes import Tree, read_tree
from purrform.formats.gltf.primitives import keep_triangles
from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.curves import lengths
from purrform.rig.joined_mesh import components, edges_of
from purrform.rig.rigid.parts import read_surfaces

_WELD = 1e-5  # of the model's size: vertices this near are one
_MOST_TRIANGLES, _MOST_PIECES = 20_000, 400  # of a pile of boxes
_BOXY = 0.8  # the least share of its surface that is on boxes
_SQUARE = 0.02  # how far a box's faces may be from parallel or square, as a cosine
_SEAM = 0.5  # of the legs' open edges: if more are the trunk's too, they are one surface


def is_cut_from_one_surface(model: Document, tree: Tree, legs: set[int]) -> bool:
    """Whether the nodes `legs` are open where the rest is, so that a step would tear the skin."""
    surfaces = read_surfaces(model, tree)
    corners = np.concatenate([each for own in surfaces.values() for each in own.values()])
    on_leg = np.concatenate(
        [
            np.full(len(each), node in legs)
            for node, own in surfaces.items()
            for each in own.values()
        ]
    )
    edges = _edges(corners)
    ours, theirs = (
        np.bincount(edges[s].ravel(), minlength=edges.max() + 1) == 1 for s in (on_leg, ~on_leg)
    )
    return bool((ours & theirs).sum() > _SEAM * max(ours.sum(), 1))


def split_boxes(model: Document) -> Document | None:
    """A copy with a node for each separate piece of a mesh, if the model is a pile of boxes."""
    surfaces = read_surfaces(model, read_tree(model))
    meshes = {node: np.concatenate([*own.values()]) for node, own in surfaces.items()}
    if not 0 < sum(map(len, meshes.values())) <= _MOST_TRIANGLES:
        return None
    labels = {node: _pieces(corners) for node, corners in meshes.items()}
    pieces = sum(each.max() + 1 for each in labels.values())
    if not len(meshes) < pieces <= _MOST_PIECES:
        return None
    areas = np.array([
        _box_area(meshes[node][own == piece])
        for node, own in labels.items()
        for piece in range(own.max() + 1)
    ])  # fmt: skip
    if not areas.clip(0).sum() > _BOXY * np.abs(areas).sum():
        return None
    split, names = model.copy(), {str(node.get("name")) for node in model.json["nodes"]}
    for node, own in labels.items():
        spec, primitives = split.item("nodes", node), surfaces[node]
        by_primitive = np.split(own, np.cumsum([len(each) for each in primitives.values()])[:-1])
        for piece in range(own.max() + 1 if own.any() else 0):
            names.add(name := unused_name(f"part{piece + 1}", names))
            child = {"name": name, "mesh": spec["mesh"]}
            if "weights" in spec:
                child["weights"] = copy.copy(spec["weights"])
            spec.setdefault("children", []).append(index := split.add("nodes", child))
            kept = zip(primitives, by_primitive, strict=True)
            keep_triangles(split, index, {n: each == piece for n, each in kept})
        if own.any():
            count = len(split.item("meshes", spec["mesh"])["primitives"])
            keep_triangles(split, node, dict.fromkeys(range(count), np.zeros(1, bool)))
    return split


def _edges(corners: Floats) -> Ints:
    """A number for each edge of each triangle, (triangles, 3), alike for edges in one place."""
    points = np.nan_to_num(corners.reshape(-1, 3))
    cells = np.round(points / max(_WELD * np.ptp(points, axis=0).max(), 1e-300))
    cells = (cells - cells.min(axis=0)).astype(np.int64) @ (1 << 40, 1 << 20, 1)
    welded = np.unique(cells, return_inverse=True)[1].reshape(-1, 3)
    ends = np.sort(edges_of(welded), axis=1)
    return np.unique(ends @ (len(points), 1), return_inverse=True)[1].reshape(-1, 3)


def _pieces(corners: Floats) -> Ints:
    """Label triangles alike if they are joined by an edge that no third one has.

    Where two boxes share an edge, triangles that are next to each other in the file are joined.
    """
    edges = _edges(corners).ravel()
    order = edges.argsort(kind="stable")
    first = np.searchsorted(edges[order], edges[order])
    paired = (edges[order][:-1] == edges[order][1:]) & ((np.arange(len(order)) - first) % 2 == 0)[
        :-1
    ]
    return components(len(corners), np.column_stack([order[:-1], order[1:]])[paired] // 3)


def _box_area(corners: Floats) -> float:
    """A piece's area, which is negative unless its faces are all parallel or square."""
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    areas = lengths(normals)
    normals = normals[areas > 0] / areas[areas > 0, None]
    cosines = np.abs(normals[:: 1 + len(normals) // 50] @ normals.T)
    is_box = (np.minimum(cosines, 1 - cosines) < _SQUARE).all()
    return float(areas.sum() if is_box else -areas.sum())
