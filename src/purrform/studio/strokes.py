"""A stroke: the wand samples of a path or a clip, gathered while it is being made."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from purrform.errors import PurrformError
from purrform.layers.clips import Clip, Layer
from purrform.layers.tools import subject_of
from purrform.studio.casting.describing import joint_label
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

Ending = Callable[[Staged], Take | None]


class Stroke:
    """Every sample is kept with its own timestamp. Earlier ones never change, so views are safe."""

    def __init__(self, spec: PathStroke | ActStroke, staged: Staged) -> None:
        self.spec = spec
        self.jumps: list[float] = []
        self._count = 0
        self._times, self._positions, self._turns = np.empty(0), np.empty((0, 3)), np.empty((0, 4))
        if isinstance(spec, ActStroke):
            name = (
                _PAWS.get(spec.leg or "") or _NAMES.get(spec.tool) or joint_label(spec.joint or "")
            )
            self._layer = Layer(name[:190], spec.tool, leg=spec.leg, joint=spec.joint)
            subject_of(self._layer, staged.take.rig)
            self._placed = staged, staged.place_at(spec.start)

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
        if staged is not self._placed[0]:
            self._placed = staged, staged.place_at(spec.start)
        speed = 1 / spec.rate if self.is_kept else 1.0
        clip = Clip(self._recording(count + 1), self._placed[1], speed=speed)
        return replace(self._layer, clips=(clip,)), hand / speed

    def so_far(self) -> Recording | None:
        return self._recording(self._count) if self._count else None

    def leaps(self, take: Take) -> list[Jump]:
        return [Jump(at, JUMP * take.rig.hip_height) for at in self.jumps]

    def ending(self) -> Ending:
        """What adds the stroke, as it is now, to a take. That gives None if there is too little."""
        spec, jumps, recording = self.spec, tuple(self.jumps), self._recording(self._count)
        if self._count < 2:
            return lambda _: None
        if isinstance(spec, PathStroke):
            return lambda staged: with_path(staged, recording, jumps, spec)
        return lambda staged: _with_clip(staged, self._layer, recording, spec)

    def _recording(self, count: int) -> Recording:
        return Recording(self._times[:count], self._positions[:count], self._turns[:count])


def _with_clip(staged: Staged, layer: Layer, recording: Recording, spec: ActStroke) -> Take:
    """Put it in a like layer that is free just then, or else in a new one."""
    take, clip = staged.take, Clip(recording, staged.place_at(spec.start), speed=1 / spec.rate)
    if spec.until is not None and spec.start < spec.until < spec.start + clip.duration:
        clip = replace(clip, trim=(0.0, (spec.until - spec.start) / spec.rate))
    soloing = any(each.solo for each in take.layers)

    def overlaps(other: Clip) -> bool:
        start = staged.time_of(other.at)
        over = start + other.duration <= spec.start + 0.02 and not other.hold
        return not (over or start >= spec.start + clip.duration - 0.02)

    for index, each in enumerate(take.layers):
        alike = (each.tool, each.leg, each.joint) == (layer.tool, layer.leg, layer.joint)
        heard = each.weight == 1 and not each.mute and each.solo == soloing
        if alike and heard and not any(map(overlaps, each.clips)):
            return take.edit_layer(index, clips=(*each.clips, clip))
    used = {each.name for each in take.layers}
    names = (layer.name, *(f"{layer.name} {number}" for number in range(2, len(used) + 2)))
    name = next(name for name in names if name not in used)
    added = replace(layer, name=name, clips=(clip,), solo=soloing)
    return replace(take, layers=(*take.layers, added))
