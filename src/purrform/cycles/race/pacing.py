"""Fit a day into seconds: how fast each minute passes, and what there is time to show."""

from collections.abc import Sequence

import numpy as np

from purrform.cycles.race.activity import (
    ACTIVITIES,
    RESTING,
    RUNNING,
    SLEEPING,
    TIRED,
    WALKING,
    Activity,
    spells,
)
from purrform.cycles.race.days import MINUTES
from purrform.geometry.arrays import Floats

HOLD = 0.8  # seconds; an activity that is shown at all lasts this long
_INTEREST = {SLEEPING: 0.3, RESTING: 0.7, TIRED: 1.6, WALKING: 1.6, RUNNING: 2.4}
_WORTH = {SLEEPING: 1.0, RESTING: 1.0, TIRED: 3.0, WALKING: 4.0, RUNNING: 12.0}  # of being seen


def clock_minutes(days: Sequence[Sequence[Activity]], frames: int) -> Floats:
    """The minute at which each frame starts, and the last ends. Lively ones pass slowly."""
    interest = np.max([[_INTEREST[activity] for activity in day] for day in days], axis=0)
    window = np.hanning(41)
    eased = np.convolve(np.pad(interest, 20, "edge"), window, "valid")
    elapsed = np.append(0, eased.cumsum())
    return np.interp(np.linspace(0, elapsed[-1], frames + 1), elapsed, np.arange(MINUTES + 1))


def shown(day: Sequence[Activity], minutes: Floats, hold: int) -> list[Activity]:
    """For each frame: the spells of `hold` frames or more that best agree with the day."""
    count = len(minutes) - 1
    hold = min(hold, count)
    gains = np.zeros((count + 1, len(ACTIVITIES)))  # for showing each one, summed up to a frame
    for index, activity in enumerate(ACTIVITIES):
        so_far = np.append(0, np.cumsum([each is activity for each in day]))
        share = np.diff(np.interp(minutes, np.arange(MINUTES + 1), so_far)) / np.diff(minutes)
        gains[1:, index] = np.cumsum(_WORTH[activity] * share - 1e-3 * (activity is not RESTING))
    # best[n] is the most that n frames can gain. `opening` is the best place to start each spell.
    best, choices = np.full(count + 1, -np.inf), [(0, 0)] * (count + 1)
    best[0] = 0
    lead, opening = np.full(len(ACTIVITIES), -np.inf), np.zeros(len(ACTIVITIES), int)
    for end in range(hold, count + 1):
        offer = best[end - hold] - gains[end - hold]
        opening[offer > lead] = end - hold
        lead = np.maximum(lead, offer)
        index = int((lead + gains[end]).argmax())
        best[end], choices[end] = lead[index] + gains[end, index], (int(opening[index]), index)
    frames: list[Activity] = []
    while count:
        start, index = choices[count]
        frames += [ACTIVITIES[index]] * (count - start)
        count = start
    return frames[::-1]


def strides(steps: Floats, frames: Sequence[Activity], slack: float) -> Floats:
    """How far along an avatar is in each frame, given its true steps.

    It stands still through a rest of fewer than `slack` steps, and makes them up on the move.
    """
    last = len(steps) - 1
    knots = {0: 0.0, last: float(steps[-1])}
    for moving, start, end in spells([frame in (WALKING, RUNNING) for frame in frames]):
        first, final = float(steps[start]), float(steps[end - 1])
        if moving:
            continue
        if final - first > slack or (start, end) == (0, last + 1):
            knots |= dict(enumerate(steps[start:end].tolist(), start))
        else:
            level = 0.0 if start == 0 else final if end > last else (first + final) / 2
            knots[start] = knots[end - 1] = level
    places = sorted(knots)
    even = np.interp(np.arange(len(steps)), places, [knots[place] for place in places])
    # Between rests, keep most of the true changes of pace.
    true_even = np.interp(np.arange(len(steps)), places, steps[places])
    resting = np.array([frame not in (WALKING, RUNNING) for frame in frames])
    paced = even + np.where(resting, 0, 0.8 * (steps - true_even))
    ceiling = np.minimum.accumulate(np.where(resting, even, steps[-1])[::-1])[::-1]
    return np.asarray(np.maximum.accumulate(np.clip(paced, 0, ceiling)))
