"""Rig a bare mesh: fit an armature to it, and bind it to that or to a corrected one."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from purrform.errors import PurrformError
from purrform.formats.gltf.document import Document
from purrform.geometry.arrays import Floats
from purrform.rig.autorig.armature import Armature
from purrform.rig.autorig.bare_mesh import BareMesh, read_bare
from purrform.rig.autorig.fit import fit_armature
from purrform.rig.autorig.rigged_document import armature_of, rigged_document
from purrform.rig.autorig.weights import skin_weights
from purrform.rig.model_names import model_names
from purrform.species.catalogue import Preset, species_for

__all__ = ["armature_of", "auto_rigged", "bound", "rebound"]

Progress = Callable[[int, int], None]  # called with the work done and the work in all


def auto_rigged(
    document: Document, name: str, preset: Preset | None = None, progress: Progress | None = None
) -> Document:
    """A bare model with a skeleton and a skin, upright and facing +Z, in its own unit.

    `name` is that of its file, which is evidence of its species unless `preset` gives one.
    """
    mesh = _read(document)
    species = None if preset is None else species_for(preset)
    if progress:
        progress(0, 2)
    names = model_names(name, document)
    armature = fit_armature(mesh.points, mesh.triangles, document.name, names, species)
    return _bound(*_stood(mesh, armature), progress, by_hand=False)


def bound(document: Document, armature: Armature, progress: Progress | None = None) -> Document:
    """As `auto_rigged`, with an armature that is given in the bare model's world."""
    return _bound(*_stood(_read(document), armature), progress, by_hand=False)


def rebound(document: Document, armature: Armature, progress: Progress | None = None) -> Document:
    """A model that Purrform rigged, bound to its `armature_of` with some joints moved."""
    if not np.isfinite(armature.positions).all():
        raise PurrformError("A joint is at no place. Give three finite numbers for each.")
    return _bound(_read(document), armature, progress, by_hand=True)


def _read(document: Document) -> BareMesh:
    with document.distrusted(), np.errstate(all="ignore"):
        return read_bare(document)


def _stood(mesh: BareMesh, armature: Armature) -> tuple[BareMesh, Armature]:
    """Both, turned upright, with the root at the origin."""
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = armature.axes, -armature.axes @ armature.positions[0]
    return mesh.moved(matrix), _moved(armature, matrix)


def _moved(armature: Armature, matrix: Floats) -> Armature:
    positions = armature.positions @ matrix[:3, :3].T + matrix[:3, 3]
    return replace(armature, positions=positions, axes=np.eye(3))


def _bound(
    mesh: BareMesh, armature: Armature, progress: Progress | None, *, by_hand: bool
) -> Document:
    if progress:
        progress(1, 2)
    weights = skin_weights(mesh.points, mesh.triangles, armature)
    if progress:
        progress(2, 2)
    with mesh.model.distrusted():
        return rigged_document(mesh, armature, weights, by_hand=by_hand)
