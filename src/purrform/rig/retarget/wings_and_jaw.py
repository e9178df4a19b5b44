"""Retargeting: fold wings that were modelled spread, and shut a jaw that was modelled open.

Shape says which they are. The model's own clips say how they close, if any does; otherwise shape
says that too. Lengths are shares of a leg's, unless they are points, and angles are radians.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

import numpy as np
from scipy.spatial.transform import Rotation

from purrform.errors import PurrformError
from purrform.formats.gltf.animation import sample_axes
from purrform.formats.gltf.nodes import Tree, World
from purrform.geometry.arrays import Bools, Floats
from purrform.geometry.curves import lengths
from purrform.rig.anatomy_map import Roles
from purrform.rig.bone_names import telling_words
from purrform.rig.retarget.canonical_skeleton import CanonicalSkeleton, Joint, rotation_about
from purrform.rig.skin import SkinnedMesh, SkinPoints

_MOST_CLIPS, _FRAMES = 24, 9  # that are looked at, and of each
_MOST_TRIANGLES, _FINE = 20_000, 500  # a part with more than the second is sampled at its corners
# Where each triangle is sampled, as weights on its corners.
_GRID = np.array([(a, b, 4 - a - b) for a in range(5) for b in range(5 - a)]) / 4

_WING_WORDS = {"wing", "flugel", "aile", "ala", "asa", "翼", "羽"}
# How far a spread wing reaches from its root; less if it is named so.
_SPAN, _NAMED_SPAN = 0.7, 0.35
_SPREAD = 0.45  # share of its length by which it reaches out sideways
_SHEET = 2.0  # its breadth over its thickness
_FOLDED = 0.3  # share of that sideways reach that is left in a clip that folds it
_JOINTS = 0.25, 0.55  # shares of its length at which its elbow and wrist are looked for
# The angles of its arm, forearm and hand, outwards from straight back.
_ZIGZAG = np.radians([12.0, 168.0, 2.0])
_SWEPT, _QUILLS = math.radians(5), math.radians(3)  # of a wing with no elbow, and of its fingers
_DRAPES = np.radians([65.0, 50.0, 35.0, 20.0, 0.0])  # slopes of a folded wing down the flank
_BURIED, _HEM = 0.35, 0.1  # share of it that may be in the trunk; its depth below the belly

_NOT_JAWS = {"tongue", "beard", "trunk", "nose", "tusk", "horn", "lip", "teeth", "tooth"}
_JAW_LENGTH = 0.3  # the least share of the head's length
_RINGS = np.linspace(0.55, 0.95, 6)  # shares of a jaw's length, between which its gape is measured
_FEWEST_GAPES = 2  # a coarse muzzle has no skin between some of those
_AJAR, _WIDEST = math.radians(4), math.radians(75)
# Teeth pass each other: this share of each side's skin may, by up to this angle.
_TEETH, _BITE = 0.22, math.radians(16)
_OVERBITE = 1.15  # a clip is believed if it shuts the jaw by within this factor of its gape


class _Figure:
    """A squared body with its skin, sampled over its triangles, and the model's clips."""

    def __init__(
        self,
        body: CanonicalSkeleton,
        tree: Tree,
        roles: Roles,
        world: World,
        meshes: list[SkinnedMesh],
        skin: SkinPoints,
    ) -> None:
        self.body, self._tree, self._model, self._world = body, tree, roles.document, world
        self.joints = body.root.below()
        self.words = dict(
            zip(self.joints, telling_words([j.name for j in self.joints]), strict=True)
        )
        self._numbers = {joint: number for number, joint in enumerate(self.joints)}
        carriers = np.zeros(max(tree.parents) + 1, int)
        for node, parent in tree.parents.items():
            above = 0 if parent is None else carriers[parent]
            carriers[node] = self._numbers[body.by_node[node]] if node in body.by_node else above
        starts = np.cumsum([0, *(len(mesh.stored.positions) for mesh in meshes)])
        triangles = np.vstack(
            [m.stored.triangles + s for m, s in zip(meshes, starts, strict=False)]
        )
        self._triangles = triangles[:: 1 + len(triangles) // _MOST_TRIANGLES]
        self._skin, self._carriers = skin, carriers[skin.nodes]

    def holds(self, joints: list[Joint]) -> Bools:
        """Which vertices move mostly with some joints."""
        own = np.zeros(len(self.joints), bool)
        own[[self._numbers[joint] for joint in joints]] = True
        return np.asarray((self._skin.weights * own[self._carriers]).sum(axis=1) > 0.5)

    def points(self, vertices: Bools) -> Floats:
        """Where some vertices are now."""
        carriers, weights = self._carriers[vertices], self._skin.weights[vertices]
        turns = np.array([joint.turn for joint in self.joints])
        shifts = np.array([joint.carry(np.zeros(3)) for joint in self.joints])
        moved = np.einsum("vkij,vj->vki", turns[carriers], self._skin.points[vertices])
        return np.asarray(np.einsum("vk,vki->vi", weights, moved + shifts[carriers]))

    def samples(self, vertices: Bools) -> tuple[Floats, Floats]:
        """Points all over the triangles between some vertices, and the area of each."""
        triangles = self._triangles[vertices[self._triangles].all(axis=1)]
        corners = self.points(vertices)[(vertices.cumsum() - 1)[triangles]]
        areas = lengths(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
        grid = _GRID if len(corners) < _FINE else np.eye(3)
        return (grid @ corners).reshape(-1, 3), areas.repeat(len(grid)) + 1e-30

    def played(self, root: Joint) -> Iterator[dict[Joint, Floats]]:
        """For each clip, the turn from now of each joint from `root` down, (frames, 3, 3)."""
        host = root.parent
        if host is None or host.node is None:
            return
        joints = {j.node: j for j in (host, *root.below()) if j.node is not None}
        with suppress(PurrformError), self._model.distrusted():
            for clip in self._model.json.get("animations", [])[:_MOST_CLIPS]:
                # A damaged clip is no evidence, and no reason to refuse the model.
                with suppress(PurrformError), self._model.distrusted():
                    axes = sample_axes(self._model, self._tree, clip, list(joints), _FRAMES)
                    turns = {
                        joint: axes[node] @ np.linalg.inv(joint.turn @ self._world[node][:3, :3])
                        for node, joint in joints.items()
                    }
                    back = np.linalg.inv(turns.pop(host))
                    yield {j: Rotation.from_matrix(back @ t).as_matrix() for j, t in turns.items()}


def close_up(
    body: CanonicalSkeleton,
    tree: Tree,
    roles: Roles,
    world: World,
    meshes: list[SkinnedMesh],
    skin: SkinPoints,
) -> None:
    """Pose a squared body's wings and jaw. `world` and `skin` are of the pose that was joined."""
    figure = _Figure(body, tree, roles, world, meshes, skin)
    for wing in list(_spread_wings(figure)):
        if not _fold_as_played(figure, wing):
            _fold(figure, wing)
    named = [] if roles.jaw is None else [body.by_node[roles.jaw]]
    for jaw in named or _likely_jaws(figure):
        if _shut(figure, jaw):
            break


def _spread_wings(figure: _Figure) -> Iterator[Joint]:
    """The roots of sheets of skin that reach out to one side of the trunk."""
    body = figure.body
    legs = [joint for leg in body.legs for joint in leg.joints.values()]
    posed = {*body.spine, *body.neck, body.head, *body.tail, *legs}
    pending = [child for joint in (*body.spine, *body.neck[:1]) for child in joint.children]
    while pending:
        if (root := pending.pop()) in posed:
            continue
        below = root.below()
        if posed.intersection(below):  # a collar bone may bear a wing as well as a leg
            pending += root.children
            continue
        if len(skin := figure.points(figure.holds(below))) < 3:
            continue
        if min(skin[:, 0].max(), -skin[:, 0].min()) > _NAMED_SPAN * body.size:
            pending += root.children  # it bears both wings
            continue
        is_named = any(figure.words[joint] & _WING_WORDS for joint in below)
        length, out = lengths(skin - root.point).max(), abs(skin[:, 0] - root.point[0]).max()
        _, breadth, thickness = np.linalg.svd(skin - skin.mean(axis=0), compute_uv=False)
        is_wing = is_named or (length > _SPAN * body.size and breadth > _SHEET * thickness)
        if is_wing and out > max(_SPREAD * length, _NAMED_SPAN * body.size):
            yield root


def _fold_as_played(figure: _Figure, root: Joint) -> bool:
    """Take the narrowest pose of the clips that keep a wing folded throughout, if there are any."""
    joints = [joint for joint in root.below() if joint.node is not None]
    skins = {joint: figure.points(figure.holds([joint])) - joint.point for joint in joints}
    spread = max(abs(skins[j][:, 0] + j.point[0] - root.point[0]).max(initial=0.0) for j in joints)
    narrowest, pose = _FOLDED * spread, None
    for turns in figure.played(root):
        places, widths = {root: np.zeros((_FRAMES, 3))}, np.zeros(_FRAMES)
        for joint in joints:
            if joint is not root and (above := joint.parent):
                places[joint] = places[above] + turns[above] @ (joint.point - above.point)
            across = places[joint][:, :1] + turns[joint][:, 0] @ skins[joint].T
            widths = np.maximum(widths, abs(across).max(axis=1, initial=0.0))
        # A beating wing is narrow too, at the top of its stroke.
        if widths.max() < _FOLDED * spread and widths.min() < narrowest:
            narrowest = widths.min()
            pose = {joint: turns[joint][widths.argmin()] @ joint.turn for joint in joints}
    for joint, turn in (pose or {}).items():
        joint.swing(turn @ joint.turn.T)
    return pose is not None


def _fold(figure: _Figure, root: Joint) -> None:
    """Close a wing in its own plane, as a bird does, and lay it along the flank."""
    own, (_, up, ahead) = figure.holds(root.below()), np.eye(3)
    skin = figure.points(own)
    side, far = np.sign(skin[:, 0].mean()), lengths(skin - root.point).argmax()
    arm, length = _arm(figure, root, skin[far]), float(lengths(skin[far] - root.point))
    reaches = np.array([lengths(joint.point - root.point) for joint in arm]) / length
    # A collar bone stays as it is.
    first = int(np.flatnonzero(reaches < _JOINTS[0] / 2).max())
    elbow, wrist = (int(abs(reaches - share).argmin()) for share in _JOINTS)
    shoulder, hinges = arm[first], [first, elbow, wrist] if first < elbow < wrist else [first]

    normal = np.linalg.svd(skin - skin.mean(axis=0), full_matrices=False)[2][2]
    # The back of a wing faces up, or inwards if it is raised.
    normal *= np.sign(
        normal @ (up - side * np.eye(3)[0] * np.sign(skin[far, 1] - root.point[1]) / 2)
    )
    shoulder.swing(rotation_about(np.cross(normal, up), math.acos(np.clip(normal[1], -1, 1))))

    def point(joint: Joint, end: Floats, angle: float) -> None:
        x, _, z = end - joint.point
        joint.swing(rotation_about(up, side * (math.atan2(side * x, -z) - angle)))

    def tip(joint: Joint) -> Floats:
        ends = np.vstack([figure.points(figure.holds(joint.below())), joint.point])
        far = lengths(ends - joint.point)
        return np.asarray(ends[far >= 0.95 * far.max()].mean(axis=0))

    for (start, end), angle in zip(pairwise(hinges), _ZIGZAG, strict=False):
        point(arm[start], arm[end].point, angle)
    point(arm[hinges[-1]], tip(arm[hinges[-1]]), _ZIGZAG[-1] if len(hinges) > 1 else _SWEPT)
    for finger in (child for joint in arm[first:] for child in joint.children if child not in arm):
        if lengths(tip(finger) - finger.point) > _JOINTS[0] / 2 * length:  # not a claw
            point(finger, tip(finger), _QUILLS)

    body, flat = figure.body, figure.points(own) - shoulder.point
    trunk = np.vstack([figure.points(figure.holds(body.spine)), body.spine[0].point])
    low, high = trunk.min(axis=0), trunk.max(axis=0)
    for slope in _DRAPES:  # the steepest that is out of the trunk, and off the ground when it lies
        drape = rotation_about(ahead, -side * slope)
        laid = flat @ drape.T + shoulder.point
        inside = lengths((2 * laid - low - high) / np.maximum(high - low, 1e-9)) < 1
        if inside.mean() < _BURIED and laid[:, 1].min() > low[1] - _HEM * body.size:
            break
    shoulder.swing(drape)


def _arm(figure: _Figure, root: Joint, tip: Floats) -> list[Joint]:
    """The joints from a wing's root to the one whose skin comes nearest to its tip."""

    def gap(joint: Joint) -> float:
        return float(lengths(figure.points(figure.holds([joint])) - tip).min(initial=np.inf))

    arm = [min(root.below(), key=gap)]
    while arm[0] is not root and arm[0].parent:
        arm.insert(0, arm[0].parent)
    return arm


def _likely_jaws(figure: _Figure) -> list[Joint]:
    """Joints in the middle of the head that move a broad part under its muzzle, largest first."""
    head, found = figure.body.head, []
    whole = figure.holds(head.below())
    if not whole.any():
        return []
    _, _, length = np.ptp(figure.points(whole), axis=0)
    for joint in head.below()[1:]:
        if figure.words[joint] & _NOT_JAWS or abs(joint.point[0]) > 0.05 * length:
            continue
        own = figure.holds(joint.below())
        if own.any() and (others := whole & ~own).any():
            skin, rest = figure.points(own), figure.points(others)
            # A trunk hangs from the front of the face, and a jaw from well behind it.
            behind = min(skin[:, 2].max(), rest[:, 2].max()) - joint.point[2]
            is_long = behind > _JAW_LENGTH * length
            is_jaw = is_long or "mouth" in figure.words[joint]
            if is_jaw and skin[:, 1].mean() < rest[:, 1].mean():
                found.append((is_long, float(np.ptp(skin, axis=0).prod()), joint))
    # One that only its name speaks for comes last, since it may be the upper lip.
    return [each[2] for each in sorted(found, key=lambda each: each[:2], reverse=True)][:1]


def _shut(figure: _Figure, jaw: Joint) -> bool:
    """Turn a jaw up about its hinge until it meets the muzzle, if it is open."""
    own = figure.holds(jaw.below())
    lower, lower_areas = figure.samples(own)
    upper, upper_areas = figure.samples(figure.holds(figure.body.head.below()) & ~own)
    if not len(lower):
        return False
    over = abs(upper[:, 0]) <= abs(lower[:, 0]).max()
    # From the side, as complex numbers about the hinge, with the jaw along the real axis.
    below, above = ((each - jaw.point) @ (0, 1j, 1) for each in (lower, upper[over]))
    along = np.average(below, weights=lower_areas)
    # The back of the skull is as far from the hinge as the muzzle is, but is not bitten on.
    ahead = (above * along.conjugate()).real > 0
    gapes = []
    for near, far in pairwise(abs(below).max() * _RINGS):
        ours, theirs = ((near < abs(each)) & (abs(each) < far) for each in (below, above))
        theirs &= ahead
        if ours.any() and theirs.any() and along.real > 0:
            tops = _edge(np.angle(below[ours] / along), lower_areas[ours])
            gapes.append(-_edge(-np.angle(above[theirs] / along), upper_areas[over][theirs]) - tops)
    if len(gapes) < _FEWEST_GAPES:
        return False
    clear, gape = np.median(gapes, axis=0)
    if not _AJAR < clear < _WIDEST:
        return False
    gape = min(gape, clear + _BITE)
    lifts = [np.arctan2(t[jaw][:, 1, 2], t[jaw][:, 2, 2]).max() for t in figure.played(jaw)]
    played = max(
        (lift for lift in lifts if gape / _OVERBITE < lift < _OVERBITE * gape), default=gape
    )
    jaw.swing(rotation_about(np.eye(3)[0], -played))
    return True


def _edge(angles: Floats, areas: Floats) -> Floats:
    """The greatest of some angles, and the greatest but for the teeth."""
    order = angles.argsort()
    shares = areas[order].cumsum() / areas.sum()
    return np.interp([1.0, 1 - _TEETH], shares, angles[order])
