"""The synthetic day that comes with Purrform."""

from pathlib import Path

from purrform.errors import PurrformError

PREFIX = "sample:"
WALKERS = ("cowgirl", "vampire", "cat")  # each is played by the character of its name
SAMPLES = tuple(PREFIX + name for name in ("day", *WALKERS))
_FOLDER = Path(__file__).parent.parent.parent / "assets" / "steps"


def sample_files(name: str) -> list[Path]:
    """sample:day is all three walkers. Each is also a sample by itself."""
    if name.lower() not in SAMPLES:
        raise PurrformError(f"There are no steps {name}. Choose from {', '.join(SAMPLES)}.")
    key = name.lower().removeprefix(PREFIX)
    return [_FOLDER / f"{walker}.csv" for walker in WALKERS if key in ("day", walker)]
