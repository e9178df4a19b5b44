"""The table of builds, which must keep up with the species."""

import tomllib
from pathlib import Path

import numpy as np
import pytest

from purrform.species.catalogue import species_for, species_names

BUILDS = tomllib.loads((Path(__file__).parents[2] / "art/animals/builds.toml").read_text())
HOOFED = [name for name in species_names() if species_for(name).legs.front.kind == "hoofed"]


def test_every_species_but_the_cat_has_a_build_with_its_hips_at_the_unit_height():
    assert sorted(["cat", *BUILDS]) == list(species_names())
    assert {build["hind"][0][1] for build in BUILDS.values()} == {100}


@pytest.mark.parametrize("name", HOOFED)
def test_a_hoofed_foreleg_is_straight_at_a_knee_that_is_well_off_the_ground(name):
    elbow, knee, fetlock = np.array(BUILDS[name]["fore"])[2:5, 1:3]
    slants = [np.degrees(np.arctan2(z, -y)) for y, z in (knee - elbow, fetlock - knee)]
    assert 0 <= slants[0] - slants[1] < 5
    assert 0.45 < knee[0] / elbow[0] < 0.6
