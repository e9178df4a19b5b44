"""Direct a take as a shot: the marks that it must hit, and how long it must last."""

import math
from collections.abc import Iterable
from dataclasses import replace

from purrform.body.model import measure
from purrform.export.outputs import Spot
from purrform.layers.clips import Place
from purrform.playback.plan import plan
from purrform.take.document import Take

_BESIDE = 2.0  # hip heights from the route, beyond which a mark's point is reported
_SPARE = 0.02  # seconds by which a take is made too long, since a mark may be met a little early
_UNSEEN = 0.1  # seconds by which it may overrun without a note
_SETTLING = 3.0  # time units from the last stop until the paws are still
_TRIES = 3  # the time that the animal takes to settle changes a little with its speed


def with_marks(take: Take, marks: Iterable[tuple[Spot, float]]) -> tuple[Take, tuple[str, ...]]:
    """The take with its marks, and a note on each point that the route does not pass."""
    marked, notes = take, []
    for spot, time in marks:
        place = take.place_near(*spot) if isinstance(spot, tuple) else take.place_at(spot)
        marked = marked.with_mark(place, time)
        if isinstance(spot, tuple):
            x, _, z = plan(take).track([take.time_of(place)])[0][0]
            if (gap := math.dist(spot, (x, z))) > _BESIDE * take.rig.hip_height:
                notes.append(
                    f"The route passes {gap:,.1f} m from x {spot[0]:g}, z {spot[1]:g}, so the mark "
                    f"at {time:g} s is at x {x:z.1f}, z {z:z.1f}. A mark changes only the speed. "
                    "In a curve of x and y, z is minus y."
                )
    return marked, tuple(notes)


def lasting(take: Take, seconds: float, *, is_cut: bool) -> tuple[Take, tuple[str, ...]]:
    """The take, timed to be over at `seconds` by a mark at the end of its route, and notes.

    If it `is_cut` there, the animal may then be standing idle. If another mark holds the end of
    the route, the animal waits there.
    """
    if not take.paths:
        return take, ()
    end = Place(len(take.paths) - 1, float(take.paths[-1].recording.times[-1]))
    others = tuple(mark for mark in take.marks if mark.at != end)

    def overrun(take: Take) -> float:
        return _over_at(take, is_cut) - seconds - _SPARE

    for _ in range(_TRIES):
        if abs(late := overrun(take)) < _SPARE:
            return take, ()
        take = replace(take, marks=others).with_mark(end, max(take.time_of(end) - late, 0.0))
    take = take.edit_mark(len(others), time=take.time_of(end))  # so that it is not called missed
    if (late := overrun(take)) > _UNSEEN:
        return take, (
            f"The animal needs {seconds + late:.1f} s to finish, not {seconds:g}"
            f"{', so the end is cut off' * is_cut}. Shorten the curve, or move its marks earlier.",
        )
    if plan(take).duration > seconds:
        return take, ()
    take, pause = take.with_pause(end, seconds), len(take.actions)
    needed = seconds - (plan(take).duration - seconds - _SPARE)
    return take.edit_action(pause, duration=max(needed, _SPARE)), ()


def _over_at(take: Take, is_cut: bool) -> float:
    """When nothing more happens, if the rest is to be cut; or else the take's duration."""
    planned = plan(take)
    last = planned.gaits[-1]
    if not is_cut or last.name != "stand" or take.layers or take.looks:
        return planned.duration
    return min(last.start + _SETTLING * measure(take.rig).time_scale, planned.duration)
