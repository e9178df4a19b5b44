"""The animations of an animal's donor that are no gaits, as actions with plain names."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from purrform.body.clip_gaits import gait_clips
from purrform.errors import PurrformError, listed, unused_name
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import lengths
from purrform.geometry.filters import ease, smooth_pinned
from purrform.geometry.quaternions import IDENTITY
from purrform.locomotion.trajectory.requests import PAUSING
from purrform.rig.bone_names import words_in
from purrform.rig.model import Rig
from purrform.rig.retarget import pose_edits as edits
from purrform.rig.retarget.model_clips import animation_names, model_clip
from purrform.rig.retarget.other_animal import retargeted
from purrform.rig.skeleton import Motion
from purrform.runtime.cache import cached_on_owner

LONGEST_NAME = 60  # characters
_REST = re.compile(r"(^|-)((rest|bind|t|a|ref|base|default)-?pose|static|bind)($|-)|^rest$")
_RESERVED = (PAUSING, "stand")
_LISTED = 40  # names in a note

# Lengths are hip heights.
_STILL = 0.003  # that a joint moves, or a quaternion changes, in a clip that only holds a pose
_NEAR_REST = 0.15  # from their rest, for the joints of a rest pose
_SEAM = 0.35  # between the first pose and the last of a clip that can repeat, at most
_MOST_TRAVEL = 1.5  # from which a clip is played on the spot instead
_LEVEL = 0.05  # between the heights of four soles that stand on one floor
_UPRIGHT = 0.6  # from those soles up to the lowest top of a leg
_OFF_FLOOR = 0.03  # by which that floor may differ from the model's own, and be left so
_LOW = (0.2, 0.55)  # how far the trunk has come down, from a crouch to lying
# Time units of a blend: for two steps, for each hip height that the head goes, and for getting up.
_STEPS, _PER_HEAD, _RISING = 2.4, 1.6, 4.0
_FURTHEST_HEAD = 1.2
_MENDING = 0.2  # seconds over which a repeat gives up the pose in which the last one ended


@dataclass(frozen=True, eq=False)
class ModelAction:
    """One clip, for one animal. Times are seconds."""

    rig: Rig
    donor: Rig
    original: Motion  # of the donor, on a floor at y = 0

    @property
    def length(self) -> float:
        return float(self.original.times[-1])

    @cached_property
    def motion(self) -> Motion:
        return retargeted(self.donor, self.original, self.rig)

    @cached_property
    def loops(self) -> bool:
        """Whether it ends about where it began."""
        places = self.original.world()[0] / self.donor.hip_height
        seam, furthest = lengths(places[-1] - places[0]).max(), lengths(places - places[0]).max()
        return bool(seam < min(_SEAM, max(furthest / 2, _NEAR_REST)))

    def played(self, motion: Motion, seconds: Floats) -> Motion:
        """Poses of `motion`, or of an edit of it, which repeats or else holds its last."""
        if not self.loops:
            return edits.sampled(motion, seconds)
        rounds = np.ceil(seconds / self.length - 1e-9).clip(1) - 1
        into = seconds - rounds * self.length
        poses = edits.sampled(motion, into)
        seam = (rounds > 0) * ease(into, min(_MENDING, self.length / 2), 0.0)
        if not seam.any():
            return poses
        first, last = (edits.frames_of(motion, np.array([frame])) for frame in (0, -1))
        return edits.mixed(poses, edits.moved_as(poses, first, last), seam[:, None])

    def lowness(self, seconds: float) -> float:
        """From 0 if the animal is on its feet at some time of the action, to 1 if it is lying."""
        tops = [leg.upper for leg in self.donor.anatomy.legs]
        return float(ease(-self._moves(seconds)[tops, 1].mean(), *_LOW))

    def blend(self, seconds: float) -> float:
        """How long it takes to go between standing and its pose at some time of the action."""
        head = min(float(lengths(self._moves(seconds)[self.donor.anatomy.head])), _FURTHEST_HEAD)
        units = _STEPS + _PER_HEAD * head + _RISING * self.lowness(seconds)
        return units * self.rig.time_scale

    def _moves(self, seconds: float) -> Floats:
        """Of each joint from its rest, in hip heights."""
        places = self.played(self.original, np.array([seconds])).world()[0][0]
        return np.asarray((places - self.donor.skeleton.rest) / self.donor.hip_height)


@cached_on_owner
def model_actions(rig: Rig) -> dict[str, ModelAction]:
    """By name, in the model's order. An animal with no donor has none."""
    if (donor := rig.donor) is None:
        return {}
    return {name: ModelAction(rig, donor, clip) for name, clip in _clips(donor).items()}


def action_notes(rig: Rig) -> tuple[str, ...]:
    """Says which actions the donor gives."""
    if (donor := rig.donor) is None:
        return ()
    if not (names := list(model_actions(rig))):
        return (f"None of the clips in {donor.source.name} is an action.",)
    return (f"The actions from {donor.source.name} are {listed(names, _LISTED)}.",)


def plain_names(titles: tuple[str, ...]) -> list[str]:
    """Lower-case words joined by hyphens, less a first word that all share, as in Rat_Attack."""
    split = [words_in(title) for title in titles]
    if len(split) > 2 and all(w[:1] == split[0][:1] and len("".join(w[1:2])) > 2 for w in split):
        split = [words[1:] for words in split]
    names: dict[str, None] = {}
    for words in split:
        name = "-".join(words)[: LONGEST_NAME - 10].rstrip("-") or "clip"
        names[unused_name(name + "-clip" * (name in _RESERVED), names, "-")] = None
    return list(names)


@cached_on_owner
def _clips(donor: Rig) -> dict[str, Motion]:
    found, gaits = {}, gait_clips(donor)
    for index, name in enumerate(plain_names(animation_names(donor))):
        with suppress(PurrformError):  # a damaged clip is no reason to do without the others
            if index not in gaits and not _is_blank(donor, clip := model_clip(donor, index), name):
                found[name] = _on_the_spot(donor, clip)
    return found


def _is_blank(donor: Rig, clip: Motion, name: str) -> bool:
    """Whether a clip takes no time, or only shows the pose that the model was made in."""
    places = clip.world()[0] / donor.hip_height
    if max(np.ptp(places, axis=0).max(), np.ptp(clip.rotations, axis=0).max()) > _STILL:
        return False
    away = lengths(places[0] - donor.skeleton.rest / donor.hip_height).max()
    return bool(clip.times[-1] <= 0 or away < _NEAR_REST or _REST.search(name))


def _on_the_spot(donor: Rig, clip: Motion) -> Motion:
    """A clip with its paws on the floor and under the animal, and with no long travel."""
    (places, turns), size = clip.world(), donor.hip_height
    tops, paws = [leg.upper for leg in donor.anatomy.legs], edits.paw_joints(donor)
    shifts, trunk = np.zeros((len(places), 3)), places[:, tops].mean(1)
    if lengths((trunk[-1] - trunk[0])[::2]) > _MOST_TRAVEL * size:
        shifts[:, ::2] = (trunk[0] - smooth_pinned(trunk, len(trunk) / 10))[:, ::2]
    end = -1 if trunk[-1, 1] > trunk[0, 1] + _LOW[0] * size else 0  # the one at which it stands
    shifts[:, ::2] += ((donor.skeleton.rest - places[end])[paws].mean(0) - shifts[end])[::2]

    soles = edits.sole_heights(donor, places, turns) / size
    stands = np.ptp(soles, axis=1) < _LEVEL
    stands &= places[:, tops, 1].min(1) / size - soles.max(1) > _UPRIGHT
    if stands.any() and abs(floor := soles[stands].mean(1).min()) > _OFF_FLOOR:
        shifts[:, 1] = -floor * size * (floor < 0 or stands.all())
    return edits.carried(clip, IDENTITY, shifts)
