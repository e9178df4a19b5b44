"""The application that phones reach: pairing, and exchanging wand readings.

It is all that the network can reach. It is given no session, so it has no access to takes or files.
"""

import asyncio
import re
import secrets
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, HTTPConnection, Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from purrform.errors import PurrformError, unused_name
from purrform.studio.guard import Gate
from purrform.studio.http import as_json, read_order
from purrform.studio.messages.files import Refusal
from purrform.studio.messages.wands import Echo, Exchange, Paired, PairedDevice, PairOrder, WandKind
from purrform.studio.wands.relay import Relay, RelayedWand

CODE_LIFE = 600.0  # seconds; long enough to read a browser's warning
KEY_LIFE = 12 * 3600.0
TRIES = 10  # wrong codes that withdraw the right one, so a guesser has one chance in ten million
MOST_DEVICES = 8
_DIGITS = 8

_SILENCE = 2.0  # seconds

LARGEST = 100_000  # bytes in a request
_PATIENCE = 10.0  # seconds for a request's body
# Any name but these may be a web site's, pointed at this machine. A number cannot be.
_HOST = re.compile(r"(localhost|\d{1,3}(\.\d{1,3}){3})(:\d+)?")


@dataclass(frozen=True)
class Device:
    id: str
    name: str
    kind: WandKind
    until: float
    key: str = field(repr=False)


class _UnpairedError(PurrformError):
    pass


class _LanGate(Gate):
    advice = "Scan the QR code that the studio shows under Wands, or type the address beside it."

    def admits(self, request: HTTPConnection) -> bool:
        return bool(_HOST.fullmatch(request.headers.get("host", "").lower()))


class Pairing:
    """The pairing code and the paired devices. It uses wall time, which runs on during sleep."""

    def __init__(self, clock: Callable[[], float] = time.time) -> None:
        self._clock = clock
        self._devices: list[Device] = []
        self._code, self._until, self._tries = "", 0.0, 0

    def offer(self) -> None:
        """Make a new code, in place of any other."""
        self._code = f"{secrets.randbelow(10**_DIGITS):0{_DIGITS}}"
        self._until, self._tries = self._clock() + CODE_LIFE, TRIES

    @property
    def seconds_left(self) -> float:
        return max(0.0, self._until - self._clock()) if self._tries else 0.0

    @property
    def code(self) -> str | None:
        return self._code if self.seconds_left else None

    @property
    def devices(self) -> list[Device]:
        return [each for each in self._devices if self._clock() < each.until]

    def pair(self, code: str, name: str, kind: WandKind = "phone") -> Device:
        if self.code is None:
            raise PurrformError(
                "That code has expired or has been used. Ask for a new one in the studio, "
                "under Wands."
            )
        if not _same("".join(filter(str.isdecimal, code)), self._code):
            self._tries -= 1
            raise PurrformError("That is not the code that the studio shows now. Check it there.")
        devices = self.devices
        if len(devices) >= MOST_DEVICES:
            raise PurrformError(f"{MOST_DEVICES} devices are paired. Unpair one in the studio.")
        self._tries = 0
        device = Device(
            id=f"phone-{secrets.token_hex(4)}",
            name=unused_name(name, {each.name for each in devices}, " "),
            kind=kind,
            until=self._clock() + KEY_LIFE,
            key=secrets.token_urlsafe(24),
        )
        self._devices = [*devices, device]
        return device

    def holder_of(self, key: str) -> Device | None:
        return next((each for each in self.devices if _same(key, each.key)), None)

    def unpair(self, id: str) -> None:
        self._devices = [each for each in self._devices if each.id != id]


class Phones:
    def __init__(self, relay: Relay, pairing: Pairing) -> None:
        self.pairing, self._relay = pairing, relay
        self._wands: dict[str, RelayedWand] = {}
        self._timers: dict[str, asyncio.TimerHandle] = {}  # of those that are live

    def exchange(self, device: Device, news: Exchange) -> Echo:
        if device.id not in self._wands:
            self._wands[device.id] = self._relay.connect(device.id, device.name, device.kind)
        wand, status = self._wands[device.id], self._relay.status
        for reading in news.readings:
            wand.read(reading)
        if news.command and status and any(news.command == each.id for each in status.commands):
            wand.command(news.command)
        self._stop_waiting(device.id)
        if news.leaving:
            wand.lost()
        else:
            loop = asyncio.get_running_loop()
            self._timers[device.id] = loop.call_later(_SILENCE, self._lose, device.id)
        return Echo(name=device.name, status=status)

    def listing(self) -> list[PairedDevice]:
        devices = self.pairing.devices
        for expired in self._wands.keys() - {each.id for each in devices}:
            self.unpair(expired)
        return [PairedDevice(id=e.id, name=e.name, live=e.id in self._timers) for e in devices]

    def unpair(self, id: str) -> None:
        self.pairing.unpair(id)
        self._stop_waiting(id)
        if wand := self._wands.pop(id, None):
            wand.close()

    def _lose(self, id: str) -> None:
        self._stop_waiting(id)
        self._wands[id].lost()

    def _stop_waiting(self, id: str) -> None:
        if timer := self._timers.pop(id, None):
            timer.cancel()


def make_lan_app(phones: Phones, static: Path) -> Starlette:
    """The phone's routes. None is a socket, which Safari refuses with a self-signed certificate."""

    def device_of(request: Request) -> Device:
        key = request.headers.get("authorization", "").removeprefix("Bearer ")
        if device := phones.pairing.holder_of(key):
            return device
        raise _UnpairedError("This phone is no longer paired. Pair it again, with a new code.")

    async def page(_: Request) -> Response:
        return HTMLResponse((static / "phone.html").read_bytes())

    async def pair(request: Request) -> Response:
        order = await read_order(request, PairOrder, LARGEST)
        return as_json(Paired(key=phones.pairing.pair(order.code, order.name, order.kind).key))

    async def exchange(request: Request) -> Response:
        device_of(request)
        news = await read_order(request, Exchange, LARGEST)
        return as_json(phones.exchange(device_of(request), news))  # it may be unpaired meanwhile

    async def unpair(request: Request) -> Response:
        phones.unpair(device_of(request).id)
        return Response(status_code=204)

    posts = {"/pair": pair, "/exchange": exchange, "/unpair": unpair}
    routes = [
        Route("/", page),
        Mount("/assets", StaticFiles(directory=static / "assets")),
        *(Route(path, partial(_answer, each), methods=["POST"]) for path, each in posts.items()),
    ]
    return Starlette(routes=routes, middleware=[Middleware(_LanGate)])


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())


async def _answer(handler: Callable[[Request], Awaitable[Response]], request: Request) -> Response:
    try:
        async with asyncio.timeout(_PATIENCE):
            return await handler(request)
    except PurrformError as error:
        refusal = as_json(Refusal(text=str(error)), 401 if type(error) is _UnpairedError else 400)
    except (ClientDisconnect, TimeoutError, asyncio.CancelledError):
        refusal = Response(status_code=408)
    refusal.headers["Connection"] = "close"  # rather than read on through a body of any size
    return refusal
