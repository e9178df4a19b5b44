"""Gather a take's clips into the tracks that the solver adds up."""

import math
import threading
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.layers.clips import Clip, Layer
from purrform.layers.sampling import STEP, Track, play, settling
from purrform.layers.tool import COLUMN, Subject, Tool
from purrform.layers.tools import TOOLS, is_dormant, subject_of
from purrform.playback.locomotion import GaitSpan, during, mostly
from purrform.rig.model import Rig
from purrform.solver.kernel import PackedTracks
from purrform.take.timeline import Timeline
from purrform.wand.recording import is_still

_REARING = 0.6  # the value of the `rear` channel from which a clip is taken to mean rearing
_LYING = ("lie", "sleep", "stretch")
_STILLING = {"spine": _LYING, "path-translation": _LYING}  # the actions that silence each tool
GoalsAt = Callable[[float], Floats]  # the row of goals at some seconds into the take
Tracks = dict[Hashable, Track]  # by `TimedClip.key`


class PlacedTrack(NamedTuple):
    track: Track
    start: float  # seconds into the take
    step: float  # seconds between its samples
    weight: float = 1.0
    hold: bool = False  # whether its last sample lasts


@dataclass(frozen=True, eq=False)
class TimedClip:
    """A clip, ready to be played."""

    layer: Layer
    clip: Clip
    tool: Tool
    subject: Subject
    place: float  # seconds into the take at which it was put
    start: float  # and at which it starts to play: the same, except in a rehearsal

    @cached_property
    def key(self) -> Hashable:
        """All that its track is made from, which leaves out its place."""
        settings = vars(self.clip) | {"at": None, "trim": self.clip.span}
        subject = self.subject
        return *settings.values(), self.tool, subject.body, subject.leg, subject.joint

    @property
    def step(self) -> float:
        """Seconds between the samples of its track."""
        return STEP * self.subject.body.time_scale

    @property
    def end(self) -> float:
        tail = settling(self.clip, self.tool) * self.subject.body.time_scale
        return self.start + self.clip.duration + tail


def timed_clips(layers: Sequence[Layer], rig: Rig, timeline: Timeline) -> list[TimedClip]:
    """The clips of the layers that play."""
    layers = [layer for layer in layers if not is_dormant(layer, rig)]
    soloing = any(layer.solo for layer in layers)
    playing = []
    for layer in layers:
        if not layer.mute and layer.weight > 0 and (layer.solo or not soloing):
            tool, subject = TOOLS[layer.tool], subject_of(layer, rig)
            for clip in layer.clips:
                place = timeline.time_of(clip.at)
                playing.append(TimedClip(layer, clip, tool, subject, place, place))
    return playing


def whole_tracks(playing: Sequence[TimedClip], known: Tracks) -> Tracks:
    """Each clip's track, unless it is `known` already."""
    clips = {timed.key: timed for timed in playing}
    return {key: known.get(key) or play(t.clip, t.tool, t.subject) for key, t in clips.items()}


class Acting:
    """The tracks of clips, and any `others`, packed for the solver. Threads may share it.

    A tool's captured goals are read at its clip's place, which waits until that clip is posed.
    """

    def __init__(
        self,
        playing: Sequence[TimedClip],
        tracks: Sequence[Track],
        goals_at: GoalsAt,
        others: Sequence[PlacedTrack] = (),
    ) -> None:
        own = [
            PlacedTrack(track, timed.start, timed.step, timed.layer.weight, timed.clip.hold)
            for timed, track in zip(playing, tracks, strict=True)
        ]
        self._packed, self._goals_at = _packed([*own, *others]), goals_at
        self._lock = threading.Lock()
        self._waiting = {
            row: timed for row, timed in enumerate(playing) if timed.tool.captured_goals
        }

    def covering(self, first: float, last: float) -> PackedTracks:
        """The tracks that play between two times."""
        times, shapes, columns, values = self._packed
        rows = np.flatnonzero((times[:, 0] < last) & (first < times[:, 2]))
        for row in rows.tolist() if self._waiting else ():
            if timed := self._waiting.get(row):
                goals = self._goals_at(timed.place)
                with self._lock:
                    if row in self._waiting:
                        self._capture(row, timed, goals)
                        del self._waiting[row]
        return PackedTracks(times[rows], shapes[rows], columns, values)

    def _capture(self, row: int, timed: TimedClip, goals: Floats) -> None:
        assert timed.tool.captured_goals
        first, samples, named, width = self._packed.shapes[row]
        values = self._packed.values[first : first + samples * width].reshape(samples, width)
        columns = self._packed.columns[named : named + width].tolist()
        for column, goal in timed.tool.captured_goals(timed.subject).items():
            values[:, columns.index(column)] *= goals[goal]


def instant(playing: Sequence[TimedClip], goals_at: GoalsAt, seconds: float) -> PackedTracks:
    """Only what one instant of the take needs of some clips."""
    tracks = [play(t.clip, t.tool, t.subject, seconds - t.start) for t in playing]
    return Acting(playing, tracks, goals_at).covering(seconds, seconds)


def _packed(placed: Sequence[PlacedTrack]) -> PackedTracks:
    times, shapes = np.empty((len(placed), 3)), np.empty((len(placed), 4), np.int64)
    columns = np.empty(sum(len(each.track.columns) for each in placed), np.int64)
    values = np.empty(sum(each.track.values.size for each in placed), np.float32)
    filled = named = 0
    for row, (track, start, step, weight, hold) in enumerate(placed):
        (samples, width), start = track.values.shape, start + track.skipped * step
        times[row] = start, 1 / step, math.inf if hold else start + samples * step
        shapes[row] = filled, samples, named, width
        columns[named : named + width] = track.columns
        own = values[filled : filled + samples * width]
        np.multiply(track.values.ravel(), np.float32(weight), out=own)
        filled, named = filled + samples * width, named + width
    return PackedTracks(times, shapes, columns, values)


def doubts(
    playing: Sequence[TimedClip], tracks: Sequence[Track], gaits: Sequence[GaitSpan]
) -> list[str]:
    """Notes on clips that will not do what their maker probably meant."""
    notes = []
    for timed, track in zip(playing, tracks, strict=True):
        clip = f"The clip at {timed.start:.1f} s in {timed.layer.name!r}"
        weight, end = timed.layer.weight, timed.start + timed.clip.duration
        resting: tuple[str, ...] = _STILLING.get(timed.tool.name, ())
        if timed.tool.name in _STILLING or timed.layer.leg is not None:
            resting += tuple(span.name for span in during(gaits, timed.start, end) if span.is_clip)
        if timed.start >= gaits[-1].end:
            notes.append(f"{clip} does not play: the take ends at {gaits[-1].end:.1f} s.")
        elif weight * track.peak < 1e-9 and not is_still(timed.clip.recording):
            notes.append(f"{clip} does nothing: it makes no move that {timed.tool.name} uses.")
        elif name := mostly(gaits, timed.start, end, resting):
            held = "the trunk is held still" if timed.layer.leg is None else "the legs are in use"
            notes.append(f"{clip} does little or nothing: {held} in the {name}.")
        elif _rears_on_the_move(timed, track, gaits):
            notes.append(f"{clip} lifts the chest on the move. Only a standing animal rears.")
    return notes


def _rears_on_the_move(timed: TimedClip, track: Track, gaits: Sequence[GaitSpan]) -> bool:
    if timed.clip.hold or COLUMN.rear not in track.columns.tolist():
        return False
    rear = timed.layer.weight * track.values[:, track.columns == COLUMN.rear]
    up = timed.start + np.flatnonzero(rear > _REARING) * timed.step
    return bool(len(up)) and all(span.is_moving for span in during(gaits, *up[[0, -1]]))
