"""Turn the command's animation of a model into values for the channels of an armature's bones."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from mathutils import Matrix, Vector

from .animal import Animal, handles_of
from .glb import Array, Reader
from .steps import Progress, Refusal, Steps, named

_BATCH = 1500  # frames times bones that are converted in a step
_GIVE = 0.25  # of its length: how far a bone's tail may move to meet a connected child
_CLOSE = 0.001  # metres within which a joint is in its place


@dataclass
class Poses:
    channels: dict[tuple[str, str], Array]  # (frames, values), by bone and property
    gaps: Array  # for each bone, the furthest that its head is from its place, in metres


def rotation_property(pose_bone: Any) -> str:
    mode = pose_bone.rotation_mode
    return f"rotation_{mode.lower()}" if mode in ("QUATERNION", "AXIS_ANGLE") else "rotation_euler"


def armature_of(animal: Animal) -> Any:
    """The animal's armature, if its bones are still as they were read."""
    armature = named(animal.armature)
    bones = [armature.pose and armature.data.bones.get(name) for name in animal.bones]
    if not all(bones) or not np.array_equal([bone.matrix_local for bone in bones], animal.rests):
        raise Refusal(f'The bones of "{animal.armature}" changed meanwhile. Try again.')
    return armature


def poses_of(
    animal: Animal,
    result: Reader,
    animation: dict[str, Any],
    to_armature: Array,
    share: tuple[int, int] = (0, 1),
) -> Steps[Poses]:
    """`to_armature` is from the result's world. `share` says which of how many animations it is."""
    tracks, count = result.tracks(animation), len(animal.bones)
    frames, step = max(map(len, tracks.values())), max(_BATCH // count, 1)
    # A node's change from rest in the world is its bone's too, whatever the bone's axes.
    from_node = animal.to_model @ animal.rests
    from_node[:, :3, 3] = 0
    metres = np.linalg.norm(animal.to_model[:3, 0])
    rows: dict[tuple[str, str], list[Any]] = {}
    last: dict[str, Any] = {}
    gaps = np.zeros(count)
    for first in range(0, frames, step):
        yield Progress("Making keys", (share[0] + first / frames) / share[1])
        armature = armature_of(animal)
        worlds = dict(result.worlds(tracks, slice(first, first + step)))
        wanted = {b: to_armature @ worlds[n] @ from_node[n] for n, b in enumerate(animal.bones)}
        _carry_handles(armature, wanted)
        posed: dict[str, list[Any]] = {}
        for index, name in enumerate(animal.bones):
            pose_bone = armature.pose.bones[name]
            bases = _bases(pose_bone.bone, wanted, posed, name in animal.skinned)
            for basis in bases:
                shift, turn, scale = basis.decompose()
                last[name], turn = _in_mode(turn, pose_bone.rotation_mode, last.get(name))
                rows.setdefault((name, "location"), []).append(shift[:])
                rows.setdefault((name, rotation_property(pose_bone)), []).append(turn)
                rows.setdefault((name, "scale"), []).append(scale[:])
            if name in animal.skinned:
                apart = [each.translation for each in posed[name]] - wanted[name][:, :3, 3]
                gaps[index] = max(gaps[index], metres * np.linalg.norm(apart, axis=1).max())
    return Poses({key: np.array(values, "f4") for key, values in rows.items()}, gaps)


def gap_notes(animal: Animal, gaps: Array) -> list[str]:
    if not (names := [animal.bones[n] for n in np.argsort(-gaps) if gaps[n] > _CLOSE]):
        return []
    listed = ", ".join(f'"{name}"' for name in names[:4]) + (", and more" if names[4:] else "")
    return [
        f"Connected bones cannot slide, so these are up to {1000 * gaps.max():.0f} mm from their "
        f"places: {listed}. For the exact motion, clear Connected on them and their children."
    ]


def _carry_handles(armature: Any, wanted: dict[str, Array]) -> None:
    """Move a bendy bone's handles with it. Where two share one, it goes with the one it starts."""
    bones = [armature.data.bones[name] for name in wanted]
    for end in (1, 0):
        for bone in bones:
            if (handle := handles_of(bone)[end]) and not handle.use_deform:
                offset = bone.matrix_local.inverted() @ handle.matrix_local
                wanted[handle.name] = wanted[bone.name] @ np.array(offset)


def _bases(
    bone: Any, wanted: dict[str, Array], posed: dict[str, list[Any]], is_skinned: bool
) -> list[Any]:
    """A bone's own transform at each frame. Where that puts it is added to `posed`."""
    rest, above = bone.matrix_local, bone.parent
    tied = [wanted[b.name][:, :3, 3] for b in bone.children if b.use_connect and b.name in wanted]
    if bone.use_connect and not tied:  # if its head is out of place, its own tail need not be
        tied = [wanted[bone.name][:, :3] @ (0, bone.length, 0, 1)]
    tails = np.mean(tied, axis=0).tolist() if tied else None
    bases, posed[bone.name] = [], []
    for frame, rows in enumerate(wanted[bone.name].tolist()):
        matrix, parent = Matrix(rows), {}
        if above:
            parent["parent_matrix"] = posed[above.name][frame]
            parent["parent_matrix_local"] = above.matrix_local
        if bone.use_connect and above:
            matrix.translation = parent["parent_matrix"] @ Vector((0, above.length, 0))
        if tails:
            matrix = _reaching(bone, matrix, Vector(tails[frame]), is_skinned)
        basis = bone.convert_local_to_pose(matrix, rest, invert=True, **parent)
        if bone.use_connect:
            basis.translation = (0, 0, 0)
        bases.append(basis)
        posed[bone.name].append(matrix)
    return bases


def _reaching(bone: Any, matrix: Any, tail: Any, is_skinned: bool) -> Any:
    """A connected child stays on its parent's tail, so the parent must take that tail to it.

    It turns and grows a little, and slides the rest of the way if it is not connected itself.
    """
    head, along = matrix.translation, matrix.col[1].xyz * bone.length
    miss = tail - head - along
    if miss.length < 1e-5 * bone.length:
        return matrix
    give = _GIVE * bone.length * (is_skinned or bone.use_connect)
    reach = along + miss * min(give / miss.length, 1)
    # The scale is even, since a child could not undo a stretch along one axis.
    turn = along.rotation_difference(reach).to_matrix() * (reach.length / along.length)
    slid = head if bone.use_connect else tail - reach
    return Matrix.Translation(slid) @ (turn @ matrix.to_3x3()).to_4x4()


def _in_mode(turn: Any, mode: str, last: Any) -> tuple[Any, tuple[float, ...]]:
    """A rotation that carries on from the `last` with no flip, and its values in a bone's mode."""
    if mode not in ("QUATERNION", "AXIS_ANGLE"):
        euler = turn.to_euler(mode) if last is None else turn.to_euler(mode, last)
        return euler, euler[:]
    if last is not None and turn.dot(last) < 0:
        turn.negate()
    if mode == "QUATERNION":
        return turn, turn[:]
    # Blender makes the axis a unit. Left short, it blends well as the angle passes through zero.
    axis = Vector(turn[1:])
    return turn, (2 * float(np.arctan2(axis.length, turn.w)), *axis)
