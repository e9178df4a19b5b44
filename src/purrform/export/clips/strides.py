"""Steady strides along a straight path."""

from collections.abc import Iterable

import numpy as np

from purrform.export.clips import columns as c
from purrform.export.clips.reels import Reel, reel_of, travel_of
from purrform.export.clips.seams import looped
from purrform.geometry.arrays import Floats
from purrform.locomotion.sizing.build import measure
from purrform.locomotion.solver import goals as g
from purrform.locomotion.style import ForcedGait, Style
from purrform.rig.model import Rig
from purrform.take.document import Take
from purrform.take.paths import Jump
from purrform.take.travel import Travel
from purrform.wand.recording import Recording

_LENGTH, _STEADY = 80.0, (24.0, 60.0)  # beats of the path, and those clear of its start and end
_WHIMS = np.r_[g.NECK, g.HEAD, g.HEAD + 2, g.EYES, g.TAIL_SIDE : g.TAIL_SIDE + g.TAIL_POINTS]
_EARS = slice(g.EARS, g.EARS + 4)


def travelling(
    rig: Rig, gait: str, style: Style, points: Floats, beats: float, jumps: Iterable[Jump] = ()
) -> Travel:
    """One gait along evenly timed points (x, z), in hip heights."""
    build = measure(rig)
    times = np.linspace(0, beats * build.beat, len(points))
    path = Recording(times, np.insert(points * build.size, 1, 0.0, axis=1))
    forced = [ForcedGait(gait, 0, times[-1])]
    take = Take(rig).with_path(path, jumps=jumps, find_jumps=False, style=style, gaits=forced)
    return travel_of(take)


def straight(distance: float) -> Floats:
    return np.linspace((0.0, 0.0), (0.0, distance), 401)


def steady_stride(rig: Rig, gait: str, speed: float, style: Style) -> Reel:
    """One stride that loops, from the left hind paw's landing. `speed` is in hip heights a beat.

    It is the mean of many, which leaves out all that does not repeat.
    """
    reel = reel_of(travelling(rig, gait, style, straight(speed * _LENGTH), _LENGTH))
    starts = reel.strides[(reel.strides > _STEADY[0]) & (reel.strides < _STEADY[1])]
    lengths, places = np.diff(starts), reel.rows(starts[:-1])[:, None, c.ROOT]
    period = float(lengths.mean())

    def each(times: Floats) -> Floats:
        when = starts[:-1, None] + np.outer(lengths, times / period)
        return c.moved(reel.rows(when.ravel()).reshape(*when.shape, -1), places, np.zeros(4))

    sample = each(np.linspace(0, period, 48, endpoint=False))
    askew, ears = sample[..., _WHIMS].mean(axis=(0, 1)), sample[..., _EARS].min(axis=(0, 1))

    def rows(times: Floats) -> Floats:
        mean: Floats = each(times).mean(axis=0)
        mean[:, _WHIMS] -= askew
        mean[:, g.BLINK], mean[:, _EARS] = 0.0, ears
        return mean

    middle = len(lengths) // 2
    swings = tuple((leg - starts[middle]) * period / lengths[middle] for leg in reel.swings)
    return looped(Reel(rows, 0.0, period, swings))
