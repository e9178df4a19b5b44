import numpy as np
import pytest

from purrform.wand.curve_file import curve_from_points


def carried(rate=60, seconds=6):
    times = np.arange(rate * seconds) / rate
    jitter = np.random.default_rng(0).normal(0, 0.001, (len(times), 3))
    return times, np.c_[np.sin(times), 1.1 + 0 * times, 0.5 * times] + jitter


@pytest.mark.parametrize("rate", [10, 30, 240])
@pytest.mark.parametrize(
    "lost", [[20], range(20, 40), [20, 22, 24, 25, 27], range(9), range(-5, 0), range(9, 60, 3)]
)
def test_a_lost_trackers_zeros_are_bridged(rate, lost):
    times, points = carried(rate)
    points[list(lost)] = 0
    curve = curve_from_points(times, points)
    np.testing.assert_array_equal(curve.positions, np.delete(points, list(lost), 0))
    assert f"Bridged {len(lost)} sample" in curve.notes[0]
    assert "reported 0, 0, 0" in curve.notes[0]


@pytest.mark.parametrize("wild", [[50], [50, 51, 52], [50, 52], [1, 90, 200, 358]])
@pytest.mark.parametrize("offset", [0.4, -30, 1e9])
def test_brief_wild_positions_are_bridged(wild, offset):
    times, points = carried()
    points[wild, 0] += offset
    curve = curve_from_points(times, points)
    np.testing.assert_array_equal(curve.positions, np.delete(points, wild, 0))
    assert f"point {wild[0]}) where the tracker gave a wild position" in curve.notes[0]


def real_curves():
    t = np.arange(300) / 60
    flat, pulse = 0 * t, 1.0 * (abs(t - 2) < 0.5)
    yield "starts at the origin", t, np.c_[5 * t, flat]
    yield "waits at the origin", t, np.c_[np.maximum(t - 1, 0) * 8, flat]
    yield "ends at the origin", t, np.c_[np.minimum(t - 4, 0) * 8, flat]
    yield "passes through", t, np.c_[t - 2, 3 * (t - 2)]
    yield "bounces off", t, np.c_[9 * abs(t - 2), flat]
    yield "skips through", t, np.c_[t - 2 + np.sign(t - 2), flat]
    yield "steps up and back", t, np.c_[0.3 * pulse, flat]
    yield "steps and stays", t, np.c_[t + pulse, flat + 1]
    yield "flicks", t, np.c_[0.01 * t + 0.5 * np.exp(-(((t - 2) / 0.04) ** 2)), flat + 1]
    yield "creeps by pixels", t, np.c_[np.round(1.4 * np.sin(9 * t)), np.round(t) % 2]
    yield "zigzags", t, np.c_[np.arange(300) % 2 * 40, 10 * t]
    dot = np.arange(300) == 100
    yield "dots an i", t + 0.3 * (t >= t[100]) + 0.3 * (t > t[100]), np.c_[t, 1 + 5 * dot]
    yield "few waypoints", t[:5], [(5, 5), (5, 5.1), (0, 0), (5, 5.2), (5, 5.3)]
    yield "slow waypoints", 60 * t[:20], [(9 + n / 9, 9) if n != 9 else (0, 0) for n in range(20)]


@pytest.mark.parametrize(
    ("times", "points"), [pytest.param(*curve, id=name) for name, *curve in real_curves()]
)
def test_real_movement_is_never_touched(times, points):
    assert len(curve_from_points(times, points).times) == len(times)


@pytest.mark.parametrize("seed", range(20))
def test_a_fast_pen_in_whole_pixels_is_never_touched(seed):
    random = np.random.default_rng(seed)
    speeds = np.exp(np.convolve(random.normal(0, 2.5, 404), np.ones(5) / 5, "valid"))
    headings = np.cumsum(random.normal(0, 0.7, 400))
    points = np.round(np.cumsum(speeds * [np.cos(headings), np.sin(headings)], axis=1).T)
    times = np.cumsum(random.uniform(0.004, 0.02, 400))
    for origin in (0, 150, -1):
        assert len(curve_from_points(times, points - points[origin]).times) == 400


@pytest.mark.parametrize(("rate", "seconds"), [(1, 8), (10, 6), (60, 6)])
@pytest.mark.parametrize("wild", [[0], [-1], [0, -1]])
def test_a_wild_first_or_last_sample_is_left_out(rate, seconds, wild):
    times, points = carried(rate, seconds)
    points[wild] += (50, 0, 50)
    curve = curve_from_points(times, points)
    np.testing.assert_array_equal(curve.positions, np.delete(points, wild, 0))
    assert f"Left out {len(wild)} sample" in curve.notes[0]


def test_a_brief_wild_run_at_an_end_is_left_out():
    times, points = carried()
    points[:3] += 2
    np.testing.assert_array_equal(curve_from_points(times, points).positions, points[3:])
