"""Files that a user has added to a .purr."""

import zipfile

import pytest
from purrs import unzipped, zipped

import purrform

TAKE = purrform.Take().with_path(purrform.curve_from_points([0, 2], [(0, 0), (0, 1)]))
ADDED = {"notes.txt": b"ideas", "ref/cat.jpg": b"\xff\xd8"}


@pytest.fixture
def path(tmp_path):
    purrform.save(TAKE, tmp_path / "a.purr")
    return zipped(tmp_path / "a.purr", unzipped(tmp_path / "a.purr") | ADDED)


def test_they_go_with_the_take_to_any_file(path):
    take = purrform.load(path).edit_path(0, speed=2)
    for target in (path, path, path.with_name("b.purr")):
        purrform.save(take, target)
        assert unzipped(target).items() >= ADDED.items()
        assert len(unzipped(target)) == 4


def test_those_added_since_the_take_was_opened_are_kept(path):
    take = purrform.load(path)
    zipped(path, unzipped(path) | {"notes.txt": b"more ideas", "late.txt": b"x"})
    purrform.save(take, path)
    assert (unzipped(path)["notes.txt"], unzipped(path)["late.txt"]) == (b"more ideas", b"x")


def test_one_with_a_name_that_the_take_needs_is_renamed(path):
    take = purrform.load(zipped(path, unzipped(path) | {"samples/1.npy": b"mine"}))
    purrform.save(take.with_path(purrform.read_curve("sample:jump")), path)
    assert unzipped(path)["samples/1 2.npy"] == b"mine"
    assert len(purrform.load(path).paths) == 2


def test_one_that_cannot_be_read_stops_the_save_but_not_the_take(path):
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("packed.txt", b"x", zipfile.ZIP_LZMA)
    before = path.read_bytes()
    with pytest.raises(purrform.PurrformError, match=r"packed\.txt"):
        purrform.save(purrform.load(path), path)
    assert path.read_bytes() == before
