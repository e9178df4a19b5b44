"""Give times to points that came with none."""

import numpy as np

from purrform.errors import PurrformError
from purrform.geometry.arrays import Floats
from purrform.wand.recording import Recording

_WALK = 0.4  # metres a second, at which a cat walks
_TRACED = 0.1  # metres between points, under which they were traced rather than chosen
_TRACED_STEP, _CHOSEN_STEP = 1 / 30, 1.0  # seconds
_LONGEST = 600.0  # seconds of stand-in times, well within a curve's limit


def stand_in_times(positions: Floats) -> Floats:
    """Even times for mending, which looks for wild samples only where they come quickly."""
    moves = np.linalg.norm(np.diff(positions, axis=0), axis=1)
    is_traced = 2 * (moves < _TRACED).sum() > len(moves)
    step = _TRACED_STEP if is_traced else _CHOSEN_STEP
    return np.arange(len(positions)) * min(step, _LONGEST / len(positions))


def timed_at_a_walk(recording: Recording, name: str) -> Recording:
    moves = np.linalg.norm(np.diff(recording.positions[:, ::2], axis=0), axis=1)
    kept = np.r_[True, moves > 1e-6]
    if kept.sum() < 2:
        raise PurrformError(f"{name} has no times, and its points are all in one place. Add more.")
    note = (
        f"There is no time column, so the points are waypoints, walked at {_WALK:g} m/s. "
        "For another pace, set --speed."
    )
    times = np.r_[0, moves.cumsum()][kept] / _WALK
    return Recording(times, recording.positions[kept], notes=(*recording.notes, note))
