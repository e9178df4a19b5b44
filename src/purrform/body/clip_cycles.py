"""Find the stride in an animation: its period, its footfalls and its true speed.

Lengths are hip heights and times are time units. A phase is a share of the stride.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import gaussian_filter1d

from purrform.geometry import quaternions
from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.curves import lengths, resample
from purrform.geometry.filters import runs
from purrform.rig.model import Rig
from purrform.rig.skeleton import Motion
from purrform.solver.legs import FRONT_LEGS, HIND_LEGS

SAMPLES = 96  # of a stride
PHASES = np.arange(SAMPLES) / SAMPLES

_FEWEST_FRAMES, _LONGEST_STRIDE = 8, 300  # at the clip's 60 a second
_MOST_MISSING = 3.0  # frames: many loops leave out a last key, which would repeat the first
_HELD = 0.05  # share of the usual movement, below which a frame at either end is a repeat
_ALIKE, _CLOSED = 0.3, 0.6  # shares of the paws' movement by which strides, and ends, may differ
_LEAST_OVERLAP = 0.4  # strides that must be seen twice, in a clip that is no loop
_MOST_TURN, _MOST_ASKEW = 0.15, 0.6  # radians: turned in a stride, and away from straight ahead
_TRAVELLING, _MOST_SIDEWAYS = 0.15, 0.3  # travel in a stride; the share of it that may be sideways
_LEAST_SWEEP, _EVEN_SWEEP = 0.12, 0.3  # of each paw; and as a share of the longest
_ONE_SWING = 0.55  # share of a paw's movement fore and aft that must come once a stride
_MOST_BOUNCE, _MOST_FLOAT = 0.9, 0.45  # of the trunk; and of a paw's lowest, from the ground
_SMOOTHING = 0.9  # samples: takes the corners out of linear keys
_SOLE_DEPTH = 0.12  # of the skin that may touch the ground, as the paw tips and rolls by these:
_SOLE_TIPS, _SOLE_ROLLS = np.mgrid[-1.2:2.6:24j, -0.6:0.6:5j].reshape(2, -1)  # radians
_TOUCHING = 0.012, 0.1  # a paw is down within this of its lowest, plus this share of its lift
_PUSHING = 0.2, 2.0  # shares of its usual speed backwards, outside which it is not planted
_USUAL = 0.4  # the share of its way back that it covers at less than that usual speed
_DUTIES = 0.12, 0.85
_LIFTED = 0.008  # how much higher paws come forward than they go back, if they are lifted at all
_PAD = 0.004  # points of a sole within about this of the lowest share the weight


@dataclass(frozen=True, eq=False)
class Cycle:
    """One stride on the spot, at `PHASES`. Fours are by leg."""

    period: float
    speed: float  # at which planted paws stay put; negative if it goes backwards
    points: Floats  # (samples, joints, 3)
    turns: Floats  # (samples, joints, 4), from rest
    middles: Floats  # (4,): the phase of each mid-stance
    duties: Floats  # (4,)
    clearances: Floats  # (samples, 4): the height of each paw's lowest skin
    rolled: Floats  # (samples, 4, 3): each ball's move to the next sample, if its sole did not slip
    lifts_paws: bool  # False if its legs only swing to and fro


def cycle_in(rig: Rig, clip: Motion, backwards: bool = False) -> Cycle | None:
    """The clip's stride, if it is a steady and straight one.

    Legs that only swing to and fro could be going either way, and then `backwards` decides.
    """
    balls = [leg.toes for leg in rig.anatomy.legs]
    if len(clip.times) < _FEWEST_FRAMES:
        return None
    points, turns = clip.world()
    points = points / rig.hip_height
    paws = points[:, balls] - _middle(rig, points)[:, None]
    if np.ptp(paws[..., 2], axis=0).min() < _LEAST_SWEEP or not (found := _stride(paws)):
        return None
    first, last, frames = found
    points, turns = points[first : last + 1], quaternions.unroll(turns[first : last + 1])
    tops = points[:, [leg.upper for leg in rig.anatomy.legs]]
    line = (tops[:, FRONT_LEGS] - tops[:, HIND_LEGS]).sum(axis=1)
    heading = np.unwrap(np.arctan2(line[:, 0], line[:, 2]))
    travel = np.diff(_middle(rig, points)[[0, -1]], axis=0)[0] * (1, 0, 1) * frames / (last - first)
    is_travelling = bool(lengths(travel) > _TRAVELLING)
    if abs(heading[-1] - heading[0]) > _MOST_TURN or np.abs(heading).max() > _MOST_ASKEW:
        return None
    if is_travelling and abs(travel[0]) > _MOST_SIDEWAYS * abs(travel[2]):
        return None

    points = points - is_travelling * travel * (np.arange(len(points)) / frames)[:, None, None]
    points, turns = _looped(points, frames), _looped(turns, frames)
    turns /= np.linalg.norm(turns, axis=-1, keepdims=True)
    rest = rig.skeleton.rest[None] / rig.hip_height
    points -= (_middle(rig, points).mean(axis=0) - _middle(rig, rest)[0]) * (1, 0, 1)
    if not _steps_once(points[:, balls, 2]) or np.ptp(_middle(rig, points)[:, 1]) > _MOST_BOUNCE:
        return None
    period = frames * float(clip.times[1]) / rig.time_scale
    way = math.copysign(1.0, travel[2]) if is_travelling else 0.0
    return _with_footfalls(rig, points, turns, period, way, backwards)


def at_phases(values: Floats, phases: Floats) -> Floats:
    """A curve that is sampled evenly through a stride, along its first axis, at any phases."""
    index = phases % 1 * len(values)
    low = index.astype(int)
    share = (index - low).reshape(*index.shape, *[1] * (values.ndim - 1))
    before, after = (values.take(row, axis=0, mode="wrap") for row in (low, low + 1))
    return np.asarray(before + share * (after - before))


def _middle(rig: Rig, points: Floats) -> Floats:
    return np.asarray(points[:, [leg.upper for leg in rig.anatomy.legs]].mean(axis=1))


def _stride(paws: Floats) -> tuple[int, int, float] | None:
    """The first and last frames of one stride, and its length in frames, which may be longer."""
    paws = paws.reshape(len(paws), -1)
    moves = np.linalg.norm(np.diff(paws, axis=0), axis=1)
    first, last = np.flatnonzero(moves > _HELD * moves.mean())[[0, -1]].tolist()
    paws, count = paws[first : last + 2], last + 1 - first
    if count < _FEWEST_FRAMES:
        return None
    size = math.sqrt(paws.var(axis=0).sum())
    lags = range(1, min(int(count / (1 + _LEAST_OVERLAP)), _LONGEST_STRIDE) + 2)
    unlike = np.array([np.square(paws[lag:] - paws[:-lag]).sum(axis=1).mean() for lag in lags])
    for lag in range(_FEWEST_FRAMES, len(unlike)):
        before, least, after = unlike[lag - 2 : lag + 1]
        if (
            before > least <= after
            and least < (_ALIKE * size) ** 2
            and unlike[:lag].max() > size**2
        ):
            frames = float(lag + (before - after) / (2 * (before - 2 * least + after)))
            start = first + int((count - frames) / 2)
            return start, start + int(frames), frames
    gap, onwards = paws[0] - paws[-1], (paws[1] - paws[0] + paws[-1] - paws[-2]) / 2
    missing = float(np.clip(gap @ onwards / max(onwards @ onwards, 1e-12), 0, _MOST_MISSING))
    is_closed = np.linalg.norm(gap - missing * onwards) < _CLOSED * size
    return (first, last + 1, count + missing) if is_closed else None


def _looped(values: Floats, frames: float) -> Floats:
    """Some frames at `PHASES` of a loop. What its ends differ by is spread over all of it."""
    flat, count = values.reshape(len(values), -1), len(values) - 1
    if values.shape[-1] == 4:  # a joint that spins right round ends on the opposite quaternion
        spun = np.einsum("jq,jq->j", values[0], values[-1]) < 0
        flat = np.where(spun[:, None], values[:1], values).reshape(flat.shape)
    onwards = (flat[1] - flat[0] + flat[-1] - flat[-2]) / 2
    gap = flat[0] - flat[-1] - (frames - count) * onwards
    flat = flat + np.outer(np.arange(count + 1) / count - 0.5, gap)
    knots = np.append(np.arange(math.ceil(frames - 0.5)), frames)
    closed = np.vstack([resample(knots[:-1], np.arange(count + 1.0), flat), flat[0]])
    even = CubicSpline(knots, closed, bc_type="periodic")(PHASES * frames)
    even = gaussian_filter1d(even, _SMOOTHING, axis=0, mode="wrap")
    return np.asarray(even.reshape(SAMPLES, *values.shape[1:]))


def _steps_once(forward: Floats) -> bool:
    """Whether every paw goes to and fro once, and about as far as the others."""
    power, sweeps = np.abs(np.fft.rfft(forward, axis=0)[1:]) ** 2, np.ptp(forward, axis=0)
    is_even = sweeps.min() > max(_LEAST_SWEEP, _EVEN_SWEEP * sweeps.max())
    return bool(is_even and (power[0] > _ONE_SWING * power.sum(axis=0)).all())


def _with_footfalls(
    rig: Rig, points: Floats, turns: Floats, period: float, way: float, backwards: bool
) -> Cycle | None:
    """`way` is 1 or -1 if the clip's travel shows which way it goes, and otherwise 0."""
    balls = points[:, [leg.toes for leg in rig.anatomy.legs]]
    soles = [_sole(rig, leg, points, turns) for leg in range(4)]
    heights = np.column_stack([sole[..., 1].min(axis=1) for sole in soles])
    rolled = np.stack([_rolled(sole, balls[:, leg]) for leg, sole in enumerate(soles)], axis=1)
    # How far each sole's point of contact moves forward, from one sample to the next.
    slips = (np.roll(balls, -1, axis=0) - balls - rolled)[..., 2]
    between = (heights + np.roll(heights, -1, axis=0)) / 2
    high = between + (balls + np.roll(balls, -1, axis=0))[..., 1] / 2  # toes may trail
    raised = float(((high - high.mean(axis=0)) * slips).sum() / np.abs(slips).sum())
    lifts_paws = abs(raised) > _LIFTED
    way = way or (math.copysign(1.0, raised) if lifts_paws else 1.0 - 2 * backwards)
    stances = [_stance(-way * slips[:, leg], between[:, leg], lifts_paws) for leg in range(4)]
    down = np.zeros((SAMPLES, 4), bool)
    for leg, (start, count) in enumerate(stances):
        down[np.arange(start, start + count) % SAMPLES, leg] = True
    floors = np.median(np.ma.masked_array(heights, ~down).mean(axis=0).data)
    speed = -float(np.median(slips[down])) * SAMPLES / period
    if np.abs(heights.min(axis=0)).max() > _MOST_FLOAT or speed * way <= 0:
        return None
    starts, counts = np.transpose(stances) / SAMPLES
    points, heights = points - (0, floors, 0), heights - floors
    middles = (starts + counts / 2) % 1
    return Cycle(period, speed, points, turns, middles, counts, heights, rolled, lifts_paws)


def sole_skin(rig: Rig, index: int) -> tuple[Floats, Ints, Floats]:
    """The vertices of one leg that may touch the ground: at rest, with their joints and weights."""
    leg = rig.anatomy.legs[index]
    below = rig.skeleton.subtree(leg.lower)
    skin, joints, weights = (
        np.concatenate([getattr(part, name)[np.isin(part.owners, below)] for part in rig.parts])
        for name in ("positions", "joints", "weights")
    )
    if not len(skin):
        under = rig.skeleton.rest[[leg.toes]] * (1, 0, 1)
        return under / rig.hip_height, np.full((1, 4), leg.toes), np.eye(1, 4)
    skin = skin / rig.hip_height
    low = np.flatnonzero(skin[:, 1] < skin[:, 1].min() + _SOLE_DEPTH)
    ways = [_SOLE_ROLLS, -np.cos(_SOLE_TIPS), np.sin(_SOLE_TIPS)]
    low = np.unique(low[(skin[low] @ ways).argmax(axis=0)])
    return skin[low], joints[low], weights[low]


def _sole(rig: Rig, leg: int, points: Floats, turns: Floats) -> Floats:
    """That skin through the stride, (samples, vertices, 3)."""
    skin, joints, weights = sole_skin(rig, leg)
    arms = skin[:, None] - rig.skeleton.rest[joints] / rig.hip_height
    posed = points[:, joints] + quaternions.rotate(turns[:, joints], arms)
    return np.asarray(np.einsum("svjc,vj->svc", posed, weights))


def _rolled(sole: Floats, ball: Floats) -> Floats:
    """The ball's move from each sample to the next, if the sole's lowest skin stayed put."""
    heights = (sole + np.roll(sole, -1, axis=0))[..., 1] / 2
    weights = np.exp((heights.min(axis=1, keepdims=True) - heights) / _PAD)
    arms = sole - ball[:, None]
    moves = np.einsum("svc,sv->sc", arms - np.roll(arms, -1, axis=0), weights)
    return np.asarray(moves / weights.sum(axis=1, keepdims=True))


def _stance(pushes: Floats, heights: Floats, lifts_paws: bool) -> tuple[int, int]:
    """The first sample of one paw's stance, and how many it lasts. It is low, and pushing back."""
    ordered = np.sort(pushes)
    covered = ordered.clip(0).cumsum()
    usual = ordered[covered.searchsorted(covered[-1] * _USUAL)]
    is_pushing = (pushes > _PUSHING[0] * usual) & (pushes < _PUSHING[1] * usual) | (pushes == usual)
    lowest = np.percentile(heights[is_pushing], 25)
    is_low = heights <= lowest + _TOUCHING[0] + _TOUCHING[1] * (heights.max() - lowest)
    down = is_pushing & is_low if lifts_paws else pushes >= min(pushes.max(), 0)
    # A hitch in the middle of a stance does not end it, so it runs from one long gap to the next.
    gaps = runs(~np.tile(down, 2))
    end, start = gaps[np.diff(gaps).argmax()].tolist() if len(gaps) else (0, 0)
    count = SAMPLES - (start - end)
    kept = int(np.clip(count, _DUTIES[0] * SAMPLES, _DUTIES[1] * SAMPLES))
    return start + (count - kept) // 2, kept
