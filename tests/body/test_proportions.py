"""Gaits and jumps on animals of other builds, at the cat's size."""

from dataclasses import replace

import numpy as np
import pytest
from beasts import beast
from curves import planned, steady
from measures import Measured, names

import purrform
from purrform.body.model import measure
from purrform.body.species import species_of

SHORT_ARM = ((0.82, 0.02), (0.62, -0.03), (0.15, 0.03), (0.06, 0.04))
FORWARD_KNEE = ((0.85, 0.0), (0.35, 0.05), (0.18, 0.02), (0.08, 0.0))
SHORT_SHIN = ((1, 0), (0.66, 0.11), (0.46, -0.05), (0.07, 0.07))
BUILDS = {
    "horse": {"build": "horse"},
    "cow": {"build": "horse", "span": 1.25, "girth": 0.32, "bones": "upper lower foot"},
    "dachshund": {"build": "dachshund"},
    "short upper arm": {"fore": SHORT_ARM, "bones": 3},
    "short upper arm under a blade": {"fore": SHORT_ARM, "bones": 5},
    "forward knee": {"build": "horse", "fore": FORWARD_KNEE, "bones": 3},
    "short shin": {"hind": SHORT_SHIN},
    "two-bone legs": {"bones": 2},
}


def load(folder, **build):
    made = beast(folder, **build)
    return purrform.load_rig(made.path, anatomy=made.map, height=0.23)


@pytest.fixture(scope="module", params=BUILDS)
def rig(request, tmp_path_factory):
    return load(tmp_path_factory.mktemp("beast"), **BUILDS[request.param])


@pytest.mark.parametrize(("gait", "speed"), [("walk", 0.6), ("trot", 1.5), ("gallop", 4.0)])
def test_every_paw_is_planted_and_then_clears_the_ground(rig, gait, speed):
    plan = planned(steady(speed, 5.0), rig=rig)
    seen = Measured(plan, 2.2, 3.6)
    assert gait in names(plan)
    assert seen.faults() == {}
    assert min(height.min(axis=1).max() for height in seen.heights) > 0.07


def test_no_joint_snaps_in_a_high_jump(rig):
    height = min(0.5, measure(rig).species.jump.rise * rig.hip_height)
    plan = planned(steady(1.5, 4.0), rig=rig, jumps=[purrform.Jump(2.0, height)])
    (jump,) = (span for span in plan.gaits if span.name == "jump")
    seen = Measured(plan, jump.start - 0.4, jump.end + 0.5)
    assert seen.faults() == {}
    assert seen.spin()[0] < 3500
    assert np.ptp(seen.hips[:, 1]) > 0.8 * height


@pytest.mark.parametrize("speed", [0.6, 1.5])
def test_a_short_upper_arm_is_not_thrown_back_into_the_ribs(tmp_path, speed):
    rig = load(tmp_path, **BUILDS["short upper arm"])
    seen, leg = Measured(planned(steady(speed, 5.0), rig=rig), 2.2, 3.6), rig.anatomy.legs[1]
    assert seen.direction(leg.upper, leg.lower)[:, 1].max() < -0.25
    assert seen.points[:, leg.lower, 1].max() < rig.skeleton.rest[leg.upper, 1]


@pytest.mark.parametrize(
    ("build", "preset"),
    [
        ({"build": "dog"}, "dog"),
        ({"build": "horse"}, "horse"),
        ({"build": "horse", "bones": 3, "neck": 1}, "horse"),
        ({"build": "horse", "bones": 3, "limb": 0.09}, "dog"),  # as long a neck, on broad paws
        ({"build": "dachshund"}, "short-legged"),
        ({"build": "elephant"}, "elephant"),
        ({"build": "lizard"}, "lizard"),
    ],
)
def test_the_preset_is_guessed_from_the_proportions(tmp_path, build, preset):
    made = beast(tmp_path, **build)
    rig = purrform.load_rig(made.path.rename(tmp_path / "a.glb"), anatomy=made.map, height=0.23)
    assert species_of(rig).name == preset


@pytest.mark.parametrize(
    ("file", "names", "preset"),
    [
        ("Zebra_01", {}, "horse"),
        ("SK_PolarBear", {}, "bear"),
        ("polarbears", {}, "bear"),
        ("guinea-pig", {}, "rodent"),
        ("deer mouse", {}, "rodent"),
        ("Éléphant", {}, "elephant"),
        ("cathedral_scatter_pigment_crate", {}, "dog"),
        ("scene", {"meshes": "Lioness.001"}, "cat"),
        ("scene", {"meshes": 5}, "dog"),
        ("cat", {"meshes": "Cow", "materials": "cow_hide", "skins": "cowRig"}, "cattle"),
        ("scene", {"skins": "HorseRig"}, "dog"),  # a skeleton may have been reused
    ],
)
def test_the_preset_is_guessed_from_names_as_well(tmp_path, file, names, preset):
    rig = purrform.load_rig(beast(tmp_path).path)
    for kind, name in names.items():
        rig.source.model.json.setdefault(kind, [{}])[0]["name"] = name
    assert species_of(replace(rig, source=replace(rig.source, name=f"{file}.glb"))).name == preset


def test_a_dog_with_a_dachshunds_build_is_short_legged(tmp_path):
    path = beast(tmp_path, "dachshund").path.rename(tmp_path / "dog.glb")
    assert species_of(purrform.load_rig(path)).name == "short-legged"
