"""Tell the user where the animal could not do just what was asked."""

from collections.abc import Sequence

import numpy as np

from purrform.body.model import BodyModel
from purrform.errors import PurrformError
from purrform.geometry.curves import arc_length, resample
from purrform.layers.clips import LONGEST, Place
from purrform.locomotion.chunks import TICK
from purrform.locomotion.jump.placement import HIGHEST, Placed
from purrform.locomotion.trajectory.jump_arc import RISES
from purrform.locomotion.trajectory.speed_profile import SpeedProfile
from purrform.species.schema import TOP_SPEED
from purrform.take.courses import Course
from purrform.take.paths import Path

_STANDS = 5.0  # seconds allowed beyond the limit, so that an hour's curve fits between its stands
_LISTED = 4  # times that one note gives
_NOWHERE = 0.1  # hip heights: a shorter line is reported as going nowhere


class EdgeTooHigh(PurrformError):
    """A path meets an edge that the animal cannot jump, first at `place`."""

    place: Place


def refuse_endless(paths: Sequence[Path], body: BodyModel) -> None:
    """Refuse, before any work, paths that could not be travelled within the limit."""
    seconds = distance = 0.0
    for path in paths:
        times, plan = path.recording.times, path.recording.positions[:, ::2]
        # Ten samples a second leave out a tracker's jitter; few samples are all kept.
        if len(times) > 1000:
            plan = resample(np.linspace(0, times[-1], max(1000, int(10 * times[-1]))), times, plan)
        seconds += min(float(times[-1]) / path.speed, 1e12)
        distance += arc_length(plan)[-1]
    if seconds > LONGEST + _STANDS:
        raise _too_long(f"lasts {seconds / 60:,.0f} minutes", "Use less of it. Or raise --speed")
    if not distance <= LONGEST * TOP_SPEED * body.size / body.time_scale:
        raise _too_long(
            f"is {distance / 1000:,.0f} km long, too far to gallop in time",
            "If its units are not metres, set --scale",
        )


def refuse_overrun(seconds: float) -> None:
    if seconds > LONGEST + _STANDS:
        raise PurrformError(
            f"A clip ends {seconds / 60:,.0f} minutes into the take, and the limit for a take is "
            "one hour. Move it earlier, or trim it."
        )


def _too_long(cause: str, remedy: str) -> PurrformError:
    return PurrformError(f"The path {cause}, and the limit for a take is one hour. {remedy}.")


def review(
    course: Course, placed: Placed, timing: SpeedProfile, body: BodyModel, start: float
) -> list[str]:
    """Notes on one course, which begins `start` seconds into the take; or an error."""

    def when(wand_times: Sequence[float]) -> str:
        seconds = start + np.searchsorted(timing.wand_times, wand_times) * TICK * body.time_scale
        listed = ", ".join(f"{second:.1f} s" for second in seconds[:_LISTED])
        more = len(seconds) - _LISTED
        return listed + (f" and {more} more" if more > 0 else "")

    seconds = start + len(timing.places) * TICK * body.time_scale
    if seconds > LONGEST + _STANDS:
        raise _too_long(
            f"takes {seconds / 60:,.0f} minutes at speeds that the animal can manage",
            "Use less of it. Or set a smaller --scale",
        )
    if placed.too_high:
        error = EdgeTooHigh(
            f"The path meets an edge at {when(placed.too_high)} that is higher than the "
            f"{HIGHEST * body.size:.2f} m this animal can jump. Lower it, add a ramp or go round."
        )
        error.place = course.place_at(placed.too_high[0])
        raise error

    notes = []
    if placed.line.length < _NOWHERE:
        notes.append("The path goes nowhere, so the animal stands. If it should not, set --scale.")
    slowed = timing.delays
    if len(slowed):
        notes.append(
            f"Slowed down at {when(slowed[:, 0].tolist())}, where the path is too fast, turns too "
            "sharply or jumps too often for the animal. "
            f"That adds {slowed[:, 1].sum() * body.time_scale:.1f} s."
        )
    if placed.dropped:
        notes.append(
            f"Left out the jump at {when([request.time for request in placed.dropped])}: "
            "a jump needs a straight stretch of path, clear of other jumps."
        )
    lowered = [
        w.time for w in course.jump_requests if w.rise > RISES[1] and w not in placed.dropped
    ]
    if lowered:
        notes.append(
            f"Lowered the jump at {when(lowered)} to {RISES[1] * body.size:.2f} m, "
            "the most that the animal can manage."
        )
    return notes
