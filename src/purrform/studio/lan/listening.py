"""HTTPS and plain HTTP on one port, so that an address typed without `https://` finds a page."""

import asyncio
import socket
import ssl
from collections.abc import Callable
from contextlib import suppress

from starlette.types import ASGIApp
from uvicorn import Config
from uvicorn.protocols.http.h11_impl import H11Protocol
from uvicorn.server import ServerState

from purrform.studio.guard import SERVING
from purrform.studio.lan.addresses import is_local

MOST_CONNECTIONS = 64  # so that the network cannot use up the descriptors that saving needs
_GREETING = 10.0  # seconds in which to say something, and again to shake hands
_HANDSHAKE = b"\x16"  # the first byte of TLS


async def serve(listener: socket.socket, app: ASGIApp, tls: Callable[[], ssl.SSLContext]) -> None:
    """Run until cancelled. `tls` is asked at each connection, since a certificate may be remade."""
    config = Config(app, ws="none", lifespan="off", **SERVING)
    loop, state = asyncio.get_running_loop(), ServerState()
    greetings: set[asyncio.Task[None]] = set()

    async def greet(connection: socket.socket) -> None:
        try:
            secure = await asyncio.wait_for(_first_byte(connection), _GREETING) == _HANDSHAKE
            await loop.connect_accepted_socket(
                lambda: H11Protocol(config, state, {}),
                connection,
                ssl=tls() if secure else None,
                ssl_handshake_timeout=_GREETING if secure else None,
            )
        except OSError:  # a browser hangs up like this before it shows its warning
            connection.close()
        except asyncio.CancelledError:
            connection.close()
            raise

    listener.setblocking(False)
    try:
        while True:
            try:
                connection, (peer, _) = await loop.sock_accept(listener)
            except OSError:
                await asyncio.sleep(0.1)
                continue
            if is_local(peer) and len(greetings) + len(state.connections) < MOST_CONNECTIONS:
                greetings.add(task := asyncio.create_task(greet(connection)))
                task.add_done_callback(greetings.discard)
            else:
                connection.close()
            await asyncio.sleep(0)
    finally:
        for task in greetings:
            task.cancel()
        for each in list(state.connections):
            each.transport.abort()


async def _first_byte(connection: socket.socket) -> bytes:
    """Polled, because Windows' event loop cannot wait for a byte without taking it."""
    connection.setblocking(False)
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)  # phones leave without a word
    while True:
        with suppress(BlockingIOError):
            return connection.recv(1, socket.MSG_PEEK)
        await asyncio.sleep(0.01)
