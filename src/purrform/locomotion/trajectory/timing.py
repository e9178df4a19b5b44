"""The timing of a whole line, in chunks. A change times only the chunks that it reaches again."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from purrform.geometry.arrays import Floats, Ints
from purrform.locomotion.chunks import TICK, TICKS_PER_UNIT
from purrform.locomotion.trajectory.jump_arc import JumpArc
from purrform.locomotion.trajectory.path_filter import Line
from purrform.locomotion.trajectory.requests import Stops, StyleTrack, TimedAction
from purrform.locomotion.trajectory.speed_profile import LOOK, Pacing, TimedChunk, pace, time_chunk
from purrform.locomotion.trajectory.stops import SHUFFLE, with_nodes

NO_STOPS = Stops(np.empty((0, Stops.width)))


@dataclass(frozen=True, eq=False)
class SpeedProfile:
    """A timing tick by tick, as the planner reads it."""

    places: Floats  # (ticks,), as fractional nodes
    wand_times: Floats  # (ticks,), the wand's own time at each
    seams: Ints  # the tick that starts each chunk, then the tick count
    stands: Floats  # (stands, 2), arrival and departure; the first and last are the line's ends
    actions: tuple[TimedAction, ...]  # those that need a stand come first, in order

    def standing_on(self, seams: Ints) -> "SpeedProfile":
        """The same with a longer last stand. The new `seams` end at the new tick count."""
        more, stands = int(seams[-1] - self.seams[-1]), self.stands.copy()
        stands[-1, 1] += more * TICK
        places, wand_times = (
            np.append(a, a[-1:].repeat(more)) for a in (self.places, self.wand_times)
        )
        return replace(self, places=places, wand_times=wand_times, seams=seams, stands=stands)


class Stand(NamedTuple):
    node: int
    arrive: float
    leave: float
    gone: float  # when the next node is reached


@dataclass(frozen=True, eq=False)
class Timing:
    """Times are time units from the line's start."""

    pacing: Pacing
    stops: Stops  # as `with_nodes` gives them
    chunks: tuple[TimedChunk, ...]
    seams: Ints  # the tick that starts each chunk, then the tick count

    @staticmethod
    def of(pacing: Pacing, stops: Stops = NO_STOPS) -> "Timing":
        stops = with_nodes(stops, pacing.line, pacing.room, pacing.rests)
        chunks: list[TimedChunk] = []
        for index in range(len(pacing.edges) - 1):
            chunks.append(time_chunk(pacing, index, _exit(chunks, index - 1), stops))
        return Timing(pacing, stops, tuple(chunks), np.cumsum([0, *(c.ticks for c in chunks)]))

    def changed(self, pacing: Pacing, stops: Stops, nodes: Sequence[int] = ()) -> "Timing":
        """What `of` gives for other stops, and a pacing that differs only between some `nodes`."""
        stops = with_nodes(stops, pacing.line, pacing.room, pacing.rests)
        nodes = [*nodes, *_differing(self.stops, stops)]
        if not nodes:
            return self
        chunks, ticks = list(self.chunks), np.diff(self.seams)
        for index in range(
            max(int(pacing.edges.searchsorted(min(nodes) - LOOK)) - 1, 0), len(ticks)
        ):
            entry = _exit(chunks, index - 1)
            if pacing.edges[index] > max(nodes) and entry == _exit(self.chunks, index - 1):
                break
            if not (chunk := time_chunk(pacing, index, entry, stops)).plays_like(chunks[index]):
                chunks[index], ticks[index] = chunk, chunk.ticks
        return Timing(pacing, stops, tuple(chunks), np.concatenate([[0], ticks.cumsum()]))

    @property
    def final(self) -> int:
        """The last node."""
        return int(self.pacing.edges[-1])

    def passing(self, wand: float) -> float:
        """When the animal first gets to where the wand was at one of its times."""
        index = self._chunk_of(int(self.pacing.line.times.searchsorted(wand)) - 1)
        clock, times = self.chunks[index].wand_clock
        after = min(max(int(times.searchsorted(wand)), 1), len(times) - 1)
        own = slice(after - 1, after + 1)
        return self._overall(index, float(np.interp(wand, times[own], clock[own])))

    def wand_at(self, time: float) -> float:
        index, local = self._local(time)
        return float(np.interp(local, *self.chunks[index].wand_clock))

    def stand_at(self, time: float) -> Stand | None:
        """The stand that the animal is in at a time, or has only just left."""
        index, local = self._local(time)
        node = max(int(self.chunks[index].arrive.searchsorted(local + 1e-9)) - 1, 0)
        return self._stand(int(self.pacing.edges[index]) + node)

    def stand_for(self, wand: float) -> Stand | None:
        """The stand that is made where the wand was at one of its times, if there is one."""
        row = int(self.stops.time.searchsorted(wand))
        if row < len(self.stops.time) and self.stops.time[row] == wand:
            return self._stand(int(self.stops.node[row]))
        passed = min(int(self.pacing.line.times.searchsorted(wand - 1e-9)), self.final)
        own = int(self.pacing.room.nearest(np.array([passed]))[0])
        near = range(max(own - SHUFFLE, 0), min(own + SHUFFLE, self.final) + 1)
        stands = map(self._stand, sorted(near, key=lambda node: abs(node - own)))
        return next(filter(None, stands), None)

    def wand_of(self, stand: Stand) -> float:
        """A time of the wand's that leads to a stand at any speed: the middle of its own rest."""
        times, node = self.pacing.line.times, stand.node
        is_rest = 0 < node < self.final and self.pacing.rests[node] > 0
        return float(times[node] + times[node + is_rest]) / 2

    def spans(self) -> Iterator[tuple[int, float, float]]:
        """The number, start and end of each action and pause, in order."""
        for index, chunk in enumerate(self.chunks):
            spans = self.seams[index] * TICK + chunk.spans * chunk.stretch
            yield from zip(chunk.numbers.tolist(), *spans.T.tolist(), strict=True)

    def profile(self, name_of: Callable[[int], str | None] = lambda _: None) -> SpeedProfile:
        """`name_of` gives an action's name by its number, or None if the animal only stands."""
        places, wand_times, stands = [], [], []
        for first, seam, chunk in zip(self.pacing.edges, self.seams, self.chunks, strict=False):
            nodes, wand = chunk.at_ticks()
            places.append(first + nodes)
            wand_times.append(wand)
            own = np.column_stack([chunk.arrive[chunk.stood], chunk.leave[chunk.stood]])
            stands.append(seam * TICK + own * chunk.stretch)
        named = ((name_of(number), start, end) for number, start, end in self.spans())
        actions = tuple(TimedAction(name, start, end) for name, start, end in named if name)
        joined = np.concatenate(places), np.concatenate(wand_times)
        return SpeedProfile(*joined, self.seams, np.concatenate(stands), actions)

    def _chunk_of(self, node: int) -> int:
        index = int(self.pacing.edges.searchsorted(node, "right")) - 1
        return min(max(index, 0), len(self.chunks) - 1)

    def _local(self, time: float) -> tuple[int, float]:
        """The chunk that a time falls in, and the chunk's own time then."""
        index = int(self.seams[1:-1].searchsorted(time * TICKS_PER_UNIT, "right"))
        return index, float(time - self.seams[index] * TICK) / self.chunks[index].stretch

    def _overall(self, index: int, local: float) -> float:
        return float(self.seams[index] * TICK + local * self.chunks[index].stretch)

    def _stand(self, node: int) -> Stand | None:
        index = self._chunk_of(node)
        chunk, own = self.chunks[index], node - int(self.pacing.edges[index])
        if not chunk.stood[own]:
            return None
        leave = chunk.leave[own]
        times = chunk.arrive[own], leave, leave + chunk.took[own : own + 1].sum()
        return Stand(node, *(self._overall(index, time) for time in times))


def plan_speed(line: Line, arcs: Sequence[JumpArc], style_track: StyleTrack) -> SpeedProfile:
    """Time a line on which nothing but jumps is placed."""
    return Timing.of(pace(line, arcs, style_track)).profile()


def _exit(chunks: Sequence[TimedChunk], index: int) -> float:
    return float(chunks[index].speeds[-1]) if index >= 0 else 0.0


def _differing(old: Stops, new: Stops) -> list[int]:
    """The first and last node of the stops that lie between two tables' common start and end."""
    rows = min(len(old.values), len(new.values))

    def common(way: int) -> int:
        unlike = (old.values[::way][:rows] != new.values[::way][:rows]).any(axis=1)
        return int(unlike.argmax()) if unlike.any() else rows

    head = common(1)
    tail = min(common(-1), rows - head)
    nodes = np.concatenate([each.node[head : len(each.node) - tail] for each in (old, new)])
    return [int(nodes.min()), int(nodes.max())] if len(nodes) else []
