"""Plan one unbroken course, from its first stand to its last."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from purrform.geometry.arrays import Floats, Ints
from purrform.locomotion.actions import ACTION_NAMES
from purrform.locomotion.actions.performing import perform
from purrform.locomotion.carrying import body
from purrform.locomotion.chunks import BEAT, CHUNK, NODE, TICK, in_chunks
from purrform.locomotion.jumping import Flight
from purrform.locomotion.manner import Manner
from purrform.locomotion.routing.ballistics import Leap
from purrform.locomotion.routing.edges import Ground
from purrform.locomotion.routing.line import Line
from purrform.locomotion.routing.pace import Pace
from purrform.locomotion.routing.route import lay_route
from purrform.locomotion.sizing.build import Build
from purrform.locomotion.stepping import gaits
from purrform.locomotion.stepping.footprints import Steps, footprints
from purrform.locomotion.stepping.schedule import schedule

ACTIVITIES = ("walk", "trot", "gallop", "stand", "jump", *ACTION_NAMES)
_FIRST_LINGER = 18.0  # beats


@dataclass(frozen=True, eq=False)
class Locomotion:
    goals: Floats  # (ticks, goals.WIDTH)
    seams: Ints
    activities: Ints  # (ticks,), indices into ACTIVITIES
    steps: tuple[Steps, ...]


def plan_locomotion(
    build: Build, ground: Ground, line: Line, jumps: Sequence[Leap], pace: Pace, manner: Manner
) -> Locomotion:
    route = lay_route(line, pace, manner, build.span)
    flights = [_timed(leap, pace) for leap in jumps]
    labels = gaits.choose(route)
    shares = gaits.blend(route, labels)
    swings = schedule(route, shares, flights)
    steps = tuple(footprints(build, route, shares, ground, leg, swings) for leg in range(4))
    goals = in_chunks(
        lambda window: body.plan_body(build, route, shares, ground, steps, flights, window),
        # Two chunks at a time share their margins.
        np.append(route.seams[: max(len(route.seams) - 2, 1) : 2], route.seams[-1]),
        body.MARGIN,
    )
    steps = perform(build, ground, pace.bouts, steps, route.seams, goals)

    activities = np.minimum(labels, ACTIVITIES.index("gallop"))
    activities[np.abs(route.girdle_velocities).max(axis=(1, 2)) < 1e-6] = ACTIVITIES.index("stand")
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
    return Locomotion(goals, route.seams, activities, steps)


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


def _timed(leap: Leap, pace: Pace) -> Flight:
    leave, land = np.searchsorted(pace.places, np.array([leap.start, leap.end]) / NODE) * TICK
    return Flight(float(leave), float(max(land, leave + 0.5)), leap)
