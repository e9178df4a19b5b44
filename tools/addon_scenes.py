"""Build scenes under `bpy`, press the add-on's buttons in them, and record what they hold."""

import json
import math
import shutil
import sys
from pathlib import Path
from unittest.mock import patch

import bpy
import numpy as np

FOLDER = Path(sys.argv[1])
ORDER = json.loads((FOLDER / "order.json").read_text())
PACKAGE = "bl_ext.user_default.purrform"


def say(text):
    print(text, file=sys.stderr, flush=True)


def module(name):
    return sys.modules[f"{PACKAGE}.{name}"]


def add(name, data=None):
    bpy.context.scene.collection.objects.link(added := bpy.data.objects.new(name, data))
    return added


def new_scene():
    """The model alone, as Blender imports it. Gives the settings and the armature."""
    bpy.ops.wm.read_homefile(use_empty=True)
    if ORDER["model"].lower().endswith(".fbx"):
        bpy.ops.import_scene.fbx(filepath=ORDER["model"])
    else:
        bpy.ops.import_scene.gltf(filepath=ORDER["model"])
    own = bpy.context.scene.purrform
    own.armature = next(each for each in bpy.context.scene.objects if each.type == "ARMATURE")
    return own, own.armature


def skins(armature):
    return [
        o for o in bpy.context.scene.objects if o.type == "MESH" and o.find_armature() == armature
    ]


def weights_of(mesh):
    return [group for vertex in mesh.data.vertices for group in vertex.groups]


def points_of(meshes):
    depsgraph = bpy.context.evaluated_depsgraph_get()
    shown = [each.evaluated_get(depsgraph) for each in meshes]
    return np.array([o.matrix_world @ v.co for o in shown for v in o.data.vertices])


def hang(matrix):
    """Put all that is in the scene under a new parent."""
    tops = [each for each in bpy.context.scene.objects if not each.parent]
    holder = add("Holder")
    holder.matrix_basis = matrix
    for each in tops:
        each.parent = holder
    bpy.context.view_layer.update()


def bezier(size, name="Path"):
    data = bpy.data.curves.new(name, "CURVE")
    data.dimensions, data.bevel_depth = "3D", 0.01
    points = data.splines.new("BEZIER").bezier_points
    points.add(2)
    for point, place in zip(points, ((-3, -1, 0), (0, 1, 0), (3, -0.5, 0)), strict=True):
        point.co, point.handle_left_type, point.handle_right_type = place, "AUTO", "AUTO"
    curve = add(name, data)
    curve.location, curve.scale = (0.3 * size, 0, size), [size] * 3
    return curve


def hills(size):
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=40, y_subdivisions=40, size=12)
    ground = bpy.context.object
    for vertex in ground.data.vertices:
        vertex.co.z = 0.5 + 0.2 * math.sin(vertex.co.x) * math.cos(0.7 * vertex.co.y)
    ground.scale, ground.rotation_euler.z = [size] * 3, 0.3
    return ground


def curves_of(action):
    if bpy.app.version < (4, 4):
        return action.fcurves
    return [
        c for layer in action.layers for bag in layer.strips[0].channelbags for c in bag.fcurves
    ]


def snapshot():
    """What a button must leave as it was."""
    data, context, objects = bpy.data, bpy.context, bpy.context.view_layer.objects
    bones = [bone for armature in data.armatures for bone in armature.bones]
    posed = [bone for each in objects if each.pose for bone in each.pose.bones]
    return {
        "objects": {o.name: (o.parent and o.parent.name, o.select_get()) for o in objects},
        "counts": [len(each) for each in (data.objects, data.scenes, data.curves, data.meshes)],
        "meshes": {m.name: [v.co[:] for v in m.vertices] for m in data.meshes},
        "bones": [(b.name, b.use_connect, b.head[:], b.tail[:]) for b in bones],
        "poses": [(b.rotation_mode, [c.mute for c in b.constraints]) for b in posed],
        "rest": [a.pose_position for a in data.armatures],
        "state": (context.mode, getattr(objects.active, "name", ""), context.scene.frame_current),
        "actions": {a.name: [len(c.keyframe_points) for c in curves_of(a)] for a in data.actions},
    }


def press(button, **options):
    """Press a button that only adds Actions. Gives the last GLB that the command made."""
    bpy.context.view_layer.update()
    before, reader, kept = snapshot(), module("animating").Reader, FOLDER / "last.glb"
    with patch.object(
        module("animating"), "Reader", lambda path: reader(Path(shutil.copy(path, kept)))
    ):
        assert button("EXEC_DEFAULT", True, **options) == {"FINISHED"}
    after = snapshot()
    after["actions"] = {name: after["actions"][name] for name in before["actions"]}
    assert after == before, [key for key in before if before[key] != after[key]]
    for note in notes():
        say(f"       {note}")
    return kept


def notes():
    return [note.text for note in bpy.context.window_manager.purrform.notes]


def refusal(button):
    before, said = snapshot(), ""
    try:
        button()
    except RuntimeError as error:
        said = str(error)
    assert snapshot() == before
    assert "Traceback" not in said, said
    return said


def joints_at(armature, frame):
    bpy.context.scene.frame_set(int(frame))
    return np.array([armature.matrix_world @ bone.head for bone in armature.pose.bones])


def record(name, glb, *, metres=1.0, origin=(0, 0, 0), allowed=0.0, clip="take"):
    """Leave Blender's joints and skin, in the GLB's space, for `addon_check.py` to compare."""
    armature = bpy.context.scene.purrform.armature
    first, last = map(int, armature.animation_data.action.frame_range)
    keys = np.linspace(0, last - first - 6, 7).astype(int).tolist()  # a filled range's end is held
    # A bone with no skin, such as a root, is moved to wherever its connected child needs it.
    bones, meshes = armature.pose.bones, skins(armature)
    skinned = {m.vertex_groups[g.group].name for m in meshes for g in weights_of(m) if g.weight}
    free = {b.parent.name for b in bones if b.bone.use_connect} - skinned
    deform = [n for n, bone in enumerate(bones) if bone.bone.use_deform and bone.name not in free]
    # The command is given four weights a vertex, and the parent of a connected bone may stretch.
    same_skin = all(len(vertex.groups) <= 4 for m in meshes for vertex in m.data.vertices)
    same_skin &= not any(bone.bone.use_connect for bone in bones)
    seen = {"animation": clip, "keys": keys, "allowed": allowed, "same_skin": same_skin}
    seen |= {"bones": [armature.pose.bones[n].name for n in deform], "joints": [], "skin": []}
    for key in keys:
        found = {"joints": joints_at(armature, first + key)[deform]}
        for part, points in (found | {"skin": points_of(skins(armature))}).items():
            seen[part].append(
                ((points - origin)[:, [0, 2, 1]] * (metres, metres, -metres)).tolist()
            )
    (FOLDER / "records").mkdir(exist_ok=True)
    (FOLDER / "records" / f"{name}.json").write_text(json.dumps(seen))
    shutil.copy(glb, FOLDER / "records" / f"{name}.glb")


def reported_gap():
    """The metres by which a note says that connected bones are out."""
    words = next((note for note in notes() if note.startswith("Connected")), "up to 0 mm")
    return float(words.split("up to ")[1].split()[0]) / 1000
