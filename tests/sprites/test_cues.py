from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps
from scipy import ndimage

from purrform.sprites.cues import with_cues
from purrform.sprites.diagram import diagram_svg
from purrform.sprites.sources import drawn_character
from purrform.sprites.sprites import Sprites, twelve_loops


def drawings(mirrored=False, **settings):
    """A figure that leans forwards, and fills its cell."""
    image = Image.new("RGBA", (50, 80))
    ImageDraw.Draw(image).polygon([(20, 0), (49, 0), (30, 79), (0, 79)], "red")
    image = ImageOps.mirror(image) if mirrored else image
    return Sprites("mine", (image,) * 12, (25, 80), twelve_loops(), **settings)


def added(plain, cued, pose):
    """The x and y of each pixel of a pose's cues, from the pivot."""
    bare = Image.new("RGBA", cued.cell)
    bare.paste(plain.images[pose], tuple(int(n) for n in np.subtract(cued.pivot, plain.pivot)))
    before, after = np.asarray(bare), np.asarray(cued.images[pose])
    assert (after[before[..., 3] == 255] == before[before[..., 3] == 255]).all()
    return np.argwhere(after[..., 3].astype(int) - before[..., 3] > 60)[:, ::-1] - cued.pivot


@pytest.mark.parametrize("name", ["cowgirl", "vampire", None])
def test_each_cue_travels_and_the_walk_has_none(name):
    plain = drawn_character(name, (96, 96)) if name else drawings()
    cued = with_cues(plain)
    cues = [added(plain, cued, pose) for pose in range(12)]
    assert [pose for pose in range(12) if not len(cues[pose])] == [0, 3, 6, 9]
    for pose in (1, 5, 7, 11):
        assert cues[pose][:, 0].mean() < 0
    assert np.ptp(cues[8][:, 0]) > np.ptp(cues[2][:, 0])
    assert cues[10][:, 1].min() < cues[4][:, 1].min() - 3
    assert (cued.cell == plain.cell) == bool(name)
    for pose in (1, 8, 10):
        assert (cues[pose] + cued.pivot > 0).all()
        assert (cues[pose] + cued.pivot < np.subtract(cued.cell, 1)).all()


@pytest.mark.parametrize("side", [32, 48])
@pytest.mark.parametrize("name", ["cowgirl", "vampire"])
def test_in_a_small_cell_no_cue_is_a_speck(name, side):
    plain = drawn_character(name, (side, side))
    cued = with_cues(plain)
    assert cued.cell == plain.cell
    for pose in (1, 2, 4, 5, 7, 8, 10, 11):
        pixels, bare = np.asarray(cued.images[pose]), np.asarray(plain.images[pose])
        bright = (bare[..., 3] < 64) & (pixels[..., 3] == 255) & (pixels[..., 2] > 200)
        marks = ndimage.find_objects(ndimage.label(bright, np.ones((3, 3)))[0])
        assert min(rows.stop - rows.start for rows, _ in marks) >= 4
        assert bright.sum() >= 9
    assert len(added(plain, cued, 10)) > len(added(plain, cued, 4))
    assert np.ptp(added(plain, cued, 8)[:, 0]) > np.ptp(added(plain, cued, 2)[:, 0])


def test_the_curves_are_born_after_a_shared_pose_and_thin_as_they_fall_behind():
    plain = drawings()
    cued = with_cues(plain)
    for young, old in ((5, 7), (11, 1)):
        born, trailing = added(plain, cued, young), added(plain, cued, old)
        assert trailing[:, 0].mean() < born[:, 0].mean() - 2
        assert len(trailing) < len(born)


def test_curves_trail_a_drawing_that_faces_left():
    plain = drawings(mirrored=True)
    assert added(plain, with_cues(plain), 5)[:, 0].min() > 0


def test_pixel_art_stays_hard_edged():
    cued = with_cues(drawings(pixel_art=True))
    assert set(np.unique([np.asarray(image)[..., 3] for image in cued.images])) == {0, 255}


def test_the_diagram_shows_each_coset_and_keeps_a_name_as_text():
    name = '<script>"&\x01'
    root = ElementTree.fromstring(diagram_svg(replace(drawings(), name=name)))
    words = [each.text for each in root.findall(".//{*}text")]
    assert words[0].startswith('<script>"&:')
    assert "the coset 1 + {0, 2, 4, 6, 8, 10}" in words
    shown = [int(use.get("href").removeprefix("#pose")) for use in root.findall(".//{*}use")]
    assert shown == [*range(12), 0, 3, 6, 9, 1, 3, 5, 7, 9, 11, 2, 8, 4, 10]
