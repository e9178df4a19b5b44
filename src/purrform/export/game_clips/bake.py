"""Bake a goal clip into poses, with its root on a course that a game can follow."""

import math
from dataclasses import dataclass

import numpy as np

from purrform.body.model import measure
from purrform.export.game_clips import goal_clip as c
from purrform.export.game_clips.goal_clip import GoalClip
from purrform.geometry import quaternions
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import lengths, turned
from purrform.rig.model import Rig
from purrform.rig.skeleton import Motion
from purrform.solver.rows import solve_rows

_ENGINE_FPS = 30  # the rate at which engines resample what they import
_BLOCK = 500  # frames solved at once
# How far a root may be from a steady course, in trunks and radians, and be put on it.
_ASTRAY = (1.0, 0.6)


@dataclass(frozen=True, eq=False)
class Baked:
    """A clip in metres and seconds, which starts at the origin and faces +Z."""

    motion: Motion
    course: Floats  # (frames, 4): where the root goes, or is to be taken, and its heading
    steady: bool  # whether the course keeps one velocity and one rate of turn

    @property
    def duration(self) -> float:
        return float(self.motion.times[-1])

    @property
    def velocity(self) -> Floats:
        """Left, up and forward of the root as it turns; the mean, if it is not steady."""
        end = self.course[-1]
        if abs(end[3]) < 1.5 * math.pi:
            left, forward = turned(end[:3:2], -end[3] / 2) / np.sinc(end[3] / math.tau)
        else:  # the ends of a near circle say little about its size
            headings = (self.course[1:, 3] + self.course[:-1, 3]) / 2
            left, forward = turned(np.diff(self.course[:, :3:2], axis=0), -headings).sum(axis=0)
        return np.asarray(np.array([left, end[1], forward]) / self.duration)


def frames_in(seconds: float, fps: float) -> int:
    """Frames in a clip. Where the rate allows, they also make whole frames in an engine."""
    group = round(fps / _ENGINE_FPS) if fps % _ENGINE_FPS == 0 else 1
    return group * max(round(seconds * fps / group), math.ceil(2 / group))


def bake(rig: Rig, goal_clip: GoalClip, fps: float, *, in_place: bool) -> Baked:
    """Keys at both ends and every frame between. The clip is retimed a little to fit them."""
    frames = frames_in(goal_clip.length * rig.time_scale, fps)
    return bake_at(rig, goal_clip, np.arange(frames + 1) / fps, steadied=in_place, held=in_place)


def bake_at(rig: Rig, goal_clip: GoalClip, seconds: Floats, *, steadied: bool, held: bool) -> Baked:
    """`seconds` rise from 0, and the clip is fitted to them.

    `steadied` puts the root on a steady course, about which the body surges and sways. A game
    that moves a `held` root at one speed then puts every paw exactly where it belongs.
    """
    body, shares = measure(rig), seconds / seconds[-1]
    times = goal_clip.start + shares * goal_clip.length
    blocks = [slice(first, first + _BLOCK) for first in range(0, len(times), _BLOCK)]
    places = np.concatenate([goal_clip.rows(times[block])[:, c.ROOT].copy() for block in blocks])
    origin, course = places[0], places - places[0]
    course[:, :3:2] = turned(course[:, :3:2], -origin[3])
    even = steady_course(course[-1], shares)
    apart = lengths(even[:, :3] - course[:, :3]) / max(body.span, 1.0)
    astray = np.array([apart, abs(even[:, 3] - course[:, 3])])
    steady = bool((astray.max(axis=1) < (_ASTRAY if steadied else 1e-3)).all())
    if steady:
        course = even
    places = origin + course
    places[:, :3:2] = origin[:3:2] + turned(course[:, :3:2], origin[3])

    parts = []
    for block in blocks:
        rows = goal_clip.rows(times[block])
        rows[:, c.ROOT] = places[block]
        parts.append(solve_rows(body.solver_rig, rows, goal_clip.solids, body.size))
    rotations, shifts = (np.concatenate(each) for each in zip(*parts, strict=True))
    if goal_clip.overlay:
        rotations, shifts = goal_clip.overlay(times, rotations, shifts)
    course = course * [body.size, body.size, body.size, 1.0]
    root = rig.anatomy.root
    if held:
        rotations[:, root], shifts[:, root] = quaternions.IDENTITY, 0.0
    else:
        rotations[:, root] = quaternions.about_y(course[:, 3])
        shifts[:, root] = course[:, :3]
    return Baked(Motion(rig.skeleton, seconds, rotations, shifts), course, steady)


def steady_course(end: Floats, shares: Floats) -> Floats:
    """The arc that reaches a place at one speed and one rate of turn."""
    course, turn = np.outer(shares, end), end[3] / math.tau
    chords = np.sinc(turn * shares) / np.sinc(turn)
    course[:, :3:2] = turned(course[:, :3:2], end[3] * (shares - 1) / 2) * chords[:, None]
    return course
