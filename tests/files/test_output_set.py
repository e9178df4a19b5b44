"""A set of files is the old one or the new one, wherever its writer is killed."""

import json
import subprocess
import sys

import pytest
from doodles import doodled, doodles, seen
from PIL import Image

import purrform
from purrform.files.output_set import recover, replace_set

OLD = {"a": b"old a", "in/b": b"old b", "stale": b"old"}
NEW = {"a": b"new a", "in/b": b"new b", "in/c": b"new c"}
# Dies, with no chance to tidy up, just before its nth rename or deletion.
KILLED = """
import os, sys
from pathlib import Path
left = int(sys.argv[2])
def hear(event, _):
    global left
    if event in ("os.rename", "os.remove") and (left := left - 1) < 0:
        os._exit(9)
{}
"""


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def killed(folder, moves, prepare, write):
    script = KILLED.format(f"{prepare}\nsys.addaudithook(hear)\n{write}")
    return subprocess.run(
        [sys.executable, "-c", script, folder, str(moves)], check=False
    ).returncode


def killed_set(folder, moves):
    replace_set(folder, OLD)
    prepare = "from purrform.files.output_set import replace_set"
    return killed(folder, moves, prepare, f"replace_set(Path(sys.argv[1]), {NEW!r}, ['stale'])")


def test_the_next_run_finds_the_old_set_or_the_new(tmp_path):
    found = []
    for moves in range(10):
        folder = tmp_path / str(moves)
        assert killed_set(folder, moves) == 9
        recover(folder)
        found.append(contents(folder))
    assert found == [OLD] * 8 + [NEW] * 2


def test_a_file_that_was_changed_after_the_kill_stays(tmp_path):
    killed_set(tmp_path, 5)
    (tmp_path / "a").write_bytes(b"mine")
    recover(tmp_path)
    assert contents(tmp_path) == OLD | {"a": b"mine"}


def test_a_journal_from_elsewhere_moves_nothing_out_of_its_folder(tmp_path):
    staging, outside = tmp_path / "got" / ".purrform-set-0", tmp_path / "outside"
    for folder in (staging / "new", staging / "old" / "link", outside):
        folder.mkdir(parents=True)
    (tmp_path / "got" / "link").symlink_to(outside)
    (staging / "old" / "link" / "x").write_text("x")
    (staging / "journal").write_text(json.dumps({"link/x": "", "../old/link/x": ""}))
    recover(tmp_path / "got")
    assert not list(outside.iterdir())


def test_sprites_that_were_killed_are_read_whole_and_written_again(tmp_path):
    purrform.write_sprites(doodled(), tmp_path)
    prepare = "import purrform\nmade = purrform.make_sprites(poses=sys.argv[1], cell=20)"
    assert killed(tmp_path, 13, prepare, "purrform.write_sprites(made, sys.argv[1])") == 9
    assert len({Image.open(pose).size for pose in tmp_path.glob("poses/*")}) == 2
    back = purrform.make_sprites(poses=tmp_path)
    assert list(map(seen, back.images)) == list(map(seen, doodles()))
    purrform.write_sprites(back, tmp_path)
    assert not list(tmp_path.glob(".*"))


def test_a_second_writer_of_the_same_files_gives_way(tmp_path):
    killed_set(tmp_path, 1)  # to all appearances it is still at work, until it is recovered
    with pytest.raises(purrform.PurrformError, match="another command is writing"):
        replace_set(tmp_path, {"a": b"other"})
    replace_set(tmp_path, {"d": b"other"})
    recover(tmp_path)
    assert contents(tmp_path) == OLD | {"d": b"other"}
