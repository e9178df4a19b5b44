"""Legs of one piece, and the hinged legs of robots, stay on the body and on the ground."""

import numpy as np
import pytest
from fittings import posed_skin, skin_of
from measures import Measured
from toys import blocky, robot, toy

import purrform

HIP = 0.23


@pytest.fixture(scope="module")
def pig(tmp_path_factory):
    made = toy(tmp_path_factory.mktemp("pig"), blocky((10, 8, 16), (4, 6), 8, 0))
    return purrform.load_rig(made.path, height=HIP)


def along(rig, speed):
    return purrform.Take(rig=rig).with_path(
        purrform.curve_from_points([0, 3], [[0, 0, 0], [0, 0, 3 * speed]])
    )


@pytest.mark.parametrize(("speed", "most_slide"), [(0.6, 0.01), (1.5, 0.1), (4.0, 0.26)])
def test_a_strut_swings_from_its_socket_over_a_planted_sole(pig, speed, most_slide):
    measured = Measured(purrform.plan(along(pig, speed)))
    assert measured.faults().keys() <= {"slide"}  # which counts the rise and fall of a sole's edge
    for leg, sole, heights in zip(range(4), measured.soles, measured.heights, strict=True):
        for down, up in measured.plan.stances[leg][1:-1]:
            frames = slice(*np.searchsorted(measured.times, [down + 0.01, up - 0.01]))
            moves = np.linalg.norm(np.diff(sole[frames, :, ::2], axis=0), axis=2) / HIP
            assert np.where(heights[frames][1:] < 0.015, moves, np.inf).min(1).sum() < 0.005
    shifts = measured.motion.shifts[:, [leg.lower for leg in pig.anatomy.legs]] / HIP
    assert shifts[..., 1].min() > -0.03  # no gap opens above it
    assert abs(shifts[..., ::2]).max() < most_slide
    leg = measured.anatomy.legs[0]
    assert np.ptp(measured.direction(leg.lower, leg.toes)[:, 2]) > 0.6


@pytest.mark.parametrize("action", ["sit", "lie"])
def test_a_toy_rests_on_the_ground_with_its_hind_legs_laid_out(pig, action):
    plan = purrform.plan(along(pig, 0.5).with_action(action, 1.5, 4.0))
    measured = Measured(plan, 4.0, 4.01)
    heights = posed_skin(plan, [4.0])[0, :, 1] / HIP
    on_trunk = np.concatenate([part.owners for part in pig.parts]) == pig.anatomy.spine[0]
    assert heights.min() > -0.015
    assert heights[on_trunk].min() < 0.03 < skin_of(pig)[on_trunk, 1].min() / HIP
    leg = pig.anatomy.legs[0]
    assert measured.direction(leg.lower, leg.toes)[0, 2] > 0.9


def test_a_toy_on_stubs_is_not_blown_up_to_give_it_its_species_hips(tmp_path):
    made = toy(tmp_path, blocky((14, 14, 14), (4, 3), 0, 0))
    rig = purrform.load_rig(made.path, preset="dog")
    assert 0.4 < skin_of(rig)[:, 1].max() < 1.0


def test_a_robots_links_stay_on_their_hinges_and_bend_as_they_were_built(tmp_path):
    rig = purrform.load_rig(toy(tmp_path, robot(4)).path, height=HIP, preset="horse")
    measured = Measured(purrform.plan(along(rig, 1.5)))
    assert not measured.faults()
    for leg in rig.anatomy.legs:
        assert abs(measured.motion.shifts[:, [leg.upper, leg.lower, leg.toes]]).max() < 0.01 * HIP
        thigh, shin = (measured.direction(j, leg.toes)[:, 2] for j in (leg.upper, leg.lower))
        assert (shin > thigh).all()
