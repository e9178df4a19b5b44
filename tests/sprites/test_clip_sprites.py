import json
from itertools import pairwise

import numpy as np
import pytest
from PIL import Image

from purrform import PurrformError, load_rig, make_sprites, write_clips, write_sprites
from purrform.sprites.from_rig.cartoon import CartoonModel
from purrform.sprites.from_rig.views import views_for

NAMES = ("pounce", "walk-loop", "turn-left", "sit", "sit-hold-loop", "idle-loop")


@pytest.fixture(scope="module")
def cat():
    return load_rig()


@pytest.fixture(scope="module")
def compass(cat):
    return make_sprites(rig=cat, clips=NAMES, cell=32, frames=3, directions=4, pitch=30)


def solid(sprites, name, frame):
    return np.asarray(sprites.images[sprites.loops[name].frames[frame]])[..., 3] > 128


def test_times_speeds_and_events_are_those_of_the_game_clips(cat, tmp_path):
    names = ["pounce", "gallop-loop"]
    write_clips(CartoonModel(cat).rig, tmp_path / "clips.glb", only=names)  # its head is larger
    truth = json.loads((tmp_path / "clips.json").read_text())["clips"]
    write_sprites(make_sprites(rig=cat, clips=["pounce", "gallop"], cell=32), tmp_path / "out")
    meta = json.loads((tmp_path / "out/pixi.json").read_text())["meta"]
    pounce, gallop = (meta["clips"][name] for name in names)
    for name, own in meta["clips"].items():
        assert own["loop"] == truth[name]["loop"]
        assert own["duration"] == pytest.approx(truth[name]["duration"], abs=1 / 30)
        assert meta["fps"][name] * own["duration"] == pytest.approx(len(own["moves"]), abs=0.01)
    assert (len(gallop["moves"]), meta["fps"]["pounce"]) == (8, pytest.approx(15, abs=1))
    pixels = [
        np.sum(meta["clips"][name]["moves"]) / np.linalg.norm(truth[name]["travel"])
        for name in names
    ]
    assert pixels[0] == pytest.approx(pixels[1], rel=0.02)
    (hit,) = (event["frame"] for event in pounce["events"] if event["name"] == "hit")
    (time,) = (event["time"] for event in truth["pounce"]["events"] if event["name"] == "hit")
    assert hit == pytest.approx(time * meta["fps"]["pounce"], abs=1.5)
    assert len({event["name"] for event in gallop["events"]}) == 4


def test_a_planted_paw_passes_at_the_speed_given(cat):
    made = make_sprites(rig=cat, clips="walk-loop", cell=(120, 96), frames=12, pitch=0)
    ground = [solid(made, "walk-loop", n)[int(made.pivot[1])] for n in range(12)]
    pairs = list(pairwise(ground))
    overlaps = [sum((np.roll(a, -by) & b).sum() for a, b in pairs) for by in range(12)]
    loop = made.loops["walk-loop"]
    assert np.argmax(overlaps) == pytest.approx(loop.speed * loop.seconds, abs=1)


def test_clips_meet_without_a_jump_and_nothing_is_cropped(compass):
    alpha = np.array([np.asarray(image)[..., 3] for image in compass.images])
    assert not alpha[:, [0, -1]].any()
    assert not alpha[:, :, [0, -1]].any()
    for way in ("", "_n", "_w", "_s"):
        idle = solid(compass, "idle-loop" + way, 0)
        for name in ("pounce", "turn-left", "sit"):
            assert (solid(compass, name + way, 0) != idle).sum() <= 0.03 * idle.sum()


def test_a_turn_leads_to_the_next_direction_and_travel_is_foreshortened(compass):
    leads = [compass.loops[name].leads_to for name in ("turn-left", "turn-left_s", "sit_w")]
    assert leads == ["idle-loop_n", "idle-loop", "sit-hold-loop_w"]
    east, north = (np.sum(compass.loops[name].moves, 0) for name in ("walk-loop", "walk-loop_n"))
    assert north == pytest.approx([0, -east[0] / 2], abs=0.02)


def test_a_leaning_loop_keeps_its_direction(cat):
    made = make_sprites(rig=cat, clips="trot-lean-left", cell=48, frames=4, pitch=90)
    (loop,) = made.loops.values()
    assert np.ptp(loop.moves, axis=0).max() < 0.02
    assert loop.moves[0][0] > 10 * abs(loop.moves[0][1])


def test_the_files_play_a_one_shot_once_and_are_read_back(compass, tmp_path):
    write_sprites(compass, tmp_path)
    tags = json.loads((tmp_path / "aseprite.json").read_text())["meta"]["frameTags"]
    assert [tag.get("repeat") for tag in tags[:2]] == ["1", None]
    godot = (tmp_path / "godot.tres").read_text()
    assert '"loop": false,\n"name": &"pounce"' in godot
    assert '"loop": true,\n"name": &"walk-loop"' in godot
    for name, repeats in (("pounce", False), ("walk-loop", True)):
        with Image.open(tmp_path / f"{name}.gif") as gif:
            assert ("loop" in gif.info) == repeats
    again = make_sprites(poses=tmp_path)
    assert (again.clips, again.loops, again.pivot) == (NAMES, compass.loops, compass.pivot)
    write_sprites(make_sprites(character="vampire", cell=16), tmp_path)
    assert not (tmp_path / "pounce.gif").exists()


def test_from_overhead_twelve_poses_lie_along_their_way(cat):
    made = make_sprites(rig=cat, cell=48, pitch=90, cues=False)
    ys, xs = np.nonzero(solid(made, "walk", 0))
    assert (made.is_twelve, np.ptp(xs) > 2.5 * np.ptp(ys)) == (True, True)
    assert ys.mean() == pytest.approx(made.pivot[1], abs=1.5)
    assert views_for(1, 5, opened=True) == views_for(1, None, opened=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"clips": ["atack"]}, "Did you mean attack"),
        ({"clips": []}, "at least one"),
        ({"pitch": 91}, "from 0 to 90"),
        ({"pitch": float("nan")}, "pitch"),
        ({"fps": 12}, "Name some with --clip"),
        ({"clips": "walk", "fps": 0}, "from 1 to 60"),
        ({"clips": "walk", "fps": 12, "frames": 8}, "Give only one"),
        ({"clips": "walk", "cues": True}, "not for clips"),
        ({"clips": "idle", "cell": 512, "directions": 8}, "do not fit a sheet"),
    ],
)
def test_bad_options_are_refused(cat, options, message):
    with pytest.raises(PurrformError, match=message):
        make_sprites(rig=cat, **options)
