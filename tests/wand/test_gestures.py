import numpy as np
import pytest
from curves import clock, letter_w

from purrform.wand.gestures import find_hops

TIMES = clock(12)


def bob(amplitude=0.02, hertz=1.9):
    return 1.1 + amplitude * np.sin(2 * np.pi * hertz * TIMES)


@pytest.mark.parametrize(
    "shape",
    [
        {},
        {"width": 0.6},
        {"width": 4.0},
        {"dips": (0.3, 0.08)},
        {"dips": (0.06, 0.25)},
        {"peak": 0.0},
        {"peak": -0.06, "dips": (0.3, 0.3)},
        {"peak": 0.08, "dips": (0.08, 0.08)},
        {"peak": 0.9},
    ],
    ids=str,
)
def test_a_w_is_found_whatever_its_shape(shape):
    (hop,) = find_hops(TIMES, bob() + letter_w(TIMES, 6, **shape))
    assert hop.time == pytest.approx(6, abs=0.3)


def test_a_w_with_sharp_corners_sampled_sparsely():
    (hop,) = find_hops(
        np.array([0, 3, 3.4, 3.8, 4.2, 4.6, 8]), np.array([1, 1, 0.8, 1.3, 0.8, 1, 1])
    )
    assert hop.height == pytest.approx(0.3, abs=0.06)


def test_each_of_several_ws_is_one_hop():
    heights = bob() + sum(letter_w(TIMES, middle, 1.2) for middle in (1.0, 3.5, 6.0, 8.5))
    assert [round(hop.time, 1) for hop in find_hops(TIMES, heights)] == [1.0, 3.5, 6.0, 8.5]


@pytest.mark.parametrize("amplitude", [0.02, 0.05, 0.1, 0.2])
@pytest.mark.parametrize("hertz", [1.0, 1.9, 3.0])
def test_a_bob_is_never_a_hop(amplitude, hertz):
    dice = np.random.default_rng(0)
    gait = np.interp(TIMES, [0, 1, 2, 10, 11, 12], [0, 0, 1, 1, 0, 0])
    heights = 1.1 + gait * (bob(amplitude, hertz) - 1.1) + 0.05 * np.sin(0.5 * TIMES)
    assert find_hops(TIMES, heights + dice.normal(0, 0.003, len(TIMES))) == []


@pytest.mark.parametrize(
    "keys", [(0, -0.3, -0.3, -0.3, 0), (0, 0, 0.3, 0.3, 0.3), (0, 0, -0.3, 0, 0)]
)
def test_stooping_or_raising_the_wand_is_not_a_hop(keys):
    assert find_hops(TIMES, bob() + np.interp(TIMES, [5, 5.4, 5.8, 6.2, 6.6], keys)) == []
