"""OBJ, STL and PLY, and the files that a model names."""

import io
import json
import struct

import numpy as np
import pytest
from PIL import Image
from readers import validator_complaints

from purrform import PurrformError
from purrform.files.guard import guarded
from purrform.formats import folder
from purrform.formats.gltf import primitives
from purrform.formats.gltf.images import missing_textures
from purrform.formats.gltf.nodes import read_tree
from purrform.formats.gltf.writer import write_document
from purrform.formats.meshes import obj
from purrform.formats.models import read_model
from purrform.formats.polygons import triangulate

TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\n"
SQUARE = np.float32([[0, 0, 0], [2, 0, 0], [2, 2, 0], [0, 2, 0], [1, 3, 0]])


def written(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def picture(kind="PNG", colour="red", size=(2, 2)):
    Image.new("RGB", size, colour).save(encoded := io.BytesIO(), kind)
    return encoded.getvalue()


def textured(home, named, library="wolf.mtl"):
    written(home / "wolf.mtl", f"newmtl Fur\nKd 0.5 0.25 0\nmap_Kd {named}\n")
    return written(home / "wolf.obj", f"mtllib {library}\n{TRIANGLE}usemtl Fur\nf 1/1 2/2 3/3\n")


def corners(document, name="POSITION"):
    """An attribute at each corner of each triangle."""
    every = [each for mesh in document.json["meshes"] for each in mesh["primitives"]]
    return np.vstack(
        [
            document.accessor(each["attributes"][name])[document.accessor(each["indices"])[:, 0]]
            for each in every
        ]
    )


def area(document):
    a, b, c = corners(document).reshape(-1, 3, 3).swapaxes(0, 1)
    return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2


def colour_of(document):
    encoded = document.view(document.json["images"][0]["bufferView"])
    return Image.open(io.BytesIO(encoded), formats=["PNG"]).getpixel((0, 0))


def ply(faces, order="<", form="binary_little_endian"):
    header = (
        f"ply\nformat {form} 1.0\ncomment by Zo\xeb\nelement vertex 5\n"
        + "".join(f"property float {axis}\n" for axis in "xyz")
        + "".join(f"property uchar {part}\n" for part in ("red", "green", "blue"))
        + f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    )
    rows = [("3f3B", *point, 255, 128, 0) for point in SQUARE]
    rows += [(f"B{len(face)}i", len(face), *face) for face in faces]
    if form == "ascii":
        body = "".join(" ".join(map(str, row[1:])) + "\n" for row in rows).encode()
    else:
        body = b"".join(struct.pack(order + row[0], *row[1:]) for row in rows)
    return header.encode("latin-1") + body


def test_an_obj_keeps_its_names_coordinates_and_texture(tmp_path):
    written(tmp_path / "coat.png", picture())
    written(tmp_path / "a b.mtl", "newmtl Fur #2\n\tmap_Kd -s 1 1 1 -clamp on coat.png\n")
    text = f"mtllib a b.mtl\nusemtl Fur #2\no Head\n{TRIANGLE}f -3/-3 -2/-2 -1/-1 # one\n"
    text += "o Tail\nv 5 0 0\nv 6 0 0\nv 5 1 0\nf -3/1 -2/2 -1/3\n"
    document = read_model(written(tmp_path / "wolf.OBJ", text.replace("\n", "\r\n")))
    assert [node["name"] for node in document.json["nodes"]] == ["Head", "Tail"]
    assert [each["name"] for each in document.json["materials"]] == ["Fur #2"]
    assert corners(document)[:, 0].tolist() == [0, 1, 0, 5, 6, 5]
    assert corners(document, "TEXCOORD_0")[:3].tolist() == [[0, 1], [1, 1], [0, 0]]
    assert colour_of(document) == (255, 0, 0)
    write_document(document, sent := tmp_path / "sent.obj")  # as a batch sends it to a worker
    assert read_model(sent).json["nodes"] == document.json["nodes"]
    assert validator_complaints(sent) == []


@pytest.mark.parametrize("block", [1, 40, 10**6])
def test_an_obj_may_mix_kinds_of_face_wherever_its_blocks_end(tmp_path, monkeypatch, block):
    monkeypatch.setattr(obj, "_BLOCK", block)
    text = f"g Lit\n{TRIANGLE}vn 0 0 1\nf 1//1 2//-1 3//1\nf 1 2\ng Dart\n"
    text += "v 0 0 2 1\nv 2 1 2\nv 4 0 2\nv 2 4 2\nf -4/1/ -3// \\\n -2 -1/3\nl 1 2\nf 1 2 3\n"
    text += "g Painted\nvt 0.5 0.25 0\nf 1/1/1 2/2/1 3/-1/1\n"
    document = read_model(written(tmp_path / "a.obj", text))
    kinds = {m["name"]: [*m["primitives"][0]["attributes"]] for m in document.json["meshes"]}
    assert kinds == {
        "Lit": ["POSITION", "NORMAL"],
        "Dart": ["POSITION"],
        "Painted": ["POSITION", "NORMAL", "TEXCOORD_0"],
    }
    assert area(document) == pytest.approx(6 + 3 * 0.5)
    uvs = document.json["meshes"][2]["primitives"][0]["attributes"]["TEXCOORD_0"]
    assert [0.5, 0.75] in document.accessor(uvs).tolist()


@pytest.mark.parametrize(("encoding", "ending"), [("utf-8-sig", "\r"), ("utf-16", "\r\n")])
def test_a_text_stl_keeps_its_solids_apart_however_it_was_saved(tmp_path, encoding, ending):
    facet = "FACET NORMAL 0 0 1\nOUTER LOOP\nVERTEX 0 0 0\nVERTEX 2E0 0 0\nVERTEX\t0 1 0\nENDLOOP\n"
    text = 2 * f"SOLID C\xf4te vertex\n{facet}ENDFACET\nENDSOLID solid\n"
    document = read_model(written(tmp_path / "a.stl", text.replace("\n", ending).encode(encoding)))
    assert [node["name"] for node in document.json["nodes"]] == [
        "C\xf4te vertex",
        "C\xf4te vertex_2",
    ]
    assert area(document) == 2


def test_a_survey_far_from_the_origin_keeps_its_precision(tmp_path):
    text = "v 5000000.01 0 0 1 0 0\nv 5000000.02 0 0 1 0 0\nv 5000000.01 1 0 1 0 0\nf 1 2 3\n"
    document = read_model(written(tmp_path / "field.obj", text))
    east = corners(document)[:, 0].astype(float) + read_tree(document).world[0][0, 3]
    assert east == pytest.approx([5000000.01, 5000000.02, 5000000.01], abs=1e-6)
    assert corners(document, "COLOR_0")[0].tolist() == [1, 0, 0]


@pytest.mark.parametrize("faces", [[(0, 1, 2, 3)], [(0, 1, 2, 3), (3, 2, 4)]])
@pytest.mark.parametrize("form", [("<",), (">", "binary_big_endian"), ("", "ascii")])
def test_a_ply_may_mix_polygons_and_keeps_its_colours(tmp_path, faces, form):
    document = read_model(written(tmp_path / "scan.ply", ply(faces, *form)))
    assert area(document) == pytest.approx(3 + len(faces))
    assert corners(document, "COLOR_0")[0] == pytest.approx([1, 0.216, 0], abs=1e-3)


def test_a_scan_that_is_white_all_over_has_no_paint(tmp_path):
    text = "v 0 0 0 1 1 1\nv 1 0 0 1 1 1\nv 0 1 0 1 1 1\nf 1 2 3\n"
    document = read_model(written(tmp_path / "scan.obj", text))
    assert "COLOR_0" not in document.json["meshes"][0]["primitives"][0]["attributes"]


def test_an_stl_is_welded_whether_it_is_binary_or_text(tmp_path):
    facets = SQUARE[[[0, 1, 2], [0, 2, 3]]]
    binary = b"solid, it says".ljust(80) + struct.pack("<I", 2)
    binary += b"".join(bytes(12) + each.tobytes() + bytes(2) for each in facets) + b"\n"
    loops = ("".join(f"vertex {x} {y} {z}\n" for x, y, z in each) for each in facets)
    text = "".join(f"facet normal 0 0 1\nouter loop\n{each}endloop\nendfacet\n" for each in loops)
    for content, name in ((binary, "toy"), (f"solid Bear\n{text}endsolid\n", "Bear")):
        document = read_model(written(tmp_path / "toy.stl", content))
        assert corners(document).tolist() == facets.reshape(-1, 3).tolist()
        assert (document.json["accessors"][0]["count"], document.json["nodes"][0]["name"]) == (
            4,
            name,
        )


def test_concave_polygons_are_cut_inside_their_outlines():
    dart = [(0, 0), (2, 1), (4, 0), (2, 4)]
    notched = [(0, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)]
    points = np.insert(np.array([*dart, (0, 0), (1, 1), *notched], float), 1, 0, axis=1)
    triangles, polygons = triangulate(np.array([4, 2, 8]), points)
    a, b, c = points[triangles.T]
    assert np.bincount(polygons, abs(np.cross(b - a, c - a)[:, 1]) / 2).tolist() == [6, 0, 7]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        *((f"a.{kind}", b"", "empty") for kind in ("obj", "stl", "ply")),
        *((f"a.{kind}", bytes(range(256)), "cannot be read as") for kind in ("obj", "stl", "ply")),
        ("a.obj", "version https://git-lfs.github.com/spec/v1", "git lfs pull"),
        ("a.obj", TRIANGLE, "points but no faces"),
        ("a.ply", ply([]), "points but no faces"),
        *(("a.obj", f"{TRIANGLE}f 1 2 {n}\n", "damaged") for n in ("9", "0", "-4", "x")),
        ("a.stl", "solid a\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendfacet\n", "cut short"),
        ("a.obj", TRIANGLE + "v nan 0 0\nf 1 2 4\n", "not three numbers"),
        ("a.ply", ply([(0, 1, 9)]), "lacks some of its vertices"),
        ("a.ply", ply([(0, 1, 2), (0, 2, 3)])[:-3], "cut short"),
        ("a.dae", "<COLLADA/>", r"Name a \.glb, \.gltf, \.fbx"),
    ],
)
def test_what_is_not_a_mesh_is_refused(tmp_path, name, content, message):
    with pytest.raises(PurrformError, match=message):
        read_model(written(tmp_path / name, content))


def test_the_limits_hold_for_meshes_and_the_files_they_name(tmp_path, monkeypatch):
    claim = ply([(0, 1, 2)]).replace(b"face 1", b"face 2000001")
    with pytest.raises(PurrformError, match="2,000,001 triangles"):
        read_model(written(tmp_path / "a.ply", claim))
    written(tmp_path / "wide.tga", picture("TGA", size=(8193, 1)))
    with pytest.raises(PurrformError, match="8,192 pixels"):
        read_model(textured(tmp_path, "wide.tga"))
    with (tmp_path / "heavy.png").open("wb") as file:
        file.truncate(folder.MAX_BYTES)
    with pytest.raises(PurrformError, match="500 MB"):
        read_model(textured(tmp_path, "heavy.png"))
    monkeypatch.setattr(primitives, "_MAX_TRIANGLES", 2)
    with pytest.raises(PurrformError, match="3 triangles"):
        read_model(written(tmp_path / "a.obj", TRIANGLE + "f 1 2 3 1 2\n"))
    for stl in (bytes(80) + struct.pack("<I", 3) + bytes(150), "solid\n" + 3 * "endfacet\n"):
        with pytest.raises(PurrformError, match="3 triangles"):
            read_model(written(tmp_path / "a.stl", stl))


@pytest.mark.parametrize(
    ("named", "stored", "kind"),
    [
        ("C:\\Users\\ann\\Art\\Coat.TGA", "Maps/fur/coat.tga", "TGA"),
        ("/home/ann/coat.bmp", "coat.bmp", "BMP"),
        ("\\\\server\\ann\\coat.psd", "textures/coat.tif", "TIFF"),
        ("../ann/fur/coat.dds", "z/fur/coat.dds", "DDS"),
    ],
)
def test_a_texture_is_found_by_name_and_becomes_a_png(tmp_path, named, stored, kind):
    texture = written(tmp_path / stored, picture(kind))
    written(tmp_path / "eyes/coat.dds", picture("DDS", "blue"))
    with guarded() as inputs:
        document = read_model(textured(tmp_path, named, "D:\\ann\\Wolf.mtl"))
    assert colour_of(document) == (255, 0, 0)
    assert "ann" not in json.dumps(document.json)
    assert {each.path.name for each in inputs.values()} == {"wolf.obj", "wolf.mtl", texture.name}


@pytest.mark.parametrize("named", ["../secret.png", "{}/secret.png", "link.png", "out/secret.png"])
def test_nothing_is_read_from_outside_the_folder(tmp_path, named):
    secret = written(tmp_path / "secret.png", picture())
    model = textured(tmp_path / "wolf", named.format(tmp_path))
    (tmp_path / "wolf/link.png").symlink_to(secret)
    (tmp_path / "wolf/out").symlink_to(tmp_path)
    document = read_model(model)
    assert colour_of(document) == (255, 255, 255)
    assert "Plain colour stands in" in missing_textures(document)[0]
    surface = document.json["materials"][0]["pbrMetallicRoughness"]
    assert surface["baseColorFactor"] == [0.5, 0.25, 0, 1]
