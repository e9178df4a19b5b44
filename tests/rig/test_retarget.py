"""Rigs with other people's quirks stand, move and export as plain ones do."""

import numpy as np
import pytest
from beasts import BUILDS, beast
from curves import corners, planned
from fittings import (
    edited,
    exported,
    fitted,
    found,
    gap,
    placed,
    played_skin,
    posed_skin,
    skin_of,
    trot,
)
from readers import read_bvh, validator_complaints
from scipy.spatial.transform import Rotation

from purrform import write
from purrform.body.loader import load_rig
from purrform.errors import PurrformError
from purrform.formats.gltf.nodes import read_tree
from purrform.formats.gltf.reader import read_gltf
from purrform.rig.loader import map_of


def roles_of(rig, leg):
    leg = rig.anatomy.legs[leg]
    joints = [j for j in (leg.blade, leg.upper, leg.lower, leg.foot, leg.toes) if j is not None]
    return " ".join(
        "-" if rig.binding.nodes[j] is None else rig.skeleton.names[j][3:] for j in joints
    )


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return trot(fitted(tmp_path_factory.mktemp("plain")))


QUIRKS = {
    "turned about X": {"parent": placed((90, 0, 0))},
    "centimetres under 0.01": {"unit": 100, "parent": placed(scale=0.01)},
    "anyhow": {"parent": placed((50, 110, -70), at=(3, -2, 7)), "rolls": 1},
    "mirrored": {"parent": placed((0, 40, 0), (-1, 1, 1)), "rolls": 2},
    "millimetres": {"unit": 1000},
    "loose": {"loose": ["paws", "hind", "tail"], "poles": True, "rolls": 3},
    "loose and rootless": {"loose": ["paws"], "root": False, "floor": True},
    "two skeletons": {"skins": 2, "rolls": 4},
    "two, saved mid-stride": {"skins": 2, "stride": "saved", "loose": ["paws"], "poles": True},
    "rooted at the chest": {"rooted_at": 3, "rolls": 5},
    "rooted in the middle": {"rooted_at": 2},
}


@pytest.mark.parametrize("quirks", QUIRKS.values(), ids=QUIRKS)
def test_a_quirk_of_the_file_does_not_change_how_the_skin_moves(tmp_path, plain, quirks):
    plan = trot(fitted(tmp_path, **quirks))
    player = exported(plan, tmp_path)
    times = player.times[::5]
    played = played_skin(player, times)
    assert abs(played - posed_skin(plan, times)).max() < 1e-4
    # Each is taken from its own start, since a model's origin may be anywhere under it.
    for ours, theirs in zip(played, posed_skin(plain, times), strict=True):
        assert gap(ours, theirs) < 0.01 * plain.rig.hip_height


@pytest.mark.parametrize("quirk", ["turned about X", "centimetres under 0.01"])
def test_a_six_metre_path_travels_six_metres_along_the_ground(tmp_path, quirk):
    rig = found(tmp_path, **QUIRKS[quirk])
    player = exported(planned(corners([(0, 0), (6, 0)], 1.5), rig=rig), tmp_path)
    first, last = played_skin(player, player.times[[0, -1]])
    assert (last - first).mean(0) == pytest.approx([6, 0, 0], abs=0.05)
    assert last[:, 1].min() == pytest.approx(0, abs=0.005)


def test_clashing_names_are_bound_by_index_and_kept(tmp_path, plain):
    clashes = {"LH_toes": "toe", "RH_toes": "toe", "LF_toes": "paw.L", "RF_toes": "pawL"}
    made = beast(tmp_path, names=lambda number, name: clashes.get(name, f"Bone.{number:03}"))
    plan = trot(load_rig(made.path))
    player, before = exported(plan, tmp_path), read_gltf(made.path).json
    assert [n.get("name") for n in player.json["nodes"]] == [n.get("name") for n in before["nodes"]]
    assert player.json["meshes"] == before["meshes"]
    assert player.json["skins"][0]["joints"] == before["skins"][0]["joints"]
    assert abs(played_skin(player, [1.5]) - posed_skin(plain, [1.5])).max() < 1e-3
    assert len(set(plan.rig.skeleton.names)) == len(plan.rig.skeleton.names)


@pytest.mark.parametrize("knee", [0.78, 0.52], ids=["short thigh", "short shin"])
def test_stride_and_knees_survive_swapped_lengths_and_rolls(tmp_path, plain, knee):
    hind = ((1, 0), (knee, 0.16), *BUILDS["dog"].hind[2:])
    made = beast(tmp_path, hind=hind, rolls=7)
    plan = trot(load_rig(made.path))
    player = exported(plan, tmp_path)
    assert abs(len(plan.stances[0]) - len(plain.stances[0])) <= 1
    legs = player.positions(player.times, list(made.map["legs"].values())).transpose(1, 2, 0, 3)
    left = legs[0, 0] - legs[2, 0]
    for (top, knee, ankle, _), sign in zip(legs, (1, -1, 1, -1), strict=True):
        assert (sign * (np.cross(knee - top, ankle - knee) * left).sum(1) > 0).all()
    usual = plain.pose(player.times).world()[0][:, plain.rig.anatomy.legs[0].toes]
    ours, theirs = (np.linalg.norm(np.diff(paw, axis=0), axis=1) for paw in (legs[0, 3], usual))
    assert ours.max() == pytest.approx(theirs.max(), rel=0.2)


@pytest.mark.parametrize(
    ("stride", "bones"), [("saved", 4), ("bound", 4), ("bound", 3), ("bound", 7)]
)
def test_a_rig_saved_mid_stride_stands_square(tmp_path, stride, bones):
    plan = trot(found(tmp_path, stride=stride, bones=bones, rolls=1))
    rig, skin = plan.rig, played_skin(exported(plan, tmp_path), [0.0])[0]
    assert gap(skin_of(rig), skin_of(rig) * (-1, 1, 1)) < 0.04 * rig.hip_height
    assert abs(skin - posed_skin(plan, [0.0])[0]).max() < 0.02 * rig.hip_height
    for leg in rig.anatomy.legs:
        assert abs(leg.sole[:, 1].min()) < 0.01 * rig.hip_height
        assert np.ptp(leg.sole[:, 1]) < 0.13 * rig.hip_height  # it lies flat
        assert abs(np.ptp(rig.skeleton.rest[[leg.upper, leg.toes], 2])) < 0.2 * rig.hip_height


@pytest.mark.parametrize("bones", [2, 3, 5, "upper lower foot", "upper toes", "upper tip"])
def test_soles_meet_the_ground_however_many_bones_a_leg_has(tmp_path, bones):
    plan = trot(found(tmp_path, bones=bones))
    rig, player = plan.rig, exported(plan, tmp_path)
    heights, rest = played_skin(player, player.times)[..., 1] / rig.hip_height, skin_of(rig)
    assert heights.min() > -0.015
    for leg, stances in zip(rig.anatomy.legs, plan.stances, strict=True):
        sole = leg.sole[leg.sole[:, 1] < 0.2 * rig.hip_height]  # that of a strut is all its skin
        paw = np.linalg.norm(rest - sole.mean(0), axis=1) < 0.15 * rig.hip_height
        down = ((stances[:, :1] <= player.times) & (player.times <= stances[:, 1:])).any(0)
        assert down.sum() > 10
        assert heights[down][:, paw].min(1).max() < 0.015


@pytest.mark.parametrize(
    ("build", "bones", "hind", "fore"),
    [
        *((build, 4, "upper lower foot toes", "upper lower foot toes") for build in BUILDS),
        ("dog", 7, "upper lower foot toes", "top upper lower foot toes"),
        ("horse", 6, "upper lower foot toes", "top upper lower foot toes"),
        ("dog", "top upper lower toes", "upper lower - toes", "top upper lower - toes"),
        ("horse", "upper lower foot", "upper lower foot -", "upper lower foot -"),
        ("dachshund", 2, "upper lower - -", "upper lower - -"),
    ],
)
def test_bones_are_cast_by_their_shape(tmp_path, build, bones, hind, fore):
    rig = fitted(tmp_path, build, bones=bones)
    assert [roles_of(rig, leg) for leg in range(4)] == [hind, fore] * 2


def test_a_single_middle_joint_bends_as_its_shape_or_its_place_says(tmp_path):
    def bends(*args, **quirks):
        return [leg.bend for leg in fitted(tmp_path, *args, **quirks).anatomy.legs[:2]]

    assert bends(bones=3) == bends(bones=3, straight=True) == [1, -1]
    assert bends(bones="upper foot toes")[0] == -1  # a hock
    assert bends("horse", bones="upper foot toes", straight=True)[1] == 1  # a horse's knee
    locked = ((0.86, 0), (0.56, 0.03), (0.18, 0), (0.06, 0))
    assert bends(bones=3, fore=locked)[1] == -1


def test_an_unevenly_scaled_thigh_is_evened_or_refused_by_name(tmp_path):
    def stretched(by):
        made = beast(tmp_path)
        return edited(made, lambda nodes, _: nodes[made.nodes["LH_upper"]].update(scale=[1, by, 1]))

    with pytest.raises(PurrformError, match=r"'LH_upper'.* not scaled equally"):
        load_rig(stretched(2))
    plan = trot(load_rig(stretched(1.1)))
    assert "'LH_upper'" in plan.rig.notes[0]
    assert abs(played_skin(exported(plan, tmp_path), [1.5]) - posed_skin(plan, [1.5])).max() < 1e-4


def test_rigid_parts_with_no_skin_are_animated(tmp_path):
    plan = trot(fitted(tmp_path, skins=0, rolls=1, floor=True))
    played = played_skin(exported(plan, tmp_path), [0.0, 1.5])
    assert abs(played - posed_skin(plan, [0.0, 1.5])).max() < 1e-4
    assert np.linalg.norm((played[1] - played[0]).mean(0)) > 0.5


def test_joints_placed_by_eye_do_not_bend_a_symmetrical_skin(tmp_path, plain):
    made = beast(tmp_path)

    def nudge(nodes, document):
        world, skin = read_tree(document), document.json["skins"][0]
        dice = np.random.default_rng(0)
        moved = {n: world.world[n] @ placed(at=dice.normal(0, 0.006, 3)) for n in skin["joints"]}
        for node, matrix in moved.items():
            parent = moved.get(world.parents[node], np.eye(4))
            nodes[node]["translation"] = (matrix - parent)[:3, 3].tolist()
        inverse = np.linalg.inv(list(moved.values())).swapaxes(1, 2)
        skin["inverseBindMatrices"] = document.add_accessor(inverse)

    rig = load_rig(edited(made, nudge), anatomy=made.map)
    assert np.ptp(skin_of(rig) - skin_of(plain.rig), axis=0).max() < 1e-5
    assert not rig.notes


def test_a_model_saved_rearing_keeps_its_own_up_for_clips(tmp_path, plain):
    made = beast(tmp_path)
    rear = Rotation.from_euler("x", -45, degrees=True).as_quat().tolist()

    def pose(nodes, _):
        for name in ("spine0", "LF_upper"):
            nodes[made.nodes[name]]["rotation"] = rear

    rig = load_rig(edited(made, pose), anatomy=made.map)
    assert rig.binding.up == pytest.approx([0, 1, 0])
    assert np.ptp(skin_of(rig) - skin_of(plain.rig), axis=0).max() < 1e-5


def test_a_model_saved_with_its_paws_crossed_in_a_gallop_faces_forward(tmp_path, plain):
    made = beast(tmp_path)

    def pose(nodes, _):
        for leg, degrees in {"LH": -60, "RH": -60, "LF": 60, "RF": 60}.items():
            swing = Rotation.from_euler("x", degrees, degrees=True)
            nodes[made.nodes[f"{leg}_upper"]]["rotation"] = swing.as_quat().tolist()

    rig = load_rig(edited(made, pose), anatomy=made.map | {"up": "+Y", "forward": "+Z"})
    assert rig.binding.up == pytest.approx([0, 1, 0])
    assert np.ptp(skin_of(rig) - skin_of(plain.rig), axis=0).max() < 1e-5


def test_a_morph_target_that_is_on_by_default_shapes_the_soles(tmp_path):
    def thicken_the_pads(nodes, document):
        primitive = document.json["meshes"][0]["primitives"][0]
        points = document.accessor(primitive["attributes"]["POSITION"])
        down = document.add_accessor((points[:, 1:2] < 0.01) * np.array([0, -0.04, 0]), bounds=True)
        primitive["targets"] = [{"POSITION": down}]
        document.json["meshes"][0]["weights"] = [0.5]

    assert load_rig(edited(beast(tmp_path), thicken_the_pads)).hip_height == pytest.approx(
        0.52, abs=0.003
    )


@pytest.mark.parametrize(
    ("unit", "hip", "note"),
    [
        (1, 0.5, None),
        (100, 0.5, "centimetres"),
        (1000, 0.5, "millimetres"),
        (0.01, 0.5, "scaled by 100"),
    ],
)
def test_a_plausible_size_is_kept_and_another_is_guessed(tmp_path, unit, hip, note):
    rig = fitted(tmp_path, unit=unit)
    assert rig.hip_height == pytest.approx(hip, rel=0.01)
    assert rig.binding.units_per_metre * hip == pytest.approx(0.5 * unit)
    assert [note in each for each in rig.notes] == [True] * bool(note)


def test_the_barest_rig_exports_and_can_be_loaded_again(tmp_path):
    bare = {"bones": 2, "spine": 1, "neck": 0, "head": False, "tail": 1, "root": False}
    made = beast(tmp_path, **bare, animated=True, parent=placed((-90, 0, 0), 100))
    rig = load_rig(made.path, anatomy=made.map | {"up": [0, 0, -1]})
    assert not rig.anatomy.has_head
    plan = trot(rig)
    player, before = exported(plan, tmp_path), read_gltf(made.path).json
    assert not validator_complaints(tmp_path / "out.glb")
    assert player.json["animations"][1:] == before["animations"]
    assert player.json["nodes"][: len(before["nodes"])] == before["nodes"]

    again = load_rig(tmp_path / "out.glb")
    assert map_of(again)["up"] == pytest.approx([0, 1, 0])
    assert abs(skin_of(again) - skin_of(rig)).max() < 1e-5

    write(plan, tmp_path / "out.bvh", fps=10)
    read, posed = read_bvh(tmp_path / "out.bvh").positions, plan.pose(player.times).world()[0]
    for joint, name in enumerate(rig.skeleton.names):
        assert abs(read[name] / 100 - posed[:, joint]).max() < 1e-3
