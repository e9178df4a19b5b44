"""Each way of lying down and of getting up."""

from functools import cache

import numpy as np
import pytest
from appendages import TRUNK, adorned, shaggy
from beasts import beast
from curves import standing
from measures import Measured

import purrform
from purrform.body.model import measure
from purrform.body.size import with_preset
from purrform.render.animal import Skin

BUILDS = {
    "horse": "horse",
    "cattle": "horse",
    "pig": "dog",
    "elephant": "elephant",
    "rodent": "dog",
    "lizard": "lizard",
    "tortoise": "lizard",
}
LASTS = 44  # time units


@pytest.fixture(scope="module")
def doing(tmp_path_factory):
    @cache
    def measured(species, *actions):
        made = beast(tmp_path_factory.mktemp("lying"), BUILDS[species])
        rig = purrform.load_rig(made.path, anatomy=made.map, preset=species)
        take = purrform.Take(rig).with_path(purrform.curve_from_points([0, 1], [[0, 0], [0, 0]]))
        seconds = LASTS * measure(rig).time_scale
        for number, name in enumerate(actions):
            take = take.with_action(name, number * seconds, seconds)
        return Measured(purrform.plan(take))

    return measured


def held(measured):
    """The frame in the middle of the first action."""
    return np.searchsorted(measured.times, 0.55 * LASTS * measure(measured.plan.rig).time_scale)


def halfway(ends):
    """The frames at which each end is first and last nearer its lowest than its standing height."""
    low = [np.flatnonzero(end[:, 1] < (end[0, 1] + end[:, 1].min()) / 2) for end in ends]
    return [each[0] for each in low], [each[-1] for each in low]


@pytest.mark.parametrize("name", ["lie", "sleep"])
@pytest.mark.parametrize("species", BUILDS)
def test_it_gets_down_onto_the_ground_and_up_again_cleanly(doing, species, name):
    measured = doing(species, name)
    assert measured.faults() == {}
    skin, frames = Skin(measured.plan.rig), slice(None, None, len(measured.times) // 40)
    poses = zip(measured.points[frames] / measured.size, measured.turns[frames], strict=True)
    assert min(skin.pose(*pose)[0][:, 1].min() for pose in poses) > -0.03
    lying = skin.pose(
        measured.points[held(measured)] / measured.size, measured.turns[held(measured)]
    )
    owners = np.concatenate([part.owners for part in measured.plan.rig.parts])
    assert lying[0][np.isin(owners, measured.anatomy.spine), 1].min() < 0.06
    for end in (measured.hips, measured.chest):
        np.testing.assert_allclose(end[-1], end[0], atol=0.03 * measured.size)


@pytest.mark.parametrize("species", ["horse", "cattle"])
def test_a_hoofed_animal_kneels_first_and_lies_on_folded_forelegs(doing, species):
    measured = doing(species, "lie")
    for leg in measured.anatomy.legs[1::2]:
        wrist = measured.points[:, leg.foot] / measured.size
        down = np.flatnonzero(wrist[:, 1] < 0.1)
        assert measured.hips[down[0], 1] > 0.8 * measured.hips[0, 1]
        assert np.ptp(wrist[down[0] : held(measured), ::2], axis=0).max() < 0.08
        assert measured.direction(leg.foot, leg.toes)[held(measured), 2] < -0.9


@pytest.mark.parametrize(("species", "front_first"), [("horse", True), ("cattle", False)])
def test_a_horse_rises_front_first_and_cattle_hind_first(doing, species, front_first):
    measured = doing(species, "lie")
    _, (hind, front) = halfway([measured.hips, measured.chest])
    assert (front < hind) == front_first


def test_an_elephant_lies_hind_end_first_with_its_hind_feet_behind(doing):
    measured = doing("elephant", "lie")
    (hind, front), _ = halfway([measured.hips, measured.chest])
    assert hind < front
    for leg in measured.anatomy.legs[::2]:
        assert measured.direction(leg.lower, leg.toes)[held(measured), 2] < -0.9


@pytest.mark.parametrize("species", ["pig", "rodent"])
def test_sitting_and_lying_follow_each_other(doing, species):
    assert doing(species, "lie", "sit", "sleep").faults() == {}


def test_cattle_lie_on_one_haunch_with_both_hind_feet_to_the_other_side(doing):
    measured = doing("cattle", "lie")
    pose = measured.points[held(measured)] / measured.size
    for leg in measured.anatomy.legs[::2]:
        assert pose[leg.toes, 0] > pose[measured.anatomy.spine[0], 0] + 0.15
        assert pose[leg.toes, 1] < 0.12


@pytest.mark.parametrize("species", ["horse", "pig", "elephant"])
def test_it_sleeps_flat_on_its_side_with_its_legs_out(doing, species):
    measured = doing(species, "sleep")
    pose = measured.points[held(measured)] / measured.size
    for left, right in zip(measured.anatomy.legs[:2], measured.anatomy.legs[2:], strict=True):
        assert measured.direction(right.upper, left.upper)[held(measured), 1] > 0.95
        for leg in (left, right):
            assert pose[leg.toes, 0] - pose[leg.upper, 0] > 0.45
            assert pose[leg.toes, 1] < 0.2


def test_a_tortoise_sleeps_with_its_head_and_legs_drawn_in(doing):
    measured = doing("tortoise", "sleep")
    awake, asleep = measured.points[[0, held(measured)]] / measured.size
    head, base = measured.anatomy.head, measured.anatomy.neck[0]
    assert asleep[head, 2] < awake[base, 2]
    for leg in measured.anatomy.legs:
        assert abs(asleep[leg.toes, 0]) < 0.6 * abs(awake[leg.toes, 0])


def skin_heights(rig, name):
    """(times, vertices): the skin's heights through an action, in hip heights."""
    seconds, skin = LASTS * measure(rig).time_scale, Skin(rig)
    take = purrform.Take(rig).with_path(standing(1.0)).with_action(name, 0.0, seconds)
    poses = zip(*purrform.plan(take).pose(np.linspace(0, seconds, 41)).world(), strict=True)
    return np.array([skin.pose(points / rig.hip_height, turns)[0][:, 1] for points, turns in poses])


def test_hair_under_the_belly_and_the_tail_stays_above_the_floor(tmp_path):
    rig = purrform.load_rig(shaggy(tmp_path, build="horse").path, preset="cattle")
    heights = skin_heights(rig, "lie")
    assert heights.min() > -0.03
    assert heights[20, -len(rig.parts[-1].positions) :].min() < 0.02


def test_a_trunk_on_a_short_neck_stays_above_the_floor(tmp_path):
    rig, _ = adorned(tmp_path, [TRUNK], build="elephant")
    assert skin_heights(with_preset(rig, "elephant"), "sleep").min() > -0.03


def test_a_horse_folds_its_forelegs_over_a_jump_and_lands_on_straight_ones(tmp_path):
    made = beast(tmp_path, "horse")
    rig = purrform.load_rig(made.path, anatomy=made.map, preset="horse")
    line = purrform.curve_from_points([0, 6], [[0, 0, 0], [0, 0, 24]])
    plan = purrform.plan(purrform.Take(rig).with_path(line, jumps=[purrform.Jump(3, 1.0)]))
    (jump,) = (span for span in plan.gaits if span.name == "jump")
    measured, leg = Measured(plan, jump.start, jump.end), rig.anatomy.legs[1]
    bones = measured.direction(leg.lower, leg.foot), measured.direction(leg.foot, leg.toes)
    fold = np.degrees(np.arccos((bones[0] * bones[1]).sum(axis=1).clip(-1, 1)))
    middle = len(fold) * 2 // 5
    assert fold[middle] > 100
    assert fold[middle + measured.down[middle:, 1].argmax()] < 20
