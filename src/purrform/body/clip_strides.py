"""A clip's stride as curves for the planner: on the animal that plays it, with its paws planted.

Lengths are hip heights and angles are radians. The body's curves are sampled at `PHASES`. A leg's
are sampled at `LEG_PHASES`, whose first half is its stance and whose second half is its swing.
"""

import math
from dataclasses import dataclass

import numpy as np

from purrform.body.clip_cycles import PHASES, SAMPLES, Cycle, at_phases
from purrform.geometry import quaternions
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import arc_length, lengths, resample, unit
from purrform.geometry.filters import ease
from purrform.geometry.vec_quat import Point
from purrform.rig.model import Rig
from purrform.rig.skeleton import Motion
from purrform.runtime.channels import Channel, Channels
from purrform.solver.channels import TAIL_POINTS
from purrform.solver.legs import FRONT, HIND, LEFT_LEGS, RIGHT_LEGS, girdle_of

LEG_PHASES = np.arange(SAMPLES) / SAMPLES

_LEAST_LIFT, _LIFT_SOFTNESS = 0.04, 0.015  # of a paw in mid-swing, where a clip drags it
_BRISK_LIFT = 0.7  # a power that takes it off the ground sooner
_SETTLING = 5  # the power by which a swing sheds the speed at which its paw slid in the clip
_MOST_CARRIED = 0.04  # how far that speed may carry it
_REJOINING = 0.6  # the share of a swing by which a paw is back on the clip's own path
_MOST_MOVED = 0.27  # of a paw from its clip, if its leg is to be shown as it was made
_MOST_ROLL = 1.2  # of a paw onto its toes
_LONGEST_SWEEP, _MOST_LEAD = 1.15, 0.15  # that the leg IK manages; a print from its standing place
_SHORTEST_SPAN = 0.5  # the least share of its stride that a shorter animal takes


class PawCurves(Channels):
    """One paw, at each phase of its leg."""

    progress: Channel  # from one print to the next, 0 to 1
    ball: Point  # left, up and forward of there
    clearance: Channel  # the part of that height by which the whole paw is off the ground
    roll: Channel  # onto its toes


@dataclass(frozen=True, eq=False)
class Stride:
    is_own: bool  # the clip was made for this skeleton, so it can be shown as it was made
    has_legs: bool  # and so can its legs
    scale: float  # of its length
    points: Floats  # (samples, joints, 3). Unless it is the animal's own, the legs are at rest.
    turns: Floats  # (samples, joints, 4)
    leg_phases: Floats  # (samples, 4): the phase of the stride at each of a leg's own
    paws: PawCurves  # (samples, 4)
    prints: Floats  # (4, 2): each paw in mid-stance, left and forward of where it stands
    longest: Floats  # (2,): from each girdle's sockets to a planted ball
    heights: Floats  # (2,): the girdles' mean heights above their rest
    rises: Floats  # (samples, 2), above those
    neck: float  # the mean pitches of the neck and the head, below their rest
    head: float
    tail: Floats  # (points,): its mean angles above level


def stride_of(rig: Rig, donor: Rig, cycle: Cycle) -> Stride:
    """`cycle` is one of the donor's."""
    rest, theirs = (each.skeleton.rest / each.hip_height for each in (rig, donor))
    is_own = rig.skeleton.names == donor.skeleton.names and np.allclose(rest, theirs, atol=1e-4)
    girdles, their_girdles = girdles_of(rig), girdles_of(donor)
    # A stride is no longer than the forelegs can take, or than the trunk has room for under it.
    spans = np.diff(girdles[:, 2])[0] / np.diff(their_girdles[:, 2])[0]
    scale = float(min(1.0, girdles[FRONT, 1] / their_girdles[FRONT, 1], max(spans, 0) ** 0.5))
    scale = 1.0 if is_own else max(scale, _SHORTEST_SPAN)
    moved = (_masses(donor, cycle.points, cycle.turns) - their_girdles) * scale
    points, turns = (cycle.points, cycle.turns) if is_own else _borrowed(rig, donor, cycle, moved)

    paws, prints, longest = PawCurves.zeros(SAMPLES, 4), np.zeros((4, 2)), np.zeros(2)
    moves = np.zeros(4)
    shares = np.interp(LEG_PHASES, [0, 0.5], [0, 1]), np.interp(LEG_PHASES, [0.5, 1], [0, 1])
    phases = cycle.middles + np.outer(shares[0] - 0.5, cycle.duties)
    phases += np.outer(shares[1], 1 - cycle.duties)
    for index, leg in enumerate(donor.anatomy.legs):
        middle, moves[index] = _plant(cycle, index, leg.toes, phases[:, index], paws[index])
        prints[index] = (middle - theirs[leg.toes])[::2]
        stance, girdle = phases[: SAMPLES // 2, index], girdle_of(index)
        top = at_phases(their_girdles[girdle] + moved[:, girdle], stance)
        top[:, 0] += theirs[leg.upper, 0]
        reach = lengths(at_phases(cycle.points[:, leg.toes], stance) - top).max()
        longest[girdle] = max(longest[girdle], reach)
    # A strut can reach a print only one way, and a leg that slid far cannot keep its shape.
    has_struts = any(map(rig.is_strut, rig.anatomy.legs))
    has_legs = bool(is_own and not has_struts and moves.max() < _MOST_MOVED)
    if not has_legs:  # its own paws roll as they usually do, so only the swing is taken
        sweep = abs(cycle.speed) * cycle.period * cycle.duties.max()
        scale = min(scale, _LONGEST_SWEEP * min(1.0, girdles[FRONT, 1]) / sweep)
        ends = paws.ball.values[[SAMPLES // 2, 0]]
        arc = paws.ball.values - (ends[0] + ease(shares[1])[:, None, None] * (ends[1] - ends[0]))
        paws.ball.values[:] = scale * arc * (shares[1] > 0)[:, None, None]
        paws.clearance = np.maximum(paws.ball.y, paws.clearance)
        prints = (prints * (0, scale)).clip(-_MOST_LEAD, _MOST_LEAD)
    heights = moved[..., 1].mean(axis=0)
    rises, carriage = moved[..., 1] - heights, _carriage(rig, points, turns)
    return Stride(
        is_own,
        has_legs,
        scale,
        points,
        turns,
        phases,
        paws,
        prints,
        longest,
        heights,
        rises,
        *carriage,
    )


def girdles_of(rig: Rig) -> Floats:
    """The middle of the tops of each pair of legs, at rest, (2, 3)."""
    tops = [leg.top for leg in rig.anatomy.legs]
    rest = rig.skeleton.rest[tops] / rig.hip_height
    return np.asarray((rest[LEFT_LEGS] + rest[RIGHT_LEGS]) / 2)


def about_x(angles: Floats) -> Floats:
    """Rotations that tip the nose down."""
    return np.asarray(quaternions.about_y(angles)[..., [1, 0, 2, 3]])


def _masses(rig: Rig, points: Floats, turns: Floats) -> Floats:
    """Where the ends of the spine carry the girdles, (samples, 2, 3)."""
    ends = [rig.anatomy.spine[0], rig.anatomy.spine[-1]]
    arms = girdles_of(rig) - rig.skeleton.rest[ends] / rig.hip_height
    return np.asarray(points[:, ends] + quaternions.rotate(turns[:, ends], arms))


def _plant(
    cycle: Cycle, leg: int, toes: int, phases: Floats, curves: PawCurves
) -> tuple[Floats, float]:
    """Fill in one paw's curves, rid of sliding, floating and sinking.

    A planted sole rolls without slipping, and the swing makes up the difference from the clip.
    It returns the paw's place in mid-stance, and the furthest that it was moved.
    """
    down, length = round(cycle.duties[leg] * SAMPLES), cycle.speed * cycle.period
    steps = phases[0] + np.arange(SAMPLES + 1) / SAMPLES + 1e-9
    travel = np.outer(steps - steps[0], (0, 0, length))
    path = at_phases(cycle.points[:, toes], steps) + travel
    clearance = at_phases(cycle.clearances[:, leg], steps)
    rolled = at_phases(cycle.rolled[:, leg], steps[:down]).cumsum(axis=0)
    error = np.vstack([np.zeros(3), rolled]) - path[: down + 1]
    error -= error.mean(axis=0)

    count = SAMPLES - down
    u = np.arange(1, count + 1)[:, None] / count

    def bridge(values: Floats, ramp: float = 1.0) -> Floats:
        """Carry a stance's values through the swing, from and to the speeds at its two ends.

        Each end's value fades over a `ramp` of the swing.
        """
        swing = values[-1] * ease(u, ramp, 0.0) + values[0] * ease(u, 1 - ramp, 1.0)
        for since, step in ((u, values[-1] - values[-2]), (1 - u, values[0] - values[1])):
            power = np.maximum(_SETTLING, np.abs(count * step) / (math.e * _MOST_CARRIED))
            swing += count * step * since * (1 - since) ** power
        return np.vstack([values, swing])

    path[:, ::2] += bridge(error, _REJOINING)[:, ::2]
    sunk = clearance[down] * ease(u, _REJOINING, 0.0) + clearance[0] * ease(u, 1 - _REJOINING, 1.0)
    lift = clearance[down + 1 :] - sunk[:, 0]
    arch = np.abs(np.sin(np.pi * u[:, 0])) ** _BRISK_LIFT
    least = _LEAST_LIFT * arch
    lift = (lift + least + np.hypot(lift - least, _LIFT_SOFTNESS * arch)) / 2
    lift = np.append(np.zeros(down + 1), lift)
    path[:, 1] += lift - clearance

    middle = (path[down // 2] + path[(down + 1) // 2]) / 2 * (1, 0, 1)
    path -= middle
    forward = bridge(path[: down + 1, 2:])[:, 0]
    progress, path[:, 2] = (path[:, 2] - forward) / length, forward
    found = resample(phases, steps, np.column_stack([progress, path, lift]))
    curves.progress, curves.ball.values[:], curves.clearance = (
        found[:, 0],
        found[:, 1:4],
        found[:, 4],
    )
    curves.roll = _pitch(at_phases(cycle.turns[:, toes], phases)).clip(0, _MOST_ROLL)
    return middle - (0, 0, length * down / SAMPLES / 2), float(lengths(error).max())


def _pitch(turns: Floats) -> Floats:
    _, up, forward = np.moveaxis(quaternions.rotate(turns, np.array([0.0, 0.0, 1.0])), -1, 0)
    return np.asarray(np.unwrap(np.arctan2(-up, forward)))


def _carriage(rig: Rig, points: Floats, turns: Floats) -> tuple[float, float, Floats]:
    anatomy = rig.anatomy
    base, tail = (*anatomy.neck, anatomy.head)[0], list(anatomy.tail)
    necks = [
        each[..., anatomy.head, :] - each[..., base, :] for each in (rig.skeleton.rest, points)
    ]
    rest, posed = (np.arctan2(neck[..., 1], neck[..., 2]).mean() for neck in necks)
    bones = np.diff(points[:, tail], axis=1).mean(axis=0)
    lifts = np.unwrap(np.arctan2(bones[:, 1], -bones[:, 2])) if len(bones) else np.zeros(1)
    along = np.linspace(0, len(lifts), TAIL_POINTS)
    head = float(_pitch(turns[:, anatomy.head]).mean())
    return float(rest - posed), head, np.interp(along, np.arange(len(lifts)), lifts)


def _borrowed(rig: Rig, donor: Rig, cycle: Cycle, moved: Floats) -> tuple[Floats, Floats]:
    """The donor's trunk, neck, head and tail on another skeleton, whose girdles are `moved`.

    Each joint turns from its rest as the same place along the donor does.
    """
    ours, theirs, skeleton = rig.anatomy, donor.anatomy, rig.skeleton
    # A tail is carried as its owner's is, and only swings as the donor's.
    swings = cycle.turns.copy()
    usual = quaternions.inverse(unit(swings[:, list(theirs.tail)].mean(axis=0)))
    swings[:, list(theirs.tail)] = quaternions.multiply(swings[:, list(theirs.tail)], usual)
    turns: dict[int, Floats] = {}
    for own, other in (
        (ours.spine, theirs.spine),
        ((*ours.neck, ours.head), (*theirs.neck, theirs.head)),
        (ours.tail, theirs.tail),
    ):
        if own and other:
            source = swings[:, list(other)] * np.copysign(1, swings[:1, list(other), 3:])
            table = source.swapaxes(0, 1).reshape(len(other), -1)
            found = resample(_along(rig, own), _along(donor, other), table)
            turns |= dict(zip(own, unit(found.reshape(len(own), -1, 4)), strict=True))
    world = np.tile(quaternions.IDENTITY, (SAMPLES, len(skeleton.parents), 1))
    for joint, parent in enumerate(skeleton.parents.tolist()):
        world[:, joint] = turns.get(joint, world[:, max(parent, 0)])
    local = quaternions.multiply(quaternions.inverse(world[:, skeleton.parents.clip(0)]), world)
    points = Motion(skeleton, PHASES, local, np.zeros((*local.shape[:2], 3))).world()[0]
    points /= rig.hip_height

    masses, wanted = _masses(rig, points, world), girdles_of(rig) + moved
    lines = [unit(each[:, FRONT] - each[:, HIND]) for each in (masses, wanted)]
    tip = about_x(np.arcsin(lines[0][:, 1]) - np.arcsin(lines[1][:, 1]))[:, None]
    points = quaternions.rotate(tip, points - masses.mean(axis=1, keepdims=True))
    return points + wanted.mean(axis=1, keepdims=True), quaternions.multiply(tip, world)


def _along(rig: Rig, chain: tuple[int, ...]) -> Floats:
    """Each joint's share of the way along a chain. A lone joint is its end."""
    arc = arc_length(rig.skeleton.rest[list(chain)]) + 1e-9 * np.arange(1, len(chain) + 1)
    return np.asarray(arc / arc[-1])
