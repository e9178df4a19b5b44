"""Legs and backs that are rigged in unusual ways, and skin that they would tear."""

import numpy as np
import pytest
from beasts import beast
from fittings import posed_skin, trot
from mutants import Mutant

from purrform import load_rig
from purrform.formats.gltf.reader import read_gltf
from purrform.formats.gltf.writer import write_document
from purrform.rig.loader import map_of

TIMES = np.linspace(1.5, 2.2, 12)


def dog(folder, **quirks):
    made = beast(folder, **quirks)
    return Mutant(read_gltf(made.path), made.map)


def loaded(mutant, folder):
    write_document(mutant.build()[0], folder / "dog.glb")
    return load_rig(folder / "dog.glb")


def most_stretch(rig):
    """How far any edge outgrows twice its length in a trot, in hip heights."""
    (part,) = rig.parts
    ends = part.triangles, np.roll(part.triangles, 1, axis=1)
    rest = np.linalg.norm(part.positions[ends[0]] - part.positions[ends[1]], axis=-1)
    skin = posed_skin(trot(rig), TIMES)
    posed = np.linalg.norm(skin[:, ends[0]] - skin[:, ends[1]], axis=-1)
    return (posed - 2 * rest).max() / rig.hip_height


def test_a_belly_that_is_weighted_to_the_legs_in_patches_does_not_tear(tmp_path):
    mutant = dog(tmp_path)
    z, x = np.mgrid[-0.2:0.2:21j, -0.06:0.06:7j].reshape(2, -1)
    corners = np.array([n for n in range(len(x) - 7) if n % 7 < 6])[:, None]
    triangles = np.vstack([corners + np.array([0, 1, 7]), corners + np.array([1, 8, 7])])
    shins = mutant.random.choice([leg[1] for leg in mutant.legs()], len(x))
    joints = np.column_stack([shins, *[np.full(len(x), n) for n in mutant.map["spine"][:3]]])
    mutant.add_skin(np.column_stack([x, 0 * x + 0.26, z]), triangles, joints, (0.6, 0, 0.4, 0))
    rig = loaded(mutant, tmp_path)
    assert any("follows the skin beside it" in note for note in rig.notes)
    assert most_stretch(rig) < 0.12


@pytest.mark.parametrize("bones", ["upper", "upper lower toes"])
def test_a_strut_across_the_trunk_is_no_thigh(tmp_path, bones):
    mutant = dog(tmp_path, bones=4)
    for leg in mutant.legs():
        for node in [n for n in leg if mutant.names[n][3:] not in bones][::-1]:
            mutant.remove(node)
        strut = mutant.add_limb(
            "strut",
            mutant.parents[leg[0]],
            [mutant.at[leg[0]] * (0.1, 1, 1), mutant.at[leg[0]]],
            0.04,
        )
        mutant.parents[leg[0]] = strut[0]
    rig = loaded(mutant, tmp_path)
    for leg in rig.anatomy.legs:
        assert not rig.skeleton.names[leg.upper].startswith("strut")
    assert all(len(leg) > len(bones.split()) for leg in map_of(rig)["legs"].values())


@pytest.mark.parametrize("spare", ["top", "foot"])
def test_a_leg_with_a_joint_more_than_its_fellow_bends_at_the_same_places(tmp_path, spare):
    mutant = dog(tmp_path, bones=5)
    leg = mutant.legs()[3]
    if spare == "top":
        mutant.joints[mutant.joints == leg[0]] = leg[1]
    mutant.remove(leg[{"top": 0, "foot": 3}[spare]])
    rig = loaded(mutant, tmp_path)
    left, right = ([leg.upper, leg.lower, leg.foot, leg.toes] for leg in rig.anatomy.legs[1::2])
    assert rig.skeleton.rest[left] == pytest.approx(rig.skeleton.rest[right] * (-1, 1, 1), abs=1e-3)


@pytest.mark.parametrize("parent", [None, "root", "spine3", "LF_lower", "RF_toes"])
def test_a_claw_stays_on_its_paw_whatever_it_is_bound_to(tmp_path, parent):
    mutant = dog(tmp_path)
    nodes = {name: node for node, name in mutant.names.items()}
    tip = mutant.at[nodes["LF_toes"]] + (0, -0.01, 0.05)
    mutant.add_limb("claw", nodes.get(parent), [tip, tip + np.array([0, -0.005, 0.025])], 0.004)
    if parent == "RF_toes":  # it was copied across, weights and all
        mutant.remove(max(mutant.at))
    rig = loaded(mutant, tmp_path)
    toes, plan = rig.anatomy.legs[1].toes, trot(rig)
    claw = posed_skin(plan, TIMES)[:, -1]
    assert rig.skeleton.names[toes] == "LF_toes"
    assert np.ptp(np.linalg.norm(claw - plan.pose(TIMES).world()[0][:, toes], axis=1)) < 0.003


def test_a_bone_that_carries_the_back_is_no_tail(tmp_path):
    mutant = dog(tmp_path)
    rump, loin, middle, _ = mutant.map["spine"]
    # All hangs from a bone in the belly, and the back's own bones point forward from the rump.
    mutant.parents |= {middle: mutant.parents[rump], rump: middle, loin: rump}
    mutant.parents |= {leg[0]: middle for leg in mutant.legs()[::2]}
    mutant.at[middle], mutant.at[rump] = np.array([0, 0.4, -0.15]), np.array([0, 0.55, -0.45])
    rig = loaded(mutant, tmp_path)
    assert [rig.skeleton.names[joint] for joint in rig.anatomy.tail[:1]] == ["tail0"]
