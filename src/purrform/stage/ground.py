"""A ground that came from a file: a mesh of any shape, with its own materials."""

import os
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from purrform.arguments import checked
from purrform.errors import PurrformError, require_known, require_within, spelled
from purrform.files.guard import Inputs, guarded
from purrform.formats.folder import PICTURE_SUFFIXES, Folder
from purrform.formats.gltf.bare_mesh import BareMesh, read_shown
from purrform.formats.gltf.document import Document
from purrform.formats.gltf.extras import own_extra
from purrform.formats.models import MODEL_SUFFIXES, read_model
from purrform.formats.surfaces import UNPAINTED
from purrform.geometry.arrays import Floats
from purrform.geometry.triangle_tree import TriangleTree, triangle_tree
from purrform.rig.materials import MaterialReader
from purrform.rig.model import Material, Part

GROUND_SUFFIXES = (*MODEL_SUFFIXES, ".png")
AXISLESS = (".obj", ".stl", ".ply")  # formats that do not say which way is up
SCALES = (1e-6, 1e6)
# What a ground with no colours of its own is painted with.
PLAIN = Material("ground", (0.33, 0.42, 0.24, 1.0), double_sided=True)

_UPRIGHT = {"y": np.eye(3), "z": np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])}
_FARTHEST = 1e8  # metres from the origin, which leaves room for map coordinates
_PALE = 0.4  # the least linear grey that passes for an exporter's default colour


@checked
@dataclass(frozen=True, eq=False)
class Ground:
    """A mesh to walk on, from `load_ground`. It never changes, so stages may share it."""

    name: str  # of its file, without the folder
    model: Document = field(repr=False)  # as it was read
    scale: float = 1.0  # metres in one of the model's units
    up: str = "y"  # the model's up axis
    inputs: Inputs = field(default_factory=dict, repr=False)  # the files that it was read from

    def __post_init__(self) -> None:
        require_within("A ground's scale", self.scale, *SCALES)
        require_known("up axis", self.up, _UPRIGHT)
        if abs(self.bounds).max() > _FARTHEST:
            raise PurrformError(
                f"{self.name} reaches over {_FARTHEST / 1000:,.0f} km from the origin. "
                "Give it a smaller scale, or remove its stray vertices."
            )
        a, b, c = self.corners.swapaxes(0, 1)
        if not np.cross(b - a, c - a).any():
            raise PurrformError(f"No triangle of {self.name} has any area. Export it again.")

    @cached_property
    def corners(self) -> Floats:
        """(triangles, 3, 3), in metres, with +Y up."""
        mesh = self.mesh()
        return mesh.points[mesh.triangles]

    @cached_property
    def bounds(self) -> Floats:
        """The least x, y and z, then the greatest, in metres."""
        axes = np.moveaxis(self.corners, 2, 0)
        return np.array([[each.min() for each in axes], [each.max() for each in axes]])

    @property
    def floor(self) -> float:
        """The height of the endless floor, which is that of its lowest point."""
        return float(self.bounds[0, 1])

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What pictures cannot show of its materials."""
        reader = MaterialReader(self.model)
        with self.model.distrusted():
            for index in range(len(self.model.json.get("materials", []))):
                reader.material(index)
        return tuple(f"{self.name}: {note}" for note in reader.notes)

    def resized(self, factor: float) -> "Ground":
        """The same ground, `factor` times as large about the origin."""
        return replace(self, scale=self.scale * factor)

    def mesh(self) -> BareMesh:
        """All that the model shows, in metres, with +Y up."""
        to_stage = np.eye(4)
        to_stage[:3, :3] = self.scale * _UPRIGHT[self.up]
        with self.model.distrusted():
            mesh = read_shown(self.model, to_stage)
        if not mesh.primitives:
            raise PurrformError(f"{self.name} shows no triangles, so there is nothing to walk on.")
        return mesh

    def parts(self) -> list[Part]:
        """The mesh with its materials, as pictures draw it. No joint moves it."""
        reader, mesh, parts = MaterialReader(self.model), self.mesh(), []
        with self.model.distrusted():
            for each in mesh.primitives:
                points = each.points
                normals = each.attributes.get("NORMAL", np.zeros_like(points))[:, [0, 1, 2]]
                joints, weights = (np.zeros((len(points), 0), kind) for kind in (int, float))
                part = Part(points, normals, None, each.triangles, joints, weights, Material())
                parts.append(reader.apply(part, each.spec, each.attributes))
        return [replace(part, material=PLAIN) for part in parts] if is_plain(mesh) else parts

    @cached_property
    def tree(self) -> TriangleTree:
        """The triangles, indexed once for every stage and animal that uses them."""
        return triangle_tree(self.corners)


def load_ground(path: str | os.PathLike[str], *, scale: float = 1.0, up: str = "y") -> Ground:
    """Read a mesh or a heightmap PNG to walk on. It keeps its coordinates, times `scale`.

    `up` is "y" or "z", and counts only for OBJ, STL and PLY, which do not state their axes.
    """
    path, up = Path(path), spelled("up axis", up, _UPRIGHT)
    require_within("A ground's scale", scale, *SCALES)
    with guarded() as inputs:
        if path.suffix.lower() == ".png":
            from purrform.formats.heightmap import read_heightmap

            model = read_heightmap(Folder(path).read(path), path)
        elif path.suffix.lower() in PICTURE_SUFFIXES:
            raise PurrformError(f"{path} is a picture. To use it as a heightmap, save it as a PNG.")
        else:
            model = read_model(path)
    # A batch sends any model as a GLB under its own name, so the suffix alone does not tell.
    is_axisless = path.suffix.lower() in AXISLESS and own_extra(model, "source") is not None
    ground = Ground(path.name, model, float(scale), up if is_axisless else "y", inputs)
    _ = ground.notes  # so that damaged materials are refused now
    return ground


def is_plain(mesh: BareMesh) -> bool:
    """Whether it is all of one pale grey or of no colour, as a mesh is that nobody has painted."""
    reader = MaterialReader(mesh.model)
    materials = {reader.material(each.spec.get("material"))[0] for each in mesh.primitives}
    greys = {value for material in materials for value in material.colour[:3]}
    return (
        all("COLOR_0" not in each.attributes for each in mesh.primitives)
        and all(each.texture is None and each.alpha == "OPAQUE" for each in materials)
        and (greys == set(UNPAINTED) or (len(greys) == 1 and min(greys) >= _PALE))
    )
