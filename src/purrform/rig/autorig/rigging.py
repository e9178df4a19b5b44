"""Rig a bare mesh: fit an armature to it, and bind it to that or to a corrected one."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from purrform.errors import PurrformError
from purrform.formats.gltf.bare_mesh import BareMesh, read_bare
from purrform.formats.gltf.document import Document
from purrform.formats.gltf.nodes import read_tree
from purrform.geometry.arrays import Floats
from purrform.rig.autorig import cache
from purrform.rig.autorig.armature import Armature
from purrform.rig.autorig.fit import fit_armature
from purrform.rig.autorig.plinth import above_cuts, plinth_cuts
from purrform.rig.autorig.rigged_document import (
    PLINTH,
    Weights,
    armature_of,
    fitted_positions,
    rigged_document,
)
from purrform.rig.autorig.shading import well_shaded
from purrform.rig.autorig.skinning.limbs import Limbs
from purrform.rig.autorig.skinning.weights import skin_weights
from purrform.rig.autorig.welded import Welded, weld
from purrform.rig.model_names import model_names
from purrform.species.catalogue import Preset, SpeciesFile, species_for

Progress = Callable[[int, int], None]  # called with the work done and the work in all

_FITTED, _WEIGHTED, _DONE = 6, 9, 10  # tenths of the work
_FURTHEST = 3.0  # mesh sizes from its middle, beyond which a joint is a mistake


def auto_rigged(
    document: Document,
    name: str,
    preset: Preset | None = None,
    progress: Progress | None = None,
    forward: Floats | None = None,
) -> Document:
    """A bare model with a skeleton and a skin, upright and facing +Z, in its own unit.

    `name` is that of its file, which is evidence of its species unless `preset` gives one.
    `forward` is the way that it faces in the model's world, if that is known.
    """
    report = _reporter(progress)
    report(0)
    mesh, surface = _read(document)
    with document.distrusted():
        names = model_names(name, document)
    chosen = preset.text if isinstance(preset, SpeciesFile) else preset
    choices = chosen or names, None if forward is None else forward.tolist()
    file = cache.file_for(mesh.points, mesh.triangles, choices)
    found = cache.read(file)
    cuts = plinth_cuts(mesh) if found is None else found[0]
    if len(cuts):
        mesh = above_cuts(mesh, cuts)
        surface = weld(mesh.points, mesh.triangles)
    if found is None:
        species = None if preset is None else species_for(preset)
        armature = fit_armature(
            mesh.points, mesh.triangles, document.name, names, species, forward=forward
        )
        report(_FITTED)
        found = cuts, armature, skin_weights(surface, armature)
        cache.write(file, *found)
    report(_WEIGHTED)
    rigged = _stood(mesh, surface, *found[1:])
    if len(cuts):
        rigged.json["extras"]["purrform"][PLINTH] = True
    report(_DONE)
    return rigged


def bound(document: Document, armature: Armature) -> Document:
    """As `auto_rigged`, with an armature that is given in the bare model's world."""
    mesh, surface = _read(document)
    return _stood(mesh, surface, armature, skin_weights(surface, armature))


def rebound(document: Document, armature: Armature, progress: Progress | None = None) -> Document:
    """A model that Purrform rigged, bound to its `armature_of` with some joints moved."""
    mesh, surface = _read(document)
    if not (abs(armature.positions - surface.places.mean(0)) < _FURTHEST * surface.size).all():
        raise PurrformError("A joint is far outside the animal. Put it back within the skin.")
    report = _reporter(progress)
    report(0)
    weights = skin_weights(surface, armature)
    report(_WEIGHTED)
    if (fitted := fitted_positions(document)) is None and (own := armature_of(document)):
        fitted = own.positions
    if fitted is not None and np.array_equal(fitted, armature.positions):
        fitted = None
    with document.distrusted():
        mesh = mesh.without(Limbs(armature).seams(surface, weights))
        rigged = rigged_document(mesh, armature, _of_vertices(surface, weights), fitted)
    report(_DONE)
    return rigged


def resized(document: Document, factor: float) -> Document | None:
    """A model as Purrform rigged it, at another size, with its lowest point on the ground.

    Its vertices and bones are scaled, since a scale on a node troubles game engines. It is None
    for any other model, and for one that has since been animated or placed in a scene.
    """
    if (armature := armature_of(document)) is None or document.json.get("animations"):
        return None
    tree, joints = read_tree(document), document.item("skins", 0)["joints"]
    shown = np.array([tree.world[joint][:3, 3] for joint in joints])
    is_moved = abs(shown - armature.positions).max() > 1e-4 * np.ptp(shown)
    if is_moved or joints != list(range(len(tree.parents) - len(tree.meshes))):
        return None
    mesh = read_bare(document)
    slots, shares = (
        np.vstack([each.attributes[name] for each in mesh.primitives])
        for name in ("JOINTS_0", "WEIGHTS_0")
    )
    matrix = np.diag([factor, factor, factor, 1.0])
    matrix[1, 3] = -factor * mesh.points[:, 1].min()
    armature = _moved(armature, matrix)
    armature.positions[0, 1] = 0.0
    if (fitted := fitted_positions(document)) is not None:
        fitted = np.vstack([armature.positions[0], factor * fitted[1:] + matrix[:3, 3]])
    weights = Weights(slots.astype(int), shares)
    return rigged_document(mesh.moved(matrix), armature, weights, fitted)


def _reporter(progress: Progress | None) -> Callable[[int], None]:
    return lambda done: progress(done, _DONE) if progress else None


def _read(document: Document) -> tuple[BareMesh, Welded]:
    with document.distrusted(), np.errstate(all="ignore"):
        mesh = read_bare(document)
    surface = weld(mesh.points, mesh.triangles)
    if not surface.areas.any():
        raise PurrformError(
            f"{document.name} has no surface, since none of its triangles has any area. "
            "Check its scale, and export it again."
        )
    return mesh, surface


def _stood(mesh: BareMesh, surface: Welded, armature: Armature, weights: Weights) -> Document:
    """The rigged document, turned upright, with the root at the origin."""
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = armature.axes, -armature.axes @ armature.positions[0]
    with mesh.model.distrusted():
        mesh = well_shaded(mesh, surface).without(Limbs(armature).seams(surface, weights))
        weights = _of_vertices(surface, weights)
        return rigged_document(mesh.moved(matrix), _moved(armature, matrix), weights)


def _of_vertices(surface: Welded, weights: Weights) -> Weights:
    return Weights(weights.joints[surface.of_vertices], weights.shares[surface.of_vertices])


def _moved(armature: Armature, matrix: Floats) -> Armature:
    positions = armature.positions @ matrix[:3, :3].T + matrix[:3, 3]
    return replace(armature, positions=positions, axes=np.eye(3))
