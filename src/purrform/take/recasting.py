"""Give a take to another animal."""

from dataclasses import replace

from purrform.layers.clips import Layer
from purrform.layers.roles import joint_for, role_of
from purrform.layers.tools import dormant_notes, lacking, subject_of, TOOLS
from purrform.locomotion.sizing.figure import species_of
from purrform.rig.model import Rig
from purrform.take.document import Take


def recast(take: Take, rig: Rig) -> tuple[Take, tuple[str, ...]]:
    """The take with another rig, and notes.

    A layer on one joint follows that joint's role. One whose part the new animal lacks is kept,
    and is silent until the take goes to an animal that has it. A forced gait that it lacks is
    dropped.
    """
    layers = tuple(_recast(layer, take.rig, rig) for layer in take.layers)
    notes = [
        f"The layer {new.name!r} now turns {new.joint!r}, not {old.joint!r}."
        for old, new in zip(take.layers, layers, strict=True)
        if new.joint != old.joint
    ]
    species = species_of(rig)
    paths = tuple(
        replace(path, gaits=tuple(span for span in path.gaits if span.gait in species.gaits))
        if any(span.gait not in species.gaits for span in path.gaits)
        else path
        for path in take.paths
    )
    lost = {span.gait for path in take.paths for span in path.gaits} - set(species.gaits)
    notes += [
        f"A {species.name} has no {gait}, so it goes by its speed there." for gait in sorted(lost)
    ]
    return replace(take, rig=rig, paths=paths, layers=layers), (*notes, *dormant_notes(layers, rig))


def _recast(layer: Layer, old: Rig, new: Rig) -> Layer:
    if layer.joint is None:
        needs = TOOLS[layer.tool].needs
        return replace(layer, role=needs if lacking(needs, new) else None)
    # The first role is kept, so that a spell on a shorter chain does not round it off.
    role = layer.role or role_of(subject_of(layer, old).joint, old)
    joint = joint_for(role, layer.joint, new)
    name = layer.joint if joint is None else new.skeleton.names[joint]
    return replace(layer, joint=name, role=role)
