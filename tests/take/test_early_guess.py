"""A take from before format 5 opens with the species and size that its release gave it.

The expected values came from `figure_of` and `preset_of` in commit e95163f, run on these models.
"""

import appendages
import numpy as np
import pytest
from beasts import beast
from purrs import unzipped, with_value, zipped

import purrform
from purrform.body.species import measures_of, species_of
from purrform.take.purr.early_guess import early_fit

HIP_BONES = {"bones": "top upper toes", "span": 1.4}  # the first bone was then taken for a thigh
MEASURES = ("span", "belly", "neck", "tail", "foot", "roundness", "wrist", "blunt")
# How each is built, its species, and its hip height in metres followed by those measures.
MODELS = {
    "dog": ({}, "dog", (0.5, 1.21, 0.615, 0.528, 0.633, 0.149, 0.606, 0.18, 0.28)),
    "horse": (
        {"build": "horse", "bones": 6},
        "horse",
        (1.35, 0.89, 0.615, 0.707, 0.627, 0.108, 0.741, 0.33, 0.28),
    ),
    "stumps": (
        {"build": "elephant", "bones": 2},
        "dog",
        (2.1, 0.85, 0.418, 0.379, 0.524, 0.27, 0.333, 0.014, 0.28),
    ),
    "striding": (
        {"build": "lizard", "stride": "bound"},
        "short-legged",
        (0.053, 3.415, 0.283, 1.053, 4.297, 0.336, 0.509, 0.298, 0.365),
    ),
    "hip-bones": (
        HIP_BONES,
        "short-legged",
        (0.6, 1.604, 0.587, 0.44, 0.528, 0.124, 0.606, 0.071, 0.28),
    ),
    "winged": (
        {"rods": [*appendages.WINGS, appendages.jaw(0.7)]},
        "dog",
        (0.5, 1.21, 0.467, 0.528, 0.633, 0.149, 0.606, 0.18, 0.28),
    ),
}


def built(folder, rods=(), height=None, **quirks):
    if rods:
        return appendages.adorned(folder, rods, **quirks)[0]
    made = beast(folder, **quirks)
    return purrform.load_rig(made.path, anatomy=made.map, height=height)


def reopened(rig, path):
    purrform.save(purrform.Take(rig), path)
    files = with_value(unzipped(path), ("rig", "guess"), ...)
    return purrform.load(zipped(path, with_value(files, ("format",), 4))).rig


@pytest.mark.parametrize("name", MODELS)
def test_a_model_is_measured_as_it_was_then(tmp_path, name):
    quirks, species, expected = MODELS[name]
    rig = reopened(built(tmp_path, **quirks), tmp_path / "a.purr")
    early = early_fit(rig.source.model, rig.source)
    measures = [early.hip_height / early.scale, *map(measures_of(early).get, MEASURES)]
    assert measures == pytest.approx(expected, abs=0.002)
    assert (species_of(rig).name, rig.scale) == (species, pytest.approx(1))


def test_a_chosen_height_gives_the_size_that_it_gave_then(tmp_path):
    rig = reopened(built(tmp_path, height=2, **HIP_BONES), tmp_path / "a.purr")
    assert rig.scale == pytest.approx(2 / MODELS["hip-bones"][2][0], rel=0.002)
    purrform.save(purrform.Take(rig), tmp_path / "b.purr")
    again = purrform.load(tmp_path / "b.purr").rig
    np.testing.assert_array_equal(again.skeleton.rest, rig.skeleton.rest)
