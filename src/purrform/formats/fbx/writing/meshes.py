"""Write a node's mesh as one FBX geometry, with its blend shapes."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from purrform.errors import unused_name
from purrform.formats.fbx.records import Record
from purrform.formats.fbx.writing.encoding import Output, fields, properties, record, storable
from purrform.formats.fbx.writing.materials import UV_SET, Materials, as_srgb
from purrform.formats.gltf.document import Document, Json
from purrform.formats.gltf.primitives import TRIANGLES, normalised, read_triangles, read_weights
from purrform.formats.surfaces import distinct_rows
from purrform.geometry.arrays import Floats, Ints

Channels = dict[tuple[int, int], int]  # a blend channel's id, by its morph target and its sign


@dataclass(frozen=True, eq=False)
class Mesh:
    """All of a mesh's primitives as one, with values for each of glTF's vertices."""

    points: Floats
    triangles: Ints
    normals: Floats  # zero where a primitive has none, and so is faceted
    uvs: Floats | None
    colours: Floats | None
    joints: Ints  # (vertices, n), into the skin's; n is 0 without a skin
    weights: Floats
    targets: Floats  # (vertices, targets, 3)
    materials: list[int]  # ids
    slots: Ints  # for each triangle, into `materials`


def read_mesh(document: Document, node: Json, materials: Materials) -> Mesh | None:
    """A node's triangles, if it has any."""
    primitives = [
        each
        for each in document.item("meshes", node["mesh"])["primitives"]
        if each.get("mode", TRIANGLES) >= TRIANGLES and "POSITION" in each["attributes"]
    ]
    parts = [_part(document, each, materials, "skin" in node) for each in primitives]
    if not parts:
        return None
    counts, used = [len(part.points) for part in parts], [part.materials[0] for part in parts]
    distinct = list(dict.fromkeys(used))

    def joined(name: str, missing: float = 0.0) -> Floats:
        """Primitives may differ in which attributes they have, and in how many weights."""
        arrays = [getattr(part, name) for part in parts]
        shape = max(each.shape[1:] for each in arrays if each is not None)
        table = np.full((sum(counts), *shape), missing)
        for own, rows in zip(arrays, np.split(table, np.cumsum(counts)), strict=False):
            if own is not None:
                rows[:, : own.shape[1]] = own
        return table

    starts = np.cumsum([0, *counts])
    return Mesh(
        joined("points"),
        np.vstack([part.triangles + start for part, start in zip(parts, starts, strict=False)]),
        joined("normals"),
        joined("uvs") if any(part.uvs is not None for part in parts) else None,
        joined("colours", 1.0) if any(part.colours is not None for part in parts) else None,
        joined("joints").astype(int),
        joined("weights"),
        joined("targets"),
        distinct,
        np.repeat([distinct.index(each) for each in used], [len(p.triangles) for p in parts]),
    )


def add_geometry(output: Output, name: str, mesh: Mesh, matrix: Floats) -> tuple[int, Ints]:
    """Write a mesh, moved by a matrix. Returns its id, and a vertex for each control point."""
    linear = matrix[:3, :3]
    points = mesh.points @ linear.T + matrix[:3, 3]
    triangles = mesh.triangles[:, ::-1] if np.linalg.det(linear) < 0 else mesh.triangles
    first, controls = _welded(mesh)
    is_whole = (controls[triangles] != np.roll(controls[triangles], 1, axis=1)).all(axis=1)
    triangles, slots = triangles[is_whole], mesh.slots[is_whole]
    corners = triangles.ravel()

    a, b, c = points[triangles.T]
    normals = (mesh.normals @ np.linalg.pinv(linear))[triangles]
    normals = np.where(normals.any(axis=2, keepdims=True), normals, np.cross(b - a, c - a)[:, None])
    sizes = np.linalg.norm(normals, axis=2, keepdims=True)
    normals = np.where(sizes > 0, normals / sizes.clip(1e-300), (0, 1, 0))
    layers = [_layer("Normal", "", "ByPolygonVertex", "Direct", Normals=normals)]
    for kind, title, key, values in (
        ("Color", "Colour", "Colors", mesh.colours),
        ("UV", UV_SET, "UV", mesh.uvs),
    ):
        if values is not None:
            own, places = distinct_rows(controls, values)
            arrays = {key: values[own], f"{kind}Index": places[corners].astype("i4")}
            layers.append(_layer(kind, title, "ByPolygonVertex", "IndexToDirect", **arrays))
    mapping, slots = ("ByPolygon", slots) if len(mesh.materials) > 1 else ("AllSame", slots[:1])
    layers.append(_layer("Material", "", mapping, "IndexToDirect", Materials=slots.astype("i4")))

    polygons = controls[triangles].astype("i4")
    polygons[:, 2] = ~polygons[:, 2]  # which marks a polygon's last corner
    listing = (record("LayerElement", *fields(Type=each.name, TypedIndex=0)) for each in layers)
    geometry = output.add(
        "Geometry",
        name,
        "Mesh",
        *fields(GeometryVersion=124, Vertices=points[first], PolygonVertexIndex=polygons),
        *layers,
        record("Layer", 0, *fields(Version=100), *listing),
    )
    return geometry, first


def add_shapes(
    output: Output,
    geometry: int,
    document: Document,
    node: Json,
    moves: Floats,
    negated: Collection[int],
) -> Channels:
    """Write morph targets, (control points, targets, 3), as blend shapes.

    Readers clamp a shape's weight at zero, so each `negated` target also gets its opposite.
    """
    spec, count = document.item("meshes", node["mesh"]), moves.shape[1]
    extras = spec.get("extras")
    given = extras.get("targetNames") if isinstance(extras, dict) else None
    names = dict(enumerate(given if isinstance(given, list) else []))
    weights = dict(enumerate(node.get("weights") or spec.get("weights") or []))
    deformer = output.add("Deformer", "shapes", "BlendShape", *fields(Version=100))
    output.connect(deformer, geometry)
    channels, used = Channels(), set[str]()
    opposites = [(n, -1) for n in range(count) if n in negated or weights.get(n, 0) < 0]
    for target, sign in (*((n, 1) for n in range(count)), *opposites):
        name = storable(names.get(target)) or f"shape_{target + 1}"
        used.add(name := unused_name(name + "_opposite" * (sign < 0), used))
        moved = np.flatnonzero(moves[:, target].any(axis=1)).astype("i4")
        moved = moved if len(moved) else np.zeros(1, "i4")  # readers drop an empty shape
        offsets = sign * moves[moved, target]
        contents = fields(Version=100, Indexes=moved, Vertices=offsets, Normals=0 * offsets)
        shape = output.add("Geometry", name, "Shape", *contents)
        percent = max(100.0 * sign * weights.get(target, 0), 0.0)
        channels[target, sign] = channel = output.add(
            "Deformer",
            name,
            "BlendShapeChannel",
            *fields(Version=100),
            properties(("DeformPercent", "Number", "", "A", percent)),
            *fields(DeformPercent=percent, FullWeights=np.array([100.0])),
            label="SubDeformer",
        )
        output.connect(channel, deformer)
        output.connect(shape, channel)
    return channels


def _part(document: Document, primitive: Json, materials: Materials, is_skinned: bool) -> Mesh:
    attributes = primitive["attributes"]
    count = document.item("accessors", attributes["POSITION"])["count"]

    def read(name: str, holder: Json = attributes) -> Floats:
        if name not in holder:
            return np.zeros((count, 3))
        values: Floats = document.accessor(holder[name]).astype(float).reshape(count, -1)
        return np.nan_to_num(values, posinf=0, neginf=0)

    material, mapping = materials.get(primitive.get("material"))
    uvs = colours = None
    if (name := f"TEXCOORD_{mapping.channel}") in attributes:
        uvs = mapping.applied(read(name))
    if "COLOR_0" in attributes:
        linear = read("COLOR_0")
        colours = np.column_stack([as_srgb(linear[:, :3]), linear[:, 3:].prod(axis=1)])
    joints: Ints = np.zeros((count, 0), int)
    weights: Floats = np.zeros((count, 0))
    if is_skinned:
        joints, weights = read_weights(document, attributes)
        weights = normalised(weights)
    moves = [read("POSITION", target) for target in primitive.get("targets", [])]
    targets = np.reshape(moves, (len(moves), count, 3)).swapaxes(0, 1)
    triangles = read_triangles(document, primitive, count)
    surface = read("POSITION"), triangles, read("NORMAL"), uvs, colours
    return Mesh(*surface, joints, weights, targets, [material], np.zeros(len(triangles), int))


def _welded(mesh: Mesh) -> tuple[Ints, Ints]:
    """A vertex for each control point, and each vertex's control point.

    glTF splits vertices at seams and creases, which would leave a modeller a mesh in pieces. The
    two sides of a sheet stay apart, since readers drop a face that has another's corners.
    """
    count = len(mesh.points)
    columns = mesh.points, mesh.joints, mesh.weights, mesh.targets.reshape(count, -1)
    first, controls = distinct_rows(*columns)
    _, faces = distinct_rows(np.sort(controls[mesh.triangles], axis=1))
    doubled = mesh.triangles[np.bincount(faces)[faces] > 1]
    if not len(doubled):
        return first, controls
    controls[doubled] = count + doubled
    return distinct_rows(controls)


def _layer(kind: str, name: str, mapping: str, reference: str, **arrays: Floats | Ints) -> Record:
    about = fields(
        Version=101, Name=name, MappingInformationType=mapping, ReferenceInformationType=reference
    )
    return record(f"LayerElement{kind}", 0, *about, *fields(**arrays))
