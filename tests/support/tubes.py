"""Skins of tubes for `beasts`, and the glTF nodes that carry them."""

import numpy as np

from purrform.formats.gltf.document import INDEX_DATA, VERTEX_DATA
from purrform.formats.gltf.nodes import decompose, set_trs

_SIDES = 8


def tube_mesh(rings, size):
    """Points, triangles and each point's weights. The ends are capped."""
    centres = np.array([centre for centre, _, _ in rings], float)
    along = np.gradient(centres, axis=0)
    along /= np.linalg.norm(along, axis=1, keepdims=True)
    across = np.array([1.0, 0, 0]) - along[:, :1] * along
    across /= np.linalg.norm(across, axis=1, keepdims=True)
    angles = np.linspace(0, 2 * np.pi, _SIDES, endpoint=False)[:, None, None]
    spokes = np.cos(angles) * across + np.sin(angles) * np.cross(along, across)
    hoops = centres + spokes * np.array([radius for _, radius, _ in rings])[:, None]
    points = np.vstack([hoops.swapaxes(0, 1).reshape(-1, 3), centres[[0, -1]]])
    grid = np.arange(len(rings) * _SIDES).reshape(-1, _SIDES)
    grid = np.vstack([[grid.size] * _SIDES, grid, [grid.size + 1] * _SIDES])
    a, b, c, d = grid[:-1], np.roll(grid[:-1], -1, 1), np.roll(grid[1:], -1, 1), grid[1:]
    triangles = np.vstack([np.dstack([a, b, c])[1:], np.dstack([a, c, d])[:-1]]).reshape(-1, 3)
    weights = [each for _, _, each in rings for _ in range(_SIDES)] + [rings[0][2], rings[-1][2]]
    return size * points, triangles, weights


def reposed(tube, saved, bound):
    points, triangles, weights = tube
    moves = {name: saved[name] @ np.linalg.inv(bound[name]) for name in bound}
    blends = np.array([sum(w * moves[name] for name, w in each.items()) for each in weights])
    return np.einsum("vij,vj->vi", blends[:, :3, :3], points) + blends[:, :3, 3], triangles, weights


def adopt(document, parent, child):
    document.json["nodes"][parent].setdefault("children", []).append(child)


def add_bones(document, figure, saved, armature, names):
    nodes = {
        name: document.add("nodes", {"name": names(number, name)})
        for number, name in enumerate(figure.bones)
    }
    for name, (parent, _) in figure.bones.items():
        local = saved[name] if parent is None else np.linalg.inv(saved[parent]) @ saved[name]
        set_trs(document.json["nodes"][nodes[name]], *decompose(local))
        adopt(document, nodes.get(parent, armature), nodes[name])
    return nodes


def add_mesh(document, points, triangles, **more):
    attributes = {"POSITION": document.add_accessor(points, target=VERTEX_DATA, bounds=True)}
    attributes |= {key: document.add_accessor(v, target=VERTEX_DATA) for key, v in more.items()}
    indices = document.add_accessor(triangles.astype("u2").ravel(), target=INDEX_DATA)
    coat = {"pbrMetallicRoughness": {"baseColorFactor": [0.45, 0.25, 0.12, 1], "metallicFactor": 0}}
    primitive = {"attributes": attributes, "indices": indices}
    primitive["material"] = document.add("materials", coat)
    return document.add("meshes", {"primitives": [primitive]})


def add_skin(document, tubes, nodes, bound):
    starts = np.cumsum([0, *(len(points) for points, _, _ in tubes)])
    points = np.vstack([points for points, _, _ in tubes])
    triangles = np.vstack([tube[1] + start for tube, start in zip(tubes, starts, strict=False)])
    slots, weights = np.zeros((len(points), 4), "u2"), np.zeros((len(points), 4))
    order = {name: slot for slot, name in enumerate(nodes)}
    for vertex, each in enumerate(each for _, _, weighing in tubes for each in weighing):
        slots[vertex, : len(each)] = [order[name] for name in each]
        weights[vertex, : len(each)] = list(each.values())
    mesh = add_mesh(document, points, triangles, JOINTS_0=slots, WEIGHTS_0=weights)
    inverse = np.linalg.inv([bound[name] for name in nodes])
    inverse[:, 3] = (0, 0, 0, 1)
    skin = {"joints": list(nodes.values())}
    skin["inverseBindMatrices"] = document.add_accessor(inverse.swapaxes(1, 2))
    return document.add(
        "nodes", {"name": "Coat", "mesh": mesh, "skin": document.add("skins", skin)}
    )


def add_rigid(document, tube, nodes, bound):
    """One part for each bone that moves a tube."""
    points, triangles, weights = tube
    owners = np.array([next(iter(each)) for each in weights])[triangles[:, 2]]
    for name in dict.fromkeys(owners):
        used, corners = np.unique(triangles[owners == name], return_inverse=True)
        local = (points[used] - bound[name][:3, 3]) @ bound[name][:3, :3]
        part = document.add("nodes", {"mesh": add_mesh(document, local, corners)})
        adopt(document, nodes[name], part)
