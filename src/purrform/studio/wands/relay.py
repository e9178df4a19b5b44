"""Passes wands' readings to the page that last had the focus, and its status back to them.

Everything here is called on the event loop.
"""

import asyncio
from typing import Literal

from purrform.studio.broadcast import Outbox
from purrform.studio.messages.wands import Attend, Reading, Relayed, WandKind, WandStatus

_GATHER = 0.008  # seconds of readings in one message
_BATCH = 1000  # readings in one message, at most
_BACKLOG = 2000  # unsent messages, at which a page is taken to have stopped reading

Link = Literal["live", "lost", "closed"]


class Relay:
    def __init__(self) -> None:
        self._pages: dict[Outbox, WandStatus] = {}  # the last has the wands
        self._wands: dict[str, RelayedWand] = {}

    def connect(self, id: str, name: str, kind: WandKind) -> "RelayedWand":
        """A wand that comes back under the same `id` takes the place of its old handle."""
        wand = RelayedWand(self, id, name, kind)
        if old := self._wands.get(id):
            old.lost()
        self._wands[id] = wand
        wand.send()
        return wand

    @property
    def status(self) -> WandStatus | None:
        """None while no page is open."""
        return next(reversed(self._pages.values()), None)

    def attend(self, page: Outbox, request: Attend) -> None:
        before = self._page
        # A take is not snatched from a hand that is in the middle of recording.
        if request.claims and not (self.status and self.status.recording):
            self._pages.pop(page, None)
        elif page not in self._pages:
            self._pages = {page: request.status, **self._pages}
        self._pages[page] = request.status
        self._moved(before)

    def leave(self, page: Outbox) -> None:
        before = self._page
        self._pages.pop(page, None)
        self._moved(before)

    def holds(self, wand: "RelayedWand") -> bool:
        return self._wands.get(wand.id) is wand

    def deliver(self, news: Relayed) -> None:
        page = self._page
        if page is not None and (page.backlog < _BACKLOG or not news.readings):
            page.put(news.model_dump_json())
        if news.link == "closed":
            del self._wands[news.id]

    @property
    def _page(self) -> Outbox | None:
        return next(reversed(self._pages), None)

    def _moved(self, page: Outbox | None) -> None:
        """Hand the wands over, if `page` had them and no longer does."""
        if page is not self._page:
            for wand in self._wands.values():
                if page is not None:
                    page.put(wand.news("closed").model_dump_json())
                wand.send()


class RelayedWand:
    """One device's handle. It does nothing once it is closed, or another has taken its place."""

    def __init__(self, relay: Relay, id: str, name: str, kind: WandKind) -> None:
        self._relay, self.id, self._name, self._kind = relay, id, name, kind
        self._link: Link = "live"
        self._readings: list[Reading] = []

    def read(self, reading: Reading) -> None:
        """Its stamp is on any steady clock, which the page lines up with its own."""
        self._link = "live"
        self._readings.append(reading)
        if len(self._readings) == 1:
            asyncio.get_running_loop().call_later(_GATHER, self._flush)
        elif len(self._readings) >= _BATCH:
            self.send()

    def command(self, id: str) -> None:
        """Run the menu's command with this `id`."""
        self.send(id)

    def lost(self) -> None:
        """It has dropped out. What it was recording is kept, and the next reading revives it."""
        self._link = "lost"
        self.send()

    def close(self) -> None:
        self._link = "closed"
        self.send()

    def send(self, command: str | None = None) -> None:
        readings, self._readings = self._readings, []
        if self._relay.holds(self):
            news = self.news(self._link)
            self._relay.deliver(news.model_copy(update={"readings": readings, "command": command}))

    def news(self, link: Link) -> Relayed:
        return Relayed(
            id=self.id, name=self._name, kind=self._kind, link=link, readings=[], command=None
        )

    def _flush(self) -> None:
        if self._readings:
            self.send()
