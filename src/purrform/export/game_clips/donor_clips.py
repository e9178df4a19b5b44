"""A donor's actions among a game's clips. They are poses, which are laid over a solved stand."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from purrform.actions.catalogue import KINDS, duration_for
from purrform.actions.model_actions import model_actions
from purrform.export.game_clips.entry import IDLE, LOOP, ClipEntry, held_names
from purrform.export.game_clips.goal_clip import GoalClip, goal_clip_of
from purrform.export.game_clips.loops import joined
from purrform.export.game_clips.transitions import performing
from purrform.geometry import quaternions
from purrform.geometry.arrays import Floats
from purrform.playback.model_playback import overlaid
from purrform.playback.plan import Plan, internals, plan
from purrform.rig.model import Rig
from purrform.rig.retarget.pose_edits import carried
from purrform.rig.skeleton import Motion

_HELD = 1.0  # seconds of a loop that holds a clip's last pose
_STILLING = 0.1  # seconds past a clip's end, by which it has eased to a stop


def donor_actions(rig: Rig, taken: Collection[str]) -> dict[str, tuple[str, ...]]:
    """The names of each one's clips. It takes the place of a built-in action of its name."""
    found: dict[str, tuple[str, ...]] = {}
    for action, clip in model_actions(rig).items():
        is_taken = action not in KINDS and (action in taken or action + LOOP in taken)
        parts = held_names(f"{action}-own" if is_taken else action)
        found[action] = parts if parts[1] in taken or not clip.loops else parts[:1]
    return found


def donor_clips(
    rig: Rig, action: str, names: tuple[str, ...], idle: GoalClip
) -> Iterator[ClipEntry]:
    """One clip that starts and ends in the `idle`, or a way in, a hold and a way out."""
    length, loops = duration_for(rig, action), model_actions(rig)[action].loops
    held = 0.0 if len(names) == 1 else 2 * length if loops else _HELD + _STILLING
    planned = plan(performing(rig, action, length + held))
    locomotion, evaluator = internals(planned)
    (played,), unit = evaluator.performances, rig.time_scale
    stand = goal_clip_of(locomotion).cut(played.opens / unit, played.closes / unit)
    whole = with_donor_poses(joined(stand, idle, idle), planned, 0.0)
    if not held:
        yield ClipEntry(names[0], whole, IDLE, IDLE)
        return
    begins = (played.start + length + _STILLING * (not loops)) / unit
    ends = begins + (length if loops else _HELD) / unit
    yield ClipEntry(names[0], whole.cut(whole.start, begins), IDLE, names[1])
    yield ClipEntry(names[1], whole.cut(begins, ends), names[1], names[1])
    yield ClipEntry(names[2], whole.cut(played.end / unit, whole.end), names[1], IDLE)


def with_donor_poses(goal_clip: GoalClip, planned: Plan, began: float) -> GoalClip:
    """A clip of a plan's segment that `began` at some seconds, with the donor's actions in it."""
    _, evaluator = internals(planned)
    if not evaluator.performances:
        return goal_clip
    unit, root = planned.rig.time_scale, planned.rig.anatomy.root

    def is_acted(first: float, last: float) -> bool:
        return len(evaluator.acting.covering(first, last).times) > 0

    def overlay(times: Floats, rotations: Floats, shifts: Floats) -> tuple[Floats, Floats]:
        undo, origins = quaternions.inverse(rotations[:, root]), shifts[:, root].copy()
        solved = Motion(planned.rig.skeleton, began + times * unit, rotations, shifts)
        poses = overlaid(evaluator.performances, solved, is_acted)
        # A game's root may be on a course of its own, so the body is hung from that again.
        turns = quaternions.multiply(undo, poses.rotations[:, root])
        poses = carried(poses, turns, quaternions.rotate(undo, poses.shifts[:, root] - origins))
        return poses.rotations, poses.shifts

    swings = (np.column_stack([each[:-1, 1], each[1:, 0]]) for each in planned.stances)
    return replace(
        goal_clip, overlay=overlay, swings=tuple((each - began) / unit for each in swings)
    )
