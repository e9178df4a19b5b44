"""The part of a growing curve that is worth planning: a little of its past, and a guess at more."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.curves import ahead, arc_length, lengths, resample
from purrform.locomotion.routing.leaps import Wish
from purrform.locomotion.sizing.build import Build
from purrform.species.schema import TOP_SPEED
from purrform.wand.gestures import find_hops
from purrform.wand.recording import Recording

_STEP = 0.125  # beats between the points that are planned from
_BEHIND, _AHEAD = 12.0, 16.0  # beats that are planned on either side of the one on show
_CRUMB, _CRUMBS = 0.25, 24  # the way before that is kept as so many points, this far apart
_STROLL, _HURRY = 0.5, 1.2  # speeds: along those points at least, and over to a distant start
_FAR = 1.5  # a curve that starts further than this from the animal does not start under it
_LONGEST = 300.0  # of a curve; only a wand that has leapt across the stage gets there
_LATE = 0.3  # seconds without a sample, after which the wand is taken to have stopped
_SLOWEST = 0.1
# Beats for which a wand is expected to go on speeding up, braking and turning.
_SPEEDING, _BRAKING, _TURNING = 1.5, 3.0, 1.2
_MOST_GAIN, _MOST_TURN = 0.4, 0.6  # g, and radians a beat
_FELT = 9.0  # beats after its top for which a jump still shapes the steps
_NOTICE = (3.2, 4.5)  # beats to get to the top of a jump: at the least, and with ease
_GESTURE = 7.0  # seconds of heights in which a W is looked for


@dataclass(frozen=True, eq=False)
class Curve:
    times: Floats
    points: Floats  # (samples, 2), x and z
    wishes: tuple[Wish, ...]


class Trail:
    """A curve that takes up an animal standing at `place`. Its work is bounded, however it grows.

    `gauge` is the beats over which the wand's speed and turning are judged.
    """

    def __init__(
        self, build: Build, place: Floats, heading: float, first: Floats, gauge: float
    ) -> None:
        self._build, self._gauge, self._place = build, gauge, place
        # A curve has no heading but its travel, so the animal is given a way that it came by.
        came = np.arange(-_CRUMBS, 0)[:, None] * _CRUMB * ahead(np.array(heading))
        self._crumbs = deque(place + came, _CRUMBS)
        self.start = -float(lengths(first - place)) / _HURRY - 1e-6  # when it leaves that place
        self._crumbled = self.start
        self._wishes: list[Wish] = []
        self._last_hop = -math.inf

    @staticmethod
    def is_far(place: Floats, first: Floats) -> bool:
        return bool(lengths(first - place) > _FAR)

    def wish(self, time: float, rise: float, shown: float) -> None:
        """Ask for a jump. One that is too late to be made in its place is made at once."""
        self._wishes.append(Wish(max(time, shown + _NOTICE[0]), rise))

    def watch_heights(self, wand: Recording, shown: float) -> None:
        """Ask for a jump at each W that has been finished since the last look."""
        recent = slice(int(wand.times.searchsorted(wand.times[-1] - _GESTURE)), None)
        for hop in find_hops(wand.times[recent], wand.positions[recent, 1]):
            if hop.time > self._last_hop + 0.5:
                self._last_hop = hop.time
                time = max(hop.time / self._build.beat, shown + _NOTICE[1])
                self.wish(time, hop.height / self._build.size, shown)

    def around(self, wand: Recording, hand: float, shown: float) -> Curve:
        """The curve about the beat on show, when the wand's own clock is at the beat `hand`."""
        beat = self._build.beat
        self._wishes = [wish for wish in self._wishes if wish.time > shown - _FELT]
        newest = float(wand.times[-1]) / beat
        is_late = hand - newest > _LATE / beat
        known = shown + _AHEAD if is_late else min(newest, shown + _AHEAD)
        first = math.floor((shown - _BEHIND) / _STEP) * _STEP
        times = np.append(np.arange(first, known - _STEP / 2, _STEP), known)
        points = self._at(wand, times)
        self._crumble(wand, first)

        before = np.vstack([*self._crumbs, points[:1]])
        speed = max(float(lengths(points[8] - points[0])) / (8 * _STEP), _STROLL)
        way = arc_length(before)
        earlier = first + (way[:-1] - way[-1]) / speed - 1e-6 * np.arange(len(way) - 1, 0, -1)
        later = np.arange(_STEP, shown + _AHEAD - known, _STEP)
        is_jumping = any(wish.time > known for wish in self._wishes)
        guess = self._guess(wand, known, later, straight=is_jumping)
        points = np.vstack([before[:-1], points, guess])
        way = arc_length(points)
        return Curve(
            np.concatenate([earlier, times, known + later]),
            points if way[-1] < _LONGEST else resample(way.clip(0, _LONGEST), way, points),
            tuple(self._wishes),
        )

    def _at(self, wand: Recording, beats: Floats) -> Floats:
        """Where the curve is at some rising times."""
        build = self._build
        low, high = wand.times.searchsorted(beats[[0, -1]] * build.beat)
        seen = slice(max(low - 1, 0), high + 1)
        times = np.concatenate([[self.start], wand.times[seen] / build.beat])
        points = np.vstack([self._place, wand.positions[seen, ::2] / build.size])
        return resample(beats, times, points)

    def _crumble(self, wand: Recording, until: float) -> None:
        """Keep the shape of what has passed, but not its timing. A long stand leaves nothing."""
        if until > self._crumbled:
            for point in self._at(wand, np.arange(self._crumbled, until, _STEP)):
                if math.dist(point, self._crumbs[-1]) >= _CRUMB:
                    self._crumbs.append(point)
            self._crumbled = until

    def _guess(self, wand: Recording, known: float, later: Floats, straight: bool) -> Floats:
        """Where the wand will be, some beats after the last that is known."""
        gauge = self._gauge
        last = self._at(wand, known - gauge * np.array([2.0, 1.0, 0.0]))
        steps = np.diff(last, axis=0) / gauge
        (before, speed), (was, heading) = lengths(steps), np.arctan2(*steps.T)
        gain = np.clip((speed - before) / gauge, -_MOST_GAIN, _MOST_GAIN)
        turn = 0.0 if straight or before < _SLOWEST else math.remainder(heading - was, math.tau)
        turn = min(max(turn / gauge, -_MOST_TURN), _MOST_TURN)

        def grown(lasting: float) -> Floats:
            return np.asarray(lasting * (1 - np.exp(-(later + gauge / 2) / lasting)))

        speeds = np.clip(speed + gain * grown(_SPEEDING if gain > 0 else _BRAKING), 0, TOP_SPEED)
        if not len(later) or speeds[-1] < _SLOWEST:
            speeds *= speeds > _SLOWEST  # it is stopping, or only trembling
        moves = speeds[:, None] * ahead(heading + turn * grown(_TURNING)) * _STEP
        return np.asarray(last[-1] + moves.cumsum(axis=0))
