"""Gait selection by speed, with hysteresis; the blend between gaits; and the blend's cadence."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import ndimage

from purrform.body.clip_fitting import ClipGait
from purrform.body.model import BodyModel
from purrform.geometry.arrays import Bools, Floats, Ints
from purrform.geometry.filters import ease, runs, spread
from purrform.locomotion.chunks import TICKS_PER_UNIT, blur, in_chunks, tick_times
from purrform.locomotion.trajectory.root import Route, batched
from purrform.species.schema import MOODS, Gait, Pair, Species

GALLOP = MOODS.index("gallop")  # its share in a gait's `mood`
_LEAST_TURN = 0.05  # radians to the right that bring on the right lead
_BRISK = 0.33  # beside a stand, legs step at least as they would at this speed
# The rest are time units.
_TURNING = 12  # how far ahead a turn decides the leading leg
_BURST, _SEEN = 5, 4  # the width of the median filter on speed, and a margin that covers it
_RHYTHM_BLUR, _BLEND_BLUR, _BLEND_MARGIN = 0.5, 1.7, 7  # a change of gait takes about two strides
_ANTICIPATION, _SIDLE_ANTICIPATION = 1.2, 0.8  # legs keep the cadence of the top speed this near
_BRISK_WITHIN = (8.0, 4.0)  # of arriving or leaving: where brisk steps start, and are in full


@dataclass(frozen=True, eq=False)
class Blend:
    """How much there is of each gait that a course uses, at some instants."""

    gaits: tuple[Gait, ...]
    shares: Floats  # (instants, gaits)

    def __getitem__(self, instants: slice) -> "Blend":
        return Blend(self.gaits, self.shares[instants])

    @property
    def clips(self) -> dict[int, ClipGait]:
        """The gaits that come from clips, by their columns."""
        return {n: gait for n, gait in enumerate(self.gaits) if isinstance(gait, ClipGait)}

    def of(self, field: str) -> Floats:
        """A field of `Gait`, blended: one row an instant."""
        # Its columns come out contiguous, which NumPy broadcasts over several times faster.
        values: Floats = np.array([getattr(gait, field) for gait in self.gaits])
        return (values.T @ self.shares.T).T


def select_gaits(route: Route, species: Species) -> Ints:
    """Label each tick with a gait's index in the species, plus their count if it is mirrored."""
    names, has_lead = list(species.gaits), leading_gaits(species)
    ladder, count = {names.index(gait.name): gait for gait in species.ladder}, len(names)
    # The median passes over a burst too short to change gait for.
    speeds = ndimage.median_filter(route.speed, _BURST * TICKS_PER_UNIT, mode="nearest")
    labels, last = np.zeros(len(route.speed), np.intp), next(iter(ladder))
    seen = round(TICKS_PER_UNIT * (_SEEN + max(gait.sustain for gait in ladder.values())))
    for start, stop in pairwise(route.seams.tolist()):
        low = max(0, start - seen)
        speed = speeds[low : stop + seen]
        own, forced = labels[start:stop], route.forced[start:stop]
        own[:] = _by_speed(ladder, speed, slice(start - low, stop - low), last % count)
        np.copyto(own, forced, where=forced >= 0)
        for first, end in runs(has_lead[own]).tolist():
            turn = route.heading[start + first :][: _TURNING * TICKS_PER_UNIT][[0, -1]]
            # The foreleg on the inside of the coming turn lands last.
            kept = first == 0 and has_lead[last]
            right = last >= count if kept else turn[1] < turn[0] - _LEAST_TURN
            own[first:end] += count * right
        last = int(own[-1])
    return labels


def leading_gaits(species: Species) -> Bools:
    """For each label, whether its gait has a leading leg."""
    return np.tile([gait.has_lead for gait in species.gaits.values()], 2)


def _by_speed(ladder: dict[int, Gait], speed: Floats, own: slice, last: int) -> Ints:
    """`ladder` holds the gaits that are chosen by speed, slowest first, under their labels."""
    labels, bands = list(ladder), [gait.band or (0.0, 0.0) for gait in ladder.values()]
    chosen = np.full(own.stop - own.start, labels[0])
    for rung, (label, gait) in list(enumerate(ladder.items()))[1:]:
        held, is_on = speed, last in labels[rung:]
        if gait.sustain:  # only a speed that is kept up counts, and not one on the way to the next
            ceiling = bands[rung + 1][1] if rung + 1 < len(bands) else np.inf
            ticks = max(round(gait.sustain * TICKS_PER_UNIT), 1)
            held = ndimage.grey_opening(speed * (speed <= ceiling), (ticks,), mode="nearest")
            is_on = last == label
        chosen[_hysteresis(held[own], bands[rung], is_on)] = label
    return chosen


def _hysteresis(speed: Floats, band: Pair, above: bool) -> Bools:
    """Whether the speed last left a band upwards. It starts `above`, or else below."""
    found = np.zeros(len(speed), bool)
    for first, stop in runs(speed >= band[0]).tolist():
        is_over = speed[first:stop] > band[1]
        if above and not first:
            found[:stop] = True
        elif is_over.any():
            found[first + is_over.argmax() : stop] = True
    return found


def blend(body: BodyModel, route: Route, labels: Ints) -> Blend:
    """Cross-fade the labels into shares of each gait at each tick."""
    every = (*body.gaits, *map(Gait.mirrored, body.gaits))
    used = np.flatnonzero(np.bincount(labels))
    margin = _BLEND_MARGIN * TICKS_PER_UNIT
    shares = in_chunks(
        lambda w: blur((used[:, None] == labels[w]).T, _BLEND_BLUR), batched(route.seams), margin
    )
    return Blend(tuple(every[label] for label in used), shares)


def rhythm(route: Route, blend: Blend, window: slice) -> tuple[Floats, Floats]:
    """The cadence, in strides a time unit, and the duty factor at each tick of a window."""
    sidling, onwards = np.abs(route.girdle_velocities[window].T, order="C")
    # Legs get ready for a speed before the body has it, and settle briskly after it has gone.
    speed = np.sqrt(np.maximum(*(sidling * sidling + onwards * onwards)))
    speed, times = spread(speed, _ANTICIPATION * TICKS_PER_UNIT), tick_times(window)
    ends, within = route.stands.ravel(), _BRISK_WITHIN[0]
    for end in ends[(ends > times[0] - within) & (ends < times[-1] + within)]:
        near = slice(*times.searchsorted((end - within, end + within)))
        brisk = _BRISK * ease(np.abs(times[near] - end), *_BRISK_WITHIN)
        np.maximum(speed[near], brisk, out=speed[near])
    speed, now, stride = blur(speed, _RHYTHM_BLUR), blend[window], route.style[window].stride
    rate, duty = np.zeros((2, len(speed)))
    for gait, weight in zip(now.gaits, now.shares.T, strict=True):
        if len(used := (weight > 0).nonzero()[0]):
            own = slice(used[0], used[-1] + 1)
            period = np.interp(speed[own], gait.speeds, gait.periods)
            rate[own] += weight[own] / (period * (1 + stride[own] * gait.stride_range))
            duty[own] += weight[own] * np.interp(speed[own], gait.speeds, gait.duties)
    if sidling.max() > rate.min() * min(gait.sidestep for gait in now.gaits):
        sideways = spread(np.maximum(*sidling), _SIDLE_ANTICIPATION * TICKS_PER_UNIT)
        rate = np.maximum(rate, blur(sideways, _RHYTHM_BLUR) / now.of("sidestep"))
    return rate, duty
