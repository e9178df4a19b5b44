"""The trajectories of the hind and front point masses, and the shape of the spine between them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.curves import lengths, sines_and_cosines
from purrform.geometry.filters import ease, envelope, greater, middle_of, saturate, smooth
from purrform.locomotion.chunks import BEAT, TICK
from purrform.locomotion.jumping import PREPARE, RECOVER, Flight
from purrform.locomotion.manner import BOUNCE, CROUCH
from purrform.locomotion.routing.ground import Ground
from purrform.locomotion.routing.route import FRONT, HIND, Route
from purrform.locomotion.sizing.build import Build
from purrform.locomotion.sizing.spine import ARCHES
from purrform.locomotion.stepping.footprints import LEAN, Steps
from purrform.locomotion.stepping.gaits import Blend
from purrform.locomotion.stepping.paws import Paw

_STOOP = np.array([0.24, 0.3])  # how far a full crouch lowers the hips and the chest


@dataclass(eq=False)
class Trunk:
    """The trunk over a window of ticks. Pairs are hind, front."""

    middle: Floats  # (ticks, 2), in plan
    heading: Floats  # of the line between the masses
    heights: Floats  # (ticks, 2)
    steady: Floats  # (ticks, 2), the heights without the gait's bounce
    ground: Floats  # (ticks, 2), the level that each girdle's paws stand on
    arch: Floats
    bend: Floats
    span: Floats  # between the masses
    lean: Floats
    sways: Floats  # (ticks, 4), as in `goals.SWAYS`
    nod: Floats  # radians that the neck dips in time with the forelegs
    moving: Floats  # 0 standing to 1 under way
    jumping: Floats  # how far a jump has taken over

    def tilt(self) -> Floats:
        """Radians nose up."""
        rise = (self.heights[:, FRONT] - self.heights[:, HIND]) / self.span
        return np.arcsin(saturate(rise, 0.98) * (1 + 0.3 * np.minimum(rise * rise, 0.06)))

    def masses(self) -> Floats:
        """(ticks, 2, 3)"""
        up, level = sines_and_cosines(self.tilt()) * (self.span / 2)
        x, z = sines_and_cosines(self.heading) * level
        centre = np.array([self.middle[:, 0], middle_of(self.heights), self.middle[:, 1]])
        arm = np.array([x, up, z])
        return np.array([centre - arm, centre + arm]).transpose(2, 0, 1)


def _span(build: Build, arch: Floats, bend: Floats) -> Floats:
    """The distance between the girdles: the chord of a spine that is arched and bent."""
    half = np.maximum(np.abs(bend) / 2, 1e-9)
    return np.asarray(np.interp(arch, ARCHES, build.spans) * sines_and_cosines(half)[0] / half)


def carry_trunk(
    build: Build,
    route: Route,
    blend: Blend,
    terrain: Ground,
    steps: Sequence[Steps],
    paws: Sequence[Paw],
    window: slice,
) -> Trunk:
    """The trunk as the gait moves it: each girdle answers to its own pair of legs."""
    pace = greater(lengths(route.girdle_velocities[window]))
    moving = smooth(ease(pace, 0.0, 0.3), 0.5 * BEAT)
    # Legs run along the first axis; `[:2]` are the left ones and `[2:]` the right.
    stride = sines_and_cosines(2 * np.pi * np.array([paw.cycle for paw in paws]))[1]
    step = 2 * stride * stride - 1
    forward = np.array([paw.forward for paw in paws])

    crouch, bounce = route.style[window, CROUCH, None], route.style[window, BOUNCE, None]
    # A gallop that is forced on a slow path rocks less.
    rock = blend.of("rock") * (0.45 + 0.55 * ease(pace, 0.2, 1.3))[:, None] * (1 + 0.3 * bounce)
    bob = -rock * (stride[:2] + stride[2:]).T / 2
    spring = 1 + bounce * np.where(bounce > 0, blend.of("springiest")[:, None], 0.9)
    bob -= spring * blend.of("bounce") * (step[:2] + step[2:]).T / 2
    swagger = 1 + 0.5 * np.maximum(bounce, 0)
    yaws = -swagger * blend.of("yaw") * saturate(forward[:2] - forward[2:], 1.2).T
    rolls = swagger * blend.of("roll") * (stride[:2] - stride[2:]).T / 2
    # The back rounds as the hind paws and the front ones close on each other.
    closing = (forward[0] + forward[2] - forward[1] - forward[3]) / 2
    arch = blend.of("flex") * saturate(closing / build.limbs.sweep**0.5 + 0.1, 1.35)
    # The head goes down as a foreleg takes the weight.
    nod = middle_of(blend.of("nod") * np.array([step[1] + step[3], stride[1] + stride[3]]).T)
    moves = smooth(moving[:, None] * np.column_stack([bob, arch, yaws, rolls, nod]), 0.09 * BEAT)

    lean = -np.arctan(LEAN * route.acceleration[window, 0])
    ground = levels(route, steps, window)
    steady = ground + build.heights * np.cos(lean)[:, None] - moving[:, None] * blend.of("crouch")
    # A long stride can straddle a crest, which the body must still go over.
    crest = np.clip(terrain(route.girdles[window]) - ground - 0.06, 0.0, 0.6)
    if crest.any():
        steady += envelope(crest, 0.3 * BEAT)
    sinks = build.limbs.sinks
    stoop = np.where(crouch > 0, sinks * _STOOP * (1 - 0.5 * blend.galloping[:, None]), 0.045)
    steady -= crouch * stoop
    # Speeding up lowers the chest and braking the haunches, as when thrust meets the ground.
    surge = route.acceleration[window, 1]
    steady -= 0.14 * sinks * np.column_stack([np.maximum(-surge, 0), np.maximum(surge, 0)])
    # On a slope the body keeps a little nearer level than the ground, by folding the uphill legs.
    slope = ground[:, FRONT] - ground[:, HIND]
    steady -= 0.2 * np.column_stack([np.maximum(-slope, 0), np.maximum(slope, 0)]).clip(0, 0.6)

    headings = route.girdle_headings[window]
    bend = headings[:, FRONT] - headings[:, HIND]
    return Trunk(
        middle=(route.girdles[window, HIND] + route.girdles[window, FRONT]) / 2,
        heading=(route.heading[window] + middle_of(headings)) / 2,
        heights=steady + moves[:, :2],
        steady=steady,
        ground=ground,
        arch=moves[:, 2],
        bend=bend,
        span=_span(build, moves[:, 2], bend),
        lean=lean,
        sways=moves[:, [3, 5, 4, 6]],
        nod=moves[:, 7],
        moving=moving,
        jumping=np.zeros(len(moving)),
    )


def levels(route: Route, steps: Sequence[Steps], window: slice) -> Floats:
    """The level that each girdle's paws stand on, (ticks, 2)."""
    ground = np.column_stack([_ground(route, steps, girdle, window) for girdle in (HIND, FRONT)])
    return smooth(ground, 0.3 * BEAT)


def _ground(route: Route, steps: Sequence[Steps], girdle: int, window: slice) -> Floats:
    travel = route.travel[window, girdle]
    left, right = (np.interp(travel, leg.travel, leg.heights) for leg in steps[girdle::2])
    return (left + right) / 2


def leap(build: Build, trunk: Trunk, steps: Sequence[Steps], flight: Flight, times: Floats) -> None:
    """Hand the trunk over to a jump, and back."""
    near = slice(*np.searchsorted(times, [flight.leave - PREPARE, flight.land + RECOVER], "right"))
    times = times[near]
    share = flight.share(times)
    stances = [int(np.searchsorted(leg.lands, flight.land - 0.01)) for leg in steps]
    before, after = (
        np.array([leg.heights[k + later] for leg, k in zip(steps, stances, strict=True)])
        .reshape(2, 2)
        .mean(axis=0)
        for later in (0, 1)
    )
    heights = build.heights + flight.heights(times, build.span, before, after, build.limbs.sinks)
    # The crouch and the recovery last for some steps, over which the ground may slope.
    last, first = (
        x.reshape(2, 2).mean(axis=0) for x in (flight.last_stances, flight.first_stances)
    )
    heights += ease(times[:, None], last + 0.2, last - 0.8) * (trunk.ground[near] - before)
    heights += ease(times[:, None], first - 0.2, first + 0.8) * (trunk.ground[near] - after)
    trunk.heights[near] += share[:, None] * (heights - trunk.heights[near])
    trunk.steady[near] += share[:, None] * (heights - trunk.steady[near])
    arch = build.preset.spine * build.limbs.supple * flight.arch(times)
    trunk.arch[near] += share * (arch - trunk.arch[near])
    trunk.span[near] = _span(build, trunk.arch[near], trunk.bend[near])
    trunk.sways[near] *= 1 - share[:, None]
    trunk.nod[near] *= 1 - share
    trunk.jumping[near] = np.maximum(trunk.jumping[near], share)


def flights_near(flights: Sequence[Flight], window: slice) -> list[Flight]:
    start, end = window.start * TICK, window.stop * TICK
    return [flight for flight in flights if flight.land > start - 6 and flight.leave < end + 6]
