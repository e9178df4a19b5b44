"""Stray skin, weights that do not sum to 1, other animals, and hidden nodes."""

import copy
import json
import zipfile

import numpy as np
import pytest
from beasts import beast
from curves import steady
from fittings import edited, exported, played_skin, posed_skin, skin_of, trot
from mutants import Mutant, faults
from readers import Player, validator_complaints
from scipy.spatial.transform import Rotation
from tubes import add_mesh, adopt

import purrform
from purrform import PurrformError, load_rig
from purrform.formats.gltf.document import VERTEX_DATA, NodeTrack
from purrform.formats.gltf.nodes import VISIBILITY
from purrform.formats.gltf.reader import read_gltf
from purrform.formats.gltf.writer import write_document
from purrform.rig.loader import map_of

TIMES = [0.7, 1.5, 2.9]
SQUARE = np.array([(-1, 0, -1), (-1, 0, 1), (1, 0, 1), (1, 0, -1)], float)
HALVES = np.array([(0, 1, 2), (0, 2, 3)])
HIDDEN = {"extensions": {VISIBILITY: {"visible": False}}}


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    """A sound dog, and where its skin is as it trots."""
    made = beast(tmp_path_factory.mktemp("plain"))
    rig = load_rig(made.path)
    assert rig.notes == ()
    return made, posed_skin(trot(rig), TIMES)


@pytest.fixture
def dog(plain):
    return Mutant(read_gltf(plain[0].path), plain[0].map)


def written(mutant, folder):
    document, truth = mutant.build()
    write_document(document, folder / "dog.glb")
    return folder / "dog.glb", truth


def off_by(found, wanted):
    return np.linalg.norm(found - wanted, axis=-1).max()


def tips(dog):
    """The vertices at the tip of the nose, and at the toes of two paws."""
    x, y, z = dog.points.T
    ends = dog.points[
        [z.argmax(), (z + x - 9 * y).argmax(), (z * (z < 0) - (z > 0) - x - 9 * y).argmax()]
    ]
    return np.linalg.norm(dog.points[:, None] - ends, axis=2).min(1) < 0.032


@pytest.mark.parametrize("owner", ["a bone of its own", "the root", "the pelvis", "nothing"])
@pytest.mark.parametrize("share", [1.0, 0.4])
def test_stray_skin_follows_its_neighbours_in_pictures_and_in_the_glb(
    tmp_path, plain, dog, owner, share
):
    stray, pelvis = tips(dog), dog.map["spine"][0]
    joint = dog.parents[pelvis] if owner == "the root" else pelvis
    if owner == "a bone of its own":
        joint = dog.add("spare", None, (0, 0, 0))
    dog.weights[stray] *= 1 - share
    dog.joints[stray, 3], dog.weights[stray, 3] = joint, share * (owner != "nothing")
    rig = load_rig(written(dog, tmp_path)[0])
    planned = trot(rig)
    assert off_by(posed_skin(planned, TIMES), plain[1]) < 0.002
    assert off_by(played_skin(exported(planned, tmp_path), TIMES), plain[1]) < 0.002
    told = [note for note in rig.notes if f": {stray.sum()} of its vertices" in note]
    assert len(told) == (owner != "nothing" or share == 1)


def test_a_loose_eye_on_the_root_follows_the_head_and_a_floor_on_it_stays(tmp_path, dog):
    root, head = dog.parents[dog.map["spine"][0]], dog.map["head"]
    count, nose = len(dog.points), dog.points[dog.points[:, 2].argmax()]
    dog.add_skin(nose + 0.01 * SQUARE, HALVES, root)
    dog.add_skin(0.3 * SQUARE * (0.3, 1, 1), HALVES, root)  # a mat, with a corner at each paw
    rig = load_rig(written(dog, tmp_path)[0])
    assert len(skin_of(rig)) == count + 4
    assert {rig.skeleton.names[j] for j in rig.parts[0].owners[count:]} == {dog.names[head]}


@pytest.mark.parametrize(
    ("kind", "factor"), [("f4", 0.98), ("f4", 1.3), ("u1", 250), ("u1", 255.9), ("u2", 64000)]
)
@pytest.mark.parametrize("sets", [1, 2])
def test_exported_weights_sum_to_one(tmp_path, plain, kind, factor, sets):
    document = read_gltf(plain[0].path)
    attributes = document.json["meshes"][0]["primitives"][0]["attributes"]
    weights = (document.accessor(attributes["WEIGHTS_0"]) * factor / sets).astype(kind)
    for n in range(sets):
        attributes[f"JOINTS_{n}"] = attributes["JOINTS_0"]
        attributes[f"WEIGHTS_{n}"] = document.add_accessor(weights, target=VERTEX_DATA)
        document.json["accessors"][-1] |= {"normalized": True} if kind != "f4" else {}
    write_document(document, tmp_path / "dog.glb")
    planned = trot(load_rig(tmp_path / "dog.glb", anatomy=plain[0].map))
    assert off_by(posed_skin(planned, TIMES), plain[1]) < 1e-4
    assert off_by(played_skin(exported(planned, tmp_path), TIMES), plain[1]) < 1e-4
    if factor == 250:
        assert validator_complaints(tmp_path / "out.glb") == []


def add_twin(dog, alone, at, degrees=0, scale=1.0, own_joints=True):
    """Another dog in the same mesh and skin. Gives its joint for each of the first one's."""
    linear, twin = scale * Rotation.from_euler("y", degrees, degrees=True).as_matrix(), {}
    for node, place in alone.at.items():
        name, parent = f"{alone.names[node]} 2", twin.get(alone.parents[node])
        twin[node] = dog.add(name, parent, linear @ place + at) if own_joints else node
    joints = np.vectorize(twin.get)(alone.joints)
    dog.add_skin(alone.points @ linear.T + at, alone.triangles, joints, alone.weights)
    return twin


@pytest.mark.parametrize(
    "company", ["beside", "crossing", "a puppy inside", "two", "on one floor", "on its bones"]
)
def test_one_animal_is_kept_of_several_that_share_a_skin(tmp_path, plain, dog, company):
    alone = copy.deepcopy(dog)
    if company == "crossing":
        add_twin(dog, alone, (0.2, 0, 0), degrees=50)
    elif company == "a puppy inside":
        add_twin(dog, alone, (0, 0, 0), scale=0.5)
    else:
        for n in range(1 + (company == "two")):
            add_twin(dog, alone, (0.8 * (n + 1), 0, 0), own_joints=company != "on its bones")
    if company == "on one floor":
        dog.add_skin(3 * SQUARE, HALVES, dog.root())
    path, truth = written(dog, tmp_path)
    rig = load_rig(path)
    assert faults(map_of(rig), truth) == []
    assert f"holds {2 + (company == 'two')} animals" in rig.notes[0]
    assert not [name for name in rig.skeleton.names if name.endswith(" 2")]
    planned, count = trot(rig), len(alone.points)
    assert off_by(posed_skin(planned, TIMES), plain[1]) < 1e-4
    played = played_skin(exported(planned, tmp_path), TIMES)
    assert played.shape[1] == count + 4 * (company == "on one floor")
    assert off_by(played[:, :count], plain[1]) < 1e-4


@pytest.fixture
def pair(tmp_path):
    """Two dogs with a skin each, which share a mesh. Gives the second's offset in the nodes."""
    made = beast(tmp_path)
    document = read_gltf(made.path)
    gltf, count = document.json, len(document.json["nodes"])
    primitive = gltf["meshes"][0]["primitives"][0]
    primitive["targets"] = [{"POSITION": primitive["attributes"]["POSITION"]}]
    for node in copy.deepcopy(gltf["nodes"]):
        node |= {"children": [c + count for c in node["children"]]} if "children" in node else {}
        document.add("nodes", node | {"name": f"{node['name']} 2"})
    skin = gltf["skins"][0]
    second = skin | {"joints": [joint + count for joint in skin["joints"]]}
    gltf["nodes"][-1]["skin"] = document.add("skins", second)
    gltf["nodes"][count]["translation"] = [0.7, 0, 0]
    gltf["scenes"][0]["nodes"] += [top + count for top in gltf["scenes"][0]["nodes"]]
    document.add_animation(
        "puff", np.arange(2.0), [NodeTrack(2 * count - 1, "weights", np.zeros(2))]
    )
    write_document(document, made.path)
    return made, count


def test_of_two_skins_the_first_is_kept_unless_a_map_names_the_other(tmp_path, plain, pair):
    made, count = pair
    rig = load_rig(made.path)
    assert "holds 2 animals. Only the one with node 2 ('spine0')" in rig.notes[0]
    assert off_by(played_skin(exported(trot(rig), tmp_path), TIMES), plain[1]) < 1e-4
    assert validator_complaints(tmp_path / "out.glb") == []

    other = json.loads(json.dumps(made.map), parse_int=lambda text: int(text) + count)
    purrform.save(purrform.Take(load_rig(made.path, anatomy=other)), tmp_path / "a.purr")
    rig = purrform.load(tmp_path / "a.purr").rig
    assert "spine0 2" in rig.skeleton.names
    assert off_by(posed_skin(trot(rig), TIMES), plain[1]) < 1e-4


def test_a_stored_layer_on_a_joint_of_the_other_animal_is_kept(tmp_path, pair):
    take = purrform.Take(load_rig(pair[0].path)).with_layer("joint", joint="tail1", name="Wag")
    purrform.save(take, tmp_path / "a.purr")
    with (
        zipfile.ZipFile(tmp_path / "a.purr") as new,
        zipfile.ZipFile(tmp_path / "b.purr", "w") as old,
    ):
        old.writestr("take.json", new.read("take.json").replace(b'"tail1"', b'"tail1 2"'))
        old.writestr("rig.glb", new.read("rig.glb"))
    take = purrform.load(tmp_path / "b.purr").with_path(steady(1.0, 1.0))
    assert take.layers[0].joint == "tail1 2"
    assert any("'Wag' is kept but does nothing" in note for note in purrform.plan(take).notes)


def test_hidden_nodes_and_their_children_are_neither_drawn_nor_lost(tmp_path, plain, pair):
    made, count = pair

    def hide(nodes, document):
        document.json |= {"extensionsUsed": [VISIBILITY], "extensionsRequired": [VISIBILITY]}
        nodes[2 * count - 1] |= HIDDEN  # the second dog
        nodes[made.nodes["tail0"]] |= HIDDEN  # a hidden joint hides no skin
        mesh, shown = add_mesh(document, SQUARE, HALVES), {VISIBILITY: {"visible": True}}
        hat = document.add("nodes", {"mesh": mesh, "extensions": shown})
        adopt(document, made.nodes["head"], document.add("nodes", {"children": [hat], **HIDDEN}))

    rig = load_rig(edited(made, hide))
    assert rig.notes == ()
    assert rig.binding.nodes[0] == made.nodes["root"]
    planned = trot(rig)
    assert off_by(posed_skin(planned, TIMES), plain[1]) < 1e-4
    purrform.write(planned, tmp_path / "out.glb", fps=2)
    assert sum(HIDDEN.items() <= n.items() for n in Player(tmp_path / "out.glb").json["nodes"]) == 3

    with pytest.raises(PurrformError, match="only on meshes that are hidden"):
        load_rig(edited(made, lambda nodes, _: nodes[count - 1].update(HIDDEN)))
