"""Jumps fit the solids around them, or are lowered, or are not made. Lengths are metres."""

import numpy as np
import pytest
from grounds import box, depth_in_box, skin, stage_of
from journeys import line

import purrform

INSIDE = 0.008
FLOOR = (-7, -2, -7), (7, 0, 7)
GAP = [((-7, -2, -7), (7, 0, 0)), ((-7, -2, 0.75), (7, 0, 7)), ((-7, -3, -7), (7, -1.9, 7))]
SOFA = [FLOOR, ((-7, -1, 0), (7, 0.42, 0.8)), ((-7, -1, 0.58), (7, 0.81, 0.8))]


def ceiling(height, z=(-7, 7)):
    return (-7, height, z[0]), (7, height + 0.3, z[1])


def across(solids, speed=0.6, slant=0.0, start=0.0, end=2.3, **options):
    stage = stage_of(*(box(*solid) for solid in solids))
    curve = line([(slant * z, start, z) for z in (-2.1, end)], speed)
    return purrform.plan(purrform.Take(stage=stage).with_path(curve, **options))


def clear_skin(plan, solids):
    points = skin(plan, np.arange(0, plan.duration, 1 / 40), every=15)[0]
    assert max(depth_in_box(points, *solid).max() for solid in solids) < INSIDE
    return points


@pytest.mark.parametrize(
    ("solids", "options"),
    [
        ([*GAP, ceiling(0.48)], {}),
        ([*GAP, ceiling(0.35)], {}),
        ([*GAP, ((0.03, 0.35, 0.23), (0.25, 2, 0.35))], {}),
        (SOFA, {"speed": 1.05, "slant": 0.68}),
        ([FLOOR, ((-7, -1, -7), (7, 0.8, 0))], {"speed": 1.05, "slant": 0.68, "start": 0.8}),
    ],
    ids=["ceiling", "low ceiling", "hanging post", "over a sofa", "slanting drop"],
)
def test_a_jump_gets_across_and_touches_nothing(solids, options):
    points = clear_skin(across(solids, **options), solids)
    assert points[-1, :, 2].mean() == pytest.approx(2.3, abs=0.1)


@pytest.mark.parametrize("end", [0.0, 2.3], ids=["on the spot", "on the way"])
def test_a_jump_that_is_asked_for_is_lowered_under_a_ceiling(end):
    solids = [FLOOR, ceiling(0.72)]
    plan = across(solids, end=end, jumps=[purrform.Jump(3.5, 0.6, None if end else 0.0)])
    assert clear_skin(plan, solids)[..., 1].min(axis=1).max() > 0.1
    assert any("is lowered to 0.2" in note for note in plan.notes)


@pytest.mark.parametrize(
    ("solid", "slant"),
    [(ceiling(0.2, (0.25, 0.35)), 0.0), (((0.09, -1.9, -0.23), (0.23, 2, 0.7)), 0.12)],
    ids=["beam", "wall"],
)
def test_it_stops_before_a_gap_that_it_cannot_jump(solid, slant):
    solids = [*GAP, solid]
    plan = across(solids, slant=slant)
    assert clear_skin(plan, solids)[..., 1].min() > -INSIDE
    assert any("blocked" in note for note in plan.notes)
