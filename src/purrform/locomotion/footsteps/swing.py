"""The path of each paw: planted, rolling over its toes, and swinging to the next print."""

import math
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np
from scipy.interpolate import CubicSpline

from purrform.body.model import ROLLS, BodyModel
from purrform.geometry.arrays import Bools, Floats, Ints
from purrform.geometry.curves import ahead, lengths
from purrform.geometry.filters import Spring, ease, envelope
from purrform.geometry.vec_quat import (
    Point,
    Vector,
    Ypr,
    clipped,
    eased,
    in_plan,
    interpolated,
    put_xyz,
    sincos,
    towards,
    xyz,
)
from purrform.locomotion.chunks import TICK, TICKS_PER_UNIT, tick_times
from purrform.locomotion.footsteps.foot_locking import Steps
from purrform.locomotion.footsteps.gait_selection import Blend
from purrform.locomotion.trajectory.root import Route
from purrform.runtime.cache import cached_on_owner
from purrform.runtime.channels import Channel, Channels
from purrform.runtime.jit import inlined, routine, strided
from purrform.solver.channels import LegGoals
from purrform.solver.legs import girdle_of, is_front
from purrform.species.schema import Gait
from purrform.stage.terrain import Terrain


class _Stance(Channels):
    down: Channel  # when the paw lands, in time units
    up: Channel  # and when it lifts
    vigour: Channel  # of the swing that follows, 0 to 1
    footprint: Point
    ypr: Ypr  # of the flat paw


class _Notes(Channels):
    """What `follow_steps` finds at each tick besides goals. The last three are as in `Paw`."""

    spot: Point  # the place that the paw is over, at a height between one print's and the next's
    progress: Channel
    load: Channel
    forward: Channel


Shares = TypeVar("Shares", float, Floats)
End = tuple[float, float, float, float]  # left and forward of a girdle, and how those drift


class SwingParams(NamedTuple):
    """How one leg of one animal steps. Curves are sampled evenly through a swing."""

    fit: Floats  # (gaits, 4): follow-through, reach, curl, and how much of a gallop it is
    swing_heights: Floats  # (gaits, samples)
    curling: Floats
    rolling: Floats  # (2, rolls): the ball, up and forward of its print
    roll_step: float  # radians between those
    toe_roll: float  # radians that the heel has risen by lift-off
    toe_curl: float
    stubby: float  # as in `sizing.limbs`


@routine
def carry_on(u: Shares, distance: float, most: float) -> Shares:
    """A bump that starts with slope 1 and peaks at no more than `most` over `distance`.

    It lets a paw leave the ground at rest while its body rushes on, without being left behind.
    """
    bump: Shares = u * (1 - u) ** max(2.0, distance / (math.e * most) - 0.5)
    return bump


@routine
def _end(girdle: Floats, headings: Floats, point: Vector, time: float, duration: float) -> End:
    """A print as its girdle sees it at some time. The drift is over a swing's `duration`."""
    left = forward = leftwards = forwards = 0.0
    for step in range(-1, 2):
        tick = time * TICKS_PER_UNIT + step
        x, z = interpolated(girdle[:, 0], tick), interpolated(girdle[:, 1], tick)
        seen = in_plan(point[0] - x, point[2] - z, sincos(-interpolated(headings, tick)))
        leftwards, forwards = leftwards + step * seen[0], forwards + step * seen[1]
        if step == 0:
            left, forward = seen
    return (
        left,
        forward,
        leftwards * duration * TICKS_PER_UNIT / 2,
        forwards * duration * TICKS_PER_UNIT / 2,
    )


@inlined
def _between(start: End, end: End, u: float, follow: float, reach: float) -> tuple[float, float]:
    """A swinging paw, left and forward of its girdle. At either end it is still on the ground."""
    share = eased(u, 0.0, 1.0)
    leaving = carry_on(u, math.hypot(start[2], start[3]), follow)
    arriving = carry_on(1 - u, math.hypot(end[2], end[3]), reach)
    return (
        start[0] + share * (end[0] - start[0]) + leaving * start[2] - arriving * end[2],
        start[1] + share * (end[1] - start[1]) + leaving * start[3] - arriving * end[3],
    )


@inlined
def _blended(
    params: SwingParams, shares: Floats, u: float
) -> tuple[float, float, float, float, float]:
    """The `fit` of a blend of gaits, and its paw's height at some share of a swing."""
    fit, follow, reach, curl, gallop, lift = params.fit, 0.0, 0.0, 0.0, 0.0, 0.0
    for gait in range(len(shares)):
        share = shares[gait]
        follow, reach = follow + share * fit[gait, 0], reach + share * fit[gait, 1]
        curl, gallop = curl + share * fit[gait, 2], gallop + share * fit[gait, 3]
        lift += share * interpolated(params.swing_heights[gait], u * (len(params.curling) - 1))
    return follow, reach, curl, gallop, lift


@inlined
def _angles(ypr: Ypr) -> Vector:
    return ypr.yaw, ypr.pitch, ypr.roll


@inlined
def _lay(
    params: SwingParams,
    spot: Vector,
    flat: Vector,
    roll: float,
    lift: float,
    u: float,
    goal: LegGoals,
) -> None:
    """Put a paw `lift` above a spot, rolled onto its toes from the attitude of a `flat` one."""
    # A stubby leg lifts its paw once that is ahead, where the elbow stays out of the ribs.
    skim = 0.6 * min(lift, 0.07)
    lift -= 0.8 * params.stubby * eased(u, 0.7, 0.3) * (lift - skim)
    up = interpolated(params.rolling[0], roll / params.roll_step)
    forward = interpolated(params.rolling[1], roll / params.roll_step)
    # The same offsets, on ground that slopes.
    facing, (tip, level), (bank, upright) = sincos(flat[0]), (0.0, 1.0), (0.0, 1.0)
    if flat[1] != 0 or flat[2] != 0:
        (tip, level), (bank, upright) = sincos(flat[1]), sincos(flat[2])
    offset, slope = (-up * bank, forward * level + up * tip), (bank / upright / level, -tip / level)
    x, z = in_plan(offset[0], offset[1], facing)
    goal.ball.x, goal.ball.z = spot[0] + x, spot[2] + z
    goal.ball.y = spot[1] + up * level * upright - forward * tip + lift
    goal.paw.yaw, goal.paw.pitch, goal.paw.roll = flat[0], flat[1] + roll, flat[2]
    goal.slope.x, goal.slope.z = in_plan(slope[0], slope[1], facing)
    goal.floor = spot[1] + slope[0] * offset[0] + slope[1] * offset[1] + skim
    goal.lift = lift


@strided("goals", "notes")
def follow_steps(
    params: SwingParams,
    stances: Floats,
    girdle: Floats,
    headings: Floats,
    first: int,
    begun: Ints,
    shares: Floats,
    energy: Floats,
    goals: Floats,
    notes: Floats,
) -> None:
    """`girdle` and `headings` cover the whole route, and the rest start at its tick `first`.

    `begun` is the stance that each tick is in, or is swinging to.
    """
    known, start, end = -1, (0.0, 0.0, 0.0, 0.0), (0.0, 0.0, 0.0, 0.0)
    for tick in range(len(begun)):
        time, stance = (first + tick) * TICK, _Stance(stances[begun[tick]])
        goal, note = LegGoals(goals[tick]), _Notes(notes[tick])
        spot, flat, u, lift = xyz(stance.footprint), _angles(stance.ypr), 0.0, 0.0
        x, z = girdle[first + tick, 0], girdle[first + tick, 1]
        facing = sincos(headings[first + tick])
        if time >= stance.down:
            # The heel rises through the last third of a stance.
            length, left = clipped(stance.up - stance.down, TICK, 3.0), stance.up - time
            peel = clipped(1 - left / (0.36 * length), 0.0, 1.0)
            roll = params.toe_roll * stance.vigour * peel * peel
            note.load = eased(min(time - stance.down, left), 0.0, 0.4 * length)
        else:
            last = _Stance(stances[begun[tick] - 1])
            duration, size, behind = stance.down - last.up, last.vigour, xyz(last.footprint)
            if begun[tick] != known:
                known, start = begun[tick], _end(girdle, headings, behind, last.up, duration)
                end = _end(girdle, headings, spot, stance.down, duration)
            u = (time - last.up) / duration
            follow, reach, fold, gallop, lift = _blended(params, shares[tick], u)
            leisure = clipped(duration / 1.55, 0.5, 1.0) ** 3  # a hurried swing has no flourish
            left, forward = _between(start, end, u, leisure * follow, leisure * reach)
            arm, across = in_plan(left, forward, facing), eased(u, 0.1, 0.9)
            spot = x + arm[0], behind[1] + across * (spot[1] - behind[1]), z + arm[1]
            flat = towards(_angles(last.ypr), flat, across)
            spirit = 1 + 0.45 * energy[tick] * (1 - gallop)
            lift *= size * spirit
            roll = params.toe_roll * size * (1 + 2.5 * u) * eased(u, 0.75, 0.0)
            curl = size * interpolated(params.curling, u * (len(params.curling) - 1))
            goal.curl, goal.toe_curl = curl * min(spirit, 1.08) * fold, curl * params.toe_curl
            goal.air = eased(u, 0.0, 0.25) * eased(u, 1.0, 0.72)
        _lay(params, spot, flat, roll, lift, u, goal)
        put_xyz(note.spot, spot)
        note.progress = u
        note.forward = (spot[0] - x) * facing[0] + (spot[2] - z) * facing[1]


# The controller that curls a paw, timed in swings so that it suits every cadence.
CURL = Spring(rate=9.5, damping=0.62)
_UNCURL = 0.55  # share of the swing at which the paw is told to open
_TOE_ROLL = (0.75, 0.7)  # radians that the hind and front heels have risen by lift-off
_TOE_CURL = (0.75, 0.55)  # radians
_GRID = np.linspace(0, 1, 257)
_CURLING = (CURL.step(_GRID) - CURL.step(_GRID - _UNCURL)) * ease(_GRID, 1.0, 0.88)


@dataclass(eq=False)
class Paw:
    """One paw over a window of ticks."""

    goals: LegGoals
    swinging: Bools
    swing: Ints  # the latest swing to have begun
    progress: Floats  # through that swing, 0 to 1
    cycle: Floats  # strides: whole at mid-stance
    forward: Floats  # how far ahead of its standing place it is
    load: Floats  # 0 in the air, 1 when it bears weight


def move_paw(
    body: BodyModel,
    route: Route,
    blend: Blend,
    terrain: Terrain,
    leg: int,
    steps: Steps,
    window: slice,
    goals: LegGoals,
) -> Paw:
    """Fill in the leg's own `goals`, which are all zeros."""
    girdle, times = girdle_of(leg), tick_times(window)
    first, last = np.searchsorted(steps.liftoff_times, times[[0, -1]], "right").tolist()
    stances = _stances(body, steps, max(first - 1, 0), last + 1)
    begun = np.searchsorted(stances.up, times, "right")
    swinging = times < stances.down.take(begun)
    notes = _Notes.zeros(len(times))
    follow_steps(
        _swing_params(body, leg, blend.gaits),
        stances.values,
        route.girdles[:, girdle],
        route.girdle_headings[:, girdle],
        window.start,
        begun,
        blend.shares,
        route.style[window].energy,
        goals.values,
        notes.values,
    )
    spot, floor, progress = notes.spot.plan, notes.spot.y, notes.progress
    if not terrain.is_bare(spot, 0.2):
        clearance = _clearance(terrain, spot, goals.paw.yaw, floor, swinging, progress)
        goals.ball.y += clearance
        goals.floor += clearance

    seen = slice(max(0, first - 2), last + 1)
    middles = (steps.liftoff_times[seen] + steps.touchdown_times[seen]) / 2
    cycle = np.interp(times, middles, np.arange(len(middles)) + 0.5) if len(middles) else 0 * times
    swing, forward = begun + max(first - 1, 0) - 1, notes.forward - body.stance[leg, 1]
    return Paw(goals, swinging, swing, progress, cycle, forward, notes.load)


def _stances(body: BodyModel, steps: Steps, first: int, stop: int) -> _Stance:
    """Some of a leg's stances."""
    own, lifts, lands = (
        slice(first, stop),
        steps.liftoff_times[first:stop],
        steps.touchdown_times[first:stop],
    )
    rows, swings = _Stance.zeros(stop - first), len(lifts)
    rows.down = [steps.touchdown_times[first - 1] if first else -np.inf, *lands[: stop - first - 1]]
    rows.up[:swings], rows.up[swings:] = lifts, np.inf
    # A long step is taken with more vigour than a short one, and a hurried one with less.
    brisk = min(1.0, body.limbs.sweep**0.6 * body.species.legs.full_step)  # of a cat's usual step
    strides = lengths(np.diff(steps.points[first : stop + 1], axis=0))
    hurry = ((lands - lifts) / (1.3 * brisk)).clip(0, 1)
    rows.vigour[:swings] = hurry * np.sqrt(strides / (1.5 * brisk)).clip(0.6, 1.0)
    rows.footprint.plan[:], rows.footprint.y = steps.points[own], steps.heights[own]
    rows.ypr.values[:] = steps.ypr[own]
    return rows


@cached_on_owner
def _swing_params(body: BodyModel, leg: int, gaits: tuple[Gait, ...]) -> SwingParams:
    girdle, limbs = girdle_of(leg), body.limbs
    keys = np.pad([gait.lifts[girdle] for gait in gaits], ((0, 0), (1, 1)))
    lifts = CubicSpline(np.linspace(0, 1, keys.shape[1]), keys, axis=1, bc_type="natural")(_GRID)
    curling = _CURLING * (1 - 0.4 * limbs.stubby[girdle])
    if (
        is_front(leg) and body.solver_rig.bends[leg] > 0
    ):  # the joint above is the wrist, and folds too
        curling *= 0.5
    fit = [
        (gait.follow_through[girdle], gait.reach[girdle], gait.curl[girdle], gait.mood[2])
        for gait in gaits
    ]
    return SwingParams(
        fit=np.array(fit, float),
        swing_heights=np.ascontiguousarray(lifts),
        curling=curling,
        rolling=body.rolling[leg].T.copy(),
        roll_step=float(ROLLS[1]),
        toe_roll=float(_TOE_ROLL[girdle] * limbs.toe_roll_scale[girdle]),
        toe_curl=float(_TOE_CURL[girdle] * limbs.toe_roll_scale[girdle] ** 3),
        stubby=float(limbs.stubby[girdle]),
    )


def _clearance(
    terrain: Terrain, spot: Floats, yaw: Floats, floor: Floats, swinging: Bools, progress: Floats
) -> Floats:
    """Extra height that takes a swinging paw over any edge between two prints."""
    toe = 0.2 * ahead(yaw)
    highest = np.maximum(terrain.height(spot + toe), terrain.height(spot - 0.6 * toe))
    needed = envelope(
        np.where(swinging, np.clip(highest - floor, 0.0, 0.45), 0.0), 0.25 * TICKS_PER_UNIT
    )
    return needed * ease(progress, 0.0, 0.22) * ease(progress, 1.0, 0.8)


def duck(paw: Paw, headroom: Floats, sinks: float) -> None:
    """Swing lower under a lowered body. `headroom` is 1 at the girdle's standing height."""
    spared = paw.goals.lift * np.clip(1.9 / sinks * (0.9 - headroom), 0.0, 0.75)
    paw.goals.ball.y -= spared
    paw.goals.lift -= spared
