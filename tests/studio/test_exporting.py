import io
import json
import re
import struct
import zipfile
from base64 import b64decode

import pytest
from filings import eventually, post, save, walk

import purrform

LONG = {"format": "bvh", "fps": 1000}  # slow to write, with no need of OpenGL


@pytest.fixture
def scratch(idle_studio):
    """The studio's temporary folder. Ask for it before `studio`."""
    folder = idle_studio.home / "scratch"
    folder.mkdir()
    idle_studio.environment["TMPDIR"] = str(folder)
    return folder


def ending(client, ticket):
    return client.expect(
        "export", where=lambda news: news["ticket"] == ticket and news["phase"] != "working"
    )


def downloaded_zip(studio, ticket):
    return zipfile.ZipFile(io.BytesIO(studio.fetch(studio.address(f"/api/exports/{ticket}")).body))


def keys_in(glb):
    model = json.loads(glb[20 : 20 + struct.unpack_from("<I", glb, 12)[0]])
    return model["accessors"][model["animations"][0]["samplers"][0]["input"]]["count"]


def test_exports_are_of_the_take_as_it_was_and_leave_nothing(scratch, studio, client, tmp_path):
    assert "Draw a path" in post(studio, "exports", ticket="empty", format="glb")["text"]
    walk(client)
    duration = client.state["duration"]
    save(studio, name="Café: 1/2")
    assert post(studio, "exports", ticket="a", format="glb", fps=30) is None
    assert "being exported" in post(studio, "exports", ticket="b", format="glb")["text"]
    walk(studio.connect())
    assert ending(client, "a")["phase"] == "done"
    reply = studio.fetch(studio.address("/api/exports/a"))
    assert reply.headers["Content-Disposition"].endswith("Caf%C3%A9%201%202.glb")
    assert keys_in(reply.body) == pytest.approx(30 * duration + 1.5, abs=0.51)

    post(studio, "exports", ticket="c", format="purr")
    ending(client, "c")
    (tmp_path / "copy.purr").write_bytes(studio.fetch(studio.address("/api/exports/c")).body)
    assert len(purrform.load(tmp_path / "copy.purr").paths) == 2
    assert studio.fetch(studio.address("/api/exports/a")).status == 400

    post(studio, "exports", ticket="d", format="gif", size=[9000, 10])
    failure = ending(client, "d")
    assert failure["phase"] == "failed"
    assert "8,192" in failure["notes"][0]
    assert list(scratch.iterdir()) == []

    walk(client, 200)
    post(studio, "exports", ticket="e", **LONG)
    assert post(studio, "exports/e/cancel") is None
    assert ending(client, "e")["phase"] == "cancelled"
    assert list(scratch.iterdir()) == []

    post(studio, "exports", ticket="f", **LONG)
    client.expect("export", where=lambda news: news["progress"])
    assert list(scratch.iterdir())
    studio.kill()
    eventually(lambda: not list(scratch.iterdir()))  # the worker's last act


def test_game_clips_need_no_path_and_come_with_their_sheet(studio, client):
    wanted = ["walk-loop", "attack"]
    assert post(studio, "exports", ticket="a", format="clips", fps=30, only=wanted) is None
    assert ending(client, "a")["file"] == "cat clips.zip"
    with downloaded_zip(studio, "a") as archive:
        assert archive.read("cat clips.glb").startswith(b"glTF")
        assert list(json.loads(archive.read("cat clips.json"))["clips"]) == wanted


def test_game_clips_can_be_an_fbx(studio, client):
    order = {"format": "clips", "model": "fbx", "only": ["walk-loop"]}
    assert post(studio, "exports", ticket="a", **order) is None
    assert ending(client, "a")["file"] == "cat clips fbx.zip"
    with downloaded_zip(studio, "a") as archive:
        assert archive.read("cat clips fbx.fbx").startswith(b"Kaydara FBX Binary")
        assert json.loads(archive.read("cat clips fbx.json"))["file_unit"] == 0.01


def test_game_clips_can_be_a_playable_page(studio, client):
    order = {"format": "clips", "model": "html", "fps": 30, "only": ["idle-loop"]}
    assert post(studio, "exports", ticket="a", **order) is None
    assert ending(client, "a")["file"] == "cat.html"
    reply = studio.fetch(studio.address("/api/exports/a"))
    assert reply.headers["Content-Disposition"].startswith("attachment")
    listing = re.search(rb'data-listing="data:;base64,([^"]+)"', reply.body)[1]
    assert list(json.loads(b64decode(listing))["clips"]) == ["idle-loop"]


def test_part_of_a_take_can_come_as_a_glb_with_its_footfalls(studio, client):
    walk(client)
    order = {"format": "glb", "fps": 24, "span": [0.5, 2], "footfalls": True}
    assert post(studio, "exports", ticket="a", **order) is None
    assert ending(client, "a")["file"] == "Untitled glb.zip"
    with downloaded_zip(studio, "a") as archive:
        assert keys_in(archive.read("Untitled glb.glb")) == 24 * 1.5 + 1
        assert json.loads(archive.read("Untitled glb.footfalls.json"))["footfalls"]["LH"]
