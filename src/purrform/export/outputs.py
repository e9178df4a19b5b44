"""What can be checked about an output before there is anything to write."""

from pathlib import Path

from purrform.errors import LARGEST_SIDE, PurrformError
from purrform.files.atomic import check_writable

Spot = tuple[float, float] | float  # a point's x and z, or the time at which a place is reached

# Whether a take starts in mid-stride, and whether it ends so.
MOVING = {
    "start": (True, False),
    "end": (False, True),
    "both": (True, True),
    "none": (False, False),
}
SUFFIXES = (".glb", ".bvh", ".fbx", ".mp4", ".webm", ".gif", ".png", ".json")
FRAME_RATES = (1.0, 1000.0)  # an hour in, float32 times cannot tell faster keys apart for sure


def check_output(
    path: Path,
    *,
    fps: float | None,
    size: tuple[int, int] | None,
    suffixes: tuple[str, ...] = SUFFIXES,
) -> None:
    if path.suffix.lower() not in suffixes:
        raise PurrformError(
            f"Cannot tell what to write from the name {path}. End it with one of "
            f"{', '.join(suffixes)}."
        )
    if fps is not None and not FRAME_RATES[0] <= fps <= FRAME_RATES[1]:
        raise PurrformError(
            f"A frame rate of {fps:g} is not possible. "
            f"Give {FRAME_RATES[0]:g} to {FRAME_RATES[1]:g} frames a second."
        )
    if size is not None and not all(0 < side <= LARGEST_SIDE for side in size):
        raise PurrformError(
            f"A size of {'x'.join(map(str, size))} is not possible. Give a width and a height "
            f"in whole pixels, up to the limit of {LARGEST_SIDE:,} a side."
        )
    check_writable(path)


def footfalls_beside(path: Path) -> Path:
    """Where an output's footfalls go. A plain .json of that name could be a map, or a game's."""
    check_writable(beside := path.with_suffix(".footfalls.json"))
    return beside


def unused(option: object, reason: str) -> tuple[str, ...]:
    """A note if an option was given that does not apply."""
    return () if option is None else (f"{reason}, so the one given was not used.",)


def no_picture_size(size: tuple[int, int] | None, path: Path) -> tuple[str, ...]:
    kind = path.suffix[1:].upper()
    return unused(size, f"{'An' if kind == 'FBX' else 'A'} {kind} has no picture size")


def checked_span(span: tuple[float, float] | None, duration: float) -> tuple[float, float]:
    start, end = (0.0, duration) if span is None else span
    if not 0 <= start < end <= duration + 1e-6:
        raise PurrformError(
            f"The span {start:g} to {end:g} s is not part of the take. "
            f"Give a start and a later end between 0 and {duration:.6f} s."
        )
    return float(start), float(min(end, duration))
