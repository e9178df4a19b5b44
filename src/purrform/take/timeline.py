"""The timing of a take: the planned trajectory of each course, and when each place is reached."""

from dataclasses import dataclass

import numpy as np

from purrform.body.model import BodyModel, measure
from purrform.errors import PurrformError
from purrform.layers.clips import Place
from purrform.locomotion.chunks import TICK
from purrform.locomotion.jump import placement
from purrform.locomotion.trajectory.jump_arc import JumpArc
from purrform.locomotion.trajectory.path_filter import Line, trace
from purrform.locomotion.trajectory.speed_profile import SpeedProfile, plan_speed
from purrform.rig.model import Rig
from purrform.stage.stage import Stage
from purrform.stage.terrain import Terrain
from purrform.take import warnings
from purrform.take.courses import Course, courses
from purrform.take.paths import Action, Path


@dataclass(frozen=True, eq=False)
class Segment:
    """A course with its timing."""

    course: Course
    line: Line
    jump_arcs: tuple[JumpArc, ...]
    speed_profile: SpeedProfile
    start: float  # seconds into the take
    end: float


@dataclass(frozen=True, eq=False)
class Timeline:
    body: BodyModel
    stage: Stage
    terrain: Terrain
    segments: tuple[Segment, ...]
    notes: tuple[str, ...]

    @property
    def tick(self) -> float:
        """Seconds."""
        return TICK * self.body.time_scale

    def time_of(self, place: Place) -> float:
        """Seconds into the take."""
        segment = next(segment for segment in self.segments if place.path in segment.course.clocks)
        wand = segment.course.time_of(place)
        passed = segment.speed_profile.wand_times
        after = min(max(int(passed.searchsorted(wand)), 1), len(passed) - 1)
        step = max(passed[after] - passed[after - 1], 1e-300)
        ticks = after - min(max((passed[after] - wand) / step, 0.0), 1.0)
        return max(0.0, segment.start + float(ticks) * self.tick + place.wait)

    def place_at(self, seconds: float) -> Place:
        segment = next(segment for segment in reversed(self.segments) if segment.start <= seconds)
        passed = segment.speed_profile.wand_times
        wand = np.interp((seconds - segment.start) / self.tick, np.arange(len(passed)), passed)
        # The wand's time stops during an action. Rounding must not put a place after that hold.
        near = segment.course.place_at(float(wand) - 1e-9)
        return Place(near.path, near.time, seconds - self.time_of(near))


def timeline(
    rig: Rig, stage: Stage, paths: tuple[Path, ...], actions: tuple[Action, ...]
) -> Timeline:
    """Trace and time the paths."""
    if not paths:
        raise PurrformError("The take has no path to follow. Add one with Take.with_path.")
    body = measure(rig)
    warnings.refuse_endless(paths, body)
    terrain = stage.terrain.in_units_of(body.size)
    notes = [note for path in paths for note in path.recording.notes]
    segments: list[Segment] = []
    for course in courses(paths, body):
        start = segments[-1].end if segments else 0.0
        line = trace(course.times, course.points, course.phase_resets, terrain)
        placed = placement.place(line, terrain, course.jump_requests)
        requests = course.action_requests(actions)
        timing = plan_speed(placed.line, placed.jump_arcs, requests, course.style_track)
        notes += warnings.review(course, placed, timing, body, start)
        end = start + (len(timing.places) - 1) * TICK * body.time_scale
        segments.append(Segment(course, placed.line, placed.jump_arcs, timing, start, end))
    return Timeline(body, stage, terrain, tuple(segments), tuple(notes))
