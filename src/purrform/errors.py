"""The one error that callers are expected to catch, checks that raise it, and its wording."""

import difflib
import itertools
import math
import unicodedata
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from numbers import Real

LARGEST_SIDE = 8192  # pixels: the limit for every picture, in or out


class PurrformError(Exception):
    """Bad input or a missing facility. The message names the place, the cause and the remedy."""


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put a place, such as a file's name, before any error met inside the block."""
    try:
        yield
    except PurrformError as error:
        raise PurrformError(f"{place}: {error}") from error.__cause__


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[object], most: int) -> str:
    """Such as "a, b and 3 more"."""
    more = f" and {len(items) - most:,} more" * (len(items) > most)
    return ", ".join(map(str, items[:most])) + more


def unused_name(name: str, used: Container[object], separator: str = "_") -> str:
    """`name`, or else the first of `name_2`, `name_3` and so on that is not `used`."""
    names = (name if number == 1 else f"{name}{separator}{number}" for number in itertools.count(1))
    return next(each for each in names if each not in used)


def cannot_read(what: object, error: OSError) -> PurrformError:
    cause = error.strerror or error
    return PurrformError(f"Cannot read {what}: {cause}. Check the name and the folder.")


def require_positive(what: str, value: float) -> None:
    if not (isinstance(value, Real) and math.isfinite(value) and value > 0):
        raise PurrformError(f"{what} must be a number above 0, not {value!r}.")


def require_within(what: str, value: float, low: float, high: float) -> None:
    if not (isinstance(value, Real) and low <= value <= high):
        raise PurrformError(f"{what} must be a number from {low:g} to {high:g}, not {value!r}.")


def spelled(kind: str, name: str, valid: Iterable[str]) -> str:
    """The valid name that a user typed, in any case or punctuation that leaves no doubt."""

    def loose(text: str) -> str:
        return "".join(c for c in unicodedata.normalize("NFKC", text).casefold() if c not in "-_ ")

    names = list(valid)
    alike = [each for each in names if loose(each) == loose(str(name))]
    if len(alike) == 1:
        return alike[0]
    require_known(kind, name, names)
    return name


def require_known(kind: str, name: object, valid: Iterable[str]) -> None:
    names = list(valid)
    if name not in names:
        close = difflib.get_close_matches(str(name)[:100], names, n=1)
        guess = f" Did you mean {close[0]}?" if close else ""
        choices = f"Choose from {', '.join(names)}." if names else "There are none yet."
        raise PurrformError(f"There is no {kind} {name!r}.{guess} {choices}")


def require_type(what: str, value: object, kind: type, remedy: str = "") -> None:
    if not isinstance(value, kind):
        found = type(value).__name__
        raise PurrformError(f"{what} must be a {kind.__name__}, not a {found}. {remedy}".strip())
