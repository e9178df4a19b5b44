"""Follows the tracker that the user names, in a thread, and passes its samples to the relay."""

import asyncio
import threading
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial

from starlette.requests import Request
from starlette.routing import Route

from purrform.studio.http import api_routes, read_order
from purrform.studio.messages.wands import Reading, TrackerOrder, TrackerStatus
from purrform.studio.session import Session
from purrform.studio.wands.relay import RelayedWand
from purrform.wand.trackers.address import Sample, parse_address
from purrform.wand.trackers.client import TrackerClient

_REPORT = 0.25  # seconds between statuses
_PATIENCE = 1.5  # seconds of silence before it is explained, and a recording is ended
_OFF = TrackerStatus(
    state="off", url="", name="", names=[], position=None, rate=0, advice="", remedy=""
)


class TrackerRoutes:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._bridge: _Bridge | None = None
        self._turns = asyncio.Lock()

    def routes(self) -> list[Route]:
        return api_routes(self._session, "/api/", ("POST", "tracker", self._follow))

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        self._session.broadcast.publish(_OFF)
        try:
            yield
        finally:
            if self._bridge:
                self._bridge.stop()

    async def _follow(self, request: Request) -> None:
        url = (await read_order(request, TrackerOrder)).url
        address = None if url is None else parse_address(url)
        async with self._turns:
            if old := self._bridge:
                self._bridge = None
                old.stop()
                await asyncio.to_thread(old.thread.join)  # it may hold the port that is wanted
            if url and address:
                client = await asyncio.to_thread(TrackerClient, address)
                self._bridge = _Bridge(self._session, url, client)


class _Bridge:
    """The follower belongs to the thread, and the relay to the event loop."""

    def __init__(self, session: Session, url: str, client: TrackerClient) -> None:
        self._session, self._url = session, url
        self._loop = asyncio.get_running_loop()
        self._wand: RelayedWand | None = None
        self._state = "waiting"
        self._stopping = threading.Event()
        session.broadcast.publish(self._status(client, 0))
        self.thread = threading.Thread(target=self._run, args=(client,), daemon=True)
        self.thread.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._wand:
            self._wand.close()
        self._session.broadcast.publish(_OFF)

    def _run(self, client: TrackerClient) -> None:
        reported, counted, rate = time.monotonic(), 0, 0.0
        sent: Sample | None = None
        with client:
            while not self._stopping.is_set():
                samples, held = client.poll(), client.decoder.held
                # A sender that speaks only when it moves may press a button in between.
                if not samples and sent and sent.held != held and client.silence < _PATIENCE:
                    samples = [sent._replace(held=held)]
                if samples:
                    sent = samples[-1]
                    self._post(partial(self._pass_on, client.decoder.name, samples))
                if (seconds := time.monotonic() - reported) >= _REPORT:
                    lately = (client.count - counted) / seconds
                    rate = lately if abs(lately - rate) > 0.2 * rate else 0.8 * rate + 0.2 * lately
                    reported, counted = reported + seconds, client.count
                    self._post(partial(self._report, self._status(client, rate)))

    def _post(self, work: Callable[[], None]) -> None:
        def unless_stopped() -> None:
            if not self._stopping.is_set():
                work()

        with suppress(RuntimeError):  # the studio has stopped
            self._loop.call_soon_threadsafe(unless_stopped)

    def _status(self, client: TrackerClient, rate: float) -> TrackerStatus:
        latest, is_silent = client.latest, client.silence > _PATIENCE
        advice, remedy = client.extent.doubt() or ("", "")
        return TrackerStatus(
            state="waiting" if latest is None else "lost" if is_silent else "live",
            url=self._url,
            name=client.decoder.name[:100],
            names=[name for name in client.decoder.names if len(name) <= 100][:24],
            position=latest.position if latest else None,
            rate=round(rate),
            advice=client.why_silent() if latest is None and is_silent else advice,
            remedy=remedy,
        )

    def _pass_on(self, name: str, samples: list[Sample]) -> None:
        self._wand = self._wand or self._session.relay.connect("tracker", name[:100], "tracker")
        self._state = "live"
        for each in samples:
            self._wand.read(
                Reading(
                    stamp=1000 * each.time,
                    position=each.position,
                    orientation=each.turn,
                    act="act" in each.held,
                    camera="camera" in each.held,
                    menu="menu" in each.held,
                )
            )

    def _report(self, status: TrackerStatus) -> None:
        if self._wand and status.state == "lost" != self._state:
            self._wand.lost()
        self._state = status.state
        self._session.broadcast.publish(status)
