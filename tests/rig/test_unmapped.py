"""Awkward rigs with no map, from the file to an export that is played back."""

import numpy as np
import pytest
from beasts import beast
from readers import Player

import purrform
from purrform.formats.gltf.reader import read_gltf


def walked(made, folder):
    """The export of a 1.5 m walk, and its nodes' positions, (frames, nodes, 3)."""
    path = purrform.curve_from_points([0, 2], [[0, 0], [1.5, 0]])
    take = purrform.Take(rig=purrform.load_rig(made.path)).with_path(path)
    purrform.write(purrform.plan(take), folder / "out.glb", fps=20)
    player = Player(folder / "out.glb")
    return player, player.positions(player.times, slice(None))


def test_clashing_names_are_kept_and_each_joint_moves_as_itself(tmp_path):
    odd = {"LF_toes": "paw.L", "RF_toes": "pawL", "LH_toes": "toe", "RH_toes": "toe"}
    made = beast(tmp_path, names=lambda n, name: odd.get(name, f"Bone.{n:03}"))
    before = read_gltf(made.path)
    player, at = walked(made, tmp_path)
    names = [node.get("name") for node in before.json["nodes"]]
    assert [node.get("name") for node in player.json["nodes"]][: len(names)] == names
    assert player.json["skins"][0]["joints"] == before.json["skins"][0]["joints"]
    for key, index in before.json["meshes"][0]["primitives"][0]["attributes"].items():
        kept = player.json["meshes"][0]["primitives"][0]["attributes"][key]
        assert np.array_equal(player.document.accessor(kept), before.accessor(index))
    heights = at[:, [made.nodes[name] for name in odd], 1]
    assert (np.ptp(heights, axis=0) > 0.03 * made.hip).all()
    assert (np.corrcoef(heights.T)[np.triu_indices(4, 1)][[0, -1]] < 0.3).all()  # sides alternate


def test_paws_on_the_root_stay_on_their_legs_and_poles_are_no_limbs(tmp_path):
    made = beast(tmp_path, loose=["paws"], poles=True, names=lambda n, _: f"Bone.{n:03}")
    assert purrform.describe_rig(made.path)["map"]["legs"] == {
        name: [f"Bone.{node - made.nodes['root']:03}" for node in leg]
        for name, leg in made.map["legs"].items()
    }
    _, at = walked(made, tmp_path)
    for *_, foot, toes in made.map["legs"].values():
        assert np.ptp(np.linalg.norm(at[:, foot] - at[:, toes], axis=1)) < 1e-3 * made.hip
        assert np.linalg.norm(at[-1, toes] - at[0, toes]) == pytest.approx(1.5, abs=0.25)


def test_rigid_parts_that_hang_from_bare_nodes_turn_on_those(tmp_path):
    made = beast(tmp_path, skins=0)
    assert purrform.describe_rig(made.path)["map"]["legs"] == {
        name: [f"{name}_{role}" for role in ("upper", "lower", "foot", "toes")]
        for name in made.map["legs"]
    }
