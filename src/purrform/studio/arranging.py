"""Keep ramps joined to a platform whose height changes, since the animal jumps any lip."""

import math
from dataclasses import replace

import numpy as np

from purrform.stage.ground import Block, Stage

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
