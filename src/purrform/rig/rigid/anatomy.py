"""Give the anatomy map of a model of parts, or of a skinned one whose legs are one bone each."""

import math

import numpy as np

from purrform.formats.gltf.document import Document, Json
from purrform.formats.gltf.nodes import read_tree
from purrform.rig.joined_mesh import has_skin
from purrform.rig.rigid.layout import Bone, Layout, Pins, find_layout, leg_of
from purrform.rig.rigid.parts import read_parts
from purrform.rig.skeleton import LEG_NAMES
from purrform.rig.skin import joint_nodes

_SURE = 0.95  # of what follows from four feet under a trunk
_SPINE = 0.25  # of the main bone's surface: the least that another bone of the trunk has


def simple_anatomy(model: Document, pins: Pins) -> tuple[Json, dict[str, float]] | None:
    """A map and its confidences, or None if it is no such model, or the pins do not suit it."""
    tree, joints = read_tree(model), joint_nodes(model)
    parts = read_parts(model, tree)
    if parts is None or (layout := find_layout(parts, pins)) is None:
        return None
    if any(leg_of(layout, node or 0) != name for name, node in pins.items() if name in LEG_NAMES):
        return None
    is_skinned, used = has_skin(tree), set[int]()

    def nodes(bones: list[Bone]) -> list[int]:
        """The joints that move some bones, less any that a bone before them has."""
        lines = (tree.lineage(parts.nodes[bone[0]]) for bone in bones)
        found = dict.fromkeys(next((n for n in line if n in joints), None) for line in lines)
        fresh = [node for node in found if node is not None and node not in used]
        used.update(fresh)
        return fresh

    spine = nodes(_spine(layout) if is_skinned else [layout.trunk])
    legs = {name: nodes(leg) for name, leg in zip(LEG_NAMES, layout.legs, strict=True)}
    if not (spine and all(legs.values())) or (is_skinned and min(map(len, legs.values())) > 1):
        return None
    nape, tail = nodes(layout.nape), nodes(layout.tail)
    _, up, forward = (np.round(layout.stance.boxes.axes, 6) + 0.0).tolist()
    found = {"up": up, "forward": forward, "spine": spine, "neck": nape[:-1]}
    found |= {"head": nape[-1] if nape else None, "tail": tail, "legs": legs}

    heading = min(1 / (1 + math.exp(-0.7 * min(layout.odds, 20))), 0.99)
    sure = dict.fromkeys(("up", "spine", *LEG_NAMES), _SURE)
    sure |= {"forward": heading} | dict.fromkeys(("neck", "head", "tail"), _SURE * heading)
    return found, sure


def _spine(layout: Layout) -> list[Bone]:
    """The bones of a skinned trunk, from the pelvis to the chest."""
    stance, areas = layout.stance, layout.stance.boxes.parts.areas
    boxes, main = stance.boxes, layout.trunk[0]
    level = np.abs(boxes.middle[:, 1] - boxes.middle[main, 1]) < 0.3 * boxes.size[main, 1]
    chosen = stance.central & level & (areas > _SPINE * areas[main])
    return [[p] for p in sorted(layout.trunk, key=lambda p: boxes.middle[p, 2]) if chosen[p]]
