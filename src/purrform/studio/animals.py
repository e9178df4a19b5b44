"""Tell a page about the animal: its joints, and which part of the body each belongs to."""

import re
import secrets
from dataclasses import asdict

from purrform.locomotion.actions import ACTION_NAMES
from purrform.locomotion.sizing.build import measure
from purrform.locomotion.style import STYLES
from purrform.rig.anatomy import LEG_NAMES
from purrform.rig.model import Rig
from purrform.studio.messages.base import StyleSpec
from purrform.studio.messages.state import Animal, JointInfo

_SIDE = re.compile(r"(.+)[._ -]([LR])", re.IGNORECASE)


def joint_label(name: str) -> str:
    """Such as "Left ear" for "ear_L"."""
    if sided := _SIDE.fullmatch(name):
        name = f"{'left' if sided[2] in 'Ll' else 'right'} {sided[1]}"
    words = name.replace("_", " ").strip() or "joint"
    return words[0].upper() + words[1:]


def describe_animal(rig: Rig) -> Animal:
    skeleton, anatomy, build = rig.skeleton, rig.anatomy, measure(rig)
    middle = len(anatomy.spine) // 2
    chains = {
        "body": anatomy.spine[:middle],
        "back": anatomy.spine[middle:],
        "head": (*anatomy.neck, anatomy.head),
        "tail": anatomy.tail,
        **{
            name: (leg.upper, leg.lower, leg.foot, leg.toes)
            for name, leg in zip(LEG_NAMES, anatomy.legs, strict=True)
        },
    }
    parts = {joint: part for part, chain in chains.items() for joint in chain}
    joints = []
    for joint, parent in enumerate(skeleton.parents.tolist()):
        if joint not in parts and parent in parts:  # an ear goes with the head
            parts[joint] = parts[parent]
        name = skeleton.names[joint]
        info = {"name": name, "label": joint_label(name), "rest": skeleton.rest[joint].tolist()}
        joints.append(JointInfo.model_validate(info | {"parent": parent, "part": parts.get(joint)}))
    grips = {part: chain[-1] for part, chain in chains.items() if chain}
    if anatomy.tail:  # its tip leaves no room above it
        grips["tail"] = anatomy.tail[len(anatomy.tail) // 2]
    return Animal(
        key=secrets.token_hex(8),
        hip_height=rig.hip_height,
        joints=joints,
        grips=grips,
        trot_from=build.preset.to_trot[1] * build.size / build.beat,
        gallop_from=build.preset.to_gallop[1] * build.size / build.beat,
        styles={name: StyleSpec(**asdict(style)) for name, style in STYLES.items()},
        actions=list(ACTION_NAMES),
    )
