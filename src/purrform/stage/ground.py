"""A ground that came from a file: a mesh of any shape, with its own materials."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from purrform.errors import PurrformError, require_within, spelled
from purrform.formats.gltf.document import Document
from purrform.formats.models import read_model
from purrform.geometry.arrays import Floats
from purrform.geometry.triangle_tree import TriangleTree, triangle_tree

_UPRIGHT = {"y": np.eye(3), "z": np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])}
_AXISLESS = (".obj", ".stl", ".ply")  # formats that do not say which way is up


@dataclass(frozen=True, eq=False)
class Ground:
    name: str  # of its file, without the folder
    model: Document  # as it was read
    scale: float = 1.0  # metres in one of the model's units
    up: str = "y"  # the model's up axis

    def __post_init__(self) -> None:
        require_within("A ground's scale", self.scale, 1e-6, 1e6)

    @cached_property
    def corners(self) -> Floats:
        """(triangles, 3, 3), in metres, with +Y up."""
        from purrform.rig.autorig.bare_mesh import is_bare, read_bare

        with self.model.distrusted():
            if not is_bare(self.model):
                raise PurrformError(f"{self.name} has no triangles to walk on.")
            mesh = read_bare(self.model)
        return np.asarray(self.scale * mesh.points @ _UPRIGHT[self.up].T)[mesh.triangles]

    @cached_property
    def tree(self) -> TriangleTree:
        """The triangles, indexed once for every stage and animal that uses them."""
        return triangle_tree(self.corners)


def load_ground(path: str | os.PathLike[str], *, scale: float = 1.0, up: str = "y") -> Ground:
    """Read a mesh to walk on. `up` counts only for a format that does not state its axes."""
    path, up = Path(path), spelled("up axis", up, _UPRIGHT)
    return Ground(
        path.name, read_model(path), scale, up if path.suffix.lower() in _AXISLESS else "y"
    )
