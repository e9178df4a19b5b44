"""Write a file whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from purrform.errors import PurrformError


def check_writable(path: Path) -> None:
    """Fail now, rather than after the work, if `path` cannot be written."""
    with _draft(path):
        pass


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary file with the same suffix, which becomes `path` if the block succeeds."""
    with _draft(path) as (draft, target):
        yield draft
        draft.replace(target)


@contextmanager
def _draft(path: Path) -> Iterator[tuple[Path, Path]]:
    target = Path(os.path.realpath(path))  # write through a symbolic link, not over it
    draft = target.with_name(f".purrform-{secrets.token_hex(6)}{path.suffix.lower()}")
    try:
        if not target.parent.is_dir():
            raise PurrformError(
                f"Cannot write {path}: there is no folder {path.parent}. Create it first."
            )
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            kind = "read-only" if target.is_file() else "not an ordinary file"
            raise PurrformError(f"Cannot write {path}: it is {kind}. Choose another name.")
        try:
            draft.touch(exist_ok=False)
            yield draft, target
        finally:
            if draft.exists():
                draft.unlink()
    except OSError as error:
        raise PurrformError(
            f"Cannot write {path}: {error.strerror or error}. Choose another place."
        ) from error
