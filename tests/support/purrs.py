"""Takes to save, and ways to tamper with the files."""

import io
import json
import zipfile
from dataclasses import fields, is_dataclass
from pathlib import Path

import numpy as np

import purrform
from purrform.formats.gltf.document import INDEX_DATA, VERTEX_DATA, Document
from purrform.formats.gltf.nodes import read_tree
from purrform.formats.gltf.reader import read_gltf
from purrform.formats.gltf.writer import write_document
from purrform.layers.clips import Place
from purrform.locomotion.style import ForcedGait, Style
from purrform.rig.loader import CAT

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format-1.purr"
FORMAT_2 = FORMAT_1.with_name("format-2.purr")
FORMAT_3 = FORMAT_1.with_name("format-3.purr")
FORMAT_4 = FORMAT_1.with_name("format-4.purr")
FORMAT_5 = FORMAT_1.with_name("format-5.purr")
FORMAT_6 = FORMAT_1.with_name("format-6.purr")
FORMAT_7 = FORMAT_1.with_name("format-7.purr")


def stick_cat(folder):
    """Write a model of a few kilobytes: the cat's skeleton, with a tetrahedron on each joint."""
    cat = read_gltf(CAT)
    stick = Document({key: cat.json[key] for key in ("asset", "extras", "nodes", "scenes")})
    joints, world = cat.json["skins"][0]["joints"], read_tree(cat).world
    corners = 0.01 * np.array([(0, 1, 0), (-1, -1, -1), (1, -1, -1), (0, -1, 1)])
    points = np.concatenate([world[node][:3, 3] + corners for node in joints])
    owners = np.zeros((len(points), 4), np.uint8)
    owners[:, 0] = np.arange(len(points)) // 4
    faces = np.add.outer(4 * np.arange(len(joints)), [0, 2, 1, 0, 3, 2, 0, 1, 3, 1, 2, 3])
    attributes = {
        "POSITION": stick.add_accessor(points, target=VERTEX_DATA, bounds=True),
        "JOINTS_0": stick.add_accessor(owners, target=VERTEX_DATA),
        "WEIGHTS_0": stick.add_accessor(np.eye(4)[[0] * len(points)], target=VERTEX_DATA),
    }
    indices = stick.add_accessor(faces.ravel().astype(np.uint16), target=INDEX_DATA)
    stick.add("meshes", {"primitives": [{"attributes": attributes, "indices": indices}]})
    binds = np.array([np.linalg.inv(world[node]).T for node in joints])
    stick.add("skins", {"joints": joints, "inverseBindMatrices": stick.add_accessor(binds)})
    write_document(stick, folder / "stick.glb")
    return folder / "stick.glb"


def every_feature(rig):
    """A take in which each field, somewhere, has a value other than its default."""
    walk = purrform.Recording(
        np.array([0, 2, 4.0]), np.array([(0, 1, 0), (0, 1, 2), (0.1, 1, 5)]), notes=("Mended é.",)
    )
    turns = np.array([(0, 0, 0, 1), (0, 0.6, 0, 0.8), (0, 0, 0, 1)])
    wave = purrform.Recording(
        np.array([0, 1 / 3, 1]), np.array([(0, 0, 0), (0.2, 0.1, -0.1), (0, 0.05, 0)]), turns
    )
    stage = purrform.Stage(
        [purrform.Block(5, 1, 2, 1.5, 0.1, 0.2, 0.5), purrform.Block(-5, 1, 1, 1, 0.3)],
        purrform.Post(-2, 1, heading=1.5, height=0.7, arm=0.4, string=0.3),
    )
    take = (
        purrform.Take(rig, stage)
        .with_path(walk, speed=1.25, jumps=[purrform.Jump(3, 0.2, 0.7)], find_jumps=False)
        .with_path(walk, join="extend", style=Style(0.5, -0.25, 0.125, 1))
        .with_path(walk, join="separate", gaits=[ForcedGait("trot", 0.5, 1.5)])
        .with_action("sit", Place(1, 4, 0.5), 3)
        .with_pause(Place(2, 2, 0, 2.5), 1.5)
        .edit_path(1, jumps=[purrform.Jump(-0.25, 0.3, 0)])
        .with_mark(Place(1, -0.5), 3.5)
        .with_look((1, 0.5, 2), Place(0, 0.5), Place(0, 1.5))
        .with_look("bird", Place(0, 2), Place(1, 1))
        .with_look(1, Place(2, 0), Place(2, 1))
        .with_ends(starts_moving=True, ends_moving=True)
        .with_layer("tail-wag", name='猫 "<b>"\n🐈')
        .with_clip(0, wave, at=Place(1, 2, 0.25), trim=(0.125, 0.875), speed=0.5, loops=2.5)
        .with_clip(0, wave, at=Place(), smoothing=0.1, gain=1.5, hold=True, reach=0.3, heading=1)
        .edit_layer(0, weight=0.75, solo=True)
    )
    for tool, subject in {
        "head-aim": {},
        "path-translation": {},
        "spine": {},
        "leg-ik-global": {"leg": "LF"},
        "leg-ik-local": {"leg": "RH"},
        "joint": {"joint": rig.skeleton.names[rig.anatomy.head]},
    }.items():
        take = take.with_layer(tool, wave, at=Place(2, 1), **subject).edit_layer(-1, solo=True)
    return take.edit_layer("spine", mute=True, solo=False)


def literal(value):
    """A take's parts as values that compare with ==, samples included."""
    if isinstance(value, purrform.Rig):
        return value.source.name, value.source.height, value.skeleton.rest.tolist()
    if is_dataclass(value):
        names = [each.name for each in fields(value) if not each.name.startswith("_")]
        return {name: literal(getattr(value, name)) for name in names}
    if isinstance(value, tuple):
        return [literal(each) for each in value]
    return value.tolist() if isinstance(value, np.ndarray) else value


def unzipped(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(path, files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return path


def with_value(files, steps, value):
    """The files, with one value of take.json set; or removed, if it is `...`."""
    data = parent = json.loads(files["take.json"])
    for step in steps[:-1]:
        parent = parent[step]
    if value is ...:
        del parent[steps[-1]]
    else:
        parent[steps[-1]] = value
    return files | {"take.json": json.dumps(data).encode()}


def npy(values):
    file = io.BytesIO()
    np.save(file, values)
    return file.getvalue()
