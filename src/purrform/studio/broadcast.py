"""Messages on their way to pages. A page that is slow to read holds up nobody else."""

import asyncio
from collections.abc import Hashable, Iterator
from contextlib import contextmanager

from purrform.studio.messages.base import Message


class Outbox:
    """One page's queue, in which a message takes the place of an unsent one with the same key."""

    def __init__(self) -> None:
        self._texts: dict[Hashable, str] = {}
        self._filled = asyncio.Event()

    def put(self, text: str, key: Hashable = None) -> None:
        self._texts[object() if key is None else key] = text
        self._filled.set()

    @property
    def backlog(self) -> int:
        return len(self._texts)

    async def get(self) -> str:
        while not self._texts:
            self._filled.clear()
            await self._filled.wait()
        return self._texts.pop(next(iter(self._texts)))


class Broadcast:
    """Sends messages to every open page. One that joins late gets the latest of each type."""

    def __init__(self) -> None:
        self._latest: dict[type[Message], str] = {}
        self._outboxes: set[Outbox] = set()

    def publish(self, message: Message) -> None:
        text = self._latest[type(message)] = message.model_dump_json()
        for outbox in self._outboxes:
            outbox.put(text, type(message))

    def withdraw(self, kind: type[Message]) -> None:
        self._latest.pop(kind, None)

    @contextmanager
    def subscribe(self) -> Iterator[Outbox]:
        outbox = Outbox()
        for kind, text in self._latest.items():
            outbox.put(text, kind)
        self._outboxes.add(outbox)
        try:
            yield outbox
        finally:
            self._outboxes.discard(outbox)
