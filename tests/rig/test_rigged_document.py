"""The document that a bare mesh becomes, given its armature."""

import io
from dataclasses import replace

import numpy as np
import pytest
from beasts import beast
from PIL import Image
from readers import validator_complaints
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation
from stripped import bare_document, remeshed, stripped

import purrform
from purrform.body.loader import rig_from
from purrform.body.species import species_of
from purrform.formats.gltf.bare_mesh import read_bare
from purrform.formats.gltf.document import VERTEX_DATA
from purrform.formats.gltf.nodes import read_tree
from purrform.formats.gltf.writer import write_document
from purrform.rig.autorig.rigged_document import armature_of
from purrform.rig.autorig.rigging import bound, rebound
from purrform.rig.autorig.shading import well_shaded
from purrform.rig.autorig.skinning import heat
from purrform.rig.autorig.welded import weld
from purrform.rig.model import Source


@pytest.fixture(scope="module", autouse=True)
def few_voxels():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(heat, "_VOXELS", 3000)  # for speed
        yield


@pytest.fixture(scope="module")
def dog(tmp_path_factory):
    return stripped(purrform.load_rig(beast(tmp_path_factory.mktemp("dog")).path))


@pytest.fixture(scope="module")
def rigged(dog):
    return bound(dog.document(), dog.armature)


def test_the_armature_comes_back_from_a_saved_take(dog, rigged, tmp_path):
    rig = rig_from(Source("horse.stl", rigged, None))
    assert species_of(rig).name == "dog"
    assert "rigged automatically" in rig.notes[0]
    purrform.save(purrform.Take(rig), tmp_path / "take.purr")
    found = armature_of(purrform.load(tmp_path / "take.purr").rig.source.model)
    assert (found.names, found.anatomy) == (dog.armature.names, dog.armature.anatomy)
    assert (found.parents == dog.armature.parents).all()
    assert (found.ends == dog.armature.ends).all()
    np.testing.assert_allclose(found.positions, dog.armature.positions, atol=1e-6)
    assert armature_of(dog.document()) is None


def test_binding_again_moves_the_joints_and_leaves_no_old_data(rigged):
    armature = armature_of(rigged)
    moved = armature.positions + 0.01 * np.outer(np.equal(armature.names, "head"), (0, 1, 0))
    again = rebound(rigged, replace(armature, positions=moved))
    np.testing.assert_allclose(armature_of(again).positions, moved, atol=1e-6)
    assert again.size == rigged.size
    assert not any("automatically" in note for note in rig_from(Source("x", again, None)).notes)
    for far in (1e9, np.nan):
        with pytest.raises(purrform.PurrformError, match="far outside"):
            rebound(rigged, replace(armature, positions=moved + far))


def test_each_bone_runs_along_its_own_y(rigged):
    armature, world = armature_of(rigged), read_tree(rigged).world
    for joint in armature.bones:
        x, y, z, _ = np.linalg.solve(world[joint], world[armature.ends[joint]][:, 3])
        assert y > 1e4 * max(abs(x), abs(z))


def test_transforms_and_instances_are_baked_and_the_rest_is_kept(dog, tmp_path):
    """The dog is its left half twice, once mirrored, lying on its side far from the origin."""
    random, half = np.random.default_rng(0), dog.triangles[dog.points[dog.triangles, 0].mean(1) > 0]
    uvs, colours = random.random((len(dog.points), 2)), random.random((len(dog.points), 3))
    model = bare_document(dog.points, half, TEXCOORD_0=uvs, COLOR_0=colours)
    Image.new("RGB", (2, 2), "red").save(picture := io.BytesIO(), "PNG")
    texture = model.add("textures", {"source": model.add_image(picture.getvalue(), "image/png")})
    coat = {"name": "coat", "pbrMetallicRoughness": {"baseColorTexture": {"index": texture}}}
    mesh = model.json["meshes"][0]
    mesh |= {"name": "half", "weights": [0.0], "extras": {"targetNames": ["fat"]}}
    fat = model.add_accessor(dog.points * (0.1, 0, 0), target=VERTEX_DATA, bounds=True)
    mesh["primitives"][0] |= {
        "material": model.add("materials", coat),
        "targets": [{"POSITION": fat}],
    }
    scales = {"SCALE": model.add_accessor(np.array([(1.0, 1, 1), (-1, 1, 1)]))}
    turn, model.json["extensionsUsed"] = (
        Rotation.from_euler("zy", (90, 30), True),
        ["EXT_mesh_gpu_instancing"],
    )
    model.json["nodes"][0] |= {
        "name": "head",
        "rotation": turn.as_quat().tolist(),
        "translation": [5, 6, 7],
        "extensions": {"EXT_mesh_gpu_instancing": {"attributes": scales}},
    }
    positions = turn.apply(dog.armature.positions) + np.array([5, 6, 7])
    rigged = bound(model, replace(dog.armature, positions=positions, axes=turn.as_matrix().T))

    (whole,) = read_bare(rigged).primitives
    used, mirror = np.unique(half), np.array([-1, 1, 1])
    wanted = np.vstack([dog.points[used], dog.points[used] * mirror])
    np.testing.assert_allclose(whole.points, wanted, atol=1e-6)
    np.testing.assert_allclose(whole.targets[0]["POSITION"], wanted * (0.1, 0, 0), atol=1e-6)
    for name, values in (("TEXCOORD_0", uvs), ("COLOR_0", colours)):
        np.testing.assert_allclose(whole.attributes[name], np.tile(values[used], (2, 1)), atol=1e-6)
    assert rigged.view(rigged.json["images"][0]["bufferView"]) == picture.getvalue()
    assert [each["name"] for each in rigged.json["materials"]] == ["coat"]
    assert rigged.json["meshes"][0]["extras"] == {"targetNames": ["fat"]}
    assert rigged.json["nodes"][-1]["name"] == "head_2"
    write_document(rigged, tmp_path / "rigged.glb")
    assert validator_complaints(tmp_path / "rigged.glb") == []


def shaded(points, triangles, **more):
    mesh = read_bare(bare_document(points, triangles, **more))
    return well_shaded(mesh, weld(mesh.points, mesh.triangles)).primitives[0]


@pytest.fixture(scope="module")
def ball():
    """Points on a unit sphere, which are also its normals, and enough triangles to be smooth."""
    cube = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)], float)
    points, triangles = remeshed(cube, ConvexHull(cube).simplices, 20)
    return points / np.linalg.norm(points, axis=1, keepdims=True), triangles


@pytest.mark.parametrize("share", [0, 0.4, 1])
def test_a_dense_print_is_turned_outward_and_shaded_smooth(ball, share):
    points, triangles = ball
    flipped = np.random.default_rng(0).random((len(triangles), 1)) < share
    corners = points[np.where(flipped, triangles[:, ::-1], triangles).ravel()]
    found = shaded(corners, np.arange(len(corners)))
    assert (np.linalg.det(found.points[found.triangles]) > 0).all()
    assert (found.attributes["NORMAL"] * found.points).sum(1).min() > 0.98
    assert not found.double_sided


def test_a_low_poly_mesh_stays_faceted_and_an_open_one_is_drawn_from_both_sides(dog):
    found = shaded(dog.points, dog.triangles[3:])
    assert "NORMAL" not in found.attributes
    assert found.double_sided


def test_an_artists_outline_shell_stays_inside_out(ball):
    points, triangles = ball
    both = np.vstack([triangles, triangles[:, ::-1] + len(points)])
    normals = np.vstack([points, -points])
    found = shaded(np.vstack([points, 1.05 * points]), both, NORMAL=normals)
    assert (found.triangles == both).all()
    np.testing.assert_allclose(found.attributes["NORMAL"], normals, atol=1e-6)


@pytest.mark.parametrize(("scale", "cause"), [(0, "no surface"), (np.nan, "vertex at no place")])
def test_a_mesh_with_no_shape_is_refused(dog, scale, cause):
    with pytest.raises(purrform.PurrformError, match=cause):
        bound(bare_document(scale * dog.points, dog.triangles), dog.armature)
