"""The limit on how deeply the JSON of a model or a map is nested. Copying it takes recursion."""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

from purrform.errors import PurrformError

MAX_DEPTH = 200  # objects and lists within one another
_HOLDERS = (dict, list, tuple)


def parse_json(text: bytes, name: str, limit: int = MAX_DEPTH, **hooks: Any) -> Any:
    """As `json.loads`, within a limit on nesting."""
    try:
        value = json.loads(text, **hooks)
    except RecursionError:
        raise _too_deep(name, limit) from None
    check_depth(value, name, limit)
    return value


def check_depth(value: Any, name: str, limit: int = MAX_DEPTH) -> None:
    if any(islice(levels(value), limit, None)):
        raise _too_deep(name, limit)


def levels(value: Any) -> Iterator[list[Any]]:
    """The objects and lists at each depth, from the top down."""
    level = [value] if isinstance(value, _HOLDERS) else []
    while level:
        yield level
        contents = (holder.values() if isinstance(holder, dict) else holder for holder in level)
        # By identity, so that a list that holds itself twice does not double at each level.
        inner = {id(v): v for values in contents for v in values if isinstance(v, _HOLDERS)}
        level = list(inner.values())


def _too_deep(name: str, limit: int) -> PurrformError:
    return PurrformError(
        f"{name} has JSON nested deeper than the limit of {limit} levels. "
        "Take the deeply nested data out of it."
    )
