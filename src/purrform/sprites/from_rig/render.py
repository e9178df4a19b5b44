"""Render a rig's twelve poses, or its full cycles, with room in the cell for their cues."""

import math
from dataclasses import replace
from pathlib import PurePath

import numpy as np

from purrform.export.keys import Progress
from purrform.geometry.arrays import Floats
from purrform.rig.model import Rig
from purrform.solver.channels import Goals
from purrform.sprites.from_rig.cartoon import CartoonModel, CartoonPose
from purrform.sprites.from_rig.cycles import PoseSet, full_cycles, twelve_poses
from purrform.sprites.from_rig.shared_poses import posed
from purrform.sprites.from_rig.shots import Shot, check_frames, checked_cell, drawn, fit
from purrform.sprites.from_rig.views import SpriteView, views_for
from purrform.sprites.sprites import POSES, Sprites

_BEHIND = 0.12  # of the cell's width, left clear behind a runner
_ABOVE = 0.2  # of its height, left clear above a tired or sleeping head


def animal_sprites(
    rig: Rig,
    *,
    cell: tuple[int, int] | None = None,
    directions: int = 1,
    pitch: float | None = None,
    frames: int | None = None,
    progress: Progress | None = None,
) -> Sprites:
    """Twelve poses for each direction, or full cycles of so many `frames`, without cues."""
    views = views_for(directions, pitch, opened=True)
    check_frames(frames)
    cell = checked_cell(cell, directions * (POSES if frames is None else 5 * frames))
    model = CartoonModel(rig)
    pose_set = twelve_poses(model.rig) if frames is None else full_cycles(model.rig, frames)
    shots = [shot for view in views for shot in _shots(model, pose_set, view)]
    scale, pivot = fit(*_bounds(model, pose_set, views, shots), cell)

    heads = []
    for shot in shots:
        x, y = (pivot + scale * (shot.shift + shot.axes[:2] @ model.head(shot.pose))).tolist()
        heads.append((x, cell[1] - y, scale * model.head_radius))
    loops = {}
    for index, view in enumerate(views):
        # Ground that passes towards or away from the viewer is foreshortened.
        pixels = scale * math.hypot(*view.axes()[:2, 2])
        for name, loop in pose_set.loops.items():
            own = tuple(frame + index * len(pose_set.rows) for frame in loop.frames)
            loops[name + view.suffix] = replace(loop, frames=own, speed=loop.speed * pixels)
    return Sprites(
        name=PurePath(rig.source.name).stem,
        images=drawn(model, shots, cell, scale, pivot, progress),
        pivot=(float(pivot[0]), float(cell[1] - pivot[1])),
        loops=loops,
        heads=tuple(heads),
        notes=pose_set.notes,
    )


def _shots(model: CartoonModel, pose_set: PoseSet, view: SpriteView) -> list[Shot]:
    asleep, tired = pose_set.loops["sleep"].frames, pose_set.loops["tired"].frames
    rows, awake = Goals(pose_set.rows.copy()), np.setdiff1d(range(len(pose_set.rows)), asleep)
    rows.neck.yaw[awake] += 0.3 * view.look
    rows.head.yaw[awake] += view.look
    rows.head.pitch[awake] -= view.chin_up
    lids = rows.blink.copy()
    if model.eyeballs:
        rows.blink = 1.0  # eyes are drawn over shut lids
    poses = [
        CartoonPose(positions, turns, lids[index], pose_set.breaths[index], index in tired)
        for index, (positions, turns) in enumerate(zip(*posed(model.rig, rows.values), strict=True))
    ]
    shots = [Shot(pose, view.axes(), np.zeros(2), True) for pose in poses]

    axes = view.sleeper_axes(rows.head.yaw[asleep[0]])
    seen = model.skin(poses[asleep[0]])[0] @ axes[:2].T
    shift = -(seen.min(axis=0) + seen.max(axis=0)) / 2
    # Seen from higher than the rest, it is moved to lie as near the viewer as it would have.
    near = -seen[:, 1].min() - np.ptp(seen[:, 0]) / 2 * math.sin(view.pitch)
    shift[1] += view.level * (near - shift[1])
    for index in asleep:
        shots[index] = Shot(poses[index], axes, shift, False)
    return shots


def _bounds(
    model: CartoonModel, pose_set: PoseSet, views: list[SpriteView], shots: list[Shot]
) -> tuple[Floats, Floats]:
    """Boxes to fit, and the room that cues need beyond them."""
    boxes, rooms = [], []
    for number, shot in enumerate(shots):
        view, index = views[number // len(pose_set.rows)], number % len(pose_set.rows)
        seen = shot.axes[:2] @ model.skin(shot.pose)[0].T
        boxes.append(np.stack([seen.min(axis=1), seen.max(axis=1)]) + shot.shift)
        rooms.append(np.zeros((2, 2)))
        ahead = view.axes()[0, 2]
        if index in pose_set.loops["run"].frames:
            rooms[-1][int(ahead < 0), 0] = _BEHIND * abs(ahead)
        if shot.pose.panting or not shot.upright:
            head = shot.axes[:2] @ model.head(shot.pose) + shot.shift
            boxes.append(head + model.head_radius * np.array([[-1.0], [1.0]]))
            rooms.append(np.array([[0.0, 0.0], [0.0, _ABOVE]]))
    # Only the box round all those with one kind of room matters.
    kinds, which = np.unique(rooms, axis=0, return_inverse=True)
    groups = [np.array(boxes)[which.ravel() == kind] for kind in range(len(kinds))]
    return np.array([(each[:, 0].min(axis=0), each[:, 1].max(axis=0)) for each in groups]), kinds
