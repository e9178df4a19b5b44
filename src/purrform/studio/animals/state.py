"""Tell a page about the animal: its joints, and which part of the body each belongs to."""

import secrets
from dataclasses import asdict
from pathlib import PurePath
from typing import get_args

from purrform.actions.catalogue import KINDS
from purrform.actions.model_actions import action_notes, model_actions
from purrform.body.bulk import bulk_of
from purrform.body.clip_gaits import gait_notes
from purrform.body.model import BodyModel, measure
from purrform.body.species import likeness_of
from purrform.errors import PurrformError
from purrform.export.game_clips.catalogue import clip_names
from purrform.locomotion.style import STYLES
from purrform.locomotion.trajectory.jump_arc import highest_edge
from purrform.locomotion.trajectory.requests import PAUSING
from purrform.rig.detect.detector import PART_NAMES
from purrform.rig.model import Rig
from purrform.rig.retarget import model_clips
from purrform.rig.skeleton import LEG_NAMES, Skeleton
from purrform.runtime.cache import cached_on_owner
from purrform.species.catalogue import SpeciesFile, species_names
from purrform.studio.advice import plain
from purrform.studio.animals.corrections import doubts_of
from purrform.studio.animals.fitted_joints import describe_fit
from purrform.studio.animals.joint_names import joint_label, joint_title, limbs_of
from purrform.studio.files.places import legible
from purrform.studio.messages.base import Remedy, StyleSpec, remedies_for
from purrform.studio.messages.state import (
    ActionInfo,
    Animal,
    Animations,
    GaitInfo,
    Gear,
    JointInfo,
    Limb,
)

_BRISK = 0.4  # hip heights per time unit: the medium gear of an animal with only one gait
_FULL_PUSH, _NEXT_GEAR = 1.35, 1.5  # ratios: of a full push to the fast gear; of gears, at least


def name_of(rig: Rig) -> str:
    return legible(PurePath(rig.source.name).stem)


def describe_animal(rig: Rig) -> Animal:
    skeleton, anatomy, body = rig.skeleton, rig.anatomy, measure(rig)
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
    joints, limbs = [], limbs_of(rig)
    for joint, parent in enumerate(skeleton.parents.tolist()):
        if joint not in parts and parent in parts:  # an ear goes with the head
            parts[joint] = parts[parent]
        name = skeleton.names[joint]
        info = {"name": name, "label": joint_label(name), "title": joint_title(name)}
        rest = {"rest": skeleton.rest[joint].tolist()}
        roles = {"parent": parent, "part": parts.get(joint), "limb": limbs.get(joint)}
        joints.append(JointInfo.model_validate(info | rest | roles))
    grips = {part: chain[-1] for part, chain in chains.items() if chain}
    if anatomy.tail:  # its tip leaves no room above it
        grips["tail"] = anatomy.tail[len(anatomy.tail) // 2]
    gaits, gears = _gaits(body)
    preset, other = rig.source.preset, rig.source.clips_from
    return Animal(
        key=secrets.token_hex(8),
        model=_model_key(skeleton),
        name=name_of(rig),
        is_own=rig.source.model is not None,
        notes=_notes(rig),
        remedies=_sizes_offered(rig),
        doubts=[limb for limb in get_args(Limb) if limb in doubts_of(rig)],
        lacks={
            part: f"This animal has no {bone}. If it should, point it out under Animal."
            for part, bone, has in (
                ("tail", "tail", anatomy.tail),
                ("head", "head bone", anatomy.has_head),
            )
            if not has
        },
        preset=legible(preset.name) if isinstance(preset, SpeciesFile) else preset,
        likeness=rig.source.guess.preset or likeness_of(rig).name,
        presets=list(species_names()),
        hip_height=rig.hip_height,
        joints=joints,
        fitted=describe_fit(rig),
        grips=grips,
        gaits=gaits,
        gears=gears,
        highest_edge=highest_edge(body.species.jump) * body.size,
        highest_step=body.species.jump.step * body.size,
        headroom=bulk_of(body).least * body.size,
        flank=bulk_of(body).flank * body.size,
        jumps=body.species.jump.rise > 0,
        styles={name: StyleSpec(**asdict(style)) for name, style in STYLES.items()},
        actions=_actions(body, [*model_actions(rig)]),
        animations=Animations(
            own=_clip_count(rig),
            file=legible(other.source.name) if isinstance(other, Rig) else None,
            in_use=other is not None,
        ),
        clips=list(clip_names(rig)),
    )


def _clip_count(rig: Rig) -> int:
    try:
        return len(model_clips.animation_names(rig))
    except PurrformError:  # a model whose animations are damaged can still be used without them
        return 0


def _actions(body: BodyModel, own: list[str]) -> list[ActionInfo]:
    """Every animal rests in some way. The others are offered if it does them."""
    offered = [
        ActionInfo(name=name, group=kind.group)
        for name, kind in KINDS.items()
        if kind.group == "rest" or (name not in own and kind.way(body.species.actions))
    ]
    resting = {each.name for each in offered}  # these keep their buttons
    offered += [ActionInfo(name=name, group="own") for name in own if name not in resting]
    return [ActionInfo(name=PAUSING, group="rest"), *offered]


@cached_on_owner
def _model_key(_: Skeleton) -> str:
    """A rig that is fitted again gets a new skeleton along with its skin."""
    return secrets.token_hex(8)


def _gaits(body: BodyModel) -> tuple[list[GaitInfo], tuple[Gear, Gear, Gear]]:
    """All of the animal's gaits, and the slowest, middle and fastest that it picks by speed."""
    species, unit = body.species, body.size / body.time_scale
    gaits = [
        GaitInfo(name=gait.name, colour=gait.colour, summary=gait.summary, chosen=bool(gait.band))
        for gait in species.by_speed
    ]
    ladder = [Gear(gait=g.name, speed_from=g.band[1] * unit) for g in species.ladder if g.band]
    # The page needs three rising speeds, even if one gait covers two of them.
    top = species.ladder[-1].fastest * unit / _FULL_PUSH
    while len(ladder) < 3:
        last = ladder[-1].speed_from
        speed = max(min(2 * last, top), _NEXT_GEAR * last) or min(_BRISK * unit, top / 2)
        ladder.append(Gear(gait=ladder[-1].gait, speed_from=speed))
    return gaits, (ladder[0], ladder[(len(ladder) - 1) // 2], ladder[-1])


def _sizes_offered(rig: Rig) -> list[Remedy]:
    offers = (each for each in remedies_for(rig.notes) if each.option == "height" and each.value)
    return [each.model_copy(update={"note": legible(each.note)}) for each in offers]


def _notes(rig: Rig) -> list[str]:
    # The field for a height is beside these notes, and one that offers a height has a button.
    advice = " If that is wrong, type its hip height."
    notes = [plain(note) + advice * ("--height," in note) for note in rig.notes]
    notes += gait_notes(rig)
    where = " To add one, click the path and choose More…" * bool(model_actions(rig))
    notes += [note + where for note in action_notes(rig)]
    if doubts := [PART_NAMES[part] for part in doubts_of(rig)]:
        notes.insert(0, f"Purrform is unsure of {', '.join(doubts)}. Check the colours.")
    return [legible(note) for note in notes]
