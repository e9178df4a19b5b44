"""A take's locomotion, which stays as it is while the acting over it is edited."""

import functools
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.locomotion.carrying import room
from purrform.locomotion.chunks import in_chunks
from purrform.locomotion.planning import ACTIVITIES, Locomotion, lingering, plan_locomotion
from purrform.take.timeline import Timeline


@dataclass(frozen=True)
class GaitSpan:
    start: float  # seconds
    end: float
    name: str  # stand, walk, trot, gallop, jump, or an action


@dataclass(frozen=True, eq=False)
class Travel:
    timeline: Timeline
    parts: tuple[Locomotion, ...]  # one for each shot

    @cached_property
    def rooms(self) -> tuple[Floats, ...]:
        """Only acting needs these."""
        return tuple(self._room(part) for part in self.parts)

    def _room(self, part: Locomotion) -> Floats:
        build = self.timeline.build
        return in_chunks(lambda w: room.measure_room(build, part.goals[w]), part.seams, room.MARGIN)

    def goals_at(self, seconds: float) -> Floats:
        """The row of goals nearest to a time."""
        shot = max(i for i, each in enumerate(self.timeline.shots) if each.start <= seconds)
        goals = self.parts[shot].goals
        tick = round((seconds - self.timeline.shots[shot].start) / self.timeline.tick)
        row: Floats = goals[min(tick, len(goals) - 1)]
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
        spans = []
        for part, start, end in self._shots(duration):
            activities = part.activities[: round((end - start) / self.timeline.tick)]
            changes = np.flatnonzero(np.diff(activities, prepend=-1))
            times = [*(start + changes * self.timeline.tick).tolist(), end]
            for index, tick in enumerate(changes):
                spans.append(GaitSpan(times[index], times[index + 1], ACTIVITIES[activities[tick]]))
        return tuple(spans)


@functools.lru_cache(maxsize=3)
def travel(timeline: Timeline, extra: int) -> Travel:
    """Plan every shot, with `extra` beats of standing after the last. The latest is remembered."""
    paces = [shot.pace for shot in timeline.shots]
    paces[-1] = lingering(paces[-1], extra)
    parts = tuple(
        plan_locomotion(
            timeline.build, timeline.ground, shot.line, shot.leaps, pace, shot.course.manner
        )
        for shot, pace in zip(timeline.shots, paces, strict=True)
    )
    for part in parts:
        part.goals.flags.writeable = False
    return Travel(timeline, parts)
