"""Fit a `Gait` to each stride in a model's animations, and give it its place among a species' own.

Lengths are hip heights, times are time units, and speeds are hip heights a time unit.
"""

import math
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from pydantic import InstanceOf

from purrform.body.clip_cycles import SAMPLES, Cycle
from purrform.body.clip_sorting import GaitClip, cycles_of
from purrform.body.clip_strides import Stride, stride_of
from purrform.geometry.arrays import Floats
from purrform.rig.model import Rig
from purrform.solver.legs import LEFT_LEGS
from purrform.species.schema import MOODS, TOP_SPEED, Gait, Species

# For a gait that the species lacks: the mood that it is built on, and its usual speed if it is
# picked by speed.
_NEW = {"trot": ("trot", 1.1), "canter": ("gallop", 1.7), "gallop": ("gallop", 3.0)}
_COLOURS = {"trot": "#3fa66b", "canter": "#d9a521", "gallop": "#d9622b", "sneak": "#7a6fb0"}

_RATIOS = 1.25 ** np.arange(-10, 19)  # to a clip's own speed, at which its timing is given
_PERIODS = 1.0, 10.5  # the planner sees no further. A slower clip is played faster.
_SLOWER_PERIOD, _FASTER_SWEEP, _FASTER_PERIOD = 0.45, 0.4, 0.5  # powers of that ratio
_SLOWEST_DUTY = 0.72, 0.45  # that a walk, and a run, near as they slow down
_LEAST_DUTY = 0.12
# Multiples of a clip's own sweep: one that it may always take, and the most if the species does.
_STRETCH = 1.15, 2.0
_FRANTIC = 0.6  # share of the period, the species' or its own, below which it is too hurried
_ABOVE, _BELOW = 1.25, 0.95  # ratios to a clip's own speed, between which it is always picked
_LEAST_RUN = 0.45  # an animal walks up to this speed, however slow its running clip is
_NARROWEST, _HYSTERESIS = 1.2, 0.88  # ratios: of the ends of a band, and of changing down to up

# The clip moves the trunk, the head and the tail in their place.
_STILL: dict[str, Any] = dict.fromkeys(("rock", "bounce", "roll", "yaw", "nod"), (0.0, 0.0))
_STILL |= dict.fromkeys(("pitch", "lean", "bend", "flex", "head_swing", "tail_swing"), 0.0)


class ClipGait(Gait):
    """A gait with a clip's timing and curves.

    It keeps the swing of the species' like gait, for stairs and wherever else the clip's is no use.
    """

    number: int  # of the clip, among its model's animations
    duty_ratios: tuple[float, ...]  # of each leg's duty to `duties`
    stride: InstanceOf[Stride]


OWN_FIELDS = "periods", "duties", "track", "lead", "crouch", "fastest"  # already this animal's


def with_clip_gaits(species: Species, rig: Rig, donor: Rig) -> Species:
    """The species, with the donor's gaits in place of those that are like them."""
    clips, gaits = cycles_of(donor), dict(species.gaits)
    order = {gait.name: gait.loop_speed for gait in species.ladder}
    for name, clip in clips.items():
        like = _like(species, name, set(clips))
        if like.name not in gaits and name in _NEW:
            order[name] = _NEW[name][1]
        gaits[like.name] = _fitted(rig, donor, clip, like)
    first = species.ladder[0].name
    ladder = [gaits[name] for name in sorted(order, key=lambda n: (n != first, order[n]))]
    bands = _bands(ladder)
    for gait in ladder:
        gaits[gait.name] = gait.model_copy(update={"band": bands.get(gait.name)})
    return species.model_copy(update={"gaits": gaits})


def _like(species: Species, name: str, taken: set[str]) -> Gait:
    """The species' gait that a clip replaces, or a new one if it has none of the kind."""
    if name in species.gaits:
        return species.gaits[name]
    mood, speed = _NEW.get(name, ("walk", 0.0))
    like = species.gait_like(mood)
    is_alike = like.mood[MOODS.index(mood)] == max(like.mood) or like is species.ladder[0]
    is_slowest = like is species.ladder[0]
    if name in MOODS and like.name not in taken and is_alike and is_slowest == (name == "walk"):
        return like
    new = {"name": name, "colour": _COLOURS.get(name, like.colour), "backwards": name == "back"}
    new |= {"band": (speed, speed) if speed else None, "fastest": max(like.fastest, speed)}
    return like.model_copy(update=new | {"sustain": 0.0})


def _fitted(rig: Rig, donor: Rig, clip: GaitClip, like: Gait) -> ClipGait:
    cycle, phases = _in_step(clip.cycle, np.array(like.phases))
    stride, duty = stride_of(rig, donor, cycle), float(cycle.duties.mean())
    period = float(np.clip(cycle.period, *_PERIODS))
    speed = min(float(abs(cycle.speed) * cycle.period * stride.scale / period), TOP_SPEED)
    speeds, periods, duties, fastest = _timing(like, speed, period, duty)
    tracks = [abs(rig.skeleton.rest[leg.toes, 0]) / rig.hip_height for leg in rig.anatomy.legs]
    own: dict[str, Any] = {
        "summary": "From a model's own animation",
        "has_lead": False,  # it keeps the lead that it was made with
        "loop_speed": speed,
        "fastest": fastest,
        "phases": tuple(phases.tolist()),
        "speeds": tuple(speeds.tolist()),
        "periods": tuple(periods.tolist()),
        "duties": tuple(duties.tolist()),
        "duty_ratios": tuple((cycle.duties / duty).tolist()),
        "track": tuple(tracks[LEFT_LEGS]),
        "lead": (0.0, 0.0),
        "crouch": tuple((-stride.heights).tolist()),
        "number": clip.number,
        "stride": stride,
    }
    # A clip may go outside the ranges that a species file is held to.
    return ClipGait.model_construct(**(dict(like) | _STILL | own))


def _in_step(cycle: Cycle, usual: Floats) -> tuple[Cycle, Floats]:
    """A cycle started where its footfalls are nearest some others, and its phases near those.

    A change of gait then alters each leg's rhythm as little as it can.
    """
    shifts = np.arange(SAMPLES)[:, None] / SAMPLES
    apart = (cycle.middles + shifts - usual + 0.5) % 1 - 0.5
    best = int(np.square(apart).sum(axis=1).argmin())
    names = "points", "turns", "clearances", "rolled"
    rolled: dict[str, Any] = {name: np.roll(getattr(cycle, name), best, axis=0) for name in names}
    return replace(cycle, middles=cycle.middles + best / SAMPLES, **rolled), usual + apart[best]


def _timing(
    like: Gait, speed: float, period: float, duty: float
) -> tuple[Floats, Floats, Floats, float]:
    """Speeds, the period and the duty at each, and the top speed.

    Slower, the steps are shorter and last longer. Faster, they lengthen as far as the legs allow.
    A walk then quickens, and a run also spends longer in the air.
    """
    speeds, is_walk = speed * _RATIOS, like.mood[0] > 0.5
    usual = np.interp(speeds, like.speeds, like.periods)
    own, usual_sweep = (
        speed * period * duty,
        speeds * usual * np.interp(speeds, like.speeds, like.duties),
    )
    most = usual_sweep.clip(_STRETCH[0] * own, _STRETCH[1] * own)
    sweeps = np.minimum(own * _RATIOS**_FASTER_SWEEP, most)
    quicker = np.maximum(period * _RATIOS**-_FASTER_PERIOD, np.minimum(usual, period))
    running = (sweeps / (speeds * quicker)).clip(_LEAST_DUTY, duty)
    slower = duty + max(_SLOWEST_DUTY[not is_walk] - duty, 0) * (1 - _RATIOS)
    duties = np.where(_RATIOS < 1, slower, duty if is_walk else running)
    periods = np.where(_RATIOS < 1, period * _RATIOS**-_SLOWER_PERIOD, sweeps / (speeds * duties))
    is_calm = periods >= np.maximum(_FRANTIC * np.minimum(usual, period), _PERIODS[0])
    fastest = max(min(float(speeds[is_calm].max(initial=0)), like.fastest), _ABOVE**2 * speed)
    kept = slice(int(speeds.searchsorted(fastest)) + 1)
    return speeds[kept], periods[kept].clip(*_PERIODS), duties[kept], min(fastest, TOP_SPEED)


def _bands(ladder: list[Gait]) -> dict[str, tuple[float, float]]:
    """Bands in which each clip is picked at its own speed. A gait left with no room has none."""
    edges = [0.0, *(_edge(*pair) for pair in pairwise(ladder)), math.inf]
    for rung in range(len(ladder) - 1, 0, -1):
        if not isinstance(ladder[rung], ClipGait) and edges[rung + 1] < _NARROWEST * edges[rung]:
            return _bands(ladder[:rung] + ladder[rung + 1 :])
    bands, last = {ladder[0].name: (0.0, 0.0)}, 0.0
    for gait, edge in zip(ladder[1:], edges[1:], strict=False):
        last = max(edge, _NARROWEST * last)
        bands[gait.name] = (
            gait.band if gait.band and gait.band[1] == last else (_HYSTERESIS * last, last)
        )
    return bands


def _edge(slower: Gait, faster: Gait) -> float:
    """The speed at which the animal changes up from one gait to the next."""
    least, most = 0.0, math.inf
    if isinstance(slower, ClipGait):
        least, most = _ABOVE * slower.loop_speed, slower.fastest
    if isinstance(faster, ClipGait):
        most = min(most, slower.fastest, max(_BELOW * faster.loop_speed, _LEAST_RUN))
    usual = (faster.band or (0.0, 0.0))[1]
    return math.sqrt(least * most) if least > most else min(max(usual, least), most)
