"""Small movements that many actions share. The units are those of `choreography`."""

from itertools import pairwise

import numpy as np

from purrform.actions.pose_timeline import PoseTimeline
from purrform.solver.channels import TAIL_POINTS

_QUICKEST = 0.15  # seconds in a pulse, so that it still shows at 30 frames a second
_UNEVEN = 0.18  # the share by which one pulse's length may differ from the usual
_WHIP = 0.3  # the share of a swish by which the tail's tip follows its base


def chance(s: PoseTimeline) -> np.random.Generator:
    """Numbers that differ for each part of a timeline, and are the same whenever it is keyed."""
    return np.random.default_rng([len(s.holds), len(s.events)])


def pulses(s: PoseTimeline, start: float, end: float, period: float) -> list[tuple[float, float]]:
    """Cut some time into spans of about a period, no two of which are quite alike."""
    count = max(round((end - start) / max(period, _QUICKEST / s.body.time_scale)), 1)
    shares = np.cumsum([0.0, *(1 + chance(s).uniform(-_UNEVEN, _UNEVEN, count))])
    edges = (start + (end - start) * shares / shares[-1]).tolist()
    return list(pairwise(edges))


def swish(s: PoseTimeline, start: float, end: float, by: float) -> None:
    """Swing the tail to the left by some angle at its tip, and less far to the right after."""
    time = (end - start) / (1.6 + _WHIP)
    for point, out in enumerate(np.linspace(0, 1, TAIL_POINTS).tolist()):
        own, begin = np.eye(TAIL_POINTS)[point] * (0.5 + 0.5 * out), start + _WHIP * time * out
        s.accent(begin, begin + time, wag=by * own)
        s.accent(begin + 0.6 * time, begin + 1.6 * time, wag=-0.65 * by * own)
        # A tail that hangs straight down would only twist, so it is thrown out as well.
        s.accent(begin, begin + 1.6 * time, tail=0.7 * abs(by) * own * (s.value("tail") < -0.5))


def lower_tail(s: PoseTimeline, start: float, end: float, by: float) -> None:
    """Let a tail that is carried high down by some share, and leave it the curve that it has."""
    tail = s.home("tail")
    own = s.body.own_tail
    s.sweep(start, end, tail=tail - by * (1 - 0.6 * own) * np.clip(tail.mean() + 0.4, 0.0, 1.2))


def flick_ears(s: PoseTimeline, start: float) -> None:
    """Twice, with one ear going much further than the other."""
    side = 0.3 * (-1) ** len(s.holds)
    for begin, end in pulses(s, start, start + 1.8, 0.9):
        s.accent(begin, end, ears=(0.25, 0.3), flap=side)
