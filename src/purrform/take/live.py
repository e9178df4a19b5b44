"""Single frames for an editor: under a clip that is still being recorded, or past the take's end."""

import math
from bisect import bisect_right
from dataclasses import replace

import numpy as np

from purrform.errors import require_within
from purrform.layers.clips import LONGEST, Layer
from purrform.locomotion.chunks import CHUNK
from purrform.locomotion.solver.kernel import solve
from purrform.rig.skeleton import Motion
from purrform.take import acting
from purrform.take.plan import Plan
from purrform.take.travel import Travel, travel

_AHEAD = 4.0  # seconds


def pose_live(
    planned: Plan, layer: Layer | None, seconds: float, into: float | None = None
) -> Motion:
    """One frame of a plan with one more layer, whose clip may still be growing.

    The work does not depend on the clip's length, and the frame is the one that the finished
    take will have. Past the plan's end, the animal stands on. With `into`, the clip is that many
    seconds in at this instant, wherever it is placed.
    """
    require_within("A time in the take, in seconds,", seconds, 0, max(LONGEST, planned.duration))
    build, timeline = planned._build, planned._travel.timeline
    playing = acting.timed_clips([layer] if layer else [], planned.rig, timeline)
    place = playing[0].start if playing else 0.0
    moving = _lasting(planned, max(seconds, place))
    if into is None:
        live = acting.mix(playing, moving.goals_at, seconds)
    else:
        moved = [replace(timed, start=seconds - into) for timed in playing]
        live = acting.mix(moved, lambda _: moving.goals_at(place), seconds)
    shot, times = bisect_right(planned.cuts, seconds), np.array([seconds])
    script = planned._scripts[shot]._replace(
        goals=moving.parts[shot].goals, room=moving.rooms[shot], live=live
    )
    return Motion(planned.rig.skeleton, times, *solve(build.tables, script, times, build.size))


def warm(planned: Plan, seconds: float) -> None:
    """Do now what `pose_live` would have to do for the frames around a time, and soon after it."""
    _ = _lasting(planned, seconds + _AHEAD).rooms


def _lasting(planned: Plan, seconds: float) -> Travel:
    if seconds <= planned.duration:
        return planned._travel
    timeline = planned._travel.timeline
    beats = (seconds - timeline.shots[-1].end) / timeline.build.beat
    return travel(timeline, math.ceil(beats / CHUNK) * round(CHUNK))
