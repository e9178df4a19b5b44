"""A ground that is dropped on the studio replaces the room, and stays through all that follows."""

import io
import zipfile

import grounds
import numpy as np
import pytest
from filings import autosaves, bring, eventually, post
from PIL import Image

import purrform
from purrform.studio.animals.swap import swapped
from purrform.studio.grounds.waiting_place import waiting_place

HIP = 0.25  # metres


def stl(tmp_path, *parts):
    return grounds.write_stl(tmp_path / "made.stl", *parts).read_bytes()


def lay(studio, files, **query):
    return bring(studio, files, route="/api/ground", **query)


def with_ground(client):
    return client.expect("state", where=lambda state: state["ground"])["ground"]


def test_a_ground_replaces_the_room_in_one_step_and_a_refusal_changes_nothing(studio, tmp_path):
    client = studio.connect()
    room = client.state["blocks"]
    block = {"kind": "block", "block": client.id_of("block")}
    client.change("add_look", start=0, end=1, target=block)
    assert "hall.stl" in lay(studio, {"hall.stl": b"solid nothing"})["text"]
    assert "no model" in lay(studio, {"notes.txt": b"hello"})["text"]

    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("hall.stl", stl(tmp_path, grounds.floor()))
        archive.writestr("shed.stl", stl(tmp_path, grounds.sofa()))
    files = {"both.zip": packed.getvalue()}
    assert lay(studio, files)["models"] == ["hall.stl", "shed.stl"]
    lay(studio, files, model="hall.stl")
    assert with_ground(client)["most"] == pytest.approx([3, 0, 12])
    assert (client.state["blocks"], client.state["post"], client.state["looks"]) == ([], None, [])

    client.change("remove_ground")
    assert client.state["ground"] is None
    client.ask("undo")
    assert client.state["ground"]["name"] == "hall.stl"
    client.ask("undo")
    assert (client.state["ground"], client.state["blocks"]) == (None, room)
    assert len(client.state["looks"]) == 1

    picture = io.BytesIO()
    Image.linear_gradient("L").resize((8, 8)).save(picture, "PNG")
    lay(studio, {"hills.png": picture.getvalue()})
    assert with_ground(client)["up"] is None


def test_a_ground_is_sized_drawn_on_upstairs_and_kept(studio, tmp_path):
    client = studio.connect()
    lay(
        studio,
        {"house.stl": stl(tmp_path, 100 * grounds.two_storeys()[..., [0, 2, 1]] * (1, -1, 1))},
    )
    with_ground(client)
    client.change("edit_ground", up="z", scale=1)
    key = client.state["ground"]["key"]
    assert client.change("edit_ground", scale=0)["type"] == "problem"
    client.change("edit_ground", scale=0.01)
    assert client.state["ground"]["most"] == pytest.approx([3, 2.52, 12])
    assert client.state["ground"]["key"] == key
    assert studio.fetch(studio.address("/models/ground.glb", key=key)).body.startswith(b"glTF")
    assert studio.fetch(studio.address("/models/ground.glb", key="old")).status == 404

    times = np.linspace(0, 2, 20)
    client.draw(times, np.column_stack([2 + 0 * times, 2.52 + 0 * times, 0.5 * times]))
    assert client.state["route"]["points"][1::3] == pytest.approx(
        [2.52] * len(client.state["route"]["headings"]), abs=0.01
    )

    order = {"resize": False, "change": {"op": "height", "height": 0.3}}
    assert post(studio, "animal", **order)["key"]

    def kept():
        takes = map(purrform.load, autosaves(studio))
        return next((take for take in takes if take.rig.hip_height == pytest.approx(0.3)), None)

    ground = eventually(kept).stage.ground
    assert (ground.name, ground.scale, ground.up) == ("house.stl", 0.01, "z")


def test_the_animal_waits_indoors_on_free_floor_wherever_the_ground_is():
    away = np.array([40.0, -7.0, 15.0])
    room = grounds.flipped(grounds.box((-3, 0, -3), (3, 2.5, 3)), 1)
    pillar = grounds.box((-0.5, 0, -0.5), (0.5, 2.5, 0.5))
    x, y, z = waiting_place(grounds.stage_of(room + away, pillar + away), HIP) - away
    assert y == pytest.approx(0, abs=1e-4)
    assert 0.5 + HIP < max(abs(x), abs(z)) < 3 - HIP


def test_the_animal_waits_beside_a_ground_that_has_no_room_for_it():
    x, y, z = waiting_place(grounds.stage_of(grounds.box((0, 1, 0), (0.3, 2, 0.3))), HIP)
    assert (x, y) == pytest.approx((0.15, 1))
    assert z < -HIP


def test_another_animal_resizes_a_ground_only_once_it_has_a_path():
    bare = purrform.Take(stage=grounds.stage_of(grounds.floor()))
    drawn = bare.with_path(purrform.read_curve("sample:jump"))
    rig = purrform.load_rig(height=3 * bare.rig.hip_height)
    scales = [swapped(take, rig, resize=True)[0].stage.ground.scale for take in (bare, drawn)]
    assert scales == pytest.approx([1, 3])
