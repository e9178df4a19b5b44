"""Store poses as Actions."""

import uuid
from typing import Any

import bpy
import numpy as np

from .animal import Animal
from .poses import Poses, armature_of
from .steps import Progress, Refusal, Steps, until_mode

MODES = ("OBJECT", "POSE")  # in any other, Undo does not record new Actions
OURS = "purrform"  # a property that marks the Actions made here
_LINEAR = 1  # a key's interpolation, as `foreach_set` takes it
_STILL = 1e-6  # a channel that changes by less has one key


def new_actions(animal: Animal, named: dict[str, Poses], first: int) -> Steps[list[Any]]:
    """Actions with a key a frame, which are kept in the file even while nothing uses them.

    Each takes a step, and is a hidden draft until all are made. A draft that is undone is remade.
    """
    drafts = {f".{uuid.uuid4().hex}": name for name in named}
    try:
        while missing := [draft for draft in drafts if draft not in bpy.data.actions]:
            yield Progress("Storing keys", 1 - len(missing) / len(drafts))
            yield from until_mode(*MODES)
            _add_action(missing[0], armature_of(animal), named[drafts[missing[0]]], first)
        actions = [bpy.data.actions[draft] for draft in drafts]
        for action, name in zip(actions, named, strict=True):
            action.name, action.use_fake_user, action[OURS] = name, True, True
        return actions
    finally:
        for draft in drafts.keys() & bpy.data.actions.keys():
            bpy.data.actions.remove(bpy.data.actions[draft])


def _add_action(name: str, armature: Any, poses: Poses, first: int) -> None:
    action = bpy.data.actions.new(name)
    if bpy.app.version >= (4, 4):
        slot = action.slots.new("OBJECT", armature.name)
        strip = action.layers.new("Layer").strips.new(type="KEYFRAME")
        holder = strip.channelbag(slot, ensure=True)
    else:
        holder, action.id_root = action, "OBJECT"
    groups: dict[str, Any] = {}
    for (bone, prop), values in poses.channels.items():
        path = armature.pose.bones[bone].path_from_id(prop)
        if bone not in groups:
            groups[bone] = holder.groups.new(bone)
        points = np.empty((values.shape[1], len(values), 2), "f4")
        points[..., 0], points[..., 1] = first + np.arange(len(values)), values.T
        for index, change in enumerate(np.ptp(values, axis=0)):
            count = len(values) if change > _STILL else 1
            curve = holder.fcurves.new(path, index=index)
            curve.group, keys = groups[bone], curve.keyframe_points
            keys.add(count)
            keys.foreach_set("co", points[index, :count].ravel())
            keys.foreach_set("interpolation", [_LINEAR] * count)
            curve.update()


def play(armature: Any, action: Any) -> list[str]:
    """Make an Action the armature's own, and lose no other. Gives notes."""
    data, notes = armature.animation_data_create(), []
    if data.use_tweak_mode:
        bpy.data.actions.remove(action)
        raise Refusal(f'An NLA strip of "{armature.name}" is being tweaked. Leave Tweak Mode.')
    if (before := data.action) and before.users == 1 and not before.use_fake_user:
        before.use_fake_user = True
        notes.append(f'The Action "{before.name}" now has a fake user, so that it is still saved.')
    data.action = action
    if bpy.app.version >= (4, 4):
        data.action_slot = action.slots[0]
    if data.action_blend_type != "REPLACE" or data.action_influence < 1:
        notes.append("The NLA editor blends this Action with others. Set it to Replace, at 1.")
    if data.use_nla and any(track.is_solo for track in data.nla_tracks):
        notes.append("An NLA track plays solo, which hides this Action. Clear the track's star.")
    if armature.data.pose_position == "REST":
        notes.append("The armature shows its Rest Position. Choose Pose Position to see it move.")
    holders = [armature]
    while holders[-1].parent:
        holders.append(holders[-1].parent)
    moving = [
        each for each in holders if each.constraints or (each != armature and _has_keys(each))
    ]
    if moving:
        notes.append(
            f'"{moving[0].name}" has keys or constraints of its own. The animal is on its path '
            "only while that object stays where it is now."
        )
    return notes


def _has_keys(owner: Any) -> bool:
    data = owner.animation_data
    return bool(data and (data.action or data.drivers or data.nla_tracks))
