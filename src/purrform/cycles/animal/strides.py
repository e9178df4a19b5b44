"""One stride of each gait, on the spot, that loops exactly."""

from dataclasses import dataclass, replace

import numpy as np

from purrform.export.clips.columns import LEGS, MASSES, on_the_spot
from purrform.export.clips.strides import steady_stride
from purrform.geometry.arrays import Bools, Floats
from purrform.geometry.curves import lookup
from purrform.locomotion.sizing.figure import species_of
from purrform.locomotion.solver import goals as g
from purrform.locomotion.style import Style
from purrform.rig.model import Rig

PHASES = 96  # rows in a stride
# Hip heights a beat, and manner. A paw sweeps about as far in this walk as in this trot.
_GAITS = {
    "walk": (0.5, Style(crouch=-0.3, bounce=0.3, stride=0.0, energy=0.45)),
    "trot": (2.1, Style(crouch=-0.2, bounce=0.2, stride=0.3, energy=0.45)),
    "gallop": (3.4, Style(bounce=0.3)),
}
_HOP = 0.15  # hip heights added to the trot's flight, which in life is too low to see


@dataclass(frozen=True, eq=False)
class Stride:
    rows: Floats  # (PHASES, columns), from the left hind paw's landing
    down: Bools  # (PHASES, legs)
    beats: float
    speed: float  # hip heights a beat

    def at(self, phases: Floats) -> Floats:
        """Rows at any phases, in strides."""
        return lookup(np.vstack([self.rows, self.rows[:1]]), phases % 1 * PHASES)

    @property
    def flying(self) -> Bools:
        return np.asarray(~self.down.any(axis=1))

    @property
    def clearance(self) -> Floats:
        """How far the lowest paw is off the ground, at each phase."""
        lowest = self.rows[:, LEGS + g.BALL + 1].min(axis=1)
        return np.asarray((lowest - lowest.min()) * self.flying)

    @property
    def highest(self) -> float:
        """The phase of the greatest clearance."""
        return int(self.clearance.argmax()) / PHASES


def stride_of(rig: Rig, gait: str) -> Stride:
    reel = steady_stride(rig, species_of(rig).gait_like(gait).name, *_GAITS[gait])
    times = reel.length * np.arange(PHASES) / PHASES
    rows = on_the_spot(reel.rows(times))[:, : g.WIDTH]
    speed = float(reel.row(reel.end)[g.ROOT + 2]) / reel.length
    stride = Stride(rows, ~reel.aloft(times + 1e-6), reel.length, speed)
    return _hopping(stride) if gait == "trot" else stride


def _hopping(stride: Stride) -> Stride:
    """Raise the body and the paws while no paw is down."""
    phases = np.arange(PHASES)
    apart = np.abs((phases[:, None] - phases[~stride.flying] + PHASES / 2) % PHASES - PHASES / 2)
    clear = apart.min(axis=1)
    hop = _HOP * (1 - (1 - clear / max(clear.max(), 1)) ** 2)
    rows = stride.rows.copy()
    rows[:, LEGS + g.BALL + 1] += hop[:, None]
    rows[:, MASSES + 1] += 0.7 * hop[:, None]
    return replace(stride, rows=rows)
