"""All that the network can reach. It is given no session, so it has no way to a take or a file."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, HTTPConnection, Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from purrform.errors import PurrformError
from purrform.studio.answering import as_json, read_order
from purrform.studio.guard import Gate
from purrform.studio.lan.pairing import Device
from purrform.studio.lan.phones import Phones
from purrform.studio.messages.files import Refusal
from purrform.studio.messages.lan import Exchange, Paired, PairOrder

LARGEST = 100_000  # bytes in a request
_PATIENCE = 10.0  # seconds for a request's body
# Any name but these may be a web site's, pointed at this machine. A number cannot be.
_HOST = re.compile(r"(localhost|\d{1,3}(\.\d{1,3}){3})(:\d+)?")


class _UnpairedError(PurrformError):
    pass


class _LanGate(Gate):
    advice = "Scan the QR code that the studio shows under Wands, or type the address beside it."

    def admits(self, request: HTTPConnection) -> bool:
        return bool(_HOST.fullmatch(request.headers.get("host", "").lower()))


def make_lan_app(phones: Phones, static: Path) -> Starlette:
    """Plain requests, since Safari refuses a secure socket under a self-signed certificate."""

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
