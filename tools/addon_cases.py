"""The half of `addon_check.py` that runs under `bpy`. Each check builds a scene of its own."""

import os
import time
import traceback
import urllib.request
from pathlib import Path
from unittest.mock import patch

import bpy
import numpy as np
from addon_scenes import (
    FOLDER,
    ORDER,
    PACKAGE,
    add,
    bezier,
    hang,
    hills,
    joints_at,
    module,
    new_scene,
    notes,
    points_of,
    press,
    record,
    refusal,
    reported_gap,
    say,
    skins,
    snapshot,
)
from mathutils import Matrix

ODD = "--a \"b\" 'c' $(d) \\ / é猫"
MODES = ("QUATERNION", "XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX", "AXIS_ANGLE")
CHECKS = {}
buttons = bpy.ops.purrform


def check(function):
    CHECKS[function.__name__] = function


@check
def curve():
    """A turned, scaled and parented armature, with every rotation mode, over a ground mesh."""
    own, armature = new_scene()
    bpy.context.scene.render.fps, bpy.context.scene.render.fps_base = 30, 1.001
    tall = np.ptp(points_of(skins(armature))[:, 2])
    size = min(max(1.3 * tall, 0.5), 1.8)
    hang(
        Matrix.Translation((2, 1, 0.4))
        @ Matrix.Rotation(2.2, 4, "Z")
        @ Matrix.Scale(size / tall, 4)
    )
    for number, bone in enumerate(armature.pose.bones):
        bone.rotation_mode = MODES[number % len(MODES)]
    own.path, own.new_ground, own.speed = bezier(size), hills(size), 1.2 * size**0.5
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="POSE")
    glb = press(buttons.animate)
    record("curve", glb)
    start, end = (
        joints_at(armature, f).mean(0) for f in armature.animation_data.action.frame_range
    )
    ends = np.array([(-2.7, -1), (3.3, -0.5)]) * size
    assert np.abs([start[:2], end[:2]] - ends).max() < 0.5 * size, (start, end)


@check
def frames():
    """A mirrored armature with odd names fills a range, in a scene of centimetres. Then Undo."""
    own, armature = new_scene()
    bpy.context.scene.unit_settings.scale_length = 0.01
    hang(Matrix.Diagonal((-100, 100, 100, 1)))
    armature.name, armature.data.bones[5].name = ODD, ODD
    armature.pose.bones[0].keyframe_insert("location")
    own.path, own.timing, own.frame_start, own.frame_end = bezier(40, f"{ODD}!"), "FRAMES", 11, 130
    own.species, own.style, old = "dog", "happy", armature.animation_data.action.name
    bpy.ops.ed.undo_push()
    before = snapshot()
    record("frames", press(buttons.animate), metres=0.01, origin=(0, 0, 40))
    assert armature.animation_data.action.frame_range[:] == (11, 130)
    assert bpy.data.actions[old].users
    bpy.ops.ed.undo()
    assert snapshot() == before
    assert bpy.context.scene.purrform.armature.animation_data.action.name == old
    bpy.context.scene.purrform.frame_end = 15
    press(buttons.animate)
    assert any("cannot cover this path in 5 frames" in note for note in notes())


@check
def empty():
    """The trunk keeps time with an empty."""
    own, armature = new_scene()
    own.path, own.frame_end = add("Lead"), 130
    for frame, place in ((25, (0, 0, 0)), (120, (2.5, 1, 0))):
        own.path.location = place
        own.path.keyframe_insert("location", frame=frame)
    bpy.context.scene.frame_set(1)
    record("empty", press(buttons.animate))
    for frame in (10, 50, 70, 90):
        middle = joints_at(armature, frame).mean(0)
        assert np.abs(middle - own.path.location)[:2].max() < 0.08, (frame, middle)


@check
def parts():
    """An animal of two meshes goes round a closed NURBS curve, on a ground that is instanced."""
    own, armature = new_scene()
    bpy.ops.mesh.primitive_uv_sphere_add(radius=0.01)
    bell, neck = bpy.context.object, armature.pose.bones[len(armature.pose.bones) // 2]
    bell.parent, bell.parent_type, bell.parent_bone = armature, "BONE", neck.name
    bpy.ops.curve.primitive_nurbs_circle_add(radius=0.8, location=(0, 0, 0.3))
    own.path, slabs = bpy.context.object, bpy.data.collections.new("Slabs")
    for height in (0, 0.3 + 0.7):
        bpy.ops.mesh.primitive_plane_add(size=4, location=(0, 0, height))
        slabs.objects.link(slab := bpy.context.object)
        bpy.context.scene.collection.objects.unlink(slab)
    floors = add("Floors")
    floors.instance_type, floors.instance_collection, floors.location.z = "COLLECTION", slabs, -0.7
    own.new_ground = floors
    record("parts", press(buttons.animate))
    first, last = armature.animation_data.action.frame_range
    start, middle, end = (joints_at(armature, f) for f in (first, (first + last) / 2, last))
    assert abs(start[:, 2].min() - 0.3) < 0.01  # on the floor that the curve lies in
    assert np.abs(start - end).mean() < 0.05
    assert np.linalg.norm((start - middle).mean(0)) > 1.2


@check
def connected():
    """With every chain connected, no joint is further out than the note says."""
    own, armature = new_scene()
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    for bone in armature.data.edit_bones:
        if bone.children:
            child = max(bone.children, key=lambda each: len(each.children_recursive))
            bone.tail, child.use_connect = child.head, True
    bpy.ops.object.mode_set(mode="OBJECT")
    own.path, own.speed = bezier(1), 3
    glb = press(buttons.animate)
    record("connected", glb, origin=(0, 0, 1), allowed=reported_gap())


@check
def constraints():
    """A constraint or a driver is refused, until it is switched off. It can be switched back."""
    own, armature = new_scene()
    own.path, bones = bezier(0.4), armature.pose.bones
    bones[4].constraints.new("COPY_ROTATION").target = own.path
    bones[6].constraints.new("LIMIT_ROTATION").mute = True
    bones[8].constraints.new("LIMIT_LOCATION").driver_add("mute").driver.expression = "0"
    driver = bones[7].driver_add("location", 1)
    assert "Switch Constraints Off" in refusal(buttons.animate)
    before = snapshot()["poses"]
    buttons.switch_constraints(on=False)
    record("constraints", press(buttons.animate), origin=(0, 0, 0.4))
    buttons.switch_constraints(on=True)
    assert snapshot()["poses"] == before
    assert not driver.mute
    assert not armature.animation_data.action
    assert all(np.allclose(bone.matrix_basis, np.eye(4), atol=1e-5) for bone in bones)


@check
def clips():
    _, armature = new_scene()
    glb = press(buttons.add_clips)
    assert {"idle-loop", "walk-loop", "sit"} <= set(bpy.data.actions.keys())
    assert bpy.data.actions["walk-loop"].use_cyclic
    armature.animation_data_create().action = action = bpy.data.actions["walk-turn-left"]
    if bpy.app.version >= (4, 4):
        armature.animation_data.action_slot = action.slots[0]
    record("clips", glb, clip=action.name)


@check
def rig():
    """A bare mesh is rigged where it stands, in one Undo, and then walks."""
    own, armature = new_scene()
    meshes = skins(armature)
    for mesh in meshes:
        mesh.modifiers.clear()
        mesh.vertex_groups.clear()
        mesh.parent = None
    bpy.data.batch_remove([armature, *armature.children])
    hang(Matrix.Translation((1, 2, 0.5)) @ Matrix.Rotation(0.7, 4, "Z") @ Matrix.Scale(1.5, 4))
    for each in bpy.context.view_layer.objects:
        each.select_set(each in meshes)
    bpy.context.view_layer.objects.active = meshes[0]
    bpy.ops.ed.undo_push()
    before, points = snapshot(), points_of(meshes)
    assert buttons.rig("EXEC_DEFAULT", True) == {"FINISHED"}
    assert np.abs(points_of(meshes) - points).max() < 1e-4
    assert all(snapshot()[key] == before[key] for key in ("meshes", "state"))
    assert set(bpy.context.selected_objects) == set(meshes) == set(skins(own.armature))
    bpy.ops.ed.undo()
    assert snapshot() == before
    bpy.ops.ed.redo()
    size = np.ptp(points[:, 2])
    bpy.context.scene.purrform.path = bezier(size)
    record("rig", press(buttons.animate), origin=(0, 0, size))


@check
def studio():
    """The studio serves a take, which comes back. So does a take of an animal of another size."""
    own, armature = new_scene()
    own.path, running = bezier(0.4), module("studio").Studio
    press(buttons.open_studio, browser=False)
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    assert direct.open(running.url).status == 200
    record("studio", press(buttons.bring_back), origin=(0, 0, 0.4))
    assert not notes()
    armature.scale *= 1.5
    record("studio recast", press(buttons.bring_back), origin=(0, 0, 0.4))
    first, process, own.path = own.take, running.command.process, None
    press(buttons.open_studio, browser=False)
    assert process.poll() == 0
    assert own.take != first
    assert Path(first).exists()
    buttons.stop_studio()
    assert not running.is_running()


@check
def cancel():
    """Cancel stops the command and removes its files. A bad scene is refused in words."""
    own, _ = new_scene()
    assert "Choose a path" in refusal(buttons.animate)
    own.path, started, start, sleep = bezier(1), [], module("command").subprocess.Popen, time.sleep
    bpy.context.view_layer.update()
    before = snapshot()

    def watched(words, **options):
        started.append((words, start(words, **options), options["cwd"]))
        return started[-1][1]

    def waiting(seconds):
        if started and "animate" in started[-1][0] and buttons.cancel.poll():
            buttons.cancel()
        sleep(seconds)

    with patch("subprocess.Popen", watched), patch("time.sleep", waiting):
        assert buttons.animate() == {"CANCELLED"}
    _, process, folder = started[-1]
    assert process.poll()
    assert not folder.exists()
    assert snapshot() == before

    def storing(seconds):
        if len(bpy.data.actions) > 2 and buttons.cancel.poll():
            buttons.cancel()
        sleep(seconds)

    with patch("time.sleep", storing):
        assert buttons.add_clips() == {"CANCELLED"}
    assert snapshot() == before
    own.armature.scale.z *= 1.2
    assert "Apply > Scale" in refusal(buttons.animate)


@check
def missing():
    own, _ = new_scene()
    own.path, preferences = bezier(1), bpy.context.preferences.addons[PACKAGE].preferences
    preferences.command = str(FOLDER / "no such purrform")
    assert "uv tool install" in refusal(buttons.animate)
    preferences.command = ""
    assert buttons.check() == {"FINISHED"}


def main():
    say(f"{Path(ORDER['model']).name}, in Blender {bpy.app.version_string}")
    bpy.ops.extensions.package_install_files(
        filepath=str(FOLDER / "addon.zip"), repo="user_default", enable_on_install=True
    )
    failures = 0
    for name in ORDER["only"] or CHECKS:
        try:
            CHECKS[name]()
            say(f"  ok   {name}")
        except Exception:
            say(f"  FAIL {name}\n{traceback.format_exc()}")
            failures += 1
        if ORDER["keep"]:
            path = Path(ORDER["keep"], f"{Path(ORDER['model']).stem}-{name}.blend")
            bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True)
    bpy.ops.preferences.addon_disable(module=PACKAGE)
    os._exit(failures)  # bpy may hang or crash as Python closes


main()
