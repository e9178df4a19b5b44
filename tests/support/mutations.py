"""Ways to rework a `Mutant`, as other riggers and exporters would have made it."""

from itertools import pairwise

import numpy as np
from mutants import Mutant, matrix
from scipy.spatial.transform import Rotation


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
