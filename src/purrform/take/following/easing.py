"""Hide a change of plan: what it would have moved at once is kept as an offset, which dies away."""

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.locomotion.solver import goals as g

_BODY, _LEGS, _SWING = 2.0, 5.0, 3.5  # rates of dying away, each beat
_FIRSTS = g.LEGS + g.LEG_WIDTH * np.arange(4)
_PRINTS = _FIRSTS[:, None] + np.array([g.BALL, g.BALL + 2, g.PAW], np.intp)  # place and yaw
_RATES = np.where(np.arange(g.WIDTH) < g.LEGS, _BODY, _LEGS)
_RATES[_PRINTS] = _SWING
_AIRBORNE = 0.05


class Easing:
    """Goals come as two rows: their values, and how fast those change.

    Offsets die as critically damped springs, so speeds are continuous too. A paw's place is put
    right only while it is in the air.
    """

    def __init__(self) -> None:
        self._offsets = np.zeros((2, g.WIDTH))

    def change(self, old: Floats, new: Floats) -> None:
        self._offsets += old - new
        self._offsets[1, g.LEGS :] = 0.0  # a paw that kept its speed would overshoot the ground

    def eased(self, goals: Floats, beats: float) -> Floats:
        """The row to show, some beats after the last."""
        offset, speed = self._offsets
        air = np.clip((goals[0] + offset)[_FIRSTS + g.AIR], 0.0, 1.0)[:, None]
        elapsed = np.full(g.WIDTH, beats)
        elapsed[_PRINTS] *= air**2
        speed[_PRINTS] *= air > _AIRBORNE
        pull, decay = (speed + _RATES * offset) * elapsed, np.exp(-_RATES * elapsed)
        self._offsets = np.array([offset + pull, speed - _RATES * pull]) * decay
        row: Floats = goals[0] + self._offsets[0]
        row[_FIRSTS + g.AIR] = row[_FIRSTS + g.AIR].clip(0.0, 1.0)
        return row
