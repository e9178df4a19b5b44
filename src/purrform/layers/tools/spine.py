"""Arch, bend and twist the back, bow, or rear up on the hind legs."""

from purrform.geometry.arrays import Floats
from purrform.layers.tool import Offsets, Stroke, Subject, Tool
from purrform.locomotion.solver import acting


def act(stroke: Stroke, subject: Subject, start: Floats) -> Offsets:
    # The wand holds the chest: pulling it back towards the hips rounds the spine between them.
    return {
        acting.REAR: stroke.move[:, 1] - 0.7 * stroke.turn[:, 0],
        acting.ARCH: -stroke.move[:, 2],
        acting.BEND: 0.8 * stroke.move[:, 0] + 0.7 * stroke.turn[:, 1],
        acting.TWIST: 0.6 * stroke.turn[:, 2],
    }


TOOL = Tool("spine", "Arch, twist or rear up.", act, response=2.0)
