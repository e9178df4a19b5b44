"""Build small skinned quadrupeds, with the quirks of other people's rigs.

    made = beast(tmp_path, "horse", bones=3, loose=["paws"], rolls=1)
    load_rig(made.path, anatomy=made.map)

The skin is tubes round an anatomical figure, so it is the same however many bones move it.
"""

from dataclasses import dataclass, field, replace
from itertools import count, pairwise
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation
from tubes import add_bones, add_mesh, add_rigid, add_skin, adopt, reposed, tube_mesh

from purrform.formats.gltf.document import Document, NodeTrack
from purrform.formats.gltf.nodes import decompose, set_trs
from purrform.formats.gltf.writer import write_document


@dataclass(frozen=True)
class Build:
    """`hip` is in metres and the rest in hip heights."""

    hip: float
    span: float  # from hips to shoulders
    girth: float  # the trunk's radius
    limb: float  # a leg's radius at the paw
    hind: tuple  # (up, forward) of hip, knee, hock and ball, from under the hip
    fore: tuple  # likewise of shoulder, elbow, wrist and ball
    head: tuple  # (up, forward) from the chest
    tail: tuple  # (up, back) from the rump to its tip
    sprawl: float = 0.0  # how far outside its socket a leg stands
    blade: tuple = (0.22, -0.16)  # (up, forward) from a shoulder to the top of its blade


_HIND = ((1, 0), (0.66, 0.16), (0.33, -0.12), (0.06, -0.04))
_FORE = ((0.86, 0.06), (0.56, -0.08), (0.18, -0.04), (0.06, 0))
BUILDS = {
    "dog": Build(0.5, 1.15, 0.22, 0.055, _HIND, _FORE, (0.32, 0.42), (-0.2, 0.6)),
    "horse": Build(
        *(1.35, 0.95, 0.22, 0.04),
        ((1, 0), (0.72, 0.13), (0.42, -0.1), (0.1, -0.08)),
        ((0.85, 0.1), (0.64, -0.03), (0.33, -0.02), (0.1, -0.02)),
        *((0.5, 0.5), (-0.55, 0.3)),
    ),
    "dachshund": Build(0.17, 2.3, 0.36, 0.1, _HIND, _FORE, (0.5, 0.6), (0.1, 1.0)),
    "elephant": Build(
        *(2.1, 0.85, 0.34, 0.1),
        ((1, 0), (0.55, 0.03), (0.17, -0.01), (0.06, 0)),
        ((0.95, 0), (0.56, -0.03), (0.18, 0), (0.06, 0)),
        *((0.12, 0.36), (-0.5, 0.15)),
    ),
    "lizard": Build(
        *(0.05, 3.6, 0.42, 0.13),
        ((1, 0), (0.9, 0.35), (0.3, -0.1), (0.12, 0.1)),
        ((1, 0), (0.85, -0.3), (0.28, 0), (0.12, 0.12)),
        *((0.15, 1.1), (-0.5, 4.5), 0.8),
    ),
}
_LEG_BONES = {
    2: "upper lower",
    3: "upper lower toes",
    4: "upper lower foot toes",
    5: "top upper lower foot toes",
    6: "top upper lower foot toes tip",
    7: "top upper lower twist foot toes tip",
}
_FILES = count()


@dataclass
class Beast:
    path: Path
    map: dict  # its true anatomy
    nodes: dict  # node indices by plain name, such as "LH_lower", "spine0" or "head"
    hip: float  # metres


@dataclass
class _Figure:
    bones: dict = field(default_factory=dict)  # name: [parent's name, point]
    tubes: list = field(default_factory=list)  # each a list of (centre, radius, {bone: weight})

    def chain(self, names, points, parent):
        for name, point in zip(names, points, strict=False):
            self.bones[name], parent = [parent, np.array(point, float)], name

    def tube(self, points, radii, bones):
        """`bones` moves each stretch between two points."""
        rings = [(points[0], radii[0], {bones[0]: 1.0})]
        for n, (a, b) in enumerate(pairwise(np.array(points, float))):
            after = bones[min(n + 1, len(bones) - 1)]
            shared = {bones[n]: 0.5, after: 0.5} if after != bones[n] else {after: 1.0}
            rings.append(((a + b) / 2, (radii[n] + radii[n + 1]) / 2, {bones[n]: 1.0}))
            rings.append((b, radii[n + 1], shared))
        self.tubes.append(rings)


def beast(
    folder,
    build="dog",
    *,
    bones=4,  # in each leg: 2 to 7, or their names, such as "upper lower foot"
    spine=4,
    neck=2,
    head=True,
    tail=4,
    root=True,
    rooted_at=0,  # the bone of the spine that the others hang from
    tail_reversed=False,  # each of its bones starts at its far end
    loose=(),  # of "paws", "hind" and "tail": what hangs from the root instead of the body
    straight=False,  # legs with no bend at all
    poles=False,  # unweighted pole and IK bones
    floor=False,
    skins=1,  # 2 gives half of the mesh a copy of the skeleton; 0 makes rigid parts
    stride=None,  # "saved" is mid-stride but bound square; "bound" is mid-stride in both
    rolls=None,  # a seed for random bone axes
    names=None,  # a function of a bone's number and plain name
    unit=1.0,  # the model's units in a metre
    parent=None,  # a (4, 4) transform above it all
    animated=False,  # it comes with an animation, "nod"
    mapped=False,  # it carries its map
    **changes,  # to the Build
):
    shape = replace(BUILDS[build], **changes)
    figure, anatomy = _Figure(), {}
    top = "root" if root else None
    figure.chain(["root"] * root, [(0, 0, 0)], None)
    _trunk(figure, anatomy, shape, spine, rooted_at, top)
    _ends(figure, anatomy, shape, neck, head, tail, tail_reversed)
    anatomy["legs"] = {
        name: _leg(figure, name, shape, _LEG_BONES.get(bones, bones).split(), anatomy, straight)
        for name in ("LH", "LF", "RH", "RF")
    }
    for name, leg in anatomy["legs"].items():
        paw = next((bone for bone in leg if bone.endswith("toes")), leg[-1])
        if poles:
            figure.chain([f"{name}_pole"], [figure.bones[leg[1]][1] + (0, 0, 1.5)], top)
            figure.chain([f"{name}_target"], [figure.bones[paw][1]], top)
        for bone in [paw] * ("paws" in loose) + leg[:1] * ("hind" in loose and "H" in name):
            figure.bones[bone][0] = top
    if "tail" in loose:
        figure.bones["tail0"][0] = top

    document, size = Document(), shape.hip * unit
    bound = {name: _at(size * point) for name, (_, point) in figure.bones.items()}
    saved = _mid_stride(bound, anatomy) if stride else bound
    if rolls is not None:
        for name, roll in zip(bound, Rotation.random(len(bound), rolls).as_matrix(), strict=True):
            axes = _at(np.zeros(3), roll)
            saved, bound = saved | {name: saved[name] @ axes}, bound | {name: bound[name] @ axes}
    tubes = [tube_mesh(rings, size) for rings in figure.tubes]
    if stride == "bound":
        tubes, bound = [reposed(tube, saved, bound) for tube in tubes], saved
    armature = document.add("nodes", {"name": "Armature"})
    set_trs(document.json["nodes"][armature], *decompose(np.eye(4) if parent is None else parent))
    tops, copies = [armature], max(skins, 1)
    for copy in reversed(range(copies)):
        nodes = add_bones(document, figure, saved, armature, names or (lambda _, name: name))
        if skins:
            own = tubes if not copy else tubes[:1]
            tops.append(add_skin(document, own, nodes, bound))
    for tube in tubes * (not skins):
        add_rigid(document, tube, nodes, bound)
    if floor:
        corners = 4 * size * np.array([(-1, 0, -1), (-1, 0, 1), (1, 0, 1), (1, 0, -1)], float)
        mesh = add_mesh(document, corners, np.array([(0, 1, 2), (0, 2, 3)]))
        adopt(document, armature, document.add("nodes", {"name": "Floor", "mesh": mesh}))
    if animated:
        turns = Rotation.from_rotvec([(0, 0, 0), (0.4, 0, 0)]).as_quat()
        document.add_animation(
            "nod", np.arange(2.0), [NodeTrack(nodes["spine0"], "rotation", turns)]
        )
    document.json["scene"] = document.add("scenes", {"nodes": tops})

    numbered = _numbered(anatomy, nodes)
    if mapped:
        document.json["extras"] = {"purrform": {"anatomy": numbered}}
    path = Path(folder) / f"{build}_{next(_FILES)}.glb"
    write_document(document, path)
    return Beast(path, numbered, nodes, shape.hip)


def _trunk(figure, anatomy, shape, bones, rooted_at, top):
    names = anatomy["spine"] = [f"spine{n}" for n in range(bones)]
    ends = np.linspace(-0.5, 0.5 + 0.5 / bones, bones + 1) * shape.span
    ends[-1] = shape.span / 2 + 0.7 * shape.girth
    points = [(0, 1.02, z) for z in ends]
    figure.chain(names[rooted_at:], points[rooted_at:], top)
    figure.chain(names[:rooted_at][::-1], points[1 : rooted_at + 1][::-1], names[rooted_at])
    centres = [(0, 1.1 - shape.girth * 0.8, z) for z in (ends[0] - 0.7 * shape.girth, *ends[1:])]
    figure.tube(centres, [0.85 * shape.girth, *[shape.girth] * bones], names)


def _ends(figure, anatomy, shape, neck, head, tail, tail_reversed):
    chest, radius = anatomy["spine"][-1], 0.55 * shape.girth
    base = np.array([0, 1.02, shape.span / 2 + 0.3 * shape.girth])
    points = [*np.linspace(base, base + np.array([0, *shape.head]), max(neck, 1) + 1)]
    names = anatomy["neck"] = [f"neck{n}" for n in range(neck)]
    figure.chain(names, points, chest)
    skull = "head" if head else [chest, *names][-1]
    anatomy["head"] = "head" if head else None
    figure.chain(["head"] * head, points[-1:], [chest, *names][-1])
    figure.tube(points, [radius] * len(points), names or [chest])
    face = [points[-1] + radius * np.array(p) for p in ((0, 0.3, -1), (0, 0, 1), (0, -0.6, 3))]
    figure.tube(face, [radius, 1.2 * radius, 0.5 * radius], [skull, skull])

    names = anatomy["tail"] = [f"tail{n}" for n in range(tail)]
    if tail:
        base = np.array([0, 1.05, -shape.span / 2 - 0.6 * shape.girth])
        points = np.linspace(base, base + np.array([0, shape.tail[0], -shape.tail[1]]), tail + 1)
        figure.chain(names, points[int(tail_reversed) :], "spine0")
        figure.tube(points, np.linspace(1, 0.5, tail + 1) * min(shape.limb, radius), names)


def _leg(figure, name, shape, roles, anatomy, straight):
    side, front, r = 1 if "L" in name else -1, "F" in name, shape.limb
    out = 0.65 * shape.girth + shape.sprawl * np.array([0, 0.9, 1, 1])
    ups, aheads = np.transpose(shape.fore if front else shape.hind)
    aheads = aheads * (not straight) + shape.span * (front - 0.5)
    upper, lower, foot, toes = points = np.column_stack([side * out, ups, aheads])
    top = upper * (0.4, 1, 1) + ((0, *shape.blade) if front else (0, 0.04, 0.12))
    pad = np.array([toes[0], min(r, 0.75 * toes[1]), toes[2]])
    at = {"top": top, "upper": upper, "lower": lower, "twist": (lower + foot) / 2, "foot": foot}
    at |= {"toes": toes, "tip": pad + np.array([0, 0, 2 * r])}
    chain = [f"{name}_{role}" for role in roles]
    figure.chain(chain, [at[role] for role in roles], anatomy["spine"][-front])

    def mover(role):
        """The bone itself, or else the nearest above it that the leg has."""
        above = [each for each in list(at)[: list(at).index(role) + 1] if each in roles]
        return f"{name}_{above[-1]}"

    stretches = ["upper", "lower", "twist", "foot"]
    line = [*points[:2], at["twist"], foot, toes + np.array([0, 0.5 * r, 0])]
    figure.tube(line, r * np.array([1.6, 1.2, 1, 0.9, 0.8]), [mover(each) for each in stretches])
    if "top" in roles:
        figure.tube([top, upper], [r, 1.3 * r], [mover("top")])
    paw = [pad + np.array([0, 0, z * r]) for z in (-0.9, 0.5, 1.8)]
    figure.tube(paw, [pad[1]] * 3, [mover("toes")] * 2)
    if toes[1] > 2 * pad[1]:
        figure.tube([toes + np.array([0, 0.5 * r, 0]), pad], [0.8 * r] * 2, [mover("toes")])
    return chain


def _at(point, axes=None):
    matrix = np.eye(4)
    matrix[:3, 3], matrix[:3, :3] = point, np.eye(3) if axes is None else axes
    return matrix


def _mid_stride(bound, anatomy):
    """Two legs reach or trail on the ground, two are lifted, and the neck and tail are turned."""
    posed = dict(bound)

    def swing(names, *turn):
        pivot = _at(posed[names[0]][:3, 3])
        by = pivot @ _at(np.zeros(3), Rotation.from_rotvec(turn).as_matrix()) @ np.linalg.inv(pivot)
        posed.update({name: by @ posed[name] for name in names})

    steps = {"LH": (-0.25, 0), "RH": (0.1, 0.6), "LF": (0.3, 0), "RF": (0.2, -0.9)}
    for name, (thigh, knee) in steps.items():
        leg = anatomy["legs"][name]
        for role, angle in (("upper", thigh), ("lower", knee), ("toes", 0.9 if knee else -thigh)):
            if f"{name}_{role}" in leg:
                swing(leg[leg.index(f"{name}_{role}") :], angle, 0, 0)
    for chain in ([*anatomy["neck"], *filter(None, [anatomy["head"]])], anatomy["tail"]):
        for start in range(len(chain)):
            swing(chain[start:], 0, 0.25, 0)
    return posed


def _numbered(value, nodes):
    if isinstance(value, dict):
        return {key: _numbered(each, nodes) for key, each in value.items()}
    return [nodes[name] for name in value] if isinstance(value, list) else nodes.get(value)
