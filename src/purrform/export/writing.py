"""Write a plan in the format that a file's suffix names."""

from numbers import Integral
from os import PathLike
from pathlib import Path

from purrform.atomic import check_writable, replacing
from purrform.errors import PurrformError
from purrform.export.glb import write_glb
from purrform.export.keys import DEFAULT_FPS, Progress, pose_keys
from purrform.take.plan import Plan

SUFFIXES = (".glb", ".bvh", ".mp4", ".webm", ".gif", ".png")
FRAME_RATES = (1.0, 1000.0)  # an hour in, float32 times cannot tell faster keys apart for sure
MAX_SIDE = 8192  # pixels


def export(
    plan: Plan,
    path: str | PathLike[str],
    *,
    fps: float | None = None,
    size: tuple[int, int] | None = None,
    span: tuple[float, float] | None = None,
    progress: Progress | None = None,
) -> tuple[str, ...]:
    """Write a .glb, .bvh, .mp4, .webm, .gif or .png, whole or not at all. Returns notes.

    `size` is a picture's width and height in pixels. `span` is the start and end of the part to
    write, in seconds; its start becomes time 0. `progress` is called with the work done and
    the work in all.
    """
    path = Path(path)
    check_output(path, fps=fps, size=size)
    span = _checked_span(span, plan.duration)
    suffix = path.suffix.lower()
    with replacing(path) as draft:
        # Writers are imported on demand, so that only pictures need OpenGL.
        if suffix == ".png":
            from purrform.export.strip import write_strip

            notes = write_strip(plan, draft, size=size, span=span, progress=progress)
            return (*notes, *_unused(fps, "A PNG has no frame rate"))
        if suffix == ".glb":
            write_glb(plan.rig, pose_keys(plan, fps or DEFAULT_FPS, span, progress), draft)
        elif suffix == ".bvh":
            from purrform.export.bvh import write_bvh

            # Spelling the numbers out takes far longer than posing, so progress follows that.
            write_bvh(plan.rig, pose_keys(plan, fps or DEFAULT_FPS, span), draft, progress)
        else:
            from purrform.export.video import write_video

            return tuple(write_video(plan, draft, fps=fps, size=size, span=span, progress=progress))
    return _unused(size, f"A {suffix[1:].upper()} has no picture size")


def check_output(path: Path, *, fps: float | None, size: tuple[int, int] | None) -> None:
    """Everything about an export that can be checked without a plan."""
    if path.suffix.lower() not in SUFFIXES:
        raise PurrformError(
            f"Cannot tell what to write from the name {path}. End it with one of "
            f"{', '.join(SUFFIXES)}."
        )
    if fps is not None and not FRAME_RATES[0] <= fps <= FRAME_RATES[1]:
        raise PurrformError(
            f"A frame rate of {fps:g} is not possible. "
            f"Give {FRAME_RATES[0]:g} to {FRAME_RATES[1]:g} frames a second."
        )
    if size is not None and not (
        len(size) == 2 and all(isinstance(n, Integral) and 0 < n <= MAX_SIDE for n in size)
    ):
        raise PurrformError(
            f"A size of {'x'.join(map(str, size))} is not possible. Give a width and a height "
            f"in whole pixels, up to the limit of {MAX_SIDE:,} a side."
        )
    check_writable(path)


def _checked_span(span: tuple[float, float] | None, duration: float) -> tuple[float, float]:
    start, end = (0.0, duration) if span is None else span
    if not 0 <= start < end <= duration + 1e-6:
        raise PurrformError(
            f"The span {start:g} to {end:g} s is not part of the take. "
            f"Give a start and a later end between 0 and {duration:.6f} s."
        )
    return float(start), float(min(end, duration))


def _unused(option: object, reason: str) -> tuple[str, ...]:
    return () if option is None else (f"{reason}, so the one given was not used.",)
