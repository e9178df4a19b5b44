"""A scripted wand on a real studio's relay.

`Studio(home, SCRIPTED)` runs the studio with one more socket, which calls the relay as a device's
adapter would.
"""

import json
import runpy
import sys

import numpy as np
from scipy.spatial.transform import Rotation
from websockets.sync.client import connect

SCRIPTED = (sys.executable, __file__)
RATE = 60  # readings a second
MENU = ["play", "draw", "tail", "head", "paw", "back", "body", "joint", "recentre", "undo"]


def turn(right=0.0, up=0.0, roll=0.0):
    """The orientation of a wand that points some degrees away from straight ahead."""
    return Rotation.from_euler("YXZ", [-right, up, roll], degrees=True).as_quat().tolist()


class ScriptedWand:
    """Its readings come in bursts, under a clock of its own, so no script waits for real time.

    Two seconds of silence with a button held are a dropout, so wait for the page between holds.
    """

    def __init__(self, studio, kind="tracker", name="Scripted", position=(0, 1, 0), **fields):
        url = f"ws://127.0.0.1:{studio.port}{studio.address('/scripted', kind=kind, name=name)}"
        self._socket = connect(url, proxy=None).__enter__()
        self._clock = 1.7e12
        buttons = {"act": False, "camera": False, "menu": False}
        self.reading = {"position": position, "orientation": turn(), **buttons, **fields}

    def call(self, name, *arguments):
        """Call the relay's handle: `lost`, `close` or `command`. Gives the relay's status."""
        self._socket.send(json.dumps([name, arguments], default=np.ndarray.tolist))
        return json.loads(self._socket.recv(60))

    def play(self, seconds, **fields):
        """Send readings for a while. A field is a value to keep, or a function of the seconds."""
        readings = []
        for elapsed in np.arange(1, max(round(seconds * RATE), 1) + 1) / RATE:
            self.reading |= {k: v(elapsed) if callable(v) else v for k, v in fields.items()}
            readings.append({**self.reading, "stamp": self._clock + 1000 * elapsed})
        self._clock = readings[-1]["stamp"]
        self.call("read", *readings)
        return self

    def move(self, by, seconds=0.5, **fields):
        """Move evenly by some metres, and rest for long enough that the filter catches up."""
        start, by = np.array(self.reading["position"], float), np.array(by)
        self.play(seconds, position=lambda t: start + by * t / seconds, **fields)
        return self.play(0.3)

    def pick(self, command):
        """Choose from the radial menu by pointing, and point back."""
        angle = 2 * np.pi * MENU.index(command) / len(MENU)
        self.play(0.1, menu=True).play(
            0.3, orientation=turn(18 * np.sin(angle), 18 * np.cos(angle))
        )
        return self.play(0.05, menu=False).play(0.5, orientation=turn())

    def close(self):
        self._socket.close()


def _serve():
    from starlette.routing import WebSocketRoute

    from purrform.studio import server
    from purrform.studio.messages.wands import Reading

    session, plain = server.Session(), server.make_app

    async def scripted(socket):
        await socket.accept()
        name, relay = socket.query_params["name"], session.relay
        wand = relay.connect(name, name, socket.query_params["kind"])
        async for call, arguments in socket.iter_json():
            if call == "read":
                for reading in arguments:
                    wand.read(Reading(**reading))
            else:
                getattr(wand, call)(*arguments)
            await socket.send_json(relay.status and relay.status.model_dump())
        wand.close()

    def make_app(*arguments, **options):
        app = plain(*arguments, **options)
        app.routes.append(WebSocketRoute("/scripted", scripted))
        return app

    server.Session, server.make_app = lambda: session, make_app
    runpy.run_module("purrform", run_name="__main__")


if __name__ == "__main__":
    _serve()
