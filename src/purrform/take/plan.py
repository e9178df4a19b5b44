"""Plan a take once; then pose it at any time, as a pure function."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from purrform.errors import PurrformError, require_type
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import b_spline
from purrform.locomotion.chunks import CHUNK
from purrform.locomotion.sizing.build import Build
from purrform.locomotion.solver import goals as g
from purrform.locomotion.solver.kernel import Script, solve
from purrform.rig.model import Rig
from purrform.rig.skeleton import Motion
from purrform.stage.bird import Bird, Hit, Swing
from purrform.stage.ground import Stage
from purrform.take import acting, findings
from purrform.take.document import Take
from purrform.take.playing import Player
from purrform.take.travel import GaitSpan, Travel, travel


@dataclass(frozen=True, eq=False)
class Plan:
    """A take worked out in full. Times are seconds, lengths metres, legs LH, LF, RH, RF."""

    rig: Rig = field(repr=False)
    stage: Stage
    duration: float
    notes: tuple[str, ...]  # what was mended or changed, in words for the user
    gaits: tuple[GaitSpan, ...] = field(repr=False)
    # Each leg's touch-down and lift-off times (n, 2), and its prints (n, 3), before any layer.
    stances: tuple[Floats, ...] = field(repr=False)
    prints: tuple[Floats, ...] = field(repr=False)
    cuts: tuple[float, ...]  # when each separate path starts
    _travel: Travel = field(repr=False)
    _scripts: tuple[Script, ...] = field(repr=False)  # one for each shot

    def pose(self, times: ArrayLike) -> Motion:
        """The animal at some times. Outside the take it holds its first or last pose."""
        seconds = _seconds(times)
        inside, build = seconds.clip(0, self.duration), self._build
        if not self.cuts:
            arrays = solve(build.tables, self._scripts[0], inside, build.size)
            return Motion(self.rig.skeleton, seconds, *arrays)
        shape = (len(seconds), len(self.rig.skeleton.names))
        rotations, shifts = np.empty((*shape, 4), np.float32), np.empty((*shape, 3), np.float32)
        shots = np.searchsorted(self.cuts, inside, "right")
        for shot in np.unique(shots):
            own = shots == shot
            rotations[own], shifts[own] = solve(
                build.tables, self._scripts[shot], inside[own], build.size
            )
        return Motion(self.rig.skeleton, seconds, rotations, shifts)

    def track(self, times: ArrayLike) -> tuple[Floats, Floats]:
        """The ground under the middle of the trunk (n, 3), and the heading, free of any gait."""
        seconds = _seconds(times).clip(0, self.duration)
        root, shots = np.empty((len(seconds), 4)), np.searchsorted(self.cuts, seconds, "right")
        for shot in np.unique(shots):
            script, own = self._scripts[shot], shots == shot
            ticks = (seconds[own] - script.start) * script.rate
            root[own] = b_spline(script.goals[:, g.ROOT : g.ROOT + 4], ticks)
        return root[:, :3] * self._build.size, root[:, 3]

    def bird(self, times: ArrayLike) -> tuple[Floats, Floats]:
        """The middle of the stage's bird (n, 3), and its rotation (n, 4) from facing +Z."""
        return self._swing.at(_seconds(times))

    def hits(self) -> tuple[Hit, ...]:
        """Each time that the animal hits the bird."""
        return self._swing.hits()

    @cached_property
    def _swing(self) -> Swing:
        """The bird's simulation, with its checkpoints."""
        bird = Bird(self.stage)
        return Swing(bird, Player(self.rig, self.pose, self.track, self.cuts), self.duration)

    @property
    def _build(self) -> Build:
        return self._travel.timeline.build


def _seconds(times: ArrayLike) -> Floats:
    seconds = np.atleast_1d(np.asarray(times, float))
    if seconds.ndim != 1 or not np.isfinite(seconds).all():
        raise PurrformError("Times must be one finite number of seconds, or a flat list of them.")
    return seconds


def plan(take: Take) -> Plan:
    """Work out a take's route, gaits, footprints, trunk and acting."""
    require_type("What is planned", take, Take)
    timeline = take._timeline()
    playing = acting.timed_clips(take.layers, take.rig, timeline)
    paths_end = timeline.shots[-1].end
    duration = max([paths_end, *(timed.end for timed in playing)])
    findings.refuse_overrun(duration)
    # Rounded up to whole chunks, so that most edits to a clip find the locomotion already planned.
    extra = math.ceil((duration - paths_end) / timeline.build.beat / CHUNK) * round(CHUNK)
    moving = travel(timeline, extra)

    tracks = acting.mix(playing, moving.goals_at)
    blocks, silence = _blocks(take.stage, timeline.build.size), acting.mix([], moving.goals_at)
    rooms = moving.rooms if playing else [np.zeros((1, g.ROOM_WIDTH))] * len(moving.parts)
    scripts = tuple(
        Script(shot.start, 1 / timeline.tick, part.goals, room, blocks, tracks, silence)
        for shot, part, room in zip(timeline.shots, moving.parts, rooms, strict=True)
    )
    stances, prints = zip(*(moving.footfalls(leg, duration) for leg in range(4)), strict=True)
    gaits = moving.gait_spans(duration)
    return Plan(
        rig=take.rig,
        stage=take.stage,
        duration=duration,
        notes=(*timeline.notes, *acting.doubts(playing, tracks, gaits)),
        gaits=gaits,
        stances=stances,
        prints=prints,
        cuts=tuple(shot.start for shot in timeline.shots[1:]),
        _travel=moving,
        _scripts=scripts,
    )


def _blocks(stage: Stage, size: float) -> Floats:
    """The stage as `solver.terrain` reads it."""
    rows = [
        (b.x, b.z, math.sin(b.heading), math.cos(b.heading), b.length, b.width, *b.heights)
        for b in stage.blocks
    ]
    units = np.array([size, size, 1, 1, size, size, size, size])
    return np.asarray(np.reshape(rows, (-1, 8)) / units, float)
