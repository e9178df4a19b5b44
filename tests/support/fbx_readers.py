"""Read an exported FBX with Autodesk's reader and with three.js, and compare it with a GLB."""

import json
import platform
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest
from scipy.spatial import KDTree

from purrform.formats.gltf.animation import sample_world
from purrform.formats.gltf.nodes import read_tree
from purrform.formats.gltf.primitives import normalised, read_triangles, read_weights
from purrform.formats.gltf.reader import read_gltf

HERE = Path(__file__).parent
CONVERTERS = {"Linux": "Linux/FBX2glTF", "Darwin": "Darwin/FBX2glTF"}


def autodesk(path):
    """An FBX as Autodesk's SDK reads it, as a document with 60 keys a second."""
    name = CONVERTERS.get(platform.system(), "Windows_NT/FBX2glTF.exe")
    program = HERE.parent / "node_modules/fbx2gltf/bin" / name
    if not program.exists():
        pytest.skip("needs FBX2glTF, which `uv run python tools/check.py` installs")
    if (platform.system(), platform.machine()) == ("Linux", "aarch64"):
        pytest.skip("FBX2glTF is built only for x86")
    program.chmod(0o755)
    with TemporaryDirectory() as folder:  # it unpacks textures beside the file
        shutil.copyfile(path, Path(folder, "in.fbx"))
        words = ["--binary", "--anim-framerate", "bake60", "-i", "in.fbx", "-o", "out"]
        subprocess.run([program, *words], cwd=folder, capture_output=True, check=True)
        return read_gltf(Path(folder, "out.glb"))


def three_vertices(path, times):
    """Where three.js puts an FBX's vertices, in the file's unit, at times in named animations."""
    if not (shutil.which("node") and (HERE.parents[1] / "web/node_modules/three").exists()):
        pytest.skip("needs three.js, which `uv run python tools/check.py` installs")
    asked = json.dumps({name: list(seconds) for name, seconds in times.items()})
    words = ["node", HERE / "three_fbx.mjs", path, asked]
    found = json.loads(subprocess.run(words, capture_output=True, check=True).stdout)
    return {name: np.reshape(poses, (len(poses), -1, 3)) for name, poses in found.items()}


def animation_named(document, name):
    return next(each for each in document.json["animations"] if each.get("name") == name)


def vertices(document, name=None, times=(0.0,), most=None):
    """All the vertices that a document shows, (times, vertices, 3), at rest or in an animation.

    Only the `most` heaviest weights of each count, for readers that drop the others.
    """
    tree, times = read_tree(document), np.asarray(times, float)
    animation = {"channels": []} if name is None else animation_named(document, name)
    world, found = sample_world(document, tree, animation, tree.parents, times), []
    for node, spec in tree.meshes.items():
        for primitive in document.item("meshes", spec["mesh"])["primitives"]:
            attributes = primitive["attributes"]
            points = np.tile(document.accessor(attributes["POSITION"]), (len(times), 1, 1)) * 1.0
            shares = _morph_weights(document, animation, node, times)
            for target, share in zip(primitive.get("targets", []), shares, strict=False):
                points += share[:, None, None] * document.accessor(target["POSITION"])
            points = np.concatenate([points, np.ones_like(points[..., :1])], axis=2)
            if "skin" in spec:
                skin = document.item("skins", spec["skin"])
                unbind = document.accessor(skin["inverseBindMatrices"]).reshape(-1, 4, 4)
                palette = np.stack([world[n] for n in skin["joints"]], 1) @ unbind.swapaxes(1, 2)
                slots, weights = read_weights(document, attributes)
                heaviest = np.argsort(-weights, axis=1, kind="stable")[:, :most]
                slots, weights = (np.take_along_axis(e, heaviest, 1) for e in (slots, weights))
                blend = np.einsum("vk,fvkij->fvij", normalised(weights), palette[:, slots, :3])
            else:
                blend = world[node][:, None, :3]
            used = np.unique(read_triangles(document, primitive, points.shape[1]))
            found.append((blend @ points[..., None])[..., 0][:, used])
    return np.concatenate(found, axis=1)


def _morph_weights(document, animation, node, times):
    for channel in animation["channels"]:
        if channel["target"] == {"node": node, "path": "weights"}:
            sampler = animation["samplers"][channel["sampler"]]
            keys = document.accessor(sampler["input"])[:, 0]
            columns = document.accessor(sampler["output"]).reshape(len(keys), -1).T
            return [np.interp(times, keys, column) for column in columns]
    spec = document.item("nodes", node)
    weights = spec.get("weights") or document.item("meshes", spec["mesh"]).get("weights", [])
    return [np.full(len(times), weight) for weight in weights]


def gap(ours, theirs):
    """The furthest that a vertex of either is from all the other's. Readers reorder vertices."""
    return max(
        KDTree(a).query(b)[0].max()
        for pair in zip(ours, theirs, strict=True)
        for a, b in (pair, pair[::-1])
    )
