import dataclasses
import io
import sys

import moderngl
import numpy as np
import pytest
from PIL import Image

from purrform.body.loader import load_rig
from purrform.errors import PurrformError
from purrform.geometry.quaternions import IDENTITY
from purrform.render import blocks, floor
from purrform.render import renderer as module
from purrform.render.camera import Camera, ViewSpace
from purrform.render.cells import Screen
from purrform.render.floor import Floor
from purrform.render.props import Props
from purrform.render.renderer import Renderer
from purrform.render.wash import PROPS, Wash
from purrform.rig.model import Material
from purrform.stage.stage import Block, Stage

SIZE = (160, 120)
FLAT = Stage()


def painted(rig, **material):
    parts = tuple(dataclasses.replace(part, material=Material(**material)) for part in rig.parts)
    return dataclasses.replace(rig, parts=parts)


@pytest.fixture(scope="module")
def rig():
    """A blue animal is easily told from the stage."""
    return painted(load_rig(), colour=(0.0, 0.0, 1.0, 1.0))


@pytest.fixture(scope="module")
def renderer(rig):
    with Renderer(rig, FLAT, SIZE) as renderer:
        yield renderer


def standing(rig, at=(0, 0, 0)):
    return rig.skeleton.rest + at, np.tile(IDENTITY, (len(rig.skeleton.rest), 1))


def view(rig, at=(0, 0, 0), **lens):
    return Camera(
        np.array([-7, 3, 3]) * rig.hip_height + at, np.add(at, (0, rig.hip_height, 0)), **lens
    )


def animal(pixels):
    return pixels[..., 2] > pixels[..., 0] + 60.0


def pixel_of(camera, points):
    x, y, _ = camera.project(np.asarray(points, float), SIZE[0] / SIZE[1]).T
    return ((1 - y) / 2 * SIZE[1]).astype(int), ((1 + x) / 2 * SIZE[0]).astype(int)


@pytest.mark.parametrize("lens", [{}, {"ortho_height": 0.8}])
def test_the_animal_is_where_the_camera_says(rig, renderer, lens):
    camera = view(rig, **lens)
    pixels = renderer.draw(*standing(rig), camera)
    assert (pixels.shape, pixels.dtype) == ((120, 160, 3), np.uint8)
    inside = rig.skeleton.rest[[*rig.anatomy.spine, rig.anatomy.head]]
    assert animal(pixels)[pixel_of(camera, inside)].all()
    assert 0.03 < animal(pixels).mean() < 0.3


def test_the_shadow_follows_the_pose(rig, renderer):
    camera = Camera((0, 3, 0), (0, 0, 0), ortho_height=1.4)
    positions, turns = standing(rig)
    bare = renderer.draw(*standing(rig, (50, 0, 0)), camera).astype(float)

    def shadow_extent():
        pixels = renderer.draw(positions, turns, camera)
        shaded = (bare[..., 0] - pixels[..., 0] > 15) & (pixels[..., 2] < pixels[..., 0])
        rows, columns = np.nonzero(shaded)
        return np.ptp(rows), np.ptp(columns)

    along, across = shadow_extent()
    assert along > 1.5 * across
    positions = positions[:, ::-1] * (1, 1, -1)
    turns = np.tile([0, np.sqrt(0.5), 0, np.sqrt(0.5)], (len(turns), 1))
    along, across = shadow_extent()
    assert across > 1.5 * along


@pytest.mark.parametrize("ground", [0.0, 0.3])
def test_the_ground_darkens_where_a_paw_meets_it(rig, ground):
    paw = rig.skeleton.rest[rig.anatomy.legs[3].toes] * (1, 0, 1) + (0, ground, 0)
    camera = Camera(np.add(paw, (-0.5, 0.25, 0)), paw)
    beside = pixel_of(camera, [paw - (0.09 * rig.hip_height, 0, 0)])
    with Renderer(rig, Stage((Block(0, 0, 3, 3, ground),)), SIZE) as renderer:
        down, up = (renderer.draw(*standing(rig, (0, ground + y, 0)), camera) for y in (0, 0.06))
    assert not animal(down)[beside].any()
    assert down[beside].mean() < up[beside].mean() - 8


def test_a_block_hides_the_animal_and_casts_a_shadow(rig, renderer):
    above = Camera((0, 5, 0), (0, 0, 0), ortho_height=2.0)
    with Renderer(rig, Stage((Block(0, 0, 1, 1, 0.6),)), SIZE) as boxed:
        pixels = boxed.draw(*standing(rig), above)
    bare = renderer.draw(*standing(rig), above)
    assert animal(bare).any()
    assert not animal(pixels).any()
    lee, lit = pixel_of(above, [(0.2, 0, -0.65)]), pixel_of(above, [(-0.2, 0, 0.85)])
    assert pixels[lee].mean() < bare[lee].mean() - 20
    assert pixels[lit].mean() == pytest.approx(bare[lit].mean(), abs=2)


def test_the_animal_looks_the_same_far_away_and_at_any_size(rig, renderer):
    home = renderer.draw(*standing(rig), view(rig)).astype(float)
    far = (40_000, 0, -25_000)
    away = renderer.draw(*standing(rig, far), view(rig, far))
    assert abs(home - away)[animal(home)].mean() < 0.5
    giant = painted(load_rig(height=10 * rig.hip_height), colour=(0.0, 0.0, 1.0, 1.0))
    with Renderer(giant, FLAT, SIZE) as large:
        assert abs(home - large.draw(*standing(giant), view(giant))).mean() < 0.5


def test_tiles_join_without_seams(rig, renderer, monkeypatch):
    whole = renderer.draw(*standing(rig), view(rig))
    monkeypatch.setattr(module, "LARGEST_TILE", 100)
    with Renderer(rig, FLAT, SIZE) as tiled:
        errors = abs(tiled.draw(*standing(rig), view(rig)).astype(float) - whole)
    assert errors.mean() < 0.5
    assert np.percentile(errors, 99.9) < 8


def test_textures_colour_the_skin(rig, renderer):
    image = io.BytesIO()
    Image.new("P", (3, 5), (0, 0, 255)).save(image, "PNG")
    with Renderer(painted(rig, texture=image.getvalue()), FLAT, SIZE) as textured:
        pixels = textured.draw(*standing(rig), view(rig))
    assert abs(pixels - renderer.draw(*standing(rig), view(rig)).astype(float)).max() <= 2


def test_a_broken_texture_is_named(rig):
    with pytest.raises(PurrformError, match="'coat' cannot be read"):
        Renderer(painted(rig, name="coat", texture=b"not a picture"), FLAT, SIZE)


def test_a_texture_over_the_limit_is_refused_before_it_is_decoded(rig):
    def coat(width):
        Image.new("RGB", (width, 1), "blue").save(encoded := io.BytesIO(), "PNG")
        return painted(rig, name="coat", texture=encoded.getvalue())

    Renderer(coat(8192), FLAT, SIZE).close()
    with pytest.raises(PurrformError, match="'coat' is 8193x1, over the limit of 8,192"):
        Renderer(coat(8193), FLAT, SIZE)


def test_skipping_cells_changes_no_picture(rig, monkeypatch):
    """What is skipped: the sky, floor that is hidden or far or out of shadow, haze near by,
    hidden faces, and samples that are empty or all alike."""
    room, dice = Stage.playroom(), np.random.default_rng(1)
    stage = dataclasses.replace(room, blocks=(*room.blocks, Block(0.8, 3, 1, 0.3, 0.1, 0.7, 0.6)))
    places = dice.uniform((-1.5, 0, -1), (1.5, 0, 6), (24, 3))
    eyes = places + dice.uniform((-2, 0.05, -2), (2, 1.5, 2), places.shape)
    cameras = [
        Camera(eye, np.add(at, (0, dice.uniform(0, 0.8), 0)), ortho_height=height)
        for eye, at, height in zip(eyes, places, [None, None, None, 1.5] * 6, strict=True)
    ]
    cameras += [view(rig), Camera((0, 0.3, 0), (0, 0.3, 2)), Camera((0, 0.33, 3.4), (0, 0, 7))]
    monkeypatch.setattr(blocks, "_LARGE", 10)
    with Renderer(rig, stage, (250, 170)) as renderer:

        def pictures():
            return np.array([renderer.draw(*standing(rig), camera) for camera in cameras], int)

        quick = pictures()
        monkeypatch.setattr(ViewSpace, "skyline", lambda *_: 1.0)
        monkeypatch.setattr(Props, "shade", lambda *_: np.array([0.0, 0.0, 1e3]))
        monkeypatch.setattr(
            Floor, "_is_far", lambda self, _: np.zeros(self._corners.shape[2:], int)
        )
        monkeypatch.setattr(Floor, "_is_clear", lambda *_: False)
        monkeypatch.setattr(floor, "behind_tops", lambda _, __, at: np.zeros(at.shape[2:], bool))
        monkeypatch.setattr(floor, "doubled", lambda mask: np.ones_like(mask[::2, ::2]))
        monkeypatch.setattr(Screen, "under_boxes", lambda self, _: np.ones(self.shape, bool))
        draw = Wash.draw
        monkeypatch.setattr(Wash, "draw", lambda *given: draw(*given[:3], 0 * given[3] + PROPS))
        assert np.abs(quick - pictures()).max() <= 1
        monkeypatch.setattr(
            Screen,
            "seen_quads",
            lambda self, at: (self.under_quads(at), np.zeros(self.shape, bool)),
        )
        errors = np.abs(quick - pictures()).max(axis=3)
    # Where two faces cross, cutting them differently may tip the depth test of a sample.
    assert errors.max() <= 2
    assert (errors > 1).sum() <= 2


def test_a_large_top_is_shaded_as_a_small_one_is(rig, monkeypatch):
    stage, at = Stage((Block(0, 0, 3, 3, 0.1, 0.3), Block(0.4, 0, 1, 0.2, 0.6))), (0, 0.2, 0)
    with Renderer(rig, stage, SIZE) as renderer:
        washed = renderer.draw(*standing(rig, at), view(rig, at)).astype(int)
        monkeypatch.setattr(blocks, "_LARGE", np.inf)
        errors = abs(washed - renderer.draw(*standing(rig, at), view(rig, at)))
    assert 0 < errors.mean() < 0.5
    assert np.percentile(errors, 99.5) < 8


@pytest.mark.parametrize(("platform", "advice"), [("linux", "libegl1"), ("darwin", "driver")])
def test_without_opengl_it_says_what_to_install(rig, monkeypatch, platform, advice):
    def fail(**settings):
        assert (settings.get("backend") == "egl") == (platform == "linux")
        raise Exception("no library")

    monkeypatch.setattr(moderngl, "create_context", fail)
    monkeypatch.setattr(sys, "platform", platform)
    with pytest.raises(PurrformError, match=f"OpenGL 3.3.*no library.*{advice}"):
        Renderer(rig, FLAT, SIZE)


@pytest.mark.parametrize("size", [(8193, 10), (10, 0)])
def test_sizes_past_the_limit_are_refused(rig, size):
    with pytest.raises(PurrformError, match="8,192"):
        Renderer(rig, FLAT, size)


@pytest.mark.parametrize(
    "fault", [{"eye": (0, 0, 0)}, {"eye": (np.nan, 0, 0)}, {"fov": 30}, {"ortho_height": 0}]
)
def test_impossible_cameras_are_refused(fault):
    with pytest.raises(PurrformError, match="needs"):
        Camera(**{"eye": (1, 1, 1), "target": (0, 0, 0)} | fault)
