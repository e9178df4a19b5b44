"""Models with hand-keyed clips of their own, made from the stick cat."""

import numpy as np
from purrs import stick_cat
from scipy.spatial.transform import Rotation

import purrform
from purrform.formats.gltf.document import Document, NodeTrack
from purrform.formats.gltf.nodes import local_trs, read_tree
from purrform.formats.gltf.reader import read_gltf
from purrform.formats.gltf.writer import write_document
from purrform.geometry import quaternions

SHARES = np.linspace(0, 1, 13)
SWELL, RISE = np.sin(np.pi * SHARES) ** 2, np.sin(np.pi / 2 * SHARES) ** 2


def mime(folder, name="mime.glb"):
    """Write a cat that nods, strikes with a paw, falls on its side, and has a rest pose."""
    rig = purrform.load_rig(stick_cat(folder))
    model, anatomy = read_gltf(folder / "stick.glb"), rig.anatomy
    tree = read_tree(model)

    def turn(joint, axis, angles):
        node = rig.binding.nodes[joint]
        vectors = np.outer(angles, np.array(axis, float) @ tree.world[node][:3, :3])
        rest = local_trs(model.json["nodes"][node])[1]
        return NodeTrack(
            node, "rotation", quaternions.multiply(rest, Rotation.from_rotvec(vectors).as_quat())
        )

    def move(joint, offsets):
        node = rig.binding.nodes[joint]
        rest = local_trs(model.json["nodes"][node])[0]
        return NodeTrack(node, "translation", rest + offsets @ tree.parent_world(node)[:3, :3])

    pelvis, drop = anatomy.spine[0], np.outer(RISE, (0.05, -0.17, 0))
    clips = {
        "Armature|Idle_2": (1.5, [turn(anatomy.head, (1, 0, 0), 0.6 * SWELL)]),
        "Attack": (1.0, [turn(anatomy.legs[1].upper, (1, 0, 0), -1.2 * SWELL)]),
        "FallOver": (1.0, [turn(pelvis, (0, 0, 1), -1.5 * RISE), move(pelvis, drop)]),
        "T-Pose": (1.0, [turn(anatomy.head, (1, 0, 0), 0 * SWELL)]),
    }
    for title, (seconds, tracks) in reversed(clips.items()):
        model.add_animation(title, seconds * SHARES, tracks)
    write_document(model, folder / name)
    return folder / name


def bones_alone(path, name, clip, unit=1.0):
    """Write one of a model's clips with no mesh, as packs do, in a unit of so many metres."""
    model = read_gltf(path)
    kept = ("name", "children", "translation", "rotation", "scale")
    nodes = [{key: node[key] for key in kept if key in node} for node in model.json["nodes"]]
    for node in nodes:
        node["name"] = f"pack:{node['name']}"
        node["translation"] = (np.array(node.get("translation", (0, 0, 0))) / unit).tolist()
    bare = Document({"asset": model.json["asset"], "nodes": nodes, "scenes": model.json["scenes"]})
    animation, tracks = model.json["animations"][clip], []
    for channel in animation["channels"]:
        sampler, target = animation["samplers"][channel["sampler"]], channel["target"]
        values = model.accessor(sampler["output"]) / (unit if target["path"][0] == "t" else 1)
        tracks.append(NodeTrack(target["node"], target["path"], values))
    bare.add_animation("Take 001", model.accessor(sampler["input"])[:, 0], tracks)
    write_document(bare, path.with_name(name))
    return path.with_name(name)
