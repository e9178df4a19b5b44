"""What every wand and curve file becomes."""

from dataclasses import dataclass

from purrform.geometry.arrays import Floats


@dataclass(frozen=True, eq=False)
class Recording:
    """Timed wand samples in stage space: metres, +Y up."""

    times: Floats  # (samples,), seconds from 0, strictly increasing
    positions: Floats  # (samples, 3)
    orientations: Floats | None = None  # (samples, 4), xyzw
    notes: tuple[str, ...] = ()  # what was mended on the way in, in words for the user
