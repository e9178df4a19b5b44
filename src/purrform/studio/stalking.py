"""Where to stand to swat the bird: too fine a place to hit by hand, so paths are drawn to it."""

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.curves import arc_length, lengths, resample
from purrform.geometry.filters import ease
from purrform.rig.anatomy import LEG_NAMES, Leg
from purrform.rig.model import Rig
from purrform.take.document import Take
from purrform.wand.recording import Recording

_EASY_REACH = 0.7  # from a shoulder to the bird's middle, in lengths of that leg
# Hip heights: the most that a path's end is moved, the line that shares the move, and the line
# that shows which way it ends.
_PULL, _EASED, _AIM = 1.2, 5.0, 1.2


def leg_length(rig: Rig, leg: Leg) -> float:
    return float(arc_length(rig.skeleton.rest[[leg.upper, leg.lower, leg.foot, leg.toes]])[-1])


def swatting_place(rig: Rig, perch: Floats, facing: Floats, paw: str) -> Floats:
    """Where an animal that faces some way has the bird before a front paw, and not at its nose."""
    leg = rig.anatomy.legs[LEG_NAMES.index(paw)]
    left, _, forward = rig.skeleton.rest[leg.upper]
    gap = forward + _EASY_REACH * leg_length(rig, leg)
    spot: Floats = perch - gap * facing - 2.5 * left * np.array([facing[2], 0.0, -facing[0]])
    return spot * (1, 0, 1)


def drawn_to_the_bird(take: Take, line: Recording) -> Recording:
    """A level line, eased onto the nearer place to swat from if it ends close to one."""
    size, along = take.rig.hip_height, arc_length(line.positions)
    end, left = line.positions[-1], along[-1] - along
    way = end - resample(along[-1:] - _AIM * size, along, line.positions)[0]
    if take.stage.post is None or lengths(way) < _AIM * size / 2:
        return line
    perch, facing = take.stage.post.perch(take.stage), way / lengths(way)
    pulls = [swatting_place(take.rig, perch, facing, paw) - end for paw in ("LF", "RF")]
    pull, eased = min(pulls, key=lambda each: float(lengths(each))), min(_EASED * size, along[-1])
    if lengths(pull) > min(_PULL * size, eased / 3):
        return line
    return Recording(line.times, line.positions + np.outer(ease(left, eased, 0.0), pull))
