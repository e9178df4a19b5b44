"""A stroke: the wand samples of a path or a clip, gathered while it is being made."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from purrform.errors import PurrformError
from purrform.layers.clips import Clip, Layer
from purrform.layers.tools import subject_of
from purrform.studio.casting.describing import joint_title
from purrform.studio.clips import laps, last_attempt, with_acting
from purrform.studio.identities import Edited
from purrform.studio.messages.requests import ActStroke, PathStroke, Sample
from purrform.studio.pathing import JUMP, with_path
from purrform.studio.staging import Staged
from purrform.take.document import Take
from purrform.take.paths import Jump
from purrform.wand.recording import Recording

MAX_SAMPLES = 4_000_000  # an hour from a 1 kHz mouse
_TICK = 1e-6  # seconds that keep two samples with one timestamp in order
_NAMES = {"tail-wag": "Tail", "head-aim": "Head", "spine": "Back", "path-translation": "Body"}
_PAWS = {
    "LH": "Left hind paw",
    "LF": "Left front paw",
    "RH": "Right hind paw",
    "RF": "Right front paw",
}


class Stroke:
    """Every sample is kept with its own timestamp. Earlier ones never change, so views are safe."""

    def __init__(self, spec: PathStroke | ActStroke, staged: Staged) -> None:
        self.spec = spec
        self.jumps: list[float] = []
        self._count = 0
        self._times, self._positions, self._turns = np.empty(0), np.empty((0, 3)), np.empty((0, 4))
        if isinstance(spec, ActStroke):
            name = (
                _PAWS.get(spec.leg or "") or _NAMES.get(spec.tool) or joint_title(spec.joint or "")
            )
            self._layer = Layer(name[:190], spec.tool, leg=spec.leg, joint=spec.joint)
            subject_of(self._layer, staged.take.rig)
            self._weight = 1.0
            if attempt := last_attempt(staged, spec):
                self._weight = staged.take.layers[attempt[0]].weight

    @property
    def is_kept(self) -> bool:
        return self.spec.kind != "rehearse"

    @property
    def label(self) -> str:
        return "Draw a path" if isinstance(self.spec, PathStroke) else f"Record {self._layer.name}"

    def add(self, samples: Sequence[Sample]) -> None:
        if not samples:
            return
        rows, first = np.array(samples), self._count
        stop = first + len(rows)
        if stop > MAX_SAMPLES:
            raise PurrformError(f"A stroke is limited to {MAX_SAMPLES:,} samples. Start another.")
        if stop >= len(self._times):
            self._times = np.resize(self._times, 2 * stop)
            self._positions = np.resize(self._positions, (2 * stop, 3))
            self._turns = np.resize(self._turns, (2 * stop, 4))
        ticks = _TICK * np.arange(1, len(rows) + 1)
        latest = self._times[first - 1] if first else -_TICK
        times = np.maximum.accumulate(np.maximum(rows[:, 0] - ticks, latest)) + ticks
        self._times[first:stop], self._positions[first:stop] = times, rows[:, 1:4]
        self._turns[first:stop] = Rotation.from_rotvec(rows[:, 4:]).as_quat()
        if not first:
            self._times[0] = 0.0
        self._count = stop

    def live(self, staged: Staged, hand: float) -> tuple[Layer, float] | None:
        """The acting so far, held until `hand` on its clock; and how far in that is in the take."""
        count, spec = self._count, self.spec
        if not (count and isinstance(spec, ActStroke)):
            return None
        # The spare row after the last sample holds it, until a real one takes its place.
        self._times[count] = max(hand, self._times[count - 1]) + _TICK
        self._positions[count], self._turns[count] = (
            self._positions[count - 1],
            self._turns[count - 1],
        )
        recording = self._recording(count + 1)
        if self.is_kept:
            clip = laps(staged, recording, spec)[-1]
        else:
            clip = Clip(recording, staged.place_at(spec.start))
        layer = replace(self._layer, clips=(clip,), weight=self._weight)
        return layer, (hand - clip.span[0]) / clip.speed

    def so_far(self) -> Recording | None:
        return self._recording(self._count) if self._count else None

    def leaps(self, take: Take) -> list[Jump]:
        return [Jump(at, JUMP * take.rig.hip_height) for at in self.jumps]

    def ending(self, *, finished: bool) -> Callable[[Staged], Edited] | None:
        """What adds the stroke, as it is now, to a take. None if there is too little of it.

        One that was cut off before it `finished` takes nothing's place.
        """
        spec, jumps, recording = self.spec, tuple(self.jumps), self._recording(self._count)
        if self._count < 2:
            return None
        if isinstance(spec, PathStroke):
            return lambda staged: with_path(staged, recording, jumps, spec)
        return lambda staged: with_acting(staged, self._layer, recording, spec, finished=finished)

    def _recording(self, count: int) -> Recording:
        return Recording(self._times[:count], self._positions[:count], self._turns[:count])
