"""Fit the gaits to one animal: to its preset's habits, and to what its body allows."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from purrform.locomotion.presets import Pair, Preset
from purrform.locomotion.repertoire import GAITS, GALLOP, ROTARY_FROM_CANTER, TRANSVERSE, Gait


def fit_gaits(preset: Preset) -> tuple[Gait, ...]:
    return tuple(_fit(gait, preset) for gait in GAITS)


def _fit(gait: Gait, preset: Preset) -> Gait:
    phases = gait.phases
    if gait is GALLOP and not preset.rotary:
        phases = TRANSVERSE
    elif gait is GALLOP and preset.to_canter:
        phases = ROTARY_FROM_CANTER
    hind, front = (np.array(gait.lifts) * np.array(preset.lift)[:, None]).tolist()
    return replace(
        gait,
        phases=phases,
        periods=tuple(preset.period * period for period in gait.periods),
        crouch=_times(gait.crouch, preset.crouch),
        bounce=_times(gait.bounce, preset.bounce),
        roll=_times(gait.roll, preset.sway),
        yaw=_times(gait.yaw, preset.sway),
        flex=gait.flex * preset.spine,
        curl=_times(gait.curl, preset.fold),
        lifts=(tuple(hind), tuple(front)),
        follow_through=_times(gait.follow_through, preset.stretch),
        reach=_times(gait.reach, preset.stretch),
        nod=_times(gait.nod, preset.nod),
    )


def _times(pair: Pair, factors: ArrayLike) -> Pair:
    hind, front = np.multiply(pair, factors).tolist()
    return hind, front
