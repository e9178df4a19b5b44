"""Join a take's paths into courses, each of which is travelled without a cut."""

import math
from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from functools import cached_property

import numpy as np

from purrform.body.model import BodyModel
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import lengths, turned
from purrform.layers.clips import Place
from purrform.locomotion.chunks import CHUNK
from purrform.locomotion.jump.placement import JumpRequest
from purrform.locomotion.trajectory.requests import ActionRequest, StyleTrack, speed_limits
from purrform.take.paths import Action, Path, jumps_of

_LEAD_IN = 2.0  # hip heights at the end of a path in which the wand is only starting or stopping
_SLOWEST_LINK = 0.25  # the least speed, in the animal's units, from one path to the next
_GLANCE = 1000  # samples looked through at once


@dataclass(frozen=True, eq=False)
class Clock:
    """When each sample of one path comes in a course."""

    path: Path
    times: Floats

    def of(self, seconds: float | Floats) -> Floats:
        """The course's time for some of the recording's."""
        return np.asarray(np.interp(seconds, self.path.recording.times, self.times))


@dataclass(frozen=True, eq=False)
class Course:
    """Paths joined into one curve, in the animal's units: time units and hip heights."""

    clocks: dict[int, Clock]  # by the path's number in the take
    points: Floats  # (samples, 2), x and z
    body: BodyModel

    @cached_property
    def times(self) -> Floats:
        return np.concatenate([clock.times for clock in self.clocks.values()])

    @property
    def phase_resets(self) -> Floats:
        """When each chunk starts, and the last one ends. Each path has its own chunks."""
        starts = [clock.of(chunk_starts(clock.path, self.body)) for clock in self.clocks.values()]
        return np.concatenate([*starts, self.times[-1:]])

    @cached_property
    def jump_requests(self) -> list[JumpRequest]:
        requests, size = [], self.body.size
        for clock in self.clocks.values():
            for jump in jumps_of(clock.path):
                length = jump.length and jump.length / size
                requests.append(JumpRequest(float(clock.of(jump.at)), jump.height / size, length))
        return requests

    @cached_property
    def style_track(self) -> StyleTrack:
        clocks, names = self.clocks.values(), list(self.body.species.gaits)
        spans = tuple(
            (float(clock.of(span.start)), float(clock.of(span.end)), names.index(span.gait))
            for clock in clocks
            for span in clock.path.gaits
        )
        sliders = np.array([astuple(clock.path.style) for clock in clocks], float)
        limits = speed_limits(self.body)
        changes = np.array([clock.times[0] for clock in clocks])
        return StyleTrack(changes, sliders, spans, limits, self.body.limbs.agility)

    def action_requests(self, actions: Sequence[Action]) -> list[ActionRequest]:
        unit = self.body.time_scale
        return [
            ActionRequest(a.name, self.time_of(a.at), a.at.wait / unit, a.duration / unit)
            for a in actions
            if a.at.path in self.clocks
        ]

    def time_of(self, place: Place) -> float:
        """When the wand passed a place, leaving out its wait."""
        return float(self.clocks[place.path].of(place.time))

    def place_at(self, time: float) -> Place:
        begun = [path for path, clock in self.clocks.items() if clock.times[0] <= time]
        path = max(begun, default=min(self.clocks))
        clock = self.clocks[path]
        return Place(path, float(np.interp(time, clock.times, clock.path.recording.times)))


def chunk_starts(path: Path, body: BodyModel) -> Floats:
    """Phase resets, in seconds into a recording: `Path.anchors` where they suit, else evenly."""
    chunk, starts = CHUNK * body.time_scale * path.speed, [0.0]
    end = path.recording.times[-1] - chunk / 4
    for anchor in path.anchors:
        if starts[-1] + chunk / 2 < anchor < end:
            starts += [*np.arange(starts[-1] + chunk, anchor - chunk / 2, chunk).tolist(), anchor]
    return np.concatenate([starts, np.arange(starts[-1] + chunk, end, chunk)])


def courses(paths: Sequence[Path], body: BodyModel) -> list[Course]:
    joined: list[Course] = []
    for number, path in enumerate(paths):
        clock = Clock(path, path.recording.times / (body.time_scale * path.speed))
        course = Course({number: clock}, path.recording.positions[:, ::2] / body.size, body)
        if joined and path.join == "extend":
            course = _moved_after(joined[-1], course)
        if joined and path.join != "separate":
            course = _blended(joined.pop(), course)
        joined.append(course)
    return joined


def _clear_of(points: Floats, distance: float) -> int:
    """The first sample that is some way from the start, or the last if none is."""
    for start in range(0, len(points), _GLANCE):
        far = lengths(points[start : start + _GLANCE] - points[0]) > distance
        if far.any():
            return start + int(far.argmax())
    return len(points) - 1


def _moved_after(last: Course, course: Course) -> Course:
    back = last.points[-1] - last.points[-1 - _clear_of(last.points[::-1], _LEAD_IN)]
    out = course.points[_clear_of(course.points, _LEAD_IN)] - course.points[0]
    turn = np.array(math.atan2(*back) - math.atan2(*out))
    return replace(course, points=last.points[-1] + turned(course.points - course.points[0], turn))


def _running_start(times: Floats, points: Floats) -> tuple[Floats, float]:
    """Retime a curve's start as if the wand had already been moving; and give that speed."""
    near, far = _clear_of(points, _LEAD_IN), _clear_of(points, 2 * _LEAD_IN)
    distances = np.maximum.accumulate(lengths(points[: far + 1] - points[0]))
    since = near if far > near else 0
    speed = max((distances[far] - distances[since]) / (times[far] - times[since]), _SLOWEST_LINK)
    lead_in = (distances[near] - distances[:near]) / speed + 1e-6 * np.arange(near, 0, -1)
    return np.concatenate([times[near] - lead_in, times[near:]]), float(speed)


def _blended(first: Course, second: Course) -> Course:
    reverse, ending = _running_start(-first.times[::-1], first.points[::-1])
    before = -reverse[::-1] + reverse[-1]
    after, starting = _running_start(second.times, second.points)
    link = float(lengths(second.points[0] - first.points[-1])) / ((ending + starting) / 2)
    after = after - after[0] + before[-1] + link + 1e-6

    clocks = first.clocks | second.clocks
    ends = np.cumsum([len(clock.times) for clock in clocks.values()])
    times = np.split(np.concatenate([before, after]), ends[:-1])
    clocks = {
        number: Clock(clock.path, own)
        for (number, clock), own in zip(clocks.items(), times, strict=True)
    }
    return Course(clocks, np.concatenate([first.points, second.points]), first.body)
