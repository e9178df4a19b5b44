"""A stretch of performance, before it is solved. Times are beats, and lengths hip heights."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from purrform.export.clips import columns as c
from purrform.geometry.arrays import Bools, Floats
from purrform.geometry.curves import b_spline
from purrform.locomotion.chunks import BEAT
from purrform.locomotion.lazy import LazyRows
from purrform.locomotion.sizing.build import Build
from purrform.locomotion.solver.kernel import Script, solve
from purrform.locomotion.solver.sampling import Mix
from purrform.take.acting import SILENCE, Acting
from purrform.take.document import Take
from purrform.take.travel import Travel, plan_travel

FLAT = np.zeros((0, 8))  # a stage's blocks, as the solver reads them


@dataclass(frozen=True, eq=False)
class Reel:
    rows: Callable[[Floats], Floats]  # at any times, with the columns in `columns`
    start: float
    end: float
    swings: tuple[Floats, ...]  # each leg's lift-off and landing times, (n, 2)
    blocks: Floats = field(default_factory=FLAT.copy)

    @property
    def length(self) -> float:
        return self.end - self.start

    @property
    def strides(self) -> Floats:
        """When each stride begins, which is as the left hind paw lands."""
        return self.swings[0][:, 1]

    def cut(self, start: float, end: float) -> "Reel":
        return replace(self, start=float(start), end=float(end))

    def row(self, time: float) -> Floats:
        return np.asarray(self.rows(np.array([time]))[0])

    def aloft(self, times: Floats) -> Bools:
        """Which paws are in mid-step, (times, legs)."""
        return np.column_stack([leg.ravel().searchsorted(times) % 2 > 0 for leg in self.swings])

    def swings_within(self, leg: int) -> Floats:
        """The swings of a leg that are at least partly inside the reel."""
        lifts, lands = self.swings[leg].T
        inside = (lands > self.start + 1e-6) & (lifts < self.end - 1e-6)
        return np.asarray(self.swings[leg][inside])


def travel_of(take: Take) -> Travel:
    """The locomotion of a short take that is made for a clip."""
    return plan_travel(take._timeline(), 0)


def reel_of(travel: Travel, shot: int = 0, acting: Acting | None = None) -> Reel:
    """One shot of a take, timed from its start."""
    part, build = travel.parts[shot], travel.timeline.build
    began, width = travel.timeline.shots[shot].start, c.width(len(build.tables.parents))

    def rows(times: Floats) -> Floats:
        found = np.zeros((len(times), width))
        found[:, : c.ROOM] = _sampled(part.goals, times)
        if acting is not None:
            seconds = began + times * build.beat
            found[:, c.ROOM : c.ACTING] = _sampled(part.room, times)
            _add_acting(acting.covering(seconds.min(), seconds.max()), seconds, found)
        return found

    swings = tuple(np.column_stack([leg.lifts, leg.lands]) for leg in part.steps)
    return Reel(rows, 0.0, (len(part.goals) - 1) / BEAT, swings)


def _sampled(table: LazyRows, times: Floats) -> Floats:
    ticks = np.clip(times * BEAT, 0, len(table) - 1)
    return b_spline(table.covering(int(ticks.min()) - 1, int(ticks.max()) + 3), ticks)


def _add_acting(mix: Mix, seconds: Floats, rows: Floats) -> None:
    for (start, rate, end), (first, count, named, width) in zip(mix.times, mix.shapes, strict=True):
        playing = np.flatnonzero((start < seconds) & (seconds < end))
        values = mix.values[first : first + count * width].reshape(count, width)
        columns = c.ACTING + mix.columns[named : named + width]
        rows[playing[:, None], columns] += b_spline(values, (seconds[playing] - start) * rate)


def solved(build: Build, rows: Floats, blocks: Floats) -> tuple[Floats, Floats]:
    """A `Motion`'s rotations and shifts, one frame for each row. Goals alone will do."""
    # The solver blends four rows at a time, so each is given four times.
    goals, room, acts = (
        np.ascontiguousarray(part.repeat(4, axis=0))
        for part in np.split(rows, [c.ROOM, c.ACTING], axis=1)
    )
    acting, width = SILENCE, c.width(len(build.tables.parents)) - c.ACTING
    if acts.any():
        shape = np.array([[0, len(acts), 0, width]], np.int64)
        values = acts.astype(np.float32).ravel()
        acting = Mix(np.array([[0.0, 1.0, np.inf]]), shape, np.arange(width), values)
    script = Script(0.0, 1.0, goals, room, blocks, acting, SILENCE)
    return solve(build.tables, script, 4.0 * np.arange(len(rows)) + 1, build.size)
