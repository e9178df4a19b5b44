import numpy as np
import pytest
from PIL import Image, ImageDraw
from scipy import ndimage

from purrform.errors import PurrformError
from purrform.sprites.pixel_art import PALETTES, as_pixel_art, read_palette
from purrform.sprites.sprites import Sprites, twelve_loops

INK, FUR, SPOT = (30, 20, 20), (230, 150, 70), (60, 160, 230)


def balls(outline=INK):
    """A smoothed, spotted ball that creeps along by fractions of a pixel."""
    images = []
    for x in range(12):
        image = Image.new("RGBA", (128, 128))
        draw = ImageDraw.Draw(image)
        draw.ellipse((10 + x, 14, 106 + x, 110), FUR, outline, 4)
        draw.ellipse((50 + x, 40, 70 + x, 60), SPOT)
        images.append(image.reduce(4))
    return Sprites("ball", tuple(images), (16, 28), twelve_loops())


def colours(sprites):
    pixels = np.array([np.asarray(image) for image in sprites.images])
    assert set(np.unique(pixels[..., 3])) == {0, 255}
    return set(map(tuple, pixels[pixels[..., 3] > 0][:, :3].tolist()))


def test_fitted_colours_are_the_painted_ones_inside_a_closed_thin_outline():
    art = as_pixel_art(balls(), 3)
    assert art.pixel_art
    assert np.abs(np.array(sorted(colours(art))) - sorted([INK, FUR, SPOT])).max() <= 2
    for image in art.images:
        pixels = np.asarray(image)
        solid = pixels[..., 3] > 0
        dark, inside = solid & (pixels[..., :3].max(axis=2) < 60), ndimage.binary_erosion(solid)
        assert dark[solid & ~inside].all()
        assert dark[inside].sum() < 0.1 * dark.sum()


def test_a_drawing_without_an_outline_is_not_given_one():
    assert min(max(colour) for colour in colours(as_pixel_art(balls(None), "8"))) > 120


@pytest.mark.parametrize("name", PALETTES)
def test_a_named_palette_gives_only_its_colours(name):
    allowed = set(map(tuple, np.round(255 * read_palette(name)).astype(int).tolist()))
    used = colours(as_pixel_art(balls(), name.title()))
    assert used <= allowed
    assert len(used) >= 3


def test_palette_files_agree(tmp_path):
    (tmp_path / "a.hex").write_bytes(b"\xef\xbb\xbf000000\r\n#FF8000\r\n\r\n0080ff\r\n")
    (tmp_path / "a.GPL").write_text(
        "GIMP Palette\nName: a\n# three\n  0   0   0\tBlack\n255 128 0\n0 128 255 Sky\n"
    )
    swatches = Image.new("RGBA", (4, 1))
    for x, colour in enumerate([(0, 0, 0), (255, 128, 0), (0, 128, 255)]):
        swatches.putpixel((x, 0), colour)
    swatches.save(tmp_path / "a.png")
    for path in tmp_path.iterdir():
        assert colours(as_pixel_art(balls(), path)) == {(0, 0, 0), (255, 128, 0), (0, 128, 255)}


@pytest.mark.parametrize(
    ("palette", "text", "message"),
    [
        (1, None, "from 2 to 256"),
        ("300", None, "from 2 to 256"),
        ("heart", None, "Did you mean hearth"),
        ("gone.hex", None, "Cannot read gone.hex"),
        ("a.txt", "000000", r"\.hex, \.gpl or \.png"),
        ("a.hex", "000000\norange", "line 2: 'orange' is not a colour"),
        ("a.gpl", "GIMP Palette\n0 0 300", "line 2"),
        ("a.hex", "", "too few"),
        ("a.png", "words", "damaged"),
    ],
)
def test_a_bad_palette_is_explained(tmp_path, monkeypatch, palette, text, message):
    monkeypatch.chdir(tmp_path)
    if text is not None:
        (tmp_path / palette).write_text(text)
    with pytest.raises(PurrformError, match=message):
        as_pixel_art(balls(), palette)
