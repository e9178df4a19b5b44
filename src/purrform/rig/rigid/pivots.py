"""Find the point that each rigid bone turns about, and the node that is there already, if one is.

Points are along the axes of the layout's boxes.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from purrform.formats.gltf.animation import fixed_point
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import lengths, unit
from purrform.rig.rigid.layout import Bone, Layout
from purrform.rig.rigid.parts import Boxes
from purrform.rig.skeleton import LEG_NAMES

_SEAM = 0.06  # of a bone's length: points this much further from its parent than the nearest touch
# Where a pivot may be, in the bone's lengths: back from its base, along it, and further aside than
# its own half width.
_BEFORE, _ALONG, _ASIDE = 0.6, 0.35, 0.15
_WITHIN_HEAD = 0.65  # the same along a head, which may turn about its middle


@dataclass(frozen=True, eq=False)
class Pivot:
    name: str
    bone: Bone
    point: Floats  # in the model's world
    holder: int | None  # a node of the model that carries just this bone, and those beyond it
    is_own: bool = False  # whether the point is that node's origin


def find_pivots(layout: Layout) -> list[Pivot]:
    """The trunk's, and then those of each chain from the trunk out."""
    boxes = layout.stance.boxes
    chains = dict(zip(LEG_NAMES, layout.legs, strict=True))
    chains |= {"head": layout.nape, "tail": layout.tail}
    holders = _holders(boxes, layout.trunk, [b for chain in chains.values() for b in chain])
    middle = boxes.in_world(boxes.middle[layout.trunk[0]])
    # The trunk is placed by its hips and shoulders, so any point of it will do.
    inside = [n for n in holders if not lengths(_beyond(boxes, layout.trunk, _origin(boxes, n)))]
    pivots = [
        Pivot("body", layout.trunk, middle, next(iter(inside or holders), None), bool(inside))
    ]
    for name, chain in chains.items():
        for index, bone in enumerate(chain):
            own = boxes.points_of(bone)
            if index or name not in LEG_NAMES:
                base = _seam(own, boxes.points_of(chain[index - 1] if index else layout.trunk))
            else:
                base = _leg_top(boxes, chain, layout.stance.belly)
            along = _WITHIN_HEAD if name == "head" else _ALONG
            title = "neck" if name == "head" and bone is not chain[-1] else name
            title += str(index + 1) if len(chain) > 1 and name != "head" else ""
            holders = _holders(boxes, bone, chain[index + 1 :])
            pivots.append(_pivot(boxes, title, bone, holders, base, along))
    return pivots


def _origin(boxes: Boxes, node: int) -> Floats:
    return np.asarray(boxes.axes @ boxes.parts.tree.world[node][:3, 3] - boxes.origin)


def _beyond(boxes: Boxes, bone: Bone, point: Floats) -> Floats:
    """How far a point is outside a bone's box, along each axis."""
    slack = 0.01 * boxes.size[bone].max()
    low, high = boxes.low[bone].min(axis=0) - slack, boxes.high[bone].max(axis=0) + slack
    return np.asarray(point - point.clip(low, high))


def _holders(boxes: Boxes, bone: Bone, carried: list[Bone]) -> list[int]:
    """The nodes that hold all of a bone and only what it may carry. Animated ones come first."""
    parts, allowed = boxes.parts, set(bone).union(*carried)
    line = parts.tree.lineage(parts.nodes[bone[0]])
    nodes = [node for node in reversed(line) if set(bone) <= parts.below[node] <= allowed]
    return sorted(nodes, key=lambda node: node not in parts.animated)


def _pivot(
    boxes: Boxes, name: str, bone: Bone, holders: list[int], base: Floats, most: float
) -> Pivot:
    """The first that is believable: a holder's origin, what its clips turn it about, or `base`."""
    parts, points = boxes.parts, boxes.points_of(bone)
    way = unit((points.min(axis=0) + points.max(axis=0)) / 2 - base)
    along = (points - base) @ way
    length = max(along.max(), 1e-12)
    width = lengths(points - base - np.outer(along, way)).max()

    def is_believable(point: Floats) -> bool:
        ahead = (point - base) @ way
        aside = lengths(point - base - ahead * way)
        return bool(-_BEFORE < ahead / length < most and aside < 0.8 * width + _ASIDE * length)

    for node in holders:
        if is_believable(origin := _origin(boxes, node)):
            return Pivot(name, bone, boxes.in_world(origin), node, is_own=True)
    holder, point = next(iter(holders), None), boxes.in_world(base)
    if holder is not None and holder in parts.animated:
        turned_about = fixed_point(parts.model, parts.tree, holder, point)
        point = turned_about if is_believable(boxes.axes @ turned_about - boxes.origin) else point
    return Pivot(name, bone, point, holder)


def _seam(own: Floats, parent: Floats) -> Floats:
    """The middle of where a bone meets its parent."""
    gaps = np.asarray(KDTree(parent).query(own)[0])
    touching = own[gaps <= gaps.min() + _SEAM * np.ptp(own, axis=0).max()]
    return np.asarray((touching.min(axis=0) + touching.max(axis=0)) / 2)


def _leg_top(boxes: Boxes, leg: list[Bone], belly: float) -> Floats:
    """The middle of the upper end of a leg. One that overlaps the trunk turns a little lower."""
    own = boxes.points_of(leg[0])
    if len(leg) > 1:
        end = _seam(boxes.points_of(leg[1]), own)
        way = unit((own.min(axis=0) + own.max(axis=0)) / 2 - end)
    else:
        way = np.array([0.0, 1.0, 0.0])
    along = own @ way
    cap = own[along > along.max() - 0.15 * np.ptp(along)]
    top = (cap.min(axis=0) + cap.max(axis=0)) / 2
    top += way * (along.max() - top @ way)
    thickness = np.ptp(cap @ np.cross(way, (1.0, 0.0, 0.0)))
    inset = np.clip((top[1] - belly) / 2, 0.0, min(thickness / 2, 0.25 * np.ptp(along)))
    return np.asarray(top - way * inset)
