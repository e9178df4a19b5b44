"""How much room the legs leave for tools that move the trunk.

A leg's slack changes with every step. Limits that followed it would make the body surge, so each
is the worst case over about a stride, and changes smoothly.
"""

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.compiling import strided
from purrform.geometry.filters import envelope
from purrform.geometry.scalar import clipped, hypot, sincos
from purrform.locomotion.chunks import BEAT
from purrform.locomotion.sizing.build import Build
from purrform.locomotion.solver import goals as g
from purrform.locomotion.solver.legs import PLANTED_REACH

MARGIN = 5 * BEAT
_STRIDE = 2.2 * BEAT
_LOWEST = np.array([0.58, 0.62])  # share of their standing heights that hips and chest may sink to


def measure_room(build: Build, goals: Floats) -> Floats:
    """A row of `goals.ROOM_WIDTH` for each row of goals."""
    longest = (PLANTED_REACH + build.tables.straight) * build.reach
    lowest = build.heights * (1 - (1 - _LOWEST) * build.limbs.sinks)
    lack = np.empty((len(goals), g.ROOM_WIDTH))
    _lack_of_room(goals, build.sockets, longest, lowest, lack)
    room = np.abs(envelope(lack, _STRIDE))
    room[:, g.STILL] *= goals[:, g.REST]
    return room


@strided("lack")
def _lack_of_room(
    goals: Floats, sockets: Floats, longest: Floats, lowest: Floats, lack: Floats
) -> None:
    """The room at each tick alone, negated where need be so that the worst case is the greatest."""
    for tick in range(len(goals)):
        goal, row = goals[tick], lack[tick]
        row[g.RISE], row[g.SPREAD], row[g.STILL] = -0.2, 0.0, -1.0
        row[g.SINK] = row[g.SINK + 1] = -0.5
        sin, cos = sincos(goal[g.ROOT + 3])
        for leg in range(4):
            own, girdle = g.LEGS + leg * g.LEG_WIDTH, leg % 2
            if goal[own + g.AIR] >= 0.02:
                row[g.STILL] = 0.0
                continue
            mass, ball = g.MASSES + 3 * girdle, own + g.BALL
            x = goal[mass] + goal[g.BALANCE] + sockets[leg] * cos - goal[ball]
            z = goal[mass + 2] + goal[g.BALANCE + 1] - sockets[leg] * sin - goal[ball + 2]
            apart, height = hypot(x, z), goal[mass + 1]
            slack = (longest[leg] ** 2 - apart**2 - (height - goal[ball + 1]) ** 2) / 2.2
            spare = height - goal[own + g.FLOOR] - lowest[girdle]
            row[g.RISE], row[g.SPREAD] = (
                clipped(-slack, row[g.RISE], 0.0),
                max(apart, row[g.SPREAD]),
            )
            row[g.SINK + girdle] = clipped(-spare, row[g.SINK + girdle], 0.0)
