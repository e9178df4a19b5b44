"""The statistics, against the paper's tables and SciPy. Every answer here is made up."""

import io
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from scipy.stats import sem, t, ttest_1samp
from surveys import FACTORS, row, save, ten_indexes, ten_likert

import purrform
from purrform.study.measures import summarise
from purrform.study.questions import PAIRS

# The paper's prose gives 80.2 to the bird; its table, followed here, gives it to the happy task.
TABLE_1 = {
    "gaits": (74.5, 11.8),
    "jump": (74.3, 18.0),
    "happy": (80.2, 16.4),
    "bird": (76.2, 22.6),
    "hind": (75.8, 18.8),
    "overall": (79.2, 17.8),
}
TABLE_2 = {  # the mean, the column that is headed sigma, and the bounds of p
    "q1": (4.5, 0.278, 0, 0.01),
    "q2": (3.9, 0.989, 0, 0.01),
    "q3": (4.7, 0.233, 0, 0.01),
    "q4": (4.0, 0.667, 0, 0.01),
    "q5": (2.6, 1.156, 0.05, 1),
    "q6": (3.7, 1.122, 0.01, 0.05),
    "q7": (4.3, 0.456, 0, 0.01),
}


@pytest.fixture
def score(tmp_path):
    return lambda rows, **more: purrform.score_study(save(tmp_path / "a.csv", rows), **more)


def test_table_1(score):
    rows = [
        row(f"P{person}", task, ratings)
        for task, printed in reversed(TABLE_1.items())
        for person, ratings in enumerate(ten_indexes(*printed))
    ]
    tasks = score(rows).tasks
    found = [(task, (round(each.mean, 1), round(each.sd, 1))) for task, each in tasks.items()]
    assert found == list(TABLE_1.items())
    assert all(each.n == 10 and each.p_one_sided < 0.01 for each in tasks.values())


def test_table_2_holds_variances_and_one_sided_p_values(score):
    answers = {q: ten_likert(*printed[:2]) for q, printed in TABLE_2.items()}
    assert answers["q1"] == (4,) * 5 + (5,) * 5
    likert = score([row(n, **{q: a[n] for q, a in answers.items()}) for n in range(10)]).likert
    for question, (mean, spread, least, most) in TABLE_2.items():
        found = likert[question]
        assert (round(found.mean, 1), round(found.variance, 3)) == (mean, spread)
        assert found.sd**2 == pytest.approx(found.variance)
        assert least < found.p_one_sided < most
    assert round(likert["q6"].p_one_sided, 3) == 0.033
    assert likert["q6"].p_two_sided > 0.05
    assert likert["q2"].p_two_sided > 0.01


def test_equations_2_and_3(score):
    result = score([row(ratings=(9, 7, 10, 10, 1, 0, 6, 5, 3, 4, 8, 2))])
    assert result.tasks["gaits"].mean == pytest.approx((80 + 80 + 0 + 33 + 7 + 20) / 3)
    factors = result.factors["gaits"]
    assert [factors[name].fulfilment.mean for name in FACTORS] == [80, 100, 5, 55, 35, 50]
    assert [factors[name].count for name in FACTORS] == [5, 4, 0, 3, 1, 2]


@pytest.mark.parametrize(("n", "centre"), [(2, 70), (7, 40), (300, 51)])
def test_summaries_agree_with_scipy(n, centre):
    sample = np.random.default_rng(n).normal(centre, 12, n)
    found = summarise(sample.tolist(), 50)
    assert found.p_two_sided == pytest.approx(ttest_1samp(sample, 50).pvalue)
    assert found.p_one_sided == pytest.approx(ttest_1samp(sample, 50, alternative="greater").pvalue)
    assert found.margin == pytest.approx(t.interval(0.95, n - 1, scale=sem(sample))[1])


def test_a_person_counts_once_in_a_question(score):
    rows = [row("P1", "gaits", q1=5, q2=2), row("p1 ", "Jump", q1=5, q2=4), row("P2", "jump", q1=3)]
    result = score(rows)
    assert {q: (s.n, s.mean) for q, s in result.likert.items()} == {"q1": (2, 4), "q2": (1, 3)}
    assert {task: each.n for task, each in result.tasks.items()} == {"gaits": 1, "Jump": 2}
    assert [note[:10] for note in result.notes] == ["q2: 1 of 1"]


def test_each_pair_is_asked_once_and_no_factor_keeps_a_side():
    assert sorted(map(sorted, PAIRS)) == sorted(map(sorted, combinations(FACTORS, 2)))
    assert {[first for first, _ in PAIRS].count(name) for name in FACTORS} == {2, 3}


def test_the_charts_bars_are_the_fulfilments_and_names_stay_text(score, tmp_path):
    ratings = (10, 10, 5, 5, 0, 0, 2, 3, 8, 7, 1, 1)
    score([row(task="<b>&1", ratings=ratings)], chart=tmp_path / "c.SVG")
    svg = ElementTree.parse(tmp_path / "c.SVG")
    widths = np.array([float(bar.get("width")) for bar in svg.findall("{*}rect[@x]")])
    assert widths / widths[0] == pytest.approx([1, 0.5, 0, 0.25, 0.75, 0.1], abs=0.002)
    assert "<b>&1 (n = 1)" in [text.text for text in svg.findall("{*}text")]


def test_a_png_has_lettering_on_a_system_with_no_fonts(score, tmp_path, monkeypatch):
    import resvg_py

    draw = resvg_py.svg_to_bytes
    monkeypatch.setattr(resvg_py, "svg_to_bytes", lambda **k: draw(**k, skip_system_fonts=True))
    score([row()], chart=tmp_path / "c.png")
    picture = Image.open(io.BytesIO((tmp_path / "c.png").read_bytes()))
    assert round(picture.info["dpi"][0]) == 300
    assert np.asarray(picture)[:, : picture.width // 10].min() < 100  # the task's name
