"""The open take's file: opening, saving, unsaved changes, and offering autosaves back."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, nullcontext, suppress
from pathlib import Path

from purrform.errors import PurrformError, located
from purrform.studio.files import autosave, places
from purrform.studio.files.autosave import PERIOD, Autosave
from purrform.studio.files.documents import Question, TakeFile, write
from purrform.studio.messages.files import Card, FileStatus, OfferAnswer, SaveOrder
from purrform.studio.planned_take import PlannedTake
from purrform.studio.session import Session
from purrform.take.document import Take

Reader = Callable[[], tuple[Take, TakeFile]]


class OpenDocument:
    """`take` is the one that the session starts with, and `path` its .purr, if it has one."""

    def __init__(self, session: Session, take: Take, path: Path | None) -> None:
        self.document = TakeFile.of(path) if path else TakeFile()
        self._session = session
        self._saved: Take | None = take  # undo gives back the very same object
        self._autosave = Autosave(session)
        self._lock = asyncio.Lock()
        self._serial = 0
        self._offer: Card | None = None
        self._unreadable: str | None = None
        self._status: FileStatus | None = None
        self._folder = places.shown(places.takes_folder())

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        self._offer = await asyncio.to_thread(autosave.on_offer)
        self._unreadable = _news_of(await asyncio.to_thread(autosave.unreadable))
        self._session.watchers.append(self._publish)
        stop = asyncio.Event()
        keeper = asyncio.create_task(self._keep(stop))
        try:
            yield
        finally:
            stop.set()  # rather than cancelling, which would leave a write running
            await keeper
            self._autosave.leave()

    def check_saved(self) -> None:
        if self._session.now.take is not self._saved or self._session.strokes:
            raise Question("unsaved", "The take has unsaved changes. Save or discard them first.")

    async def open(self, read: Reader, *, discard: bool, slot: autosave.Slot | None = None) -> None:
        """Put what `read` returns in the take's place. If that fails, nothing changes."""
        if not discard:
            self.check_saved()
        agreed = self._session.now.take
        take, document = await asyncio.to_thread(read)
        given = await asyncio.to_thread(slot.given, take) if slot else take
        async with self._lock:
            shown: list[PlannedTake] = [self._session.now]
            was_given = self._session.given

            def note() -> None:
                shown.append(self._session.now)

            self._session.watchers.append(note)
            try:
                with located(document.name) if document.name else nullcontext():
                    await self._session.open(take, given)
            finally:
                self._session.watchers.remove(note)
            last, left, was_saved = shown[-2], self.document, self._saved
            self.document, self._saved = document, None if slot else take
            self._serial, self._offer = self._serial + 1, None
            self._publish()
            if last.take is not agreed and last.take is not was_saved:
                # Another tab made an edit meanwhile, which nobody agreed to lose.
                await asyncio.to_thread(
                    self._autosave.write, last.take, left, last.duration, was_given
                )
                self._autosave.leave()
                self._offer = await asyncio.to_thread(autosave.on_offer)
            await asyncio.to_thread(self._autosave.adopt, slot)
        self._publish()

    async def restore(self, key: str, *, discard: bool) -> None:
        slot = await asyncio.to_thread(autosave.claim, key)
        try:
            await self.open(slot.read, discard=discard, slot=slot)
        except PurrformError:
            slot.release()
            raise

    async def answer(self, answer: OfferAnswer) -> None:
        if answer.answer == "later":
            await asyncio.to_thread(autosave.put_off)
        else:
            with suppress(PurrformError):  # it is gone already, or in use again
                await asyncio.to_thread(lambda: autosave.claim(answer.key).delete())
        if self._offer and self._offer.key == answer.key:
            self._offer = None
        self._publish()

    async def save(self, order: SaveOrder) -> None:
        async with self._lock:
            if order.serial != self._serial:
                raise PurrformError(
                    "Another tab opened a different take just then, so nothing was saved."
                )
            take = self._session.now.take
            self.document = await asyncio.to_thread(
                write, take, self.document, order.name, overwrite=order.overwrite
            )
            self._saved = take
            await self._autosave.update(self.document, take)
        self._publish()

    def status(self) -> FileStatus:
        path = self.document.path
        return FileStatus(
            serial=self._serial,
            name=self.document.name,
            place=places.shown(path) if path else None,
            folder=self._folder,
            unsaved=self._session.now.take is not self._saved,
            offer=self._offer,
            unreadable=self._unreadable,
            trouble=self._autosave.trouble,
        )

    def _publish(self) -> None:
        if self._session.now.take is not self._saved:
            self._offer = None  # the user has moved on, and it stays under Open
            self._unreadable = None
        if (status := self.status()) != self._status:
            self._status = status
            self._session.broadcast.publish(status)

    async def _keep(self, stop: asyncio.Event) -> None:
        last = False
        while not last:
            with suppress(TimeoutError):
                last = await asyncio.wait_for(stop.wait(), PERIOD)
            if self._session.ready.is_set():
                async with self._lock:
                    await self._autosave.update(self.document, self._saved)
                self._publish()


def _news_of(unreadable: list[Path]) -> str | None:
    if not unreadable:
        return None
    if len(unreadable) == 1:
        return (
            f"An autosave cannot be read. It is kept as {places.shown(unreadable[0])}. "
            "Move or delete it to stop this message."
        )
    folders = ", ".join(places.legible(path.parent.name) for path in unreadable)
    return (
        f"{len(unreadable)} autosaves cannot be read. They are kept in "
        f"{places.shown(places.autosave_folder())}, as {folders}. "
        "Move or delete them to stop this message."
    )
