"""Guess a model's species from its proportions."""

from collections.abc import Mapping

from purrform.species.catalogue import species_for, species_names
from purrform.species.schema import Proportion, Species


def recognise(proportions: Mapping[Proportion, float]) -> Species:
    """The first built-in species, by rank, with a rule whose ranges all hold."""
    ranked = [(s.recognition, s) for s in map(species_for, species_names()) if s.recognition]
    return next(
        species
        for recognition, species in sorted(ranked, key=lambda pair: pair[0].rank)
        for rule in recognition.rules
        if all(low < proportions[name] < high for name, (low, high) in rule.items())
    )
