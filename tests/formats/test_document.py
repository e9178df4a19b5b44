import base64
import json

import numpy as np
import pytest

from purrform.errors import PurrformError
from purrform.formats import folder
from purrform.formats.gltf.document import Document
from purrform.formats.gltf.nodes import decompose, local_matrix, read_tree
from purrform.formats.gltf.reader import read_gltf
from purrform.formats.gltf.writer import write_document
from purrform.rig.loader import CAT


def gltf(folder, **content):
    path = folder / "model.gltf"
    path.write_text(json.dumps({"asset": {"version": "2.0"}, **content}))
    return path


def test_a_round_trip_keeps_every_byte_and_unknown_key(tmp_path):
    first = read_gltf(CAT)
    first.json["nodes"][0] |= {"extras": {}, "extensions": {"ACME_x": {"é": [1, None]}}}
    write_document(first, tmp_path / "a.glb")
    second = read_gltf(tmp_path / "a.glb")
    assert second.json == first.json
    assert b"".join(second.pieces()) == b"".join(first.pieces())


def test_a_copy_is_independent():
    document = Document()
    document.add_accessor(np.arange(3, dtype="u1"))
    twin = document.copy()
    assert twin.accessor(twin.add_accessor(np.array([0.5]))).tolist() == [[0.5]]
    assert (len(document.json["accessors"]), document.size, twin.size) == (1, 4, 8)


def test_stride_normalisation_and_sparse_values():
    document = Document()
    view = document.add_view(np.array([9, 127, -128, 9, 9, 0, 127, 9], "i1").tobytes())
    document.json["bufferViews"][view]["byteStride"] = 4
    pairs = {"componentType": 5120, "type": "VEC2", "count": 2}
    packed = document.add("accessors", pairs | {"bufferView": view, "byteOffset": 1})
    document.json["accessors"][packed]["normalized"] = True
    assert document.accessor(packed).tolist() == [[1, -1], [0, 1]]

    sparse = {
        "count": 1,
        "indices": {"bufferView": document.add_view(b"\x01"), "componentType": 5121},
        "values": {"bufferView": document.add_view(b"\x05\x06")},
    }
    unstored = document.add("accessors", pairs | {"sparse": sparse})
    assert document.accessor(unstored).tolist() == [[0, 0], [5, 6]]
    document.json["accessors"][packed]["count"] = 3
    with pytest.raises(PurrformError, match="does not fit"):
        document.accessor(packed)


def test_outside_files_and_data_uris_are_gathered_into_one_buffer(tmp_path):
    (tmp_path / "my data.bin").write_bytes(b"abc")
    (tmp_path / "coat.png").write_bytes(b"\x89PNG....")
    inline = "data:application/octet-stream;base64," + base64.b64encode(b"12345").decode()
    path = gltf(
        tmp_path,
        buffers=[{"uri": "my%20data.bin", "byteLength": 3}, {"uri": inline, "byteLength": 5}],
        bufferViews=[
            {"buffer": 0, "byteLength": 3},
            {"buffer": 1, "byteOffset": 2, "byteLength": 3},
        ],
        images=[{"uri": "coat.png"}],
    )
    write_document(read_gltf(path), tmp_path / "a.glb")
    document = read_gltf(tmp_path / "a.glb")
    assert [bytes(document.view(n)) for n in range(3)] == [b"abc", b"345", b"\x89PNG...."]
    assert document.json["images"] == [{"mimeType": "image/png", "bufferView": 2}]


@pytest.mark.parametrize(
    "uri", ["../a.bin", "%2e%2e/a.bin", "..\\a.bin", "link", "{}", "file://{}"]
)
def test_nothing_is_read_from_outside_the_folder(tmp_path, uri):
    (tmp_path / "a.bin").write_bytes(b"abcd")
    (folder := tmp_path / "model").mkdir()
    (folder / "link").symlink_to(tmp_path / "a.bin")
    path = gltf(folder, buffers=[{"uri": uri.format(tmp_path / "a.bin"), "byteLength": 4}])
    with pytest.raises(PurrformError, match="outside its own folder"):
        read_gltf(path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"extensionsRequired": ["ACME_x"]}, "ACME_x"),
        ({"buffers": [{"uri": "absent.bin", "byteLength": 4}]}, "model.gltf needs"),
        ({"buffers": [{"byteLength": 4}]}, "buffer 0 is missing"),
        ({"buffers": 7}, "not valid glTF"),
        ({"asset": {"version": "1.0"}}, "version is 1.0"),
        ({"scenes": [{"nodes": [0]}], "nodes": [{"children": [0]}]}, "loop"),
        ({"scenes": [{"nodes": [-1]}], "nodes": [{}]}, "does not exist"),
    ],
)
def test_unusable_models_are_refused(tmp_path, content, message):
    with pytest.raises(PurrformError, match=message):
        read_tree(read_gltf(gltf(tmp_path, **content)))


def test_cut_and_oversized_files_are_refused(tmp_path):
    (tmp_path / "a.glb").write_bytes(CAT.read_bytes()[:5000])
    with pytest.raises(PurrformError, match="cut short"):
        read_gltf(tmp_path / "a.glb")
    with (tmp_path / "a.glb").open("wb") as file:
        file.truncate(folder.MAX_BYTES + 1)
    with pytest.raises(PurrformError, match="500 MB"):
        read_gltf(tmp_path / "a.glb")


def test_decomposing_a_matrix_loses_nothing():
    random = np.random.default_rng(0)
    for rotation in [*np.eye(4), *random.normal(size=(50, 4))]:
        node = {"rotation": rotation, "scale": random.normal(size=3), "translation": (1, 2, 3)}
        parts = dict(
            zip(("translation", "rotation", "scale"), decompose(local_matrix(node)), strict=True)
        )
        np.testing.assert_allclose(local_matrix(parts), local_matrix(node), atol=1e-9)
