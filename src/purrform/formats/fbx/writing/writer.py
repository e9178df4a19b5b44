"""Write a document as a binary FBX: its nodes, meshes, skins, materials and animations."""

from typing import BinaryIO

import numpy as np

from purrform.formats.fbx.hierarchy import CHANNELS
from purrform.formats.fbx.records import Record
from purrform.formats.fbx.writing.animations import Take, TakeWriter, list_takes, negated_targets
from purrform.formats.fbx.writing.encoding import SCENE, Output, fields, long, properties, record
from purrform.formats.fbx.writing.euler import euler_angles
from purrform.formats.fbx.writing.layout import Layout, Model, Space
from purrform.formats.fbx.writing.materials import Materials
from purrform.formats.fbx.writing.meshes import Channels, Mesh, add_geometry, add_shapes, read_mesh
from purrform.formats.fbx.writing.skins import Skins
from purrform.formats.gltf.document import Document

_TIME_MODES: dict[float, int] = {120: 1, 100: 2, 60: 3, 50: 4, 48: 5, 30: 6, 25: 10, 24: 11}
_CUSTOM_RATE = 14
_AS_IN_GLTF = 1  # the way that a model inherits its parent's scale


def write_fbx(document: Document, file: BinaryIO, fps: float) -> tuple[str, ...]:
    """Write to an empty file that can seek. `fps` is the rate that it states. Returns notes."""
    with document.distrusted():
        layout, takes, output = Layout(document), list_takes(document, fps), Output(file)
        output.write(_settings(layout.space, fps, takes), *_documents(takes))
        with output.objects():
            materials = Materials(document, output)
            meshes = {
                node: mesh
                for node, spec in layout.tree.meshes.items()
                if (mesh := read_mesh(document, spec, materials))
            }
            ids: dict[Model, int] = {}
            for model in layout.models:
                ids[model] = _add_model(output, layout, model, model.mesh in meshes)
                output.connect(ids[model], ids[model.parent] if model.parent else SCENE)
            shapes = _add_meshes(output, layout, ids, meshes, takes)
            writer = TakeWriter(output, layout, ids, fps)
            for take in takes:
                writer.add(take, shapes)
        output.write(record("Takes", *fields(Current=""), *map(_listed, takes)))
        output.finish()
    return materials.notes


def _settings(space: Space, fps: float, takes: list[Take]) -> Record:
    axes = []
    for name, axis in zip(("CoordAxis", "UpAxis", "FrontAxis"), space.axes, strict=True):
        axes.append((name, "int", "Integer", "", "XYZ".index(axis[1])))
        axes.append((f"{name}Sign", "int", "Integer", "", int(f"{axis[0]}1")))
    centimetres = float(f"{100 * space.metres_per_unit:.12g}")
    return record(
        "GlobalSettings",
        *fields(Version=1000),
        properties(
            *axes,
            ("UnitScaleFactor", "double", "Number", "", centimetres),
            ("OriginalUnitScaleFactor", "double", "Number", "", centimetres),
            ("TimeMode", "enum", "", "", _TIME_MODES.get(fps, _CUSTOM_RATE)),
            ("CustomFrameRate", "double", "Number", "", float(fps)),
            ("TimeSpanStart", "KTime", "Time", "", long(0)),
            ("TimeSpanStop", "KTime", "Time", "", long(takes[0].ticks if takes else 0)),
        ),
    )


def _documents(takes: list[Take]) -> tuple[Record, Record]:
    active = properties(("ActiveAnimStackName", "KString", "", "", takes[0].name if takes else ""))
    scene = record("Document", long(1), "Scene", "Scene", active, *fields(RootNode=long(SCENE)))
    return record("Documents", *fields(Count=1), scene), record("References")


def _listed(take: Take) -> Record:
    spans = (record(name, long(0), long(take.ticks)) for name in ("LocalTime", "ReferenceTime"))
    return record("Take", take.name, *fields(FileName=""), *spans)


def _add_model(output: Output, layout: Layout, model: Model, has_mesh: bool) -> int:
    move, turn, scale = layout.transform(model)
    if not layout.is_original:  # whose transforms stay exactly as they were
        move = np.add(move, (layout.aside(model), 0, 0))
    values = (each.tolist() for each in (move, euler_angles(turn), scale))
    kind = "Mesh" if has_mesh else "LimbNode" if model.is_bone else "Null"
    made = output.add(
        "Model",
        model.name,
        kind,
        *fields(Version=232),
        properties(
            ("InheritType", "enum", "", "", _AS_IN_GLTF),
            ("DefaultAttributeIndex", "int", "Integer", "", 0),
            *((name, name, "", "A", *own) for name, own in zip(CHANNELS, values, strict=True)),
        ),
        *fields(Shading=True, Culling="CullingOff"),
    )
    if not has_mesh:
        flags = fields(TypeFlags="Skeleton" if model.is_bone else "Null")
        output.connect(output.add("NodeAttribute", model.name, kind, *flags), made)
    return made


def _add_meshes(
    output: Output,
    layout: Layout,
    ids: dict[Model, int],
    meshes: dict[int, Mesh],
    takes: list[Take],
) -> dict[int, Channels]:
    """Returns the blend channels of each node that has any."""
    document, skins, shapes = layout.document, Skins(layout, meshes), {}
    for model in layout.models:
        if (node := model.mesh) is None or node not in meshes:
            continue
        mesh, spec = meshes[node], layout.tree.meshes[node]
        skin = spec.get("skin")
        matrix = np.diag([*3 * [1 / model.factor], 1]) if skin is None else skins.matrices[skin]
        geometry, own = add_geometry(output, model.name, mesh, matrix)
        for each in (geometry, *mesh.materials):
            output.connect(each, ids[model])
        if skin is not None:
            skins.add(output, ids, model, skin, geometry, mesh.joints[own], mesh.weights[own])
        if count := mesh.targets.shape[1]:
            moves = mesh.targets[own] @ matrix[:3, :3].T
            negated = negated_targets(document, takes, node, count)
            shapes[node] = add_shapes(output, geometry, document, spec, moves, negated)
    return shapes
