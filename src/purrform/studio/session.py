"""The one take that every page shares, with its plan and its undo history."""

import asyncio
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from purrform.rig.model import Rig
from purrform.studio.animals.state import describe_animal
from purrform.studio.broadcast import Broadcast
from purrform.studio.messages.state import Animal, Starting, State
from purrform.studio.planned_take import Edited, Ids, PlannedTake, plan_take
from purrform.studio.strokes import WandStroke
from purrform.studio.take_state import describe
from purrform.studio.wands.relay import Relay
from purrform.take.document import Take

HISTORY = 500  # steps that can be undone

Make = Callable[[PlannedTake], Edited]


@dataclass(frozen=True)
class HistoryStep:
    take: Take
    ids: Ids
    label: str  # of the edit that lies between this take and the next nearer to now


@dataclass(frozen=True)
class AppliedEdit:
    """An edit, worked out on `base`."""

    make: Make
    label: str
    base: PlannedTake
    planned: PlannedTake
    state: State
    note: str | None


class Session:
    """Changes are made one at a time, each planned in a thread so that frames keep coming.

    A drag is only previewed until it is let go, so saving and Undo never meet half of one.
    """

    def __init__(self) -> None:
        self.broadcast = Broadcast()
        self.relay = Relay()
        self.ready = asyncio.Event()
        self.strokes: set[WandStroke] = set()  # those still open that will be kept
        self.watchers: list[Callable[[], None]] = []  # called after each change
        self.now: PlannedTake
        self.shown: PlannedTake  # `now`, or a preview of an edit to it
        self.given: Take  # what came with the take, as against the user's own work
        self.animal: Animal
        self.revision = self.opened = 0
        self._state: State  # of `now`
        self._past: deque[HistoryStep] = deque(maxlen=HISTORY)
        self._future: list[HistoryStep] = []
        self._previews: dict[object, AppliedEdit] = {}  # by author
        self._lock = asyncio.Lock()
        self._rig: Rig | None = None

    async def start(self, take: Take) -> None:
        """Open the first take."""
        await self.open(take)
        self.broadcast.withdraw(Starting)
        self.ready.set()

    async def open(self, take: Take, given: Take | None = None) -> None:
        """Put another take in place of this one, with no history. If it fails, nothing changes.

        All of it counts as `given`, unless that says otherwise.
        """
        async with self._lock:
            planned, state = await asyncio.to_thread(_prepare, take, None)
            self._past.clear()
            self._future.clear()
            self._previews.clear()
            self.strokes.clear()
            self.given = given or take
            self.opened += 1
            self._adopt(planned, state)

    async def change(self, make: Make, label: str) -> AppliedEdit:
        """Make an edit, as one step of Undo."""
        async with self._lock:
            change = await asyncio.to_thread(_work_out, make, label, self.now)
            self._commit(change)
            return change

    async def preview(self, make: Make, label: str, author: object) -> None:
        """Show what an edit would do, in place of the author's last preview."""
        async with self._lock:
            change = await asyncio.to_thread(_work_out, make, label, self.now)
            self._previews[author] = change
            self._show(change.planned, change.state)

    async def release(self, author: object, *, keep: bool) -> None:
        """Make the edit that an author previewed last, or drop it."""
        async with self._lock:
            if not (change := self._previews.pop(author, None)):
                return
            if keep and change.base is not self.now:  # another tab has made an edit since
                change = await asyncio.to_thread(_work_out, change.make, change.label, self.now)
            if keep:
                self._commit(change)
            else:
                self._show(self.now, self._state)

    async def step(self, *, back: bool) -> None:
        """Undo or redo, if there is anything to."""
        async with self._lock:
            source, target = (self._past, self._future) if back else (self._future, self._past)
            if source:
                planned, state = await asyncio.to_thread(
                    _prepare, source[-1].take, source[-1].ids, self.now
                )
                target.append(HistoryStep(self.now.take, self.now.ids, source.pop().label))
                self._adopt(planned, state)

    def snapshot(self) -> Callable[[], Take]:
        """The take as it would be if every open stroke were cut off now. Call it in any thread."""
        now, endings = self.now, [stroke.ending(finished=False) for stroke in self.strokes]

        def finish() -> Take:
            take = now.take
            for ending in filter(None, endings):
                take = ending(
                    now if take is now.take else plan_take(take, now.ids.after(take))
                ).take
            return take

        return finish

    def _commit(self, change: AppliedEdit) -> None:
        if change.planned.take == self.now.take:  # an Undo of it would seem to do nothing
            self._show(self.now, self._state)
            return
        self._past.append(HistoryStep(self.now.take, self.now.ids, change.label))
        self._future.clear()
        self._adopt(change.planned, change.state)

    def _adopt(self, planned: PlannedTake, state: State) -> None:
        self.now, self._state = planned, state
        if planned.take.rig is not self._rig:
            self._rig = planned.take.rig
            self.animal = describe_animal(self._rig)
            self.broadcast.publish(self.animal)
        self._show(planned, state)
        for watcher in self.watchers:
            watcher()

    def _show(self, planned: PlannedTake, state: State) -> None:
        self.shown = planned
        self.revision += 1
        history = {
            "revision": self.revision,
            "opened": self.opened,
            "undo": self._past[-1].label if self._past else None,
            "redo": self._future[-1].label if self._future else None,
        }
        self.broadcast.publish(state.model_copy(update=history))


def _work_out(make: Make, label: str, base: PlannedTake) -> AppliedEdit:
    edited = make(base)
    ids = base.ids.after(edited.take, edited.removed, edited.moved)
    planned, state = _prepare(edited.take, ids, base)
    return AppliedEdit(make, label, base, planned, state, edited.note)


def _prepare(
    take: Take, ids: Ids | None, before: PlannedTake | None = None
) -> tuple[PlannedTake, State]:
    planned = plan_take(take, ids, before)
    return planned, describe(planned)
