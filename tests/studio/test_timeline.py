"""The timeline, worked by pointer and keys in a real browser."""

import re

import pytest
from performances import WAG, straight
from playwright.sync_api import expect
from widgets import becomes, button, drag, middle

import purrform
from purrform.take.paths import Jump

MARKUP = "<img src=x><b>Tail"


def test_playing_and_editing(idle_studio, person_with):
    take = (
        purrform.Take()
        .with_path(straight(12), jumps=[Jump(2.0, 0.2)])
        .with_action("sit", at=6, duration=3)
        .with_layer("tail-wag", WAG, at=1, name=MARKUP, speed=0.5, loops=1.5)
        .with_layer("head-aim", WAG, at=2, name="Head")
    )
    page, client = person_with(take).page, idle_studio.connect()
    timeline, press = page.get_by_role("region", name="Timeline"), page.keyboard.press
    clock, ruler = page.get_by_role("timer"), page.get_by_role("slider", name="Playhead")
    expect(button(page, MARKUP)).to_have_text(MARKUP)
    assert timeline.locator("img").count() == 0

    for key in ("Shift+ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft"):
        press(key)
    expect(clock).to_contain_text("0:01.02")
    clip = button(page, f"{MARKUP} clip 1")
    second = clip.bounding_box()["width"] / 6  # in pixels
    ruler.click(position={"x": 14 * second, "y": 10})
    assert float(ruler.get_attribute("aria-valuenow")) == pytest.approx(14, abs=0.05)

    def timing(state):
        clip = state["layers"][0]["clips"][0]
        return clip["start"], *clip["trim"], clip["duration"]

    # The take grows under this drag, and the clip must stay under the pointer.
    x, _ = middle(clip)
    drag(page, clip, 10 * second, release=False)
    becomes(client, timing, pytest.approx((11, 0, 2, 6), abs=0.05))
    page.mouse.move(x + 11 * second, 0)
    becomes(client, timing, pytest.approx((12, 0, 2, 6), abs=0.05))
    assert button(page, "Head clip 1").bounding_box()["width"] == pytest.approx(2 * second, abs=0.5)
    page.mouse.up()
    press("Control+z")
    becomes(client, timing, pytest.approx((1, 0, 2, 6), abs=1e-6))
    assert client.state["undo"] is None
    expect(clip.locator("..")).to_have_attribute("style", re.compile(rf"left: {int(second)}\b"))

    # At half speed and one and a half times round, a second of the take is a third of one trimmed.
    drag(page, page.get_by_role("slider", name=f"Start of {MARKUP} clip 1"), 1.5 * second)
    becomes(client, timing, pytest.approx((2.5, 0.5, 2, 4.5), abs=0.05))
    page.get_by_role("slider", name=f"End of {MARKUP} clip 1").press("Shift+ArrowLeft")
    becomes(client, timing, pytest.approx((2.5, 0.5, 5 / 3, 3.5), abs=0.05))
    page.get_by_role("slider", name="Speed", exact=True).press("End")
    becomes(client, lambda state: state["layers"][0]["clips"][0]["speed"], 4)

    def sit(state):
        (span,) = (span for span in state["gaits"] if span["name"] == "sit")
        return span["start"], span["end"] - span["start"]

    began, _ = sit(client.state)
    assert middle(button(page, "Sit action"))[0] - ruler.bounding_box()["x"] == pytest.approx(
        (began + 1.5) * second, abs=3
    )
    drag(page, button(page, "Sit action"), 2 * second)
    becomes(client, sit, pytest.approx((began + 2, 3), abs=0.2))
    page.get_by_role("slider", name="End of Sit action").press("Shift+ArrowRight")
    becomes(client, sit, pytest.approx((began + 2, 4), abs=0.2))
    button(page, "Jump 1").click()
    press("Delete")
    becomes(client, lambda state: state["paths"][0]["jumps"], [])

    def layers(state):
        return [
            (each["name"], each["mute"], each["solo"], each["weight"]) for each in state["layers"]
        ]

    button(page, f"Mute {MARKUP}").click()
    button(page, "Solo Head").click()
    page.get_by_role("slider", name="Weight of Head").press("End")
    timeline.get_by_role("button", name="Head", exact=True).click()
    name = page.get_by_role("region", name="Head").get_by_role("textbox", name="Name")
    name.fill("Nod")
    name.press("Enter")
    becomes(client, layers, [(MARKUP, True, False, 1), ("Nod", False, True, 2)])
    clip.press("Delete")
    becomes(client, layers, [("Nod", False, True, 2)])
    button(page, "Delete Nod").click()
    becomes(client, layers, [])


def test_a_long_take_zooms_scrolls_and_records(idle_studio, person_with):
    take = purrform.Take().with_path(straight(120))
    for number in range(60):
        take = take.with_layer("tail-wag", WAG, at=2 * number, name=f"Wag {number}")
    page, client = person_with(take).page, idle_studio.connect()
    stage = page.get_by_role("main").bounding_box()
    rows = page.get_by_role("list", name="Layers").get_by_role("listitem")
    assert rows.count() < 12

    fitted = button(page, "Wag 0 clip 1").bounding_box()["width"]
    button(page, "Stretch time").click(click_count=2)
    assert button(page, "Wag 0 clip 1").bounding_box()["width"] == pytest.approx(
        4 * fitted, rel=0.02
    )
    rows.first.hover()
    page.mouse.wheel(0, 5000)
    expect(button(page, "Wag 59")).to_be_in_viewport()
    expect(button(page, "Wag 59 clip 1")).to_have_count(0)
    page.get_by_role("slider", name="Scroll timeline").press("End")
    expect(button(page, "Wag 59 clip 1")).to_be_in_viewport()
    button(page, "To start").click()
    expect(button(page, "Wag 59 clip 1")).to_have_count(0)

    page.keyboard.press("2")
    page.mouse.move(*middle(page.get_by_role("main")))
    page.keyboard.press("r")
    growing = page.get_by_role("img", name="The clip so far")
    expect(growing).to_be_in_viewport()
    expect(button(page, "To start")).to_be_disabled()
    page.mouse.move(400, 200, steps=3)
    expect(growing).to_have_attribute("style", re.compile(r"width: [1-9]\d+[.p]"))
    page.keyboard.press("Space")
    becomes(client, lambda state: len(state["layers"]), 61)
    expect(button(page, f"Mute {client.state['layers'][60]['name']}")).to_be_in_viewport()
    assert page.get_by_role("main").bounding_box() == stage
