"""Solve a reel at evenly spaced times, with the root travelling or held in place."""

import math
from dataclasses import dataclass

import numpy as np

from purrform.export.clips import columns as c
from purrform.export.clips.reels import Reel, solved
from purrform.geometry import quaternions
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import lengths, turned
from purrform.locomotion.sizing.build import measure
from purrform.rig.model import Rig
from purrform.rig.skeleton import Motion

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


def frame_count(seconds: float, fps: float) -> int:
    """Frames in a clip. Where the rate allows, they also make whole frames in an engine."""
    group = round(fps / _ENGINE_FPS) if fps % _ENGINE_FPS == 0 else 1
    return group * max(round(seconds * fps / group), math.ceil(2 / group))


def bake(rig: Rig, reel: Reel, fps: float, *, in_place: bool) -> Baked:
    """Keys at both ends and every frame between. The reel is retimed a little to fit them."""
    frames = frame_count(reel.length * measure(rig).beat, fps)
    return bake_at(rig, reel, np.arange(frames + 1) / fps, steadied=in_place, held=in_place)


def bake_at(rig: Rig, reel: Reel, seconds: Floats, *, steadied: bool, held: bool) -> Baked:
    """`seconds` rise from 0, and the reel is fitted to them.

    `steadied` puts the root on a steady course, about which the body surges and sways. A game
    that moves a `held` root at one speed then puts every paw exactly where it belongs.
    """
    build, shares = measure(rig), seconds / seconds[-1]
    times = reel.start + shares * reel.length
    blocks = [slice(first, first + _BLOCK) for first in range(0, len(times), _BLOCK)]
    places = np.concatenate([reel.rows(times[block])[:, c.ROOT].copy() for block in blocks])
    origin, course = places[0], places - places[0]
    course[:, :3:2] = turned(course[:, :3:2], -origin[3])
    even = _steady_course(course[-1], shares)
    apart = lengths(even[:, :3] - course[:, :3]) / max(build.span, 1.0)
    astray = np.array([apart, abs(even[:, 3] - course[:, 3])])
    steady = bool((astray.max(axis=1) < (_ASTRAY if steadied else 1e-3)).all())
    if steady:
        course = even
    places = origin + course
    places[:, :3:2] = origin[:3:2] + turned(course[:, :3:2], origin[3])

    parts = []
    for block in blocks:
        rows = reel.rows(times[block])
        rows[:, c.ROOT] = places[block]
        parts.append(solved(build, rows, reel.blocks))
    rotations, shifts = (np.concatenate(each) for each in zip(*parts, strict=True))
    course = course * [build.size, build.size, build.size, 1.0]
    root = rig.anatomy.root
    if held:
        rotations[:, root], shifts[:, root] = quaternions.IDENTITY, 0.0
    else:
        rotations[:, root] = quaternions.about_y(course[:, 3])
        shifts[:, root] = course[:, :3]
    return Baked(Motion(rig.skeleton, seconds, rotations, shifts), course, steady)


def _steady_course(end: Floats, shares: Floats) -> Floats:
    """The arc that reaches a place at one speed and one rate of turn."""
    course, turn = np.outer(shares, end), end[3] / math.tau
    chords = np.sinc(turn * shares) / np.sinc(turn)
    course[:, :3:2] = turned(course[:, :3:2], end[3] * (shares - 1) / 2) * chords[:, None]
    return course
