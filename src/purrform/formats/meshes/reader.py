"""Turn an OBJ, STL or PLY file into a document, with a node for each of its objects."""

import warnings
from collections import defaultdict
from dataclasses import replace

import numpy as np

from purrform.errors import PurrformError
from purrform.formats.folder import Folder
from purrform.formats.gltf.document import Document, Json
from purrform.formats.gltf.primitives import check_triangle_count
from purrform.formats.gltf.privacy import cut_private_paths
from purrform.formats.gltf.reader import advice_for
from purrform.formats.meshes.obj import obj_pieces
from purrform.formats.meshes.piece import Piece
from purrform.formats.meshes.ply import ply_pieces
from purrform.formats.meshes.stl import stl_pieces
from purrform.formats.polygons import triangulate
from purrform.formats.surfaces import LARGEST, Material, MaterialWriter, add_primitive
from purrform.geometry.arrays import Ints

_READERS = {"obj": obj_pieces, "stl": stl_pieces, "ply": ply_pieces}
_FAR = 1000  # times its own size from the origin, past which float32 would coarsen a mesh


def read_mesh(raw: bytes, kind: str, folder: Folder) -> Document:
    """`kind` is the format's suffix, without its dot."""
    document = Document(name=str(folder.model))
    pieces = _pieces(raw, kind, folder)
    check_triangle_count(document.name, sum(p.faces.size - 2 * len(p.faces) for p in pieces))
    triangles = map(_triangles, pieces)

    points = np.vstack([piece.positions for piece in pieces])
    low, high = points.min(0), points.max(0)
    origin = low if abs(low).max() > _FAR * (high - low).max() else np.zeros(3)
    # A scanner with no camera leaves every vertex white, which is no paint and hides the shape.
    is_painted = any(p.colours is not None and (p.colours[:, :3] < 1).any() for p in pieces)
    materials = MaterialWriter(document, folder)
    objects: dict[str, list[Json]] = defaultdict(list)
    for piece, corners in zip(pieces, triangles, strict=True):
        material = piece.material or Material()
        if piece.uvs is None:
            material = replace(material, texture=None, normal_map=None)
        colours = piece.colours if is_painted and not material.texture else None
        if colours is not None:
            material = replace(material, colour=(1.0, 1.0, 1.0))
        primitive = add_primitive(
            document,
            corners,
            piece.positions - origin,
            piece.normals,
            piece.uvs,
            colours,
            has_normal_map=material.normal_map is not None,
        )
        primitive["material"] = materials.index(material)
        objects[piece.name or folder.model.stem].append(primitive)
    place = {"translation": origin.tolist()} if origin.any() else {}
    for name, primitives in objects.items():
        mesh = document.add("meshes", {"name": name, "primitives": primitives})
        document.add("nodes", {"name": name, "mesh": mesh} | place)
    document.json |= {
        "scene": 0,
        "scenes": [{"nodes": list(range(len(objects)))}],
        "extras": {"purrform": {"source": {"format": kind}}},
    }
    cut_private_paths(document)
    return document


def _pieces(raw: bytes, kind: str, folder: Folder) -> list[Piece]:
    """The file's faces, checked."""

    def damaged(cause: str) -> PurrformError:
        advice = advice_for(raw) or "Export the model again."
        return PurrformError(f"{folder.model} cannot be read as {kind.upper()}: {cause}. {advice}")

    if not raw.strip():
        raise damaged("the file is empty")
    try:
        with warnings.catch_warnings(action="ignore"):
            pieces = _READERS[kind](raw, folder)
    except (PurrformError, MemoryError):
        raise
    except Exception as error:  # the parsers check little, so a damaged file fails in any way
        raise damaged("it is damaged, cut short or in another format") from error
    if not (with_faces := [piece for piece in pieces if np.size(piece.faces)]):
        if any(len(piece.positions) for piece in pieces):
            raise PurrformError(
                f"{folder.model} has points but no faces. Make a surface from the points, as "
                "MeshLab's Screened Poisson filter does, and export that."
            )
        raise damaged("there is no mesh in it")
    for piece in with_faces:
        faces, positions = piece.faces, piece.positions
        if (
            faces.ndim != 2
            or faces.shape[1] < 3
            or faces.min() < 0
            or faces.max() >= len(positions)
        ):
            raise damaged("a face lacks some of its vertices")
        if positions.shape[1:] != (3,) or not (abs(positions) < LARGEST).all():
            raise damaged("a vertex is not three numbers")
    return with_faces


def _triangles(piece: Piece) -> Ints:
    faces: Ints = piece.faces
    if faces.shape[1] == 3:
        return faces
    corners, _ = triangulate(np.full(len(faces), faces.shape[1]), piece.positions[faces.ravel()])
    return faces.ravel()[corners]
