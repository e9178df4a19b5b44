"""`purrform layer`, and `purrform animate` with a .purr."""

import subprocess
import sys
from pathlib import Path

import pytest
from purrs import literal, unzipped, with_value, zipped
from rigs import rerolled_cat

import purrform
from purrform.export import add_layer
from purrform.layers.catalogue import TOOL_SUMMARIES
from purrform.layers.tools import TOOLS
from purrform.locomotion.style import STYLES

WAG = "layer a.purr --tool tail-wag --wand wand.csv"


@pytest.fixture
def run(command):
    Path("walk.csv").write_text("time,x,y\n0,0,0\n3,0,1.5\n")
    Path("wand.csv").write_text("t,x,y,z\n0,0,1,0\n0.5,0.2,1.1,0\n1,0,1,0\n")
    command("animate", "walk.csv", "-o", "a.purr")
    return lambda line, *more: command(*line.split(), *more)


def folder():
    return {file.name: file.read_bytes() for file in Path().iterdir()}


def test_a_saved_curve_animates_exactly_as_the_curve_does(run, tmp_path):
    options = (
        f"--scale 2 --up y --speed 1.5 --style Sneak --height 0.4 --rig {rerolled_cat(Path())}"
    )
    for line in (
        f"walk.csv -o b.PURR {options}",
        "b.PURR -o b.glb",
        f"walk.csv -o c.glb {options}",
    ):
        assert run(f"animate {line}")[0] == 0
    assert Path("b.glb").read_bytes() == Path("c.glb").read_bytes()
    assert purrform.load("b.PURR").paths[0].style == STYLES["sneak"]


def test_options_change_a_take_only_where_given(run):
    run("animate walk.csv -o b.purr --stage playroom --speed 2 --style happy --height 0.3")
    run("layer b.purr --tool spine --wand wand.csv")
    run("animate b.purr -o same.purr")
    assert Path("same.purr").read_bytes() == Path("b.purr").read_bytes()
    Path("b.purr").rename("b.zip")
    run("animate b.zip -o c.purr --stage flat --speed 0.25 --style plain --height 0.5")
    before, after = purrform.load("b.zip"), purrform.load("c.purr")
    assert (before.stage, after.stage) == (purrform.Stage.playroom(), purrform.Stage())
    assert (after.paths[0].speed, after.paths[0].style) == (0.5, STYLES["plain"])
    assert after.rig.hip_height == pytest.approx(0.5)
    assert literal(after.layers) == literal(before.layers)


def test_a_joint_layer_follows_its_role_to_another_animal(run):
    run("layer a.purr --tool joint --joint HEAD --wand wand.csv")
    code, _, err = run(f"animate a.purr -o b.purr --rig {rerolled_cat(Path())}")
    take = purrform.load("b.purr")
    assert (code, take.layers[0].joint) == (0, take.rig.skeleton.names[take.rig.anatomy.head])
    assert "now turns 'Bone." in err


def test_a_layer_is_added_in_place_and_told(run):
    code, out, err = run(f"{WAG} --at 0.5")
    assert (code, err) == (0, "")
    assert out.startswith("Added 'tail-wag' to a.purr, from 0.50 to 1.50 s. The take still lasts")
    line = "layer a.purr --tool Leg_IK_local --leg lf --wand wand.csv --at 9 --scale 2 --up z"
    out = run(f"{line} --weight 0.5 --hold --loops 3 --name", "big swipe")[1]
    take = purrform.load("a.purr")
    assert "from 9.00 to 12.00 s, then held. The take grew from" in out
    assert out.endswith(f" to {purrform.plan(take).duration:.2f} s.\n")
    layer, (clip,) = take.layers[1], take.layers[1].clips
    assert (layer.name, layer.tool, layer.leg) == ("big swipe", "leg-ik-local", "LF")
    assert (layer.weight, clip.hold, clip.loops) == (0.5, True, 3)
    assert clip.recording.positions[1].tolist() == [0.4, 0, -2.2]


def test_an_output_leaves_the_take_alone(run):
    before = Path("a.purr").read_bytes()
    assert "to b.purr" in run(f"{WAG} -o b.purr")[1]
    assert Path("a.purr").read_bytes() == before
    assert len(purrform.load("b.purr").layers) == 1


def test_it_tells_what_will_not_play_and_keeps_what_was_added(run):
    solo = [{"name": "only", "tool": "spine", "solo": True}]
    zipped("a.purr", with_value(unzipped("a.purr"), ("layers",), solo) | {"ideas.txt": b"x"})
    Path("wand.csv").write_text("t,x,y\n0,1,1\n1,1,1\n")
    err = run(WAG)[2]
    assert [word for word in ("neither moves", "'only' is solo") if word not in err] == []
    assert unzipped("a.purr")["ideas.txt"] == b"x"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("layer", "TAKE.purr is missing"),
        ("layer a.purr", "head-aim, joint"),
        ("layer a.purr --tool spine", "--wand"),
        ("layer a.purr --tool tail --wand wand.csv", "Did you mean tail-wag?"),
        ("layer a.purr --tool leg-ik-local --wand wand.csv", "LH, LF, RH, RF"),
        ("layer a.purr --tool leg-ik-local --wand wand.csv --leg LX", "LH, LF, RH, RF"),
        ("layer a.purr --tool joint --wand wand.csv --joint horn", "head"),
        ("layer a.purr --tool spine --wand absent.csv", "Cannot read absent.csv"),
        ("layer absent.purr --tool spine --wand wand.csv", "absent.purr: Cannot read"),
        ("layer walk.csv --tool spine --wand wand.csv", "purrform animate"),
        (f"{WAG} --leg LF", "takes no leg"),
        (f"{WAG} --at 3599 --loops 9", "hour"),
        (f"{WAG} --loops 1e9", "hour"),
        *[(f"{WAG} --at {value}", "start") for value in ("-1", "nan", "4000")],
        *[(f"{WAG} --{name} nan", name) for name in ("weight", "loops", "scale")],
        (f"{WAG} --name=", "needs a name"),
        (f"{WAG} -o a.glb", ".purr"),
        (f"{WAG} -o absent/a.purr", "no folder"),
        ("animate a.purr -o b.glb --scale 1", "Leave out --scale"),
        ("animate a.purr -o b.glb --up y", "Leave out --scale and --up"),
        ("animate a.purr -o b.purr --speed 1e-4", "hour"),
        ("animate a.purr -o a.purr", "also an input"),
        ("animate walk.csv -o b.purr --style sad", "plain, sneak, happy, tired"),
    ],
)
def test_bad_input_exits_2_and_changes_nothing(run, line, message):
    before = folder()
    code, out, err = run(line)
    assert (code, out) == (2, "")
    assert message in err
    assert folder() == before


def test_help_lists_the_tools_that_the_engine_has(command):
    assert list(TOOL_SUMMARIES) == list(TOOLS)
    lines = {" ".join(line.split()) for line in command("layer", "--help")[1].splitlines()}
    assert lines >= {f"{name} {summary}" for name, summary in TOOL_SUMMARIES.items()}


@pytest.mark.parametrize(
    ("line", "code", "spared"),
    [
        ("layer --help", 0, {"numpy", "pydantic"}),
        ("layer a.purr --tool spine --wand a.purr", 2, {"scipy", "numba"}),
        ("animate new.purr -o a.glb", 2, {"scipy", "numba"}),
    ],
)
def test_only_what_is_needed_is_imported(run, line, code, spared):
    zipped("new.purr", {"take.json": b'{"format": 99}'})
    words = [sys.executable, "-X", "importtime", "-m", "purrform", *line.split()]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    imported = {entry.split("|")[-1].strip() for entry in done.stderr.splitlines()}
    assert (done.returncode, imported & {"typer", *spared}) == (code, {"typer"})


def test_commands_at_once_all_keep_their_layers(run):
    words = [sys.executable, "-m", "purrform", *WAG.split()]
    processes = [subprocess.Popen(words, stdout=subprocess.DEVNULL) for _ in range(3)]
    assert [process.wait() for process in processes] == [0, 0, 0]
    names = [layer.name for layer in purrform.load("a.purr").layers]
    assert names == ["tail-wag", "tail-wag 2", "tail-wag 3"]
    assert set(folder()) == {"a.purr", "walk.csv", "wand.csv"}


def test_a_save_made_meanwhile_is_not_overwritten(run, monkeypatch):
    write = add_layer.write_archive

    def interrupted(*arguments):
        purrform.save(purrform.load("a.purr").with_layer("spine"), "a.purr")
        write(*arguments)

    monkeypatch.setattr(add_layer, "write_archive", interrupted)
    assert "Something else changed a.purr" in run(WAG)[2]
    assert [layer.name for layer in purrform.load("a.purr").layers] == ["spine"]


def test_a_shot_is_directed_from_the_command_line(run):
    options = "--gait Pace --moving both --mark 0,-1@1.5 --look-at 1,0.3,2@0.5-1 --look-at Bird"
    assert run(f"animate walk.csv -o b.purr --stage playroom {options}")[0] == 0
    take = purrform.load("b.purr")
    played = purrform.plan(take)
    assert [span.name for span in played.gaits] == ["pace"]
    assert abs(played.track(1.5)[0][0, 2]) == pytest.approx(1, abs=0.03)
    assert [look.target for look in take.looks] == [(1, 0.3, 2), "bird"]
    assert take.time_of(take.looks[1].end) == pytest.approx(played.duration)


@pytest.mark.parametrize(
    ("option", "words"),
    [
        ("--gait trot --preset elephant", "Choose from walk, amble, back"),
        ("--moving middle", "start, end, both"),
        ("--mark 4", "X,Z@SECONDS"),
        ("--look-at bird@3", "bird@2-5"),
        ("--look-at bird@3-1", "must end after"),
    ],
)
def test_bad_directions_are_refused(run, option, words):
    code, _, error = run(f"animate walk.csv -o b.glb {option}")
    assert (code, words in " ".join(error.split()), Path("b.glb").exists()) == (2, True, False)
