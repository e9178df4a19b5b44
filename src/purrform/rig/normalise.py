"""Normalise a model's orientation and scale: find its up axis and unit, and stand it upright."""

import math

import numpy as np

from purrform.errors import PurrformError
from purrform.formats.gltf.document import Document
from purrform.formats.gltf.nodes import World, decompose, set_trs
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import unit
from purrform.rig.anatomy_map import Roles, map_in
from purrform.rig.model import Source

HEIGHTS = (0.01, 10.0)  # metres at the hip: from a mouse to a sauropod
_LIKELY = (0.1, 3.0)  # metres at the hip, by which a unit other than the metre is chosen
_LEEWAY = 10.0  # times beyond HEIGHTS: a corrected map moves the hips, but keeps a stored scale
_LEANING = math.radians(25)  # up to this far from an axis, up is taken to be that axis
_GATHERED = 0.3  # of the trunk: fore and hind paws this close, as in a gallop, mark no ground
_SKEWED = math.radians(3)  # legs that disagree with the trunk by more are posed


def places(world: World, nodes: list[int]) -> Floats:
    return np.array([world[node][:3, 3] for node in nodes]).reshape(-1, 3)


def paired_legs(roles: Roles, world: World) -> list[Floats]:
    """Each leg's joints, less any at its top that its fellow lacks, such as a shoulder blade."""
    chains = [leg.places(world) for leg in roles.legs]
    for index, chain in enumerate(chains):
        fellow = chains[(index + 2) % 4]
        if len(chain) > len(fellow) > 2:
            own, other = (np.linalg.norm(np.diff(c, axis=0), axis=1) for c in (chain, fellow))
            spare = range(len(chain) - len(fellow) + 1)
            chains[index] = chain[
                np.argmin([abs(own[n : n + 2] - other[:2]).sum() for n in spare]) :
            ]
    return chains


def upright(roles: Roles, world: World, axes: Floats) -> Floats:
    """The rotation, (3, 3), that stands a pose on the stage. Up is probably one of `axes`."""
    chains = paired_legs(roles, world)
    # The first joints move least with a pose, but may both start on the midline.
    apart = sum(np.linalg.norm(chains[n][0] - chains[n + 2][0]) for n in range(2))
    wide = apart > 0.15 * np.linalg.norm(chains[0][0] - chains[0][-1])
    tops = np.array([chain[: 1 if wide else 1 + len(chain) // 2].mean(0) for chain in chains])
    paws = np.array([chain[-1] for chain in chains])
    along, across = np.array([-1, 1, -1, 1]), np.array([1, 1, -1, -1])
    rise = (tops - paws).mean(0)
    left = unit(across @ tops)
    trunk, stance = along @ tops, along @ paws
    up = unit(np.cross(stance if stance @ trunk > _GATHERED * trunk @ trunk else trunk, left))
    if up @ rise < 0:  # a mirrored model, whose left is on the right
        up, left = -up, -left
    if not up.any():
        raise roles.fault("the four legs do not stand apart, two on each side")
    axis = snapped(up, axes, _LEANING)
    # Seen from above, the line of the trunk is longer and steadier than the line across it.
    if abs(unit(trunk) @ left) > math.sin(_SKEWED):
        left = unit(left - (left @ unit(trunk)) * unit(trunk))
    forward = unit(np.cross(left, axis))
    return np.array([left, np.cross(forward, left), forward])


def snapped(direction: Floats, axes: Floats, within: float) -> Floats:
    """The nearest of some axes or their opposites, if it is within an angle."""
    both = np.vstack([axes, -axes])
    nearest: Floats = both[(both @ direction).argmax()]
    return nearest if nearest @ direction > math.cos(within) else direction


def metres_per_unit(hip: float, source: Source) -> float:
    """The scale for a model whose hips are `hip` of its own units up."""
    if source.height is not None:
        return source.height / hip
    if (scale := source.guess.scale) is None:
        return own_scale(hip)
    if not HEIGHTS[0] / _LEEWAY <= scale * hip <= HEIGHTS[1] * _LEEWAY:
        raise PurrformError(
            f"A scale of {scale:g} would make {source.name} {scale * hip:.3g} m high at the hip. "
            f"Give one that makes it {HEIGHTS[0]:g} to {HEIGHTS[1]:g} m."
        )
    return scale


def own_scale(hip: float) -> float:
    """Metres in the unit that a model was probably made in. Takes before format 5 rely on it."""
    if HEIGHTS[0] <= hip <= HEIGHTS[1]:
        return 1.0
    likely = [power for power in (-2, -3, 2) if _LIKELY[0] <= hip * 10.0**power <= _LIKELY[1]]
    return 10.0 ** (likely[0] if likely else -math.floor(math.log10(hip / 0.2)))


def stood(model: Document, model_to_stage: Floats) -> Document:
    """A copy of the model, hung from a node that places, turns and sizes it if it needs one."""
    document = model.copy()
    if np.array_equal(model_to_stage, np.eye(4)):
        return document
    scene = document.item("scenes", document.json.get("scene", 0))
    # A skinned mesh ignores the nodes above it, and validators ask that it have none.
    tops = [
        top
        for top in scene["nodes"]
        if "skin" not in (spec := document.item("nodes", top)) or "children" in spec
    ]
    stand = {"name": "stand", "children": tops}
    set_trs(stand, *decompose(model_to_stage))
    index = document.add("nodes", stand)
    for each in document.json["scenes"]:
        if set(each.get("nodes", [])) & set(tops):
            each["nodes"] = [index, *(top for top in each["nodes"] if top not in tops)]

    # The map speaks of world axes, and an export may be loaded again.
    anatomy, turn = map_in(document), model_to_stage[:3, :3] / np.linalg.norm(model_to_stage[:3, 0])
    for holder in (anatomy, *(anatomy.get("eyelids") or [])):
        for key in ("up", "forward", "close"):
            if holder.get(key) is not None:
                holder[key] = (turn @ holder[key]).tolist()
    return document
