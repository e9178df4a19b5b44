import csv

import pytest
from surveys import row, save

import purrform

ROWS = [row("Zoë, 2", q1=4), row("#2", ratings=(7.5, *range(11)), q1=""), row("P3", "jump", q1=2)]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.csv"


def reword(path, change):
    path.write_text(change(path.read_text("utf-8")), "utf-8")


@pytest.mark.parametrize(
    "resave",
    [
        lambda path: save(path, ROWS, "utf-16", delimiter="\t"),
        lambda path: save(path, ROWS, "cp1252", lineterminator="\r", quoting=csv.QUOTE_ALL),
        lambda path: save(path, [dict(reversed(each.items())) for each in ROWS], "utf-8-sig"),
        lambda path: reword(save(path, ROWS, delimiter=";"), lambda t: t.replace("7.5", "7,5")),
        lambda path: reword(path, lambda text: f"Class 4, task one\n\n{text},,,\n# the end\n"),
        lambda path: reword(path, lambda text: text.replace("_a,", " A (0-10), ")),
        lambda path: reword(path, lambda text: text.replace(",\n", ",N/A\n")),
        lambda path: reword(path, lambda t: t.replace("P3", f"\ufeff{t.splitlines()[0]}\nP3")),
    ],
)
def test_a_file_as_people_save_it_scores_as_a_clean_one(path, resave):
    clean = purrform.score_study(save(path, ROWS))
    assert (clean.tasks["gaits"].n, clean.likert["q1"].n, clean.notes) == (2, 2, [])
    resave(path)
    assert purrform.score_study(path) == clean


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"enjoyment_b": 11}, "column enjoyment_b: '11' must be a number from 0 to 10"),
        ({"results_a": -1}, "column results_a: '-1'"),
        ({"results_a": "inf"}, "column results_a: 'inf'"),
        ({"results_a": "good"}, "column results_a: 'good'"),
        ({"results_a": "nan"}, "column results_a: it is empty"),
        ({"immersion_b": ""}, "column immersion_b: it is empty"),
        ({"exploration_count": 6, "immersion_count": 0}, "column exploration_count: '6'"),
        ({"results_count": 1.5}, "column results_count: '1.5' must be a whole number from 0 to 5"),
        ({"results_count": 3}, "columns exploration_count to results_count: .* sum to 16, not 15"),
        ({"q1": 0}, "column q1: '0' must be a whole number from 1 to 5"),
        ({"q7": 6}, "column q7: '6'"),
        ({"participant": ""}, "column participant: it is empty"),
        ({"task": " "}, "column task: it is empty"),
        ({"participant": "p1"}, "column participant: 'p1' already rated 'gaits' in row 2"),
    ],
)
def test_a_bad_answer_is_refused_by_row_and_column(path, cells, message):
    with pytest.raises(purrform.PurrformError, match=f"a.csv, row 3, {message}"):
        purrform.score_study(save(path, [row(), row("P2") | cells]))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: "", "is empty"),
        (lambda text: text.splitlines()[0], "has a header but no answers"),
        (lambda text: text.splitlines()[1], "has no header"),
        (lambda text: text.replace("results_b", "resultz"), "row 1: the header lacks results_b"),
        (lambda text: text.replace("q1", "Task"), "two columns are named task"),
        (lambda text: text.replace("P3", "Smith, J"), "row 4: it has more cells than the header"),
        (lambda text: text.replace(",7,", ",70,"), r"faults:\n  row 2, (.*\n){10}  and \d+ more"),
    ],
)
def test_a_bad_file_is_refused(path, change, message):
    reword(save(path, ROWS), change)
    with pytest.raises(purrform.PurrformError, match=message):
        purrform.score_study(path)


def test_what_is_left_out_or_doubtful_is_noted(path):
    rows = [
        row(counts=(5, 5, 5, 0, 0, 0), Q8=3),
        {"participant": "P2", "task": "gaits"},
        {"participant": "P3", "q1": 4},
    ]
    result = purrform.score_study(save(path, rows))
    assert (result.tasks["gaits"].n, result.likert["q1"].n) == (1, 1)
    assert [note.split(": ")[-1] for note in result.notes] == ["'Q8'.", "3.", "2."]


def test_a_spreadsheets_totals_are_left_out_but_not_a_person_of_that_name(path):
    rows = [*ROWS, row("Mean")]
    clean = purrform.score_study(save(path, rows))
    sums = [row("Total", "", (93,) * 12, q1=6), row("", "Average:", (5.5,) * 12)]
    result = purrform.score_study(save(path, rows + sums))
    assert (result.tasks, result.likert) == (clean.tasks, clean.likert)
    assert result.tasks["gaits"].n == 3
    assert result.notes == ["Rows of totals or averages were left out: 6, 7."]


def test_names_that_differ_by_a_slip_are_pointed_out(path):
    rows = [row("P1"), row("P2", "gaits."), row("P 1", "jump"), row("p2", "Jump")]
    tasks, people = purrform.score_study(save(path, rows)).notes
    assert tasks.endswith("'gaits' (row 2) and 'gaits.' (row 3).")
    assert people.endswith("'P1' (row 2) and 'P 1' (row 4).")
