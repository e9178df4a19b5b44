"""Lay a course's actions over its locomotion."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.filters import ease
from purrform.locomotion.actions import ON_THE_MOVE, Bout
from purrform.locomotion.actions.life import enliven
from purrform.locomotion.actions.pant import pant
from purrform.locomotion.actions.resting import rest_on_ground
from purrform.locomotion.actions.routine import compose, routines
from purrform.locomotion.actions.score import Footstep, channel
from purrform.locomotion.actions.staging import blank_score, goals_for
from purrform.locomotion.carrying.whims import whims
from purrform.locomotion.chunks import BEAT, beats
from purrform.locomotion.routing.edges import Ground
from purrform.locomotion.sizing.build import Build
from purrform.locomotion.solver import goals as g
from purrform.locomotion.stepping.footprints import Steps

_WINDOW = 200 * BEAT  # ticks worked on at once
_HANDOVER = (2.5, 0.4)  # beats to take the body over from the stand, and the legs


def perform(
    build: Build,
    ground: Ground,
    bouts: Sequence[Bout],
    steps: Sequence[Steps],
    seams: Ints,
    goals: Floats,
) -> tuple[Steps, ...]:
    """Change `goals` in place, and return the steps with those that the actions take."""
    if not bouts:
        return tuple(steps)
    footsteps: list[Footstep] = []
    free = np.ones(len(goals))
    for routine in routines([bout for bout in bouts if bout.name not in ON_THE_MOVE]):
        start, end = routine[0].start, routine[-1].end
        middle = (start + end) / 2
        stances = [(leg, np.searchsorted(leg.lands, middle)) for leg in steps]
        # After a turn on the spot, the last paw can be late.
        landed = max((leg.lands[k - 1] for leg, k in stances if k), default=start)
        start = min(max(start, landed), (start + routine[0].end) / 2)
        routine[0] = replace(routine[0], start=start)
        prints = np.array([np.insert(leg.points[k], 1, leg.heights[k]) for leg, k in stances])
        soles = np.array([leg.attitudes[k] for leg, k in stances])
        score = blank_score(build, ground, goals[round(middle * BEAT)], prints, soles)
        compose(score, routine)
        lifts = rest_on_ground(score)
        footsteps += score.footsteps
        for window in _windows(start, end):
            times, base = beats(window), goals[window]
            postures = lifts.add_to(score.postures(times), times)
            own = goals_for(build, score.site, postures)
            enliven(own, base, postures, times, whims(seams, window))
            inside = np.minimum(times - start, end - times)[:, None]
            for columns, handover in zip(
                (slice(g.MASSES, g.LEGS), slice(g.LEGS, None)), _HANDOVER, strict=True
            ):
                share = ease(inside, 0.0, min(handover, (end - start) / 2))
                base[:, columns] += share * (own[:, columns] - base[:, columns])
            free[window] = 1 - postures[:, channel("busy").start]
    for bout in bouts:
        if bout.name in ON_THE_MOVE:
            for window in _windows(bout.start, bout.end):
                pant(build, goals[window], beats(window), bout, free[window])
    return tuple(
        _with_footsteps(own, [step for step in footsteps if step.leg == leg])
        for leg, own in enumerate(steps)
    )


def _windows(start: float, end: float) -> Iterator[slice]:
    stop = math.ceil(end * BEAT)
    for first in range(math.ceil(start * BEAT), stop, _WINDOW):
        yield slice(first, min(first + _WINDOW, stop))


def _with_footsteps(steps: Steps, added: Sequence[Footstep]) -> Steps:
    if not added:
        return steps
    lifts = [step.lift for step in added]
    at = np.searchsorted(steps.lifts, lifts)
    return Steps(
        lifts=np.insert(steps.lifts, at, lifts),
        lands=np.insert(steps.lands, at, [step.land for step in added]),
        flights=np.insert(steps.flights, at, False),
        points=np.insert(steps.points, at + 1, [step.point for step in added], axis=0),
        heights=np.insert(steps.heights, at + 1, [step.height for step in added]),
        attitudes=np.insert(steps.attitudes, at + 1, [step.attitude for step in added], axis=0),
        travel=np.insert(steps.travel, at + 1, steps.travel[at]),
    )
