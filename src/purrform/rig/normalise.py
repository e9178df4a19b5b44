"""Normalise a model's orientation and scale: find its up axis and unit, and stand it upright."""

import math

import numpy as np

from purrform.formats.gltf.document import Document
from purrform.formats.gltf.nodes import World, decompose, set_trs
from purrform.geometry.arrays import Floats
from purrform.rig.anatomy_map import Roles, map_in

HEIGHTS = (0.01, 10.0)  # metres at the hip: from a mouse to a sauropod
_USUAL = (0.03, 3.0)  # outside this, a size is kept but remarked on
_UNITS = {-3: "millimetres", -2: "centimetres"}
_LEANING = math.radians(25)  # up to this far from an axis, up is taken to be that axis
_SKEWED = math.radians(3)  # legs that disagree with the trunk by more are posed


def places(world: World, nodes: list[int]) -> Floats:
    return np.array([world[node][:3, 3] for node in nodes]).reshape(-1, 3)


def unit(vector: Floats) -> Floats:
    return vector / max(float(np.linalg.norm(vector)), 1e-300)


def upright(roles: Roles, world: World, axes: Floats) -> Floats:
    """The rotation, (3, 3), that stands a pose on the stage. Up is probably one of `axes`."""
    chains = [places(world, leg.nodes) for leg in roles.legs]
    # The first joints move least with a pose, but may both start on the midline.
    apart = sum(np.linalg.norm(chains[n][0] - chains[n + 2][0]) for n in range(2))
    wide = apart > 0.15 * np.linalg.norm(chains[0][0] - chains[0][-1])
    tops = np.array([chain[: 1 if wide else 1 + len(chain) // 2].mean(0) for chain in chains])
    paws = np.array([chain[-1] for chain in chains])
    along, across = np.array([-1, 1, -1, 1]), np.array([1, 1, -1, -1])
    rise = (tops - paws).mean(0)
    left = unit(across @ tops)
    up = unit(np.cross(along @ paws, left))
    if up @ rise < 0:  # a mirrored model, whose left is on the right
        up, left = -up, -left
    if not up.any():
        raise roles.fault("the four legs do not stand apart, two on each side")
    axis = snapped(up, axes, _LEANING)
    # Seen from above, the line of the trunk is longer and steadier than the line across it.
    trunk = along @ tops
    if abs(unit(trunk) @ left) > math.sin(_SKEWED):
        left = unit(left - (left @ unit(trunk)) * unit(trunk))
    forward = unit(np.cross(left, axis))
    return np.array([left, np.cross(forward, left), forward])


def snapped(direction: Floats, axes: Floats, within: float) -> Floats:
    """The nearest of some axes or their opposites, if it is within an angle."""
    both = np.vstack([axes, -axes])
    nearest: Floats = both[(both @ direction).argmax()]
    return nearest if nearest @ direction > math.cos(within) else direction


def metres_per_unit(name: str, hip: float, height: float | None) -> tuple[float, list[str]]:
    """The scale for a model whose hips are `hip` of its own units up, and notes."""
    if height is not None:
        return height / hip, []
    advice = "Give --height, its hip height in metres, if that is wrong."
    if _USUAL[0] <= hip <= _USUAL[1]:
        return 1.0, []
    if HEIGHTS[0] <= hip <= HEIGHTS[1]:
        return 1.0, [f"{name} keeps its size, {hip:.3g} m high at the hip. {advice}"]
    likely = [power for power in (-2, -3, 2) if 0.1 <= hip * 10.0**power <= _USUAL[1]]
    power = likely[0] if likely else -math.floor(math.log10(hip / 0.2))
    guess = f"taken to be in {_UNITS[power]}" if power in _UNITS else f"scaled by {10.0**power:g}"
    return 10.0**power, [
        f"{name} is {hip:.4g} units high at the hip, so it was {guess}, and stands "
        f"{hip * 10.0**power:.3g} m. {advice}"
    ]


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
