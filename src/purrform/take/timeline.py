"""The timing of a take: when each place is reached, and which place each time is."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from purrform.actions.catalogue import ACTION_NAMES, played
from purrform.actions.model_actions import ModelAction
from purrform.body.model import BodyModel
from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.curves import lengths
from purrform.layers.clips import Place
from purrform.locomotion.chunks import NODE, TICK, TICKS_PER_UNIT
from purrform.locomotion.trajectory.jump_arc import JumpArc
from purrform.locomotion.trajectory.requests import ON_THE_MOVE, Stops, TimedAction
from purrform.locomotion.trajectory.stops import ACTION, READY, queue
from purrform.locomotion.trajectory.timing import SpeedProfile, Stand, Timing
from purrform.stage.stage import Stage
from purrform.stage.terrain import Terrain
from purrform.take.courses import Course
from purrform.take.routing import Routing

_EARLY = 3.0  # time units before arriving, from which acting belongs to the stand that follows
_OVERRUN = 1.5  # time units by which it may outlast that stand
_APART = 1e-4  # seconds of a recording, between a jump and what follows it in one stand
_EASE_OUT = 4.0  # time units that the animal stays on, for the acting to die away


class Request(NamedTuple):
    """An action, by its number in the take; or with no name, a place at which the animal stays."""

    at: Place
    number: int = -1
    name: str | None = None
    duration: float = 0.0
    clip: ModelAction | None = None  # the donor's, if it has one of that name
    blends: tuple[float, float] = (0.0, 0.0)  # seconds into that clip, and out of it

    @property
    def is_built_in(self) -> bool:
        """If not, locomotion only stands: for a pause, a clip, or an action that it lacks."""
        return self.clip is None and self.name in ACTION_NAMES

    @property
    def is_overlay(self) -> bool:
        return self.clip is None and self.name in ON_THE_MOVE


@dataclass(frozen=True, eq=False)
class TimedCourse:
    """A course with its timing. Times are time units from the start of its line."""

    course: Course
    routing: Routing
    requests: tuple[Request, ...]
    stops: Stops  # of those requests, with the course's times
    timing: Timing
    is_last: bool

    @cached_property
    def origin(self) -> float:
        """When its run-up ends, if it has one."""
        return self.timing.passing(self.routing.shown[0])

    @property
    def runs_out(self) -> bool:
        return bool(self.routing.shown[1] < self.routing.pacing.line.times[-1])

    @cached_property
    def overlays(self) -> dict[int, TimedAction]:
        """The actions that need no stand, in order, by their numbers."""
        own = [(self.time_of(each.at), each) for each in self.requests if each.is_overlay]
        own.sort(key=lambda pair: (pair[0], pair[1].number))
        stops = Stops.zeros(len(own))
        stops.kind = ACTION
        stops.duration = np.array([each.duration for _, each in own]) / self.course.body.time_scale
        spans, _ = queue(stops, np.array([time for time, _ in own]), np.zeros(len(own)))
        pairs = zip(own, spans.tolist(), strict=True)
        return {each.number: TimedAction(str(each.name), *span) for (_, each), span in pairs}

    @cached_property
    def ticks(self) -> int:
        """Its last stand is lengthened for any overlay that outlasts it."""
        ends = [math.ceil((a.end + READY) * TICKS_PER_UNIT) + 1 for a in self.overlays.values()]
        return max([int(self.timing.seams[-1]), *ends])

    @property
    def end(self) -> float:
        """When it is last seen."""
        if self.runs_out:
            return self.timing.passing(self.routing.shown[1])
        return (self.ticks - 1) * TICK

    @cached_property
    def speed_profile(self) -> SpeedProfile:
        actions = self.course.body.species.actions
        asked = (each for each in self.requests if each.is_built_in)
        names = {each.number: each.name and played(actions, each.name) for each in asked}
        profile = self.timing.profile(names.get)
        if not self.overlays:
            return profile
        longer = profile.standing_on(np.append(profile.seams[:-1], self.ticks))
        return replace(longer, actions=(*profile.actions, *self.overlays.values()))

    def plays_like(self, other: "TimedCourse") -> bool:
        def names(timed: TimedCourse) -> list[tuple[int, str | None]]:
            return sorted((each.number, each.name) for each in timed.requests if each.name)

        if self is other:
            return True
        own, theirs = ((t.routing, t.timing.chunks, t.overlays, names(t)) for t in (self, other))
        return own == theirs

    def wand_of(self, place: Place) -> float:
        """The line's time at a place."""
        return float(self.routing.warp.to_line(self.course.time_of(place)))

    def time_of(self, place: Place) -> float:
        wand, wait = self.wand_of(place), place.wait / self.course.body.time_scale
        if place.stay is None:
            return self.timing.passing(wand) + wait
        if not (stand := self.timing.stand_for(wand)):
            return self.timing.passing(wand) + min(wait, 0.0)
        return min(stand.arrive + wait, math.inf if self._is_endless(stand) else stand.gone)

    def place_at(self, time: float, lasting: float | None) -> Place:
        """The place of a time. Acting `lasting` so many seconds is held in a stand that it fits."""
        unit, stand = self.course.body.time_scale, self._shown_stand(time)
        if lasting is not None:
            for each in filter(None, (stand, self._shown_stand(time + _EARLY))):
                if stay := self.stay_for(each, time + lasting / unit):
                    return self._in_stand(each, time, stay)
        if stand:
            return self._in_stand(stand, time, 0.0)
        near = self.place_of(self.timing.wand_at(time))
        wait = float(time - self.time_of(near)) * unit
        return replace(near, wait=wait) if abs(wait) > 1e-6 else near

    def place_of(self, wand: float) -> Place:
        return self.course.place_at(self.routing.warp.to_course(wand))

    def stay_for(self, stand: Stand, until: float) -> float:
        """The seconds that a stand must last for acting that ends at a time; 0 if it runs over."""
        end = until + _EASE_OUT
        if not self._is_endless(stand):
            end = min(end, stand.leave - 2 * TICK) if until < stand.leave + _OVERRUN else 0.0
        return max(end - stand.arrive, 0.0) * self.course.body.time_scale

    def flight(self, arc: JumpArc) -> tuple[float, float]:
        """When the animal leaves the ground for a jump, and when it lands."""
        ticks = self.speed_profile.places.searchsorted(np.array([arc.start, arc.end]) / NODE)
        return float(ticks[0] * TICK), float(ticks[1] * TICK)

    def _in_stand(self, stand: Stand, time: float, stay: float) -> Place:
        wait = float(time - stand.arrive) * self.course.body.time_scale
        return replace(self.place_of(self.timing.wand_of(stand)), wait=wait, stay=float(stay))

    def _shown_stand(self, time: float) -> Stand | None:
        stand = self.timing.stand_at(time)
        is_hidden = stand and self.runs_out and stand.node == self.timing.final
        return None if is_hidden else stand

    def _is_endless(self, stand: Stand) -> bool:
        return self.is_last and stand.node == self.timing.final


@dataclass(frozen=True, eq=False)
class Segment:
    """A course as it lies in the take. Times are seconds of the take."""

    timed: TimedCourse
    start: float  # of its line, which is before 0 if the take opens in mid-stride

    @property
    def end(self) -> float:
        return self.seconds(self.timed.end)

    def seconds(self, time: float) -> float:
        """For one of the course's own times."""
        return self.start + time * self.timed.course.body.time_scale

    def passing(self, wand: float) -> float:
        """For one of its line's."""
        return max(self.seconds(self.timed.timing.passing(wand)), 0.0)


@dataclass(frozen=True, eq=False)
class Timeline:
    body: BodyModel
    stage: Stage
    terrain: Terrain
    courses: tuple[TimedCourse, ...]
    firsts: Ints  # the number of each course's first path
    durations: Floats  # the seconds that each lasts, but for the last
    # If the animal has a donor: the same take, with the built-in actions in place of its clips.
    without_clips: "Callable[[], Timeline] | None" = None

    @property
    def tick(self) -> float:
        """Seconds."""
        return TICK * self.body.time_scale

    @cached_property
    def segments(self) -> tuple[Segment, ...]:
        return tuple(map(self._segment, range(len(self.courses))))

    def plays_like(self, other: "Timeline") -> bool:
        """Whether both have the very same lines and timing, whatever else they were asked for."""
        pairs = zip(self.courses, other.courses, strict=False)
        return len(self.courses) == len(other.courses) and all(a.plays_like(b) for a, b in pairs)

    def index_of(self, place: Place) -> int:
        """The course that a place is on."""
        return int(self.firsts.searchsorted(place.path, "right")) - 1

    def segment_of(self, place: Place) -> Segment:
        return self._segment(self.index_of(place))

    def time_of(self, place: Place) -> float:
        """Seconds into the take."""
        segment = self.segment_of(place)
        return max(0.0, segment.seconds(segment.timed.time_of(place)))

    def place_at(self, seconds: float, lasting: float | None = None) -> Place:
        """The place of a time. Acting `lasting` so many seconds is held in a stand that it fits."""
        segment = self._segment(int(self._starts[1:].searchsorted(seconds, "right")))
        return segment.timed.place_at((seconds - segment.start) / self.body.time_scale, lasting)

    def place_near(self, x: float, z: float) -> Place:
        found = []
        for segment in self.segments:
            timed, line = segment.timed, segment.timed.routing.pacing.line
            shown = slice(*line.times.searchsorted(np.add(timed.routing.shown, (0, 1e-9))))
            gaps = lengths(line.points[shown] - np.array([x, z]) / self.body.size)
            found.append((gaps, line.times[shown], segment))
        least = min(gaps.min() for gaps, _, _ in found)
        gaps, times, segment = next(each for each in found if each[0].min() < least + NODE)
        first = int((gaps < least + NODE).argmax())  # of the passes that come as near
        node = first + int(np.append(np.diff(gaps[first:]) >= 0, True).argmax())
        return self.place_at(segment.passing(float(times[node])))

    def held_for(self, place: Place, lasting: float) -> Place:
        """A place in a stand, for acting that now lasts another time.

        The stand holds all of it if it fits, or if the stand was already waiting for it.
        """
        timed = self.segment_of(place).timed
        if not (stand := timed.timing.stand_for(timed.wand_of(place))):
            return place
        unit = self.body.time_scale
        if place.stay and abs(stand.arrive + place.stay / unit - stand.leave) < TICK:
            return self.holding(place, lasting)
        return replace(place, stay=timed.stay_for(stand, timed.time_of(place) + lasting / unit))

    def holding(self, place: Place, lasting: float) -> Place:
        """The place, with the animal standing there until some acting has died away."""
        return replace(
            place, stay=max(place.wait + lasting + _EASE_OUT * self.body.time_scale, 0.0)
        )

    def parted_at(self, place: Place) -> tuple[Place, Callable[[Place], Place]]:
        """Part a stand in two, for a jump at a place in it.

        Gives the jump's own place, and what moves any other to its side of the jump.
        """
        timed = self.segment_of(place).timed
        stand, now = timed.timing.stand_for(timed.wand_of(place)), timed.time_of(place)
        own = timed.place_of(timed.timing.wand_at(now))
        end = float(timed.course.strokes[own.path].path.recording.times[-1])
        own = replace(own, time=min(own.time, max(end - 2 * _APART, 0.0)))

        def moved(other: Place) -> Place:
            is_here = stand and self.index_of(other) == self.index_of(place)
            if not (is_here and stand == timed.timing.stand_for(timed.wand_of(other))):
                return other
            if (later := (timed.time_of(other) - now) * self.body.time_scale) > 0:
                if other.stay is None:
                    return other
                stay = other.stay and max(other.stay - other.wait + later, 0.0)
                return Place(own.path, own.time + _APART, later, stay)
            is_past = (other.path, other.time) > (own.path, own.time)
            return replace(other, path=own.path, time=own.time) if is_past else other

        return own, moved

    def with_courses(self, changed: dict[int, TimedCourse]) -> "Timeline":
        courses, durations = list(self.courses), self.durations.copy()
        for index, timed in changed.items():
            courses[index] = timed
            if index < len(durations):
                durations[index] = (timed.end - timed.origin) * self.body.time_scale
        return replace(self, courses=tuple(courses), durations=durations)

    @cached_property
    def action_spans(self) -> dict[int, tuple[float, float]]:
        """When each action starts and ends, by its number in the take."""
        found = {}
        for segment in self.segments:
            overlays = ((n, a.start, a.end) for n, a in segment.timed.overlays.items())
            for number, start, end in (*segment.timed.timing.spans(), *overlays):
                found[number] = segment.seconds(start), segment.seconds(end)
            for request in segment.timed.requests:
                if request.clip:  # it is neither drawn out to meet the next, nor overruns it
                    opens, closes = found[request.number]
                    start = opens + request.blends[0]
                    end = min(start + request.duration, closes - request.blends[1])
                    found[request.number] = start, max(start, end)
        return found

    @cached_property
    def _starts(self) -> Floats:
        starts = np.concatenate([[0.0], self.durations.cumsum()])
        starts[0] -= self.courses[0].origin * self.body.time_scale
        return starts

    def _segment(self, index: int) -> Segment:
        return Segment(self.courses[index], float(self._starts[index]))
