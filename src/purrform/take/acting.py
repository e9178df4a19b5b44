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
from purrform.locomotion.solver.sampling import Mix
from purrform.rig.model import Rig
from purrform.take.timeline import Timeline


@dataclass(frozen=True, eq=False)
class Turn:
    """A clip, ready to be played."""

    clip: Clip
    tool: Tool
    subject: Subject
    weight: float
    start: float  # seconds into the take

    @property
    def end(self) -> float:
        return (
            self.start
            + self.clip.duration
            + settling(self.clip, self.tool) * self.subject.build.beat
        )


def turns(layers: Sequence[Layer], rig: Rig, timeline: Timeline) -> list[Turn]:
    """The clips of the layers that play."""
    soloing = any(layer.solo for layer in layers)
    return [
        Turn(
            clip,
            tools()[layer.tool],
            subject_of(layer, rig),
            layer.weight,
            timeline.time_of(clip.at),
        )
        for layer in layers
        if not layer.mute and layer.weight > 0 and (layer.solo or not soloing)
        for clip in layer.clips
    ]


def mix(
    playing: Sequence[Turn], goals_at: Callable[[float], Floats], near: float | None = None
) -> Mix:
    """Pack whole tracks, or with `near` only what one instant of the take needs of them."""
    times, shapes = np.empty((len(playing), 3)), np.empty((len(playing), 4), np.int64)
    columns, values = [np.empty(0, np.int64)], [np.empty(0, np.float32)]
    filled = named = 0
    for row, turn in enumerate(playing):
        into = None if near is None else near - turn.start
        track = play(turn.clip, turn.tool, turn.subject, goals_at(turn.start), into)
        step, (samples, width) = STEP * turn.subject.build.beat, track.values.shape
        start = turn.start + track.skipped * step
        times[row] = start, 1 / step, math.inf if turn.clip.hold else start + samples * step
        shapes[row] = filled, samples, named, width
        columns.append(track.columns.astype(np.int64))
        values.append(np.float32(turn.weight) * track.values.ravel())
        filled, named = filled + samples * width, named + width
    return Mix(times, shapes, np.concatenate(columns), np.concatenate(values))
