import json

import pytest
from beasts import beast

import purrform
from purrform.body.loader import load_rig
from purrform.body.size import own_height, with_preset
from purrform.species.catalogue import species_for

USUAL = species_for("dog").size.usual


def dog(folder, unit, **options):
    """Half a metre high at the hip, in a unit of which `unit` make a metre."""
    made = beast(folder, unit=unit)
    return load_rig(made.path, anatomy=made.map, **{"preset": "dog"} | options)


@pytest.mark.parametrize(
    ("unit", "own", "words"),
    [(12, 6, "too large"), (0.04, 0.02, "too small"), (400, 2, "centimetres")],
)
def test_a_size_that_the_species_never_has_gives_way_to_the_usual(tmp_path, unit, own, words):
    rig = dog(tmp_path, unit)
    assert rig.hip_height == pytest.approx(USUAL)
    assert own_height(rig) == pytest.approx(own, rel=0.01)
    (note,) = rig.notes
    assert words in note

    advised = float(note.split("--height ")[1].split()[0])
    kept = dog(tmp_path, unit, height=advised)
    assert kept.hip_height == pytest.approx(own_height(rig), rel=1e-3)
    assert not kept.notes


def test_the_built_in_cat_keeps_its_size_as_any_species():
    rig = load_rig(preset="elephant")
    assert (rig.hip_height, rig.notes) == (load_rig().hip_height, ())


def test_another_species_brings_its_own_range_of_sizes(tmp_path):
    large = dog(tmp_path, 3)
    horse = with_preset(large, "horse")
    assert horse.hip_height == pytest.approx(1.5, rel=0.01)
    (doubt,) = horse.notes  # none is on its size, but a dog's wrist is no horse's knee
    assert "which way the front legs bend" in doubt
    assert with_preset(horse, "cattle").skeleton is horse.skeleton
    back = with_preset(horse, "dog")
    assert (back.hip_height, back.notes) == (pytest.approx(USUAL), large.notes)


def test_clips_keep_the_models_units_and_take_the_usual_timing(tmp_path):
    def listed(unit, **options):
        rig = dog(tmp_path, unit, **options)
        take = purrform.Take(rig).with_path(purrform.read_curve("sample:stroll"))
        loops, path = [purrform.TakeLoop(take, 2, 4, "stroll")], tmp_path / f"{unit}.glb"
        purrform.write_clips(rig, path, loops=loops, standard=False)
        facts = json.loads(path.with_suffix(".json").read_text())
        (clip,) = facts["clips"].values()
        stood = purrform.describe_rig(path, height=1)["units_per_metre"]
        return clip["duration"], clip["speed"] / unit, facts["hip_height"] / unit, stood / unit

    assert listed(12) == pytest.approx(listed(1, height=USUAL), rel=2e-3)
