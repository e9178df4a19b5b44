"""Add a drawn or walked path to the take. It snaps to the bird."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.curves import arc_length, lengths, resample
from purrform.geometry.filters import ease
from purrform.layers.clips import Place
from purrform.locomotion.style import STYLES, Style
from purrform.rig.model import Rig
from purrform.rig.skeleton import LEG_NAMES, Leg
from purrform.studio.messages.requests import PathStroke
from purrform.studio.planned_take import Edited, PlannedTake
from purrform.take.document import Take
from purrform.take.paths import LINK_START, Jump
from purrform.wand.recording import Recording

JUMP = 1.1  # hip heights that a new jump rises
_JUMP_ROOM = 0.5  # seconds of a live path that are kept on either side of the top of a jump
_MISSED = 2.5  # hip heights: an animal that stays further from a path's start has not got to it
_STOPPED = "The path stops at an edge or a wall, with no way round nearby. Add a ramp, or go round."
_CUT_OFF = "This path starts after a cut, since the animal has no way to get to it."

_EASY_REACH = 0.7  # from a shoulder to the bird's middle, in lengths of that leg
# Hip heights: the most that a path's end is moved, the line that shares the move, and the line
# that shows which way it ends.
_PULL, _EASED, _AIM = 1.2, 5.0, 1.2


def with_path(
    planned: PlannedTake, wand: Recording, jumps: Sequence[float], spec: PathStroke
) -> Edited:
    """Add a path. One that the animal cannot get to the start of begins after a cut."""
    take = _joined(planned, wand, jumps, spec)
    if _is_cut_off(take):
        apart = with_path(planned, wand, jumps, spec.model_copy(update={"join": "separate"}))
        return replace(apart, note=apart.note or _CUT_OFF)
    return Edited(take, note=_STOPPED if _is_stopped(take) else None)


def style_after(take: Take, spec: PathStroke) -> Style:
    return take.paths[-1].style if take.paths and spec.join != "separate" else STYLES["plain"]


def leg_length(rig: Rig, leg: Leg) -> float:
    return float(arc_length(rig.skeleton.rest[[leg.upper, leg.lower, leg.foot, leg.toes]])[-1])


def swatting_place(rig: Rig, perch: Floats, facing: Floats, paw: str) -> Floats:
    """Where an animal that faces some way has the bird before a front paw, and not at its nose."""
    leg = rig.anatomy.legs[LEG_NAMES.index(paw)]
    left, _, forward = rig.skeleton.rest[leg.upper]
    gap = forward + _EASY_REACH * leg_length(rig, leg)
    spot: Floats = perch - gap * facing - 2.5 * left * np.array([facing[2], 0.0, -facing[0]])
    return spot * (1, 0, 1)


def drawn_to_the_bird(take: Take, line: Recording) -> Recording:
    """Snap a level line's end to the nearer place to swat the bird from, if one is close."""
    size, along = take.rig.hip_height, arc_length(line.positions)
    end, left = line.positions[-1], along[-1] - along
    way = end - resample(along[-1:] - _AIM * size, along, line.positions)[0]
    if take.stage.post is None or lengths(way) < _AIM * size / 2:
        return line
    perch, facing = take.stage.post.perch(take.stage), way / lengths(way)
    pulls = [swatting_place(take.rig, perch, facing, paw) - end for paw in ("LF", "RF")]
    pull, eased = min(pulls, key=lambda each: float(lengths(each))), min(_EASED * size, along[-1])
    if lengths(pull) > min(_PULL * size, eased / 3):
        return line
    return Recording(line.times, line.positions + np.outer(ease(left, eased, 0.0), pull))


def _joined(
    planned: PlannedTake, wand: Recording, jumps: Sequence[float], spec: PathStroke
) -> Take:
    take = planned.take
    has_heights = spec.gestures or take.stage.ground is not None  # they say which storey is meant
    recording = Recording(wand.times, wand.positions * (1, has_heights, 1))
    if spec.live:
        recording, jumps = _without_waits(recording, jumps)
    else:
        recording = drawn_to_the_bird(take, recording)
    end = float(recording.times[-1])
    height = JUMP * take.rig.hip_height
    placed = [
        Jump(min(at, end), height, 0.0 if _is_before_moving(recording, at) else None)
        for at in jumps
    ]
    style = style_after(take, spec)
    return take.with_path(
        recording, jumps=placed, find_jumps=spec.gestures, join=spec.join, style=style
    )


def _without_waits(line: Recording, jumps: Sequence[float]) -> tuple[Recording, list[float]]:
    """A live path and its jumps, without the waits before it sets off and after it stops."""
    times, positions = line.times, line.positions
    moves = np.flatnonzero((positions[1:] != positions[:-1]).any(axis=1))
    busy = [*times[moves[:1]], *times[moves[-1:] + 1]]
    busy += [at + side * _JUMP_ROOM for at in jumps for side in (-1, 1)]
    first, last = times.searchsorted([min(busy, default=0.0), max(busy, default=0.0)]).tolist()
    first = min(first, len(times) - 2)
    kept = slice(first, max(last, first + 1) + 1)
    start = float(times[first])
    return Recording(times[kept] - start, positions[kept]), [max(at - start, 0.0) for at in jumps]


def _is_before_moving(line: Recording, time: float) -> bool:
    before = line.positions[: line.times.searchsorted(time + _JUMP_ROOM / 2)]
    return len(before) > 1 and not (before != before[0]).any()


def _is_stopped(take: Take) -> bool:
    """Whether an obstacle stops the animal on the last path."""
    if take.stage.terrain.is_flat:
        return False
    timed = take._timeline().courses[-1]
    since = timed.wand_of(Place(len(take.paths) - 1))
    return any(time >= since for time in timed.routing.dead_ends)


def _is_cut_off(take: Take) -> bool:
    """Whether an obstacle keeps the animal from the start of the last path, which is linked."""
    if take.stage.terrain.is_flat or len(take.paths) < 2 or take.paths[-1].join == "separate":
        return False
    timed = take._timeline().courses[-1]
    routing, stroke = timed.routing, timed.course.strokes[len(take.paths) - 1]
    line, link = routing.pacing.line, routing.warp.to_line(stroke.of(LINK_START))
    onward = line.points[min(line.times.searchsorted(link), len(line.times) - 1) :]
    is_hindered = bool(routing.dead_ends or routing.detours)
    return is_hindered and bool(lengths(onward - stroke.points[0]).min() > _MISSED)
