"""A take performed in a real browser with three buttons, through the relay."""

import numpy as np
import pytest
from hands import Person
from playwright.sync_api import expect
from studios import Studio
from wands import MENU, RATE, SCRIPTED, ScriptedWand, turn
from widgets import QUICK

COUNT_IN = 1.35  # seconds


@pytest.fixture
def studio(tmp_path):
    with Studio(tmp_path / "home", SCRIPTED) as studio:
        yield studio.start()
    assert "Traceback" not in studio.errors, studio.errors


def clips(me):
    return [clip for layer in me.state["layers"] for clip in layer["clips"]]


def pull(me):
    """Pixels from the ring on the held part to where it is pulled."""
    outline = me.page.locator(".tether path").get_attribute("d") or "M0 0L0 0"
    start, end = (np.array(each.split(), float) for each in outline.rpartition("M")[2].split("L"))
    return end - start


def test_a_whole_take_needs_no_mouse(studio, new_page):
    me = Person(new_page(**QUICK)).visit(studio.url)
    hint = me.page.get_by_label("The wand's buttons")
    wand = ScriptedWand(studio).play(0.2)
    expect(hint).to_contain_text("Hold and walk a path")

    def choose(command, name):
        wand.pick(command)
        expect(hint.locator("b").first).to_have_text(name)
        me.until(
            lambda: wand.play(0.05) and me.page.locator(".live-wand [visibility=visible]").count()
        )

    # A metre, a W, the hand taken back with the clutch out, and another metre.
    def dip(t):
        return [
            1 + 0.6 * t,
            1 + np.interp(t, [0, 0.25, 0.5, 0.75, 1], [0, -0.15, 0.1, -0.15, 0]),
            0,
        ]

    wand.play(0.1, act=True).play(2, position=lambda t: [t / 2, 1, 0]).play(1, position=dip)
    wand.move([0.6, 0, 0], 1).move([-2.2, 0, 0], 2, camera=True).move([1, 0, 0], 2, camera=False)
    me.changes(lambda: wand.play(0.1, act=False))
    points = np.reshape(me.state["route"]["points"], (-1, 3))
    assert np.linalg.norm(points[-1] - points[0]) == pytest.approx(3.2, abs=0.15)
    assert [span["name"] for span in me.state["gaits"]].count("jump") == 1

    # The wand's right is the screen's, before and after it has turned the camera and itself.
    choose("body", "Body")
    assert [each["id"] for each in wand.call("send")["commands"]] == MENU
    for _ in range(2):
        wand.move([0.15, 0, 0])
        me.until(lambda: pull(me)[0] > 20 > 5 * abs(pull(me)[1]) - 20)
        wand.move([-0.15, 0, 0]).move([0.4, 0.1, 0], camera=True).play(0.05, camera=False)
        me.until(lambda: np.linalg.norm(pull(me)) < 4)
    wand.move([0, 0.1, 0]).play(0.5, orientation=turn(90)).play(0.1, menu=True).play(
        0.1, menu=False
    )
    me.until(lambda: np.linalg.norm(pull(me)) < 4)
    wand.move([0, 0, 0.15])
    me.until(lambda: pull(me)[0] > 20)
    wand.play(0.5, orientation=turn()).call("command", "recentre")

    # All of a recording arrives at once, and keeps its own timing.
    choose("tail", "Tail")
    me.sent.clear()
    wand.play(COUNT_IN, act=True).play(2, orientation=lambda t: turn(25 * np.sin(2 * np.pi * t)))
    me.changes(lambda: wand.play(0.05, act=False))
    times = [row[0] for m in me.sent if m["type"] == "wand" for row in m["samples"]]
    assert np.isclose(np.diff(times), 1 / RATE, atol=1e-4).sum() >= 2 * RATE
    assert clips(me)[0]["duration"] == pytest.approx(2, abs=0.03)
    assert np.ptp(clips(me)[0]["sketch"]) > 0.5

    # Silence ends a recording where it was last heard, and a button still held does not replace it.
    choose("head", "Head")
    me.changes(lambda: wand.play(COUNT_IN, act=True).play(1, orientation=lambda t: turn(0, 20 * t)))
    assert clips(me)[1]["duration"] == pytest.approx(1, abs=0.03)
    expect(me.page.get_by_text("Scripted dropped out")).to_be_visible()
    wand.play(3, orientation=turn()).play(0.1, act=False)
    me.changes(lambda: wand.pick("undo"))
    assert [layer["name"] for layer in me.state["layers"]] == ["Tail"]

    # A wand that lies still leaves a part that the keys chose to the keys.
    me.page.keyboard.press("5")
    expect(hint.locator("b").first).to_have_text("Body")
    wand.play(0.2)
    me.page.keyboard.press("r")
    me.page.keyboard.down("ArrowRight")
    me.until(lambda: wand.play(0.05) and pull(me)[0] > 20)
    wand.close()
    expect(hint).to_be_hidden()
