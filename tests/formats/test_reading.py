import base64
import io
import json

import DracoPy
import numpy as np
import pytest
from beasts import beast
from fittings import trot
from PIL import Image
from readers import validator_complaints

import purrform
from purrform import PurrformError, load_rig
from purrform.formats.gltf.compression import DRACO
from purrform.formats.gltf.document import Document
from purrform.formats.gltf.images import missing_textures
from purrform.formats.gltf.reader import read_gltf
from purrform.formats.gltf.writer import write_document
from purrform.rig.loader import CAT


def pixel(document, index):
    view = document.view(document.json["images"][index]["bufferView"])
    return Image.open(io.BytesIO(view)).getpixel((0, 0))


def test_missing_textures_get_neutral_stand_ins_and_moved_ones_are_found(tmp_path):
    (folder := tmp_path / "model").mkdir()
    for place in (tmp_path / "secret.png", folder / "my coat.png"):
        Image.new("RGB", (1, 1), (9, 9, 9)).save(place)
    uris = ["gone.png", "bumps.png", "../secret.png", "C:\\art\\my coat.png"]
    content = {
        "asset": {"version": "2.0"},
        "images": [{"uri": uri} for uri in uris],
        "textures": [{"source": 1}],
        "materials": [{"normalTexture": {"index": 0}}],
    }
    (folder / "a.gltf").write_text(json.dumps(content))
    document = read_gltf(folder / "a.gltf")
    white = 255, 255, 255
    assert [pixel(document, n) for n in range(4)] == [white, (128, 128, 255), white, (9, 9, 9)]
    assert "'gone.png', 'bumps.png', 'secret.png'. " in missing_textures(document)[0]


def test_an_animal_without_its_texture_loads_with_a_note(tmp_path):
    document = read_gltf(CAT)
    document.json["images"][0] = {"uri": "coat.png"}
    write_document(document, path := tmp_path / "bare.glb")
    (note,) = load_rig(path).notes
    assert "'coat.png'" in note


def packed(folder, points, triangles, cut=None):
    document = Document()
    shades = np.arange(3 * len(points), dtype="u1").reshape(-1, 3)
    data = DracoPy.encode(points, triangles, colors=shades)
    ids = {
        a["num_components"] * a["data"].itemsize: a["unique_id"]
        for a in DracoPy.decode(data).attributes
    }
    vectors = {"type": "VEC3", "count": len(points)}
    document.json["accessors"] = [
        vectors | {"componentType": 5126},
        vectors | {"componentType": 5121, "normalized": True},
        {"type": "SCALAR", "count": triangles.size, "componentType": 5123},
    ]
    packing = {
        "bufferView": document.add_view(data[:cut]),
        "attributes": {"POSITION": ids[12], "COLOR_0": ids[3]},
    }
    primitive = {"attributes": {"POSITION": 0, "COLOR_0": 1}, "indices": 2}
    document.add("meshes", {"primitives": [primitive | {"extensions": {DRACO: packing}}]})
    document.json |= {"extensionsUsed": [DRACO], "extensionsRequired": [DRACO]}
    write_document(document, folder / "packed.glb")
    return folder / "packed.glb"


def test_draco_is_unpacked_into_a_valid_plain_model(tmp_path):
    points = np.array([(0, 0, 0), (1, 0, 0), (0, 2, 0), (0, 0, 3)], "f4")
    triangles = np.array([(0, 1, 2), (0, 2, 3)])
    document = read_gltf(packed(tmp_path, points, triangles))
    order = np.rint(document.accessor(1)[:, 0] * 255 / 3).astype(int)
    assert document.accessor(0) == pytest.approx(points[order], abs=1e-3)
    corners = order[document.accessor(2).reshape(-1, 3)]
    assert sorted(np.sort(corners).tolist()) == triangles.tolist()
    assert DRACO not in json.dumps(document.json)
    with pytest.raises(PurrformError, match="Draco data cannot be unpacked"):
        read_gltf(packed(tmp_path, points, triangles, cut=20))
    write_document(document, tmp_path / "plain.glb")
    assert validator_complaints(tmp_path / "plain.glb") == []


@pytest.mark.parametrize(
    ("start", "advice"), [(b"BLENDER-v400", "in Blender"), (b"PK\3\4", "unpack it")]
)
def test_other_downloads_are_refused_with_the_way_to_a_model(tmp_path, start, advice):
    (path := tmp_path / "wolf.glb").write_bytes(start + bytes(40))
    with pytest.raises(PurrformError, match=f"not a glTF model.*{advice}"):
        read_gltf(path)


def test_whole_numbers_may_have_a_point_and_bad_json_is_placed(tmp_path):
    text = """{"asset": {"version": "2.0"},
        "buffers": [{"byteLength": 4.0, "uri": "data:;base64,AQIDBA=="}],
        "bufferViews": [{"buffer": 0.0, "byteOffset": 1.0, "byteLength": 2.0}]}"""
    (path := tmp_path / "a.gltf").write_text(text)
    assert bytes(read_gltf(path).view(0)) == b"\2\3"
    path.write_text(text.replace("2.0}]", "2.0},]"))
    with pytest.raises(PurrformError, match="line 3 column"):
        read_gltf(path)


@pytest.mark.parametrize("scenes", [None, [], [{}], "second"])
def test_a_model_needs_no_default_scene(tmp_path, scenes):
    document = read_gltf(beast(tmp_path, mapped=True).path)
    own = document.json.pop("scenes")
    del document.json["scene"]
    if scenes is not None:
        document.json["scenes"] = [{}, *own] if scenes == "second" else scenes
    write_document(document, tmp_path / "a.glb")
    rig = load_rig(tmp_path / "a.glb")
    assert rig.hip_height == pytest.approx(0.5, abs=0.01)
    purrform.write(trot(rig), tmp_path / "out.glb", fps=2)
    written = read_gltf(tmp_path / "out.glb").json
    assert written["scenes"][written["scene"]]["nodes"] == own[0]["nodes"]


def nested(depth):
    return b"[" * depth + b"]" * depth


def test_json_may_be_nested_200_deep_and_no_more(tmp_path):
    made = beast(tmp_path)
    document = read_gltf(made.path)
    data = base64.b64encode(b"".join(document.pieces())).decode()
    document.json["buffers"][0]["uri"] = f"data:;base64,{data}"

    def model(depth):
        text = json.dumps(document.json | {"extras": "?"}).encode()
        (tmp_path / "a.gltf").write_bytes(text.replace(b'"?"', nested(depth - 1)))
        return tmp_path / "a.gltf"

    purrform.save(purrform.Take(load_rig(model(200))), tmp_path / "a.purr")
    purrform.write(trot(purrform.load(tmp_path / "a.purr").rig), tmp_path / "a.glb", fps=2)
    assert nested(199) in (tmp_path / "a.glb").read_bytes()
    for depth in (201, 900, 100_000):
        with pytest.raises(PurrformError, match=r"a\.gltf has JSON nested .* limit of 200"):
            load_rig(model(depth))
        (tmp_path / "map.json").write_bytes(b'{"legs": %s}' % nested(depth - 1))
        with pytest.raises(PurrformError, match=r"map\.json has JSON nested .* limit of 200"):
            load_rig(made.path, anatomy=tmp_path / "map.json")
    (loop := []).extend([loop, loop])
    with pytest.raises(PurrformError, match="limit of 200"):
        load_rig(made.path, anatomy={"legs": loop})
