"""A take with its plan, and with ids for its parts. It may have no path yet."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from itertools import count, islice

import numpy as np

from purrform.errors import PurrformError
from purrform.layers.clips import Place
from purrform.playback.plan import Plan, plan
from purrform.runtime.cache import cached_on_owner
from purrform.stage.stage import Stage
from purrform.studio.grounds.waiting_place import waiting_place
from purrform.take.document import Take
from purrform.take.paths import jumps_of
from purrform.take.timeline import Timeline
from purrform.wand.recording import Recording

# Ids last as long as the studio runs, through Undo and Redo, and are never stored.

_UNUSED = count(1)


@dataclass(frozen=True)
class Edited:
    """What an edit makes of a take. A path or a layer that is `removed` takes what it owns."""

    take: Take
    removed: Collection[int] = ()
    note: str | None = None  # for whoever made the edit
    moved: tuple[int, int] | None = None  # a jump that is now another path's last, and that path


@dataclass(frozen=True)
class Ids:
    """An id for each part of a take, in the order of the take's own parts."""

    paths: tuple[int, ...] = ()
    actions: tuple[int, ...] = ()
    layers: tuple[int, ...] = ()
    blocks: tuple[int, ...] = ()
    marks: tuple[int, ...] = ()
    looks: tuple[int, ...] = ()
    # Each path's jumps and each layer's clips, by their owner's id.
    owned: Mapping[int, tuple[int, ...]] = field(default_factory=dict)

    def after(
        self, take: Take, removed: Collection[int] = (), moved: tuple[int, int] | None = None
    ) -> "Ids":
        """The ids of an edited take. An edit keeps the order of what stays, and adds at the end."""

        def carried(ids: tuple[int, ...], parts: Collection[object]) -> tuple[int, ...]:
            kept = [each for each in ids if each not in removed][: len(parts)]
            return (*kept, *islice(_UNUSED, len(parts) - len(kept)))

        paths, layers = carried(self.paths, take.paths), carried(self.layers, take.layers)
        parts: list[Collection[object]] = [jumps_of(path, take.stage) for path in take.paths]
        parts += [layer.clips for layer in take.layers]
        before = dict(self.owned)
        if moved:
            before = {
                owner: tuple(n for n in ids if n != moved[0]) for owner, ids in before.items()
            }
            before[moved[1]] += moved[:1]
        owned = {
            owner: carried(before.get(owner, ()), own)
            for owner, own in zip((*paths, *layers), parts, strict=True)
        }
        actions, blocks = (
            carried(self.actions, take.actions),
            carried(self.blocks, take.stage.blocks),
        )
        marks, looks = carried(self.marks, take.marks), carried(self.looks, take.looks)
        return Ids(paths, actions, layers, blocks, marks, looks, owned)

    def all(self) -> set[int]:
        parts = self.paths, self.actions, self.layers, self.blocks, self.marks, self.looks
        return set().union(*parts, *self.owned.values())

    def path(self, id_: int) -> int:
        return _index(self.paths, id_, "path")

    def action(self, id_: int) -> int:
        return _index(self.actions, id_, "action")

    def layer(self, id_: int) -> int:
        return _index(self.layers, id_, "layer")

    def block(self, id_: int) -> int:
        return _index(self.blocks, id_, "block")

    def mark(self, id_: int) -> int:
        return _index(self.marks, id_, "mark")

    def look(self, id_: int) -> int:
        return _index(self.looks, id_, "look")

    def jump(self, id_: int) -> tuple[int, int]:
        """The index of its path, and its own among `jumps_of` that."""
        return self._within(self.paths, id_, "jump")

    def clip(self, id_: int) -> tuple[int, int]:
        """The index of its layer, and its own."""
        return self._within(self.layers, id_, "clip")

    def _within(self, owners: tuple[int, ...], id_: int, noun: str) -> tuple[int, int]:
        for index, owner in enumerate(owners):
            if id_ in self.owned[owner]:
                return index, self.owned[owner].index(id_)
        raise _gone(noun)


@dataclass(frozen=True, eq=False)
class PlannedTake:
    take: Take
    plan: Plan
    ids: Ids

    @property
    def duration(self) -> float:
        """Seconds. There are none until the take has a path, an action or a clip."""
        take = self.take
        is_empty = not (take.paths or take.actions or take.layers or take.looks)
        return 0.0 if is_empty else self.plan.duration

    @property
    def timeline(self) -> Timeline:
        return self.plan._locomotion.timeline

    def time_of(self, place: Place) -> float:
        return self.timeline.time_of(place)

    def action_times(self) -> list[float]:
        """When each action starts, which is only near its place: the animal stops for it first."""
        return [self.timeline.action_spans[n][0] for n in range(len(self.take.actions))]

    def place_at(self, seconds: float, lasting: float | None = None) -> Place:
        """With no path yet, acting is not held in a stand: it goes with the first that is drawn."""
        if not self.take.paths:
            return Place(wait=seconds, stay=None if lasting is not None else 0.0)
        return self.timeline.place_at(seconds, lasting)


def plan_take(take: Take, ids: Ids | None = None, before: PlannedTake | None = None) -> PlannedTake:
    """Plan a take. Giving the take as it was `before` an edit saves some planning."""
    reuse = before.plan if before else None
    return PlannedTake(take, plan(playable(take), reuse=reuse), ids or Ids().after(take))


def new_take() -> Take:
    return Take(stage=Stage.playroom())


def playable(take: Take) -> Take:
    """The take itself, or if it has no path, one in which the animal stands and waits."""
    return take if take.paths else take.with_path(_stand(take.stage, take.rig.hip_height))


@cached_on_owner
def _stand(stage: Stage, hip_height: float) -> Recording:
    return Recording(np.array([0.0, 1e-3]), np.tile(waiting_place(stage, hip_height), (2, 1)))


def _index(ids: tuple[int, ...], id_: int, noun: str) -> int:
    if id_ not in ids:
        raise _gone(noun)
    return ids.index(id_)


def _gone(noun: str) -> PurrformError:
    return PurrformError(f"That {noun} is no longer in the take, so nothing was changed.")
