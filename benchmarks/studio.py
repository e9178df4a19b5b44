"""Time the studio over its socket, as a page would, beside a peer in the same run.

The take lasts 60 s, in the playroom, under 20 layers. The peer is a bare WebSocket server, in a
process of its own, that answers each request with a ready-made frame. Run with
`uv run python benchmarks/studio.py`.
"""

import json
import multiprocessing
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np
from processes import fill_cache
from timing import FPS, TOOLS, layered, roam
from websockets.sync.client import ClientConnection, connect
from websockets.sync.server import ServerConnection, serve

import purrform

SECONDS = 8  # of acting with each tool
EDITS = 20  # of each kind
Message = dict[str, Any]


def answer(socket: ClientConnection, kind: str, *requests: Message) -> Message:
    for request in requests:
        socket.send(json.dumps(request))
    while (message := json.loads(socket.recv()))["type"] != kind:
        assert message["type"] != "problem", message["text"]
    return message


@contextmanager
def studio(take: purrform.Take) -> Iterator[ClientConnection]:
    fill_cache()
    with tempfile.TemporaryDirectory() as folder:
        purrform.save(take, file := Path(folder) / "take.purr")
        command = [sys.executable, "-m", "purrform", str(file), "--no-browser", "--port", "0"]
        settings = os.environ | {"PURRFORM_AUTOSAVE": folder}
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=settings) as server:
            try:
                url = re.search(r"http(\S+)/(\?\S+)", server.stdout.readline())
                with connect(f"ws{url[1]}/socket{url[2]}", proxy=None, max_size=None) as socket:
                    yield socket
            finally:
                server.terminate()


def echo(frame: str, port: Connection) -> None:
    def handle(socket: ServerConnection) -> None:
        for text in socket:
            if json.loads(text)["type"] == "look":
                socket.send(frame)

    with serve(handle, "127.0.0.1", 0, compression=None) as server:
        port.send(server.socket.getsockname()[1])
        server.serve_forever()


@contextmanager
def peer(frame: Message) -> Iterator[ClientConnection]:
    ours, theirs = multiprocessing.Pipe()
    server = multiprocessing.Process(target=echo, args=(json.dumps(frame), theirs), daemon=True)
    server.start()
    with connect(f"ws://127.0.0.1:{ours.recv()}", proxy=None) as socket:
        yield socket
    server.terminate()


def record(socket: ClientConnection, tool: str, leg: str | None, joint: str | None) -> list[float]:
    """Seconds from sending each sample to having its pose, at a screen's pace, near the bird."""
    stroke = {"kind": "record", "tool": tool, "leg": leg, "joint": joint, "start": 0, "rate": 1}
    answer(socket, "frame", {"type": "begin", "stroke": stroke}, {"type": "look", "time": 0})
    spent, begun = [], time.perf_counter()
    for at in (np.arange(SECONDS * FPS) / FPS).tolist():
        time.sleep(max(begun + at - time.perf_counter(), 0))
        wand = {"type": "wand", "samples": [[at, *(0.2 * np.sin(at * np.arange(2, 8))).tolist()]]}
        start = time.perf_counter()
        answer(socket, "frame", wand, {"type": "look", "time": at, "hand": at, "grip": 5})
        spent.append(time.perf_counter() - start)
    return spent


def edit(socket: ClientConnection, change: Message) -> tuple[float, Message]:
    """Seconds from sending an edit to having the new state and a frame from the take's middle."""
    time.sleep(0.1)
    start = time.perf_counter()
    request = {"type": "change", "id": 0, "edit": change}
    state = answer(socket, "state", request)
    answer(socket, "frame", {"type": "look", "time": 30})
    return time.perf_counter() - start, state


def edits(state: Message, step: int) -> dict[str, Message]:
    path, points = state["paths"][0]["id"], state["paths"][0]["points"]
    x, _, z = points[len(points) // 2]["position"]
    return {
        "bend": {"op": "bend_path", "path": path, "along": 0.5, "x": x + 0.1, "z": z},
        "speed": {"op": "edit_path", "path": path, "speed": 1 + (step + 1) / 1000},
        "jump": {
            "op": "edit_jump",
            "jump": state["paths"][0]["jumps"][1]["id"],
            "height": 0.3 + step / 100,
        },
    }


def show(name: str, spent: list[float], peer: float) -> None:
    median, p99 = 1000 * np.percentile(spent, [50, 99])
    print(f"{name:18} median {median:6.2f} ms, p99 {p99:6.2f} ms, {median / peer:5.1f} x the peer")


def show_edits(label: str, socket: ClientConnection, state: Message, peer: float) -> None:
    for name in edits(state, 0):
        spent = []
        for step in range(EDITS):
            seconds, state = edit(socket, edits(state, step)[name])
            spent.append(seconds)
        show(f"{name}, {label}", spent, peer)


def main() -> None:
    take = layered(replace(roam(60), stage=purrform.Stage.playroom()), 20)
    with studio(take) as socket:
        state = answer(socket, "state")
        with peer(answer(socket, "frame", {"type": "look", "time": 1})) as bare:
            trips = record(bare, *TOOLS[0])
        unit = 1000 * float(np.median(trips))
        show("the peer", trips, unit)
        every = []
        for tool in TOOLS:
            show(tool[0], spent := record(socket, *tool), unit)
            answer(socket, "done", {"type": "end", "id": 0, "keep": False})
            every += spent
        show("all tools", every, unit)
        show_edits("20 layers", socket, state, unit)
    with studio(replace(take, layers=())) as socket:
        show_edits("no layers", socket, answer(socket, "state"), unit)


if __name__ == "__main__":
    main()
