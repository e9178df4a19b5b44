"""A studio with --lan, and a phone for it: as plain requests, or as a browser that is held."""

import json
import ssl
from http.client import HTTPConnection, HTTPSConnection
from types import SimpleNamespace
from urllib.parse import urlsplit

from playwright.sync_api import expect
from studios import PATIENCE
from widgets import button

STATUS = {"tool": "Draw", "act": "Draw", "drawing": True, "recording": False, "playing": False}
STATUS["gears"] = ["Walk", "Trot", "Gallop"]
STATUS["commands"] = [{"id": "undo", "label": "Undo", "icon": "", "on": False, "enabled": True}]
SCREEN = {"viewport": {"width": 390, "height": 720}, "is_mobile": True, "has_touch": True}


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


def attend(studio):
    """A Client that is the studio's page, as far as the relay can tell."""
    tab = studio.connect()
    tab.send("attend", claims=True, status=STATUS)
    tab.look(0)
    return tab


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


class Phone:
    """The phone's page, worked by touch and by Chromium's emulated orientation sensor."""

    def __init__(self, new_page, script="", **options):
        self.page = new_page(**{**SCREEN, "ignore_https_errors": True, **options})
        self.page.context.grant_permissions(["accelerometer", "gyroscope", "magnetometer"])
        self.page.add_init_script(script)
        self._cdp = self.page.context.new_cdp_session(self.page)
        self._is_touching = False

    def visit(self, link):
        self.page.goto(link)
        return self.shows("Connected")

    def shows(self, words):
        expect(self.page.get_by_role("status")).to_have_text(words)
        return self

    def tap(self, name):
        button(self.page, name).tap()

    def choose(self, name):
        self.tap("Menu")
        self.tap(name)

    def push(self, right, up):
        """Put the thumb at these shares of the pad's radius."""
        box = self.page.get_by_label("Touch pad").bounding_box()
        place = box["x"] + box["width"] * (1 + right) / 2, box["y"] + box["height"] * (1 - up) / 2
        self._touch("touchMove" if self._is_touching else "touchStart", place)
        self._is_touching = True

    def lift(self):
        self._touch("touchEnd")
        self._is_touching = False

    def turn(self, left=0, up=0, roll=0):
        """Degrees from lying flat."""
        angles = {"alpha": left % 360, "beta": up, "gamma": roll}
        self._cdp.send("DeviceOrientation.setDeviceOrientationOverride", angles)

    def _touch(self, kind, *places):
        points = [{"x": x, "y": y} for x, y in places]
        self._cdp.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
