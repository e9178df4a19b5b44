"""Strides on the spot, and the search for the two poses that the walk and the run can share."""

from dataclasses import dataclass, replace

import numpy as np

from purrform.body.model import measure
from purrform.body.species import species_of
from purrform.export.game_clips.goal_clip import FLAT, GOAL, POINTS, ClipRow, on_the_spot
from purrform.export.game_clips.loops import steady_stride
from purrform.geometry.arrays import Bools, Floats, Ints
from purrform.geometry.curves import lookup
from purrform.locomotion.style import Style
from purrform.playback.locomotion import LocomotionPlan
from purrform.rig.model import Rig
from purrform.rig.skeleton import Motion
from purrform.solver.channels import Goals
from purrform.solver.legs import LF, LH, RF, RH
from purrform.solver.rows import solve_rows
from purrform.sprites.sprites import CYCLES, POSES, SHARED

PHASES = 96  # rows in a stride
# Each gait's speed, in hip heights per time unit, and its style.
# A paw sweeps about as far in this walk as in this trot.
_GAITS = {
    "walk": (0.5, Style(crouch=-0.3, bounce=0.3, stride=0.0, energy=0.45)),
    "trot": (2.1, Style(crouch=-0.2, bounce=0.2, stride=0.3, energy=0.45)),
    "gallop": (3.4, Style(bounce=0.3)),
}
_BRISKEST = 0.96  # the share of a gait's top speed at which it is drawn, at most
_HOP = 0.15  # hip heights added to the trot's flight, which in life is too low to see

_BLENDS = np.linspace(0, 1, 5)  # the trot's part in a shared pose
_CARRIAGE = np.r_[GOAL.neck.pitch, GOAL.head.pitch, GOAL.ears.values.ravel(), GOAL.tail_lift]
_OWN_CARRIAGE = 0.2  # how much of their difference in head and tail the two gaits keep
_EVERY = 2  # rows between the phases that are tried
_CLEAR = 0.8  # of the flight's greatest height, which one of the run's poses must reach


@dataclass(frozen=True, eq=False)
class Stride:
    rows: Floats  # (PHASES, columns), from the left hind paw's landing
    down: Bools  # (PHASES, legs)
    duration: float
    speed: float  # hip heights per time unit

    def at(self, phases: Floats) -> Floats:
        """Rows at any phases, in strides."""
        return lookup(np.vstack([self.rows, self.rows[:1]]), phases % 1 * PHASES)

    @property
    def flying(self) -> Bools:
        return np.asarray(~self.down.any(axis=1))

    @property
    def clearance(self) -> Floats:
        """How far the lowest paw is off the ground, at each phase."""
        lowest = Goals(self.rows).legs.ball.y.min(axis=1)
        return np.asarray((lowest - lowest.min()) * self.flying)

    @property
    def highest(self) -> float:
        """The phase of the greatest clearance."""
        return int(self.clearance.argmax()) / PHASES


@dataclass(frozen=True, eq=False)
class Sharing:
    rows: dict[int, Floats]  # by pose, for the walk and the run
    unevenness: dict[str, float]  # each cycle's longest step over its mean step
    tried: int


def share(rig: Rig, walk: Stride, trot: Stride) -> Sharing:
    """Try each phase of the walk with each of the trot, and keep the least uneven pair.

    A step is the root mean square of how far the legs' joints move from one pose to the next.
    """
    walk, trot = _carried_alike(walk, trot)
    w, t, blends = _candidates(walk, trot)
    halves = np.array([0, PHASES // 2])
    ours, theirs = (s.rows[(at[:, None] + halves) % PHASES] for s, at in ((walk, w), (trot, t)))
    shared = ours + blends[:, None, None] * (theirs - ours)
    joints = [j for leg in rig.anatomy.legs for j in (leg.upper, leg.lower, leg.foot, leg.toes)]

    def legs(rows: Floats) -> Floats:
        points = posed(rig, rows.reshape(-1, Goals.width))[0][:, joints]
        return points.reshape(*rows.shape[:-1], -1)

    common, uneven = legs(shared), {}
    for name, stride, start in (("walk", walk, w), ("run", trot, t)):
        poses = legs(stride.rows)[_phases(name, start)]
        poses[:, [CYCLES[name].poses.index(pose) for pose in SHARED]] = common
        steps = np.linalg.norm(poses - np.roll(poses, 1, axis=1), axis=2)
        uneven[name] = steps.max(axis=1) / steps.mean(axis=1)
    best = int(np.maximum(uneven["walk"], uneven["run"]).argmin())

    rows: dict[int, Floats] = {}
    for name, stride, start in (("walk", walk, w), ("run", trot, t)):
        rows |= dict(zip(CYCLES[name].poses, stride.rows[_phases(name, start)[best]], strict=True))
    rows |= dict(zip(SHARED, shared[best], strict=True))
    found = {name: float(each[best]) for name, each in uneven.items()}
    return Sharing(rows, found, len(w))


def stride_of(rig: Rig, gait: str) -> Stride:
    own, (speed, style) = species_of(rig).gait_like(gait), _GAITS[gait]
    goal_clip = steady_stride(rig, own.name, min(speed, _BRISKEST * own.fastest), style)
    times = goal_clip.length * np.arange(PHASES) / PHASES
    rows = ClipRow(on_the_spot(goal_clip.rows(times))).goals.values
    speed = float(ClipRow(goal_clip.row(goal_clip.end)).goals.root.position.z) / goal_clip.length
    stride = Stride(rows, ~goal_clip.aloft(times + 1e-6), goal_clip.length, speed)
    return _hopping(stride) if gait == "trot" and stride.flying.any() else stride


def rows_on_the_spot(locomotion: LocomotionPlan, ticks: Floats) -> Floats:
    """The goals at some fractional ticks, (..., columns), with the travel taken out."""
    first, last = int(ticks.min()), int(ticks.max()) + 2
    table = locomotion.parts[0].goals.covering(first, last)
    low = ticks.astype(int)
    rows: Floats = table[low] + (ticks - low)[..., None] * (table[low + 1] - table[low])
    rows[..., POINTS.plan] -= rows[..., None, GOAL.root.position.plan]
    return rows


def posed(rig: Rig, rows: Floats) -> tuple[Floats, Floats]:
    """Joint positions (rows, joints, 3), in hip heights, and turns (rows, joints, 4)."""
    body = measure(rig)
    solved = solve_rows(body.solver_rig, rows, FLAT, body.size)
    motion = Motion(rig.skeleton, np.zeros(len(rows)), *solved)
    positions, turns = motion.world()
    return positions / body.size, turns


def _carried_alike(walk: Stride, trot: Stride) -> tuple[Stride, Stride]:
    """Even out the two gaits' head and tail, which would otherwise jerk at each shared pose."""
    gap = np.zeros(Goals.width)
    gap[_CARRIAGE] = (1 - _OWN_CARRIAGE) * (trot.rows - walk.rows).mean(axis=0)[_CARRIAGE]
    return replace(walk, rows=walk.rows + gap / 2), replace(trot, rows=trot.rows - gap / 2)


def _candidates(walk: Stride, trot: Stride) -> tuple[Ints, Ints, Floats]:
    """Phases at which both gaits stand on the same diagonal, and the run shows its flight."""
    tried = np.arange(0, PHASES, _EVERY)
    height = trot.clearance
    flies = height[_phases("run", tried)].max(axis=1) >= _CLEAR * height.max()
    # Pose 3 stands on the left hind and right fore paws, and pose 9 on the others.
    later = (tried + PHASES // 2) % PHASES
    w, t = (
        s.down[tried][:, [LH, RF]].all(1) & s.down[later][:, [LF, RH]].all(1) for s in (walk, trot)
    )
    # A species whose gait has no such stance, such as a bound, may share any of its phases.
    walks, runs = w if w.any() else ~w, t & flies if (t & flies).any() else flies
    grid = np.meshgrid(tried[walks], tried[runs], _BLENDS)
    return grid[0].ravel(), grid[1].ravel(), grid[2].ravel()


def _phases(name: str, starts: Ints) -> Ints:
    """The rows of a cycle's poses, evenly through its stride, with pose 3 at each of `starts`."""
    later = (np.array(CYCLES[name].poses) - SHARED[0]) * PHASES // POSES
    return np.asarray((starts[:, None] + later) % PHASES)


def _hopping(stride: Stride) -> Stride:
    """Raise the body and the paws while no paw is down."""
    phases = np.arange(PHASES)
    apart = np.abs((phases[:, None] - phases[~stride.flying] + PHASES / 2) % PHASES - PHASES / 2)
    clear = apart.min(axis=1)
    hop = _HOP * (1 - (1 - clear / max(clear.max(), 1)) ** 2)
    goals = Goals(stride.rows.copy())
    goals.legs.ball.y += hop[:, None]
    goals.masses.y += 0.7 * hop[:, None]
    return replace(stride, rows=goals.values)
