"""Swing the whole tail, with a wave that travels to the tip."""

import numpy as np

from purrform.geometry.springs import Spring
from purrform.layers.tool import MEMORY, Offsets, Stroke, Subject, Tool
from purrform.locomotion.solver import acting
from purrform.locomotion.solver.goals import TAIL_POINTS

_LAG = 1.1  # beats for a movement to get from the base to the tip
_OUT = np.linspace(0, 1, TAIL_POINTS)[:, None]
_WHIP = Spring(rate=5.5, damping=0.5)


def act(stroke: Stroke, subject: Subject) -> Offsets:
    # The tail goes where the wand goes, and also where its back end would if it were the tail.
    side = -stroke.move[:, 0] + 0.8 * stroke.turn[:, 1]
    lift = stroke.move[:, 1] + 0.5 * stroke.move[:, 2] + 0.8 * stroke.turn[:, 0]
    lift -= 0.4 * (np.hypot(lift, 0.5) - 0.5)  # a tail that is carried high has further to fall
    offsets = {acting.TAIL_TWIST: stroke.turn[:, 2]}
    delays = np.round(_OUT * _LAG / stroke.step).astype(int)
    late = np.maximum(np.arange(len(side)) - delays, 0)
    for column, swing in ((acting.TAIL_SIDE, side), (acting.TAIL_LIFT, lift)):
        loose = _WHIP.follow(swing, stroke.step, MEMORY - _LAG - 0.2)
        waves = 0.65 * (1 + _OUT) * ((1 - _OUT) * swing[late] + _OUT * loose[late])
        offsets.update(enumerate(waves, column))
    return offsets


TOOL = Tool("tail-wag", "Wag, lift or lower the tail.", act, response=0.5, needs="tail")
