"""A take performed in the studio through each tracking protocol."""

import itertools
import threading
import time
from collections import deque
from contextlib import closing

import numpy as np
import trackers as t
from hands import Person
from playwright.sync_api import expect
from widgets import QUICK

WALK, WAG = t.walk_with_a_jump(4.0), t.wag(1.0)
WALK[:, 4:] = t.STILL  # so that the wag starts as the walk ends


class Carried:
    """A wand that is always being tracked, unless hidden. It rests when it has no `moves` left."""

    def __init__(self):
        self.moves, self.is_hidden, self.is_done = deque(), False, False
        self._row, self._frames = WALK[0], itertools.count()
        self._start = time.monotonic()

    def rows(self, limit=None):
        for frame in itertools.islice(self._frames, limit):
            time.sleep(max(0, self._start + frame / 60 - time.monotonic()))
            if self.is_done:
                return
            self._row = self.moves.popleft() if self.moves else self._row
            if not self.is_hidden:
                yield np.r_[frame / 60, self._row[1:]]

    def close(self):
        self.is_done = True

    def perform(self, me, rows):
        self.moves.extend(rows + np.r_[0, self._row[1:4] - rows[0, 1:4], 0, 0, 0, 0])
        me.until(lambda: not self.moves)


def perform_a_take(me, wand, act):
    """`act` is told whether the act button should now be down."""
    expect(me.page.get_by_text("samples a second")).to_be_visible()
    expect(me.page.get_by_role("definition").filter(has_text="1.10 m")).to_have_count(1)
    me.page.keyboard.press("Escape")
    expect(me.page.get_by_role("dialog")).to_be_hidden()

    begun = len(me.sent)
    act(True)
    me.until(lambda: any(each["type"] == "begin" for each in me.sent[begun:]))
    wand.perform(me, WALK)
    me.changes(lambda: act(False))
    assert [span["name"] for span in me.state["gaits"]].count("jump") == 1
    route = np.reshape(me.state["route"]["points"], (-1, 3))[:, ::2]
    reach = np.linalg.norm(WALK[-1, 1:4:2] - WALK[0, 1:4:2])
    np.testing.assert_allclose(np.linalg.norm(route[-1] - route[0]), reach, rtol=0.1)

    me.page.keyboard.press("1")
    act(True)
    expect(me.page.get_by_role("status").filter(has_text="Recording")).to_be_visible()
    wand.perform(me, WAG)
    me.changes(lambda: setattr(wand, "is_hidden", True))  # a dropout, with the button down
    (layer,) = me.state["layers"]
    assert layer["tool"] == "tail-wag"
    assert layer["clips"][0]["length"] >= 1
    assert np.ptp(layer["clips"][0]["sketch"]) > 1.5
    wand.is_hidden = False
    me.until(lambda: me.latest["tracker"]["state"] == "live")


def test_a_path_and_a_layer_come_through_vrpn_and_through_vmc(studio, new_page):
    me = Person(new_page(**QUICK)).visit(studio.url)
    page, wand = me.page, Carried()

    def vicon(rows):
        return (t.pose(t.as_vicon(row[None])[0]) for row in rows)

    # One connection lists the names, and the next is cut off. A key stands in for the button.
    scripts = (vicon(wand.rows(limit)) for limit in (None, 30, None))
    with t.VrpnServer(*scripts) as server, closing(wand):
        me.button("Wands").click()
        page.get_by_label("Its computer").fill(f"127.0.0.1:{server.port}")
        page.keyboard.press("Enter")
        me.button("Wand", within="Other trackers").click()
        me.until(lambda: len(server.greetings) == 3)
        perform_a_take(me, wand, lambda _: page.keyboard.press("b"))

    for _ in range(2):
        me.changes(lambda: page.keyboard.press("Control+z"))
    page.keyboard.press("d")
    port, wand = t.free_udp_port(), Carried()
    frames = (t.vmc(t.as_unity(row), "手", "Con") for row in wand.rows())
    sender = threading.Thread(target=t.send_osc, args=(port, frames))

    def trigger(is_down):
        t.send_osc(port, [t.osc("/VMC/Ext/Con", int(is_down), "ClickTrigger", 0, 0, 0, 0, 0, 0)])

    me.button("Wands").click()
    me.button("Disconnect").click()
    page.get_by_label("System").select_option("osc")
    page.get_by_label("Listen here").fill(f"127.0.0.1:{port}")
    me.button("Listen").click()
    me.until(lambda: me.latest["tracker"]["state"] == "waiting")
    sender.start()
    with closing(wand):
        perform_a_take(me, wand, trigger)
    sender.join()
