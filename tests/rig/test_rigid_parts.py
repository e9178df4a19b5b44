"""Toys and robots: finding their bones and pivots, and keeping their own nodes and clips."""

import numpy as np
import pytest
from fittings import exported, placed, played_skin, posed_skin, skin_of, trot
from readers import Player, validator_complaints
from scipy.spatial import KDTree
from toys import LEGS, Bone, blocky, box_at, robot, toy
from tubes import add_mesh, adopt

import purrform
from purrform.formats.gltf.reader import read_gltf
from purrform.formats.gltf.writer import write_document
from purrform.rig.detect.detector import find_map
from purrform.rig.loader import map_of
from purrform.rig.rigid.convert import jointed

BACKWARDS = placed((0, 180, 0), 1 / 16)
Z_UP = placed((90, 0, 0), 100, (500, 300, 100))
ASKEW = placed((0, 37, 0), 0.05, (1, 2, 3))


def in_model(rig, points):
    matrix = rig.binding.stage_to_model
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def assert_found(made, rig):
    """It faces the right way, its legs turn within a pixel or so of their pivots, and are whole."""
    pixel, anatomy = np.linalg.norm(made.placed[:3, 0]), rig.anatomy
    assert rig.binding.forward @ made.placed[:3, 2] / pixel > 0.999
    assert (anatomy.has_head, bool(anatomy.tail)) == ("head" in made.bones, "tail" in made.bones)
    skin = KDTree(in_model(rig, skin_of(rig)))
    owners = np.concatenate([part.owners for part in rig.parts])
    joints = {"body": anatomy.spine[0], "head": anatomy.head}
    for name, leg in zip(LEGS, anatomy.legs, strict=True):
        is_jointed = f"{name}_2" in made.bones
        own = {name: leg.upper, f"{name}_2": leg.lower} if is_jointed else {name: leg.lower}
        for bone, joint in own.items():
            miss = np.linalg.norm(in_model(rig, rig.skeleton.rest[joint]) - made.pivot(bone))
            assert miss < 1.2 * pixel, bone
        joints |= own
    for bone in joints.keys() & made.bones.keys():
        corners = made.corners(bone)[: 8 if bone.endswith("_2") else None]  # a foot may turn too
        for near in skin.query_ball_point(corners, 0.01 * pixel):
            assert joints[bone] in owners[near], bone


def sheep():
    """It has wool round the top of each leg, and an udder that hangs between them."""
    bones = blocky((10, 8, 16), (3, 12), 6, 0, hooves=True)
    for name in LEGS:
        bones[name].boxes.append(box_at(bones[name].pivot - (0, 3, 0), (4, 6.4, 4)))
    bones["body"].boxes.append(box_at((0, 11, -3), (3, 2, 4)))
    return bones


@pytest.mark.parametrize(
    ("bones", "style", "how"),
    [
        (blocky(), "groups", {"placed": BACKWARDS}),
        (blocky(), "groups", {"pivots": False, "placed": ASKEW}),
        (blocky(head=0), "groups", {"nested": False, "placed": BACKWARDS}),
        (sheep(), "flat", {"placed": Z_UP}),
        (blocky((8, 6, 9), (3.9, 3), 11, 3), "flat", {"centred": True, "placed": BACKWARDS}),
        (blocky(head=0, tail=0), "instanced", {}),
        (blocky(), "scaled", {"placed": ASKEW}),
        (blocky((10, 8, 16), (4, 6), 8, 0), "pile", {"placed": ASKEW}),
        (blocky(), "skinned", {"placed": Z_UP}),
        (blocky(tail=0), "skinned", {"pivots": False, "placed": BACKWARDS}),
        (robot(3), "groups", {"placed": BACKWARDS}),
        (robot(4), "flat", {"placed": Z_UP}),
        (robot(4), "instanced", {}),
    ],
)
def test_a_toy_is_found_however_it_was_built(tmp_path, bones, style, how):
    made = toy(tmp_path, bones, style, **how)
    assert_found(made, purrform.load_rig(made.path, height=0.23))


@pytest.mark.parametrize(
    ("style", "how"),
    [("groups", {"pivots": False}), ("flat", {"whole": True}), ("instanced", {}), ("scaled", {})],
)
def test_an_export_plays_our_motion_and_the_models_own(tmp_path, style, how):
    made = toy(tmp_path, style=style, named=True, animated=True, placed=ASKEW, **how)
    plan = trot(purrform.load_rig(made.path, height=0.23))
    ours = exported(plan, tmp_path)
    assert abs(played_skin(ours, [0.7]) - posed_skin(plan, [0.7])).max() < 1e-4

    before, after = Player(made.path), Player(tmp_path / "out.glb", "wave")
    count = len(before.json["nodes"])
    assert [n["name"] for n in after.json["nodes"][:count]] == [
        n["name"] for n in before.json["nodes"]
    ]
    meshes = [n for n, node in enumerate(before.json["nodes"]) if "mesh" in node]
    old, new = (each.matrices([0.0, 1.0, 2.0])[:, meshes] for each in (before, after))
    assert np.allclose(plan.rig.binding.stage_to_model @ new, old, atol=1e-5)
    assert not np.allclose(old[0], old[1], atol=1e-3)


def test_added_nodes_are_valid_gltf(tmp_path):
    for style in ("scaled", "pile"):
        exported(trot(purrform.load_rig(toy(tmp_path, style=style).path, height=0.23)), tmp_path)
        assert not validator_complaints(tmp_path / "out.glb")


def test_pivots_that_the_model_has_are_used_and_no_node_is_added(tmp_path):
    model = read_gltf(toy(tmp_path, named=True).path)
    assert jointed(model).json["nodes"] == model.json["nodes"]


def test_a_pivot_is_taken_from_the_models_own_clip(tmp_path):
    bones = blocky()
    for name in LEGS:
        bones[name].pivot = bones[name].pivot + np.array([0, 2.5, 0])  # up inside the trunk
    made = toy(tmp_path, bones, "flat", whole=True, animated=True)
    assert_found(made, purrform.load_rig(made.path, height=0.23))


def test_a_base_stays_behind(tmp_path):
    bones = blocky() | {"base": Bone(None, np.zeros(3), [box_at((0, -0.5, 0), (20, 1, 30))])}
    made = toy(tmp_path, bones, "flat", named=True)
    rig = purrform.load_rig(made.path, height=0.23)
    assert_found(made, rig)
    player = exported(trot(rig), tmp_path)
    base = [node["name"] for node in player.json["nodes"]].index("base")
    assert np.ptp(player.positions([0.0, 2.0], [base]), axis=0).max() == 0


def test_a_stored_take_and_a_written_map_give_the_same_animal(tmp_path):
    made = toy(tmp_path, style="flat", placed=BACKWARDS)
    path = purrform.curve_from_points([0, 2], [[0, 0], [2, 0]])
    take = purrform.Take(rig=purrform.load_rig(made.path)).with_path(path)
    plan = purrform.plan(take)
    purrform.save(take, tmp_path / "toy.purr")
    again = purrform.plan(purrform.load(tmp_path / "toy.purr"))
    assert np.array_equal(posed_skin(again, [1.0]), posed_skin(plan, [1.0]))
    mapped = purrform.load_rig(made.path, anatomy=purrform.describe_rig(made.path)["map"])
    assert map_of(mapped) == map_of(plan.rig)
    assert np.array_equal(skin_of(mapped), skin_of(plan.rig))


def test_corrections_turn_it_round_or_take_its_tail_away(tmp_path):
    model = jointed(read_gltf(toy(tmp_path, style="flat").path))
    usual = find_map(model).map
    turned = find_map(model, {"LF": usual["legs"]["RH"][0]}).map
    assert turned["legs"]["RH"] == usual["legs"]["LF"]
    assert turned["forward"] == [0, 0, -1]
    assert find_map(model, {"tail": None}).map == usual | {"tail": []}
    with pytest.raises(purrform.PurrformError, match="with those corrections"):
        find_map(model, {"LF": usual["spine"][0]})


@pytest.mark.parametrize("pairs", [(0,), (-1, 0, 1)])
def test_two_legs_or_six_are_no_toy(tmp_path, pairs):
    assert jointed(read_gltf(toy(tmp_path, blocky((8, 7, 20), pairs=pairs), "flat").path)) is None


def test_a_sculpt_with_separate_hooves_is_no_toy(tmp_path):
    bones = blocky(hooves=True)
    for name in LEGS:
        bones["body"].boxes.append(bones[name].boxes.pop(0))
    document = read_gltf(toy(tmp_path, bones, "flat", whole=True).path)
    for mesh in document.json["meshes"]:  # sheared, so that it is no pile of boxes either
        attributes = mesh["primitives"][0]["attributes"]
        points = document.accessor(attributes["POSITION"]) @ [(1, 0, 0), (0, 1, 0.2), (0, 0, 1)]
        attributes["POSITION"] = document.add_accessor(points, bounds=True)
    assert jointed(document) is None


def test_a_surface_that_is_cut_into_parts_is_no_toy(tmp_path):
    document = read_gltf(toy(tmp_path, style="flat", whole=True, named=True).path)
    assert jointed(document) is not None
    for node in [node for node in document.json["nodes"] if node["name"] in LEGS]:
        primitive = document.json["meshes"][node["mesh"]]["primitives"][0]
        points = document.accessor(primitive["attributes"]["POSITION"])
        triangles = document.accessor(primitive["indices"]).reshape(-1, 3)
        on_top = (points[triangles, 1] == points[:, 1].max()).all(axis=1)
        node["mesh"] = add_mesh(document, points, triangles[~on_top])
        cap = {"name": "cap", "mesh": add_mesh(document, points, triangles[on_top])}
        adopt(document, 1, document.add("nodes", cap))  # the trunk goes on from the leg's rim
    write_document(document, tmp_path / "cut.glb")
    assert jointed(read_gltf(tmp_path / "cut.glb")) is None
