"""The weights that a bare mesh gets, given its armature."""

from dataclasses import replace

import numpy as np
import pytest
from beasts import beast
from stripped import damaged, found_weights, knock_kneed, remeshed, stripped

import purrform
from purrform.formats.gltf.bare_mesh import read_bare
from purrform.rig.autorig.rigged_document import rigging_notes
from purrform.rig.autorig.rigging import bound
from purrform.rig.autorig.skinning import heat
from purrform.rig.autorig.skinning.limbs import BODY, Limbs
from purrform.rig.stray_skin import without_strays

TETRAHEDRON = np.array([(1, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1)])
FACES = np.array([(0, 1, 2), (0, 3, 1), (0, 2, 3), (1, 3, 2)])


@pytest.fixture(scope="module")
def cat():
    return stripped(purrform.load_rig())


@pytest.fixture(autouse=True)
def few_voxels(monkeypatch):
    monkeypatch.setattr(heat, "_VOXELS", 15_000)  # for speed


def weights_of(animal):
    return found_weights(animal.points, animal.triangles, animal.armature)


def place(animal, joint):
    return animal.armature.positions[animal.armature.names.index(joint)]


def test_weights_are_near_the_true_ones_even_with_holes_and_loose_triangles(cat):
    for animal in (cat, damaged(cat)):
        weights = weights_of(animal)
        np.testing.assert_allclose(weights.sum(1), 1, atol=1e-6)
        assert not weights[:, animal.armature.ends < 0].any()
        assert abs(weights - animal.weights).sum(1).mean() < 0.4


def test_the_belly_stays_with_the_spine_and_the_soles_with_the_toes(cat):
    weights, limbs, (x, y, z) = weights_of(cat), Limbs(cat.armature), cat.points.T
    belly = (
        (abs(x) < 0.015)
        & (y < place(cat, "spine_3")[1])
        & (abs(z - place(cat, "spine_3")[2]) < 0.03)
    )
    assert weights[belly][:, limbs.of_joints == BODY].sum(1).min() > 0.98
    toes = [n for n, name in enumerate(cat.armature.names) if "toes" in name]
    assert weights[y < 0.002][:, toes].max(1).min() > 0.98
    _, firsts, twins = np.unique(cat.points, axis=0, return_index=True, return_inverse=True)
    assert len(firsts) < len(cat.points)
    assert (weights == weights[firsts][twins.ravel()]).all()


def test_legs_that_pass_through_each_other_share_no_weights(cat):
    limbs, low = Limbs(cat.armature), cat.points[:, 1] < place(cat, "wrist_L")[1]
    crossed = knock_kneed(cat, -0.3)
    assert (crossed.points[low, 0] * cat.points[low, 0] < 0).any()
    own = limbs.shares(cat.weights)[low].argmax(1)
    assert limbs.shares(weights_of(crossed))[low, own].min() > 0.99


def test_fused_legs_are_cut_apart_with_a_note(cat):
    touching = knock_kneed(cat, -0.1)
    points, triangles = remeshed(touching.points, touching.triangles, 130)
    rigged = bound(
        replace(touching, points=points, triangles=triangles).document(), touching.armature
    )
    mesh, limbs = read_bare(rigged), Limbs(cat.armature)
    assert 0.97 < len(mesh.triangles) / len(triangles) < 1
    owners = limbs.of_joints[mesh.primitives[0].attributes["JOINTS_0"][:, 0].astype(int)]
    paws = mesh.triangles[mesh.points[mesh.triangles, 1].max(1) < place(cat, "wrist_L")[1]]
    assert not np.ptp(owners[paws], axis=1).any()
    assert "cut apart" in rigging_notes(rigged, "scan.ply")[1]
    assert without_strays(rigged).vertices == 0


def test_loose_specks_are_rigid_and_follow_the_nearest_skin(cat):
    joints = ("head", "hind_toes_L")
    spots = (
        np.add(place(cat, "head_tip"), (0, 0.03, 0.03)),
        np.add(place(cat, "hind_toes_tip_L"), (0.01, 0, 0.02)),
    )
    points = np.vstack([cat.points, *(spot + 0.004 * TETRAHEDRON for spot in spots)])
    faces = [FACES + len(cat.points) + 4 * n for n in range(2)]
    weights = found_weights(points, np.vstack([cat.triangles, *faces]), cat.armature)
    for joint, own in zip(joints, weights[-8:].reshape(2, 4, -1), strict=True):
        assert np.ptp(own, axis=0).max() < 1e-5
        assert own[0, cat.armature.names.index(joint)] > 0.9


def test_an_animal_of_overlapping_tubes_needs_no_mending(tmp_path):
    horse = stripped(purrform.load_rig(beast(tmp_path, "horse").path))
    rigged = bound(horse.document(), horse.armature)
    assert without_strays(rigged).vertices == 0
    assert len(read_bare(rigged).triangles) == len(horse.triangles)


def test_a_sheet_with_no_inside_still_gets_weights(cat):
    points = np.array([(0, 0, -0.2), (0, 0, 0.2), (0, 0.3, 0)])
    np.testing.assert_allclose(found_weights(points, FACES[:1], cat.armature).sum(1), 1, atol=1e-6)
