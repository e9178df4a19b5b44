import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.integrate import solve_ivp
from scipy.spatial.transform import Rotation

from purrform.geometry import curves, filters, ik, quaternions, vec_quat
from purrform.geometry.filters import Spring

seeded = settings(derandomize=True, max_examples=50, deadline=None, database=None)
angles = st.floats(-3, 3)
bones = st.floats(0.1, 1)


@seeded
@given(angles, angles, angles)
def test_scalar_and_array_quaternions_agree_with_scipy(yaw, pitch, roll):
    turn, vector = vec_quat.quat_from_ypr(yaw, pitch, roll), (0.3, -0.5, 0.8)
    expected = Rotation.from_euler("YXZ", [yaw, pitch, roll])
    assert vec_quat.rotate(turn, vector) == pytest.approx(expected.apply(vector))
    assert quaternions.to_matrix(np.array(turn)) == pytest.approx(expected.as_matrix())
    twice = quaternions.multiply(np.array(turn), np.array(turn))
    assert vec_quat.multiply(turn, turn) == pytest.approx(twice)


@seeded
@given(bones, bones, st.floats(0, 1), st.sampled_from([-1, 1]))
def test_two_bones_end_on_their_target(upper, lower, share, bend):
    distance = max(abs(upper - lower) + share * 2 * min(upper, lower), 0.01)
    first, second = ik.two_bones(upper, lower, distance, bend)
    end = upper * np.exp(1j * first) + lower * np.exp(1j * second)
    assert end == pytest.approx(distance, abs=1e-6)
    assert first * bend >= 0


def test_two_bones_out_of_reach_point_at_their_target():
    assert ik.two_bones(1, 1, 5, 1) == (0, 0)


def test_the_spring_solves_its_equation_and_overshoots():
    spring, times = Spring(9.0, 0.5), np.linspace(0, 2, 50)
    solved = solve_ivp(
        lambda _, y: [y[1], 81 * (1 - y[0]) - 9 * y[1]], (0, 2), [0, 0], t_eval=times, rtol=1e-9
    )
    assert spring.step(times) == pytest.approx(solved.y[0], abs=1e-4)
    assert spring.step(times).max() > 1.1


def test_a_following_spring_forgets():
    target = np.r_[np.random.default_rng(0).normal(size=50), np.ones(150)]
    assert Spring(3.0, 0.5).follow(target, 0.05, 5.0)[150:] == pytest.approx(1)


@pytest.mark.parametrize("count", [2, 5, 200])
def test_pinned_smoothing_keeps_lines_and_ends(count):
    line = np.linspace([0, 1], [3, -2], count)
    assert filters.smooth_pinned(line, 9.0) == pytest.approx(line)
    noise = np.random.default_rng(0).normal(size=count)
    assert filters.smooth_pinned(noise, 9.0)[[0, -1]] == pytest.approx(noise[[0, -1]])


def test_an_envelope_is_never_under_its_values():
    values = np.random.default_rng(0).normal(size=300)
    assert (filters.envelope(values, 7) >= values - 1e-12).all()


def test_a_b_spline_keeps_lines_and_never_overshoots():
    at = np.linspace(1, 8, 40)
    assert curves.b_spline(np.arange(10.0)[:, None], at)[:, 0] == pytest.approx(at)
    step = curves.b_spline(np.repeat([[0.0], [1.0]], 5, axis=0), at)
    assert step.min() >= 0
    assert step.max() <= 1 + 1e-12
