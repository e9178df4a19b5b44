"""Bringing another animal, through the server's routes."""

import io
import json

import numpy as np
import purrs
import pytest
from beasts import beast
from fbx_files import Fbx, layer
from filings import autosaves, bring, eventually, post, walk
from PIL import Image

import purrform
from purrform.body.loader import rig_from
from purrform.formats.gltf.images import missing_textures
from purrform.formats.gltf.reader import read_gltf
from purrform.formats.models import read_model
from purrform.rig.loader import map_of
from purrform.studio.animals.corrections import altered, read_animal
from purrform.studio.animals.state import describe_animal
from purrform.studio.animals.swap import swapped
from purrform.studio.animals.uploads import gather_beside, unpack
from purrform.studio.files.documents import Question
from purrform.studio.files.export_files import bundle
from purrform.studio.files.routes import SAMPLES
from purrform.studio.messages.animals import AnimalOrder
from purrform.studio.messages.files import ExportOrder
from purrform.studio.planned_take import plan_take


def zipped(files):
    return purrs.zipped(io.BytesIO(), files).getvalue()


def as_gltf(path, uri):
    """A model's JSON, and the bytes that it expects at `uri`."""
    document = read_gltf(path)
    document.json["buffers"][0]["uri"] = uri
    return json.dumps(document.json).encode(), b"".join(document.pieces())


def correct(rig, discard=False, **change):
    change |= {"animal": ""} if change["op"] == "pin" else {}
    return altered(AnimalOrder(resize=True, discard=discard, change=change), rig)


def node_on(rig, leg):
    return rig.binding.nodes[rig.anatomy.legs[("LH", "LF", "RH", "RF").index(leg)].lower]


@pytest.fixture(scope="module")
def dog(tmp_path_factory):
    return beast(tmp_path_factory.mktemp("dog"), unit=100, poles=True, loose=["paws"], floor=True)


@pytest.mark.parametrize("height", [0.04, 2.0])
def test_a_much_larger_or_smaller_animal_gives_the_same_performance(height):
    take = purrform.load(SAMPLES / "cat-nap.purr").with_layer(
        "tail-wag", purrform.curve_from_points([0, 0.5, 1], [[0, 0], [0.2, 0], [0, 0]]), at=1
    )
    take = take.edit_path(0, jumps=[purrform.Jump(1.0)])
    factor = height / take.rig.hip_height
    other, notes = swapped(take, purrform.load_rig(height=height), resize=True)
    before, after = plan_take(take).plan, plan_take(other).plan
    assert "room and paths" in notes[0]
    assert [span.name for span in after.gaits] == [span.name for span in before.gaits]
    times = np.linspace(0, before.duration, 30)
    places = after.pose(times * factor**0.5).world()[0] / factor
    assert abs(places - before.pose(times).world()[0]).max() < 0.1 * take.rig.hip_height

    kept, _ = swapped(take, other.rig, resize=False)
    assert (kept.paths, kept.stage, kept.layers) == (take.paths, take.stage, take.layers)


def test_corrections_add_up_and_outlast_a_save(dog, tmp_path):
    rig = correct(read_animal(dog.path, None), op="pin", part="tail", joint=None)
    assert "no tail" in describe_animal(rig).lacks["tail"]
    purrform.save(purrform.Take(rig), tmp_path / "dog.purr")
    rig = correct(purrform.load(tmp_path / "dog.purr").rig, op="height", height=0.7)
    rig = correct(rig, op="pin", part="LF", joint=rig.anatomy.legs[1].toes)
    assert (rig.anatomy.tail, rig.hip_height) == ((), pytest.approx(0.7))

    turned = correct(rig, op="turn")
    assert node_on(turned, "LF") == dog.nodes["RH_lower"]
    head = turned.binding.nodes.index(dog.nodes["head"])
    assert node_on(correct(turned, op="pin", part="head", joint=head), "LF") == node_on(rig, "LF")
    assert len(correct(turned, op="forget").anatomy.tail) >= 4
    with pytest.raises(purrform.PurrformError, match=r"^That spot cannot .* animal's own"):
        correct(rig, op="pin", part="LF", joint=rig.anatomy.legs[3].lower)


def test_edits_to_a_map_outlast_corrections_unless_their_loss_is_agreed(dog):
    found = read_animal(dog.path, None)
    anatomy = map_of(found)
    short = anatomy["legs"]["LH"][:-1]
    edited = rig_from(found.source, anatomy | {"legs": anatomy["legs"] | {"LH": short}})
    rig = correct(edited, op="pin", part="tail", joint=None)
    rig = correct(rig, op="pin", part="RF", joint=rig.anatomy.legs[3].lower)
    assert (map_of(rig)["legs"]["LH"], rig.anatomy.tail) == (short, ())

    same_leg = {"op": "pin", "part": "LH", "joint": rig.anatomy.legs[0].lower}
    for change in (same_leg, {"op": "turn"}, {"op": "forget"}):
        with pytest.raises(Question, match="says of the left hind leg"):
            correct(rig, **change)
    assert map_of(correct(rig, discard=True, op="forget")) == anatomy


def test_an_unlikely_size_is_remarked_on_until_a_height_is_typed(tmp_path):
    horse = read_animal(beast(tmp_path, "horse").path, None)
    assert not describe_animal(horse).notes
    dog = correct(horse, op="preset", preset="dog")
    assert any("1.35 m high at the hip" in note for note in describe_animal(dog).notes)
    assert not describe_animal(correct(dog, op="height", height=1.4)).notes


def test_an_export_does_not_repeat_advice_for_the_command_line(dog, tmp_path):
    take = purrform.Take(rig := read_animal(dog.path, None))
    assert "--height" in "".join(rig.notes)
    path = purrform.curve_from_points([0, 4], [[0, 0], [3, 0]])
    order = ExportOrder(ticket="a", format="loop", fps=30, span=(1, 3))
    notes = bundle(plan_take(take.with_path(path)), order, tmp_path / "a.zip", "a", lambda *_: None)
    assert "--" not in "".join(notes)


def test_a_download_is_read_however_it_is_packed(dog, tmp_path):
    text, data = as_gltf(dog.path, "data/my%20dog.bin")
    inside = {"Rex/scene.gltf": text, "Rex/data/my dog.bin": data, "Rex/about.json": b"{}"}
    litter = {"__MACOSX/Rex/._scene.gltf": b"\0", "../../outside.bin": b"\0"}
    packings = {
        "zip": {"download.zip": zipped(inside | litter)},
        "loose": {"scene.gltf": text, "My Dog.bin": data},
    }
    for name, files in packings.items():
        (folder := tmp_path / name / "Rex").mkdir(parents=True)
        for file, content in files.items():
            (folder / file).write_bytes(content)
        models, map_file = unpack(folder)
        (model,) = models.values()
        gather_beside(model, folder)
        assert describe_animal(read_animal(model, map_file)).name == "Rex"
        assert list(folder.parent.iterdir()) == [folder]


@pytest.mark.parametrize("packing", ["zip in a zip", "sibling folders", "zip of textures"])
def test_textures_that_come_with_an_fbx_are_found_wherever_they_lie(tmp_path, packing):
    fbx, picture = Fbx(), io.BytesIO()
    Image.new("RGB", (2, 2), "red").save(picture, "TGA")
    body = fbx.model("Body", subtype="Mesh")
    fbx.mesh(body, layers=[layer("UV", "UV", np.zeros(8))])
    fbx.texture(fbx.add("Material", "Coat", to=body), "C:\\Art\\Coat.tga")
    model, coat = {"source/dog.fbx": fbx.binary()}, {"textures/coat.tga": picture.getvalue()}
    files = {
        "zip in a zip": {"dog.zip": zipped({"source/dog.zip": zipped(model)} | coat)},
        "sibling folders": model | coat,
        "zip of textures": model | {"textures.zip": zipped(coat), "broken.zip": b"PK"},
    }
    for file, content in files[packing].items():
        (tmp_path / file).parent.mkdir(exist_ok=True)
        (tmp_path / file).write_bytes(content)
    (found,) = unpack(tmp_path)[0].values()
    gather_beside(found, tmp_path)
    document = read_model(found)
    assert len(document.json["images"]) == 1
    assert not missing_textures(document)


def test_a_refused_model_gives_its_reason_and_changes_nothing(shared_studio, dog, tmp_path):
    before, whole = shared_studio.connect().state, zipped({"dog.glb": dog.path.read_bytes()})
    refused = {
        "cut short": {"dog.zip": whole[:-40]},
        "dog.blend is in a format": {"dog.zip": zipped({"source/dog.blend": b"BLENDER"})},
        "dog.fbx cannot be read as FBX": {"dog.zip": zipped({"source/dog.fbx": b"Kaydara"})},
        "no model in notes.zip": {"notes.zip": zipped({"notes.txt": b"Woof"})},
        "empty.glb is not a glTF": {"empty.glb": b""},
        "needs dog.bin": {"dog.gltf": as_gltf(dog.path, "dog.bin")[0]},
        "dog.json": {"dog.glb": dog.path.read_bytes(), "dog.json": b'{"legs": '},
    }
    for reason, files in refused.items():
        text = bring(shared_studio, files)["text"]
        assert reason in text
        assert "purrform-" not in text
    assert shared_studio.connect().state == before


def test_a_swap_is_one_step_and_the_animal_stays_with_the_take(shared_studio, dog, tmp_path):
    walk(client := shared_studio.connect())
    pack = {"pack.zip": zipped({"a/Dog.glb": dog.path.read_bytes(), "a/Cow.glb": b""})}
    assert bring(shared_studio, pack)["models"] == ["Cow.glb", "Dog.glb"]
    bring(shared_studio, pack, model="Dog.glb")
    animal = client.expect("animal")
    assert (animal["name"], animal["hip_height"]) == ("Dog", pytest.approx(0.5, abs=0.02))
    assert "centimetres" in animal["notes"][0]
    assert "--" not in animal["notes"][0]
    eventually(lambda: any(purrform.load(p).rig.source.model for p in autosaves(shared_studio)))

    saved = json.loads(shared_studio.fetch(shared_studio.address("/api/animal/map")).body)
    bring(shared_studio, {"map.json": json.dumps(saved | {"tail": []}).encode("utf-16")})
    assert "tail" in client.expect("animal")["lacks"]
    client.ask("undo")
    assert client.latest["animal"]["lacks"] == {}
    client.ask("undo")
    assert not client.latest["animal"]["is_own"]
    client.ask("redo")
    assert len(client.state["paths"]) == 1

    room = client.state["blocks"]
    assert post(shared_studio, "open", source="new", discard=True) is None
    fresh = shared_studio.connect()
    assert (fresh.latest["animal"]["name"], fresh.state["blocks"]) == ("Dog", room)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ([["wolf.glb", 500_000_001]], "wolf.glb is over the limit of 500 MB."),
        ([[f"{n}.png", 1] for n in range(401)], "over the limit of 400 files."),
    ],
)
def test_a_drop_that_is_too_large_is_told_which_limit_it_passed(shared_studio, files, message):
    target = shared_studio.address("/api/animal/files", sent=json.dumps({"files": files}))
    reply = shared_studio.fetch(target, "POST", b"")
    assert (reply.status, message in json.loads(reply.body)["text"]) == (400, True)
