"""What the two leg tools have in common."""

from purrform.geometry.arrays import Floats
from purrform.geometry.curves import lengths
from purrform.geometry.filters import ease
from purrform.layers.tool import Offsets, Stroke, Subject
from purrform.locomotion.solver import acting

RANGE = 1.5  # hip heights: from the ground to over the head
RESPONSE = 0.8


def reach_out(stroke: Stroke, subject: Subject, column: int) -> tuple[int, Floats, Offsets]:
    """The leg's first column, how far the tool has taken the paw over, and the paw's offsets.

    A wand that has barely moved leaves the paw to the gait, so a planted one stays planted.
    """
    block = acting.LEGS + subject.leg * acting.LEG_WIDTH
    grip = ease(lengths(stroke.move), 0.01, 0.22)
    offsets = {block + column + axis: RANGE * grip * stroke.move[:, axis] for axis in range(3)}
    offsets[block + acting.SWIVEL] = grip * (stroke.turn[:, 1] + stroke.turn[:, 2])
    offsets[block + acting.FOLD] = grip * stroke.turn[:, 0]
    return block, grip, offsets
