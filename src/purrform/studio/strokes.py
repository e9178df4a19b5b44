"""Gather the wand samples of a path or a clip while it is being made, and add it to the take."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from purrform.errors import PurrformError, unused_name
from purrform.layers.clips import Clip, Layer
from purrform.layers.tools import subject_of
from purrform.studio.animals.joint_names import joint_title
from purrform.studio.drawn_path import JUMP, with_path
from purrform.studio.messages.requests import ActStroke, PathStroke, Sample
from purrform.studio.planned_take import Edited, PlannedTake
from purrform.take.document import Take
from purrform.take.paths import Jump
from purrform.wand.recording import Recording

_TOUCHING = 0.02  # seconds by which two clips may overlap, and still share a layer

_MAX_SAMPLES = 4_000_000  # an hour from a 1 kHz mouse
_TICK = 1e-6  # seconds that keep two samples with one timestamp in order
_NAMES = {"tail-wag": "Tail", "head-aim": "Head", "spine": "Back", "path-translation": "Body"}
_PAWS = {
    "LH": "Left hind paw",
    "LF": "Left front paw",
    "RH": "Right hind paw",
    "RF": "Right front paw",
}


class WandStroke:
    """Every sample is kept with its own timestamp. Earlier ones never change, so views are safe."""

    def __init__(self, spec: PathStroke | ActStroke, planned: PlannedTake) -> None:
        self.spec = spec
        self.jumps: list[float] = []
        self._count = 0
        self._times, self._positions, self._turns = np.empty(0), np.empty((0, 3)), np.empty((0, 4))
        if isinstance(spec, ActStroke):
            name = _PAWS.get(spec.leg or "") or _NAMES.get(spec.tool)
            name = name or joint_title(spec.joint or "")
            self._layer = Layer(name[:190], spec.tool, leg=spec.leg, joint=spec.joint)
            subject_of(self._layer, planned.take.rig)
            self._weight = 1.0
            if attempt := _last_attempt(planned, spec):
                self._weight = planned.take.layers[attempt[0]].weight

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
        if stop > _MAX_SAMPLES:
            raise PurrformError(f"A stroke is limited to {_MAX_SAMPLES:,} samples. Start another.")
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

    def live(self, planned: PlannedTake, hand: float) -> tuple[Layer, float] | None:
        """The acting so far, held until `hand` on its clock; and how far in that is in the take."""
        count, spec = self._count, self.spec
        if not (count and isinstance(spec, ActStroke)):
            return None
        # The spare row after the last sample holds it, until a real one takes its place.
        self._times[count] = max(hand, self._times[count - 1]) + _TICK
        self._positions[count] = self._positions[count - 1]
        self._turns[count] = self._turns[count - 1]
        recording = self._recording(count + 1)
        if self.is_kept:
            clip = laps(planned, recording, spec)[-1]
        else:
            clip = Clip(recording, planned.place_at(spec.start))
        layer = replace(self._layer, clips=(clip,), weight=self._weight)
        return layer, (hand - clip.span[0]) / clip.speed

    def so_far(self) -> Recording | None:
        return self._recording(self._count) if self._count else None

    def jump_arcs(self, take: Take) -> list[Jump]:
        return [Jump(at, JUMP * take.rig.hip_height) for at in self.jumps]

    def ending(self, *, finished: bool) -> Callable[[PlannedTake], Edited] | None:
        """What adds the stroke, as it is now, to a take. None if there is too little of it.

        One that was cut off before it `finished` takes nothing's place.
        """
        spec, jumps, recording = self.spec, tuple(self.jumps), self._recording(self._count)
        if self._count < 2:
            return None
        if isinstance(spec, PathStroke):
            return lambda planned: with_path(planned, recording, jumps, spec)
        return lambda planned: _with_acting(
            planned, self._layer, recording, spec, finished=finished
        )

    def _recording(self, count: int) -> Recording:
        return Recording(self._times[:count], self._positions[:count], self._turns[:count])


def laps(planned: PlannedTake, recording: Recording, spec: ActStroke) -> list[Clip]:
    """The recording as a clip; or as two, if the take went back to its start meanwhile."""

    def placed(clip: Clip, seconds: float) -> Clip:
        return replace(clip, at=planned.place_at(seconds, clip.duration))

    clip = Clip(recording, speed=1 / spec.rate)
    if spec.until is None or not spec.start < spec.until < spec.start + clip.duration:
        return [placed(clip, spec.start)]
    turn = (spec.until - spec.start) / spec.rate
    end = min(spec.until / spec.rate, clip.span[1])
    first = placed(replace(clip, trim=(0.0, turn)), spec.start)
    if not (spec.wraps and end > turn):
        return [first]
    return [first, placed(replace(clip, trim=(turn, end)), 0.0)]


def without_last_attempt(planned: PlannedTake, spec: ActStroke) -> Take:
    """The take that a retake is acted over."""
    if (attempt := _last_attempt(planned, spec)) is None:
        return planned.take
    layer, old = attempt
    clips = planned.take.layers[layer].clips
    return planned.take.edit_layer(layer, clips=[c for n, c in enumerate(clips) if n not in old])


def _last_attempt(planned: PlannedTake, spec: ActStroke) -> tuple[int, list[int]] | None:
    """The index of the layer that a retake goes into, and those of the clips that it replaces."""
    if spec.replaces is None or spec.replaces not in planned.ids.all():
        return None
    layer, index = planned.ids.clip(spec.replaces)
    clips = planned.take.layers[layer].clips

    def runs_on_into(late: Clip, early: Clip) -> bool:
        """Whether they are the two laps of one recording."""
        follows = late.recording is early.recording and late.span[1] <= early.span[0]
        return follows and planned.time_of(early.at) < planned.time_of(late.at)

    own = clips[index]
    laps = (n for n, each in enumerate(clips) if runs_on_into(own, each) or runs_on_into(each, own))
    return layer, [index, *laps]


def _with_acting(
    planned: PlannedTake, layer: Layer, recording: Recording, spec: ActStroke, *, finished: bool
) -> Edited:
    """Add a recording to the take. `layer` is added for it if the take has none that suits."""
    take, clips = planned.take, laps(planned, recording, spec)
    attempt = _last_attempt(planned, spec)
    if attempt is None:
        return Edited(_added(planned, layer, clips))
    index, old = attempt
    owner = take.layers[index]
    if not finished:
        # Nobody has chosen between the two yet, and after a crash there is no Undo.
        name = f"{owner.name[:180]} (unfinished)"
        return Edited(_with_layer(take, replace(layer, name=name, clips=tuple(clips), mute=True)))
    first, *others = old
    kept = [
        clips[0] if n == first else each for n, each in enumerate(owner.clips) if n not in others
    ]
    ids = planned.ids.owned[planned.ids.layers[index]]
    return Edited(take.edit_layer(index, clips=[*kept, *clips[1:]]), [ids[n] for n in others])


def _added(planned: PlannedTake, layer: Layer, clips: Sequence[Clip]) -> Take:
    """Put clips in a matching layer that is free at their times, or else in a new one."""
    take = planned.take
    soloing = any(each.solo for each in take.layers)

    def overlap(old: Clip, new: Clip) -> bool:
        lead = planned.time_of(new.at) - planned.time_of(old.at)
        return _TOUCHING - new.duration < lead and (old.hold or lead < old.duration - _TOUCHING)

    for index, each in enumerate(take.layers):
        alike = (each.tool, each.leg, each.joint) == (layer.tool, layer.leg, layer.joint)
        heard = each.weight == 1 and not each.mute and each.solo == soloing
        if alike and heard and not any(overlap(old, new) for old in each.clips for new in clips):
            return take.edit_layer(index, clips=(*each.clips, *clips))
    return _with_layer(take, replace(layer, clips=tuple(clips), solo=soloing))


def _with_layer(take: Take, layer: Layer) -> Take:
    name = unused_name(layer.name, {each.name for each in take.layers}, " ")
    return replace(take, layers=(*take.layers, replace(layer, name=name)))
