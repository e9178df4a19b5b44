"""The FBX writer, on small documents, as Autodesk's reader and our own see its files."""

import io

import numpy as np
import pytest
from fbx_readers import autodesk, gap, vertices
from PIL import Image
from scipy.spatial.transform import Rotation, Slerp

from purrform.export.model_formats import write_model
from purrform.formats.fbx.objects import Scene
from purrform.formats.fbx.writing.euler import euler_angles, euler_keys
from purrform.formats.gltf.document import Document, NodeTrack
from purrform.formats.models import read_model

CORNERS = np.array([[0.0, 0, 0], [1, 0, 0], [0, 2, 0], [1, 2, 0.5]])
FRAMES = np.arange(61) / 60


def sheets(*nodes, **primitive):
    """A document in which each node shows two triangles."""
    document = Document({"asset": {}, "scene": 0, "scenes": [{"nodes": [*range(len(nodes))]}]})
    attributes = {
        "POSITION": document.add_accessor(CORNERS),
        "TEXCOORD_0": document.add_accessor(CORNERS[:, :2] / 2),
    }
    indices = document.add_accessor(np.uint16([0, 1, 2, 2, 1, 3]))
    document.add(
        "meshes", {"primitives": [{"attributes": attributes, "indices": indices, **primitive}]}
    )
    document.json["nodes"] = [{"mesh": 0} | node for node in nodes]
    return document


def written(document, folder):
    write_model(document, path := folder / "out.fbx", 60)
    return path


def only_primitive(document):
    (primitive,) = document.json["meshes"][0]["primitives"]
    return primitive


@pytest.mark.parametrize("tilt", [0, 1e-7, 1e-3, 0.5, 5, 40])
def test_angles_follow_the_arcs_between_keys_through_gimbal_lock(tilt):
    times = np.arange(80) / 60
    turns = Rotation.from_euler("y", 15.0 * np.arange(80)[:, None], degrees=True)
    turns = Rotation.from_euler("z", tilt, degrees=True) * turns * Rotation.from_euler("x", 0.3)
    signs = np.random.default_rng(0).choice([-1, 1], (80, 1))
    keys, angles = euler_keys(times, turns.as_quat() * signs, euler_angles(turns[0].as_quat()))

    def strays(at):
        played = np.column_stack([np.interp(at, keys, column) for column in angles.T])
        apart = Rotation.from_euler("xyz", played, degrees=True) * Slerp(times, turns)(at).inv()
        return np.degrees(apart.magnitude()).max()

    assert strays(times) < 1e-3
    assert strays(np.linspace(0, times[-1], 2000)) < 0.3
    assert abs(np.diff(angles, axis=0)).max() < 180
    assert len(keys) == len(times) if tilt < 1e-3 else len(keys) < 2 * len(times)


def test_keys_between_frames_do_not_move_our_readers_samples_off_them(tmp_path):
    document = sheets({})
    turns = Rotation.from_euler("zy", np.c_[np.full(61, 2), 400 * FRAMES], degrees=True)
    document.add_animation("spin", FRAMES, [NodeTrack(0, "rotation", turns.as_quat())])
    path = written(document, tmp_path)
    curves = Scene(path.read_bytes()).all("AnimationCurve")
    assert curves[0].record.count("KeyTime") > len(FRAMES)
    assert gap(*(vertices(each, "spin", FRAMES) for each in (document, read_model(path)))) < 1e-5


def test_names_stay_text_and_distinct(tmp_path):
    odd = ['a "b", <c> {d};', "猫 ö 🐈", "rig:hips", "a/b\\c", "two\nlines"]
    given = [*odd, "nul\0\1Model", "a::b", "\ud800", "twin", "twin", ""]
    document = sheets(*({"name": name} for name in given))
    for name in ("猫 | walk", "猫 | walk"):
        document.add_animation(
            name, FRAMES, [NodeTrack(0, "translation", FRAMES[:, None] * [1, 0, 0])]
        )
    read = autodesk(written(document, tmp_path))
    names = [node["name"] for node in read.json["nodes"] if "mesh" in node]
    assert names == [*odd, "nul__Model", "a_:b", "_", "twin", "twin_2", "mesh"]
    assert [each["name"] for each in read.json["animations"]] == ["猫 | walk", "猫 | walk_2"]


@pytest.mark.parametrize(("kind", "tint"), [("JPEG", 1), ("PNG", 1), ("WEBP", 1), ("PNG", 0.2159)])
def test_textures_are_embedded_as_png_or_jpeg_with_their_tint(tmp_path, kind, tint):
    Image.new("RGB", (4, 4), (255, 255, 0)).save(picture := io.BytesIO(), kind, lossless=True)
    document = sheets({}, material=0)
    document.add("textures", {"source": document.add_image(picture.getvalue(), "")})
    moved = {"KHR_texture_transform": {"offset": [0.25, 0], "scale": [2, 1]}}
    surface = {"baseColorTexture": {"index": 0, "extensions": moved}}
    surface["baseColorFactor"] = [tint, 1, 1, 1]
    document.add("materials", {"name": "../../coat", "pbrMetallicRoughness": surface})
    path = written(document, tmp_path)

    (video,) = Scene(path.read_bytes()).all("Video")
    assert video.record.text("RelativeFilename").startswith("coat_")
    read = autodesk(path)
    stored = bytes(read.view(read.json["images"][0]["bufferView"]))
    assert (stored == picture.getvalue()) == (kind != "WEBP" and tint == 1)
    assert Image.open(io.BytesIO(stored)).format == ("JPEG" if kind == "JPEG" else "PNG")
    red = 255 if tint == 1 else 128
    assert Image.open(io.BytesIO(stored)).getpixel((0, 0)) == pytest.approx((red, 255, 0), abs=2)
    attributes = only_primitive(read)["attributes"]
    points, uvs = (read.accessor(attributes[name]) for name in ("POSITION", "TEXCOORD_0"))
    assert uvs == pytest.approx(points[:, :2] * (1, 0.5) + (0.25, 0), abs=1e-6)


def test_a_texture_that_cannot_be_converted_is_named(tmp_path):
    document = sheets({}, material=0)
    document.add("textures", {"source": document.add_image(b"\xabKTX 20", "image/ktx2")})
    document.add("materials", {"name": "fur", "normalTexture": {"index": 0}})
    (note,) = write_model(document, tmp_path / "out.fbx", 60)
    assert "lacks a texture of 'fur'" in note


def test_vertex_colours_and_the_outside_of_a_mirrored_mesh_are_kept(tmp_path):
    document = sheets({"scale": [-2, 2, 2]})
    colours = np.random.default_rng(0).uniform(size=(4, 3))
    only_primitive(document)["attributes"]["COLOR_0"] = document.add_accessor(colours)
    read = read_model(written(document, tmp_path))
    assert gap(vertices(document), vertices(read)) < 1e-6
    primitive = only_primitive(read)
    found = read.accessor(primitive["attributes"]["COLOR_0"])
    assert np.unique(found, axis=0) == pytest.approx(np.unique(colours, axis=0), abs=1e-5)
    a, b, c = vertices(read)[0, read.accessor(primitive["indices"])[:3, 0]]
    assert np.cross(b - a, c - a)[2] > 0


def test_morph_targets_play_with_weights_of_either_sign(tmp_path):
    document = sheets({})
    only_primitive(document)["targets"] = [{"POSITION": document.add_accessor(CORNERS[::-1])}]
    document.add_animation("sag", FRAMES, [NodeTrack(0, "weights", np.sin(6 * FRAMES))])
    read = autodesk(written(document, tmp_path))
    assert gap(*(vertices(each, "sag", FRAMES[::5]) for each in (document, read))) < 1e-4


@pytest.mark.parametrize(
    ("kind", "keys", "expected"),
    [("STEP", [0, 3], 3 * (FRAMES == 1)), ("CUBICSPLINE", [0, 0, 0, 3, 1, 0], FRAMES**3)],
)
def test_held_and_curved_keys_keep_their_shape(tmp_path, kind, keys, expected):
    document = sheets({})
    track = NodeTrack(0, "translation", np.outer(keys, [0.0, 0, 1]))
    document.add_animation("own", np.array([0.0, 1.0]), [track])
    document.json["animations"][0]["samplers"][0]["interpolation"] = kind
    played = vertices(autodesk(written(document, tmp_path)), "own", FRAMES)
    assert played[..., 2].min(axis=1) == pytest.approx(expected, abs=1e-4)
