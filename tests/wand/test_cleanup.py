import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from purrform import curve_from_points
from purrform.errors import PurrformError

TIMES = np.arange(200) / 50


def line(times):
    """A walk along x at 1 m/s, so a sound curve has x equal to its time."""
    return np.c_[times, 0 * times]


@settings(derandomize=True, deadline=None, database=None)
@given(seed=st.integers(0, 10**6), shuffled=st.booleans())
def test_repeats_gaps_and_disorder_leave_the_path_as_it_was(seed, shuffled):
    random = np.random.default_rng(seed)
    times = np.sort(np.r_[TIMES, random.choice(TIMES, 9)])
    times = random.permutation(times) if shuffled else times
    points = line(times)
    points[random.choice(np.flatnonzero(times > 0), 5), 1] = np.nan
    curve = curve_from_points(times + 100, points)
    assert (np.diff(curve.times) > 0).all()
    assert len(curve.times) >= 195
    np.testing.assert_allclose(curve.positions[:, 0], curve.times, atol=1e-9)
    assert len(curve.notes) >= 1 + shuffled


@pytest.mark.parametrize(("index", "stamp"), [(70, 0), (70, 1002.9), (0, 5e9), (199, 0)])
def test_one_wild_timestamp_makes_no_spike(index, stamp):
    times = TIMES + 1000
    times[index] = stamp
    curve = curve_from_points(times, line(TIMES))
    np.testing.assert_allclose(np.diff(curve.positions[:, 0]), np.diff(curve.times), atol=1e-9)
    assert f"point {index}" in curve.notes[0]


def test_a_coarse_clock_keeps_every_sample():
    curve = curve_from_points(np.floor(TIMES), line(TIMES))
    np.testing.assert_allclose(curve.times, TIMES)
    assert "Spread out" in curve.notes[0]


def test_two_recordings_in_one_are_not_interleaved():
    with pytest.raises(PurrformError, match="point 200: time starts again"):
        curve_from_points(np.r_[TIMES, TIMES + 0.01], line(np.r_[TIMES, TIMES + 4]))


def test_a_dropout_stays_a_gap_and_is_told():
    times = np.r_[TIMES[:50], TIMES[149:]]
    curve = curve_from_points(times, line(times))
    np.testing.assert_array_equal(curve.times, times)
    assert curve.notes == (
        "Bridged 1 dropout with a straight line: it lasts 2.0 s, from 1.0 s into the recording "
        "(point 49).",
    )


def test_slow_sampling_and_a_resting_pen_are_not_dropouts():
    assert curve_from_points(TIMES * 20, line(TIMES * 20)).notes == ()
    assert curve_from_points(TIMES + 3 * (TIMES > 2), line(TIMES)).notes == ()


def test_a_plan_view_has_y_away_and_inputs_are_copied():
    points = np.array([[0.0, 1, 0], [1, 1, 2]])
    curve = curve_from_points([0, 1], points)
    points[:] = 9
    assert curve.positions.tolist() == [[0, 1, 0], [1, 1, 2]]
    assert curve_from_points([0, 1], [(0, 0), (1, 2)]).positions[1].tolist() == [1, 0, -2]


@pytest.mark.parametrize(
    ("times", "points", "message"),
    [
        ([0, 1], [(0, 0)], "shape"),
        ([0, 1], [0, 1], "shape"),
        (0, [(0, 0)], "shape"),
        ([0, 1], [(0, 0), (1,)], "points must be a number or an array of numbers"),
        (["soon", "later"], [(0, 0), (1, 1)], "times must be a number or an array of numbers"),
        ([0], [(0, 0)], "only one point"),
        ([0, 1], np.full((2, 3), np.nan), "no point"),
        ([0, 1e4], [(0, 0), (1, 1)], "one hour"),
    ],
)
def test_unusable_arrays_are_refused(times, points, message):
    with pytest.raises(PurrformError, match=message):
        curve_from_points(times, points)
