import numpy as np
import pytest
from curves import CARRIED, clock, corners, letter_w, planned, standing, steady, steered, wander
from measures import Measured

import purrform
from purrform import Block, Jump, Stage
from purrform.geometry.filters import runs
from purrform.stage.stage import STAGES


def flights(seen):
    return [slice(a, b) for a, b in runs(~seen.down.any(axis=1)) if b - a > 0.2 * 240]


def only_flight(plan):
    seen = Measured(plan)
    assert seen.faults() == {}
    (flight,) = flights(seen)
    return seen, flight


def rise(seen, flight):
    middle = (seen.hips + seen.chest)[:, 1] / 2
    return middle[flight].max() - middle[0]


@pytest.mark.parametrize("speed", [0.4, 1.4, 3.5])
@pytest.mark.parametrize("height", [0.18, 0.5, 0.74])
def test_a_jump_is_ballistic_from_hind_paws_to_front(speed, height):
    seen, flight = only_flight(planned(steady(speed), jumps=[Jump(3.5, height)]))
    assert rise(seen, flight) == pytest.approx(height, abs=0.05)
    middle = (seen.hips + seen.chest)[flight] / 2
    falls = -2 * np.polyfit(seen.times[flight], middle, 2)[0] / 9.81
    assert falls == pytest.approx([0, 1, 0], abs=0.2)
    assert not seen.down[flight.start - 1, 1::2].any()
    assert not seen.down[flight.stop, ::2].any()
    assert seen.hips[flight.start - 72 : flight.start, 1].min() < seen.hips[0, 1] - 0.025
    assert seen.chest[flight.stop : flight.stop + 72, 1].min() < seen.chest[0, 1] - 0.025
    nose_up = (seen.chest - seen.hips)[flight, 1]
    assert nose_up[0] > 0 > nose_up[-1]


def test_a_w_is_sized_by_its_height_and_the_curves_speed():
    def jump(speed, peak):
        curve = steady(speed, heights=lambda times: CARRIED + letter_w(times, 3.5, peak=peak))
        seen, flight = only_flight(planned(curve))
        return rise(seen, flight), np.ptp(seen.hips[flight, 2])

    low, high, fast = jump(1.2, 0.2), jump(1.2, 0.5), jump(2.4, 0.2)
    assert high[0] > 2 * low[0]
    assert fast[1] > 1.7 * low[1]


def test_a_w_can_be_ignored():
    curve = steady(1.2, heights=lambda times: CARRIED + letter_w(times, 3.5))
    assert flights(Measured(planned(curve, find_jumps=False))) == []


def test_a_jump_takes_the_length_it_is_given():
    seen, flight = only_flight(planned(steady(1.0), jumps=[Jump(3.5, 0.3, length=0.9)]))
    assert np.ptp(seen.hips[flight, 2]) == pytest.approx(0.9, abs=0.1)


@pytest.mark.parametrize("at", [0.0, 4.0, 8.0])
def test_a_jump_from_or_to_a_stand(at):
    times = clock(8)
    curve = steered(times, np.interp(times, [0, 1, 2, 3, 5, 6, 7, 8], [0, 1, 1, 0, 0, 1, 1, 0]))
    seen, flight = only_flight(planned(curve, jumps=[Jump(at, 0.3)]))
    assert rise(seen, flight) == pytest.approx(0.3, abs=0.05)


@pytest.mark.parametrize("moments", [(3.0,), (9.0,), (4.0, 9.0), (5.0, 5.3), (15.0,)])
def test_a_jump_at_rest_is_made_on_the_spot_and_on_time(moments):
    times = clock(18)
    curve = steered(times, np.interp(times, [0, 1.5, 2, 11, 11.5, 13, 13.5], [1, 1, 0, 0, 1, 1, 0]))
    plan, plain = planned(curve, jumps=[Jump(at, 0.3) for at in moments]), planned(curve)
    seen = Measured(plan)
    assert seen.faults() == {}
    assert len(flights(seen)) == len(moments)
    for flight in flights(seen):
        assert np.ptp(plan.track(seen.times[flight])[0], axis=0).max() < 1e-6
        assert rise(seen, flight) == pytest.approx(0.3, abs=0.05)
    assert seen.times[flights(seen)[0]].mean() == pytest.approx(moments[0] + 0.5, abs=0.4)
    assert plan.duration == pytest.approx(plain.duration, abs=0.6)


def test_a_panting_animal_can_jump_on_the_spot():
    take = purrform.Take().with_path(standing(5.0), jumps=[Jump(2.5, 0.5)], style="sneak")
    only_flight(purrform.plan(take.with_action("pant", at=1.0, duration=4.0)))


def test_a_w_from_a_wand_that_never_travels():
    times = clock(6)
    plan = planned(steered(times, 0.0, heights=CARRIED + letter_w(times, 3.0)))
    assert [span.name for span in plan.gaits] == ["stand", "jump", "stand"]
    assert plan.notes == ()
    only_flight(plan)


@pytest.mark.parametrize("speed", [0.2, 0.4, 0.7])
def test_the_time_that_jumps_gain_on_a_slow_curve_is_waited_out(speed):
    curve = corners([(-2, 3.4), (2, 3.4)], speed)
    plan = planned(curve, STAGES["playroom"])
    assert plan.duration == pytest.approx(planned(curve).duration, abs=0.7)
    assert Measured(plan).faults() == {}


def test_jumps_that_cannot_be_made_as_asked_are_noted():
    assert "Left out" in planned(steady(0.3, 1.5), jumps=[Jump(0.7, length=1.0)]).notes[-1]
    assert "Lowered" in planned(steady(1.0), jumps=[Jump(3.0, 5.0)]).notes[-1]


@pytest.mark.parametrize("seed", range(3))
def test_wanders_with_jumps_are_sound(seed):
    seen = Measured(planned(wander(seed, jumps=4, top=4)))
    assert len(flights(seen)) == 4
    assert seen.faults() == {}


@pytest.mark.parametrize("speed", [0.5, 1.5, 3.5])
def test_the_playrooms_ramps_are_crossed_with_paws_on_them(speed):
    seen = Measured(planned(corners([(0, -1), (0, 8)], speed), STAGES["playroom"]))
    assert seen.faults() == {}
    assert flights(seen) == []


@pytest.mark.parametrize("speed", [0.5, 1.5, 3.5])
def test_the_body_pitches_with_a_slope(speed):
    hill = Stage((Block(0, 3, 4, 2, 0.0, 1.0), Block(0, 7, 4, 2, 1.0, 0.0)))
    curve = corners([(0, -1), (0, 11)], speed)
    seen, level = Measured(planned(curve, hill)), Measured(planned(curve))
    assert seen.faults() == {}
    nose_up, z = (seen.chest - seen.hips - level.chest + level.hips)[:, 1], seen.hips[:, 2]
    assert nose_up[(z > 2) & (z < 4)].mean() > 0.04
    assert nose_up[(z > 6) & (z < 8)].mean() < -0.04


@pytest.mark.parametrize("speed", [0.5, 2.5])
@pytest.mark.parametrize(
    ("height", "slant"), [(0.12, 0.0), (0.3, 0.0), (0.3, 0.5), (0.6, 0.0), (0.95, 0.0)]
)
def test_a_platform_is_jumped_onto_and_off(speed, height, slant):
    stage = Stage((Block(0, 3, 2.0, 4.0, height, heading=slant),))
    seen = Measured(planned(corners([(0, 0), (0, 6.5)], speed), stage))
    assert seen.faults() == {}
    is_kerb = height < 0.15 and speed < 1  # which a walking cat steps onto
    assert [span.name for span in seen.plan.gaits].count("jump") == (0 if is_kerb else 2)
    assert all(np.isclose(prints[:, 1], height).any() for prints in seen.plan.prints)


def test_a_kerb_is_stepped_over_and_a_hurdle_is_cleared_in_one():
    for block, jumps in ((Block(0, 2, 1, 2, 0.04), 0), (Block(0, 2, 0.1, 2, 0.25), 1)):
        seen = Measured(planned(corners([(0, 0), (0, 4)], 0.7), Stage((block,))))
        assert seen.faults() == {}
        assert len(flights(seen)) == jumps


def test_a_path_that_brushes_a_wall_keeps_clear_of_it():
    stage = Stage((Block(0.52, 2, 2, 1, 0.4),))
    seen = Measured(planned(corners([(0, 0), (0, 4)], 0.7), stage))
    assert seen.faults() == {}
    assert seen.hips[abs(seen.hips[:, 2] - 2) < 0.8, 0].max() < -0.08
