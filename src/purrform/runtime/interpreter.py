"""Run kernels as plain Python while another process is compiling them.

Every command imports this, even to show its help, so NumPy is imported only when it is needed.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

# Python raises these where machine code goes on with an infinity, so the machine code must decide.
UNDECIDED = ArithmeticError, ValueError
_MOST_VALUES = 1_000_000  # in one call's arrays; for more, it is quicker to compile
_askers: list[Callable[[], bool]] = []


@contextmanager
def interpreting(is_compiling: Callable[[], bool]) -> Iterator[None]:
    """Within this, a kernel that is not on disk runs as plain Python while `is_compiling`."""
    _askers.append(is_compiling)
    try:
        yield
    finally:
        _askers.remove(is_compiling)


def is_interpreting() -> bool:
    """Whether kernels may be slow, so that work which can wait had better do so."""
    return bool(_askers)


def should_interpret(given: Sequence[Any], is_cached: Callable[[], bool]) -> bool:
    if not _askers or sum(each.size for each in _arrays(given)) > _MOST_VALUES:
        return False
    return not is_cached() and any(is_compiling() for is_compiling in _askers[-1:])


def interpret(function: Callable[..., Any], given: Sequence[Any]) -> Any:
    """If the result is `UNDECIDED`, the arrays are left as they were."""
    import numpy as np

    kept = [(each, each.copy()) for each in _arrays(given) if each.flags.writeable]
    try:
        with np.errstate(all="ignore"):
            return function(*given)
    except UNDECIDED:
        for array, before in kept:
            array[...] = before
        raise


def _arrays(given: Sequence[Any]) -> list[Any]:
    """Those that a call fills or runs over. A named tuple holds what it looks up, or scratch."""
    import numpy as np

    values = [value for each in given for value in (each if type(each) is tuple else [each])]
    return [value for value in values if isinstance(value, np.ndarray)]
