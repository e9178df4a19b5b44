"""Retargeting a leg of one joint: find from its skin where it turns and where it ends."""

from dataclasses import replace

import numpy as np

from purrform.formats.gltf.nodes import Tree
from purrform.geometry.curves import unit
from purrform.rig.anatomy_map import Roles
from purrform.rig.skin import SkinnedMesh, SkinPoints

_CAP = 0.1  # of a leg's height: the skin this near to an end is that end
_LOWEST_JOINT = 0.55  # of its height: a lower joint is a handle on the foot, or has no set place
_NEARER = 0.5  # times as far as it is from any other leg: a joint further off is not over its own


def find_struts(tree: Tree, roles: Roles, meshes: list[SkinnedMesh]) -> None:
    """Give each leg of one joint its `ends`."""
    if all(len(leg.nodes) > 1 for leg in roles.legs):
        return
    skin_points, skins = SkinPoints.of(meshes, tree.world), []
    for leg in roles.legs:
        family = [node for node in tree.parents if set(leg.nodes) & set(tree.lineage(node))]
        skins.append(skin_points.held_by(family))
        if not len(skins[-1]):
            raise roles.fault(f"{roles.name(leg.nodes[-1])} moves no skin, so the paw has no sole")
    middles = np.array([(skin.min(axis=0) + skin.max(axis=0)) / 2 for skin in skins])
    up = unit(np.cross(middles[0] - middles[3], middles[1] - middles[2]))
    up *= np.sign(up @ (skin_points.points.mean(axis=0) - middles.mean(axis=0)))
    up = up if roles.up is None or roles.up @ up < 0.5 else roles.up

    for index, (leg, skin) in enumerate(zip(roles.legs, skins, strict=True)):
        if len(leg.nodes) > 1:
            continue
        heights, matrix = skin @ up, tree.world[leg.nodes[0]]
        ends = []
        for level in (heights.max(), heights.min()):
            cap = skin[np.abs(heights - level) <= _CAP * np.ptp(heights)]
            middle = (cap.min(axis=0) + cap.max(axis=0)) / 2
            ends.append(middle + (level - middle @ up) * up)
        joint = matrix[:3, 3]
        highest = max(heights.max() + np.ptp(heights), (skin_points.points @ up).mean())
        is_high = heights.min() + _LOWEST_JOINT * np.ptp(heights) <= joint @ up <= highest
        gaps = np.linalg.norm(np.cross(middles - joint, up), axis=1)
        if is_high and gaps[index] < _NEARER * np.delete(gaps, index).min():
            ends[0] = joint
        local = np.column_stack([ends, (1, 1)]) @ np.linalg.pinv(matrix).T
        roles.legs[index] = replace(leg, ends=local)
