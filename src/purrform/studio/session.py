"""The one take that every page shares: its history, its plan, and who is told of changes."""

import asyncio
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from purrform.errors import PurrformError
from purrform.geometry.compiling import is_compiled
from purrform.rig.model import Rig
from purrform.studio.audience import Audience
from purrform.studio.casting.describing import describe_animal
from purrform.studio.describing import describe
from purrform.studio.messages.state import Animal, Starting, State
from purrform.studio.staging import Staged, rehearse, stage
from purrform.studio.strokes import Stroke
from purrform.studio.wands.relay import Relay
from purrform.take.document import Take

HISTORY = 500  # steps that can be undone


@dataclass(frozen=True)
class Step:
    take: Take
    label: str  # of the edit that lies between this take and the next nearer to now


@dataclass(frozen=True)
class _Drag:
    key: tuple[object, int]  # who makes it, and their number for it
    base: Staged


class Session:
    """Changes are made one at a time, each planned in a thread so that frames keep coming."""

    def __init__(self) -> None:
        self.audience = Audience()
        self.relay = Relay()
        self.ready = asyncio.Event()
        self.strokes: set[Stroke] = set()  # those still open that will be kept
        self.watchers: list[Callable[[], None]] = []  # called after each change
        self.now: Staged
        self.animal: Animal
        self._past: deque[Step] = deque(maxlen=HISTORY)
        self._future: list[Step] = []
        self._drag: _Drag | None = None
        self._lock = asyncio.Lock()
        self.revision = self.opened = 0
        self._latest: tuple[object, int] = None, 0  # the last author, and what they started from
        self._rig: Rig | None = None

    async def start(self, take: Take) -> None:
        """Compile whatever the engine needs, and open the first take."""
        self.audience.publish(Starting(compiling=not is_compiled()))
        await asyncio.to_thread(rehearse, take.rig)
        await self.open(take)
        self.audience.withdraw(Starting)
        self.ready.set()

    async def open(self, take: Take) -> None:
        """Put another take in place of this one, with no history. If it fails, nothing changes."""
        async with self._lock:
            staged, state = await asyncio.to_thread(_prepare, take)
            self._past.clear()
            self._future.clear()
            self.strokes.clear()
            self.opened += 1
            self._show(staged, state, None)

    async def change(
        self,
        make: Callable[[Staged], Take],
        label: str,
        author: object,
        seen: int | None = None,
        gesture: int | None = None,
    ) -> Staged:
        """Make an edit. `seen` is the revision that it was aimed at, if it depends on one."""
        async with self._lock:
            last, since = self._latest
            if seen is not None and seen < (since if last is author else self.revision):
                raise PurrformError(
                    "The take was changed in another tab just then, so this edit was left out. "
                    "Make it again."
                )
            drag = self._drag if self._drag and self._drag.key == (author, gesture) else None
            base = drag.base if drag else self.now
            staged, state = await asyncio.to_thread(lambda: _prepare(make(base)))
            if not drag:
                self._past.append(Step(base.take, label))
            self._future.clear()
            self._show(staged, state, author)
            self._drag = None if gesture is None else _Drag((author, gesture), base)
            return staged

    async def step(self, *, back: bool, author: object) -> None:
        """Undo or redo, if there is anything to."""
        async with self._lock:
            source, target = (self._past, self._future) if back else (self._future, self._past)
            if source:
                staged, state = await asyncio.to_thread(_prepare, source[-1].take)
                target.append(Step(self.now.take, source.pop().label))
                self._show(staged, state, author)

    def snapshot(self) -> Callable[[], Take]:
        """The take as it would be if every open stroke ended now. Call the result in any thread."""
        now, endings = self.now, [stroke.ending() for stroke in self.strokes]

        def finish() -> Take:
            take = now.take
            for ending in endings:
                take = ending(now if take is now.take else stage(take)) or take
            return take

        return finish

    def _show(self, staged: Staged, state: State, author: object) -> None:
        if author is None or author is not self._latest[0]:
            self._latest = author, self.revision
        self.now, self._drag = staged, None
        self.revision += 1
        if staged.take.rig is not self._rig:
            self._rig = staged.take.rig
            self.animal = describe_animal(self._rig)
            self.audience.publish(self.animal)
        history = {
            "revision": self.revision,
            "opened": self.opened,
            "undo": self._past[-1].label if self._past else None,
            "redo": self._future[-1].label if self._future else None,
        }
        self.audience.publish(state.model_copy(update=history))
        for watcher in self.watchers:
            watcher()


def _prepare(take: Take) -> tuple[Staged, State]:
    staged = stage(take)
    return staged, describe(staged)
