"""The columns of a reel's rows: the solver's goals, then its room, then its acting."""

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.curves import turned
from purrform.locomotion.solver import acting as a
from purrform.locomotion.solver import goals as g

ROOM = g.WIDTH
ACTING = ROOM + g.ROOM_WIDTH

ROOT = slice(g.ROOT, g.ROOT + 4)  # a place: x, y, z and heading
LEGS = g.LEGS + g.LEG_WIDTH * np.arange(4)  # where each leg's goals start
ACTED_LEGS = ACTING + a.LEGS + a.LEG_WIDTH * np.arange(4)
MASSES = np.array([g.MASSES, g.MASSES + 3])
BODY = np.concatenate([MASSES, LEGS + g.BALL])  # the x column of every point on the animal
POINTS = np.concatenate([[g.ROOT], BODY])
_YAWS = np.concatenate([[g.ROOT + 3, g.NECK, g.HEAD, g.TAIL_HEADING], LEGS + g.PAW])
_PAIRS = np.concatenate([[g.BALANCE], LEGS + g.SLOPE])  # x and z, side by side
_TRIPLES = np.concatenate([POINTS, ACTED_LEGS + a.PIN_AT, ACTED_LEGS + a.NUDGE])
_PLAN = np.concatenate([_PAIRS[:, None] + [0, 1], _TRIPLES[:, None] + [0, 2]])


def width(joints: int) -> int:
    return ACTING + a.JOINTS + 3 * joints


def moved(rows: Floats, source: Floats, target: Floats) -> Floats:
    """Rows carried rigidly from one place to another. Places are (4,), or one for each row."""
    rows, turn = rows.copy(), target[..., 3:] - source[..., 3:]
    shift = target[..., :3] - source[..., :3] * [0, 1, 0]
    shift[..., ::2] -= turned(source[..., :3:2], turn[..., 0])
    rows[..., _PLAN] = turned(rows[..., _PLAN], turn)
    rows[..., _YAWS] += turn
    rows[..., LEGS + g.FLOOR] += shift[..., 1:2]
    for axis in range(3):
        rows[..., POINTS + axis] += shift[..., [axis]]
        rows[..., ACTED_LEGS + a.PIN_AT + axis] += (
            rows[..., ACTED_LEGS + a.PIN] * shift[..., [axis]]
        )
    return rows


def on_the_spot(rows: Floats) -> Floats:
    """Each row with its own root at the origin, facing +Z."""
    return moved(rows, rows[..., ROOT], np.zeros(4))
