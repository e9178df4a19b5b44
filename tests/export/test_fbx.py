"""Takes, clips and rigged models as FBX, compared with their GLBs in Autodesk's reader."""

import json

import mutations
import numpy as np
import pytest
from beasts import beast
from fbx_readers import autodesk, gap, three_vertices, vertices
from rigs import edited_cat
from scipy.spatial.transform import Rotation
from toys import toy

import purrform
from purrform.export.model_formats import write_model
from purrform.formats.fbx.hierarchy import Hierarchy
from purrform.formats.fbx.objects import Scene
from purrform.formats.gltf.animation import sample_world
from purrform.formats.gltf.extras import with_own_extra
from purrform.formats.gltf.nodes import read_tree
from purrform.formats.gltf.reader import read_gltf
from purrform.formats.models import read_model
from purrform.rig.loader import CAT

TIMES = np.array([0, 37, 71, 90]) / 60
TURN = Rotation.from_euler("xyz", [-90, 35, 10], degrees=True).as_quat().tolist()
PARENTS = {
    "scaled": {"scale": [0.01] * 3},
    "mirrored": {"scale": [-1, 1, 1]},
    "turned": {"rotation": TURN, "translation": [1, 2, 3]},
    "all three": {"rotation": TURN, "scale": [30, -30, 30]},
}


def exported(rig, folder, stage=None):
    """A walk round a bend, as a GLB's document and an FBX's path."""
    t = np.linspace(0, 2, 40)
    rows = np.column_stack([t, *(2 * rig.hip_height * np.array([1 - np.cos(t), 0 * t, np.sin(t)]))])
    np.savetxt(folder / "bend.csv", rows, delimiter=",", header="t,x,y,z", comments="")
    take = purrform.Take(rig) if stage is None else purrform.Take(rig, stage=stage)
    plan = purrform.plan(take.with_path(purrform.read_curve(folder / "bend.csv")))
    for name in ("take.glb", "take.fbx"):
        purrform.write(plan, folder / name, span=(0, 1.5))
    return read_gltf(folder / "take.glb"), folder / "take.fbx"


def apart(glb, read, name="take", times=TIMES):
    return gap(vertices(glb, name, times), vertices(read, name, times))


def top_bones(path):
    tree = Hierarchy(Scene(path.read_bytes()))
    return [
        (model.name, parent >= 0)
        for model, parent in zip(tree.models, tree.parents, strict=True)
        if model.subtype == "LimbNode" and (parent < 0 or tree.models[parent].subtype != "LimbNode")
    ]


def cat_under(folder, parent):
    def hang(spec, anatomy):
        spec["nodes"].append({"name": "Armature", "children": spec["scenes"][0]["nodes"], **parent})
        spec["scenes"][0]["nodes"] = [len(spec["nodes"]) - 1]
        for axis in ("up", "forward"):
            anatomy.pop(axis, None)

    return edited_cat(folder, hang)


def test_the_cat_and_its_playroom_are_where_the_glb_has_them(tmp_path):
    glb, path = exported(purrform.load_rig(), tmp_path, purrform.Stage.playroom())
    read = autodesk(path)
    assert [each["name"] for each in read.json["animations"]] == ["take"]
    assert apart(glb, read) < 1e-4
    assert apart(glb, read_model(path)) < 1e-4
    assert top_bones(path) == [("root", False)]
    assert len(read.json["materials"]) == len(glb.json["materials"])
    in_three = three_vertices(path, {"take": TIMES[1:2]})["take"] / 100
    assert gap(vertices(glb, "take", TIMES[1:2]), in_three) < 1e-4


@pytest.mark.parametrize("parent", PARENTS)
def test_a_parent_is_merged_into_a_skeleton_that_has_no_scale(tmp_path, parent):
    glb, path = exported(purrform.load_rig(cat_under(tmp_path, PARENTS[parent])), tmp_path)
    assert apart(glb, autodesk(path)) < 1e-4
    assert top_bones(path) == [("root", False)]
    assert Hierarchy(Scene(path.read_bytes())).saved[:, 2] == pytest.approx(1, abs=1e-4)


def test_a_skeleton_in_pieces_that_was_bound_in_a_stride_has_one_root(tmp_path):
    dog = beast(tmp_path)
    changes = [mutations.bound_mid_stride, mutations.split_roots, mutations.two_skins]
    document, _, _ = mutations.mutated(read_gltf(dog.path), dog.map, 0, changes)
    write_model(document, tmp_path / "pieces.glb", 60)
    glb, path = exported(purrform.load_rig(tmp_path / "pieces.glb"), tmp_path)
    assert apart(glb, autodesk(path)) < 1e-4
    assert len(top_bones(path)) == 1


def test_rigid_parts_hang_from_bones_and_keep_their_own_animation(tmp_path):
    glb, path = exported(purrform.load_rig(toy(tmp_path, animated=True).path), tmp_path)
    read, size = autodesk(path), np.ptp(vertices(glb))
    assert max(apart(glb, read), apart(glb, read, "wave", [0, 0.5])) < 1e-4 * size
    assert len(top_bones(path)) == 1


@pytest.fixture(scope="module")
def in_inches(tmp_path_factory):
    """The cat, as an FBX in inches with +Z up, and with no node above its root bone."""
    source = {"format": "fbx", "metres_per_unit": 0.0254, "right": "+X", "up": "+Z", "front": "-Y"}
    path = tmp_path_factory.mktemp("inches") / "cat.fbx"
    write_model(with_own_extra(read_gltf(CAT), "source", source), path, 30)
    return path


def test_a_model_that_came_as_fbx_keeps_its_bones_unit_and_axes(tmp_path, in_inches):
    rig, only = purrform.load_rig(in_inches, height=0.5), ["walk-loop"]
    for name in ("clips.glb", "game.fbx"):
        purrform.write_clips(rig, tmp_path / name, only=only)
    scenes = [Scene(path.read_bytes()) for path in (in_inches, tmp_path / "game.fbx")]
    for setting, value in (("UnitScaleFactor", 2.54), ("UpAxis", 2), ("FrontAxisSign", -1)):
        assert [scene.settings.number(setting) for scene in scenes] == [value, value]
    before, after = map(Hierarchy, scenes)
    assert [(m.name, m.subtype) for m in after.models] == [
        (m.name, m.subtype) for m in before.models
    ]
    assert after.parents.tolist() == before.parents.tolist()
    assert after.saved == pytest.approx(before.saved, abs=1e-6)
    played = autodesk(tmp_path / "game.fbx")
    assert apart(read_gltf(tmp_path / "clips.glb"), played, "walk-loop", TIMES[:2]) < 1e-4

    facts = json.loads((tmp_path / "game.json").read_text())
    assert (facts["file_unit"], facts["up"], facts["forward"]) == (0.0254, [0, 0, 1], [0, -1, 0])
    clip, names = facts["clips"]["walk-loop"], [node["name"] for node in played.json["nodes"]]
    root, ends = names.index(facts["root_name"]), np.array([0, clip["duration"]])
    world = sample_world(played, read_tree(played), played.json["animations"][0], [root], ends)
    x, y, z = np.diff(world[root][:, :3, 3], axis=0)[0] / 0.0254
    assert clip["travel"] == pytest.approx([x, -z, y], abs=1e-3)
    assert clip["speed"] * clip["duration"] == pytest.approx(z, abs=1e-3)


def test_a_resized_take_of_an_fbx_gains_no_node(tmp_path, in_inches):
    glb, path = exported(purrform.load_rig(in_inches, height=0.5), tmp_path)
    assert apart(glb, autodesk(path)) < 1e-4
    names = [{m.name for m in Scene(each.read_bytes()).all("Model")} for each in (path, in_inches)]
    assert names[0] == names[1]


def test_the_same_clips_in_both_formats_each_have_a_true_json(command, tmp_path):
    for name in ("cat.glb", "cat.fbx", "cat.fbx", "cat.glb"):
        assert command("clips", "--only", "walk-loop", "-o", name)[0] == 0
    glb, fbx = (json.loads((tmp_path / name).read_text()) for name in ("cat.json", "cat.fbx.json"))
    speeds = [each["clips"]["walk-loop"]["speed"] for each in (glb, fbx)]
    assert speeds[1] == pytest.approx(100 * speeds[0], rel=1e-4)
    assert (fbx["root_name"], fbx["file_unit"]) == ("root", 0.01)
    (tmp_path / "cat.fbx").write_bytes(b"edited")
    assert command("clips", "--only", "walk-loop", "-o", "cat.fbx")[0] != 0
    assert (tmp_path / "cat.fbx").read_bytes() == b"edited"


def test_the_rig_command_writes_a_skinned_model(command, tmp_path):
    assert command("rig", str(CAT), "-o", "rigged.FBX")[0] == 0
    read = autodesk(tmp_path / "rigged.FBX")
    assert gap(vertices(read_gltf(CAT)), vertices(read)) < 1e-4
    assert read.json["skins"]
