"""Make a loop of part of a take, with its acting."""

import re
from dataclasses import dataclass, replace

import numpy as np

from purrform.arguments import checked
from purrform.errors import PurrformError
from purrform.export.game_clips.donor_clips import with_donor_poses
from purrform.export.game_clips.entry import LOOP, ClipEntry, loop_entry
from purrform.export.game_clips.goal_clip import GoalClip, goal_clip_of
from purrform.export.game_clips.loops import looped, mismatches
from purrform.export.outputs import checked_span
from purrform.geometry.arrays import Bools, Floats
from purrform.playback.plan import Plan, internals, plan
from purrform.take.document import Take

_SHORTEST = 1.0  # time units
_STILL = 1.0  # time units either side of a moment, with no step, for it to count as at rest
_TRIED = 200  # times for each end
_NOTICED = 0.45  # a mismatch whose mending shows; it costs 1
# Moving the ends by this share of the span, or of this many time units if that is more, costs 1.
_LEEWAY, _STRIDE = 0.2, 4.0


@checked
@dataclass(frozen=True)
class TakeLoop:
    """Part of a take, in seconds, to be made into a loop. Its clip is called `name` + "-loop"."""

    take: Take
    start: float
    end: float
    name: str = "take"

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\w[\w -]{0,59}", self.name):
            raise PurrformError(
                f"A loop cannot be called {self.name!r}, which some engines would not accept. "
                "Use up to 60 letters, digits, spaces, hyphens and underscores."
            )


def take_loop(loop: TakeLoop) -> tuple[ClipEntry, tuple[str, ...]]:
    """The loop, snapped to whole strides, with the take's notes and where it was cut."""
    planned = plan(loop.take)
    start, end = checked_span((loop.start, loop.end), planned.duration)
    if cuts := [cut for cut in planned.cuts if start < cut < end]:
        raise PurrformError(
            f"The span {start:g} to {end:g} s crosses the cut between two paths at "
            f"{cuts[0]:.2f} s. Choose a span on one side of it."
        )
    locomotion, evaluator = internals(planned)
    segment = int(np.searchsorted(planned.cuts, start, "right"))
    began, over = [0.0, *planned.cuts, planned.duration][segment : segment + 2]
    time_scale = planned.rig.time_scale
    goal_clip = replace(
        goal_clip_of(locomotion, segment, evaluator.acting), solids=evaluator.solids
    )
    goal_clip = goal_clip.cut(0.0, (over - began) / time_scale)
    first, last, unlike = _snapped(
        planned, goal_clip, began, (np.array([start, end]) - began) / time_scale
    )
    whole = with_donor_poses(looped(goal_clip.cut(first, last)), planned, began)
    entry = loop_entry(loop.name.removesuffix(LOOP), whole)
    start, end = began + first * time_scale, began + last * time_scale
    notes = [
        *planned.notes,
        f"{entry.name} runs from {start:.2f} to {end:.2f} s of the take, "
        "where its ends match best.",
    ]
    if unlike > _NOTICED:
        notes.append(
            f"The ends of {entry.name} are unlike, so its last moments hurry from one to the "
            "other. Choose a span that starts and ends at the same pace and in the same posture."
        )
    return entry, tuple(notes)


def _snapped(
    planned: Plan, goal_clip: GoalClip, began: float, wanted: Floats
) -> tuple[float, float, float]:
    """Two times near the wanted ones, in the same gait or posture, and how unlike they are."""
    _, evaluator = internals(planned)
    time_scale, length = planned.rig.time_scale, float(np.ptp(wanted))
    changes = [(span.start - began) / time_scale for span in planned.gaits]
    names = np.array([span.name for span in planned.gaits])
    gaits = list(evaluator.timeline.body.species.gaits)

    def doing(times: Floats) -> Floats:
        return names[np.searchsorted(changes, times, "right") - 1]

    strides = goal_clip.strides[np.isin(doing(goal_clip.strides), gaits)]
    rests = np.concatenate(
        [wanted, np.arange(goal_clip.start, goal_clip.end, max(0.5, length / _TRIED))]
    )
    for swings in goal_clip.swings:
        rests = rests[_is_clear(swings, rests)]
    for each in evaluator.performances:  # a donor's action is kept whole, or left out
        rests = rests[
            (rests * time_scale <= each.opens - began) | (rests * time_scale >= each.closes - began)
        ]
    times = np.concatenate([strides, rests[~np.isin(doing(rests), (*gaits, "jump"))]])
    starts, ends = (np.sort(times[np.argsort(np.abs(times - t))[:_TRIED]]) for t in wanted)
    possible = (doing(starts)[:, None] == doing(ends)) & (ends - starts[:, None] > _SHORTEST)
    possible &= (starts[:, None] < wanted[1]) & (ends > wanted[0])
    if not possible.any():
        raise PurrformError(
            "No two moments near the ends of the span are in the same gait or posture, so it "
            "cannot loop. Choose a longer span, or another part of the take."
        )
    # The stands on either side of a run match better than its strides do, but were not asked for.
    opens, closes = doing(wanted + min(_STILL, length / 4) * np.array([1, -1]))
    running = possible & (doing(ends) == opens)
    if opens == closes and opens in gaits and running.any():
        possible = running
    # Looking a moment ahead as well tells a tail on its way out from one on its way back.
    unlike = np.maximum(
        *(mismatches(goal_clip.rows(starts + t), goal_clip.rows(ends + t)) for t in (0, 0.3))
    )
    moved = np.abs(starts - wanted[0])[:, None] + np.abs(ends - wanted[1])
    # A paw that is down at one end and up at the other could not be kept from slipping.
    unlike += _NOTICED * (
        goal_clip.aloft(starts + 0.02)[:, None] != goal_clip.aloft(ends + 0.02)
    ).any(axis=2)
    costs = (unlike / _NOTICED) ** 2 + moved / (_LEEWAY * max(length, _STRIDE))
    row, column = np.unravel_index(np.where(possible, costs, np.inf).argmin(), costs.shape)
    return float(starts[row]), float(ends[column]), float(unlike[row, column])


def _is_clear(swings: Floats, times: Floats) -> Bools:
    """Whether no paw leaves or meets the ground near each time."""
    edges = swings.ravel()
    return np.asarray(edges.searchsorted(times - _STILL) == edges.searchsorted(times + _STILL))
