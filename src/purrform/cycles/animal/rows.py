"""Rows of the engine's goals, which can be averaged and blended without a paw leaving the ground.

Lengths are hip heights, and times are beats.
"""

import numpy as np

from purrform.export.clips import reels
from purrform.export.clips.columns import POINTS
from purrform.geometry.arrays import Floats
from purrform.locomotion.sizing.build import measure
from purrform.locomotion.solver import goals as g
from purrform.rig.model import Rig
from purrform.rig.skeleton import Motion
from purrform.take.travel import Travel

TAIL_LIFTS = g.TAIL_LIFT + np.arange(g.TAIL_POINTS)


def rows_on_the_spot(travel: Travel, ticks: Floats) -> Floats:
    """The goals at some fractional ticks, (..., columns), with the travel taken out."""
    first, last = int(ticks.min()), int(ticks.max()) + 2
    table = travel.parts[0].goals.covering(first, last)
    low = ticks.astype(int)
    rows: Floats = table[low] + (ticks - low)[..., None] * (table[low + 1] - table[low])
    for axis in (0, 2):
        rows[..., POINTS + axis] -= rows[..., [g.ROOT + axis]]
    return rows


def solved(rig: Rig, rows: Floats) -> tuple[Floats, Floats]:
    """Joint positions (rows, joints, 3), in hip heights, and turns (rows, joints, 4)."""
    build = measure(rig)
    motion = Motion(rig.skeleton, np.zeros(len(rows)), *reels.solved(build, rows, reels.FLAT))
    positions, turns = motion.world()
    return positions / build.size, turns
