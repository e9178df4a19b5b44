"""Write a plan as NumPy arrays, which load without pickle."""

from pathlib import Path

import numpy as np

from purrform.export.keys import DEFAULT_FPS, frame_count, refuse_too_many
from purrform.geometry import quaternions
from purrform.geometry.arrays import Floats
from purrform.rig.anatomy import LEG_NAMES
from purrform.take.plan import Plan

_BLOCK = 2000  # frames posed at once
_TOUCHING = 0.03  # hip heights between a sole and the ground


def write_npz(plan: Plan, path: Path, fps: float | None, seconds: float) -> None:
    """Write the first `seconds` of a plan."""
    skeleton, fps = plan.rig.skeleton, fps or DEFAULT_FPS
    frames, joints = frame_count(seconds, fps), len(skeleton.names)
    refuse_too_many(frames, joints)
    times = np.arange(frames) / fps
    positions, rotations = np.empty((frames, joints, 3), "f4"), np.empty((frames, joints, 4), "f4")
    contacts = _in_stance(plan, times.clip(0, plan.duration))
    for first in range(0, frames, _BLOCK):
        block = slice(first, first + _BLOCK)
        motion = plan.pose(times[block])
        places, turns = motion.world()
        positions[block], rotations[block] = places, motion.rotations
        contacts[block] &= _on_ground(plan, places, turns)  # acting may lift a planted paw
    spans = np.searchsorted([span.start for span in plan.gaits], times, "right") - 1
    np.savez_compressed(
        path,
        times=times,
        joint_names=np.array(skeleton.names, str),
        parents=skeleton.parents.astype("i4"),
        rest=skeleton.rest.astype("f4"),
        positions=positions,
        rotations=rotations,
        contacts=contacts,
        paw_names=np.array(LEG_NAMES),
        paw_joints=np.array([leg.toes for leg in plan.rig.anatomy.legs], "i4"),
        gaits=np.array([span.name for span in plan.gaits])[spans.clip(0)],
        hip_height=np.float32(plan.rig.hip_height),
    )


def _in_stance(plan: Plan, times: Floats) -> np.ndarray:
    """(frames, legs): whether more stances have begun than have ended."""
    return np.column_stack(
        [
            np.searchsorted(each[:, 0], times, "right") > np.searchsorted(each[:, 1], times)
            for each in plan.stances
        ]
    )


def _on_ground(plan: Plan, places: Floats, turns: Floats) -> np.ndarray:
    gaps = []
    for leg in plan.rig.anatomy.legs:
        arms = leg.sole - plan.rig.skeleton.rest[leg.toes]
        sole = places[:, leg.toes, None] + arms @ quaternions.to_matrix(
            turns[:, leg.toes]
        ).swapaxes(1, 2)
        gaps.append((sole[..., 1] - plan.stage.height(sole[..., ::2])).min(axis=1))
    return np.column_stack(gaps) < _TOUCHING * plan.rig.hip_height
