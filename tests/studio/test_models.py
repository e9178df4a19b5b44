import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from readers import Player, validator_complaints
from rigs import rerolled_cat
from scipy.spatial.transform import Rotation

import purrform
from purrform.formats.gltf.document import NodeTrack
from purrform.formats.gltf.reader import read_gltf
from purrform.formats.gltf.writer import write_document
from purrform.rig.materials import MaterialReader
from purrform.rig.model import Sampler
from purrform.rig.skeleton import Motion
from purrform.stage.props import TARGETS
from purrform.studio.models import animal_glb, post_glb


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    return purrform.load_rig(rerolled_cat(tmp_path_factory.mktemp("rig")))


def saved(folder, data):
    path = folder / "model.glb"
    path.write_bytes(data)
    return path


def test_the_models_are_valid(rig, tmp_path):
    for data in (animal_glb(rig), post_glb(purrform.Post(0, 0))):
        assert validator_complaints(saved(tmp_path, data)) == []


def test_a_large_part_with_a_jpeg_is_valid_and_whole(rig, tmp_path):
    picture, part = io.BytesIO(), rig.parts[0]
    Image.new("RGB", (8, 8), "grey").save(picture, "JPEG")
    count = len(part.positions)
    copies = 2**16 // count + 1
    fields = ("positions", "normals", "uvs", "joints", "weights")
    large = replace(
        part,
        **{name: np.tile(getattr(part, name), (copies, 1)) for name in fields},
        triangles=np.concatenate([part.triangles + copy * count for copy in range(copies)]),
        material=replace(part.material, texture=picture.getvalue(), double_sided=True),
    )
    path = saved(tmp_path, animal_glb(replace(rig, parts=(large,))))
    assert validator_complaints(path) == []
    document = read_gltf(path)
    indices = document.accessor(document.json["meshes"][0]["primitives"][0]["indices"])
    assert np.array_equal(indices.ravel(), large.triangles.ravel())
    assert document.json["materials"][0]["doubleSided"]


def test_a_models_own_materials_reach_the_page(rig, tmp_path):
    part = rig.parts[0]
    sampler = Sampler(nearest=True, mipmaps=False)
    material = replace(part.material, sampler=sampler, alpha="MASK", cutoff=0.3, unlit=True)
    colours = np.full((len(part.positions), 4), 0.5)
    part = replace(part, material=material, colours=colours, faceted=True)
    path = saved(tmp_path, animal_glb(replace(rig, parts=(part,))))
    assert validator_complaints(path) == []
    document = read_gltf(path)
    (primitive,) = document.json["meshes"][0]["primitives"]
    normals = document.accessor(primitive["attributes"]["NORMAL"]).reshape(-1, 3, 3)
    assert not np.ptp(normals, axis=1).any()
    shown = MaterialReader(document).apply(
        replace(part, positions=normals.reshape(-1, 3)), primitive
    )
    assert (shown.colours == 0.5).all()
    assert vars(shown.material) == vars(material)


def test_a_motion_applies_to_the_model_as_it_is(rig, tmp_path):
    random, skeleton, times = np.random.default_rng(0), rig.skeleton, np.array([0.0, 1.0])
    shape = (len(times), len(skeleton.names))
    turns = Rotation.from_rotvec(random.normal(0, 0.4, (np.prod(shape), 3)))
    motion = Motion(
        skeleton, times, turns.as_quat().reshape(*shape, 4), random.normal(0, 0.05, (*shape, 3))
    )
    path = saved(tmp_path, animal_glb(rig))
    document, tracks = read_gltf(path), []
    for joint, node in enumerate(document.json["skins"][0]["joints"]):
        places = document.item("nodes", node)["translation"] + motion.shifts[:, joint]
        tracks.append(NodeTrack(node, "translation", places))
        tracks.append(NodeTrack(node, "rotation", motion.rotations[:, joint]))
    document.add_animation("frames", times, tracks)
    write_document(document, tmp_path / "posed.glb")

    part = rig.parts[0]
    positions, rotations = (values[1] for values in motion.world())
    expected = sum(
        weights[:, None]
        * (
            positions[joints]
            + Rotation.from_quat(rotations[joints]).apply(part.positions - skeleton.rest[joints])
        )
        for joints, weights in zip(part.joints.T, part.weights.T, strict=True)
    )
    assert Player(tmp_path / "posed.glb").vertices(times)[1] == pytest.approx(expected, abs=1e-4)


def test_the_server_gives_its_animal_and_any_post(studio, tmp_path):
    assert studio.fetch(studio.address("/models/animal.glb")).body == animal_glb(
        purrform.Take().rig
    )
    reply = studio.fetch(studio.address("/models/post.glb", height=2, arm=0.5, string=1))
    document = read_gltf(saved(tmp_path, reply.body))
    post, string, bird = (document.item("nodes", n) for n in document.json["scenes"][0]["nodes"])
    assert [node["translation"] for node in (post, string, bird)] == [
        [0, 0, 0],
        [0, 2, 0.5],
        [0, 1, 0.5],
    ]
    assert len(string["weights"]) == len(TARGETS)

    for sizes in ({}, *({"height": bad, "arm": 0.5, "string": 1} for bad in ("tall", "nan", -1))):
        reply = studio.fetch(studio.address("/models/post.glb", **sizes))
        assert reply.status == 400
        assert b"height" in reply.body
