"""The bird over time: stepped on from any state, or asked for at any time in any order."""

import math
import threading
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from purrform.arguments import checked
from purrform.errors import PurrformError
from purrform.geometry.arrays import Bools, Floats
from purrform.geometry.curves import lengths
from purrform.stage import bird_physics
from purrform.stage import stage as sizes
from purrform.stage.bird_physics import ASLEEP, RATE, BirdState
from purrform.stage.stage import Stage

CHUNK = RATE  # steps worked out at once
_GENTLEST = 0.05  # m/s; anything slower leans on the bird rather than hits it
_ONE_HIT = 0.15  # seconds: contacts closer together than this are one hit


@checked
@dataclass(frozen=True)
class Hit:
    time: float  # seconds, at the end of the step in which it began
    part: str  # what hit it hardest: LH, LF, RH, RF, head, trunk or tail
    speed: float  # metres a second at which that moved into the bird


class Bird:
    """The physics of a stage's bird. It holds no state, so any number of runs may share it.

    A state is a row of `BirdState`. A capsule is a row of two ends and a radius.
    """

    def __init__(self, stage: Stage) -> None:
        post = stage.post
        if post is None:
            raise PurrformError(
                "The stage has no post, and so no bird. Use Stage.playroom(), or give it a Post."
            )
        tip, radius = post.tip(stage), sizes.BIRD_RADIUS * post.height
        self.tip, self.reach = tip, post.string + radius  # the ball that it never leaves
        self._toy = bird_physics.Toy(
            tip=tuple(tip.tolist()),
            ahead=tuple(post.ahead.tolist()),
            string=post.string,
            radius=radius,
            loop=sizes.LOOP * post.height,
            solids=stage.terrain.around(tip[None, ::2], self.reach).solids,
        )
        rest = BirdState.zeros()
        rest.position.values[:], rest.rotation, rest.calm = post.perch(stage), post.turn, ASLEEP
        self.rest: Floats = rest.values
        self.rest.flags.writeable = False

    def advance(self, state: Floats, capsules: Floats, cuts: Bools | None = None) -> Floats:
        """The given state and those after it, steps + 1 rows, one each 1 / RATE seconds.

        `capsules` is (steps + 1, n, 7), starting with where they are at `state`. `cuts` marks the
        steps in which they jump rather than move. One call gives the same bits as several.
        """
        capsules = np.array(capsules, float, order="C")
        steps = len(capsules) - 1
        cuts = np.zeros(max(steps, 0), bool) if cuts is None else np.array(cuts, bool)
        shapes = np.shape(state), capsules.shape[2:], cuts.shape
        finite = np.isfinite(capsules.sum() + np.sum(state))
        if shapes != (self.rest.shape, (7,), (steps,)) or not finite:
            raise PurrformError(
                f"The bird needs a state of {BirdState.width} finite numbers, finite capsules "
                "shaped (steps + 1, n, 7), and one cut mark for each step."
            )
        states = np.empty((steps + 1, BirdState.width))
        states[0] = state
        bird_physics.run(self._toy, capsules, cuts, states)
        return states


class Playmate(Protocol):
    """Whatever plays with the bird, as a pure function of time."""

    parts: tuple[str, ...]  # a name for each capsule
    cuts: tuple[float, ...]  # the times at which it is suddenly elsewhere

    def capsules(self, times: Floats) -> Floats:
        """(times, parts, 7)."""

    def is_near(self, centre: Floats, radius: float, edges: Floats) -> Bools:
        """For each span between evenly spaced times, whether it might reach into a ball."""


class Swing:
    """The bird from time 0 to `duration`. Threads may share it.

    It is worked out in order, as far as it is asked for, and every step's state is kept. A chunk
    in which the bird sleeps and nothing is near costs no posing, no stepping and no memory.
    """

    def __init__(self, bird: Bird, playmate: Playmate, duration: float) -> None:
        self.bird, self._playmate, self._duration = bird, playmate, duration
        edges = np.arange(math.floor(duration * RATE) // CHUNK + 2) * (CHUNK / RATE)
        self._near = playmate.is_near(bird.tip, bird.reach, edges)
        self._chunks: list[Floats] = []
        self._lock = threading.Lock()

    def at(self, times: Floats) -> tuple[Floats, Floats]:
        """Positions (n, 3) and rotations (n, 4). Outside its span it holds the first or last."""
        steps = np.clip(times, 0.0, self._duration) * RATE
        whole = steps.astype(np.intp)
        numbers, rows = np.divmod(whole, CHUNK)
        poses = np.empty((2, len(times), BirdState.width))
        order = np.argsort(numbers, kind="stable")
        for some in np.split(order, np.flatnonzero(np.diff(numbers[order])) + 1):
            if len(some):
                poses[:, some] = self._chunk(numbers[some[0]])[rows[some] + [[0], [1]]]
        mixed = BirdState(poses[0] + (steps - whole)[:, None] * (poses[1] - poses[0]))
        return mixed.position.values, mixed.rotation / lengths(mixed.rotation)[:, None]

    def knows(self, time: float) -> bool:
        """Whether it has been worked out that far, so that asking costs next to nothing."""
        return int(min(max(time, 0.0), self._duration) * RATE) // CHUNK < len(self._chunks)

    def checkpoint(self, time: float) -> tuple[float, Floats]:
        """The time of the last step up to `time`, and the state there, for `Bird.advance`."""
        step = int(min(max(time, 0.0), self._duration) * RATE)
        return step / RATE, self._chunk(step // CHUNK)[step % CHUNK].copy()

    def hits(self) -> tuple[Hit, ...]:
        """Each time that the playmate ran into the bird, rather than the bird into it."""
        hits: list[Hit] = []
        latest = -math.inf
        for number in range(len(self._near)):
            states = BirdState(self._chunk(number)[1:])
            for row in np.flatnonzero(states.struck > _GENTLEST).tolist():
                time, speed = (number * CHUNK + row + 1) / RATE, float(states.struck[row])
                part = self._playmate.parts[int(states.striker[row])]
                if time - latest > _ONE_HIT:
                    hits.append(Hit(time, part, speed))
                elif speed > hits[-1].speed:
                    hits[-1] = Hit(hits[-1].time, part, speed)
                latest = time
        return tuple(hit for hit in hits if hit.time <= self._duration)

    def _chunk(self, number: int) -> Floats:
        while len(self._chunks) <= number:
            with self._lock:
                if len(self._chunks) <= number:
                    self._chunks.append(self._next(len(self._chunks)))
        return self._chunks[number]

    def _next(self, number: int) -> Floats:
        state = self._chunks[-1][-1] if number else self.bird.rest
        if not self._near[number]:
            if BirdState(state).calm >= ASLEEP:
                return np.broadcast_to(state, (CHUNK + 1, BirdState.width))
            return self.bird.advance(state, np.empty((CHUNK + 1, 0, 7)))
        times = (number * CHUNK + np.arange(CHUNK + 1)) / RATE
        capsules = self._playmate.capsules(times)
        if not number:  # whatever starts in the bird's place has already moved it aside
            state = self.bird.advance(state, capsules[[0, 0]])[-1]
        segments = np.searchsorted(self._playmate.cuts, times, "right")
        return self.bird.advance(state, capsules, np.diff(segments) > 0)
