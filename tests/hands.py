"""A person at the studio's page: pointer and key events in, and what the server says out."""

import json
import math
import time
from itertools import pairwise

import numpy as np
from playwright.sync_api import expect

RATE = 30  # pointer events a second


class Person:
    """Make one before the page is loaded. Places are pixels of the page."""

    def __init__(self, page):
        self.page, self.latest, self.sent = page, {}, []
        self._cdp = page.context.new_cdp_session(page)
        page.on("websocket", self._listen)

    def _listen(self, socket):
        socket.on(
            "framereceived", lambda text: self.latest.update({(m := json.loads(text))["type"]: m})
        )
        socket.on("framesent", lambda text: self.sent.append(json.loads(text)))

    def visit(self, url):
        self.page.goto(url)
        self.until(lambda: "frame" in self.latest)
        expect(self.stage).to_be_visible()
        return self

    @property
    def state(self):
        return self.latest["state"]

    @property
    def stage(self):
        return self.page.get_by_label("Stage", exact=True)

    def button(self, name, within=None):
        place = self.page.get_by_role("group", name=within, exact=True) if within else self.page
        return place.get_by_role("button", name=name, exact=True)

    def tool(self, name):
        self.page.get_by_role("navigation").get_by_role("button", name=name, exact=True).click()

    def at(self, across, down):
        """The place that is at these shares of the stage."""
        box = self.stage.bounding_box()
        return np.array([box["x"] + across * box["width"], box["y"] + down * box["height"]])

    def until(self, holds, seconds=40):
        deadline = time.monotonic() + seconds
        while not holds():
            assert time.monotonic() < deadline, "it never happened"
            self.page.wait_for_timeout(30)

    def changes(self, act):
        """Do something, and wait for the take to change."""
        before = self.state["revision"]
        act()
        self.until(lambda: self.state["revision"] > before)

    def draw(self, start, *legs):
        """Drag from `start`. A leg is (place, pixels a second), seconds of rest, or a key to press.

        Events carry their own timestamps, so the hand's speed does not depend on the machine's.
        """
        here, clock = np.array(start, float), time.time()
        self._mouse("mouseMoved", here, clock, buttons=0)
        self._mouse("mousePressed", here, clock)
        for leg in legs:
            if isinstance(leg, str):
                self.page.keyboard.press(leg)
            elif isinstance(leg, int | float):
                clock += leg
                self._mouse("mouseMoved", here + 2.5, clock)
            else:
                seconds = math.dist(leg[0], here) / leg[1]
                count = math.ceil(seconds * RATE / 2)
                for place in np.linspace(here, leg[0], count + 1)[1:]:
                    clock += seconds / count
                    self._mouse("mouseMoved", place, clock)
                here = np.array(leg[0], float)
        self.changes(lambda: self._mouse("mouseReleased", here, clock, buttons=0))

    def _mouse(self, kind, place, clock, buttons=1):
        button = "left" if buttons or kind == "mouseReleased" else "none"
        event = {"type": kind, "x": place[0], "y": place[1], "timestamp": clock, "clickCount": 1}
        self._cdp.send("Input.dispatchMouseEvent", event | {"button": button, "buttons": buttons})

    def wave(self, places, seconds):
        """Move evenly through some places in real time."""
        begun, knots = time.monotonic(), np.linspace(0, seconds, len(places))
        for low, high in pairwise(knots):  # a slow machine still visits every one
            while (now := min(max(time.monotonic() - begun, low), high)) <= high:
                self.page.mouse.move(*(np.interp(now, knots, axis) for axis in np.array(places).T))
                if now == high:
                    break
                time.sleep(1 / RATE)

    def record(self, places, seconds):
        """Hold the button through the count-in, wave, and let go."""
        self.page.mouse.move(*places[0])
        self.page.mouse.down()
        expect(self.page.get_by_text("Recording", exact=True)).to_be_visible()
        self.wave(places, seconds)
        self.changes(self.page.mouse.up)
