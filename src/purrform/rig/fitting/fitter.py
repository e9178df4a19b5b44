"""Fit the engine's skeleton to a model that carries an anatomy map."""

from itertools import count

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.gltf.document import Document
from purrform.gltf.nodes import Tree, World, label, read_tree
from purrform.rig.anatomy import Anatomy, Eyelid, Leg
from purrform.rig.binding import bind
from purrform.rig.fitting.hanging import Hanging, hang, without_floors
from purrform.rig.fitting.joining import Body, Joint
from purrform.rig.fitting.poses import evened, is_even, squarest
from purrform.rig.fitting.squaring import shift, square
from purrform.rig.fitting.standing import metres_per_unit, model_axes, places, stood, upright
from purrform.rig.joints import joint_nodes
from purrform.rig.materials import Wardrobe
from purrform.rig.model import Rig, Source
from purrform.rig.roles import Roles
from purrform.rig.skeleton import Skeleton
from purrform.rig.skin import Flesh, Mesh, read_meshes
from purrform.rig.soles import thin_hull

# Leg lengths from the origin within which a model is taken to be placed right; more if it is posed.
_PLACED, _PLACED_ROUGHLY = 0.005, 0.1


def fit(model: Document, source: Source) -> Rig:
    tree, wardrobe = read_tree(model), Wardrobe(model)
    roles = Roles(model, tree)
    nodes = (joint_nodes(model) | set(roles.places)) & set(tree.parents)
    meshes = without_floors(read_meshes(model, tree, nodes, wardrobe), tree, roles)
    saved, uneven = evened(tree, roles, roles.body)
    # A joint outside the map cannot be turned under an uneven scale, so it only rides along.
    nodes -= {n for n in nodes if not all(is_even(saved[a]) for a in tree.lineage(n)[1:2])} - set(
        roles.body
    )
    hanging = hang(tree, roles, nodes, meshes)

    # The body is fitted upright and in the model's own units.
    pose, turn = squarest(tree, roles, hanging, meshes, saved)
    found = upright(roles, saved, np.eye(3) if roles.up is None else roles.up[None])
    _sort_sides(roles, saved, found)
    if pose is saved and abs(turn - (axes := model_axes(roles, found, posed=False))).max() < 0.01:
        turn = axes
    world = _moved(pose, _matrix(turn, _midline(roles, pose, turn)))
    flesh = Flesh.of(meshes, world)
    body = Body(tree, roles, hanging, world, flesh)
    posed = square(body, flesh, lambda joint: _family(tree, body, joint)) or pose is not saved
    to_ground = _ground(body, roles, hanging, meshes, saved, model_axes(roles, found, posed), posed)

    hip = float(np.mean([leg.joints["upper"].point[1] for leg in body.legs[::2]]))
    if not hip > 0.05 * body.size:
        raise roles.fault("the hind legs do not reach down from the hips")
    scale, notes = metres_per_unit(source.name, hip, source.height)
    grow = _matrix(scale * np.eye(3), np.zeros(3))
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
    if uneven:
        notes.append(
            f"In {source.name}, {label(model, uneven[0])} is not scaled equally on all three axes, "
            "so it was made even. Apply its scale to keep its shape."
        )
    return Rig(skeleton, anatomy, scale * hip, parts, binding, source, (*notes, *wardrobe.notes))


def _matrix(linear: Floats, offset: Floats) -> Floats:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = linear, offset
    return matrix


def _moved(world: World, by: Floats) -> World:
    return {node: by @ matrix for node, matrix in world.items()}


def _sort_sides(roles: Roles, world: World, turn: Floats) -> None:
    """A mirrored model has its left on the right, so sides go by where they are."""

    def leftward(ours: list[int], theirs: list[int]) -> bool:
        return bool((places(world, ours).mean(0) - places(world, theirs).mean(0)) @ turn[0] > 0)

    hind, fore = (leftward(roles.legs[n].nodes, roles.legs[n + 2].nodes) for n in range(2))
    if hind != fore:
        raise roles.fault("the left legs are on different sides, so one is on the animal's right")
    if not hind:
        roles.legs = roles.legs[2:] + roles.legs[:2]
    for pair in (roles.ears, roles.eyes):
        if pair and not leftward(pair[:1], pair[1:]):
            pair.reverse()


def _midline(roles: Roles, world: World, turn: Floats) -> Floats:
    """The shift that brings an upright pose's midline to x = 0."""
    sockets = places(world, [leg.nodes[0] for leg in roles.legs]) @ turn[0]
    middle = sockets.mean()
    return np.array([-middle if abs(middle) > 1e-4 * np.ptp(sockets) else 0.0, 0.0, 0.0])


def _ground(
    body: Body,
    roles: Roles,
    hanging: Hanging,
    meshes: list[Mesh],
    saved: World,
    axes: Floats,
    posed: bool,
) -> Floats:
    """Put the body on the ground at the origin, and give the matrix that does so for the model."""
    girdles = [[leg.joints["lower"].node or 0 for leg in body.legs[n::2]] for n in range(2)]
    hind, fore = (float((places(saved, nodes) @ axes[2]).mean()) for nodes in girdles)
    pivot = 0.0 if hanging.root is None else float(saved[hanging.root][:3, 3] @ axes[2])
    legs = hanging.family([node for leg in roles.legs for node in leg.nodes])
    origin = np.array([
        -_midline(roles, saved, axes)[0],
        (Flesh.of(meshes, saved).held_by(legs) @ axes[1]).min(),
        pivot if hind < pivot < fore else (hind + fore) / 2,
    ])  # fmt: skip
    origin[abs(origin) < (_PLACED_ROUGHLY if posed else _PLACED) * body.size] = 0.0

    lowest = min(leg.paw.carry(leg.skin)[:, 1].min() for leg in body.legs)
    middle = np.mean([leg.joints["lower"].point[2] for leg in body.legs])
    offset = np.array([0.0, -lowest, (hind + fore) / 2 - origin[2] - middle])
    offset[abs(offset) < 0.4 * _PLACED * body.size] = 0.0
    shift(body.spine[0], offset)
    return _matrix(axes, 0.0 - origin)


def _family(tree: Tree, body: Body, joint: Joint) -> list[int]:
    """The nodes that move with a joint or with one below it."""
    below = set(joint.below())
    carriers: dict[int | None, Joint | None] = {None: None}
    for node, parent in tree.parents.items():
        carriers[node] = body.by_node.get(node, carriers[parent])
    return [node for node in tree.parents if carriers[node] in below]


def _rest_pose(tree: Tree, body: Body, joined: World, placed: World) -> World:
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
            rest[node] = _matrix(joint.turn, joint.carry(np.zeros(3))) @ joined[node]
        else:
            rest[node] = placed[node]
            joint.point = joint.point if joint is body.root else placed[node][:3, 3]
    return rest


def _distinct_names(joints: list[Joint]) -> tuple[str, ...]:
    """A layer names its joint, so no two may be alike. The model's own have first choice."""
    names, used = dict[Joint, str](), set[str]()
    for joint in sorted(joints, key=lambda joint: joint.node is None):
        options = (joint.name if n == 1 else f"{joint.name}_{n}" for n in count(1))
        names[joint] = next(name for name in options if name not in used)
        used.add(names[joint])
    return tuple(names[joint] for joint in joints)


def _anatomy(
    body: Body, roles: Roles, index: dict[Joint, int], scale: float, closing: dict[int, Floats]
) -> Anatomy:
    def joint_of(node: int) -> int:
        return index[body.by_node[node]]

    legs = []
    for leg in body.legs:
        upper, lower, foot, toes = (index[joint] for joint in list(leg.joints.values())[-4:])
        blade = index[leg.joints["blade"]] if "blade" in leg.joints else None
        sole = thin_hull(scale * leg.paw.carry(leg.skin))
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
