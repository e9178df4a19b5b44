"""The species and size of a take from before format 5, which stored only what the user chose.

Such a take was played at its model's own size, as one of four species. The rules for those are a
record of that, so they must not follow the guess that is made for a new model. Nor may what they
measure: the model is fitted for them with the leg roles of that time, its skin uncleaned, and its
wings and jaw open.
"""

from dataclasses import replace
from math import inf, isclose

import numpy as np

from purrform.body.size import sized
from purrform.body.species import measures_of
from purrform.formats.gltf.document import Document
from purrform.rig.loader import fit_rig
from purrform.rig.model import Guess, Rig, Source
from purrform.rig.normalise import HEIGHTS
from purrform.rig.retarget.fit import retarget
from purrform.solver.legs import FRONT
from purrform.species.schema import Proportion
from purrform.take.purr.early_leg_roles import early_roles

# The first species with a rule whose open ranges all hold. Lengths are hip heights.
_RULES: tuple[tuple[str, dict[Proportion, tuple[float, float]]], ...] = (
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
    assert rig.source.model is not None
    early = early_fit(rig.source.model, rig.source)
    guess = Guess(
        _species(early) if source.preset is None else None,
        early.scale if source.height is None else None,
    )
    source = replace(rig.source, guess=guess)
    if isclose(early.scale, rig.scale):
        return sized(replace(rig, source=source))
    # Another joint is now taken for its hip. The model stays as large as it was.
    if source.height is not None:
        height = source.height * early.scale / rig.scale
        source = replace(source, height=min(max(height, HEIGHTS[0]), HEIGHTS[1]))
    return sized(fit_rig(source))


def early_fit(model: Document, source: Source) -> Rig:
    """The rig that the rules measure. The model carries its anatomy map."""
    with model.distrusted(), np.errstate(all="ignore"):
        return retarget(model, source, leg_roles=early_roles, closes_up=False)


def _species(rig: Rig) -> str:
    measures = measures_of(rig)
    for pair, leg in enumerate(rig.anatomy.legs[:2]):
        if rig.is_strut(leg):  # its girdle was then further out, and its sole only its lower end
            size = rig.skeleton.rest[leg.lower, 1]
            measures["span"] += 0.25 * size / rig.hip_height
            if pair == FRONT:
                width, _, foot = np.ptp(leg.sole[leg.sole[:, 1] < 0.16 * size], axis=0)
                measures["foot"], measures["roundness"] = foot / rig.hip_height, width / foot
    return next(
        species
        for species, rule in _RULES
        if all(low < measures[name] < high for name, (low, high) in rule.items())
    )
