"""Activities, the script, and what `race` writes."""

from itertools import pairwise

import av
import numpy as np
import pytest
from PIL import Image

import purrform
from purrform.sprites.sprites import CYCLES, SHARED, Sprites, twelve_loops
from purrform.step_race import competitors
from purrform.step_race.days import Day, activities, spells
from purrform.step_race.painter import RacePainter, usual_size
from purrform.step_race.script import Race

MAGENTA = (255, 0, 255)
BLOCK = Sprites("block", (Image.new("RGBA", (8, 24), MAGENTA),) * 12, (4, 24), twelve_loops())


def day(*bouts, grain=1):
    """Each bout is a start in hours, its minutes, and its cadence."""
    steps = np.zeros(1440)
    for hour, minutes, cadence in bouts:
        steps[round(60 * hour) :][:minutes] = cadence
    return Day(steps, np.full(1440, grain))


def words(steps):
    return [(each.words, start) for each, start, _ in spells(activities(steps))]


def lined_up(*days):
    runners = [competitors.Competitor(f"R{n}", each, BLOCK, "#000") for n, each in enumerate(days)]
    return Race(runners, "A day", synthetic=False)


@pytest.mark.parametrize(
    ("before", "cadence", "grain", "expected"),
    [
        (0, 19, 1, "resting"),
        (0, 20, 1, "walking"),
        (0, 129, 1, "walking"),
        (0, 130, 1, "running"),
        (150, 115, 1, "running"),
        (150, 114, 1, "walking"),
        (150, 0, 1, "tired"),
        (60, 10, 1, "walking"),
        (60, 9, 1, "resting"),
        (0, 10, 15, "walking"),
        (0, 9, 15, "resting"),
        (0, 5, 60, "walking"),
        (0, 4, 60, "resting"),
        (0, 110, 60, "walking"),
    ],
)
def test_thresholds(before, cadence, grain, expected):
    steps = day((11.5, 10, 100), (11.75, 15, before), (12, 5, cadence), grain=grain)
    assert activities(steps)[720].words == expected


def test_rests_by_day_and_by_night():
    assert words(day((7, 30, 160), (9, 10, 100), (14, 390, 30), (21.5, 10, 100))) == [
        ("sleeping", 0),
        ("running", 420),
        ("tired", 450),
        ("resting", 470),
        ("walking", 540),
        ("resting", 550),
        ("sleeping", 580),
        ("walking", 840),
        ("resting", 1230),
        ("walking", 1290),
        ("resting", 1300),
        ("sleeping", 1320),
    ]


@pytest.mark.parametrize("seed", range(4))
def test_a_film_reads_and_keeps_count(seed):
    random = np.random.default_rng(seed)
    days = [day(*random.integers((6, 1, 0), (23, 40, 190), (25, 3)).tolist()) for _ in range(2)]
    frames = lined_up(*days).film(20, 30)
    assert len(frames) == 600
    assert sum(frame.minute < 360 for frame in frames) < 60  # the night passes quickly
    for lane, each in enumerate(days):
        runners = [frame.runners[lane] for frame in frames]
        assert (runners[0].steps, runners[-1].steps) == (0, each.total)
        assert runners[-1].along == pytest.approx(each.total / max(d.total for d in days))
        assert min(end - start for _, start, end in spells([r.activity for r in runners])) >= 24
        for before, after in pairwise(runners):
            assert after.along >= before.along - 1e-9
            assert after.steps >= before.steps
            if {before.activity.cycle, after.activity.cycle} <= {"walk", "run"}:
                step = (after.pose - before.pose) % 12
                cycle = CYCLES["walk" if step == 3 else "run"]
                assert step == 0 or before.pose in SHARED or before.pose in cycle
                assert step in (0, 2, 3)
            elif after.activity.cycle in ("tired", "sleep"):
                assert after.pose in CYCLES[after.activity.cycle]


def test_a_short_run_is_seen_and_sleepers_stay_put():
    runners = [frame.runners[0] for frame in lined_up(day((12, 5, 170))).film(40, 30)]
    assert "running" in {runner.activity.words for runner in runners}
    assert {r.along for r in runners if r.activity.words == "sleeping"} == {0, 1}


def test_headlines():
    slow, fast = day((8, 10, 100)), day((12, 10, 150))
    race = lined_up(slow, fast)
    said = [(frame.leader, frame.headline) for frame in map(race.still, (60, 600, None))]
    assert said == [(None, "On your marks"), (0, "leads by 1,000"), (1, "wins by 500 steps!")]
    assert lined_up(slow, slow).still(None).headline == "A dead heat, at 1,000 steps!"
    assert lined_up(day(), day()).film(2, 10)[-1].headline == "A day of rest"


@pytest.mark.parametrize("count", [1, 8])
def test_avatars_are_96_pixels_high_and_placed_by_their_steps(count):
    race = lined_up(*(day((8, 10 * (n + 1), 100)) for n in range(count)))
    picture = RacePainter(race, usual_size(count)).paint(race.still(720))
    drawn = (np.asarray(picture) == MAGENTA).all(axis=-1)
    lanes = [(start, end) for seen, start, end in spells(drawn.any(axis=1).tolist()) if seen]
    assert len(lanes) == count
    assert min(end - start for start, end in lanes) >= 96
    gaps = np.diff([np.nonzero(drawn[start:end])[1].mean() for start, end in lanes])
    assert all(gap > 50 and abs(gap - gaps[0]) <= 1 for gap in gaps)


@pytest.mark.parametrize("suffix", [".mp4", ".webm", ".gif"])
def test_videos(tmp_path, suffix):
    path = tmp_path / f"race{suffix}"
    result = purrform.race("sample:day", path, characters=[BLOCK] * 3, size=(320, 180), seconds=2)
    assert [each.name for each in result.standings] == ["Vampire", "Cowgirl", "Cat"]
    assert result.synthetic
    with av.open(str(path)) as video:
        frames = [(f.time, f.to_ndarray(format="rgb24")) for f in video.decode(video=0)]
    assert frames[-1][0] == pytest.approx(2, abs=0.1)
    night, noon = (frames[n][1][:30, 80:200].mean() for n in (0, len(frames) // 3))
    assert frames[0][1].shape == (180, 320, 3)
    assert noon > 2 * night


def test_the_cats_sheet_shows_the_cat_as_it_is_rendered_today():
    sprites, notes = competitors.choose_characters(["Vampire", None, None], [None] * 3)
    assert [each.name for each in sprites] == ["vampire", "cowgirl", "cat"]
    assert not notes
    fresh = purrform.make_sprites(character="cat", cell=sprites[2].cell)
    for kept, made in zip(sprites[2].images, fresh.images, strict=True):
        shapes = [np.asarray(image.getchannel("A")) > 127 for image in (kept, made)]
        assert np.mean(shapes[0] != shapes[1]) < 0.01, "run `uv run python -m art.avatar`"


@pytest.fixture
def command(command, tmp_path):
    for name, date, steps in (("ana", "2024-03-15", 900), ("bo", "2024-04-20", 1200)):
        (tmp_path / name).mkdir()
        (tmp_path / name / "steps.csv").write_text(f"time,steps\n{date} 07:00,{steps}\n")
    return lambda arguments: command("race", *arguments.split())


def test_the_command(command, tmp_path):
    purrform.write_sprites(BLOCK, tmp_path / "sheet")
    code, out, err = command("ana/steps.csv bo/steps.csv --name Zoë --poses sheet -o race.png")
    assert code == 0
    assert out.splitlines()[:2] == ["bo: 1,200 steps on 2024-04-20", "Zoë: 900 steps on 2024-03-15"]
    assert "share no full day" in err
    with Image.open(tmp_path / "race.png") as picture:
        assert picture.size == (1280, 720)
        assert (np.asarray(picture) == MAGENTA).all(axis=-1).sum() > 2000


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "STEPS is missing"),
        ("none.csv", "Cannot read none.csv"),
        ("sample:tour", "Choose from sample:day"),
        ("sample:day sample:day sample:day", "from 1 to 8 competitors"),
        ("ana --name A --name B", "more names (2) than competitors (1)"),
        ("ana --character zombie", "no character, folder or file 'zombie'"),
        ("ana --day 2024-03-16", "ana: it has nothing for 2024-03-16"),
        ("ana --day 03/04/2024", "is unclear"),
        ("ana --date-order ydm", "no date order"),
        ("ana --timezone Mars/Olympus", "no time zone"),
        ("ana --seconds nan", "length in seconds"),
        ("ana --size 20x20", "does not fit"),
    ],
)
def test_bad_commands_leave_nothing(command, tmp_path, arguments, message):
    code, _, err = command(f"{arguments} -o race.html")
    assert code == 2
    assert message in err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["ana", "bo"]
