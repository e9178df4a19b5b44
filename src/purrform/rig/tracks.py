"""Turn poses of a rig's skeleton into keys for the nodes of its model."""

from collections.abc import Mapping
from typing import Protocol

from purrform.geometry import quaternions
from purrform.geometry.arrays import Floats
from purrform.gltf.document import Document, Track
from purrform.gltf.nodes import local_trs, set_trs
from purrform.rig.model import Rig


class Poses(Protocol):
    """A Motion laid out joint by joint."""

    @property
    def rotations(self) -> Floats:
        """(joints, frames, 4)."""

    @property
    def shifts(self) -> Mapping[int, Floats]:
        """(frames, 3), for the root and for the other joints that shift."""


def node_tracks(rig: Rig, poses: Poses, *, overwrite: bool = False) -> list[Track]:
    """Tracks that suit either form of `node_document`.

    Which tracks there are depends only on the rig and on which joints `poses.shifts` lists.
    `overwrite` saves memory by keeping the result in `poses.rotations`.
    """
    binding, tracks = rig.binding, []
    for joint, node in enumerate(binding.nodes):
        if joint in poses.shifts:
            translations = binding.local_translations(joint, poses.shifts[joint])
            tracks.append(Track(node, "translation", translations))
        rotations = poses.rotations[joint] if overwrite else poses.rotations[joint].copy()
        rotations[:] = quaternions.unroll(binding.local_rotations(joint, rotations))
        tracks.append(Track(node, "rotation", rotations))
    return tracks


def node_document(rig: Rig, *, stood: bool) -> Document:
    """A copy of the model to add tracks to: on the stage, or in its own units and node tree."""
    binding = rig.binding
    document = (binding.document if stood else binding.model).copy()
    for node in binding.nodes:
        if "matrix" in (spec := document.item("nodes", node)):  # not allowed on an animated node
            set_trs(spec, *local_trs(spec))
    # Engines that cull by a root bone's bounds take it from here, so name the one that travels.
    for skin in document.json.get("skins", []):
        if set(skin["joints"]) <= set(binding.nodes):
            skin["skeleton"] = binding.nodes[0]
    return document
