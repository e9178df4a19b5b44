"""Steps that the tests of the studio's files share."""

import json
import time

import numpy as np


def post(studio, route, **order):
    """Gives the Refusal, or None if it was done."""
    reply = studio.fetch(studio.address(f"/api/{route}"), "POST", json.dumps(order))
    return None if reply.status == 204 else json.loads(reply.body)


def upload(studio, name, body, headers=None, **query):
    reply = studio.fetch(studio.address("/api/upload", name=name, **query), "POST", body, headers)
    return None if reply.status == 204 else json.loads(reply.body)


def bring(studio, files, route="/api/animal/files", **query):
    """Drop files, by their names, by default as an animal. Gives the reply or the Refusal."""
    sent = json.dumps({"files": [[name, len(data)] for name, data in files.items()]})
    address = studio.address(route, sent=sent, resize="", **query)
    return json.loads(studio.fetch(address, "POST", b"".join(files.values())).body)


def library(studio):
    return json.loads(studio.fetch(studio.address("/api/library")).body)


def status(studio):
    """The FileStatus that a page would be given now."""
    client = studio.connect(wait=False)
    try:
        return client.expect("file")
    finally:
        client.close()


def save(studio, **order):
    return post(studio, "save", serial=status(studio)["serial"], **order)


def walk(client, seconds=2.0):
    times = np.linspace(0, seconds, 30)
    assert client.draw(times, np.outer(times, (0.6, 0, 0)))["type"] == "done"


def autosaves(studio):
    return sorted((studio.home / "autosave").glob("*/take.purr"))


def eventually(check, seconds=30):
    deadline = time.monotonic() + seconds
    while not (found := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found
