"""Decide what every node outside the anatomy map moves with, and which node carries travel."""

from dataclasses import dataclass

import numpy as np

from purrform.gltf.nodes import Tree
from purrform.rig.fitting.standing import places, unit
from purrform.rig.roles import Roles
from purrform.rig.skin import Flesh, Mesh

_SAME_PLACE = 0.002  # of the animal's length
_FLOOR = 0.2  # of the way from the paws up to the spine: nothing wholly below this is trunk


@dataclass(frozen=True, eq=False)
class Hanging:
    root: int | None  # the node that carries travel, if one can
    hosts: dict[int, int | None]  # what each joint outside the map follows; None is the root
    owners: dict[int, int]  # for each node that moves with the body, the node of the map it follows

    def family(self, nodes: list[int]) -> list[int]:
        """Some nodes of the map, and all that move with them."""
        return [node for node, owner in self.owners.items() if owner in nodes]


def without_floors(meshes: list[Mesh], tree: Tree, roles: Roles) -> list[Mesh]:
    """Leave out what is low and wide, and no part of a leg: a floor, a plinth or a shadow."""
    paws = places(tree.world, [leg.nodes[-1] for leg in roles.legs])
    back = places(tree.world, roles.spine).mean(0)
    up = unit(np.cross(paws[0] - paws[3], paws[1] - paws[2]))
    up *= np.sign(up @ (back - paws.mean(0)))
    ceiling = up @ (paws.mean(0) + _FLOOR * (back - paws.mean(0)))
    body = set(roles.body) - {roles.spine[0]}

    def is_floor(mesh: Mesh) -> bool:
        points = mesh.positions(tree.world)
        if (points @ up).max() > ceiling or np.ptp(points, axis=0).max() < np.ptp(
            paws, axis=0
        ).max():
            return False
        return not any(
            body & set(tree.lineage(n)) for n in np.unique(mesh.movers[mesh.stored.joints])
        )

    return [mesh for mesh in meshes if not is_floor(mesh)] or meshes


def hang(tree: Tree, roles: Roles, joints: set[int], meshes: list[Mesh]) -> Hanging:
    """`joints` are those of the skins and the map, and `meshes` are the animal's."""
    flesh = Flesh.of(meshes, tree.world)
    carriers: dict[int | None, int | None] = {None: None}  # the nearest joint at or above each node
    for node, parent in tree.parents.items():
        carriers[node] = node if node in joints else carriers[parent]
    heavy = np.unique(flesh.nodes[flesh.weights > 0]).tolist()
    weighted = {joint for node in heavy if (joint := carriers[node]) is not None}
    root = _root(tree, roles, joints, weighted, meshes)

    body, spots = set(roles.body), places(tree.world, roles.body)
    near = _SAME_PLACE * np.ptp(spots, axis=0).max()
    above_body = {node for each in body for node in tree.lineage(each)}
    owners, hosts = {node: node for node in body}, dict[int, int | None]()
    twinned: set[int | None] = set()  # what follows the body without hanging from it
    lost: list[int] = []
    for node, parent in tree.parents.items():
        if node in body or node == root:
            continue
        host = carriers[parent]
        if node in joints and (host not in owners or host in twinned):
            twins = np.flatnonzero(np.linalg.norm(spots - tree.world[node][:3, 3], axis=1) < near)
            if len(twins):
                host = _likest(tree, roles, node, [roles.body[twin] for twin in twins])
            elif node in weighted and host not in owners:
                host = roles.spine[0]  # for now, unless it is above the body
                lost += [] if node in above_body else [node]
            if host in owners:
                twinned.add(node)
        if host is not None and host in owners:
            owners[node] = owners[host]
        if node in joints and (node in owners or root in tree.lineage(node)):
            hosts[node] = host if host in owners or host in hosts else None

    # What moves skin but hangs from no part of the body follows the skin that is nearest.
    loose = {node: next((n for n in tree.lineage(node) if n in lost), None) for node in owners}
    held = np.flatnonzero(np.isin(flesh.nodes[:, 0], [n for n in owners if loose[n] is None]))
    for stray in lost if len(held) else ():
        family = [node for node in owners if loose[node] == stray]
        apart = np.linalg.norm(flesh.points[held] - flesh.held_by(family).mean(0), axis=1)
        hosts[stray] = owners[int(flesh.nodes[held[apart.argmin()], 0])]
    for node in tree.parents:
        if node in owners and node not in body:
            above = hosts.get(node, carriers[node])
            owners[node] = owners[node if above is None else above]
    return Hanging(root, hosts, owners)


def _likest(tree: Tree, roles: Roles, node: int, twins: list[int]) -> int:
    """Of some joints in one place, the one with a node's name, or else with its axes."""

    def unlikeness(twin: int) -> tuple[bool, float]:
        names = [roles.document.item("nodes", each).get("name") for each in (node, twin)]
        return names[0] != names[1], float(abs(tree.world[node] - tree.world[twin]).sum())

    return min(twins, key=unlikeness)


def _root(
    tree: Tree, roles: Roles, joints: set[int], weighted: set[int], meshes: list[Mesh]
) -> int | None:
    """The map's root, or else a node above the whole animal, moving no skin and no scenery."""
    own = {mesh.node for mesh in meshes}
    scenery = [
        node
        for node in tree.parents
        if "mesh" in (spec := roles.document.item("nodes", node))
        if "skin" not in spec and node not in own
    ]
    barred = {*roles.body, *weighted, *(n for node in scenery for n in tree.lineage(node))}
    shared = set.intersection(*(set(tree.lineage(node)) for node in (*roles.body, *weighted)))
    fit = [node for node in tree.lineage(roles.spine[0]) if node in shared - barred]
    if roles.root in fit:
        return roles.root
    # Engines take root motion from a bone, and a bone on the ground is the one that was meant.
    bones = [node for node in fit if node in joints]
    paws = places(tree.world, [leg.nodes[-1] for leg in roles.legs]).mean(0)
    away = np.linalg.norm(places(tree.world, bones) - paws, axis=1)
    grounded = [n for n, d in zip(bones, away, strict=True) if d <= 1.05 * away.min()]
    return next(iter(grounded or fit), None)
