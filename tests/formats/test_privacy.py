"""No private path in a model reaches an export."""

import io
import json
import struct
import zipfile

import numpy as np
import pytest
from beasts import beast
from PIL import Image, PngImagePlugin
from readers import validator_complaints

import purrform
from purrform.formats.gltf.privacy import without_folders, without_private_metadata
from purrform.formats.gltf.reader import read_gltf
from purrform.formats.gltf.writer import glb_pieces, write_document

PATHS = [
    "/home/alice/secret/a.png",
    "/Users/alice o'hara/secret v1.2 final/a.png",
    "/mnt/alice/secret/a.png",
    "~/secret/a.png",
    "~alice/secret/a.png",
    "C:\\Users\\Hara, alice\\secret\\a.png",
    "C:\\Users\\J.R alice\\a.png",
    "d:/secret/a.png",
    "/C:/secret/a.png",
    "\\Users\\alice\\a.png",
    "\\\\alice-pc\\secret\\a.png",
    "//alice-pc/secret/a.png",
    "\\\\?\\C:\\Users\\alice\\a.png",
    "\\\\?\\UNC\\alice-pc\\secret\\a.png",
    "file:///home/alice/my%20secret/a.png",
    "FILE://alice-pc/secret/a.png",
    "file:///C:/Users/alice/a.png",
    "smb://alice@nas/secret/a.png",
    "%2Fhome%2Falice%2Fa.png",
    "file%3A%2F%2F%2FC%3A%2FUsers%2Falice%2Fa.png",
    "C%3a%5cUsers%5calice%5ca.png",
    "C:%5CUsers%5Calice%5Ca.png",
    "%252Fhome%252Falice%252Fa.png",
    "\\/home\\/alice\\/a.png",
    "../../alice/secret/a.png",
    "//..\\..\\Users\\alice\\a.png",
    "/home/алиса/секрет/a.png",
]


@pytest.mark.parametrize("around", ["{}", "from '{}' today", "source:{}", '{{"file":"{}"}}'])
def test_a_path_of_any_form_is_cut_to_its_last_name(around):
    cut = {path: without_folders(around.format(path)) for path in PATHS}
    assert cut == dict.fromkeys(PATHS, around.format("a.png"))


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        ("line 9 has '/home/ann lee/run 1/a.csv' under 'x'", "line 9 has 'a.csv' under 'x'"),
        (r"has 'C:\\Users\\ann\\a.csv'", "has 'a.csv'"),
        (r"\\server\share\a.csv and file:///tmp/b.csv", "a.csv and b.csv"),
        ("/tmp/a.csv goes at 3 m/s", "a.csv goes at 3 m/s"),
        ("/home/ann/a.csv goes at 3 m/s", "a.csv goes at 3 m/s"),
        ("Image_/home/alice/a.png", "Image_a.png"),
        ("matC:\\art\\a.png", "mata.png"),
        *[(home, "~") for home in ("/home/alice", "/home/alice/", "C:\\Users\\Alice Lee")],
    ],
)
def test_paths_are_cut_out_of_longer_text(text, clean):
    assert without_folders(text) == clean


def test_what_only_looks_like_a_path_is_kept():
    texts = [
        *("N/A, 1 / 2, 25/12/2026", "a/b", "Armature/Hips/Spine", "image/png", "100%2F"),
        *("https://example.org/home/a/b", "see http://example.org/?to=%2Fa%2Fb", "rig:a|rig:b"),
        "res://pets/dog/dog.tscn",
        *("/nodes/3/rotation", "/materials/{id}/alphaCutoff", "/9j/" + "4AAQ/Sk+" * 100),
    ]
    assert [without_folders(text) for text in texts] == texts


def picture(kind, **metadata):
    noise = np.random.default_rng(0).integers(0, 255, (16, 16, 3), np.uint8)
    Image.fromarray(noise).save(encoded := io.BytesIO(), kind, **metadata)
    return encoded.getvalue()


def tagged_pictures(text):
    def png(add):
        add(info := PngImagePlugin.PngInfo())
        return picture("PNG", pnginfo=info)

    exif = Image.Exif()
    exif[0x010E] = text
    profile = f"\nexif\n{len(text)}\n{text.encode().hex()}\n"
    return [
        png(lambda info: info.add_text("File", text)),
        png(lambda info: info.add_text("File", text, zip=True)),
        png(lambda info: info.add_itxt("XML:com.adobe.xmp", f"<a>{text}</a>", zip=True)),
        png(lambda info: info.add_text("Raw profile type exif", profile, zip=True)),
        *(picture(kind, exif=exif) for kind in ("PNG", "JPEG", "WEBP")),
        picture("JPEG", comment=text.encode("utf-16-le"), progressive=True),
        picture("WEBP", xmp=text.encode()),
    ]


@pytest.mark.parametrize("path", ["/home/alice/a.blend", "D:\\alice\\a.psd"])
def test_an_image_loses_only_the_metadata_that_names_a_folder(path):
    for tagged in tagged_pictures(path):
        before, after = (
            Image.open(io.BytesIO(e)) for e in (tagged, without_private_metadata(tagged))
        )
        assert after.tobytes() == before.tobytes()
        assert after.info.keys() < before.info.keys()
    for credited in tagged_pictures("By Alice, https://example.org/licence/by/"):
        assert without_private_metadata(credited) == credited

    entry = b"KTXwriterScParams\0" + path.encode() + b"\0"
    ktx = b"\xabKTX 20".ljust(56) + struct.pack("<II16xI", 80, 4 + len(entry), len(entry)) + entry
    assert without_private_metadata(ktx) == ktx.replace(path.encode(), b" " * len(path))


@pytest.fixture
def private(tmp_path):
    """A dog with private paths wherever glTF has room for one, and its map by those names."""
    made = beast(tmp_path, animated=True, names=lambda _, name: f"/home/alice/{name}/bone")
    model, gltf = (model := read_gltf(made.path)), model.json
    gltf["asset"] |= {"generator": "C:\\Users\\alice\\make.exe 2", "copyright": PATHS[0]}
    gltf["extras"] = {"purrform": {"from": PATHS[0]}, "files": dict.fromkeys(PATHS, PATHS)}
    gltf["extensionsUsed"], gltf["extensions"] = ["X_a"], {"X_a": {"uri": PATHS[14]}}
    for tagged in tagged_pictures(PATHS[0])[:2]:
        model.add_image(tagged, "image/png")
    for kind in ("images", "materials", "meshes", "skins", "scenes", "animations", "buffers"):
        gltf[kind][0]["name"] = PATHS[5]
    gltf["nodes"][made.nodes["root"]]["name"] = PATHS[10]
    write_document(model, made.path)
    return made, model


def test_no_export_holds_a_private_path(tmp_path, private):
    model, out = private[0].path, tmp_path / "out"
    out.mkdir()
    rig = purrform.load_rig(model)
    walk = purrform.curve_from_points([0, 1], [(0, 0), (0, 1)])
    take = purrform.Take(rig).with_path(walk).with_layer("joint", joint=rig.skeleton.names[3])
    for name in ("a.glb", "a.bvh", "a.purr"):
        purrform.animate(take, out / name, fps=None if "purr" in name else 5)
    loop = purrform.TakeLoop(take, 0.2, 1.2)
    purrform.write_clips(rig, out / "clips.glb", loops=[loop], standard=False, fps=5)
    report = purrform.describe_rig(model, output=out / "map.json")
    assert "alice" not in json.dumps([report, rig.skeleton.names])  # what .npz and sprites use
    assert len(list(out.glob("[!.]*"))) == 6
    for file in out.iterdir():
        assert b"alice" not in file.read_bytes(), file.name
        assert b"secret" not in file.read_bytes(), file.name

    written = read_gltf(out / "a.glb")
    assert written.json["asset"]["generator"] == "make.exe 2"
    assert list(written.json["extras"]["files"].values()) == [["a.png"] * len(PATHS)] * len(PATHS)
    assert validator_complaints(out / "a.glb") == []


def test_maps_and_takes_that_name_a_joint_by_its_path_still_find_it(tmp_path, private):
    made, model = private
    named = {
        "spine": [f"/home/alice/spine{n}/bone" for n in range(4)],
        "tail": ["/home/alice/tail0/bone", "/home/alice/tail1/bone"],
    }
    rig = purrform.load_rig(made.path, anatomy=made.map | named)
    assert [rig.binding.nodes[joint] for joint in rig.anatomy.spine] == made.map["spine"]

    tail = rig.skeleton.names[rig.anatomy.tail[1]]
    purrform.save(purrform.Take(rig).with_layer("joint", joint=tail), tmp_path / "new.purr")
    with zipfile.ZipFile(tmp_path / "new.purr") as new:
        index = new.read("take.json").decode().replace(tail, named["tail"][1])
    model.json["extras"] = {"purrform": {"anatomy": made.map}}
    with zipfile.ZipFile(tmp_path / "old.purr", "w") as old:
        old.writestr("take.json", index)
        old.writestr("rig.glb", b"".join(glb_pieces(model)))
    (layer,) = purrform.load(tmp_path / "old.purr").layers
    assert (layer.name, layer.joint) == (f"joint {tail}", tail)
