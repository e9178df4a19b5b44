"""Reach with a paw for a point of the stage. The wand's axes are the stage's own."""

from purrform.geometry.arrays import Floats
from purrform.layers.paws import RESPONSE, reach_out
from purrform.layers.tool import Offsets, Stroke, Subject, Tool
from purrform.locomotion.solver import acting, goals


def act(stroke: Stroke, subject: Subject, start: Floats) -> Offsets:
    block, grip, offsets = reach_out(stroke, subject, acting.NUDGE)
    ball = start[goals.LEGS + subject.leg * goals.LEG_WIDTH + goals.BALL :]
    offsets[block + acting.PIN] = grip
    return offsets | {block + acting.PIN_AT + axis: grip * ball[axis] for axis in range(3)}


TOOL = Tool("leg-ik-global", "Move a paw to a place on the stage.", act, RESPONSE, needs="leg")
