"""Choose the fullest form of a quick action that has room where the animal stands.

There is no time to step aside, so each form is posed in turn, and its skin is tested against the
walls, the ceiling and the ground. Lengths are hip heights.
"""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from purrform.actions.choreography import Phrase
from purrform.actions.ground_gaps import skin_points
from purrform.actions.pose_timeline import PoseTimeline, Site
from purrform.body.bulk import HEADROOM
from purrform.geometry.arrays import Bools, Floats
from purrform.geometry.curves import lengths, turned

_Form = TypeVar("_Form", bound=Phrase)

_REACH = 6.0  # beyond its trunk's length: no form goes further from the hips
_STEP = 0.3  # time units between the poses that are tested
_CELL, _BERTH = 0.05, 0.08  # in which the skin is tested once; from that to a wall
_LOW, _UNEVEN = 0.25, 0.2  # skin under this height needs ground this near to the site's plane


def fullest(s: PoseTimeline, forms: Sequence[Phrase]) -> float:
    """Key the `fitting` one of some forms."""
    return fitting(s, forms)(s)


def fitting(s: PoseTimeline, forms: Sequence[_Form]) -> _Form:
    """The first of some forms that touches nothing, or else the last."""
    terrain = s.site.terrain
    if not len(terrain.obstacles) and terrain.is_bare(s.site.origin[None], s.body.span + _REACH):
        return forms[0]
    return next((form for form in forms[:-1] if _has_room(s, form)), forms[-1])


def _has_room(s: PoseTimeline, form: Phrase) -> bool:
    trial = PoseTimeline(s.body, s.site, s.standing)
    times = np.arange(0.0, form(trial), _STEP)
    standing, moving = (
        _CELL * np.unique(np.rint(skin_points(trial, trial.postures(each)) / _CELL), axis=0)
        for each in (times[:1], times)
    )
    # It may come as near to a wall or an edge as it already stands, as it does in a passage.
    beside, touching = (points[_touching(s.site, points)] for points in (standing, moving))
    if not len(beside) or not len(touching):
        return not len(touching)
    across = turned(np.vstack([beside, touching])[:, ::2], np.array(-s.site.heading))[:, 0]
    was, now = across[: len(beside)], across[len(beside) :]
    flanks = was[np.abs(was) > s.body.volume.flank / 2]
    return bool(len(flanks) == len(was) and np.abs(now[:, None] - flanks).min(axis=1).max() < _CELL)


def _touching(site: Site, points: Floats) -> Bools:
    """Which points, from the site's origin, are in or next to something, or lack ground."""
    terrain, plan, heights = site.terrain, points[:, ::2] + site.origin, points[:, 1]
    plane = site.plane(turned(points[:, ::2], np.array(-site.heading)))
    ground, is_low = terrain.height(plan, plane), heights < plane + _LOW
    level = np.maximum(heights, plane + _LOW + _BERTH * lengths(site.slope))
    touching = ~terrain.is_free(plan, level, level + _CELL, _BERTH)
    touching |= is_low & (np.abs(ground - plane) > _UNEVEN)
    touching |= heights > terrain.ceiling(plan, plane) - HEADROOM
    for x, z, radius in terrain.obstacles.tolist():
        touching |= lengths(plan - (x, z)) < radius + _BERTH
    return np.asarray(touching)
