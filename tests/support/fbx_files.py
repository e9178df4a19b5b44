"""Build small FBX files, as text or binary, in the layout of version 7 or of version 6.

A record is a tuple of its name, its values and its children.
"""

import base64
import struct
import zlib

import numpy as np

TICKS = 46_186_158_000
LINEAR, HELD, CUBIC = 0x4, 0x2, 0x408  # the last has slopes of the artist's own
CORNERS = np.array([[0.0, 0, 0], [4, 0, 0], [4, 2, 0], [0, 2, 1]])
_CODES = {"float64": b"d", "float32": b"f", "int32": b"i", "int64": b"l"}


def record(name, *values, children=()):
    return name, list(values), list(children)


class Letter(str):
    """A bare letter, as among the keys of version 6."""


class Fbx:
    """A scene to which objects are added. Each method returns the new object's id."""

    def __init__(self, version=7400, **settings):
        self.version, self.settings = version, {"UnitScaleFactor": 100.0} | settings
        self.objects, self.connections, self.takes = {}, [], []

    def add(self, kind, name, subtype="", children=(), to=None, driving=None, **properties):
        is_old, label = self.version < 7000, {"AnimationStack": "AnimStack"}.get(kind, kind)
        key = f"{label}::{name}" if is_old else 10**12 + len(self.objects)
        values = (key, subtype) if is_old else (key, f"{label}::{name}", subtype)
        self.objects[key] = record(kind, *values, children=[self._table(properties), *children])
        if to is not None:
            self.connect(key, to, driving)
        return key

    def connect(self, source, target, driving=None):
        values = ("OP", source, target, driving) if driving else ("OO", source, target)
        self.connections.append(record("Connect" if self.version < 7000 else "C", *values))

    def model(self, name, parent=None, subtype="LimbNode", **properties):
        top = "Model::Scene" if self.version < 7000 else 0
        return self.add("Model", name, subtype, to=parent or top, **properties)

    def mesh(self, model, points=CORNERS, faces=((0, 1, 2, 3),), layers=()):
        corners = [c for face in faces for c in (*face[:-1], ~face[-1])]
        children = [
            record("Vertices", np.ravel(points).astype(float)),
            record("PolygonVertexIndex", np.int32(corners)),
            *layers,
        ]
        if self.version < 7000:
            self.objects[model][2].extend(children)
            return model
        return self.add("Geometry", "", "Mesh", children, to=model)

    def skin(self, geometry, clusters, mesh_bind=None):
        """`clusters` has each bone's world matrix when it was bound, and its weights by vertex."""
        skin = self.add("Deformer", f"Skin{len(self.objects)}", "Skin", to=geometry)
        for bone, (bind, weights) in clusters.items():
            to_bone = np.linalg.inv(bind) @ (np.eye(4) if mesh_bind is None else mesh_bind)
            children = [
                record("Indexes", np.int32(list(weights))),
                record("Weights", np.array(list(weights.values()), float)),
                record("Transform", to_bone.T.ravel()),
                record("TransformLink", np.array(bind, float).T.ravel()),
            ]
            name = f"Cluster{len(self.objects)}"
            self.connect(bone, self.add("Deformer", name, "Cluster", children, to=skin))

    def texture(self, target, path, content=None, slot="DiffuseColor", **properties):
        name, paths = f"Picture{len(self.objects)}", [record("RelativeFilename", path)]
        texture = self.add("Texture", name, "", paths, to=target, driving=slot, **properties)
        embedded = [record("Content", content)] if content else []
        self.add("Video", name, "Clip", paths + embedded, to=texture)

    def take(self, name, curves, seconds=1.0, flags=LINEAR, slopes=(0, 0), weights=(3333, 3333)):
        """`curves` has evenly spaced values by object, property and part, such as "X"."""
        stop = round(seconds * TICKS)
        stack = self.add("AnimationStack", name, LocalStart=0, LocalStop=stop)
        layer, groups = self.add("AnimationLayer", "Base", to=stack), {}
        data = np.float32([*slopes, 0, 0])
        data.view("u2")[4:6] = weights
        for (target, driven, part), values in curves.items():
            if (target, driven) not in groups:
                groups[target, driven] = self.add("AnimationCurveNode", "T", to=layer)
                self.connect(groups[target, driven], target, driven)
            children = [
                record("KeyTime", np.linspace(0, stop, len(values)).astype("i8")),
                record("KeyValueFloat", np.float32(values)),
                record("KeyAttrFlags", np.int32([flags])),
                record("KeyAttrDataFloat", data),
                record("KeyAttrRefCount", np.int32([len(values)])),
            ]
            self.add("AnimationCurve", "", "", children, groups[target, driven], f"d|{part}")
        return layer

    def old_take(self, name, model, group, part, keys):
        """A take of version 6, with one channel. `keys` are as the file has them."""
        words = [Letter(each) if isinstance(each, str) else each for each in keys]
        inner = [record("Default", 0.0), record("KeyVer", 4005), record("Key", *words)]
        for channel in (part, group, "Transform"):
            inner = [record("Channel", channel, children=inner)]
        self.takes.append(record("Take", name, children=[record("Model", model, children=inner)]))

    def records(self):
        settings = record("GlobalSettings", children=[self._table(self.settings)])
        is_old = self.version < 7000
        return [
            record("FBXHeaderExtension", children=[record("FBXVersion", self.version)]),
            *[settings] * (not is_old),
            record("Objects", children=[*self.objects.values(), *[settings] * is_old]),
            record("Connections", children=self.connections),
            record("Takes", children=self.takes),
        ]

    def text(self):
        lines = (self._text(each) for each in self.records())
        return (
            f"; FBX {self.version // 1000}.{self.version // 100 % 10}.0 project file\n".encode()
            + "".join(lines).encode()
        )

    def binary(self):
        made = bytearray(b"Kaydara FBX Binary  \0\x1a\0" + struct.pack("<I", self.version))
        self._pack(made, self.records())
        return bytes(made)

    def save(self, path, form="text"):
        path.write_bytes(getattr(self, form)())
        return path

    def _table(self, properties):
        is_old, rows = self.version < 7000, []
        for name, value in properties.items():
            values = [*map(float, value)] if np.ndim(value) else [value]
            kinds = ("Vector3D" if np.ndim(value) else "Number", *[""] * (not is_old), "A")
            name = name.replace("Lcl", "Lcl ")
            rows.append(record("Property" if is_old else "P", name, *kinds, *values))
        return record("Properties60" if is_old else "Properties70", children=rows)

    def _text(self, one):
        name, values, children = one

        def word(value):
            if isinstance(value, np.ndarray):
                numbers = value.view("i4") if name == "KeyAttrDataFloat" else value
                listed = ",".join(map(str, numbers.tolist()))
                return listed if self.version < 7000 else f"*{len(value)} {{\na: {listed}\n}}"
            if isinstance(value, bytes):
                return f', "{base64.b64encode(value).decode()}"'
            return f'"{value}"' if type(value) is str else str(value)

        inner = f" {{\n{''.join(map(self._text, children))}}}" * (bool(children) or not values)
        return f"{name}: {', '.join(map(word, values))}{inner}\n"

    def _pack(self, made, records):
        head = struct.Struct("<QQQB" if self.version >= 7500 else "<IIIB")
        for name, values, children in records:
            if self.version < 7000:
                values = [
                    v for each in values for v in (each.tolist() if np.ndim(each) else [each])
                ]
            start, packed = len(made), b"".join(map(_packed, values))
            made += bytes(head.size) + name.encode() + packed
            if children:
                self._pack(made, children)
            head.pack_into(made, start, len(made), len(values), len(packed), len(name))
        made += bytes(head.size)


class Raw(bytes):
    """A value of a binary file that is already packed."""


def layer(kind, key, values, mapping="ByPolygonVertex", indices=None, name=""):
    """A layer of a mesh, such as its UVs."""
    children = [
        record("Name", name),
        record("MappingInformationType", mapping),
        record("ReferenceInformationType", "Direct" if indices is None else "IndexToDirect"),
        record(key, np.ravel(values)),
    ]
    if indices is not None:
        children.append(record(f"{kind}Index", np.int32(indices)))
    return record(f"LayerElement{kind}", 0, children=children)


def _packed(value):
    if isinstance(value, Raw):
        return value
    if isinstance(value, np.ndarray):
        data = zlib.compress(value.tobytes())
        return _CODES[value.dtype.name] + struct.pack("<III", len(value), 1, len(data)) + data
    if isinstance(value, Letter):
        return b"C" + value.encode()
    if isinstance(value, str):
        data = "\0\1".join(value.split("::", 1)[::-1]).encode()
        return b"S" + struct.pack("<I", len(data)) + data
    if isinstance(value, bytes):
        return b"R" + struct.pack("<I", len(value)) + value
    return (
        b"D" + struct.pack("<d", value)
        if isinstance(value, float)
        else b"L" + struct.pack("<q", value)
    )
