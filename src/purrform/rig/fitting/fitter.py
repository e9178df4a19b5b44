"""Fit the engine's skeleton to a model that carries an anatomy map."""

from itertools import count

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.gltf.document import Document
from purrform.gltf.nodes import Tree, World, label, read_tree
from purrform.rig.anatomy import Anatomy, Eyelid, Leg
from purrform.rig.binding import bind
from purrform.rig.fitting.floors import without_floors
from purrform.rig.fitting.hanging import hang
from purrform.rig.fitting.joining import Body, Joint
from purrform.rig.fitting.placing import centring, ground, matrix_of, moved, sort_sides
from purrform.rig.fitting.poses import evened, is_even, squarest
from purrform.rig.fitting.squaring import square
from purrform.rig.fitting.standing import metres_per_unit, stood
from purrform.rig.joints import joint_nodes
from purrform.rig.materials import Wardrobe
from purrform.rig.model import Rig, Source
from purrform.rig.roles import Roles
from purrform.rig.skeleton import Skeleton
from purrform.rig.skin import Flesh, read_meshes
from purrform.rig.soles import thin_hull


def fit(model: Document, source: Source, ignored: frozenset[int] = frozenset()) -> Rig:
    """The `ignored` nodes are another animal's, and get no joints."""
    tree, wardrobe = read_tree(model), Wardrobe(model)
    roles = Roles(model, tree)
    nodes = (joint_nodes(model) - ignored | set(roles.places)) & set(tree.parents)
    meshes, floors = without_floors(read_meshes(model, tree, nodes, wardrobe), tree, roles)
    saved, uneven = evened(tree, roles, roles.body)
    # A joint outside the map cannot be turned under an uneven scale, so it only rides along.
    sheared = {
        n for n, parent in tree.parents.items() if parent is not None and not is_even(saved[parent])
    }
    hanging = hang(tree, roles, nodes - (sheared - set(roles.body)), meshes, floors)

    # The body is fitted upright and in the model's own units.
    pose, axes = squarest(tree, roles, hanging, meshes, saved)
    world = moved(pose, centring(roles, hanging, meshes, pose, axes))
    sort_sides(roles, world)
    flesh = Flesh.of(meshes, world)
    body = Body(tree, roles, hanging, world, flesh)
    squared = square(body, flesh, lambda joint: _family(tree, body, joint))
    to_ground = ground(body, roles, hanging, meshes, saved, posed=squared or pose is not saved)

    hip = float(np.mean([leg.joints["upper"].point[1] for leg in body.legs[::2]]))
    if not hip > 0.05 * body.size:
        raise roles.fault("the hind legs do not reach down from the hips")
    scale, notes = metres_per_unit(source.name, hip, source.height)
    grow = matrix_of(scale * np.eye(3), np.zeros(3))
    rest = moved(_rest_pose(tree, body, world, moved(saved, to_ground)), grow)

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
    if squared and pose is saved:
        notes.append(
            f"{source.name} is not standing square, so its legs were moved under it. If it looks "
            "wrong, bind its skin in a standing pose and export it again."
        )
    if uneven:
        notes.append(
            f"In {source.name}, {label(model, uneven[0])} is not scaled equally on all three axes, "
            "so it was made even. Apply its scale to keep its shape."
        )
    return Rig(skeleton, anatomy, scale * hip, parts, binding, source, (*notes, *wardrobe.notes))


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
            rest[node] = matrix_of(joint.turn, joint.carry(np.zeros(3))) @ joined[node]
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
