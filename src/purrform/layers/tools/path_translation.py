"""Move the body over its path, while the paws keep their prints."""

from purrform.layers.tool import Offsets, Stroke, Subject, Tool
from purrform.locomotion.solver import acting

_RANGE = (0.24, 0.38, 0.34)  # hip heights left, up and forward


def act(stroke: Stroke, subject: Subject) -> Offsets:
    return {acting.SHIFT + axis: size * stroke.move[:, axis] for axis, size in enumerate(_RANGE)}


TOOL = Tool("path-translation", "Crouch, sway or overshoot.", act, response=1.3)
