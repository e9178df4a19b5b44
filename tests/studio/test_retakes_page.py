"""Recording a part again, in a real browser."""

import re

import pytest
from filings import autosaves, eventually
from performances import WAG, straight
from playwright.sync_api import expect

import purrform


def acted():
    take = purrform.Take().with_path(straight(8)).with_layer("tail-wag", WAG, name="Swish")
    return take.edit_layer(0, weight=0.5, solo=True).with_layer("head-aim", WAG, name="Nod")


def take_up(me, tool):
    me.tool(tool)
    expect(me.page.locator(".tether path")).to_have_attribute("d", re.compile("^M"))


def record(me, arrow):
    """Begin a recording, and move the part."""
    me.page.keyboard.press("r")
    expect(me.page.get_by_role("status").filter(has_text="Recording")).to_be_visible()
    me.page.keyboard.press(arrow, delay=500)


def test_a_retake_is_one_edit_made_when_it_ends(idle_studio, person_with):
    me = person_with(acted())
    page, before, file = me.page, me.state, idle_studio.home / "take.purr"
    saved, written = file.read_bytes(), file.stat().st_mtime_ns
    take_up(me, "Tail")
    page.keyboard.press("r")
    expect(page.get_by_text("Get ready")).to_be_visible()
    page.keyboard.press("Control+s")
    me.until(lambda: file.stat().st_mtime_ns > written)
    me.visit(idle_studio.url)  # a reload
    assert (file.read_bytes(), idle_studio.connect().state) == (saved, before)

    expect(me.button("Pause")).to_be_visible()
    page.keyboard.press("End")
    page.keyboard.press("Home")
    take_up(me, "Tail")
    me.button("Count-in").click()
    record(me, "ArrowUp")
    assert me.state == before
    me.changes(lambda: page.keyboard.press("Space"))
    (old, nod), (new, same) = before["layers"], me.state["layers"]
    assert (new | {"clips": None}, same) == (old | {"clips": None}, nod)
    (clip,) = new["clips"]
    assert clip["sketch"] != old["clips"][0]["sketch"]
    me.changes(lambda: page.keyboard.press("Control+z"))
    assert (me.state["layers"], me.state["undo"]) == (before["layers"], None)

    # After a crash there is no Undo, so both attempts are there to choose from.
    page.keyboard.press("End")
    page.keyboard.press("Home")
    record(me, "ArrowDown")
    eventually(lambda: [len(purrform.load(each).layers) for each in autosaves(idle_studio)] == [3])
    idle_studio.kill()
    swish, _, unfinished = purrform.load(*autosaves(idle_studio)).layers
    assert (swish.clips[0].recording.positions == WAG.positions).all()
    assert (swish.name, swish.weight, swish.solo) == ("Swish", 0.5, True)
    assert (unfinished.name, unfinished.mute) == ("Swish (unfinished)", True)


def test_a_looped_retake_replaces_both_laps_and_undoes_as_one(person_with):
    me = person_with(purrform.Take().with_path(straight(3)))
    page, duration = me.page, me.state["duration"]
    take_up(me, "Joint")
    me.button("Count-in").click()
    page.keyboard.press("l")

    def attempt(arrow):
        for key in ("Home", *["Shift+ArrowRight"] * 3):
            page.keyboard.press(key)
        me.changes(lambda: record(me, arrow))
        expect(me.button("Pause")).to_be_visible()
        me.button("Pause").click()
        (layer,) = me.state["layers"]
        late, early = layer["clips"]
        assert (late["start"], early["start"]) == pytest.approx((3, 0), abs=0.01)
        assert (late["duration"], early["duration"]) == pytest.approx((duration - 3, 3), abs=0.05)
        return layer

    first, second = attempt("ArrowUp"), attempt("ArrowLeft")
    assert first["name"] == second["name"] == "Head joint"  # "Head" is the Head tool's
    assert all(a["sketch"] != b["sketch"] for a in first["clips"] for b in second["clips"])
    for layers in ([first], []):
        me.changes(lambda: page.keyboard.press("Control+z"))
        assert me.state["layers"] == layers
