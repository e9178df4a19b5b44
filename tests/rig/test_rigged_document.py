"""The document that a bare mesh becomes, given its armature."""

from dataclasses import replace

import numpy as np
import pytest
from stripped import stripped

import purrform
from purrform.body.loader import rig_from
from purrform.body.proportions import species_of
from purrform.rig.autorig.rigging import armature_of, bound, rebound
from purrform.rig.model import Source


@pytest.fixture(scope="module")
def cat():
    return stripped(purrform.load_rig())


@pytest.fixture(scope="module")
def rigged(cat):
    return bound(cat.document(), cat.armature)


def test_the_armature_comes_back_from_a_saved_take(cat, rigged, tmp_path):
    rig = rig_from(Source("horse.stl", rigged, None))
    assert species_of(rig).name == "dog"
    assert "rigged automatically" in rig.notes[0]
    purrform.save(purrform.Take(rig), tmp_path / "take.purr")
    found = armature_of(purrform.load(tmp_path / "take.purr").rig.source.model)
    assert (found.names, found.anatomy) == (cat.armature.names, cat.armature.anatomy)
    assert (found.parents == cat.armature.parents).all()
    assert (found.ends == cat.armature.ends).all()
    np.testing.assert_allclose(found.positions, cat.armature.positions, atol=1e-6)
    assert armature_of(cat.document()) is None


def test_binding_again_moves_the_joints_and_leaves_no_old_data(rigged):
    armature = armature_of(rigged)
    moved = armature.positions + 0.01 * np.outer(np.equal(armature.names, "head"), (0, 1, 0))
    again = rebound(rigged, replace(armature, positions=moved))
    np.testing.assert_allclose(armature_of(again).positions, moved, atol=1e-6)
    assert again.size == rigged.size
    assert not any("automatically" in note for note in rig_from(Source("x", again, None)).notes)
