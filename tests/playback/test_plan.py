import subprocess
import sys

import numpy as np
import pytest
from curves import corners, planned, steady, wander
from measures import Measured
from rigs import rerolled_cat

import purrform
from purrform import Jump, PurrformError, Take


def test_posing_is_a_pure_function_of_time():
    plan = planned(wander(1))
    times = np.linspace(0, plan.duration, 5000)
    whole = plan.pose(times)
    for frame in (4999, 0, 1234, 2500):
        alone = plan.pose(times[frame])
        assert np.array_equal(alone.rotations[0], whole.rotations[frame])
        assert np.array_equal(alone.shifts[0], whole.shifts[frame])
    assert np.array_equal(plan.pose([-5, 1e9]).shifts, whole.shifts[[0, -1]])
    assert plan.pose([]).rotations.shape[0] == 0


def test_a_cat_three_times_the_size_with_rolled_bones_moves_in_just_the_same_way(tmp_path):
    giant, curve = purrform.load_rig(rerolled_cat(tmp_path)), wander(2)
    # At equal Froude numbers, lengths grow by 3 and times by its root.
    grown = purrform.curve_from_points(curve.times * 3**0.5, curve.positions * 3)
    small = planned(curve, jumps=[Jump(9.0, 0.3)])
    large = planned(grown, rig=giant, jumps=[Jump(9.0 * 3**0.5, 0.9)])
    assert [span.name for span in large.gaits] == [span.name for span in small.gaits]
    times = np.linspace(0, small.duration, 600)
    difference = large.pose(times * 3**0.5).world()[0] / 3 - small.pose(times).world()[0]
    assert abs(difference).max() < 0.001
    assert Measured(large).faults() == {}


def two_paths(join):
    second = corners([(1, 6), (4, 6)], 0.8)
    return purrform.plan(Take().with_path(steady(0.8)).with_path(second, join=join))


@pytest.mark.parametrize(("join", "end"), [("blend", (4, 6)), ("extend", (0, 8.2))])
def test_a_blended_path_carries_on_without_stopping(join, end):
    plan = two_paths(join)
    assert [span.name for span in plan.gaits] == ["stand", "walk", "stand"]
    assert plan.cuts == ()
    points = plan.track(np.arange(2, plan.duration - 2, 0.1))[0]
    assert np.linalg.norm(np.diff(points, axis=0), axis=1).min() > 0.04
    assert plan.track(plan.duration)[0][0, ::2] == pytest.approx(end, abs=0.05)
    assert Measured(plan).faults() == {}


def test_a_separate_path_starts_standing_after_a_cut():
    plan = two_paths("separate")
    assert [span.name for span in plan.gaits] == ["stand", "walk", "stand"] * 2
    (cut,) = plan.cuts
    points = plan.track([cut - 0.001, cut])[0][:, ::2]
    assert points == pytest.approx(np.array([(0, 5.2), (1, 6)]), abs=0.03)
    assert Measured(plan, cut).faults() == Measured(plan, 0, cut).faults() == {}


def test_a_jump_stays_with_its_path_when_that_is_blended():
    take = Take().with_path(steady(1.0)).with_path(steady(1.0), jumps=[Jump(3.5)], join="extend")
    plan = purrform.plan(take)
    (jump,) = [span for span in plan.gaits if span.name == "jump"]
    assert plan.track((jump.start + jump.end) / 2)[0][0, 2] == pytest.approx(9.75, abs=0.15)


def test_keys_far_from_the_origin_are_noted(tmp_path):
    (note,) = purrform.write(planned(corners([(5e3, 0), (5e3, 1)], 1.0)), tmp_path / "far.glb")
    assert "5,000 m from the origin" in note


def test_an_edit_returns_a_new_take():
    empty = Take()
    assert len(empty.with_path(steady(1.0)).paths) == 1
    assert empty.paths == ()


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda: purrform.plan(Take()), "no path"),
        (lambda: Take().with_path("sample:tour"), "read_curve"),
        (lambda: Take().with_path(steady(1.0)).with_layer("spine", "wag.csv"), "read_wand"),
        (lambda: Take(stage="playroom"), "must be a Stage, not a str"),
        (lambda: purrform.write(Take(), "cat.glb"), r"plan\(take\)"),
        (lambda: Jump(1.0, height=-1), "height"),
        (lambda: Jump(1.0, length=float("nan")), "length"),
        (lambda: planned(steady(1.0), jumps=[Jump(99.0)]), "outside its path"),
        (lambda: planned(steady(1.0), speed=0), "speed"),
        (lambda: planned(steady(1.0), join="glue"), "blend, extend, separate"),
        (lambda: planned(steady(1.0), speed=1e-4), "one hour"),
        (lambda: planned(corners([(0, 0), (0, 1e5)], 1e5)), "--scale"),
        (lambda: planned(steady(1.0)).pose([np.nan]), "finite"),
        (lambda: purrform.Block(0, 0, -1, 1, 1), "positive size"),
    ],
)
def test_mistakes_get_a_clear_error(mistake, words):
    with pytest.raises(PurrformError, match=words):
        mistake()


def test_the_public_names_all_load_but_only_on_demand():
    assert all(getattr(purrform, name) for name in purrform.__all__)
    script = "import sys, purrform; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_an_action_can_be_changed_and_removed():
    take = Take().with_path(steady(1.0)).with_action("pant", at=1).with_action("sit", at=3)
    edited = take.edit_action(0, duration=2.0).without_action(1)
    assert [(action.name, action.duration) for action in edited.actions] == [("pant", 2.0)]
