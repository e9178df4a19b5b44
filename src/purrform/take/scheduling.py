"""Make a take's timeline, starting from an earlier one where only its stops have changed."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from purrform.actions.model_actions import model_actions
from purrform.body.model import BodyModel, measure
from purrform.errors import PurrformError
from purrform.geometry.arrays import Ints
from purrform.layers.clips import Place
from purrform.locomotion.trajectory.requests import (
    Stops,
)
from purrform.locomotion.trajectory.stops import ACTION, PAUSE_KIND, STAY
from purrform.locomotion.trajectory.timing import NO_STOPS, Timing
from purrform.rig.model import Rig
from purrform.stage.stage import Stage
from purrform.stage.terrain import Terrain
from purrform.take import warnings
from purrform.take.courses import Course, courses, ends_of, rests_at
from purrform.take.marks import meet
from purrform.take.paths import Action, Mark, Path
from purrform.take.routing import route
from purrform.take.timeline import Request, TimedCourse, Timeline

_NO_WAIT = 1e-3  # seconds


class Setting(NamedTuple):
    """The parts of a take that its lines are traced from."""

    rig: Rig
    stage: Stage
    paths: tuple[Path, ...]
    starts_moving: bool
    ends_moving: bool
    plays_clips: bool = True  # whether a donor's clips are its actions


@dataclass(frozen=True, eq=False)
class _Draft:
    """A timeline before any mark, and the requests that it meets."""

    timeline: Timeline
    requests: tuple[Request, ...]
    passed: frozenset[int]  # as `courses` takes them


@dataclass(frozen=True, eq=False)
class Schedule:
    """A timeline, with what it was made from."""

    setting: Setting
    actions: tuple[Action, ...]
    stays: tuple[Place, ...]
    marks: tuple[Mark, ...]
    timeline: Timeline
    draft: _Draft  # without the `carried` actions
    carried: tuple[Request, ...]  # those whose wait takes them on along the route


def schedule(
    setting: Setting,
    actions: tuple[Action, ...],
    stays: tuple[Place, ...],
    marks: tuple[Mark, ...],
    earlier: Schedule | None,
) -> Schedule:
    """Trace and time the paths. The result does not depend on `earlier`, which only saves work."""
    if not setting.paths:
        raise PurrformError("The take has no path to follow. Add one with Take.with_path.")
    if earlier and earlier.setting != setting:
        earlier = None
    if earlier and (earlier.actions, earlier.stays, earlier.marks) == (actions, stays, marks):
        return earlier
    known, stayed = (len(earlier.actions), len(earlier.stays)) if earlier else (0, 0)
    if earlier and (earlier.actions, earlier.stays) == (actions[:known], stays[:stayed]):
        direct, carried = _requests(setting, actions, known, stays[stayed:])
        draft, carried = _extended(setting, earlier.draft, direct), earlier.carried + carried
    else:
        direct, carried = _requests(setting, actions, 0, stays)
        draft = _drafted(setting, direct, earlier.draft if earlier else None)

    whole = draft
    for request in sorted(carried, key=lambda each: (each.at.path, each.at.time + each.at.wait)):
        at = whole.timeline.place_at(whole.timeline.time_of(request.at))
        at = replace(at, stay=0.0) if _is_carried(at) else at  # it is past the take's end
        whole = _extended(setting, whole, (request._replace(at=at),))
    timeline = meet(whole.timeline, marks)
    warnings.refuse_impossible(timeline)
    if setting.plays_clips and setting.rig.donor:
        plain = partial(schedule, setting._replace(plays_clips=False), actions, stays, marks, None)
        timeline = replace(timeline, without_clips=lambda: plain().timeline)
    return Schedule(setting, actions, stays, marks, timeline, draft, carried)


def _is_carried(place: Place) -> bool:
    return place.stay is None and abs(place.wait) > _NO_WAIT


def _requests(
    setting: Setting, actions: Sequence[Action], first: int, stays: Iterable[Place]
) -> tuple[tuple[Request, ...], tuple[Request, ...]]:
    """The requests that are made at their own places, and those that are carried on."""
    direct, carried = [Request(place) for place in stays], list[Request]()
    for number, action in enumerate(actions[first:], first):
        request = Request(action.at, number, action.name, action.duration)
        if setting.plays_clips and (clip := model_actions(setting.rig).get(action.name)):
            blends = clip.blend(0.0), clip.blend(action.duration)
            request = request._replace(clip=clip, blends=blends)
        is_carried = _is_carried(action.at) and not request.is_overlay
        (carried if is_carried else direct).append(request)
    return tuple(direct), tuple(carried)


def _needs_stand(request: Request) -> bool:
    return bool(request.at.stay) or (request.name is not None and not request.is_overlay)


def _stood_at(setting: Setting, size: float, requests: Iterable[Request]) -> set[int]:
    """The ends of paths at which some requests make the animal stand."""
    ends = set()
    for place in (request.at for request in requests if _needs_stand(request)):
        leaves, arrives = ends_of(setting.paths[place.path].recording, size)
        if place.time >= arrives:
            ends.add(place.path + 1)
        if place.path == 0 and place.time <= leaves:
            ends.add(0)
    return ends


def _drafted(setting: Setting, requests: tuple[Request, ...], earlier: _Draft | None) -> _Draft:
    paths, body = setting.paths, measure(setting.rig)
    rests = [rests_at(path, body.size) for path in paths]
    moving = [
        setting.starts_moving and not rests[0][0],
        *(path.join != "separate" for path in paths[1:]),
        setting.ends_moving,
    ]
    passed = {end for end, own in enumerate(moving) if own and not (end and rests[end - 1][1])}
    passed -= _stood_at(setting, body.size, requests)
    if earlier and earlier.passed == passed:
        old, terrain = list(earlier.timeline.courses), earlier.timeline.terrain
        joined = [timed.course for timed in old]
    else:
        warnings.refuse_endless(paths, body)
        old, terrain = [], setting.stage.terrain.in_units_of(body.size)
        joined = courses(paths, body, setting.stage, passed)
    firsts = np.array([course.first for course in joined])
    own, timed = _by_course(firsts, requests), []
    for index, course in enumerate(joined):
        is_last = course is joined[-1]
        ends = (not index and 0 in passed, is_last and len(paths) in passed, is_last)
        stops = _stops(course, body, own[index], NO_STOPS)
        before = old[index] if old else None
        timed.append(_timed(course, terrain, tuple(own[index]), stops, ends, before))
    timeline = Timeline(
        body, setting.stage, terrain, tuple(timed), firsts, np.zeros(len(timed) - 1)
    )
    return _Draft(timeline.with_courses(dict(enumerate(timed))), requests, frozenset(passed))


def _extended(setting: Setting, draft: _Draft, added: tuple[Request, ...]) -> _Draft:
    """A draft with more requests, at a cost that does not depend on those that it has."""
    timeline, requests, passed = draft.timeline, draft.requests + added, draft.passed
    if not passed.isdisjoint(_stood_at(setting, timeline.body.size, added)):
        return _drafted(setting, requests, None)
    changed = {}
    for index, own in _by_course(timeline.firsts, added).items():
        old = timeline.courses[index]
        ends = (
            not index and 0 in passed,
            old.is_last and len(setting.paths) in passed,
            old.is_last,
        )
        stops = _stops(old.course, timeline.body, own, old.stops)
        changed[index] = _timed(
            old.course, timeline.terrain, (*old.requests, *own), stops, ends, old
        )
    return _Draft(timeline.with_courses(changed), requests, passed)


def _by_course(firsts: Ints, requests: Iterable[Request]) -> dict[int, list[Request]]:
    found = defaultdict(list)
    for request in requests:
        found[int(firsts.searchsorted(request.at.path, "right")) - 1].append(request)
    return found


def _stops(course: Course, body: BodyModel, requests: Iterable[Request], known: Stops) -> Stops:
    """The `known` stops, and then those of some requests."""
    rows, unit = [], body.time_scale
    for request in filter(_needs_stand, requests):
        at, time = request.at, course.time_of(request.at)
        if at.stay:
            rows.append((time, 1, 0.0, at.stay / unit, STAY, -1, 0))
        if request.name is not None and not request.is_overlay:
            kind = ACTION if request.is_built_in or request.clip else PAUSE_KIND
            span = (request.duration + sum(request.blends)) / unit
            rows.append((time, at.stay is not None, at.wait / unit, span, kind, request.number, 0))
    return Stops(np.vstack([known.values, *rows])) if rows else known


def _timed(
    course: Course,
    terrain: Terrain,
    requests: tuple[Request, ...],
    stops: Stops,
    ends: tuple[bool, bool, bool],
    earlier: TimedCourse | None,
) -> TimedCourse:
    """`ends` say whether it opens moving, whether it closes so, and whether it ends the take."""
    (opens, closes, is_last), times = ends, np.sort(stops.time)
    if earlier and earlier.routing.suits(times):
        routing = earlier.routing
    else:
        routing, earlier = route(course, terrain, times, opens=opens, closes=closes), None
    on_line = Stops(stops.values.copy())
    on_line.time = routing.warp.to_line(stops.time)
    if is_last:  # the animal stands on at the take's end anyway
        last = routing.pacing.line.times[-1]
        on_line = Stops(on_line.values[(on_line.kind != STAY) | (on_line.time < last - 1e-9)])
    pacing = routing.pacing
    timing = earlier.timing.changed(pacing, on_line) if earlier else Timing.of(pacing, on_line)
    return TimedCourse(course, routing, requests, stops, timing, is_last)
