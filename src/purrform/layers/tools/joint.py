"""Rotate any one joint."""

from purrform.layers.tool import Offsets, Stroke, Subject, Tool
from purrform.locomotion.solver import acting


def act(stroke: Stroke, subject: Subject) -> Offsets:
    # Travel turns the joint too, as if it pushed a lever that points forward.
    left, up, forward = stroke.move.T
    levered = (-up, left, forward)
    column = acting.JOINTS + 3 * subject.joint
    return {column + axis: stroke.turn[:, axis] + 0.8 * levered[axis] for axis in range(3)}


TOOL = Tool("joint", "Rotate one joint.", act, response=0.6, needs="joint")
