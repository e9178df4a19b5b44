import csv
from concurrent.futures import ThreadPoolExecutor

import pytest
from surveys import FACTORS, row, save

import purrform
from purrform.study.questions import RATINGS
from purrform.study.records import PAIR_KEYS, Records


def whole(task, rating=8):
    """A survey in which the earlier factor wins every pair."""
    choices = {key: FACTORS.index(a) > FACTORS.index(b) for key, (a, b) in PAIR_KEYS.items()}
    return [(task, key, int(v)) for key, v in (dict.fromkeys(RATINGS, rating) | choices).items()]


@pytest.fixture
def records(tmp_path):
    return Records(tmp_path / "Survey")


def test_half_a_survey_is_kept_and_scored_once_it_is_whole(records):
    assert (records.given("P1"), records.free_code()) == (None, "P1")
    assert not records.folder.exists()
    records.keep("P1", [*whole("gaits"), *whole("jump", 6)[:-1], ("overall", "q6", 5)])
    result = purrform.score_study(records.answers)
    assert (list(result.tasks), result.likert["q6"].mean, result.notes) == (["gaits"], 5, [])
    assert [each.count for each in result.factors["gaits"].values()] == [5, 4, 3, 2, 1, 0]

    Records(records.folder).keep("p1", [whole("jump")[-1], ("gaits", "exploration_a", 2)])
    tasks = purrform.score_study(records.answers).tasks
    assert [(each.n, each.mean) for each in tasks.values()] == [(1, 70), (1, 60)]
    assert records.free_code() == "P2"


@pytest.mark.parametrize(
    "name", ["=1+1", "\t+1", "-2", "@SUM(A1)", "\uff1d1", 'a;"=1', "a,-1\n=2", "'=1", "#1", "猫"]
)
def test_a_name_is_never_a_formula_and_is_still_one_person(records, name):
    records.keep(name, whole("gaits"))
    records.keep(name, whole("gaits", 9))
    lines = records.answers.read_text("utf-8-sig").splitlines()
    for delimiter in ",;\t":
        cells = [cell for cells in csv.reader(lines, delimiter=delimiter) for cell in cells]
        assert not [cell for cell in cells if cell.strip(' "').startswith(tuple("=+-@\uff1d"))]
    gaits = purrform.score_study(records.answers).tasks["gaits"]
    assert (gaits.n, gaits.mean) == (1, 90)


def test_a_teachers_edits_stay_and_erasing_takes_only_one_person(records):
    records.folder.mkdir()
    save(records.answers, [row("P1", remark="Zoë; left early")], "cp1252", delimiter=";")
    assert (records.given("p1"), records.free_code()) == ({}, "P2")
    records.keep("P2", [*whole("gaits"), ("overall", "q1", 4)])
    result = purrform.score_study(records.answers)
    assert (result.tasks["gaits"].n, result.likert["q1"].mean) == (2, 4)

    records.erase("p2")
    left = [path.read_text("cp1252") for path in records.folder.iterdir()]
    assert "P2" not in "".join(left)
    assert ';"Zoë; left early"' in "".join(left)


@pytest.mark.parametrize(
    ("encoding", "earlier", "padding"),
    [
        ("cp1251", "Иван Петров", 0),
        ("cp1252", "Zoë", 2000),
        ("utf-16", "猫", 0),
        ("utf-8", "Zoë", 0),
    ],
)
@pytest.mark.parametrize("name", ["P0", "Ольга", "José 猫"])
def test_earlier_rows_keep_their_bytes(records, encoding, earlier, padding, name):
    records.folder.mkdir()
    rows = [*(row(f"A{n}") for n in range(padding)), row(earlier, remark=" as typed ")]
    before = save(
        records.answers, rows, encoding, delimiter=";", quoting=csv.QUOTE_ALL
    ).read_bytes()
    for rating in (8, 9):
        records.keep(name, whole("jump", rating))
    assert records.answers.read_bytes().startswith(before)
    tasks = purrform.score_study(records.answers).tasks
    assert [(each.n, each.mean) for each in tasks.values()] == [(padding + 1, 70), (1, 90)]
    records.erase(name)
    assert records.answers.read_bytes() == before


def test_studios_that_share_a_folder_lose_nothing(records):
    def take_part(name):
        for half in (whole("bird")[:9], whole("bird")[9:]):
            Records(records.folder).keep(name, half)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(take_part, "ABCDEF"))
    assert purrform.score_study(records.answers).tasks["bird"].n == 6


@pytest.mark.parametrize("spoiled", ["answers", "progress"])
def test_a_damaged_file_is_left_alone(records, spoiled):
    records.keep("P1", [])
    getattr(records, spoiled).write_text("shopping list")
    with pytest.raises(purrform.PurrformError, match=spoiled):
        records.keep("P1", whole("hind"))
    assert getattr(records, spoiled).read_text() == "shopping list"
    assert spoiled == "progress" or len(records.given("P1")["hind"]) == 27


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        (" ", ("jump", "results_a", 1)),
        ("P1", ("nap", "results_a", 1)),
        ("P1", ("jump", "results_a", 11)),
        ("P1", ("jump", "exploration/results", 2)),
        ("P1", ("jump", "q1", 3)),
    ],
)
def test_a_bad_answer_is_refused_before_anything_is_written(records, name, answer):
    with pytest.raises(purrform.PurrformError):
        records.keep(name, [answer])
    assert not records.folder.exists()
