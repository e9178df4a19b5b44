"""What a page calls each joint, in plain words, and which limb it belongs to."""

import re

from purrform.body.leg_bends import kinds_of
from purrform.rig.model import Rig
from purrform.rig.skeleton import LEG_NAMES
from purrform.species.schema import LegKind

_SIDE = re.compile(r"(.+)[._ -]([LR])", re.IGNORECASE)

# The two lowest joints of a hind leg, and of a front one.
_ON_TOES = ("hock", "hind toes"), ("wrist", "front toes")
_ON_SOLES = ("ankle", "hind toes"), ("wrist", "front toes")
_LOWEST: dict[LegKind, tuple[tuple[str, str], ...]] = {
    "digitigrade": _ON_TOES,
    "hoofed": (("hock", "hind fetlock"), ("front knee", "front fetlock")),
    "plantigrade": _ON_SOLES,
    "pillar": _ON_SOLES,
    "sprawled": _ON_SOLES,
}
_HIGHEST = ("hip", "knee"), ("shoulder", "elbow")


def joint_label(name: str) -> str:
    """A joint's name in plain words, such as "Left ear" for "ear_L"."""
    if sided := _SIDE.fullmatch(name):
        name = f"{'left' if sided[2] in 'Ll' else 'right'} {sided[1]}"
    words = name.replace("_", " ").strip() or "joint"
    return words[0].upper() + words[1:]


def joint_title(name: str) -> str:
    """A joint layer's name, such as "Head joint", which differs from the Head tool's layer."""
    label = joint_label(name)
    return label if "joint" in label.lower() else f"{label} joint"


def limbs_of(rig: Rig) -> dict[int, str]:
    """The limb that each joint moves as. What hangs from one goes with it."""
    anatomy = rig.anatomy
    limbs = dict.fromkeys(anatomy.spine, "spine") | dict.fromkeys(anatomy.tail, "tail")
    limbs |= dict.fromkeys((*anatomy.neck, anatomy.head), "head" if anatomy.has_head else "spine")
    for name, leg in zip(LEG_NAMES, anatomy.legs, strict=True):
        limbs[leg.upper if leg.blade is None else leg.blade] = name
    for joint, parent in enumerate(rig.skeleton.parents.tolist()):
        if joint not in limbs and parent in limbs:
            limbs[joint] = limbs[parent]
    return limbs


def anatomical_labels(rig: Rig) -> dict[int, str]:
    """By joint, the place where the body bends. A bone's own name says what lies below that."""
    anatomy = rig.anatomy
    labels = {joint: f"Back {n}" for n, joint in enumerate(anatomy.spine)}
    labels |= {anatomy.spine[0]: "Pelvis", anatomy.spine[-1]: "Chest"}
    for part, chain in (("neck", anatomy.neck), ("tail", anatomy.tail)):
        for n, joint in enumerate(chain):
            labels[joint] = f"{part.capitalize()} {n + 1}" if n else f"Base of the {part}"
    labels[anatomy.head] = "Back of the head"
    for index, (name, leg) in enumerate(zip(LEG_NAMES, anatomy.legs, strict=True)):
        side, girdle = "Left" if name[0] == "L" else "Right", index % 2
        words = (*_HIGHEST[girdle], *_LOWEST[kinds_of(rig)[girdle]][girdle])
        joints = (leg.upper, leg.lower, leg.foot, leg.toes)
        labels |= {joint: f"{side} {word}" for joint, word in zip(joints, words, strict=True)}
        if leg.blade is not None:
            labels[leg.blade] = f"Top of the {side.lower()} shoulder blade"
    return labels


def tip_label(limb: str, name: str) -> str:
    """The label of a joint that only marks where a limb ends."""
    if limb in LEG_NAMES:
        side, end = "left" if limb[0] == "L" else "right", "hind" if limb[1] == "H" else "front"
        return f"Tip of the {side} {end} foot"
    return {"head": "Tip of the nose", "tail": "Tip of the tail"}.get(limb) or joint_label(name)
