"""The drawn characters obey the laws of their cycles, as measured in their pixels."""

import functools
import itertools
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from purrform import PurrformError
from purrform.sprites.sources import CHARACTERS, drawn_character

ROOT = Path(__file__).resolve().parents[2]
SIDE = 256
OUTLINE = 4  # pixels at that size

each = pytest.mark.parametrize("name", CHARACTERS)


@functools.cache
def drawn(name):
    return drawn_character(name, (SIDE, SIDE))


def soles(sprites, pose):
    """Where each run of outline under the ground line begins, from left to right."""
    row = np.asarray(sprites.images[pose])[round(sprites.pivot[1]) + 2, :, 3] > 127
    return np.flatnonzero(row[1:] & ~row[:-1])


def test_the_shipped_files_are_what_the_script_makes(tmp_path):
    subprocess.run([sys.executable, "-m", "art.characters", tmp_path], cwd=ROOT, check=True)

    def files(folder):
        return {p.relative_to(folder): p.read_text() for p in folder.glob("*/*.*")}

    made, shipped = files(tmp_path), files(ROOT / "src" / "purrform" / "assets" / "characters")
    assert made.keys() == shipped.keys()
    assert [name for name in made if made[name] != shipped[name]] == []


@each
def test_every_pose_is_on_the_ground_but_the_two_in_flight(name):
    sprites = drawn(name)
    for pose, image in enumerate(sprites.images):
        depth = image.getbbox()[3] - sprites.pivot[1]
        assert depth < -0.04 * SIDE if pose in (5, 11) else 2 <= depth <= OUTLINE, pose


@each
def test_the_planted_foot_goes_back_at_the_speed_of_the_ground(name):
    sprites = drawn(name)
    for cycle, contact, shared in (("walk", 0, 3), ("walk", 6, 9), ("run", 1, 3), ("run", 7, 9)):
        loop = sprites.loops[cycle]
        heel_went = soles(sprites, contact)[-1] - soles(sprites, shared)[0]
        assert heel_went == pytest.approx(loop.speed * loop.seconds, abs=2)


@each
def test_the_same_foot_stays_planted_into_a_shared_pose(name):
    sprites = drawn(name)

    def lightness(pose, heel):  # the far foot is the darker
        ground = round(sprites.pivot[1])
        shoe = np.asarray(sprites.images[pose])[ground - 14 : ground, heel : heel + 20]
        return np.percentile(shoe[shoe[..., 3] == 255][:, :3].sum(axis=1), 90)

    def planted(*poses):
        return [lightness(p, soles(sprites, p)[0 if p in (3, 9) else -1]) for p in poses]

    assert min(planted(0, 1, 3)) > max(planted(6, 7, 9))


@each
def test_the_head_is_lowest_in_the_shared_poses_and_highest_in_flight(name):
    down = [y for _, y, _ in drawn(name).heads]
    assert down[3] > down[1] > down[0] > down[5]
    assert down[9] > down[7] > down[6] > down[11]


@each
def test_all_poses_differ_plainly(name):
    pixels = [np.asarray(image.reduce(4), dtype=int) for image in drawn(name).images]
    for a, b in itertools.combinations(pixels, 2):
        changed = (abs(a - b).max(axis=2) > 24).sum()
        assert changed > 0.1 * (a[..., 3] > 0).sum()


@each
def test_there_is_room_round_the_poses_for_cues(name):
    sprites = drawn(name)
    for pose, image in enumerate(sprites.images):
        left, top, right, bottom = image.getbbox()
        assert min(left, top, SIDE - right, SIDE - bottom) >= 0.02 * SIDE
        assert left >= 0.14 * SIDE or pose not in sprites.loops["run"].frames
        assert top >= 0.17 * SIDE or pose not in (2, 4, 8, 10)


@each
def test_head_circles_are_filled_by_the_drawing(name):
    sprites = drawn(name)
    rows, columns = np.indices((SIDE, SIDE))
    for image, (x, y, radius) in zip(sprites.images, sprites.heads, strict=True):
        within = np.hypot(columns - x, rows - y) < radius
        assert np.asarray(image)[within, 3].mean() > 245


@pytest.mark.parametrize(("cell", "corner"), [((81, 48), (16, 0)), ((48, 70), (0, 22))])
def test_another_shape_of_cell_holds_the_square_at_its_foot(cell, corner):
    square, other = drawn_character("vampire", (48, 48)), drawn_character("vampire", cell)
    x, y = corner
    assert other.cell == cell
    assert other.images[5].crop((x, y, x + 48, y + 48)) == square.images[5]
    assert other.pivot == pytest.approx(np.add(square.pivot, corner))
    assert other.heads[5] == pytest.approx(np.add(square.heads[5], (x, y, 0)))
    assert other.loops == square.loops


def test_the_default_is_twelve_poses_of_128_pixels():
    sprites = drawn_character("cowgirl")
    assert (sprites.cell, len(sprites.images), sprites.is_twelve) == ((128, 128), 12, True)


def test_an_unknown_name_or_an_empty_cell_is_refused():
    with pytest.raises(PurrformError, match="cowgirl"):
        drawn_character("cowgril")
    with pytest.raises(PurrformError, match="0x64"):
        drawn_character("vampire", (0, 64))
