from dataclasses import replace

import numpy as np
import pytest
from rigs import edited_cat, rerolled_cat

import purrform
from purrform.body.loader import load_rig
from purrform.errors import PurrformError
from purrform.take.edits import recast

WAVE = purrform.curve_from_points([0, 0.3, 0.6], [[0, 0], [0.2, 0.1], [0, 0]])


def posed(take):
    return purrform.plan(take).pose([0.3, 0.5]).rotations


@pytest.fixture(scope="module")
def manx(tmp_path_factory):
    """No tail, ears or jaw."""

    def dock(_, anatomy):
        for part in ("tail", "ears", "jaw"):
            del anatomy[part]

    return load_rig(edited_cat(tmp_path_factory.mktemp("manx"), dock))


@pytest.fixture(scope="module")
def acted():
    take = purrform.Take().with_path(purrform.curve_from_points([0, 2], [[0, 0], [1, 0]]))
    names, body = take.rig.skeleton.names, take.rig.anatomy
    take = take.with_layer("tail-wag", WAVE, name="wag")
    for name, joint in (("flick", body.tail[3]), ("twitch", body.ears[1])):
        take = take.with_layer("joint", WAVE, name=name, joint=names[joint])
    return take


def test_layers_on_a_missing_part_are_silent_and_return_after_saving(acted, manx, tmp_path):
    docked, notes = recast(acted, manx)
    assert [note.partition(" has no ")[2] for note in notes] == [
        *["tail bone."] * 2,
        "right ear bone.",
    ]
    assert set(notes) <= set(purrform.plan(docked).notes)
    assert np.array_equal(posed(docked), posed(replace(docked, layers=())))
    purrform.save(docked, tmp_path / "take.purr")
    back, notes = recast(purrform.load(tmp_path / "take.purr"), acted.rig)
    assert not notes
    assert np.allclose(posed(back), posed(acted), atol=1e-6)


def test_a_joint_layer_follows_its_role_and_is_not_rounded_by_a_shorter_chain(acted, tmp_path):
    other = load_rig(rerolled_cat(tmp_path))
    moved, notes = recast(acted, other)
    assert moved.layers[2].joint == other.skeleton.names[other.anatomy.ears[1]]
    assert "now turns" in notes[0]
    stub = load_rig(edited_cat(tmp_path, lambda _, body: body.update(tail=body["tail"][:2])))
    back, _ = recast(recast(moved, stub)[0], acted.rig)
    assert [layer.joint for layer in back.layers] == [layer.joint for layer in acted.layers]


def test_a_silent_layer_can_be_given_another_joint(acted, manx):
    docked, head = recast(acted, manx)[0], manx.skeleton.names[manx.anatomy.head]
    assert not np.allclose(posed(docked.edit_layer("twitch", joint=head)), posed(docked))
    with pytest.raises(PurrformError, match="no joint 'wing'"):
        docked.edit_layer("twitch", joint="wing")
    with pytest.raises(PurrformError, match="'tail 7' is no role"):
        docked.edit_layer("twitch", role="tail 7")


def test_a_new_layer_on_a_missing_part_says_so(manx):
    with pytest.raises(PurrformError, match=r"needs a tail, and edited\.glb has no tail bone"):
        purrform.Take(manx).with_layer("tail-wag", WAVE)
