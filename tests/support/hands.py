"""A person at the studio's page: pointer and key events in, and what the server says out."""

import asyncio
import json
import math
import time
from itertools import pairwise

import numpy as np
from playwright.sync_api import expect

import purrform

SLOW, BRISK, FAST = 170, 480, 1300  # pixels a second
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
        expect(self.stage).to_have_attribute("aria-busy", "false")
        return self

    @property
    def state(self):
        return self.latest["state"]

    @property
    def stage(self):
        return self.page.get_by_label("Stage", exact=True)

    def samples(self, kind):
        """What the page has sent of its latest stroke, if that is of this kind."""
        begun = [index for index, each in enumerate(self.sent) if each["type"] == "begin"]
        if not begun or self.sent[begun[-1]]["stroke"]["kind"] != kind:
            return []
        return [sample for each in self.sent[begun[-1] :] for sample in each.get("samples", [])]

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

    def wait_for_pictures(self):
        self.page.evaluate(
            "async () => { for (let n = 3; n--; ) await new Promise(requestAnimationFrame) }"
        )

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

    def press(self, typed, code, *, control=False, held=None):
        """Press a key of another layout: what it types, and its place. `held` runs meanwhile."""
        event = {"key": typed, "code": code, "modifiers": 2 * control}
        self._cdp.send("Input.dispatchKeyEvent", event | {"type": "rawKeyDown"})
        if held:
            held()
        self._cdp.send("Input.dispatchKeyEvent", event | {"type": "keyUp"})

    def grip(self):
        """The ring on the held part, once the camera has come to rest."""
        ring, seen = self.page.locator(".tether path"), []

        def rests():
            self.page.wait_for_timeout(250)
            if outline := ring.get_attribute("d"):
                x, y = map(float, outline[1:].split("a")[0].split())
                seen.append((x + 6, y))
            return len(seen) > 2 and np.ptp(seen[-3:], axis=0).max() < 3

        self.until(rests)
        return self.at(0, 0) + seen[-1]

    def joints(self, rig):
        """Where the joints are in the frame on show."""
        frame, count = self.latest["frame"], len(rig.skeleton.names)
        arrays = (np.reshape(frame[name], (1, count, -1)) for name in ("rotations", "shifts"))
        return purrform.Motion(rig.skeleton, np.zeros(1), *arrays).world()[0][0]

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
        expect(self.page.get_by_role("status").filter(has_text="Recording")).to_be_visible()
        self.wave(places, seconds)
        self.changes(self.page.mouse.up)

    def stall(self, seconds, places):
        """Move evenly through some places while the page is too busy to draw or to listen."""
        spin = "ms => setTimeout(() => { for (const end = Date.now() + ms; Date.now() < end; ); })"
        self.page.evaluate(spin, 1000 * seconds + 200)
        begun = time.time()

        async def move(delay, place):
            await asyncio.sleep(delay)
            event = {"type": "mouseMoved", "x": place[0], "y": place[1], "timestamp": begun + delay}
            await self._cdp._impl_obj.send("Input.dispatchMouseEvent", params=event, timeout=None)

        async def move_on():  # the public API would wait for the page to take each event
            await asyncio.gather(*map(move, np.arange(len(places)) * seconds / len(places), places))

        self._cdp._sync(move_on())

    def swipe(self, places, joined_at=None):
        """Touch, move through some places, and lift. A second finger may come down at the end."""
        for number, (x, y) in enumerate(places):
            kind = "touchMove" if number else "touchStart"
            self._cdp.send(
                "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]}
            )
            self.page.wait_for_timeout(60)
        if joined_at is not None:
            both = [{"x": x, "y": y} for x, y in (places[-1], joined_at)]
            self._cdp.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": both})
        self._cdp.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
