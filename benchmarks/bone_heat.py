"""Blender's side of `autorig.py`, which runs this file in an environment that has `bpy`.

It binds the mesh in an .npz file to the bones there, With Automatic Weights, and writes the
weights and the processor's seconds to a second .npz file. Only the binding is timed.
"""

import sys
import time

import bpy
import numpy as np
from baking import linked

SIZE = 10.0  # Blender's method fails more often on small meshes


def main(source: str, target: str) -> None:
    given = np.load(source)
    # It also needs a mesh in one piece, so the seams are joined, as Merge by Distance would.
    places, welds = np.unique(given["points"], axis=0, return_inverse=True)
    scale, ends = SIZE / np.ptp(places, axis=0).max(), given["ends"]
    bpy.ops.wm.read_factory_settings(use_empty=True)
    skin = linked("skin", bpy.data.meshes.new("skin"))
    skin.data.from_pydata((scale * places).tolist(), [], welds.ravel()[given["triangles"]].tolist())
    skin.data.validate()
    rig = bpy.context.view_layer.objects.active = linked("rig", bpy.data.armatures.new("rig"))
    bpy.ops.object.mode_set(mode="EDIT")
    for joint in np.flatnonzero(ends >= 0):
        bone = rig.data.edit_bones.new(str(joint))
        bone.head, bone.tail = scale * given["positions"][[joint, ends[joint]]]
    bpy.ops.object.mode_set(mode="OBJECT")
    skin.select_set(True)
    rig.select_set(True)
    start = time.process_time()
    bpy.ops.object.parent_set(type="ARMATURE_AUTO")
    seconds = time.process_time() - start
    weights = np.zeros((len(places), len(ends)), "f4")
    for vertex in skin.data.vertices:
        for entry in vertex.groups:
            weights[vertex.index, int(skin.vertex_groups[entry.group].name)] = entry.weight
    weights /= weights.sum(1, keepdims=True).clip(1e-9)
    np.savez(target, weights=weights[welds.ravel()], seconds=seconds)


if __name__ == "__main__":
    main(*sys.argv[1:])
