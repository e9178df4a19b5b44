"""Retargeting: decide what each node outside the anatomy map follows, and which is the root."""

from dataclasses import dataclass

import numpy as np

from purrform.formats.gltf.nodes import Tree
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import lengths, unit
from purrform.rig.anatomy_map import Roles
from purrform.rig.normalise import places
from purrform.rig.skin import SkinnedMesh, SkinPoints

Hosts = dict[int, int | None]
Carriers = dict[int | None, int | None]

_SAME_PLACE = 0.002  # of the animal's length
_CENTRAL = 0.15  # of the distance between the left legs and the right


@dataclass(frozen=True, eq=False)
class Attachments:
    root: int | None  # the node that carries travel, if one can
    hosts: Hosts  # what each joint outside the map follows; None is the root
    owners: dict[int, int]  # for each node that moves with the body, the node of the map it follows

    def family(self, nodes: list[int]) -> list[int]:
        """Some nodes of the map, and all that move with them."""
        return [node for node, owner in self.owners.items() if owner in nodes]


def attach(
    tree: Tree, roles: Roles, joints: set[int], meshes: list[SkinnedMesh], floors: set[int]
) -> Attachments:
    """`joints` are those of the skins and the map, and `meshes` the animal's. `floors` stay put."""
    skin_points = SkinPoints.of(meshes, tree.world)
    carriers: Carriers = {None: None}  # the nearest joint at or above each node
    for node, parent in tree.parents.items():
        carriers[node] = node if node in joints else carriers[parent]
    heavy = np.unique(skin_points.nodes[skin_points.weights > 0]).tolist()
    weighted = {joint for node in heavy if (joint := carriers[node]) is not None}
    root = _root(tree, roles, joints, weighted, meshes, floors)

    hosts, lost = _hosts(tree, roles, carriers, weighted, root)
    _rehost(tree, roles, hosts, lost, skin_points)
    return Attachments(root, hosts, _owners(tree, roles, hosts))


def _hosts(
    tree: Tree, roles: Roles, carriers: Carriers, weighted: set[int], root: int | None
) -> tuple[Hosts, list[int]]:
    """What joints follow by the hierarchy or as twins, and those that move skin but have no host.

    A twin lies where a joint of the map does, as an IK target or a second skin's copy of it does.
    """
    spots = places(tree.world, roles.body)
    near = _SAME_PLACE * np.ptp(spots, axis=0).max()
    hosts, lost = Hosts(), list[int]()
    joined = set[int | None](roles.body)  # what hangs from the body in the model itself
    moving = set(joined)
    for node, parent in tree.parents.items():
        if carriers[node] != node or node in joined or node == root:
            continue
        host = carriers[parent]
        twins = np.flatnonzero(lengths(spots - tree.world[node][:3, 3]) < near)
        if host in joined:
            joined.add(node)
        elif len(twins):
            host = _likest(tree, roles, node, [roles.body[twin] for twin in twins])
        elif node in weighted and host not in moving:
            host = roles.spine[0]
            if node not in tree.lineage(host):
                lost.append(node)
        if host in moving:
            moving.add(node)
        if node in moving or root in tree.lineage(node):
            hosts[node] = host if host in moving or host in hosts else None
    return hosts, lost


def _owners(tree: Tree, roles: Roles, hosts: Hosts) -> dict[int, int]:
    owners = {node: node for node in roles.body}
    for node, parent in tree.parents.items():
        if (above := hosts.get(node, parent)) is not None and above in owners:
            owners.setdefault(node, owners[above])
    return owners


def _rehost(
    tree: Tree, roles: Roles, hosts: Hosts, lost: list[int], skin_points: SkinPoints
) -> None:
    """Let the skin say what a joint belongs to, where the hierarchy does not.

    That is for the `lost`, and for a joint that hangs from the spine but blends only with
    another part, as ears and digits do when a rig is exported without its controls.
    """
    branches = [node for node, host in hosts.items() if host in roles.spine]
    owners = np.full(max(tree.parents) + 1, -1)
    for node, owner in _owners(tree, roles, hosts).items():
        owners[node] = owner
    families, tops = {top: [top] for top in branches}, {top: top for top in branches}
    for node, parent in tree.parents.items():
        above = hosts.get(node, parent)
        if above is not None and above in tops and node not in roles.body:
            families[tops.setdefault(node, tops[above])].append(node)
    for top in lost:
        owners[families[top]] = -1
    limbless = np.where(np.isin(owners, [n for leg in roles.legs for n in leg.nodes]), -1, owners)
    for top, family in families.items():
        shares = skin_points.share(family)
        own = skin_points.where(shares > 0)
        # A belly may blend with the legs alone, but one leg must not drag it along.
        eligible = limbless if _is_central(tree, roles, own.points) else owners
        others = np.where(np.isin(own.nodes, family), -1, eligible[own.nodes])
        overlap = (own.weights * shares[shares > 0, None])[others >= 0]
        votes = np.bincount(others[others >= 0], overlap, len(owners))
        if votes.any() and (top in lost or not votes[roles.spine].any()):
            hosts[top] = int(votes.argmax())
        elif top in lost and len(
            (held := skin_points.where(eligible[skin_points.nodes[:, 0]] >= 0)).points
        ):
            nearest = lengths(held.points - own.points.mean(0)).argmin()
            hosts[top] = int(owners[held.nodes[nearest, 0]])
        moved = top in lost or hosts[top] not in roles.spine
        if moved and len(own.points) and _is_face(tree, roles, hosts[top], own.points.mean(0)):
            hosts[top] = roles.nape[-1]


def _is_face(tree: Tree, roles: Roles, host: int | None, middle: Floats) -> bool:
    """Whether skin belongs on the head, though it blends with the neck, an ear or a shoulder.

    The many small bones of a face blend mostly with each other, so their votes say little.
    """
    if not roles.nape or host in (roles.jaw, *roles.eyes):
        return False
    legs = [leg.places(tree.world) for leg in roles.legs]
    forward = legs[1][0] + legs[3][0] - legs[0][0] - legs[2][0]
    (start,) = places(tree.world, [host if host in roles.ears else roles.nape[-1]])
    paws = np.array([leg[-1] for leg in legs])
    return bool(
        (middle - start) @ forward > 0 and lengths(middle - start) < lengths(paws - middle).min()
    )


def _is_central(tree: Tree, roles: Roles, skin: Floats) -> bool:
    """Whether some skin lies between the left legs and the right, rather than on either."""
    left, right = (
        np.vstack([leg.places(tree.world) for leg in side]).mean(0)
        for side in (roles.legs[:2], roles.legs[2:])
    )
    across = (skin - (left + right) / 2) @ unit(left - right)
    return bool(len(skin) and abs(across.mean()) < _CENTRAL * lengths(left - right))


def _likest(tree: Tree, roles: Roles, node: int, twins: list[int]) -> int:
    """Of some joints in one place, the one with a node's name, or else with its axes."""

    def unlikeness(twin: int) -> tuple[bool, float]:
        names = [roles.document.item("nodes", each).get("name") for each in (node, twin)]
        return names[0] != names[1], float(abs(tree.world[node] - tree.world[twin]).sum())

    return min(twins, key=unlikeness)


def _root(
    tree: Tree,
    roles: Roles,
    joints: set[int],
    weighted: set[int],
    meshes: list[SkinnedMesh],
    floors: set[int],
) -> int | None:
    """A node above the whole animal and no scenery: the map's root, or one that moves no skin."""
    own = {mesh.node for mesh in meshes}
    scenery = [node for node, spec in tree.meshes.items() if "skin" not in spec and node not in own]
    barred = {*roles.body, *(n for node in (*scenery, *floors) for n in tree.lineage(node))}
    shared = set.intersection(*(set(tree.lineage(node)) for node in (*roles.body, *weighted)))
    fit = [node for node in tree.lineage(roles.spine[0]) if node in shared - barred]
    if roles.root in fit:
        return roles.root
    fit = [node for node in fit if node not in weighted]
    # Engines take root motion from a bone, and a bone on the ground is the one that was meant.
    bones = [node for node in fit if node in joints]
    paws = np.mean([leg.places(tree.world)[-1] for leg in roles.legs], axis=0)
    away = np.linalg.norm(places(tree.world, bones) - paws, axis=1)
    grounded = [n for n, d in zip(bones, away, strict=True) if d <= 1.05 * away.min()]
    return next(iter(grounded or fit), None)
