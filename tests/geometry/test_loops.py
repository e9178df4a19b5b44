"""The compiled loops, against NumPy's and SciPy's own, and the sharing of work among threads."""

import subprocess
import sys
import threading

import numpy as np
import pytest
from scipy import ndimage

from purrform.geometry import curves, filters
from purrform.geometry.vec_quat import multiply, pitched, quat_from_ypr, yawed
from purrform.runtime import threads as sharing

LAYOUTS = [np.ascontiguousarray, np.asfortranarray, lambda rows: rows[::-1, :1]]


def noise(*shape):
    return np.random.default_rng(sum(shape)).normal(size=shape)


def test_a_yaw_or_a_pitch_alone_is_the_whole_product():
    for *angles, by in (3 * noise(20, 4)).tolist():
        q = quat_from_ypr(*angles)
        assert yawed(q, by) == pytest.approx(multiply(q, quat_from_ypr(by, 0.0, 0.0)))
        assert pitched(q, by) == pytest.approx(multiply(q, quat_from_ypr(0.0, by, 0.0)))


def test_sines_and_cosines():
    angles = np.concatenate([np.linspace(-40, 40, 10_001), np.arange(-8, 9) * np.pi / 2])
    assert curves.sines_and_cosines(angles) == pytest.approx(
        np.array([np.sin(angles), np.cos(angles)]), abs=2e-14
    )
    assert curves.sines_and_cosines(np.array(0.0)).tolist() == [0, 1]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("count", [1, 2, 30, 1500])
def test_filters_hold_their_ends_as_scipys_do(layout, count):
    values, weights = layout(noise(count, 3)), noise(7)
    wanted = ndimage.correlate1d(values, weights, 0, mode="nearest")
    assert filters.weigh(values, weights) == pytest.approx(wanted)
    wanted = ndimage.gaussian_filter1d(values, 3.0, 0, mode="nearest")
    assert filters.smooth(values, 3.0) == pytest.approx(wanted)
    wanted = values
    for _ in range(3):
        wanted = ndimage.uniform_filter1d(wanted, 25, 0, mode="nearest")
    assert filters.smooth(values, 12.4) == pytest.approx(wanted)


@pytest.mark.parametrize("sigma", [4.4, 40.8])
@pytest.mark.parametrize("count", [1, 2, 30, 1500])
def test_a_pinned_blur_reflects_a_line_about_its_ends(count, sigma):
    values = noise(count, 2)
    mirrored = np.pad(values, [(200, 200), (0, 0)], "reflect", reflect_type="odd")
    wanted = filters.smooth(mirrored, sigma)[200:-200]
    np.testing.assert_allclose(filters.smooth_pinned(values, sigma), wanted, atol=1e-10)


@pytest.mark.parametrize("radius", [0, 1, 2, 29, 64])
@pytest.mark.parametrize("count", [1, 2, 30, 1500])
def test_spread_is_the_largest_value_nearby(count, radius):
    values = noise(count, 2, 3)
    wanted = ndimage.maximum_filter1d(values, 2 * radius + 1, 0, mode="nearest")
    np.testing.assert_array_equal(filters.spread(values, radius), wanted)


def test_a_lookup_stays_within_its_table_whatever_the_index():
    found = curves.lookup(np.array([2.0, 4.0]), np.array([-np.inf, np.nan, 0.25, 1e300]))
    assert found.tolist() == [2, 2, 2.5, 4]


def test_easing_many_values_is_easing_each():
    values = noise(400, 3).T
    assert filters.ease(values, 1.0, -0.5) == pytest.approx(
        np.array([filters.ease(row, 1.0, -0.5) for row in values])
    )


@pytest.mark.parametrize("layout", LAYOUTS)
def test_walks_along_a_polyline(layout):
    points = layout(noise(50, 3).repeat(2, axis=0))  # every other piece has no length
    along = curves.arc_length(points)
    assert np.diff(along) == pytest.approx(np.linalg.norm(np.diff(points, axis=0), axis=1))
    at = curves.evenly(-1.0, along[-1] + 1, 333)
    assert at == pytest.approx(np.linspace(-1.0, along[-1] + 1, 333))
    assert curves.spaced(points, along, at) == pytest.approx(curves.resample(at, along, points))
    assert curves.lookup(points, at) == pytest.approx(curves.resample(at, np.arange(100), points))
    assert curves.rates(points, 0.1) == pytest.approx(np.gradient(points, 0.1, axis=0))


@pytest.mark.parametrize("cores", [1, 2, 5])
def test_each_job_is_done_once_and_no_thread_is_left(monkeypatch, cores):
    monkeypatch.setattr(sharing, "cores", lambda: cores)
    done, threads = [], set(threading.enumerate())
    sharing.share_out(lambda job=job: done.append(job) for job in range(200))
    assert sorted(done) == list(range(200))
    with pytest.raises(ZeroDivisionError):
        sharing.share_out(lambda job=job: 1 / job for job in range(200))
    assert set(threading.enumerate()) <= threads


def test_importing_the_planner_compiles_nothing():
    program = """
import purrform.runtime.jit as compiling
compiling._wrap = None
import purrform.playback.plan, purrform.export.writer, purrform.studio.server
"""
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
