"""Turn a glTF model into a rig."""

import json
import math
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from purrform.errors import PurrformError
from purrform.geometry import quaternions
from purrform.geometry.arrays import Floats
from purrform.gltf.document import Document
from purrform.gltf.nodes import Tree, local_matrix, read_tree, set_trs
from purrform.gltf.reading import read_gltf
from purrform.rig.binding import bind
from purrform.rig.materials import Wardrobe
from purrform.rig.model import Rig, Source
from purrform.rig.roles import Roles
from purrform.rig.skeleton import Skeleton
from purrform.rig.skin import read_parts
from purrform.rig.soles import paw_skin, thin_hull

CAT = Path(__file__).parent.parent / "assets" / "cat.glb"
CAT_NAME = "cat"
MAX_JOINTS = 1000
HEIGHTS = (0.01, 10.0)  # metres at the hip: from a mouse to a sauropod

# A model that stands this nearly right is left exactly as its maker placed it.
_LEVEL = 0.005  # hip heights
_STRAIGHT = math.radians(0.5)


def load_rig(
    path: Path | None = None,
    *,
    height: float | None = None,
    anatomy: Path | Mapping[str, Any] | None = None,
    preset: str | None = None,
) -> Rig:
    """Load a .glb or .gltf that carries an anatomy map, or else the built-in cat.

    The animal is stood on the ground at the origin, facing +Z. `height` rescales it so that
    its hip joints are that many metres up.
    """
    if path is None:
        if anatomy is not None:
            raise PurrformError("An anatomy map needs the model that it describes. Give --rig.")
        return rig_from(Source(CAT_NAME, None, height, preset))
    model = read_gltf(Path(path))
    if anatomy is not None:
        given = anatomy if isinstance(anatomy, Mapping) else json.loads(Path(anatomy).read_bytes())
        model.json.setdefault("extras", {}).setdefault("purrform", {})["anatomy"] = dict(given)
    return rig_from(Source(Path(path).name, model, height, preset))


def rig_from(source: Source) -> Rig:
    height = source.height
    if height is not None and not HEIGHTS[0] <= height <= HEIGHTS[1]:
        raise PurrformError(
            f"A height of {height:g} is not possible. Give the hip height in metres, "
            f"from {HEIGHTS[0]:g} to {HEIGHTS[1]:g}."
        )
    return _cat(height, source.preset) if source.model is None else _load(source.model, source)


@lru_cache(maxsize=8)
def _cat(height: float | None, preset: str | None) -> Rig:
    return _load(read_gltf(CAT), Source(CAT_NAME, None, height, preset))


def _load(model: Document, source: Source) -> Rig:
    document, height = model.copy(), source.height
    with document.distrusted(), np.errstate(all="ignore"):  # NaN is refused, not warned of
        rig, roles = _build(document, source)
        if _stand(rig, roles, height):
            rig, roles = _build(document, source)
            back = np.linalg.inv(local_matrix(document.json["nodes"][-1]))
            rig = replace(rig, binding=replace(rig.binding, model=model, stage_to_model=back))
    _check_shape(rig, roles)
    if height is None and not HEIGHTS[0] <= rig.hip_height <= HEIGHTS[1]:
        raise PurrformError(
            f"{model.name} stands {rig.hip_height:.3g} m high at the hip, so it is probably not "
            "in metres. Give its real hip height with --height."
        )
    return rig


def _build(document: Document, source: Source) -> tuple[Rig, Roles]:
    tree = read_tree(document)
    roles = Roles(document, tree)
    nodes, skeleton = _skeleton(document, tree, roles)
    binding = bind(document, tree, nodes)
    wardrobe = Wardrobe(document)
    parts = read_parts(document, tree, nodes, wardrobe)

    def sole(toes: int) -> Floats:
        skin = paw_skin(skeleton, parts, toes)
        if not len(skin):
            raise roles.fault(f"{roles.name(nodes[toes])} moves no skin, so the paw has no sole")
        return thin_hull(skin)

    anatomy = roles.anatomy(nodes, sole)
    hips = [leg.upper for leg in anatomy.legs[::2]]
    hip_height = float(skeleton.rest[hips, 1].mean())
    return Rig(skeleton, anatomy, hip_height, parts, binding, source, tuple(wardrobe.notes)), roles


def _skeleton(document: Document, tree: Tree, roles: Roles) -> tuple[list[int], Skeleton]:
    """The joints at and below the root. Helpers elsewhere in the model are left alone."""
    wanted = {node for skin in document.json.get("skins", []) for node in skin["joints"]}
    if len(wanted) > MAX_JOINTS:
        raise PurrformError(
            f"{document.name} has {len(wanted):,} joints, over the limit of {MAX_JOINTS:,}. "
            "Export only the bones that deform it."
        )
    wanted |= set(roles.places)
    nodes, parents = [roles.root], [-1]
    carrier = {roles.root: 0}  # the nearest joint at or above each node
    for node, parent in tree.parents.items():
        if parent in carrier:
            carrier[node] = len(nodes) if node in wanted else carrier[parent]
            if node in wanted:
                nodes.append(node)
                parents.append(carrier[parent])
    names = tuple(str(document.item("nodes", n).get("name") or f"node_{n}") for n in nodes)
    rest = np.array([tree.world[node][:3, 3] for node in nodes])
    return nodes, Skeleton(names, np.array(parents), rest)


def _stand(rig: Rig, roles: Roles, height: float | None) -> bool:
    """Hang the model from a node that places, turns and sizes it, if it needs one."""
    rest, legs = rig.skeleton.rest, rig.anatomy.legs
    origin = np.array([rest[0, 0], min(leg.sole[:, 1].min() for leg in legs), rest[0, 2]])
    standing = rig.hip_height - origin[1]
    left_hind, left_fore, right_hind, right_fore = rest[[leg.upper for leg in legs]]
    forward = left_fore + right_fore - left_hind - right_hind
    lowest_top = min(left_hind[1], left_fore[1], right_hind[1], right_fore[1])
    if standing <= 0 or max(leg.sole[:, 1].min() for leg in legs) > (origin[1] + lowest_top) / 2:
        raise PurrformError(
            f"{rig.binding.document.name} is not standing on its paws. Export it with +Y up."
        )
    heading = math.atan2(forward[0], forward[2])
    if height is None and abs(heading) < _STRAIGHT and abs(origin).max() < _LEVEL * standing:
        return False

    scale = 1.0 if height is None else height / standing
    turn = np.array([0.0, -math.sin(heading / 2), 0.0, math.cos(heading / 2)])
    document = rig.binding.document
    top = read_tree(document).lineage(roles.root)[-1]
    stand = {"name": "stand", "children": [top]}
    set_trs(stand, -scale * quaternions.rotate(turn, origin), turn, np.full(3, scale))
    index = document.add("nodes", stand)
    for scene in document.json["scenes"]:
        if top in scene.get("nodes", []):
            scene["nodes"][scene["nodes"].index(top)] = index
    for lid in roles.eyelids:
        lid["close"] = quaternions.rotate(turn, np.array(lid["close"], float)).tolist()
    return True


def _check_shape(rig: Rig, roles: Roles) -> None:
    rest, anatomy, nodes = rig.skeleton.rest, rig.anatomy, rig.binding.nodes
    for left, right in zip(anatomy.legs[:2], anatomy.legs[2:], strict=True):
        if rest[left.toes, 0] <= rest[right.toes, 0]:
            raise roles.fault(f"{roles.name(nodes[left.toes])} is on the animal's right")
    legs = [(leg.upper, leg.lower, leg.foot, leg.toes) for leg in anatomy.legs]
    for chain in (anatomy.spine, *legs):
        for a, b in pairwise(chain):
            if np.linalg.norm(rest[a] - rest[b]) < 1e-4 * rig.hip_height:
                raise roles.fault(f"{roles.name(nodes[b])} is at the same place as its parent")
