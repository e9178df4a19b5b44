"""Rigged animals stripped of their skins, with the joints and weights that they had."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from purrform.formats.gltf.document import INDEX_DATA, VERTEX_DATA, Document
from purrform.rig.autorig.armature import Armature
from purrform.rig.autorig.skinning.weights import skin_weights
from purrform.rig.autorig.voxels import voxelise
from purrform.rig.autorig.welded import weld

_HIND = ("thigh", "shin", "hock", "hind_toes")
_FORE = ("upper_arm", "forearm", "wrist", "front_toes")
_ROLES = ("upper", "lower", "foot", "toes")


@dataclass(frozen=True, eq=False)
class Stripped:
    points: np.ndarray
    triangles: np.ndarray
    armature: Armature
    weights: np.ndarray  # (vertices, joints of the armature)
    own_joints: np.ndarray  # those of the armature that the artist placed, less the root

    def document(self):
        return bare_document(self.points, self.triangles)


def bare_document(points, triangles, **more):
    document = Document(name="bare")
    attributes = {"POSITION": document.add_accessor(points, target=VERTEX_DATA, bounds=True)}
    attributes |= {key: document.add_accessor(v, target=VERTEX_DATA) for key, v in more.items()}
    indices = document.add_accessor(triangles.astype("u4").ravel(), target=INDEX_DATA)
    mesh = document.add("meshes", {"primitives": [{"attributes": attributes, "indices": indices}]})
    document.json |= {"scenes": [{"nodes": [document.add("nodes", {"mesh": mesh})]}], "scene": 0}
    return document


def stripped(rig):
    """A rig at rest. Its body's joints get the usual names, and the others' skin goes to them."""
    starts = np.cumsum([0, *(len(part.positions) for part in rig.parts)])
    points = np.vstack([part.positions for part in rig.parts])
    triangles = np.vstack([p.triangles + n for p, n in zip(rig.parts, starts, strict=False)])
    chains, anatomy = _chains(rig.anatomy)
    names, parents, ends, slots = ["root"], [-1], [-1], {rig.anatomy.root: 0}
    for parent, chain, tip in chains:
        for name, joint in chain.items():
            slots[joint] = len(names)
            parents.append(names.index(parent))
            names.append(parent := name)
            ends.append(len(names))
        if tip:
            parents.append(len(names) - 1)
            names.append(tip)
            ends.append(-1)
    for joint, parent in enumerate(rig.skeleton.parents):
        slots.setdefault(joint, slots.get(parent) or 1)
    owners = np.array([slots[joint] or 1 for joint in range(len(slots))])
    weights = np.zeros((len(points), len(names)))
    joints, shares = (np.vstack([getattr(p, k) for p in rig.parts]) for k in ("joints", "weights"))
    np.add.at(weights, (np.arange(len(points))[:, None], owners[joints]), shares)

    positions = np.zeros((len(names), 3))
    for _, chain, tip in chains:
        for name, joint in chain.items():
            positions[names.index(name)] = rig.skeleton.rest[joint]
        if tip:  # the bone runs through the middle of the skin that it moves
            last = names.index(tip) - 1
            offsets = points[weights[:, last] > 0.5] - positions[last]
            way = positions[last] - positions[parents[last]]
            if len(offsets):
                way = offsets.min(0) + offsets.max(0)
                way *= 0.9 * (offsets @ way).max() / (way @ way)
            positions[last + 1] = positions[last] + way * (1 if len(offsets) else 0.1)
    parents, ends = np.array(parents), np.array(ends)
    armature = Armature(tuple(names), parents, ends, positions, np.eye(3), anatomy, "dog")
    body = [joint for _, chain, _ in chains for joint in chain.values()]
    own = [slots[joint] for joint in body if rig.binding.nodes[joint] is not None]
    return Stripped(points, triangles, armature, weights, np.array(own))


def _chains(anatomy):
    """Each chain as its parent, its joints by their new names, and its tip; and the anatomy map."""

    def numbered(name, joints):
        return {f"{name}_{n}": joint for n, joint in enumerate(joints, 1)}

    pelvis, *middle, chest = anatomy.spine
    spine = {"pelvis": pelvis, **numbered("spine", middle), "chest": chest}
    neck, tail = numbered("neck", anatomy.neck), numbered("tail", anatomy.tail)
    chains = [("root", spine | neck | {"head": anatomy.head}, "head_tip")]
    chains += [("pelvis", tail, "tail_tip")] * bool(tail)
    legs = {}
    for key, leg in zip(("LH", "LF", "RH", "RF"), anatomy.legs, strict=True):
        side, bones = key[0], _HIND if key[1] == "H" else _FORE
        legs[key] = {} if leg.blade is None else {"blade": f"scapula_{side}"}
        legs[key] |= {role: f"{bone}_{side}" for role, bone in zip(_ROLES, bones, strict=True)}
        chain = {name: getattr(leg, role) for role, name in legs[key].items()}
        chains.append(("pelvis" if key[1] == "H" else "chest", chain, f"{bones[-1]}_tip_{side}"))
    parts = {"spine": [*spine], "neck": [*neck], "tail": [*tail], "legs": legs}
    return chains, parts | {"root": "root", "head": "head"}


def found_weights(points, triangles, armature):
    """(vertices, joints): the weights that Purrform gives a mesh."""
    surface = weld(points, triangles)
    joints, shares = skin_weights(surface, armature)
    weights = np.zeros((len(joints), len(armature.names)))
    np.put_along_axis(weights, joints, shares, 1)
    return weights[surface.of_vertices]


def damaged(animal, seed=0):
    """With a twentieth of its triangles gone, and the rest loose and a hair apart."""
    random = np.random.default_rng(seed)
    corners = animal.triangles[random.random(len(animal.triangles)) > 0.05].ravel()
    points = animal.points[corners]
    points = points + random.normal(0, 1e-4 * np.ptp(points, axis=0).max(), points.shape)
    triangles = np.arange(len(corners)).reshape(-1, 3)
    return replace(animal, points=points, triangles=triangles, weights=animal.weights[corners])


def remeshed(points, triangles, along):
    """One closed, rounded surface about a mesh, as a scan has, in which what touches is fused."""
    voxels = voxelise(points, triangles, np.ptp(points, axis=0).max() / along)
    quads = []
    for axis, way in product(range(3), (-1, 1)):
        cells = np.argwhere(voxels.solid & ~np.roll(voxels.solid, -way, axis))
        square = np.roll([(way, -1, -1), (way, 1, -1), (way, 1, 1), (way, -1, 1)], axis, 1)
        quads.append(2 * cells[:, None] + square[::way])
    corners, quads = np.unique(np.vstack(quads).reshape(-1, 3), axis=0, return_inverse=True)
    quads, points = quads.reshape(-1, 4), voxels.centres(corners / 2)
    for _ in range(3):
        middles = points[quads].mean(1).repeat(4, 0)
        sums = [np.bincount(quads.ravel(), x) for x in middles.T]
        points = np.column_stack(sums) / np.bincount(quads.ravel())[:, None]
    return points, quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def knock_kneed(animal, gap):
    """With the lower legs of each pair moved together, to `gap` of a paw's width apart."""
    joints = dict(zip(animal.armature.names, animal.armature.positions, strict=True))
    paw, elbow = joints["front_toes_L"], joints["forearm_L"][1]
    low = animal.points[animal.points[:, 1] < joints["wrist_L"][1] / 2]

    def moved(points):
        points = points.copy()
        for end in (1, -1):
            across = abs(low[end * (low[:, 2] - joints["spine_3"][2]) > 0, 0])
            own = end * (points[:, 2] - joints["spine_3"][2]) > 0
            pull = np.interp(points[own, 1], (paw[1], 0.9 * elbow), (1, 0))
            points[own, 0] -= (
                np.sign(points[own, 0]) * pull * (across.min() - gap * np.ptp(across) / 2)
            )
        return points

    armature = replace(animal.armature, positions=moved(animal.armature.positions))
    return replace(animal, points=moved(animal.points), armature=armature)
