"""Plan the whole body's goals for one window of ticks, from the route and the steps."""

from collections.abc import Sequence

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.filters import smooth
from purrform.locomotion.carrying import balance, masses
from purrform.locomotion.carrying.carriage import carry
from purrform.locomotion.carrying.whims import whims
from purrform.locomotion.chunks import BEAT, beats
from purrform.locomotion.jumping import Flight
from purrform.locomotion.routing.ground import Ground
from purrform.locomotion.routing.route import FRONT, Route
from purrform.locomotion.sizing.build import Build
from purrform.locomotion.solver import goals as g
from purrform.locomotion.stepping.flying import fly
from purrform.locomotion.stepping.footprints import Steps
from purrform.locomotion.stepping.gaits import Blend
from purrform.locomotion.stepping.passing import make_way
from purrform.locomotion.stepping.paws import duck, move_paw

MARGIN = 16 * BEAT  # ticks: all the filters and springs below, end to end, see no further
_SHRUG = 0.045  # how far a loaded shoulder blade rides up


def root(route: Route, levels: Floats, window: slice) -> Floats:
    """The columns of `goals.ROOT`, from the `masses.levels` of the same window."""
    x, z = route.middle[window].T
    return np.column_stack([x, (levels[:, 0] + levels[:, 1]) / 2, z, route.heading[window]])


def plan_body(
    build: Build,
    route: Route,
    gaits: Blend,
    ground: Ground,
    steps: Sequence[Steps],
    flights: Sequence[Flight],
    window: slice,
) -> Floats:
    """Rows of goals, one a tick."""
    blend, life = gaits[window], whims(route.seams, window)
    paws = [move_paw(build, route, blend, ground, leg, steps[leg], window) for leg in range(4)]
    trunk = masses.carry_trunk(build, route, blend, ground, steps, paws, window)
    for flight in masses.flights_near(flights, window):
        masses.leap(build, trunk, steps, flight, beats(window))
    masses.keep_off_the_ground(build, trunk)
    trunk.heights[:, FRONT] += 0.005 * (life.breath - 1)

    prints = np.stack([paw.goals[:, g.BALL : g.BALL + 3 : 2] for paw in paws], axis=1)
    down = ~np.column_stack([paw.swinging for paw in paws])
    shift = balance.correction(trunk.masses(build), trunk.ground.mean(axis=1), prints, down)
    shift *= 1 - trunk.jumping[:, None]  # nothing can steer a flight
    masses.keep_in_reach(build, trunk, paws, shift)

    points = trunk.masses(build)
    body = np.column_stack([trunk.heading, trunk.tilt(build)])
    goals = np.zeros((len(points), g.WIDTH), order="F")
    for leg, paw in enumerate(paws):
        girdle = leg % 2
        headroom = (points[:, girdle, 1] - paw.goals[:, g.FLOOR]) / build.heights[girdle]
        duck(paw, headroom, build.limbs.sinks[girdle])
        fly(build, ground, leg, steps[leg], paw, points[:, girdle], body)
    make_way(paws, trunk.heading, trunk.bend, route.speed[window], build.limbs.paw)
    for leg, paw in enumerate(paws):
        if leg % 2 == FRONT:
            paw.goals[:, g.SHRUG] = smooth(
                _SHRUG * build.preset.spine * trunk.moving * (paw.load - 0.45), 0.1 * BEAT
            )
        goals[:, g.LEGS + leg * g.LEG_WIDTH :][:, : g.LEG_WIDTH] = paw.goals
    goals[:, g.ROOT : g.ROOT + 4] = root(route, trunk.ground, window)
    goals[:, g.MASSES : g.MASSES + 6] = points.reshape(-1, 6)
    goals[:, g.BALANCE : g.BALANCE + 2] = shift
    goals[:, g.LEAN], goals[:, g.ARCH], goals[:, g.BEND] = trunk.lean, trunk.arch, trunk.bend
    goals[:, g.REST] = 1.0
    goals[:, g.SWAYS : g.SWAYS + 4] = trunk.sways
    carry(goals, build, route, window, blend, trunk, life)
    return goals
