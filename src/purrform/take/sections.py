"""Cut a course at its halts, into sections that are each travelled forwards or backwards."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.curves import arc_length, lengths, resample
from purrform.locomotion.trajectory.path_filter import TURN_TIME
from purrform.take.courses import Course, Stroke, chunk_starts, pauses_of

_SHORTEST = 0.5  # hip heights of a section that a change of direction cuts off
_NEAR_CUSP = 1.5  # hip heights within which a change of direction moves to where the curve reverses
_REVERSING = -0.5  # the cosine of the least turn that counts as that
_CORNER, _TURNING = 1.5, 0.7  # hip heights either side of a pause; the cosine of a turn there
_RESET_GAP = 12.0  # time units that a phase reset keeps from a cut

Span = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Section:
    times: Floats
    points: Floats  # (samples, 2)
    phase_resets: Floats  # when each chunk starts, and the last one ends
    backwards: bool


def sections(course: Course) -> list[Section]:
    runs: list[list[Stroke]] = []
    for stroke in course.strokes.values():
        if stroke.after_halt or not runs:
            runs.append([])
        runs[-1].append(stroke)
    found: list[Section] = []
    for strokes in runs:
        times, points = [each.times for each in strokes], [each.points for each in strokes]
        resets = [each.of(chunk_starts(each.path, course.body)) for each in strokes]
        if found:  # the link starts where the animal stands
            times.insert(0, found[-1].times[-1:] + 2 * TURN_TIME)
            points.insert(0, found[-1].points[-1:])
            resets[0][0] = times[0][0]
        ends = np.concatenate([*resets, times[-1][-1:]])
        whole = Section(np.concatenate(times), np.concatenate(points), ends, backwards=False)
        backing = _backing(course, strokes)
        for piece in _cut(whole, _corners(course, strokes, whole)):
            own = [(a, b) for a, b in backing if a < piece.times[-1] and piece.times[0] < b]
            found += _by_direction(piece, own)
    return found


def _corners(course: Course, strokes: Sequence[Stroke], whole: Section) -> list[float]:
    """The end of each pause at which the curve turns. The animal stands as it came, then turns."""
    ends = [each.of(pauses_of(each.path.recording, course.body.size)[:, 1]) for each in strokes]
    if not len(times := np.concatenate(ends)):
        return []
    along = arc_length(whole.points)
    reached = np.interp(times, whole.times, along)
    before, at, after = resample(reached + _CORNER * np.c_[[-1, 0, 1]], along, whole.points)
    coming, going = at - before, after - at
    turns = (coming * going).sum(axis=1) < _TURNING * lengths(coming) * lengths(going)
    return list(times[turns & (np.minimum(lengths(coming), lengths(going)) > _SHORTEST)].tolist())


def _backing(course: Course, strokes: Sequence[Stroke]) -> list[Span]:
    """When a gait that goes backwards is forced, and no later one overrules it."""
    spans: list[Span] = []
    for stroke in strokes:
        for forced in stroke.path.gaits:
            start, end = stroke.of(np.array([forced.start, forced.end])).tolist()
            pieces = (each for a, b in spans for each in ((a, min(b, start)), (max(a, end), b)))
            spans = [(a, b) for a, b in pieces if a < b]
            if course.body.species.gaits[forced.gait].backwards and start < end:
                spans.append((start, end))
    return sorted(spans)


def _by_direction(whole: Section, backing: Sequence[Span]) -> list[Section]:
    if not backing:
        return [whole]
    times, along = whole.times, arc_length(whole.points)
    cuts, backwards = list[float](), False
    for time in (_at_cusp(whole, along, time) for span in backing for time in span):
        distance = float(np.interp(time, times, along))
        if along[-1] - distance < _SHORTEST and (cuts or backwards or distance >= _SHORTEST):
            break
        if distance - (np.interp(cuts[-1], times, along) if cuts else 0.0) >= _SHORTEST:
            cuts.append(time)
        elif cuts:  # what lies between is too short to turn round for
            cuts.pop()
        else:
            backwards = not backwards
    pieces = enumerate(_cut(whole, cuts))
    return [replace(piece, backwards=backwards != bool(number % 2)) for number, piece in pieces]


def _cut(whole: Section, cuts: Sequence[float]) -> Iterator[Section]:
    if not cuts:
        yield whole
        return
    times = whole.times
    for number, (start, end) in enumerate(pairwise([times[0], *cuts, times[-1]])):
        first, resets = start + 2 * TURN_TIME * (number > 0), whole.phase_resets
        low, high = times.searchsorted([first + 1e-9, end - 1e-9])
        own, seen = np.concatenate([[first], times[low:high], [end]]), slice(low - 1, high + 2)
        inner = resets[(resets > first + _RESET_GAP) & (resets < end - _RESET_GAP)]
        ends = np.concatenate([[first], inner, [end]])
        yield Section(own, resample(own, times[seen], whole.points[seen]), ends, backwards=False)


def _at_cusp(whole: Section, along: Floats, time: float) -> float:
    """The time at which the curve reverses, if it does so nearby; or else the one given."""
    distances = np.interp(time, whole.times, along) + np.linspace(-_NEAR_CUSP, _NEAR_CUSP, 61)
    near = resample(distances, along, whole.points)
    coming, going = near[10] - near[0], near[-1] - near[-11]
    if coming @ going >= _REVERSING * lengths(coming) * lengths(going):
        return time
    return float(np.interp(distances[(near @ (coming - going)).argmax()], along, whole.times))
