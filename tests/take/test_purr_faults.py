"""A bad .purr gets a PurrformError that names the file and the place, and never another error."""

import json
import random
import struct
import tracemalloc
import zipfile

import numpy as np
import pytest
from purrs import FORMAT_1, literal, npy, unzipped, with_value, zipped

from purrform import PurrformError, load
from purrform.take.purr import archive

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
CLIP = ("layers", 0, "clips", 0)


@pytest.fixture
def files():
    return unzipped(FORMAT_1)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "bad.purr"


def refusal(path):
    with pytest.raises(PurrformError) as caught:
        load(path)
    assert str(caught.value).startswith(f"{path}: ")
    return str(caught.value)


@pytest.mark.parametrize(
    ("steps", "value", "words"),
    [
        (("format",), 8, ["format 8", "up to 7"]),
        (("rig", "preset"), "camel", ["rig:", "cat, cattle, deer"]),
        *[(("format",), value, ['no "format"']) for value in (..., "1", True, 0)],
        (("colour",), 1, ["no field 'colour'", "rig, stage, paths"]),
        (("stage", "post", "hight"), 1, ["stage.post:", "Did you mean height?"]),
        ((*CLIP, "at", "when"), 1, ["layers[0].clips[0].at:", "path, time, wait"]),
        (("layers", 1, "tool"), ..., ["layers[1]:", "'tool' is missing"]),
        (("layers", 1, "tool"), "nose", ["layers[1]:", "head-aim, joint"]),
        (("layers", 4, "leg"), "LX", ["layers[4]:", "LH, LF, RH, RF"]),
        (("layers", 6, "joint"), "horn", ["layers[6]:", "no joint 'horn'", "head"]),
        (("layers", 1, "name"), "spine", ["Two layers are called 'spine'"]),
        (("layers", 1, "weight"), "1", ['layers[1].weight: This must be a number, not "1"']),
        (("layers", 1, "mute"), 1, ["layers[1].mute", "true or false"]),
        (("layers",), [{"name": str(n), "tool": "spine"} for n in range(501)], ["limit of 500"]),
        (("actions", 0, "name"), "beg", ["actions[0]:", "sit, lie"]),
        (("actions", 0, "duration"), 3601, ["actions[0]:", "3600"]),
        (("paths", 2, "gaits", 0, "gait"), "amble", ["paths[2].gaits[0]:", "walk, trot"]),
        (("paths", 0, "speed"), float("nan"), ["paths[0].speed", "finite"]),
        (("paths", 0, "speed"), 1e-3, ["one hour"]),
        ((*CLIP, "at", "wait"), 3600, ["layers[0].clips[0]", "one hour"]),
        ((*CLIP, "at", "path"), 3, ["clips[0].at:", "no path 3"]),
        ((*CLIP, "recording"), -1, ["clips[0]:", "no recording -1"]),
        ((*CLIP, "trim"), [0], ["trim", "two numbers"]),
        (("recordings", 0, "file"), "../walk.npy", ["recordings[0]:", "samples/0.npy"]),
        (("rig",), {"name": "dog"}, ["rig:", "Choose from cat"]),
        (("rig", "height"), 0, ["rig:", "height"]),
        (("rig", "file"), "take.json", ["not a glTF"]),
    ],
)
def test_a_bad_value(path, files, steps, value, words):
    if steps[-1] == "wait":
        files = with_value(files, (*CLIP, "loops"), 10)
    message = refusal(zipped(path, with_value(files, steps, value)))
    assert [word for word in words if word not in message] == []


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("take.json", b'{"format": 1,\n}', "line 2, column 1"),
        ("take.json", b'{"format": 1, "format": 1}', "twice"),
        ("take.json", b'{"format": 8, "all": "new"}', "format 8"),
        ("take.json", b'{\n"caf\xe9": 1}', "line 2: This is not UTF-8"),
        ("take.json", b"[" * 100_000, "too deep"),
        ("samples/0.npy", npy([(0, 0, 0, 0), (1, np.nan, 0, 0)]), "0.npy: Row 1 holds NaN"),
        ("samples/0.npy", npy([(0, 0, 0, 0), (2, 0, 0, 0), (2, 1, 0, 0)]), "Row 2 is no later"),
        ("samples/0.npy", npy([(1, 0, 0, 0), (2, 0, 0, 0)]), "time 0"),
        ("samples/0.npy", npy([(0, 0, 0, 0), (3601, 0, 0, 0)]), "one hour"),
        ("samples/0.npy", npy([(0, 0, 0, 0), (4, 1e300, 0, 0)]), "100 km"),
        ("samples/0.npy", npy([[0] * 8, [4] + [0] * 7]), "quaternion"),
        ("samples/0.npy", npy(np.zeros((9, 5))), "shape (9, 5)"),
        ("samples/0.npy", npy(np.zeros((1, 4))), "shape (1, 4)"),
        ("samples/0.npy", npy(np.zeros((2, 4), object)), "type object"),
        ("samples/0.npy", npy(np.zeros((9, 4)))[:-1], "does not match"),
        ("samples/0.npy", b"t,x,y\n", "not a .npy"),
        ("rig.glb", b"glTF", "cut short"),
        (
            "rig.glb",
            b'{"asset": {"version": "2.0"}, "buffers": [{"byteLength": 1, "uri": "bad.purr"}]}',
            "refers to 'bad.purr'",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_inside(path, files, name, data, words):
    assert words in refusal(zipped(path, files | {name: data}))


def test_files_that_are_no_take(path, files):
    assert "Cannot read" in refusal(path)
    assert "folder" in refusal(path.parent)
    for data, words in {b"": "empty", b"t,x,y\n0,0,0\n": "not a Purrform take"}.items():
        path.write_bytes(data)
        assert words in refusal(path)
    assert "no take.json" in refusal(zipped(path, {"word/document.xml": b""}))
    assert "only one" in refusal(zipped(path, {"a/take.json": b"", "b/take.json": b""}))
    assert "Deflate" in refusal(zipped(path, files, zipfile.ZIP_BZIP2))


def test_a_file_cut_anywhere(path):
    whole = FORMAT_1.read_bytes()
    for length in (*range(1, len(whole), 499), *range(len(whole) - 30, len(whole))):
        path.write_bytes(whole[:length])
        assert "cut short" in refusal(path)


def claiming(path, size):
    """Make the zip's directory lie about the unpacked size of its last file."""
    raw = bytearray(path.read_bytes())
    struct.pack_into("<I", raw, raw.rindex(b"PK\x01\x02") + 24, size)
    path.write_bytes(raw)
    return path


def test_sizes_are_checked_before_anything_is_unpacked(path, files):
    assert "limit of 1 GB" in refusal(claiming(zipped(path, files), 10**9))
    for name, limit in {"rig.glb": 500, "take.json": 50}.items():
        files[name] = files.pop(name)
        size = limit * 10**6 + 1
        assert f"limit of {limit} MB" in refusal(claiming(zipped(path, files), size))


def test_a_file_far_larger_than_its_header_says_is_not_unpacked(path, files):
    del files["samples/0.npy"]
    claiming(zipped(path, files | {"samples/0.npy": bytes(50_000_000)}), 200)
    load(FORMAT_1)  # so that imports are not counted
    tracemalloc.start()
    message, peak = refusal(path), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "samples/0.npy is damaged" in message
    assert peak < 5_000_000


def test_what_is_unpacked_is_counted_whatever_the_headers_say(path, files, monkeypatch):
    monkeypatch.setattr(archive, "MAX_UNPACKED", sum(map(len, files.values())))
    assert load(zipped(path, files)).layers
    # The same file, read as samples and again as the model.
    files = with_value(files, ("rig", "file"), "samples/0.npy")
    files["samples/0.npy"] = npy(np.arange(400)[:, None] * np.array([0.01, 0, 0, 0]))
    del files["rig.glb"]
    monkeypatch.setattr(archive, "MAX_UNPACKED", sum(map(len, files.values())))
    assert "over the limit" in refusal(zipped(path, files))


def opened(path):
    try:
        return load(path)
    except PurrformError as error:
        message = str(error)
    assert message.startswith(f"{path}: ")
    return None


def scrambled(data, dice):
    """A few bytes changed, most often in the headers at either end."""
    raw = bytearray(data)
    for _ in range(dice.randint(1, 3)):
        near = min(len(raw), dice.choice([128, 400, len(raw)]))
        raw[dice.randrange(-near, near)] = dice.choice([0, 255, *b"09-e", dice.randrange(256)])
    return bytes(raw)


def test_fuzzed_bytes_are_refused_or_change_nothing(path, files):
    dice, sound = random.Random(1), literal(load(FORMAT_1))
    wholes = FORMAT_1.read_bytes(), zipped(path, files).read_bytes()
    for _ in range(400):
        path.write_bytes(scrambled(dice.choice(wholes), dice))
        assert (take := opened(path)) is None or literal(take) == sound


def test_fuzzed_files_inside_a_sound_zip(path, files):
    dice, refused = random.Random(2), 0
    for _ in range(300):
        name = dice.choice(list(files))
        refused += not opened(zipped(path, files | {name: scrambled(files[name], dice)}))
    assert 100 < refused < 300


ODD = [..., None, True, -1, 0, 7, 1e308, -1e308, 5e-324, 10**400, float("inf"), "", "\ud800", "a\0"]
ODD += [[], [None], [1, 0], {}, {"\ud800": 1}, {"recording": 0}]


def places(value, steps=()):
    if isinstance(value, dict | list):
        for step in value if isinstance(value, dict) else range(len(value)):
            yield (*steps, step)
            yield from places(value[step], (*steps, step))


def test_fuzzed_json_values(path, files):
    dice, refused = random.Random(3), 0
    files = with_value(files, ("rig",), {"name": "cat", "file": None, "height": None})
    for steps in places(json.loads(files["take.json"])):
        for value in dice.sample(ODD, 3):
            refused += not opened(zipped(path, with_value(files, steps, value)))
    assert refused > 500
