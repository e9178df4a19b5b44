"""A beginner's first visit, in a real browser, with nothing but the pointer and the keyboard."""

import io

import numpy as np
import pytest
from hands import BRISK, FAST, SLOW, Person
from PIL import Image
from playwright.sync_api import expect
from readers import Player, validator_complaints
from widgets import middle

import purrform


def finish(me, lesson, then=None):
    expect(me.button(f"Lesson {lesson}, done")).to_be_visible()
    if then:
        me.page.get_by_role("button", name=then).click()


def find_bird(me):
    """By its blue body, which is bluer than anything else in the room."""
    pixels = np.asarray(Image.open(io.BytesIO(me.stage.screenshot())).convert("RGB"), float)
    blue = (pixels[..., 2] > 170) & (pixels[..., 2] > pixels[..., 0] + 130)
    assert blue.any()
    return me.at(0, 0) + np.median(np.argwhere(blue), axis=0)[::-1]


def test_all_five_lessons_and_an_export(studio, new_page, tmp_path):
    me = Person(new_page(viewport={"width": 1280, "height": 720}, reduced_motion="reduce"))
    page = me.visit(studio.url).page
    expect(page.get_by_text("Drag on the floor to draw a path")).to_be_visible()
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

    me.changes(lambda: (page.mouse.move(*me.at(0.58, 0.5)), page.keyboard.press("j")))
    finish(me, "2: A jump", "Next")

    for part in ("Tail", "Head"):
        me.tool(part)
        page.keyboard.press("Home")
        grip = me.grip()
        me.record([np.add(grip, (x, 20)) for x in (0, 110, -110, 110, -110, 0)], 3)
    me.tool("Draw")
    me.button("Path 1").click()
    me.changes(me.button("Happy").click)
    finish(me, "3: A happy walk", "Next")

    page.keyboard.press("Escape")
    marker = page.get_by_role("img", name="Stop here")
    me.wait_for_pictures()
    ring = np.array(middle(marker))  # the camera has come back from making way for the panel
    me.draw(ring + np.array([-30, 110]), (ring, SLOW))
    expect(page.get_by_role("img", name="Stop by the bird: done")).to_be_visible()
    page.keyboard.press("End")
    me.tool("Paw")
    paw, bird = me.grip(), find_bird(me)
    across = np.array([50, 0])
    me.record([paw, bird + across, bird - across, bird + across, bird, paw], 3)
    finish(me, "4: Swat the bird", "Next")

    me.tool("Back")
    page.keyboard.press("End")
    chest, reared_at = me.grip(), me.state["duration"]
    me.record([chest, *[chest - (0, 140)] * 4], 4)
    me.tool("Paw")
    paw = me.grip()
    me.record([paw + step for step in ((0, 0), (0, -90), (80, -140), (-80, -90), (80, -140))], 3)
    finish(me, "5: On hind legs")
    expect(page.get_by_text("All five done!")).to_be_visible()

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
