import re

import numpy as np
import pytest
from readers import Player, read_bvh, validator_complaints
from rigs import edited_cat, rerolled_cat
from scipy.spatial.transform import Rotation

from purrform import write
from purrform.body.loader import load_rig
from purrform.formats.gltf.nodes import decompose, local_matrix, set_trs
from purrform.geometry import quaternions
from purrform.playback.plan import Plan, plan, pose_once
from purrform.rig.skeleton import Motion
from purrform.stage.stage import Stage
from purrform.take.document import Take
from purrform.wand.curve_file import curve_from_points


class StandIn(Plan):
    """A plan that goes nowhere, whose poses a test makes up."""

    def __init__(self, rig, duration):
        vars(self).update(rig=rig, duration=duration, stage=Stage(), notes=())

    def track(self, times):
        return np.zeros((len(times), 3)), np.zeros(len(times))


@pytest.fixture(autouse=True)
def _stand_ins_have_no_rows_to_keep(monkeypatch):
    def pose(plan, times):
        return plan.pose(times) if isinstance(plan, StandIn) else pose_once(plan, times)

    monkeypatch.setattr("purrform.export.keys.pose_once", pose)


class Contortion(StandIn):
    """A plan that turns every joint far about an axis of its own, and shifts every seventh."""

    def __init__(self, rig, duration=1.0):
        super().__init__(rig, duration)

    def pose(self, times):
        random, joints = np.random.default_rng(1), len(self.rig.skeleton.names)
        turns = times[:, None, None] * random.normal(0, 2, (joints, 3))
        shifts = times[:, None, None] * random.normal(0, 0.05, (joints, 3))
        shifts[:, np.arange(joints) % 7 > 0] = 0
        rotations = Rotation.from_rotvec(turns.reshape(-1, 3)).as_quat().reshape(-1, joints, 4)
        return Motion(self.rig.skeleton, times, rotations.astype("f4"), shifts.astype("f4"))


class TurnedHead(StandIn):
    def __init__(self, rig, degrees):
        super().__init__(rig, 0.1)
        self.degrees = degrees

    def pose(self, times):
        shape = (len(times), len(self.rig.skeleton.names))
        rotations = np.tile(quaternions.IDENTITY, (*shape, 1))
        turn = Rotation.from_euler("xyz", self.degrees, degrees=True)
        rotations[:, self.rig.anatomy.head] = turn.as_quat()
        return Motion(self.rig.skeleton, times, rotations, np.zeros((*shape, 3)))


def under_odd_parents(json, anatomy):
    """Tiny, turned and moved, with a plain node between two joints and matrices for transforms."""
    nodes, scene = json["nodes"], json["scenes"][0]["nodes"]
    neck = nodes[anatomy["neck"][-1]]
    nodes.append({"children": neck["children"], "rotation": [0, 0, 0.28, 0.96]})
    neck["children"] = [len(nodes) - 1]
    for child in (nodes[index] for index in nodes[-1]["children"]):
        set_trs(child, *decompose(np.linalg.inv(local_matrix(nodes[-1])) @ local_matrix(child)))
    turned = {"rotation": [0, 0.6, 0, 0.8], "scale": [0.01] * 3, "translation": [1, 2, 3]}
    nodes.append({"children": [anatomy["root"]], **turned})
    scene[scene.index(anatomy["root"])] = len(nodes) - 1
    for node in nodes:
        matrix = local_matrix(node)
        if not np.allclose(matrix, np.eye(4)):
            for key in ("translation", "rotation", "scale"):
                node.pop(key, None)
            node["matrix"] = matrix.T.ravel().tolist()


@pytest.fixture(scope="module", params=["cat", "rerolled", "resized", "odd parents"])
def rig(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("rig")
    return {
        "cat": load_rig,
        "rerolled": lambda: load_rig(rerolled_cat(folder)),
        "resized": lambda: load_rig(rerolled_cat(folder, seed=1), height=0.4),
        "odd parents": lambda: load_rig(edited_cat(folder, under_odd_parents), height=0.3),
    }[request.param]()


def straight(speed, seconds, rig=None):
    times = np.linspace(0, seconds, 60 * seconds + 1)
    distance = speed * (times - 1 + np.exp(-times))
    curve = curve_from_points(times, np.c_[0 * times, distance])
    return plan(Take(rig=rig or load_rig()).with_path(curve))


def assert_bvh_matches_glb(planned, folder):
    write(planned, folder / "a.glb", fps=10)
    write(planned, folder / "a.bvh", fps=10)
    player, bvh = Player(folder / "a.glb"), read_bvh(folder / "a.bvh")
    expected = player.positions(player.times, planned.rig.binding.nodes)
    found = np.stack([bvh.positions[name] for name in planned.rig.skeleton.names], axis=1)
    assert bvh.frame_time == pytest.approx(0.1)
    np.testing.assert_allclose(found / 100, expected, atol=1e-4)


def test_the_glb_moves_joints_and_skin_as_the_motion_does(rig, tmp_path):
    write(Contortion(rig), tmp_path / "a.glb", fps=5)
    player = Player(tmp_path / "a.glb")
    positions, turns = Contortion(rig).pose(player.times).world()
    joints = player.positions(player.times, rig.binding.nodes)
    np.testing.assert_allclose(joints, positions, atol=1e-5)
    part, some = rig.parts[0], slice(None, None, 37)
    arms = part.positions[some, None] - rig.skeleton.rest[part.joints[some]]
    moved = positions[:, part.joints[some]] + quaternions.rotate(turns[:, part.joints[some]], arms)
    skin = (part.weights[some, :, None] * moved).sum(2)
    np.testing.assert_allclose(player.vertices(player.times, some), skin, atol=1e-4)


def test_the_validator_has_no_errors_or_warnings(rig, tmp_path):
    write(straight(1.5, 2, rig), tmp_path / "a.glb")
    assert validator_complaints(tmp_path / "a.glb") == []


def test_bvh_gives_the_glbs_joint_positions_whatever_the_bone_rolls(rig, tmp_path):
    assert_bvh_matches_glb(Contortion(rig), tmp_path)
    assert_bvh_matches_glb(straight(1.5, 2, rig), tmp_path)


@pytest.mark.parametrize("degrees", [(40, 50, 60), (20, 0, 90), (0, 0, -90), (90, 90, 0)])
def test_bvh_keeps_a_head_turned_about_three_axes(degrees, tmp_path):
    assert_bvh_matches_glb(TurnedHead(load_rig(), degrees), tmp_path)


def test_bvh_position_channels_sit_on_zero_offsets_and_leaves_have_length(tmp_path):
    write(Contortion(load_rig()), tmp_path / "a.bvh")
    text = (tmp_path / "a.bvh").read_text()
    assert set(re.findall(r"OFFSET (.*)\s+CHANNELS 6", text)) == {"0.0000 0.0000 0.0000"}
    tips = np.loadtxt(re.findall(r"End Site\s+{\s+OFFSET (.*)", text))
    assert np.linalg.norm(tips, axis=1).min() > 0.1


def test_bvh_names_are_single_distinct_words(tmp_path):
    def rename(json, _):
        for node in json["nodes"]:
            node["name"] = "left {toe}\n"

    rig = load_rig(edited_cat(tmp_path, rename))
    write(TurnedHead(rig, (0, 0, 0)), tmp_path / "a.bvh")
    assert len(read_bvh(tmp_path / "a.bvh").positions) == len(rig.skeleton.names)


def test_a_trimmed_take_starts_at_time_zero(tmp_path):
    planned = straight(0.6, 3)
    write(planned, tmp_path / "a.glb", span=(1.0, 2.0))
    player = Player(tmp_path / "a.glb")
    np.testing.assert_array_equal(player.times, (np.arange(61) / 60).astype("f4"))
    joints = player.positions(player.times, planned.rig.binding.nodes)
    np.testing.assert_allclose(joints, planned.pose(1 + np.arange(61) / 60).world()[0], atol=1e-5)


@pytest.mark.parametrize(("duration", "keys"), [(0.001, 2), (1.0, 61), (1.001, 62), (100.0, 6001)])
def test_keys_cover_the_whole_duration(duration, keys, tmp_path):
    planned = Contortion(load_rig(), duration)
    write(planned, tmp_path / "a.glb")
    player = Player(tmp_path / "a.glb")
    assert len(player.times) == keys
    last = player.positions(player.times[-1:], planned.rig.binding.nodes)
    np.testing.assert_allclose(last, planned.pose(player.times[-1:]).world()[0], atol=1e-3)


def test_two_full_circles_never_flip_a_key(tmp_path):
    times = np.linspace(0, 12, 400)
    angles = 4 * np.pi * times / 12
    curve = curve_from_points(times, np.c_[np.cos(angles), np.sin(angles)])
    planned = plan(Take(rig=load_rig()).with_path(curve))
    write(planned, tmp_path / "a.glb")
    write(planned, tmp_path / "a.bvh")
    for (_, path), keys in Player(tmp_path / "a.glb").tracks.items():
        assert path != "rotation" or (keys[1:] * keys[:-1]).sum(1).min() >= 0
    table = np.loadtxt((tmp_path / "a.bvh").read_text().split("Frame Time:")[1].splitlines()[1:])
    assert abs(np.diff(table, axis=0)).max() < 180
    assert np.ptp(table[:, 3]) > 650  # the root's yaw keeps counting


def test_paws_stay_planted_between_the_keys_of_a_gallop(tmp_path):
    planned = straight(4.0, 6)
    write(planned, tmp_path / "a.glb", fps=60)
    player, rig = Player(tmp_path / "a.glb"), planned.rig
    skin, rest = rig.parts[0].positions, rig.skeleton.rest
    middle = rest[[rig.anatomy.spine[0], rig.anatomy.spine[-1]], 2].mean()
    back = skin[abs(skin[:, 2] - middle) < 0.1 * rig.hip_height, 1].max()
    gallop = max((g for g in planned.gaits if g.name == "gallop"), key=lambda g: g.end - g.start)
    for leg, stances in zip(rig.anatomy.legs, planned.stances, strict=True):
        inside = stances[(stances[:, 0] > gallop.start) & (stances[:, 1] < gallop.end)]
        assert len(inside) > 5
        times = np.linspace(*inside.T, 25).ravel()
        read = player.positions(times, rig.binding.nodes[leg.toes])
        posed = planned.pose(times).world()[0][:, leg.toes]
        assert np.linalg.norm(read - posed, axis=1).max() < 0.03 * back


def test_only_joints_that_shift_get_translations_and_the_skin_names_the_root(tmp_path):
    rig = load_rig()
    write(Contortion(rig), tmp_path / "a.glb")
    player = Player(tmp_path / "a.glb")
    shifted = {node for node, path in player.tracks if path == "translation"}
    assert shifted == set(rig.binding.nodes[::7])
    assert player.json["skins"][0]["skeleton"] == rig.binding.nodes[0]


def test_an_export_can_be_a_rig_again_and_keeps_its_animation(tmp_path):
    write(Contortion(load_rig()), tmp_path / "a.glb")
    write(TurnedHead(load_rig(tmp_path / "a.glb"), (0, 30, 0)), tmp_path / "b.glb")
    assert [a["name"] for a in Player(tmp_path / "b.glb").json["animations"]] == ["take_2", "take"]
    assert "animations" not in load_rig().binding.document.json
