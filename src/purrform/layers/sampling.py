"""Play a clip: from raw wand samples to a tool's offsets, evenly spaced in time."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.curves import resample, spaced
from purrform.geometry.filters import SUPPORT, ease, lag, smooth
from purrform.geometry.vec_quat import eased, length, put_vector, scaled, soft_min, vector_at
from purrform.layers.clips import Clip
from purrform.layers.tool import MEMORY, Stroke, Subject, Tool
from purrform.runtime.jit import strided

STEP = 1 / 16  # time units between samples
_EASE_IN, _EASE_OUT = 1.2, 3.0  # time units
_BLOCK = 16384  # samples played at once, which bounds the memory for working
_SEAM = 0.35  # seconds over which a loop's end is blended into its next start
_LINEAR, _MOST = 0.9, 1.5  # a stroke is true to the wand up to the first, and nears the second
_TURN_GAIN, _TURN_BLUR = 2.15, 0.4  # make a quaternion's vector part nearly a rotation vector


@dataclass(frozen=True, eq=False)
class Track:
    """Some columns of `ActingOffsets`. Its first sample is `skipped` samples into the clip."""

    columns: Ints
    values: Floats  # (samples, columns)
    skipped: int

    @cached_property
    def peak(self) -> float:
        return float(max(self.values.max(), -self.values.min()))


def settling(clip: Clip, tool: Tool) -> float:
    """Time units from a clip's end until the animal has its last pose, give or take a wobble."""
    return tool.response + (0.0 if clip.hold else _EASE_OUT)


def play(clip: Clip, tool: Tool, subject: Subject, near: float | None = None) -> Track:
    """A clip's whole track; or just the part around `near` seconds into it, for a live frame.

    Only `smoothing` looks ahead, so a clip plays back just as it did while it was recorded.
    """
    time_scale = subject.body.time_scale
    duration = clip.duration / time_scale + settling(clip, tool) + MEMORY
    start, stop = 0, math.ceil(duration / STEP) + 3
    if near is not None:
        now = min(max(int(near / time_scale / STEP), 0), stop - 1)
        start, stop = max(0, now - 2), min(stop, now + 4)
    parts = [
        _part(clip, tool, subject, first, min(first + _BLOCK, stop))
        for first in range(start, stop, _BLOCK)
    ]
    columns, values = parts[0]
    return Track(columns, np.concatenate([own for _, own in parts]) if parts[1:] else values, start)


def _part(clip: Clip, tool: Tool, subject: Subject, start: int, stop: int) -> tuple[Ints, Floats]:
    """A track's columns, and some of its samples."""
    time_scale = subject.body.time_scale
    first = max(0, start - math.ceil((tool.response + MEMORY) / STEP))
    blur = clip.smoothing / time_scale / STEP
    margin = math.ceil(SUPPORT * blur) if blur > 1e-3 else 0
    times = np.arange(float(first - margin), stop + margin) * STEP
    wand = _wand(clip, (times * time_scale).clip(0.0, clip.duration))
    if margin:
        wand, times = smooth(wand, blur)[margin:-margin], times[margin:-margin]

    _soften(wand, times, clip.gain, math.inf if clip.hold else clip.duration / time_scale)
    wand = lag(wand, tool.response / STEP)

    offsets = tool.act(Stroke(wand[:, :3], wand[:, 3:], STEP), subject)
    values = np.empty((stop - start, len(offsets)), np.float32)
    for column, own in zip(values.T, offsets.values(), strict=True):
        column[:] = own[start - first :]
    return np.array(list(offsets)), values


@strided("wand")
def _soften(wand: Floats, times: Floats, gain: float, end: float) -> None:
    """Scale each move and each turn, within a limit. They ease in, and out after some `end`."""
    for sample in range(len(wand)):
        # The first two samples are 0, since the spline through them reaches that far back.
        own, time = gain, times[sample]
        if not _EASE_IN <= time <= end:
            own *= eased(time, STEP, _EASE_IN) * eased(time - end, _EASE_OUT, 0.0)
        for first in (0, 3):
            vector = vector_at(wand[sample], first)
            size = gain * length(vector)
            kept = soft_min(size, _MOST, _MOST - _LINEAR) / size if size > _LINEAR else 1.0
            put_vector(wand[sample, first:], scaled(vector, own * kept))


def _wand(clip: Clip, seconds: Floats) -> Floats:
    """The wand's move and turn, (samples, 6), at times within the clip."""
    start, end = clip.span
    played = seconds * clip.speed
    if clip.loops <= 1:
        return _offsets(clip, start + played)
    laps = np.minimum(played // (end - start), math.ceil(clip.loops) - 1)
    into = played - laps * (end - start)
    first, last = _offsets(clip, np.array([start, end]))
    seam = (laps > 0) * ease(into, min(_SEAM * clip.speed, end - start), 0.0)
    return np.asarray(_offsets(clip, start + into) + np.outer(seam, last - first))


def _offsets(clip: Clip, times: Floats) -> Floats:
    recording, is_rising = clip.recording, bool((times[1:] >= times[:-1]).all())
    ends = (times[0], times[-1]) if is_rising else (times.min(), times.max())
    low, high = recording.times.searchsorted(ends).tolist()
    seen = slice(max(low - 2, 0), high + 2)
    rows = np.zeros((6, len(recording.times[seen])))  # NumPy is quickest with the long axis last
    np.subtract(recording.positions[seen].T, recording.positions[0, :, None], out=rows[:3])
    rows[:3] /= clip.reach
    if recording.orientations is not None:
        x, y, z, w = recording.orientations[0].tolist()
        # Multiplying by the first orientation's inverse, as one product for all the samples.
        undo = [[w, z, -y, x], [-z, w, x, y], [y, -x, w, z], [-x, -y, -z, w]]
        turn = np.array(undo).T @ recording.orientations[seen].T
        # Close to a rotation vector, but it passes through 0 at a half turn, where that jumps.
        gain = _TURN_GAIN * turn[3] / np.sqrt(turn[3] ** 2 + _TURN_BLUR**2)
        np.multiply(turn[:3], gain, out=rows[3:])
    if clip.heading:
        sin, cos = math.sin(clip.heading), math.cos(clip.heading)
        heading = np.array([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]])
        rows = (heading @ rows.reshape(2, 3, -1)).reshape(6, -1)
    if is_rising:
        return spaced(rows.T, recording.times[seen], times)
    return resample(times, recording.times[seen], rows.T)
