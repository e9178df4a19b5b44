"""How much room the legs leave for tools that move the trunk.

A leg's slack changes with every step. Limits that followed it would make the body surge, so each
is the worst case over about a stride, and changes smoothly.
"""

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.curves import lengths, turned
from purrform.geometry.filters import envelope
from purrform.locomotion.chunks import BEAT
from purrform.locomotion.sizing.build import Build
from purrform.locomotion.solver import goals as g
from purrform.locomotion.solver.legs import PLANTED_REACH

MARGIN = 5 * BEAT
_STRIDE = 2.2 * BEAT
_LOWEST = np.array([0.58, 0.62])  # share of their standing heights that hips and chest may sink to


def measure_room(build: Build, goals: Floats) -> Floats:
    """A row of `goals.ROOM_WIDTH` for each row of goals."""
    masses = goals[:, g.MASSES : g.MASSES + 6].reshape(-1, 2, 3).copy()
    masses[..., ::2] += goals[:, None, g.BALANCE : g.BALANCE + 2]
    legs = goals[:, g.LEGS :].reshape(-1, 4, g.LEG_WIDTH)
    tops = masses[:, [0, 1, 0, 1]]
    sockets = np.column_stack([build.sockets, np.zeros(4)])
    tops[..., ::2] += turned(sockets, goals[:, g.ROOT + 3, None])
    lines = tops - legs[..., g.BALL : g.BALL + 3]
    planted = legs[..., g.AIR] < 0.02

    slack = (
        ((PLANTED_REACH + build.tables.straight) * build.reach) ** 2 - lengths(lines) ** 2
    ) / 2.2
    lowest = build.heights * (1 - (1 - _LOWEST) * build.limbs.sinks)
    spare = tops[..., 1] - legs[..., g.FLOOR] - np.tile(lowest, 2)
    room = np.empty((len(goals), g.ROOM_WIDTH))
    room[:, g.RISE] = -np.where(planted, slack, 0.2).min(axis=1).clip(0, 0.2)
    room[:, g.SPREAD] = np.where(planted, lengths(lines[..., ::2]), 0.0).max(axis=1)
    spare = np.where(planted, spare, 0.5).clip(0, 0.5)
    room[:, g.SINK : g.SINK + 2] = -np.minimum(spare[:, :2], spare[:, 2:])
    room[:, g.STILL] = (~planted).any(axis=1) - 1.0
    room = np.abs(envelope(room, _STRIDE))
    room[:, g.STILL] *= goals[:, g.REST]
    return room
