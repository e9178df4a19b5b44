"""Gaits that come from a model's own animations.

The clips are the cat's, exported as an animal with a gait of its own would move, and read back.
"""

import re
from dataclasses import replace

import numpy as np
import pytest
from beasts import beast
from curves import planned, steady, wand
from measures import Measured, names, phases
from rigs import cat_with

import purrform
from purrform.body.clip_cycles import cycle_in
from purrform.body.clip_gaits import gait_clips, gait_notes
from purrform.body.species import species_of
from purrform.formats.gltf.reader import read_gltf
from purrform.geometry import quaternions
from purrform.rig.loader import fit_rig, with_clips_from
from purrform.rig.retarget.model_clips import animation_names, model_clip

MADE = """
[gaits.walk]
loop_speed = 0.4
phases = [0.0, 0.36, 0.5, 0.86]
speeds = [0.4]
periods = [3.6]
duties = [0.6]
tail_swing = 0.6
[carriage.walk]
neck = -0.4
tail = [50, 60, 70, 70, 60, 50]
"""
CLIPS = "walk-loop", "gallop-loop", "back-loop", "turn-left", "attack"
UNIT = (9.81 * purrform.load_rig().hip_height) ** 0.5  # metres a second


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("gaits") / "made.glb"
    purrform.write_clips(cat_with(MADE), path, only=CLIPS, in_place=True, fps=60)
    return path


@pytest.fixture(scope="module")
def rig(file):
    return purrform.load_rig(file, preset="cat", clips_from="own")


def clip(rig, name):
    return model_clip(rig, animation_names(rig).index(name))


def test_clips_are_sorted_by_their_motion(rig, file):
    wanted = {
        animation_names(rig).index(f"{name}-loop"): name for name in ("walk", "gallop", "back")
    }
    model = read_gltf(file)
    for animation in model.json["animations"]:
        del animation["name"]
    assert gait_clips(rig) == gait_clips(fit_rig(replace(rig.source, model=model))) == wanted
    speed = re.search(r"walk-loop is the walk gait, at (\S+) m/s", gait_notes(rig)[0])[1]
    assert float(speed) == pytest.approx(0.4 * UNIT, rel=0.04)


def played(motion, frames, travel=0.0):
    shifts = motion.shifts[frames]
    shifts[:, 0, 2] += travel * np.arange(len(frames)) * motion.times[1]
    times = np.arange(len(frames)) * motion.times[1]
    return replace(motion, times=times, rotations=motion.rotations[frames], shifts=shifts)


@pytest.mark.parametrize(
    ("first", "strides", "short", "travel"),
    [(0, 1, 0, 0), (0, 1, 2, 0), (7, 3, 11, 0), (0, 1, 0, 0.4 * UNIT)],
    ids=["a loop", "with no last key", "several strides cut anywhere", "travelling"],
)
def test_the_stride_and_its_true_speed_are_found(rig, first, strides, short, travel):
    walk = clip(rig, "walk-loop")
    count = len(walk.times) - 1
    frames = (first + np.arange(strides * count + 1 - short)) % count
    cycle = cycle_in(rig, played(walk, frames, travel))
    assert (cycle.period, cycle.speed) == pytest.approx((3.6, 0.4), rel=0.04)
    assert (cycle.middles - cycle.middles[0]) % 1 == pytest.approx([0, 0.36, 0.5, 0.86], abs=0.04)
    assert cycle.duties == pytest.approx(0.6, abs=0.08)


def test_at_its_true_speed_the_gait_is_the_clip(rig):
    walk, gait = clip(rig, "walk-loop"), species_of(rig).gaits["walk"]
    made = walk.world()[0]

    def error(animal):
        plan = planned(steady(gait.loop_speed * UNIT, 5), rig=animal)
        points, turns = plan.pose(np.linspace(2, 2.6, 73)).world()
        points = quaternions.rotate(quaternions.inverse(turns[:, :1]), points - points[:, :1])
        apart = np.linalg.norm(points[:, None] - (made - made[:, :1]), axis=-1).mean(axis=-1)
        return apart.min(axis=0).max() / rig.hip_height, phases(plan, 2)[0]

    assert error(rig) == (pytest.approx(0, abs=0.02), pytest.approx(walk.times[-1], rel=0.06))
    assert error(with_clips_from(rig, None))[0] > 0.08


def test_paws_stay_planted_round_a_bend_and_through_our_gaits(rig):
    plan = planned(steady(4.4, 7, turn_rate=0.5), rig=rig)
    assert {"walk", "trot", "gallop"} <= set(names(plan))
    assert not Measured(plan).faults()


def test_paws_stay_planted_on_stairs_and_under_a_layer(rig):
    stairs = tuple(purrform.Block(0, 2.6 + 0.1 * n, 3.6 - 0.2 * n, 6, 0.06 * n) for n in (1, 2, 3))
    take = purrform.Take(rig, purrform.Stage(stairs)).with_path(steady(0.6, 4.5))
    sway = wand({0: (0, 0, 0), 1: (0.1, -0.3, 0), 3: (-0.1, -0.15, 0), 4: (0, 0, 0)})
    acted = Measured(purrform.plan(take.with_layer("path-translation", sway, at=purrform.Place())))
    assert acted.hips[-1, 1] > 0.3
    assert np.abs(acted.hips - purrform.plan(take).pose(acted.times).world()[0][:, 1]).max() > 0.02
    assert not acted.faults()


def test_another_animal_takes_the_rhythm_and_the_carriage(rig, tmp_path):
    other = purrform.load_rig(beast(tmp_path).path)
    borrowing = with_clips_from(other, rig)
    speed = species_of(borrowing).gaits["walk"].loop_speed * (9.81 * other.hip_height) ** 0.5
    plans = [planned(steady(speed, 6), rig=animal) for animal in (borrowing, other)]
    assert phases(plans[0], 2)[1:] == pytest.approx((0.36, 0.5, 0.86), abs=0.05)
    heads = [Measured(plan, 2, 4).points[:, other.anatomy.head, 1].mean() for plan in plans]
    assert heads[0] > heads[1] + 0.05 * other.hip_height
    assert not Measured(plans[0]).faults()
