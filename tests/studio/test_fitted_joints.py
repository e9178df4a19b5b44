"""Moving the joints that were fitted to a bare mesh, on the server."""

from dataclasses import replace

import numpy as np
import pytest
from beasts import beast
from filings import autosaves, bring, eventually, post, save, walk
from stripped import stripped

import purrform
from purrform.body.loader import rig_from
from purrform.formats.gltf.reader import read_gltf
from purrform.formats.gltf.writer import glb_pieces
from purrform.rig.autorig.rigged_document import armature_of
from purrform.rig.autorig.rigging import bound
from purrform.rig.model import Source
from purrform.studio.animals.corrections import altered
from purrform.studio.animals.fitted_joints import fit_of
from purrform.studio.animals.state import describe_animal
from purrform.studio.files.documents import Question
from purrform.studio.messages.animals import AnimalOrder
from purrform.studio.models import mesh_glb


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    """A horse in centimetres, which is resized when it is loaded."""
    horse = stripped(purrform.load_rig(beast(tmp_path_factory.mktemp("horse"), "horse").path))
    armature = replace(horse.armature, positions=100 * horse.armature.positions, species="horse")
    bare = replace(horse, points=100 * horse.points).document()
    return rig_from(Source("horse.stl", bound(bare, armature), None))


def correct(rig, discard=False, **change):
    return altered(AnimalOrder(resize=True, discard=discard, change=change), rig)


def shown(rig):
    return {joint.label: np.array(joint.position) for joint in describe_animal(rig).fitted.joints}


def move(rig, places):
    """The change that puts joints, by their labels, in places."""
    fitted = describe_animal(rig).fitted
    names = {joint.label: joint.name for joint in fitted.joints}
    positions = {names[label]: list(place) for label, place in places.items()}
    return {"op": "joints", "mesh": fitted.mesh, "positions": positions}


def raised_knee(rig):
    return move(rig, {"Left knee": shown(rig)["Left knee"] + (0, 0.03, -0.01)})


def weights(rig):
    return np.vstack([part.weights for part in rig.parts])


def test_joints_are_named_for_where_the_body_bends(rig):
    joints = {joint.label: joint for joint in describe_animal(rig).fitted.joints}
    assert len(joints) == len(armature_of(rig.source.model).names) - 1
    listed = list(joints.values())
    hock = joints["Left hock"]
    assert (listed[hock.parent].label, listed[hock.twin].label) == ("Left knee", "Right hock")
    assert (hock.limb, joints["Tip of the nose"].limb) == ("LH", "head")
    assert joints["Right front knee"].position[0] < 0 < joints["Right front knee"].position[2]
    assert "Left wrist" in shown(correct(rig, op="preset", preset="dog"))
    assert describe_animal(purrform.load_rig()).fitted is None


def test_a_joint_ends_where_it_was_put_on_the_mesh_that_the_page_draws(rig, tmp_path):
    wanted = shown(rig) | {"Left knee": shown(rig)["Left knee"] + (0, 0.03, -0.01)}
    moved = correct(rig, **raised_knee(rig))
    np.testing.assert_allclose([*shown(moved).values()], [*wanted.values()], atol=1e-6)
    assert not np.allclose(weights(moved), weights(rig), atol=0.01)
    assert mesh_glb(moved) == mesh_glb(rig)

    (tmp_path / "mesh.glb").write_bytes(mesh_glb(rig))
    points = read_gltf(tmp_path / "mesh.glb").accessor(0)
    assert np.ptp(points, axis=0).max() == pytest.approx(1)
    assert np.linalg.norm(points - wanted["Tip of the left hind foot"], axis=1).min() < 0.03


def test_moved_joints_outlast_a_change_of_species_or_size_until_they_are_reset(rig):
    moved = correct(rig, **raised_knee(rig))
    other = correct(correct(moved, op="preset", preset="cat"), op="height", height=0.3)
    np.testing.assert_array_equal([*shown(other).values()], [*shown(moved).values()])
    with pytest.raises(Question, match="joints that you moved"):
        correct(other, op="turn")

    reset = correct(correct(other, **raised_knee(other)), op="reset")
    np.testing.assert_allclose([*shown(reset).values()], [*shown(rig).values()], atol=1e-6)
    assert [describe_animal(each).fitted.are_moved for each in (other, reset)] == [True, False]
    assert reset.hip_height == pytest.approx(0.3)
    assert correct(reset, op="reset") is reset
    assert correct(rig, **move(rig, {"Pelvis": shown(rig)["Pelvis"]})) is rig


def test_turning_it_round_fits_it_again_with_its_head_at_the_other_end(rig):
    def head_end(rig):
        """How far forward the highest point is, which is on the real head."""
        points = fit_of(rig).mesh.points
        return points[points[:, 1].argmax(), 2] - points[:, 2].mean()

    turned = correct(correct(rig, **raised_knee(rig)), discard=True, op="turn")
    assert head_end(turned) < 0 < head_end(rig)
    assert not describe_animal(turned).fitted.are_moved


def test_a_position_that_no_animal_could_have_is_refused_by_the_joints_name(rig):
    at = shown(rig)
    refused = {
        "The chest is outside the animal": {"Chest": at["Chest"] + (0, 0.3, 0)},
        "The right hip is outside": {"Right hip": (1e300, 0, 0), "Left hip": (-9, 0, 0)},
        "left knee and the left hock are too close": {"Left knee": at["Left hock"]},
        "upside down: the left hind fetlock": {
            "Left hip": at["Left hind fetlock"],
            "Left hind fetlock": at["Left hip"],
        },
        "doubles back at the left knee": {"Left hock": (at["Left hip"] + at["Left knee"]) / 2},
        "changed sides": {"Left hip": at["Right hip"], "Right hip": at["Left hip"]},
    }
    for message, places in refused.items():
        with pytest.raises(purrform.PurrformError, match=message):
            correct(rig, **move(rig, places))


def test_a_change_that_is_for_another_kind_of_animal_is_refused(rig):
    refused = [
        (rig, raised_knee(rig) | {"mesh": "another"}, "The animal changed"),
        (rig, raised_knee(rig) | {"positions": {"root": (0, 0, 0)}}, "joint"),
        (rig, {"op": "forget"}, "Adjust its joints"),
        (rig, {"op": "pin", "animal": "", "part": "tail", "joint": None}, "Adjust its joints"),
        (purrform.load_rig(), {"op": "reset"}, "came with no skeleton"),
    ]
    for animal, change, message in refused:
        with pytest.raises(purrform.PurrformError, match=message):
            correct(animal, **change)


def test_an_animated_export_is_not_bound_again_since_it_would_lose_its_animation(rig, tmp_path):
    path = purrform.curve_from_points([0, 1], [[0, 0], [1, 0]])
    purrform.write(purrform.plan(purrform.Take(rig).with_path(path)), tmp_path / "walk.glb")
    animal = describe_animal(purrform.load_rig(tmp_path / "walk.glb"))
    assert animal.fitted is None
    assert not any("Adjust joints" in note for note in animal.notes)


def test_a_move_is_one_step_of_undo_and_is_saved_with_its_weights(studio, rig, tmp_path):
    def send(change):
        return post(studio, "animal", resize=True, change=change)

    def assert_moved(found):
        np.testing.assert_array_equal([*shown(found).values()], [*shown(moved).values()])
        np.testing.assert_array_equal(weights(found), weights(moved))

    walk(client := studio.connect())
    bring(studio, {"horse.glb": b"".join(glb_pieces(rig.source.model))})
    blocks = client.expect("state", where=lambda state: state["undo"] == "Change animal")["blocks"]
    assert "finite number" in send(move(rig, {"Chest": (0, np.nan, 0)}))["text"]

    change = move(rig, {"Left hip": shown(rig)["Left hip"] - (0, 0.03, 0)})
    moved = correct(rig, **change)
    assert "key" in send(change)
    assert 0 <= client.expect("rigging")["share"] < 1
    assert (client.expect("state")["undo"], client.state["blocks"]) == ("Move joints", blocks)
    client.ask("undo")
    assert not client.latest["animal"]["fitted"]["are_moved"]
    client.ask("redo")

    def autosaved():
        rigs = [purrform.load(path).rig for path in autosaves(studio)]
        return [r for r in rigs if (fitted := describe_animal(r).fitted) and fitted.are_moved]

    assert_moved(eventually(autosaved)[0])
    assert save(studio, name="Horse") is None
    path = next(studio.documents.rglob("Horse.purr"))
    assert_moved(purrform.load(path).rig)
    fitted = client.latest["animal"]["fitted"]
    studio.kill()
    assert studio.start(path).connect().latest["animal"]["fitted"] == fitted
    assert "key" in send({"op": "reset"})
    assert not studio.connect().latest["animal"]["fitted"]["are_moved"]
