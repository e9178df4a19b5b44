"""The guard that keeps a command from writing over any file that it has read.

Readers call `note_input`, and every write calls `refuse_input`. Neither does anything outside a
`guarded` block.
"""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

from purrform.errors import PurrformError


class Input(NamedTuple):
    path: Path
    role: str  # what it holds, such as "the palette"


# By device and inode, so that links and other spellings of a name are the same file.
Inputs = Mapping[tuple[int, int], Input]

_SCOPES: ContextVar[tuple[dict[tuple[int, int], Input], ...]] = ContextVar("inputs", default=())


@contextmanager
def guarded() -> Iterator[Inputs]:
    """Protect the files that are read inside the block.

    Yields them as they gather, so that a value can remember what it was made from. Enclosing
    blocks learn of them too. As a decorator, it covers a whole function.
    """
    inputs: dict[tuple[int, int], Input] = {}
    token = _SCOPES.set((*_SCOPES.get(), inputs))
    try:
        yield inputs
    finally:
        _SCOPES.reset(token)


def note_input(path: Path, role: str) -> None:
    """Record that a file was read. `role` says what it holds, for the error message."""
    if identity := _identity(path):
        for inputs in _SCOPES.get():
            inputs.setdefault(identity, Input(path.absolute(), role))


def note_inputs(earlier: Inputs) -> None:
    """Protect the files that a value was made from before the block began."""
    for path, role in earlier.values():
        note_input(path, role)


def refuse_input(output: Path) -> None:
    if identity := _identity(output):
        for inputs in _SCOPES.get():
            if identity in inputs:
                raise PurrformError(
                    f"{output} is also an input: it holds {inputs[identity].role}. "
                    "Give the output another name."
                )


def same_file(first: Path, second: Path) -> bool:
    return (identity := _identity(first)) is not None and identity == _identity(second)


def _identity(path: Path) -> tuple[int, int] | None:
    with suppress(OSError, ValueError):
        status = path.stat()
        # Some network drives number every file 0.
        return status.st_dev, status.st_ino or hash(os.path.normcase(os.path.realpath(path)))
    return None
