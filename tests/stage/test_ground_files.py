"""Meshes and heightmaps are read as grounds, or refused with a reason."""

import struct
import zlib

import grounds
import numpy as np
import pytest
from PIL import Image

import purrform
from purrform import PurrformError, load_ground
from purrform.formats.gltf.document import Document
from purrform.formats.gltf.writer import write_document
from purrform.formats.surfaces import add_primitive
from purrform.take.ground_notes import ground_notes

CUBE = grounds.box((0, 0, 0), (1, 2, 3))


def cube_model(path, *nodes, instances=None):
    document = Document()
    primitive = add_primitive(document, np.arange(36), CUBE.reshape(-1, 3))
    document.json |= {"meshes": [{"primitives": [primitive]}], "nodes": list(nodes)}
    document.json["scenes"] = [{"nodes": [0]}]
    if instances is not None:
        places = {"attributes": {"TRANSLATION": document.add_accessor(instances)}}
        nodes[-1]["extensions"] = {"EXT_mesh_gpu_instancing": places}
    write_document(document, path)
    return path


def png(folder, pixels, mode=None):
    image = Image.fromarray(pixels)
    (image.convert(mode) if mode else image).save(folder / "map.png")
    return folder / "map.png"


def test_transforms_and_instances_are_baked_in_and_gltf_keeps_its_own_up(tmp_path):
    nodes = {"children": [1], "translation": [10, 0, 0]}, {"mesh": 0, "scale": [2, 2, 2]}
    path = cube_model(tmp_path / "a.glb", *nodes, instances=np.array([(0, 0, 0), (0, 5.0, 0)]))
    ground = load_ground(path, scale=0.5, up="z")
    assert ground.corners.shape == (24, 3, 3)
    assert ground.bounds == pytest.approx(np.array([(5, 0, 0), (6, 7, 3)]))
    assert ground.resized(2).bounds == pytest.approx(2 * ground.bounds)


def test_a_format_with_no_axes_takes_the_up_that_it_is_given(tmp_path):
    ground = load_ground(grounds.write_stl(tmp_path / "a.stl", CUBE), up="Z")
    assert ground.bounds == pytest.approx(np.array([(0, 0, -2), (1, 3, 0)]))


@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA", "P", "16"])
def test_a_heightmap_is_centred_and_rises_to_the_right_and_down_as_its_picture(tmp_path, mode):
    levels = np.add.outer([0, 51, 102], [0, 51, 102, 153, 153]).astype("u1")
    path = png(tmp_path, levels * np.uint16(257)) if mode == "16" else png(tmp_path, levels, mode)
    ground = load_ground(path)
    assert ground.bounds == pytest.approx(np.array([(-10, 0, -5), (10, 2, 5)]), abs=0.01)
    heights = purrform.Stage(ground=ground).height(np.array([(5, -5), (-10, 5.0)]))
    assert heights == pytest.approx([1.2, 0.8], abs=0.01)


def test_terraces_are_smoothed_away_and_cliffs_are_kept(tmp_path):
    row = np.rint(np.arange(400) / 12 + 100 * (np.arange(400) >= 300)).astype("u1")
    points = np.unique(
        load_ground(png(tmp_path, np.tile(row, (3, 1)))).corners[..., :2].reshape(-1, 2), axis=0
    )
    slopes = np.diff(points[:, 1]) / np.diff(points[:, 0]).clip(1e-9)
    even = slopes[(abs(points[1:, 0] + 2) < 5) & (np.diff(points[:, 0]) > 0)]
    assert even == pytest.approx(2 / 255 / 12 * 399 / 20, rel=0.25)
    assert slopes[np.diff(points[:, 0]) > 0].max() > 8


def test_a_large_heightmap_is_thinned(tmp_path):
    ground = load_ground(png(tmp_path, np.full((40, 8192), 30000, "u2")))
    assert len(ground.corners) == 2 * 512 * 2
    assert ground.corners[..., 1] == pytest.approx(2 * 30000 / 65535)


def png_header(width, height):
    chunks = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0), b"IDAT"
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(each) - 4) + each + struct.pack(">I", zlib.crc32(each))
        for each in chunks
    )


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.png", b"", "empty, damaged or not a PNG"),
        ("a.png", png_header(64, 64), "empty, damaged or not a PNG"),
        ("a.png", png_header(8193, 2), "limit of 8,192"),
        ("a.png", png_header(90000, 90000), "limit of 8,192"),
        ("a.png", png_header(1, 9), "2 pixels each way"),
        ("a.obj", b"", "empty"),
        ("a.obj", b"v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3\n", "has any area"),
        ("a.obj", b"v 0 0 0\nv 1e12 0 0\nv 0 0 1\nf 1 2 3\n", "from the origin"),
        ("a.glb", b"glTF", "cut short"),
        ("a.gltf", b'{"asset": {"version": "2.0"}}', "nothing to walk on"),
        ("a.jpg", b"\xff\xd8\xff", "heightmap"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_by_name(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(PurrformError, match=f"{name}.*{message}"):
        load_ground(tmp_path / name)


def test_instances_count_towards_the_limit_on_triangles(tmp_path):
    path = cube_model(tmp_path / "a.glb", {"mesh": 0}, instances=np.zeros((170_000, 3)))
    with pytest.raises(PurrformError, match="2,040,000 triangles"):
        load_ground(path)


@pytest.mark.parametrize("scale", [0, -1, np.nan, np.inf])
def test_a_bad_scale_is_refused_before_the_file_is_read(scale):
    with pytest.raises(PurrformError, match="scale must be"):
        load_ground("absent.glb", scale=scale)


def notes_on(corners):
    curve = purrform.Recording(np.array([0, 9.0]), np.array([(0, 0, -1), (0, 0, 8.0)]))
    return " ".join(ground_notes(purrform.Take(stage=grounds.stage_of(corners)).with_path(curve)))


def test_a_ground_in_the_wrong_place_or_of_the_wrong_size_gets_a_note():
    room = grounds.box((-2, 0, 1), (2, 2.5, 5))
    assert notes_on(room) == ""  # the curve crosses it, with neither end inside
    assert notes_on(grounds.hills(cell=1) * 200) == ""  # hills may be high
    assert "misses ground.stl" in notes_on(room + np.array([50, 0, 0]))
    assert "x 48.0 to 52.0" in notes_on(room + np.array([50, 0, 0]))
    assert "centimetres, 0.01" in notes_on(100 * room)
    assert "millimetres" in notes_on(1000 * grounds.floor())
    assert "--stage-scale 100" in notes_on(room / 100)
