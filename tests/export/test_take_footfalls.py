"""The file of footfalls beside a take's export."""

import json

import numpy as np
import pytest
from curves import steady

import purrform
from purrform import PurrformError, Take


def test_paws_land_when_and_where_the_file_says(tmp_path):
    take = Take().with_path(steady(0.5, 3.0)).with_action("attack", 5.0)
    plan, start = purrform.plan(take), 1.0
    purrform.write(plan, tmp_path / "a.glb", span=(start, plan.duration), footfalls=True)
    told = json.loads((tmp_path / "a.footfalls.json").read_text())
    for number, (leg, times) in enumerate(told["footfalls"].items()):
        downs = plan.stances[number][:, 0]
        landed = downs > start
        assert times == pytest.approx(downs[landed] - start, abs=1.01 / 60)
        assert told["prints"][leg] == pytest.approx(plan.prints[number][landed], abs=0.03)
        assert [down for down, _ in told["contacts"][leg] if down] == times
    attack = next(each["span"] for each in told["gaits"] if each["name"] == "attack")
    assert attack[0] < next(e["time"] for e in told["events"] if e["name"] == "hit") < attack[1]


def test_a_paw_that_a_layer_lifts_is_not_planted(tmp_path):
    still = purrform.curve_from_points([0, 4], [[0, 0], [0, 0]])
    up = purrform.curve_from_points([0, 1, 2], np.outer([0, 0.2, 0], [0, 1, 0]))
    take = Take().with_path(still).with_layer("leg-ik-local", up, at=1, leg="LF")
    purrform.write(purrform.plan(take), tmp_path / "a.json")
    counts = json.loads((tmp_path / "a.json").read_text())["footfalls"]
    assert {leg: len(times) for leg, times in counts.items()} == {
        "LH": 0,
        "LF": 1,
        "RH": 0,
        "RF": 0,
    }


def test_both_files_are_written_or_neither(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(PurrformError, match="not beside a take"):
        purrform.animate("sample:jump", "a.purr", footfalls=True)
    (tmp_path / "b.footfalls.json").mkdir()
    with pytest.raises(PurrformError, match=r"b\.footfalls\.json"):
        purrform.animate("sample:jump", "b.glb", footfalls=True)
    purrform.animate("sample:jump", "a.glb", footfalls=True)
    written = {each.name for each in tmp_path.iterdir() if each.is_file()}
    assert written == {"a.glb", "a.footfalls.json"}
