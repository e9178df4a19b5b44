"""Live paths over the studio's socket."""

import time

import numpy as np
import pytest
from studios import PATIENCE


def perform(client, times, positions, jumps=(), gestures=False):
    stroke = {"kind": "path", "join": "blend", "live": True, "gestures": gestures}
    client.send("begin", stroke=stroke)
    samples = np.column_stack([times, positions, np.zeros((len(times), 3))]).tolist()
    client.send("wand", samples=samples, jumps=list(jumps))


def names(client):
    return [span["name"] for span in client.state["gaits"]]


def test_live_paths_are_followed_and_kept_without_their_waits(client):
    times = np.arange(0, 20, 0.05)
    perform(client, times, np.outer(np.interp(times, [6, 9], [0, 2]), (1, 0, 0)))
    hand, deadline = 0.0, time.monotonic() + PATIENCE
    while client.look(hand, hand)["centre"][0] < 1.9:
        assert time.monotonic() < deadline
        hand += 0.05
        time.sleep(0.01)  # for the thread that plans
    assert not client.state["paths"]
    assert client.ask("end", keep=True)["type"] == "done"
    assert client.state["duration"] == pytest.approx(3 + 1.6, abs=0.5)

    # It is taken up where it stopped, and a jump there stays there.
    times, end = np.arange(0, 4, 0.05), client.state["duration"]
    perform(client, times, np.outer(np.interp(times, [2, 4], [2, 3]), (1, 0, 0)), jumps=[0.4])
    assert client.look(end, 0)["centre"] == pytest.approx([2, 0, 0], abs=0.02)
    client.ask("end", keep=True)
    (jump,) = (span for span in client.state["gaits"] if span["name"] == "jump")
    for seconds in (jump["start"], jump["end"]):
        assert client.look(seconds)["centre"][0] == pytest.approx(2, abs=0.05)

    heights = 1 + np.interp(times, np.linspace(1.5, 2.5, 5), [0, -0.2, 0.1, -0.2, 0])
    for gestures in (False, True):
        perform(client, times, np.column_stack([3 + times, heights, 0 * times]), gestures=gestures)
        client.ask("end", keep=True)
        assert names(client).count("jump") == 1 + gestures
        client.ask("undo")
