"""Blender's side of `throughput.py`, which runs this file in an environment that has `bpy`.

It rigs the skeleton in an .npz file with four IK legs, keys their targets and the trunk, and bakes
the pose to keys. Only the bake is timed, and the rig has no mesh. The result is a line of JSON.
"""

import json
import sys
import time
from collections.abc import Callable, Mapping

import bpy
import numpy as np

KEY_EVERY = 6  # frames


def upright(points: np.ndarray) -> np.ndarray:
    """Blender has Z up."""
    return points[..., [0, 2, 1]] * [1, -1, 1]


def key(owner: bpy.types.Object, channel: str, values: np.ndarray) -> None:
    for frame in range(0, len(values), KEY_EVERY):
        setattr(owner, channel, values[frame])
        owner.keyframe_insert(channel, frame=frame)


def linked(name: str, data: bpy.types.ID | None) -> bpy.types.Object:
    made = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(made)
    return made


def rig(
    parents: list[int], rest: np.ndarray, paws: list[int], given: Mapping[str, np.ndarray]
) -> bpy.types.Object:
    """An armature whose trunk is moved and turned, and whose paws follow their targets."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    animal = bpy.context.view_layer.objects.active = linked("animal", bpy.data.armatures.new("rig"))
    bpy.ops.object.mode_set(mode="EDIT")
    bones = [animal.data.edit_bones.new(str(joint)) for joint in range(len(parents))]
    for joint, (bone, parent) in enumerate(zip(bones, parents, strict=True)):
        bone.head, bone.parent = rest[joint], bones[parent] if parent >= 0 else None
        end = rest[parents.index(joint)] if joint in parents else rest[joint]
        bone.tail = end if np.linalg.norm(end - rest[joint]) > 1e-3 else end + np.r_[0, 0, 0.01]
    bpy.ops.object.mode_set(mode="OBJECT")
    key(animal, "location", upright(given["travel"]))
    key(animal, "rotation_euler", np.outer(given["heading"], [0, 0, 1]))
    for paw in paws:
        solver = animal.pose.bones[str(parents[paw])].constraints.new("IK")
        solver.target, solver.chain_count = linked(f"paw {paw}", None), 3
        key(solver.target, "location", upright(given["points"][:, paw]))
    return animal


def timed(work: Callable[[], object]) -> dict[str, float]:
    wall, processor = time.perf_counter(), time.process_time()
    work()
    return {"wall": time.perf_counter() - wall, "processor": time.process_time() - processor}


def main(path: str) -> None:
    given = np.load(path)
    points, paws = upright(given["points"]), given["paws"].tolist()
    animal = rig(given["parents"].tolist(), upright(given["rest"]), paws, given)
    scene, frames = bpy.context.scene, range(len(points))

    def step() -> None:
        for frame in frames:
            scene.frame_set(frame)

    stepping = timed(step)
    animal.select_set(True)
    bake = timed(
        lambda: bpy.ops.nla.bake(
            frame_start=frames[0],
            frame_end=frames[-1],
            only_selected=False,
            visual_keying=True,
            clear_constraints=True,
            use_current_action=True,
            bake_types={"POSE"},
            channel_types={"LOCATION", "ROTATION"},
        )
    )
    # With the constraints gone, only the baked keys can put the paws on their targets.
    assert not any(bone.constraints for bone in animal.pose.bones), "nothing was baked"
    misses = []
    for frame in frames[:: 10 * KEY_EVERY]:
        scene.frame_set(frame)
        for paw in paws:
            head = animal.matrix_world @ animal.pose.bones[str(paw)].head
            misses.append(np.linalg.norm(np.array(head) - points[frame, paw]))
    found = {"bake": bake, "step": stepping, "miss": float(np.median(misses))}
    print(json.dumps({"version": bpy.app.version_string, **found}), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
