"""The head and eyes follow a target."""

from dataclasses import replace

import numpy as np
import pytest
from measures import Measured
from places import NOD, along_z, noted, walk

import purrform
from purrform import Block, Post, PurrformError, Stage, Take, plan
from purrform.geometry import quaternions


def facing(played, times, joint=None):
    """The head's position, and the way that it or another joint points."""
    head, (points, turns) = played.rig.anatomy.head, played.pose(times).world()
    return points[:, head], quaternions.rotate(turns[:, joint or head], np.array([0.0, 0, 1]))


def miss(played, times, targets):
    """Degrees by which the head points past some targets."""
    head, way = facing(played, times)
    wanted = (targets - head) / np.linalg.norm(targets - head, axis=1, keepdims=True)
    return np.degrees(np.arccos((way * wanted).sum(axis=1).clip(-1, 1)))


@pytest.mark.parametrize("target", [(2, 0.3, 5), (-1.5, 1.5, 4.5), (0.3, 0, 4)])
def test_the_head_follows_a_point_and_eases_in_and_out(target):
    plain, played = plan(walk()), plan(walk().with_look(target, 2.0, 5.0))
    assert miss(played, np.linspace(2.5, 5, 30), np.array(target)).max() < 3
    outside = [0.5, 1.95, 5.5, 8]
    assert played.pose(outside).rotations == pytest.approx(plain.pose(outside).rotations, abs=1e-5)
    way = facing(played, np.arange(1.5, 6, 1 / 120))[1]
    assert np.degrees(np.linalg.norm(np.diff(way, axis=0), axis=1)).max() * 120 < 300
    assert all(map(np.array_equal, played.stances, plain.stances))


@pytest.mark.parametrize("speed", [0.6, 3.5])
@pytest.mark.parametrize("target", [(0.5, 0.2, 3), (0, 0.28, 3), (0.01, 2, 3)])
def test_a_target_that_is_passed_is_given_up_smoothly_within_the_necks_limits(speed, target):
    take = walk(6 / speed, speed)
    played = plan(take.with_look(target, 0.0, plan(take).duration))
    way = facing(played, np.arange(0, played.duration, 1 / 240))[1]
    assert np.degrees(np.abs(np.arctan2(way[:, 0], way[:, 2]))).max() < 95
    assert abs(way[-1, 0]) < 0.5
    assert Measured(played).faults() == {}


def test_the_eyes_turn_further_than_the_neck_can():
    played = plan(walk(1, 0.3).with_look((3, 0.3, 0), 2.0, 4.0))
    head, eye = (facing(played, 3.0, joint)[1][0] for joint in (None, played.rig.anatomy.eyes[0]))
    assert np.arctan2(eye[0], eye[2]) > np.arctan2(head[0], head[2]) + 0.15


def test_an_acted_head_adds_to_a_look():
    take = walk().with_look((2, 0.3, 9), 1.0, 6.0)
    looking, acted, plain, both = (
        facing(plan(each), 3.45)[1][0]
        for each in (
            take,
            walk().with_layer("head-aim", NOD, at=3.0),
            walk(),
            take.with_layer("head-aim", NOD, at=3.0),
        )
    )
    yaws = [np.arctan2(way[0], way[2]) for way in (looking, acted, plain, both)]
    assert yaws[3] - yaws[0] == pytest.approx(yaws[1] - yaws[2], abs=0.05)
    assert yaws[3] - yaws[0] > 0.3


def test_a_glance_takes_over_from_a_longer_look_and_hands_back():
    far, near = np.array([(-20, 1, 40), (1, 0.1, 3.5)])
    played = plan(walk().with_look(far, 1.0, 8.0).with_look(near, 3.0, 4.5))
    assert miss(played, [2.5, 4.0, 6.0], np.array([far, near, far])).max() < 3


def test_the_head_follows_the_swinging_bird():
    stage = Stage(post=Post(0.06, 2.05, heading=np.pi))
    take = Take(stage=stage).with_path(along_z([0, 2], [0, 1.3]))
    swat = purrform.curve_from_points(
        [0, 0.3, 0.5], [(0, 0, 0), (0.15, 0.3, 0.3), (-0.2, 0.3, 0.3)]
    )
    played = plan(
        take.with_layer("leg-ik-local", swat, leg="LF", at=3.5).with_look("bird", 2.5, 7.0)
    )
    times = np.linspace(4.5, 7, 60)
    bird = played.bird(times)[0]
    assert np.ptp(bird, axis=0).max() > 0.1
    assert np.median(miss(played, times, bird)) < 5
    assert np.median(miss(played, times, stage.post.perch(stage))) > 10


def test_a_look_follows_its_prop_and_says_when_it_cannot():
    take = replace(walk(), stage=Stage([Block(2, 5, 1, 1, 0.5)])).with_look(0, 2.0, 4.0)
    moved = replace(take, stage=Stage([Block(-2, 5, 1, 1, 0.5)]))
    assert miss(plan(moved), [3.0], np.array([-2, 0.5, 5])) < 3
    assert noted(plan(replace(take, stage=Stage())), "look at 2.0 s", "no block 0")
    assert noted(plan(walk().with_look("bird", 2.0, 4.0)), "no bird")
    assert noted(plan(walk().with_look((0, 0, -3), 2.0, 4.0)), "behind")
    assert noted(plan(walk().with_action("sleep", 1, 9).with_look((1, 0, 5), 4, 6)), "asleep")


@pytest.mark.parametrize(
    ("given", "words"),
    [(("brid", 1, 2), "Did you mean bird"), (("bird", 2, 1), "end after"), (((1, 2), 1, 2), "3")],
)
def test_a_bad_look_is_refused(given, words):
    with pytest.raises(PurrformError, match=words):
        walk().with_look(*given)
