"""Store poses as Actions, and find what would override them."""

from typing import Any

import bpy
import numpy as np

from .animal import keyed_bones
from .poses import Poses
from .steps import Refusal

SWITCHED_OFF = "purrform_switched_off"  # an armature's property, which lists what to switch back on
_LINEAR = 1  # a key's interpolation, as `foreach_set` takes it
_STILL = 1e-6  # a channel that changes by less has one key
_TRANSFORMS = ("location", "rotation_quaternion", "rotation_euler", "rotation_axis_angle", "scale")


def new_action(name: str, armature: Any, poses: Poses, first: int) -> Any:
    """An Action with a key a frame. It is kept in the file even while nothing uses it."""
    action = bpy.data.actions.new(name)
    action.use_fake_user = True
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
        for index, column in enumerate(values.T):
            column = column if np.ptp(column) > _STILL else column[:1]
            curve = holder.fcurves.new(path, index=index)
            curve.group, keys = groups[bone], curve.keyframe_points
            keys.add(len(column))
            points = np.c_[first + np.arange(len(column)), column]
            keys.foreach_set("co", points.astype("f4").ravel())
            keys.foreach_set("interpolation", [_LINEAR] * len(column))
            curve.update()
    return action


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


def overriders(armature: Any) -> list[tuple[str, Any]]:
    """The constraints and drivers that would win over our keys, each with its bone's name."""
    keyed = {bone.name for bone in keyed_bones(armature)}
    found = [
        (bone.name, each)
        for bone in armature.pose.bones
        for each in bone.constraints
        # IK on any bone also turns the bones above it.
        if (bone.name in keyed or (each.type.endswith("IK") and _hangs_from(bone, keyed)))
        and not each.mute
        and (each.influence > 0 or _driver(armature, each.path_from_id("influence")))
    ]
    if data := armature.animation_data:
        paths = {armature.pose.bones[n].path_from_id(p): n for n in keyed for p in _TRANSFORMS}
        found += [
            (paths[d.data_path], d) for d in data.drivers if d.data_path in paths and not d.mute
        ]
    return found


def _hangs_from(bone: Any, names: set[str]) -> bool:
    return any(each.name in names for each in bone.parent_recursive)


def _driver(armature: Any, path: str) -> Any:
    return armature.animation_data and armature.animation_data.drivers.find(path)


def refuse_overridden(armature: Any) -> None:
    if bones := list(dict.fromkeys(bone for bone, _ in overriders(armature))):
        more = f" and {len(bones) - 1} more bones" if bones[1:] else ""
        raise Refusal(
            f'Constraints or drivers on "{bones[0]}"{more} would override Purrform\'s keys. Press '
            "Switch Constraints Off. The same button puts them back."
        )


def switch_off(armature: Any) -> None:
    record = [dict(each) for each in armature.get(SWITCHED_OFF, ())]
    for bone, each in overriders(armature):
        each.mute = True
        if isinstance(each, bpy.types.FCurve):
            record.append({"path": each.data_path, "index": each.array_index})
        else:
            record.append({"bone": bone, "constraint": each.name})
    if record:
        armature[SWITCHED_OFF] = record
    armature.update_tag()


def switch_on(armature: Any) -> None:
    """Undo `switch_off`, for whatever is still there."""
    for each in armature.get(SWITCHED_OFF, ()):
        if "bone" in each:
            bone = armature.pose.bones.get(each["bone"])
            found = bone and bone.constraints.get(each["constraint"])
        else:
            data = armature.animation_data
            found = data and data.drivers.find(each["path"], index=each["index"])
        if found:
            found.mute = False
    armature.pop(SWITCHED_OFF, None)
    armature.update_tag()
