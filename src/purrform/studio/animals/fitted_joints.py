"""The joints that Purrform fitted to a bare mesh: showing them to a page, and moving them.

A page sees the mesh as it was modelled, and not the rig, which is stood square. The two spaces
differ only by a shift and a scale, so a joint ends exactly where it was put.
"""

import hashlib
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from purrform.body.loader import rig_from
from purrform.errors import PurrformError, require_known
from purrform.formats.gltf.bare_mesh import BareMesh, read_bare
from purrform.formats.gltf.document import Document
from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.curves import lengths
from purrform.rig.autorig.armature import Armature
from purrform.rig.autorig.rigged_document import armature_of, fitted_positions, is_corrected
from purrform.rig.autorig.rigging import Progress, auto_rigged, rebound
from purrform.rig.autorig.voxels import voxelise
from purrform.rig.model import Rig
from purrform.rig.skeleton import LEG_NAMES
from purrform.runtime.cache import cached_on_owner
from purrform.studio.animals.joint_names import anatomical_labels, joint_label, limbs_of, tip_label
from purrform.studio.files.documents import Question
from purrform.studio.files.places import legible
from purrform.studio.messages.animals import MoveJoints
from purrform.studio.messages.state import FittedJoint, FittedJoints

# These are in lengths of the mesh's longest side.
_SHORTEST_BONE = 0.004
_FURTHEST_OUT = 0.05  # of the mesh
_PITCH = 1 / 64  # of the voxels by which that is judged

_SHARPEST_FOLD = np.radians(150)  # of a leg's joint, from straight
_BACKWARDS = np.array([0.0, 0.0, -1.0])


@dataclass(frozen=True, eq=False)
class Fit:
    """A mesh and its armature, which are upright and face +Z."""

    model: Document
    mesh: BareMesh
    armature: Armature
    middle: Floats  # (3,), of the box round the mesh
    size: float  # that box's longest side
    key: str  # of the mesh

    def shown(self, points: Floats) -> Floats:
        """Points of the model, in the page's space."""
        return (points - self.middle) / self.size


@cached_on_owner
def fit_of(rig: Rig) -> Fit | None:
    """None unless Purrform gave the model its skeleton, and it has not been animated since.

    Binding an export again would lose its animations and its size.
    """
    model = rig.source.model
    if model is None or model.json.get("animations") or (armature := armature_of(model)) is None:
        return None
    with model.distrusted():
        mesh = read_bare(model)
    low, high = mesh.points.min(0), mesh.points.max(0)
    key = hashlib.sha256(np.r_[low, high].astype("f4")).hexdigest()[:16]
    return Fit(model, mesh, armature, (low + high) / 2, float((high - low).max()), key)


def required_fit(rig: Rig) -> Fit:
    if (fit := fit_of(rig)) is None:
        raise PurrformError(
            "That is for a mesh that came with no skeleton. This animal has its own."
        )
    return fit


def describe_fit(rig: Rig) -> FittedJoints | None:
    if (fit := fit_of(rig)) is None:
        return None
    armature, named = fit.armature, _named(rig, fit)
    positions, twins = fit.shown(armature.positions), armature.twins
    # The root is no part of the body, so the page does not have it.
    joints = [
        FittedJoint.model_validate(
            {
                "name": armature.names[joint],
                "label": named[joint][0],
                "position": positions[joint].tolist(),
                "parent": armature.parents[joint] - 1,
                "twin": twins[joint] - 1,
                "limb": named[joint][1],
                "is_tip": bool(armature.ends[joint] < 0),
            }
        )
        for joint in range(1, len(positions))
    ]
    return FittedJoints(mesh=fit.key, joints=joints, are_moved=is_corrected(fit.model))


def with_joints_moved(rig: Rig, move: MoveJoints, progress: Progress | None = None) -> Rig:
    fit = required_fit(rig)
    if move.mesh != fit.key:
        raise PurrformError("The animal changed just then. Move the joint again.")
    before, names = fit.shown(fit.armature.positions), fit.armature.names
    after, positions = before.copy(), fit.armature.positions.copy()
    for name, place in move.positions.items():
        require_known("joint", name, names[1:])
        after[names.index(name)] = place
    # They keep their order, so that a refusal names the joint that was dragged, before its twin.
    moved = np.array([names.index(name) for name in move.positions], int)
    moved = moved[(after != before).any(axis=1)[moved]]
    named = _named(rig, fit)
    if fault := next(_faults(fit, named, before, after, moved), None):
        raise PurrformError(fault)
    positions[moved] = fit.middle + fit.size * after[moved]
    return _rebound(rig, fit, positions, progress)


def with_joints_reset(rig: Rig, progress: Progress | None = None) -> Rig:
    fit = required_fit(rig)
    positions = fitted_positions(fit.model)
    return rig if positions is None else _rebound(rig, fit, positions, progress)


def turned_round(rig: Rig, progress: Progress | None = None, *, discard: bool) -> Rig:
    """Fitted afresh, with its head at the other end."""
    fit, source = required_fit(rig), rig.source
    if is_corrected(fit.model) and not discard:
        raise Question("edited", "Turning it round would replace the joints that you moved.")
    model = auto_rigged(fit.model, source.name, source.preset, progress, forward=_BACKWARDS)
    return rig_from(replace(source, model=model))


def _rebound(rig: Rig, fit: Fit, positions: Floats, progress: Progress | None) -> Rig:
    if np.array_equal(positions, fit.armature.positions):
        return rig
    model = rebound(fit.model, replace(fit.armature, positions=positions), progress)
    return rig_from(replace(rig.source, model=model))


def _named(rig: Rig, fit: Fit) -> list[tuple[str, str]]:
    """The label and the limb of each of the armature's joints."""
    nodes = fit.model.item("skins", 0)["joints"]
    joint_of = {node: joint for joint, node in enumerate(rig.binding.nodes) if node is not None}
    labels, limbs, armature = anatomical_labels(rig), limbs_of(rig), fit.armature
    named: list[tuple[str, str]] = []
    for node, name, parent, end in zip(
        nodes, armature.names, armature.parents, armature.ends, strict=True
    ):
        joint = joint_of.get(node, -1)
        limb = limbs.get(joint) or (named[parent][1] if parent >= 0 else "spine")
        is_tip = end < 0 <= parent and joint_of.get(nodes[parent]) in labels
        label = labels.get(joint) or (tip_label(limb, name) if is_tip else joint_label(name))
        named.append((legible(label), limb))
    return named


def _faults(
    fit: Fit, named: list[tuple[str, str]], before: Floats, after: Floats, moved: Ints
) -> Iterator[str]:
    """Why the joints cannot be where they were moved to. What the fit itself did is no fault."""
    armature, labels = fit.armature, [label[0].lower() + label[1:] for label, _ in named]
    for joint in _outside(fit, before, after, moved):
        yield f"The {labels[joint]} is outside the animal. Drag it back into the body."
    for joint in moved:
        for other in (armature.ends[joint], *np.flatnonzero(armature.ends == joint)):
            old, new = (math.dist(each[other], each[joint]) for each in (before, after))
            if other >= 0 and new < min(old, _SHORTEST_BONE):
                yield f"The {labels[joint]} and the {labels[other]} are too close together."
    for leg in dict.fromkeys(named[joint][1] for joint in moved):
        if leg in LEG_NAMES:
            chain = [joint for joint in armature.bones if named[joint][1] == leg]
            yield from _leg_faults(chain, armature.twins, labels, before, after)


def _leg_faults(
    chain: list[int], twins: Ints, labels: list[str], before: Floats, after: Floats
) -> Iterator[str]:
    top, foot = chain[0], chain[-1]
    if after[foot, 1] >= after[top, 1] and before[foot, 1] < before[top, 1]:
        yield (f"That leg is upside down: the {labels[foot]} must be lower than the {labels[top]}.")
    old, new = (_folds(each[chain]) for each in (before, after))
    for index in np.flatnonzero(new > np.maximum(old, _SHARPEST_FOLD)):
        above, joint, below = (labels[each] for each in chain[index : index + 3])
        yield (
            f"That leg doubles back at the {joint}, which must lie between the {above} and "
            f"the {below}."
        )
    old, new = (each[chain, 0] - each[twins[chain], 0] for each in (before, after))
    if old.sum() * new.sum() < 0 or old[0] * new[0] < 0:
        worst = chain[int(np.argmin(old * new))]
        yield f"The {labels[worst]} and the {labels[twins[worst]]} have changed sides."


def _folds(points: Floats) -> Floats:
    """The angle by which a chain turns at each of its inner points."""
    bones = np.diff(points, axis=0)
    above, below = bones[:-1], bones[1:]
    return np.asarray(np.arctan2(lengths(np.cross(above, below)), (above * below).sum(1)))


def _outside(fit: Fit, before: Floats, after: Floats, moved: Ints) -> Iterator[int]:
    voxels = voxelise(fit.shown(fit.mesh.points), fit.mesh.triangles, _PITCH)
    solid = voxels.centres(np.argwhere(voxels.solid))
    for joint in moved:
        # The clip keeps a square finite. Anything that far off is outside in any case.
        old, new = (lengths(solid - each[joint].clip(-9, 9)).min() for each in (before, after))
        if new > max(old, _FURTHEST_OUT):
            yield joint
