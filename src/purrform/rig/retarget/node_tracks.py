"""Retargeting on export: turn poses of the engine's skeleton into keys for the model's nodes."""

from collections.abc import Mapping
from typing import Protocol

import numpy as np

from purrform.formats.gltf.document import Document, NodeTrack
from purrform.formats.gltf.nodes import local_trs, read_tree, set_trs
from purrform.formats.gltf.writer import repair
from purrform.geometry import quaternions
from purrform.geometry.arrays import Floats
from purrform.rig.binding import Link
from purrform.rig.model import Rig
from purrform.rig.skeleton import Skeleton

_BLOCK = 8192  # frames converted at once, which stay in the cache however long the take


class JointKeys(Protocol):
    """A Motion laid out joint by joint."""

    @property
    def rotations(self) -> Floats:
        """(joints, frames, 4)."""

    @property
    def shifts(self) -> Mapping[int, Floats]:
        """(frames, 3), for the root and for the other joints that shift."""


def node_tracks(rig: Rig, poses: JointKeys, *, overwrite: bool = False) -> list[NodeTrack]:
    """Tracks that suit either form of `node_document`.

    Which tracks there are depends only on the rig and on which joints `poses.shifts` lists.
    `overwrite` saves memory by keeping the result in `poses.rotations`.
    """
    skeleton, frames = rig.skeleton, poses.rotations.shape[1]
    tracks = [each._replace(values=each.values.repeat(frames, 0)) for each in rig.binding.scales]
    # A node that needs other joints' rotations goes first, before they are overwritten.
    for link in sorted(rig.binding.links, key=lambda link: _is_direct(skeleton, link)):
        turns, shifts = _relative(skeleton, poses, link)
        if shifts is not None:
            tracks.append(NodeTrack(link.node, "translation", link.local_translations(shifts)))
        if overwrite and _is_direct(skeleton, link):
            rotations = poses.rotations[link.joint]
        else:
            rotations = np.empty_like(poses.rotations[link.joint])
        for first in range(0, frames, _BLOCK):
            before = rotations[max(first - 1, 0) : first]  # whose sign is carried on
            block = np.concatenate([before, link.local_rotations(turns[first : first + _BLOCK])])
            rotations[first : first + _BLOCK] = quaternions.unroll(block)[len(before) :]
        tracks.append(NodeTrack(link.node, "rotation", rotations))
    return tracks


def _is_direct(skeleton: Skeleton, link: Link) -> bool:
    """Whether a node hangs in the model as its joint does in the skeleton."""
    return bool(skeleton.parents[link.joint] == link.base)


def _relative(skeleton: Skeleton, poses: JointKeys, link: Link) -> tuple[Floats, Floats | None]:
    """A node's turns and shifts from rest, as its parent sees them. None if it cannot shift."""
    if _is_direct(skeleton, link) and not link.arm.any():
        turns = poses.rotations[link.joint]
        still = np.zeros((len(turns), 3)) if link.moved else None
        return turns, poses.shifts.get(link.joint, still)
    down, up = _ancestry(skeleton, link.joint), _ancestry(skeleton, link.base)
    turns, offsets = _composed(skeleton, poses, [joint for joint in down if joint not in up])
    base_turns, base_offsets = _composed(skeleton, poses, [j for j in up if j not in down])
    undo, point = quaternions.inverse(base_turns), skeleton.rest[link.joint] + link.arm
    shifts = quaternions.rotate(undo, quaternions.rotate(turns, point) + offsets - base_offsets)
    return quaternions.multiply(undo, turns), shifts - point


def _ancestry(skeleton: Skeleton, joint: int) -> list[int]:
    """From the root down to a joint."""
    line = []
    while joint >= 0:
        line.append(joint)
        joint = int(skeleton.parents[joint])
    return line[::-1]


def _composed(skeleton: Skeleton, poses: JointKeys, chain: list[int]) -> tuple[Floats, Floats]:
    """How a chain of joints carries a point at rest: it is turned, and then offset."""
    frames = poses.rotations.shape[1]
    turns, offsets = np.tile(quaternions.IDENTITY, (frames, 1)), np.zeros((frames, 3))
    for joint in chain:
        pivot, own = skeleton.rest[joint], poses.rotations[joint].astype(float)
        own /= np.linalg.norm(own, axis=1, keepdims=True)
        offsets += quaternions.rotate(turns, pivot + poses.shifts.get(joint, 0.0))
        turns = quaternions.multiply(turns, own)
        offsets -= quaternions.rotate(turns, pivot)
    return turns, offsets


def node_document(rig: Rig, *, stood: bool) -> Document:
    """A copy of the model to add tracks to: on the stage, or in its own units and node tree."""
    binding = rig.binding
    document = (binding.document if stood else binding.model).copy()
    for node in {each.node for each in binding.links} | {each.node for each in binding.scales}:
        if "matrix" in (spec := document.item("nodes", node)):  # not allowed on an animated node
            set_trs(spec, *local_trs(spec))
    repair(document)
    # Engines that cull by a root bone's bounds take it from here, so name the one that travels.
    root, tree = binding.nodes[0], read_tree(document)
    for skin in document.json.get("skins", []):
        joints = skin["joints"]
        if root in joints and all(n in tree.parents and root in tree.lineage(n) for n in joints):
            skin["skeleton"] = root
    return document
