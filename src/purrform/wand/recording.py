"""The timed samples that every wand and curve file is read into."""

from dataclasses import dataclass

import numpy as np

from purrform.arguments import checked
from purrform.geometry.arrays import Floats

MAX_SECONDS = 3600.0


@checked
@dataclass(frozen=True, eq=False)
class Recording:
    """Timed wand samples in stage space: metres, +Y up."""

    times: Floats  # (samples,), seconds from 0, strictly increasing
    positions: Floats  # (samples, 3)
    orientations: Floats | None = None  # (samples, 4), xyzw
    notes: tuple[str, ...] = ()  # what was mended on the way in, in words for the user

    def __post_init__(self) -> None:
        # One type and layout, so that a saved copy gives the same sums to the last bit.
        for name in ("times", "positions", "orientations"):
            if (values := getattr(self, name)) is not None:
                object.__setattr__(self, name, np.ascontiguousarray(values, float))

    def __repr__(self) -> str:
        turning = "" if self.orientations is None else ", with orientations"
        seconds = self.times.max(initial=0)
        return f"<Recording: {len(self.times):,} samples, {seconds:.2f} s{turning}>"


def is_still(recording: Recording) -> bool:
    tracks = (recording.positions, recording.orientations)
    return not any(track is not None and (track != track[0]).any() for track in tracks)


def is_on_link(time: float) -> bool:
    """Whether a time in a path's recording stands for a point on the link that leads to it."""
    return -1 < time < 0
