"""Move the paws of finished poses, and keep as much as can be of each leg's own shape."""

from dataclasses import replace

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.curves import lengths, unit
from purrform.geometry.filters import ease
from purrform.geometry.quaternions import IDENTITY, inverse, multiply, rotate
from purrform.rig.model import Rig
from purrform.rig.retarget.pose_edits import about, arc, mixed_turns, paw_joints
from purrform.rig.skeleton import Motion

_TRIED = np.linspace(-1.5, 2.25, 31)  # radians of further bend at the knee or elbow
_UNCHANGED = 12  # the one of those that is 0
# What the hock and the wrist fold with each. A wrist gives way only when its leg is drawn well up.
_FOLDS = np.tile([_TRIED, 1.6 * _TRIED * ease(_TRIED, 0.0, 0.7)], (2, 1))
_HINGE = 0.3  # the sine of the bend below which a joint's usual axis outweighs the model's
# The share of its length that a leg is taken to lose at least, from one of those to the next.
_LEAST_LOSS = 0.008 * ease(_TRIED[_UNCHANGED + 1 :], 1.2, 0.6)
_FOLDED = (0.1, 0.4)  # shares of its standing length, over which a leg comes to be aimed
_LEAST_STEP = 0.008  # a share of its length: to gain less than this, it bends less than a step
_QUICKENING = 4.0  # times the gain of any step before it, that a step may gain
_SLACK = 0.92  # the share of its range that a leg may use, so that it never snaps straight or shut
_MOST_SLIDE = 0.35  # hip heights that a leg's top moves, for what bending leaves undone


def with_paws_at(rig: Rig, motion: Motion, goals: Floats, paw_turns: Floats) -> Motion:
    """Leg IK that puts the `paw_joints` at (frames, legs, 3), with these world rotations.

    A paw that is on its goal already changes nothing.
    """
    legs, parents, paws = rig.anatomy.legs, rig.skeleton.parents, paw_joints(rig)
    is_strut = np.array([rig.is_strut(leg) for leg in legs])
    folds = np.array([rig.binding.nodes[leg.foot] is not None for leg in legs])[:, None] * _FOLDS
    lowers, feet = [leg.lower for leg in legs], [leg.foot for leg in legs]
    tops = np.where(is_strut, lowers, [leg.upper for leg in legs])
    places, turns = motion.world()
    top, knee, ankle, paw = (places[:, joints] for joints in (tops, lowers, feet, paws))
    thigh, shank, foot = knee - top, ankle - knee, paw - ankle
    rest, sideways = rig.skeleton.rest, np.outer([leg.bend for leg in legs], (_HINGE, 0, 0))
    planes = np.cross(unit(rest[lowers] - rest[tops]), unit(rest[feet] - rest[lowers]))
    hinges = rotate(turns[:, lowers], unit(planes + sideways))

    def turned(bones: Floats, angles: Floats) -> Floats:
        return rotate(about(hinges[:, :, None], angles), bones[:, :, None])

    tried = thigh[:, :, None] + turned(shank, _TRIED) + turned(foot, _TRIED - folds)
    index = _index_of(lengths(goals - top), lengths(tried))
    steps = np.arange(len(_TRIED))
    bend = about(hinges, np.interp(index, steps, _TRIED) * ~is_strut)
    fold = about(
        hinges,
        -np.column_stack([np.interp(i, steps, own) for i, own in zip(index.T, folds, strict=True)]),
    )
    arms = thigh + rotate(bend, shank + rotate(fold, foot))
    # A paw that passes close to the top of its leg would spin the leg round.
    nearest = np.minimum(lengths(arms), lengths(goals - top)) / lengths(rest[paws] - rest[tops])
    swing = mixed_turns(IDENTITY, arc(arms, goals - top), ease(nearest, *_FOLDED))
    misses = goals - top - rotate(swing, arms)
    misses /= np.maximum(lengths(misses) / (_MOST_SLIDE * rig.hip_height), 1)[..., None]

    rotations, shifts = motion.rotations.copy(), motion.shifts.copy()
    for joints, change in ((feet, fold), (lowers, bend), (tops, swing)):
        above = inverse(turns[:, parents[joints]])
        rotations[:, joints] = multiply(above, multiply(change, turns[:, joints]))
    shifts[:, tops] += rotate(above, misses)
    moved = replace(motion, rotations=rotations, shifts=shifts)
    rotations[:, paws] = multiply(inverse(moved.world()[1][:, parents[paws]]), paw_turns)
    return moved


def _index_of(wanted: Floats, tried: Floats) -> Floats:
    """Where among the lengths that bending gives each leg its wanted one lies, with a fraction."""
    now = tried[..., _UNCHANGED, None]
    # A leg grows longer only until it is straight, and shorter only until it is shut.
    gains = np.diff(tried[..., _UNCHANGED::-1]).clip(0)
    gains = np.minimum(gains, _QUICKENING * np.minimum.accumulate(gains, axis=-1))
    losses = -np.diff(np.minimum.accumulate(tried[..., _UNCHANGED:], axis=-1))
    # One that is straight, or bent the wrong way, would otherwise have to buckle all at once.
    losses = np.maximum(losses, _LEAST_LOSS * now)
    change = wanted[..., None] / now - 1
    return _UNCHANGED + _steps(-change, losses / now) - _steps(change, gains / now)


def _steps(wanted: Floats, each: Floats) -> Floats:
    """How many steps of some sizes add up to a wanted amount, or come softly short of it."""
    spare, wanted = _SLACK * each.sum(-1, keepdims=True) + 1e-9, wanted.clip(0)
    wanted = wanted / (1 + (wanted / spare) ** 6) ** (1 / 6)
    left = wanted - each.cumsum(-1) + each
    return np.asarray((left.clip(0, each) / np.maximum(each, _LEAST_STEP)).sum(-1))
