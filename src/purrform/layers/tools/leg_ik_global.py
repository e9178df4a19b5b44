"""Reach with a paw for a point of the stage. The wand's axes are the stage's own."""

from purrform.layers.paws import RESPONSE, reach_out
from purrform.layers.tool import Offsets, Stroke, Subject, Tool
from purrform.locomotion.solver import acting, goals


def act(stroke: Stroke, subject: Subject) -> Offsets:
    block, grip, offsets = reach_out(stroke, subject, acting.NUDGE)
    return offsets | dict.fromkeys([block + acting.PIN, *anchors(subject)], grip)


def anchors(subject: Subject) -> dict[int, int]:
    """The paw is pinned to where it was as the clip started."""
    pin = acting.LEGS + subject.leg * acting.LEG_WIDTH + acting.PIN_AT
    ball = goals.LEGS + subject.leg * goals.LEG_WIDTH + goals.BALL
    return {pin + axis: ball + axis for axis in range(3)}


TOOL = Tool("leg-ik-global", "Move a paw to a place on the stage.", act, RESPONSE, "leg", anchors)
