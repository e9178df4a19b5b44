"""Tell an animal from what it was saved standing on: a floor, a plinth or a shadow."""

from dataclasses import replace

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.gltf.nodes import Tree
from purrform.rig.fitting.standing import places, unit
from purrform.rig.roles import Roles
from purrform.rig.skin import Mesh

_FLOOR = 0.2  # of the way from the paws up to the spine: nothing wholly below this is trunk


def floor_level(paws: Floats, back: Floats) -> tuple[Floats, float]:
    """Up, and the height along it that no floor reaches. `paws` are LH, LF, RH and RF."""
    up = unit(np.cross(paws[0] - paws[3], paws[1] - paws[2]))
    up *= np.sign(up @ (back - paws.mean(0)))
    return up, float(up @ (paws.mean(0) + _FLOOR * (back - paws.mean(0))))


def without_floors(meshes: list[Mesh], tree: Tree, roles: Roles) -> tuple[list[Mesh], set[int]]:
    """Leave out what is low and wide, and no part of a leg. Also gives the nodes that hold it."""
    paws = places(tree.world, [leg.nodes[-1] for leg in roles.legs])
    back = places(tree.world, roles.spine).mean(0)
    up, ceiling = floor_level(paws, back)
    body = set(roles.body) - {roles.spine[0]}

    def is_floor(points: Floats) -> bool:
        if not len(points) or (points @ up).max() > ceiling:
            return False
        return bool(np.ptp(points, axis=0).max() >= np.ptp(paws, axis=0).max())

    kept, holders = [], set[int]()
    for mesh in meshes:
        points, nodes = mesh.positions(tree.world), mesh.movers[mesh.stored.joints]
        loose = [n for n in np.unique(nodes).tolist() if not body & set(tree.lineage(n))]
        floor = np.isin(nodes, loose).all(1)
        if not (floor.all() and is_floor(points)):  # it may still be a part of the animal's mesh
            own = [n for n in loose if is_floor(points[(nodes == n).any(1)])]
            floor = np.isin(nodes, own).all(1)
        holders.update(nodes[floor].ravel().tolist())
        if not floor.all():
            animal = mesh.stored.only(np.asarray(~floor)) if floor.any() else mesh.stored
            kept.append(replace(mesh, stored=animal))
    return (kept, holders) if kept else (meshes, set())
