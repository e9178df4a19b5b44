"""Gather a take's clips into the tracks that the solver adds up."""

import math
import threading
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.layers.clips import Clip, Layer, Place
from purrform.layers.sampling import STEP, Track, play, settling
from purrform.layers.tool import COLUMN, Subject, Tool
from purrform.layers.tools import TOOLS, is_dormant, subject_of
from purrform.playback.locomotion import GaitSpan
from purrform.rig.model import Rig
from purrform.solver.kernel import PackedTracks
from purrform.take.timeline import Timeline
from purrform.wand.recording import is_still

_REARING = 0.6  # the value of the `rear` channel from which a clip is taken to mean rearing
GoalsAt = Callable[[float], Floats]  # the row of goals at some seconds into the take
Tracks = dict[Hashable, Track]  # by `TimedClip.key`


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
        clip, subject = replace(self.clip, at=Place(), trim=self.clip.span), self.subject
        return clip, self.tool, subject.body, subject.leg, subject.joint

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
    """Tracks packed for the solver. Threads may share it.

    A tool's captured goals are read at its clip's place, which waits until that clip is posed.
    """

    def __init__(
        self, playing: Sequence[TimedClip], tracks: Sequence[Track], goals_at: GoalsAt
    ) -> None:
        self._packed, self._goals_at = _packed(playing, tracks), goals_at
        self._lock = threading.Lock()
        self._spans: list[list[float]] = self._packed.times[:, ::2].tolist()
        self._waiting = {
            row: timed for row, timed in enumerate(playing) if timed.tool.captured_goals
        }

    def plays(self, first: float, last: float) -> bool:
        """Whether any track plays between two times."""
        return any(start < last and first < end for start, end in self._spans)

    def covering(self, first: float, last: float) -> PackedTracks:
        """All the tracks, of which only those that play between two times may be read."""
        for row, timed in self._waiting.items():
            if self._spans[row][0] < last and first < self._spans[row][1]:
                goals = self._goals_at(timed.place)
                with self._lock:
                    if row in self._waiting:
                        self._capture(row, timed, goals)
                        # A new dictionary, since other threads may be going through the old.
                        self._waiting = {k: v for k, v in self._waiting.items() if k != row}
        return self._packed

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


def _packed(playing: Sequence[TimedClip], tracks: Sequence[Track]) -> PackedTracks:
    times, shapes = np.empty((len(playing), 3)), np.empty((len(playing), 4), np.int64)
    columns = np.empty(sum(len(track.columns) for track in tracks), np.int64)
    values = np.empty(sum(track.values.size for track in tracks), np.float32)
    filled = named = 0
    for row, (timed, track) in enumerate(zip(playing, tracks, strict=True)):
        step, (samples, width) = timed.step, track.values.shape
        start = timed.start + track.skipped * step
        times[row] = start, 1 / step, math.inf if timed.clip.hold else start + samples * step
        shapes[row] = filled, samples, named, width
        columns[named : named + width] = track.columns
        own = values[filled : filled + samples * width]
        np.multiply(track.values.ravel(), np.float32(timed.layer.weight), out=own)
        filled, named = filled + samples * width, named + width
    return PackedTracks(times, shapes, columns, values)


SILENCE = _packed([], [])


def doubts(
    playing: Sequence[TimedClip], tracks: Sequence[Track], gaits: Sequence[GaitSpan]
) -> list[str]:
    """Notes on clips that will not do what their maker probably meant."""
    notes = []
    for timed, track in zip(playing, tracks, strict=True):
        clip = f"The clip at {timed.start:.1f} s in {timed.layer.name!r}"
        weight = timed.layer.weight
        rear = weight * track.values[:, track.columns == COLUMN.rear]
        up = timed.start + np.flatnonzero(rear > _REARING) * timed.step
        if weight * track.peak < 1e-9 and not is_still(timed.clip.recording):
            notes.append(f"{clip} does nothing: it makes no move that {timed.tool.name} uses.")
        elif len(up) and not timed.clip.hold and _under_way(gaits, up[0], up[-1]):
            notes.append(f"{clip} lifts the chest on the move. Only a standing animal rears.")
    return notes


def _under_way(gaits: Sequence[GaitSpan], start: float, end: float) -> bool:
    return all(s.is_moving for s in gaits if s.end > start and s.start < end)
