"""The words in the names of bones and animations."""

import re
from collections import Counter
from collections.abc import Sequence

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W\dA-Za-z_]+")


def words_in(name: str) -> list[str]:
    """Its words and numbers in lower case, whether capitals or punctuation part them."""
    return [word.lower() for word in _WORD.findall(name)]


def telling_words(names: Sequence[str]) -> list[set[str]]:
    """Each name's words in lower case, less those that most have, which name the model itself."""
    words = [{word for word in words_in(name) if not word.isdecimal()} for name in names]
    counts = Counter(word for own in words for word in own)
    common = {word for word, count in counts.items() if 2 * count > len(names)}
    return [{form for w in own - common for form in (w, w.removesuffix("s"))} for own in words]
