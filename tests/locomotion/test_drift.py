import numpy as np
import pytest
from curves import planned, steady
from measures import Measured
from rigs import cat_with, cat_without_drift

from purrform.locomotion.drift import Drift
from purrform.species import schema


def strides(rig):
    """The period, the lift of a forepaw, and the head's height and heading in each stride."""
    plan = planned(steady(0.6, 14.0), rig=rig)
    starts = plan.stances[1][4:-3, 0]
    seen = Measured(plan, starts[0], starts[-1])
    head, firsts = seen.anatomy.head, seen.times.searchsorted(starts[:-1])
    signals = seen.heights[1].min(axis=1), seen.points[:, head, 1], seen.angles(head)[0] + 1
    return np.array([np.diff(starts), *(np.maximum.reduceat(each, firsts) for each in signals)])


def test_each_stride_differs_a_little_from_the_last():
    alive, alike = (
        each.std(axis=1) / each.mean(axis=1) for each in map(strides, (None, cat_without_drift()))
    )
    assert (alive > 2 * alike).all()
    assert (alive > (0.015, 0.05, 0.005, 0.04)).all()
    assert (alive < (0.06, 0.25, 0.05, 0.25)).all()


def test_a_seed_gives_the_same_strides_every_time_and_another_gives_others():
    lifts = [
        planned(steady(0.6), rig=cat_with(f"[drift]\nseed = {seed}")).stances[0][:8, 1]
        for seed in (0, 1)
    ]
    assert np.array_equal(lifts[0], planned(steady(0.6)).stances[0][:8, 1])
    assert np.abs(lifts[0] - lifts[1]).max() > 0.01


def test_drift_is_slow_and_bounded_and_the_same_from_any_window():
    drift = Drift(schema.Drift(), np.array([0, 2304, 2330, 7000, 20000]))
    whole = drift.over(slice(0, 20000)).values
    assert whole.std(axis=0) == pytest.approx(1, abs=0.2)
    assert np.abs(whole).max() <= 2.5
    assert np.abs(np.diff(whole, axis=0)).max() < 0.08
    for window in (slice(5, 6), slice(2301, 2400), slice(6000, 9001)):
        assert drift.over(window).values == pytest.approx(whole[window], abs=1e-12)
        assert drift.cadence(window) == pytest.approx(whole[window, 0], abs=1e-12)
