"""Unpack Draco and meshopt data as a model is read, so that nothing else meets them."""

import numpy as np

from purrform.formats.folder import MAX_BYTES, too_large
from purrform.formats.gltf.document import INDEX_DATA, VERTEX_DATA, Document, Json
from purrform.formats.gltf.primitives import check_triangle_count, check_triangles
from purrform.geometry.arrays import Floats

MESHOPT = ("EXT_meshopt_compression", "KHR_meshopt_compression")
DRACO = "KHR_draco_mesh_compression"
_INTEGERS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2"}  # by an accessor's componentType


def unpack_meshopt(document: Document) -> None:
    """Point each compressed buffer view at its plain bytes. The buffers are already joined."""
    packed = [
        (view, view["extensions"].pop(name))
        for view in document.json.get("bufferViews", [])
        for name in MESHOPT
        if name in view.get("extensions", {})
    ]
    # The decoder allocates whatever a view claims.
    sizes = [(packing["count"], packing["byteStride"]) for _, packing in packed]
    if not all(type(number) is int and number > 0 for pair in sizes for number in pair):
        raise document.damaged("a compressed buffer view has no size")
    corners = (packing["count"] for _, packing in packed if packing["mode"] == "TRIANGLES")
    check_triangle_count(document.name, sum(corners) // 3)
    if sum(count * stride for count, stride in sizes) > MAX_BYTES:
        raise too_large(f"{document.name}, once unpacked,")
    for view, packing in packed:
        plain = _decoded(document, packing)
        view.update(buffer=0, byteOffset=document.add_bytes(plain), byteLength=len(plain))
        if view.get("extensions") == {}:
            del view["extensions"]
    for name in MESHOPT:
        _forget(document, name)


def _decoded(document: Document, packing: Json) -> bytes:
    import meshopt

    data = bytes(document.view(document.add("bufferViews", packing)))
    document.json["bufferViews"].pop()
    try:
        rows = meshopt.decode_gltf_buffer(
            data, packing["count"], packing["byteStride"], packing["mode"], packing.get("filter")
        )
    except (ValueError, RuntimeError) as error:
        raise document.damaged("a mesh's meshopt data cannot be unpacked") from error
    return bytes(rows.tobytes())


def unpack_draco(document: Document) -> None:
    packed = [
        primitive
        for mesh in document.json.get("meshes", [])
        for primitive in mesh["primitives"]
        if DRACO in primitive.get("extensions", {})
    ]
    check_triangles(document, packed)
    views = {primitive["extensions"][DRACO]["bufferView"] for primitive in packed}
    for primitive in packed:
        _unpack(document, primitive, primitive["extensions"].pop(DRACO))
        if not primitive["extensions"]:
            del primitive["extensions"]
    # The packed bytes are of no more use, and their metadata may name files.
    document.overwrite_views(dict.fromkeys(views, b"\0"))
    _forget(document, DRACO)


def _unpack(document: Document, primitive: Json, packing: Json) -> None:
    import DracoPy

    try:
        mesh = DracoPy.decode(bytes(document.view(packing["bufferView"])))
    except (DracoPy.FileTypeException, MemoryError) as error:
        raise document.damaged("a mesh's Draco data cannot be unpacked") from error

    def replace(old: int, new: int) -> None:
        fresh = document.json["accessors"].pop(new)
        spec = document.item("accessors", old)
        for key in ("min", "max", "byteOffset", "sparse"):
            spec.pop(key, None)
        spec.update(fresh)

    for name, identity in packing["attributes"].items():
        spec = document.item("accessors", primitive["attributes"][name])
        values = mesh.get_attribute_by_unique_id(identity)["data"]
        values = values.astype(_INTEGERS.get(spec["componentType"], float))
        if values.dtype.kind == "f":
            values = _mended(name, values, "WEIGHTS_1" in packing["attributes"])
        new = document.add_accessor(values, bounds=name == "POSITION", target=VERTEX_DATA)
        if (row := values[0].nbytes) % 4:  # each vertex must start on a multiple of four bytes
            padded = np.pad(values.view("u1"), ((0, 0), (0, -row % 4)))
            view = document.add_view(padded.data, VERTEX_DATA)
            document.json["bufferViews"][view]["byteStride"] = padded.shape[1]
            document.json["accessors"][new]["bufferView"] = view
        replace(primitive["attributes"][name], new)
    corners = document.add_accessor(np.ravel(mesh.faces).astype("<u4"), target=INDEX_DATA)
    if "indices" in primitive:
        replace(primitive["indices"], corners)
    else:
        primitive["indices"] = corners
    primitive.pop("mode", None)  # strips come out as triangles


def _mended(name: str, values: Floats, more_weights: bool) -> Floats:
    """Undo Draco's rounding where glTF is strict: in normals, weights and colours."""
    if name in ("NORMAL", "TANGENT"):
        values[:, :3] /= np.linalg.norm(values[:, :3], axis=1, keepdims=True).clip(1e-9)
        values[:, 3:] = np.where(values[:, 3:] < 0, -1, 1)
    elif name == "WEIGHTS_0" and not more_weights:
        values = values.clip(0)
        values /= values.sum(1, keepdims=True).clip(1e-9)
    elif name.startswith("COLOR_"):
        values = values.clip(0, 1)
    return values


def _forget(document: Document, extension: str) -> None:
    for key in ("extensionsUsed", "extensionsRequired"):
        if extension in document.json.get(key, []):
            document.json[key].remove(extension)
            if not document.json[key]:
                del document.json[key]
