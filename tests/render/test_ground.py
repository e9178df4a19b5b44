"""A ground is drawn from any side, takes shadows, and never hides the animal for long."""

from dataclasses import replace

import grounds
import numpy as np
import pytest

import purrform
from purrform.geometry.quaternions import IDENTITY
from purrform.render.camera import Camera
from purrform.render.follow_camera import FollowCamera
from purrform.render.renderer import Renderer
from purrform.render.side_camera import side_views
from purrform.rig.model import Material

SIZE = (96, 64)
LOW = -40.0  # metres, so that nothing can lean on a floor at height 0


@pytest.fixture(scope="module")
def rig():
    """A blue animal is easily told from the ground."""
    cat, blue = purrform.load_rig(), Material(colour=(0.0, 0.0, 1.0, 1.0))
    return replace(cat, parts=tuple(replace(part, material=blue) for part in cat.parts))


def stage_of(*parts):
    return grounds.stage_of(np.concatenate(parts) + np.array([0, LOW, 0]))


def blue_pixels(picture):
    red, _, blue = picture.astype(int).transpose(2, 0, 1)
    return int((blue > red + 60).sum())


def walk(rig, stage, end):
    curve = purrform.Recording(np.array([0, end / 0.7]), np.array([(0, LOW, 0), (0, LOW, end)]))
    return purrform.plan(purrform.Take(rig, stage).with_path(curve))


def test_faces_show_from_either_side_and_take_the_shadow(rig):
    camera = Camera((-1.5, LOW + 1.2, 0.3), (0, LOW + 0.1, 0))
    turns, pictures = np.tile(IDENTITY, (len(rig.skeleton.rest), 1)), []
    for share in (0, 0.5):
        stage = stage_of(grounds.flipped(grounds.floor(cell=0.1), share))
        with Renderer(rig, stage, SIZE) as renderer:
            for aside in (0, 5):
                pose = rig.skeleton.rest + np.array([0, LOW, aside])
                pictures.append(renderer.draw(pose, turns, camera).astype(int))
    shaded, empty, flipped, _ = pictures
    assert abs(shaded - flipped).max() <= 2
    assert (empty[..., 1] > empty[..., 0]).all()  # green, with no patch missing
    is_ground = shaded[..., 1] > shaded[..., 2]
    assert (is_ground & (shaded[..., 1] < empty[..., 1] - 25)).sum() > 50
    assert blue_pixels(shaded) > 200


def test_the_floor_round_an_unpainted_ground_is_green_too(rig):
    camera, rest = Camera((30, LOW + 1, 0.3), (30.5, LOW, 0)), rig.skeleton.rest
    with Renderer(rig, stage_of(grounds.floor()), SIZE) as renderer:
        picture = renderer.draw(rest, np.tile(IDENTITY, (len(rest), 1)), camera)
    assert (picture[-10:, :, 1] > picture[-10:, :, 0]).all()


def test_the_camera_takes_the_open_side_and_climbs_the_stairs(rig):
    wall = grounds.box((-1.2, 0, -2), (-0.5, 4, 9))
    plan = walk(rig, stage_of(grounds.floor(), grounds.stairs(), wall), 3.6)
    times, follow = np.linspace(0, plan.duration, 9), FollowCamera(plan, 1.5)
    for cameras in ([follow.at(time) for time in times], side_views(plan, times, 1.5)):
        assert all(each.eye[0] > -0.5 and each.see_through == 0 for each in cameras)
        assert cameras[-1].eye[1] - cameras[0].eye[1] == pytest.approx(5 * 0.17, abs=0.3)


def test_the_camera_rises_out_of_a_steep_hollow(rig):
    hollow = grounds.field(lambda x, z: 1.2 * np.maximum(np.hypot(x, z) - 0.4, 0), z=(-3, 3))
    plan = walk(rig, stage_of(hollow), 0.15)
    camera = FollowCamera(plan, 1.5).at(0.5)
    x, y, z = camera.eye
    assert y > plan.stage.terrain.height_at(x, z, np.inf)
    assert camera.see_through == 0


def test_the_animal_is_seen_through_the_walls_of_a_low_passage(rig):
    sides = [grounds.box((x, 0, -2), (x + 0.1, 2, 3)) for x in (-0.45, 0.35)]
    ends = [grounds.wall(z, thickness=0) for z in (-0.7, 1.5)]
    roof = grounds.floor(0.34, x=(-0.4, 0.4))  # close over its ears
    plan = walk(rig, stage_of(grounds.floor(), roof, *sides, *ends), 0.7)
    camera = FollowCamera(plan, 1.5).at(0.5)
    (positions,), (turns,) = plan.pose(0.5).world()
    with Renderer(rig, plan.stage, SIZE) as renderer:
        assert blue_pixels(renderer.draw(positions, turns, camera)) > 150
        assert blue_pixels(renderer.draw(positions, turns, replace(camera, see_through=0))) == 0
