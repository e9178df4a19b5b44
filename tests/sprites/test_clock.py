import datetime
import itertools
import math
import subprocess
import sys
from dataclasses import replace

import av
import numpy as np
import pytest
from PIL import Image, ImageSequence

import purrform
from purrform import PurrformError
from purrform.export.encoding import write_frames
from purrform.sprites.clock.dial import LOOK, ROUTINE, activity_at, lay_out, play_day, read_time
from purrform.sprites.sky import SkyPainter, sky_at
from purrform.sprites.sprites import CYCLES, SHARED, Loop, Player, Sprites, twelve_loops

COLOURS = [(20 * pose, 150 - 12 * pose, 90 * (pose % 2)) for pose in range(12)]


def blocks(colours=COLOURS, cell=(24, 32)):
    images = tuple(Image.new("RGBA", cell, colour) for colour in colours)
    return Sprites("blocks", images, (cell[0] / 2, cell[1]), twelve_loops())


def on_dial(picture, hour, distance):
    radius = min(LOOK.tallest * picture.height, LOOK.widest * picture.width)
    angle = hour * math.tau / 12
    x, y = distance * math.sin(angle), LOOK.drop - distance * math.cos(angle)
    return picture.getpixel((picture.width / 2 + x * radius, picture.height / 2 + y * radius))


@pytest.mark.parametrize(
    ("typed", "hours"),
    [
        *((text, 7 + 5 / 60) for text in ("7:05", "07:05", " 7.05 ", "0705", "705", "7:05 A.M.")),
        *((text, 19 + 5 / 60) for text in ("19:05", "7:05 pm", "7:05PM", "19h05", "19:05:00")),
        *((text, 0) for text in ("12am", "24:00", "0:00", "Midnight")),
        *((text, 12) for text in ("12 pm", "12", "noon", datetime.time(12))),
    ],
)
def test_times_are_read_as_people_type_them(typed, hours):
    assert read_time(typed) == pytest.approx(hours)


@pytest.mark.parametrize("typed", ["25:00", "24:01", "7:60", "13:00 pm", "7:5", "-1", "", "tea"])
def test_what_is_no_time_is_refused(typed):
    with pytest.raises(PurrformError, match="not a time of day"):
        read_time(typed)


@pytest.mark.parametrize(("seconds", "fps"), [(24, 30), (24, 20), (7.3, 20), (61, 30)])
def test_a_day_keeps_to_the_cycles_and_loops(seconds, fps):
    day = play_day(blocks(), round(seconds * fps), fps)
    for before, after in itertools.pairwise([*day, day[0]]):
        assert after in (before, before.advance(after.activity))
        if {before.activity, after.activity} == {"walk", "run"}:
            assert before.pose in SHARED
    assert (day[-1], day[0]) == (Player(10, 6), Player(4, 6))


@pytest.mark.parametrize("fps", [20, 30])
def test_a_day_of_the_usual_length_shows_every_pose(fps):
    assert {player.pose for player in play_day(blocks(), 24 * fps, fps)} == set(range(12))


def test_the_character_is_tired_only_after_running():
    names = [name for _, name in ROUTINE]
    assert {a for a, b in itertools.pairwise(names) if b == "tired"} == {"run"}
    assert activity_at(3) == activity_at(23) == "sleep"


def test_the_sky_follows_the_hour_without_a_jump():
    morning, noon, evening, night = map(sky_at, (8, 12.75, 18, 0.75))
    assert morning.sun_at[0] < noon.sun_at[0] < evening.sun_at[0]
    assert noon.sun_at[1] < evening.sun_at[1] < 1 < night.sun_at[1]
    assert night.moon_at[1] < 1 < noon.moon_at[1]
    assert evening.sun[1] < noon.sun[1]
    painter = SkyPainter((80, 60))
    day = np.array([painter.paint(tenth / 10) for tenth in range(241)], float)
    assert day[120].mean() > 3 * day[0].mean()
    assert np.abs(np.diff(day, axis=0)).mean(axis=(1, 2, 3)).max() < 8
    assert np.array_equal(day[0], day[-1])


@pytest.mark.parametrize("size", [(320, 240), (240, 400)])
def test_each_pose_stands_at_its_hour_and_the_one_on_show_is_lit(tmp_path, size):
    purrform.clock(blocks(), tmp_path / "clock.png", time="9:02", size=size)
    with Image.open(tmp_path / "clock.png") as picture:
        assert picture.size == size
        assert [on_dial(picture, hour, LOOK.ring) for hour in range(12)] == COLOURS
        shown = COLOURS.index(on_dial(picture, 0, 0))
        rims = [on_dial(picture, hour, LOOK.ring + LOOK.plate + 0.02) for hour in range(12)]
        hand, face = on_dial(picture, 9, 0.45), on_dial(picture, 3, 0.45)
    assert shown in CYCLES["run"]
    assert np.abs(np.subtract(rims, (255, 213, 74))).sum(axis=1).argmin() == shown
    assert sum(hand) < sum(face) / 2


def test_pale_drawings_get_a_dark_ground():
    assert lay_out(blocks(["white"] * 12)).middle.is_dark
    dial = lay_out(blocks(["black"] * 11 + ["white"]))
    assert [seat.is_dark for seat in (dial.middle, *dial.hours)] == [False] * 12 + [True]


@pytest.mark.parametrize("cell", [(900, 20), (20, 900), (1, 1)])
def test_any_shape_fits_its_plate(cell):
    for seat in lay_out(blocks(cell=cell)).hours:
        assert 0.1 < math.hypot(*seat.box[2:]) / 2 < LOOK.plate


@pytest.mark.parametrize("suffix", [".gif", ".mp4", ".webm"])
def test_a_film_is_one_day_of_the_length_asked_for(tmp_path, suffix):
    path = tmp_path / f"day{suffix}"
    purrform.clock(blocks(), path, size=(128, 96), seconds=2)
    with av.open(path) as film:
        frames = [(f.time, f.to_ndarray(format="rgb24")[:8].mean()) for f in film.decode(video=0)]
    times, light = np.transpose(frames)
    assert times[-1] + times[1] == pytest.approx(2, abs=0.01)
    assert light[len(light) // 2] > 3 * max(light[0], light[-1])


def test_a_gif_keeps_its_colours_as_the_light_changes(tmp_path):
    painter = SkyPainter((120, 90))
    frames = [painter.paint(4 + step / 5) for step in range(30)]
    write_frames(tmp_path / "dawn.gif", frames, painter.size, 30)
    with Image.open(tmp_path / "dawn.gif") as gif:
        assert gif.info["loop"] == 0
        read = [
            (each.convert("RGB"), each.info["duration"]) for each in ImageSequence.Iterator(gif)
        ]
    assert sum(duration for _, duration in read) == 1000
    errors = np.abs(np.array([image for image, _ in read], int) - np.array(frames))
    assert errors.mean(axis=(1, 2, 3)).max() < 2


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("clock.jpg", {}, r"\.png, \.mp4"),
        ("clock.png", {"size": (50, 500)}, "at least 96"),
        ("clock.png", {"size": (9000, 500)}, "8,192"),
        ("day.gif", {"seconds": 0}, "from 2 to 3600"),
        ("day.gif", {"seconds": math.nan}, "from 2 to 3600"),
    ],
)
def test_bad_options_write_nothing(tmp_path, name, options, words):
    with pytest.raises(PurrformError, match=words):
        purrform.clock(blocks(), tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


def test_full_cycles_and_missing_folders_are_refused(tmp_path):
    full = replace(blocks(), loops={**twelve_loops(), "walk": Loop(tuple(range(8)), 0.1)})
    with pytest.raises(PurrformError, match="needs twelve poses"):
        purrform.clock(full, tmp_path / "clock.png")
    with pytest.raises(PurrformError, match=r"no folder.*cowgirl"):
        purrform.clock(tmp_path / "cowboy", tmp_path / "clock.png")


def test_the_command_draws_a_sheets_folder(tmp_path):
    purrform.write_sprites(blocks(), tmp_path / "out")
    words = ["clock", "out", "-o", "a.png", "--time", "7:05 pm", "--size", "320x240"]
    subprocess.run([sys.executable, "-m", "purrform", *words], cwd=tmp_path, check=True)
    with Image.open(tmp_path / "a.png") as picture:
        assert COLOURS.index(on_dial(picture, 0, 0)) in CYCLES["tired"]
