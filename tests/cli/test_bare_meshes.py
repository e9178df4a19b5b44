"""Commands that are given a mesh with no skeleton, and the cache of what was found."""

import json
import os

import numpy as np
import pytest
from beasts import beast
from readers import validator_complaints
from stripped import remeshed, stripped

import purrform
from purrform.formats.gltf.bare_mesh import read_bare
from purrform.formats.gltf.reader import read_gltf
from purrform.rig.autorig import cache, rigging
from purrform.rig.autorig.rigged_document import Weights


@pytest.fixture(scope="module")
def cat():
    return stripped(purrform.load_rig())


@pytest.fixture(scope="module")
def mesh(cat, tmp_path_factory):
    """In millimetres with Z up, as a print is."""
    path = tmp_path_factory.mktemp("print") / "cat.obj"
    points, triangles = remeshed(cat.points, cat.triangles, 80)
    with path.open("w") as file:
        np.savetxt(file, 1000 * points[:, [2, 0, 1]], "v %.3f %.3f %.3f")
        np.savetxt(file, triangles + 1, "f %d %d %d")
    return path


def test_the_rigged_model_is_upright_in_metres_and_loads_as_itself(command, mesh, tmp_path):
    code, out, err = command("rig", mesh, "--json", "--height", 0.3, "-o", "thing.glb")
    first = json.loads(out)
    assert (code, first["preset"], first["hip_height"]) == (0, "cat", 0.3)
    assert "rigged automatically" in first["notes"][0]
    assert "Wrote thing.glb" in err

    written = read_gltf(tmp_path / "thing.glb")
    assert not any("scale" in node for node in written.json["nodes"])
    joints = dict(zip((found := rigging.armature_of(written)).names, found.positions, strict=True))
    assert joints["thigh_L"][1] == pytest.approx(0.3, abs=0.005)
    assert joints["head"][2] > joints["pelvis"][2]
    assert joints["thigh_L"][0] > joints["thigh_R"][0]
    assert read_bare(written).points[:, 1].min() == pytest.approx(0, abs=1e-6)

    assert "also an input" in command("rig", "thing.glb", "-o", "thing.glb")[2]
    (tmp_path / "thing.glb").rename(tmp_path / "horse.glb")
    again = purrform.describe_rig(tmp_path / "horse.glb")
    assert (again["preset"], again["map"]) == ("cat", first["map"])
    assert again["hip_height"] == pytest.approx(0.3, abs=0.005)
    assert validator_complaints(tmp_path / "horse.glb") == []


def test_a_map_names_the_fitted_joints_which_come_from_the_cache(mesh, tmp_path, monkeypatch):
    steps = []
    found = purrform.describe_rig(mesh, progress=lambda *step: steps.append(step))["map"]
    assert steps == sorted(steps)
    assert (steps[0][0], steps[-1][0]) == (0, steps[-1][1])
    monkeypatch.setattr(rigging, "fit_armature", lambda *_, **__: pytest.fail("fitted again"))
    assert purrform.load_rig(mesh, anatomy=found | {"tail": []}).anatomy.tail == ()


def test_a_skinned_model_is_written_at_its_size_with_its_animations(tmp_path):
    made = beast(tmp_path, unit=100.0, animated=True)
    purrform.write_rig(rig := purrform.load_rig(made.path), tmp_path / "out.glb")
    assert [each["name"] for each in read_gltf(tmp_path / "out.glb").json["animations"]] == ["nod"]
    again = purrform.load_rig(tmp_path / "out.glb")
    assert (again.scale, again.hip_height) == (1, pytest.approx(rig.hip_height))
    for path, cause in ((made.path, "also an input"), (tmp_path / "out.obj", "must end in .glb")):
        with pytest.raises(purrform.PurrformError, match=cause):
            purrform.write_rig(rig, path)


def test_the_cache_is_checked_bounded_and_optional(cat, tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "folder", lambda: tmp_path / "rigs")
    weights = Weights(np.zeros((9, 4), "u2"), np.ones((9, 4), "f4"))
    cuts = np.array([[0, 1, 0, 0.25]])
    files = [cache.file_for(cat.points, cat.triangles, choice) for choice in ("cat", "dog", "pig")]
    assert cache.file_for(2 * cat.points, cat.triangles, "cat") not in files
    for age, file in enumerate(files[:2]):
        cache.write(file, cuts, cat.armature, weights)
        os.utime(file, (age, age))
    kept, armature, stored = cache.read(files[0])
    assert (kept == cuts).all()
    assert (armature.names, armature.anatomy) == (cat.armature.names, cat.armature.anatomy)
    assert (stored.shares == weights.shares).all()

    monkeypatch.setattr(cache, "MOST_BYTES", 2 * files[0].stat().st_size)
    cache.write(files[2], cuts, cat.armature, weights)
    assert [file.exists() for file in files] == [True, False, True]
    files[0].write_bytes(files[0].read_bytes()[:-1])
    assert cache.read(files[0]) is None
    cache.write(blocked := files[2] / "under-a-file.rig", cuts, cat.armature, weights)
    assert cache.read(blocked) is None
