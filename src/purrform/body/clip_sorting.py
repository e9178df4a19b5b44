"""Which of a model's animations are gaits, and which gait each one is.

The motion decides. A clip's name only settles what the motion leaves open.
"""

import math
import re
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from purrform.body.clip_cycles import Cycle, cycle_in
from purrform.errors import PurrformError
from purrform.rig.model import Rig
from purrform.rig.retarget.model_clips import animation_names, model_clip
from purrform.runtime.cache import cached_on_owner
from purrform.solver.channels import CLIP_GAITS
from purrform.solver.legs import LF, LH, RF, RH


class _Kind(NamedTuple):
    words: str  # that name it, as a regular expression
    speeds: tuple[float, float]  # between which it is usual, in hip heights a time unit
    alternates: bool  # the legs of each pair take even turns
    lag: float | None = None  # strides from a hind paw to the front one on its side
    needs_name: bool = False  # nothing in the motion tells it from a commoner gait


_KINDS = {
    "walk": _Kind("walk", (0.0, 0.7), True),
    "trot": _Kind("trot|jog|run", (0.7, 2.2), True, 0.5),
    "gallop": _Kind("gallop|run|sprint|bound", (1.5, 9.0), False),
    "canter": _Kind("canter|lope", (1.0, 2.2), False, needs_name=True),
    "pace": _Kind("pace", (0.5, 2.2), True, 0.0, needs_name=True),
    "sneak": _Kind("sneak|stalk|creep|crawl|prowl", (0.0, 0.5), True, needs_name=True),
}
_BACK = "back|reverse"
# A leap on the spot is one long stride of a gallop, and a swim is much like a walk.
_NO_GAIT = "jump|leap|pounce|attack|swim|fly|death|dance|turn|start|stop"
_VARIANT = "left|right|lean|limp|hurt|injur|sneak|stalk|crouch|to "
_UNEVEN = 0.14  # strides by which a pair of legs may be off taking even turns
# Costs of taking a clip for a gait. Being twice as fast or as slow as is usual costs 0.7.
_WRONG_PAIRS, _WRONG_LAG, _UNNAMED, _OTHERWISE_NAMED, _MOST_COST = 1.1, 1.0, 2.4, 1.0, 3.6
_MOST_SPEED_COST = 1.6  # artists' clips are often made to be played at another speed


class GaitClip(NamedTuple):
    number: int  # among the model's animations, from 0
    cycle: Cycle


@cached_on_owner
def cycles_of(donor: Rig) -> dict[str, GaitClip]:
    """By the gait's name. Where several clips could be one gait, the likest is taken."""
    offers = []
    for number, title in enumerate(animation_names(donor)):
        # A damaged clip is no gait, and no reason to do without the others.
        with suppress(PurrformError):
            if _says(title, _NO_GAIT):
                continue
            if cycle := cycle_in(donor, model_clip(donor, number), _says(title, _BACK)):
                costs = _costs(cycle, title).items()
                offers += [(cost, name, GaitClip(number, cycle)) for name, cost in costs]
    chosen: dict[str, GaitClip] = {}
    seen = set()
    for cost, name, clip in sorted(offers, key=lambda offer: offer[0]):
        if clip.number not in seen and name not in chosen and cost < _MOST_COST:
            chosen[name] = clip
            seen.add(clip.number)
    return dict(list(chosen.items())[:CLIP_GAITS])


def _costs(cycle: Cycle, title: str) -> dict[str, float]:
    """How unlike each gait a clip is."""
    variant = _OTHERWISE_NAMED * _says(title, _VARIANT)
    if cycle.speed < 0:
        return {"back": variant}
    lags = cycle.middles[[RH, RF, LF]] - cycle.middles[[LH, LF, LH]]
    alternates = bool((_apart(lags[0], 0.5) + _apart(lags[1], 0.5)) / 2 < _UNEVEN)
    named = {name for name, kind in _KINDS.items() if _says(title, kind.words)}
    costs = {}
    for name, kind in _KINDS.items():
        if name not in named and (kind.needs_name or variant or named):
            continue
        off = abs(math.log(cycle.speed / np.clip(cycle.speed, *kind.speeds)))
        cost = min(off, _MOST_SPEED_COST) + _WRONG_PAIRS * (alternates != kind.alternates)
        cost += _UNNAMED * (name not in named) + variant * (not kind.needs_name)
        costs[name] = cost + (0.0 if kind.lag is None else _WRONG_LAG * _apart(lags[2], kind.lag))
    return costs


def _says(title: str, words: str) -> bool:
    """Whether any word of a clip's name, such as Wolf_RunFast, starts with one of some others."""
    spaced = re.sub(r"[\W\d_]+|(?<=[a-z])(?=[A-Z])", " ", title)
    return bool(re.search(rf"\b({words})", spaced.lower()))


def _apart(phase: float, other: float) -> float:
    return float(abs((phase - other + 0.5) % 1 - 0.5))
