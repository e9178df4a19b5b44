"""A person in an emulated headset. Places are metres in their room: +Y up and -Z ahead."""

import base64
import io
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

HERE = Path(__file__).parent
IWER = HERE.parent / "node_modules/iwer/build/iwer.min.js"
RATE = 20  # frames a second, as in headset.js
PRESS, RELEASE = {"trigger": 1}, {"trigger": 0}


class Wearer:
    """Make one before the page is loaded. `pixels` are those of both eyes together."""

    def __init__(self, page, pixels=(256, 128)):
        if not IWER.exists():
            pytest.skip("needs iwer, which `uv run python tools/check.py` installs")
        self.page, self.pixels, self.hand = page, pixels, np.array([0.25, 1.0, -0.4])
        page.add_init_script(IWER.read_text() + ";\n" + (HERE / "headset.js").read_text())

    def put_on(self, button):
        # iwer's display is the size of the window.
        self.page.evaluate("([w, h]) => { innerWidth = w; innerHeight = h }", self.pixels)
        button.click()
        self.do(self.to(self.hand, 0.2))

    def take_off(self):
        self.page.evaluate("headset.device.activeSession.end()")

    def to(self, place, seconds):
        """The steps of an even move of the right hand."""
        steps = np.linspace(self.hand, place, max(round(seconds * RATE), 1) + 1)[1:]
        self.hand = np.array(place, float)
        return steps.tolist()

    def by(self, move, seconds):
        return self.to(self.hand + move, seconds)

    def rest(self, seconds):
        return self.to(self.hand, seconds)

    def do(self, *moves):
        """Carry out some lists of steps, and changes of buttons, with no gap between them."""
        steps = [step for move in moves for step in (move if isinstance(move, list) else [move])]
        self.page.evaluate("steps => headset.play(steps)", steps)

    def look_down(self, radians):
        turn = [-np.sin(radians / 2), 0, 0, np.cos(radians / 2)]
        self.page.evaluate("turn => headset.device.quaternion.set(...turn)", turn)

    def picture(self):
        data = self.page.evaluate("headset.picture()").partition(",")[2]
        return Image.open(io.BytesIO(base64.b64decode(data)))

    def words(self):
        """What has been written on the signs since this was last asked."""
        return self.page.evaluate("headset.words.splice(0)")
