"""A camera that follows the animal. It knows the whole plan, so it moves early and gently."""

import bisect
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from purrform.geometry import quaternions
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import lengths
from purrform.geometry.filters import ease, runs
from purrform.playback.plan import Plan
from purrform.render.camera import Camera, Outline, clear_height, landmarks, spread_to_fit
from purrform.render.sight import climb_to_see, share_hidden
from purrform.stage import stage as sizes
from purrform.stage.stage import Stage
from purrform.stage.terrain import Terrain

_NEAR = (1.5, 1.0)  # lengths of the animal at which the bird starts to matter, and does in full
_FURTHEST = 1.3  # lengths of the animal; a larger post is cropped rather than dwarfing it
_CLEAR = 0.7  # hip heights between the post and a line of sight
_WAYS = np.vstack([np.eye(3), -np.eye(3)])

_RATE = 40  # samples a second
_CHUNK = 500  # samples posed at once
_DISTANCE = 2.1  # from the animal, in plan, in lengths of its outline
_SLOPE = math.tan(math.radians(11))  # of the view, where nothing is in the way
_FILL = 0.89  # of the picture's width or height, at most
_LYING_SLOPE = 0.24  # added to SLOPE
_CLOSEST = 0.85  # hip heights in half the picture's height, however small the animal curls up
_FORWARD = np.array([0.0, 0.0, 1.0])

_BEARINGS = np.radians(np.arange(0, 360, 3))  # of the camera from the animal, as headings are
_CHOICE_STEP = 10  # samples between choices of bearing
_MOST_MOVE = 3  # bearings a choice, which makes 36 degrees a second
_MOVE_COST = 0.035  # times the square of that; in the units of the table below
# How poor the view is from so many degrees off the nose: best where face and legs both show.
_VIEW_COST = ((0, 20, 40, 54, 72, 95, 130, 180), (0.8, 0.45, 0.08, 0.0, 0.05, 0.22, 0.75, 1.3))
# The same from off the face, which is what matters of an animal that stays in one place.
_FACE_COST = ((0, 40, 60, 90, 180), (0.0, 0.0, 0.2, 1.0, 2.5))
_STAY = (1.5, 2.5)  # seconds in one place that begin to count as staying, and that do in full
_POST_COST, _LOOMING_COST = 4.0, 1.2  # of a post that hides something, and of one in the foreground

# On a ground from a file.
_WIDER = 1.45  # times the usual view, to show what the animal is on
_SPARSE = 4  # bearings that share one line of sight
_CLIMB_COST, _WALL_COST = 2.2, 1.5  # of climbing as far as the camera is away, and of no view
_END_ON_COST = 1.0  # of looking along a steep slope
_GLIMPSE = 0.25  # seconds for which the leg of a table may pass in front
_FADE = 0.35  # seconds that a wall takes to fade
_CLIMB = 1.2  # seconds by which the camera starts to rise early
_HILL = 1.8  # the steepest slope of a hillside; anything steeper is a wall, a ledge or furniture
_HILL_STEPS = 24  # from the animal to the eye
_OVER_HILL = 0.08  # the slope by which a line of sight clears a hill


class PropPoints(NamedTuple):
    """Points on the props to keep in view. Unwanted ones are put at the animal's middle."""

    bird: Floats  # (times, 6, 3), round the bird
    perch: Floats  # (times, 1, 3)
    post: Floats  # (times, 3, 3): its foot, its top and its arm's tip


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
            count = max(math.ceil((end - start) * _RATE), 1)
            samples = start + (np.arange(count) + 0.5) * (end - start) / count
            self._shots[index] = samples, self._shoot(samples)
        times, rows = self._shots[index]
        view = np.array([np.interp(time, times, row) for row in rows])
        return Camera(view[:3], view[3:6], fov=2 * math.atan(view[6]), see_through=view[7])

    def _shoot(self, times: Floats) -> Floats:
        """Rows of eye (3), target (3), tan(half the angle of view) and see-through, over time."""
        plan, unit = self._plan, self._plan.rig.hip_height
        track, headings = plan.track(times)
        bounds, marks = np.empty((len(times), 2, 3)), np.empty((len(times), 7, 3))
        faces = np.empty((len(times), 3))
        for part, positions, turns in self._poses(times):
            points = self._outline.posed(positions, turns)
            bounds[part] = np.stack([points.min(axis=1), points.max(axis=1)], axis=1)
            marks[part] = landmarks(plan.rig, plan.stage, positions)
            faces[part] = quaternions.rotate(turns[:, plan.rig.anatomy.head], _FORWARD)

        tempo = math.sqrt(unit / 0.25)  # larger animals do everything more slowly
        stays = _stays(track, headings, unit, tempo)
        others = prop_points(plan, times, bounds.mean(axis=1), self._outline.length, stays)
        # The swinging bird may widen the view, but only its perch may move it.
        held = np.concatenate([bounds, others.perch, others.post], axis=1)
        middles = (held.min(axis=1) + held.max(axis=1)) / 2
        # Travel is followed closely, but whatever swings with the gait only on average.
        targets = _smooth(track, 0.12 * tempo) + _smooth(middles - track, 0.6 * tempo)
        targets[:, 1] = _smooth(middles[:, 1], 0.35 * tempo)

        distance = _DISTANCE * self._outline.length
        to_post = (others.post[:, 0] - bounds.mean(axis=1)) / self._outline.length
        costs = _view_costs(headings, _smooth(faces, 0.8 * tempo), stays, to_post)
        if plan.stage.ground:
            costs += _slope_costs(track, headings, tempo)
        costs += self._hiding_costs(targets, marks, others.perch[:, 0], distance)
        samples = np.arange(len(times))
        bearings = _smooth(np.interp(samples, samples[::_CHOICE_STEP], _cheapest_route(costs)), 0.6)
        eyes = targets + distance * _offsets(bearings)
        # An animal that lies down is seen better from above.
        tall = _smooth(bounds[:, 1, 1] - track[:, 1], 0.8 * tempo) / unit
        eyes[:, 1] += distance * _LYING_SLOPE * stays * ease(tall, 1.25, 0.7)
        lift = clear_height(plan.stage, marks, eyes[:, ::2], unit) - eyes[:, 1]
        eyes[:, 1] += _envelope(np.maximum(lift, 0.0), 1.0)
        see_through: Floats = np.zeros(len(times))
        if plan.stage.ground:
            eyes[:, 1] += _hill_climbs(plan.stage.terrain, _body(marks)[:, -1], eyes)
            eyes[:, 1] += _climbs(plan.stage.terrain, _body(marks), eyes)
            hidden = share_hidden(plan.stage.terrain, _body(marks), eyes) > 0.5
            see_through = _envelope(_lasting(np.asarray(hidden, float), _GLIMPSE), _FADE)

        spreads = np.empty(len(times))
        for part, positions, turns in self._poses(times):
            points = np.hstack(
                [self._outline.posed(positions, turns), others.bird[part], others.post[part]]
            )
            spreads[part] = spread_to_fit(points, eyes[part], targets[part], self._aspect)
        spreads = np.maximum(spreads / _FILL, _CLOSEST * unit / distance)
        spreads *= _WIDER if plan.stage.ground else 1.0
        return np.vstack([eyes.T, targets.T, _envelope(spreads, 1.5 * tempo), see_through])

    def _poses(self, times: Floats) -> Iterator[tuple[slice, Floats, Floats]]:
        for first in range(0, len(times), _CHUNK):
            part = slice(first, first + _CHUNK)
            yield part, *self._plan.pose(times[part]).world()

    def _hiding_costs(
        self, targets: Floats, marks: Floats, perches: Floats, distance: float
    ) -> Floats:
        """How much the stage is in the way, (choices, bearings)."""
        stage, unit = self._plan.stage, self._plan.rig.hip_height
        chosen = np.arange(0, len(targets), _CHOICE_STEP)
        costs = np.empty((len(chosen), len(_BEARINGS)))
        for first in range(0, len(chosen), _CHUNK):
            some = chosen[first : first + _CHUNK]
            eyes = targets[some, None] + distance * _offsets(_BEARINGS)
            heights = clear_height(stage, marks[some, None], eyes[..., ::2], unit)
            costs[first : first + _CHUNK] = 5 * np.maximum(heights - eyes[..., 1], 0) / distance
            if stage.ground:
                ring = eyes[:, ::_SPARSE]
                climbs = climb_to_see(stage.terrain, _body(marks)[some, None], ring) / distance
                each = np.minimum(_CLIMB_COST * climbs, _WALL_COST).repeat(_SPARSE, axis=1)
                each = ndimage.uniform_filter1d(each, 2 * _SPARSE, axis=1, mode="wrap")
                costs[first : first + _CHUNK] += each
        if stage.post:
            # So thin a thing can be passed between two choices, so every sample counts.
            close = lengths(targets - stage.post.foot(stage)) < 2 * distance
            for choice in np.unique(np.flatnonzero(close) // _CHOICE_STEP):
                part = slice(choice * _CHOICE_STEP, (choice + 1) * _CHOICE_STEP, 2)
                eyes = targets[part, None] + distance * _offsets(_BEARINGS)
                seen = np.concatenate([marks[part], perches[part, None]], axis=1)[:, None]
                costs[choice] += _POST_COST * post_in_the_way(stage, seen, eyes, unit).max(axis=0)
        return costs


def prop_points(
    plan: Plan, times: Floats, middles: Floats, length: float, stays: Floats
) -> PropPoints:
    """The bird matters near the animal, and the post too if the animal `stays`, from 0 to 1.

    `middles` and `length` are the animal's.
    """
    stage, post, middles = plan.stage, plan.stage.post, middles[:, None]
    if post is None:
        return PropPoints(*(np.repeat(middles, count, axis=1) for count in (6, 1, 3)))
    perch, foot = post.perch(stage) - middles, post.foot(stage)
    near = ease(lengths(perch) / length, *_NEAR)[..., None]
    seen, bird = near[:, 0, 0] > 0, perch.copy()
    bird[seen] = plan.bird(times[seen])[0][:, None] - middles[seen]
    bird = bird + 2.6 * sizes.BIRD_RADIUS * post.height * _WAYS
    # From a camera's height, the near edge of the base shows a little below the foot.
    rim, top = foot + post.height * np.outer([-0.07, sizes.TRUNK_HEIGHT], _WAYS[1])
    frame = np.array([rim, top, post.tip(stage)]) - middles
    frame *= np.minimum(_FURTHEST * length / np.maximum(lengths(frame), 1e-9), 1.0)[..., None]
    return PropPoints(
        *(middles + near * arms for arms in (bird, perch, stays[:, None, None] * frame))
    )


def post_in_the_way(stage: Stage, marks: Floats, eyes: Floats, unit: float) -> Floats:
    """From 0 to 1, how nearly the post comes between an eye (..., 3) and marks (..., n, 3)."""
    post = stage.post
    if post is None:
        return np.zeros(np.broadcast_shapes(marks.shape[:-2], eyes.shape[:-1]))
    runs, arms = eyes[..., None, ::2] - marks[..., ::2], (post.x, post.z) - marks[..., ::2]
    shares = (arms * runs).sum(axis=-1) / np.maximum((runs * runs).sum(axis=-1), 1e-12)
    gaps = lengths(arms - np.clip(shares, 0, 1)[..., None] * runs)
    radius = sizes.TRUNK_RADIUS * post.height
    hidden = ease(gaps, radius + _CLEAR * unit, radius) * ease(shares, 0.0, 0.05)
    return np.asarray(hidden.max(axis=-1))


def _body(marks: Floats) -> Floats:
    """Of the `landmarks`, those that a ground should not hide: the pelvis, the head and between."""
    legs = (marks[:, :4].mean(axis=1) + marks[:, -2:].mean(axis=1)) / 2
    return np.concatenate([marks[:, -2:], legs[:, None]], axis=1)


def _slope_costs(track: Floats, headings: Floats, tempo: float) -> Floats:
    """Stairs and hills are seen best from the side, (choices, bearings)."""
    steps = _smooth(np.diff(track, axis=0, prepend=track[:1]), 0.4 * tempo)
    slopes = abs(steps[:, 1]) / np.maximum(lengths(steps[:, ::2]), 1e-3)
    end_on = np.cos(_BEARINGS - headings[::_CHOICE_STEP, None]) ** 2
    return np.asarray(_END_ON_COST * ease(slopes, 0.15, 0.45)[::_CHOICE_STEP, None] * end_on)


def _hill_climbs(terrain: Terrain, marks: Floats, eyes: Floats) -> Floats:
    """How far to raise the eye over time, to see one mark (times, 3) over hills of any height.

    The topmost ground is followed from the animal to the first wall. Under a roof, none counts.
    """
    shares, ways = np.linspace(0.0, 1.0, _HILL_STEPS + 1), (eyes - marks)[:, None, ::2]
    tops = terrain.height(marks[:, None, ::2] + shares[:, None] * ways, np.inf) - marks[:, 1:2]
    is_gentle = (np.diff(tops) <= _HILL * lengths(ways) / _HILL_STEPS) & (tops[:, :1] < 0)
    is_hill = np.logical_and.accumulate(is_gentle, axis=1)
    climbs = tops[:, 1:] / shares[1:] + _OVER_HILL * lengths(ways) - (eyes - marks)[:, 1:2]
    return _envelope(climbs.max(axis=1, initial=0.0, where=is_hill), _CLIMB)


def _climbs(terrain: Terrain, marks: Floats, eyes: Floats) -> Floats:
    """How far to raise the eye over time. It stays down where no height would help."""
    climbs = np.nan_to_num(climb_to_see(terrain, marks, eyes), posinf=0.0)
    return _envelope(_lasting(climbs, 2 * _GLIMPSE), _CLIMB)


def _lasting(values: Floats, seconds: float) -> Floats:
    """Without the peaks that are briefer than this."""
    return np.asarray(ndimage.grey_opening(values, (round(seconds * _RATE),), mode="nearest"))


def _stays(track: Floats, headings: Floats, unit: float, tempo: float) -> Floats:
    """From 0 to 1, how far the animal has settled in one place for a good while."""
    steps = np.diff(np.column_stack([track / unit, headings]), axis=0, prepend=np.nan)
    still = ~(lengths(steps) * _RATE * tempo > 0.3)
    settled = np.zeros(len(track))
    for start, stop in runs(still):
        settled[start:stop] = np.interp((stop - start) / _RATE / tempo, _STAY, (0.0, 1.0))
    return ease(_smooth(settled, 0.7 * tempo), 0.0, 0.8)


def _smooth(values: Floats, seconds: float) -> Floats:
    return ndimage.gaussian_filter1d(values.astype(float), seconds * _RATE, axis=0, mode="nearest")


def _view_costs(headings: Floats, faces: Floats, stays: Floats, to_post: Floats) -> Floats:
    """How poor each view is, (choices, bearings). Either flank will do, as in a hairpin."""
    headings, faces, stays = (each[::_CHOICE_STEP, None] for each in (headings, faces, stays))
    turned, off_face = (
        np.degrees(_BEARINGS - way + np.pi) % 360 - 180
        for way in (headings, np.arctan2(faces[..., 0], faces[..., 2]))
    )
    # Other things being equal, the animal crosses the picture from left to right.
    costs = np.interp(abs(turned), *_VIEW_COST) + 0.01 * (turned > 0)
    portrait = np.interp(abs(off_face), *_FACE_COST) * lengths(faces[..., ::2])
    # Play is seen from the side, or the post would loom in front and the bird hide the face.
    beside = to_post[::_CHOICE_STEP, ::2]
    portrait *= ease(lengths(beside), 0.8, 0.0)[:, None] * 0.8 + 0.2
    looming = np.maximum(beside @ _offsets(_BEARINGS)[:, ::2].T, 0.0) ** 2
    return np.asarray(costs * (1 - 0.6 * stays) + stays * portrait + _LOOMING_COST * looming)


def _offsets(bearings: Floats) -> Floats:
    return np.stack([np.sin(bearings), np.full_like(bearings, _SLOPE), np.cos(bearings)], axis=-1)


def _cheapest_route(costs: Floats) -> Floats:
    """Unwrapped bearings through costs (choices, bearings), by dynamic programming."""
    moves = np.arange(-_MOST_MOVE, _MOST_MOVE + 1)
    sources = (np.arange(len(_BEARINGS))[:, None] - moves) % len(_BEARINGS)
    totals, best = costs[0], np.zeros(costs.shape, np.int8)
    for step in range(1, len(costs)):
        options = totals[sources] + _MOVE_COST * moves**2
        best[step] = moves[options.argmin(axis=1)]
        totals = options.min(axis=1) + costs[step]
    route = [int(totals.argmin())]
    for step in range(len(costs) - 1, 0, -1):
        route.append(route[-1] - int(best[step, route[-1] % len(_BEARINGS)]))
    return np.asarray(np.array(route[::-1]) * _BEARINGS[1])


def _envelope(values: Floats, seconds: float) -> Floats:
    """A smooth curve that is nowhere below the values: peaks are held as wide as the blur."""
    width = 2 * math.ceil(seconds * _RATE) + 1
    window = np.hanning(width)
    held = ndimage.maximum_filter1d(values, width, mode="nearest")
    return np.asarray(ndimage.convolve1d(held, window / window.sum(), mode="nearest"))
