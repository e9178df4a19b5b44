"""Constraints and drivers win over keys, so they are switched off on request, and put back."""

from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from .actions import OURS
from .animal import keyed_bones
from .steps import Refusal

SWITCHED_OFF = "purrform_switched_off"  # an armature's property, which says how to put it back
_TRANSFORMS = ("location", "rotation_quaternion", "rotation_euler", "rotation_axis_angle", "scale")


def overriders(armature: Any) -> list[tuple[str, Any]]:
    """The constraints and drivers that would win over our keys, each with its bone's name."""
    keyed = {bone.name for bone in keyed_bones(armature)}
    data, found = armature.animation_data, []
    drivers = [each for each in data.drivers if not each.mute] if data else []
    driven = {each.data_path for each in drivers}
    decisive: dict[str, str] = {}  # a bone, by the path of each property that no driver may set
    for bone in armature.pose.bones:
        if bone.name in keyed:
            decisive |= {bone.path_from_id(prop): bone.name for prop in _TRANSFORMS}
        for each in bone.constraints:
            if keyed & {moved.name for moved in _chain(bone, each)}:
                decisive |= {each.path_from_id(prop): bone.name for prop in ("mute", "enabled")}
                if not each.mute and (each.influence or each.path_from_id("influence") in driven):
                    found.append((bone.name, each))
    return found + [(decisive[d.data_path], d) for d in drivers if d.data_path in decisive]


def _chain(bone: Any, constraint: Any) -> list[Any]:
    """The bones that a constraint moves. IK also turns those above its own."""
    if not constraint.type.endswith("IK"):
        return [bone]
    length = constraint.chain_count and constraint.chain_count + 1  # it may start at the parent
    return [bone, *bone.parent_recursive][: length or None]


def refuse_overridden(armature: Any) -> None:
    if bones := list(dict.fromkeys(bone for bone, _ in overriders(armature))):
        more = f" and {len(bones) - 1} more bones" if bones[1:] else ""
        raise Refusal(
            f'Constraints or drivers on "{bones[0]}"{more} would override Purrform\'s keys. Press '
            "Switch Constraints Off. The same button puts them back."
        )


def switch_off(armature: Any) -> None:
    if SWITCHED_OFF not in armature:
        action = armature.animation_data and armature.animation_data.action
        pose = {bone.name: np.ravel(bone.matrix_basis).tolist() for bone in armature.pose.bones}
        armature[SWITCHED_OFF] = {"action": action.name if action else "", "pose": pose}
    record = armature[SWITCHED_OFF]
    muted = [dict(each) for each in record.get("muted", ())]
    for bone, each in overriders(armature):
        each.mute = True
        if isinstance(each, bpy.types.FCurve):
            muted.append({"path": each.data_path, "index": each.array_index})
        else:
            muted.append({"bone": bone, "constraint": each.name})
    record["muted"] = muted
    armature.update_tag()


def switch_on(armature: Any) -> None:
    """Put back the constraints, the pose and the Action. Ours would upset the rig's mechanism."""
    record, data = armature.get(SWITCHED_OFF), armature.animation_data
    if record is None:
        return
    for each in record["muted"]:
        if "bone" in each:
            bone = armature.pose.bones.get(each["bone"])
            found = bone and bone.constraints.get(each["constraint"])
        else:
            found = data and data.drivers.find(each["path"], index=each["index"])
        if found:
            found.mute = False
    if data and data.action and OURS in data.action and not data.use_tweak_mode:
        data.action = bpy.data.actions.get(record["action"])
    for name, values in record["pose"].items():
        if bone := armature.pose.bones.get(name):
            bone.matrix_basis = Matrix(np.reshape(values, (4, 4)).tolist())
    del armature[SWITCHED_OFF]
    armature.update_tag()
