import json
import os
import re
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest
from beasts import beast
from games import LEGS, Game
from readers import Player, three_positions, validator_complaints
from scipy.spatial.transform import Rotation

import purrform
from purrform import PurrformError, TakeLoop, load_rig, write_clips
from purrform.export.game_clips import transitions
from purrform.export.game_clips.catalogue import clip_names
from purrform.export.game_clips.loops import steady_stride
from purrform.formats.gltf.document import NodeTrack
from purrform.formats.gltf.reader import read_gltf
from purrform.formats.gltf.writer import write_document
from purrform.locomotion.style import Style
from purrform.species.catalogue import species_for

GAITS = [f"{name}-loop" for name in ("walk", "trot", "gallop", "sneak", "pace", "canter")]
SIDE_GAITS = "(sneak|pace|canter)-(lean|to)|to-(sneak|pace|canter)"  # checked once, on the cat
POSTURES = ("sit", "lie", "sleep")
TURNS = [f"{gait}turn-{side}" for gait in ("", "walk-", "trot-") for side in ("left", "right")]


def odd_dog(folder):
    """In centimetres, lying on its face and turned, with loose paws and animations of its own."""
    parent = np.eye(4)
    parent[:3, :3] = Rotation.from_euler("xy", (90, 90), degrees=True).as_matrix()
    made = beast(folder, loose=["paws"], poles=True, rolls=1, unit=100, parent=parent)
    document = read_gltf(made.path)
    swell = NodeTrack(made.nodes["head"], "scale", np.array([(1.0, 1, 1), (2, 2, 2)]))
    point = NodeTrack(made.nodes["LF_pole"], "translation", np.eye(3)[:2])
    for name, track in (("sit", swell), ("walk", point)):
        document.add_animation(name, np.arange(2.0), [track])
    write_document(document, made.path)
    return load_rig(made.path, anatomy=made.map)


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """Gives an animal's rig, its clips and their notes."""
    folder, kept = tmp_path_factory.mktemp("clips"), {}
    rigs = {"cat": load_rig(), "dog": odd_dog(folder)}

    def make(animal, in_place=False):
        if (animal, in_place) not in kept:
            path = folder / f"{animal}-{in_place}.glb"
            names = clip_names(rigs[animal])
            few = [name for name in names if not re.search(SIDE_GAITS, name)]
            if animal == "cat":  # the dog has the further actions in place
                few = few[: few.index("sleep-get-up") + 1] if in_place else None
            notes = write_clips(rigs[animal], path, in_place=in_place, only=few)
            kept[animal, in_place] = rigs[animal], Game(path), notes
        return kept[animal, in_place]

    return make


each_animal = pytest.mark.parametrize("animal", ["cat", "dog"])
each_file = pytest.mark.parametrize("which", [("cat", False), ("dog", False), ("dog", True)])


def test_the_set_has_what_a_game_needs_and_gaits_rise_in_speed(made):
    clips = made("cat")[1].clips
    parts = [f"{jump}-{part}" for jump in ("jump", "hop") for part in ("start", "air", "land")]
    rests = [name + part for name in POSTURES for part in ("", "-hold-loop", "-get-up")]
    others = ["idle-loop", "fall-loop", "back-loop", "turn-around", "trot-to-canter"]
    others += [gait + end for gait in ("", "trot-", "run-") for end in ("start", "stop")]
    assert tuple(clips) == clip_names(made("cat")[0])
    assert set(clips) >= {*GAITS, *TURNS, *parts, *rests, *others}
    order = ("idle", "sneak", "walk", "pace", "trot", "canter", "gallop")
    assert (np.diff([clips[f"{name}-loop"]["speed"] for name in order]) > 0.2).all()
    assert all(clip["loop"] == name.endswith("-loop") for name, clip in clips.items())
    assert clips["jump-air"]["rise"] > 0.1


@each_file
def test_a_loop_of_n_frames_has_one_more_key_and_ends_as_it_began(made, which):
    _, game, _ = made(*which)
    for name, clip in game.clips.items():
        player = game.players[name]
        np.testing.assert_allclose(player.times, np.arange(clip["frames"] + 1) / 60, atol=1e-6)
        assert clip["frames"] % 2 == 0  # whole frames at the 30 a second that engines resample to
        for (node, path), keys in player.tracks.items():
            assert len(keys) == clip["frames"] + 1
            if path == "rotation":
                assert ((keys[1:] * keys[:-1]).sum(axis=1) > 0).all()
            carried = ("translation", "rotation") if "-lean-" in name else ("translation",)
            travels = node == game.facts["root_node"] and path in carried and not which[1]
            if clip["loop"] and not travels:
                np.testing.assert_array_equal(keys[-1], keys[0], f"{name} {node} {path}")


@each_file
def test_clips_meet_in_pose_and_in_velocity(made, which):
    _, game, _ = made(*which)
    joins = {(name, clip["leads_to"]) for name, clip in game.clips.items()}
    joins |= {(clip["follows"], name) for name, clip in game.clips.items()}
    assert {("start", "walk-loop"), ("walk-loop", "stop"), ("jump-air", "jump-land")} <= joins
    for first, second in joins:
        gap, jolt = game.join(first, second)
        assert gap < 1e-3, (first, second)
        # Leaving the ground is the sharpest moment of a jump, wherever it is cut.
        assert jolt < (2.5 if second.endswith("-air") else 1.4), (first, second)


@each_animal
def test_a_quarter_turn_played_four_times_ends_where_it_began(made, animal):
    _, game, _ = made(animal)
    for name in TURNS:
        root = game.played(name)[0][:, game.facts["root_node"]]
        step = root[-1] @ np.linalg.inv(root[0])
        np.testing.assert_allclose(
            np.linalg.matrix_power(step, 4), np.eye(4), atol=1e-4 * game.facts["hip_height"]
        )
        quarter = 90 if name.endswith("left") else -90
        turn = Rotation.from_matrix(step[:3, :3]).as_rotvec(degrees=True)
        np.testing.assert_allclose(turn, quarter * np.array(game.facts["up"]), atol=1e-3)
        assert game.clips[name]["turn"] == quarter


@pytest.mark.parametrize("which", [("cat", False), ("cat", True), ("dog", True)])
def test_paws_do_not_slide_at_the_declared_speed(made, which):
    _, game, _ = made(*which)
    soles = game.find_soles()
    for name in game.clips:
        slide, hover = game.footing(name, soles)
        assert slide < 0.02, name
        assert hover < 0.03, name


@each_animal
def test_a_turn_on_the_spot_starts_and_ends_square_so_no_paw_is_dragged(made, animal):
    _, game, _ = made(animal)
    soles = game.find_soles()
    assert max(game.footing(name, soles)[0] for name in ("turn-left", "turn-right")) < 0.005


def test_a_jump_ends_with_the_same_paws_in_the_air_as_the_trot_that_follows(tmp_path):
    short = beast(tmp_path, "dachshund")  # its diagonals take a stride longer to pair up again
    rig, speed = (
        load_rig(short.path, anatomy=short.map),
        species_for("cat").gaits["trot"].loop_speed,
    )
    jump, trot = (
        transitions.running_jump(rig, "trot", speed)[0],
        steady_stride(rig, "trot", speed, Style()),
    )
    ends = [reel.aloft(reel.end + np.array([-0.02, 0.2])) for reel in (jump, trot)]
    np.testing.assert_array_equal(*ends)


def test_paws_do_slide_at_another_speed(made):
    game = Game(made("dog", True)[1].path)
    game.clips["walk-loop"]["velocity"] = np.multiply(game.clips["walk-loop"]["velocity"], 1.05)
    assert game.footing("walk-loop", game.find_soles())[0] > 0.02


def test_in_place_the_root_is_still_and_otherwise_it_only_travels_and_turns(made):
    moving, held = made("dog")[1], made("dog", True)[1]
    node, up = moving.facts["root_node"], np.array(moving.facts["up"])
    for name, clip in moving.clips.items():
        assert np.ptp(held.played(name)[0][:, node], axis=0).max() < 1e-6
        root = moving.played(name)[0][:, node]
        travel = root[:, :3, 3] - root[0, :3, 3]
        np.testing.assert_allclose(travel @ up, 0, atol=1e-3)
        np.testing.assert_allclose(travel[-1], clip["travel"], atol=1e-3)
        np.testing.assert_allclose(root[:, :3, :3] @ np.linalg.solve(root[0, :3, :3], up) @ up, 1)
        np.testing.assert_allclose(held.joints(name), moving.joints(name), atol=5e-3)


@each_animal
def test_gait_loops_begin_as_the_left_hind_paw_lands(made, animal):
    _, game, _ = made(animal)
    soles = game.find_soles()
    for name in GAITS:
        footfalls = game.clips[name]["footfalls"]
        assert footfalls["LH"] == [0]
        for leg, sole in zip(LEGS, soles, strict=True):
            (landing,) = footfalls[leg]
            heights = game.sole(name, sole)[:-1, :, 1].min(axis=1)
            key = int(np.ceil(60 * landing))
            before, after = heights.take([key - len(heights) // 6, key + 1], mode="wrap")
            assert after < 0.02 < before, (name, leg)


@each_animal
def test_every_clip_keys_all_that_any_animation_moves(made, animal):
    _, game, _ = made(animal)
    targets = [
        {(each["target"]["node"], each["target"]["path"]) for each in animation["channels"]}
        for animation in game.document.json["animations"]
    ]
    assert all(own == set.union(*targets) for own in targets[: len(game.clips)])


def test_the_model_keeps_its_units_nodes_and_animations(made):
    rig, game, notes = made("dog")
    before, after = rig.source.model.json, game.document.json
    for kind in ("nodes", "scenes", "meshes", "materials"):
        assert after[kind] == before[kind]
    assert after["animations"][len(game.clips) :] == before["animations"]
    assert [each["name"] for each in after["animations"]] == [*game.clips, "walk", "sit"]
    assert game.facts["units_per_metre"] == 100
    walk = game.clips["walk-loop"]
    assert walk["speed"] == pytest.approx(100 * walk["metres_per_second"], rel=1e-5)
    assert game.clips["sit-2"]["leads_to"] == "sit-hold-loop"
    assert ["sit is sit-2" in note or "Godot" in note for note in notes].count(True) == 2


@each_animal
def test_clips_pass_the_validator(made, animal):
    assert validator_complaints(made(animal)[1].path) == []


@each_animal
def test_three_js_puts_joints_in_the_same_places(made, animal, tmp_path):
    rig, game, _ = made(animal)
    take = purrform.plan(purrform.Take(rig).with_path(purrform.read_curve("sample:jump")))
    purrform.write(take, tmp_path / "take.glb", span=(1, 3))
    nodes = [node for node in rig.binding.nodes if node is not None]
    some = ("gallop-loop", "turn-left", "jump-air", "sleep")
    for path, players, unit in (
        (game.path, {name: game.players[name] for name in some}, game.facts["hip_height"]),
        (tmp_path / "take.glb", {"take": Player(tmp_path / "take.glb")}, rig.hip_height),
    ):
        times = {name: np.array([0.37, 1]) * each.times[-1] for name, each in players.items()}
        for name, points in three_positions(path, times).items():
            expected = players[name].positions(times[name], nodes)
            np.testing.assert_allclose(points[:, nodes], expected, atol=1e-4 * unit)


@pytest.fixture(scope="module")
def stride():
    take = purrform.Take().with_path(purrform.read_curve("sample:stroll"))
    return {"loops": [TakeLoop(take, 2, 3)], "standard": False}


def test_faults_of_common_exporters_are_mended(tmp_path, stride):
    dog = beast(tmp_path, animated=True, root=False)
    document = read_gltf(dog.path)
    document.json["skins"][0]["skeleton"] = dog.nodes["head"]
    keys = document.json["animations"][0]["samplers"][0]["output"]
    document.item("bufferViews", document.item("accessors", keys)["bufferView"])["byteStride"] = 16
    write_document(document, dog.path)
    assert len(validator_complaints(dog.path)) == 2
    notes = write_clips(load_rig(dog.path, anatomy=dog.map), tmp_path / "a.glb", **stride)
    assert validator_complaints(tmp_path / "a.glb") == []
    assert (read_gltf(tmp_path / "a.glb").accessor(keys) == document.accessor(keys)).all()
    assert any("no root bone" in note for note in notes)


@pytest.mark.parametrize("name", ["a.glb", "a.json"])
def test_a_failure_leaves_both_files_as_they_were(tmp_path, monkeypatch, stride, name):
    write_clips(None, tmp_path / "a.glb", **stride)
    before, real = {path: path.read_bytes() for path in tmp_path.iterdir()}, Path.replace

    def full(path, target):
        if path.parts[-2:] == ("new", name):
            raise OSError(28, "No space left on device")
        return real(path, target)

    monkeypatch.setattr(Path, "replace", full)
    with pytest.raises(PurrformError, match="No space"):
        write_clips(None, tmp_path / "a.glb", in_place=True, **stride)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("name", ["a.glb", "a.json"])
def test_clips_that_were_changed_since_are_kept_and_named(tmp_path, stride, name):
    write_clips(None, tmp_path / "a.glb", **stride)
    with (tmp_path / name).open("ab") as file:
        file.write(b"    ")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(PurrformError, match=f"changes made to .*{name} since"):
        write_clips(None, tmp_path / "a.glb", in_place=True, **stride)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
    (tmp_path / "a.glb").unlink()
    (tmp_path / "a.json").unlink()
    write_clips(None, tmp_path / "a.glb", **stride)


def test_clips_listed_without_digests_are_replaced_only_if_written_together(tmp_path, stride):
    for age, outcome in ((0, nullcontext()), (60, pytest.raises(PurrformError, match="changes"))):
        write_clips(None, tmp_path / "a.glb", **stride)
        listing = tmp_path / "a.json"
        listing.write_text(re.sub(r' "digests": .*?},', "", listing.read_text()))
        os.utime(listing, (0, (tmp_path / "a.glb").stat().st_mtime + age))
        with outcome:
            write_clips(None, tmp_path / "a.glb", in_place=True, **stride)
        assert json.loads(listing.read_text())["in_place"] is (age == 0)


def test_only_an_earlier_list_of_clips_is_replaced(tmp_path, stride):
    (tmp_path / "wolf.json").write_text('{"spine": [1, 2]}')
    with pytest.raises(PurrformError, match=r"wolf\.json, which Purrform did not write"):
        write_clips(None, tmp_path / "wolf.glb", **stride)
    assert [path.name for path in tmp_path.iterdir()] == ["wolf.json"]
    for in_place in (False, True):
        write_clips(None, tmp_path / "a.glb", in_place=in_place, **stride)
        assert json.loads((tmp_path / "a.json").read_text())["in_place"] is in_place
