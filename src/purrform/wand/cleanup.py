"""Clean raw tracker samples: sort them, drop lost and wild ones, and note what was changed."""

from dataclasses import dataclass, replace

import numpy as np

from purrform.errors import PurrformError, counted
from purrform.geometry import quaternions
from purrform.geometry.arrays import Bools, Floats, Ints
from purrform.wand.recording import MAX_SECONDS, Recording

# Wild samples show as a leap away and a leap back, each far faster than the wand moves around them.
# At the ends of a recording there is only one leap.
_FEWEST = 10  # samples; fewer are waypoints
_DENSE, _SPARSE = 0.25, 0.5  # seconds between samples: a tracker's at most, and a slow one's
_LEAP, _SLOW_LEAP = 2.0, 15.0  # metres a second that a leap exceeds, for each of those
_AROUND = 6  # steps on each side that show how fast the wand really moves
_WILD_SAMPLES, _WILD_SECONDS = 8, 0.11  # the longest run of wild samples, unless it is only one
_END_FACTOR = 10  # how many times as fast and as far as its neighbours a leap at an end is

MAX_METRES = 100_000.0  # from the origin; further out, float32 keys are a centimetre apart
_MIN_SECONDS = 0.01
_TICK = 1e-7  # seconds; times closer than this are the same time
_SLOW_CLOCK = 5.0  # seconds between samples that suggest milliseconds were meant
_UNIT_HINT = "If its times are not in seconds, give their unit in the header, as in time_ms."


@dataclass(frozen=True, eq=False)
class Samples:
    """Raw samples in stage space. They may be out of order, repeated or NaN."""

    name: str  # how messages refer to their source
    noun: str  # and to a place in it: "line" or "point"
    places: Ints
    times: Floats
    positions: Floats
    orientations: Floats | None = None

    def select(self, which: Bools | Ints) -> "Samples":
        turns = None if self.orientations is None else self.orientations[which]
        kept = self.places[which], self.times[which], self.positions[which]
        return Samples(self.name, self.noun, *kept, turns)

    @property
    def track(self) -> Floats:
        """What shows the wand's progress: its positions, or its turning if it stays put."""
        if self.orientations is None or (self.positions != self.positions[0]).any():
            return self.positions
        return abs(np.nan_to_num(self.orientations))  # q and -q are the same turn

    def place(self, index: int | np.integer) -> str:
        return f"{self.noun} {self.places[index]}"

    def tally(self, which: Bools) -> str:
        """Count some samples in words, such as "3 samples (the first at line 7)"."""
        count = int(which.sum())
        first = f"{'the first ' * (count > 1)}at {self.place(which.argmax())}"
        return f"{counted(count, 'sample')} ({first})"


def mend(samples: Samples, notes: tuple[str, ...] = ()) -> Recording:
    """Order and clean the samples, adding a note for each kind of thing that was mended."""
    said = list(notes)
    with np.errstate(over="ignore", invalid="ignore"):  # absurd values are refused, not warned of
        for step in (_drop_missing, _drop_stray_times, _sort, _settle_repeats, _drop_lost):
            samples = step(samples, said)
        _check_reach(samples)
        _check_duration(samples, said)
    _note_dropouts(samples, said)
    times = samples.times - samples.times[0]
    return Recording(times, samples.positions, _orientations(samples, said), tuple(said))


def _drop_missing(samples: Samples, notes: list[str]) -> Samples:
    missing = ~(np.isfinite(samples.times) & np.isfinite(samples.positions).all(1))
    if (usable := int((~missing).sum())) < 2:
        raise PurrformError(
            f"{samples.name} has {'only one' if usable else 'no'} point with a time and a "
            "position. A curve needs two or more."
        )
    if missing.any():
        notes.append(f"Bridged {samples.tally(missing)} with a missing value.")
        samples = samples.select(~missing)
    return samples


def _drop_stray_times(samples: Samples, notes: list[str]) -> Samples:
    """Drop samples whose time is far out of order. Sorting one would put a spike in the path."""
    times = samples.times
    before, after = np.r_[-np.inf, times[:-1]], np.r_[times[1:], np.inf]
    slack = 5 * np.median(abs(np.diff(times)))
    stray = (before <= after) & ((times < before - slack) | (times > after + slack))
    if not (slack > 0 and 0 < stray.sum() <= 0.2 * len(times)):
        return samples
    notes.append(f"Bridged {samples.tally(stray)} with a timestamp far out of order.")
    return samples.select(~stray)


def _sort(samples: Samples, notes: list[str]) -> Samples:
    early = np.diff(samples.times, prepend=-np.inf) < 0
    if not early.any():
        return samples
    ordered = samples.select(np.argsort(samples.times, kind="stable"))
    if _length(ordered.track) > 3 * _length(samples.track):  # two paths, interleaved
        raise PurrformError(
            f"{samples.name}, {samples.place(np.diff(samples.times).argmin() + 1)}: time starts "
            "again here, as if a second recording followed. Keep one recording in each file."
        )
    notes.append(f"Sorted {samples.tally(early)} whose timestamp was out of order.")
    return ordered


def _length(points: Floats) -> float:
    return float(np.linalg.norm(np.diff(points, axis=0), axis=1).sum())


def _settle_repeats(samples: Samples, notes: list[str]) -> Samples:
    repeat = np.diff(samples.times, prepend=-np.inf) < _TICK
    if repeat[1:].all():
        raise PurrformError(
            f"{samples.name}: every point has the same time. If a spreadsheet rounded the "
            "timestamps, save them again with all their digits."
        )
    if not repeat.any():
        return samples
    kept = samples.select(~repeat)
    moved = np.r_[False, np.diff(samples.track, axis=0).any(1)]
    smooth = _length(samples.track) < 3 * _length(kept.track)
    if (repeat & moved).mean() < 0.25 or not smooth:
        notes.append(f"Dropped {samples.tally(repeat)} with a repeated timestamp.")
        return kept
    # The clock ticks more slowly than the samples come, so they share out each tick.
    notes.append(f"Spread out {samples.tally(repeat)} with a repeated timestamp.")
    starts = np.flatnonzero(np.r_[~repeat, True])
    last_step = (kept.times[-1] - kept.times[0]) / starts[-2]
    ticks = np.r_[kept.times, kept.times[-1] + last_step * (starts[-1] - starts[-2])]
    times = np.interp(np.arange(len(repeat)), starts, ticks - ticks[0])
    return replace(samples, times=times)


def _drop_lost(samples: Samples, notes: list[str]) -> Samples:
    for find, note in (
        (_find_zeros, "Bridged {} where the tracker lost the wand and reported 0, 0, 0."),
        (_find_spikes, "Bridged {} where the tracker gave a wild position."),
        (_find_wild_ends, "Left out {} where the tracker gave a wild position, at an end."),
    ):
        if (lost := find(samples.times, samples.positions)).any():
            notes.append(note.format(samples.tally(lost)))
            samples = samples.select(~lost)
    return samples


def _find_zeros(times: Floats, points: Floats) -> Bools:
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


def _find_spikes(times: Floats, points: Floats) -> Bools:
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


def _find_wild_ends(times: Floats, points: Floats) -> Bools:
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


def _check_reach(samples: Samples) -> None:
    far = abs(samples.positions).max(1)
    if far.max() > MAX_METRES:
        raise PurrformError(
            f"{samples.name}, {samples.place(far.argmax())}: this point is {far.max():.3g} m from "
            f"the origin, over the limit of {MAX_METRES / 1000:g} km. Check its unit and the "
            "scale, or move the curve nearer."
        )


def _check_duration(samples: Samples, notes: list[str]) -> None:
    steps, duration = np.diff(samples.times), samples.times[-1] - samples.times[0]
    if not duration <= MAX_SECONDS + _TICK:
        remedy = f"Split it. {_UNIT_HINT}"
        if len(steps) > 2 and duration - steps.max() <= min(MAX_SECONDS, steps.max()):
            remedy = f"Check the jump in time at {samples.place(steps.argmax() + 1)}."
        raise PurrformError(
            f"{samples.name} lasts {duration:,.6g} s, over the limit of one hour. {remedy}"
        )
    if duration < _MIN_SECONDS:
        raise PurrformError(f"{samples.name} lasts only {duration:.2g} s. {_UNIT_HINT}")
    if len(steps) > 10 and np.median(steps) >= _SLOW_CLOCK:
        notes.append(f"The curve's samples are {np.median(steps):.3g} s apart. {_UNIT_HINT}")


def _note_dropouts(samples: Samples, notes: list[str]) -> None:
    """A dropout is a wait far longer than usual, after which the wand is somewhere else.

    A resting pen also sends nothing, but it carries on from where it was.
    """
    waits = np.diff(samples.times)
    moves = np.linalg.norm(np.diff(samples.positions, axis=0), axis=1)
    long = waits > max(0.25, 3.5 * float(np.median(waits)))
    lost = np.flatnonzero(long & (moves > 2 * np.percentile(moves[~long], 75)))
    if len(lost):
        worst = lost[waits[lost].argmax()]
        notes.append(
            f"Bridged {counted(len(lost), 'dropout')} with a straight line: "
            f"{'the longest' if len(lost) > 1 else 'it'} lasts {waits[worst]:.1f} s, "
            f"from {samples.times[worst] - samples.times[0]:.1f} s into the recording "
            f"({samples.place(worst)})."
        )


def _orientations(samples: Samples, notes: list[str]) -> Floats | None:
    if samples.orientations is None:
        return None
    norms = np.hypot.reduce(samples.orientations, axis=1)
    sound = (norms > 0.5) & (norms < 2)
    if not sound.any():
        return None
    if not sound.all():
        notes.append(f"Held the last orientation over {samples.tally(~sound)} without one.")
    held = np.maximum.accumulate(np.where(sound, np.arange(len(sound)), sound.argmax()))
    return quaternions.unroll(samples.orientations[held] / norms[held, None])
