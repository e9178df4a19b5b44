"""A ground goes with its take: into a .purr, a batch and every export."""

import io
from dataclasses import replace

import grounds
import numpy as np
import pytest
from PIL import Image
from purrs import FORMAT_5, FORMAT_6, unzipped, with_value, zipped
from readers import Player, validator_complaints

import purrform
from purrform import PurrformError
from purrform.formats.gltf.reader import read_gltf
from purrform.rig.materials import MaterialReader
from purrform.studio.animals.swap import swapped
from purrform.take.purr import packing

HIGH = 3.0  # metres, of the yard
SHEET = "".join(f"v {x} {z} {HIGH}\n" for x, z in [(-4, -4), (4, -4), (4, 4), (-4, 4)])


@pytest.fixture
def yard(tmp_path, monkeypatch):
    """A textured square with Z up, and a curve over it."""
    monkeypatch.chdir(tmp_path)
    Image.new("RGB", (4, 4), "red").save("brick.png")
    (tmp_path / "yard.mtl").write_text("newmtl brick\nmap_Kd /home/ann/art/brick.png\n")
    faces = "vt 0 0\nusemtl brick\nf 1/1 2/1 3/1 4/1\n"
    (tmp_path / "yard.obj").write_text(f"mtllib yard.mtl\n{SHEET}{faces}")
    (tmp_path / "walk.csv").write_text("t,x,y,z\n0,0,0,0\n1,0,-0.6,0\n")
    return tmp_path / "yard.obj"


def test_a_take_stores_its_ground_and_no_folder(yard):
    purrform.animate("walk.csv", "a.purr", stage=yard, up="z", stage_scale=2)
    stored = yard.with_name("a.purr").read_bytes()
    assert not any(folder in stored for folder in (bytes(yard.parent), b"/home/ann"))
    corners = purrform.load_ground(yard, scale=2, up="z").corners
    yard.unlink()
    purrform.add_layer("a.purr", "tail-wag", purrform.read_wand("walk.csv"), output="b.purr")
    purrform.animate("b.purr", "c.purr", height=0.4)
    take = purrform.load("c.purr")
    assert (take.stage.ground.name, take.attachments) == ("yard.obj", ())
    assert take.stage.ground.corners.tolist() == corners.tolist()


def test_a_ground_is_encoded_once_however_the_take_is_edited():
    take = purrform.Take(stage=grounds.stage_of(grounds.floor()))
    take = take.with_path(purrform.curve_from_points([0, 1], [[0, 0], [0, 0.5]]))
    larger, _ = swapped(take, purrform.load_rig(height=2 * take.rig.hip_height), resize=True)
    assert larger.stage.ground.bounds == pytest.approx(2 * take.stage.ground.bounds)
    assert packing.pack(larger)["ground.glb"] is packing.pack(take)["ground.glb"]


def test_the_format_6_fixture_keeps_its_ground():
    ground = purrform.load(FORMAT_6).stage.ground
    assert (ground.name, ground.scale, ground.up) == ("step.stl", 0.5, "z")
    assert ground.bounds.tolist() == [[-2, 0, -2], [2, 0.25, 3]]


def test_an_older_take_has_no_ground_and_keeps_a_file_of_that_name(tmp_path):
    old = purrform.load(zipped(tmp_path / "a.purr", unzipped(FORMAT_5) | {"ground.glb": b"mine"}))
    assert old.stage.ground is None
    purrform.save(replace(old, stage=purrform.load(FORMAT_6).stage), tmp_path / "a.purr")
    new = purrform.load(tmp_path / "a.purr")
    assert (new.stage.ground.name, new.attachments) == ("step.stl", (("ground 2.glb", b"mine"),))


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [("scale", 0, "scale"), ("up", "x", "up axis"), ("file", "take.json", "take.json")],
)
def test_a_stored_ground_is_checked(tmp_path, field, value, message):
    files = with_value(unzipped(FORMAT_6), ("stage", "ground", field), value)
    with pytest.raises(PurrformError, match=f"stage.ground.*{message}"):
        purrform.load(zipped(tmp_path / "a.purr", files))


def test_options_apply_to_the_ground_of_a_take(yard):
    purrform.animate("walk.csv", "flat.purr", up="z")
    purrform.animate("flat.purr", "a.purr", stage="yard.obj", up="z")
    purrform.animate("a.purr", "b.purr", stage_scale=0.5)
    assert purrform.load("b.purr").stage.floor == HIGH / 2
    with pytest.raises(PurrformError, match="this stage has none"):
        purrform.animate("flat.purr", "c.glb", stage_scale=2)
    with pytest.raises(PurrformError, match="also an input"):
        purrform.animate("a.purr", "brick.png", stage=purrform.load_ground(yard))


def test_a_ground_shares_the_up_axis_of_a_curve_whose_format_has_one(yard):
    yard.with_name("walk.txt").write_text("0 0 0 0 0 0 0 1\n1 0 -0.6 0 0 0 0 1\n")  # TUM
    purrform.animate("walk.txt", "a.purr", stage=yard)
    assert purrform.load("a.purr").stage.floor == HIGH


def test_a_glb_has_the_ground_with_its_texture_and_the_animal_on_it(yard):
    block = purrform.Block(x=6, z=0, length=1, width=1, height=HIGH + 0.5)
    stage = purrform.Stage([block], ground=purrform.load_ground(yard, up="z"))
    purrform.animate("walk.csv", "a.glb", stage=stage, up="z", fps=5)
    assert not validator_complaints(yard.with_name("a.glb"))
    assert Player(yard.with_name("a.glb")).vertices(np.zeros(1))[..., 1].min() == pytest.approx(
        HIGH, abs=0.005
    )
    document = read_gltf(yard.with_name("a.glb"))
    meshes = {mesh.get("name"): mesh["primitives"] for mesh in document.json["meshes"]}
    material, _ = MaterialReader(document).material(meshes["ground"][0]["material"])
    assert Image.open(io.BytesIO(material.texture)).getpixel((0, 0))[:3] == (255, 0, 0)
    for name in ("ground", "floor", "platform_1"):
        points = document.accessor(meshes[name][-1]["attributes"]["POSITION"])
        assert points[:, 1].min() == pytest.approx(HIGH, abs=0.005)


def test_a_batch_sends_its_ground_and_finds_contacts_under_a_table(yard):
    upright = [each[..., [0, 2, 1]] * (1, -1, 1) for each in (grounds.floor(), grounds.table())]
    grounds.write_stl("room.stl", *(each + np.array([0, 2.3, -0.3]) for each in upright))
    jobs = yard.with_name("jobs.toml")
    jobs.write_text('curves = "walk.csv"\nup = "z"\nstage = "room.stl"\nformats = ["npz", "bvh"]')
    assert purrform.run_batch(jobs, processes=1).failed == {}
    arrays = np.load("out/walk.npz")
    assert arrays["positions"][..., 1].min() == pytest.approx(-0.3, abs=0.03)
    assert arrays["contacts"][0].all()
    assert not arrays["contacts"].all()
    purrform.animate("walk.csv", "alone.bvh", stage="room.stl", up="z")
    assert yard.with_name("alone.bvh").read_text() == (yard.parent / "out/walk.bvh").read_text()
