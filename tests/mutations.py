"""Rework a rigged animal as other riggers and exporters would have made it.

Each node keeps its index until `build` shuffles them, so the true map can follow along.
"""

import copy
from itertools import pairwise

import numpy as np
from scipy.spatial.transform import Rotation

from purrform.gltf.document import Document
from purrform.gltf.nodes import decompose, read_tree, set_trs
from purrform.gltf.triangles import read_triangles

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


def no_tips(m):
    while tips := set(m.at) - set(m.parents.values()) - set(m.joints.ravel().tolist()):
        for tip in tips:
            m.remove(tip)


def no_toes(m):
    for leg in m.legs():
        while len(leg) > 3 and m.at[leg[-2]][1] < 0.2 * m.hip:
            m.remove(leg[-1], leg[-2])


def no_tail(m):
    for node in m.below(m.map["tail"][0])[::-1]:
        m.remove(node, m.map["spine"][0])


def no_head(m):
    for node in m.below([*m.map["neck"], m.map["head"]][0])[::-1]:
        m.remove(node, m.map["spine"][-1])


def bare_head(m):
    for node in m.below(m.map["head"])[:0:-1] if m.map["head"] in m.at else []:
        m.remove(node)


def short_spine(m):
    for node in m.map["spine"][1:-1]:
        m.remove(node)


def long_legs(m):
    _stretch_legs(m, m.random.uniform(1.3, 1.8))


def short_legs(m):
    _stretch_legs(m, m.random.uniform(0.35, 0.6))


def sprawl(m):
    _stretch_legs(m, 0.45, splay=0.8)


def _stretch_legs(m, factor, splay=0.0):
    knee = 0.65 * m.hip

    def stretched(points):
        low = np.minimum(points[..., 1], knee)
        out = splay * (knee - low) * np.tanh(points[..., 0] / (0.05 * m.hip))
        return points + np.stack([out, (factor - 1) * low, 0 * low], -1)

    m.points, m.at = stretched(m.points), {node: stretched(at) for node, at in m.at.items()}
    m.hip += (factor - 1) * knee


def ribs(m):
    for node in m.map["spine"][1:3]:
        m.add_pair(
            "rib", node, [(0.05, 0, 0), (0.2, -0.15, 0), (0.2, -0.35, 0), (0.1, -0.5, 0)], 0.04
        )


def udder(m):
    line = m.at[m.map["spine"][0]] + m.hip * np.array(
        [(0, -0.2, 0.3), (0, -0.5, 0.3), (0, -0.9, 0.3)]
    )
    m.add_limb("udder", m.map["spine"][0], line, 0.07 * m.hip)


def wings(m):
    line = [(0.1, 0.1, 0), (0.7, 0.6, 0), (1.4, 0.8, 0), (2.0, 0.7, -0.3)]
    m.add_pair("wing", m.map["spine"][-1], line, 0.03, flat=10)


def horns(m):
    if m.map["head"] in m.at:
        m.add_pair("horn", m.map["head"], [(0.08, 0.15, 0), (0.3, 0.5, 0), (0.3, 0.9, 0.1)], 0.04)


def long_ears(m):
    if (head := m.map["head"]) in m.at:
        drop = m.at[head][1] / m.hip
        line = [(0.15, 0.1, 0), (0.3, -0.3 * drop, 0), (0.3, -0.6 * drop, 0), (0.3, -0.9 * drop, 0)]
        m.add_pair("lobe", head, line, 0.02, flat=4)


def trunk(m):
    if (head := m.map["head"]) in m.at:
        snout = np.array([0, m.at[head][1], m.points[:, 2].max()])
        line = [snout * (1, 1 - 0.19 * n, 1) + (0, 0, 0.05 * n * m.hip) for n in range(6)]
        m.add_limb("trunk", head, line, 0.06 * m.hip)


def saddle(m):
    seat = m.map["spine"][len(m.map["spine"]) // 2]
    line = m.at[seat] + m.hip * np.array([(0, 0.2, -0.2), (0, 0.2, 0.2)])
    (node,) = m.add_limb("saddle", seat, line, 0.15 * m.hip)
    m.add_pair("stirrup", node, [(0.2, 0, 0.2), (0.3, -0.3, 0.2), (0.3, -0.7, 0.2)], 0.02)
    if m.map["head"] in m.at:
        m.add_limb("rein", node, np.linspace(line[1], m.at[m.map["head"]], 5), 0.01 * m.hip)


def dragging_tail(m):
    if tail := m.map["tail"]:
        along = m.at[tail[-1]] - m.at[tail[0]]
        wanted = -np.arcsin(min(m.at[tail[0]][1] / max(np.linalg.norm(along), 1e-9), 0.9))
        _bake(m, _swung(m, {tail[0]: wanted - np.arctan2(along[1], -along[2])}, [tail]))


def digits(m):
    for leg in m.legs():
        paw = [node for node in leg if node in m.weighted()][-1]
        for out in (-0.04, 0, 0.04):
            start = m.at[paw] * (1, 0, 1) + m.hip * np.array([out, 0.02, 0.03])
            line = start + m.hip * np.outer([0, 0.05, 0.1], [5 * out, 0, 1])
            m.add_limb("digit", paw, line, 0.015 * m.hip)


def twists(m):
    for leg in m.legs():
        bones = list(pairwise(leg))
        for top, end in sorted(bones, key=lambda b: m.at[b[1]][1] - m.at[b[0]][1])[:2]:
            middle = (m.at[top] + m.at[end]) / 2
            lower = (m.points - middle) @ (m.at[end] - middle) > 0
            m.joints[(m.joints == top) & lower[:, None]] = m.add("twist", top, middle)


def ik_paws(m):
    root = m.root()
    for leg in m.legs():
        paw = next((n for n in leg[2:] if m.at[n][1] < 0.2 * m.hip), leg[-1])
        if paw in m.weighted():
            m.add("end", m.parents[paw], m.at[paw])
            m.parents[paw] = m.add("ik_foot", root, m.at[paw])


def split_roots(m):
    root = m.root()
    for chain in (m.map["tail"], m.map["legs"]["LH"], m.map["legs"]["RH"]):
        m.parents |= dict.fromkeys(chain[:1], root)


def biped_parents(m):
    spine, neck = m.map["spine"], m.map["neck"]
    for name, leg in m.map["legs"].items():
        if m.parents[leg[0]] in spine and len(spine) > 2:
            m.parents[leg[0]] = spine[1] if "H" in name else [*neck, spine[-1]][0]


def chest_root(m):
    spine = m.map["spine"][: m.random.integers(len(m.map["spine"]) // 2, len(m.map["spine"])) + 1]
    top = m.parents[spine[0]]
    m.parents |= dict(zip(spine, [*spine[1:], top], strict=True))


def control_chains(m):
    """Rigify's way: bare ORG bones, with the deforming chains hung from them."""
    old = dict(m.parents)
    twins = {node: m.add(f"ORG-{m.names[node]}", None, m.at[node]) for node in old}
    m.parents |= {twins[node]: twins.get(parent) for node, parent in old.items()}
    for chain in (m.map["spine"], m.map["neck"], m.map["tail"], *m.legs()):
        m.parents |= {node: twins.get(old[node]) for node in chain[:1]}


def flat(m):
    m.parents = dict.fromkeys(m.parents)
    m.free = {node for node, name in m.names.items() if name == "twist"}  # now as good as any bone
    m.root()


def helpers(m):
    root = m.root()
    for leg in m.legs():
        pole = m.add("pole", root, m.at[leg[1]] + (0, 0, m.hip))
        m.add("pole_end", pole, m.at[pole] + (0, 0.2 * m.hip, 0))
        chain = root
        for node in leg:
            chain = m.add("ik", chain, m.at[node])


def floor(m):
    corners = 4 * m.hip * np.array([(-1, 0, -1), (-1, 0, 1), (1, 0, 1), (1, 0, -1)])
    m.add_skin(corners, np.array([(0, 1, 2), (0, 2, 3)]), m.root())


def mid_stride(m):
    """The default pose differs from the bind pose."""
    angles = {}
    for sign, leg in zip((1, -1, -1, 1), m.legs(), strict=True):
        upper, lower = leg[1:3] if len(leg) > 4 else leg[:2]
        angles |= {upper: sign * m.random.uniform(0.15, 0.45), lower: m.random.uniform(-0.3, 0.3)}
    m.swings = _swung(m, angles, m.legs())


def bound_mid_stride(m):
    mid_stride(m)
    _bake(m, m.swings)
    m.swings = {}


def _swung(m, angles, chains):
    swings = {}
    for chain in chains:
        swing = np.eye(4)
        for node in chain:
            turn = Rotation.from_rotvec([angles.get(node, 0), 0, 0]).as_matrix()
            swing = swing @ matrix(turn, m.at[node] - turn @ m.at[node])
            swings |= dict.fromkeys(m.below(node), swing)
    return swings


def _bake(m, swings):
    palette = np.array([swings.get(node, np.eye(4)) for node in range(max(m.at) + 1)])
    blend = np.einsum("vk,vkij->vij", m.weights, palette[m.joints, :3])
    m.points = np.einsum("vij,vj->vi", blend[..., :3], m.points) + blend[..., 3]
    m.at = {node: palette[node, :3] @ (*at, 1) for node, at in m.at.items()}


def anonymous(m):
    style = m.random.choice(["", "Bone.{:03}", "toe"])
    m.names = {node: style.format(n) for n, node in enumerate(m.random.permutation(list(m.at)))}


def rerolled(m):
    m.rolled = True


def two_skins(m):
    m.skins = 2


def two_armatures(m):
    m.skins = "copies"


def turned(m):
    """By quarter turns about any axis, and in any unit."""
    turn = Rotation.from_euler("xyz", 90 * m.random.integers(4, size=3), degrees=True).as_matrix()
    m.placing = matrix(turn * 10.0 ** m.random.integers(-2, 3), m.random.normal(size=3))


def tilted(m):
    """Facing anywhere, and lying at no round angle."""
    turn = Rotation.from_euler("yx", [m.random.uniform(0, 360), m.random.choice([0, 45])], True)
    m.placing = matrix(turn.as_matrix())


# In the order that they are applied. At most one of each group is chosen.
GROUPS = (
    (no_tips, no_toes),
    (no_tail, no_head, bare_head, short_spine, dragging_tail),
    (long_legs, short_legs, sprawl),
    (ribs, udder, wings, saddle),
    (horns, long_ears, trunk),
    (digits, twists),
    (mid_stride, bound_mid_stride),
    (ik_paws, split_roots, biped_parents, chest_root, control_chains, flat),
    (helpers, floor),
    (two_skins, two_armatures),
    (turned, tilted),
)
MUTATIONS = [mutation for group in GROUPS for mutation in group]


def mutated(document, anatomy, seed, mutations=None):
    """A nameless, re-rolled mutant, its true map, and what was done; by default, a seeded mix."""
    mutant = Mutant(document, anatomy, seed)
    if mutations is None:
        mutations = [mutant.random.choice(g) for g in GROUPS if mutant.random.random() < 0.4]
    for mutation in (*mutations, anonymous, rerolled):
        mutation(mutant)
    return *mutant.build(), [mutation.__name__ for mutation in mutations]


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
