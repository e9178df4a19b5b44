"""Make one end of a reel meet another's, in pose and in velocity.

The difference is spread over the last moments of the reel. A paw takes its share across the
ground only while it is in the air, so nothing slides.
"""

from dataclasses import replace

import numpy as np

from purrform.export.clips import columns as c
from purrform.export.clips.reels import Reel
from purrform.geometry.arrays import Floats
from purrform.geometry.filters import ease
from purrform.locomotion.solver import acting as a
from purrform.locomotion.solver import goals as g

# Beats over which a difference is spread: in the body's pose, a leg's, and their velocities.
_BODY, _LEG, _BODY_VELOCITY, _LEG_VELOCITY = 4.0, 0.8, 1.5, 0.3
_SWING = 1.2  # beats in the air over which a paw moves to another print
_BRIEF = 0.15  # beats: the least over which anything is spread
_INSTANT = 1e-4
_ACROSS = np.array([g.BALL, g.BALL + 2, g.PAW])  # what would slide or twist a planted paw
_STEPPING = np.concatenate([c.LEGS + column for column in range(g.LEG_WIDTH) if column < g.SHRUG])
# These have limits that an offset could break, so they fade to the other end's values instead.
_FADED = np.r_[
    g.BLINK : g.JAW + 1,
    g.REST,
    c.ROOM : c.ACTING,
    c.ACTING + a.LEGS : c.ACTING + a.HEAD,
    c.LEGS + g.FLAT,
]


def joined(reel: Reel, before: Reel | None, after: Reel | None, turn: float | None = None) -> Reel:
    """The reel, carrying on from the end of `before` and leading into the start of `after`.

    `turn` is how far it has turned by then, in radians, where that must be exact.
    """
    first, last = reel.row(reel.start)[c.ROOT], reel.row(reel.end)[c.ROOT]
    if turn is not None:
        last[3] = first[3] + turn
    if before:
        reel = _met(reel, reel.start, _edge(before, before.end), first)
    if after:
        reel = _met(reel, reel.end, _edge(after, after.start), last)
    return reel


def looped(reel: Reel) -> Reel:
    """The reel, leading into its own start."""
    # While any paw stays where it is, the animal as a whole has gone nowhere.
    goes = all(len(reel.swings_within(leg)) for leg in range(4))
    place = reel.row(reel.end if goes else reel.start)[c.ROOT]
    return _met(reel, reel.end, _edge(reel, reel.start), place)


def mismatches(starts: Floats, ends: Floats) -> Floats:
    """How unlike each of some rows is to each of some others, in hip heights and radians."""
    weights = np.full(starts.shape[1], 0.15)
    weights[c.BODY[:, None] + np.arange(3)] = 1.0
    weights[c.ROOM : c.ACTING] = 0.0
    weights[g.BLINK] = 0.5
    first, second = (c.on_the_spot(rows) * weights for rows in (starts, ends))
    squares = (first**2).sum(axis=1)[:, None] + (second**2).sum(axis=1) - 2 * first @ second.T
    return np.asarray(np.sqrt(np.maximum(squares, 0.0)))


def _inwards(reel: Reel, time: float) -> float:
    return 1.0 if time == reel.start else -1.0


def _edge(reel: Reel, time: float) -> Floats:
    """The row at one end, and the row an instant later if it carried straight on."""
    way = _inwards(reel, time)
    at, inside = reel.rows(np.array([time, time + way * _INSTANT]))
    return np.array([at, at + way * (inside - at)])


def _met(reel: Reel, time: float, other: Floats, place: Floats) -> Reel:
    """Bring the reel, at one of its ends, to another's edge that has been put at `place`."""
    wanted = c.moved(other, other[0, c.ROOT], place)
    gap, later = wanted - _edge(reel, time)
    gain, way = (later - gap) / _INSTANT, _inwards(reel, time)
    spans = np.tile([[_BODY], [_BODY_VELOCITY]], len(gap))
    spans[:, _STEPPING] = [[_LEG], [_LEG_VELOCITY]]
    for leg, first in enumerate(c.LEGS):
        # A paw that is in the air at the seam was on the ground not long from it.
        near = np.sort(way * (reel.swings_within(leg) - time), axis=None)
        if len(near) and near[0] < _INSTANT:
            own = spans[:, first : first + g.SHRUG]
            own[:] = own.clip(max=max(near[1], _BRIEF))
    # A long reel can take longer over it, which draws less attention.
    spans[0, spans[0] == _BODY] = np.clip(reel.length / 6, _BODY, 2 * _BODY)
    spans = np.minimum(spans, reel.length)

    def rows(times: Floats) -> Floats:
        own, since = reel.rows(times), (times - time)[:, None]
        shares = ease(way * since, spans[0], 0.0)
        for leg, first in enumerate(c.LEGS):
            if len(reel.swings_within(leg)):
                shares[:, first + _ACROSS] = _stepped(reel, leg, time, times)[:, None]
        nudge = since * np.clip(1 - way * since / spans[1], 0, 1) ** 2
        mended = own + shares * gap + nudge * gain
        carried = wanted[0] + nudge * (wanted[1] - wanted[0]) / _INSTANT
        mended[:, _FADED] = (own + shares * (carried - own))[:, _FADED]
        return np.asarray(mended)

    return replace(reel, rows=rows)


def _stepped(reel: Reel, leg: int, edge: float, times: Floats) -> Floats:
    """1 at one end of a reel, falling to 0 over the swings nearest to it, and level in between."""
    swings = reel.swings_within(leg).clip(reel.start, reel.end)
    lifts, lands = (swings[:3] if edge == reel.start else swings[-3:]).T
    aloft = ease(np.append(times, edge)[:, None], lifts, lands) @ (lands - lifts)
    return ease(np.abs(aloft[:-1] - aloft[-1]), min(_SWING, float((lands - lifts).sum())), 0.0)
