"""A camera that follows the animal. It knows the whole plan, so it moves early and gently."""

import bisect
import math
from collections.abc import Iterator

import numpy as np
from scipy import ndimage

from purrform.geometry.arrays import Floats
from purrform.render.camera import Camera
from purrform.render.framing import Outline, clear_height, landmarks, spread_to_fit
from purrform.rig.skeleton import Motion
from purrform.take.plan import Plan

RATE = 40  # samples a second
CHUNK = 200  # samples posed at once
DISTANCE = 2.1  # from the animal, in plan, in lengths of its outline
SLOPE = math.tan(math.radians(11))  # of the view, where nothing is in the way
FILL = 0.89  # of the picture's width or height, at most

BEARINGS = np.radians(np.arange(0, 360, 3))  # of the camera from the animal, as headings are
CHOICE_STEP = 10  # samples between choices of bearing
MOST_MOVE = 3  # bearings a choice, which makes 36 degrees a second
MOVE_COST = 0.035  # times the square of that; in the units of the table below
# How poor the view is from so many degrees off the nose: best where face and legs both show.
VIEW_COST = ((0, 20, 40, 54, 72, 95, 130, 180), (0.8, 0.45, 0.08, 0.0, 0.05, 0.22, 0.75, 1.3))


class FollowCamera:
    """Views of a plan for pictures whose width over height is `aspect`.

    Each stretch between cuts is one shot, worked out whole when it is first asked for, so a view
    does not depend on the frame rate or on which other frames are drawn.
    """

    def __init__(self, plan: Plan, aspect: float) -> None:
        self._plan, self._aspect, self._outline = plan, aspect, Outline(plan.rig)
        self._starts = sorted({0.0, *(cut for cut in plan.cuts if 0 < cut < plan.duration)})
        self._shots: dict[int, tuple[Floats, Floats]] = {}

    def at(self, time: float) -> Camera:
        """The view at a time in seconds. The moment of a cut belongs to the shot after it."""
        index = max(bisect.bisect_right(self._starts, time) - 1, 0)
        if index not in self._shots:
            start, end = [*self._starts, self._plan.duration][index : index + 2]
            count = max(math.ceil((end - start) * RATE), 1)
            samples = start + (np.arange(count) + 0.5) * (end - start) / count
            self._shots[index] = samples, self._shoot(samples)
        times, rows = self._shots[index]
        view = np.array([np.interp(time, times, row) for row in rows])
        return Camera(view[:3], view[3:6], fov=2 * math.atan(view[6]))

    def _shoot(self, times: Floats) -> Floats:
        """Rows of eye (3), target (3) and the tangent of half the angle of view, over time."""
        plan, unit = self._plan, self._plan.rig.hip_height
        track, headings = plan.track(times)
        middles, marks = np.empty((len(times), 3)), np.empty((len(times), 7, 3))
        for part, motion in self._poses(times):
            points = self._outline.points(motion)
            middles[part] = (points.min(axis=1) + points.max(axis=1)) / 2
            marks[part] = landmarks(plan.rig, plan.stage, motion)

        # Travel is followed closely, but whatever swings with the gait only on average.
        tempo = math.sqrt(unit / 0.25)  # larger animals do everything more slowly
        targets = _smooth(track, 0.12 * tempo) + _smooth(middles - track, 0.6 * tempo)
        targets[:, 1] = _smooth(middles[:, 1], 0.35 * tempo)

        distance = DISTANCE * self._outline.length
        bearings = self._bearings(headings, targets, marks, distance)
        eyes = targets + distance * _offsets(bearings)
        lift = clear_height(plan.stage, marks, eyes[:, ::2], unit) - eyes[:, 1]
        eyes[:, 1] += _envelope(np.maximum(lift, 0.0), 1.0)

        spreads = np.concatenate(
            [
                spread_to_fit(self._outline.points(motion), eyes[part], targets[part], self._aspect)
                for part, motion in self._poses(times)
            ]
        )
        return np.vstack([eyes.T, targets.T, _envelope(spreads / FILL, 1.5 * tempo)])

    def _poses(self, times: Floats) -> Iterator[tuple[slice, Motion]]:
        for first in range(0, len(times), CHUNK):
            part = slice(first, first + CHUNK)
            yield part, self._plan.pose(times[part])

    def _bearings(
        self, headings: Floats, targets: Floats, marks: Floats, distance: float
    ) -> Floats:
        """Trade a good view against turning. Either flank will do, so a hairpin needs no swing."""
        samples = np.arange(len(headings))
        chosen = samples[::CHOICE_STEP]
        turned = np.degrees(BEARINGS - headings[chosen, None] + np.pi) % 360 - 180
        # Other things being equal, the animal crosses the picture from left to right.
        costs = np.interp(abs(turned), *VIEW_COST) + 0.01 * (turned > 0)
        for first in range(0, len(chosen), CHUNK):
            some = chosen[first : first + CHUNK]
            eyes = targets[some, None] + distance * _offsets(BEARINGS)
            heights = clear_height(
                self._plan.stage, marks[some, None], eyes[..., ::2], self._plan.rig.hip_height
            )
            costs[first : first + CHUNK] += 5 * np.maximum(heights - eyes[..., 1], 0) / distance
        return _smooth(np.interp(samples, chosen, _cheapest_route(costs)), 0.6)


def _offsets(bearings: Floats) -> Floats:
    return np.stack([np.sin(bearings), np.full_like(bearings, SLOPE), np.cos(bearings)], axis=-1)


def _cheapest_route(costs: Floats) -> Floats:
    """Unwrapped bearings through costs (choices, bearings), by dynamic programming."""
    moves = np.arange(-MOST_MOVE, MOST_MOVE + 1)
    sources = (np.arange(len(BEARINGS))[:, None] - moves) % len(BEARINGS)
    totals, best = costs[0], np.zeros(costs.shape, np.int8)
    for step in range(1, len(costs)):
        options = totals[sources] + MOVE_COST * moves**2
        best[step] = moves[options.argmin(axis=1)]
        totals = options.min(axis=1) + costs[step]
    route = [int(totals.argmin())]
    for step in range(len(costs) - 1, 0, -1):
        route.append(route[-1] - int(best[step, route[-1] % len(BEARINGS)]))
    return np.asarray(np.array(route[::-1]) * BEARINGS[1])


def _smooth(values: Floats, seconds: float) -> Floats:
    return ndimage.gaussian_filter1d(values.astype(float), seconds * RATE, axis=0, mode="nearest")


def _envelope(values: Floats, seconds: float) -> Floats:
    """A smooth curve that is nowhere below the values: peaks are held as wide as the blur."""
    width = 2 * math.ceil(seconds * RATE) + 1
    window = np.hanning(width)
    held = ndimage.maximum_filter1d(values, width, mode="nearest")
    return np.asarray(ndimage.convolve1d(held, window / window.sum(), mode="nearest"))
