from functools import cache

import numpy as np
import pytest
from curves import clock, planned, steady, steered
from measures import Measured, names, phases

import purrform
from purrform.body.species import species_of
from purrform.errors import PurrformError
from purrform.locomotion.style import ForcedGait
from purrform.species.catalogue import species_names

KINDS = {  # the share of a walking stride by which a forefoot follows its hind foot, and the ladder
    "bear": (0.17, "walk amble canter"),
    "cat": (0.21, "walk trot gallop"),
    "cattle": (0.29, "walk trot gallop"),
    "deer": (0.3, "walk trot gallop"),
    "dog": (0.17, "walk trot canter gallop"),
    "elephant": (0.17, "walk amble"),
    "giraffe": (0.14, "walk gallop"),
    "horse": (0.24, "walk trot canter gallop"),
    "lizard": (0.44, "walk trot"),
    "pig": (0.26, "walk trot gallop"),
    "rabbit": (None, "hop half-bound"),
    "rodent": (0.36, "walk trot half-bound"),
    "short-legged": (0.21, "walk trot gallop"),
    "tortoise": (0.42, "walk"),
}


@cache
def cat_as(preset):
    return purrform.load_rig(preset=preset)


@cache
def cruising(preset, speed):
    return Measured(planned(steady(speed, 6.0), rig=cat_as(preset)), 2.5, 4.0)


def forced(gait, speed, turn_rate=0.0):
    return planned(steady(speed, 6.0, turn_rate), gaits=[ForcedGait(gait, 0.0, 6.0)])


def test_a_preset_that_is_given_wins_and_an_unknown_one_is_refused():
    assert [species_of(cat_as(name)).name for name in (None, "horse")] == ["cat", "horse"]
    with pytest.raises(PurrformError, match="cat, cattle, deer, dog"):
        species_of(cat_as("camel"))


def test_a_pace_pairs_the_legs_of_a_side():
    plan = forced("pace", 1.2)
    _, lf, rh, rf = phases(plan, 3)
    assert names(plan) == ["stand", "pace", "stand"]
    assert (lf, rh, rf) == pytest.approx((0.04, 0.5, 0.54), abs=0.03)
    assert Measured(plan).faults() == {}


@pytest.mark.parametrize("turn_rate", [-0.5, 0.5])
def test_a_canter_has_three_beats_and_leads_with_the_inside_foreleg(turn_rate):
    plan = forced("canter", 2.4, turn_rate)
    lh, lf, rh, rf = np.array([0, *phases(plan, 3)[1:]])
    first, hind, fore, lead = (rh, lh, rf, lf) if turn_rate > 0 else (lh, rh, lf, rf)
    beats = (np.array([hind, fore, lead]) - first) % 1
    assert beats == pytest.approx((0.25, 0.27, 0.53), abs=0.04)
    assert Measured(plan).faults() == {}


@pytest.mark.parametrize("preset", species_names())
def test_each_preset_goes_up_and_down_its_own_gaits_without_a_stumble(preset):
    times = clock(14)
    speeds = np.interp(times, [0, 1, 7, 13, 14], [0.5, 0.5, 4.5, 0.5, 0.5])
    plan = planned(steered(times, speeds), rig=cat_as(preset))
    up = ["stand", *KINDS[preset][1].split()]
    assert names(plan) == [*up, *up[-2::-1]]
    for stances in plan.stances:
        assert np.abs(np.diff(np.log(np.diff(stances[2:-2, 0])))).max() < np.log(1.4)
    assert Measured(plan).faults() == {}


def test_a_dog_paces_only_if_it_is_asked_to():
    dog, asked = cat_as("dog"), [ForcedGait("pace", 0.0, 7.0)]
    assert "pace" not in names(planned(steady(1.0), rig=dog))
    assert "pace" in names(planned(steady(1.0), rig=dog, gaits=asked))


@pytest.mark.parametrize("preset", [name for name, (lag, _) in KINDS.items() if lag])
def test_each_species_walks_with_its_own_footfalls(preset):
    plan = planned(steady(0.4, 6.0), rig=cat_as(preset))
    assert phases(plan, 3)[1] == pytest.approx(KINDS[preset][0], abs=0.07)


@pytest.mark.parametrize("speed", [1.2, 6.0])
def test_an_elephant_always_has_a_foot_on_the_ground(speed):
    plan, times = planned(steady(speed, 4.0), rig=cat_as("elephant")), np.arange(0.1, 4, 0.002)
    down = [np.searchsorted(stances.ravel(), times) % 2 for stances in plan.stances]
    assert np.sum(down, axis=0).min() >= 1


@pytest.mark.parametrize("speed", [0.4, 1.5, 4.0])
def test_a_rabbits_hind_feet_move_together_at_every_speed(speed):
    right_hind = phases(planned(steady(speed, 6.0), rig=cat_as("rabbit")), 3)[2]
    assert min(right_hind, 1 - right_hind) < 0.05


def test_a_bounding_rabbit_throws_its_hips_above_their_standing_height():
    seen, rig = cruising("rabbit", 4.0), cat_as("rabbit")
    hip = rig.anatomy.legs[0].upper
    assert seen.points[:, hip, 1].max() > 1.15 * rig.hip_height


def test_a_horse_gallops_transverse_on_a_stiff_back_and_a_dog_rotary():
    horse, dog = cruising("horse", 4.0), cruising("dog", 4.0)
    _, lf, rh, rf = phases(horse.plan, 3)
    assert 0 < rf < lf < rh
    _, lf, rh, rf = phases(dog.plan, 3)
    assert 0 < rh < rf < lf
    arches = [
        np.ptp(s.angles(s.anatomy.spine[0])[1] - s.angles(s.anatomy.spine[-1])[1])
        for s in (horse, dog, cruising("cat", 4.0))
    ]
    assert 2 * arches[0] < arches[1] < 0.8 * arches[2]


def test_a_walking_horse_nods_steps_wider_and_hangs_its_tail():
    horse, cat = cruising("horse", 0.6), cruising("cat", 0.6)
    head, tip = cat.anatomy.head, cat.anatomy.tail[-1]
    nods = [np.diff(seen.angles(head)[1]).std() for seen in (horse, cat)]
    assert nods[0] > 2 * nods[1]
    assert abs(horse.plan.prints[1][4, 0]) > 1.3 * abs(cat.plan.prints[1][4, 0])
    assert horse.points[:, tip, 1].max() < 0.5 * cat.size < cat.size < cat.points[:, tip, 1].min()
