"""A stored take keeps its species and size, whatever would be guessed for its model now."""

import json

import numpy as np
import pytest
from beasts import beast
from purrs import FORMAT_5, unzipped, with_value, zipped
from rigs import rerolled_cat

import purrform
from purrform import PurrformError, load, load_rig, save
from purrform.body import species
from purrform.body.species import species_of
from purrform.species.catalogue import species_for


def saved(folder, build="dog", *, unit=1.0, **options):
    made = beast(folder, build, unit=unit)
    take = purrform.Take(load_rig(made.path, anatomy=made.map, **options))
    save(take, folder / "a.purr")
    return take, folder / "a.purr"


def in_format(number, path):
    """The take as that format held it."""
    files = with_value(unzipped(path), ("rig", "guess"), ...)
    return zipped(path, with_value(files, ("format",), number))


def guess_rodents(monkeypatch):
    monkeypatch.setattr(species, "likeness_of", lambda rig: species_for("rodent"))


@pytest.mark.parametrize("unit", [1, 12, 100])
def test_a_later_guess_changes_nothing(tmp_path, monkeypatch, unit):
    take, path = saved(tmp_path, unit=unit)
    species, raw = species_of(take.rig), path.read_bytes()
    guess_rodents(monkeypatch)
    rig = load(path).rig
    assert (species_of(rig), rig.notes) == (species, take.rig.notes)
    np.testing.assert_array_equal(rig.skeleton.rest, take.rig.skeleton.rest)
    assert (rig.source.preset, rig.source.height) == (None, None)  # still guesses, not choices
    save(load(path), path)
    assert path.read_bytes() == raw


def test_a_choice_is_stored_in_place_of_a_guess(tmp_path):
    _, path = saved(tmp_path, preset="bear", height=3)
    entry = json.loads(unzipped(path)["take.json"])["rig"]
    assert (entry["preset"], entry["height"]) == ("bear", 3)
    assert entry["guess"] == {"preset": None, "scale": None}


def test_the_format_5_fixture_keeps_its_guess():
    rig = load(FORMAT_5).rig
    assert (species_of(rig).name, rig.scale) == ("dog", 1.25)


@pytest.mark.parametrize(
    ("number", "build", "unit", "species", "hip"),
    [
        (1, "dog", 12, "dog", 6),
        (2, "horse", 0.02, "horse", 0.027),
        (3, "dachshund", 1000, "short-legged", 1.7),  # taken for centimetres
        (4, "lizard", 40, "short-legged", 2),
    ],
)
def test_an_early_format_opens_as_it_was_played(
    tmp_path, monkeypatch, number, build, unit, species, hip
):
    _, path = saved(tmp_path, build, unit=unit)
    guess_rodents(monkeypatch)
    early = load(in_format(number, path))
    save(early, path)
    for rig in (early.rig, load(path).rig):
        assert (species_of(rig).name, rig.source.preset) == (species, None)
        assert rig.hip_height == pytest.approx(hip, rel=0.02)


def test_an_early_format_keeps_whichever_of_the_two_was_chosen(tmp_path, monkeypatch):
    guess_rodents(monkeypatch)
    rig = load(in_format(4, saved(tmp_path, unit=12, preset="cat")[1])).rig
    assert (species_of(rig).name, rig.hip_height) == ("cat", pytest.approx(6, rel=0.01))
    assert "saved at that size" in rig.notes[0]

    save(purrform.Take(load_rig(rerolled_cat(tmp_path), height=2)), tmp_path / "b.purr")
    rig = load(in_format(4, tmp_path / "b.purr")).rig
    assert (species_of(rig).name, rig.hip_height) == ("cat", pytest.approx(2))


@pytest.mark.parametrize(
    ("field", "value", "words"),
    [
        ("preset", "dragon", "no preset 'dragon'"),
        ("scale", 0, "scale of 0"),
        ("scale", 1e9, "scale"),
    ],
)
def test_a_bad_guess_is_refused(tmp_path, field, value, words):
    files = with_value(unzipped(FORMAT_5), ("rig", "guess", field), value)
    with pytest.raises(PurrformError, match=words):
        load(zipped(tmp_path / "bad.purr", files))
