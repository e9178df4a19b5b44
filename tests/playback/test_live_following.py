"""The animal that follows a path while it is being made."""

import math

import numpy as np
import pytest
from followings import FPS, GALLOP, TROT, WALK, Live, steered

import purrform
from purrform.body.model import measure
from purrform.playback.live.replan import Trail
from purrform.species.schema import TOP_SPEED

CAT = purrform.Take().rig


def leaves_the_ground(seen):
    """When each jump is well under way."""
    return seen.times[1:][np.diff(1 * (seen.hips[:, 1] > 1.5 * seen.size)) > 0]


@pytest.fixture(scope="module")
def tour():
    moves = [(8, WALK, 0), (8, TROT, 1.2), "jump", (14, GALLOP, 0.6), (14, 0, 0.6)]
    return Live(*steered(CAT, *moves))


def test_it_sets_off_at_once_keeps_close_and_stands_when_let_go(tour):
    assert tour.times[(~tour.down.all(axis=1)).argmax()] < 0.2
    assert 0.1 < tour.lags().min() < tour.lags().max() < 0.35
    assert tour.down[-10:].all()
    assert math.dist(tour.track[-1], tour.wand.positions[-1]) < 0.1 * tour.size


def test_paws_hold_and_nothing_pops_as_the_plan_changes(tour):
    assert len(tour.stretches) > 50
    assert tour.slides[:, 0].max() < 0.03
    assert tour.sink()[0] < 0.015
    assert tour.pops.max() < 1.25 * tour.played.pops.max()


def test_it_plays_back_as_it_was_seen(tour):
    assert tour.stray() < 0.2
    (live,), (played,) = leaves_the_ground(tour), leaves_the_ground(tour.played)
    places = tour.track[round(live * FPS)], tour.played.plan.track(played)[0][0]
    assert math.dist(*places) < 0.3 * tour.size
    strides = [(np.diff(1 * seen.down, axis=0) > 0).sum() for seen in (tour, tour.played)]
    assert strides[0] == pytest.approx(strides[1], rel=0.1)


def test_slow_planning_and_a_fidgeting_stick_leave_the_paws_planted():
    moves = [(2, TROT, 0), (3, 0, 0), (4, TROT, -2), (3, GALLOP, 1), (3, WALK, 3), (11, 0, 3)]
    live = Live(*steered(CAT, *moves), delay=12)
    assert np.median(live.slides[:, 0]) < 0.01
    assert live.slides[:, 0].max() < 0.1
    assert live.down[-1].all()


def test_a_jump_on_the_spot_is_made_once_and_goes_nowhere():
    live = Live(*steered(CAT, (2, 0, 0), "jump", (6, 0, 0)))
    assert len(leaves_the_ground(live)) == 1
    assert np.abs(live.track).max() < 0.05 * live.size


def test_a_walked_wand_is_followed_from_where_it_starts_and_its_w_is_jumped():
    times = np.arange(0, 5.5, 1 / FPS)
    way = np.interp(times, [0, 0.3, 5.5], [0, 0, 5.2])
    dips = np.interp(times, np.linspace(2, 2.9, 5), [0, -0.18, 0.12, -0.18, 0])
    shaking = np.random.default_rng(7).normal(0, 0.001, (len(times), 3))
    positions = np.column_stack([3 + 0.02 * np.sin(5.5 * way), 1 + dips, way]) + shaking
    live = Live(purrform.Recording(times, positions), walked=True, delay=6)
    assert math.dist(live.track[10], (3, 0, 0)) < 0.02
    assert np.median(live.lags()) == pytest.approx(0.8, abs=0.15)
    (jump,) = leaves_the_ground(live)
    assert live.track[round(jump * FPS), 2] == pytest.approx(2.15, abs=0.7)


@pytest.mark.parametrize("metres", [30.0, 5000.0])
def test_a_wand_that_outruns_it_does_not_drag_it_along(metres):
    times = np.arange(0, 4, 1 / FPS)
    positions = np.outer(np.interp(times, [0.3, 2.5], [0, metres]), (0, 0, 1))
    live = Live(purrform.Recording(times, positions), delay=15)
    speeds = np.diff(live.track[:, 2]) * FPS
    assert -0.1 < speeds.min() < 3 < speeds.max() < 1.2 * TOP_SPEED * math.sqrt(9.81 * live.size)


def test_what_is_planned_does_not_grow_with_the_path():
    build, sizes = measure(CAT), []
    times = np.arange(0, 600, 1 / FPS)
    wand = purrform.Recording(times, np.column_stack([np.sin(times / 3), 0 * times, times]))
    trail = Trail(build, np.zeros(2), 0.0, np.zeros(2), 0.25)
    for count in (10 * FPS, len(times)):
        so_far = purrform.Recording(times[:count], wand.positions[:count])
        hand = times[count - 1] / build.time_scale
        curve = trail.around(so_far, hand, hand - 1)
        sizes.append((len(curve.times), np.ptp(curve.times)))
    assert sizes[1] == pytest.approx(sizes[0], rel=0.05)
