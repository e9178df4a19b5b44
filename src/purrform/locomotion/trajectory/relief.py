"""The relief of a line: its slopes and stairs, which edges are walked, and how fast.

An edge is a change of level from one node to the next. A grade is a rise over its run.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from purrform.geometry.arrays import Bools, Floats, Ints
from purrform.geometry.filters import ease, envelope, smooth, spread
from purrform.locomotion.chunks import NODE
from purrform.locomotion.trajectory.avoidance import STEP_UP
from purrform.locomotion.trajectory.jump_arc import JumpArc
from purrform.runtime.channels import Channel, Channels

_STEEPEST_FLIGHT = 1.3  # grade: anything steeper is a ladder
_STAIR_SPEED, _SLOPE_SPEED = 0.42, 0.5  # the fastest on stairs, and on the steepest slopes
_STAIR_GRADES, _SLOPE_GRADES = (0.2, 0.45), (0.35, 0.9)  # over which each of those sets in
_LEAD_IN = 1.3  # treads
# The rest are hip heights.
LEAST_RISER = 0.06  # a lower edge is only rough ground
_LONGEST_TREAD = 4.0  # risers that are further apart are no flight
GRADE_BLUR = 0.7
_STEPPED_WITHIN, _SLOW_WITHIN = 1.6, 0.8  # of a riser, over which each effect fades


class Relief(Channels):
    """The ground along a line, at its nodes or at ticks. What is jumped counts as level."""

    grade: Channel  # uphill, smoothed over any stairs
    stepped: Channel  # 0 on smooth ground, to 1 among risers
    going: Channel  # from one riser of a flight to the next, and 0 off a flight
    turning: Channel  # 0 to 1: how far the animal is turning on the spot among risers


def relief_of(levels: Floats, arcs: Sequence[JumpArc]) -> Relief:
    """From the height of the ground at each node."""
    relief, rises = Relief.zeros(len(levels)), _walked(levels, arcs)
    relief.grade = smooth(rises, GRADE_BLUR / NODE) / NODE
    if (is_riser := _risers(rises) > LEAST_RISER).any():
        relief.stepped = envelope(1.0 * is_riser, _STEPPED_WITHIN / NODE)
        edges = np.flatnonzero(is_riser)
        treads = [
            (near, far)
            for near, far in pairwise(edges.tolist())
            if rises[near] * rises[far] > 0 and (far - near) * NODE < _LONGEST_TREAD
        ]
        # The strides that lead onto a flight and off it match its first and last treads.
        for beyond in (_LEAD_IN, 0.0):
            for near, far in treads:
                more = round(beyond * (far - near))
                relief.going[max(near - more, 0) : far + more] = (far - near) * NODE
    return relief


def risers_of(levels: Floats, arcs: Sequence[JumpArc]) -> Ints:
    """The node beyond each edge that is walked."""
    if not np.ptp(levels):
        return np.empty(0, np.intp)
    return np.flatnonzero(_risers(_walked(levels, arcs)) > LEAST_RISER)


def least_slowness(levels: Floats, arcs: Sequence[JumpArc]) -> Floats:
    """The least time that stairs and slopes allow for a hip height, at each node."""
    if not np.ptp(levels):
        return np.zeros(len(levels))
    relief = relief_of(levels, arcs)
    steep = np.abs(relief.grade)
    slopes = ease(steep, *_SLOPE_GRADES) / _SLOPE_SPEED
    if not relief.stepped.any():
        return slopes
    high = spread(1.0 * (_risers(_walked(levels, arcs)) > STEP_UP), _SLOW_WITHIN / NODE)
    high = envelope(high, _SLOW_WITHIN / NODE)
    stairs = np.maximum(high, relief.stepped * ease(steep, *_STAIR_GRADES))
    return np.asarray(np.maximum(stairs / _STAIR_SPEED, slopes))


def in_flights(edges: Ints, rises: Floats, highest: float) -> Bools:
    """Which of some edges, at rising nodes, are risers in a flight of stairs.

    Each is no higher than `highest`, and has another like it beyond a tread.
    """
    treads, low = np.diff(edges) * NODE, np.abs(rises) <= highest
    paired = low[:-1] & low[1:] & (rises[:-1] * rises[1:] > 0) & (treads < _LONGEST_TREAD)
    paired &= np.abs(rises[:-1] + rises[1:]) / 2 <= _STEEPEST_FLIGHT * (treads + NODE)
    found = np.zeros(len(edges), bool)
    found[:-1] |= paired
    found[1:] |= paired
    # A line that turns on the stairs, or runs along a tread, may cross one riser several times.
    chains = np.append(0, (~(low[:-1] & low[1:] & (treads < _LONGEST_TREAD))).cumsum())
    return np.isin(chains[: len(edges)], chains[np.flatnonzero(found)])


def _walked(levels: Floats, arcs: Sequence[JumpArc]) -> Floats:
    """The rise to each node from the one before, unless it is jumped."""
    rises = np.diff(levels, prepend=levels[0])
    for arc in arcs:
        rises[max(int(arc.start / NODE), 0) : int(arc.end / NODE) + 2] = 0.0
    return rises


def _risers(rises: Floats) -> Floats:
    """The part of each rise that is no slope: how far it is outside those on either side."""
    found, before, own, after = np.zeros(len(rises)), rises[:-2], rises[1:-1], rises[2:]
    found[1:-1] = np.abs(own - own.clip(np.minimum(before, after), np.maximum(before, after)))
    return found
