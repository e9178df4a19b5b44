"""All that is planned for the whole of a course at once: its route, gaits and steps.

Given the groundwork from before an edit, each stage plans only what the change reaches, and widens
the change by its own margin for the next.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from purrform.geometry.arrays import Floats, Ints
from purrform.locomotion.carrying import body, masses
from purrform.locomotion.changes import Change, Earlier, Value, changed, changed_events
from purrform.locomotion.chunks import BEAT, NODE, TICK, in_chunks
from purrform.locomotion.jumping import Flight
from purrform.locomotion.manner import STRIDE, Manner
from purrform.locomotion.routing import route as routing
from purrform.locomotion.routing.ballistics import Leap
from purrform.locomotion.routing.ground import Ground
from purrform.locomotion.routing.line import Line
from purrform.locomotion.routing.pace import Pace
from purrform.locomotion.routing.route import Route
from purrform.locomotion.sizing.build import Build
from purrform.locomotion.stepping import gaits
from purrform.locomotion.stepping.footprints import KNOCK_ON, TREAD, Steps, footprints
from purrform.locomotion.stepping.schedule import Schedule, Swings, schedule

_LEVELLING = 2 * BEAT  # ticks over which the level under the paws is smoothed


@dataclass(frozen=True, eq=False)
class Groundwork:
    ground: Ground
    line: Line
    pace: Pace
    flights: Sequence[Flight]
    route: Route
    labels: Ints
    blend: gaits.Blend
    schedule: Schedule
    steps: tuple[Steps, ...]
    root: Floats  # (ticks, 4), as in `goals.ROOT`


def route_and_flights(
    build: Build,
    line: Line,
    jumps: Sequence[Leap],
    pace: Pace,
    manner: Manner,
    earlier: Earlier[Floats] | None = None,
) -> tuple[Route, list[Flight]]:
    give = (0.4 + 0.6 * build.preset.spine) * math.sqrt(build.limbs.supple)
    route = routing.lay_route(line, pace, manner, build.span, give, earlier)
    ends = np.searchsorted(pace.places, [(leap.start / NODE, leap.end / NODE) for leap in jumps])
    times = (ends * TICK).tolist()
    return route, [_timed(build, leap, *own) for leap, own in zip(jumps, times, strict=True)]


def lay_groundwork(
    build: Build,
    ground: Ground,
    line: Line,
    jumps: Sequence[Leap],
    pace: Pace,
    manner: Manner,
    old: Groundwork | None = None,
) -> Groundwork:
    """`old` may be that of any course for the same animal."""
    change = _moved(old, line, pace, routing.sight(build.span)) if old else Change(0, 0, 0)

    def earlier(part: Callable[[Groundwork], Value]) -> Earlier[Value] | None:
        """A part of the old groundwork, with the change as it stands so far."""
        return Earlier(part(old), change) if old else None

    rows = earlier(lambda old: old.route.rows)
    route, flights = route_and_flights(build, line, jumps, pace, manner, rows)
    if old:
        change = change.widened(routing.MARGIN) | _directed(old, route, flights)
    if old and old.ground is not ground:
        near = ground.unlike(old.ground).near(route.middle, TREAD + build.span).nonzero()[0]
        change |= Change(near.min(initial=len(route.speed)), near.max(initial=0) + 1, 0)
    labels = gaits.choose(route, build.preset, earlier(lambda old: old.labels))
    if old:
        change |= changed(old.labels, labels)
    blend = gaits.blend(build, route, labels, earlier(lambda old: old.blend))
    change = change.widened(gaits.MARGIN)
    swings = schedule(route, blend, flights, earlier=earlier(lambda old: old.schedule))
    steps = footprints(build, route, blend, ground, swings, earlier(lambda old: old.steps))
    if swings.planned:
        change |= _restepped(swings.legs, swings.planned, len(labels))
    root = in_chunks(
        lambda window: body.root(route, masses.levels(route, steps, window), window),
        route.seams,
        _LEVELLING,
        earlier(lambda old: old.root),
    )
    return Groundwork(ground, line, pace, flights, route, labels, blend, swings, steps, root)


def _timed(build: Build, leap: Leap, leave: float, land: float) -> Flight:
    # A long back tilts less, so that its ends rise no further than a cat's; so does a low one.
    share = math.sqrt(min(build.limbs.sinks)) / max(build.limbs.span, 1.0)
    up, down = (math.asin(share * math.sin(tilt)) for tilt in leap.tilts)
    sweep, wanting = build.limbs.sweep, float(build.limbs.wanting[0])
    return Flight(leave, max(land, leave + 0.5), replace(leap, tilts=(up, down)), sweep, wanting)


def _moved(old: Groundwork, line: Line, pace: Pace, sight: int) -> Change:
    """The ticks at which the animal is somewhere new, or within `sight` of a change to its line."""
    nodes = changed(old.line.points, line.points) | changed(old.line.headings, line.headings)
    ticks = changed(old.pace.places, pace.places, nodes.shift)
    start, stop = np.searchsorted(pace.places, [nodes.start - sight, nodes.stop + sight]).tolist()
    if nodes.shift or nodes.start <= nodes.stop:
        ticks |= Change(start, stop, ticks.shift)
    # Time is gained or lost somewhere, even if only in a stand, whose ticks all look alike.
    gained = Change(ticks.start, ticks.start + max(ticks.shift, 0), ticks.shift)
    return ticks | gained if ticks.shift else ticks


def _directed(old: Groundwork, route: Route, flights: Sequence[Flight]) -> Change:
    """The ticks at which anything else that bears on the steps has changed."""
    ticks = len(route.speed)
    change = changed(old.route.style[:, STRIDE], route.style[:, STRIDE])
    change |= changed(old.route.forced, route.forced)
    for was, now in zip(_events(old.route, old.flights), _events(route, flights), strict=True):
        change |= changed_events(was, now, change.shift, ticks)
    return change


def _events(route: Route, flights: Sequence[Flight]) -> tuple[Floats, ...]:
    jumps = [
        (f.leave * BEAT, f.land * BEAT, f.leap.speed, f.leap.climb, *f.leap.tilts) for f in flights
    ]
    seams = np.column_stack([route.seams, route.seams]).astype(float)
    return route.stands * BEAT, seams, np.reshape(jumps, (-1, 6))


def _restepped(legs: Sequence[Swings], planned: tuple[float, float], ticks: int) -> Change:
    """The ticks between the last prints to be kept before a change, and the first after it."""
    start, stop = math.inf, 0.0
    for leg in legs:
        first, last = np.searchsorted(leg.lifts, planned).tolist()
        first, last = first - KNOCK_ON - 2, last + KNOCK_ON + 1
        start = min(start, leg.lifts[first] * BEAT if first >= 0 else 0)
        stop = max(stop, leg.lands[last] * BEAT if last < len(leg.lands) else ticks)
    return Change(int(start), math.ceil(stop), 0)
