"""What is outside the anatomy map follows the right joint, and floors stay put."""

import numpy as np
import pytest
from beasts import beast
from fittings import (
    edited,
    exported,
    fitted,
    gap,
    played_skin,
    skin_of,
    trot,
)
from mutations import floor, mutated

from purrform.body.loader import load_rig
from purrform.formats.gltf.nodes import read_tree
from purrform.formats.gltf.reader import read_gltf
from purrform.formats.gltf.writer import write_document


def test_paws_under_the_root_stay_on_the_legs_and_helpers_are_not_limbs(tmp_path):
    made = beast(tmp_path, loose=["paws"], poles=True)
    player = exported(trot(load_rig(made.path)), tmp_path)
    names = ("RH_foot", "RH_toes", "RH_target", "RH_pole", "root")
    at = player.positions(player.times, [made.nodes[name] for name in names]).swapaxes(0, 1)
    assert np.ptp(np.linalg.norm(at[1] - at[0], axis=1)) < 1e-5
    assert abs(at[2] - at[1]).max() < 1e-5
    assert np.ptp(np.linalg.norm(at[3] - at[4], axis=1)) < 1e-5


@pytest.mark.parametrize("host", ["root", "spine0"])
def test_a_bone_that_the_map_leaves_out_follows_the_skin_that_it_blends_with(tmp_path, host):
    made = beast(tmp_path, loose=["tail"] * (host == "root"))

    def hang_the_tip(nodes, document):
        world, tip = read_tree(document).world, made.nodes["tail3"]
        del nodes[made.nodes["tail2"]]["children"]
        nodes[made.nodes[host]]["children"].append(tip)
        nodes[tip]["translation"] = (world[tip] - world[made.nodes[host]])[:3, 3].tolist()

    rig = load_rig(edited(made, hang_the_tip), anatomy=made.map | {"tail": made.map["tail"][:3]})
    names = rig.skeleton.names
    assert names[rig.skeleton.parents[names.index("tail3")]] == "tail2"


def test_a_floor_is_neither_drawn_nor_carried_along(tmp_path):
    rig = fitted(tmp_path, floor=True, root=False)
    player = exported(trot(rig), tmp_path)
    slab = [node.get("name") for node in player.json["nodes"]].index("Floor")
    assert len(rig.parts) == 1
    assert not player.positions(player.times, slab).any()


def remade(folder, *mutations):
    made = beast(folder)
    write_document(mutated(read_gltf(made.path), made.map, 0, mutations)[0], made.path)
    return load_rig(made.path)


def test_a_floor_in_the_animals_own_mesh_stays_put(tmp_path):
    plain = fitted(tmp_path)
    rig = remade(tmp_path, floor)
    first, last = played_skin(exported(trot(rig), tmp_path), [0.0, 3.0])
    assert gap(skin_of(rig), skin_of(plain)) < 1e-4
    assert (last == first)[-4:].all()
    assert np.linalg.norm(last - first, axis=1)[:-4].min() > 1


def test_a_belly_that_blends_only_with_the_legs_stays_on_the_trunk(tmp_path):
    def sling(m):
        chest = m.map["spine"][-1]
        bone = m.add("sling", chest, m.at[chest] * (1, 0.7, 1))
        for leg in m.legs()[1::2]:
            corners = m.at[bone] + np.outer([0, 0.5, 0.5], m.at[leg[1]] - m.at[bone])
            corners[2, 2] += 0.02
            m.add_skin(corners, np.array([[0, 1, 2]]), [bone, leg[0]] * 2, (0.7, 0.3, 0, 0))

    rig = remade(tmp_path, sling)
    assert rig.skeleton.parents[rig.parts[0].joints[-1, 0]] in rig.anatomy.spine


def test_a_loose_bone_of_the_face_follows_the_head_though_it_blends_with_the_neck(tmp_path):
    def chin(m):
        bone = m.add("chin", m.map["spine"][0], m.at[m.map["head"]] + (0, -0.04, 0.05))
        corners = m.at[bone] + 0.02 * np.eye(3)
        m.add_skin(corners, np.array([[0, 1, 2]]), [bone, m.map["neck"][-1]] * 2, (0.7, 0.3, 0, 0))

    rig = remade(tmp_path, chin)
    assert rig.skeleton.parents[rig.parts[0].joints[-1, 0]] == rig.anatomy.head
