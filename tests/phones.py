"""A studio with --lan, and a phone for it: as plain requests, or as a browser that is held."""

import json
import ssl
from http.client import HTTPConnection, HTTPSConnection
from types import SimpleNamespace
from urllib.parse import urlsplit

from studios import PATIENCE


def start_lan(studio, address="127.0.0.1"):
    studio.environment["PURRFORM_LAN_ADDRESS"] = address
    return studio.start("--lan")


def ask_lan(studio, **order):
    """What the Phone card is told."""
    reply = studio.fetch(studio.address("/api/lan"), "POST", json.dumps(order))
    assert reply.status == 200, reply.body
    return json.loads(reply.body)


def invitation(studio, **order):
    return ask_lan(studio, offer=True, **order)["invitation"]


class Caller:
    """Requests to the phones' port, through loopback, trusting only the studio's certificate."""

    def __init__(self, studio, port=None, secure=True):
        self.studio, self.key = studio, ""
        self.port = port or urlsplit(invitation(studio)["link"]).port
        file = next(studio.home.rglob("lan.pem"))
        self._tls = ssl.create_default_context(cafile=file) if secure else None

    def fetch(self, target, body=None, method=None, **headers):
        if self._tls:
            connection = HTTPSConnection(
                "127.0.0.1", self.port, timeout=PATIENCE, context=self._tls
            )
        else:
            connection = HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        text = json.dumps(body) if isinstance(body, dict) else body
        headers = {"Authorization": f"Bearer {self.key}", **headers}
        try:
            connection.request(method or ("GET" if body is None else "POST"), target, text, headers)
            reply = connection.getresponse()
            return SimpleNamespace(status=reply.status, headers=reply.headers, body=reply.read())
        finally:
            connection.close()

    def pair(self, name="Phone"):
        reply = self.fetch("/pair", {"code": invitation(self.studio)["code"], "name": name})
        self.key = json.loads(reply.body)["key"]
        return self

    def exchange(self, *readings, **news):
        return self.fetch("/exchange", {"readings": readings, **news})
