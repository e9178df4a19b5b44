"""Sizes of pictures as users type them, and of files as they read them."""

import re
from pathlib import Path

from purrform.errors import PurrformError


def parse_size(text: str | None) -> tuple[int, int] | None:
    """The width and height in pixels that --size gives, if it was given."""
    if text is None:
        return None
    if not (found := re.fullmatch(r"\s*(\d{1,9})\s*[xX\u00d7]\s*(\d{1,9})\s*", text)):
        raise PurrformError(f"--size cannot be {text!r}. Give WIDTHxHEIGHT, such as 1280x720.")
    return int(found[1]), int(found[2])


def file_size(path: Path) -> str:
    size = path.stat().st_size
    return f"{size / 1e6:,.1f} MB" if size >= 1e6 else f"{size / 1e3:.0f} kB"
