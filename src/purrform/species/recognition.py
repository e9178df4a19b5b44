"""Guess a model's species from its names and its proportions."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping

from purrform.species.catalogue import species_for, species_names
from purrform.species.schema import Proportion, Species

_SHAPE = 1.5  # the weight of the proportions, beside those of the names
_SHORTEST_START, _SHORTEST_ENDING = 3, 4  # letters of a compound's two parts, as in "polarbear"
_LONGEST_NAME = 200  # letters that are read

Names = Iterable[tuple[float, Iterable[object]]]  # each kind of name, with its weight


def recognise(
    proportions: Mapping[Proportion, float], names: Names = (), shaped: str | None = None
) -> Species:
    """The built-in species with the most evidence. Each kind of name counts once.

    `shaped` is the species that its shape suggests, where the proportions are no guide.
    """
    found = {name: own for name in species_names() if (own := species_for(name).recognition)}
    words = {word.replace(" ", ""): name for name, own in found.items() for word in own.words}
    shaped = shaped or next(
        name
        for name, recognition in sorted(found.items(), key=lambda pair: pair[1].rank)
        for rule in recognition.rules
        if all(low < proportions[key] < high for key, (low, high) in rule.items())
    )
    votes: dict[str, float] = {shaped: _SHAPE}
    for weight, texts in names:
        named = Counter(
            filter(None, (_named_in(text, words) for text in texts if isinstance(text, str)))
        )
        for name, count in named.items():
            meant = shaped if name == found[shaped].refines else name
            votes[meant] = votes.get(meant, 0.0) + weight * count / named.total()
    return species_for(max(votes, key=votes.__getitem__))


def _named_in(text: str, known: Mapping[str, str]) -> str | None:
    """The species that a name mentions last, since a "deer mouse" is a mouse."""
    plain = unicodedata.normalize("NFKD", text[:_LONGEST_NAME]).encode("ascii", "ignore").decode()
    words = [word.lower() for word in re.findall("[A-Z]+(?![a-z])|[A-Z]?[a-z]+", plain)]
    for before, word in reversed(list(zip(["", *words], words, strict=False))):
        endings = (
            word[start:] for start in range(_SHORTEST_START, len(word) - _SHORTEST_ENDING + 1)
        )
        for form in (before + word, word, *endings):
            if name := known.get(form) or known.get(form.removesuffix("s")):
                return name
    return None
