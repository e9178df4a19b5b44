"""Add trunks, ears, horns, wings and jaws to a beast, each a straight rod with bones of its own."""

from dataclasses import dataclass, replace

import numpy as np
from beasts import beast
from scipy.spatial.transform import Rotation
from tubes import add_skin, adopt, tube_mesh

from purrform import load_rig
from purrform.formats.gltf.document import NodeTrack
from purrform.formats.gltf.nodes import read_tree
from purrform.formats.gltf.reader import read_gltf
from purrform.formats.gltf.writer import write_document


@dataclass(frozen=True)
class Rod:
    """Lengths are hip heights."""

    name: str
    parent: str
    start: tuple  # from the parent
    reach: tuple  # from there to its tip
    radius: float
    bones: int = 1
    flat: tuple = (0, 0, 0)  # an axis along which it is a fifth as thick

    def pair(self):
        start, reach = (tuple(np.multiply(each, (-1, 1, 1))) for each in (self.start, self.reach))
        right = replace(self, name=f"{self.name}_R", start=start, reach=reach)
        return [replace(self, name=f"{self.name}_L"), right]


TRUNK = Rod("trunk", "head", (0, -0.08, 0.36), (0, -1.0, 0.05), 0.05, 5)
LOP_EARS = Rod("ear", "head", (0.16, 0.08, 0), (0.08, -0.45, 0), 0.09, 2, (1, 0, 0)).pair()
HORNS = Rod("horn", "head", (0.07, 0.13, 0.05), (0.2, 0.45, -0.1), 0.03, 3).pair()
TUSKS = Rod("tusk", "head", (0.08, -0.05, 0.25), (0.08, -0.15, 0.4), 0.025, 2).pair()
UDDER = Rod("udder", "spine1", (0, -0.25, 0), (0, -0.18, 0), 0.1)
SADDLE = Rod("saddle", "spine2", (0, 0.14, -0.2), (0, 0, 0.4), 0.15, 1, (0, 1, 0))
MANE = Rod("mane", "neck1", (0, 0.1, -0.05), (0, 0.25, -0.2), 0.1, 2, (1, 0, 0))
SECOND_TAIL = Rod("tail_B", "spine0", (0.1, 0.05, -0.13), (0.2, 0, -0.7), 0.04, 4)
WINGS = Rod("wing", "spine2", (0.12, 0.14, 0.1), (1.9, 0.3, 0), 0.25, 4, (0, 1, 0)).pair()


def jaw(gape):
    """Under the beast's muzzle, which it touches at a gape of about 0 radians."""
    return Rod("jaw", "head", (0, -0.16, 0), (0, -0.36 * np.sin(gape), 0.36 * np.cos(gape)), 0.025)


def adorned(folder, rods, *, named=True, clips=(), **quirks):
    """A rig, and each rod's joints. A clip gives some rotation vectors for some bones, by name."""
    made = beast(folder, **quirks)
    document = read_gltf(made.path)
    world, nodes, bound, tubes = read_tree(document).world, {}, {}, []
    for rod in rods:
        parent = made.nodes[rod.parent]
        last = world[parent][:3, 3]
        start, reach = last + made.hip * np.array(rod.start), made.hip * np.array(rod.reach)
        for bone in range(rod.bones):
            name, at = f"{rod.name}{bone}", start + reach * bone / rod.bones
            spec = {"name": name if named else f"b{len(nodes)}", "translation": [*(at - last)]}
            nodes[name], bound[name] = document.add("nodes", spec), np.eye(4)
            adopt(document, parent, nodes[name])
            bound[name][:3, 3], parent, last = at, nodes[name], at
        tubes.append(_skin(rod, start, reach, made.hip))
    document.json["scenes"][0]["nodes"].append(add_skin(document, tubes, nodes, bound))
    for clip in clips:
        turns = {nodes[name]: Rotation.from_rotvec(keys).as_quat() for name, keys in clip.items()}
        tracks = [NodeTrack(node, "rotation", keys) for node, keys in turns.items()]
        document.add_animation("clip", np.arange(2.0), tracks)
    write_document(document, made.path)
    rig = load_rig(made.path, anatomy=made.map, height=made.hip)
    joint = rig.binding.nodes.index
    return rig, {r.name: [joint(nodes[f"{r.name}{n}"]) for n in range(r.bones)] for r in rods}


def _skin(rod, start, reach, hip):
    size, rings = np.linalg.norm(reach), []
    for ring in range(2 * rod.bones + 1):
        own = {f"{rod.name}{min(max(n // 2, 0), rod.bones - 1)}" for n in (ring - 1, ring)}
        centre = 0, 0, size * ring / (2 * rod.bones)
        rings.append((centre, hip * rod.radius, dict.fromkeys(sorted(own), 1 / len(own))))
    points, triangles, weights = tube_mesh(rings, 1.0)
    turn = Rotation.align_vectors([reach], [(0, 0, 1)])[0]
    across = turn.apply(points * (1, 1, 0))
    across -= 0.8 * np.outer(across @ rod.flat, rod.flat)
    return start + across + turn.apply(points * (0, 0, 1)), triangles, weights


def skin_of(rig, joints=None, motion=None):
    """The vertices that follow some joints most, in hip heights: at rest, or (frames, n, 3)."""
    points, owners, slots, weights = (
        np.concatenate([getattr(part, name) for part in rig.parts])
        for name in ("positions", "owners", "joints", "weights")
    )
    own = slice(None) if joints is None else np.isin(owners, joints)
    if motion is None:
        return points[own] / rig.hip_height
    places, turns = motion.world()
    matrices = Rotation.from_quat(turns.reshape(-1, 4)).as_matrix().reshape(*places.shape, 3)
    arms = points[own, None] - rig.skeleton.rest[slots[own]]
    moved = np.einsum("fvkij,vkj->fvki", matrices[:, slots[own]], arms) + places[:, slots[own]]
    return np.einsum("vk,fvki->fvi", weights[own], moved) / rig.hip_height


def shaggy(folder, hair=0.3, **quirks):
    """A beast with locks of hair, which have no bones, under its belly and its tail."""
    made = beast(folder, mapped=True, **quirks)
    document = read_gltf(made.path)
    world, tubes = read_tree(document).world, []
    bound = {name: world[node] for name, node in made.nodes.items()}
    roots = [(f"spine{n}", (x, -0.28, 0.1)) for n in range(3) for x in (-0.1, 0, 0.1)]
    for bone, offset in [*roots, *((f"tail{n}", (0, -0.03, -0.05)) for n in range(1, 4))]:
        start = bound[bone][:3, 3] + made.hip * np.array(offset)
        lock = Rod("lock", bone, offset, (0, -hair, 0), 0.08, 1, (1, 0, 0))
        points, triangles, weights = _skin(lock, start, made.hip * np.array(lock.reach), made.hip)
        tubes.append((points, triangles, [{bone: 1.0}] * len(weights)))
    document.json["scenes"][0]["nodes"].append(add_skin(document, tubes, made.nodes, bound))
    write_document(document, made.path)
    return made
