"""The clips that a stick drives, read from the skinned file: blends, leans and quick moves."""

import numpy as np
import pytest
from beasts import beast
from games import Game
from scipy.sparse.csgraph import connected_components

from purrform import load_rig, write_clips
from purrform.export.game_clips.catalogue import clip_names
from purrform.export.game_clips.loops import steady_stride

MAIN = ("walk", "trot", "gallop")
LEANS = [f"{gait}-lean-{side}-loop" for gait in MAIN for side in ("left", "right")]
LOOPS = ["idle-loop", *(f"{gait}-loop" for gait in MAIN), *LEANS]
CHANGES = ["walk-to-trot", "trot-to-walk", "trot-to-gallop", "gallop-to-trot"]
QUICK = ["start", "stop", "run-start", "run-stop", "turn-left", "turn-right", "turn-around"]


@pytest.fixture(scope="module")
def wolf(tmp_path_factory):
    """A big dog's rig, and its clips with root motion."""
    folder = tmp_path_factory.mktemp("wolf")
    made = beast(folder, loose=["paws"], rolls=2)
    rig = load_rig(made.path, anatomy=made.map, preset="dog", height=0.8)
    write_clips(rig, folder / "a.glb", only=[*LOOPS, *CHANGES, *QUICK, "back-loop"])
    return rig, Game(folder / "a.glb")


def mixed_footing(game, soles, first, second):
    name = game.mix(first, second)
    sink = -min(game.sole(name, sole)[..., 1].min() for sole in soles)
    assert all(game.clips[name]["contacts"].values()), name
    return game.footing(name, soles)[0], sink


@pytest.mark.parametrize("animal", ["wolf", "cat in place", "tortoise in place"])
def test_loops_that_are_listed_as_blending_keep_their_footing(wolf, tmp_path, animal):
    path = wolf[1].path
    if animal != "wolf":
        rig, path = load_rig(preset=animal.split()[0]), tmp_path / "a.glb"
        write_clips(rig, path, in_place=True, only=LOOPS if "cat" in animal else LOOPS[:4])
    game = Game(path)
    pairs = {(name, other) for name, clip in game.clips.items() for other in clip["blends_with"]}
    assert pairs == {pair[::-1] for pair in pairs}
    if "tortoise" in animal:  # it walks in all three
        assert ("walk-loop", "gallop-loop") in pairs
    else:
        assert {(lean, lean.split("-")[0] + "-loop") for lean in LEANS} <= pairs
    if "cat" in animal:
        assert ("walk-loop", "trot-loop") not in pairs
        assert mixed_footing(game, game.find_soles(), "walk-loop", "trot-loop")[0] > 0.05
    soles = game.find_soles()
    for first, second in (pair for pair in pairs if pair[0] < pair[1]):
        slide, sink = mixed_footing(game, soles, first, second)
        assert slide < 0.05, (first, second)
        assert sink < 0.04, (first, second)


def test_gaits_that_land_at_other_times_are_joined_by_clips_instead(wolf):
    game = Game(wolf[1].path)
    clips, names = game.clips, list(game.clips)
    links = [[clips[a]["leads_to"] == b or clips[b]["follows"] == a for b in names] for a in names]
    groups = dict(
        zip(names, connected_components(np.array(links), connection="strong")[1], strict=True)
    )
    assert {groups[name] for name in (*LOOPS[:4], *CHANGES, *QUICK)} == {groups["idle-loop"]}
    assert "gallop-loop" not in clips["trot-loop"]["blends_with"]
    assert not all(game.clips[game.mix("trot-loop", "gallop-loop")]["contacts"].values())


def test_a_wolf_turns_and_stops_promptly_in_few_steps_and_without_sliding(wolf):
    game = wolf[1]
    soles, clips = game.find_soles(), game.clips
    for name, seconds in (("turn-left", 1.2), ("turn-right", 1.2), ("stop", 1.0), ("start", 1.2)):
        assert clips[name]["duration"] < seconds, name
        assert sum(map(len, clips[name]["footfalls"].values())) <= 6, name
    for name in ("start", "run-start"):
        assert min(contacts[0][1] for contacts in clips[name]["contacts"].values()) < 0.1
    for name in (*QUICK, *CHANGES, "back-loop"):
        assert game.footing(name, soles)[0] < 0.02, name
    assert (clips["turn-around"]["turn"], clips["turn-around"]["travel"]) == (180, [0, 0, 0])
    assert np.dot(clips["back-loop"]["velocity"], game.facts["forward"]) < -0.1


def turned(rig, game, name, joint, start):
    """How a joint has turned at each key since a clip began, in the animal's axes."""
    node, axes = rig.binding.nodes[joint], game.axes * game.facts["hip_height"]
    first = game.played(start)[0][0, node, :3, :3]
    return axes @ game.played(name)[0][:, node, :3, :3] @ np.linalg.inv(first) @ axes.T


def yaw(turns):
    return np.degrees(np.arctan2(turns[:, 0, 2], turns[:, 2, 2]))


def test_the_head_leads_a_turn_and_the_hips_come_last(wolf):
    rig, game = wolf
    joints = rig.anatomy.head, rig.anatomy.spine[-1], rig.anatomy.spine[0]
    for name, side in (("turn-left", 1), ("turn-right", -1)):
        halfway = [(side * yaw(turned(rig, game, name, j, name)) > 45).argmax() for j in joints]
        assert (np.diff(halfway) >= 4).all()


def test_a_leaning_loop_keeps_step_and_leans_and_bends_into_its_curve(wolf):
    rig, game = wolf
    for name in LEANS:
        straight, side = name.split("-")[0] + "-loop", 1 if "left" in name else -1
        lean, loop = game.clips[name], game.clips[straight]
        assert lean["duration"] == loop["duration"]
        assert lean["speed"] == pytest.approx(loop["speed"], rel=0.01)
        assert side * lean["turn"] / lean["duration"] > 20
        pelvis, chest = (
            turned(rig, game, name, rig.anatomy.spine[end], "idle-loop")[:-1] for end in (0, -1)
        )
        assert side * (yaw(chest) - yaw(pelvis)).mean() > 8, name
        assert -side * chest[:, 1, 0].mean() > (0.2 if "gallop" in name else 0.05), name


def test_naming_the_clips_plans_nothing_and_one_clip_plans_only_its_own_loop(tmp_path, monkeypatch):
    planned = []

    def counted(rig, gait, *more):
        planned.append(gait)
        return steady_stride(rig, gait, *more)

    monkeypatch.setattr("purrform.export.game_clips.catalogue.steady_stride", counted)
    names = clip_names(load_rig())
    assert (len(set(names)), planned) == (len(names), [])
    write_clips(None, tmp_path / "a.glb", only=["trot-stop", "trot-start"])
    assert (planned, list(Game(tmp_path / "a.glb").clips)) == (
        ["trot"],
        ["trot-start", "trot-stop"],
    )
