"""Single frames for an editor: under a clip that is being recorded, and with the bird."""

import math
from dataclasses import replace

import numpy as np

from purrform.errors import require_within
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import lengths
from purrform.layers.clips import LONGEST, Layer
from purrform.playback import mixer
from purrform.playback.bird import Colliders
from purrform.playback.plan import Plan, internals
from purrform.rig.skeleton import Motion
from purrform.stage.bird import Bird
from purrform.stage.bird_physics import RATE, BirdState

_BEHIND, _AHEAD = 0.5, 4.0  # seconds around a frame that are planned in advance
_LONGEST_GAP = 0.5  # seconds between two frames, beyond which the animal is not swept between them


def pose_live(
    planned: Plan, layer: Layer | None, seconds: float, into: float | None = None
) -> Motion:
    """One frame of a plan with one more layer, whose clip may still be growing.

    The work does not depend on the clip's length, and the frame is the one that the finished
    take will have. Past the plan's end, the animal stands on. With `into`, the clip is that many
    seconds in at this instant, wherever it is placed.
    """
    require_within("A time in the take, in seconds,", seconds, 0, max(LONGEST, planned.duration))
    (_, evaluator), times = internals(planned), np.array([seconds], float)
    if layer is None:
        return evaluator.pose(times)
    playing = mixer.timed_clips([layer], planned.rig, evaluator.timeline)
    if into is not None:
        playing = [replace(timed, start=seconds - into) for timed in playing]
    return evaluator.pose(times, mixer.instant(playing, evaluator.goals_at, seconds))


def warm(planned: Plan, seconds: float) -> None:
    """Do now what `pose_live` would have to do for the frames around a time, and soon after it."""
    now = min(max(seconds, 0.0), max(LONGEST, planned.duration))
    _, evaluator = internals(planned)
    evaluator.prepare(max(now - _BEHIND, 0.0), now + _AHEAD)


class LiveBird:
    """Steps on from a state as frames arrive, with the animal moving evenly between them."""

    def __init__(self, bird: Bird, colliders: Colliders, state: Floats) -> None:
        self.bird, self._colliders, self._state = bird, colliders, state
        self._capsules: Floats | None = None
        self._owed = 0.0  # steps

    def follow(self, motion: Motion, seconds: float) -> tuple[Floats, Floats]:
        """The bird's position (1, 3) and rotation (1, 4) at a frame `seconds` after the last."""
        self._owed += min(max(seconds, 0.0), _LONGEST_GAP) * RATE
        steps = math.floor(self._owed)
        if steps:
            self._owed -= steps
            capsules = self._near(motion)
            last = self._capsules
            if last is None or len(last) != len(capsules) or seconds > _LONGEST_GAP:
                last = capsules
            shares = np.arange(steps + 1)[:, None, None] / steps
            self._state = self.bird.advance(self._state, last + shares * (capsules - last))[-1]
            self._capsules = capsules
        state = BirdState(self._state[None])
        return state.position.values, state.rotation

    def _near(self, motion: Motion) -> Floats:
        root = motion.skeleton.rest[0] + motion.shifts[0, 0]
        if lengths((root - self.bird.tip)[::2]) > self.bird.reach + 2 * self._colliders.extent:
            return np.empty((0, 7))
        capsules: Floats = self._colliders.posed(motion)[0]
        return capsules
