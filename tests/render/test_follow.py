"""The camera is tried on scripted travel, which can be wilder than any animal's."""

from types import SimpleNamespace

import numpy as np
import pytest
from curves import corners, wand

import purrform
from purrform.body.loader import load_rig
from purrform.geometry import quaternions
from purrform.render.camera import Outline
from purrform.render.follow_camera import FollowCamera
from purrform.render.side_camera import side_views
from purrform.rig.skeleton import Motion
from purrform.stage.stage import Block, Stage

TIMES = np.arange(0, 8, 1 / 30)


def scripted(script, *, blocks=(), cuts=(), height=None):
    """A plan in which the resting animal is carried to `script(times)`: x, y, z and heading."""
    rig = load_rig(height=height)
    joints = len(rig.skeleton.rest)

    def track(times):
        x, _, z, heading = np.broadcast_arrays(*script(times), times)[:4]
        return np.stack([x, 0 * x, z], axis=1).astype(float), heading

    def pose(times):
        x, y, z, heading = np.broadcast_arrays(*script(times), times)[:4]
        rotations = np.tile(quaternions.IDENTITY, (len(times), joints, 1))
        rotations[:, 0, 1], rotations[:, 0, 3] = np.sin(heading / 2), np.cos(heading / 2)
        shifts = np.zeros((len(times), joints, 3))
        shifts[:, 0] = np.stack([x, y, z], axis=1)
        return Motion(rig.skeleton, times, rotations, shifts)

    return SimpleNamespace(
        rig=rig, stage=Stage(blocks), duration=8.0, cuts=cuts, track=track, pose=pose
    )


def straight(t):
    return 0, 0, t, 0


def spin(t):
    return 0, 0, 0, 4 * t


def hairpin(t):
    return 0.1 * np.tanh(4 * (t - 4)), 0, 4 - abs(t - 4), np.pi / 2 * (1 + np.tanh(4 * (t - 4)))


def leap(t):
    return 0, np.maximum(1.5 - 4.9 * (t - 4) ** 2, 0), 5 * np.clip(t - 2, 0, 4), 0


def film(plan, aspect=16 / 9):
    follow = FollowCamera(plan, aspect)
    return [follow.at(time) for time in TIMES]


def reaches(plan, cameras, times, aspect=16 / 9):
    """How far the skin gets towards the edge of each picture, which is at 1."""
    skin = np.concatenate([part.positions[::5] for part in plan.rig.parts])
    skin = skin - plan.rig.skeleton.rest[0]
    positions, turns = plan.pose(times).world()
    posed = positions[:, :1] + quaternions.rotate(turns[:, :1], skin)
    seen = np.array([c.project(points, aspect) for c, points in zip(cameras, posed, strict=True)])
    assert seen[..., 2].min() > 0
    return abs(seen[..., :2]).max(axis=(1, 2))


def bearings(cameras):
    away = np.array([camera.eye - camera.target for camera in cameras])
    return np.degrees(np.unwrap(np.arctan2(away[:, 0], away[:, 2])))


@pytest.mark.parametrize("aspect", [16 / 9, 9 / 16, 6.0, 0.1])
@pytest.mark.parametrize("script", [straight, spin, hairpin, leap])
def test_the_whole_animal_stays_in_frame(script, aspect):
    plan = scripted(script)
    assert reaches(plan, film(plan, aspect), TIMES, aspect).max() < 0.95


@pytest.mark.parametrize("height", [None, 2.0])
def test_a_straight_path_is_seen_large_and_from_ahead_of_the_flank(height):
    plan = scripted(straight, height=height)
    cameras = film(plan)
    assert reaches(plan, cameras, TIMES).min() > 0.7
    assert (abs(bearings(cameras) % 360 - 300) < 15).all()


@pytest.mark.parametrize("script", [spin, hairpin])
def test_it_never_whips_round(script):
    rates = np.diff(bearings(film(scripted(script)))) * 30
    assert abs(rates).max() < 37
    assert abs(np.diff(rates) * 30).max() < 50


def test_it_does_not_bob_with_the_gait():
    cameras = film(scripted(lambda t: (0, 0.02 * (1 + np.sin(4 * np.pi * t)), t, 0)))[60:-60]
    assert np.ptp([camera.eye[1] for camera in cameras]) < 0.001
    assert np.ptp([camera.fov for camera in cameras]) < 0.001


def test_it_cuts_when_the_animal_is_suddenly_elsewhere():
    plan = scripted(lambda t: (np.where(t < 4, 0, 900), 0, t, 0), cuts=(4.0,))
    reach = reaches(plan, film(plan), TIMES)
    assert 0.7 < reach.min() <= reach.max() < 0.95


def test_a_view_does_not_depend_on_what_was_asked_before():
    plan = scripted(hairpin, cuts=(2.0,))
    assert np.array_equal(FollowCamera(plan, 16 / 9).at(TIMES[100]).eye, film(plan)[100].eye)


@pytest.mark.parametrize(
    "blocks",
    [
        (Block(-0.5, 4, 20, 0.05, 1.0),),
        (Block(-0.5, 4, 20, 0.2, 0.9), Block(0.5, 4, 20, 0.2, 0.9)),
        (Block(-1.2, 4, 1, 1, 2.0), Block(1.0, 6, 1.5, 0.8, 0.0, 1.0, heading=0.4)),
    ],
    ids=["wall", "corridor", "tower and ramp"],
)
def test_blocks_neither_hold_the_camera_nor_hide_the_animal(blocks):
    plan = scripted(straight, blocks=blocks)
    anatomy = plan.rig.anatomy
    joints = plan.pose(TIMES).world()[0][:, [anatomy.head, anatomy.spine[0]]]
    for cameras in film(plan), side_views(plan, TIMES, 16 / 9):
        eyes = np.array([camera.eye for camera in cameras])
        sight = np.linspace(joints, eyes[:, None], 300)
        assert (sight[..., 1] > plan.stage.height(sight[..., ::2])).all()
        assert reaches(plan, cameras, TIMES).max() < 0.95


@pytest.mark.parametrize("doing", ["sit", "lie", "sleep", "rear"])
def test_an_animal_that_stays_put_fills_the_frame_and_shows_its_face(doing):
    take = purrform.Take().with_path(corners([(0, 0), (0, 1), (0.1, 0.6)], 0.8))
    arrival = purrform.plan(take).duration
    if doing == "rear":
        rise = wand({0: (0, 0, 0), 1: (0, 0.45, 0), 9: (0, 0.45, 0)})
        plan = purrform.plan(take.with_layer("spine", rise, at=arrival))
    else:
        plan = purrform.plan(take.with_action(doing, arrival, 12))
    follow, times = FollowCamera(plan, 16 / 9), np.arange(0, arrival + 6, 0.1)
    points = Outline(plan.rig).points(plan.pose(times))
    seen = [follow.at(t).project(p, 16 / 9)[:, :2] for t, p in zip(times, points, strict=True)]
    assert np.abs(seen).max() < 0.95
    assert np.ptp(seen[-1], axis=0).max() > 0.85
    turn = plan.pose(times[-1]).world()[1][0, plan.rig.anatomy.head]
    face = quaternions.rotate(turn, np.array([0.0, 0.0, 1.0]))[::2]
    to_eye = -follow.at(times[-1]).axes()[2, ::2]
    assert face @ to_eye > 0.5 * np.linalg.norm(face) * np.linalg.norm(to_eye)
