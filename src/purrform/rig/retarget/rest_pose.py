"""Retargeting: make a square rest pose, straight from nose to tail and with four level soles.

It starts from the bind pose or the saved pose, whichever stands better. A part whose skin is
already symmetrical is left as it was modelled, wherever its joints lie.
"""

import math
from collections.abc import Callable
from itertools import pairwise, product

import numpy as np
from scipy.spatial import KDTree

from purrform.errors import PurrformError
from purrform.formats.gltf.nodes import Tree, World, is_even, label, local_matrix, unevenness
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import arc_length, lengths, unit
from purrform.rig.anatomy_map import Roles
from purrform.rig.joined_mesh import has_skin
from purrform.rig.normalise import paired_legs, places, upright
from purrform.rig.retarget.canonical_skeleton import (
    CanonicalSkeleton,
    Joint,
    JointedLeg,
    rotation_about,
)
from purrform.rig.retarget.extra_nodes import Attachments
from purrform.rig.skin import SkinnedMesh, SkinPoints

_X, _Y, _Z = np.eye(3)
_MIRROR = np.array([-1.0, 1.0, 1.0])
_MILD = 1.25  # the greatest ratio of a scale's axes that is evened out
_BETTER = 0.01  # leg lengths by which the bind pose must be the squarer
_CROUCHED = 0.3  # the share of its length that a standing leg may lose to its bends

_BONES = ("upper", "lower", "foot", "toes")
# These are shares of a leg's length.
_NOISE = 0.005
_LOPSIDED = 0.012  # the mean gap between skin and its mirror image
_LIFTED = 0.04  # a paw this much higher than its fellow is in the air
_STRETCHED = 0.45  # a paw further ahead of or behind its hip or shoulder is not standing
_UNDER = 0.12  # and one that is moved is brought this near
_FOLDED = 0.7  # one that is folded to less of its length than this is opened out
_TURNED = 0.45  # the tangent of the angle beyond which a head is turned, and not just lopsided
_SAMPLE = 250  # vertices


def square(
    body: CanonicalSkeleton, skin_points: SkinPoints, family: Callable[[Joint], list[int]]
) -> bool:
    """Pose the body, and say whether its legs or trunk had to change.

    The midline must be x = 0. `family` gives the nodes that a joint carries.
    """

    def lopsided(joint: Joint, off: float) -> bool:
        if off < _NOISE * body.size:
            return False
        skin = skin_points.held_by(family(joint))
        if not len(skin):
            return True
        return mirror_gap(skin, _X, _index(skin_points.points)) > _LOPSIDED * body.size

    def strays(chain: list[Joint]) -> bool:
        return bool(chain) and lopsided(chain[0], max(abs(joint.point[0]) for joint in chain))

    pairs = list(zip(body.legs[:2], body.legs[2:], strict=True))
    nape = [*body.neck, body.head]
    trunk, neck, tail = strays(body.spine), strays(nape), strays(body.tail)
    unlike = [lopsided(left.joints["lower"], _unlikeness(left, right)) for left, right in pairs]
    lifts = [_lowest(left) - _lowest(right) for left, right in pairs]
    if trunk:
        _straighten(body.spine)
        for joint, (left, right) in zip((body.spine[0], body.spine[-1]), pairs, strict=True):
            across = _top(left).point - _top(right).point
            joint.swing(rotation_about(_Z, -math.atan2(across[1], across[0])))
        _straighten(body.spine)
    for chain, wanted in ((nape, neck), (body.tail, tail)):
        if chain and (wanted or trunk):
            _straighten(chain)
    for end in (body.head, *body.tail[-1:]):
        _face_forward(end, skin_points.held_by(family(end)), _NOISE * body.size)
    posed = trunk
    for (left, right), differ, lift in zip(pairs, unlike, lifts, strict=True):
        if differ or trunk or max(abs(_reach(left)), abs(_reach(right))) > _STRETCHED:
            _match(left, right, lift / (_LIFTED * body.size))
            posed = True
    _level(body)
    return posed


def evened(tree: Tree, roles: Roles, nodes: list[int]) -> tuple[World, list[int]]:
    """The saved pose with every scale above `nodes` made even, and the nodes that were not.

    Under an uneven scale a turn would shear.
    """
    if not has_skin(tree) and all(is_even(tree.parent_world(node)) for node in nodes):
        return tree.world, []  # a part's stretch is its shape, and is undone above the next joint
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
    tree: Tree, roles: Roles, attachments: Attachments, meshes: list[SkinnedMesh], saved: World
) -> tuple[World, Floats]:
    """The bind pose or the saved pose, whichever stands better, and its mesh's axes."""
    own = saved, np.eye(3)
    bound = _bind_pose(tree, roles, attachments, meshes, saved)
    if bound is not None and _awkwardness(roles, *bound) < _awkwardness(roles, *own) - _BETTER:
        return bound
    return own


def mirror_gap(points: Floats, normal: Floats, index: KDTree | None = None) -> float:
    """How far points, mirrored in a plane through the origin, lie on average from `index`.

    That is the points themselves, unless it is given.
    """
    sample = points[:: 1 + len(points) // _SAMPLE]
    gaps, _ = (index or _index(points)).query(sample - 2 * np.outer(sample @ normal, normal))
    return float(np.mean(gaps))


def _index(points: Floats) -> KDTree:
    return KDTree(points, balanced_tree=False)  # quicker to build, and it is asked little


def _unlikeness(left: JointedLeg, right: JointedLeg) -> float:
    return float(lengths(_points(left) * _MIRROR - _points(right)).max())


def _points(leg: JointedLeg) -> Floats:
    return np.array([leg.joints[role].point for role in _BONES])


def _lowest(leg: JointedLeg) -> float:
    return float(leg.paw.carry(leg.skin)[:, 1].min())


def _straighten(chain: list[Joint]) -> None:
    chain[0].shift(chain[0].point * (-1, 0, 0))
    for joint, after in pairwise(chain):
        bone = after.point - joint.point
        joint.swing(_between(bone, bone * (0, 1, 1)))


def _between(start: Floats, end: Floats) -> Floats:
    """The least rotation from one direction to another."""
    axis = np.cross(start, end)
    return rotation_about(axis, math.atan2(np.linalg.norm(axis), start @ end))


def _top(leg: JointedLeg) -> Joint:
    return next(iter(leg.joints.values()))


def _face_forward(joint: Joint, skin: Floats, noise: float) -> None:
    """Turn a chain's last bone, which has no joint to aim at, until its skin is symmetrical."""
    if not len(skin):
        return
    points = joint.carry(skin)
    if mirror_gap(points, _X) < noise:
        return
    aside, _, ahead = points.mean(0) - joint.point
    if ahead > 0 and abs(aside) > _TURNED * ahead:  # too far round for the search below
        joint.swing(rotation_about(_Y, -math.atan2(aside, ahead)))
        points = joint.carry(skin)
    points -= points.mean(0)
    index = _index(points)

    def normal(angles: Floats) -> Floats:
        return unit(np.array([1.0, *np.tan(angles)]))

    def gap(angles: Floats) -> float:
        return mirror_gap(points, normal(angles), index)

    best = np.zeros(2)
    before = gap(best)
    for step in (0.2, 0.06, 0.02, 0.006):  # radians
        best = min((best + step * np.array(at) for at in product(range(-4, 5), repeat=2)), key=gap)
    if gap(best) < 0.5 * before:  # otherwise it was made lopsided
        joint.swing(_between(normal(best), normal(np.zeros(2))))


def _reach(leg: JointedLeg) -> float:
    """The sine of the angle by which a paw is ahead of its hip or shoulder."""
    return float(unit(leg.joints["toes"].point - leg.joints["upper"].point)[2])


def _match(left: JointedLeg, right: JointedLeg, lift: float) -> None:
    """Give both legs one shape, under the body. At a `lift` of 1, that is the right leg's."""
    share = 0.5 - 0.5 * float(np.clip(lift, -1, 1))  # the left leg's say

    def mean(ours: Floats, theirs: Floats, say: float = share) -> Floats:
        blended: Floats = say * ours + (1 - say) * theirs * _MIRROR
        return blended

    roles = [role for role in left.joints if role in right.joints]
    sides = ((left, np.ones(3)), (right, _MIRROR))
    top = mean(left.joints[roles[0]].point, right.joints[roles[0]].point, 0.5)
    for leg, side in sides:
        _top(leg).shift(top * side - leg.joints[roles[0]].point)
    for role, after in pairwise(roles):
        ours, theirs = (leg.joints[after].point - leg.joints[role].point for leg, _ in sides)
        wanted = mean(unit(ours), unit(theirs))
        for (leg, side), bone in zip(sides, (ours, theirs), strict=True):
            leg.joints[role].swing(_between(bone, wanted * side))

    # A paw that was planted lay flat, so both go back to lying as the lower one did.
    paws = [unit(leg.skin.mean(0) - leg.paw.start) for leg, _ in sides]
    flat = mean(paws[0], paws[1], float(lift < 0))
    for (leg, side), paw in zip(sides, paws, strict=True):
        _unfold(leg)
        reach = _reach(leg)
        excess = math.asin(reach) - math.asin(np.clip(reach, -_UNDER, _UNDER))
        leg.joints["upper"].swing(rotation_about(_X, excess))
        if leg.paw is leg.joints["toes"]:
            leg.paw.swing(_between(paw, flat * side) @ leg.paw.turn.T)


def _unfold(leg: JointedLeg) -> None:
    """Turn each bone towards the line of the leg, a little at a time, until it could stand."""
    for _ in range(30):
        points = _points(leg)
        line, bones = points[-1] - points[0], np.diff(points, axis=0)
        if lengths(line) > _FOLDED * lengths(bones).sum():
            return
        for (role, after), bone in zip(pairwise(_BONES), bones, strict=True):
            joint = leg.joints[role]
            wanted = unit(bone) + 0.1 * unit(line)
            joint.swing(_between(leg.joints[after].point - joint.point, wanted))


def _level(body: CanonicalSkeleton) -> None:
    """Tip the whole animal until its hind and front soles are level, then even out each pair."""
    for _ in range(3):
        lows = np.array([_lowest(leg) for leg in body.legs])
        ahead = np.array([leg.joints["toes"].point[2] for leg in body.legs])
        rise, run = (float(values[1::2].mean() - values[::2].mean()) for values in (lows, ahead))
        if abs(rise) > _NOISE * body.size:
            body.spine[0].swing(rotation_about(_X, math.atan2(rise, abs(run))))
    lows = np.array([_lowest(leg) for leg in body.legs])
    for leg, low in zip(body.legs, lows, strict=True):
        if abs(low - lows.mean()) > _NOISE * body.size:
            _top(leg).shift(np.array([0, lows.mean() - low, 0]))


def _bind_pose(
    tree: Tree, roles: Roles, attachments: Attachments, meshes: list[SkinnedMesh], saved: World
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
            leaders = [attachments.hosts[node]] if node in attachments.hosts else tree.lineage(node)
            moves[node] = next((moves[n] for n in leaders if n in moves), moves[None])
        world[node] = moves[node] @ saved[node]
    for leg in roles.legs:
        before, after = (arc_length(leg.places(pose))[-1] for pose in (saved, world))
        if not 0.7 * before < after < 1.4 * before:
            return None
    return world, axes


def _awkwardness(roles: Roles, world: World, axes: Floats) -> float:
    """How lopsided, and how far from standing, a pose is, in leg lengths."""
    turn = upright(roles, world, axes)
    legs = [leg @ turn.T for leg in paired_legs(roles, world)]
    size = np.mean([arc_length(leg)[-1] for leg in legs])
    middle = np.mean([leg[0, 0] for leg in legs])
    line = places(world, [*roles.tail, *roles.spine, *roles.nape]) @ turn[0] - middle
    apart = 0.0
    for left, right in zip(legs[:2], legs[2:], strict=True):
        rows = slice(None) if len(left) == len(right) else [0, -1]
        offsets = (left[rows] - (middle, 0, 0)) * _MIRROR - (right[rows] - (middle, 0, 0))
        apart = max(apart, float(lengths(offsets).max()))
    bent = max(
        1 - (leg[:, 1].max() - leg[-1, 1]) / max(arc_length(leg)[-1], 1e-300) for leg in legs
    )
    return float((apart + 0.5 * abs(line).max()) / size + 2 * max(0.0, bent - _CROUCHED))
