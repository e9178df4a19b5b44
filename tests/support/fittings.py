"""Load a test animal, move it, and compare its skin as we draw it and as a viewer does."""

import numpy as np
from beasts import beast
from curves import planned, steady
from readers import Player
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from purrform import write
from purrform.body.loader import load_rig
from purrform.formats.gltf.nodes import read_tree
from purrform.formats.gltf.reader import read_gltf
from purrform.formats.gltf.writer import write_document
from purrform.geometry import quaternions


def fitted(folder, *args, **quirks):
    made = beast(folder, *args, **quirks)
    return load_rig(made.path, anatomy=made.map)


def found(folder, *args, **quirks):
    """With no map, as a user brings it."""
    return load_rig(beast(folder, *args, **quirks).path)


def edited(made, edit):
    document = read_gltf(made.path)
    edit(document.json["nodes"], document)
    write_document(document, made.path)
    return made.path


def placed(degrees=(0, 0, 0), scale=1.0, at=(0, 0, 0)):
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.from_euler("xyz", degrees, degrees=True).as_matrix() * scale
    matrix[:3, 3] = at
    return matrix


def skin_of(rig):
    return np.vstack([part.positions for part in rig.parts])


def gap(ours, theirs):
    return max(KDTree(a).query(b)[0].max() for a, b in ((ours, theirs), (theirs, ours)))


def trot(rig):
    beat = np.sqrt(rig.hip_height / 0.23)
    return planned(steady(1.2 * beat, 2.5 * beat, turn_rate=0.4 / beat), rig=rig)


def posed_skin(plan, times):
    """As pictures draw it, (frames, vertices, 3)."""
    positions, turns = plan.pose(np.asarray(times, float)).world()
    rest, pieces = plan.rig.skeleton.rest, []
    for part in plan.rig.parts:
        arms = part.positions[:, None] - rest[part.joints]
        carried = positions[:, part.joints] + quaternions.rotate(turns[:, part.joints], arms)
        pieces.append((carried * part.weights[..., None]).sum(2))
    return np.concatenate(pieces, axis=1)


def played_skin(player, times):
    """As a viewer draws the exported file, apart from the floor."""
    world, read, pieces = player.matrices(times), player.document.accessor, []
    for index in read_tree(player.document).parents:
        node = player.json["nodes"][index]
        if "mesh" not in node or node.get("name") == "Floor":
            continue
        attributes = player.json["meshes"][node["mesh"]]["primitives"][0]["attributes"]
        points = np.insert(read(attributes["POSITION"]), 3, 1, axis=1)
        if "skin" not in node:
            pieces.append(points @ world[:, index, :3].swapaxes(1, 2))
            continue
        skin = player.json["skins"][node["skin"]]
        inverse = read(skin["inverseBindMatrices"]).reshape(-1, 4, 4).swapaxes(1, 2)
        palette = (world[:, skin["joints"], :3] @ inverse)[:, read(attributes["JOINTS_0"])]
        pieces.append(np.einsum("vk,fvkij,vj->fvi", read(attributes["WEIGHTS_0"]), palette, points))
    return np.concatenate(pieces, axis=1)


def exported(plan, folder):
    write(plan, folder / "out.glb", fps=10)
    return Player(folder / "out.glb")
