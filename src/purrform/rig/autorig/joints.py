"""Fit a species' skeleton to a figure, and name its joints."""

from dataclasses import dataclass

import numpy as np

from purrform.formats.gltf.document import Json
from purrform.geometry.arrays import Floats
from purrform.rig.autorig.armature import Armature
from purrform.rig.autorig.backbone import Forequarters, head_joints, spine_joints, tail_joints
from purrform.rig.autorig.figure import Figure
from purrform.rig.autorig.legs import leg_joints
from purrform.species.schema import Template

_HIND = {"upper": "thigh", "lower": "shin", "foot": "hock", "toes": "hind_toes"}
_FRONT = {
    "blade": "scapula",
    "upper": "upper_arm",
    "lower": "forearm",
    "foot": "wrist",
    "toes": "front_toes",
}


@dataclass(frozen=True, eq=False)
class Joints:
    """Chains of points, in voxels. All but the spine and the neck end with a tip, or are empty."""

    spine: Floats
    neck: Floats
    head: Floats
    trunk: Floats
    ears: Floats  # (2, 2, 3), left and right, or none
    tail: Floats
    hind: Floats  # (2, 5, 3), left and right
    front: Floats  # (2, 6, 3)


def fit_joints(figure: Figure, fore: Forequarters, template: Template) -> Joints:
    hind, front = (leg_joints(figure, end, template) for end in (False, True))
    spine = spine_joints(figure, hind[0, 0, 2], (front[0, 0, 2] + front[0, 1, 2]) / 2, template)
    neck, head, trunk = head_joints(figure, fore, spine[-1], template)
    ears = fore.ears[:0] if template.horned else fore.ears
    return Joints(spine, neck, head, trunk, ears, tail_joints(figure, spine[0]), hind, front)


def named(joints: Joints, floor: float, species: str) -> Armature:
    """The joints as one tree, still in voxels."""
    middle = joints.spine.mean(0)
    names, parents, ends, positions = ["root"], [-1], [-1], [(middle[0], floor, middle[2])]

    def add(chain: list[str], points: Floats, parent: str) -> None:
        first = len(names)
        parents.extend([names.index(parent), *range(first, first + len(chain) - 1)])
        ends.extend([*range(first + 1, first + len(chain)), -1])
        names.extend(chain)
        positions.extend(points)

    def numbered(stem: str, count: int) -> list[str]:
        return [f"{stem}_{number + 1}" for number in range(count)]

    spine = ["pelvis", *numbered("spine", len(joints.spine) - 2), "chest"]
    neck, tail = numbered("neck", len(joints.neck)), numbered("tail", len(joints.tail) - 1)
    midline = np.vstack([joints.spine, joints.neck, joints.head])
    add([*spine, *neck, "head", "head_tip"], midline, "root")
    if len(joints.trunk):
        add([*numbered("trunk", len(joints.trunk) - 1), "trunk_tip"], joints.trunk, "head")
    for side, points in zip("LR", joints.ears, strict=False):
        add([f"ear_{side}", f"ear_tip_{side}"], points, "head")
    if tail:
        add([*tail, "tail_tip"], joints.tail, "pelvis")
    legs = {}
    for end, roles, pair, girdle in (
        ("F", _FRONT, joints.front, "chest"),
        ("H", _HIND, joints.hind, "pelvis"),
    ):
        for side, points in zip("LR", pair, strict=True):
            legs[side + end] = {role: f"{bone}_{side}" for role, bone in roles.items()}
            add([*legs[side + end].values(), f"{roles['toes']}_tip_{side}"], points, girdle)
    anatomy: Json = {"root": "root", "spine": spine, "neck": neck, "head": "head"}
    anatomy |= {"tail": tail, "legs": legs} | (
        {"ears": ["ear_L", "ear_R"]} if len(joints.ears) else {}
    )
    tree = np.array(parents), np.array(ends)
    return Armature(tuple(names), *tree, np.array(positions), np.eye(3), anatomy, species)
