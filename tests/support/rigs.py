"""Other animals for tests, made from the built-in cat."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from purrform.body.loader import load_rig
from purrform.formats.gltf.document import VERTEX_DATA
from purrform.formats.gltf.nodes import decompose, read_tree, set_trs
from purrform.formats.gltf.reader import read_gltf
from purrform.formats.gltf.writer import write_document
from purrform.geometry import quaternions
from purrform.rig.loader import CAT


def rerolled_cat(folder, scale=3.0, seed=0):
    """Write the cat at `scale` times its size, with random bone axes and meaningless names."""
    random = np.random.default_rng(seed)
    document = read_gltf(CAT)
    tree = read_tree(document)
    joints = sorted({node for skin in document.json["skins"] for node in skin["joints"]})
    grow = np.diag([scale, scale, scale, 1.0])
    shrink = np.linalg.inv(grow)

    grown = {node: grow @ matrix @ shrink for node, matrix in tree.world.items()}
    world = {node: matrix.copy() for node, matrix in grown.items()}
    for node, number in zip(joints, random.permutation(len(joints)), strict=True):
        roll = random.normal(size=4)
        world[node][:3, :3] = quaternions.to_matrix(roll / np.linalg.norm(roll))
        document.json["nodes"][node]["name"] = f"Bone.{number:03}"
    for node, parent in tree.parents.items():
        if "skin" not in document.json["nodes"][node]:
            local = world[node] if parent is None else np.linalg.inv(world[parent]) @ world[node]
            set_trs(document.json["nodes"][node], *decompose(local))

    for skin in document.json["skins"]:
        old = document.accessor(skin["inverseBindMatrices"]).reshape(-1, 4, 4).swapaxes(1, 2)
        undo = np.array([np.linalg.inv(world[node]) @ grown[node] for node in skin["joints"]])
        new = undo @ grow @ old @ shrink
        new[:, 3] = (0, 0, 0, 1)
        skin["inverseBindMatrices"] = document.add_accessor(new.swapaxes(1, 2))
    for mesh in document.json["meshes"]:
        for attributes in (primitive["attributes"] for primitive in mesh["primitives"]):
            points = scale * document.accessor(attributes["POSITION"])
            attributes["POSITION"] = document.add_accessor(points, target=VERTEX_DATA, bounds=True)

    path = folder / f"rerolled_{scale:g}_{seed}.glb"
    write_document(document, path)
    return path


def edited_cat(folder, edit):
    """Write the cat after `edit(json, anatomy_map)` has changed it."""
    document = read_gltf(CAT)
    edit(document.json, document.json["extras"]["purrform"]["anatomy"])
    path = folder / "edited.glb"
    write_document(document, path)
    return path


@cache
def cat_with(tables):
    """The cat, with some tables of a species file laid over its own."""
    with TemporaryDirectory() as folder:
        file = Path(folder, "changed.toml")
        file.write_text(f'extends = "cat"\n{tables}')
        return load_rig(preset=file)


def cat_without_drift(tables=""):
    return cat_with(f"[drift]\nstride = 0\ncarriage = 0\nattention = 0\n{tables}")
