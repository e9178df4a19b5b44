"""The sample curves that come with Purrform."""

from pathlib import Path

from purrform.errors import PurrformError

PREFIX = "sample:"
_FOLDER = Path(__file__).parent.parent / "assets" / "curves"


def sample_names() -> tuple[str, ...]:
    """The samples' names, such as "sample:tour"."""
    return tuple(sorted(PREFIX + file.stem for file in _FOLDER.glob("*.csv")))


def sample_path(name: str) -> Path:
    """The file of a sample, given its name with the prefix."""
    if name.lower() not in sample_names():
        raise PurrformError(f"There is no {name}. Choose from {', '.join(sample_names())}.")
    return _FOLDER / f"{name.lower().removeprefix(PREFIX)}.csv"
