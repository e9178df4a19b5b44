"""What each reader of bare meshes gives."""

from dataclasses import dataclass
from typing import Any

from purrform.formats.surfaces import Material
from purrform.geometry.arrays import Floats


@dataclass(frozen=True)
class Piece:
    """The faces of one named object that have one material."""

    name: str
    faces: Any  # rows of vertex indices, all of one length
    positions: Floats
    normals: Floats | None = None
    uvs: Floats | None = None
    colours: Floats | None = None  # sRGB, from 0 to 1
    material: Material | None = None
