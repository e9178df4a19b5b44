"""Choose the pose to start from: the one that a model was saved in, or its bind pose."""

import numpy as np

from purrform.errors import PurrformError
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import arc_length, lengths
from purrform.gltf.nodes import Tree, World, label, local_matrix
from purrform.rig.fitting.hanging import Hanging
from purrform.rig.fitting.standing import places, unit, upright
from purrform.rig.roles import Roles
from purrform.rig.skin import Mesh

MIRROR = np.array([-1.0, 1.0, 1.0])
_ROUNDING = 1.002  # the ratio of a scale's axes that exporters' noise explains
_MILD = 1.25  # and the most that is evened out
_BETTER = 0.01  # leg lengths by which the bind pose must be the squarer
_CROUCHED = 0.3  # the share of its length that a standing leg may lose to its bends


def unevenness(matrix: Floats) -> float:
    """The ratio of a transform's greatest stretch to its least."""
    stretches = np.linalg.svd(matrix[:3, :3], compute_uv=False)
    return float(stretches[0] / stretches[-1]) if stretches[-1] > 0 else np.inf


def is_even(matrix: Floats) -> bool:
    return unevenness(matrix) < _ROUNDING


def evened(tree: Tree, roles: Roles, nodes: list[int]) -> tuple[World, list[int]]:
    """The saved pose with every scale above `nodes` made even, and the nodes that were not.

    Under an uneven scale a turn would shear.
    """
    above = {ancestor for node in nodes for ancestor in tree.lineage(node)[1:]}
    world, changed = dict[int, Floats](), []
    for node, parent in tree.parents.items():
        local = local_matrix(roles.document.item("nodes", node))
        if node in above and not is_even(local):
            if unevenness(local) > _MILD:
                raise PurrformError(
                    f"{roles.document.name}: {label(roles.document, node)} is not scaled equally "
                    "on all three axes, so the joints below it cannot turn. Apply its scale and "
                    "export again."
                )
            scale = np.linalg.norm(local[:3, :3], axis=0)
            local[:3, :3] *= np.cbrt(scale.prod()) / scale
            changed.append(node)
        world[node] = local if parent is None else world[parent] @ local
    return world, changed


def squarest(
    tree: Tree, roles: Roles, hanging: Hanging, meshes: list[Mesh], saved: World
) -> tuple[World, Floats]:
    """The pose that stands better, and the axes that it was made along."""
    own = saved, np.eye(3)
    bound = _bind_pose(tree, roles, hanging, meshes, saved)
    if bound is not None and _awkwardness(roles, *bound) < _awkwardness(roles, *own) - _BETTER:
        return bound
    return own


def _awkwardness(roles: Roles, world: World, axes: Floats) -> float:
    """How lopsided, and how far from standing, a pose is, in leg lengths."""
    turn = upright(roles, world, axes)
    legs = [places(world, leg.nodes) @ turn.T for leg in roles.legs]
    size = np.mean([arc_length(leg)[-1] for leg in legs])
    middle = np.mean([leg[0, 0] for leg in legs])
    line = places(world, [*roles.tail, *roles.spine, *roles.nape]) @ turn[0] - middle
    apart = 0.0
    for left, right in zip(legs[:2], legs[2:], strict=True):
        rows = slice(None) if len(left) == len(right) else [0, -1]
        offsets = (left[rows] - (middle, 0, 0)) * MIRROR - (right[rows] - (middle, 0, 0))
        apart = max(apart, float(lengths(offsets).max()))
    bent = max(
        1 - (leg[:, 1].max() - leg[-1, 1]) / max(arc_length(leg)[-1], 1e-300) for leg in legs
    )
    return float((apart + 0.5 * abs(line).max()) / size + 2 * max(0.0, bent - _CROUCHED))


def _bind_pose(
    tree: Tree, roles: Roles, hanging: Hanging, meshes: list[Mesh], saved: World
) -> tuple[World, Floats] | None:
    """The pose that the mesh was modelled in, and the mesh's axes, if its skins tell it soundly."""
    bound: dict[int, Floats] = {}
    axes = np.eye(3)
    for mesh in sorted(meshes, key=lambda mesh: -np.isin(mesh.movers, roles.body).sum()):
        # Exporters write anything for a joint that moves no skin.
        used = {*mesh.movers[np.unique(mesh.stored.joints)].tolist(), *roles.body}
        binds = {
            node: matrix
            for node, matrix in zip(mesh.movers.tolist(), mesh.inverse_binds, strict=True)
            if node in used and np.isfinite(matrix).all() and unevenness(matrix) < 1e6
        }
        anchors = [node for node in binds if node in bound] if bound else roles.body
        if (anchor := next((node for node in anchors if node in binds), None)) is None:
            continue
        placing = bound.get(anchor, saved[anchor]) @ binds[anchor]
        if not bound:
            axes = np.array([unit(axis) for axis in placing[:3, :3].T])
        bound = {node: placing @ np.linalg.inv(m) for node, m in binds.items()} | bound
    if not bound or not all(is_even(matrix) for matrix in bound.values()):
        return None

    world: dict[int, Floats] = {}
    moves: dict[int | None, Floats] = {None: np.eye(4)}
    for node, matrix in bound.items():
        moves[node] = matrix @ np.linalg.pinv(saved[node])
    for node in (*roles.body, *tree.parents):  # the map's own come first, since others follow them
        if node not in moves:
            leaders = [hanging.hosts[node]] if node in hanging.hosts else tree.lineage(node)
            moves[node] = next((moves[n] for n in leaders if n in moves), moves[None])
        world[node] = moves[node] @ saved[node]
    for leg in roles.legs:
        before, after = (arc_length(places(pose, leg.nodes))[-1] for pose in (saved, world))
        if not 0.7 * before < after < 1.4 * before:
            return None
    return world, axes
