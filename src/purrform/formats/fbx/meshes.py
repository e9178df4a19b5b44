"""Turn an FBX mesh into a glTF one, with a primitive for each of its materials."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from purrform.formats.fbx.deformers import Skin, saved_percent
from purrform.formats.fbx.materials import MaterialReader, Surface
from purrform.formats.fbx.objects import Object
from purrform.formats.fbx.records import Damaged, Record
from purrform.formats.gltf.document import Document, Json
from purrform.formats.gltf.primitives import write_weights
from purrform.formats.polygons import triangulate
from purrform.formats.surfaces import LARGEST, MaterialWriter, add_primitive, distinct_rows
from purrform.geometry.arrays import Floats, Ints


class Geometry:
    """A mesh's polygons, and the values on their corners."""

    def __init__(self, source: Object) -> None:
        self.source, self._record = source, source.record
        corners = self._record.array("PolygonVertexIndex").astype(int)
        ends = np.flatnonzero(corners < 0)  # a polygon's last corner is stored inverted
        self.sizes = np.diff(ends, prepend=-1)
        self.vertices = np.where(corners < 0, ~corners, corners)[: self.sizes.sum()]
        self.triangle_count = int((self.sizes - 2).clip(0).sum())

    @cached_property
    def points(self) -> Floats:
        points = self._record.array("Vertices").astype(float).reshape(-1, 3)
        if self.vertices.max() >= len(points):
            raise Damaged(f"a face of {self.source.name!r} lacks some of its vertices")
        return points

    def on_corners(self, kind: str, key: str, width: int, name: str = "") -> Floats | None:
        """The values of a layer such as "UV": the one of that name, or else the first."""
        layers = self._record.all(f"LayerElement{kind}")
        layers.sort(key=lambda each: each.text("Name") != name if name else False)
        if not layers or not len(values := layers[0].array(key)) or len(values) % width:
            return None
        values, places = values.reshape(-1, width), self._places(layers[0], len(values) // width)
        indices = layers[0].array(f"{key}Index" if kind != "Color" else "ColorIndex").astype(int)
        if layers[0].text("ReferenceInformationType") != "Direct" and len(indices):
            places = indices.take(self._places(layers[0], len(indices)), mode="clip")
        return values.take(places, axis=0, mode="clip").astype(float)

    def on_polygons(self, kind: str, key: str) -> Ints:
        """Which of its model's materials or textures each polygon has."""
        layer = self._record.get(f"LayerElement{kind}")
        values = layer.array(key).astype(int)
        if not len(values) or layer.text("MappingInformationType") == "AllSame":
            return np.full(len(self.sizes), values[0] if len(values) else 0)
        return values.take(np.arange(len(self.sizes)), mode="clip")

    def _places(self, layer: Record, count: int) -> Ints:
        """Which of a layer's `count` entries each corner has."""
        mapping = layer.text("MappingInformationType")
        # Some exporters say "ByPolygon" of values that are by corner.
        if mapping == "ByPolygon" and count != len(self.vertices):
            return np.repeat(np.arange(len(self.sizes)), self.sizes)
        if mapping in ("ByVertex", "ByVertice", "ByControlPoint"):
            return self.vertices
        return np.arange(len(self.vertices)) * (mapping != "AllSame")


@dataclass(frozen=True)
class MeshWriter:
    document: Document
    reader: MaterialReader
    writer: MaterialWriter

    def add(
        self,
        model: Object,
        geometry: Geometry,
        matrix: Floats,
        skin: Skin | None,
        shapes: list[tuple[Object, Ints, Floats]],
    ) -> int:
        """Add a model's mesh, moved by a matrix, and return its index."""
        linear = matrix[:3, :3]
        points = geometry.points @ linear.T + matrix[:3, 3]
        if not (abs(points[geometry.vertices]) < LARGEST).all():
            raise Damaged(f"a vertex of {model.name!r} is not three numbers")
        triangles, polygons = triangulate(geometry.sizes, geometry.points[geometry.vertices])
        if np.linalg.det(linear) < 0:
            triangles = triangles[:, ::-1]
        normals = geometry.on_corners("Normal", "Normals", 3)
        normals = None if normals is None else normals @ np.linalg.pinv(linear)
        painted = geometry.on_corners("Color", "Colors", 4)
        uv_sets: dict[str, Floats | None] = {}

        primitives = []
        for surface, chosen in self._surfaces(model, geometry, polygons):
            corners, material = triangles[chosen].ravel(), surface.material
            if surface.uv_set not in uv_sets:
                uv_sets[surface.uv_set] = geometry.on_corners("UV", "UV", 2, surface.uv_set)
            uvs = uv_sets[surface.uv_set]
            colours = painted
            # Under a texture, or all alike, colours are a shader's masks and not paint.
            if material.texture or painted is None or not np.ptp(painted[:, :3], axis=0).any():
                colours = None
            layers = [None if each is None else each[corners] for each in (normals, uvs, colours)]
            vertices = geometry.vertices[corners]
            first, indices = distinct_rows(vertices, *(e for e in layers if e is not None))
            own_normals, uvs, colours = (None if e is None else e[first] for e in layers)
            if uvs is None:
                material = replace(material, texture=None, normal_map=None)
            else:
                uvs = uvs * surface.uv_scale + surface.uv_offset
            if colours is not None and len(set(material.colour)) == 1:
                material = replace(material, colour=(1.0, 1.0, 1.0))
            vertices = vertices[first]
            primitive = add_primitive(
                self.document,
                indices,
                points[vertices],
                own_normals,
                uvs,
                colours,
                has_normal_map=material.normal_map is not None,
            )
            primitive["material"] = self.writer.index(material)
            if skin:
                attributes = primitive["attributes"]
                write_weights(
                    self.document, attributes, skin.slots[vertices], skin.weights[vertices]
                )
            if shapes:
                primitive["targets"] = [
                    {"POSITION": self._target(vertices, moved, moves @ linear.T)}
                    for _, moved, moves in shapes
                ]
            primitives.append(primitive)
        mesh: Json = {"name": geometry.source.name or model.name, "primitives": primitives}
        if shapes:
            channels = [channel for channel, _, _ in shapes]
            mesh["weights"] = [saved_percent(each) / 100 for each in channels]
            mesh["extras"] = {"targetNames": [each.name.rpartition(".")[2] for each in channels]}
        return self.document.add("meshes", mesh)

    def _surfaces(
        self, model: Object, geometry: Geometry, polygons: Ints
    ) -> list[tuple[Surface, Ints]]:
        """Each surface that is used, and its triangles."""
        materials: list[Object | None] = [*model.children("Material")] or [None]
        textures: list[Object | None] = [*model.children("Texture"), None]  # -1 is for none
        slots = geometry.on_polygons("Material", "Materials").clip(0, len(materials) - 1)
        pictures = geometry.on_polygons("Texture", "TextureId").clip(-1, len(textures) - 1)
        pairs = (slots * len(textures) + pictures % len(textures))[polygons]
        order = pairs.argsort(kind="stable")
        used, starts = np.unique(pairs[order], return_index=True)
        return [
            (self.reader.surface(materials[n // len(textures)], textures[n % len(textures)]), own)
            for n, own in zip(used, np.split(order, starts[1:]), strict=True)
        ]

    def _target(self, vertices: Ints, moved: Ints, moves: Floats) -> int:
        """A sparse accessor, since a shape such as a blink moves few of the vertices."""
        spec: Json = {"componentType": 5126, "type": "VEC3", "count": len(vertices)}
        places, order = np.flatnonzero(np.isin(vertices, moved)), moved.argsort()
        values = moves[order[np.searchsorted(moved[order], vertices[places])]].astype("<f4")
        bounded = values if len(places) == len(vertices) else np.vstack([values, np.zeros(3)])
        spec |= {"min": bounded.min(0).tolist(), "max": bounded.max(0).tolist()}
        if len(places):
            add_view = self.document.add_view
            spec["sparse"] = {
                "count": len(places),
                "indices": {
                    "bufferView": add_view(places.astype("<u4").data),
                    "componentType": 5125,
                },
                "values": {"bufferView": add_view(values.data)},
            }
        return self.document.add("accessors", spec)
