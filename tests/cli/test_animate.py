import os
import shutil
import signal
import subprocess
import sys
import time
from importlib import metadata

import pytest
from readers import Player

import purrform
from purrform.wand.samples import sample_names

CURVE = "time,x,y\n0,0,0\n1,0,0.5\n2,nan,1\n3,0,1.5\n"


@pytest.fixture
def run(command, tmp_path):
    (tmp_path / "walk.csv").write_text(CURVE)
    return command


def imported_by(*arguments, cwd):
    command = [sys.executable, "-X", "importtime", "-m", "purrform", *arguments]
    log = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=True).stderr
    return {line.split("|")[-1].strip() for line in log.splitlines()}


def test_it_writes_the_file_and_tells_what_it_mended(run, tmp_path):
    code, out, err = run("animate", "walk.csv", "-o", "[red]cat.glb", "--fps", "24")
    assert code == 0
    assert out.startswith("Wrote [red]cat.glb (")
    assert err.count("Note: Bridged 1 sample (at line 4)") == 1
    assert Player(tmp_path / "[red]cat.glb").times[24] == 1


@pytest.mark.parametrize(
    ("words", "seconds", "note"),
    [
        ("--seconds 3 --mark 0,-0.5@1.5", 3, None),
        ("--seconds 7 --moving both", 7, None),
        ("--seconds 9 --mark 0,-1.5@3", 9, None),
        ("--seconds 1", 1, "so the end is cut off"),
        ("--span 1-2.5", 1.5, None),
        ("--span 0-2 --mark 0,1@2", 2, "passes 1.0 m from x 0, z 1, so the mark at 2 s is at"),
    ],
)
def test_a_shot_lasts_as_long_as_is_asked(run, tmp_path, words, seconds, note):
    code, _, err = run("animate", "walk.csv", "-o", "a.glb", "--fps", "10", *words.split())
    assert code == 0
    assert Player(tmp_path / "a.glb").times[-1] == pytest.approx(seconds)
    assert note in err if note else err.count("Note") == 1  # of the sample that was bridged


def test_a_take_of_a_set_length_still_hits_its_mark_and_reaches_its_end(run, tmp_path):
    run("animate", "walk.csv", "-o", "a.purr", "--seconds", "8", "--mark", "0,-0.5@2")
    planned = purrform.plan(purrform.load(tmp_path / "a.purr"))
    assert planned.duration == pytest.approx(8, abs=0.05)
    assert planned.track([2, 8])[0][:, 2] == pytest.approx([-0.5, -1.5], abs=0.03)


@pytest.mark.parametrize("name", sample_names())
def test_every_sample_animates_without_a_note(run, name):
    stage = {"sample:playroom": "playroom", "sample:house": "house"}.get(name, "flat")
    code, _, err = run("animate", name, "-o", "cat.glb", "--stage", stage)
    assert code == 0
    assert "Note" not in err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "sample:tour"),
        ("sample:nap -o a.glb", "sample:tour"),
        ("walk.csv", "-o"),
        ("absent.csv -o a.glb", "Cannot read absent.csv"),
        (". -o a.glb", "Cannot read ."),
        ("walk.csv -o ./walk.csv", "End it with one of"),
        ("walk.csv -o absent/a.glb", "no folder"),
        ("walk.csv -o a.obj", ".glb"),
        ("walk.csv -o a.glb --fps fast", "--fps"),
        *[(f"walk.csv -o a.glb --fps {v}", "frame rate") for v in ("nan", "0", "1e9")],
        *[
            (f"walk.csv -o a.glb --{option} {value}", option)
            for option in ("scale", "speed", "height")
            for value in ("nan", "inf", "0", "-1")
        ],
        ("walk.csv -o a.glb --speed 1e-9", "hour"),
        ("walk.csv -o a.glb --seconds nan", "length in seconds"),
        ("walk.csv -o a.glb --span soon", "START-END"),
        ("walk.csv -o a.glb --span 2-90", "not part of the take"),
        ("walk.csv -o a.purr --span 1-2", "saved whole"),
        ("walk.csv -o a.glb --up x", "y or z"),
        ("walk.csv -o a.glb --stage moon", "flat, playroom"),
        ("walk.csv -o a.glb --rig walk.csv", "not a model that Purrform can read"),
        ("walk.csv -o a.mp4 --size big", "1280x720"),
        ("walk.csv -o a.mp4 --size 9000x10", "8,192"),
    ],
)
def test_bad_input_exits_2_with_a_message_and_no_file(run, tmp_path, arguments, message):
    code, out, err = run("animate", *arguments.split())
    assert (code, out) == (2, "")
    assert message in err
    assert [(f.name, f.read_text()) for f in tmp_path.iterdir()] == [("walk.csv", CURVE)]


def test_names_cannot_steer_the_terminal(run):
    assert "\\x1b[2J[bold]" in run("animate", "\x1b[2J[bold].csv", "-o", "a.glb")[2]


@pytest.mark.skipif(sys.platform != "linux", reason="moves the cache by XDG_CACHE_HOME")
def test_a_first_run_writes_the_same_file_without_waiting_for_the_compile(run, tmp_path):
    first = subprocess.run(
        [sys.executable, "-m", "purrform", "animate", "walk.csv", "-o", "first.glb"],
        env=os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")},
        capture_output=True,
        text=True,
        check=True,
    )
    assert not list(tmp_path.glob("cache/**/*._solve-*"))
    shutil.rmtree(tmp_path / "cache", ignore_errors=True)  # which ends the compile
    assert first.stderr.count("Compiling") == 1
    assert "Compiling" not in run("animate", "walk.csv", "-o", "later.glb")[2]
    assert (tmp_path / "first.glb").read_bytes() == (tmp_path / "later.glb").read_bytes()


def test_version_and_help(run):
    assert run("--version")[:2] == (0, f"purrform {metadata.version('purrform')}\n")
    code, out, _ = run("--help")
    assert code == 0
    assert "animate" in out


def test_help_does_not_import_the_engine(tmp_path):
    imported = imported_by("animate", "--help", cwd=tmp_path)
    assert "typer" in imported
    assert not imported & {"numpy", "numba", "scipy"}


@pytest.mark.parametrize("output", ["a.glb", "a.bvh"])
def test_keys_need_no_opengl(tmp_path, output):
    imported = imported_by("animate", "sample:jump", "-o", output, cwd=tmp_path)
    assert "numpy" in imported
    assert not imported & {"moderngl", "av"}


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_stopping_it_leaves_no_partial_file(tmp_path, number):
    arguments = ["animate", "sample:stroll", "-o", "a.bvh", "--speed", "0.2", "--fps", "1000"]
    with subprocess.Popen(
        [sys.executable, "-m", "purrform", *arguments],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        # A shell starts background jobs with Ctrl-C ignored, and children inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and not any(map(has_bytes, tmp_path.iterdir())):
            time.sleep(0.02)
        process.send_signal(number)
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode == 128 + number
    assert not list(tmp_path.iterdir())


def has_bytes(path):
    try:
        return path.stat().st_size > 0
    except FileNotFoundError:
        return False
