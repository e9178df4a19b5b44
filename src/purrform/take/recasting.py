"""Give a take to another animal."""

from dataclasses import replace

from purrform.errors import located
from purrform.layers.tools import subject_of
from purrform.rig.model import Rig
from purrform.take.document import Take


def recast(take: Take, rig: Rig) -> tuple[Take, tuple[str, ...]]:
    """The take with another rig, and notes. A layer on one joint follows that joint's role."""
    layers, notes = [], []
    for layer in take.layers:
        joint = layer.joint and _counterpart(layer.joint, take.rig, rig)
        if joint != layer.joint:
            notes.append(f"The layer {layer.name!r} now turns {joint!r}, not {layer.joint!r}.")
        layers.append(replace(layer, joint=joint))
        with located(f"The layer {layer.name!r} does not fit {rig.source.name}"):
            subject_of(layers[-1], rig)
    return replace(take, rig=rig, layers=tuple(layers)), tuple(notes)


def _counterpart(name: str, old: Rig, new: Rig) -> str:
    """The joint as far along the same chain; for a joint with no role, its namesake."""
    joint = old.skeleton.names.index(name)
    for before, after in zip(_chains(old), _chains(new), strict=True):
        if joint in before and after:
            share = before.index(joint) / max(len(before) - 1, 1)
            return new.skeleton.names[after[round(share * (len(after) - 1))]]
    return name


def _chains(rig: Rig) -> list[tuple[int, ...]]:
    body = rig.anatomy
    singles = [body.head, body.jaw, body.belly, *(leg.blade for leg in body.legs)]
    return [
        *(body.spine, body.neck, body.tail, body.ears, body.eyes),
        *((leg.upper, leg.lower, leg.foot, leg.toes) for leg in body.legs),
        *(() if joint is None else (joint,) for joint in singles),
        tuple(lid.joint for lid in body.eyelids),
    ]
