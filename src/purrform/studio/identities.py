"""Numbers by which pages name the parts of a take, since an index shifts when another part goes.

They last as long as the studio runs, through Undo and Redo, and are never stored.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from itertools import count, islice

from purrform.errors import PurrformError
from purrform.take.document import Take
from purrform.take.reshaping import jumps_of

_UNUSED = count(1)


@dataclass(frozen=True)
class Ids:
    """In the order of the take's own parts."""

    paths: tuple[int, ...] = ()
    actions: tuple[int, ...] = ()
    layers: tuple[int, ...] = ()
    blocks: tuple[int, ...] = ()
    # Each path's jumps and each layer's clips, by their owner's id.
    owned: Mapping[int, tuple[int, ...]] = field(default_factory=dict)

    def after(self, take: Take, removed: Collection[int] = ()) -> "Ids":
        """Those of an edited take. An edit keeps the order of what stays, and adds at the end."""

        def carried(ids: tuple[int, ...], parts: Collection[object]) -> tuple[int, ...]:
            kept = [each for each in ids if each not in removed][: len(parts)]
            return (*kept, *islice(_UNUSED, len(parts) - len(kept)))

        paths, layers = carried(self.paths, take.paths), carried(self.layers, take.layers)
        parts: list[Collection[object]] = [*map(jumps_of, take.paths)]
        parts += [layer.clips for layer in take.layers]
        owned = {
            owner: carried(self.owned.get(owner, ()), own)
            for owner, own in zip((*paths, *layers), parts, strict=True)
        }
        actions, blocks = (
            carried(self.actions, take.actions),
            carried(self.blocks, take.stage.blocks),
        )
        return Ids(paths, actions, layers, blocks, owned)

    def all(self) -> set[int]:
        return set().union(self.paths, self.actions, self.layers, self.blocks, *self.owned.values())

    def path(self, id_: int) -> int:
        return _index(self.paths, id_, "path")

    def action(self, id_: int) -> int:
        return _index(self.actions, id_, "action")

    def layer(self, id_: int) -> int:
        return _index(self.layers, id_, "layer")

    def block(self, id_: int) -> int:
        return _index(self.blocks, id_, "block")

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


@dataclass(frozen=True)
class Edited:
    """What an edit makes of a take. A path or a layer that is `removed` takes what it owns."""

    take: Take
    removed: Collection[int] = ()
    note: str | None = None  # for whoever made the edit


def _index(ids: tuple[int, ...], id_: int, noun: str) -> int:
    if id_ not in ids:
        raise _gone(noun)
    return ids.index(id_)


def _gone(noun: str) -> PurrformError:
    return PurrformError(f"That {noun} is no longer in the take, so nothing was changed.")
