import contextlib

import numpy as np
import pytest
from rigs import edited_cat, rerolled_cat

from purrform.body.loader import load_rig
from purrform.errors import PurrformError


def assert_same_shape(rig, other, scale):
    np.testing.assert_allclose(other.skeleton.rest, scale * rig.skeleton.rest, atol=1e-5)
    for part, twin in zip(rig.parts, other.parts, strict=True):
        np.testing.assert_allclose(twin.positions, scale * part.positions, atol=1e-5)
        np.testing.assert_allclose(twin.normals, part.normals, atol=1e-4)
    for lid, twin in zip(rig.anatomy.eyelids, other.anatomy.eyelids, strict=True):
        assert twin.joint == lid.joint


def test_the_cat_is_cached_and_stands_facing_forward():
    rig = load_rig()
    assert load_rig() is rig
    assert (rig.skeleton.parents < np.arange(len(rig.skeleton.names))).all()
    assert rig.skeleton.rest[rig.anatomy.head, 2] > 0
    assert all(abs(leg.sole[:, 1].min()) < 1e-3 for leg in rig.anatomy.legs)
    assert all(np.allclose(part.weights.sum(1), 1) for part in rig.parts)


def test_bone_rolls_and_names_do_not_reach_the_engine(tmp_path):
    rerolled = load_rig(rerolled_cat(tmp_path))
    assert_same_shape(load_rig(), rerolled, 3)
    assert not set(rerolled.skeleton.names) & set(load_rig().skeleton.names)


def test_height_rescales_everything():
    rig, tall = load_rig(), load_rig(height=0.9)
    assert tall.hip_height == pytest.approx(0.9)
    assert_same_shape(rig, tall, 0.9 / rig.hip_height)


def test_a_model_placed_anyhow_is_stood_at_the_origin(tmp_path):
    def misplace(json, anatomy):
        placing = {"translation": [5, -2, 1], "rotation": [0, 1, 0, 0], "scale": [100] * 3}
        json["nodes"][anatomy["root"]] |= placing

    path, rig = edited_cat(tmp_path, misplace), load_rig()
    placed = load_rig(path)
    assert "centimetres" in placed.notes[0]
    assert not load_rig(path, height=rig.hip_height).notes
    assert_same_shape(rig, placed, 1)
    close = np.multiply(rig.anatomy.eyelids[0].close, (-1, 1, -1))
    np.testing.assert_allclose(placed.anatomy.eyelids[0].close, close, atol=1e-6)


def test_soles_keep_the_paws_outline_at_every_pitch():
    rig = load_rig()
    pitch = np.radians(np.arange(0, 360, 3.7))
    directions = np.stack([0 * pitch, np.cos(pitch), np.sin(pitch)])
    for leg in rig.anatomy.legs:
        paw = [leg.toes, *np.flatnonzero(rig.skeleton.parents == leg.toes)]
        skin = np.vstack(
            [p.positions[(p.weights * np.isin(p.joints, paw)).sum(1) > 0.5] for p in rig.parts]
        )
        assert len(leg.sole) <= 64
        np.testing.assert_array_equal(np.ptp(leg.sole, axis=0), np.ptp(skin, axis=0))
        assert ((skin @ directions).max(0) - (leg.sole @ directions).max(0)).max() < 2e-4


def swap_sides(json, anatomy):
    legs = anatomy["legs"]
    legs["LH"], legs["RH"] = legs["RH"], legs["LH"]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda j, a: a.pop("spine"), "lacks spine"),
        (lambda j, a: a.update(tial=[]), "'tial', which is not one of"),
        (lambda j, a: a.update(head=9999), "head is 9999"),
        (lambda j, a: a.update(head="head"), "not the index of a node"),
        (lambda j, a: a.update(head=a["root"]), "also given as head"),
        (lambda j, a: a.update(spine=3), "spine must be a list"),
        (lambda j, a: a.update(spine=[]), "spine needs 1 or more"),
        (lambda j, a: a["tail"].reverse(), r"tail\[0\].* lists start from its base"),
        (lambda j, a: a["legs"]["RF"].pop("toes"), "legs.RF lacks toes"),
        (lambda j, a: a["eyelids"][0].update(close=[1]), "three numbers"),
        (swap_sides, "on the animal's right"),
        (lambda j, a: j["nodes"][a["legs"]["LH"]["upper"]].update(scale=[1, 2, 1]), "thigh_L"),
        (lambda j, a: a.update(up=[0, -1, 0]), "up disagrees with the legs"),
        (
            lambda j, a: j["nodes"][a["legs"]["LF"]["foot"]].update(translation=[0] * 3),
            "same place",
        ),
        (lambda j, a: j["meshes"][0]["primitives"][0]["attributes"].pop("WEIGHTS_0"), "WEIGHTS_0"),
        (lambda j, a: j["skins"][0]["joints"].extend(range(1001)), "limit of 1,000"),
        (
            lambda j, a: j["accessors"][j["meshes"][0]["primitives"][0]["indices"]].update(
                count=7e6
            ),
            "limit of 2,000,000",
        ),
    ],
)
def test_a_faulty_model_is_refused_with_the_cause(tmp_path, edit, message):
    with pytest.raises(PurrformError, match=message):
        load_rig(edited_cat(tmp_path, edit))


@pytest.mark.parametrize("seed", range(30))
def test_a_damaged_model_gives_a_sound_rig_or_a_plain_error(tmp_path, seed):
    random = np.random.default_rng(seed)

    def damage(value, _):
        while True:
            keys = list(value) if isinstance(value, dict) else range(len(value))
            key = keys[random.integers(len(keys))]
            if not (value[key] and isinstance(value[key], dict | list)) or random.random() < 0.2:
                value[key] = [None, "x", -1, 10**9, 0.5, [], {}][random.integers(7)]
                return
            value = value[key]

    with contextlib.suppress(PurrformError):
        rig = load_rig(edited_cat(tmp_path, damage))
        assert all(np.isfinite(part.positions).all() for part in rig.parts)
