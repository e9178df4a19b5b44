"""Single frames for an editor: under a clip that is being recorded, or past the take's end."""

from dataclasses import replace

import numpy as np

from purrform.errors import require_within
from purrform.layers.clips import LONGEST, Layer
from purrform.rig.skeleton import Motion
from purrform.take import acting
from purrform.take.plan import Plan

_BEHIND, _AHEAD = 0.5, 4.0  # seconds


def pose_live(
    planned: Plan, layer: Layer | None, seconds: float, into: float | None = None
) -> Motion:
    """One frame of a plan with one more layer, whose clip may still be growing.

    The work does not depend on the clip's length, and the frame is the one that the finished
    take will have. Past the plan's end, the animal stands on. With `into`, the clip is that many
    seconds in at this instant, wherever it is placed.
    """
    require_within("A time in the take, in seconds,", seconds, 0, max(LONGEST, planned.duration))
    evaluator, times = planned._evaluator, np.array([seconds], float)
    if layer is None:
        return evaluator.pose(times)
    playing = acting.timed_clips([layer], planned.rig, evaluator.timeline)
    if into is not None:
        playing = [replace(timed, start=seconds - into) for timed in playing]
    return evaluator.pose(times, acting.instant(playing, evaluator.goals_at, seconds))


def warm(planned: Plan, seconds: float) -> None:
    """Do now what `pose_live` would have to do for the frames around a time, and soon after it."""
    now = min(max(seconds, 0.0), max(LONGEST, planned.duration))
    planned._evaluator.prepare(max(now - _BEHIND, 0.0), now + _AHEAD)
