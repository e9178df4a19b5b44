import base64
import json

import meshopt
import numpy as np
import pytest
from readers import validator_complaints

from purrform import PurrformError
from purrform.formats.gltf.compression import MESHOPT
from purrform.formats.gltf.writer import write_document
from purrform.formats.models import read_model

POINTS = np.float32([[0, 0, 0], [1, 0, 0], [0, 1, 0]])


def packed(folder, name=MESHOPT[0], **changes):
    parts = {"ATTRIBUTES": POINTS, "TRIANGLES": np.uint32([0, 1, 2])}
    buffers, views = [{"byteLength": 48, "extensions": {name: {"fallback": True}}}], []
    for mode, values in parts.items():
        data = bytes(meshopt.encode_gltf_buffer(values, mode))
        packing = {"buffer": len(buffers), "byteLength": len(data), "mode": mode, "count": 3}
        packing |= {"byteStride": values[0].nbytes} | changes
        views.append({"buffer": 0, "byteLength": values.nbytes, "extensions": {name: packing}})
        uri = f"data:;base64,{base64.b64encode(data).decode()}"
        buffers.append({"byteLength": len(data), "uri": uri})
    bounds = {"min": [0, 0, 0], "max": [1, 1, 0]}
    model = {
        "asset": {"version": "2.0"},
        "extensionsUsed": [name],
        "extensionsRequired": [name],
        "buffers": buffers,
        "bufferViews": views,
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3} | bounds,
            {"bufferView": 1, "componentType": 5125, "type": "SCALAR", "count": 3},
        ],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "nodes": [{"mesh": 0}],
    }
    (path := folder / "packed.gltf").write_text(json.dumps(model))
    return path


@pytest.mark.parametrize("name", MESHOPT)
def test_meshopt_is_unpacked_into_plain_gltf(tmp_path, name):
    document = read_model(packed(tmp_path, name))
    assert document.accessor(0).tolist() == POINTS.tolist()
    assert document.accessor(1).ravel().tolist() == [0, 1, 2]
    assert "meshopt" not in json.dumps(document.json)
    write_document(document, tmp_path / "plain.glb")
    assert validator_complaints(tmp_path / "plain.glb") == []


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"count": 3 * 10**9}, "triangles, over the limit"),
        ({"count": 10**9, "mode": "ATTRIBUTES"}, "once unpacked, is over the limit of 500 MB"),
        ({"count": -3}, "has no size"),
        ({"byteLength": 5}, "meshopt data cannot be unpacked"),
        ({"buffer": 0}, "buffer 0 is missing"),
    ],
)
def test_false_sizes_are_refused_before_unpacking(tmp_path, changes, message):
    with pytest.raises(PurrformError, match=message):
        read_model(packed(tmp_path, **changes))
