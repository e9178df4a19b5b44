"""Read the options of `purrform animate` that direct a shot: --mark, --look-at and --span."""

import re
from typing import TYPE_CHECKING

from purrform.errors import PurrformError

if TYPE_CHECKING:
    from purrform.export.outputs import Spot
    from purrform.take.paths import Target

_NUMBER = r"\s*([-+]?(?:\d+\.?\d*|\.\d+))\s*"
_SECONDS = r"\s*(\d+\.?\d*|\.\d+)\s*s?\s*"


def parse_mark(text: str) -> tuple["Spot", float]:
    if found := re.fullmatch(rf"{_NUMBER},{_NUMBER}@{_SECONDS}", text):
        return (float(found[1]), float(found[2])), float(found[3])
    if found := re.fullmatch(rf"{_SECONDS}@{_SECONDS}", text):
        return float(found[1]), float(found[2])
    raise PurrformError(
        f"--mark cannot be {text!r}. Give X,Z@SECONDS, such as 0,2.5@4; or the time at which the "
        "place is now reached, and the time wanted, such as 5.2@4."
    )


def parse_span(text: str | None) -> tuple[float, float] | None:
    if text is None:
        return None
    if found := re.fullmatch(rf"{_SECONDS}[-:]{_SECONDS}", text):
        return float(found[1]), float(found[2])
    raise PurrformError(f"--span cannot be {text!r}. Give START-END in seconds, such as 2-5.5.")


def parse_look(text: str) -> tuple["Target", float, float | None]:
    """A look with no span lasts the whole take."""
    what, has_span, when = text.partition("@")
    span = re.fullmatch(rf"{_SECONDS}-{_SECONDS}", when)
    target: Target | None = None
    if point := re.fullmatch(",".join([_NUMBER] * 3), what):
        target = float(point[1]), float(point[2]), float(point[3])
    elif block := re.fullmatch(r"\s*block\s*(\d{1,9})\s*", what, re.IGNORECASE):
        target = int(block[1])
    elif what.strip().isalpha():
        target = what.strip().lower()
    if target is None or (has_span and not span):
        raise PurrformError(
            f"--look-at cannot be {text!r}. Give bird, post, a block such as block0, or X,Y,Z; and "
            "then any span in seconds, as in bird@2-5."
        )
    return (target, float(span[1]), float(span[2])) if span else (target, 0.0, None)
