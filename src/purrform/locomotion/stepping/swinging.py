"""The compiled loop that moves a paw from stance to stance. `paws` prepares its tables."""

import math
from typing import NamedTuple, TypeVar

from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.compiling import inlined, routine, strided
from purrform.geometry.scalar import (
    Vector,
    clipped,
    eased,
    hypot,
    in_plan,
    interpolated,
    sincos,
    towards,
    vector_at,
)
from purrform.locomotion.chunks import BEAT, TICK
from purrform.locomotion.solver import goals as g

# The columns of a stance:
DOWN, UP = 0, 1  # beats
VIGOUR = 2  # of the swing that follows it, 0 to 1
PRINT = 3  # point
ATTITUDE = 6  # of the flat paw
STANCE_WIDTH = 9

# The rows of notes, which have a value for each tick:
SPOT = 0  # x and z of the place that the paw is over
FLOOR = 2  # height of that place, from one print's to the next's
PROGRESS, LOAD, FORWARD = 3, 4, 5  # as in `paws.Paw`
NOTES = 6

Shares = TypeVar("Shares", float, Floats)
End = tuple[float, float, float, float]  # left and forward of a girdle, and how those drift


class Knack(NamedTuple):
    """How one leg of one animal steps. Curves are sampled evenly through a swing."""

    habits: Floats  # (gaits, 4): follow-through, reach, curl, and how much of a gallop it is
    lifts: Floats  # (gaits, samples)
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
        tick = time * BEAT + step
        x, z = interpolated(girdle[:, 0], tick), interpolated(girdle[:, 1], tick)
        seen = in_plan(point[0] - x, point[2] - z, sincos(-interpolated(headings, tick)))
        leftwards, forwards = leftwards + step * seen[0], forwards + step * seen[1]
        if step == 0:
            left, forward = seen
    return left, forward, leftwards * duration * BEAT / 2, forwards * duration * BEAT / 2


@inlined
def _between(start: End, end: End, u: float, follow: float, reach: float) -> tuple[float, float]:
    """A swinging paw, left and forward of its girdle. At either end it is still on the ground."""
    share = eased(u, 0.0, 1.0)
    leaving = carry_on(u, hypot(start[2], start[3]), follow)
    arriving = carry_on(1 - u, hypot(end[2], end[3]), reach)
    return (
        start[0] + share * (end[0] - start[0]) + leaving * start[2] - arriving * end[2],
        start[1] + share * (end[1] - start[1]) + leaving * start[3] - arriving * end[3],
    )


@inlined
def _blended(knack: Knack, shares: Floats, u: float) -> tuple[float, float, float, float, float]:
    """The `habits` of a blend of gaits, and its paw's height at some share of a swing."""
    habits, follow, reach, curl, gallop, lift = knack.habits, 0.0, 0.0, 0.0, 0.0, 0.0
    for gait in range(len(shares)):
        share = shares[gait]
        follow, reach = follow + share * habits[gait, 0], reach + share * habits[gait, 1]
        curl, gallop = curl + share * habits[gait, 2], gallop + share * habits[gait, 3]
        lift += share * interpolated(knack.lifts[gait], u * (len(knack.curling) - 1))
    return follow, reach, curl, gallop, lift


@inlined
def _lay(
    knack: Knack, spot: Vector, flat: Vector, roll: float, lift: float, u: float, goal: Floats
) -> None:
    """Put a paw `lift` above a spot, rolled onto its toes from the attitude of a `flat` one."""
    # A stubby leg lifts its paw once that is ahead, where the elbow stays out of the ribs.
    skim = 0.6 * min(lift, 0.07)
    lift -= 0.8 * knack.stubby * eased(u, 0.7, 0.3) * (lift - skim)
    up = interpolated(knack.rolling[0], roll / knack.roll_step)
    forward = interpolated(knack.rolling[1], roll / knack.roll_step)
    # The same offsets, on ground that slopes.
    facing, (tip, level), (bank, upright) = sincos(flat[0]), (0.0, 1.0), (0.0, 1.0)
    if flat[1] != 0 or flat[2] != 0:
        (tip, level), (bank, upright) = sincos(flat[1]), sincos(flat[2])
    offset, slope = (-up * bank, forward * level + up * tip), (bank / upright / level, -tip / level)
    x, z = in_plan(offset[0], offset[1], facing)
    goal[g.BALL], goal[g.BALL + 2] = spot[0] + x, spot[2] + z
    goal[g.BALL + 1] = spot[1] + up * level * upright - forward * tip + lift
    goal[g.PAW], goal[g.PAW + 1], goal[g.PAW + 2] = flat[0], flat[1] + roll, flat[2]
    goal[g.SLOPE], goal[g.SLOPE + 1] = in_plan(slope[0], slope[1], facing)
    goal[g.FLOOR] = spot[1] + slope[0] * offset[0] + slope[1] * offset[1] + skim
    goal[g.LIFT] = lift


@strided("goals", "notes")
def follow_steps(
    knack: Knack,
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
        time, stance, goal = (first + tick) * TICK, stances[begun[tick]], goals[tick]
        spot, flat, u, lift = vector_at(stance, PRINT), vector_at(stance, ATTITUDE), 0.0, 0.0
        x, z = girdle[first + tick, 0], girdle[first + tick, 1]
        facing = sincos(headings[first + tick])
        if time >= stance[DOWN]:
            # The heel rises through the last third of a stance.
            length, left = clipped(stance[UP] - stance[DOWN], TICK, 3.0), stance[UP] - time
            peel = clipped(1 - left / (0.36 * length), 0.0, 1.0)
            roll = knack.toe_roll * stance[VIGOUR] * peel * peel
            notes[LOAD, tick] = eased(min(time - stance[DOWN], left), 0.0, 0.4 * length)
        else:
            last = stances[begun[tick] - 1]
            duration, size, behind = stance[DOWN] - last[UP], last[VIGOUR], vector_at(last, PRINT)
            if begun[tick] != known:
                known, start = begun[tick], _end(girdle, headings, behind, last[UP], duration)
                end = _end(girdle, headings, spot, stance[DOWN], duration)
            u = (time - last[UP]) / duration
            follow, reach, fold, gallop, lift = _blended(knack, shares[tick], u)
            leisure = clipped(duration / 1.55, 0.5, 1.0) ** 3  # a hurried swing has no flourish
            left, forward = _between(start, end, u, leisure * follow, leisure * reach)
            arm, across = in_plan(left, forward, facing), eased(u, 0.1, 0.9)
            spot = x + arm[0], behind[1] + across * (spot[1] - behind[1]), z + arm[1]
            flat = towards(vector_at(last, ATTITUDE), flat, across)
            spirit = 1 + 0.45 * energy[tick] * (1 - gallop)
            lift *= size * spirit
            roll = knack.toe_roll * size * (1 + 2.5 * u) * eased(u, 0.75, 0.0)
            curl = size * interpolated(knack.curling, u * (len(knack.curling) - 1))
            goal[g.CURL], goal[g.TOE_CURL] = curl * min(spirit, 1.08) * fold, curl * knack.toe_curl
            goal[g.AIR] = eased(u, 0.0, 0.25) * eased(u, 1.0, 0.72)
        _lay(knack, spot, flat, roll, lift, u, goal)
        notes[SPOT, tick], notes[FLOOR, tick], notes[SPOT + 1, tick] = spot
        notes[PROGRESS, tick] = u
        notes[FORWARD, tick] = (spot[0] - x) * facing[0] + (spot[2] - z) * facing[1]
