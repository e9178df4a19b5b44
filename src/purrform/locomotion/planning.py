"""Plan one unbroken course, from its first stand to its last."""

import math
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from purrform.geometry.arrays import Floats, Ints
from purrform.locomotion.cues import ACTION_NAMES
from purrform.locomotion.actions.performing import Performance, Scenes
from purrform.locomotion.carrying import body, room
from purrform.locomotion.chunks import BEAT, CHUNK, TICK, with_margin
from purrform.locomotion.groundwork import Groundwork
from purrform.locomotion.lazy import LazyRows
from purrform.locomotion.routing.pace import Pace
from purrform.locomotion.sizing.build import Build
from purrform.locomotion.solver import goals as g
from purrform.locomotion.stepping.footprints import Steps

_FIRST_LINGER = 18.0  # beats
# Ticks planned at once. Longer blocks spend less on their margins, but delay the first pose.
_GOAL_BLOCK, _ROOM_BLOCK = 224 * BEAT, 112 * BEAT


class Locomotion:
    """A course's steps. The body is planned over them when and where it is needed."""

    def __init__(
        self, build: Build, groundwork: Groundwork, activities: Ints, performance: Performance
    ) -> None:
        self._build, self.groundwork, self._performance = build, groundwork, performance
        self.activities, ticks = activities, len(activities)  # indices into `activity_names`
        self.goals = goals = LazyRows(ticks, g.WIDTH, _GOAL_BLOCK, performance.goals)

        def measure(window: slice) -> Floats:
            return room.measure_room(build, goals.covering(window.start, window.stop)[window])

        self.room = LazyRows(
            ticks, g.ROOM_WIDTH, _ROOM_BLOCK, partial(with_margin, measure, ticks, room.MARGIN)
        )

    @cached_property
    def steps(self) -> tuple[Steps, ...]:
        return self._performance.steps()

    def unplanned(self) -> "Locomotion":
        """The same, with tables of its own that have no rows yet."""
        return Locomotion(self._build, self.groundwork, self.activities, self._performance)


def plan_locomotion(build: Build, work: Groundwork, scenes: Scenes, known: Scenes) -> Locomotion:
    route, terrain = work.route, work.terrain
    carry = partial(body.plan_body, build, route, work.blend, terrain, work.steps, work.flights)
    plain = partial(with_margin, carry, len(work.labels), body.MARGIN)
    performance = Performance(
        build, terrain, work.pace.bouts, work.steps, route.seams, plain, scenes, known
    )
    return Locomotion(build, work, _activities(build, work), performance)


def activity_names(build: Build) -> tuple[str, ...]:
    return (*build.species.gaits, "stand", "jump", *ACTION_NAMES)


def _activities(build: Build, work: Groundwork) -> Ints:
    route, names = work.route, activity_names(build)
    activities = np.tile(np.arange(len(build.gaits), dtype=np.int8), 2).take(work.labels)
    halted = np.flatnonzero(np.diff(route.travel[:, 0]) < 1e-6 * TICK)
    still = route.travel[halted + 1, 1] - route.travel[halted, 1] < 1e-6 * TICK
    activities[halted[still] + 1] = names.index("stand")
    spans = {
        "stand": route.stands.tolist(),
        "jump": [(f.lifts.min(), f.lands.max()) for f in work.flights],
    }
    for name, times in spans.items():
        for start, end in times:
            activities[round(start * BEAT) : round(end * BEAT)] = names.index(name)
    for bout in work.pace.bouts:
        ticks = activities[round(bout.start * BEAT) : round(bout.end * BEAT)]
        # Panting on the move, or over another action, leaves that its name.
        ticks[ticks == names.index("stand")] = names.index(bout.name)
    return activities


def lingering(pace: Pace, beats: float) -> Pace:
    """Stand on at the end for at least some beats, and a margin more.

    Whole chunks of fixed lengths are added, so standing for longer never changes what came before.
    """
    chunks = math.ceil(max(beats + body.MARGIN * TICK - _FIRST_LINGER, 0) / CHUNK)
    seams = np.round(BEAT * (_FIRST_LINGER + CHUNK * np.arange(chunks + 1))).astype(int)
    stands = pace.stands.copy()
    stands[-1, 1] += seams[-1] * TICK
    return replace(
        pace,
        places=np.pad(pace.places, (0, seams[-1]), "edge"),
        wand_times=np.pad(pace.wand_times, (0, seams[-1]), "edge"),
        seams=np.concatenate([pace.seams, pace.seams[-1] + seams]),
        stands=stands,
    )
