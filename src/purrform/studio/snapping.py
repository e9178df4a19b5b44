"""Snapping: a path's end to the bird, and ramps to their platform."""

import math
from dataclasses import replace

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.curves import arc_length, lengths, resample
from purrform.geometry.filters import ease
from purrform.rig.model import Rig
from purrform.rig.skeleton import LEG_NAMES, Leg
from purrform.stage.stage import Block, Stage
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


_SLACK = 1e-3  # share of a ramp's length by which its end may miss a platform, and still meet it
_ACROSS = np.linspace(0.05, 0.95, 10)[:, None]  # shares of an end's width; a corner is no join


def carried(block: Block, before: Block, after: Block) -> Block:
    """`block`, once another has changed from `before` to `after`.

    If that is a platform, each end of a ramp that was level with it, and still touches it, takes
    its new height. Anything else stays as it is.
    """
    if not _is_ramp(block) or _is_ramp(before) or _is_ramp(after):
        return block
    if after.height == before.height:
        return block
    slack = _SLACK * block.length
    corners = replace(block, length=block.length + 2 * slack).corners()[:, ::2]
    heights = list(block.heights)
    for end, (one, other) in enumerate([corners[[0, 3]], corners[[1, 2]]]):
        edge = one + _ACROSS * (other - one)
        touches = all(Stage((each,)).height(edge).any() for each in (before, after))
        if touches and math.isclose(heights[end], before.height, abs_tol=slack):
            heights[end] = after.height
    return replace(block, height=heights[0], far_height=heights[1])


def _is_ramp(block: Block) -> bool:
    near, far = block.heights
    return near != far
