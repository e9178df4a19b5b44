"""Keep a result with the object that it was worked out from, so that both are freed together."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


def cached_on_owner(function: Function) -> Function:
    """Cache a pure function in its first argument, which must not change, by the others."""
    name = f"_cached {function.__module__}.{function.__qualname__}"

    @wraps(function)
    def cached(owner: object, *rest: Hashable) -> Any:
        results = vars(owner).setdefault(name, {})
        # If two threads work it out at once, both get the first result.
        if rest not in results:
            results.setdefault(rest, function(owner, *rest))
        return results[rest]

    return cast(Function, cached)
