import numpy as np
import pytest
from curves import clock, corners, planned, steady, steered, wander
from measures import Measured
from rigs import cat_without_drift
from scipy.spatial import KDTree

import purrform


def slowed(plan):
    return any("Slowed down" in note for note in plan.notes)


def test_a_take_starts_and_ends_standing_square_on_the_curves_ends():
    curve = steady(0.8, turn_rate=0.1)
    plan = planned(curve)
    assert plan.gaits[0].name == plan.gaits[-1].name == "stand"
    ends = plan.track([0, plan.duration])[0][:, ::2]
    assert ends == pytest.approx(curve.positions[[0, -1], ::2], abs=0.01)
    seen = Measured(plan)
    assert seen.down[[0, -1]].all()
    rest = plan.rig.skeleton.rest
    for leg, prints in zip(plan.rig.anatomy.legs, plan.prints, strict=True):
        apart = np.linalg.norm(prints[-1, ::2] - ends[1])
        assert apart == pytest.approx(np.linalg.norm(rest[leg.toes, ::2]), abs=0.025)
    assert max(stances[-1, 0] for stances in plan.stances) > plan.gaits[-1].start


def test_the_users_timing_is_kept_through_a_pause():
    times = clock(12)
    curve = steered(times, np.interp(times, [0, 1, 3, 4, 8, 9, 11, 12], [0, 1, 1, 0, 0, 1, 1, 0]))
    plan = planned(curve)
    assert plan.notes == ()
    (pause,) = [span for span in plan.gaits[1:-1] if span.name == "stand"]
    assert pause.end - pause.start == pytest.approx(4, abs=0.6)
    assert Measured(plan, pause.start + 0.8, pause.end - 0.3).down.all()
    late = plan.track(times + plan.gaits[0].end)[0][:, 2] - curve.positions[:, 2]
    assert abs(late).max() < 0.12


def test_standing_breathes_and_blinks():
    plan = planned(purrform.curve_from_points([0, 8], [[0, 0], [0, 0]]))
    assert "goes nowhere" in plan.notes[0]
    assert plan.duration > 8
    seen = Measured(plan)
    assert seen.down.all()
    assert np.ptp(seen.motion.shifts[:, seen.anatomy.belly, 1]) > 0.002
    lid = seen.anatomy.eyelids[0]
    shut = 2 * np.arccos(seen.motion.rotations[:, lid.joint, 3].clip(0, 1))
    assert shut.max() == pytest.approx(np.linalg.norm(lid.close), rel=0.02)
    assert np.median(shut) < 0.01
    assert np.ptp(seen.angles(seen.anatomy.head)[0]) > 0.1


def test_a_trembling_hand_stands_and_a_walkers_sway_is_ironed_out():
    times, dice = clock(14), np.random.default_rng(0)
    z = 1.2 * np.clip(times - 4, 0, 7)
    points = np.column_stack([0.03 * np.sin(5 * z), 1.1 + 0 * z, z])
    plan = planned(purrform.curve_from_points(times, points + dice.normal(0, 0.005, points.shape)))
    assert [span.name for span in plan.gaits] == ["stand", "walk", "trot", "walk", "stand"]
    assert abs(plan.track(np.linspace(6, 9.5, 200))[1]).max() < 0.07


def test_a_crawl_becomes_stands_and_a_few_steps():
    plan = planned(steered(clock(40), 0.025))
    standing = sum(span.end - span.start for span in plan.gaits if span.name == "stand")
    assert standing > 30
    assert plan.duration == pytest.approx(41.5, abs=1)
    assert Measured(plan).faults() == {}


def test_the_trunk_follows_a_circle_bent_leaning_in_and_looking_ahead():
    curve = steady(1.4, turn_rate=1.6)
    seen = Measured(planned(curve), 2.5, 5.5)
    middle = (seen.hips + seen.chest)[:, ::2] / 2
    assert KDTree(curve.positions[:, ::2]).query(middle)[0].mean() < 0.03
    assert KDTree(Measured(seen.plan).chest[:, ::2]).query(seen.hips[:, ::2])[0].max() < 0.02
    spine, head = seen.anatomy.spine, seen.anatomy.head
    pelvis, chest, nose = (seen.angles(joint)[0] for joint in (spine[0], spine[-1], head))
    assert np.sin(chest - pelvis).mean() > 0.15
    assert np.sin(nose - chest).mean() > 0.2
    left = seen.carried(spine[3], seen.plan.rig.skeleton.rest[spine[3]] + [1, 0, 0])[:, 0]
    assert (left - seen.points[:, spine[3]])[:, 1].mean() < -0.1


@pytest.mark.parametrize("speed", [0.5, 1.5, 4.0])
def test_a_reversal_is_stepped_round_with_the_legs_apart(speed):
    plan = planned(corners([(0, 0), (0, 3), (0, 0)], speed))
    assert slowed(plan)
    seen = Measured(plan)
    assert seen.faults() == {}
    points, headings = plan.track(seen.times)
    assert abs(headings[-1] - headings[0]) == pytest.approx(np.pi, abs=0.01)
    assert points[:, 2].max() > 2.75
    assert abs(np.diff(headings)).max() * 240 < 4.5
    turning = (points[:, 2] > 2.6)[::2]
    assert min(gap[turning].min() for gap in seen.leg_gaps().values()) > 0.07


@pytest.mark.parametrize("speed", [0.5, 0.8, 1.2])
def test_a_leg_goes_round_the_other_in_a_sharp_turn(speed):
    zigzag = [(0, 0), (0, 1.4), (1.1, 0.3), (1.1, 2), (2.4, 0.7), (0.6, 0.7)]
    seen = Measured(planned(corners(zigzag, speed)))
    assert min(gap.min() for gap in seen.leg_gaps().values()) > 0.08


def test_a_flick_of_the_pen_is_slowed_and_keeps_its_shape():
    curve = corners([(0, 0), (2, 0), (0, 2), (2, 2)], 60.0)
    plan = planned(curve)
    assert slowed(plan)
    seen = Measured(plan)
    assert seen.faults() == {}
    assert KDTree(plan.track(seen.times)[0][:, ::2]).query(curve.positions[:, ::2])[0].max() < 0.25


def test_a_straight_dash_is_noted_but_an_ordinary_start_is_not():
    assert slowed(planned(corners([(0, 0), (0, 2)], 5.0)))
    assert not slowed(planned(corners([(0, 0), (0, 6)], 1.5)))


def test_the_speed_factor_scales_the_pace():
    curve = steady(0.6)
    assert "trot" in [span.name for span in planned(curve, speed=2.5).gaits]


def test_an_edits_effect_ends():
    curve = wander(3, seconds=110)
    moved = curve.positions + np.outer(np.exp(-((curve.times - 8) ** 2)), [1.5, 0, 0])
    plans = [planned(c) for c in (curve, purrform.curve_from_points(curve.times, moved))]
    assert abs(plans[0].duration - plans[1].duration) > 0.05
    first, second = (p.pose(p.duration - np.linspace(0, 50, 400)) for p in plans)
    assert abs((first.rotations * second.rotations).sum(-1)) == pytest.approx(1, abs=1e-6)
    assert first.shifts == pytest.approx(second.shifts, abs=1e-4)


def test_a_longer_recording_leaves_the_start_as_it_was():
    curve = wander(4, seconds=100)
    start = purrform.curve_from_points(curve.times[:4200], curve.positions[:4200])
    first, second = (planned(c).pose(np.linspace(0, 25, 300)) for c in (curve, start))
    assert first.rotations == pytest.approx(second.rotations, abs=1e-6)
    assert first.shifts == pytest.approx(second.shifts, abs=1e-6)


@pytest.mark.parametrize("speed", [0.3, 1.5, 4.0])
def test_seams_between_chunks_do_not_show(speed):
    seen = Measured(planned(steady(speed, 50.0, turn_rate=0.2), rig=cat_without_drift()), 4, 46)
    assert seen.faults() == {}
    for stances in seen.plan.stances:
        periods = np.diff(stances[(stances[:, 0] > 4) & (stances[:, 0] < 46), 0])
        assert periods.max() / periods.min() < 1.1


@pytest.mark.parametrize("length", [1e-9, 0.02, 0.1, 0.3])
@pytest.mark.parametrize("seconds", [0.1, 1.0, 30.0])
def test_the_shortest_curves_are_sound(length, seconds):
    plan = planned(purrform.curve_from_points([0, seconds], [[0, 0], [length, 0]]))
    assert Measured(plan).faults() == {}
