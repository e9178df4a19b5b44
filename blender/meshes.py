"""Copy what objects show, with their modifiers, into arrays."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from .glb import Array, Writer, moved

_PICTURES = {b"\x89P": "image/png", b"\xff\xd8": "image/jpeg"}  # by their first bytes


@dataclass
class Surface:
    points: Array  # in Blender's world
    triangles: Array


def values_of(items: Any, name: str, width: int, kind: str = "f4") -> Array:
    flat = np.empty(len(items) * width, kind)
    items.foreach_get(name, flat)
    return flat.reshape(-1, width)


@contextmanager
def mesh_of(evaluated: Any) -> Iterator[Any]:
    try:
        yield evaluated.to_mesh()
    finally:
        evaluated.to_mesh_clear()


def surface_of(mesh: Any, matrix: Any) -> Surface:
    mesh.calc_loop_triangles()
    points = moved(np.array(matrix), values_of(mesh.vertices, "co", 3))
    triangles = values_of(mesh.loop_triangles, "vertices", 3, "i4")
    return Surface(points, triangles[:, ::-1] if matrix.is_negative else triangles)


def joined(surfaces: list[Surface]) -> Surface:
    starts = np.cumsum([0, *(len(each.points) for each in surfaces)])
    triangles = [each.triangles + start for each, start in zip(surfaces, starts, strict=False)]
    return Surface(np.vstack([each.points for each in surfaces]), np.vstack(triangles))


def shown_by(objects: list[Any]) -> list[Surface]:
    """The faces of some objects, and of whatever they instance."""
    depsgraph, surfaces = bpy.context.evaluated_depsgraph_get(), []

    def add(evaluated: Any, matrix: Any) -> None:
        if evaluated.type in ("MESH", "CURVE", "SURFACE", "FONT", "META"):
            with mesh_of(evaluated) as mesh:
                if mesh and mesh.polygons:
                    surfaces.append(surface_of(mesh, matrix))

    for each in objects:  # a hidden one, such as a collision mesh, is not among the instances
        evaluated = each.evaluated_get(depsgraph)
        add(evaluated, evaluated.matrix_world)
    for instance in depsgraph.object_instances:
        if instance.is_instance and instance.parent.original in objects:
            add(instance.object, instance.matrix_world)
    return surfaces


def add_material(writer: Writer, material: Any) -> int:
    """A material's base colour, or the PNG or JPEG that gives it, for the studio to show."""
    colour = {"baseColorFactor": [*material.diffuse_color[:3], 1.0], "metallicFactor": 0}
    nodes = material.node_tree.nodes if material.node_tree else ()
    if shader := next((node for node in nodes if node.type == "BSDF_PRINCIPLED"), None):
        socket = shader.inputs["Base Color"]
        colour["baseColorFactor"] = [*np.clip(socket.default_value[:3], 0, 1).tolist(), 1.0]
        image = getattr(socket.links[0].from_node, "image", None) if socket.links else None
        if image and (kind := _PICTURES.get((content := _file_of(image))[:2])):
            source = writer.add("images", {"bufferView": writer.view(content), "mimeType": kind})
            texture = {"index": writer.add("textures", {"source": source})}
            colour |= {"baseColorFactor": [1, 1, 1, 1], "baseColorTexture": texture}
    spec = {"name": material.name, "doubleSided": True, "pbrMetallicRoughness": colour}
    return writer.add("materials", spec)


def _file_of(image: Any) -> bytes:
    if image.packed_file:
        return bytes(image.packed_file.data)
    path = Path(bpy.path.abspath(image.filepath, library=image.library))
    return path.read_bytes() if path.is_file() else b""
