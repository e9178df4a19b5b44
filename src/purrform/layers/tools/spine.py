"""Arch, bend and twist the back, bow, or rear up on the hind legs."""

import numpy as np

from purrform.geometry.filters import lag
from purrform.layers.tool import Offsets, Stroke, Subject, Tool
from purrform.locomotion.solver import acting

_HEFT = 3.0  # beats that it takes to lift the whole front of the body


def act(stroke: Stroke, subject: Subject) -> Offsets:
    # The wand holds the chest: pulling it back towards the hips rounds the spine between them.
    lift = np.clip(stroke.move[:, 1] - 0.7 * stroke.turn[:, 0], -1.3, 1.3)
    return {
        acting.REAR: lag(lift, _HEFT / stroke.step),
        acting.ARCH: -stroke.move[:, 2],
        acting.BEND: 0.8 * stroke.move[:, 0] + 0.7 * stroke.turn[:, 1],
        acting.TWIST: 0.6 * stroke.turn[:, 2],
    }


TOOL = Tool("spine", "Arch, twist or rear up.", act, response=1.6)
