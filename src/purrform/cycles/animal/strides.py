"""One stride of each gait, on the spot, that loops exactly."""

from dataclasses import dataclass, replace

import numpy as np

from purrform.cycles.animal.rows import LEGS, MASSES, TAIL_SIDES, planned, rows_on_the_spot
from purrform.geometry.arrays import Bools, Floats
from purrform.geometry.curves import lookup
from purrform.locomotion.chunks import BEAT
from purrform.locomotion.sizing.build import measure
from purrform.locomotion.solver import goals as g
from purrform.locomotion.style import ForcedGait, Style
from purrform.rig.model import Rig
from purrform.take.document import Take
from purrform.wand.recording import Recording

PHASES = 96  # rows in a stride
# Hip heights a beat, and manner. A paw sweeps about as far in this walk as in this trot.
_GAITS = {
    "walk": (0.5, Style(crouch=-0.3, bounce=0.3, stride=0.0, energy=0.45)),
    "trot": (2.1, Style(crouch=-0.2, bounce=0.2, stride=0.3, energy=0.45)),
    "gallop": (3.4, Style(bounce=0.3)),
}
_LENGTH, _STEADY = 80.0, (24.0, 60.0)  # beats of the path, and those clear of its start and end
_HOP = 0.15  # hip heights added to the trot's flight, which in life is too low to see
_WHIMS = np.array([g.NECK, g.HEAD, g.HEAD + 2, g.EYES, *TAIL_SIDES])  # what glances and sways move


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
    """The mean of many strides along a straight path, which leaves out all that does not repeat."""
    build, (speed, style) = measure(rig), _GAITS[gait]
    beats = np.linspace(0, _LENGTH, 401)
    line = Recording(beats * build.beat, np.outer(beats * speed * build.size, (0, 0, 1)))
    forced = [ForcedGait(gait, 0, _LENGTH * build.beat)]
    travel = planned(Take(rig).with_path(line, find_jumps=False, style=style, gaits=forced))
    steps = travel.parts[0].steps
    lands = steps[0].lands[(steps[0].lands > _STEADY[0]) & (steps[0].lands < _STEADY[1])]
    times = lands[:-1, None] + np.outer(np.diff(lands), np.arange(PHASES) / PHASES)
    strides = rows_on_the_spot(travel, times * BEAT)

    rows = strides.mean(axis=0)
    rows[:, _WHIMS] -= rows[:, _WHIMS].mean(axis=0)
    rows[:, g.BLINK] = 0.0
    rows[:, g.EARS : g.EARS + 4] = strides[..., g.EARS : g.EARS + 4].min(axis=(0, 1))
    middle = times[len(times) // 2] + 1e-6
    down = [leg.lifts.searchsorted(middle) == leg.lands.searchsorted(middle) for leg in steps]
    ends = travel.parts[0].root[np.round(lands[[0, -1]] * BEAT).astype(int), 2]
    passing = float(np.ptp(ends) / np.ptp(lands))
    stride = Stride(rows, np.column_stack(down), float(np.diff(lands).mean()), passing)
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
