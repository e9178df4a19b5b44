import numpy as np
import pytest
from curves import planned, steady
from measures import Measured
from rigs import cat_with, cat_without_drift

from purrform import ForcedGait

STILL = "roll = [0, 0]\nyaw = [0, 0]\nbounce = [0, 0]\nhead_swing = 0\ntail_swing = 0\n"


def going(gait, keys, speed=0.6, tables=""):
    rig = cat_without_drift(f"{tables}\n[gaits.{gait}]\n{STILL}{keys}")
    return Measured(planned(steady(speed, 5.0), rig=rig, gaits=[ForcedGait(gait, 0, 5)]), 2.0, 4.0)


def degrees(angles):
    return np.degrees(np.ptp(angles))


def lateness(first, second, most=120):
    """Frames by which one wave follows another."""
    first, second = first - first.mean(), second - second.mean()
    return np.argmax([first[:-most] @ second[late : late - most] for late in range(most)])


@pytest.mark.parametrize("backwards", ["false", "true"])
def test_a_bending_trunk_swings_each_hip_after_its_paw_under_a_steady_head(backwards):
    keys = f"bend = 0.8\nbackwards = {backwards}\nphases = [0, 0.5, 0.5, 1]"
    seen = going("pace", keys, 0.4)
    pelvis, chest = (seen.angles(seen.anatomy.spine[end])[0] for end in (0, -1))
    assert degrees(pelvis) == pytest.approx(36, abs=6)
    assert np.corrcoef(pelvis, chest)[0, 1] < -0.9
    assert degrees(seen.angles(seen.anatomy.head)[0]) < 6
    left, right = (seen.anatomy.legs[leg] for leg in (0, 2))
    hips = seen.points[:, left.upper, 2] - seen.points[:, right.upper, 2]
    paws = seen.points[:, left.toes, 2] - seen.points[:, right.toes, 2]
    assert np.corrcoef(hips, paws)[0, 1] > 0.8
    assert seen.faults() == {}


def test_a_wave_runs_down_the_tail_as_slowly_as_its_species_says():
    level = "[carriage.walk]\ntail = [0, 0, 0, 0, 0, 0]"
    lates = []
    for delay in (0, 1):
        seen = going("walk", "bend = 0.8", 0.4, f"{level}\n[tail]\ndelay = {delay}")
        tail = seen.anatomy.tail
        lates.append(lateness(*(seen.direction(*tail[at:][:2])[:, 0] for at in (1, -2))))
    assert 0 < lates[0] < lates[1] - 15


def test_a_swinging_head_goes_over_the_foreleg_that_bears_weight():
    rig = cat_without_drift("[gaits.walk]\nhead_swing = 0.25\nroll = [0, 0]\nyaw = [0, 0]")
    seen = Measured(planned(steady(0.6, 5.0), rig=rig), 2.0, 4.0)
    aside = seen.points[:, seen.anatomy.head, 0] - seen.chest[:, 0]
    assert aside[~seen.down[:, 3]].mean() > 0.005 > -0.005 > aside[~seen.down[:, 1]].mean()


def test_a_girdle_drops_onto_its_leg_faster_than_it_rises():
    seen = Measured(planned(steady(1.5, 5.0), rig=cat_without_drift()), 2.0, 4.0)
    climb = np.diff(seen.hips[:, 1])
    assert -climb.min() > 1.1 * climb.max()


def test_a_heavy_head_follows_the_chest_a_little_late():
    rig = cat_without_drift("[trunk]\nhead_steadiness = 0")
    seen = Measured(planned(steady(1.5, 5.0), rig=rig), 2.0, 4.0)
    chest, head = seen.chest[:, 1], seen.points[:, seen.anatomy.head, 1]
    assert np.ptp(head) == pytest.approx(np.ptp(chest), rel=0.35)
    assert 2 <= lateness(chest, head, 30) <= 12


def test_a_tail_wags_in_bouts_at_a_stand_if_its_species_does():
    speeds = []
    for rig in (None, cat_with("[tail]\nbouts = 1")):
        seen = Measured(planned(steady(0.0), rig=rig))
        speeds.append(np.abs(np.diff(seen.points[:, seen.anatomy.tail[-1], 0])).mean())
    assert speeds[1] > 2 * speeds[0]


def test_a_rigid_trunk_pitches_and_rolls_as_one():
    seen = going("walk", "pitch = 0.087\nlean = 0.087", 0.45)
    ends = [seen.anatomy.spine[0], seen.anatomy.spine[-1]]
    assert seen.turns[:, ends[0]] == pytest.approx(seen.turns[:, ends[1]], abs=0.01)
    across = seen.direction(seen.anatomy.legs[0].upper, seen.anatomy.legs[2].upper)
    assert degrees(across[:, 1]) == pytest.approx(10, abs=2)
    assert degrees(seen.angles(ends[0])[1]) == pytest.approx(10, abs=2.5)
    assert seen.faults() == {}
