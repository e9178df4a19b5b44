"""The formats that hold a model with its animations, by suffix. Each is written from a document."""

from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from purrform.formats.gltf.document import Document, Json
from purrform.formats.gltf.nodes import label
from purrform.formats.gltf.writer import glb_pieces
from purrform.geometry.arrays import Floats

_TRUNK, _NO_BONE = "its trunk", ", which is not a bone"


class Placement(NamedTuple):
    """Where a file puts a document's animal."""

    linear: Floats  # (3, 3), from the document's unit and axes to the file's
    facts: Json  # for the JSON beside game clips: how to find the node that travels, and the unit
    carrier: str | None  # what travels, as a message names it, unless that is a root bone


class ModelFormat(NamedTuple):
    write: Callable[[Document, BinaryIO, float], tuple[str, ...]]  # at a frame rate; gives notes
    placement: Callable[[Document, int | None], Placement]  # given the node that travels


def write_model(document: Document, path: Path, fps: float) -> tuple[str, ...]:
    """Write a document in the format that the suffix names. Returns notes."""
    with path.open("wb") as file:
        return MODEL_FORMATS[path.suffix.lower()].write(document, file, fps)


def _write_glb(document: Document, file: BinaryIO, _fps: float) -> tuple[str, ...]:
    file.writelines(glb_pieces(document))
    return ()


def _in_glb(document: Document, root: int | None) -> Placement:
    if root is None:
        return Placement(np.eye(3), {"root_node": None, "root_name": None}, _TRUNK)
    facts = {"root_node": root, "root_name": document.item("nodes", root).get("name")}
    is_bone = any(root in skin["joints"] for skin in document.json.get("skins", []))
    return Placement(np.eye(3), facts, None if is_bone else label(document, root) + _NO_BONE)


def _write_fbx(document: Document, file: BinaryIO, fps: float) -> tuple[str, ...]:
    from purrform.formats.fbx.writing.writer import write_fbx  # slow to import

    return write_fbx(document, file, fps)


def _in_fbx(document: Document, root: int | None) -> Placement:
    from purrform.formats.fbx.writing.layout import Layout

    with document.distrusted():
        layout = Layout(document)
    model = None if root is None else layout.carrier(root)
    carrier: str | None
    if model is None or model.source != root:
        carrier = _TRUNK + (f", {model.name!r}" if model else "")
    else:
        carrier = None if model.is_bone else repr(model.name) + _NO_BONE
    facts = {
        "root_node": None,  # an FBX does not number its nodes
        "root_name": model and model.name,
        "file_unit": round(layout.space.metres_per_unit, 12),
    }
    return Placement(layout.space.from_gltf[:3, :3], facts, carrier)


MODEL_FORMATS = {".glb": ModelFormat(_write_glb, _in_glb), ".fbx": ModelFormat(_write_fbx, _in_fbx)}
