"""The gaits, the choice between them, and the rhythm of their blend."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import ndimage

from purrform.geometry.arrays import Bools, Floats, Ints
from purrform.geometry.curves import lengths
from purrform.geometry.filters import ease, greater, runs, smooth, spread
from purrform.locomotion.chunks import BEAT, beats, in_chunks
from purrform.locomotion.manner import STRIDE
from purrform.locomotion.routing.route import Route

Pair = tuple[float, float]  # hind, front


@dataclass(frozen=True)
class Gait:
    """One way of moving. Lengths are hip heights, angles radians."""

    name: str
    phases: tuple[float, float, float, float]  # when LH, LF, RH and RF are mid-stance, in strides
    speeds: tuple[float, ...]
    periods: tuple[float, ...]  # beats a stride, at those speeds
    duties: tuple[float, ...]  # share of a stride that a paw is down, at those speeds
    track: Pair  # distance of the prints from the centre line
    lead: Pair  # how far ahead of their standing place the paws are at mid-stance
    crouch: Pair
    rock: Pair  # how far a girdle sinks, once a stride, while its paws are down
    bounce: Pair  # the same, once a step; negative where it vaults over the leg instead
    roll: Pair
    yaw: Pair
    flex: float  # how much the spine follows the paws
    curl: Pair  # fold of hock and wrist in the swing
    lifts: tuple[tuple[float, ...], tuple[float, ...]]  # paw heights, evenly through the swing
    follow_through: Pair  # how far a paw carries on behind after leaving the ground
    reach: Pair  # how far it goes beyond its next print before landing


WALK = Gait(
    "walk",
    phases=(0.18, 0.42, 0.68, 0.92),
    speeds=(0.04, 0.13, 0.27, 0.40, 0.55, 0.75),
    periods=(9.0, 6.8, 5.2, 4.4, 3.7, 3.05),
    duties=(0.76, 0.70, 0.65, 0.62, 0.59, 0.55),
    track=(0.085, 0.075),
    lead=(-0.08, -0.07),
    crouch=(0.02, 0.045),
    rock=(0.0, 0.0),
    bounce=(-0.022, -0.018),
    roll=(0.10, 0.08),
    yaw=(0.17, 0.12),
    flex=0.0,
    curl=(0.22, 1.55),
    lifts=((0.085, 0.115, 0.10, 0.075, 0.05), (0.11, 0.165, 0.16, 0.125, 0.075)),
    follow_through=(0.08, 0.08),
    reach=(0.08, 0.10),
)
TROT = Gait(
    "trot",
    phases=(0.0, 0.49, 0.5, 0.99),
    speeds=(0.3, 0.6, 1.0, 1.6, 2.4),
    periods=(3.3, 2.95, 2.55, 2.1, 1.75),
    duties=(0.54, 0.49, 0.43, 0.36, 0.29),
    track=(0.135, 0.07),
    lead=(-0.09, -0.08),
    crouch=(0.035, 0.055),
    rock=(0.0, 0.0),
    bounce=(0.036, 0.032),
    roll=(0.05, 0.035),
    yaw=(0.08, 0.06),
    flex=0.0,
    curl=(0.25, 1.7),
    lifts=((0.12, 0.18, 0.17, 0.135, 0.085), (0.17, 0.26, 0.27, 0.225, 0.14)),
    follow_through=(0.12, 0.10),
    reach=(0.10, 0.15),
)
GALLOP = Gait(
    "gallop",
    phases=(0.2, 0.83, 0.31, 0.68),  # rotary: LH, RH, RF, LF
    speeds=(0.8, 1.4, 2.65, 3.6, 4.7),
    periods=(2.5, 2.25, 2.05, 1.95, 1.85),
    duties=(0.44, 0.35, 0.215, 0.165, 0.13),
    track=(0.19, 0.065),
    lead=(0.0, -0.09),
    crouch=(0.02, 0.06),
    rock=(0.105, 0.085),
    bounce=(0.018, 0.018),
    roll=(0.03, 0.03),
    yaw=(0.05, 0.04),
    flex=1.0,
    curl=(0.0, 1.8),
    lifts=((0.32, 0.47, 0.42, 0.30, 0.20), (0.24, 0.33, 0.38, 0.44, 0.36)),
    follow_through=(0.62, 0.25),
    reach=(0.28, 0.55),
)
GAITS = (WALK, TROT, GALLOP)

# A label is a row of this table. The last is the gallop's mirror image, for turning right.
_PHASES = np.array([*(gait.phases for gait in GAITS), np.roll(GALLOP.phases, 2)])
_PHASES[3] += [-0.5, -0.5, 0.5, 0.5]  # the same strides, numbered to lie nearest the trot's
TO_TROT, TO_GALLOP = (0.60, 0.71), (1.35, 1.55)  # change down and change up at these speeds
_STRIDE_RANGE = (0.27, 0.2, 0.12)  # how much a style may lengthen or shorten each gait's stride
_SIDESTEP = 0.85  # the longest stride sideways


@dataclass(frozen=True, eq=False)
class Blend:
    """How much of each gait there is at some instants."""

    shares: Floats  # (instants, labels)

    @property
    def weights(self) -> Floats:
        """(instants, gaits)"""
        return np.column_stack([self.shares[:, :2], self.shares[:, 2] + self.shares[:, 3]])

    def of(self, field: str) -> Floats:
        """A field of `Gait`, blended: one row an instant."""
        values = np.array([getattr(gait, field) for gait in (*GAITS, GALLOP)])
        mixed: Floats = self.shares @ values
        return mixed


def choose(route: Route) -> Ints:
    """Label each tick, chunk by chunk. The state handed on is the last label."""
    labels, last = np.zeros(len(route.speed), np.intp), 0
    for start, stop in pairwise(route.seams.tolist()):
        low = max(0, start - 4 * BEAT)
        # The median passes over a burst too short to change gait for.
        speed = ndimage.median_filter(route.speed[low : stop + 4 * BEAT], 5 * BEAT, mode="nearest")
        speed = speed[start - low : stop - low]
        own = labels[start:stop]
        forced = route.forced[start:stop]
        own += np.where(forced < 0, _hysteresis(speed, TO_TROT, last >= 1), forced >= 1)
        gallop = np.where(forced < 0, _hysteresis(speed, TO_GALLOP, last >= 2), forced >= 2)
        for first, end in runs(gallop).tolist():
            turn = route.heading[start + first : start + first + 12 * BEAT][[0, -1]]
            # The foreleg on the inside of the coming turn lands last.
            own[first:end] = last if first == 0 and last >= 2 else 2 + (turn[1] < turn[0] - 0.05)
        last = int(own[-1])
    return labels


def _hysteresis(speed: Floats, band: tuple[float, float], above: bool) -> Bools:
    decided = np.where((speed < band[0]) | (speed > band[1]), np.arange(len(speed)), -1)
    latest = np.maximum.accumulate(decided)
    return np.where(latest < 0, above, speed[latest] > band[1])


def blend(route: Route, labels: Ints) -> Floats:
    """Shares of each label at each tick: a change takes about two strides."""
    each = np.eye(len(_PHASES))
    return in_chunks(lambda w: smooth(each[labels[w]], 1.7 * BEAT), route.seams, 7 * BEAT)


def rhythm(route: Route, shares: Floats, window: slice) -> tuple[Floats, Floats, Floats]:
    """Strides a beat, duty factor and each leg's place in the stride, for a window of ticks."""
    velocities = route.girdle_velocities[window]
    # Legs get ready for a speed before the body has it, and settle briskly after it has gone.
    speed = spread(greater(lengths(velocities)), 1.2 * BEAT)
    times, brisk = beats(window), np.zeros(len(speed))
    ends = route.stands.ravel()
    for end in ends[(ends > times[0] - 8) & (ends < times[-1] + 8)]:
        brisk = np.maximum(brisk, ease(np.abs(times - end), 8.0, 4.0))
    speed = smooth(np.maximum(speed, 0.33 * brisk), 0.5 * BEAT)
    weights, stride = Blend(shares[window]).weights.T, route.style[window, STRIDE]
    rate, duty = np.zeros((2, len(speed)))
    for gait, weight, most in zip(GAITS, weights, _STRIDE_RANGE, strict=True):
        rate += weight * (1 / np.interp(speed, gait.speeds, gait.periods) / (1 + stride * most))
        duty += weight * np.interp(speed, gait.speeds, gait.duties)
    sideways = smooth(spread(greater(np.abs(velocities[:, :, 0])), 0.8 * BEAT), 0.5 * BEAT)
    return np.maximum(rate, sideways / _SIDESTEP), duty, shares[window] @ _PHASES
