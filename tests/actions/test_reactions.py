"""Being hit, dying, calling and shaking."""

from functools import cache

import numpy as np
import pytest
from beasts import beast
from curves import standing
from measures import FPS, Measured
from rigs import cat_with

import purrform
from purrform.actions.catalogue import duration_for
from purrform.body.model import measure
from purrform.export.game_clips.goal_clip import locomotion_of
from purrform.geometry import quaternions
from purrform.render.animal import Skin


@cache
def cat():
    return purrform.load_rig()


def performed(rig, *names, seconds=None):
    """The last of some actions, measured, and the seconds into it at which each event comes."""
    body, take, start = measure(rig), purrform.Take(rig).with_path(standing(1.0)), 0.0
    for name in names:
        length = seconds or duration_for(rig, name)
        take, start = take.with_action(name, start, length), start + length
    plan = purrform.plan(take)
    span = next(span for span in plan.gaits if span.name == names[-1])
    (timeline,) = locomotion_of(take).parts[0].actions.timelines()
    events = [(event.name, event.time * body.time_scale - span.start) for event in timeline.events]
    return Measured(plan, span.start, span.end), events


@cache
def by_the_cat(name):
    return performed(cat(), name)


def roll(measured, joint):
    """Radians that a joint has rolled onto the animal's right side."""
    left = quaternions.rotate(measured.turns[:, joint], np.array([1.0, 0.0, 0.0]))
    return np.arcsin(left[:, 1].clip(-1, 1))


def skin_heights(measured, frames):
    skin = Skin(measured.plan.rig)
    poses = zip(measured.points[frames] / measured.size, measured.turns[frames], strict=True)
    return np.array([skin.pose(points, turns)[0][:, 1] for points, turns in poses])


@pytest.mark.parametrize(("name", "away", "catching"), [("hit-left", -1, 3), ("hit-right", 1, 1)])
def test_a_blow_knocks_it_away_onto_a_catching_step_and_it_recovers(name, away, catching):
    measured, [(event, when)] = by_the_cat(name)
    aside = away * (measured.chest[:, 0] - measured.chest[0, 0]) / measured.size
    assert (event, when < 0.05) == ("hit", True)
    assert aside.max() > 0.15
    assert aside.argmax() < 0.3 * len(aside)
    assert abs(aside[-1]) < 0.01
    prints = measured.plan.prints[catching][:, 0] / measured.size
    assert away * (prints[1] - prints[0]) > 0.15
    assert prints[-1] == pytest.approx(prints[0])
    assert not measured.faults()


def test_it_falls_dead_onto_its_side_under_gravity_and_bounces():
    measured, [(event, when)] = by_the_cat("death")
    chest, landing = measured.chest[:, 1] / measured.size, round(when * FPS)
    unit = round(measure(cat()).time_scale * FPS)
    speeds = -np.diff(chest) * unit  # a free fall from the hips would reach 1.4
    assert event == "land"
    assert 0.7 < speeds.max() < 1.4
    assert 0 < landing - speeds.argmax() < 0.4 * unit
    assert np.ptp(chest[landing : landing + unit]) > 0.02
    head = measured.points[:, measured.anatomy.head, 1] / measured.size
    is_down = head < head[landing + 3 * unit] + 0.02
    assert is_down.argmax() > landing + 0.4 * unit
    assert roll(measured, measured.anatomy.spine[-1])[landing + 3 * unit] > 1.3
    assert skin_heights(measured, slice(0, None, unit // 2)).min() > -0.03
    assert not measured.faults()


@pytest.mark.parametrize("build", ["horse", "lizard"])
def test_the_dead_lie_on_the_ground_and_do_not_stir(tmp_path, build):
    made = beast(tmp_path, build)
    rig = purrform.load_rig(made.path, anatomy=made.map, preset=build)
    unit = measure(rig).time_scale
    take = purrform.Take(rig).with_path(standing(1.0)).with_action("death", 0.0, 150 * unit)
    motion = purrform.plan(take).pose(np.linspace(20, 120, 60) * unit)
    assert np.ptp(motion.rotations, axis=0).max() < 1e-5
    points, turns = motion.world()
    assert np.ptp(points, axis=0).max() < 1e-5 * rig.hip_height
    heights = Skin(rig).pose(points[0] / rig.hip_height, turns[0])[0][:, 1]
    assert abs(heights.min()) < 0.03
    assert points[0, [*rig.anatomy.spine, rig.anatomy.head], 1].max() < 0.7 * rig.hip_height


def test_one_that_is_lying_down_dies_without_getting_up():
    measured, [(_, when)] = performed(cat(), "lie", "death")
    assert measured.hips[: round(when * FPS), 1].max() < 0.6 * measured.size
    assert not measured.faults()


@pytest.mark.parametrize(
    ("way", "nose"),
    [("howl", 1.2), ("cry", 0.5), ("roar", 0.5), ("bellow", 0.8), ("neigh", 0.8), ("trumpet", 0.8)],
)
def test_a_call_lifts_the_nose_and_opens_the_mouth_as_its_sound_starts(way, nose):
    measured, [(event, when)] = performed(cat_with(f'[actions]\ncalls = "{way}"'), "call")
    head, jaw = (measured.angles(j)[1] for j in (measured.anatomy.head, measured.anatomy.jaw))
    gape = 2 * np.arcsin(abs(measured.motion.rotations[:, measured.anatomy.jaw, 0]))
    assert event == "call"
    assert head.max() > nose
    assert abs(when * FPS - (gape > 0.1).argmax()) < 0.05 * FPS
    assert abs(head[-1] - head[0]) + abs(jaw[-1] - jaw[0]) < 0.3
    assert not measured.faults()


def test_a_thump_is_marked_each_time_that_the_hind_feet_come_down():
    measured, events = performed(cat_with('[actions]\ncalls = "thump"'), "call")
    landings = np.flatnonzero(np.diff(measured.down[:, 0].astype(int)) > 0) / FPS
    assert landings == pytest.approx([when for _, when in events], abs=0.03)
    assert len(events) == 2
    assert measured.down[:, [1, 3]].all()
    assert not measured.faults()


def test_a_shake_runs_from_the_head_to_the_hips_and_survives_30_keys_a_second():
    measured, _ = by_the_cat("shake")
    anatomy = measured.anatomy
    rolls = [roll(measured, j) for j in (anatomy.head, anatomy.spine[-1], anatomy.spine[0])]
    middles = [np.average(measured.times, weights=each**2) for each in rolls]
    assert np.diff(middles).min() > 0.1
    for each in rolls:
        keyed = np.interp(measured.times, measured.times[:: FPS // 30], each[:: FPS // 30])
        assert np.ptp(each) > 0.6
        assert abs(keyed - each).max() < 0.1 * np.ptp(each)
    assert not measured.faults()
