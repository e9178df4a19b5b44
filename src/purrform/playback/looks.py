"""Turn a take's looks into tracks of a target and a weight, which the solver aims the head by."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.curves import lengths
from purrform.geometry.filters import SUPPORT, ease, smooth
from purrform.layers.sampling import Track
from purrform.layers.tool import COLUMN
from purrform.playback.mixer import PlacedTrack
from purrform.stage.stage import Stage
from purrform.take.paths import Look, Target
from purrform.take.timeline import Timeline

# These are time units.
_STEP = 1 / 8  # between samples
_EASE = 2.6  # over which the head turns to a target, and back
_LAG = 0.25  # of blur on a target that moves, which the head cannot follow exactly
_GIVING_UP = 1.0  # of blur on giving up a target that has been passed
_OUT_OF_SIGHT = (2.0, 2.6)  # radians from straight ahead, between which that is done
_UNDERFOOT = (0.3, 0.9)  # hip heights from the middle of the trunk, likewise

Along = Callable[[Floats], Floats]  # a point for each of some seconds, in metres


@dataclass(frozen=True)
class TimedLook:
    target: Target
    start: float  # seconds
    end: float


def timed_looks(looks: Sequence[Look], timeline: Timeline) -> tuple[list[TimedLook], list[str]]:
    """The looks that can be played, and notes on the others."""
    found, notes = [], []
    for look in looks:
        timed = TimedLook(look.target, timeline.time_of(look.start), timeline.time_of(look.end))
        if point_of(look.target, timeline.stage) is None:
            name = look.target if isinstance(look.target, str) else f"block {look.target}"
            notes.append(f"The look at {timed.start:.1f} s does nothing: the stage has no {name}.")
        elif timed.end <= timed.start:
            notes.append(f"The look at {timed.start:.1f} s does nothing: it ends as it starts.")
        else:
            found.append(timed)
    return found, notes


def point_of(target: Target, stage: Stage) -> Floats | None:
    """Where a target is at rest, in metres; None if the stage lacks it."""
    if isinstance(target, tuple):
        return np.array(target, float)
    if isinstance(target, str):
        if stage.post is None:
            return None
        middle = np.add(stage.post.foot(stage), (0.0, stage.post.height / 2, 0.0))
        return stage.post.perch(stage) if target == "bird" else middle
    return stage.blocks[target].corners().mean(axis=0) if target < len(stage.blocks) else None


def look_tracks(
    looks: Sequence[TimedLook],
    timeline: Timeline,
    track: Callable[[Floats], tuple[Floats, Floats]],
    bird: Along | None,
) -> tuple[list[PlacedTrack], list[str]]:
    """Tracks for the solver, and notes. With no `bird`, that is taken to hang still."""
    body, tracks, seen = timeline.body, [], dict.fromkeys(looks, 0.0)
    step, ease_time = _STEP * body.time_scale, _EASE * body.time_scale
    margin = math.ceil(SUPPORT * _GIVING_UP / _STEP)
    for number, (look, start, end) in enumerate(_in_turn(looks)):
        # One that is under way as the take opens needs no easing in.
        start = start if start > 0 or timeline.segments[0].start == 0 else -ease_time
        times = start + step * np.arange(-margin, (end + ease_time - start) / step + 3 + margin)
        points = np.tile(np.asarray(point_of(look.target, timeline.stage)), (len(times), 1))
        if look.target == "bird" and bird:
            points = smooth(bird(times), _LAG / _STEP)
        centres, headings = track(times)
        ways = (points - centres)[:, ::2] / body.size
        aside = np.abs((np.arctan2(*ways.T) - headings + math.pi) % math.tau - math.pi)
        in_sight = ease(aside, *_OUT_OF_SIGHT[::-1]) * ease(lengths(ways), *_UNDERFOOT)
        weight = smooth(in_sight, _GIVING_UP / _STEP)
        weight *= ease(times, start, start + ease_time) - ease(times, end, end + ease_time)
        seen[look] = max(
            seen[look], float(in_sight[(times >= start) & (times <= end + step)].max())
        )
        slot = COLUMN.looks[number % 2]
        values = np.column_stack([weight, weight[:, None] * points / body.size])
        own = Track(np.array([slot.weight, *slot.target.values]), values[margin - 1 : -margin], 0)
        tracks.append(PlacedTrack(own, start - step, step))
    unseen = [look for look, share in seen.items() if share < 0.5]
    return tracks, [
        f"The look at {look.start:.1f} s does nothing: its target is behind the animal or under "
        "it, or a later look has the head."
        for look in unseen
    ]


def _in_turn(looks: Sequence[TimedLook]) -> list[tuple[TimedLook, float, float]]:
    """The span or spans in which each look has the head. Of several, the last to start has it."""
    waiting = sorted(looks, key=lambda look: look.start)[::-1]
    begun: list[TimedLook] = []
    turns: list[tuple[TimedLook, float, float]] = []
    for start, end in pairwise(sorted({time for look in looks for time in (look.start, look.end)})):
        while waiting and waiting[-1].start <= start:
            begun.append(waiting.pop())
        while begun and begun[-1].end <= start:
            begun.pop()
        if begun and turns and turns[-1][0] is begun[-1]:
            turns[-1] = (*turns[-1][:2], end)
        elif begun:
            turns.append((begun[-1], start, end))
    return turns
