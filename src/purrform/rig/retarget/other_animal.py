"""Retargeting between animals: one's motion on another's skeleton, by the roles of their joints."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.curves import arc_length, lengths
from purrform.geometry.filters import ease, envelope, smooth
from purrform.geometry.quaternions import IDENTITY, inverse, multiply, rotate, unroll
from purrform.rig.model import Rig
from purrform.rig.retarget import pose_edits as edits
from purrform.rig.retarget.paw_goals import with_paws_at
from purrform.rig.skeleton import Motion

# Lengths are hip heights.
_SAME = 2e-3  # between the joints of two skeletons that are one
_PLANTED = (0.3, 0.03)  # heights of a sole, from where it is free to where it is on the floor
_LYING = (0.25, 0.05)  # the same, of the trunk's underside
_STOOPING = (0.9, 0.35)  # the same, of the head's
_MOST_BOW = 0.22  # radians that the trunk tips to bring the head down
_REACH = 0.985  # the share of its length that a planted leg is asked for
_MOST_CROUCH = 0.2  # by which the trunk comes down so that the paws can reach
_SOFTNESS = 3  # frames


def retargeted(donor: Rig, motion: Motion, rig: Rig) -> Motion:
    """A donor's motion on a level floor at y = 0, as another animal does it."""
    scale = rig.hip_height / donor.hip_height
    if _has_same_skeleton(donor, rig):
        return Motion(rig.skeleton, motion.times, motion.rotations, scale * motion.shifts)
    places, turns = motion.world()
    soles = edits.sole_heights(donor, places, turns) / donor.hip_height
    planted = ease(soles, *_PLANTED)
    moves = scale * (places - donor.skeleton.rest)
    # Heads reach the floor by different turns, since necks are carried high or level.
    chins = edits.skin_heights(donor, places, turns, donor.skeleton.subtree(donor.anatomy.head))
    chins = np.nan_to_num(chins / donor.hip_height, posinf=_STOOPING[0])
    posed = _stooped(rig, _turned(donor, turns, rig, motion.times), donor, chins)
    posed = _placed(rig, posed, donor, moves, planted)

    belly = edits.skin_heights(donor, places, turns, _trunk(donor)) / donor.hip_height
    belly = np.nan_to_num(belly, posinf=1.0)
    lying, anatomy = smooth(ease(belly, *_LYING), _SOFTNESS), rig.anatomy
    posed = _rested(rig, _bowed(rig, posed, chins, 1 - lying), belly)
    for leg in anatomy.legs:
        for joint, after in ((leg.upper, leg.lower), (leg.lower, leg.foot)):
            posed = edits.raised(rig, posed, joint, after, [after], lying)
    posed = _planted(rig, posed, donor, moves, soles, planted * (1 - lying[:, None]))
    if anatomy.neck:
        head, aim = rig.skeleton.subtree(anatomy.head), posed.world()[1][:, anatomy.head]
        posed = edits.raised(rig, posed, anatomy.neck[0], anatomy.head, head)
        posed = edits.turned_to(posed, anatomy.head, aim)
    return posed


def with_own_tail(donor: Rig, posed: Motion, rig: Rig, stand: Motion) -> Motion:
    """A retargeted motion, with its tail's movement added to the carriage in one standing pose.

    Tails are modelled hanging, level or curled, so the donor's own carriage means little.
    """
    if _has_same_skeleton(donor, rig):
        return posed
    tail, rotations = list(rig.anatomy.tail), posed.rotations.copy()
    changes = multiply(rotations[:, tail], inverse(rotations[:1, tail]))
    rotations[:, tail] = multiply(changes, stand.rotations[:, tail])
    posed = replace(posed, rotations=rotations)
    for joint, after in pairwise(tail):
        posed = edits.raised(rig, posed, joint, after, [after])
    return posed


def _has_same_skeleton(donor: Rig, rig: Rig) -> bool:
    theirs, own = donor.skeleton, rig.skeleton
    return np.array_equal(theirs.parents, own.parents) and np.allclose(
        theirs.rest / donor.hip_height, own.rest / rig.hip_height, atol=_SAME
    )


def _turned(donor: Rig, turns: Floats, rig: Rig, times: Floats) -> Motion:
    """Each joint turns from its rest as its like does. One that has no like follows its parent."""
    own, theirs = rig.anatomy, donor.anatomy
    wanted = _along(donor, theirs.spine, turns, rig, own.spine)
    necks = ((each.spine[-1], *each.neck, each.head) for each in (theirs, own))
    wanted = _along(donor, next(necks), turns, rig, next(necks)) | wanted
    if own.tail and theirs.tail:
        wanted |= _along(donor, theirs.tail, turns, rig, own.tail)
    pairs = [(own.jaw, theirs.jaw), *zip(own.ears, theirs.ears, strict=False)]
    for leg, like in zip(own.legs, theirs.legs, strict=True):
        pairs += [(leg.blade, like.blade), (leg.lower, like.lower), (leg.paw, like.paw)]
        if rig.is_strut(leg):
            pairs.append((leg.lower, like.lower if donor.is_strut(like) else like.upper))
        else:
            pairs += [(leg.upper, like.upper), (leg.lower, like.lower)]
            pairs += [(leg.foot, like.foot)] * (leg.paw == leg.toes)
    wanted |= {a: turns[:, b] for a, b in pairs if a is not None and b is not None}

    parents = rig.skeleton.parents
    world = np.tile(IDENTITY, (len(times), len(parents), 1))
    for joint, parent in enumerate(parents.tolist()[1:], 1):
        world[:, joint] = wanted.get(joint, world[:, parent])
    rotations = unroll(multiply(inverse(world[:, parents.clip(0)]), world))
    return Motion(rig.skeleton, times, rotations, np.zeros((*rotations.shape[:2], 3)))


def _along(
    donor: Rig, theirs: Sequence[int], turns: Floats, rig: Rig, own: Sequence[int]
) -> dict[int, Floats]:
    """The turns of a chain of joints, from those as far along the donor's."""
    if len(theirs) == 1:
        return dict.fromkeys(own, turns[:, theirs[0]])
    index = np.interp(_shares(rig, own), _shares(donor, theirs), np.arange(len(theirs)))
    low = index.astype(int).clip(max=len(theirs) - 2)
    chain = turns[:, list(theirs)]
    mixed = edits.mixed_turns(chain[:, low], chain[:, low + 1], index - low)
    return dict(zip(own, mixed.swapaxes(0, 1), strict=True))


def _shares(rig: Rig, chain: Sequence[int]) -> Floats:
    along = arc_length(rig.skeleton.rest[list(chain)]) + 1e-9 * np.arange(len(chain))
    return np.asarray(along / max(along[-1], 1e-9))


def _stooped(rig: Rig, posed: Motion, donor: Rig, chins: Floats) -> Motion:
    """As the head goes down, the neck and the muzzle come to point as the donor's do."""

    def neck(of: Rig) -> Floats:
        anatomy, rest = of.anatomy, of.skeleton.rest
        return np.asarray(rest[anatomy.head] - rest[(*anatomy.neck, anatomy.spine[-1])[0]])

    anatomy, world = rig.anatomy, posed.world()[1]
    shares = smooth(ease(chins, *_STOOPING), _SOFTNESS)
    for joint in (*anatomy.neck, anatomy.head):
        line = edits.muzzle if joint == anatomy.head else neck
        change = edits.mixed_turns(IDENTITY, edits.arc(line(rig), line(donor)), shares)
        posed = edits.turned_to(posed, joint, multiply(world[:, joint], change))
    return posed


def _bowed(rig: Rig, posed: Motion, chins: Floats, shares: Floats) -> Motion:
    """The trunk tips about the hips, until the head is as near the floor as the donor's."""
    anatomy, (places, turns) = rig.anatomy, posed.world()
    own = edits.skin_heights(rig, places, turns, rig.skeleton.subtree(anatomy.head))
    if not np.isfinite(own).all():
        return posed
    hips = places[:, [leg.upper for leg in anatomy.legs[::2]]].mean(1)
    arms = places[:, anatomy.head] - hips
    angles = ((own - chins.clip(0) * rig.hip_height) / lengths(arms)).clip(-_MOST_BOW, _MOST_BOW)
    angles = smooth(angles * shares * ease(chins, *_STOOPING), _SOFTNESS)
    tip = edits.about(np.cross((0.0, 1.0, 0.0), arms), angles)
    posed = edits.carried(posed, tip, hips - rotate(tip, hips))
    for paw in edits.paw_joints(rig):
        posed = edits.turned_to(posed, paw, turns[:, paw])
    return posed


def _placed(rig: Rig, posed: Motion, donor: Rig, moves: Floats, planted: Floats) -> Motion:
    """The trunk moves as the donor's does, above the legs that bear its weight."""
    tops, likes = ([leg.upper for leg in each.anatomy.legs] for each in (rig, donor))
    misses = rig.skeleton.rest[tops] + moves[:, likes] - posed.world()[0][:, tops]
    weights = smooth(planted, _SOFTNESS)[..., None] + 0.05
    return edits.carried(posed, IDENTITY, (weights * misses).sum(1) / weights.sum(1))


def _trunk(rig: Rig) -> list[int]:
    return [*rig.anatomy.spine, *([] if rig.anatomy.belly is None else [rig.anatomy.belly])]


def _rested(rig: Rig, posed: Motion, wanted: Floats) -> Motion:
    """A trunk of another girth lies on the floor where the donor's does, and never sinks in."""
    own = edits.skin_heights(rig, *posed.world(), _trunk(rig)) / rig.hip_height
    if not np.isfinite(own).all():
        return posed
    rises = np.maximum(ease(wanted, *_LYING) * (wanted.clip(-0.03) - own), -own - 0.03)
    return _lifted(posed, smooth(rises, _SOFTNESS) * rig.hip_height)


def _lifted(posed: Motion, rises: Floats) -> Motion:
    return edits.carried(posed, IDENTITY, np.outer(rises, (0, 1, 0)))


def _planted(
    rig: Rig, posed: Motion, donor: Rig, moves: Floats, soles: Floats, planted: Floats
) -> Motion:
    """Near the floor a paw goes where the donor's does, and higher up it follows its leg."""
    paws, legs, size = edits.paw_joints(rig), rig.anatomy.legs, rig.hip_height
    places, turns = posed.world()
    free = places[:, paws]
    prints = rig.skeleton.rest[paws] + moves[:, edits.paw_joints(donor)]
    depths = free[..., 1] - edits.sole_heights(rig, places, turns)
    prints[..., 1] = soles.clip(0) * size + depths
    goals = free + planted[..., None] * (prints - free)
    goals[..., 1] = np.maximum(goals[..., 1], depths)

    arms = places[:, [leg.upper for leg in legs]] - goals
    chains = [[leg.upper, leg.lower, paw] for leg, paw in zip(legs, paws, strict=True)]
    reaches = _REACH * lengths(np.diff(places[:, chains], axis=2)).sum(2)
    highest = np.sqrt((reaches**2 - lengths(arms[..., ::2]) ** 2).clip(0))
    crouch = (planted * (arms[..., 1] - highest)).max(1).clip(0, _MOST_CROUCH * size)
    room = edits.skin_heights(rig, places, turns, _trunk(rig)).clip(0)
    lowered = _lifted(posed, -envelope(np.minimum(crouch, room), _SOFTNESS))
    reached = with_paws_at(rig, lowered, goals, turns[:, paws])
    # A sole that has no joint of its own has tipped with its leg.
    places, tipped = reached.world()
    goals[..., 1] += places[:, paws, 1] - edits.sole_heights(rig, places, tipped) - depths
    return with_paws_at(rig, lowered, goals, turns[:, paws])
