"""Which species an animal is: the one that was asked for, or a guess from its names and build."""

import numpy as np

from purrform.body.clip_fitting import with_clip_gaits
from purrform.body.proportions import proportions_of
from purrform.rig.autorig.rigged_document import fitted_species
from purrform.rig.model import Rig
from purrform.rig.model_names import model_names
from purrform.runtime.cache import cached_on_owner
from purrform.solver.legs import HIND, LEFT_LEGS
from purrform.species.catalogue import species_for
from purrform.species.recognition import recognise
from purrform.species.schema import Proportion, Species


def species_of(rig: Rig) -> Species:
    """The species that a rig was loaded as, or else the one that is guessed.

    Any gaits in the clips that the rig uses are among its own.
    """
    return _plain_species(rig) if rig.donor is None else _with_clips(rig)


@cached_on_owner
def _with_clips(rig: Rig) -> Species:
    return with_clip_gaits(_plain_species(rig), rig, rig.donor or rig)


def _plain_species(rig: Rig) -> Species:
    preset = rig.source.preset or rig.source.guess.preset
    return likeness_of(rig) if preset is None else species_for(preset)


@cached_on_owner  # every edit checks its forced gaits against the species
def likeness_of(rig: Rig) -> Species:
    """The species that a model's names and proportions suggest."""
    if rig.source.model is None:  # a built-in animal has its species' name
        return species_for(rig.source.name)
    # The joints of a mesh that was rigged here were placed as one species has them.
    if fitted := fitted_species(rig.source.model):
        return species_for(fitted)
    # The proportions of a toy or a robot say nothing of its kind.
    is_made = rig.is_toy or (rig.is_hinged and not rig.anatomy.has_head)
    names = model_names(rig.source.name, rig.source.model)
    return recognise(measures_of(rig), names, "dog" if is_made else None)


def measures_of(rig: Rig) -> dict[Proportion, float]:
    """The numbers that a species is recognised by."""
    proportions, anatomy = proportions_of(rig), rig.anatomy
    rest, hind = rig.skeleton.rest / rig.hip_height, anatomy.legs[LEFT_LEGS][HIND]
    return {
        "span": proportions.span,
        "belly": proportions.belly / max(proportions.back, 1e-9),
        "neck": proportions.neck,
        "tail": proportions.tail,
        "foot": proportions.foot,
        "roundness": proportions.foot_width / max(proportions.foot, 1e-9),
        "wrist": proportions.wrist,
        "blunt": proportions.blunt,
        "back": proportions.back,
        "head": rest[anatomy.head, 1],
        "chin": rest[anatomy.head, 1] + proportions.face[:, 0].min(),
        "hind_foot": float(np.ptp(hind.sole[:, 2])) / rig.hip_height,
        "hock": rest[hind.foot, 1],
        "stance": abs(rest[hind.toes, 0]),
    }
