from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from curves import clock, planned, steady, steered, wander
from measures import Measured, names, phases
from rigs import cat_without_drift

SPEEDS = {"walk": 0.6, "trot": 1.5, "gallop": 4.0}


@cache
def cruising(gait):
    return Measured(planned(steady(SPEEDS[gait], 8.0)), 3.0, 6.0)


@pytest.mark.parametrize("gait", SPEEDS)
def test_speed_chooses_the_gait_and_is_kept(gait):
    seen = cruising(gait)
    assert [g.name for g in seen.plan.gaits if g.start < 6 and g.end > 3] == [gait]
    assert np.ptp(seen.plan.track([3.0, 6.0])[0][:, 2]) / 3 == pytest.approx(SPEEDS[gait], rel=0.01)
    assert seen.faults() == {}


def test_a_walk_steps_left_hind_left_fore_right_hind_right_fore():
    period, lf, rh, rf = phases(cruising("walk").plan, 4)
    assert 0.55 < period < 0.9
    assert (lf, rh, rf) == pytest.approx((0.24, 0.5, 0.74), abs=0.04)
    assert cruising("walk").down.sum(axis=1).min() >= 2


def test_a_walking_hind_paw_lands_by_the_front_paws_print_near_the_centre_line():
    hind, front = cruising("walk").plan.prints[:2]
    assert np.linalg.norm(hind[4:8, None] - front, axis=2).min(axis=1).max() < 0.04
    assert abs(hind[4:8, 0]).max() < 0.025


def test_a_trot_pairs_diagonal_legs_under_a_level_back_that_bounces_twice():
    seen = cruising("trot")
    period, lf, rh, rf = phases(seen.plan, 4)
    assert (lf, rh, (rf + 0.5) % 1) == pytest.approx((0.5, 0.5, 0.5), abs=0.04)
    height = seen.hips[:, 1]
    peaks = ((height[1:-1] > height[:-2]) & (height[1:-1] >= height[2:])).sum()
    assert peaks == pytest.approx(2 * 3 / period, abs=1)
    assert np.ptp(seen.hips[:, 1] - seen.chest[:, 1]) < 0.015


def test_a_gallop_is_rotary_with_a_gathered_and_a_stretched_flight():
    seen = cruising("gallop")
    _, lf, rh, rf = phases(seen.plan, 4)
    assert 0 < rh < rf < lf < 1
    paws = np.array([sole[:, :, 2].mean(axis=1) for sole in seen.soles])
    spread = (paws[1::2].min(axis=0) - paws[::2].max(axis=0))[~seen.down.any(axis=1)]
    assert spread.min() < -0.03
    assert spread.max() > 0.45
    assert np.ptp(np.linalg.norm(seen.chest - seen.hips, axis=1)) > 0.012


@pytest.mark.parametrize("turn_rate", [-0.5, 0.5])
def test_the_inside_foreleg_leads_a_gallop(turn_rate):
    plan = planned(steady(4.0, turn_rate=turn_rate))
    _, lf, _, rf = phases(plan, 3.5)
    assert ((lf - rf) % 1 < 0.5) == (turn_rate > 0)


def test_speed_that_hovers_at_a_threshold_does_not_flicker_between_gaits():
    times = clock(40)
    plan = planned(steered(times, 1.03 + 0.07 * np.sin(times)))
    assert names(plan).count("trot") == 1


def test_gaits_change_up_and_down_with_no_skipped_or_doubled_step():
    times = clock(20)
    speeds = np.interp(times, [0, 2, 10, 18, 20], [0.5, 0.5, 4.5, 0.5, 0.5])
    plan = planned(steered(times, speeds), rig=cat_without_drift())
    assert names(plan) == ["stand", "walk", "trot", "gallop", "trot", "walk", "stand"]
    for stances in plan.stances:
        periods = np.diff(stances[2:-2, 0])
        assert max(max(a / b, b / a) for a, b in pairwise(periods)) < 1.35


@pytest.mark.parametrize("gait", SPEEDS)
def test_hind_legs_fold_like_a_pantograph_and_never_lock(gait):
    seen = cruising(gait)
    leg = seen.anatomy.legs[0]
    thigh, shin, foot = (
        seen.direction(*bone) for bone in pairwise((leg.upper, leg.lower, leg.foot, leg.toes))
    )
    planted = seen.down[:, 0]
    assert np.degrees(np.arccos((thigh * foot).sum(1)))[planted].max() < 25
    assert np.degrees(np.arccos((shin * foot).sum(1))).min() > 12


def test_the_heel_lifts_first_and_the_wrist_folds_early_then_overshoots():
    seen = cruising("walk")
    leg, stances = seen.anatomy.legs[1], seen.plan.stances[1]
    step = np.searchsorted(stances[:, 1], 4.0)
    lift, land = np.searchsorted(seen.times, [stances[step, 1], stances[step + 1, 0]])
    assert seen.angles(leg.toes)[1][lift - 2] < -0.35
    assert seen.down[lift - 2, 1]
    forearm, palm = seen.direction(leg.lower, leg.foot), seen.direction(leg.foot, leg.toes)
    fold = np.degrees(np.arcsin(np.cross(forearm, palm)[lift:land, 0]))
    assert fold.max() > 70
    assert fold.argmax() < 0.6 * len(fold)
    assert fold.min() < 0


def test_the_shoulder_blade_swings_and_rides_up_in_stance():
    seen = cruising("walk")
    blade = seen.anatomy.legs[1].blade
    assert np.degrees(np.ptp(seen.angles(blade)[1])) > 25
    rise = seen.motion.shifts[:, blade, 1]
    assert rise[seen.down[:, 1]].mean() > rise[~seen.down[:, 1]].mean() + 0.004


@pytest.mark.parametrize("gait", SPEEDS)
def test_the_head_is_steadier_than_the_chest_and_the_tail_moves(gait):
    seen = Measured(planned(steady(SPEEDS[gait], 8.0), rig=cat_without_drift()), 3.0, 6.0)
    head = seen.anatomy.head
    assert np.ptp(seen.angles(head)[0]) < 0.25
    bounce = [np.diff(part[:, 1], 2).std() for part in (seen.points[:, head], seen.chest)]
    assert bounce[0] < 0.8 * bounce[1]
    assert np.ptp(seen.points[:, seen.anatomy.tail[-1]] - seen.hips, axis=0).max() > 0.02


@pytest.mark.parametrize("seed", range(6))
def test_random_wanders_neither_slide_sink_nor_pop(seed):
    seen = Measured(planned(wander(seed, top=(1.5, 5.0, 9.0)[seed % 3], jitter=0.002 * (seed % 2))))
    assert seen.faults() == {}
    limbs = [j for leg in seen.anatomy.legs for j in (leg.upper, leg.lower, leg.foot, leg.toes)]
    assert not seen.motion.shifts[:, [*limbs, *seen.anatomy.spine[1:]]].any()
