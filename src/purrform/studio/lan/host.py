"""The studio's side of `--lan`: it serves HTTP and HTTPS on one port, and invites phones to it."""

import asyncio
import os
import re
import socket
import ssl
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from ipaddress import IPv4Address, IPv4Network
from pathlib import Path

import ifaddr
import segno
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp
from uvicorn import Config
from uvicorn.protocols.http.h11_impl import H11Protocol
from uvicorn.server import ServerState

from purrform.errors import PurrformError
from purrform.studio.guard import SERVING
from purrform.studio.http import as_json, read_order
from purrform.studio.lan.app import Pairing, Phones, make_lan_app
from purrform.studio.lan.certificate import Certificate, usual_file
from purrform.studio.messages.wands import Invitation, Lan, LanOrder
from purrform.studio.wands.relay import Relay

VARIABLE = "PURRFORM_LAN_ADDRESS"
# In the order in which a phone is likely to share them.
_LOCAL = tuple(
    IPv4Network(each)
    for each in ("192.168.0.0/16", "10.0.0.0/8", "172.16.0.0/12", "100.64.0.0/10", "169.254.0.0/16")
)
_VIRTUAL = re.compile(r"^(br-|bridge|docker|u?tun|tap|veth|wg|zt)|vir|vbox|vmnet|vpn", re.I)

MOST_CONNECTIONS = 64  # so that the network cannot use up the descriptors that saving needs
_GREETING = 10.0  # seconds in which to say something, and again to shake hands
_HANDSHAKE = b"\x16"  # the first byte of TLS


class Host:
    def __init__(self, listener: socket.socket, relay: Relay) -> None:
        self._listener, self._phones = listener, Phones(relay, Pairing())
        self._certificate = Certificate(usual_file(), self._addresses())

    async def run(self, static: Path) -> None:
        await serve(self._listener, make_lan_app(self._phones, static), self._tls)

    async def answer(self, request: Request) -> Response:
        """For the studio's own page, which asks again every second while it shows the card."""
        order = await read_order(request, LanOrder)
        if order.unpair:
            self._phones.unpair(order.unpair)
        if order.offer:
            self._phones.pairing.offer()
        addresses = self._addresses()
        self._renew(addresses)
        lan = Lan(
            addresses=addresses,
            invitation=self._invitation(order, addresses),
            devices=self._phones.listing(),
            fingerprint=self._certificate.fingerprint,
        )
        return as_json(lan)

    def _addresses(self) -> list[str]:
        """Read afresh, since a laptop may join another network while the studio runs."""
        bound: str = self._listener.getsockname()[0]
        return own_addresses() if bound == "0.0.0.0" else [bound]

    def _renew(self, addresses: list[str]) -> None:
        if not self._certificate.suits(addresses):
            self._certificate = Certificate(usual_file(), addresses)

    def _tls(self) -> ssl.SSLContext:
        return self._certificate.context

    def _invitation(self, order: LanOrder, addresses: list[str]) -> Invitation | None:
        pairing = self._phones.pairing
        if not (addresses and (code := pairing.code)):
            return None
        address = order.address if order.address in addresses else addresses[0]
        scheme, port = "https" if order.secure else "http", self._listener.getsockname()[1]
        link = f"{scheme}://{address}:{port}/#{code}"  # a browser never sends what follows the #
        return Invitation(code=code, link=link, qr=list(_qr(link)), seconds=pairing.seconds_left)


def chosen_address() -> str | None:
    """The one address to listen on, if the user has named one."""
    text = os.environ.get(VARIABLE, "").strip()
    try:
        return None if not text or IPv4Address(text).is_unspecified else text
    except ValueError:
        raise PurrformError(
            f"{VARIABLE} must be one of this machine's IPv4 addresses, not {text!r}."
        ) from None


def own_addresses() -> list[str]:
    """This machine's local addresses, with real adapters before those of containers and tunnels."""
    found = sorted(
        (bool(_VIRTUAL.search(adapter.nice_name)), rank, each.ip)
        for adapter in ifaddr.get_adapters()
        for each in adapter.ips
        for rank, network in enumerate(_LOCAL)
        if isinstance(each.ip, str) and IPv4Address(each.ip) in network
    )
    return list(dict.fromkeys(address for *_, address in found))


def is_local(address: str) -> bool:
    parsed = IPv4Address(address)
    return parsed.is_loopback or any(parsed in network for network in _LOCAL)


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
    """Peek at a connection's first byte. It polls, because Windows' event loop cannot peek."""
    connection.setblocking(False)
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)  # phones leave without a word
    while True:
        with suppress(BlockingIOError):
            return connection.recv(1, socket.MSG_PEEK)
        await asyncio.sleep(0.01)


@lru_cache(maxsize=4)
def _qr(link: str) -> tuple[str, ...]:
    return tuple("".join(map(str, row)) for row in segno.make_qr(link, error="m").matrix)
