"""Retarget a model that has an anatomy map: run the steps, and place the result on the ground."""

import math

import numpy as np

from purrform.errors import unused_name
from purrform.formats.gltf.document import Document
from purrform.formats.gltf.nodes import Tree, World, is_even, label, read_tree
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import unit
from purrform.rig.anatomy_map import Roles
from purrform.rig.autorig.rigged_document import fitted_species
from purrform.rig.binding import bind
from purrform.rig.materials import MaterialReader
from purrform.rig.model import Rig, Source
from purrform.rig.normalise import (
    metres_per_unit,
    paired_legs,
    places,
    snapped,
    stood,
    upright,
)
from purrform.rig.retarget.canonical_skeleton import CanonicalSkeleton, Joint
from purrform.rig.retarget.extra_nodes import Attachments, attach
from purrform.rig.retarget.leg_roles import RoleRule, assign_roles
from purrform.rig.retarget.rest_pose import evened, mirror_gap, square, squarest
from purrform.rig.retarget.struts import find_struts
from purrform.rig.retarget.wings_and_jaw import close_up
from purrform.rig.single_animal import without_floors
from purrform.rig.skeleton import Anatomy, Eyelid, Leg, Skeleton
from purrform.rig.skin import SkinnedMesh, SkinPoints, joint_nodes, read_meshes, sphere_directions

_MAX_POINTS = 64  # in the hull of a sole
_ROUNDING = 1e-12  # metres
_PITCH_WEIGHT = 4.0  # a paw mostly rolls from heel to toe, so its side view matters most

# Leg lengths from the origin within which a model is taken to be placed right; more if it is posed.
_PLACED, _PLACED_ROUGHLY = 0.005, 0.1
_ASKEW = math.radians(15)  # as far as a pose, or carelessly placed joints, may turn an animal
_REARING = math.radians(60)  # as far as a pose may tip it


def retarget(
    model: Document,
    source: Source,
    ignored: frozenset[int] = frozenset(),
    *,
    leg_roles: RoleRule = assign_roles,
    closes_up: bool = True,
) -> Rig:
    """Fit the engine's skeleton to a model. The `ignored` nodes are another animal's.

    Unless it `closes_up`, its wings and jaw stay as they were modelled.
    """
    tree, materials = read_tree(model), MaterialReader(model)
    roles = Roles(model, tree)
    nodes = (joint_nodes(model) - ignored | set(roles.places)) & set(tree.parents)
    meshes = read_meshes(model, tree, nodes, materials)
    find_struts(tree, roles, meshes)
    meshes, floors = without_floors(meshes, tree, roles)
    saved, uneven = evened(tree, roles, roles.body)
    # A joint outside the map cannot be turned under an uneven scale, so it only rides along.
    sheared = {
        n for n, parent in tree.parents.items() if parent is not None and not is_even(saved[parent])
    }
    attachments = attach(tree, roles, nodes - (sheared - set(roles.body)), meshes, floors)

    # The body is fitted upright and in the model's own units.
    pose, axes = squarest(tree, roles, attachments, meshes, saved)
    world = _moved(pose, _centring(roles, attachments, meshes, pose, axes))
    _sort_sides(roles, world)
    skin_points = SkinPoints.of(meshes, world)
    body = CanonicalSkeleton(tree, roles, attachments, world, skin_points, leg_roles)
    squared = square(body, skin_points, lambda joint: _family(tree, body, joint))
    if closes_up:
        close_up(body, tree, roles, world, meshes, skin_points)
    to_ground = _ground(body, roles, attachments, meshes, saved, posed=squared or pose is not saved)

    hip = float(np.mean([leg.joints["upper"].point[1] for leg in body.legs[::2]]))
    if not hip > 0.05 * body.size:
        raise roles.fault("the hind legs do not reach down from the hips")
    scale, notes = metres_per_unit(hip, source), []
    grow = _matrix_of(scale * np.eye(3), np.zeros(3))
    rest = _moved(_rest_pose(tree, body, world, _moved(saved, to_ground)), grow)

    joints = body.root.below()
    index = {joint: number for number, joint in enumerate(joints)}
    skeleton = Skeleton(
        _distinct_names(joints),
        np.array([-1 if joint.parent is None else index[joint.parent] for joint in joints]),
        scale * np.array([joint.point for joint in joints]),
    )
    placing, bound = grow @ to_ground, [joint.node for joint in joints]
    binding = bind(model, stood(model, placing), tree, skeleton, bound, rest, placing)
    parts = tuple(mesh.posed(rest, binding.carriers.clip(0)) for mesh in meshes)
    closing = {
        node: world[node][:3, :3] @ np.linalg.pinv(saved[node][:3, :3]) @ v
        for node, v in roles.eyelids
    }
    anatomy = _anatomy(body, roles, index, scale, closing)
    if squared and pose is saved and fitted_species(model) is None:
        notes.append(
            f"{source.name} is not standing square, so its legs were moved under it. If it looks "
            "wrong, export it again in a standing pose, with any skin bound in that pose."
        )
    if uneven:
        notes.append(
            f"In {source.name}, {label(model, uneven[0])} is not scaled equally on all three axes, "
            "so it was made even. Apply its scale to keep its shape."
        )
    notes += materials.notes
    return Rig(skeleton, anatomy, scale * hip, parts, binding, source, tuple(notes), scale=scale)


def _moved(world: World, by: Floats) -> World:
    return {node: by @ matrix for node, matrix in world.items()}


def _centring(
    roles: Roles, attachments: Attachments, meshes: list[SkinnedMesh], world: World, axes: Floats
) -> Floats:
    """The matrix that puts a pose upright with its midline at x = 0.

    Joints are often placed by eye, so the `axes` that the mesh was made along are believed
    instead, unless the trunk is less symmetrical by them.
    """
    found = upright(roles, world, axes if roles.up is None else np.vstack([axes, roles.up]))
    sockets = np.array([leg[0] for leg in paired_legs(roles, world)])
    trunk = SkinPoints.of(meshes, world).held_by(attachments.family(roles.spine))
    trunk = trunk if len(trunk) else sockets
    made = _frame(snapped(found[1], axes, _ASKEW), snapped(found[2], axes, _ASKEW))
    across = trunk @ made[0]
    middles = (
        (made, 0.0),
        (made, across.min() + np.ptp(across) / 2),
        (found, (sockets @ found[0]).mean()),
    )
    gaps = [mirror_gap(trunk - middle * turn[0], turn[0]) for turn, middle in middles]
    enough = 1.2 * min(gaps) + 1e-3 * np.ptp(trunk, axis=0).max()
    turn, middle = next(each for each, gap in zip(middles, gaps, strict=True) if gap <= enough)
    return _matrix_of(turn, np.array([0.0 - middle, 0.0, 0.0]))


def _frame(up: Floats, forward: Floats) -> Floats:
    left = unit(np.cross(up, forward))
    return np.array([left, up, np.cross(left, up)])


def _matrix_of(linear: Floats, offset: Floats) -> Floats:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = linear, offset
    return matrix


def _sort_sides(roles: Roles, world: World) -> None:
    """Swap the map's left and right if the model is mirrored."""

    def leftward(ours: Floats, theirs: Floats) -> bool:
        return bool(ours[:, 0].mean() > theirs[:, 0].mean())

    legs = [leg.places(world) for leg in roles.legs]
    hind, fore = (leftward(legs[n], legs[n + 2]) for n in range(2))
    if hind != fore:
        raise roles.fault("the left legs are on different sides, so one is on the animal's right")
    if not hind:
        roles.legs = roles.legs[2:] + roles.legs[:2]
    for pair in (roles.ears, roles.eyes):
        if pair and not leftward(places(world, pair[:1]), places(world, pair[1:])):
            pair.reverse()


def _family(tree: Tree, body: CanonicalSkeleton, joint: Joint) -> list[int]:
    """The nodes that move with a joint or with one below it."""
    below = set(joint.below())
    carriers: dict[int | None, Joint | None] = {None: None}
    for node, parent in tree.parents.items():
        carriers[node] = body.by_node.get(node, carriers[parent])
    return [node for node in tree.parents if carriers[node] in below]


def _ground(
    body: CanonicalSkeleton,
    roles: Roles,
    attachments: Attachments,
    meshes: list[SkinnedMesh],
    saved: World,
    *,
    posed: bool,
) -> Floats:
    """Put the body on the ground at the origin, and give the matrix that does so for the model."""
    centred = _centring(roles, attachments, meshes, saved, np.eye(3))
    axes = _model_axes(roles, centred[:3, :3], posed)
    knees = places(saved, [leg.joints["lower"].node or 0 for leg in body.legs])
    for index, mapped in enumerate(roles.legs):
        knees[index] = knees[index] if mapped.ends is None else mapped.places(saved)[0]
    knees = knees @ axes.T
    hind, fore = knees[::2, 2].mean(), knees[1::2, 2].mean()
    pivot = 0.0 if attachments.root is None else float(saved[attachments.root][:3, 3] @ axes[2])
    legs = attachments.family([node for leg in roles.legs for node in leg.nodes])
    origin = np.array([
        knees[:, 0].mean() if posed else -centred[0, 3],
        (SkinPoints.of(meshes, saved).held_by(legs) @ axes[1]).min(),
        pivot if hind < pivot < fore else (hind + fore) / 2,
    ])  # fmt: skip
    origin[abs(origin) < (_PLACED_ROUGHLY if posed else _PLACED) * body.size] = 0.0

    lowest = min(leg.paw.carry(leg.skin)[:, 1].min() for leg in body.legs)
    middle = np.mean([leg.joints["lower"].point[2] for leg in body.legs])
    offset = np.array([0.0, -lowest, (hind + fore) / 2 - origin[2] - middle])
    offset[abs(offset) < 0.4 * _PLACED * body.size] = 0.0
    body.spine[0].shift(offset)
    return _matrix_of(axes, 0.0 - origin)


def _model_axes(roles: Roles, found: Floats, posed: bool) -> Floats:
    """The axes of the model's own world, in which its clips will stand and travel."""
    for role, given, row in (("up", roles.up, found[1]), ("forward", roles.forward, found[2])):
        if given is not None and given @ row < 0.1:
            shown = [round(float(v), 2) + 0.0 for v in row]
            raise roles.fault(f"{role} disagrees with the legs, which make it {shown}")
    if not posed:
        return found
    up = found[1] if roles.up is None else roles.up
    up = np.eye(3)[1] if up[1] > math.cos(_REARING) else snapped(up, np.eye(3), _ASKEW)
    return _frame(up, snapped(_frame(up, found[2])[2], np.eye(3), _ASKEW))


def _rest_pose(tree: Tree, body: CanonicalSkeleton, joined: World, placed: World) -> World:
    """Every node once the body is squared. What is no part of it stays as it was `placed`."""
    squared, rest = set(body.spine[0].below()), dict[int, Floats]()
    for node, parent in tree.parents.items():
        joint = body.by_node.get(node)
        if joint is None:
            stays = parent is None or np.array_equal(rest[parent], placed[parent])
            rest[node] = (
                placed[node]
                if stays or parent is None
                else rest[parent] @ np.linalg.pinv(placed[parent]) @ placed[node]
            )
        elif joint in squared:
            rest[node] = _matrix_of(joint.turn, joint.carry(np.zeros(3))) @ joined[node]
        else:
            rest[node] = placed[node]
            joint.point = joint.point if joint is body.root else placed[node][:3, 3]
    return rest


def _distinct_names(joints: list[Joint]) -> tuple[str, ...]:
    """Unique names, since layers refer to joints by name. The model's own joints choose first."""
    names, used = dict[Joint, str](), set[str]()
    for joint in sorted(joints, key=lambda joint: joint.node is None):
        names[joint] = unused_name(joint.name, used)
        used.add(names[joint])
    return tuple(names[joint] for joint in joints)


def _anatomy(
    body: CanonicalSkeleton,
    roles: Roles,
    index: dict[Joint, int],
    scale: float,
    closing: dict[int, Floats],
) -> Anatomy:
    def joint_of(node: int) -> int:
        return index[body.by_node[node]]

    legs = []
    for leg in body.legs:
        upper, lower, foot, toes = (index[joint] for joint in list(leg.joints.values())[-4:])
        blade = index[leg.joints["blade"]] if "blade" in leg.joints else None
        sole = _thin_hull(scale * leg.paw.carry(leg.skin))
        legs.append(Leg(blade, upper, lower, foot, toes, sole, index[leg.paw], leg.bend))
    eyelids = []
    for node, close in closing.items():
        x, y, z = (body.by_node[node].turn @ close).tolist()
        eyelids.append(Eyelid(joint_of(node), (x, y, z)))
    return Anatomy(
        root=0,
        spine=tuple(index[joint] for joint in body.spine),
        neck=tuple(index[joint] for joint in body.neck),
        head=index[body.head],
        tail=tuple(index[joint] for joint in body.tail),
        legs=tuple(legs),
        jaw=None if roles.jaw is None else joint_of(roles.jaw),
        belly=None if roles.belly is None else joint_of(roles.belly),
        ears=tuple(map(joint_of, roles.ears)),
        eyes=tuple(map(joint_of, roles.eyes)),
        eyelids=tuple(eyelids),
        has_head=body.head.node is not None,
    )


def _thin_hull(points: Floats) -> Floats:
    """At most `_MAX_POINTS` corners of the convex hull, with the six axis extremes among them.

    Each step adds the corner that reaches furthest past those already chosen.
    """
    axes = np.vstack([np.eye(3), -np.eye(3)])
    pitch = np.linspace(0, 2 * np.pi, 180, endpoint=False)
    side_view = _PITCH_WEIGHT * np.stack([0 * pitch, np.cos(pitch), np.sin(pitch)], axis=1)
    directions = np.vstack([axes, side_view, sphere_directions(400)])
    corners = points[[(points @ direction).argmax() for direction in directions]]
    furthest, chosen = (corners * directions).sum(axis=1), list(range(len(axes)))
    reached = (corners[chosen] @ directions.T).max(axis=0)
    while len(chosen) < _MAX_POINTS and (short := furthest - reached).max() > _ROUNDING:
        chosen.append(int(short.argmax()))
        reached = np.maximum(reached, directions @ corners[chosen[-1]])
    return np.unique(corners[chosen], axis=0)
