"""Editors of one file take turns, and leave nothing beside it."""

import subprocess
import sys

import pytest

from purrform.files.atomic import editing

COUNT = """
import pathlib, sys
from purrform.files.atomic import editing, replacing
path = pathlib.Path(sys.argv[1])
for _ in range(60):
    with editing(path), replacing(path) as draft:
        draft.write_text(str(int(path.read_text() if path.exists() else 0) + 1))
"""


def test_no_edit_is_lost_even_while_the_file_is_first_being_made(tmp_path):
    words = [sys.executable, "-c", COUNT, tmp_path / "count"]
    processes = [subprocess.Popen(words) for _ in range(4)]
    assert [process.wait() for process in processes] == [0] * 4
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"count": "240"}


@pytest.mark.parametrize("name", ["a.purr", "no/such/folder.purr", "a" * 250])
def test_a_failed_edit_leaves_no_lock_and_makes_no_folder(tmp_path, name):
    with pytest.raises(KeyError), editing(tmp_path / name):
        raise KeyError
    assert not list(tmp_path.iterdir())
