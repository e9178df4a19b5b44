"""A take's locomotion, which stays as it is while the acting over it is edited."""

import math
from dataclasses import dataclass

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.locomotion.cues import ACTION_NAMES
from purrform.locomotion.actions.performing import Scenes
from purrform.locomotion.chunks import CHUNK
from purrform.locomotion.groundwork import lay_groundwork
from purrform.locomotion.planning import Locomotion, activity_names, lingering, plan_locomotion
from purrform.take.timeline import Timeline


@dataclass(frozen=True)
class GaitSpan:
    start: float  # seconds
    end: float
    name: str  # stand, a gait, jump, or an action

    @property
    def is_moving(self) -> bool:
        return self.name not in ("stand", *ACTION_NAMES)


@dataclass(frozen=True, eq=False)
class Travel:
    timeline: Timeline
    parts: tuple[Locomotion, ...]  # one for each shot
    end: float  # seconds until which it may be posed
    scenes: Scenes  # of its actions, as far as they have been staged

    def goals_at(self, seconds: float) -> Floats:
        """The row of goals nearest to a time."""
        shot = max(i for i, each in enumerate(self.timeline.shots) if each.start <= seconds)
        goals = self.parts[shot].goals
        tick = round((seconds - self.timeline.shots[shot].start) / self.timeline.tick)
        tick = min(tick, len(goals) - 1)
        row: Floats = goals.covering(tick, tick + 1)[tick]
        return row

    def _shots(self, duration: float) -> list[tuple[Locomotion, float, float]]:
        starts = [shot.start for shot in self.timeline.shots]
        return list(zip(self.parts, starts, [*starts[1:], duration], strict=True))

    def footfalls(self, leg: int, duration: float) -> tuple[Floats, Floats]:
        """One leg's stances in seconds, and its prints in metres."""
        build, stances, prints = self.timeline.build, [], []
        for part, start, end in self._shots(duration):
            steps = part.steps[leg]
            downs, ups = start + steps.lands * build.beat, start + steps.lifts * build.beat
            stances.append(np.column_stack([[start, *downs], [*ups, end]]).clip(start, end))
            prints.append(np.insert(steps.points, 1, steps.heights, axis=1) * build.size)
        return np.concatenate(stances), np.concatenate(prints)

    def gait_spans(self, duration: float) -> tuple[GaitSpan, ...]:
        spans: list[GaitSpan] = []
        known = activity_names(self.timeline.build)
        for part, start, end in self._shots(duration):
            activities = part.activities[: round((end - start) / self.timeline.tick)]
            changes = np.flatnonzero(np.diff(activities, prepend=np.int8(-1)) != 0)
            times = [*(start + changes * self.timeline.tick).tolist(), end]
            names = [known[each] for each in activities[changes].tolist()]
            spans += map(GaitSpan, times, times[1:], names)
        return tuple(spans)


def chunks_until(timeline: Timeline, seconds: float) -> int:
    """Chunks of standing that last until some time: whole, so that few edits change them."""
    return math.ceil((seconds - timeline.shots[-1].end) / timeline.build.beat / CHUNK)


def plan_travel(timeline: Timeline, chunks: int, reuse: Travel | None = None) -> Travel:
    """Plan every shot, with some chunks of standing after the last.

    Whatever in `reuse` was made from the very same inputs is not made again.
    """
    build, terrain, parts = timeline.build, timeline.terrain, []
    end = timeline.shots[-1].end + chunks * CHUNK * build.beat + 1e-9
    if reuse and reuse.timeline is timeline and reuse.end == end:
        return reuse
    scenes: Scenes = {}
    is_alike = reuse and (reuse.timeline.build, reuse.timeline.stage) == (build, timeline.stage)
    known = reuse.scenes if reuse and is_alike else {}
    for shot in timeline.shots:
        pace = lingering(shot.pace, chunks * CHUNK) if shot is timeline.shots[-1] else shot.pace
        work = lay_groundwork(build, terrain, shot.line, shot.leaps, pace, shot.course.manner)
        parts.append(plan_locomotion(build, work, scenes, known))
    return Travel(timeline, tuple(parts), end, scenes)
