"""Saving and opening sound takes."""

import base64
import codecs
import json
import os
import stat
import subprocess
import sys
from dataclasses import fields, replace

import numpy as np
import pytest
from curves import wander
from purrs import (
    FORMAT_1,
    FORMAT_2,
    FORMAT_3,
    FORMAT_4,
    FORMAT_5,
    every_feature,
    literal,
    npy,
    stick_cat,
    unzipped,
    with_value,
    zipped,
)
from rigs import edited_cat, rerolled_cat

import purrform
from purrform import PurrformError, load, save
from purrform.formats.gltf.reader import read_gltf
from purrform.take.purr import packing, schema

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.purr"


@pytest.mark.parametrize(
    ("own", "height"), [(False, None), (False, 0.3), (True, None), (True, 0.3)]
)
def test_a_round_trip_keeps_every_value_and_every_bit_of_the_pose(tmp_path, path, own, height):
    model = rerolled_cat(tmp_path, scale=1.5) if own else None
    take = every_feature(purrform.load_rig(model, height=height))
    take = take.with_path(wander(1, seconds=4, top=1, jitter=0.002), join="separate")
    save(take, path)
    if model:
        model.unlink()
    back = load(path)
    assert literal(back) == literal(take)
    assert ("rig.glb" in unzipped(path)) == own

    plans = [purrform.plan(each) for each in (take, back)]
    first, second = (plan.pose(np.linspace(0, plan.duration, 200)) for plan in plans)
    assert first.rotations.tobytes() == second.rotations.tobytes()
    assert first.shifts.tobytes() == second.shifts.tobytes()
    save(back, tmp_path / "b.purr")
    assert (tmp_path / "b.purr").read_bytes() == path.read_bytes()


def test_the_schema_has_a_place_for_every_field_of_the_document():
    for entry, kind in packing._KINDS.items():
        assert set(entry.model_fields) == {each.name for each in fields(kind)}
    own = {each.name for each in fields(purrform.Take)} - {
        "attachments",
        "_timing",
        "_index",
    }  # not JSON
    assert set(schema.TakeEntry.model_fields) == own | {"format", "recordings"}
    assert set(schema.MIGRATIONS) == set(range(1, schema.FORMAT))


def test_the_format_1_fixture_opens_as_it_was_saved():
    take = load(FORMAT_1)
    assert repr(take) == "<Take of 'stick.glb': 3 paths, 1 action, 7 layers>"
    assert take.rig.hip_height == pytest.approx(0.3)
    assert len(take.rig.skeleton.names) == 54

    def values(item, *names):
        return tuple(literal(getattr(item, name)) for name in names)

    block = "x", "z", "length", "width", "height", "far_height", "heading"
    assert [values(each, *block) for each in take.stage.blocks] == [
        (5, 1, 2, 1.5, 0.1, 0.2, 0.5),
        (-5, 1, 1, 1, 0.3, None, 0),
    ]
    post = values(take.stage.post, "x", "z", "heading", "height", "arm", "string")
    assert post == (-2, 1, 1.5, 0.7, 0.4, 0.3)

    samples = "times", "positions", "orientations", "notes"
    walk = [0, 2, 4], [[0, 1, 0], [0, 1, 2], [0.1, 1, 5]], None, ["Mended é."]
    assert [values(each.recording, *samples) for each in take.paths] == [walk] * 3
    assert [
        values(each, "speed", "find_jumps", "join", "jumps", "gaits") for each in take.paths
    ] == [
        (1.25, False, "blend", [{"at": 3, "height": 0.2, "length": 0.7}], []),
        (1, True, "extend", [], []),
        (1, True, "separate", [], [{"gait": "trot", "start": 0.5, "end": 1.5}]),
    ]
    style = values(take.paths[1].style, "crouch", "bounce", "stride", "energy")
    assert style == (0.5, -0.25, 0.125, 1)
    action = values(take.actions[0], "name", "at", "duration")
    assert action == ("sit", {"path": 1, "time": 4, "wait": 0.5, "stay": 0}, 3)

    layer = "name", "tool", "leg", "joint", "weight", "mute", "solo"
    assert [values(each, *layer) for each in take.layers] == [
        ('猫 "<b>"\n🐈', "tail-wag", None, None, 0.75, False, True),
        ("head-aim", "head-aim", None, None, 1, False, True),
        ("path-translation", "path-translation", None, None, 1, False, True),
        ("spine", "spine", None, None, 1, True, False),
        ("leg-ik-global LF", "leg-ik-global", "LF", None, 1, False, True),
        ("leg-ik-local RH", "leg-ik-local", "RH", None, 1, False, True),
        ("joint head", "joint", None, "head", 1, False, True),
    ]
    clips = [clip for each in take.layers for clip in each.clips]
    clip = "at", "trim", "speed", "loops", "smoothing", "gain", "hold", "reach", "heading"
    assert [values(each, *clip) for each in clips] == [
        (
            {"path": 1, "time": 2, "wait": 0.25, "stay": None},
            [0.125, 0.875],
            0.5,
            2.5,
            0,
            1,
            False,
            0.4,
            0,
        ),
        ({"path": 0, "time": 0, "wait": 0, "stay": 0}, None, 1, 1, 0.1, 1.5, True, 0.3, 1),
        *[({"path": 2, "time": 1, "wait": 0, "stay": None}, None, 1, 1, 0, 1, False, 0.4, 0)] * 6,
    ]
    wave = [0, 1 / 3, 1], [[0, 0, 0], [0.2, 0.1, -0.1], [0, 0.05, 0]]
    turns = [[0, 0, 0, 1], [0, 0.6, 0, 0.8], [0, 0, 0, 1]]
    assert [values(each.recording, *samples) for each in clips] == [(*wave, turns, [])] * 8
    assert purrform.plan(take).duration > 10


def contents(file):
    """A model's JSON may be spelled anew, as 1 for 1.0."""
    name, raw = file
    if not name.endswith(".glb"):
        return file
    end = 20 + int.from_bytes(raw[12:16], "little")
    return name, json.loads(raw[20:end]), raw[end:]


def within(old, new):
    """Whether every value of some JSON is also in the other, which may have more fields."""
    if isinstance(old, dict):
        return all(within(value, new[key]) for key, value in old.items())
    return len(old) == len(new) and all(map(within, old, new)) if type(old) is list else old == new


@pytest.mark.parametrize("number", range(1, schema.FORMAT + 1))
def test_each_formats_fixture_is_saved_again_with_all_that_it_held(tmp_path, number):
    fixture = FORMAT_1.with_name(f"format-{number}.purr")
    save(load(fixture), tmp_path / "again.purr")
    old, new = unzipped(fixture), unzipped(tmp_path / "again.purr")
    entry = json.loads(old.pop("take.json"))
    assert entry.pop("format") == number
    assert within(entry, json.loads(new.pop("take.json")))
    assert list(map(contents, sorted(old.items()))) == list(map(contents, sorted(new.items())))


def test_the_format_2_fixture_keeps_its_preset_and_gaits(tmp_path):
    save(load(FORMAT_2), tmp_path / "again.purr")
    take = load(tmp_path / "again.purr")
    assert take.rig.source.preset == "horse"
    assert [each.gait for each in take.paths[0].gaits] == ["pace", "canter"]
    assert load(FORMAT_1).rig.source.preset is None


def test_the_format_3_fixture_keeps_its_anchors():
    assert load(FORMAT_3).paths[0].anchors == (16.5,)
    assert load(FORMAT_2).paths[0].anchors == ()


def test_the_format_4_fixture_keeps_its_species_file():
    take = load(FORMAT_4)
    assert (take.rig.source.preset.name, take.attachments) == ("camel.toml", ())
    assert "amble" in [span.name for span in purrform.plan(take).gaits]


def test_the_format_5_fixture_keeps_its_marks_looks_stays_and_ends():
    take, place = load(FORMAT_5), purrform.Place
    assert (take.starts_moving, take.ends_moving) == (True, True)
    assert take.marks == (purrform.Mark(place(1, -0.5), 3.5),)
    assert [look.target for look in take.looks] == [(1, 0.5, 2), "bird", 1]
    assert (take.looks[0].start, take.looks[0].end) == (place(0, 0.5), place(0, 1.5))
    assert take.actions[1] == purrform.Action("pause", place(2, 2, 0, 2.5), 1.5)
    assert take.paths[1].jumps == (purrform.Jump(-0.25, 0.3, 0),)
    assert purrform.plan(take).gaits[0].is_moving


def test_an_older_format_goes_through_each_migration(monkeypatch):
    def halve(data):
        return data | {"paths": [each | {"speed": each["speed"] / 2} for each in data["paths"]]}

    monkeypatch.setattr(schema, "FORMAT", 3)
    monkeypatch.setattr(schema, "MIGRATIONS", {1: halve, 2: halve})
    assert load(FORMAT_1).paths[0].speed == 1.25 / 4


def test_equal_samples_are_stored_once_and_keep_their_own_notes(path):
    first = purrform.read_curve("sample:jump")
    same, noted = purrform.read_curve("sample:jump"), replace(first, notes=("x",))
    save(purrform.Take().with_path(first).with_path(same).with_path(noted), path)
    assert list(unzipped(path)) == ["take.json", "samples/0.npy"]
    assert [each.recording.notes for each in load(path).paths] == [(), (), ("x",)]


@pytest.mark.parametrize(
    "name", ["\ud800 \\ud800", "\0\r\n\u2028", "/usr/bin", " =1+1 ", "e\u0301"]
)
def test_any_text_in_a_name_is_kept(path, name):
    save(purrform.Take().with_layer("spine", name=name), path)
    assert load(path).layers[0].name == name


def test_numpy_numbers_and_lists_are_saved_as_plain_ones(path):
    curve = purrform.Recording([0, 1, 2], np.arange(9, dtype=np.float32).reshape(3, 3).T)
    take = purrform.Take().with_path(curve, speed=np.float32(0.5), find_jumps=np.False_)
    save(take, path)
    assert literal(load(path)) == literal(take)


def test_a_model_in_several_files_is_stored_whole_and_without_folders(tmp_path, path):
    model = read_gltf(stick_cat(tmp_path))
    (tmp_path / "bones.bin").write_bytes(b"".join(model.pieces()))
    model.json["buffers"][0]["uri"] = "bones.bin"
    model.json["asset"]["extras"] = {"source": "C:\\Users\\Ann Lee\\cat.blend"}
    picture = "data:image/png;base64," + base64.b64encode(b"\x89PNG").decode()
    model.json["images"] = [{"uri": picture, "name": f"{tmp_path}/fur.png"}]
    (tmp_path / "cat.gltf").write_text(json.dumps(model.json))
    curve = replace(purrform.read_curve("sample:jump"), notes=(f"From {tmp_path}/a.csv, 2 m/s.",))
    save(purrform.Take(purrform.load_rig(tmp_path / "cat.gltf")).with_path(curve), path)
    (tmp_path / "bones.bin").unlink()
    assert tmp_path.name.encode() not in path.read_bytes()
    assert b"Ann Lee" not in path.read_bytes()
    assert load(path).paths[0].recording.notes == ("From a.csv, 2 m/s.",)


def test_a_joint_named_like_a_path_keeps_its_name(tmp_path, path):
    model = edited_cat(tmp_path, lambda gltf, body: gltf["nodes"][body["head"]].update(name="/a/b"))
    save(purrform.Take(purrform.load_rig(model)).with_layer("joint", joint="/a/b"), path)
    assert load(path).layers[0].joint == "/a/b"


@pytest.mark.parametrize("top", ["", "./", "my take/", "a/b/", "take\\"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_it_opens_after_being_unzipped_edited_and_zipped(path, top, encoding):
    files = unzipped(FORMAT_1)
    text = files["take.json"].decode().replace('"speed": 1.25', '"speed": 2')
    files["take.json"] = text.replace("\n", "\r\n").encode(encoding)
    files["samples/0.npy"] = npy(np.asfortranarray([(0, 0, 1, 0), (4, 0, 1, 3)], ">i4"))
    files |= {"samples/": b"", ".DS_Store": b"\0", "notes.txt": codecs.BOM_UTF8}
    slash = "\\" if "\\" in top else "/"
    files = {top + name.replace("/", slash): data for name, data in reversed(files.items())}
    take = load(zipped(path, {"__MACOSX/take.json": b"\0", "__MACOSX/._take.json": b"\0"} | files))
    assert take.paths[0].speed == 2
    assert take.paths[0].recording.positions.tolist() == [[0, 1, 0], [0, 1, 3]]
    assert literal(take.layers) == literal(load(FORMAT_1).layers)


def test_whole_numbers_may_have_a_point(path):
    files = unzipped(FORMAT_1)
    files["take.json"] = json.dumps(json.loads(files["take.json"], parse_int=float)).encode()
    assert literal(load(zipped(path, files))) == literal(load(FORMAT_1))


def test_a_field_that_is_left_out_has_its_default(path):
    take = load(zipped(path, with_value(unzipped(FORMAT_1), ("paths", 0), {"recording": 0})))
    assert (take.paths[0].speed, take.paths[0].jumps, take.paths[0].join) == (1, (), "blend")


@pytest.mark.parametrize(
    ("times", "positions", "speed", "message"),
    [
        ([0, 1], [(0, 0, 0), (np.nan, 0, 0)], 1, r"paths\[0\].recording: Row 1 holds NaN"),
        ([0, 1], [(0, 0), (1, 1)], 1, r"\(n, 3\) positions"),
        ([0, 1], [(0, 0, 0), (1, 0, 0)], 1e-4, "one hour"),
    ],
)
def test_what_could_not_be_opened_is_not_saved(path, times, positions, speed, message):
    path.write_bytes(b"old")
    with pytest.raises(PurrformError, match=message):
        save(purrform.Take().with_path(purrform.Recording(times, positions), speed=speed), path)
    assert [file.read_bytes() for file in path.parent.iterdir()] == [b"old"]


@posix
def test_saving_keeps_permissions_and_links_and_reaches_the_disk_first(path, monkeypatch):
    path.write_bytes(b"old")
    path.chmod(0o640)
    link, held = path.with_name("link.purr"), []
    link.symlink_to(path)
    monkeypatch.setattr(os, "fsync", lambda _: held.append(path.read_bytes()[:2]))
    save(purrform.Take(), link)
    assert held == [b"ol", b"PK"]  # the new file before it is renamed, then its folder
    assert link.is_symlink()
    assert stat.S_IMODE(path.stat().st_mode) == 0o640


PAUSING = """
import sys, zipfile, purrform
write = zipfile.ZipFile.writestr
def pause(archive, info, data):
    write(archive, info, data)
    archive.fp.flush()
    print("half saved", flush=True)
    sys.stdin.read()
zipfile.ZipFile.writestr = pause
purrform.save(purrform.load(sys.argv[1]).without_layer(0), sys.argv[1])
"""


def test_killing_the_process_mid_save_leaves_the_old_file(path):
    path.write_bytes(FORMAT_1.read_bytes())
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", PAUSING, path], **pipes) as process:
        assert process.stdout.readline() == "half saved\n"
        process.kill()
        process.wait()
    (draft,) = set(path.parent.iterdir()) - {path}
    assert 0 < draft.stat().st_size < path.stat().st_size
    assert path.read_bytes() == FORMAT_1.read_bytes()
    save(load(path).without_layer(0), path)
    assert len(load(path).layers) == 6
