"""A real studio in a process of its own, and a plain client for its socket."""

import itertools
import json
import os
import re
import signal
import subprocess
import sys
import time
from http.client import HTTPConnection
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import parse_qs, urlencode, urlsplit

import platformdirs
from forks import CAN_FORK, Forked
from websockets.sync.client import connect

PATIENCE = 120  # seconds; the first start compiles the engine
AFRESH = (sys.executable, "-m", "purrform")


def private_environment(home):
    """The user's folders are all under `home`, but for the cache of compiled kernels."""
    folders = {
        "HOME": home,
        "USERPROFILE": home,
        "PURRFORM_AUTOSAVE": home / "autosave",
        "PURRFORM_TAKES": home / "Documents" / "Purrform",
        "XDG_CACHE_HOME": platformdirs.user_cache_path(),
        "XDG_CONFIG_HOME": home / "config",
        "XDG_DATA_HOME": home / "data",
        "XDG_DOCUMENTS_DIR": home / "Documents",
        "XDG_STATE_HOME": home / "state",
        "WIN_PD_OVERRIDE_LOCAL_APPDATA": home / "data",
        "WIN_PD_OVERRIDE_PERSONAL": home / "Documents",
    }
    return os.environ | {name: str(folder) for name, folder in folders.items()}


class Studio:
    """`purrform`, run in `home`. It can be killed and started again, and then has a new `url`.

    With no `command` it is forked, which is far quicker.
    """

    def __init__(self, home, command=None):
        self.home, self.documents = Path(home), Path(home) / "Documents"
        self.documents.mkdir(parents=True, exist_ok=True)
        self.environment = private_environment(self.home)
        self.process, self.port = None, 0
        self._command, self._clients = command or (None if CAN_FORK else AFRESH), []
        self._log = self.home / "stderr.txt"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self, *arguments):
        """Start on the port of the last start, if there was one. The engine may not be ready."""
        return self.launch(*arguments, "--no-browser", "--port", self.port)

    def launch(self, *arguments):
        """Start with just these arguments."""
        self.process = self._spawn([*map(str, arguments)])
        found = re.search(r"http://\S+", self.process.stdout.readline())
        assert found, self.errors
        self.url, parts = found[0], urlsplit(found[0])
        self.port, self.token = parts.port, parse_qs(parts.query)["token"][0]
        return self

    def _spawn(self, words):
        place = {"cwd": self.home, "env": self.environment}
        if not self._command:
            return Forked(words, log=self._log, **place)
        with self._log.open("ab") as log:
            return subprocess.Popen(
                [*self._command, *words], stdout=subprocess.PIPE, stderr=log, text=True, **place
            )

    def stop(self, number=signal.SIGTERM):
        """Ask it to stop, and give its exit code."""
        self.process.send_signal(number)
        return self.process.wait(20)

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()
            self.process.stdout.close()
            self.process = None
        while self._clients:
            self._clients.pop().close()

    @property
    def errors(self):
        """All that it has written to standard error."""
        return self._log.read_text() if self._log.exists() else ""

    def address(self, path, **query):
        """A route's path and query, with the token."""
        return f"{path}?{urlencode({**query, 'token': self.token})}"

    def fetch(self, target, method="GET", body=None, headers=None):
        """An HTTP request for `target` as given. Gives `status`, `headers` and `body`."""
        connection = HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        try:
            connection.request(method, target, body, headers or {})
            reply = connection.getresponse()
            return SimpleNamespace(status=reply.status, headers=reply.headers, body=reply.read())
        finally:
            connection.close()

    def connect(self, wait=True):
        """A new Client, which by default has had its first state."""
        client = Client(f"ws://127.0.0.1:{self.port}{self.address('/socket')}")
        self._clients.append(client)
        if wait:
            client.expect("state")
        return client


class Client:
    """One page's socket. Messages are dicts, and `latest` has the last one read of each type."""

    def __init__(self, url, **options):
        self.socket = connect(url, proxy=None, max_size=None, max_queue=None, **options).__enter__()
        self.latest = {}
        self._ids = itertools.count(1)

    @property
    def state(self):
        return self.latest["state"]

    def close(self):
        self.socket.close()

    def send(self, kind, /, **fields):
        self.socket.send(json.dumps({"type": kind, **fields}))

    def expect(self, *kinds, where=lambda _: True, timeout=PATIENCE):
        """Read on to the next message of one of these types for which `where` holds."""
        deadline = time.monotonic() + timeout
        while True:
            message = json.loads(self.socket.recv(max(0, deadline - time.monotonic())))
            self.latest[message["type"]] = message
            if message["type"] in kinds and where(message):
                return message

    def ask(self, kind, /, **fields):
        """Send a request with an id. Gives its Done or Problem."""
        number = next(self._ids)
        self.send(kind, id=number, **fields)
        return self.expect("done", "problem", where=lambda reply: reply["id"] == number)

    def change(self, op, /, **fields):
        return self.ask("change", edit={"op": op, **fields})

    def id_of(self, kind, index=0, *, within=0):
        """That of a path, action, layer or block; or of a jump or clip `within` a path or layer."""
        if kind == "block":
            return self.state["block_ids"][index]
        owners = {"jump": "paths", "clip": "layers"}.get(kind)
        return (self.state[owners][within] if owners else self.state)[f"{kind}s"][index]["id"]

    def look(self, seconds, hand=None):
        self.send("look", time=seconds, hand=hand)
        return self.expect("frame")

    def draw(self, times, points, join="extend", jumps=()):
        """Add a path through these positions. Gives Done or Problem."""
        samples = [[*map(float, (t, *p)), 0, 0, 0] for t, p in zip(times, points, strict=True)]
        self.send("begin", stroke={"kind": "path", "join": join})
        self.send("wand", samples=samples, jumps=list(jumps))
        return self.ask("end", keep=True)
