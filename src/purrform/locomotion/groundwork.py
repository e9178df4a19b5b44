"""The planner's steps for a whole course: its route, then its gaits, then its footsteps."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from purrform.geometry.arrays import Floats, Ints
from purrform.locomotion.carrying import body, masses
from purrform.locomotion.chunks import BEAT, NODE, TICK, in_chunks
from purrform.locomotion.jumping import Flight
from purrform.locomotion.manner import Manner
from purrform.locomotion.routing import route as routing
from purrform.locomotion.routing.ballistics import Leap
from purrform.locomotion.routing.line import Line
from purrform.locomotion.routing.pace import Pace
from purrform.locomotion.routing.route import Route
from purrform.locomotion.sizing.build import Build
from purrform.locomotion.stepping import gaits
from purrform.locomotion.stepping.footprints import Steps, footprints
from purrform.locomotion.stepping.schedule import schedule
from purrform.stage.terrain import Terrain

_LEVELLING = 2 * BEAT  # ticks over which the level under the paws is smoothed


@dataclass(frozen=True, eq=False)
class Groundwork:
    terrain: Terrain
    pace: Pace
    flights: Sequence[Flight]
    route: Route
    labels: Ints
    blend: gaits.Blend
    steps: tuple[Steps, ...]
    root: Floats  # (ticks, 4), as in `goals.ROOT`


def route_and_flights(
    build: Build,
    line: Line,
    jumps: Sequence[Leap],
    pace: Pace,
    manner: Manner,
) -> tuple[Route, list[Flight]]:
    give = (0.4 + 0.6 * build.species.trunk.flexibility) * math.sqrt(build.limbs.supple)
    route = routing.lay_route(line, pace, manner, build.span, give)
    ends = np.searchsorted(pace.places, [(leap.start / NODE, leap.end / NODE) for leap in jumps])
    times = (ends * TICK).tolist()
    return route, [_timed(build, leap, *own) for leap, own in zip(jumps, times, strict=True)]


def lay_groundwork(
    build: Build,
    terrain: Terrain,
    line: Line,
    jumps: Sequence[Leap],
    pace: Pace,
    manner: Manner,
) -> Groundwork:
    route, flights = route_and_flights(build, line, jumps, pace, manner)
    labels = gaits.select_gaits(route, build.species)
    blend = gaits.blend(build, route, labels)
    steps = footprints(build, route, blend, terrain, schedule(route, blend, flights))
    root = in_chunks(
        lambda window: body.root(route, masses.levels(route, steps, window), window),
        route.seams,
        _LEVELLING,
    )
    return Groundwork(terrain, pace, flights, route, labels, blend, steps, root)


def _timed(build: Build, leap: Leap, leave: float, land: float) -> Flight:
    # A long back tilts less, so that its ends rise no further than a cat's; so does a low one.
    share = math.sqrt(min(build.limbs.sinks)) / max(build.limbs.span, 1.0)
    up, down = (math.asin(share * math.sin(tilt)) for tilt in leap.tilts)
    sweep, wanting = build.limbs.sweep, float(build.limbs.wanting[0])
    return Flight(leave, max(land, leave + 0.5), replace(leap, tilts=(up, down)), sweep, wanting)
