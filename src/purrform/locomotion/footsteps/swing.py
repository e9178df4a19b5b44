"""Swing trajectories: each paw is locked to its print, rolls over its toes, and swings on.

A swing is shaped in its girdle's frame. Its progress `u` runs from 0 at lift-off to 1.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.interpolate import CubicSpline

from purrform.body.model import ROLLS, BodyModel
from purrform.geometry.arrays import Bools, Floats
from purrform.geometry.curves import lengths, sines_and_cosines
from purrform.geometry.filters import Spring, ease
from purrform.geometry.vec_quat import (
    Point,
    Vector,
    Ypr,
    carry_on,
    clipped,
    cubed,
    eased,
    hypot,
    in_plan,
    interpolated,
    length,
    put_xyz,
    sincos,
    sub,
    towards,
)
from purrform.locomotion.chunks import TICK, TICKS_PER_UNIT, tick_times
from purrform.locomotion.footsteps.clip_steps import Playing, Stances, follow_clips
from purrform.locomotion.footsteps.foot_locking import Steps
from purrform.locomotion.footsteps.gait_selection import GALLOP, Blend
from purrform.locomotion.footsteps.ground_clearance import Swinging, clear_ground, towards_risers
from purrform.locomotion.trajectory.root import Route
from purrform.runtime.cache import cached_on_owner
from purrform.runtime.channels import Channel, Channels
from purrform.runtime.jit import inlined, routine, strided
from purrform.solver.channels import LegGoals
from purrform.solver.legs import girdle_of, is_front
from purrform.species.schema import Gait, Pair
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
_STRUT_SPEEDS = 0.6, 2.6  # over which a strut's top comes to slide
# These are shares of a swing.
_CROSSING, _UNROLLED, _STUBBY_LIFTING = (0.1, 0.9), 0.75, (0.7, 0.3)
_AIRBORNE = 0.25, 0.72  # the part for which the paw is fully in the air
_HOVERING, _LOWERING = (0.3, 0.85), (1.0, 0.55)  # a careful paw gains on its print; and comes down
_UNCURL, _UNCURLED = 0.55, 0.88  # the paw starts to open, and its curl is faded out
_CURL = Spring(rate=9.5, damping=0.62)  # timed in swings, so that it suits every cadence
_GRID = np.linspace(0, 1, 257)
_CURLING = (_CURL.step(_GRID) - _CURL.step(_GRID - _UNCURL)) * ease(_GRID, 1.0, _UNCURLED)

_End = tuple[float, float, float, float]  # left and forward of a girdle, and how those drift
# A flat paw's yaw, pitch and roll; the `sincos` of each; and its rise to the left and forward.
_Sole = tuple[Vector, Pair, Pair, Pair, Pair]


@dataclass(eq=False)
class Paws:
    """The paws over a window of ticks. Arrays are (ticks, legs)."""

    goals: LegGoals
    swinging: Bools
    progress: Floats  # through a swing, 0 to 1
    cycle: Floats  # strides: whole at mid-stance
    forward: Floats  # how far ahead of its standing place each is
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
    """What `_follow_steps` finds at each tick besides goals. The last three are as in `Paws`."""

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
    ahead: float  # of its girdle, where the paw stands


def move_paws(
    body: BodyModel,
    route: Route,
    blend: Blend,
    terrain: Terrain,
    steps: Sequence[Steps],
    window: slice,
    manners: Manner,
    goals: LegGoals,
    played: Playing | None = None,
) -> Paws:
    """Fill in the legs' `goals`, which are all zeros."""
    times, facings = tick_times(window), sines_and_cosines(route.girdle_headings[window].T)
    notes, swinging = _Notes.zeros(len(times), 4), np.zeros((4, len(times)), bool).T
    cycles = np.zeros((4, len(times))).T
    for leg, params in enumerate(_swing_params(body, blend.gaits)):
        girdle, own, goal, note = girdle_of(leg), steps[leg], goals[leg], notes[leg]
        first, last = own.liftoff_times.searchsorted((times[0], times[-1]), "right").tolist()
        stances = _stances(own, body)[max(first - 1, 0) : last + 1]
        _follow_steps(
            params,
            stances.values,
            route.girdles[:, girdle],
            route.girdle_headings[:, girdle],
            facings[:, girdle],
            window.start,
            blend.shares,
            manners.values[:, leg],
            goal.values,
            note.values,
            swinging[:, leg],
        )
        for each in played.by_legs() if played else ():
            begun = stances.up.searchsorted(times, "right")
            prints = stances.footprint.values, stances.ypr.values
            stood = Stances(stances.down, stances.up, *prints, begun)
            follow_clips(each, route, leg, stood, window, note.spot, goal)
        if not terrain.is_bare(note.spot.plan, _NEARBY):
            ticks = np.flatnonzero(swinging[:, leg])
            swings = Swinging(window, ticks, own.liftoff_times.searchsorted(times[ticks], "right"))
            clear_ground(body, route, terrain, leg, own, swings, note.spot, note.progress, goal)
        if body.limbs.struts[girdle]:
            goal.slide = ease(lengths(route.girdle_velocities[window, girdle]), *_STRUT_SPEEDS)
        seen = slice(max(0, first - 2), last + 1)
        if len(middles := (own.liftoff_times[seen] + own.touchdown_times[seen]) / 2):
            cycles[:, leg] = np.interp(times, middles, np.arange(0.5, len(middles)))
    hemmed = towards_risers(terrain, notes.spot.plan, goals.floor, route.relief.turning[window])
    return Paws(goals, swinging, notes.progress, cycles, notes.forward, notes.load, hemmed)


def duck(goals: LegGoals, headroom: Floats, crouch_range: float) -> None:
    """Swing a paw lower under a lowered body. `headroom` is 1 at its girdle's standing height."""
    if headroom.min() >= _DUCK_FROM:
        return
    share = _DUCK_RATE / crouch_range * (_DUCK_FROM - headroom)
    spared = goals.lift * share.clip(0, _MOST_DUCK)
    goals.ball.y -= spared
    goals.lift -= spared


@cached_on_owner
def _stances(steps: Steps, body: BodyModel) -> _Stance:
    lifts, lands = steps.liftoff_times, steps.touchdown_times
    rows = _Stance.zeros(len(steps.points))
    rows.down, rows.up = np.append(-np.inf, lands), np.append(lifts, np.inf)
    # A long step is taken with more vigour than a short one, and a hurried one with less.
    brisk = min(1.0, body.limbs.sweep**_SWEEP_POWER * body.species.legs.full_step)
    strides = lengths(np.diff(steps.points, axis=0))
    hurry = ((lands - lifts) / (_FULL_TIME * brisk)).clip(0, 1)
    rows.vigour[:-1] = hurry * np.sqrt(strides / (_FULL_LENGTH * brisk)).clip(_LEAST_VIGOUR, 1)
    rows.footprint.plan[:], rows.footprint.y = steps.points, steps.heights
    rows.ypr.values[:] = steps.ypr
    return rows


@cached_on_owner
def _swing_params(body: BodyModel, gaits: tuple[Gait, ...]) -> list[_SwingParams]:
    return [_leg_params(body, leg, gaits) for leg in range(4)]


def _leg_params(body: BodyModel, leg: int, gaits: tuple[Gait, ...]) -> _SwingParams:
    girdle, limbs = girdle_of(leg), body.limbs
    keys = np.pad([gait.lifts[girdle] for gait in gaits], ((0, 0), (1, 1)))
    lifts = CubicSpline(np.linspace(0, 1, keys.shape[1]), keys, axis=1, bc_type="natural")(_GRID)
    curling = _CURLING * (1 - _STUBBY_CURL * limbs.stubby[girdle])
    if is_front(leg) and body.solver_rig.bends[leg] > 0:
        curling *= 1 - _WRIST_CURL  # the joint above is the wrist, and folds too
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
        ahead=float(body.stance[leg, 1]),
    )


@strided("goals", "notes", "swinging")
def _follow_steps(
    params: _SwingParams,
    stances: Floats,
    girdle: Floats,
    headings: Floats,
    facings: Floats,
    first: int,
    shares: Floats,
    manners: Floats,
    goals: Floats,
    notes: Floats,
    swinging: Bools,
) -> None:
    """`girdle` and `headings` cover the whole route, and the rest start at its tick `first`."""
    over = 0
    for index in range(len(stances)):
        stance, last = _Stance(stances[index]), _Stance(stances[max(index - 1, 0)])
        down, up, footprint = float(stance.down), float(stance.up), _vector(stance.footprint)
        flat, left_at, duration = _angles(stance.ypr), float(last.up), down - float(last.up)
        lifted, landed = over, _until(min(down, up), first, over, len(goals))
        over, swinging[lifted:landed] = _until(up, first, landed, len(goals)), True
        start = end = (0.0, 0.0, 0.0, 0.0)
        behind, was, size = _vector(last.footprint), _angles(last.ypr), float(last.vigour)
        if lifted < landed:
            start = _end(girdle, headings, behind, left_at, duration)
            end = _end(girdle, headings, footprint, down, duration)
        leisure = cubed(clipped(duration / _LEISURELY, _LEAST_LEISURE, 1.0))
        for tick in range(lifted, landed):
            u, goal = ((first + tick) * TICK - left_at) / duration, LegGoals(goals[tick])
            follow, reach, fold, gallop, lift = _blended(params, shares[tick], u)
            left, forward = _between(start, end, u, leisure * follow, leisure * reach)
            facing = float(facings[0, tick]), float(facings[1, tick])
            x, z = float(girdle[first + tick, 0]), float(girdle[first + tick, 1])
            arm = in_plan(left, forward, facing)
            across, manner = eased(u, *_CROSSING), Manner(manners[tick])
            height = behind[1] + across * (footprint[1] - behind[1])
            spot = x + arm[0], height, z + arm[1]
            if manner.care > 0:
                aim = footprint[0], height, footprint[2]
                gain = _HOVER * manner.care * eased(u, *_HOVERING)
                far = gain * length(sub(aim, spot)) / params.most_hover
                spot = towards(spot, aim, gain / math.sqrt(1 + far * far))
                lift *= 1 + manner.care * params.careful_lift * eased(u, *_LOWERING)
            spirit = 1 + _ENERGY_LIFT * manner.energy * (1 - gallop)
            # Drift lowers a step less than it raises one, so that no paw scuffs.
            drift = max(manner.drift, _LOWER_DRIFT * manner.drift) * (1 - _SAMENESS * gallop)
            lift *= size * spirit * (1 + _LIFT_DRIFT * drift)
            roll = params.toe_roll * size * (1 + _FLICK * u) * eased(u, _UNROLLED, 0.0)
            curl = size * interpolated(params.curling, u * (len(params.curling) - 1))
            goal.curl = curl * min(spirit, _MOST_CURL) * fold
            goal.toe_curl = curl * (params.toe_curl + params.trailing * eased(lift, *_ROOM))
            goal.air = eased(u, 0.0, _AIRBORNE[0]) * eased(u, 1.0, _AIRBORNE[1])
            # A stubby leg lifts its paw once that is ahead, where the elbow stays out of the ribs.
            skim = _SKIM * min(lift, _SKIM_HEIGHT)
            lift -= _STUBBY_DELAY * params.stubby * eased(u, *_STUBBY_LIFTING) * (lift - skim)
            _lay(params, spot, _sole(towards(was, flat, across)), roll, lift, skim, goal)
            note = _Notes(notes[tick])
            put_xyz(note.spot, spot)
            note.progress, goal.lift = u, lift
            note.forward = (spot[0] - x) * facing[0] + (spot[2] - z) * facing[1] - params.ahead

        # The heel rises through the last third of a stance.
        held, sole = clipped(up - down, TICK, _LONGEST_STANCE), _sole(flat)
        for tick in range(landed, over):
            time, note = (first + tick) * TICK, _Notes(notes[tick])
            peel = max(1 - (up - time) / (_PEELING * held), 0.0)
            roll = params.toe_roll * stance.vigour * peel * peel
            _lay(params, footprint, sole, roll, 0.0, 0.0, LegGoals(goals[tick]))
            put_xyz(note.spot, footprint)
            note.load = eased(min(time - down, up - time), 0.0, _LOADING * held)
            x, z = footprint[0] - girdle[first + tick, 0], footprint[2] - girdle[first + tick, 1]
            note.forward = x * facings[0, tick] + z * facings[1, tick] - params.ahead


@routine
def _until(time: float, first: int, start: int, stop: int) -> int:
    """The first row from `start` to `stop` that is not before a time. Row 0 is the tick `first`."""
    while start < stop and (first + start) * TICK < time:
        start += 1
    return start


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
    leaving = carry_on(u, hypot(start[2], start[3]), follow)
    arriving = carry_on(1 - u, hypot(end[2], end[3]), reach)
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
        if share == 0:
            continue
        follow, reach = follow + share * fit[gait, 0], reach + share * fit[gait, 1]
        curl, gallop = curl + share * fit[gait, 2], gallop + share * fit[gait, 3]
        lift += share * interpolated(params.swing_heights[gait], u * (len(params.curling) - 1))
    return follow, reach, curl, gallop, lift


@routine
def _vector(point: Point) -> Vector:
    return float(point.x), float(point.y), float(point.z)


@routine
def _angles(ypr: Ypr) -> Vector:
    return float(ypr.yaw), float(ypr.pitch), float(ypr.roll)


@inlined
def _sole(flat: Vector) -> _Sole:
    tipped, banked, slope = (0.0, 1.0), (0.0, 1.0), (0.0, 0.0)
    if flat[1] != 0 or flat[2] != 0:
        tipped, banked = sincos(flat[1]), sincos(flat[2])
        slope = banked[0] / banked[1] / tipped[1], -tipped[0] / tipped[1]
    return flat, sincos(flat[0]), tipped, banked, slope


@inlined
def _lay(
    how: _SwingParams,
    spot: Vector,
    sole: _Sole,
    roll: float,
    lift: float,
    skim: float,
    goal: LegGoals,
) -> None:
    """Put a paw `lift` above a spot and its floor `skim` above it, rolled onto its toes."""
    flat, facing, (tip, level), (bank, upright), slope = sole
    up, forward = how.rolling[0, 0], how.rolling[1, 0]
    if roll > 0:
        up = interpolated(how.rolling[0], roll / how.roll_step)
        forward = interpolated(how.rolling[1], roll / how.roll_step)
    # The same offsets, on ground that slopes.
    offset, ball, paw = (-up * bank, forward * level + up * tip), goal.ball, goal.paw
    x, z = in_plan(offset[0], offset[1], facing)
    ball.x, ball.z = spot[0] + x, spot[2] + z
    ball.y = spot[1] + up * level * upright - forward * tip + lift
    paw.yaw, paw.pitch, paw.roll = flat[0], flat[1] + roll, flat[2]
    goal.floor = spot[1] + slope[0] * offset[0] + slope[1] * offset[1] + skim
    if tip or bank:
        goal.slope.x, goal.slope.z = in_plan(slope[0], slope[1], facing)
