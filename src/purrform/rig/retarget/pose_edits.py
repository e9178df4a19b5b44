"""Edits to finished poses: mixing and sampling them, and keeping parts off a floor."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from purrform.geometry import quaternions
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import lengths, unit
from purrform.geometry.filters import envelope, smooth
from purrform.geometry.quaternions import inverse, multiply, rotate
from purrform.rig.model import Rig
from purrform.rig.skeleton import Motion
from purrform.rig.skin import sphere_directions
from purrform.runtime.cache import cached_on_owner

_SKIN_POINTS = 48  # of each joint's skin, that stand for it
_SOFTNESS = 3  # frames over which a part's meeting with the floor is rounded off
_HANGING = 0.5  # the sine of a bone's angle from upright, below which it is raised less
_TINY = 1e-9


def mixed_turns(first: Floats, second: Floats, shares: Floats) -> Floats:
    """Rotations part of the way from some to others. `shares` lacks their last axis."""
    signs = np.where((first * second).sum(-1) < 0, -1, 1)
    mixed = first * (1 - shares)[..., None] + second * (signs * shares)[..., None]
    return np.asarray(mixed / lengths(mixed)[..., None])


def mixed(first: Motion, second: Motion, shares: Floats) -> Motion:
    """`shares` of the second are (frames, 1), or (frames, joints)."""
    shifts = first.shifts + (second.shifts - first.shifts) * shares[..., None]
    rotations = mixed_turns(first.rotations, second.rotations, shares)
    return replace(first, rotations=rotations, shifts=shifts)


def moved_as(motion: Motion, before: Motion, after: Motion) -> Motion:
    """A motion with the change between two others added to each joint."""
    rotations = multiply(multiply(after.rotations, inverse(before.rotations)), motion.rotations)
    return replace(motion, rotations=rotations, shifts=motion.shifts + after.shifts - before.shifts)


def frames_of(motion: Motion, frames: np.ndarray) -> Motion:
    """Some frames, by their indices or by a mask."""
    parts = (motion.times, motion.rotations, motion.shifts)
    return Motion(motion.skeleton, *(each[frames] for each in parts))


def sampled(motion: Motion, times: Floats) -> Motion:
    """Poses between a motion's frames. Its ends are held."""
    index = np.interp(times, motion.times, np.arange(len(motion.times)))
    low = index.astype(int)
    pair = frames_of(motion, low), frames_of(motion, (low + 1).clip(max=len(motion.times) - 1))
    return replace(mixed(*pair, (index - low)[:, None]), times=times)


def carried(motion: Motion, turn: Floats, shift: Floats) -> Motion:
    """All but the root turned about the origin and then shifted, in the root's own space."""
    skeleton, rotations, shifts = motion.skeleton, motion.rotations.copy(), motion.shifts.copy()
    for joint in np.flatnonzero(skeleton.parents == 0):
        place = rotate(turn, skeleton.rest[joint] + shifts[:, joint]) + shift
        shifts[:, joint] = place - skeleton.rest[joint]
        rotations[:, joint] = multiply(turn, rotations[:, joint])
    return replace(motion, rotations=rotations, shifts=shifts)


def paw_joints(rig: Rig) -> list[int]:
    """The joint at the end of each leg: its toes, unless its foot turns the sole."""
    return [leg.foot if leg.paw == leg.foot else leg.toes for leg in rig.anatomy.legs]


def sole_heights(rig: Rig, places: Floats, turns: Floats) -> Floats:
    """The lowest point of each sole, (frames, legs), from `Motion.world`."""
    lowest = [
        places[:, leg.paw, 1]
        + (_ups(turns[:, leg.paw]) @ (leg.sole - rig.skeleton.rest[leg.paw]).T).min(1)
        for leg in rig.anatomy.legs
    ]
    return np.column_stack(lowest)


def skin_heights(rig: Rig, places: Floats, turns: Floats, joints: Sequence[int]) -> Floats:
    """The lowest skin that some joints carry, (frames,). It is infinite if they carry none."""
    lowest, skins = np.full(len(places), np.inf), _skins(rig)
    for joint in joints:
        if len(skins[joint]):
            own = places[:, joint, 1] + (_ups(turns[:, joint]) @ skins[joint].T).min(1)
            lowest = np.minimum(lowest, own)
    return lowest


def muzzle(rig: Rig) -> Floats:
    """From the head's joint to its foremost skin, at rest."""
    head, skins, rest = rig.anatomy.head, _skins(rig), rig.skeleton.rest
    own = (skins[joint] + rest[joint] - rest[head] for joint in rig.skeleton.subtree(head))
    points = np.concatenate([[(0.0, 0.0, _TINY)], *own])
    return np.asarray(points[points[:, 2].argmax()])


def raised(
    rig: Rig,
    motion: Motion,
    joint: int,
    tip: int,
    skinned: Sequence[int],
    shares: Floats | float = 1.0,
) -> Motion:
    """Swing a joint upwards, until the skin of some joints near `tip` is not under y = 0."""
    places, turns = motion.world()
    depths = envelope(np.maximum(-skin_heights(rig, places, turns, skinned), 0.0), _SOFTNESS)
    if not depths.any():
        return motion
    arms = places[:, tip] - places[:, joint]
    sines = arms[:, 1] / (lengths(arms) + _TINY)
    angles = np.arcsin((sines + depths / (lengths(arms) + _TINY)).clip(-1, 0.5)) - np.arcsin(sines)
    # A part that hangs straight down has no way to swing that is better than another.
    axes = np.cross(unit(arms), (0.0, 1.0, 0.0))
    axes *= (shares * angles.clip(0) / np.maximum(lengths(axes), _HANGING))[:, None]
    axes = smooth(axes, _SOFTNESS)
    swing = about(axes, lengths(axes))
    return turned_to(motion, joint, multiply(swing, turns[:, joint]))


def turned_to(motion: Motion, joint: int, turns: Floats) -> Motion:
    """One joint with these world rotations. All that hang from it follow."""
    rotations, above = motion.rotations.copy(), motion.world()[1][:, motion.skeleton.parents[joint]]
    rotations[:, joint] = multiply(inverse(above), turns)
    return replace(motion, rotations=rotations)


def arc(first: Floats, second: Floats) -> Floats:
    """The least rotations that turn some directions to others."""
    axes = np.cross(first, second)
    return about(axes, np.arctan2(lengths(axes), (first * second).sum(-1)))


def about(axes: Floats, angles: Floats) -> Floats:
    """Rotations about axes of any length. An axis of no length gives none."""
    sizes = lengths(axes)[..., None]
    halves = np.where(sizes > _TINY**2, np.asarray(angles)[..., None] / 2, 0.0)
    return np.concatenate([axes / np.maximum(sizes, _TINY**2) * np.sin(halves), np.cos(halves)], -1)


def _ups(turns: Floats) -> Floats:
    """The stage's up, in the axes of joints."""
    return quaternions.to_matrix(turns)[..., 1, :]


@cached_on_owner
def _skins(rig: Rig) -> list[Floats]:
    """The outermost points of each joint's skin, from that joint."""
    points = np.concatenate([part.positions for part in rig.parts])
    owners = np.concatenate([part.owners for part in rig.parts])
    ways = sphere_directions(_SKIN_POINTS)
    skins = (points[owners == joint] - rest for joint, rest in enumerate(rig.skeleton.rest))
    return [own[np.unique((own @ ways.T).argmax(0))] if len(own) else own for own in skins]
