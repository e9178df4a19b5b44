"""Animals of boxes, built as Blockbench, voxel tools, robot exporters and riggers build them.

Sizes are pixels, as in Minecraft. A toy faces +Z with +Y up, until it is `placed`.
"""

from dataclasses import dataclass, field
from itertools import count, product
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation
from tubes import add_mesh, adopt

from purrform.formats.gltf.document import Document, NodeTrack
from purrform.formats.gltf.nodes import decompose, set_trs
from purrform.formats.gltf.writer import write_document

LEGS = {"LH": (1, -1), "LF": (1, 1), "RH": (-1, -1), "RF": (-1, 1)}
_FILES = count()
_CORNERS = np.array([*product((-0.5, 0.5), repeat=3)])
_FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
_CUBE = _CORNERS[np.ravel(_FACES)]
_TRIANGLES = (4 * np.arange(6)[:, None, None] + [(0, 1, 2), (0, 2, 3)]).reshape(-1, 3)


@dataclass
class Bone:
    parent: str | None
    pivot: np.ndarray
    boxes: list = field(default_factory=list)  # each a matrix that places the unit cube


@dataclass
class Toy:
    path: Path
    bones: dict  # by name, before it was placed
    placed: np.ndarray

    def pivot(self, name):
        return (self.placed @ (*self.bones[name].pivot, 1))[:3]

    def corners(self, name):
        points = np.vstack([_moved(_CORNERS, box) for box in self.bones[name].boxes])
        return _moved(points, self.placed)


def box_at(at=(0, 0, 0), size=(1, 1, 1), pitch=0.0):
    """The matrix that places a unit cube, or a node."""
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = Rotation.from_rotvec((pitch, 0, 0)).as_matrix() * size, at
    return matrix


def _moved(points, matrix):
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def _bar(start, end, width):
    line = np.subtract(end, start)
    size = width, np.linalg.norm(line) + width / 2, width
    return box_at(np.add(start, end) / 2, size, np.arctan2(line[2], line[1]))


def blocky(body=(8, 7, 15), leg=(3, 8), head=6, tail=8, neck=0, pairs=(-1, 1), hooves=False):
    """`leg` is its width and height. `head`, `tail` and `neck` are sizes, and 0 leaves one out."""
    (width, depth, length), (thick, tall) = body, leg
    middle = np.array([0, tall + depth / 2, 0])
    bones = {"body": Bone(None, middle, [box_at(middle, body)])}
    for side, end in product((1, -1), pairs):
        top = np.array([side * (width - thick) / 2, tall, end * (length - thick - 1) / 2])
        boxes = [box_at(top - (0, tall / 2, 0), (thick, tall, thick))]
        boxes += [box_at(top * (1, 0, 1) + (0, 0.75, 0), (thick + 0.5, 1.5, thick + 0.5))] * hooves
        name = next((n for n, at in LEGS.items() if at == (side, end)), f"leg{side}{end}")
        bones[name] = Bone("body", top, boxes)
    base = np.array([0, tall + 0.75 * depth, length / 2])
    if neck:
        bones["neck"] = Bone("body", base, [_bar(base, np.add(base, (0, neck, neck / 3)), 3)])
        base = np.add(base, (0, neck, neck / 3))
    if head:
        at = np.add(base, (0, 0, head / 2))
        boxes = [box_at(at, (head,) * 3), box_at(np.add(at, (0, -1, head / 2 + 1)), (3, 2, 2))]
        boxes += [box_at(np.add(at, (x * head / 3, head / 2 + 1, -1)), (2, 2, 1)) for x in (1, -1)]
        bones["head"] = Bone("neck" if neck else "body", base, boxes)
    if tail:
        base = np.array([0, tall + depth - 1, -length / 2])
        bones["tail"] = Bone("body", base, [_bar(base, base - (0, 0.4 * tail, 0.9 * tail), 2)])
    return bones


def robot(links=3, bolts=3):
    """Each leg has a hip beside the trunk, a thigh, a shin and, as its fourth link, a foot."""
    bones = {"body": Bone(None, np.array([0, 14.0, 0]), [box_at((0, 14, 0), (8, 5, 26))])}
    for name, (side, end) in LEGS.items():
        x, z = 7 * side, 10 * end
        hip, top, knee, ankle = np.array(
            [(4 * side, 14, z), (x, 14, z), (x, 7.5, z - 5), (x, 1, z)]
        )
        bones[f"{name}_hip"] = Bone("body", hip, [box_at((hip + top) / 2, (3, 3.5, 3.5))])
        bones[name] = Bone(f"{name}_hip", top, [_bar(top, knee, 2)])
        bones[f"{name}_2"] = shin = Bone(name, knee, [_bar(knee, ankle, 1.2)])
        if links > 3:
            bones[f"{name}_3"] = Bone(f"{name}_2", ankle)
        bones.get(f"{name}_3", shin).boxes.append(box_at(ankle, (2, 2, 2)))
        for bone, start, stop, out in ((bones[name], top, knee, 1.1), (shin, knee, ankle, 0.7)):
            for at in np.linspace(start, stop, bolts + 4)[2:-2]:
                bone.boxes.append(box_at(np.add(at, (side * out, 0, 0)), (0.4,) * 3))
    return bones


def toy(folder, bones=None, style="groups", *, named=False, placed=None, animated=False, **how):
    """Write a toy in one of `STYLES`. If it is `animated`, its clip "wave" turns each limb."""
    bones, placed = bones or blocky(), np.eye(4) if placed is None else placed
    document = Document()
    top = document.add("nodes", {"name": "Scene"})
    set_trs(document.json["nodes"][top], *decompose(placed))
    document.json["scene"] = document.add("scenes", {"nodes": [top]})
    built = _Built(document, top, named)
    STYLES[style](built, bones, **how)
    if animated:
        _animate(built, bones)
    path = Path(folder) / f"toy_{next(_FILES)}.glb"
    write_document(document, path)
    return Toy(path, bones, placed)


class _Built:
    def __init__(self, document, top, named):
        self.document, self.named, self.top = document, named, top
        self.world, self.movers = {top: np.eye(4)}, {}

    def node(self, name, parent, world, points=None, mesh=None):
        """`points` are of cubes, before the toy is placed."""
        spec = {"name": name if self.named else f"node{len(self.world)}"}
        set_trs(spec, *decompose(np.linalg.inv(self.world[parent]) @ world))
        if points is not None:
            mesh = self.mesh(_moved(points, np.linalg.inv(world)))
        node = self.document.add("nodes", spec if mesh is None else spec | {"mesh": mesh})
        adopt(self.document, parent, node)
        self.world[node] = world
        return node

    def mesh(self, points, **more):
        triangles = 24 * np.arange(len(points) // 24)[:, None, None] + _TRIANGLES
        return add_mesh(self.document, points, triangles, **more)


def _cubes(boxes):
    return np.vstack([_moved(_CUBE, box) for box in boxes])


def _groups(built, bones, nested=True, pivots=True):
    """Blockbench: a node at each pivot, with a mesh under it for each cube."""
    for name, bone in bones.items():
        parent = built.movers.get(bone.parent, built.top) if nested else built.top
        node = built.movers[name] = built.node(name, parent, box_at(bone.pivot * pivots))
        for box in bone.boxes:
            built.node("cube", node, np.eye(4), _cubes([box]))


def _flat(built, bones, centred=False, whole=False):
    """A list of cubes or of `whole` bones, with origins at their centres or at the world's."""
    for name, bone in bones.items():
        for boxes in [bone.boxes] if whole else [[box] for box in bone.boxes]:
            world = box_at(boxes[0][:3, 3] * centred)
            built.movers[name] = built.node(name, built.top, world, _cubes(boxes))


def _instanced(built, bones):
    """One mesh for each bone, at its pivot. Legs share one, which is mirrored on the right."""
    meshes = {}
    for name, bone in bones.items():
        world = box_at(bone.pivot, (-1 if name[0] == "R" else 1, 1, 1))
        kind = name[2:] if name[:2] in LEGS else name
        if kind not in meshes:
            meshes[kind] = built.mesh(_moved(_cubes(bone.boxes), np.linalg.inv(world)))
        parent = built.movers.get(bone.parent, built.top)
        built.movers[name] = built.node(name, parent, world, mesh=meshes[kind])


def _scaled(built, bones):
    """A game engine's one cube, scaled for each part. The legs hang from the stretched trunk."""
    cube = built.mesh(_CUBE)
    for name, bone in bones.items():
        for box in bone.boxes:
            parent = built.movers["body"] if name in LEGS else built.top
            built.movers[name] = built.node(name, parent, box, mesh=cube)


def _pile(built, bones):
    """Every cube in one mesh."""
    built.node("pile", built.top, np.eye(4), _cubes([b for e in bones.values() for b in e.boxes]))


def _skinned(built, bones, pivots=True):
    """One joint for each bone, with no tips. Without `pivots`, a leg's joint is at its foot."""
    for name, bone in bones.items():
        at = bone.pivot * (1, pivots or name not in LEGS, 1)
        built.movers[name] = built.node(name, built.movers.get(bone.parent, built.top), box_at(at))
    points = [_cubes(bone.boxes) for bone in bones.values()]
    slots = np.concatenate([np.tile((n, 0, 0, 0), (len(p), 1)) for n, p in enumerate(points)])
    weights = np.tile((1.0, 0, 0, 0), (len(slots), 1))
    mesh = built.mesh(np.vstack(points), JOINTS_0=slots.astype("u2"), WEIGHTS_0=weights)
    document, joints = built.document, [*built.movers.values()]
    inverse = np.linalg.inv([built.world[joint] for joint in joints]).swapaxes(1, 2)
    skin = {"joints": joints, "inverseBindMatrices": document.add_accessor(inverse)}
    coat = document.add("nodes", {"mesh": mesh, "skin": document.add("skins", skin)})
    document.json["scenes"][0]["nodes"].append(coat)


def _animate(built, bones):
    """Turn each limb about its true pivot, with translation keys if its origin is elsewhere."""
    tracks = []
    for name, node in built.movers.items():
        if name != "body":
            parent = next(n for n in built.world if node in _children(built.document, n))
            pivot, into = bones[name].pivot, np.linalg.inv(built.world[parent])
            poses = [box_at(pivot, pitch=a) @ box_at(-pivot) for a in (0.0, 0.4, -0.3)]
            if np.linalg.cond(into[:3, :3]) > 1.01:  # under a stretch it can only shift
                poses = [box_at((0, a, 0)) for a in (0.0, 0.4, -0.3)]
            keys = [decompose(into @ pose @ built.world[node]) for pose in poses]
            for index, path in enumerate(("translation", "rotation")):
                tracks.append(NodeTrack(node, path, np.array([key[index] for key in keys])))
    built.document.add_animation("wave", np.arange(3.0), tracks)


def _children(document, node):
    return document.item("nodes", node).get("children", [])


STYLES = {
    "groups": _groups,
    "flat": _flat,
    "instanced": _instanced,
    "scaled": _scaled,
    "pile": _pile,
    "skinned": _skinned,
}
