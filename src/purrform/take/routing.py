"""Trace a course's line, and place its jumps.

The line is traced in sections, from one halt to the next. So a path that is added after a halt
changes nothing of how the animal gets there, or of how it stands.
"""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace

import numpy as np

from purrform.body.bulk import bulk_of
from purrform.errors import PurrformError
from purrform.geometry.arrays import Floats
from purrform.locomotion.chunks import NODE
from purrform.locomotion.jump import placement
from purrform.locomotion.jump.placement import JumpRequest
from purrform.locomotion.trajectory.jump_arc import JumpArc
from purrform.locomotion.trajectory.path_filter import TURN_TIME, Line, joined, straight_on, trace
from purrform.locomotion.trajectory.requests import StyleTrack, speed_limits
from purrform.locomotion.trajectory.speed_profile import Pacing, pace
from purrform.locomotion.trajectory.way import Way, find_way
from purrform.species.schema import TOP_SPEED
from purrform.stage.terrain import Terrain
from purrform.take.courses import Course, Stroke, pauses_of
from purrform.take.paths import Jump
from purrform.take.sections import Section, sections

# A take that opens or closes in mid-stride is planned with a run-up or run-out that is not shown.
_RUN, _STEADY, _GATHERING = 24.0, 14.0, 1.4  # hip heights; more for the speed, and for its square
_SLOWEST_RUN = 0.2
_NOWHERE = 0.3  # hip heights: a shorter line has no direction to run up in
_STAYS_STILL = 1.2  # seconds of a drawn pause that must follow a jump, for it to be straight up


@dataclass(frozen=True, eq=False)
class Warp:
    """Between a course's time and its line's, in which the wand's surges are smoothed out."""

    drawn: Floats
    smoothed: Floats

    def to_line(self, times: float | Floats) -> Floats:
        return np.asarray(np.interp(times, self.drawn, self.smoothed))

    def to_course(self, time: float) -> float:
        return float(np.interp(time, self.smoothed, self.drawn))


@dataclass(frozen=True)
class AskedJump:
    path: int
    jump: Jump
    request: JumpRequest
    arc: JumpArc | None  # unless there was no room for it


@dataclass(frozen=True, eq=False)
class Routing:
    """Times are the line's."""

    pacing: Pacing
    jump_arcs: tuple[JumpArc, ...]
    warp: Warp
    shown: tuple[float, float]  # all of the line but its run-up and run-out
    jumps: tuple[AskedJump, ...]  # path by path, as `jumps_of` lists them
    pauses: Floats  # the middle of each that was drawn
    detours: tuple[float, ...]  # each obstacle that the animal goes round
    dead_ends: tuple[float, ...]  # and each that stops it
    reaches: Floats  # as in `Placed`, sorted by start, with ends that never fall
    stops: Floats  # the course's times of those within a reach

    def suits(self, stops: Floats) -> bool:
        """Whether these stops, at rising times of the course, would leave every jump as it is."""
        return np.array_equal(self.stops, _within(self.reaches, self.warp, stops))


def route(course: Course, terrain: Terrain, stops: Floats, *, opens: bool, closes: bool) -> Routing:
    """The animal will stop at some rising times of the course. It may open or close moving."""
    pieces, strokes = sections(course), course.strokes
    asked = [(number, jump) for number, each in strokes.items() for jump in each.jumps]
    wished = np.array([strokes[number].of(jump.at) for number, jump in asked])
    rests = np.concatenate([_pauses(course, stroke) for stroke in strokes.values()])
    ends = np.array([section.times[-1] for section in pieces[:-1]]) + 1e-9
    homes, held = ends.searchsorted(wished), np.sort(np.concatenate([rests, stops]))

    lines: list[Line] = []
    arcs: list[JumpArc] = []
    detours, dead_ends = list[float](), list[float]()
    jumps, warps, reaches, halts = {}, [], [], [-1]
    for index, (section, barriers) in enumerate(
        zip(pieces, np.split(held, held.searchsorted(ends)), strict=True)
    ):
        before, own = lines[-1] if lines else None, np.flatnonzero(homes == index).tolist()
        way = _way(course, section, terrain, before)
        while True:
            line, warp = _traced(course, section, terrain, way, before)
            requests = [_request(course, warp, *asked[n]) for n in own]
            shown = float(line.times[0]), float(line.times[-1]) + 1e-9
            runs = opens and not index, closes and section is pieces[-1] and way.stop is None
            line = _with_runs(line, *runs, section.backwards)
            wanted, bulk = requests * (not section.backwards), bulk_of(course.body)
            placed = placement.place(line, terrain, bulk, wanted, warp.to_line(barriers), shown)
            shorter = placed.dead_end and _cut_short(way, *map(warp.to_course, placed.dead_end))
            if not shorter:
                break
            way = shorter
        detours += [float(warp.to_line(time)) for time in way.detours]
        dead_ends += [] if way.stop is None else [float(warp.to_line(way.stop))]
        warps.append(warp)
        if section.backwards and placed.jump_arcs:
            raise PurrformError(
                "The animal would have to jump an edge while it goes backwards. Force that gait "
                "on less of the path, or go round the edge."
            )

        moved = {arc: _further(arc, (halts[-1] + 1) * NODE) for arc in placed.jump_arcs}
        arcs += moved.values()
        for n, request, arc in zip(own, requests, placed.made or [None] * len(own), strict=True):
            jumps[n] = AskedJump(*asked[n], request, arc and moved[arc])
        reaches.append(placed.reaches)
        lines.append(placed.line)
        halts.append(halts[-1] + len(placed.line.times))

    warp = Warp(*map(np.concatenate, zip(*((w.drawn, w.smoothed) for w in warps), strict=True)))
    drawn, spans = warp.to_line(rests), np.concatenate(reaches)
    spans = np.maximum.accumulate(spans[spans[:, 0].argsort()])
    return Routing(
        pacing=pace(joined(lines), arcs, _style_track(course, warp, pieces), drawn, halts[1:-1]),
        jump_arcs=tuple(arcs),
        warp=warp,
        shown=(float(warp.smoothed[0]), float(warp.smoothed[-1])),
        jumps=tuple(jumps[n] for n in range(len(asked))),
        pauses=drawn,
        detours=tuple(detours),
        dead_ends=tuple(dead_ends),
        reaches=spans,
        stops=_within(spans, warp, stops),
    )


def _within(reaches: Floats, warp: Warp, stops: Floats) -> Floats:
    if not len(reaches):
        return stops[:0]
    times = warp.to_line(stops)
    last = reaches[:, 0].searchsorted(times, "right") - 1
    return np.unique(stops[(last >= 0) & (times <= reaches[last, 1])])


def _way(course: Course, section: Section, terrain: Terrain, before: Line | None) -> Way:
    level, points, times = None, section.points, section.times
    if before:
        level, points = float(before.levels[-1]), np.vstack([before.points[-1], points[1:]])
    if terrain.is_flat:
        return Way(times, points)
    curve, bulk = np.column_stack([points, np.interp(times, *course.heights)]), bulk_of(course.body)
    heading = float(before.headings[-1]) if before else None
    return find_way(
        terrain, bulk, times, curve, level, backwards=section.backwards, heading=heading
    )


def _cut_short(way: Way, time: float, met: float) -> Way | None:
    """The way, held from some time on for an edge that is `met` later; None if it already is."""
    last = max(int(way.times.searchsorted(time, "right")) - 1, 0)
    if way.levels is None or (way.points[last:] == way.points[last]).all():
        return None
    rows = np.arange(len(way.times)).clip(0, last)
    detours = tuple(each for each in way.detours if each < time)
    return Way(way.times, way.points[rows], way.levels[rows], detours, met)


def _traced(
    course: Course, section: Section, terrain: Terrain, way: Way, before: Line | None
) -> tuple[Line, Warp]:
    halt, bulk, backwards = None, bulk_of(course.body), section.backwards
    if before:
        halt = np.append(before.points[-1], [before.headings[-1], before.levels[-1]])
    line, drawn = trace(way, section.phase_resets, terrain, bulk, halt, backwards=backwards)
    return line, Warp(drawn, line.times)


def _pauses(course: Course, stroke: Stroke) -> Floats:
    return stroke.of(pauses_of(stroke.path.recording, course.body.size).mean(axis=1))


def _request(course: Course, warp: Warp, number: int, jump: Jump) -> JumpRequest:
    stroke, size = course.strokes[number], course.body.size
    starts, ends = pauses_of(stroke.path.recording, size).T
    length = jump.length and jump.length / size
    if length is None and ((starts < jump.at) & (jump.at < ends - _STAYS_STILL)).any():
        length = 0.0
    return JumpRequest(float(warp.to_line(stroke.of(jump.at))), jump.height / size, length)


def _with_runs(line: Line, before: bool, after: bool, backwards: bool) -> Line:
    def run(way: int, wanted: bool) -> list[Line]:
        if not wanted or line.length < _NOWHERE:
            return []
        speed = min(max(line.wand_speed(line.length * (way > 0)), _SLOWEST_RUN), TOP_SPEED)
        return [
            straight_on(line, way, _RUN + speed * (_STEADY + _GATHERING * speed), speed, backwards)
        ]

    return joined([*run(-1, before), line, *run(1, after)])


def _further(arc: JumpArc, by: float) -> JumpArc:
    edge = None if arc.edge is None else arc.edge + by
    return replace(arc, start=arc.start + by, end=arc.end + by, edge=edge)


def _style_track(course: Course, warp: Warp, pieces: Sequence[Section]) -> StyleTrack:
    body, strokes, (first, last) = course.body, course.strokes.values(), course.span
    names, spans = list(body.species.gaits), []
    for stroke in strokes:
        for span in stroke.path.gaits:
            start, end = stroke.of(np.array([span.start, span.end])).tolist()
            if start < end:
                spans.append((start, end, names.index(span.gait)))
    # A gait that goes backwards fills whole sections, which start and end only near its spans.
    backing = [span for span in spans if body.gaits[span[2]].backwards]
    spans = [span for span in spans if not body.gaits[span[2]].backwards]
    for start, end in (section.times[[0, -1]].tolist() for section in pieces if section.backwards):
        nearest = max(backing, key=lambda span: min(span[1], end) - max(span[0], start))
        spans.append((start - TURN_TIME, end, nearest[2]))
    # One that reaches an end of the course covers any run beyond it.
    spans = [
        (
            float(warp.to_line(start)) if start > first else -np.inf,
            float(warp.to_line(end)) if end < last - 1e-6 else np.inf,
            gait,
        )
        for start, end, gait in spans
    ]
    sliders = np.array([astuple(stroke.path.style) for stroke in strokes], float)
    changes = np.array([stroke.times[0] for stroke in strokes])
    return StyleTrack(changes, sliders, tuple(spans), speed_limits(body), body.limbs.agility)
