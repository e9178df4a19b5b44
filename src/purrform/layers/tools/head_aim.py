"""Aim the head. The neck takes a share of the turn."""

from purrform.layers.tool import Offsets, Stroke, Subject, Tool
from purrform.locomotion.solver import acting


def act(stroke: Stroke, subject: Subject) -> Offsets:
    # The nose follows the wand's travel as well as its aim, so a mouse can drive it too.
    return {
        acting.HEAD: 1.1 * stroke.move[:, 0] + stroke.turn[:, 1],
        acting.HEAD + 1: -0.8 * stroke.move[:, 1] + stroke.turn[:, 0],
        acting.HEAD + 2: 0.8 * stroke.turn[:, 2],
    }


TOOL = Tool("head-aim", "Look around, nod or tilt the head.", act, response=0.6, needs="head")
