"""The species and size of a take from before format 5, which stored only what the user chose.

Such a take was played at its model's own size, as one of four species. The rules for those are a
record of that, so they must not follow the guess that is made for a new model.
"""

from dataclasses import replace
from math import inf

from purrform.body.proportions import proportions_of
from purrform.body.size import sized
from purrform.rig.loader import fit_rig
from purrform.rig.model import Guess, Rig, Source

# The first species with a rule whose open ranges all hold. Lengths are hip heights.
_RULES: tuple[tuple[str, dict[str, tuple[float, float]]], ...] = (
    ("short-legged", {"span": (1.55, inf)}),
    ("short-legged", {"belly": (-inf, 0.36)}),
    ("horse", {"foot": (-inf, 0.2), "roundness": (0.85, inf), "tail": (-inf, 0.9)}),
    ("horse", {"foot": (-inf, 0.12), "tail": (-inf, 0.9)}),
    ("horse", {"foot": (-inf, 0.2), "neck": (0.62, inf)}),
    ("horse", {"neck": (0.9, inf)}),
    ("horse", {"wrist": (0.26, inf), "neck": (0.35, inf)}),
    ("cat", {"blunt": (0.48, inf), "tail": (0.7, inf), "neck": (-inf, 0.55)}),
    ("dog", {}),
)


def as_first_played(source: Source) -> Rig:
    rig = fit_rig(source)
    guess = Guess(
        _species(rig) if source.preset is None else None,
        rig.scale if source.height is None else None,
    )
    return sized(replace(rig, source=replace(rig.source, guess=guess)))


def _species(rig: Rig) -> str:
    shape = proportions_of(rig)
    measures = {
        "span": shape.span,
        "belly": shape.belly / max(shape.back, 1e-9),
        "neck": shape.neck,
        "tail": shape.tail,
        "foot": shape.foot,
        "roundness": shape.foot_width / max(shape.foot, 1e-9),
        "wrist": shape.wrist,
        "blunt": shape.blunt,
    }
    return next(
        species
        for species, rule in _RULES
        if all(low < measures[name] < high for name, (low, high) in rule.items())
    )
