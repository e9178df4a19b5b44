"""Find the samples that a tracker made up while it had lost the wand.

They show as a leap away and a leap back, each far faster than the wand moves around them. At the
ends of a recording there is only one leap.
"""

import numpy as np

from purrform.geometry.arrays import Bools, Floats, Ints

_FEWEST = 10  # samples; fewer are waypoints
_DENSE, _SPARSE = 0.25, 0.5  # seconds between samples: a tracker's at most, and a slow one's
_LEAP, _SLOW_LEAP = 2.0, 15.0  # metres a second that a leap exceeds, for each of those
_AROUND = 6  # steps on each side that show how fast the wand really moves
_WILD_SAMPLES, _WILD_SECONDS = 8, 0.11  # the longest run of wild samples, unless it is only one
_END_FACTOR = 10  # how many times as fast and as far as its neighbours a leap at an end is


def find_zeros(times: Floats, points: Floats) -> Bools:
    """Runs of exactly 0, 0, 0 that the wand cannot have travelled to."""
    zero, lost = abs(points).max(1) == 0, np.zeros(len(times), bool)
    if not zero.any() or not _is_tracked(times) or (~zero).sum() < _FEWEST // 2:
        return lost
    steps = _Steps(times, points, usable=~(zero[1:] | zero[:-1]))
    edges = np.diff(zero, prepend=False, append=False).nonzero()[0]
    first, after = edges[::2], edges[1::2]
    opens, closes = first == 0, after == len(times)
    into, out = np.maximum(first - 1, 0), np.minimum(after - 1, len(times) - 2)
    pace = np.maximum(steps.pace(into), steps.pace(out))
    # An exact zero is suspect in itself, but less so at an end: curves often start there.
    factor = np.where(opens | closes, 10, 4)
    leaps = (opens | steps.leap(into, pace, factor)) & (closes | steps.leap(out, pace, factor))
    across = np.linalg.norm(points[out + 1] - points[into], axis=1) / (times[out + 1] - times[into])
    detour = opens | closes | (2 * across < np.minimum(steps.speeds[into], steps.speeds[out]))
    # A signal that rests at the origin and steps between still values was made so on purpose.
    stepped = (pace == 0) & (zero[0] | zero[-1])
    lost[zero] = np.repeat(leaps & detour & ~stepped, after - first)
    return lost


def find_spikes(times: Floats, points: Floats) -> Bools:
    """Brief runs far from the samples before and after them, which are close to each other."""
    wild = np.zeros(len(times), bool)
    if not _is_tracked(times):
        return wild
    steps = _Steps(times, points, usable=np.ones(len(times) - 1, bool))
    # A pen that is lifted to dot an i leaps too, but it takes longer than usual to do so.
    prompt = np.diff(times) < 3 * steps.interval
    suspects = np.flatnonzero(prompt & steps.leap(np.arange(len(prompt)), np.zeros(1), 10))
    leaps = suspects[steps.leap(suspects, steps.pace(suspects), 8)]
    for count in range(1, _WILD_SAMPLES + 1):
        into = leaps[np.isin(leaps + count, leaps)]
        into = into[~wild[into] & ~wild[into + count + 1]]  # not the gap between spikes
        into = into[~(wild[into + 1] & wild[into + count])]  # or two spikes, already found
        out = into + count
        apart = np.linalg.norm(points[out + 1] - points[into], axis=1)
        brief = times[out] - times[into + 1] + steps.interval <= _WILD_SECONDS
        back = 4 * apart < np.minimum(steps.lengths[into], steps.lengths[out])
        free = -1
        for step in into[back & (brief | (count == 1))].tolist():
            if step >= free:
                wild[step + 1 : step + count + 1], free = True, step + count + 1
    return wild


def find_wild_ends(times: Floats, points: Floats) -> Bools:
    """Brief runs at the start or the end, which the rest of the curve is a leap away from."""
    wild = np.zeros(len(times), bool)
    if len(times) > _FEWEST // 2:
        wild[: _wild_start(times, points)] = True
        wild[len(times) - _wild_start(-times[::-1], points[::-1]) :] = True
    return wild


def _wild_start(times: Floats, points: Floats) -> int:
    """How many of the first samples are wild."""
    waits, lengths = np.diff(times), np.linalg.norm(np.diff(points, axis=0), axis=1)
    interval = float(np.median(waits))
    speeds = lengths / np.maximum(waits, interval)
    for count in range(min(_WILD_SAMPLES, len(times) // 4), 0, -1):
        step, after = count - 1, slice(count, min(count + _AROUND, len(lengths) - 1))
        # A lifted pen and a far waypoint leap too, but take their time.
        is_prompt = _is_tracked(times) and interval <= _DENSE and waits[step] < 3 * interval
        least = max(_LEAP if is_prompt else _SLOW_LEAP, _END_FACTOR * speeds[after].max())
        brief = count == 1 or times[step] - times[0] + interval <= _WILD_SECONDS
        if brief and speeds[step] > least:
            moves = lengths[count:][lengths[count:] > 0]  # a pen in whole pixels often rests
            if not len(moves) or lengths[step] > _END_FACTOR * np.median(moves):
                return count
    return 0


def _is_tracked(times: Floats) -> bool:
    return len(times) >= _FEWEST and bool(np.median(np.diff(times)) <= _SPARSE)


class _Steps:
    """The moves from each sample to the next. Those that are `usable` show what is ordinary."""

    def __init__(self, times: Floats, points: Floats, usable: Bools) -> None:
        waits = np.diff(times)
        self.interval = float(np.median(waits))
        self.lengths = np.linalg.norm(np.diff(points, axis=0), axis=1)
        self.speeds = self.lengths / np.maximum(waits, self.interval)  # samples come in bursts
        moves = self.lengths[usable & (self.lengths > 0)]
        self._ordinary = float(np.median(moves)) if len(moves) else 0.0
        self._usable = np.flatnonzero(usable)

    def pace(self, steps: Ints) -> Floats:
        """How fast the wand moves near some steps, leaving room for two spikes among them."""
        if not len(self._usable):
            return np.full(len(steps), np.inf)
        near = np.searchsorted(self._usable, steps)[:, None] + np.arange(-_AROUND, _AROUND + 1)
        near = np.pad(self._usable, _AROUND + 1, mode="reflect")[near + _AROUND + 1]
        return np.sort(self.speeds[near], axis=1)[:, -5]

    def leap(self, steps: Ints, pace: Floats, factor: Ints | int) -> Bools:
        least = _LEAP if self.interval <= _DENSE else _SLOW_LEAP
        fast: Bools = self.speeds[steps] > np.maximum(least, factor * pace)
        far: Bools = self.lengths[steps] > factor * self._ordinary
        return far & fast
