"""`animate --rig` gives back all that a model came with, however that was stored."""

import io
import json
from urllib.parse import quote

import DracoPy
import numpy as np
import pytest
from beasts import beast
from PIL import Image
from readers import Player, read_bvh, validator_complaints

from purrform.formats.gltf.document import VERTEX_DATA, NodeTrack
from purrform.formats.gltf.reader import DRACO, read_gltf
from purrform.formats.gltf.writer import write_document

KEPT = ("meshes", "skins", "materials", "textures", "samplers", "cameras", "extensions", "asset")
TROT = ("trot.csv", "--fps", 10)


@pytest.fixture(autouse=True)
def _curve(tmp_path):
    (tmp_path / "trot.csv").write_text("t,x,y,z\n0,0,0,0\n1,1,0,0\n2,2,0,0\n")


def furnished(folder):
    """Two skins and a floor, with a texture, a morph target, a light, a camera and animations."""
    quirks = {"skins": 2, "floor": True, "animated": True, "loose": ["paws"], "rolls": 1}
    made = beast(folder, **quirks, names=lambda _, name: f"狼 <{name}>")
    model = read_gltf(made.path)
    Image.new("RGB", (2, 2), "teal").save(png := io.BytesIO(), "PNG")
    texture = {"source": model.add_image(png.getvalue(), "image/png")}
    texture["sampler"] = model.add("samplers", {"magFilter": 9728})
    fur = {"index": model.add("textures", texture)}
    fur["extensions"] = {"KHR_texture_transform": {"scale": [2, 2]}}

    coat = max(n for n, node in enumerate(model.json["nodes"]) if "skin" in node)
    mesh = model.json["meshes"][model.json["nodes"][coat]["mesh"]]
    primitive = mesh["primitives"][0]
    points = model.accessor(primitive["attributes"]["POSITION"])
    primitive["attributes"]["TEXCOORD_0"] = model.add_accessor(points[:, 1:], target=VERTEX_DATA)
    model.json["materials"][primitive["material"]]["pbrMetallicRoughness"]["baseColorTexture"] = fur
    plump = model.add_accessor(points * (0.2, 0, 0), target=VERTEX_DATA, bounds=True)
    primitive["targets"] = [{"POSITION": plump}]
    mesh |= {"name": "Pelt", "weights": [0], "extras": {"targetNames": ["plump"]}}
    model.add_animation("take", np.arange(2.0), [NodeTrack(coat, "weights", np.arange(2.0))])

    lens = {"type": "perspective", "perspective": {"yfov": 0.7, "znear": 0.1}}
    lamp = {"camera": model.add("cameras", lens), "translation": [0, 2, 3], "extras": {"hp": 7}}
    lamp["extensions"] = {"KHR_lights_punctual": {"light": 0}}
    model.json["scenes"][0]["nodes"].append(model.add("nodes", lamp))
    model.json["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "point"}]}}
    model.json["extensions"]["ACME_game"] = {"team": "wolves"}
    model.json["extensionsUsed"] = [*model.json["extensions"], "KHR_texture_transform"]
    model.json["asset"]["copyright"] = "CC0"
    return model, made, primitive


def as_glb(model, _, folder):
    write_document(model, folder / "wolf.glb")
    return folder / "wolf.glb"


def as_loose_files(model, _, folder):
    tree = model.copy().json
    (folder / "textures").mkdir()
    (folder / "textures/grey fur.png").write_bytes(model.view(tree["images"][0]["bufferView"]))
    (folder / "wolf.bin").write_bytes(b"".join(model.pieces()))
    tree["images"][0] = {"uri": quote("textures/grey fur.png")}
    tree["buffers"][0]["uri"] = "wolf.bin"
    (folder / "wolf.gltf").write_text(json.dumps(tree))
    return folder / "wolf.gltf"


def require(model, extension):
    model.json["extensionsUsed"].append(extension)
    model.json["extensionsRequired"] = [extension]


def as_quantized(model, primitive, folder):
    attributes = primitive["attributes"]
    points = np.round(32767 * model.accessor(attributes["POSITION"])).astype("i2")
    attributes["POSITION"] = model.add_accessor(points, bounds=True)
    view = model.add_view(np.pad(points, ((0, 0), (0, 1))).tobytes(), VERTEX_DATA)
    model.json["bufferViews"][view]["byteStride"] = 8
    model.json["accessors"][-1] |= {"bufferView": view, "normalized": True}
    weights = (254 * model.accessor(attributes["WEIGHTS_0"])).astype("u1")
    weights[:, 0] += 1
    attributes["WEIGHTS_0"] = model.add_accessor(weights, target=VERTEX_DATA)
    model.json["accessors"][-1]["normalized"] = True
    require(model, "KHR_mesh_quantization")
    return as_glb(model, primitive, folder)


def as_draco(model, primitive, folder):
    attributes = dict(primitive["attributes"])
    points = model.accessor(attributes.pop("POSITION"))
    numbers = {name: 10 + n for n, name in enumerate(attributes)}
    packed = DracoPy.encode(
        points,
        model.accessor(primitive["indices"]).reshape(-1, 3),
        quantization_bits=16,
        preserve_order=True,
        generic_attributes={numbers[name]: model.accessor(a) for name, a in attributes.items()},
    )
    (numbers["POSITION"],) = {a["unique_id"] for a in DracoPy.decode(packed).attributes} - {
        *numbers.values()
    }
    model = model.copy()
    for each in (p for mesh in model.json["meshes"] for p in mesh["primitives"] if p == primitive):
        each["extensions"] = {DRACO: {"bufferView": model.add_view(packed), "attributes": numbers}}
        for accessor in (each["indices"], *each["attributes"].values()):
            del model.json["accessors"][accessor]["bufferView"]
    require(model, DRACO)
    return as_glb(model, primitive, folder)


@pytest.mark.parametrize("store", [as_glb, as_loose_files, as_quantized, as_draco])
def test_an_export_keeps_all_that_the_model_came_with(command, tmp_path, store):
    model, made, primitive = furnished(tmp_path)
    code, _, notes = command(
        "animate", *TROT, "--rig", store(model, primitive, tmp_path), "-o", "a.glb"
    )
    assert code == 0, notes
    assert not validator_complaints(tmp_path / "a.glb")
    player, before = Player(tmp_path / "a.glb"), model.json
    after = player.json
    for skin in after["skins"]:
        skin.pop("skeleton", None)  # a hint, which may be added
    for key in (*KEPT, "extensionsUsed", "extensionsRequired"):
        assert after.get(key) == before.get(key), key
    assert after["nodes"][: len(before["nodes"])] == before["nodes"]
    assert [each["name"] for each in after["animations"]] == ["take_2", "take", "nod"]
    assert after["animations"][1:] == before["animations"]
    for index in range(len(before["accessors"])):
        error = abs(player.document.accessor(index) - model.accessor(index).astype(float)).max()
        assert error <= 1e-4 * (store is as_draco)
    pictures = [
        each.view(each.json["images"][0]["bufferView"]) for each in (player.document, model)
    ]
    assert pictures[0] == pictures[1]

    floor = [node.get("name") for node in after["nodes"]].index("Floor")
    nodes = [made.nodes["spine0"], made.nodes["LF_toes"], floor]
    first, last = player.positions(player.times[[0, -1]], nodes)
    assert np.linalg.norm(last - first, axis=1) == pytest.approx([2, 2, 0], abs=0.1)


def test_a_take_holds_its_model_and_its_bvh_matches_its_glb(command, tmp_path):
    model, made, primitive = furnished(tmp_path)
    rig = ("--rig", as_loose_files(model, primitive, tmp_path), "--height", 0.3)
    assert command("animate", *TROT, *rig, "-o", "direct.glb")[0] == 0
    assert command("animate", "trot.csv", *rig, "-o", "wolf.purr")[0] == 0
    for name in ("wolf.gltf", "wolf.bin", "textures/grey fur.png"):
        (tmp_path / name).unlink()
    for name in ("later.glb", "later.bvh"):
        assert command("animate", "wolf.purr", "--fps", 10, "-o", name)[0] == 0
    assert (tmp_path / "later.glb").read_bytes() == (tmp_path / "direct.glb").read_bytes()

    player, bvh = Player(tmp_path / "later.glb"), read_bvh(tmp_path / "later.bvh").positions
    del made.nodes["root"]  # above both skeletons, the armature carries travel
    for name, node in made.nodes.items():
        assert abs(bvh[f"狼_{name}_"] / 100 - player.positions(player.times, node)).max() < 1e-4
