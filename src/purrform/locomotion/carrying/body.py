"""Plan the whole body's goals for one window of ticks, from the route and the steps."""

from collections.abc import Sequence

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.filters import middle_of, smooth
from purrform.locomotion.carrying import balance, masses
from purrform.locomotion.carrying.carriage import carry
from purrform.locomotion.carrying.stooping import keep_in_reach, keep_off_the_ground
from purrform.locomotion.carrying.whims import whims
from purrform.locomotion.chunks import BEAT, beats
from purrform.locomotion.jumping import Flight
from purrform.locomotion.routing.route import FRONT, Route
from purrform.locomotion.sizing.build import Build
from purrform.locomotion.solver import goals as g
from purrform.locomotion.stepping.flying import fly
from purrform.locomotion.stepping.footprints import Steps
from purrform.locomotion.stepping.gaits import Blend
from purrform.locomotion.stepping.passing import make_way
from purrform.locomotion.stepping.paws import duck, move_paw
from purrform.stage.terrain import Terrain

MARGIN = 16 * BEAT  # ticks: all the filters and springs below, end to end, see no further
_SHRUG = 0.045  # how far a loaded shoulder blade rides up


def root(route: Route, levels: Floats, window: slice) -> Floats:
    """The columns of `goals.ROOT`, from the `masses.levels` of the same window."""
    x, z = route.middle[window].T
    return np.array([x, middle_of(levels), z, route.heading[window]]).T


def plan_body(
    build: Build,
    route: Route,
    gaits: Blend,
    terrain: Terrain,
    steps: Sequence[Steps],
    flights: Sequence[Flight],
    window: slice,
) -> Floats:
    """Rows of goals, one a tick."""
    blend, life = gaits[window], whims(route.seams, window)
    # Columns are padded, since at a round number of bytes apart they evict each other from a cache.
    goals = np.zeros((window.stop - window.start + 8, g.WIDTH), order="F")[:-8]
    paws = [
        move_paw(build, route, blend, terrain, leg, steps[leg], window, own)
        for leg, own in enumerate(g.legs_of(goals).swapaxes(0, 1))
    ]
    trunk = masses.carry_trunk(build, route, blend, terrain, steps, paws, window)
    times = beats(window)
    for flight in masses.flights_near(flights, window):
        masses.leap(build, trunk, steps, flight, times)
    keep_off_the_ground(build, trunk)
    trunk.heights[:, FRONT] += 0.005 * (life.breath - 1)

    prints = g.legs_of(goals)[..., g.BALL : g.BALL + 3 : 2]
    down, floor = ~np.array([paw.swinging for paw in paws]).T, middle_of(trunk.support_height)
    shift = balance.correction(trunk.masses, floor, prints, down)
    shift *= 1 - trunk.jumping[:, None]  # nothing can steer a flight
    keep_in_reach(build, trunk, g.legs_of(goals), down, shift)

    points, tilt = trunk.masses, trunk.tilt
    body = np.array([trunk.heading, tilt]).T
    for leg, paw in enumerate(paws):
        girdle = leg % 2
        headroom = (points[:, girdle, 1] - paw.goals[:, g.FLOOR]) / build.heights[girdle]
        duck(paw, headroom, build.limbs.sinks[girdle])
        fly(build, terrain, leg, steps[leg], paw, points[:, girdle], body)
    make_way(paws, trunk.heading, trunk.bend, route.speed[window], build.limbs.paw)
    for paw in paws[FRONT::2]:
        shrug = _SHRUG * build.species.trunk.flexibility * trunk.moving * (paw.load - 0.45)
        paw.goals[:, g.SHRUG] = smooth(shrug, 0.1 * BEAT)
    goals[:, g.ROOT : g.ROOT + 4] = root(route, trunk.support_height, window)
    goals[:, g.MASSES : g.MASSES + 6] = points.reshape(-1, 6)
    goals[:, g.BALANCE : g.BALANCE + 2] = shift
    goals[:, g.LEAN], goals[:, g.ARCH], goals[:, g.BEND] = trunk.lean, trunk.arch, trunk.bend
    goals[:, g.REST] = 1.0
    goals[:, g.SWAYS : g.SWAYS + 4] = trunk.sways
    carry(goals, build, route, window, blend, trunk, life)
    return goals
