"""The path of each paw: planted, rolling over its toes, and swinging to the next print."""

import functools
import math
from dataclasses import dataclass

import numpy as np
from scipy.interpolate import CubicSpline

from purrform.geometry.arrays import Bools, Floats, Ints
from purrform.geometry.curves import ahead, lengths, lookup, rows_at, turned
from purrform.geometry.filters import ease, envelope
from purrform.geometry.springs import Spring
from purrform.locomotion.chunks import BEAT, TICK, beats
from purrform.locomotion.manner import ENERGY
from purrform.locomotion.repertoire import Gait
from purrform.locomotion.routing.ground import Ground
from purrform.locomotion.routing.route import Route
from purrform.locomotion.sizing.build import ROLLS, Build
from purrform.locomotion.solver import goals as g
from purrform.locomotion.stepping.footprints import Steps
from purrform.locomotion.stepping.gaits import Blend

# The controller that curls a paw, timed in swings so that it suits every cadence.
CURL = Spring(rate=9.5, damping=0.62)
_UNCURL = 0.55  # share of the swing at which the paw is told to open
_TOE_ROLL = (0.75, 0.7)  # radians that the hind and front heels have risen by lift-off
_TOE_CURL = (0.75, 0.55)  # radians
_AROUND = np.array([[-TICK], [0.0], [TICK]])
_GRID = np.linspace(0, 1, 257)
_CURLING = (CURL.step(_GRID) - CURL.step(_GRID - _UNCURL)) * ease(_GRID, 1.0, 0.88)


@dataclass(eq=False)
class Paw:
    """One paw over a window of ticks."""

    goals: Floats  # (ticks, LEG_WIDTH)
    swinging: Bools
    swing: Ints  # the latest swing to have begun
    progress: Floats  # through that swing, 0 to 1
    cycle: Floats  # strides: whole at mid-stance
    forward: Floats  # how far ahead of its standing place it is
    load: Floats  # 0 in the air, 1 when it bears weight


@functools.lru_cache(maxsize=32)
def _lift_profiles(gaits: tuple[Gait, ...], girdle: int) -> Floats:
    """(grid, gaits)"""
    keys = np.pad([gait.lifts[girdle] for gait in gaits], ((0, 0), (1, 1))).T
    return CubicSpline(np.linspace(0, 1, len(keys)), keys, bc_type="natural")(_GRID)


def carry_on(u: Floats, distance: Floats, most: Floats) -> Floats:
    """A bump that starts with slope 1 and peaks at no more than `most` over `distance`.

    It lets a paw leave the ground at rest while its body rushes on, without being left behind.
    """
    power = np.maximum(2.0, distance / (math.e * most) - 0.5)
    bump: Floats = u * (1 - u) ** power
    return bump


def _seen_from_girdle(route: Route, girdle: int, points: Floats, times: Floats) -> Floats:
    heading = lookup(route.girdle_headings[:, girdle], times * BEAT)
    return turned(points - lookup(route.girdles[:, girdle], times * BEAT), -heading)


def move_paw(
    build: Build, route: Route, blend: Blend, ground: Ground, leg: int, steps: Steps, window: slice
) -> Paw:
    girdle, times = leg % 2, beats(window)
    begun = np.searchsorted(steps.lifts, times, "right")
    downs = np.concatenate([[-np.inf], steps.lands[: begun[-1]]])[begun]
    lifts = np.concatenate([[-np.inf], steps.lifts[: begun[-1] + 1], [np.inf]])
    swinging = times < downs
    goals = np.zeros((len(times), g.LEG_WIDTH), order="F")
    spot, floor = rows_at(steps.points, begun), steps.heights[begun]
    goals[:, g.PAW : g.PAW + 3] = rows_at(steps.attitudes, begun)

    # The heel rises through the last third of a stance, more before a long step than a short one.
    strides = lengths(np.diff(steps.points[: begun[-1] + 2], axis=0))
    brisk = min(1.0, build.limbs.sweep**0.6 * build.preset.period)  # of a cat's usual step
    hurry = np.minimum((steps.lands - steps.lifts)[: len(strides)] / (1.3 * brisk), 1.0).clip(0)
    vigour = np.concatenate(
        [[0.0], hurry * np.clip(np.sqrt(strides / (1.5 * brisk)), 0.6, 1.0), [0.0]]
    )
    ups = lifts[begun + 1]
    stance = np.clip(ups - downs, TICK, 3.0)
    peel = np.clip(1 - (ups - times) / (0.36 * stance), 0, 1)
    tipped = _TOE_ROLL[girdle] * build.limbs.peel[girdle]
    roll = tipped * vigour[begun + 1] * peel**2
    load = np.where(swinging, 0.0, ease(np.minimum(times - downs, ups - times), 0.0, 0.4 * stance))

    facing = ahead(route.girdle_headings[window, girdle])
    progress, lift = np.zeros(len(times)), np.zeros(len(times))
    air = np.flatnonzero(swinging)
    if len(air):
        swing, size = begun[air] - 1, vigour[begun[air]]
        u = progress[air] = (times[air] - steps.lifts[swing]) / (downs[air] - steps.lifts[swing])
        now = Blend(blend.gaits, rows_at(blend.shares, air))
        relative = _swing(route, now, leg, steps, swing, u)
        heading = route.girdle_headings[window, girdle][air]
        spot[air] = route.girdles[window, girdle][air] + turned(relative, heading)
        across = ease(u, 0.1, 0.9)
        floor[air] += (1 - across) * (steps.heights[swing] - floor[air])
        turn = rows_at(steps.attitudes, swing) - rows_at(steps.attitudes, swing + 1)
        goals[air, g.PAW : g.PAW + 3] += (1 - across)[:, None] * turn
        profile = lookup(_lift_profiles(now.gaits, girdle), u * (len(_GRID) - 1))
        spirit = 1 + 0.45 * route.style[window, ENERGY][air] * (1 - now.galloping)
        lift[air] = size * spirit * (profile * now.shares).sum(axis=1)
        roll[air] = tipped * size * (1 + 2.5 * u) * ease(u, 0.75, 0.0)
        curl = lookup(_CURLING, u * (len(_GRID) - 1)) * (1 - 0.4 * build.limbs.stubby[girdle])
        if girdle and build.tables.bends[leg] > 0:  # the joint above is the wrist, and folds too
            curl *= 0.5
        goals[air, g.CURL] = curl * size * np.minimum(spirit, 1.08) * now.of("curl")[:, girdle]
        goals[air, g.TOE_CURL] = curl * size * _TOE_CURL[girdle] * build.limbs.peel[girdle] ** 3
        goals[air, g.AIR] = ease(u, 0.0, 0.25) * ease(u, 1.0, 0.72)

    # A stubby leg lifts its paw once that is ahead, where the elbow stays out of the ribs.
    skim = 0.6 * np.minimum(lift, 0.07)
    lift -= 0.8 * build.limbs.stubby[girdle] * ease(progress, 0.7, 0.3) * (lift - skim)
    clearance = _clearance(ground, spot, goals[:, g.PAW], floor, swinging, progress)
    up, forward = lookup(build.rolling[leg], roll / ROLLS[1]).T
    # The same offsets, on ground that slopes.
    pitch, bank = goals[:, g.PAW + 1], goals[:, g.PAW + 2]
    offset = np.column_stack([-up * np.sin(bank), forward * np.cos(pitch) + up * np.sin(pitch)])
    goals[:, g.BALL : g.BALL + 3 : 2] = spot + turned(offset, goals[:, g.PAW])
    rise = up * np.cos(pitch) * np.cos(bank) - forward * np.sin(pitch)
    goals[:, g.BALL + 1] = floor + clearance + rise + lift
    slope = np.column_stack([np.tan(bank) / np.cos(pitch), -np.tan(pitch)])
    goals[:, g.SLOPE : g.SLOPE + 2] = turned(slope, goals[:, g.PAW])
    under = floor + clearance + np.einsum("ti,ti->t", slope, offset)
    goals[:, g.FLOOR] = under + skim
    goals[:, g.LIFT] = lift
    goals[:, g.PAW + 1] += roll

    middles = (steps.lifts + steps.lands)[max(0, begun[0] - 2) : begun[-1] + 1] / 2
    cycle = np.interp(times, middles, np.arange(len(middles)) + 0.5) if len(middles) else 0 * times
    forward = np.einsum("ti,ti->t", spot - route.girdles[window, girdle], facing)
    return Paw(goals, swinging, begun - 1, progress, cycle, forward - build.stance[leg, 1], load)


def _swing(route: Route, blend: Blend, leg: int, steps: Steps, swing: Ints, u: Floats) -> Floats:
    """A swinging paw as (left, forward) of its girdle. At either end it is still on the ground."""
    girdle = leg % 2
    own, local = np.arange(swing[0], swing[-1] + 1), swing - swing[0]
    duration = (steps.lands - steps.lifts)[own, None]
    ends, drifts = [], []
    for points, times in (
        (steps.points[own], steps.lifts[own]),
        (steps.points[own + 1], steps.lands[own]),
    ):
        before, at, after = _seen_from_girdle(route, girdle, points, times + _AROUND)
        ends.append(rows_at(at, local))
        drifts.append(rows_at((after - before) / (2 * TICK) * duration, local))
    leisure = np.clip(duration[local, 0] / 1.55, 0.5, 1.0) ** 3  # a hurried swing has no flourish
    leaving = carry_on(u, lengths(drifts[0]), leisure * blend.of("follow_through")[:, girdle])
    arriving = carry_on(1 - u, lengths(drifts[1]), leisure * blend.of("reach")[:, girdle])
    relative: Floats = ends[0] + ease(u)[:, None] * (ends[1] - ends[0])
    relative += leaving[:, None] * drifts[0] - arriving[:, None] * drifts[1]
    return relative


def _clearance(
    ground: Ground, spot: Floats, yaw: Floats, floor: Floats, swinging: Bools, progress: Floats
) -> Floats:
    """Extra height that takes a swinging paw over any edge between two prints."""
    toe = 0.2 * ahead(yaw)
    highest = np.maximum(ground(spot + toe), ground(spot - 0.6 * toe))
    if not highest.any():
        return highest
    needed = envelope(np.where(swinging, np.clip(highest - floor, 0.0, 0.45), 0.0), 0.25 * BEAT)
    return needed * ease(progress, 0.0, 0.22) * ease(progress, 1.0, 0.8)


def duck(paw: Paw, headroom: Floats, sinks: float) -> None:
    """Swing lower under a lowered body. `headroom` is 1 at the girdle's standing height."""
    spared = paw.goals[:, g.LIFT] * np.clip(1.9 / sinks * (0.9 - headroom), 0.0, 0.75)
    paw.goals[:, g.BALL + 1] -= spared
    paw.goals[:, g.LIFT] -= spared
