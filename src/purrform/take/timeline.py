"""The timing of a take: when the animal gets to each place on its paths."""

from dataclasses import dataclass

import numpy as np

from purrform.errors import PurrformError
from purrform.layers.clips import Place
from purrform.locomotion.chunks import TICK
from purrform.locomotion.routing import leaps
from purrform.locomotion.routing.ballistics import Leap
from purrform.locomotion.routing.line import Line, trace
from purrform.locomotion.routing.pace import Pace, pace
from purrform.locomotion.sizing.build import Build, measure
from purrform.rig.model import Rig
from purrform.stage.ground import Stage
from purrform.stage.terrain import Terrain
from purrform.take import findings
from purrform.take.courses import Course, courses
from purrform.take.paths import Action, Path


@dataclass(frozen=True, eq=False)
class Shot:
    """A course with its timing."""

    course: Course
    line: Line
    leaps: tuple[Leap, ...]
    pace: Pace
    start: float  # seconds into the take
    end: float


@dataclass(frozen=True, eq=False)
class Timeline:
    build: Build
    stage: Stage
    terrain: Terrain
    shots: tuple[Shot, ...]
    notes: tuple[str, ...]

    @property
    def tick(self) -> float:
        """Seconds."""
        return TICK * self.build.beat

    def time_of(self, place: Place) -> float:
        """Seconds into the take."""
        shot = next(shot for shot in self.shots if place.path in shot.course.clocks)
        wand = shot.course.time_of(place)
        passed = shot.pace.wand_times
        after = min(max(int(passed.searchsorted(wand)), 1), len(passed) - 1)
        step = max(passed[after] - passed[after - 1], 1e-300)
        ticks = after - min(max((passed[after] - wand) / step, 0.0), 1.0)
        return max(0.0, shot.start + float(ticks) * self.tick + place.wait)

    def place_at(self, seconds: float) -> Place:
        shot = next(shot for shot in reversed(self.shots) if shot.start <= seconds)
        passed = shot.pace.wand_times
        wand = np.interp((seconds - shot.start) / self.tick, np.arange(len(passed)), passed)
        # The wand's time stops during an action. Rounding must not put a place after that hold.
        near = shot.course.place_at(float(wand) - 1e-9)
        return Place(near.path, near.time, seconds - self.time_of(near))


def timeline(
    rig: Rig, stage: Stage, paths: tuple[Path, ...], actions: tuple[Action, ...]
) -> Timeline:
    """Trace and time the paths."""
    if not paths:
        raise PurrformError("The take has no path to follow. Add one with Take.with_path.")
    build = measure(rig)
    findings.refuse_endless(paths, build)
    terrain = stage.terrain.in_units_of(build.size)
    notes = [note for path in paths for note in path.recording.notes]
    shots: list[Shot] = []
    for course in courses(paths, build):
        start = shots[-1].end if shots else 0.0
        line = trace(course.times, course.points, course.anchors, terrain)
        placed = leaps.place(line, terrain, course.wishes)
        timing = pace(placed.line, placed.leaps, course.cues(actions), course.manner)
        notes += findings.review(course, placed, timing, build, start)
        end = start + (len(timing.places) - 1) * TICK * build.beat
        shots.append(Shot(course, placed.line, placed.leaps, timing, start, end))
    return Timeline(build, stage, terrain, tuple(shots), tuple(notes))
