"""Plan one unbroken course, from its first stand to its last."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from purrform.geometry.arrays import Floats, Ints
from purrform.locomotion.actions import ACTION_NAMES
from purrform.locomotion.actions.performing import Performance
from purrform.locomotion.carrying import body, masses, room
from purrform.locomotion.chunks import BEAT, CHUNK, NODE, TICK, with_margin
from purrform.locomotion.jumping import Flight
from purrform.locomotion.lazy import LazyRows
from purrform.locomotion.manner import Manner
from purrform.locomotion.routing.ballistics import Leap
from purrform.locomotion.routing.ground import Ground
from purrform.locomotion.routing.line import Line
from purrform.locomotion.routing.pace import Pace
from purrform.locomotion.routing.route import Route, lay_route
from purrform.locomotion.sizing.build import Build
from purrform.locomotion.solver import goals as g
from purrform.locomotion.stepping import gaits
from purrform.locomotion.stepping.footprints import Steps, footprints
from purrform.locomotion.stepping.schedule import schedule
from purrform.locomotion.style import GAIT_NAMES

ACTIVITIES = (*GAIT_NAMES, "stand", "jump", *ACTION_NAMES)
_FIRST_LINGER = 18.0  # beats


@dataclass(frozen=True, eq=False)
class Locomotion:
    """A course's steps. The body is planned over them when and where it is needed."""

    root: Floats  # (ticks, 4), as in `goals.ROOT`
    activities: Ints  # (ticks,), indices into ACTIVITIES
    goals: LazyRows
    room: LazyRows
    _performance: Performance

    @cached_property
    def steps(self) -> tuple[Steps, ...]:
        return self._performance.steps()


def route_and_flights(
    build: Build, line: Line, jumps: Sequence[Leap], pace: Pace, manner: Manner
) -> tuple[Route, list[Flight]]:
    give = (0.4 + 0.6 * build.preset.spine) * math.sqrt(build.limbs.supple)
    route = lay_route(line, pace, manner, build.span, give)
    return route, [_timed(build, leap, pace) for leap in jumps]


def plan_locomotion(
    build: Build, ground: Ground, line: Line, jumps: Sequence[Leap], pace: Pace, manner: Manner
) -> Locomotion:
    route, flights = route_and_flights(build, line, jumps, pace, manner)
    labels = gaits.choose(route, build.preset)
    blend = gaits.blend(build, route, labels)
    swings = schedule(route, blend, flights)
    steps = tuple(footprints(build, route, blend, ground, leg, swings) for leg in range(4))
    ticks = len(route.speed)
    whole = slice(0, ticks)
    carry = partial(body.plan_body, build, route, blend, ground, steps, flights)
    plain = partial(with_margin, carry, ticks, body.MARGIN)
    performance = Performance(build, ground, pace.bouts, steps, route.seams, plain)
    goals = LazyRows(ticks, g.WIDTH, performance.goals)

    def measure(window: slice) -> Floats:
        return room.measure_room(build, goals.covering(window.start, window.stop)[window])

    rooms = LazyRows(ticks, g.ROOM_WIDTH, partial(with_margin, measure, ticks, room.MARGIN))
    root = body.root(route, masses.levels(route, steps, whole), whole)
    return Locomotion(root, _activities(route, labels, flights, pace), goals, rooms, performance)


def _activities(route: Route, labels: Ints, flights: Sequence[Flight], pace: Pace) -> Ints:
    activities = labels % gaits.RIGHT_LEAD
    still = np.abs(route.girdle_velocities).reshape(-1, 4).T < 1e-6
    activities[np.logical_and.reduce(list(still))] = ACTIVITIES.index("stand")
    spans = {
        "stand": route.stands.tolist(),
        "jump": [(f.lifts.min(), f.lands.max()) for f in flights],
    }
    for name, times in spans.items():
        for start, end in times:
            activities[round(start * BEAT) : round(end * BEAT)] = ACTIVITIES.index(name)
    for bout in pace.bouts:
        ticks = activities[round(bout.start * BEAT) : round(bout.end * BEAT)]
        # Panting on the move, or over another action, leaves that its name.
        ticks[ticks == ACTIVITIES.index("stand")] = ACTIVITIES.index(bout.name)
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


def _timed(build: Build, leap: Leap, pace: Pace) -> Flight:
    leave, land = np.searchsorted(pace.places, np.array([leap.start, leap.end]) / NODE) * TICK
    # A long back tilts less, so that its ends rise no further than a cat's; so does a low one.
    share = math.sqrt(build.limbs.sinks.min()) / max(build.limbs.span, 1.0)
    up, down = (math.asin(share * math.sin(tilt)) for tilt in leap.tilts)
    leap = replace(leap, tilts=(up, down))
    sweep, wanting = build.limbs.sweep, float(build.limbs.wanting[0])
    return Flight(float(leave), float(max(land, leave + 0.5)), leap, sweep, wanting)
