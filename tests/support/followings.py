"""Run a live path frame by frame, as the studio would, and measure what is seen."""

import math
from functools import cached_property

import numpy as np
from measures import Measured

import purrform
from purrform.locomotion.style import STYLES
from purrform.playback.live.follower import Follower
from purrform.studio.planned_take import plan_take
from purrform.take.paths import Jump

FPS = 60
WALK, TROT, GALLOP = 0.45, 1.1, 2.6  # hip heights a beat


def steered(rig, *moves):
    """The recording and the jumps of a point that speeds up and turns as an animal can.

    A move is (beats, speed, heading) or "jump".
    """
    size = rig.hip_height
    beat = math.sqrt(size / 9.81)
    step, points, jumps, speed, heading = 1 / FPS / beat, [np.zeros(3)], [], 0.0, 0.0
    for move in moves:
        if move == "jump":
            jumps.append(Jump((len(points) - 1) / FPS + 2.4 * beat, 1.1 * size))
            leap = max(speed, 0.55)
            move = (max(4.4 + 0.9 / leap, 5), leap, heading) if speed else (9.5, 0, heading)
        beats, wanted, aim = move
        for _ in range(round(beats / step)):
            speed += np.clip(wanted - speed, -0.38 * step, 0.33 * step)
            spin = min(0.45, 0.5 / max(speed, 1e-9), speed / 0.6)
            heading += step * np.clip(1.8 * (aim - heading), -spin, spin)
            way = np.array([math.sin(heading), 0, math.cos(heading)])
            points.append(points[-1] + size * speed * step * way)
    return purrform.Recording(np.arange(len(points)) / FPS, np.array(points)), jumps


class Seen(Measured):
    """Some frames, and what can be told from them alone. Lengths are hip heights."""

    def __init__(self, plan, motion):
        self.plan, self.anatomy, self.size = plan, plan.rig.anatomy, plan.rig.hip_height
        self.times, self.motion = motion.times, motion
        self.points, self.turns = motion.world()

    @cached_property
    def slides(self):
        """For each contact, how far the paw's stillest point travels, and when it begins."""
        found = []
        for sole, height, down in zip(self.soles, self.heights, self.down.T, strict=True):
            moves = np.linalg.norm(np.diff(sole[..., ::2], axis=0), axis=2) / self.size
            stillest = np.where(height[1:] < 0.03, moves, np.inf).min(axis=1)
            edges = np.flatnonzero(np.diff(down, prepend=False, append=False)).reshape(-1, 2)
            # In its first and last frame, a paw is still landing or already leaving.
            found += [(stillest[a + 1 : b - 2].sum(), self.times[a]) for a, b in edges if b - a > 3]
        return np.array(found)

    @cached_property
    def pops(self):
        """For each frame, the furthest that a joint is from where its last speed would take it."""
        return np.linalg.norm(np.diff(self.points, 2, axis=0), axis=2).max(axis=1) / self.size


class Live(Seen):
    """Each plan arrives `delay` frames after it is asked for."""

    def __init__(self, wand, jumps=(), take=None, walked=False, delay=2, joined=False):
        self.take = take = take or purrform.Take()
        plan, self.wand, self.jumps, self.walked = plan_take(take).plan, wand, jumps, walked
        follower = Follower(plan, STYLES["plain"], walked=walked, joined=joined)
        notice = 2.4 * math.sqrt(take.rig.hip_height / 9.81) + 1e-6
        frames, tracks, self.stretches, due = [], [], [], None
        times = np.arange(0, wand.times[-1], 1 / FPS)
        for frame, now in enumerate(times):
            if due is not None and frame >= due:
                follower.adopt(self.stretches[-1])
                due = None
            frames.append(follower.pose(now, now))
            tracks.append(follower.track[0])
            count = wand.times.searchsorted(now + 1e-9)
            so_far = purrform.Recording(wand.times[:count], wand.positions[:count])
            asked = [jump for jump in jumps if jump.at <= now + notice]
            if due is None and (work := follower.next_plan(so_far, asked)):
                self.stretches.append(work())
                due = frame + delay
        self.track = np.array(tracks)
        rotations = np.concatenate([frame.rotations for frame in frames])
        shifts = np.concatenate([frame.shifts for frame in frames])
        super().__init__(plan, purrform.Motion(take.rig.skeleton, times, rotations, shifts))

    @cached_property
    def played(self):
        """The same path, played back from the finished take."""
        take = self.take.with_path(self.wand, jumps=self.jumps, find_jumps=self.walked)
        plan = purrform.plan(take)
        return Seen(plan, plan.pose(np.arange(0, plan.duration, 1 / FPS)))

    def nearest(self, points):
        """For each frame, how far the track is from a line on the ground, and the nearest point."""
        line = np.linspace(points[:-1, ::2], points[1:, ::2], 4, endpoint=False, axis=1)
        gaps = np.linalg.norm(self.track[:, None, ::2] - line.reshape(-1, 2), axis=2)
        return gaps.min(axis=1) / self.size, gaps.argmin(axis=1) / 4

    def stray(self):
        """The furthest that the track is from the one played back."""
        return self.nearest(self.played.plan.track(self.played.times)[0])[0].max()

    def lags(self):
        """Seconds behind the wand, for each frame on the move. The path must not cross itself."""
        passed = np.interp(self.nearest(self.wand.positions)[1], *self._samples())
        speeds = np.linalg.norm(np.gradient(self.track, axis=0), axis=1) * FPS / self.size
        return (self.times - passed)[speeds > 1.5]

    def _samples(self):
        return np.arange(len(self.wand.times)), self.wand.times
