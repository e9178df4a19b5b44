"""Steps as a clip has them: where its paws are set down, how they roll, and how they swing."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from purrform.body.clip_cycles import at_phases
from purrform.body.clip_fitting import ClipGait
from purrform.body.clip_strides import PawCurves
from purrform.body.model import BodyModel
from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.curves import lengths, lookup, turned
from purrform.geometry.filters import ease
from purrform.geometry.vec_quat import Point
from purrform.locomotion.chunks import TICK, TICKS_PER_UNIT, blur, tick_times
from purrform.locomotion.footsteps.gait_selection import Blend
from purrform.locomotion.jump.pose import TimedJump
from purrform.locomotion.trajectory.root import Route
from purrform.solver.channels import ClipGoals, LegGoals
from purrform.solver.legs import girdle_of

_UNDER_WAY, _SLOW_UNDER_WAY = 0.2, 0.5  # a clip plays in full from this speed, or share of its own
_SIDLING = 0.55, 0.25  # sideways shares of the speed, over which the legs come to follow a clip
_SPARE_REACH = 1.2  # times a clip's own, for when it is hurried
_MOST_DUTY = 0.88
_CREEPING = 0.03  # next to no speed
_LEAST_LIFT = 0.7  # the share of its usual lift that a paw keeps, under another animal's clip
_FOLLOW_THROUGH = 0.1  # hip heights that a paw may go past where its clip has it
_TURNING = 0.1, 0.9  # shares of a swing, over which a paw turns from one print to the next
# These are time units.
_STARTING, _JUMP_FADE = 0.5, 1.2  # the blur of the weights; and their fading, beside a jump
_LONGEST_STANCE = 8.0  # a longer one pauses in its middle


@dataclass(frozen=True, eq=False)
class Playing:
    """How far the gaits that come from clips are played, at each tick of a window."""

    gaits: tuple[ClipGait, ...]
    shares: Floats  # (ticks, gaits), which add up to 1 wherever any is played
    body: Floats  # 0 to 1
    legs: Floats  # less on stairs and in sidesteps, for which no clip was made
    goals: ClipGoals  # the window's, to be filled in

    @property
    def is_own(self) -> bool:
        return self.gaits[0].stride.is_own

    @property
    def made_legs(self) -> Floats:
        """The part of `legs` for which they are shown as they were made."""
        return np.asarray(self.legs * self.of(lambda gait: gait.stride.has_legs))

    def by_legs(self) -> Iterator["Playing"]:
        """The gaits whose legs are not shown as they were made, and then those whose legs are."""
        for has_legs in (False, True):
            if kept := [n for n, g in enumerate(self.gaits) if g.stride.has_legs == has_legs]:
                total = self.shares[:, kept].sum(axis=1)
                shares = self.shares[:, kept] / np.maximum(total, 1e-9)[:, None]
                gaits = tuple(self.gaits[n] for n in kept)
                yield replace(self, gaits=gaits, shares=shares, legs=self.legs * total)

    def of(self, value: Callable[[ClipGait], Floats | float]) -> Floats:
        """Something that each gait has, blended: one row a tick."""
        return np.asarray(self.shares @ np.array([value(gait) for gait in self.gaits]))

    def at(self, curves: Callable[[ClipGait], Floats], phases: Floats) -> Floats:
        """The same for some curves, (samples, columns), at each tick's phase."""
        each = [at_phases(curves(gait), phases) for gait in self.gaits]
        return np.asarray(np.einsum("tg,gtc->tc", self.shares, each))


def playing(
    body: BodyModel,
    route: Route,
    blend: Blend,
    flights: Sequence[TimedJump],
    window: slice,
    goals: ClipGoals,
) -> Playing | None:
    """`blend` is the window's own. It is None if the course uses no such gait."""
    if not (clips := blend.clips):
        return None
    shares, times = blend.shares[:, list(clips)], tick_times(window)
    total, velocities = shares.sum(axis=1), route.girdle_velocities[window]
    speeds = lengths(velocities)
    weight = total * blur(under_way(body, speeds.max(axis=1)), _STARTING)
    for flight in flights:
        leave, land = flight.liftoff_times.min(), flight.touchdown_times.max()
        if times[0] - _JUMP_FADE < land and leave < times[-1] + _JUMP_FADE:
            weight *= ease(np.maximum(leave - times, times - land), 0.0, _JUMP_FADE)
    onwards = ease((np.abs(velocities[..., 0]) / (speeds + _CREEPING)).max(axis=1), *_SIDLING)
    legs = weight * blur(onwards, _STARTING) * (1 - route.relief.stepped[window])
    shares = shares / np.maximum(total, 1e-9)[:, None]
    goals.shares[:, [body.clip_gaits.index(gait.name) for gait in clips.values()]] = shares
    return Playing(tuple(clips.values()), shares, weight, legs, goals)


def under_way(body: BodyModel, speed: Floats) -> Floats:
    return ease(speed, 0.0, min(_UNDER_WAY, _SLOW_UNDER_WAY * body.species.ladder[0].loop_speed))


def leg_duty(blend: Blend, duty: Floats, leg: int) -> Floats:
    """A clip may keep one paw down for longer than another."""
    for column, gait in blend.clips.items():
        duty = duty * (1 + blend.shares[:, column] * (gait.duty_ratios[leg] - 1))
        duty = np.minimum(duty, _MOST_DUTY)
    return duty


def clip_reach(blend: Blend, leg: int) -> Floats | float:
    """How far from over its print a girdle may be while a leg of its own clips is planted."""
    reach: Floats | float = 0.0
    for column, gait in blend.clips.items():
        period, duty = (
            np.interp(gait.loop_speed, gait.speeds, v) for v in (gait.periods, gait.duties)
        )
        sweep = gait.loop_speed * period * duty * gait.duty_ratios[leg]
        reach += blend.shares[:, column] * gait.stride.has_legs * _SPARE_REACH * sweep / 2
    return reach


def print_offsets(body: BodyModel, blend: Blend, leg: int, speed: Floats) -> Floats:
    """How far any clips move some prints from where the paw stands, (prints, left and forward)."""
    clips = blend.clips
    offsets = np.array([gait.stride.prints[leg] for gait in clips.values()])
    return np.asarray(under_way(body, speed)[:, None] * blend.shares[:, list(clips)] @ offsets)


@dataclass(frozen=True, eq=False)
class Stances:
    """Some of one leg's stances, and the one that each tick is in or is swinging to."""

    downs: Floats
    ups: Floats
    prints: Floats  # (stances, 3)
    ypr: Floats
    begun: Ints


def follow_clips(
    played: Playing,
    route: Route,
    leg: int,
    stances: Stances,
    window: slice,
    spot: Point,
    goals: LegGoals,
) -> None:
    """Blend a paw's goals, and the `spot` that it is over, towards one of `Playing.by_legs`."""
    times, now = tick_times(window), stances.begun
    last = np.maximum(now - 1, 0)
    down, up, lifted = stances.downs[now], stances.ups[now], stances.ups[last]
    swinging = times < down
    duration = np.where(swinging, down - lifted, 1.0)
    u = np.where(swinging, times - lifted, duration) / duration
    half = np.clip(up - down, TICK, _LONGEST_STANCE) / 2
    stood = ((times - down) / half).clip(0, 1) + (1 - (up - times) / half).clip(0, 1)
    own = np.where(swinging, 0.5 + u / 2, stood / 4)
    # The last sample of a swing leads into the stance, where the progress starts again.
    curves = PawCurves(played.at(lambda gait: gait.stride.paws[leg].values, own))
    onwards = played.at(lambda gait: _to_the_end(gait, leg), own)[:, 0]
    progress = np.where(swinging, onwards + 2 * own - 1, 1.0)

    over = stances.prints[now].copy()
    if swinging.any():
        duty = played.of(lambda g: np.interp(g.loop_speed, g.speeds, g.duties) * g.duty_ratios[leg])
        stood = np.minimum(up - down, lifted - stances.downs[last])
        swings = np.array([lifted, duration, stood, duty, u, progress])[:, swinging]
        prints = stances.prints[np.array([last, now])[:, swinging]]
        over[swinging] = _between(route, girdle_of(leg), swings, prints)
    flat = stances.ypr[last] + ease(u, *_TURNING)[:, None] * (stances.ypr[now] - stances.ypr[last])
    left, height, forward = curves.ball.values.T
    weight, lift = played.legs, curves.clearance
    if played.gaits[0].stride.has_legs:
        tip, bank = flat[:, 1], flat[:, 2]
        arm = np.column_stack([left, forward]) * np.cos([bank, tip]).T
        arm += (height - lift)[:, None] * np.sin([-bank, tip]).T
        arm = turned(arm, flat[:, 0])
        floor = over[:, 1] + (goals.slope.values * arm).sum(axis=1)
        rise = (height - lift) / (np.cos(tip) * np.cos(bank)) + lift
        ball = np.column_stack([over[:, 0] + arm[:, 0], floor + rise, over[:, 2] + arm[:, 1]])
        goals.paw.pitch += weight * (tip + curves.roll - goals.paw.pitch)
        goals.floor += weight * (floor - goals.floor)
        phase = played.goals.legs[leg]
        phase.cos, phase.sin = weight * np.cos(2 * np.pi * own), weight * np.sin(2 * np.pi * own)
    else:
        lift = np.maximum(lift, _LEAST_LIFT * goals.lift)
        ball = goals.ball.values + over - spot.values
        ball[:, 1] += lift - goals.lift
        goals.floor += weight * (over[:, 1] - spot.y)
    goals.ball.values[:] += weight[:, None] * (ball - goals.ball.values)
    goals.lift += weight * (lift - goals.lift)
    spot.values[:] += weight[:, None] * (over - spot.values)


def _to_the_end(gait: ClipGait, leg: int) -> Floats:
    """A swing's progress less an even one. Unlike the progress, it ends as it starts."""
    progress = gait.stride.paws[leg].progress
    return np.asarray(progress - (2 * np.arange(len(progress)) / len(progress) - 1).clip(0))[
        :, None
    ]


def _between(route: Route, girdle: int, swings: Floats, prints: Floats) -> Floats:
    """Points between pairs of `prints` (2, n, 3), which follow any bend in the girdle's own way.

    A paw is under where its girdle is at some other time, which the clip's progress gives. A run
    that is longer in the air than its clip swings its legs no further, or they would not reach.
    """
    lifted, duration, stood, duty, u, progress = swings
    lead = np.maximum(duration * duty / (1 - duty) / 2, TICK)
    kept = np.minimum(stood / (2 * lead), 1.0)
    ends = np.array([lifted - kept * lead, lifted + duration + kept * lead])
    ahead = kept * (progress * (duration + 2 * lead) - lead - u * duration)
    # That would set it down in motion, so it comes to rest over a short way.
    spare = (1 - kept) * duration
    distance = spare * lookup(route.speed, (lifted + duration / 2) * TICKS_PER_UNIT)
    power = np.maximum(distance / (math.e * _FOLLOW_THROUGH), 2.0)
    ahead += spare * ((1 - u) * u**power - u * (1 - u) ** power)

    def frame(times: Floats) -> tuple[Floats, Floats]:
        ticks = times * TICKS_PER_UNIT
        return lookup(route.girdles[:, girdle], ticks), lookup(
            route.girdle_headings[:, girdle], ticks
        )

    places = []
    for times, points in zip(ends, prints, strict=True):
        origin, heading = frame(times)
        places.append(turned(points[:, ::2] - origin, -heading))
    origin, heading = frame(lifted + u * duration + ahead)
    plan = origin + turned(places[0] + progress[:, None] * (places[1] - places[0]), heading)
    heights = prints[0, :, 1] + progress.clip(0, 1) * (prints[1, :, 1] - prints[0, :, 1])
    return np.asarray(np.insert(plan, 1, heights, axis=1))
