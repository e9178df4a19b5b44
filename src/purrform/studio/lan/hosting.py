"""The studio's side of `--lan`: it runs the listener, and invites phones to it."""

import socket
import ssl
from functools import lru_cache
from pathlib import Path

import segno
from starlette.requests import Request
from starlette.responses import Response

from purrform.studio.answering import as_json, read_order
from purrform.studio.lan import listening
from purrform.studio.lan.addresses import own_addresses
from purrform.studio.lan.app import make_lan_app
from purrform.studio.lan.certificate import Certificate, usual_file
from purrform.studio.lan.pairing import Pairing
from purrform.studio.lan.phones import Phones
from purrform.studio.messages.lan import Invitation, Lan, LanOrder
from purrform.studio.wands.relay import Relay


class Host:
    def __init__(self, listener: socket.socket, relay: Relay) -> None:
        self._listener, self._phones = listener, Phones(relay, Pairing())
        self._certificate = Certificate(usual_file(), self._addresses())

    async def run(self, static: Path) -> None:
        await listening.serve(self._listener, make_lan_app(self._phones, static), self._tls)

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


@lru_cache(maxsize=4)
def _qr(link: str) -> tuple[str, ...]:
    return tuple("".join(map(str, row)) for row in segno.make_qr(link, error="m").matrix)
