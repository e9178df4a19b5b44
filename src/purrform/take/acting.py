"""Gather a take's clips into the tracks that the solver adds up."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.layers.clips import Clip, Layer
from purrform.layers.strokes import STEP, play, settling
from purrform.layers.tool import Subject, Tool
from purrform.layers.tools import subject_of, tools
from purrform.locomotion.solver import acting as a
from purrform.locomotion.solver.sampling import Mix
from purrform.locomotion.style import GAIT_NAMES
from purrform.rig.model import Rig
from purrform.take.timeline import Timeline
from purrform.take.travel import GaitSpan
from purrform.wand.recording import is_still


@dataclass(frozen=True, eq=False)
class TimedClip:
    """A clip, ready to be played."""

    layer: Layer
    clip: Clip
    tool: Tool
    subject: Subject
    start: float  # seconds into the take

    @property
    def end(self) -> float:
        return (
            self.start
            + self.clip.duration
            + settling(self.clip, self.tool) * self.subject.build.beat
        )


def timed_clips(layers: Sequence[Layer], rig: Rig, timeline: Timeline) -> list[TimedClip]:
    """The clips of the layers that play."""
    soloing = any(layer.solo for layer in layers)
    return [
        TimedClip(
            layer,
            clip,
            tools()[layer.tool],
            subject_of(layer, rig),
            timeline.time_of(clip.at),
        )
        for layer in layers
        if not layer.mute and layer.weight > 0 and (layer.solo or not soloing)
        for clip in layer.clips
    ]


def mix(
    playing: Sequence[TimedClip], goals_at: Callable[[float], Floats], near: float | None = None
) -> Mix:
    """Pack whole tracks, or with `near` only what one instant of the take needs of them."""
    times, shapes = np.empty((len(playing), 3)), np.empty((len(playing), 4), np.int64)
    columns, values = [np.empty(0, np.int64)], [np.empty(0, np.float32)]
    filled = named = 0
    for row, timed in enumerate(playing):
        into = None if near is None else near - timed.start
        track = play(timed.clip, timed.tool, timed.subject, goals_at(timed.start), into)
        step, (samples, width) = STEP * timed.subject.build.beat, track.values.shape
        start = timed.start + track.skipped * step
        times[row] = start, 1 / step, math.inf if timed.clip.hold else start + samples * step
        shapes[row] = filled, samples, named, width
        columns.append(track.columns.astype(np.int64))
        values.append(np.float32(timed.layer.weight) * track.values.ravel())
        filled, named = filled + samples * width, named + width
    return Mix(times, shapes, np.concatenate(columns), np.concatenate(values))


def doubts(playing: Sequence[TimedClip], tracks: Mix, gaits: Sequence[GaitSpan]) -> list[str]:
    """Notes on clips that will not do what their maker probably meant."""
    notes = []
    for timed, (start, rate, _), shape in zip(playing, tracks.times, tracks.shapes, strict=True):
        first, samples, named, width = shape
        values = tracks.values[first : first + samples * width].reshape(samples, width)
        clip = f"The clip at {start:.1f} s in {timed.layer.name!r}"
        rear = values[:, tracks.columns[named : named + width] == a.REAR].max(axis=1, initial=0)
        up = start + np.flatnonzero(rear > 0.6) / rate
        if np.abs(values).max() < 1e-9 and not is_still(timed.clip.recording):
            notes.append(f"{clip} does nothing: it makes no move that {timed.tool.name} uses.")
        elif len(up) and not timed.clip.hold and _under_way(gaits, up[0], up[-1]):
            notes.append(f"{clip} lifts the chest on the move. Only a standing animal rears.")
    return notes


def _under_way(gaits: Sequence[GaitSpan], start: float, end: float) -> bool:
    return all(s.name in (*GAIT_NAMES, "jump") for s in gaits if s.end > start and s.start < end)
