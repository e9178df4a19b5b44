"""Pose rows of goals one by one, where the solver would blend each with its neighbours in time."""

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.solver.channels import Goals, ReachMargin
from purrform.solver.kernel import SILENCE, PackedTracks, SolverInput, solve
from purrform.solver.pose import SolverRig
from purrform.stage.solids import Solids

_BLENDED = 4  # rows that the solver's spline blends, so each is given that many times


def solve_rows(
    rig: SolverRig, rows: Floats, solids: Solids, size: float = 1.0
) -> tuple[Floats, Floats]:
    """A `Motion`'s rotations and shifts, one frame for each row. `size` is the hip height.

    A row holds `Goals`, and may go on with a `ReachMargin` and the offsets of acting.
    """
    goals, margin, offsets = (
        np.ascontiguousarray(part.repeat(_BLENDED, axis=0))
        for part in np.split(rows, np.cumsum([Goals.width, ReachMargin.width]), axis=1)
    )
    acting, width = SILENCE, offsets.shape[1]
    if offsets.any():
        shape = np.array([[0, len(offsets), 0, width]], np.int64)
        values = offsets.astype(np.float32).ravel()
        acting = PackedTracks(np.array([[0.0, 1.0, np.inf]]), shape, np.arange(width), values)
    else:
        margin = np.zeros((1, ReachMargin.width))
    given = SolverInput(0.0, 1.0, goals, margin, solids, acting, SILENCE)
    return solve(rig, given, _BLENDED * np.arange(len(rows)) + 1.0, size)
