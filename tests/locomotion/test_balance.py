import numpy as np
import pytest

from purrform.locomotion.chunks import TICK
from purrform.locomotion.posture.balance import balance_shift, into_support, zero_moment_point

SQUARE = np.array([[0.2, -0.5], [0.2, 0.5], [-0.2, -0.5], [-0.2, 0.5]])


def test_the_zero_moment_point_trails_an_accelerating_body():
    times = np.arange(50) * TICK
    masses = np.zeros((50, 2, 3)) + np.array([[0, 1, -0.5], [0, 1, 0.5]])
    masses[..., 0] += 0.3 * times[:, None] ** 2 / 2
    point, weight = zero_moment_point(masses, np.zeros(50))
    assert point[25] == pytest.approx([masses[25, 0, 0] - 0.3, 0])
    assert weight[25] == pytest.approx(1)


@pytest.mark.parametrize(
    ("point", "down", "move"),
    [
        ((0.1, 0.3), (1, 1, 1, 1), (0, 0)),
        ((0.5, 0.0), (1, 1, 1, 1), (-0.3, 0)),
        ((0.1, 0.0), (1, 1, 1, 0), (0, 0)),
        ((0.0, 0.0), (1, 1, 0, 0), (0.2, 0)),
        ((0.0, 0.0), (0, 0, 0, 1), (-0.2, 0.5)),
        ((3.0, 3.0), (0, 0, 0, 0), (0, 0)),
    ],
)
def test_the_least_move_into_the_support(point, down, move):
    found = into_support(np.array([point]), SQUARE[None], np.array([down], bool))
    assert found[0] == pytest.approx(move)


def test_the_trunk_shifts_over_the_planted_side_before_the_other_lifts():
    masses = np.zeros((400, 2, 3)) + np.array([[0, 1, -0.5], [0, 1, 0.5]])
    down = np.ones((400, 4), bool)
    down[200:, 2:] = False
    shift = balance_shift(masses, np.zeros(400), np.tile(SQUARE, (400, 1, 1)), down)
    assert not shift[:80].any()
    assert 0 < shift[190, 0] < shift[350, 0]
    assert shift[350] == pytest.approx([0.085, 0], abs=0.01)
