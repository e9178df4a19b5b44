import json
from pathlib import Path

import pytest
from beasts import beast

import purrform


@pytest.fixture(scope="module")
def horse(tmp_path_factory):
    return beast(tmp_path_factory.mktemp("horse"), "horse", unit=100).path


def test_rig_says_what_it_found_and_how_sure_it_is(command, horse):
    code, out, err = command("rig", horse)
    rows = {line[:14].strip(): line[14:].split() for line in out.splitlines()}
    assert code == 0
    assert rows["size"][:2] == ["1.35", "m"]
    assert rows["moves as"][0] == "horse"
    assert rows["left hind"][0].endswith("%")
    assert rows["left hind"][1:] == ["LH_upper,", "LH_lower,", "LH_foot,", "LH_toes"]
    assert "centimetres" in err


def test_json_is_all_that_is_printed(command, horse):
    _, out, _ = command("rig", horse, "--json", "-o", "m.json", "--height", 1, "--preset", "DOG")
    report = json.loads(out)
    assert (report["hip_height"], report["preset"]) == (1, "dog")
    assert report["map"] == json.loads(Path("m.json").read_bytes())
    assert 0.6 < report["confidence"]["RF"] <= 1


def test_a_take_keeps_the_map_and_preset_that_it_was_made_with(command, horse):
    command("rig", horse, "-o", "m.json")
    Path("m.json").write_text(json.dumps(json.loads(Path("m.json").read_bytes()) | {"tail": []}))
    options = "--rig", horse, "--map", "m.json", "--preset", "short legged"
    code, _, err = command("animate", "sample:stroll", "-o", "a.purr", *options)
    assert (code, "centimetres" in err) == (0, True)
    command("animate", "a.purr", "-o", "b.purr", "--height", 1)
    rig = purrform.load("b.purr").rig
    assert (rig.anatomy.tail, rig.source.preset) == ((), "short-legged")


@pytest.mark.parametrize(
    "words",
    [("animate", "sample:stroll", "-o", "a.glb"), ("clips", "-o", "a.glb"), ("sprites", "-o", "a")],
)
def test_every_command_checks_the_same_options(command, horse, words):
    for options, message in (
        (("--rig", horse, "--map", "absent.json"), "Cannot read absent.json"),
        (("--rig", horse, "--preset", "hors"), "Did you mean horse?"),
        (("--map", "m.json"), "--rig"),
    ):
        code, _, err = command(*words, *options)
        assert (code, message in err) == (2, True)
    assert not list(Path().iterdir())


def test_a_map_is_never_written_over_a_model_nor_lost_to_clips(command, horse):
    before = horse.read_bytes()
    assert command("rig", horse, "-o", horse)[0] == 2
    assert horse.read_bytes() == before
    command("rig", horse, "-o", "horse.json")
    code, _, err = command("clips", "--rig", horse, "--map", "horse.json", "-o", "horse.glb")
    assert (code, "horse.json is also an input" in err) == (2, True)
