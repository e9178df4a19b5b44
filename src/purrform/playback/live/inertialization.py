"""Inertialization: the jump in the goals at a change of plan becomes an offset, which decays."""

import numpy as np

from purrform.geometry.arrays import Bools, Floats
from purrform.solver.channels import Goals

_BODY, _LEGS, _SWING = 2.0, 6.0, 3.5  # rates of decay, each time unit
_COLUMN = Goals.columns()
_PLACES = _COLUMN.legs.ball.plan
_PRINTS = np.column_stack([_PLACES, _COLUMN.legs.paw.yaw])
_RATES = np.full(Goals.width, _BODY)
_RATES[_COLUMN.legs.values], _RATES[_PRINTS] = _LEGS, _SWING
_AIRBORNE = 0.05  # a paw with less `air` than this is planted
_ASTRAY = 0.3  # hip heights from its print at which a planted paw takes a corrective step
_STEP, _LIFT, _STEP_AIR = 1.1, 0.11, 0.5  # that step's time units, hip heights and `air`


class Inertializer:
    """Goals come as two rows: their values, and how fast those change.

    Offsets decay as critically damped springs, so speeds are continuous too. A paw moves over the
    ground only while it is seen to be in the air.
    """

    def __init__(self) -> None:
        self._offsets = np.zeros((2, Goals.width))
        self._stepping = np.ones(4)  # how far each leg is through a step of its own
        self._planned: Floats | None = None  # the last frame's goals

    def change(self, old: Floats, new: Floats) -> None:
        self._offsets += old - new
        # A paw that kept its speed would overshoot the ground.
        Goals(self._offsets[1]).legs.values[:] = 0.0
        self._planned = new[0]

    def eased(self, goals: Floats, step: float) -> Floats:
        """The row to show, `step` time units after the last."""
        planned, (offset, speed) = goals[0], self._offsets
        legs = Goals(planned).legs
        meant = legs.air
        air = np.clip(meant + Goals(offset).legs.air, 0.0, 1.0)
        hop = self._own_steps(np.maximum(air, meant) < _AIRBORNE, step)
        if self._planned is not None:
            # A swing that the plan has already begun waits for the paw to lift.
            waiting = 1 - np.minimum((air + _AIRBORNE) / (meant + _AIRBORNE), 1.0) ** 2
            offset[_PLACES] -= waiting[:, None] * (planned - self._planned)[_PLACES]
        self._planned = planned

        free = np.maximum(air**2, hop / _STEP_AIR)[:, None]
        elapsed = np.full(Goals.width, step)
        elapsed[_PRINTS] *= free
        speed[_PRINTS] *= free > _AIRBORNE**2
        pull, decay = (speed + _RATES * offset) * elapsed, np.exp(-_RATES * elapsed)
        self._offsets = np.array([offset + pull, speed - _RATES * pull]) * decay

        row: Floats = planned + self._offsets[0]
        shown = Goals(row).legs
        shown.air = np.clip(shown.air + _STEP_AIR * hop, 0.0, 1.0)
        shown.ball.y += _LIFT * hop
        # A paw that lands early would take its floor down with it.
        shown.floor = np.maximum(shown.floor, legs.floor - legs.lift)
        return row

    def _own_steps(self, planted: Bools, step: float) -> Floats:
        """How high each paw is in a step that is not in the plan, from 0 to 1."""
        astray = planted * np.hypot(*self._offsets[0, _PLACES].T)
        if astray.max() > _ASTRAY and (self._stepping >= 1).all():
            self._stepping[astray.argmax()] = 0.0
        self._stepping = np.minimum(self._stepping + step / _STEP, 1.0)
        return np.asarray(np.sin(np.pi * self._stepping) ** 2)
