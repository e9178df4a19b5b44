"""Seamless loops: steady strides, and blending the end of one clip into the start of another.

The difference between two ends is spread over the last moments of a clip, as in inertialization. A
paw takes its share along the ground only while it is in the air, so that it never slides.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from purrform.body.model import measure
from purrform.export.game_clips import goal_clip as c
from purrform.export.game_clips.goal_clip import COLUMN, GOAL, GoalClip, goal_clip_of, locomotion_of
from purrform.geometry.arrays import Floats
from purrform.geometry.filters import ease
from purrform.locomotion.style import ForcedGait, Style
from purrform.playback.locomotion import LocomotionPlan
from purrform.rig.model import Rig
from purrform.take.document import Take
from purrform.take.paths import Jump
from purrform.wand.recording import Recording

# Time units over which a difference is spread: in the body's pose, a leg's, and their velocities.
_BODY, _LEG, _BODY_VELOCITY, _LEG_VELOCITY = 4.0, 0.8, 1.5, 0.3
_SWING = 1.2  # time units in the air over which a paw moves to another print
_BRIEF = 0.15  # time units: the least over which anything is spread
_INSTANT = 1e-4
_LEGS = GOAL.legs
_ACROSS = np.column_stack([_LEGS.ball.plan, _LEGS.paw.yaw])  # would slide or twist a planted paw
_STEPPING = np.column_stack(
    [_LEGS.ball.values, _LEGS.paw.values, _LEGS.floor, _LEGS.air, _LEGS.curl, _LEGS.toe_curl]
)
_EARS = GOAL.ears.values.ravel()
# These have limits that an offset could break, so they fade to the other end's values instead.
_FADED = np.r_[
    GOAL.blink,
    _EARS,
    GOAL.jaw,
    GOAL.mobility,
    _LEGS.flat,
    COLUMN.reach_margin.values,
    COLUMN.acting.legs.values.ravel(),
]

# Time units of the path, and those clear of its start and end.
_LENGTH, _STEADY = 80.0, (24.0, 60.0)
_IDLE_CHANNELS = np.r_[GOAL.neck.yaw, GOAL.head.yaw, GOAL.head.roll, GOAL.eyes, GOAL.tail_side]


def steady_stride(rig: Rig, gait: str, speed: float, style: Style) -> GoalClip:
    """One stride that loops, from the left hind paw's landing.

    It is the mean of many, which leaves out all that does not repeat. `speed` is in hip heights
    per time unit.
    """
    goal_clip = goal_clip_of(travelling(rig, gait, style, straight(speed * _LENGTH), _LENGTH))
    starts = goal_clip.strides[(goal_clip.strides > _STEADY[0]) & (goal_clip.strides < _STEADY[1])]
    lengths, places = np.diff(starts), goal_clip.rows(starts[:-1])[:, None, c.ROOT]
    period = float(lengths.mean())

    def each(times: Floats) -> Floats:
        when = starts[:-1, None] + np.outer(lengths, times / period)
        return c.moved(goal_clip.rows(when.ravel()).reshape(*when.shape, -1), places, np.zeros(4))

    sample = each(np.linspace(0, period, 48, endpoint=False))
    askew, ears = sample[..., _IDLE_CHANNELS].mean(axis=(0, 1)), sample[..., _EARS].min(axis=(0, 1))

    def rows(times: Floats) -> Floats:
        mean: Floats = each(times).mean(axis=0)
        mean[:, _IDLE_CHANNELS] -= askew
        mean[:, GOAL.blink], mean[:, _EARS] = 0.0, ears
        return mean

    middle = len(lengths) // 2
    swings = tuple((leg - starts[middle]) * period / lengths[middle] for leg in goal_clip.swings)
    return looped(GoalClip(rows, 0.0, period, swings))


def joined(
    goal_clip: GoalClip, before: GoalClip | None, after: GoalClip | None, turn: float | None = None
) -> GoalClip:
    """The clip, carrying on from the end of `before` and leading into the start of `after`.

    `turn` is how far it has turned by then, in radians, where that must be exact.
    """
    first, last = goal_clip.row(goal_clip.start)[c.ROOT], goal_clip.row(goal_clip.end)[c.ROOT]
    if turn is not None:
        last[3] = first[3] + turn
    if before:
        goal_clip = _matched_at_edge(goal_clip, goal_clip.start, _edge(before, before.end), first)
    if after:
        goal_clip = _matched_at_edge(goal_clip, goal_clip.end, _edge(after, after.start), last)
    return goal_clip


def looped(goal_clip: GoalClip) -> GoalClip:
    """The clip, leading into its own start."""
    # While any paw stays where it is, the animal as a whole has gone nowhere.
    goes = all(len(goal_clip.swings_within(leg)) for leg in range(4))
    place = goal_clip.row(goal_clip.end if goes else goal_clip.start)[c.ROOT]
    return _matched_at_edge(goal_clip, goal_clip.end, _edge(goal_clip, goal_clip.start), place)


def mismatches(starts: Floats, ends: Floats) -> Floats:
    """How unlike each of some rows is to each of some others, in hip heights and radians."""
    weights = np.full(starts.shape[1], 0.15)
    weights[c.BODY.values] = 1.0
    weights[COLUMN.reach_margin.values] = 0.0
    weights[GOAL.blink] = 0.5
    first, second = (c.on_the_spot(rows) * weights for rows in (starts, ends))
    squares = (first**2).sum(axis=1)[:, None] + (second**2).sum(axis=1) - 2 * first @ second.T
    return np.asarray(np.sqrt(np.maximum(squares, 0.0)))


def travelling(
    rig: Rig, gait: str, style: Style, points: Floats, duration: float, jumps: Iterable[Jump] = ()
) -> LocomotionPlan:
    """One gait along evenly timed points (x, z), in hip heights."""
    body = measure(rig)
    times = np.linspace(0, duration * body.time_scale, len(points))
    path = Recording(times, np.insert(points * body.size, 1, 0.0, axis=1))
    forced = [ForcedGait(gait, 0, times[-1])]
    take = Take(rig).with_path(path, jumps=jumps, find_jumps=False, style=style, gaits=forced)
    return locomotion_of(take)


def straight(distance: float) -> Floats:
    return np.linspace((0.0, 0.0), (0.0, distance), 401)


def _matched_at_edge(goal_clip: GoalClip, time: float, other: Floats, place: Floats) -> GoalClip:
    """Bring the clip, at one of its ends, to another's edge that has been put at `place`."""
    wanted = c.moved(other, other[0, c.ROOT], place)
    gap, later = wanted - _edge(goal_clip, time)
    gain, way = (later - gap) / _INSTANT, _inwards(goal_clip, time)
    spans = np.tile([[_BODY], [_BODY_VELOCITY]], len(gap))
    spans[:, _STEPPING.ravel()] = [[_LEG], [_LEG_VELOCITY]]
    for leg, own in enumerate(_STEPPING):
        # A paw that is in the air at the seam was on the ground not long from it.
        near = np.sort(way * (goal_clip.swings_within(leg) - time), axis=None)
        if len(near) and near[0] < _INSTANT:
            spans[:, own] = spans[:, own].clip(max=max(near[1], _BRIEF))
    # A long clip can take longer over it, which draws less attention.
    spans[0, spans[0] == _BODY] = np.clip(goal_clip.length / 6, _BODY, 2 * _BODY)
    spans = np.minimum(spans, goal_clip.length)

    def rows(times: Floats) -> Floats:
        own, since = goal_clip.rows(times), (times - time)[:, None]
        shares = ease(way * since, spans[0], 0.0)
        for leg, across in enumerate(_ACROSS):
            if len(goal_clip.swings_within(leg)):
                shares[:, across] = _stepped(goal_clip, leg, time, times)[:, None]
        nudge = since * np.clip(1 - way * since / spans[1], 0, 1) ** 2
        mended = own + shares * gap + nudge * gain
        carried = wanted[0] + nudge * (wanted[1] - wanted[0]) / _INSTANT
        mended[:, _FADED] = (own + shares * (carried - own))[:, _FADED]
        return np.asarray(mended)

    return replace(goal_clip, rows=rows)


def _edge(goal_clip: GoalClip, time: float) -> Floats:
    """The row at one end, and the row an instant later if it carried straight on."""
    way = _inwards(goal_clip, time)
    at, inside = goal_clip.rows(np.array([time, time + way * _INSTANT]))
    return np.array([at, at + way * (inside - at)])


def _inwards(goal_clip: GoalClip, time: float) -> float:
    return 1.0 if time == goal_clip.start else -1.0


def _stepped(goal_clip: GoalClip, leg: int, edge: float, times: Floats) -> Floats:
    """1 at one end of a clip, falling to 0 over the swings nearest to it, and level in between."""
    swings = goal_clip.swings_within(leg).clip(goal_clip.start, goal_clip.end)
    lifts, lands = (swings[:3] if edge == goal_clip.start else swings[-3:]).T
    aloft = ease(np.append(times, edge)[:, None], lifts, lands) @ (lands - lifts)
    return ease(np.abs(aloft[:-1] - aloft[-1]), min(_SWING, float((lands - lifts).sum())), 0.0)
