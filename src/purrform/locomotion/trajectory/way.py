"""The way that an animal can take along a curve: on which storey, round what, and how far.

It is found before the curve is smoothed. A curve that meets nothing is left as it is.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from purrform.body.bulk import Bulk
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import ahead, arc_length, lengths, resample, unit
from purrform.geometry.filters import runs
from purrform.locomotion.trajectory.body_fit import can_turn, first_tight_turn
from purrform.locomotion.trajectory.clearance import push_from_walls, reach_behind, room, tops_of
from purrform.locomotion.trajectory.detour import (
    detour,
    hurdle,
    rounded,
    straight_run,
    turning_room,
)
from purrform.locomotion.trajectory.fences import with_fences, with_wider_tops
from purrform.locomotion.trajectory.jump_arc import LEDGE, highest_edge
from purrform.locomotion.trajectory.storeys import SAMPLE, drawn_on, first_level, follow, meet
from purrform.stage.terrain import Terrain

# Lengths are hip heights.
SEARCHES = (8.0, 28.0)  # how far a way round is sought, at first and then at last
_LEAD_IN = 2.0  # before the nose meets an obstacle, where a detour begins
_EASING = 2.0  # before that, over which it eases away from the curve
_RETRACED = 10.0  # before an obstacle, within which a jump is left out if that opens a way
_STOP_GAP, _END_GAP = (
    0.45,
    0.15,
)  # from the nose: to what stops it, and to a wall past a curve's end
_FACE = 1.5 * SAMPLE  # the rise from one sample to the next that makes the face of an edge
_SEAT = 1.6  # the shortest top that can be stood on
_SPREAD = 0.5  # the longest top that is cleared in one jump, for each of a species' rise
_POST, _ASIDE = 1.2, 0.4  # a top shorter than the first is passed by, if it ends within the second
_LANE = 2.0  # before and after such a top, over which the way beside it must be clear
_TAKE_OFF, _LANDING = 1.2, 0.8  # either side of an edge, where a jump up needs headroom
_LIP = 0.8  # by which a top may overhang its base, as a cushion does, and still be jumped onto
_AIM = 0.6  # of curve at an end, which shows the way that the animal faces there
_FARTHEST = 300.0  # of curve beyond an obstacle, in which it may be joined again
_SQUEEZE = 0.97  # the share of its width that a gap must have
_DAWDLING = 1.5  # if the curve is so many times longer than a detour, the animal waits first
_BATCH, _OVERLAP = 1024, 80  # samples that are surveyed together, and again with the next
_NUDGES = 2
_TURN = 15  # samples on either side of a place, which show how the way turns there
_TRIES = 3  # searches for a way round, each of which shuns the place where the last one failed
_PLAN, _LEVEL, _AIMED, _ALONG, _MOVED = slice(2), 2, 3, 4, 5  # the columns of a table of samples


@dataclass(frozen=True, eq=False)
class Way:
    times: Floats
    points: Floats  # (samples, 2), x and z
    levels: Floats | None = None  # roughly, at each; None on a flat stage
    detours: tuple[float, ...] = ()  # when the wand met each obstacle that is gone round
    stop: float | None = None  # and when it met one that is not


def find_way(
    terrain: Terrain,
    bulk: Bulk,
    times: Floats,
    curve: Floats,
    level: float | None = None,
    searches: Sequence[float] = SEARCHES,
    *,
    backwards: bool = False,
    heading: float | None = None,
) -> Way:
    """The way along a curve, whose rows are x, z and its own height, or NaN.

    With a `level`, the animal is already there, at the curve's first point. With a `heading`, it
    stands there facing that way, and stays if it has no room to turn to the curve.
    """
    if terrain.is_flat:
        return Way(times, curve[:, _PLAN])
    arc = arc_length(curve[:, _PLAN])
    along = np.append(np.arange(0.0, max(arc[-1] - SAMPLE / 2, SAMPLE / 2), SAMPLE), arc[-1])
    places = resample(along, arc, curve)
    aims = drawn_on(terrain, places[:, _PLAN], places[:, 2])
    samples = np.column_stack([places[:, _PLAN], 0 * along, aims, along, 0 * along])
    if level is None:
        _start(terrain, bulk, samples, float(curve[0, 2]))
    else:
        samples[0, _LEVEL] = level
    leading, trailing = (bulk.nose, reach_behind(bulk))[:: -1 if backwards else 1]
    samples, detours, stop = _round_obstacles(terrain, bulk, samples, leading, searches)
    if heading is not None:
        came = np.tile(samples[0], (_TURN, 1))
        came[:, _PLAN] -= np.outer(
            SAMPLE * np.arange(_TURN, 0, -1), ahead(np.array(heading + math.pi * backwards))
        )
        if not _can_follow(terrain, bulk, came, samples):
            _hold(samples, 0)
            detours, stop = [], 0.0
    _stop_short(terrain, bulk, samples, leading + _END_GAP)
    if level is None:
        _stop_short(terrain, bulk, samples[::-1], trailing + _END_GAP)

    def when(distance: float) -> float:
        return float(np.interp(distance, arc, times))

    samples[:, _LEVEL] = with_wider_tops(samples[:, _LEVEL], SAMPLE)
    # The curve's own samples are kept as well, since they hold its pauses.
    clock = np.union1d(times, np.interp(samples[:, _ALONG], arc, times))
    found = resample(np.interp(clock, times, arc), samples[:, _ALONG], samples)
    drawn = resample(clock, times, curve[:, _PLAN])
    points = np.where(found[:, _MOVED, None] > 0, found[:, _PLAN], drawn)
    stopped = None if stop is None else when(stop)
    return Way(clock, points, found[:, _LEVEL], tuple(map(when, detours)), stopped)


def _start(terrain: Terrain, bulk: Bulk, samples: Floats, height: float) -> None:
    """Set the first sample's level, from the curve's own height there.

    A curve that starts in a wall, or in anything else too small to stand on, starts past it.
    """
    points = samples[: round(_SEAT / SAMPLE), _PLAN]
    level = samples[0, _LEVEL] = first_level(terrain, bulk, points[0], height)
    if abs(level - height) < SAMPLE:  # it was drawn there
        return
    both_ways = np.vstack([points, 2 * points[0] - points])
    is_off = meet(terrain, bulk, both_ways, level).reshape(2, -1) < level - hurdle(bulk)
    if is_off.any(axis=1).all() and is_off.argmax(axis=1).sum() * SAMPLE < _SEAT:
        past = min(int(is_off[0].argmax()) + math.ceil(bulk.flank / SAMPLE), len(samples) - 1)
        samples[past, _LEVEL] = first_level(terrain, bulk, samples[past, _PLAN], height)
        _hold(samples[::-1], len(samples) - 1 - past)


def _round_obstacles(
    terrain: Terrain, bulk: Bulk, samples: Floats, leading: float, searches: Sequence[float]
) -> tuple[Floats, list[float], float | None]:
    """Samples with their levels and detours; and how far along each detour is, and any stop."""
    done, safe, detours = 0, 0, list[float]()
    while True:
        batch = samples[done : done + _BATCH]
        barrier, is_last = _survey(terrain, bulk, batch), done + _BATCH >= len(samples)
        if barrier is None and is_last:
            return samples, detours, None
        if barrier is None or (barrier > _BATCH - _OVERLAP // 2 and not is_last):
            done += _BATCH - _OVERLAP
            continue
        barrier += done
        met = float(samples[barrier, _ALONG])
        # Each detour joins the curve further on than the last, so this loop comes to an end.
        beyond = max(barrier + math.ceil(bulk.flank / SAMPLE) + 1, safe + 1)
        for first, leaves in _lead_ins(terrain, bulk, samples[:barrier], leading):
            came = samples[max(first - _TURN, 0) : first]
            own = came, samples[first:], leaves - first, beyond - first
            if found := _detour(terrain, bulk, *own, searches):
                break
        else:
            _hold(samples, max(barrier - round((leading + _STOP_GAP) / SAMPLE), 0))
            return samples, detours, met
        way, joins = found
        samples = np.concatenate([samples[:first], way, samples[first + joins + 1 :]])
        detours += [met] if leaves >= safe else []  # otherwise the two are one
        safe = first + len(way) - 1
        done = max(safe - _TURN, first)  # the curve may turn just where it is joined


def _lead_ins(
    terrain: Terrain, bulk: Bulk, samples: Floats, leading: float
) -> Iterator[tuple[int, int]]:
    """Pairs of the samples before an obstacle, where a detour may start and part from the curve."""
    last, longest = len(samples) - 1, leading + _LEAD_IN + _EASING
    count = max(straight_run(samples[::-1, _PLAN], longest), round(leading / SAMPLE))
    leaves = max(last - round(count * (1 - _EASING / longest)), 0)
    yield max(last - count, 0), leaves
    # The curve may have led into a passage that is too narrow to turn round in.
    since, wide = max(leaves - round(SEARCHES[-1] / SAMPLE), 0), turning_room(bulk)
    points, tops = samples[since:, _PLAN], tops_of(bulk, samples[since:, _LEVEL], SAMPLE)
    heading = math.atan2(*(points[leaves - since] - samples[max(leaves - 1, 0), _PLAN]))
    if not can_turn(terrain, bulk, points[leaves - since], tops[leaves - since], heading, math.pi):
        is_roomy = room(terrain, bulk, points, tops, wide, bulk.side) >= wide
        if len(roomy := np.flatnonzero(is_roomy[: leaves - since])):
            leaves = max(since + int(roomy[-1]) - round(bulk.nose / SAMPLE), 0)
            yield max(leaves - round(_EASING / SAMPLE), 0), leaves
    # The curve may have led up onto something from which there is no way on.
    since = max(last - round(_RETRACED / SAMPLE), 0)
    edges = np.flatnonzero(np.abs(np.diff(samples[since:, _LEVEL])) > hurdle(bulk))
    if len(edges):
        leaves = max(since + int(edges[0]) - round(leading / SAMPLE), 0)
        yield max(leaves - round(_EASING / SAMPLE), 0), leaves


def _hold(samples: Floats, last: int) -> None:
    """Keep the animal at one sample for the rest of them."""
    if last < len(samples) - 1:
        samples[last:, :_AIMED], samples[last:, _MOVED] = samples[last, :_AIMED], 1.0


def _detour(
    terrain: Terrain,
    bulk: Bulk,
    came: Floats,
    samples: Floats,
    leaves: int,
    beyond: int,
    searches: Sequence[float],
) -> tuple[Floats, int] | None:
    """Samples that go round an obstacle, and the last one that they replace.

    They start at the first, which the animal `came` to by some others, and part from the curve
    about where it `leaves`.
    """
    curve = samples[beyond : beyond + round(_FARTHEST / SAMPLE), [0, 1, _AIMED]]
    for reach in searches if len(curve) else ():
        start, leaps = samples[leaves, :_AIMED], reach == searches[-1]
        shunned = np.empty((0, 3))
        for _ in range(_TRIES):
            if not (found := detour(terrain, bulk, start, curve, reach, shunned, leaps=leaps)):
                break
            angular, joins = np.vstack([samples[:leaves, :_AIMED], found[0]]), beyond + found[1]
            for places in (rounded(terrain, bulk, angular), angular):
                along = _paced(samples[0, _ALONG], samples[joins, _ALONG], len(places), leaves)
                way = np.column_stack([places, np.nan * along, along, np.ones(len(along))])
                barrier = _survey(terrain, bulk, way)
                if barrier is None and not _can_follow(terrain, bulk, came, way):
                    barrier = leaves
                if barrier is None:
                    return way, joins
            failed = angular[barrier or 0]
            if lengths(failed[_PLAN] - start[_PLAN]) < bulk.nose:  # it cannot even set out
                break
            shunned = np.vstack([shunned, failed])
    return None


def _can_follow(terrain: Terrain, bulk: Bulk, before: Floats, after: Floats) -> bool:
    """Whether there is room for any turn where two runs of samples meet."""
    own = np.vstack([before, after[:_TURN]])
    tops = tops_of(bulk, own[:, _LEVEL], SAMPLE)
    return first_tight_turn(terrain, bulk, own[:, _PLAN], tops) is None


def _paced(near: float, far: float, count: int, leaves: int) -> Floats:
    """The distances along the curve that a detour's samples stand for, and so their times.

    If it leaves out much of the curve, the animal waits at the sample where it `leaves`.
    """
    spare = max(far - near - _DAWDLING * SAMPLE * count, 0.0)
    return np.linspace(near, far - spare, count) + spare * (
        np.arange(count) > min(leaves, count - 2)
    )


def _survey(terrain: Terrain, bulk: Bulk, samples: Floats) -> int | None:
    """The first of some samples that the animal cannot get to, if any.

    It fills in their levels from the first one's, and moves them off any wall that they graze.
    """
    points, levels = samples[:, _PLAN], samples[:, _LEVEL]
    levels[:] = follow(terrain, bulk, points, float(levels[0]), samples[:, _AIMED])
    levels[:] = with_fences(terrain, bulk, points, levels, SAMPLE)
    edge = _first_edge(terrain, bulk, points, levels)
    points = points[:edge]
    tops, width = tops_of(bulk, levels[:edge], SAMPLE), _SQUEEZE * bulk.side
    for _ in range(_NUDGES):
        moves = push_from_walls(terrain, bulk, points, tops, bulk.side + SAMPLE / 2)
        if not moves.any():
            break
        points += moves
        samples[: len(points), _MOVED] += lengths(moves)
    # Where the curve passes through a wall, the samples on either side have moved apart.
    between = (points[1:] + points[:-1]) / 2
    blocked = room(terrain, bulk, between, np.maximum(tops[1:], tops[:-1]), width) < width
    edge = int(blocked.argmax()) + 1 if blocked.any() else edge
    return first_tight_turn(terrain, bulk, points[:edge], tops[:edge]) or edge


def _first_edge(terrain: Terrain, bulk: Bulk, points: Floats, levels: Floats) -> int | None:
    """The sample just past the first edge that is neither stepped nor jumped, if there is one."""
    rises = np.diff(levels)
    faces = sorted([*runs(rises > _FACE).tolist(), *runs(rises < -_FACE).tolist()])
    first, last, flight = 0, 0, 0.0
    for foot, top in faces:
        rise = float(levels[top] - levels[foot])
        # Ledges that leave no room to land between them must be cleared together.
        if abs(rise) > bulk.jump.step:
            if rise * flight <= 0 or (foot - last) * SAMPLE > LEDGE:
                first, flight = foot, 0.0
            last, flight = foot, flight + rise
            if abs(flight) > highest_edge(bulk.jump):
                return int(first) + 1
        if rise > hurdle(bulk) and not _can_mount(terrain, bulk, points, levels, foot, top):
            return int(foot) + 1
    return None


def _can_mount(
    terrain: Terrain, bulk: Bulk, points: Floats, levels: Floats, foot: int, top: int
) -> bool:
    """Whether the animal gets onto or over what rises between two samples, rather than round."""
    low, high = float(levels[foot]), float(levels[top])
    ahead = points[top : top + round(_SEAT / SAMPLE)]
    is_down = meet(terrain, bulk, ahead, low) < low + hurdle(bulk)
    # The top of a table counts as solid, once the animal is on it by choice.
    if is_down.any() and not is_down[0]:
        count = int(is_down.argmax())
        if count * SAMPLE > max(_SPREAD * bulk.jump.rise, SAMPLE):
            return False
        way = unit(ahead[count] - points[foot])
        aside = np.array([way[1], -way[0]]) * (bulk.flank + _ASIDE)
        # A fence that is met at a slant crosses each of these lanes somewhere, and a post does not.
        lane = ahead[count // 2] + np.outer(np.arange(-_LANE, _LANE, SAMPLE / 2), way)
        sides = meet(terrain, bulk, np.vstack([lane + aside, lane - aside]), low).reshape(2, -1)
        if count * SAMPLE < _POST and sides.max(axis=1).min() < low + hurdle(bulk):
            return False
    if high - low <= bulk.jump.step:
        return True
    near = np.arange(max(foot - round(_TAKE_OFF / SAMPLE), 0), top + round(_LANDING / SAMPLE))
    near = near[near < len(points)]
    ceilings = terrain.ceiling(points[near], levels[near] + SAMPLE)
    is_lip = (ceilings < high + SAMPLE) & (near > foot - _LIP / SAMPLE)
    return bool((is_lip | (ceilings > high + bulk.back)).all())


def _stop_short(terrain: Terrain, bulk: Bulk, samples: Floats, reach: float) -> None:
    """End some samples early enough that no wall is within `reach` straight ahead."""
    tail = samples[-_BATCH:]
    left = arc_length(tail[::-1, _PLAN])[::-1]
    way = tail[-1, _PLAN] - resample(np.array([_AIM]), left[::-1], tail[::-1, _PLAN])[0]
    if lengths(way) < _AIM / 2:
        return
    # Only the ground since the last jump bears on what is a wall here.
    edges = np.flatnonzero(np.abs(np.diff(tail[:, _LEVEL])) > bulk.jump.step)
    since = int(edges[-1]) + 1 if len(edges) else 0
    moving = np.append(True, np.diff(left[since:]) < 0)
    top = tops_of(bulk, tail[since:][moving, _LEVEL], SAMPLE)[-1]
    distances = np.arange(0.0, reach, SAMPLE / 2)
    probes = tail[-1, _PLAN] + np.outer(distances, way / lengths(way))
    blocked = room(terrain, bulk, probes, np.full(len(probes), top), SAMPLE / 2) < SAMPLE / 2
    if not blocked.any():
        return
    back = reach - distances[blocked.argmax()]
    if since and left[since] - back < bulk.rump / 2:  # there is no room to land
        back = left[since] + reach
    _hold(samples, max(len(samples) - 1 - int(left[::-1].searchsorted(back)), 0))
