"""The trunk as a hind and a front point mass: their trajectories, and the spine between them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import numpy as np

from purrform.body.model import BodyModel
from purrform.body.spine import ARCHES
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import sines_and_cosines
from purrform.geometry.filters import ease, envelope, middle_of, saturate
from purrform.locomotion.chunks import TICK, TICKS_PER_UNIT, blur
from purrform.locomotion.drift import Drifts
from purrform.locomotion.footsteps.foot_locking import LEAN, Steps
from purrform.locomotion.footsteps.gait_selection import GALLOP, Blend
from purrform.locomotion.footsteps.swing import Paws
from purrform.locomotion.jump.pose import PREPARE, RECOVER, TimedJump
from purrform.locomotion.trajectory.requests import Sliders
from purrform.locomotion.trajectory.root import Route
from purrform.runtime.channels import Channel, Channels
from purrform.solver.channels import Sway
from purrform.solver.legs import FRONT, HIND, LEFT_LEGS, LF, LH, RF, RH, RIGHT_LEGS, girdle_of
from purrform.stage.terrain import Terrain

_MOVING, _ROCKING = 0.3, (0.2, 1.3)  # speeds: for a gait's moves in full; over which rocking grows
_SLOW_MOVING = 0.6  # a slow animal's moves are in full at this share of its usual walking speed
_SLOW_ROCK, _GALLOP_STOOP = 0.45, 0.5  # the shares of rock left when slow, and of a crouch at speed
_STIFF_STOOP = 0.35  # the share of a crouch that an animal with no flexibility manages
_BOUNCE_ROCK, _BOUNCE_SWAGGER, _BOUNCE_DAMPING = 0.3, 0.5, 0.9  # shares, for full `Style.bounce`
_SPRING_DRIFT, _SWAGGER_DRIFT = 0.2, 0.1  # shares by which the bounce and the sways drift
_ROCK_DRIFT = 0.06  # the same, for the rock
_STALK_STILLNESS = 0.4  # the share of the sways that a stalk takes out
_DROP = 0.13  # the share of a bounce's overtone, by which a girdle falls faster than it rises
_ONWARDS = 0.08  # the speed, forwards or backwards, at which the trunk bends with the stride
_UPHILL = 0.2  # the share of a slope's rise by which the uphill legs fold
_HIGH_RISERS, _RISER_BLUR = (0.4, 0.8), 1.0  # hip heights over which they stop; time units
_BANK, _MOST_BANK, _BANK_BLUR = 0.45, 0.3, 0.6  # the share of a side slope; radians; time units
_STEEPEST, _TILT_GAIN, _TILT_GAIN_UNTIL = 0.98, 0.3, 0.06  # a soft limit on the tilt's sine
_GLANCE, _SEAM = 8, 0.01  # ticks between first looks at a mesh; hip heights added to their reach
# These are time units.
_MOVING_BLUR, _MOVES_BLUR, _SUPPORT_BLUR, _CREST_RADIUS = 0.5, 0.09, 0.3, 0.3
_ON_SLOPE, _OFF_SLOPE = 0.8, 0.2  # from a stance beside a jump, away from the flight and into it
# These are hip heights.
_STOOP, _TIPTOE = np.array([[0.24], [0.3]]), 0.045  # each girdle in a full crouch, and its opposite
_THRUST, _LOW_CREST, _MOST_RISE = 0.14, 0.06, 0.6  # the drop for 1 g; the least and most of a rise
_MOST_SPLIT, _MOST_GATHER, _GATHER_BIAS = 1.2, 1.35, 0.1  # paws fore and aft, for yaw and for arch

_FORWARDS = np.array([[-1.0], [1.0]])  # which way each girdle is from the middle


class _Moves(Channels):
    """What the legs do to the trunk. The channels are as in `Trunk`."""

    bob: Annotated[Channel, 2]
    arch: Channel
    sways: Annotated[Sway, 2]
    lean: Channel
    bend: Channel
    nod: Channel
    swings: Annotated[Channel, 2]


@dataclass(eq=False)
class Trunk:
    """The trunk over a window of ticks. Pairs are hind, front."""

    middle: Floats  # (ticks, 2), in plan
    heading: Floats  # of the line between the masses
    heights: Floats  # (ticks, 2)
    steady: Floats  # (ticks, 2), the heights without the gait's bounce
    support_height: Floats  # (ticks, 2), the level that each girdle's paws stand on
    arch: Floats
    bend: Floats
    span: Floats  # between the masses
    lean: Floats
    bank: Floats  # more roll, with the ground, which the head does not follow
    sways: Floats  # (ticks, 4), as in `Goals.sways`
    undulation: Floats  # the part of the bend that is in time with the stride
    nod: Floats  # radians that the neck dips in time with the forelegs
    swings: Floats  # (ticks, 2), radians that the gait swings the tail and the neck sideways
    moving: Floats  # 0 standing to 1 under way
    jumping: Floats  # how far a jump has taken over

    def lower(self, by: Floats) -> None:
        """Lower the girdles, and drop what is cached of their heights."""
        self.heights -= by
        for name in ("rise", "tilt", "masses"):
            vars(self).pop(name, None)

    @cached_property
    def facing(self) -> Floats:
        return sines_and_cosines(self.heading)

    @cached_property
    def girdle_facings(self) -> Floats:
        """The sine and cosine of each girdle's own heading, (2, girdles, ticks)."""
        return sines_and_cosines(self.heading + _FORWARDS / 2 * self.bend + self.sways.T[::2])

    @cached_property
    def girdle_rolls(self) -> Floats:
        return np.asarray(self.lean + self.bank + self.sways.T[1::2])

    @cached_property
    def rise(self) -> Floats:
        """The sine of the tilt."""
        rise = (self.heights[:, FRONT] - self.heights[:, HIND]) / self.span
        gain = 1 + _TILT_GAIN * np.minimum(rise * rise, _TILT_GAIN_UNTIL)
        return np.asarray(saturate(rise, _STEEPEST) * gain)

    @cached_property
    def tilt(self) -> Floats:
        """Radians nose up."""
        return np.arcsin(self.rise)

    @cached_property
    def masses(self) -> Floats:
        """The position of each girdle, (ticks, 2, 3)."""
        masses, arm = np.empty((2, 3, len(self.span))), np.empty((3, len(self.span)))
        centre = masses[FRONT]
        centre[::2], centre[1] = self.middle.T, middle_of(self.heights)
        arm[::2], arm[1] = self.facing * np.sqrt(1 - np.square(self.rise)), self.rise
        arm *= self.span / 2
        np.subtract(centre, arm, out=masses[HIND])
        centre += arm
        return masses.transpose(2, 0, 1)


def carry_trunk(
    body: BodyModel,
    route: Route,
    blend: Blend,
    terrain: Terrain,
    steps: Sequence[Steps],
    paws: Paws,
    window: slice,
    style: Sliders,
    drift: Drifts,
) -> Trunk:
    """The trunk as the gait moves it: each girdle answers to its own pair of legs."""
    # Girdles and legs run along the first axis here, since NumPy is quickest with ticks last.
    speed = np.sqrt(np.square(route.girdle_velocities[window].T, order="C").sum(axis=0).max(axis=0))
    under_way = min(_MOVING, _SLOW_MOVING * body.species.ladder[0].loop_speed)
    moving = blur(ease(speed, 0.0, under_way), _MOVING_BLUR)
    moves = _moves(body, blend, paws, speed, route.girdle_velocities[window, :, 1], style, drift)
    moves.values *= moving[:, None]
    moves = _Moves(blur(moves.values, _MOVES_BLUR))
    pull = LEAN * route.acceleration[window, 0]
    lean, support = -np.arctan(pull), np.asfortranarray(support_heights(route, steps, window))
    steady = support.T + body.heights[:, None] / np.sqrt(1 + pull * pull)
    steady -= moving * blend.of("crouch").T
    steady -= _lowering(body, route, blend, style.crouch, support, window)
    bank: Floats = np.zeros(len(lean))
    if not terrain.is_flat:
        steady += _crests(route, terrain, support, speed, window).T
        bank = _bank(route, steps, window)

    headings = route.girdle_headings[window]
    bend = headings[:, FRONT] - headings[:, HIND] + moves.bend
    return Trunk(
        middle=np.add(*route.girdles[window].transpose(1, 2, 0), order="C").T / 2,
        heading=(route.heading[window] + middle_of(headings)) / 2,
        heights=steady.T + moves.bob,
        steady=steady.T,
        support_height=support,
        arch=moves.arch,
        bend=bend,
        span=_span(body, moves.arch, bend),
        lean=lean + moves.lean,
        bank=bank,
        sways=moves.sways.values.reshape(-1, 4),
        undulation=moves.bend,
        nod=moves.nod,
        swings=moves.swings,
        moving=moving,
        jumping=np.zeros(len(moving)),
    )


def _span(body: BodyModel, arch: Floats, bend: Floats) -> Floats:
    """The distance between the girdles: the chord of a spine that is arched and bent."""
    half = np.maximum(np.abs(bend) / 2, 1e-9)
    return np.asarray(np.interp(arch, ARCHES, body.spans) * sines_and_cosines(half)[0] / half)


def _moves(
    body: BodyModel,
    blend: Blend,
    paws: Paws,
    speed: Floats,
    onwards: Floats,
    style: Sliders,
    drift: Drifts,
) -> _Moves:
    """`onwards` is each girdle's forward speed."""
    moves, forward = _Moves.zeros(len(speed)), paws.forward.T
    # `stride` and `step` peak in mid-stance, and `late` a quarter of a stride after it.
    late, stride = sines_and_cosines(2 * np.pi * paws.cycle.T)
    step, bounce = 2 * stride * stride - 1, style.bounce
    # A gallop that is forced on a slow path rocks less.
    rocking = (_SLOW_ROCK + (1 - _SLOW_ROCK) * ease(speed, *_ROCKING)) * (1 + _BOUNCE_ROCK * bounce)
    rocking *= 1 + _ROCK_DRIFT * drift.spring
    spring = 1 + bounce * _BOUNCE_DAMPING
    if bounce.max() > 0:
        spring = np.where(bounce > 0, 1 + bounce * blend.of("springiest"), spring)
    sink = spring * (1 + _SPRING_DRIFT * drift.spring) * blend.of("bounce").T
    # The weight drops onto each leg, and is lifted off it more slowly.
    bob = 4 * _DROP * np.abs(sink) * _by_girdle(step * late * stride) - sink * _by_girdle(step)
    moves.bob = (bob - rocking * blend.of("rock").T * _by_girdle(stride)).T

    swagger = (1 + _BOUNCE_SWAGGER * np.maximum(bounce, 0)) * (1 - _STALK_STILLNESS * style.stalk)
    swagger = swagger * (1 + _SWAGGER_DRIFT * drift.swagger)
    split = saturate(forward[LEFT_LEGS] - forward[RIGHT_LEGS], _MOST_SPLIT)
    on_left = swagger / 2 * (stride[LEFT_LEGS] - stride[RIGHT_LEGS])  # by girdle
    left_behind = swagger / 2 * (late[LEFT_LEGS] - late[RIGHT_LEGS])
    moves.sways.yaw = (-swagger * blend.of("yaw").T * split).T
    moves.sways.roll = (blend.of("roll").T * on_left).T
    # The back rounds as the hind paws and the front ones close on each other.
    closing = (forward[LH] + forward[RH] - forward[LF] - forward[RF]) / 2
    gathered = saturate(closing / body.limbs.sweep**0.5 + _GATHER_BIAS, _MOST_GATHER)
    moves.arch = blend.of("flex") * gathered
    # The head goes down as a foreleg takes the weight, and swings over that leg.
    by_step, by_stride = blend.of("nod").T
    moves.nod = (by_step * (step[LF] + step[RF]) + by_stride * (stride[LF] + stride[RF])) / 2
    moves.nod *= 1 + _SPRING_DRIFT * drift.spring
    moves.swings[:, FRONT] = blend.of("head_swing") * on_left[FRONT]
    moves.swings[:, HIND] = blend.of("tail_swing") * left_behind[HIND]
    if any(gait.pitch or gait.lean or gait.bend for gait in blend.gaits):
        # The whole trunk tips towards a lifted leg, and bends to lengthen the reach of each.
        moves.bob -= (_FORWARDS * body.span / 2 * blend.of("pitch") * _by_girdle(step)[FRONT]).T
        moves.lean = blend.of("lean") * on_left[HIND]
        way = saturate(middle_of(onwards) / _ONWARDS, 1.0)
        moves.bend = blend.of("bend") * way * (left_behind[FRONT] - left_behind[HIND]) / 2
    return moves


def _lowering(
    body: BodyModel, route: Route, blend: Blend, crouch: Floats, under: Floats, window: slice
) -> Floats:
    """How far each girdle is let down by a change of speed, a style or a slope, (2, ticks)."""
    # Speeding up lowers the chest and braking the haunches, as when thrust meets the ground.
    scale = body.limbs.crouch_range[:, None]
    lowered: Floats = (_THRUST * scale * _FORWARDS * route.acceleration[window, 1]).clip(0)
    if crouch.any():
        stoop = scale * _STOOP * (1 - _GALLOP_STOOP * blend.of("mood")[:, GALLOP])
        stoop *= min(1.0, _STIFF_STOOP + body.species.trunk.flexibility)
        lowered += crouch * np.where(crouch > 0, stoop, _TIPTOE)
    if (rise := under[:, FRONT] - under[:, HIND]).any():
        # On a slope the body keeps a little nearer level than the ground: the uphill legs fold.
        uphill, relief = _UPHILL * (_FORWARDS * rise).clip(0, _MOST_RISE), route.relief[window]
        if relief.stepped.any():  # legs that must clear high risers have no height to spare
            high = ease(np.abs(relief.grade) * relief.going, *_HIGH_RISERS)
            uphill *= 1 - blur(high, _RISER_BLUR)
        lowered += uphill
    return lowered


def _crests(
    route: Route, terrain: Terrain, support: Floats, speed: Floats, window: slice
) -> Floats:
    """How far each girdle rises over a crest that a long stride straddles, (ticks, 2).

    `speed` is that of the faster girdle.
    """
    plan, low, crests = route.girdles[window], support + _LOW_CREST, np.zeros(support.T.shape).T
    looked, starts = np.ones(support.shape, bool), np.arange(0, len(low), _GLANCE)
    if terrain.has_mesh:  # one look says whether anything is that high under several ticks
        middles = plan[(starts + _GLANCE // 2).clip(max=len(low) - 1)]
        reach = _GLANCE / 2 * TICK * float(speed.max()) + _SEAM
        is_free = terrain.is_free(middles, np.minimum.reduceat(low, starts), np.inf, reach)
        looked = ~is_free.repeat(_GLANCE, axis=0)[: len(low)]
    for girdle in (HIND, FRONT):
        ticks = np.flatnonzero(looked[:, girdle])
        under = terrain.height(plan[ticks, girdle], route.girdle_levels[window, girdle][ticks])
        crests[:, girdle][ticks] = under - low[:, girdle][ticks]
    if crests.max() <= 0:
        return 0 * support
    crests = crests.clip(0, _MOST_RISE) * (1 - route.relief.stepped[window, None])
    return envelope(crests, _CREST_RADIUS * TICKS_PER_UNIT)


def _bank(route: Route, steps: Sequence[Steps], window: slice) -> Floats:
    """Radians that the trunk rolls with the ground under its paws."""
    covered = route.covered[window].T
    rolls = [np.interp(covered[girdle_of(n)], s.covered, s.ypr[:, 2]) for n, s in enumerate(steps)]
    return saturate(_BANK * blur(np.mean(rolls, axis=0), _BANK_BLUR), _MOST_BANK)


def support_heights(route: Route, steps: Sequence[Steps], window: slice) -> Floats:
    """The height that each girdle's paws stand on, (ticks, 2)."""
    if not any(leg.heights.any() for leg in steps):
        return np.zeros((2, window.stop - window.start)).T
    covered = route.covered[window].T
    legs = [np.interp(covered[girdle_of(n)], s.covered, s.heights) for n, s in enumerate(steps)]
    return blur(_by_girdle(np.array(legs)).T, _SUPPORT_BLUR)


def _by_girdle(legs: Floats) -> Floats:
    return (legs[LEFT_LEGS] + legs[RIGHT_LEGS]) / 2


def blend_in_jump(
    body: BodyModel, trunk: Trunk, steps: Sequence[Steps], flight: TimedJump, times: Floats
) -> None:
    """Hand the trunk over to a jump, and back, if it is near some times."""
    start, end = flight.leave - PREPARE, flight.land + RECOVER
    if end < times[0] or start >= times[-1]:
        return
    near = slice(*np.searchsorted(times, [start, end], "right"))
    times, support = times[near], trunk.support_height[near]
    share, landing = flight.share(times), flight.land - 0.01
    stances = [leg.heights[leg.touchdown_times.searchsorted(landing) :][:2] for leg in steps]
    before, after = _by_girdle(np.array(stances)).T
    heights = flight.heights(times, body.span, before, after, body.limbs.crouch_range)
    heights += body.heights
    # The crouch and the recovery last for some steps, over which the ground may slope.
    last, first = _by_girdle(flight.last_stances), _by_girdle(flight.first_stances)
    heights += ease(times[:, None], last + _OFF_SLOPE, last - _ON_SLOPE) * (support - before)
    heights += ease(times[:, None], first - _OFF_SLOPE, first + _ON_SLOPE) * (support - after)
    trunk.heights[near] += share[:, None] * (heights - trunk.heights[near])
    trunk.steady[near] += share[:, None] * (heights - trunk.steady[near])
    arch = body.species.trunk.flexibility * body.limbs.supple * flight.arch(times)
    trunk.arch[near] += share * (arch - trunk.arch[near])
    trunk.bend[near] -= share * trunk.undulation[near]
    trunk.span[near] = _span(body, trunk.arch[near], trunk.bend[near])
    for moves in (trunk.sways, trunk.swings, trunk.undulation, trunk.nod, trunk.bank):
        moves.T[..., near] *= 1 - share
    if flight.hoofed:
        trunk.nod[near] += share * flight.nod(times)
    trunk.jumping[near] = np.maximum(trunk.jumping[near], share)
