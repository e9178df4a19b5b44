import json

import pytest
from beasts import beast

from purrform import PurrformError, describe_rig, load_rig
from purrform.formats.gltf.reader import read_gltf
from purrform.rig.anatomy_map import map_text, parse_map
from purrform.rig.loader import CAT, map_of


@pytest.fixture(scope="module")
def dog(tmp_path_factory):
    odd = {"head": 'Köpf "頭"', "tail0": "", "LH_toes": "toe", "RH_toes": "toe", "tail1": "7"}
    return beast(tmp_path_factory.mktemp("dog"), names=lambda _, name: odd.get(name, name))


def test_joints_are_written_by_name_unless_that_is_shared_or_missing(dog):
    written = json.loads(map_text(read_gltf(dog.path), dog.map))
    assert written["head"] == 'Köpf "頭"'
    assert written["tail"][:2] == [dog.nodes["tail0"], "7"]
    assert written["legs"]["LH"][2:] == ["LH_foot", dog.nodes["LH_toes"]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_map_reads_back_however_it_was_saved(dog, encoding):
    model = read_gltf(dog.path)
    text = map_text(model, dog.map).replace("\n", "\r\n").replace("spine0", " SPINE0")
    assert parse_map(text.encode(encoding), "map.json", model) == dog.map


def test_the_cats_own_map_keeps_its_roles_and_eyelids():
    model = read_gltf(CAT)
    own = model.json["extras"]["purrform"]["anatomy"]
    assert parse_map(map_text(model, own).encode(), "map.json", model) == own


def test_an_edited_map_is_obeyed_and_so_is_a_report(dog, tmp_path):
    report = describe_rig(dog.path, output=(path := tmp_path / "map.json"))
    edited = json.loads(path.read_bytes()) | {"tail": [], "up": "+Y"}
    path.write_text(json.dumps(edited))
    assert load_rig(dog.path, anatomy=path).anatomy.tail == ()
    path.write_text(json.dumps(report))
    assert map_of(load_rig(dog.path, anatomy=path)) == map_of(load_rig(dog.path))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"spine0"', '"spnie0"', r"spine\[0\] is 'spnie0'.*Did you mean 'spine0'"),
        ('"spine0"', '"toe"', r"name of nodes \d+, \d+"),
        ('"spine0"', '"neck0"', "is also given as"),
        ('"spine0",', '"spine0"', r"line \d, column \d+"),
        ('"neck"', '"spine"', "'spine' twice"),
        ('"neck"', '"nekc"', "'nekc', which is not one of"),
        ("{", '{"remarks": "checked",', "'remarks', which is not one of"),
        ('"legs"', '"limbs"', "lists no legs"),
        pytest.param("{", "{" + " " * 10**6, "over the limit", id="huge"),
    ],
)
def test_faults_in_a_map_name_its_file_and_the_place(dog, tmp_path, old, new, message):
    text = map_text(read_gltf(dog.path), dog.map).replace(old, new, 1)
    (path := tmp_path / "mine.json").write_text(text, encoding="utf-8")
    with pytest.raises(PurrformError, match=rf"mine\.json.*{message}"):
        load_rig(dog.path, anatomy=path)
