"""Swing trajectories: each paw is locked to its print, rolls over its toes, and swings on.

A swing is shaped in its girdle's frame. Its progress `u` runs from 0 at lift-off to 1.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np
from scipy.interpolate import CubicSpline

from purrform.body.model import ROLLS, BodyModel
from purrform.geometry.arrays import Bools, Floats, Ints
from purrform.geometry.curves import lengths
from purrform.geometry.filters import Spring, ease
from purrform.geometry.vec_quat import (
    Point,
    Vector,
    Ypr,
    clipped,
    cubed,
    eased,
    in_plan,
    interpolated,
    length,
    put_xyz,
    sincos,
    squared,
    sub,
    towards,
    xyz,
)
from purrform.locomotion.chunks import TICK, TICKS_PER_UNIT, tick_times
from purrform.locomotion.footsteps.clip_steps import Playing, Stances, follow_clips
from purrform.locomotion.footsteps.foot_locking import Steps
from purrform.locomotion.footsteps.gait_selection import GALLOP, Blend
from purrform.locomotion.footsteps.ground_clearance import (
    ground_clearance,
    held_back,
    towards_risers,
)
from purrform.locomotion.trajectory.root import Route
from purrform.runtime.cache import cached_on_owner
from purrform.runtime.channels import Channel, Channels
from purrform.runtime.jit import inlined, routine, strided
from purrform.solver.channels import LegGoals
from purrform.solver.legs import girdle_of, is_front
from purrform.species.schema import Gait
from purrform.stage.terrain import Terrain

_TOE_ROLL, _TOE_CURL = (0.75, 0.7), (0.55, 0.55)  # radians by girdle: the heel's rise, and the curl
_LONGEST_STANCE, _PEELING, _LOADING = 3.0, 0.36, 0.4  # time units; its shares for heel and weight
_LEISURELY, _LEAST_LEISURE = 1.55, 0.5  # a swing of fewer time units has less follow-through
_FULL_TIME, _FULL_LENGTH = 1.3, 1.5  # time units and hip heights of a cat's step at full vigour
_LEAST_VIGOUR, _SWEEP_POWER = 0.6, 0.6  # that of a short step; how a full step grows with sweep
_ENERGY_LIFT, _MOST_CURL = 0.45, 1.08  # the share that full energy adds, and a cap on it for curl
_LIFT_DRIFT, _SAMENESS = 0.2, 0.6  # the share that drift adds; that of it lost in a gallop
_LOWER_DRIFT = 0.4  # the share of it that takes effect downwards
_HOVER, _CAREFUL_LIFT = (
    0.8,
    0.9,
)  # shares: of the way left that a careful paw gains, and of its lift
_MOST_HOVER = 0.25  # hip heights that it gains at most, for a cat
# A paw that is the whole foot opens as a hock would: by radians, over a ramp of its lift.
_TRAILING, _ROOM = 0.6, (0.1, 0.35)
_FLICK = 2.5  # toe rolls a swing, by which the heel goes on rising after lift-off
_STUBBY_DELAY, _STUBBY_CURL, _WRIST_CURL = 0.8, 0.4, 0.5  # shares of lift and curl that are lost
_DUCK_FROM, _DUCK_RATE, _MOST_DUCK = 0.9, 1.9, 0.75  # headroom; shares of the lift that are lost
_SKIM, _SKIM_HEIGHT = 0.6, 0.07  # a paw's floor rises by this share of its lift, up to this lift
_NEARBY = 0.6  # hip heights round a paw, within which the ground bears on it
_SPARED_LIFT = 0.6  # the share of a paw's lift that an edge's own height stands in for
_SPARED_CURL = 0.6  # and of its curl, which would crowd a leg that is drawn up to a high step
_HIGH_STEP = (0.2, 0.6)  # hip heights between two prints, over which both hold throughout
_STRUT_SPEEDS = 0.6, 2.6  # over which a strut's top comes to slide
# These are shares of a swing.
_CROSSING, _UNROLLED, _STUBBY_LIFTING = (0.1, 0.9), 0.75, (0.7, 0.3)
_AIRBORNE = 0.25, 0.72  # the part for which the paw is fully in the air
_HOVERING, _LOWERING = (0.3, 0.85), (1.0, 0.55)  # a careful paw gains on its print; and comes down
_UNCURL, _UNCURLED = 0.55, 0.88  # the paw starts to open, and its curl is faded out
_CURL = Spring(rate=9.5, damping=0.62)  # timed in swings, so that it suits every cadence
_GRID = np.linspace(0, 1, 257)
_CURLING = (_CURL.step(_GRID) - _CURL.step(_GRID - _UNCURL)) * ease(_GRID, 1.0, _UNCURLED)

Shares = TypeVar("Shares", float, Floats)
_End = tuple[float, float, float, float]  # left and forward of a girdle, and how those drift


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
    hemmed: Floats  # as `towards_risers` gives it


class Manner(Channels):
    """How a paw steps at each tick, beyond what its gait says."""

    energy: Channel  # as in a `Style`
    care: Channel  # 0 to 1: how far it is carried over its print, to be set down softly
    drift: Channel  # of its lift


class _Stance(Channels):
    down: Channel  # when the paw lands, in time units
    up: Channel  # and when it lifts
    vigour: Channel  # of the swing that follows, 0 to 1
    footprint: Point
    ypr: Ypr  # of the flat paw


class _Notes(Channels):
    """What `_follow_steps` finds at each tick besides goals. The last three are as in `Paw`."""

    spot: Point  # the place that the paw is over, at a height between one print's and the next's
    progress: Channel
    load: Channel
    forward: Channel


class _SwingParams(NamedTuple):
    """How one leg of one animal steps. Curves are sampled evenly through a swing."""

    fit: Floats  # (gaits, 4): follow-through, reach, curl, and how much of a gallop it is
    swing_heights: Floats  # (gaits, samples)
    curling: Floats
    rolling: Floats  # (2, rolls): the ball, up and forward of its print
    roll_step: float  # radians between those
    toe_roll: float  # radians that the heel has risen by lift-off
    toe_curl: float
    trailing: float  # added to that, where a paw has the room
    careful_lift: float  # the share that stalking adds to the lift, which `duck` takes away
    most_hover: float  # how far a stalking paw may get ahead of its usual swing
    stubby: float  # as in `body.limbs`


def move_paw(
    body: BodyModel,
    route: Route,
    blend: Blend,
    terrain: Terrain,
    leg: int,
    steps: Steps,
    window: slice,
    manner: Manner,
    goals: LegGoals,
    played: Playing | None = None,
) -> Paw:
    """Fill in the leg's own `goals`, which are all zeros."""
    girdle, times = girdle_of(leg), tick_times(window)
    first, last = np.searchsorted(steps.liftoff_times, times[[0, -1]], "right").tolist()
    stances = _stances(body, steps, max(first - 1, 0), last + 1)
    begun = np.searchsorted(stances.up, times, "right")
    swinging = times < stances.down.take(begun)
    notes = _Notes.zeros(len(times))
    _follow_steps(
        _swing_params(body, leg, blend.gaits),
        stances.values,
        route.girdles[:, girdle],
        route.girdle_headings[:, girdle],
        window.start,
        begun,
        blend.shares,
        manner.values,
        goals.values,
        notes.values,
    )
    for each in played.by_legs() if played else ():
        own = Stances(stances.down, stances.up, stances.footprint.values, stances.ypr.values, begun)
        follow_clips(each, route, leg, own, window, notes.spot, goals)
    spot, progress = notes.spot.plan, notes.progress
    if not terrain.is_bare(spot, _NEARBY):
        ends = stances.footprint.y.take([(begun - 1).clip(0), begun])
        walked = ~np.append(False, steps.flights[max(first - 1, 0) : last + 1])[begun]
        clearance = ground_clearance(
            body,
            terrain,
            leg,
            notes.spot,
            progress,
            goals,
            ends.max(axis=0),
            swinging,
            window.start,
        )
        # A paw that has climbed over an edge is high enough, and needs less of its usual lift.
        high = ease(np.ptp(ends, axis=0), *_HIGH_STEP) * walked
        climbed = np.maximum(clearance, goals.lift * high)
        goals.curl *= 1 - _SPARED_CURL * high
        spared = _SPARED_LIFT * np.minimum(climbed, goals.lift)
        goals.lift -= spared
        goals.ball.y += clearance - spared
        goals.floor += clearance
        climb = (ends[1] - ends[0]) * swinging * walked * route.relief.stepped[window]
        if climb.any():
            gone = spot - stances.footprint.plan[(begun - 1).clip(0)]
            goals.ball.plan[:] += held_back(gone, progress, climb)
    if body.limbs.struts[girdle]:
        goals.slide = ease(lengths(route.girdle_velocities[window, girdle]), *_STRUT_SPEEDS)

    seen = slice(max(0, first - 2), last + 1)
    middles = (steps.liftoff_times[seen] + steps.touchdown_times[seen]) / 2
    cycle = np.interp(times, middles, np.arange(len(middles)) + 0.5) if len(middles) else 0 * times
    swing, forward = begun + max(first - 1, 0) - 1, notes.forward - body.stance[leg, 1]
    hemmed = towards_risers(terrain, spot, goals.floor, route.relief.turning[window])
    return Paw(goals, swinging, swing, progress, cycle, forward, notes.load, hemmed)


def duck(paw: Paw, headroom: Floats, crouch_range: float) -> None:
    """Swing lower under a lowered body. `headroom` is 1 at the girdle's standing height."""
    share = _DUCK_RATE / crouch_range * (_DUCK_FROM - headroom)
    spared = paw.goals.lift * share.clip(0, _MOST_DUCK)
    paw.goals.ball.y -= spared
    paw.goals.lift -= spared


def _stances(body: BodyModel, steps: Steps, first: int, stop: int) -> _Stance:
    """Some of a leg's stances."""
    own = slice(first, stop)
    lifts, lands = steps.liftoff_times[own], steps.touchdown_times[own]
    rows, swings = _Stance.zeros(stop - first), len(lifts)
    rows.down = [steps.touchdown_times[first - 1] if first else -np.inf, *lands[: stop - first - 1]]
    rows.up[:swings], rows.up[swings:] = lifts, np.inf
    # A long step is taken with more vigour than a short one, and a hurried one with less.
    brisk = min(1.0, body.limbs.sweep**_SWEEP_POWER * body.species.legs.full_step)
    strides = lengths(np.diff(steps.points[first : stop + 1], axis=0))
    hurry = ((lands - lifts) / (_FULL_TIME * brisk)).clip(0, 1)
    rows.vigour[:swings] = hurry * np.sqrt(strides / (_FULL_LENGTH * brisk)).clip(_LEAST_VIGOUR, 1)
    rows.footprint.plan[:], rows.footprint.y = steps.points[own], steps.heights[own]
    rows.ypr.values[:] = steps.ypr[own]
    return rows


@cached_on_owner
def _swing_params(body: BodyModel, leg: int, gaits: tuple[Gait, ...]) -> _SwingParams:
    girdle, limbs = girdle_of(leg), body.limbs
    keys = np.pad([gait.lifts[girdle] for gait in gaits], ((0, 0), (1, 1)))
    lifts = CubicSpline(np.linspace(0, 1, keys.shape[1]), keys, axis=1, bc_type="natural")(_GRID)
    curling = _CURLING * (1 - _STUBBY_CURL * limbs.stubby[girdle])
    if (
        is_front(leg) and body.solver_rig.bends[leg] > 0
    ):  # the joint above is the wrist, and folds too
        curling *= 1 - _WRIST_CURL
    fit = [
        (gait.follow_through[girdle], gait.reach[girdle], gait.curl[girdle], gait.mood[GALLOP])
        for gait in gaits
    ]
    return _SwingParams(
        fit=np.array(fit, float),
        swing_heights=np.ascontiguousarray(lifts),
        curling=curling,
        rolling=body.rolling[leg].T.copy(),
        roll_step=float(ROLLS[1]),
        toe_roll=float(_TOE_ROLL[girdle] * limbs.heel_rise[girdle]),
        toe_curl=float(_TOE_CURL[girdle] * limbs.toe_roll_scale[girdle] ** 3),
        trailing=float(_TRAILING * limbs.whole_foot[girdle]),
        careful_lift=float(_CAREFUL_LIFT * limbs.crouch_range[girdle] ** 2),
        most_hover=float(_MOST_HOVER * limbs.sweep * limbs.crouch_range[girdle]),
        stubby=float(limbs.stubby[girdle]),
    )


@strided("goals", "notes")
def _follow_steps(
    params: _SwingParams,
    stances: Floats,
    girdle: Floats,
    headings: Floats,
    first: int,
    begun: Ints,
    shares: Floats,
    manners: Floats,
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
            held, left = clipped(stance.up - stance.down, TICK, _LONGEST_STANCE), stance.up - time
            peel = clipped(1 - left / (_PEELING * held), 0.0, 1.0)
            roll = params.toe_roll * stance.vigour * peel * peel
            note.load = eased(min(time - stance.down, left), 0.0, _LOADING * held)
        else:
            last = _Stance(stances[begun[tick] - 1])
            duration, size, behind = stance.down - last.up, last.vigour, xyz(last.footprint)
            if begun[tick] != known:
                known, start = begun[tick], _end(girdle, headings, behind, last.up, duration)
                end = _end(girdle, headings, spot, stance.down, duration)
            u = (time - last.up) / duration
            follow, reach, fold, gallop, lift = _blended(params, shares[tick], u)
            leisure = cubed(clipped(duration / _LEISURELY, _LEAST_LEISURE, 1.0))
            left, forward = _between(start, end, u, leisure * follow, leisure * reach)
            arm, across = in_plan(left, forward, facing), eased(u, *_CROSSING)
            spot = x + arm[0], behind[1] + across * (spot[1] - behind[1]), z + arm[1]
            manner = Manner(manners[tick])
            if manner.care > 0:
                over = (stance.footprint.x, spot[1], stance.footprint.z)
                gain = _HOVER * manner.care * eased(u, *_HOVERING)
                far = gain * length(sub(over, spot)) / params.most_hover
                spot = towards(spot, over, gain / math.sqrt(1 + far * far))
                lift *= 1 + manner.care * params.careful_lift * eased(u, *_LOWERING)
            flat = towards(_angles(last.ypr), flat, across)
            spirit = 1 + _ENERGY_LIFT * manner.energy * (1 - gallop)
            # Drift lowers a step less than it raises one, so that no paw scuffs.
            drift = max(manner.drift, _LOWER_DRIFT * manner.drift) * (1 - _SAMENESS * gallop)
            lift *= size * spirit * (1 + _LIFT_DRIFT * drift)
            roll = params.toe_roll * size * (1 + _FLICK * u) * eased(u, _UNROLLED, 0.0)
            curl = size * interpolated(params.curling, u * (len(params.curling) - 1))
            goal.curl = curl * min(spirit, _MOST_CURL) * fold
            goal.toe_curl = curl * (params.toe_curl + params.trailing * eased(lift, *_ROOM))
            goal.air = eased(u, 0.0, _AIRBORNE[0]) * eased(u, 1.0, _AIRBORNE[1])
        _lay(params, spot, flat, roll, lift, u, goal)
        put_xyz(note.spot, spot)
        note.progress = u
        note.forward = (spot[0] - x) * facing[0] + (spot[2] - z) * facing[1]


@routine
def carry_on(u: Shares, distance: float, most: float) -> Shares:
    """A bump that starts with slope 1 and peaks at no more than `most` over `distance`.

    It lets a paw leave the ground at rest while its body rushes on, without being left behind.
    """
    power = distance / (math.e * most) - 0.5
    bump: Shares = u * ((1 - u) ** power if power > 2 else (1 - u) * (1 - u))
    return bump


@routine
def _end(girdle: Floats, headings: Floats, point: Vector, time: float, duration: float) -> _End:
    """A print as its girdle sees it at some time. The drift is over a swing's `duration`."""
    left = forward = leftwards = forwards = 0.0
    for step in range(-1, 2):
        tick = time * TICKS_PER_UNIT + step
        x, z = interpolated(girdle[:, 0], tick), interpolated(girdle[:, 1], tick)
        seen = in_plan(point[0] - x, point[2] - z, sincos(-interpolated(headings, tick)))
        leftwards, forwards = leftwards + step * seen[0], forwards + step * seen[1]
        if step == 0:
            left, forward = seen
    ticks = duration * TICKS_PER_UNIT
    return left, forward, leftwards * ticks / 2, forwards * ticks / 2


@inlined
def _between(start: _End, end: _End, u: float, follow: float, reach: float) -> tuple[float, float]:
    """A swinging paw, left and forward of its girdle. At either end it is still on the ground."""
    share = eased(u, 0.0, 1.0)
    leaving = carry_on(u, math.sqrt(squared(start[2]) + squared(start[3])), follow)
    arriving = carry_on(1 - u, math.sqrt(squared(end[2]) + squared(end[3])), reach)
    return (
        start[0] + share * (end[0] - start[0]) + leaving * start[2] - arriving * end[2],
        start[1] + share * (end[1] - start[1]) + leaving * start[3] - arriving * end[3],
    )


@inlined
def _blended(
    params: _SwingParams, shares: Floats, u: float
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
    how: _SwingParams,
    spot: Vector,
    flat: Vector,
    roll: float,
    lift: float,
    u: float,
    goal: LegGoals,
) -> None:
    """Put a paw `lift` above a spot, rolled onto its toes from the yaw, pitch and roll `flat`."""
    # A stubby leg lifts its paw once that is ahead, where the elbow stays out of the ribs.
    skim = _SKIM * min(lift, _SKIM_HEIGHT)
    lift -= _STUBBY_DELAY * how.stubby * eased(u, *_STUBBY_LIFTING) * (lift - skim)
    up = interpolated(how.rolling[0], roll / how.roll_step)
    forward = interpolated(how.rolling[1], roll / how.roll_step)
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
