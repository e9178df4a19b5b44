"""The size at which a model moves, which sets its timing. Many are made at any size at all."""

import math
from dataclasses import replace

from purrform.body.leg_bends import bend_doubts
from purrform.body.proportions import proportions_of
from purrform.body.species import species_of
from purrform.formats.gltf.extras import own_extra
from purrform.rig.loader import fit_rig
from purrform.rig.model import Guess, Rig
from purrform.rig.normalise import HEIGHTS, own_scale
from purrform.species.catalogue import Preset

_UNITS = {0.001: "millimetres", 0.01: "centimetres"}  # by the metres in each
_BACK = 1.5  # hip heights: the highest back of a real animal


def sized(rig: Rig) -> Rig:
    """A fitted rig at the size that it is to move at, with the notes that its species brings."""
    source = rig.source
    if _is_guessed(rig) and source.guess.scale is None:
        hip, usual = _hip_in_units(rig), _usual_height(rig)
        scale = own_scale(hip) if usual is None else usual / hip
        if not math.isclose(scale, rig.scale):
            resized = fit_rig(replace(source, guess=Guess(scale=scale)))
            rig = replace(resized, source=source, notes=rig.notes, inputs=rig.inputs)
    notes = _species_notes(rig)
    return replace(rig, notes=(*rig.notes, *notes)) if notes else rig


def with_preset(rig: Rig, preset: Preset | None) -> Rig:
    """The same animal as another species. It is fitted again only if that changes its size."""
    stale = _species_notes(rig)
    notes = tuple(note for note in rig.notes if note not in stale)
    return sized(replace(rig, source=replace(rig.source, preset=preset), notes=notes))


def own_height(rig: Rig) -> float:
    """The hip height that the model was made with, in metres."""
    hip = _hip_in_units(rig)
    return hip * own_scale(hip)


def _is_guessed(rig: Rig) -> bool:
    return rig.source.model is not None and rig.source.height is None


def _hip_in_units(rig: Rig) -> float:
    return rig.hip_height / rig.scale


def _usual_height(rig: Rig) -> float | None:
    """The species' usual hip height, if the model's own is one that the species never has."""
    if own_extra(rig.binding.model, "true_size") is True:  # it has a place in a scene
        return None
    size = species_of(rig).size
    # A toy's legs may be stubs, so it is as large as an animal with a back of its height.
    stature = max(1.0, proportions_of(rig).back / _BACK) if rig.is_toy else 1.0
    if size is None or size.least <= stature * own_height(rig) <= size.most:
        return None
    return min(max(size.usual / stature, HEIGHTS[0]), HEIGHTS[1])


def _species_notes(rig: Rig) -> tuple[str, ...]:
    return (*(_size_notes(rig) if _is_guessed(rig) else ()), *bend_doubts(rig))


def _size_notes(rig: Rig) -> tuple[str, ...]:
    name, hip, own, usual = rig.source.name, _hip_in_units(rig), own_height(rig), _usual_height(rig)
    scale, species = own_scale(hip), species_of(rig).name
    made = f"{name} is {own:.3g} m high at the hip"
    if scale != 1:
        unit = f"taken to be in {_UNITS[scale]}" if scale in _UNITS else f"scaled by {scale:g}"
        made = f"{name} is {hip:.4g} units high at the hip, so it was {unit}. That is {own:.3g} m"
    if usual is not None:
        made += f", which is too {'large' if own > usual else 'small'} for its species ({species})"
    if not math.isclose(rig.hip_height, own):
        is_usual = usual is not None and math.isclose(rig.hip_height, usual)
        size = "the usual size" if is_usual else "the size that the take was saved with"
        moves = f"It moves at {size}, {rig.hip_height:.3g} m"
        return (f"{made}. {moves}. Give --height {own:.4g} to keep its own size.",)
    if usual is not None:
        kept = "The take was saved at that size, and keeps it"
        return (f"{made}. {kept}. Give --height {usual:g} to use the usual size.",)
    advice = "Give --height, its hip height in metres, if that is wrong."
    return () if scale == 1 else (f"{made}. {advice}",)
