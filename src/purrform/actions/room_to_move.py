"""Choose the fullest form of a quick action that has room where the animal stands.

There is no time to step aside, so each form is posed in turn, and its skin is tested against the
walls, the ceiling and the ground. Lengths are hip heights.
"""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from purrform.actions.choreography import Phrase
from purrform.actions.ground_gaps import skin_points
from purrform.actions.low_ceiling import is_low
from purrform.actions.pose_timeline import PoseTimeline
from purrform.actions.site import Site
from purrform.body.bulk import HEADROOM
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import lengths, turned

_Form = TypeVar("_Form", bound=Phrase)

_REACH = 6.0  # beyond its trunk's length: no form goes further from the hips
_STEP = 0.3  # time units between the poses that are tested
_CELL, _BERTH = 0.05, 0.08  # in which the skin is tested once; from that to a wall
_LOW, _UNEVEN = 0.25, 0.2  # skin under this height needs ground this near to the site's plane
_DUCKED_RISE = 0.03  # the most that a trunk may rise under a ceiling that makes it duck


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
    trial, ducked = PoseTimeline(s.body, s.site, s.standing), is_low(s.body, s.site)
    postures = trial.postures(np.arange(0.0, form(trial), _STEP))
    girdles = np.column_stack([postures.hind, postures.front])
    if ducked and (girdles - girdles[0]).max() > _DUCKED_RISE:
        return False
    return not _touches(s.site, skin_points(trial, postures), ducked)


def _touches(site: Site, skin: Floats, ducked: bool) -> bool:
    """Whether any skin, from the site's origin, is in or next to something, or lacks ground."""
    cells = ((skin - skin.min(axis=0)) / _CELL).astype(int).T
    numbers = np.ravel_multi_index(tuple(cells), tuple(cells.max(axis=1) + 1))
    points = skin[np.unique(numbers, return_index=True)[1]]
    spots = turned(points[:, ::2], np.array(-site.heading))
    spots[:, 0] -= spots[:, 0].clip(-_BERTH, _BERTH)  # its flanks may brush the walls of a passage
    terrain, heights = site.terrain, points[:, 1]
    plan, plane = site.on_stage(spots), site.plane(spots)
    highest = terrain.ceiling(plan, plane) - HEADROOM
    if ducked:  # `stay_ducked` will keep its head down
        heights = np.minimum(heights, highest - _CELL)
    level = np.maximum(heights, plane + _LOW + _BERTH * lengths(site.slope))
    touching = (heights > highest) | ~terrain.is_free(plan, level, level + _CELL, _BERTH)
    touching |= (heights < plane + _LOW) & (np.abs(terrain.height(plan, plane) - plane) > _UNEVEN)
    for x, z, radius in terrain.obstacles.tolist():
        touching |= lengths(plan - (x, z)) < radius + _BERTH
    return bool(touching.any())
