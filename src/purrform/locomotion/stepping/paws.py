"""The path of each paw: planted, rolling over its toes, and swinging to the next print."""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import CubicSpline

from purrform.geometry.arrays import Bools, Floats, Ints
from purrform.geometry.curves import ahead, lengths
from purrform.geometry.filters import ease, envelope
from purrform.geometry.springs import Spring
from purrform.locomotion.chunks import BEAT, beats
from purrform.locomotion.manner import ENERGY
from purrform.locomotion.routing.route import Route
from purrform.locomotion.sizing.build import ROLLS, Build
from purrform.locomotion.solver import goals as g
from purrform.locomotion.stepping import swinging as s
from purrform.locomotion.stepping.footprints import Steps
from purrform.locomotion.stepping.gaits import Blend
from purrform.runtime.cache import cached_on_owner
from purrform.species.schema import Gait
from purrform.stage.terrain import Terrain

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

    goals: Floats  # (ticks, LEG_WIDTH)
    swinging: Bools
    swing: Ints  # the latest swing to have begun
    progress: Floats  # through that swing, 0 to 1
    cycle: Floats  # strides: whole at mid-stance
    forward: Floats  # how far ahead of its standing place it is
    load: Floats  # 0 in the air, 1 when it bears weight


def move_paw(
    build: Build,
    route: Route,
    blend: Blend,
    terrain: Terrain,
    leg: int,
    steps: Steps,
    window: slice,
    goals: Floats,
) -> Paw:
    """Fill in the leg's own block of `goals`, which is all zeros."""
    girdle, times = leg % 2, beats(window)
    first, last = np.searchsorted(steps.lifts, times[[0, -1]], "right").tolist()
    stances = _stances(build, steps, max(first - 1, 0), last + 1)
    begun = np.searchsorted(stances[:, s.UP], times, "right")
    swinging = times < stances[:, s.DOWN].take(begun)
    notes = np.zeros((s.NOTES, len(times)))
    s.follow_steps(
        _knack(build, leg, blend.gaits),
        stances,
        route.girdles[:, girdle],
        route.girdle_headings[:, girdle],
        window.start,
        begun,
        blend.shares,
        route.style[window, ENERGY],
        goals,
        notes,
    )
    spot, floor, progress = notes[s.SPOT : s.SPOT + 2].T, notes[s.FLOOR], notes[s.PROGRESS]
    if not terrain.is_bare(spot, 0.2):
        clearance = _clearance(terrain, spot, goals[:, g.PAW], floor, swinging, progress)
        goals[:, g.BALL + 1] += clearance
        goals[:, g.FLOOR] += clearance

    seen = slice(max(0, first - 2), last + 1)
    middles = (steps.lifts[seen] + steps.lands[seen]) / 2
    cycle = np.interp(times, middles, np.arange(len(middles)) + 0.5) if len(middles) else 0 * times
    swing, forward = begun + max(first - 1, 0) - 1, notes[s.FORWARD] - build.stance[leg, 1]
    return Paw(goals, swinging, swing, progress, cycle, forward, notes[s.LOAD])


def _stances(build: Build, steps: Steps, first: int, stop: int) -> Floats:
    """Some of a leg's stances, with the columns that `swinging` names."""
    own, lifts, lands = slice(first, stop), steps.lifts[first:stop], steps.lands[first:stop]
    rows, swings = np.zeros((stop - first, s.STANCE_WIDTH)), len(lifts)
    rows[:, s.DOWN] = [steps.lands[first - 1] if first else -np.inf, *lands[: len(rows) - 1]]
    rows[:swings, s.UP], rows[swings:, s.UP] = lifts, np.inf
    # A long step is taken with more vigour than a short one, and a hurried one with less.
    brisk = min(1.0, build.limbs.sweep**0.6 * build.species.legs.full_step)  # of a cat's usual step
    strides = lengths(np.diff(steps.points[first : stop + 1], axis=0))
    hurry = ((lands - lifts) / (1.3 * brisk)).clip(0, 1)
    rows[:swings, s.VIGOUR] = hurry * np.sqrt(strides / (1.5 * brisk)).clip(0.6, 1.0)
    rows[:, s.PRINT : s.PRINT + 3 : 2], rows[:, s.PRINT + 1] = steps.points[own], steps.heights[own]
    rows[:, s.ATTITUDE : s.ATTITUDE + 3] = steps.attitudes[own]
    return rows


@cached_on_owner
def _knack(build: Build, leg: int, gaits: tuple[Gait, ...]) -> s.Knack:
    girdle, limbs = leg % 2, build.limbs
    keys = np.pad([gait.lifts[girdle] for gait in gaits], ((0, 0), (1, 1)))
    lifts = CubicSpline(np.linspace(0, 1, keys.shape[1]), keys, axis=1, bc_type="natural")(_GRID)
    curling = _CURLING * (1 - 0.4 * limbs.stubby[girdle])
    if girdle and build.tables.bends[leg] > 0:  # the joint above is the wrist, and folds too
        curling *= 0.5
    habits = [
        (gait.follow_through[girdle], gait.reach[girdle], gait.curl[girdle], gait.mood[2])
        for gait in gaits
    ]
    return s.Knack(
        habits=np.array(habits, float),
        lifts=np.ascontiguousarray(lifts),
        curling=curling,
        rolling=build.rolling[leg].T.copy(),
        roll_step=float(ROLLS[1]),
        toe_roll=float(_TOE_ROLL[girdle] * limbs.peel[girdle]),
        toe_curl=float(_TOE_CURL[girdle] * limbs.peel[girdle] ** 3),
        stubby=float(limbs.stubby[girdle]),
    )


def _clearance(
    terrain: Terrain, spot: Floats, yaw: Floats, floor: Floats, swinging: Bools, progress: Floats
) -> Floats:
    """Extra height that takes a swinging paw over any edge between two prints."""
    toe = 0.2 * ahead(yaw)
    highest = np.maximum(terrain.height(spot + toe), terrain.height(spot - 0.6 * toe))
    needed = envelope(np.where(swinging, np.clip(highest - floor, 0.0, 0.45), 0.0), 0.25 * BEAT)
    return needed * ease(progress, 0.0, 0.22) * ease(progress, 1.0, 0.8)


def duck(paw: Paw, headroom: Floats, sinks: float) -> None:
    """Swing lower under a lowered body. `headroom` is 1 at the girdle's standing height."""
    spared = paw.goals[:, g.LIFT] * np.clip(1.9 / sinks * (0.9 - headroom), 0.0, 0.75)
    paw.goals[:, g.BALL + 1] -= spared
    paw.goals[:, g.LIFT] -= spared
