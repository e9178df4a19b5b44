"""Reach with a paw, relative to the body."""

from purrform.layers.paws import RESPONSE, reach_out
from purrform.layers.tool import Offsets, Stroke, Subject, Tool
from purrform.locomotion.solver import acting


def act(stroke: Stroke, subject: Subject) -> Offsets:
    block, grip, offsets = reach_out(stroke, subject, acting.CARRY)
    return offsets | {block + acting.HOLD: grip}


TOOL = Tool("leg-ik-local", "Move a paw, which goes with the body.", act, RESPONSE, needs="leg")
