"""Going round what cannot be crossed, stopping short of it, and ducking under what is low."""

import numpy as np
import pytest
from beasts import beast
from grounds import box, floor, stage_of, table, wall
from journeys import depth, journey, line, skin, track
from measures import names

import purrform
from purrform import Block, Jump, Stage

AHEAD = [(0, 0), (0, 4)]


def doorway(width, thickness=0.1):
    """A long wall at z = 2, with a gap about x = 1."""
    ends = (-20, 1 - width / 2), (1 + width / 2, 20)
    return stage_of(floor(), *(wall(2, x, thickness=thickness) for x in ends))


def says(plan, words):
    return any(words in note for note in plan.notes)


@pytest.mark.parametrize(("width", "thickness"), [(0.8, 0.1), (0.8, 0), (0.19, 0.1)])
def test_it_goes_through_a_doorway_on_time_and_untouched(width, thickness):
    plan = journey(doorway(width, thickness), AHEAD)
    assert says(plan, "Went round")
    assert track(plan)[-1] == pytest.approx([0, 0, 4], abs=0.03)
    assert plan.duration == pytest.approx(journey(Stage(), AHEAD).duration, abs=0.6)
    points = skin(plan)
    passing = points[np.abs(points[..., 2] - 2 - thickness / 2) < thickness / 2 + 0.005]
    assert np.percentile(np.abs(passing[:, 0] - 1), 99) < width / 2


@pytest.mark.parametrize("stage", [doorway(0.06), Stage([Block(0, 2.1, 0.2, 40, 2)])])
def test_with_no_way_round_it_stops_and_says_so(stage):
    plan = journey(stage, AHEAD)
    assert says(plan, "no way round")
    assert 1.75 < skin(plan)[..., 2].max() < 2


def test_it_takes_up_a_curve_that_comes_back_from_behind_a_wall():
    plan = journey(doorway(0.06), [(0, 0), (0, 3), (-0.5, 3), (-0.5, 0)])
    assert track(plan)[-1] == pytest.approx([-0.5, 0, 0], abs=0.03)
    assert skin(plan)[..., 2].max() < 2


@pytest.mark.parametrize(
    "corners",
    [
        [(0, 0), (0, 1.9)],
        [(0, 1.9), (0, 0)],
        [(0, 0), (0, 1.95), (0.1, 0)],
        [(-2, 1), (-1.2, 1.98), (0, 1.98)],
    ],
    ids=["ends", "starts", "turns", "grazes"],
)
@pytest.mark.parametrize("stage", [doorway(0.06, 0), Stage([Block(0, 2.5, 1, 40, 2)])])
def test_no_part_enters_a_wall_that_the_curve_comes_close_to(stage, corners):
    plan = journey(stage, corners)
    assert 1.7 < skin(plan)[..., 2].max() < 2
    assert not says(plan, "round")


def test_a_curve_that_starts_in_a_wall_starts_clear_of_it_and_not_on_top():
    plan = journey(doorway(0.06, 0.2), [(0, 2.1), (0, 0)])
    assert track(plan)[-1] == pytest.approx([0, 0, 0], abs=0.03)
    assert skin(plan)[..., 2].max() < 2


def test_a_cat_goes_round_a_table_leg_rather_than_over_it():
    plan = journey(stage_of(floor(), table()), [(0.97, 0), (0.97, 4)])
    assert "jump" not in names(plan)
    points = skin(plan)
    assert max(depth(points, (0.94, 0, z), (1, 0.7, z + 0.06)) for z in (2, 2.94)) < 0


def test_a_cushion_that_overhangs_its_base_is_jumped_onto():
    base, cushion = box((-1, 0.07, 2.04), (1, 0.26, 3)), box((-1, 0.25, 2), (1, 0.4, 3))
    plan = journey(stage_of(floor(), base, cushion), [(0, 0), (0, 2.6)])
    assert not says(plan, "round")
    assert track(plan)[-1] == pytest.approx([0, 0.4, 2.6], abs=0.02)


def test_a_horse_goes_round_a_sofa_and_jumps_a_fence(tmp_path):
    made = beast(tmp_path, "horse")
    rig = purrform.load_rig(made.path, anatomy=made.map, preset="horse")
    sofa, fence = (
        [Block(0, 8, 0.95, 2.2, 0.44), Block(0, 8.35, 0.25, 2.2, 0.8)],
        [Block(0, 8, 0.2, 2.2, 0.9)],
    )
    for blocks, jumps in ((sofa, False), (fence, True)):
        take = purrform.Take(rig, Stage(blocks))
        plan = purrform.plan(take.with_path(line([(0, 0), (0, 16)], 2.5)))
        assert ("jump" in names(plan), says(plan, "Went round")) == (jumps, not jumps)


@pytest.mark.parametrize("slant", [0.7, 2.0])
def test_a_thin_fence_that_is_met_at_a_slant_is_jumped(slant):
    fence = (-9, 0, 2), (9, 0.45, 2.022)
    take = purrform.Take(stage=stage_of(floor(x=(-9, 9)), box(*fence)))
    plan = purrform.plan(take.with_path(line([(-2 * slant, 0), (1.5 * slant, 3.5)], 1.0)))
    assert "jump" in names(plan)
    assert deepest(plan, [fence]) < 0.005


def passage(width, *corners):
    """Tall blocks that leave a passage from z = 1 to 3, and those boxes' corners."""
    half = width / 2
    boxes = [((-2, 0, 1), (-half, 2, 3)), ((half, 0, 1), (2, 2, 3)), *corners]
    return stage_of(floor(), *(box(*each) for each in boxes)), boxes


def deepest(plan, boxes):
    points = skin(plan)
    return max(depth(points, *each) for each in boxes)


@pytest.mark.parametrize(("width", "enters"), [(0.3, False), (0.6, True)])
def test_it_turns_back_in_a_passage_only_if_that_is_as_wide_as_it_is_long(width, enters):
    stage, boxes = passage(width)
    plan = journey(stage, [(0, 0), (0, 2.5), (0.02, 0)])
    assert deepest(plan, boxes) < 0.002
    assert (track(plan)[:, 2].max() > 2, says(plan, "Went round")) == (enters, not enters)
    assert track(plan)[-1] == pytest.approx([0.02, 0, 0], abs=0.03)


@pytest.mark.parametrize(("width", "returns"), [(0.3, False), (0.6, True)])
def test_after_a_halt_it_stays_if_there_is_no_room_to_turn(width, returns):
    stage, boxes = passage(width)
    points = np.array([(0, 0, 0), (0, 0, 2.5), (0, 0, 2.5), (0.02, 0, 0)])
    curve = purrform.Recording(np.array([0.0, 4, 7, 11]), points)
    plan = purrform.plan(purrform.Take(stage=stage).with_path(curve))
    assert deepest(plan, boxes) < 0.002
    assert (track(plan)[-1, 2] < 0.1, says(plan, "no way round")) == (returns, not returns)


def test_it_keeps_out_of_a_long_dead_end_and_goes_round():
    stage, boxes = passage(0.3, ((-2, 0, 3), (2, 2, 3.1)))
    plan = journey(stage, AHEAD)
    assert deepest(plan, boxes) < 0.002
    assert track(plan)[-1] == pytest.approx([0, 0, 4], abs=0.03)


@pytest.mark.parametrize(("width", "passes"), [(0.17, False), (0.27, True)])
def test_a_corner_that_is_too_tight_for_its_length_is_not_taken(width, passes):
    stage, boxes = passage(width, ((-9, 0, 3 + width), (9, 2, 4)), ((-2, 0, 3), (-width / 2, 2, 4)))
    plan = journey(stage, [(0, 0), (0, 3 + width / 2), (3, 3 + width / 2)])
    assert deepest(plan, boxes) < 0.002
    assert says(plan, "round") != passes


def test_its_whiskers_clear_a_door_frame_that_is_met_at_a_slant():
    plan = journey(doorway(0.27), [(-0.4, 0.85), (2.4, 3.2)])
    assert deepest(plan, [((-9, 0, 2), (0.865, 2, 2.1)), ((1.135, 0, 2), (9, 2, 2.1))]) < 0.002
    assert track(plan)[-1] == pytest.approx([2.4, 0, 3.2], abs=0.03)


@pytest.mark.parametrize("height", [0.09, 0.4])
def test_a_low_wall_of_no_thickness_is_jumped(height):
    plan = journey(stage_of(floor(), wall(2, (-20, 20), height, 0)), AHEAD)
    assert "jump" in names(plan)
    assert depth(skin(plan, 60), (-1, 0, 1.98), (1, height, 2.02)) < 0
    assert track(plan)[-1] == pytest.approx([0, 0, 4], abs=0.03)


def test_a_ledge_that_is_met_at_a_slant_is_jumped_without_a_swerve():
    plan = journey(stage_of(floor(), box((-3, 0, 2), (3, 0.45, 9))), [(0, 0), (2, 4)])
    x, height, z = track(plan).T
    assert height[-1] == pytest.approx(0.45, abs=0.01)
    assert x == pytest.approx(z / 2, abs=0.005)


def test_a_detour_leaves_the_rest_of_a_long_route_alone():
    plans = [journey(Stage([Block(x, 30, 0.2, 1, 2)]), [(0, 0), (0, 60)], 0.6) for x in (0.2, 10)]
    for stretch in ((0, 16), (40, 60)):
        prints = [each.prints[0] for each in plans]
        prints = [own[(own[:, 2] > stretch[0]) & (own[:, 2] < stretch[1])] for own in prints]
        np.testing.assert_allclose(*prints, atol=0.002)


@pytest.mark.parametrize("under", [0.24, 0.3, 0.42])
def test_it_ducks_under_what_is_low(under):
    plan = journey(stage_of(floor(), table(under)), AHEAD, jumps=[Jump(4.2)])
    assert track(plan)[:, :2] == pytest.approx(0, abs=0.01)
    assert depth(skin(plan), (-1, under, 2), (1, 1, 3)) < 0.003


def test_it_slows_to_crawl_and_ducks_under_a_lintel_of_no_thickness():
    lintel = wall(2, height=2, thickness=0) + np.array([0, 0.25, 0])
    plan = journey(stage_of(floor(), lintel), AHEAD, 1.2)
    assert depth(skin(plan, 60), (-1, 0.25, 1.99), (1, 1, 2.01)) < 0.003
    along = track(plan)[:, 2]
    speeds = np.diff(along) * len(along) / plan.duration
    assert speeds[along.searchsorted(2)] < 0.8 < speeds.max()


def test_it_passes_under_what_is_high_unchanged():
    high, bare = (journey(stage_of(floor(), *more), AHEAD) for more in ([table(0.9)], []))
    np.testing.assert_allclose(skin(high, 5), skin(bare, 5), atol=1e-6)


def test_what_is_too_low_to_duck_under_is_a_wall():
    plan = journey(stage_of(floor(), box((-1, 0.19, 2), (1, 2, 2.5))), AHEAD)
    assert says(plan, "Went round")
    assert depth(skin(plan), (-1, 0.19, 2), (1, 2, 2.5)) < 0
