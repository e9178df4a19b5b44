"""Fit a skeleton to a bare mesh: stand it up, guess its kind, and place that kind's joints."""

from dataclasses import replace

import numpy as np

from purrform.geometry.arrays import Floats, Ints
from purrform.rig.autorig.armature import Armature
from purrform.rig.autorig.backbone import find_forequarters, is_symmetrical
from purrform.rig.autorig.joints import fit_joints, named
from purrform.rig.autorig.kind import proportions
from purrform.rig.autorig.upright import NotStanding, stand_up
from purrform.species.recognition import Names, recognise
from purrform.species.schema import Species, Template

_SYMMETRICAL = 0.97  # share of the solid that its mirror image covers
_LYING = 0.11  # the height of the belly, over that of the back
_SMALLEST_HEAD = 0.002  # share of the solid


def fit_armature(
    points: Floats,
    triangles: Ints,
    name: str,
    names: Names,
    species: Species | None = None,
    *,
    forward: Floats | None = None,
) -> Armature:
    """`names` are evidence of the species, if none is given. `forward` says where the head is."""
    animal = stand_up(points, triangles, name, forward)
    figure, fore = animal.figure, find_forequarters(animal.figure)
    solid = figure.solid
    if forward is None and fore.voxels.mean() < _SMALLEST_HEAD:
        raise NotStanding(name, "it has no head")
    if species is None:
        plain = fit_joints(figure, fore, Template())
        species = recognise(proportions(figure, fore, plain), names)
    belly, back = np.mean([(s.belly, s.back) for s in figure.sections], axis=0) - figure.floor
    if belly < _LYING * back and species.legs.hind.kind not in ("sprawled", "plantigrade"):
        raise NotStanding(name, "it is lying down")
    armature = named(fit_joints(figure, fore, species.skeleton), figure.floor, species.name)
    cells, middle = armature.positions, float(solid.points[:, 0].mean())
    if is_symmetrical(solid.points, solid.grid, middle, _SYMMETRICAL):
        cells = (cells + cells[armature.twins] * (-1, 1, 1) + np.array([2 * middle, 0, 0])) / 2
    positions = animal.voxels.centres(cells) @ animal.axes
    return replace(armature, positions=positions, axes=animal.axes)
