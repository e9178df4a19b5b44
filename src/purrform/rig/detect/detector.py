"""Detect a model's anatomy: run the steps, and give an anatomy map with confidences."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from purrform.errors import PurrformError, counted, require_known
from purrform.formats.gltf.document import Document, Json
from purrform.formats.gltf.nodes import label, read_tree
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import unit
from purrform.rig.detect.body import BodyShape, bind_pose, body_in, read_surface
from purrform.rig.detect.hierarchy import BoneTree, Mirror, find_hierarchy, find_mirror
from purrform.rig.detect.limbs import Limb, Pair, find_pairs, leg_nodes
from purrform.rig.detect.orientation import Stance, facing, find_stances, nearest_axis, objection
from purrform.rig.detect.spine import Backbone, OrientedBody, find_backbone, find_face
from purrform.rig.rigid.anatomy import simple_anatomy
from purrform.rig.single_animal import one_animal
from purrform.rig.skeleton import LEG_NAMES
from purrform.rig.skin import joint_nodes, pivot_nodes

DOUBTFUL = 0.6  # a confidence below this is worth a note
PART_NAMES = {
    "up": "which way is up",
    "forward": "which end is the head",
    "spine": "the spine",
    "neck": "the neck",
    "head": "the head",
    "tail": "the tail",
    "LH": "the left hind leg",
    "LF": "the left foreleg",
    "RH": "the right hind leg",
    "RF": "the right foreleg",
}
_REMEDY = "Purrform animates four-legged animals. If this is one, export it standing on all fours"

Pins = Mapping[str, int | None]


class Found(NamedTuple):
    map: Json  # of node indices
    confidence: dict[str, float]  # 0 to 1, for each of PART_NAMES
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class _Reading:
    """What one pose of a model shows."""

    body: BodyShape
    mirror: Mirror
    links: BoneTree
    pins: dict[str, int | None]  # as bones
    stances: list[Stance]
    objection: str | None


def find_map(model: Document, pins: Pins | None = None) -> Found:
    """Find which joint is which, or raise PurrformError with the reason why not.

    `pins` are corrections, around which the rest is found: a node on "LH", "LF", "RH", "RF" or
    "tail", or the node of the "head". None says that there is no tail, or no head bone.
    """
    pins = pins or {}
    with model.distrusted(), np.errstate(all="ignore"):
        _check(model, set(read_tree(model).parents), pins)
    pinned = [node for node in pins.values() if node is not None]
    if pivot_nodes(model):
        if (found := _simple(model, pins)) is None:
            raise PurrformError(
                f"{model.name} cannot be animated: its parts do not make four separate legs with "
                "those corrections. Left and right are the animal's own."
            )
        return found
    animal = one_animal(model, pinned, is_quadruped).model
    readings = _readings(animal, pins)
    standing = [reading for reading in readings if not reading.objection]
    # The bind pose comes first and is preferred, since it is the one that was modelled.
    best = max(
        standing, key=lambda r: r.stances[0].score * (2 if r is readings[0] else 1), default=None
    )
    found = None if best is None else _describe(best, readings[-1])
    # One joint says too little about a leg, so such an animal is read from its skin alone.
    if found is None or min(map(len, found.map["legs"].values())) == 1:
        found = _simple(animal, pins) or found
    if found is None:
        raise PurrformError(f"{model.name} cannot be animated: {readings[0].objection}.")
    return found


def is_quadruped(model: Document) -> bool:
    return any(not reading.objection for reading in _readings(model, {})) or bool(
        _simple(model, {})
    )


def _simple(model: Document, pins: Pins) -> Found | None:
    with model.distrusted(), np.errstate(all="ignore"):
        found = simple_anatomy(model, pins)
    return None if found is None else _with_notes(found[0], found[1] | dict.fromkeys(pins, 1.0))


def _check(model: Document, nodes: set[int], pins: Pins) -> None:
    joint_nodes(model)
    for part, node in pins.items():
        require_known("part", part, (*LEG_NAMES, "head", "tail"))
        if node not in nodes and (node is not None or part in LEG_NAMES):
            raise PurrformError(f"{model.name} has no node {node!r} to be {PART_NAMES[part]}.")


def _readings(model: Document, pins: Pins) -> list[_Reading]:
    """What the bind pose shows, if it differs, and then what the default pose shows."""
    with model.distrusted(), np.errstate(all="ignore"):
        tree = read_tree(model)
        surface = read_surface(model, tree)
        poses = [pose for pose in (bind_pose(model, tree, surface), tree.world) if pose]
        bodies = [body_in(pose, model, tree, surface) for pose in poses]
    return [_read(body, pins) for body in bodies]


def _read(body: BodyShape, pins: Pins) -> _Reading:
    bones = {
        part: None if n is None else body.nodes.index(n) if n in body.nodes else body.bone_near(n)
        for part, n in pins.items()
    }
    legs = [bone for part, bone in bones.items() if part in LEG_NAMES and bone is not None]
    others = [bone for part, bone in bones.items() if part not in LEG_NAMES and bone is not None]
    mirror = find_mirror(body)
    links = find_hierarchy(body, mirror)
    pairs = find_pairs(body, links, mirror, legs)
    stances = find_stances(body, mirror, pairs, legs, others)
    if not stances and (legs or others):
        why = "those corrections leave it without four separate legs. Pick a joint lower on the leg"
    elif not stances:
        count = counted(len(body.nodes), "bone")
        why = f"there are not four legs among the {count} that its skin follows. {_REMEDY}"
    elif not legs and (cause := objection(stances[0], pairs)):
        why = f"{cause}. {_REMEDY}"
    else:
        why = None
    return _Reading(body, mirror, links, bones, stances, why)


def _describe(reading: _Reading, shown: _Reading) -> Found:
    """Build the map from the best reading. `shown` is the default pose's, for the axes."""
    body, stance = reading.body, reading.stances[0]
    odds = _pinned_facing(reading) or facing(body, reading.mirror, stance)
    hind, fore = stance.pairs if odds > 0 else stance.pairs[::-1]
    forward = math.copysign(1, odds) * stance.along
    animal = OrientedBody(body, reading.links, reading.mirror, hind, fore, stance.up, forward)
    limbs = _sided(animal, hind, "H") | _sided(animal, fore, "F")
    for part, bone in reading.pins.items():
        if part in limbs and bone is not None and bone not in limbs[part].bones:
            actual = next(name for name, limb in limbs.items() if bone in limb.bones)
            raise PurrformError(
                f"In {body.model.name}, {label(body.model, body.nodes[bone])} cannot be on "
                f"{PART_NAMES[part]}: facing that way, it is on {PART_NAMES[actual]}. Left and "
                "right are the animal's own."
            )

    back = _backbone(animal, {p: b for p, b in reading.pins.items() if p not in limbs})
    legs = {}
    for name in LEG_NAMES:
        rest = set(body.nodes) - {body.nodes[bone] for bone in limbs[name].bones}
        trunk = {n for node in rest for n in body.tree.lineage(node)}
        legs[name] = leg_nodes(body, reading.links, limbs[name], stance.up, trunk)
    found: Json = dict(zip(("up", "forward"), _axes(animal, shown), strict=True))
    found |= {"spine": back.spine, "neck": back.neck, "head": back.head, "tail": back.tail}
    found["legs"] = legs
    if back.head is not None:
        found |= find_face(animal, body.nodes.index(back.head))

    return _with_notes(found, _confidence(reading, animal, back, limbs, odds))


def _with_notes(found: Json, sure: dict[str, float]) -> Found:
    confidence, notes = {part: round(sure[part], 2) for part in PART_NAMES}, []
    if doubts := [PART_NAMES[part] for part, sure in confidence.items() if sure < DOUBTFUL]:
        notes.append(
            f"Purrform is unsure of {', '.join(doubts)}. Check with `purrform rig`, or in the "
            "studio."
        )
    return Found(found, confidence, tuple(notes))


def _pinned_facing(reading: _Reading) -> float:
    """Overwhelming odds for the heading that the pins imply, or 0 if they imply none."""
    body, stance = reading.body, reading.stances[0]
    middle = (stance.pairs[0].start + stance.pairs[1].start) / 2
    votes = 0.0
    for part, bone in reading.pins.items():
        if bone is not None:
            ahead = (body.centre[bone] - middle) @ stance.along > 0
            if part in LEG_NAMES:
                ahead = bone in stance.pairs[1].bones
            votes += 100 if ahead == (part in ("LF", "RF", "head")) else -100
    return votes


def _sided(animal: OrientedBody, pair: Pair, end: str) -> dict[str, Limb]:
    right, left = sorted(pair.limbs, key=lambda m: animal.body.centre_of(m.chain) @ animal.left)
    return {f"L{end}": left, f"R{end}": right}


def _backbone(animal: OrientedBody, pins: dict[str, int | None]) -> Backbone:
    """Find the midline's parts. A pin on an ear or the jaw stands for the head that it is on."""
    body, links = animal.body, animal.links
    if (bone := pins.get("head")) is not None:
        free = find_backbone(animal, {part: b for part, b in pins.items() if part != "head"})
        inwards = links.path(bone, links.parents[animal.hind.limbs[0].chain[0]])
        if free.head is not None:
            jaw = find_face(animal, body.nodes.index(free.head)).get("jaw")
            on_head = free.head in (nodes := [body.nodes[each] for each in inwards])
            if on_head and (jaw in nodes or animal.mirror.sides[bone]):
                return free
        pins = pins | {"head": next((b for b in inwards if not animal.mirror.sides[b]), bone)}
    return find_backbone(animal, pins)


def _axes(animal: OrientedBody, default: _Reading) -> tuple[list[float], list[float]]:
    """Up and forward, carried with the trunk from the pose that was read to the default one."""
    up, forward, shown = animal.up, animal.forward, default.body
    if shown is not animal.body:
        limbs = animal.hind.limbs + animal.fore.limbs
        tops = [animal.body.nodes[limb.chain[len(limb.chain) > 4]] for limb in limbs]
        old, new = (np.array([b.places[n] for n in tops]) for b in (animal.body, shown))
        turn = Rotation.align_vectors(new - new.mean(0), old - old.mean(0))[0]
        turned, forward = turn.apply(up), turn.apply(forward)
        up = up if turned @ up > math.cos(math.radians(20)) else _snapped(turned, 15)
        # Swung shoulders mislead that turn, so the pose's own footing has the last word.
        if not default.objection and default.stances[0].up @ turned > math.cos(math.radians(35)):
            level = default.stances[0].up
            up = level if np.abs(level).max() == 1 else up
    forward = _snapped(unit(forward - (forward @ up) * up), 2 if shown is animal.body else 5)
    return (np.round(up, 6) + 0.0).tolist(), (np.round(forward, 6) + 0.0).tolist()


def _snapped(direction: Floats, degrees: float) -> Floats:
    axis = nearest_axis(direction)
    return axis if axis @ direction > math.cos(math.radians(degrees)) else direction


def _confidence(
    reading: _Reading, animal: OrientedBody, back: Backbone, limbs: dict[str, Limb], odds: float
) -> dict[str, float]:
    """Each part's lead over its best rival, lowered where its own evidence is weak."""
    best, rivals = reading.stances[0], reading.stances[1:]

    def lead(others: list[Stance]) -> float:
        return 1 - 0.5 * max((other.score / max(best.score, 1e-12) for other in others), default=0)

    heading = 1 / (1 + math.exp(-min(abs(odds), 20) * 0.7))
    upright = lead([s for s in rivals if s.up @ best.up < 0.7]) * (0.4 + 0.6 * best.footing)
    sure = {"up": upright, "forward": heading}
    legs = {}
    for name in LEG_NAMES:
        pair, paw = animal.hind if "H" in name else animal.fore, limbs[name].chain[-1]
        without = [s for s in rivals if all(paw not in limb.bones for limb in s.limbs)]
        legs[name] = lead(without) * (0.45 + 0.55 * pair.likeness) * (0.6 + 0.4 * best.footing)
    stations = animal.station(np.array([animal.body.places[node] for node in back.spine]))
    orderly = (np.diff(stations) > -0.05).all() and len(stations) > 1
    sure["spine"] = min(legs.values()) * (1 if orderly else 0.75)
    sure["head"] = heading * (0.7 if back.head is None else 0.6 + 0.4 * math.tanh(back.head_lead))
    sure["neck"] = min(sure["head"], sure["spine"])
    sure["tail"] = heading * (0.95 if len(back.tail) > 1 else 0.75)
    sure |= legs
    return {p: 1.0 if p in reading.pins else round(min(sure[p], 0.99), 2) for p in PART_NAMES}
