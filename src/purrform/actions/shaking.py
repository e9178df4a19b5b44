"""Shaking water from the coat. The units are those of `choreography`."""

import numpy as np

from purrform.actions.choreography import ActionKind, one_shot
from purrform.actions.pose_timeline import PoseTimeline
from purrform.solver.channels import TAIL_POINTS
from purrform.solver.legs import FRONT, HIND, LEFT_LEGS, LF, RH

_LENGTH = 10.0  # time units
# By the trunk's flexibility: time units in a swing, and the share of a dog's swing.
_FLEXIBILITY, _PERIODS, _VIGOUR = (0.1, 0.7), (1.35, 1.05), (0.5, 1.0)
_ROLL = 0.52  # radians of a dog's girdles
_WIDE = 0.32  # hip heights: a trunk with a wider flank rolls less
_SPARE = 0.015  # hip heights that a standing leg can lengthen, as the roll lifts its top
_LAG = 0.12  # cycles by which each part follows the one ahead of it


def _shake(s: PoseTimeline) -> float:
    """It braces, and a twist runs from its nose to the tip of its tail."""
    flexibility = s.body.species.trunk.flexibility
    period, size = (float(np.interp(flexibility, _FLEXIBILITY, by)) for by in (_PERIODS, _VIGOUR))
    hind, front = s.give(HIND, 0.09 * size), s.give(FRONT, 0.1 * size)
    most = (np.concatenate([hind, front]) + _SPARE) / s.body.sockets[LEFT_LEGS].clip(_SPARE)
    hips, chest = np.minimum(_ROLL * size * min(1.0, _WIDE / s.body.volume.flank), most)
    s.move(0.0, 1.3, neck=(0, 0.5 * s.fit.sag), head=(0, 0.1, 0), busy=1.0, lids=0.9, bend=0.0)
    s.move(0.2, 1.8, front=s.home("front") - front)
    s.move(1.2, 3.4, hind=s.home("hind") - hind)
    s.step(LF, 0.2, 1.2, s.home("spot", LF) + np.array([0.08, 0.04]), high=0.5)
    s.step(RH, 1.2, 2.2, s.home("spot", RH) - (0.08, 0.03), high=0.5)

    s.swing(0.6, 5.4, period, head=(0, 0, 0.95 * size))
    s.swing(0.6, 5.4, period, -0.1, head=(-0.3 * size, 0, 0))
    s.swing(0.8, 5.8, period, 2 * _LAG, flap=0.7)
    s.accent(0.6, 6.0, ears=(0.5, 0.3))
    s.swing(1.2, 6.0, period, _LAG / 2, neck=(-0.16 * size, 0))
    s.swing(1.8, 6.8, period, _LAG, rolls=(0, chest), turns=(0, -0.2 * chest))
    s.swing(2.4, 7.4, period, 2 * _LAG, bend=0.22 * size * s.fit.arch)
    s.swing(3.4, 8.2, period, 3 * _LAG, rolls=(hips, 0), turns=(0.25 * hips, 0))
    for point, own in enumerate(np.eye(TAIL_POINTS)):
        out = point / (TAIL_POINTS - 1)
        wag = (0.35 + 0.55 * out) * size * own
        s.swing(4.0 + out, 8.8 + out, period, (4 + 2.5 * out) * _LAG, wag=wag)
    s.accent(3.4, 9.8, tail=0.35 * s.fit.flag)

    s.restore(5.0, 8.0, "neck", "head", "lids")
    s.restore(6.0, 8.4, "front")
    s.accent(6.0, _LENGTH, neck=(0, -0.1), head=(0.12, -0.08, 0))
    s.restore(7.6, 9.8, "hind", "busy", "bend")
    s.step(LF, 7.2, 8.3, high=0.5)
    s.step(RH, 8.4, 9.5, high=0.5)
    return _LENGTH


_SHAKE = one_shot(_shake, _LENGTH)
KINDS: dict[str, ActionKind] = {
    "shake": ActionKind("express", "#9fd0e0", lambda actions: _SHAKE if actions.shakes else None)
}
