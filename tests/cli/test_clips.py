import json

import pytest
from beasts import beast


def test_a_model_gets_its_clips_and_a_loop_of_a_curve(command, tmp_path):
    model = beast(tmp_path, mapped=True).path
    words = ["--rig", model, "--preset", "horse", "--in-place", "--fps", 30, "-o", "dog.glb"]
    words += ["--only", "idle-loop"]
    code, out, errors = command("clips", "sample:stroll", "--loop", "amble=2:5", *words)
    assert (code, "dog.json" in out, "amble-loop runs from" in errors) == (0, True, True)
    listed = json.loads((tmp_path / "dog.json").read_text())
    assert (listed["in_place"], listed["fps"], listed["hip_height"]) == (True, 30, 0.5)
    first, *_, last = listed["clips"]
    assert (first, last) == ("idle-loop", "amble-loop")


def test_only_the_named_clips_are_written_and_they_name_no_others(command, tmp_path):
    words = ["--only", "stop", "walk-loop", "-o", "a.glb", "--only=sit", "sit-hold-loop"]
    assert command("clips", *words, "sample:stroll", "--loop", "2:3")[0] == 0
    clips = json.loads((tmp_path / "a.json").read_text())["clips"]
    assert {name: (clip["follows"], clip["leads_to"]) for name, clip in clips.items()} == {
        "walk-loop": ("walk-loop", "walk-loop"),
        "stop": ("walk-loop", None),
        "sit": (None, "sit-hold-loop"),
        "sit-hold-loop": ("sit-hold-loop", "sit-hold-loop"),
        "take-loop": ("take-loop", "take-loop"),
    }


def test_loops_of_a_take_can_be_written_alone(command, tmp_path):
    command("animate", "sample:stroll", "-o", "a.purr")
    words = ["--loop", "2-3", "--loop", "3.5:5", "--only-loops", "-o", "a.glb"]
    assert command("clips", "a.purr", *words)[0] == 0
    listed = json.loads((tmp_path / "a.json").read_text())
    assert [*listed["clips"]] == ["take-loop", "take-2-loop"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "Name the file to write"),
        ("-o a.dae", "End it with one of .glb, .fbx, .gif"),
        ("-o a.html --only walk-loop", "starts the animal in idle-loop"),
        ("-o a.gif", "A GIF holds one loop"),
        ("wolf.glb -o a.glb", "Give it as --rig wolf.glb"),
        ("sample:stroll -o a.glb", "Say which seconds"),
        ("--loop 2:5 -o a.glb", "Loops are cut from a take"),
        ("sample:stroll --loop soon -o a.glb", "--loop cannot be 'soon'"),
        ("sample:stroll --loop 2:500 -o a.glb", "not part of the take"),
        ("--only stop wlak-loop -o a.glb", "no clip 'wlak-loop'. Did you mean walk-loop?"),
        ("sample:stroll --loop 2:5 --only-loops --only stop -o a.glb", "--only picks standard"),
        ("--fps 0 -o a.glb", "frame rate of 0"),
        ("-o nowhere/a.glb", "there is no folder"),
    ],
)
def test_mistakes_are_explained_and_write_nothing(command, tmp_path, words, message):
    code, out, errors = command("clips", *words.split())
    assert (code, out, message in errors) == (2, "", True), errors
    assert not list(tmp_path.iterdir())


def test_the_model_is_never_replaced(command, tmp_path):
    model = beast(tmp_path).path
    code, _, errors = command("clips", "--rig", model, "-o", model)
    assert (code, "is also an input" in errors) == (2, True)


def test_a_model_keeps_its_units_at_any_height(command, tmp_path):
    model, found = beast(tmp_path, "horse", mapped=True).path, []
    words = ["sample:stroll", "--loop", "2:5", "--only-loops", "--rig", model, "-o", "a.glb"]
    for options in (["--preset", "dog"], ["--height", 0.9]):
        errors = command("clips", *words, *options)[2]
        listed = json.loads((tmp_path / "a.json").read_text())
        found.append(("usual size" in errors, listed["hip_height"], listed["units_per_metre"]))
    assert found == [(True, 1.35, 3), (False, 1.35, 1.5)]
