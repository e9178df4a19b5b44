"""Render an animal's game clips as sprites, at their true timing and on the spot."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

import numpy as np

from purrform.body.model import measure
from purrform.errors import PurrformError, require_within, spelled
from purrform.export.game_clips.bake import bake_at
from purrform.export.game_clips.catalogue import clip_names, standard_clips
from purrform.export.game_clips.entry import LOOP, ClipEntry
from purrform.export.game_clips.goal_clip import GOAL
from purrform.export.keys import Progress
from purrform.geometry.arrays import Floats
from purrform.rig.model import Rig
from purrform.rig.skeleton import LEG_NAMES
from purrform.sprites.from_rig.cartoon import CartoonModel, CartoonPose
from purrform.sprites.from_rig.shots import Shot, check_frames, checked_cell, drawn, fit
from purrform.sprites.from_rig.views import SpriteView, views_for
from purrform.sprites.sprites import Loop, Sprites

_FPS, _FPS_RANGE = 15, (1, 60)
_FEWEST = 8  # frames in a clip, unless a rate is chosen: a small animal's stride is very brief
_ALIGNED = math.radians(5)  # a turn that ends this near one of the directions ends in it


@dataclass(frozen=True, eq=False)
class _Frames:
    """A clip's poses, with their root at the origin and facing +Z."""

    entry: ClipEntry
    poses: list[CartoonPose]
    course: Floats  # (poses + 1, 4): the root, in hip heights, and its heading; lastly at the end
    seconds: float  # for each frame
    events: tuple[tuple[int, str], ...]


def clip_sprites(
    rig: Rig,
    names: Sequence[str],
    *,
    cell: tuple[int, int] | None = None,
    directions: int = 1,
    pitch: float | None = None,
    frames: int | None = None,
    fps: float | None = None,
    progress: Progress | None = None,
) -> Sprites:
    """Some clips in each direction, at about `fps` frames a second, or in so many `frames` each."""
    views = views_for(directions, pitch, opened=False)
    check_frames(frames)
    if fps is not None:
        if frames is not None:
            raise PurrformError(
                "A clip cannot have both a number of frames and a frame rate. "
                "Give only one of --frames and --fps."
            )
        require_within("The number of frames a second", fps, *_FPS_RANGE)
    names, model = _known(rig, names), CartoonModel(rig)
    if progress:
        progress(0, 1)
    entries = sorted(standard_clips(model.rig, names), key=lambda entry: names.index(entry.name))
    counts = [frames or _frame_count(model.rig, entry, fps) for entry in entries]
    cell = checked_cell(cell, directions * sum(counts))
    clips = [_sampled(model, entry, count) for entry, count in zip(entries, counts, strict=True)]
    shots = [
        Shot(pose, view.axes(turn), np.zeros(2), True)
        for view in views
        for clip in clips
        for pose, turn in zip(clip.poses, clip.course[:-1, 3], strict=True)
    ]
    scale, pivot = fit(_box(model, shots, sum(counts))[None], np.zeros((1, 2, 2)), cell)

    loops, first = {}, 0
    for view in views:
        for clip in clips:
            loops[clip.entry.name + view.suffix] = _loop(clip, first, view, views, scale)
            first += len(clip.poses)
    return Sprites(
        name=PurePath(rig.source.name).stem,
        images=drawn(model, shots, cell, scale, pivot, progress),
        pivot=(float(pivot[0]), float(cell[1] - pivot[1])),
        loops=loops,
        clips=names,
    )


def _known(rig: Rig, names: Sequence[str]) -> tuple[str, ...]:
    """The clips' own names, once each. A loop may be named without its ending."""
    if not names:
        raise PurrformError("Name at least one clip, such as walk-loop.")
    known = clip_names(rig)
    full = (name + LOOP if name not in known and name + LOOP in known else name for name in names)
    return tuple(dict.fromkeys(spelled("clip", name, known) for name in full))


def _frame_count(rig: Rig, entry: ClipEntry, fps: float | None) -> int:
    seconds = entry.goal_clip.length * rig.time_scale
    return max(round(seconds * (fps or _FPS)), 2 if fps else _FEWEST)


def _sampled(model: CartoonModel, entry: ClipEntry, count: int) -> _Frames:
    """A clip stops a frame short of the one that it leads to, and otherwise on its last pose."""
    body, goal_clip = measure(model.rig), entry.goal_clip
    duration, repeats = goal_clip.length * body.time_scale, entry.repeats
    shares = np.linspace(0, 1, count + (entry.after is not None))
    lids = goal_clip.rows(goal_clip.start + shares * goal_clip.length)[:, GOAL.blink]

    def with_lids_shut(times: Floats) -> Floats:
        rows = goal_clip.rows(times).copy()
        rows[:, GOAL.blink] = 1.0  # eyes are drawn over shut lids
        return rows

    shown = replace(goal_clip, rows=with_lids_shut) if model.eyeballs else goal_clip
    # Only a loop is put on a steady course. A leap would stray far from one, and need a wide cell.
    baked = bake_at(model.rig, shown, shares * duration, steadied=repeats, held=True)
    positions, turns = baked.motion.world()
    poses = [CartoonPose(positions[n] / body.size, turns[n], lids[n]) for n in range(count)]
    course = baked.course[[*range(count), -1]] / np.array([body.size, body.size, body.size, 1.0])

    if repeats:  # a leaning loop goes round a bend, but its pictures must keep one direction
        course = np.outer(shares * duration / body.size, [*baked.velocity, 0.0])

    events = []
    for share, name in _events(entry):
        nearest = int(np.abs(shares - share).argmin())
        events.append((nearest % count if repeats else min(nearest, count - 1), name))
    return _Frames(entry, poses, course, duration / count, tuple(sorted(events)))


def _events(entry: ClipEntry) -> list[tuple[float, str]]:
    """The clip's own events and its footfalls, in shares of it."""
    goal_clip = entry.goal_clip
    footfalls = [
        (time, f"footfall-{leg}")
        for leg, swings in zip(LEG_NAMES, goal_clip.swings, strict=True)
        for time in swings[:, 1]
    ]
    return goal_clip.shares((*entry.events, *footfalls))


def _box(model: CartoonModel, shots: Sequence[Shot], poses: int) -> Floats:
    """The least and greatest x and y of the pivot and all shots, whose poses repeat by view."""
    corners = [np.zeros(2)]
    for index in range(poses):
        points = model.skin(shots[index].pose)[0].T
        for shot in shots[index::poses]:
            seen = shot.axes[:2] @ points
            corners += [seen.min(axis=1), seen.max(axis=1)]
    return np.array([np.min(corners, axis=0), np.max(corners, axis=0)])


def _loop(
    clip: _Frames, first: int, view: SpriteView, views: Sequence[SpriteView], scale: float
) -> Loop:
    entry, count = clip.entry, len(clip.poses)
    places = scale * clip.course[:, :3] @ view.axes()[:2].T * (1, -1)
    repeats, ends = entry.repeats, view.heading + clip.course[-1, 3]
    facing = [
        each for each in views if abs(math.remainder(each.heading - ends, math.tau)) < _ALIGNED
    ]
    return Loop(
        frames=tuple(range(first, first + count)),
        seconds=clip.seconds,
        speed=math.hypot(*places[-1]) / (count * clip.seconds),
        repeats=repeats,
        leads_to=entry.after + facing[0].suffix if entry.after and facing and not repeats else None,
        moves=tuple((x, y) for x, y in (np.diff(places.round(2), axis=0).round(2) + 0.0).tolist()),
        events=clip.events,
    )
