import json

import pytest
from surveys import row, save

KEYS = ["n", "mean", "sd", "variance", "p_one_sided", "p_two_sided"]


@pytest.fixture(autouse=True)
def answers(tmp_path):
    rows = [
        row("P1", q1=3, q2="", q3=4),
        row("P2", q1=3, q2="", q3=5),
        row("P2", "jump", (9,) * 12),
    ]
    return save(tmp_path / "a.csv", rows)


def test_json_is_strict_with_one_answer_no_spread_or_blanks(command, tmp_path):
    code, out, _ = command("study", "a.csv", "--json", "--chart", "c.svg")
    found = json.loads(out, parse_constant=pytest.fail)
    assert (code, list(found["likert"])) == (0, ["q1", "q3"])
    assert found["tasks"] == {
        "gaits": dict(zip(KEYS, [2, 70, 0, 0, None, None], strict=True)),
        "jump": dict(zip(KEYS, [1, 90, None, None, None, None], strict=True)),
    }
    assert found["likert"]["q3"]["variance"] == 0.5
    assert found["factors"]["jump"]["results"]["fulfilment"]["mean"] == 90
    assert (tmp_path / "c.svg").exists()


def test_the_tables(command):
    code, out, errors = command("study", "a.csv")
    lines = [" ".join(line.split()) for line in out.splitlines()]
    assert (code, errors) == (0, "")
    assert "jump 1 90.0 - - - -" in lines
    assert "q3 Whole parts over joints 2 4.50 0.71 0.500 0.102 0.205" in lines


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "ANSWERS.csv is missing"),
        ("b.csv --json", "Cannot read b.csv"),
        ("a.csv --chart c.pdf", "an .svg or a .png"),
        ("a.csv --chart a.csv", "an .svg or a .png"),
        ("a.csv --chart nowhere/c.svg", "there is no folder"),
    ],
)
def test_a_refusal_prints_and_writes_nothing_else(command, tmp_path, line, message):
    code, out, errors = command("study", *line.split())
    assert (code, out, [path.name for path in tmp_path.iterdir()]) == (2, "", ["a.csv"])
    assert message in errors


def test_running_out_of_memory_gives_a_message_and_no_traceback(command, monkeypatch):
    monkeypatch.setattr("purrform.study.scoring.read_answers", lambda _: bytearray(2**62))
    code, _, err = command("study", "a.csv")
    assert (code, "not enough memory" in err) == (2, True)
