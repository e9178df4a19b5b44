"""Turn an FBX file into a document, in metres with +Y up.

The file's models keep their names, their parents and their own unit and axes, below a new RootNode
that converts them. `extras.purrform.source` records the file's `metres_per_unit`,
its `right`, `up` and `front` axes, and its `frame_rate`.
"""

import re
import struct
import zlib

import numpy as np

from purrform.errors import PurrformError
from purrform.formats.fbx.deformers import Skin, read_shapes, read_skin
from purrform.formats.fbx.hierarchy import Hierarchy, matrices
from purrform.formats.fbx.materials import MaterialReader
from purrform.formats.fbx.meshes import Geometry, MeshWriter
from purrform.formats.fbx.objects import Object, Scene
from purrform.formats.fbx.records import Damaged, Excessive
from purrform.formats.fbx.takes import add_takes, frame_rate
from purrform.formats.folder import MAX_BYTES, Folder, too_large
from purrform.formats.gltf.document import Document, Json
from purrform.formats.gltf.nodes import decompose, set_trs
from purrform.formats.gltf.primitives import check_joint_count, check_triangle_count
from purrform.formats.gltf.privacy import cut_private_paths
from purrform.formats.gltf.reader import advice_for
from purrform.formats.surfaces import LARGEST, MaterialWriter
from purrform.geometry.arrays import Floats

_AXES = {"right": "CoordAxis", "up": "UpAxis", "front": "FrontAxis"}  # glTF's +X, +Y and +Z
_CENTIMETRE = 0.01
_DETAIL = re.compile(r"(?i)(.*)LOD_?(\d+)")  # as game engines name the levels of detail
_COLLIDER = re.compile(r"U(?:CX|BX|CP|SP)_")  # as Unreal names collision shapes
# What values of the wrong type, length or size raise, wherever they are first used.
_WRONG_FORM = (ArithmeticError, LookupError, TypeError, ValueError, struct.error, zlib.error)


def read_fbx(raw: bytes, folder: Folder, *, needs_mesh: bool = True) -> Document:
    document = Document(name=str(folder.model))
    try:
        with np.errstate(all="ignore"):
            _convert(Scene(raw), document, folder)
    except Excessive as error:
        raise PurrformError(
            f"{document.name} is over the limit of {error}. Export it with less in it, such as "
            "fewer takes."
        ) from None
    except (Damaged, *_WRONG_FORM) as error:
        cause = error if isinstance(error, Damaged) else "it is damaged"
        advice = advice_for(raw) or "Export the model again, as FBX or as glTF."
        raise PurrformError(f"{document.name} cannot be read as FBX: {cause}. {advice}") from error
    if needs_mesh and "meshes" not in document.json:
        raise PurrformError(
            f"{document.name} has no mesh in it. If it holds only an animation, name the model's "
            "own file. Convert NURBS to polygons before you export them."
        )
    cut_private_paths(document)
    return document


def _convert(scene: Scene, document: Document, folder: Folder) -> None:
    tree = Hierarchy(scene)
    geometries = _geometries(tree, document.name)
    to_gltf, source = _conversion(scene)
    world = matrices(*tree.rest)
    for model, parent in enumerate(tree.parents):
        if parent >= 0:
            world[model] = world[parent] @ world[model]
    if not (abs(world) < LARGEST).all():
        raise Damaged("a node's transform is not finite")
    skins = {
        model: skin
        for model, geometry in geometries.items()
        if (skin := read_skin(geometry.source, model, tree, world, len(geometry.points)))
    }
    joints = {joint for skin in skins.values() for joint in skin.joints}
    check_joint_count(document.name, len(joints))
    for model in _bone_shapes(tree, set(geometries), set(skins), joints):
        del geometries[model]

    # glTF ignores the place of a skinned mesh's node, so it is needed only if it has other uses.
    nodes = _add_nodes(document, tree, to_gltf, set(skins) - joints - set(tree.parents.tolist()))
    meshes = MeshWriter(document, MaterialReader(scene), MaterialWriter(document, folder))
    channels = {}
    for model, geometry in geometries.items():
        own, skin = tree.models[model], skins.get(model)
        if skin:
            node = _add_skin(document, skin, nodes, to_gltf, own.name + "_mesh" * (model in nodes))
            matrix = to_gltf @ skin.to_world
        else:
            node, matrix = nodes[model], tree.to_pivot(model) @ tree.geometry(model)
        shapes = list(read_shapes(geometry.source, len(geometry.points)))
        document.json["nodes"][node]["mesh"] = meshes.add(own, geometry, matrix, skin, shapes)
        channels[node] = [channel for channel, _, _ in shapes]
        if document.size > MAX_BYTES:
            raise too_large(document.name)
    add_takes(document, scene, tree, nodes, channels)
    document.json["extras"] = {"purrform": {"source": source}}


def _conversion(scene: Scene) -> tuple[Floats, Json]:
    """The matrix from the file's world to glTF's, and a record of the file's conventions."""
    settings = scene.settings
    unit = settings.number("UnitScaleFactor", 1)
    unit = _CENTIMETRE * (unit if 1e-9 < unit < 1e9 else 1)
    axes = [settings.number(name, n) for n, name in enumerate(_AXES.values())]
    signs = [-1 if settings.number(f"{name}Sign") < 0 else 1 for name in _AXES.values()]
    if sorted(axes) != [0, 1, 2]:
        axes, signs = [0, 1, 2], [1, 1, 1]
    matrix = np.diag([0.0, 0, 0, 1])
    source = {"format": "fbx", "metres_per_unit": unit, "frame_rate": frame_rate(scene)}
    for row, (name, axis, sign) in enumerate(zip(_AXES, map(int, axes), signs, strict=True)):
        matrix[row, axis] = sign * unit
        source[name] = "+-"[sign < 0] + "XYZ"[axis]
    return matrix, source


def _geometries(tree: Hierarchy, name: str) -> dict[int, Geometry]:
    """The mesh of each model that shows one."""
    sources: dict[int, Object] = {}
    for index, model in enumerate(tree.models):
        for each in (model, *model.children("Geometry")):  # version 6 has its mesh in the model
            if each.record.count("PolygonVertexIndex"):
                sources.setdefault(index, each)
    geometries, triangles = {}, 0
    for index in _shown(tree, list(sources)):
        # A triangle has at most three corners to itself.
        least = triangles + sources[index].record.count("PolygonVertexIndex") // 3
        check_triangle_count(name, least, is_whole=False)
        if (geometry := Geometry(sources[index])).triangle_count:
            geometries[index] = geometry
            triangles += geometry.triangle_count
            check_triangle_count(name, triangles, is_whole=False)
    return geometries


def _shown(tree: Hierarchy, models: list[int]) -> list[int]:
    """Leave out hidden meshes, colliders and coarser levels of detail, unless that is all."""
    coarse = set()
    for model in tree.models:
        if model.subtype == "LodGroup":
            coarse |= {tree.index[each] for each in list(model.children("Model"))[1:]}
    for index, parent in enumerate(tree.parents):
        if parent in coarse:
            coarse.add(index)
    finest: dict[str, int] = {}
    levels = {n: found for n in models if (found := _DETAIL.fullmatch(tree.models[n].name))}
    for found in levels.values():
        finest[found[1]] = min(int(found[2]), finest.get(found[1], int(found[2])))
    coarse |= {n for n, found in levels.items() if int(found[2]) > finest[found[1]]}
    fine = [n for n in models if n not in coarse and not _COLLIDER.match(tree.models[n].name)]
    return [n for n in fine if tree.models[n].number("Visibility", 1)] or fine or models


def _bone_shapes(tree: Hierarchy, shown: set[int], skinned: set[int], joints: set[int]) -> set[int]:
    """3ds Max may export the boxes that it draws for bones and controls. They have no material."""
    plain = {model for model in shown if not any(tree.models[model].children("Material"))}
    return plain - skinned if (plain - skinned) & joints and skinned - plain else set()


def _add_nodes(
    document: Document, tree: Hierarchy, to_gltf: Floats, left_out: set[int]
) -> dict[int, int]:
    """Add the root and the models' nodes. Returns the node of each model."""
    root: Json = {"name": "RootNode"}
    set_trs(root, *decompose(to_gltf))
    nodes = {-1: document.add("nodes", root)}
    document.json |= {"scene": 0, "scenes": [{"nodes": [nodes[-1]]}]}
    for model, parent in enumerate(tree.parents):
        if model not in left_out:
            node: Json = {"name": tree.models[model].name}
            set_trs(node, *(each[model] for each in tree.rest))
            nodes[model] = document.add("nodes", node)
            document.json["nodes"][nodes[parent]].setdefault("children", []).append(nodes[model])
    return nodes


def _add_skin(
    document: Document, skin: Skin, nodes: dict[int, int], to_gltf: Floats, name: str
) -> int:
    """Add a skin, and a node at the top of the scene for its mesh."""
    binds = (skin.inverse_binds @ np.linalg.inv(to_gltf)).swapaxes(1, 2).reshape(-1, 16)
    if not (abs(binds) < LARGEST).all():
        raise Damaged(f"the bind pose of {name!r} is not finite")
    joints = [nodes[joint] for joint in skin.joints]
    spec = {"joints": joints, "inverseBindMatrices": document.add_accessor(binds)}
    node = document.add("nodes", {"name": name, "skin": document.add("skins", spec)})
    document.json["scenes"][0]["nodes"].append(node)
    return node
