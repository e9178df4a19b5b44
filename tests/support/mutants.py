"""A rigged animal that can be reworked, and a judge of the map that is then found in it.

Each node keeps its index until `build` shuffles them, so the true map can follow along.
"""

import copy
from itertools import pairwise

import numpy as np
from scipy.spatial.transform import Rotation

from purrform.formats.gltf.document import Document
from purrform.formats.gltf.nodes import decompose, read_tree, set_trs
from purrform.formats.gltf.primitives import read_triangles

LEGS = ("LH", "LF", "RH", "RF")


def matrix(linear=None, offset=(0, 0, 0)):
    made = np.eye(4)
    made[:3, :3], made[:3, 3] = np.eye(3) if linear is None else linear, offset
    return made


class Mutant:
    """A model that stands on y = 0 facing +Z, as joints and one mesh, with its true map."""

    def __init__(self, document, anatomy, seed=0):
        self.random = np.random.default_rng(seed)
        self.map = copy.deepcopy(anatomy)
        tree = read_tree(document)
        skin = document.json["skins"][0]
        unbind = document.accessor(skin["inverseBindMatrices"]).reshape(-1, 4, 4).swapaxes(1, 2)
        palette = np.array([tree.world[node] for node in skin["joints"]]) @ unbind
        nodes = [n for n in tree.parents if set(tree.lineage(n)) & set(skin["joints"])]
        self.parents = {n: tree.parents[n] if tree.parents[n] in nodes else None for n in nodes}
        self.at = {n: tree.world[n][:3, 3] for n in nodes}
        self.names = {n: document.json["nodes"][n].get("name", "") for n in nodes}
        self.points, self.triangles = np.zeros((0, 3)), np.zeros((0, 3), int)
        self.joints, self.weights = np.zeros((0, 4), int), np.zeros((0, 4))
        for primitive in (p for mesh in document.json["meshes"] for p in mesh["primitives"]):
            points, slots, weights = (
                document.accessor(primitive["attributes"][name])
                for name in ("POSITION", "JOINTS_0", "WEIGHTS_0")
            )
            blend = np.einsum("vk,vkij->vij", weights, palette[slots, :3])
            points = np.einsum("vij,vj->vi", blend[..., :3], points) + blend[..., 3]
            triangles = read_triangles(document, primitive, len(points))
            self.add_skin(points, triangles, np.array(skin["joints"])[slots], weights)
        self.hip = self.at[self.map["legs"]["LH"][0]][1]
        self.free = set()  # joints that a map may list or leave out
        self.swings = {}  # the default pose: how each joint has moved from where it was bound
        self.placing, self.rolled, self.skins = np.eye(4), False, 1

    def add(self, name, parent, at):
        node = max(self.at) + 1
        self.parents[node], self.at[node], self.names[node] = parent, np.array(at, float), name
        return node

    def add_skin(self, points, triangles, joints, weights=(1, 0, 0, 0)):
        shape = len(points), 4
        self.triangles = np.vstack([self.triangles, triangles + len(self.points)])
        self.points = np.vstack([self.points, points])
        self.joints = np.vstack([self.joints, np.broadcast_to(joints, shape)])
        self.weights = np.vstack([self.weights, np.broadcast_to(weights, shape)])

    def add_limb(self, name, parent, line, radius, flat=1.0):
        """A chain of bones along a polyline, each in a tube that is `flat` times as deep."""
        nodes, line = [], np.array(line, float)
        for n, (a, b) in enumerate(pairwise(line)):
            nodes.append(parent := self.add(f"{name}{n}", parent, a))
            u = np.cross(b - a, [0.01, 0.02, 1])
            v = np.cross(b - a, u)
            angles = np.arange(6)[:, None] * np.pi / 3
            ring = np.cos(angles) * u / np.linalg.norm(u) + flat * np.sin(
                angles
            ) * v / np.linalg.norm(v)
            sides = [[k, (k + 1) % 6, k + 6] for k in range(6)]
            sides += [[(k + 1) % 6, (k + 1) % 6 + 6, k + 6] for k in range(6)]
            self.add_skin(
                np.vstack([a + radius * ring, b + radius * ring]), np.array(sides), parent
            )
        return nodes

    def add_pair(self, name, parent, line, radius, flat=1.0):
        """The same on both sides; `line` is the left one's, in hip heights from its parent."""
        for side, sign in (("L", 1), ("R", -1)):
            places = self.at[parent] + self.hip * np.array(line) * (sign, 1, 1)
            self.add_limb(f"{name}_{side}", parent, places, radius * self.hip, flat)

    def below(self, node):
        return [node] + [n for c, p in self.parents.items() if p == node for n in self.below(c)]

    def weighted(self):
        return set(self.joints[self.weights > 0.1].tolist())

    def remove(self, node, heir=None):
        """Delete a joint, and give its skin and children to its parent or to `heir`."""
        heir = self.parents[node] if heir is None else heir
        self.joints[self.joints == node] = self.map["spine"][0] if heir is None else heir
        for child in [c for c, p in self.parents.items() if p == node]:
            self.parents[child] = heir
        del self.parents[node], self.at[node]
        for chain in (self.map["spine"], self.map["neck"], self.map["tail"], *self.legs()):
            if node in chain:
                chain.remove(node)

    def legs(self):
        return [self.map["legs"][name] for name in LEGS]

    def root(self):
        """A new joint on the ground, above all the others."""
        tops = [node for node, parent in self.parents.items() if parent is None]
        root = self.add("master", None, (0, 0, 0))
        self.parents |= dict.fromkeys(tops, root)
        return root

    def build(self):
        """The model, and its true map."""
        order = self.random.permutation(list(self.at)).tolist()
        index = {node: n for n, node in enumerate(order)}
        rolls = Rotation.random(len(order), self.random).as_matrix()
        bound = {n: matrix(rolls[index[n]] if self.rolled else None, self.at[n]) for n in order}
        world = {n: self.swings.get(n, np.eye(4)) @ bound[n] for n in order}
        document = Document(name="mutant.glb")
        tops = []
        for copy_number in range(2 if self.skins == "copies" else 1):
            first = copy_number * len(order)
            for node in order:
                parent = self.parents[node]
                spec = {"name": self.names[node]} if self.names[node] else {}
                local = (
                    world[node] if parent is None else np.linalg.inv(world[parent]) @ world[node]
                )
                set_trs(spec, *decompose(local))
                if children := [first + index[c] for c in order if self.parents[c] == node]:
                    spec["children"] = children
                document.add("nodes", spec)
            tops += [first + index[node] for node in order if self.parents[node] is None]
        wrapper = {"children": tops}
        set_trs(wrapper, *decompose(self.placing))
        scene = [document.add("nodes", wrapper)]
        slots = np.vectorize(index.get)(self.joints).astype("u2")
        unbind = np.array([np.linalg.inv(bound[node]).T for node in order])
        for n, triangles in enumerate(np.array_split(self.triangles, 1 if self.skins == 1 else 2)):
            stretch = 1 + 9 * n  # each skin may have a space of its own
            attributes = {
                "POSITION": document.add_accessor(self.points * stretch, bounds=True),
                "JOINTS_0": document.add_accessor(slots),
                "WEIGHTS_0": document.add_accessor(self.weights),
            }
            corners = document.add_accessor(triangles.ravel().astype("u4"))
            mesh = {"primitives": [{"attributes": attributes, "indices": corners}]}
            first = n * len(order) * (self.skins == "copies")
            skin = {
                "joints": list(range(first, first + len(order))),
                "inverseBindMatrices": document.add_accessor(matrix(np.eye(3) / stretch) @ unbind),
            }
            spec = {"mesh": document.add("meshes", mesh), "skin": document.add("skins", skin)}
            scene.append(document.add("nodes", spec))
        document.add("scenes", {"nodes": scene})

        turn = self.placing[:3, :3] / np.linalg.norm(self.placing[:3, 0])
        truth = {part: [index[n] for n in self.map[part]] for part in ("spine", "neck", "tail")}
        truth["legs"] = {name: [index[n] for n in self.map["legs"][name]] for name in LEGS}
        truth |= {"head": index.get(self.map["head"]), "up": turn[:, 1], "forward": turn[:, 2]}
        truth["weighted"] = {index[node] for node in self.weighted() - self.free}
        return document, truth


def faults(found, truth):
    """The parts of a found map that would move the animal wrongly.

    Joints that move no skin are free, and so is one joint where the spine meets the neck or tail,
    or where a leg meets the trunk or the ground.
    """

    def moving(chain):
        return [node for node in chain if node in truth["weighted"]]

    def axis(anatomy):
        return moving([*anatomy["tail"][::-1], *anatomy["spine"], *anatomy["neck"]])

    wrong = [way for way in ("up", "forward") if np.dot(found[way], truth[way]) < 0.98]
    for name in LEGS:
        got, wanted = moving(found["legs"][name]), moving(truth["legs"][name])
        if got not in (wanted, wanted[1:]) or (len(wanted) < 5 and got != wanted):
            wrong.append(name)
    if found["head"] != truth["head"]:
        wrong.append("head")
    elif [n for n in axis(found) if n in axis(truth)] != [
        n for n in axis(truth) if n in axis(found)
    ]:
        wrong.append("order")
    wrong += [p for p in ("spine", "tail") if len({*moving(found[p])} ^ {*moving(truth[p])}) > 1]
    return wrong
