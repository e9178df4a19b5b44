"""Read exported files back, without the code that posed them."""

import json
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import bvhio
import numpy as np
import pytest
from scipy.spatial.transform import Rotation, Slerp

from purrform.formats.gltf.reader import read_gltf

HERE = Path(__file__).parent


def validator_complaints(path):
    """The Khronos validator's errors and warnings."""
    if not (shutil.which("node") and (HERE.parent / "node_modules" / "gltf-validator").exists()):
        pytest.skip("needs the glTF validator, which `uv run python tools/check.py` installs")
    run = subprocess.run(["node", HERE / "validate.cjs", path], capture_output=True, check=True)
    return [message for message in json.loads(run.stdout) if message["severity"] <= 1]


def three_positions(path, times):
    """Where three.js puts every node, (times, nodes, 3), for some times in each named animation."""
    if not (shutil.which("node") and (HERE.parents[1] / "web/node_modules/three").exists()):
        pytest.skip("needs three.js, which `uv run python tools/check.py` installs")
    asked = json.dumps({name: list(seconds) for name, seconds in times.items()})
    run = subprocess.run(["node", HERE / "three.mjs", path, asked], capture_output=True, check=True)
    return {name: np.array(points) for name, points in json.loads(run.stdout).items()}


class Player:
    """Plays an animation, by default a GLB's first, as the glTF specification says to."""

    def __init__(self, path, name=None, document=None):
        self.document = document or read_gltf(path)
        self.json = self.document.json
        animation = next(a for a in self.json["animations"] if name in (None, a.get("name")))
        self.tracks = {}
        for channel in animation["channels"]:
            sampler, target = animation["samplers"][channel["sampler"]], channel["target"]
            self.times = self.document.accessor(sampler["input"])[:, 0].astype(float)
            self.tracks[target["node"], target["path"]] = self.document.accessor(sampler["output"])

    def matrices(self, times):
        """World matrices, (frames, nodes, 4, 4)."""
        world = np.zeros((len(times), len(self.json["nodes"]), 4, 4))
        pending = [(top, np.eye(4)) for top in self.json["scenes"][0]["nodes"]]
        for node, parent in pending:
            world[:, node] = parent @ self._local(node, times)
            pending += [(c, world[:, node]) for c in self.json["nodes"][node].get("children", [])]
        return world

    def positions(self, times, nodes):
        return self.matrices(times)[..., :3, 3][:, nodes]

    def vertices(self, times, which=slice(None)):
        """Skinned vertices of the first primitive, (frames, vertices, 3)."""
        skin, attributes = (
            self.json["skins"][0],
            self.json["meshes"][0]["primitives"][0]["attributes"],
        )
        points, slots, weights = (
            self.document.accessor(attributes[name])[which]
            for name in ("POSITION", "JOINTS_0", "WEIGHTS_0")
        )
        inverse = self.document.accessor(skin["inverseBindMatrices"]).reshape(-1, 4, 4)
        palette = self.matrices(times)[:, skin["joints"], :3] @ inverse.swapaxes(1, 2)
        points = np.c_[points, np.ones(len(points))]
        return np.einsum("vk,fvkij,vj->fvi", weights, palette[:, slots], points)

    def _local(self, index, times):
        node = self.json["nodes"][index]
        if "matrix" in node:
            return np.reshape(node["matrix"], (4, 4)).T
        rotation = Rotation.from_quat(node.get("rotation", [0, 0, 0, 1]))
        if (index, "rotation") in self.tracks:
            rotation = Rotation.from_quat(self.tracks[index, "rotation"])
            if times is not self.times:
                rotation = Slerp(self.times, rotation)(times)
        local = np.tile(np.eye(4), (len(times), 1, 1))
        scale = self.tracks.get((index, "scale"), [node.get("scale", [1, 1, 1])])[0]  # constant
        local[:, :3, :3] = rotation.as_matrix() * scale
        local[:, :3, 3] = node.get("translation", [0, 0, 0])
        for axis, keys in enumerate(np.transpose(self.tracks.get((index, "translation"), []))):
            local[:, axis, 3] = np.interp(times, self.times, keys)
        return local


@dataclass
class Bvh:
    frame_time: float
    positions: dict  # by joint name, (frames, 3), in the file's units


def read_bvh(path):
    """Joint positions as the bvhio package finds them."""
    container, root = bvhio.readAsBvh(str(path)), bvhio.readAsHierarchy(str(path))
    joints = [joint for joint, _, _ in root.layout()]
    frames = []
    for frame in range(container.FrameCount):
        root.loadPose(frame)
        frames.append([tuple(joint.PositionWorld) for joint in joints])
    tracks = np.swapaxes(frames, 0, 1)
    return Bvh(container.FrameTime, {j.Name: t for j, t in zip(joints, tracks, strict=True)})
