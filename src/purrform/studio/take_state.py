"""Describe a planned take to the pages, as a `State` message."""

import math
from collections import defaultdict
from dataclasses import asdict
from typing import Any

import numpy as np

from purrform.actions.model_actions import model_actions
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import resample
from purrform.layers.clips import Clip, Place
from purrform.layers.tools import is_dormant
from purrform.locomotion.trajectory.requests import ON_THE_MOVE
from purrform.playback.looks import point_of
from purrform.runtime.cache import cached_on_owner
from purrform.studio.grounds.state import describe_ground
from purrform.studio.messages.base import remedies_for
from purrform.studio.messages.state import State
from purrform.studio.planned_take import PlannedTake
from purrform.take import edits
from purrform.take.paths import Look, Path, jumps_of
from purrform.wand.recording import Recording

_STEP = 0.04  # seconds between the points of a route, unless there would be too many
_MOST_POINTS = 30_000
_SKETCH_RATE, _SKETCH_POINTS = 20, (16, 400)

Fields = dict[str, Any]


def describe(planned: PlannedTake) -> State:
    """The state, with no history yet."""
    take, plan, ids = planned.take, planned.plan, planned.ids
    times, jump_times = planned.action_times(), _jump_times(planned)
    overlays = {*ON_THE_MOVE} - model_actions(take.rig).keys()
    actions = zip(ids.actions, take.actions, times, _at(planned, times), strict=True)
    return State.model_validate({
        "revision": 0,
        "opened": 0,
        "undo": None,
        "redo": None,
        "duration": planned.duration,
        "paths": [_path(planned, index, jump_times[index]) for index in range(len(take.paths))],
        "actions": [
            _pick(action, "name", "duration")
            | {"id": id_, "time": time, "position": position, "over": action.name in overlays}
            for id_, action, time, position in actions
        ],
        "layers": [_layer(planned, index) for index in range(len(take.layers))],
        "marks": _marks(planned),
        "looks": [_look(planned, *each) for each in zip(ids.looks, take.looks, strict=True)],
        **_pick(take, "starts_moving", "ends_moving"),
        "blocks": [asdict(block) for block in take.stage.blocks],
        "block_ids": ids.blocks,
        "post": take.stage.post and asdict(take.stage.post),
        "ground": take.stage.ground and describe_ground(take.stage.ground),
        "route": _route(planned),
        "cuts": plan.cuts,
        "gaits": [_pick(span, "start", "end", "name") for span in plan.gaits if planned.duration],
        "stances": [_flat(times) if take.paths else [] for times in plan.stances],
        "prints": [_flat(points) if take.paths else [] for points in plan.prints],
        "notes": plan.notes if take.paths else [],
        "remedies": remedies_for(plan.notes if take.paths else []),
    })  # fmt: skip


def _path(planned: PlannedTake, index: int, made: list[float]) -> Fields:
    take, owner = planned.take, planned.ids.paths[index]
    path = take.paths[index]
    held = list(edits.handles(path.recording, take.rig.hip_height))
    times = [planned.time_of(Place(index, time)) for time in path.recording.times[held].tolist()]
    shares = edits.shares_along(path.recording, held).tolist()
    jumps, ids = jumps_of(path, take.stage), planned.ids.owned[owner]
    return _pick(path, "speed", "join") | {
        "id": owner,
        "start": times[0],
        "end": times[-1],
        "style": asdict(path.style),
        "gait": _forced(path),
        "points": [
            {"along": along, "time": time, "position": position}
            for along, time, position in zip(shares, times, _at(planned, times), strict=True)
        ],
        "jumps": [
            {"id": id_, "time": time, "position": position, "height": jump.height}
            for id_, jump, time, position in zip(ids, jumps, made, _at(planned, made), strict=True)
        ],
    }


def _jump_times(planned: PlannedTake) -> dict[int, list[float]]:
    """When each path's jumps are really made. One may move to find room, and its handle follows."""
    found = defaultdict(list)
    for segment in planned.timeline.segments:
        for asked in segment.timed.routing.jumps:
            made = asked.arc and segment.seconds(sum(segment.timed.flight(asked.arc)) / 2)
            found[asked.path].append(made or segment.passing(asked.request.time))
    return found


def _marks(planned: PlannedTake) -> list[Fields]:
    marks = planned.take.marks
    times = [planned.time_of(mark.at) for mark in marks]
    rows = zip(planned.ids.marks, marks, times, _at(planned, times), strict=True)
    return [
        {"id": id_, "due": mark.time, "time": time, "position": position}
        for id_, mark, time, position in rows
    ]


def _look(planned: PlannedTake, id_: int, look: Look) -> Fields:
    point, blocks = point_of(look.target, planned.take.stage), planned.ids.blocks
    target: Fields | None = {"kind": look.target}
    if isinstance(look.target, tuple):
        target = {"kind": "point", "position": look.target}
    elif not isinstance(look.target, str):
        target = None if point is None else {"kind": "block", "block": blocks[look.target]}
    return {
        "id": id_,
        "start": planned.time_of(look.start),
        "end": planned.time_of(look.end),
        "target": target,
        "position": None if point is None else point.tolist(),
    }


def _forced(path: Path) -> str:
    match path.gaits:
        case ():
            return "free"
        case (only,) if only.start <= 0 and only.end >= path.recording.times[-1] - 1e-6:
            return only.gait
    return "mixed"


def _layer(planned: PlannedTake, index: int) -> Fields:
    layer, owner = planned.take.layers[index], planned.ids.layers[index]
    clips = zip(planned.ids.owned[owner], layer.clips, strict=True)
    return _pick(layer, "name", "tool", "leg", "joint", "weight", "mute", "solo") | {
        "id": owner,
        "dormant": is_dormant(layer, planned.take.rig),
        "clips": [{"id": id_, **_clip(planned, clip)} for id_, clip in clips],
    }


def _clip(planned: PlannedTake, clip: Clip) -> Fields:
    return _pick(clip, "duration", "speed", "loops", "gain", "smoothing", "hold") | {
        "start": planned.time_of(clip.at),
        "stands": bool(clip.at.stay),
        "length": clip.recording.times[-1],
        "trim": clip.span,
        "sketch": _sketch(clip.recording),
    }


@cached_on_owner
def _sketch(recording: Recording) -> list[float]:
    """The wand's offset along the way that it moves most."""
    end, tracks = recording.times[-1], [recording.positions]
    tracks += [] if recording.orientations is None else [recording.orientations]
    times = np.linspace(0, end, int(np.clip(end * _SKETCH_RATE, *_SKETCH_POINTS)))
    offsets = resample(times, recording.times, np.hstack(tracks))
    offsets -= offsets[0]
    way = np.linalg.eigh(np.cov(offsets.T))[1][:, -1]
    line = offsets @ (way * np.sign(way[abs(way).argmax()]))
    sketch: list[float] = (line / max(abs(line).max(), 0.05)).round(2).tolist()
    return sketch


def _route(planned: PlannedTake) -> Fields:
    plan, timeline = planned.plan, planned.timeline
    end = timeline.segments[-1].end if planned.take.paths else 0.0
    step = max(_STEP, end / _MOST_POINTS)
    times = np.arange(math.ceil(end / step) + 1) * step
    points, headings = plan.track(times)
    lifts = np.zeros(len(times))
    for segment in timeline.segments:
        for leap in segment.timed.routing.jump_arcs:
            leave, land = map(segment.seconds, segment.timed.flight(leap))
            flight = slice(*np.searchsorted(times, [leave, land]))
            share = (times[flight] - leave) / max(land - leave, 1e-9)
            rise = leap.duration**2 / 8 + math.sin(sum(leap.tilts) / 2) / 2  # hip heights
            lifts[flight] = 4 * share * (1 - share) * rise * timeline.body.size
    return {
        "step": step,
        "points": _flat(points),
        "headings": _flat(headings),
        "lifts": _flat(lifts),
    }


def _at(planned: PlannedTake, times: list[float]) -> list[list[float]]:
    points: list[list[float]] = planned.plan.track(times)[0].tolist() if times else []
    return points


def _flat(values: Floats) -> list[float]:
    rounded: list[float] = values.ravel().round(4).tolist()
    return rounded


def _pick(source: object, *names: str) -> Fields:
    return {name: getattr(source, name) for name in names}
