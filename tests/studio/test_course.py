"""A beginner's first visit, in a real browser, with nothing but a mouse."""

import numpy as np
import pytest
from hands import BRISK, FAST, SLOW, Person
from playwright.sync_api import expect
from readers import Player, validator_complaints
from widgets import QUICK, covered, middle, paint, picture

import purrform

SMALL_LAPTOP = {"width": 1280, "height": 610}  # what a browser leaves of a 720-line screen
CONTROLS = ":is(button, input, select, summary):visible"


def finish(me, lesson, then=None):
    expect(me.button(f"Lesson {lesson}, done")).to_be_visible()
    if then:
        me.page.get_by_role("button", name=then).click()


def playhead(me):
    return float(me.page.get_by_role("slider", name="Playhead").get_attribute("aria-valuenow"))


def wait_for_the_end(me):
    """A new path plays by itself."""
    me.until(lambda: me.latest["frame"]["time"] > me.state["duration"])
    expect(me.button("Play")).to_be_visible()


def find_path(me, across):
    """Bring the pointer down the stage until a dot shows that it is on the path."""
    for place in np.linspace(me.at(across, 0.25), me.at(across, 0.75), 16):
        me.page.mouse.move(*place)
        me.wait_for_pictures()
        if me.page.locator(".spot").is_visible():
            return place
    pytest.fail("The pointer crossed no path")


def find_bird(me):
    """By its blue body, which is bluer than anything else in the room."""
    red, _, blue = picture(me.page)
    body = np.argwhere((blue > 170) & (blue > red + 130))
    assert len(body)
    return me.at(*(np.median(body, axis=0) / red.shape)[::-1])


def test_all_five_lessons_a_save_and_an_export_with_a_mouse_alone(studio, new_page, tmp_path):
    me = Person(new_page(**QUICK, viewport=SMALL_LAPTOP))
    page = me.visit(studio.url).page
    expect(page.get_by_text("Drag on the floor to draw a path")).to_be_visible()
    assert page.locator(CONTROLS).count() <= 43  # a new control belongs in a panel or a menu
    me.button("Lessons").click()

    me.draw(
        me.at(0.45, 0.5),
        (me.at(0.62, 0.5), SLOW),
        (me.at(0.85, 0.5), BRISK),
        (me.at(0.95, 0.6), BRISK),
        (me.at(0.92, 0.72), BRISK),
        (me.at(0.3, 0.78), FAST),
    )
    finish(me, "1: Three gaits", "Next")

    wait_for_the_end(me)
    page.mouse.click(*find_path(me, 0.7))
    expect(me.button("Delete")).to_be_visible()
    assert not covered(page, f".panel {CONTROLS}, .add-menu {CONTROLS}, .lesson {CONTROLS}")
    me.changes(me.button("Jump", within="Add here").click)
    finish(me, "2: A jump", "Next")

    for part in ("Tail", "Head"):
        me.tool(part)
        me.button("To start").click()
        grip = me.grip()
        me.record([np.add(grip, (x, 20)) for x in (0, 110, -110, 110, -110, 0)], 3)
    me.tool("Draw")
    me.button("Path 1").click()
    me.changes(me.button("Happy").click)
    finish(me, "3: A happy walk", "Next")

    expect(page.get_by_role("group", name="Add here")).to_be_hidden()
    marker = page.get_by_role("img", name="Stop here")
    me.wait_for_pictures()
    ring = np.array(middle(marker))  # the camera has come back from making way for the panel
    me.draw(ring + np.array([-30, 110]), (ring, SLOW))
    expect(page.get_by_role("img", name="Stop by the bird: done")).to_be_visible()
    wait_for_the_end(me)
    paint(page, True)
    me.tool("Paw")
    paw, bird = me.grip(), find_bird(me)
    paint(page, False)
    across = np.array([50, 0])
    me.record([paw, bird + across, bird - across, bird + across, bird, paw], 3)
    finish(me, "4: Swat the bird", "Next")

    # The lesson itself takes the playhead past the swat, so that the swipe cannot replace it.
    (swat,) = me.state["layers"][-1]["clips"]
    reared_at = swat["start"] + swat["duration"]
    me.tool("Back")
    me.until(lambda: playhead(me) > reared_at - 0.01 and me.button("Play").is_visible())
    chest = me.grip()
    me.record([chest, *[chest - (0, 140)] * 4], 4)
    me.tool("Paw")
    paw = me.grip()
    me.record([paw + step for step in ((0, 0), (0, -90), (80, -140), (-80, -90), (80, -140))], 3)
    finish(me, "5: On hind legs")
    expect(page.get_by_text("All five done!")).to_be_visible()
    assert sum(len(layer["clips"]) for layer in me.state["layers"]) == 5

    me.button("Save").click()
    page.get_by_role("dialog").get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved", exact=True)).to_be_visible()
    me.button("Export").click()
    page.get_by_text("GLB model").click()
    with page.expect_download(timeout=120_000) as download:
        me.button("Export GLB").click()
    download.value.save_as(file := tmp_path / "cat.glb")
    check_motion(file, me.state, reared_at)


def check_motion(file, state, reared_at):
    """The file, read as an engine would read it, holds all that was performed."""
    assert not validator_complaints(file)
    player, rig = Player(file), purrform.Take().rig
    anatomy, times = rig.anatomy, player.times
    assert times[-1] == pytest.approx(state["duration"], abs=0.02)
    joints = player.positions(times, list(rig.binding.nodes))
    hips, chest = joints[:, anatomy.spine[0]], joints[:, anatomy.spine[-1]]

    def during(name):
        spans = [span for span in state["gaits"] if span["name"] == name]
        return np.any([(times > span["start"]) & (times < span["end"]) for span in spans], axis=0)

    route = state["route"]
    drawn = np.reshape(route["points"], (-1, 3))
    drawn = drawn[np.minimum(np.round(times / route["step"]).astype(int), len(drawn) - 1)]
    assert np.linalg.norm((hips + chest) / 2 - drawn, axis=1)[during("trot")].max() < 0.4
    speeds = np.linalg.norm(np.gradient(hips[:, ::2], times, axis=0), axis=1)
    walk, trot, gallop = (np.median(speeds[during(gait)]) for gait in ("walk", "trot", "gallop"))
    assert 0.2 < walk < 1.1 < trot < 2.2 < gallop

    paws = joints[:, [leg.toes for leg in anatomy.legs]]
    assert paws[during("jump"), :, 1].min(axis=1).max() > 0.1
    sliding = np.linalg.norm(np.gradient(paws, times, axis=0), axis=2).min(axis=1)
    assert np.median(sliding[during("walk")]) < 0.01

    left = np.cross((0, 1, 0), chest - hips)
    tail = ((joints[:, anatomy.tail[-1]] - hips) * left).sum(axis=1) / np.linalg.norm(left, axis=1)
    assert np.ptp(tail[times < 3]) > 0.2
    assert (chest - hips)[times > reared_at, 1].max() > 0.12
    bird = next(n for n, node in enumerate(player.json["nodes"]) if node["name"] == "bird")
    assert np.ptp(player.positions(times, [bird]), axis=0).max() > 0.05
