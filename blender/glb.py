"""Write the plain GLBs that the command is given, and read those that it makes of them.

Blender's own exporter and importer would block the interface, change the selection and add objects.
"""

import json
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

_COMPONENTS = {5121: "<u1", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_JSON_START = 20  # bytes


def to_gltf(metres: float) -> Array:
    """From Blender's world, with Z up and so many metres in a unit, to metres with Y up."""
    return np.array([[metres, 0, 0, 0], [0, 0, metres, 0], [0, -metres, 0, 0], [0, 0, 0, 1.0]])


def moved(matrix: Array, points: Array) -> Array:
    result: Array = points @ matrix[:3, :3].T + matrix[:3, 3]
    return result


class Writer:
    def __init__(self) -> None:
        self.json: dict[str, Any] = {"asset": {"version": "2.0"}, "scene": 0}
        self._binary = bytearray()

    def add(self, kind: str, item: dict[str, Any]) -> int:
        self.json.setdefault(kind, []).append(item)
        return len(self.json[kind]) - 1

    def view(self, content: bytes) -> int:
        view = {"buffer": 0, "byteOffset": len(self._binary), "byteLength": len(content)}
        self._binary += content + bytes(-len(content) % 4)
        return self.add("bufferViews", view)

    def accessor(self, values: Array, component: str = "<f4") -> int:
        rows = values.astype(component).reshape(len(values), -1)
        spec = {
            "bufferView": self.view(rows.tobytes()),
            "componentType": next(code for code, kind in _COMPONENTS.items() if kind == component),
            "type": next(name for name, width in _WIDTHS.items() if width == rows.shape[1]),
            "count": len(rows),
            "min": rows.min(0).tolist(),
            "max": rows.max(0).tolist(),
        }
        return self.add("accessors", spec)

    def primitive(self, triangles: Array, **attributes: Array) -> dict[str, Any]:
        """Triangles, with only the vertices that they use."""
        used, indices = np.unique(triangles.ravel(), return_inverse=True)
        return {
            "indices": self.accessor(indices, "<u4"),
            "attributes": {
                name: self.accessor(values[used], "<u2" if name == "JOINTS_0" else "<f4")
                for name, values in attributes.items()
            },
        }

    def add_mesh(self, name: str, primitives: list[dict[str, Any]], **node: int) -> None:
        mesh = self.add("meshes", {"name": name, "primitives": primitives})
        self.add("nodes", {"name": name, "mesh": mesh, **node})

    def save(self, path: Path) -> None:
        nodes = self.json["nodes"]
        children = {child for node in nodes for child in node.get("children", ())}
        self.json["scenes"] = [{"nodes": [n for n in range(len(nodes)) if n not in children]}]
        self.json["buffers"] = [{"byteLength": len(self._binary)}]
        text = json.dumps(self.json).encode()
        text += b" " * (-len(text) % 4)
        with path.open("wb") as file:
            file.write(struct.pack("<4sII", b"glTF", 2, 28 + len(text) + len(self._binary)))
            file.write(struct.pack("<I4s", len(text), b"JSON") + text)
            file.write(struct.pack("<I4s", len(self._binary), b"BIN\0"))
            file.write(self._binary)


class Reader:
    def __init__(self, path: Path) -> None:
        content = memoryview(path.read_bytes())
        end = _JSON_START + struct.unpack_from("<I", content, 12)[0]
        self.json: dict[str, Any] = json.loads(bytes(content[_JSON_START:end]))
        self.nodes: list[dict[str, Any]] = self.json["nodes"]
        self._binary = content[end + 8 :]

    def accessor(self, index: int) -> Array:
        spec = self.json["accessors"][index]
        view = self.json["bufferViews"][spec["bufferView"]]
        kind, width = np.dtype(_COMPONENTS[spec["componentType"]]), _WIDTHS[spec["type"]]
        start = view.get("byteOffset", 0) + spec.get("byteOffset", 0)
        strides = view.get("byteStride", width * kind.itemsize), kind.itemsize
        return np.ndarray((spec["count"], width), kind, self._binary, start, strides)

    def tracks(self, animation: dict[str, Any]) -> dict[tuple[int, str], Array]:
        """An animation's values, by node and property. The command gives each a key a frame."""
        return {
            (each["target"]["node"], each["target"]["path"]): self.accessor(
                animation["samplers"][each["sampler"]]["output"]
            )
            for each in animation["channels"]
        }

    def worlds(
        self, tracks: dict[tuple[int, str], Array], frames: slice = slice(None)
    ) -> Iterator[tuple[int, Array]]:
        """Each node, parents first, with its world matrices at some frames, (frames, 4, 4)."""
        count = max((len(values[frames]) for values in tracks.values()), default=1)
        tops = self.json["scenes"][self.json.get("scene", 0)]["nodes"]
        pending = [(top, np.eye(4)[None].repeat(count, 0)) for top in tops]
        while pending:
            index, parent = pending.pop()
            node = self.nodes[index]
            shift, turn, scale = (
                tracks[index, path][frames] if (index, path) in tracks else [node.get(path, rest)]
                for path, rest in (
                    ("translation", [0, 0, 0]),
                    ("rotation", [0, 0, 0, 1]),
                    ("scale", [1, 1, 1]),
                )
            )
            local = np.zeros((count, 4, 4))
            local[:, :3, :3] = _rotations(np.array(turn, float)) * np.array(scale)[:, None]
            local[:, :3, 3], local[:, 3, 3] = shift, 1
            yield index, (world := parent @ local)
            pending += [(child, world) for child in node.get("children", ())]


def _rotations(quaternions: Array) -> Array:
    x, y, z, w = (quaternions / np.linalg.norm(quaternions, axis=1, keepdims=True)).T
    rows = [
        [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
        [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
        [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)],
    ]
    return np.array(rows).transpose(2, 0, 1)
