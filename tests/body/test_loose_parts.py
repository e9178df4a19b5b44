"""Trunks, ears and bellies are found, hang, and follow through; horns and saddles do not."""

from dataclasses import replace

import appendages as a
import numpy as np
import pytest
from appendages import adorned, skin_of
from curves import standing, steady, wand, wander

import purrform
from purrform import Take
from purrform.body.model import measure
from purrform.export.game_clips.bake import bake
from purrform.export.game_clips.loops import steady_stride
from purrform.locomotion.style import Style

LOOSE = [a.TRUNK, *a.LOP_EARS, a.UDDER, a.MANE, a.SECOND_TAIL]
RIGID = [*a.HORNS, *a.TUSKS, a.SADDLE]


@pytest.fixture(scope="module")
def beast(tmp_path_factory):
    return adorned(tmp_path_factory.mktemp("beast"), LOOSE + RIGID, named=False)


def loose_joints(rig):
    return set(measure(rig).solver_rig.loose_joints[:, 0].tolist())


def degrees(motion, joints):
    """The range through which some joints turn, added up."""
    return np.degrees(2 * np.ptp(motion.rotations[:, joints, :3], axis=0).max(axis=1).sum())


def hang(rig, joints, motion):
    """The direction from a chain's root to its last joint, in each frame."""
    line = np.diff(motion.world()[0][:, [joints[0], joints[-1]]], axis=1)[:, 0]
    return line / np.linalg.norm(line, axis=1, keepdims=True)


@pytest.mark.parametrize("named", [True, False])
def test_loose_parts_are_told_from_rigid_ones(tmp_path, named):
    rig, joints = adorned(tmp_path, LOOSE + RIGID, named=named)
    assert loose_joints(rig) == {joint for rod in LOOSE for joint in joints[rod.name]}


def test_a_name_overrules_shape(tmp_path):
    rods = [replace(a.TRUNK, name="Spike"), replace(a.HORNS[0], name="LeftAntenna")]
    rig, joints = adorned(tmp_path, rods)
    assert loose_joints(rig) == set(joints["LeftAntenna"])


def test_twist_bones_and_poles_are_not_loose(tmp_path):
    rig, joints = adorned(tmp_path, [a.TRUNK], bones=7, poles=True, names=lambda n, _: f"j{n}")
    assert loose_joints(rig) == set(joints["trunk"])


def test_loose_parts_move_in_a_trot_and_rigid_ones_do_not(beast):
    rig, joints = beast
    motion = purrform.plan(Take(rig).with_path(steady(1.8))).pose(np.arange(2, 4, 0.02))
    for rod in LOOSE:
        shifted = np.ptp(motion.shifts[:, joints[rod.name]], axis=0).max() / rig.hip_height
        assert degrees(motion, joints[rod.name]) > 2 or shifted > 0.01, rod.name
    assert degrees(motion, [joint for rod in RIGID for joint in joints[rod.name]]) < 1e-3


def test_a_folded_wing_rocks_a_little_at_its_root_alone(tmp_path):
    rig, joints = adorned(tmp_path, a.WINGS)
    motion = purrform.plan(Take(rig).with_path(steady(1.8))).pose(np.arange(2, 4, 0.02))
    root, *others = joints["wing_L"]
    assert 2 < degrees(motion, [root]) < 15
    assert degrees(motion, others) < 1e-3


def test_a_thick_short_part_is_stiffer(tmp_path):
    swings = []
    for rod in (a.TRUNK, replace(a.TRUNK, reach=(0, -0.4, 0.02), radius=0.1)):
        rig, joints = adorned(tmp_path, [rod])
        motion = purrform.plan(Take(rig).with_path(steady(0.8))).pose(np.arange(0, 7, 0.05))
        swings.append(degrees(motion, joints["trunk"]))
    assert swings[0] > 2 * swings[1] > 0


def test_a_trunk_swings_on_after_a_stop_and_then_hangs(beast):
    rig, joints = beast
    curve = purrform.curve_from_points([0, 3, 8], [[0, 0, 0], [0, 0, 6], [0, 0, 6]])
    plan, times = purrform.plan(Take(rig).with_path(curve)), np.arange(1.5, 8, 0.02)
    ahead = hang(rig, joints["trunk"], plan.pose(times))[:, 2]
    assert ahead[-1] < ahead.max() - 0.1
    assert times[ahead.argmax()] < 4.5
    assert np.ptp(ahead[times > 6]) < 0.1


def test_a_trunk_hangs_from_a_raised_head_and_trails_a_turned_one(beast):
    rig, joints = beast
    take = Take(rig).with_path(standing())
    raised = take.with_layer("head-aim", wand({0: (0, 0, 0), 1: (0, 0.6, 0), 4: (0, 0.6, 0)}))
    motion = purrform.plan(raised).pose([3.5])
    assert motion.world()[1][0, rig.anatomy.head, 0] < -np.sin(np.radians(35) / 2)
    assert hang(rig, joints["trunk"], motion)[0, 1] < -np.cos(np.radians(25))
    turned = take.with_layer("head-aim", wand({0: (0, 0, 0), 0.4: (0.3, 0, 0), 4: (0.3, 0, 0)}))
    times = np.arange(0, 1.5, 0.02)
    still, shaken = (purrform.plan(each).pose(times) for each in (take, turned))
    assert degrees(shaken, joints["trunk"]) > degrees(still, joints["trunk"]) + 15


def test_a_limp_part_that_was_modelled_level_hangs(tmp_path):
    rig, joints = adorned(tmp_path, [replace(a.TRUNK, reach=(0, -0.1, 1.0))], named=False)
    motion = purrform.plan(Take(rig).with_path(standing())).pose([3.0])
    assert hang(rig, joints["trunk"], motion)[0, 1] < -0.6


def test_loose_parts_keep_off_the_ground_smoothly_in_any_order(beast):
    rig, joints = beast
    chains = [joint for rod in LOOSE if rod.bones > 1 for joint in joints[rod.name]]
    for take in (
        Take(rig).with_path(wander(3, 10.0, jumps=1)),
        Take(rig).with_path(standing(10.0)).with_action("sleep", 0.5, 9.0),
    ):
        times = np.arange(0, 10, 1 / 120)
        motion = purrform.plan(take).pose(times)
        assert skin_of(rig, chains, purrform.plan(take).pose(times[::8]))[..., 1].min() > -0.03
        assert np.degrees(2 * abs(np.diff(motion.rotations[:, chains], axis=0)).max()) < 12
        backwards = purrform.plan(take)
        for frame in (1100, 700, 300):
            assert (backwards.pose(times[frame]).rotations == motion.rotations[frame]).all()


def test_a_game_loop_closes(beast):
    rig, joints = beast
    motion = bake(rig, steady_stride(rig, "walk", 0.4, Style()), 60, in_place=True).motion
    assert degrees(motion, joints["trunk"]) > 10
    np.testing.assert_allclose(motion.rotations[0], motion.rotations[-1], atol=1e-4)


def test_the_cats_ears_and_belly_give_a_little():
    rig = purrform.load_rig()
    motion = purrform.plan(Take(rig).with_path(steady(3.0))).pose(np.arange(3, 4, 0.01))
    assert loose_joints(rig) == {*rig.anatomy.ears, rig.anatomy.belly}
    assert 3 < degrees(motion, [rig.anatomy.ears[0]]) < 40
    assert 0.015 < np.ptp(motion.shifts[:, rig.anatomy.belly, 1]) / rig.hip_height < 0.08
