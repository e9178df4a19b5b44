"""Join a take's paths into courses, each of which is travelled without a cut."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.curves import lengths, turned
from purrform.locomotion.build import Build
from purrform.locomotion.chunks import CHUNK
from purrform.locomotion.leaps import Wish
from purrform.take.document import Jump, Path
from purrform.wand.gestures import find_hops

_SPLICE = 2.0  # hip heights at the end of a path in which the wand is only starting or stopping
_SLOWEST_LINK = 0.25


@dataclass(frozen=True, eq=False)
class Course:
    """A curve in the animal's units: beats and hip heights."""

    times: Floats
    points: Floats  # (samples, 2), x and z
    anchors: Floats  # times at which chunks start; each path has its own
    wishes: tuple[Wish, ...]


def courses(paths: Sequence[Path], build: Build) -> list[Course]:
    joined: list[Course] = []
    for path in paths:
        course = _course(path, build)
        if joined and path.join == "extend":
            course = _moved_after(joined[-1], course)
        if joined and path.join != "separate":
            course = _blended(joined.pop(), course)
        joined.append(course)
    return joined


def _course(path: Path, build: Build) -> Course:
    recording, beat = path.recording, build.beat * path.speed
    jumps = list(path.jumps)
    if path.find_jumps:
        hops = find_hops(recording.times, recording.positions[:, 1])
        jumps += [Jump(hop.time, hop.height) for hop in hops]
    wishes = tuple(
        Wish(jump.at / beat, jump.height / build.size, jump.length and jump.length / build.size)
        for jump in jumps
    )
    times = recording.times / beat
    anchors = np.arange(0.0, max(times[-1] - CHUNK / 4, 1e-9), CHUNK)
    return Course(times, recording.positions[:, ::2] / build.size, anchors, wishes)


def _clear_of(points: Floats, distance: float) -> int:
    """The first sample that is some way from the start, or the last if none is."""
    far = lengths(points - points[0]) > distance
    return int(far.argmax()) if far.any() else len(points) - 1


def _moved_after(last: Course, course: Course) -> Course:
    back = last.points[-1] - last.points[-1 - _clear_of(last.points[::-1], _SPLICE)]
    out = course.points[_clear_of(course.points, _SPLICE)] - course.points[0]
    turn = np.array(math.atan2(*back) - math.atan2(*out))
    return replace(course, points=last.points[-1] + turned(course.points - course.points[0], turn))


def _running_start(times: Floats, points: Floats) -> tuple[Floats, float]:
    """Retime a curve's start as if the wand had already been moving; and give that speed."""
    near, far = _clear_of(points, _SPLICE), _clear_of(points, 2 * _SPLICE)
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

    def wishes(course: Course, times: Floats) -> list[Wish]:
        return [
            replace(w, time=float(np.interp(w.time, course.times, times))) for w in course.wishes
        ]

    anchors = [np.interp(c.anchors, c.times, t) for c, t in ((first, before), (second, after))]
    return Course(
        np.concatenate([before, after]),
        np.concatenate([first.points, second.points]),
        np.concatenate(anchors),
        (*wishes(first, before), *wishes(second, after)),
    )
