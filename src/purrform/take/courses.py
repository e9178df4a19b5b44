"""Join a take's paths into courses, each of which is travelled without a cut."""

import math
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from purrform.body.model import BodyModel
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import lengths, turned
from purrform.layers.clips import Place
from purrform.locomotion.chunks import CHUNK
from purrform.locomotion.trajectory.path_filter import TURN_TIME
from purrform.runtime.cache import cached_on_owner
from purrform.stage.stage import Stage
from purrform.take.paths import LINK_START, Jump, Path, jumps_of
from purrform.wand.gestures import find_pauses
from purrform.wand.recording import Recording

_LEAD_IN = 2.0  # hip heights at the end of a path in which the wand is only starting or stopping
_AT_THE_END = 0.3  # hip heights from a path's end within which a place counts as that end
_LINGERING = 1.5  # seconds: a shorter rest at either end is only the hand starting or stopping
_SLOWEST_LINK = 0.25  # the least speed, in the animal's units, from one path to the next
_SLOWEST_END = 0.01  # and where the take opens or closes, which needs no link to be crossed
_INTO_PAUSE = 0.125  # the share of a pause in which the wand may still be slowing down
_FASTEST = 1e4  # times as fast; any path then asks for more than the animal can do
_GLANCE = 1000  # samples looked through at once


@dataclass(frozen=True, eq=False)
class Stroke:
    """One path as its course has it, in time units and hip heights."""

    path: Path
    times: Floats
    points: Floats  # (samples, 2), x and z
    link: float | None  # when the link that leads to it begins
    after_halt: bool  # whether the animal stands at the start of that link, and turns there
    jumps: tuple[Jump, ...]  # as `jumps_of` lists them

    @cached_property
    def _knots(self) -> tuple[Floats, Floats]:
        seconds = self.path.recording.times
        if self.link is None:
            return seconds, self.times
        return np.append(-1.0, seconds), np.append(self.link, self.times)

    def of(self, seconds: float | Floats) -> Floats:
        """The course's time for some of the recording's, or of the link's."""
        return np.asarray(np.interp(seconds, *self._knots))

    def seconds_at(self, time: float) -> float:
        return max(float(np.interp(time, *self._knots[::-1])), LINK_START)


@dataclass(frozen=True, eq=False)
class Course:
    """Paths joined into one curve. Its time is the wand's, in time units."""

    strokes: dict[int, Stroke]  # by the path's number in the take
    body: BodyModel

    @cached_property
    def first(self) -> int:
        return next(iter(self.strokes))

    @cached_property
    def _ends(self) -> Floats:
        return np.array([stroke.times[-1] for stroke in self.strokes.values()])

    @cached_property
    def heights(self) -> tuple[Floats, Floats]:
        """The times of all its samples, and the curve's own height at each, in hip heights."""
        strokes = self.strokes.values()
        heights = np.concatenate([each.path.recording.positions[:, 1] for each in strokes])
        return np.concatenate([each.times for each in strokes]), heights / self.body.size

    @property
    def span(self) -> tuple[float, float]:
        return float(self.strokes[self.first].times[0]), float(self._ends[-1])

    def time_of(self, place: Place) -> float:
        """When the wand passed a place, leaving out its wait."""
        return float(self.strokes[place.path].of(place.time))

    def place_at(self, time: float) -> Place:
        path = self.first + int(self._ends[:-1].searchsorted(time - 1e-9))
        return Place(path, self.strokes[path].seconds_at(time))


@cached_on_owner
def pauses_of(recording: Recording, size: float) -> Floats:
    """The start and end of each pause that was drawn, in seconds of the recording."""
    pauses = find_pauses(recording.times, recording.positions[:, ::2], size)
    leaves, arrives = ends_of(recording, size)
    is_inner = (pauses[:, 0] > leaves) & (pauses[:, 1] < arrives)
    return pauses[is_inner | (pauses[:, 1] - pauses[:, 0] >= _LINGERING)]


@cached_on_owner
def ends_of(recording: Recording, size: float) -> tuple[float, float]:
    """The seconds of a recording at which the wand leaves its start, and reaches its end."""
    times, points = recording.times, recording.positions[:, ::2] / size
    ends = []
    for way in (1, -1):
        own = points[::way]
        after = _clear_of(own, _AT_THE_END)
        strays = lengths(own[after - 1 : after + 1] - own[0])
        is_clear, near = strays[1] > _AT_THE_END, times[::way][after - 1 : after + 1]
        ends.append(float(np.interp(_AT_THE_END, strays, near) if is_clear else near[1]))
    return ends[0], ends[1]


def rests_at(path: Path, size: float) -> tuple[bool, bool]:
    """Whether a pause was drawn at a path's start, and at its end."""
    pauses, (leaves, arrives) = pauses_of(path.recording, size), ends_of(path.recording, size)
    return bool((pauses[:, 0] <= leaves).any()), bool((pauses[:, 1] >= arrives).any())


def _time_scale(path: Path, body: BodyModel) -> float:
    """Seconds of a path's recording in one time unit."""
    return body.time_scale * min(path.speed, _FASTEST)


def chunk_starts(path: Path, body: BodyModel) -> Floats:
    """Phase resets, in seconds into a recording: `Path.anchors` where they suit, else evenly."""
    chunk, starts = CHUNK * _time_scale(path, body), [0.0]
    end = path.recording.times[-1] - chunk / 4
    for anchor in path.anchors:
        if starts[-1] + chunk / 2 < anchor < end:
            starts += [*np.arange(starts[-1] + chunk, anchor - chunk / 2, chunk).tolist(), anchor]
    return np.concatenate([starts, np.arange(starts[-1] + chunk, end, chunk)])


def on_stage(paths: Sequence[Path], size: float) -> list[Floats]:
    """Each path's x and z in hip heights, where an "extend" join has put them."""
    found: list[Floats] = []
    for path in paths:
        points = path.recording.positions[:, ::2] / size
        found.append(_moved_after(found, points) if found and path.join == "extend" else points)
    return found


def detached(paths: Sequence[Path], index: int, size: float) -> Path:
    """A path that stays where an "extend" join has put it, whatever happens to those before it."""
    path = paths[index]
    if path.join != "extend" or not index:
        return path
    positions = path.recording.positions.copy()
    positions[:, ::2] = on_stage(paths[: index + 1], size)[index] * size
    return replace(path, recording=replace(path.recording, positions=positions), join="blend")


def courses(
    paths: Sequence[Path], body: BodyModel, stage: Stage, passed: Container[int]
) -> list[Course]:
    """Path `n` lies between the ends `n` and `n + 1`. Those not `passed` are stood at."""
    found: list[Course] = []
    ending = 0.0
    for number, (path, points) in enumerate(zip(paths, on_stage(paths, body.size), strict=True)):
        scale, is_linked = _time_scale(path, body), number > 0 and path.join != "separate"
        times, pauses = path.recording.times / scale, pauses_of(path.recording, body.size) / scale
        starting = 0.0
        if is_linked or number in passed:
            slowest = _SLOWEST_LINK if is_linked else _SLOWEST_END
            times, starting = _running_start(times, points, pauses, slowest)
        link, after_halt = None, is_linked and number not in passed
        if is_linked:
            last = found[-1].strokes[number - 1]
            link = float(last.times[-1])
            speed = starting if after_halt else (ending + starting) / 2
            crossing = float(lengths(points[0] - last.points[-1])) / speed
            shift = link + crossing + (3 * TURN_TIME if after_halt else 1e-6) - times[0]
            times, pauses = times + shift, pauses + shift
        else:
            found.append(Course({}, body))
        if number + 1 in passed:
            slowest = _SLOWEST_LINK if number + 1 < len(paths) else _SLOWEST_END
            reverse, ending = _running_start(
                -times[::-1], points[::-1], -pauses[::-1, ::-1], slowest
            )
            times = -reverse[::-1] + reverse[-1] + times[0]
        found[-1].strokes[number] = Stroke(
            path, times, points, link, after_halt, jumps_of(path, stage)
        )
    return found


def _clear_of(points: Floats, distance: float) -> int:
    """The first sample that is some way from the start, or the last if none is."""
    for start in range(0, len(points), _GLANCE):
        far = lengths(points[start : start + _GLANCE] - points[0]) > distance
        if far.any():
            return start + int(far.argmax())
    return len(points) - 1


def _moved_after(earlier: Sequence[Floats], points: Floats) -> Floats:
    end = earlier[-1][-1]
    for last in reversed(earlier):  # a path that goes nowhere does not show which way it ends
        back = end - last[-1 - _clear_of(last[::-1], _LEAD_IN)]
        if lengths(back) > _AT_THE_END:
            break
    out = points[_clear_of(points, _LEAD_IN)] - points[0]
    turn = np.array(math.atan2(*back) - math.atan2(*out))
    return np.asarray(end + turned(points - points[0], turn))


def _running_start(
    times: Floats, points: Floats, pauses: Floats, slowest: float
) -> tuple[Floats, float]:
    """Retime a curve's start as if the wand had already been moving; and give that speed.

    Nothing from its first pause onwards is retimed.
    """
    free = points
    if len(pauses):
        free = points[: times.searchsorted(pauses[0, 0] + _INTO_PAUSE * np.ptp(pauses[0]))]
        if lengths(free - points[0]).max(initial=0) < _AT_THE_END:
            return times, _SLOWEST_LINK
    near, far = _clear_of(free, _LEAD_IN), _clear_of(free, 2 * _LEAD_IN)
    distances = np.maximum.accumulate(lengths(points[: far + 1] - points[0]))
    since = near if far > near else near - _clear_of(free[near::-1], _LEAD_IN / 2)
    speed = max((distances[far] - distances[since]) / (times[far] - times[since]), slowest)
    lead_in = (distances[near] - distances[:near]) / speed + 1e-6 * np.arange(near, 0, -1)
    return np.concatenate([times[near] - lead_in, times[near:]]), float(speed)
