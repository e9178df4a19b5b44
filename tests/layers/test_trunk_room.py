"""Layers move the trunk only as far as walls and ceilings allow. Lengths are metres."""

import numpy as np
import pytest
from grounds import box, depth_in_box, floor, skin, stage_of
from journeys import line

import purrform

CORRIDOR = [((0.105, 0, -2), (1, 2, 4)), ((-1, 0, -2), (-0.105, 2, 4))]
SHELF, TABLE = ([((-1, under, 0.5), (1, 1, 4))] for under in (0.31, 0.46))
TIMES = np.arange(0, 10, 1 / 30)


def acted(solids, tool):
    stage = stage_of(floor(), *(box(*solid) for solid in solids))
    hand = purrform.curve_from_points(TIMES, 0.5 * np.sin(np.outer(TIMES, [2.5, 1.7, 1.3])))
    take = purrform.Take(stage=stage).with_path(line([(0, 0), (0, 1.85)]))
    return purrform.plan(take.with_layer(tool, hand))


def jolt(plan):
    """The greatest acceleration of the middle of the joints, in metres a second squared."""
    middles = plan.pose(np.arange(0, 10, 1 / 120)).world()[0].mean(axis=1)
    return np.linalg.norm(np.diff(middles, 2, axis=0), axis=1).max() * 120**2


@pytest.mark.parametrize(
    ("tool", "solids"),
    [("path-translation", CORRIDOR), ("spine", CORRIDOR), ("spine", SHELF), ("spine", TABLE)],
)
def test_an_acted_trunk_is_held_back_without_a_jolt(tool, solids):
    free, held = acted([], tool), acted(solids, tool)
    depths = [
        max(depth_in_box(skin(plan, TIMES[::2], 15)[0], *solid).max() for solid in solids)
        for plan in (free, held)
    ]
    assert depths[0] > 0.04
    assert depths[1] < 0.005
    assert jolt(held) < 2 * jolt(free)


def test_walls_beside_it_do_not_stop_it_from_rearing():
    free, held = (skin(acted(s, "spine"), TIMES[::4], 15)[0][..., 1].max() for s in ([], CORRIDOR))
    assert held == pytest.approx(free, abs=0.02)
