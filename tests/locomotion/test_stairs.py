"""Stairs, kerbs, gaps and slopes."""

import grounds
import numpy as np
import pytest
from beasts import beast
from curves import corners, planned
from journeys import depth, skin
from measures import Measured, names

import purrform
from purrform import Block, Stage
from purrform.locomotion.trajectory.relief import in_flights

FIRST = 1.5  # metres to the first riser


def flight(count, rise, going, down=False, width=6):
    """Blocks as `grounds.stairs` has boxes, but wider."""
    end = FIRST + count * going + 1.5
    ends = [(FIRST + n * going, end + (count - 1 - n) * going * down) for n in range(count)]
    return Stage(
        tuple(Block(0, (a + b) / 2, b - a, width, (n + 1) * rise) for n, (a, b) in enumerate(ends))
    )


def deepest(plan, blocks):
    """How far the skin gets into some level blocks, in hip heights."""
    points = skin(plan, 15)
    boxes = (
        np.array(
            [
                (b.x - b.width / 2, -1, b.z - b.length / 2),
                (b.x + b.width / 2, b.height, b.z + b.length / 2),
            ]
        )
        for b in blocks
    )
    return max(depth(points, *box) for box in boxes) / plan.rig.hip_height


def assert_walked(plan, blocks):
    seen = Measured(plan)
    assert "jump" not in names(plan)
    assert deepest(plan, blocks) < 0.024
    assert seen.slide()[0] < 0.015
    assert seen.hover()[0] < 0.012
    assert seen.spin()[0] < 4000
    return seen


def treads(plan, rise):
    """The number of the step under each print of each leg. Every print must be on one."""
    numbers = [prints[:, 1] / rise for prints in plan.prints]
    assert all(np.allclose(each, each.round(), atol=1e-3) for each in numbers)
    return [each.round().astype(int) for each in numbers]


@pytest.mark.parametrize(("count", "is_mesh"), [(13, False), (5, True)])
def test_a_flight_is_climbed_step_by_step(count, is_mesh):
    blocks = flight(count, 0.17, 0.28)
    stage = grounds.stage_of(grounds.floor(), grounds.stairs(count, 0.17, 0.28))
    plan = planned(corners([(0, 0.5), (0, 2.3 + count * 0.28)], 0.5), stage if is_mesh else blocks)
    seen = assert_walked(plan, blocks.blocks)
    for own in treads(plan, 0.17):
        assert own[(own > 0) & (own < count)].tolist() == list(range(1, count))
        assert own[-1] == count

    # The trunk keeps to the flight's slope, and the head stays nearer level.
    on_it = (seen.hips[:, 2] > FIRST + 0.2) & (seen.chest[:, 2] < FIRST + (count - 1.5) * 0.28)
    pitch = np.arcsin(seen.direction(seen.anatomy.spine[0], seen.anatomy.spine[-1])[:, 1])
    assert pitch[on_it].mean() - pitch[0] == pytest.approx(np.arctan(0.17 / 0.28), abs=0.12)
    assert np.ptp(pitch[on_it]) < 0.25
    assert abs(seen.angles(seen.anatomy.head)[1][on_it]).max() < 0.25


@pytest.mark.parametrize(("hip", "most"), [(0.45, 2), (1.25, 4)])
def test_a_larger_animal_goes_up_and_down_with_each_paw_on_one_tread(tmp_path, hip, most):
    rig = purrform.load_rig(beast(tmp_path).path, height=hip)
    stage = flight(6, 0.17, 0.3, down=True)
    plan = planned(corners([(0, 0), (0, 7.5)], 0.7), stage, rig)
    seen = assert_walked(plan, stage.blocks)
    assert all(abs(np.diff(own)).max() <= most for own in treads(plan, 0.17))
    for leg, stances in enumerate(plan.stances):
        soles = seen.soles[leg][seen.times.searchsorted(stances @ (0.7, 0.3))]
        assert np.ptp(stage.height(soles[..., ::2]), axis=1).max() == 0


def test_a_fast_curve_slows_on_the_stairs_and_only_there():
    stage = flight(4, 0.18, 0.28, down=True)
    plan = planned(corners([(0, -3), (0, 9)], 2.5), stage)
    assert_walked(plan, stage.blocks)
    times = np.arange(0, plan.duration, 0.02)
    z = plan.track(times)[0][:, 2]
    speed = np.gradient(z, times)
    assert speed[(z > FIRST) & (z < FIRST + 0.8)].max() < 0.7
    assert min(speed[z < 0].max(), speed[z > 6].max()) > 2.3


@pytest.mark.parametrize(
    "route",
    [
        [(0, -1.0, 0.8), (12, 1.6, 5.8)],  # at a slant
        [(0, 0, 0.8), (3, 0, 2.1), (5, 0, 2.1), (8, 0, 3.3)],  # with a stop
        [(0, 0, 0.8), (3, 0, 2.3), (4.5, 0, 2.3), (8, 0, 0.6)],  # and turning back
    ],
)
def test_stairs_are_taken_at_a_slant_and_stopped_and_turned_on(route):
    times, x, z = np.transpose(route)
    stage = flight(4, 0.17, 0.3, down=True)
    plan = planned(purrform.curve_from_points(times, np.column_stack([x, 0 * x, z])), stage)
    assert_walked(plan, stage.blocks)
    assert plan.track([plan.duration])[0][0, ::2] == pytest.approx([x[-1], z[-1]], abs=0.05)


def there_and(last, first, stop):
    """A curve along z that rests at `stop`."""
    there, on = abs(stop - first) / 0.45, abs(last - stop) / 0.45
    times, z = [0, there, there + 1.5, there + on + 2], [first, stop, stop, last]
    return purrform.curve_from_points(times, np.outer(z, [0, 0, 1]))


@pytest.mark.parametrize("stop", [2.1, 2.16, 2.22, 2.28, 2.34])
@pytest.mark.parametrize(("first", "last"), [(1.1, 2.9), (3.0, 1.2), (3.0, 3.0)])
def test_a_cat_stops_or_turns_anywhere_along_a_tread(first, last, stop):
    stage = flight(5, 0.17, 0.3)
    plan = planned(there_and(last, first, stop), stage)
    assert_walked(plan, stage.blocks)
    z = plan.track(np.arange(0, plan.duration, 0.02))[0][:, 2]
    stood = z[1:][(abs(np.diff(z)) < 1e-4) & (abs(z[1:] - stop) < 0.5)]
    assert stood[0] == pytest.approx(stop, abs=0.12)


@pytest.mark.parametrize("stop", [2.1, 2.2, 2.35])
def test_a_cat_does_not_back_down_a_step_to_turn(stop):
    plan = planned(there_and(1.1, 1.1, stop), flight(5, 0.17, 0.3))
    places, headings = plan.track(np.arange(0, plan.duration, 0.02))[:2]
    z = places[np.cos(headings) > 0.5, 2]
    assert (np.maximum.accumulate(z) - z).max() < 0.15


@pytest.mark.parametrize("route", [[(0, 1.1), (0, 2.8)], [(0, 2.8), (0, 1.1)]])
def test_stairs_are_backed_up_and_down(route):
    stage = flight(4, 0.17, 0.3)
    plan = planned(corners(route, 0.3), stage, gaits=[purrform.ForcedGait("back", 0, 60)])
    assert "back" in names(plan)
    assert_walked(plan, stage.blocks)


@pytest.mark.parametrize(("rise", "is_walked"), [(0.15, True), (0.21, False)])
def test_a_low_belly_is_not_dragged_through_the_nosings(tmp_path, rise, is_walked):
    rig = purrform.load_rig(beast(tmp_path, "dachshund").path, height=0.2)
    stage = flight(5, rise, 0.28, width=40)
    plan = planned(corners([(0, 0.5), (0, 3.6)], 0.5), stage, rig)
    assert deepest(plan, stage.blocks) < 0.024
    assert (len(set(treads(plan, rise)[0])) == 6) == is_walked


def test_open_treads_are_climbed():
    starts = FIRST + 0.28 * np.arange(4)
    boards = [
        grounds.box((-1, 0.18 * n + 0.14, z), (1, 0.18 * n + 0.18, z + (2 if n == 3 else 0.3)))
        for n, z in enumerate(starts)
    ]
    plan = planned(corners([(0, 0.5), (0, 3.2)], 0.5), grounds.stage_of(grounds.floor(), *boards))
    assert "jump" not in names(plan)
    assert all(set(own) == set(range(5)) for own in treads(plan, 0.18))


def test_risers_make_a_flight_unless_they_are_high_or_alone_or_a_ladder():
    def found(edges, rises):
        return in_flights(np.array(edges), np.array(rises), 1.0).tolist()

    assert found([0, 24, 48, 400], [0.7] * 4) == [True, True, True, False]
    assert found([0, 24, 30, 54], [0.7, 0.7, -0.7, -0.7]) == [True] * 4
    assert not any(found([0, 30], [1.2, 1.2]) + found([0, 4], [0.7, 0.7]))
    assert not any(found([0, 24], [0.7, -0.7]))


def test_ledges_too_high_to_step_and_too_close_to_land_between_are_not_one_great_leap():
    plan = planned(corners([(0, 0), (0, 4)], 0.5), flight(5, 0.35, 0.4, width=40))
    assert max(np.diff(prints[:, 1]).max() for prints in plan.prints) < 1
    assert plan.notes


@pytest.mark.parametrize("aside", [0.0, 0.6])
def test_a_gap_between_two_blocks_is_leapt_with_no_rise_in_mid_air(aside):
    stage = Stage((Block(0, -0.6, 1.2, 1.0, 0.42), Block(0, 1.15, 1.0, 1.0, 0.2)))
    route = [(0, 0, -1), (0, 0, -0.4), (aside, 0, 0.33), (0, 0, 1.05), (0, 0, 1.4)]
    plan = planned(purrform.curve_from_points([0, 1, 2.6, 4.2, 4.9], route), stage)
    seen = Measured(plan)
    assert names(plan).count("jump") in (1, 2)
    assert deepest(plan, stage.blocks) < 0.024
    assert all(prints[-1, 1] == pytest.approx(0.2) for prints in plan.prints)
    middle, flying = (seen.hips + seen.chest)[::6, 1] / 2, ~seen.down[::6].any(axis=1)
    assert np.diff(middle, 2)[flying[:-2] & flying[1:-1] & flying[2:]].max() < 0


def on_slope(rise):
    plan = planned(corners([(0, 0), (0, 4)], 0.5), grounds.stage_of(grounds.field(rise, cell=100)))
    return plan, Measured(plan, 3, 6)


def test_the_stride_shortens_uphill():
    def stride(grade):
        plan, seen = on_slope(lambda x, z: grade * z)
        assert seen.faults() == {}
        return np.median(np.diff(plan.prints[0][:, 2]))

    up, level, down = map(stride, (0.3, 0.0, -0.3))
    assert up < 0.9 * level
    assert up < down


def test_on_a_side_slope_the_trunk_rolls_and_the_head_stays_level():
    _, seen = on_slope(lambda x, z: 0.35 * x)

    def roll(joint):
        left = seen.carried(joint, seen.plan.rig.skeleton.rest[joint] + (1, 0, 0))[:, 0]
        return np.arcsin((left - seen.points[:, joint])[:, 1]).mean()

    assert seen.faults() == {}
    assert 0.1 < roll(seen.anatomy.spine[0]) < np.arctan(0.35)
    assert abs(roll(seen.anatomy.head)) < 0.03


def test_on_rough_ground_no_paw_slides_or_sinks():
    bumps = np.random.default_rng(0)
    rough = grounds.field(lambda x, z: bumps.uniform(0, 0.04, x.shape), (-1, 1), (-1, 4), 0.12)
    seen = Measured(planned(corners([(0, 0), (0.2, 3)], 0.5), grounds.stage_of(rough)))
    assert seen.slide()[0] < 0.015
    assert seen.sink()[0] < 0.024
