"""Gait selection by speed, and the blend from one gait to the next."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import ndimage

from purrform.body.model import BodyModel
from purrform.geometry.arrays import Bools, Floats, Ints
from purrform.geometry.filters import ease, runs, smooth, spread
from purrform.locomotion.chunks import TICKS_PER_UNIT, in_chunks, tick_times
from purrform.locomotion.trajectory.root import Route
from purrform.species.schema import Gait, Pair, Species

_TURNING = 12 * TICKS_PER_UNIT  # ticks ahead in which a turn decides the leading leg
_LEAST_TURN = 0.05  # radians to the right that bring on the right lead
MARGIN = 7 * TICKS_PER_UNIT  # ticks over which a label bears on the blend


@dataclass(frozen=True, eq=False)
class Blend:
    """How much there is of each gait that a course uses, at some instants."""

    gaits: tuple[Gait, ...]
    shares: Floats  # (instants, gaits)

    def __getitem__(self, instants: slice) -> "Blend":
        return Blend(self.gaits, self.shares[instants])

    def of(self, field: str) -> Floats:
        """A field of `Gait`, blended: one row an instant."""
        # Its columns come out contiguous, which NumPy broadcasts over several times faster.
        mixed: Floats = (
            np.array([getattr(gait, field) for gait in self.gaits]).T @ self.shares.T
        ).T
        return mixed

    @property
    def galloping(self) -> Floats:
        return self.of("mood")[:, 2]


def select_gaits(route: Route, species: Species) -> Ints:
    """Label each tick with a gait's index in the species, plus their count if it is mirrored.

    It works chunk by chunk, and the state handed on is the last label.
    """
    names, has_lead = list(species.gaits), leading_gaits(species)
    ladder, count = {names.index(gait.name): gait for gait in species.ladder}, len(names)
    labels, last = np.zeros(len(route.speed), np.intp), next(iter(ladder))
    seen = 4 * TICKS_PER_UNIT + round(
        TICKS_PER_UNIT * max(gait.sustain for gait in ladder.values())
    )
    for start, stop in pairwise(route.seams.tolist()):
        low = max(0, start - seen)
        # The median passes over a burst too short to change gait for.
        speed = ndimage.median_filter(
            route.speed[low : stop + seen], 5 * TICKS_PER_UNIT, mode="nearest"
        )
        own, forced = labels[start:stop], route.forced[start:stop]
        own[:] = _by_speed(ladder, speed, slice(start - low, stop - low), last % count)
        np.copyto(own, forced, where=forced >= 0)
        for first, end in runs(has_lead[own]).tolist():
            turn = route.heading[start + first : start + first + _TURNING][[0, -1]]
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
    decided = np.where((speed < band[0]) | (speed > band[1]), np.arange(len(speed)), -1)
    latest = np.maximum.accumulate(decided)
    return np.where(latest < 0, above, speed[latest] > band[1])


def blend(body: BodyModel, route: Route, labels: Ints) -> Blend:
    """Shares of each gait at each tick: a change takes about two strides."""
    every = (*body.gaits, *map(Gait.mirrored, body.gaits))
    used = np.flatnonzero(np.bincount(labels))
    each, gaits = np.eye(len(every))[:, used], tuple(every[label] for label in used)
    return Blend(
        gaits,
        in_chunks(lambda w: smooth(each[labels[w]], 1.7 * TICKS_PER_UNIT), route.seams, MARGIN),
    )


def rhythm(route: Route, blend: Blend, window: slice) -> tuple[Floats, Floats, Floats]:
    """Strides a beat, duty factor and each leg's place in the stride, for a window of ticks."""
    sidling, onwards = np.abs(route.girdle_velocities[window].T, order="C")
    # Legs get ready for a speed before the body has it, and settle briskly after it has gone.
    speed = spread(
        np.sqrt(np.maximum(*(sidling * sidling + onwards * onwards))), 1.2 * TICKS_PER_UNIT
    )
    times, brisk = tick_times(window), np.zeros(len(speed))
    ends = route.stands.ravel()
    for end in ends[(ends > times[0] - 8) & (ends < times[-1] + 8)]:
        brisk = np.maximum(brisk, ease(np.abs(times - end), 8.0, 4.0))
    speed = smooth(np.maximum(speed, 0.33 * brisk), 0.5 * TICKS_PER_UNIT)
    now, stride = blend[window], route.style[window].stride
    rate, duty = np.zeros((2, len(speed)))
    for gait, weight in zip(now.gaits, now.shares.T, strict=True):
        if not weight.any():
            continue
        longer = 1 + stride * gait.stride_range
        rate += weight * (1 / np.interp(speed, gait.speeds, gait.periods) / longer)
        duty += weight * np.interp(speed, gait.speeds, gait.duties)
    sideways = smooth(spread(np.maximum(*sidling), 0.8 * TICKS_PER_UNIT), 0.5 * TICKS_PER_UNIT)
    return np.maximum(rate, sideways / now.of("sidestep")), duty, now.of("phases")
