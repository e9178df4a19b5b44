"""Drawing and acting in a real browser."""

import numpy as np
import pytest
from hands import BRISK, FAST, SLOW, Person
from playwright.sync_api import expect
from widgets import QUICK, drag

import purrform

RIG = purrform.Take().rig


@pytest.fixture
def me(studio, new_page):
    return Person(new_page(**QUICK)).visit(studio.url)


def seconds_of(me, name):
    return [span["end"] - span["start"] for span in me.state["gaits"] if span["name"] == name]


def stroll(me):
    me.draw(me.at(0.4, 0.62), (me.at(0.9, 0.62), SLOW))
    me.until(lambda: 0.2 < me.latest["frame"]["time"] < me.state["duration"])
    # The animal's frames run on as it stands, so only the button shows that playing has begun.
    expect(me.button("Pause")).to_be_visible()
    go_to_the_end(me)


def go_to_the_end(me):
    """Until the cat is drawn there, a click on the path could pick it instead."""
    me.page.keyboard.press("End")
    me.until(lambda: me.latest["frame"]["time"] > me.state["duration"] - 0.01)
    me.wait_for_pictures()


def test_the_hand_sets_gaits_pauses_and_jumps_and_the_cat_sets_off(me):
    me.draw(
        me.at(0.5, 0.5),
        (me.at(0.7, 0.5), SLOW),
        1.5,
        (me.at(0.92, 0.52), BRISK),
        (me.at(0.97, 0.62), BRISK),
        (me.at(0.9, 0.72), BRISK),
        (me.at(0.25, 0.8), FAST),
    )
    assert min(max(seconds_of(me, gait)) for gait in ("walk", "trot", "gallop")) > 0.4
    assert seconds_of(me, "stand")[1] == pytest.approx(1.8, abs=0.5)
    me.until(lambda: 1 < me.latest["frame"]["time"] < me.state["duration"])

    me.button("New path").click()
    me.draw(me.at(0.4, 0.62), (me.at(0.65, 0.62), BRISK), "j", (me.at(0.9, 0.62), BRISK))
    assert len(me.state["cuts"]) == len(seconds_of(me, "jump")) == 1
    me.changes(lambda: me.page.keyboard.press("Control+z"))
    assert len(me.state["paths"]) == 1


def test_a_path_is_changed_by_clicking_and_dragging_it(me):
    page = me.page
    stroll(me)
    page.mouse.click(*me.at(0.58, 0.62))
    me.changes(me.button("Jump", within="Add here").click)
    low = max(me.state["route"]["lifts"])
    drag(page, page.get_by_role("button", name="cm high"), 0, -40)
    me.until(lambda: max(me.state["route"]["lifts"]) > low + 0.1)
    page.keyboard.press("Delete")
    me.until(lambda: not seconds_of(me, "jump"))

    go_to_the_end(me)
    page.mouse.click(*me.at(0.58, 0.62))
    start = me.state["paths"][0]["points"][0]["position"]
    drag(page, me.button("Path point 1"), 0, -50)
    me.until(lambda: np.linalg.norm(np.subtract(me.state["route"]["points"][:3], start)) > 0.2)
    me.button("Trot", within="Gait").click()
    me.until(lambda: sum(seconds_of(me, "trot")) > 1)
    me.button("Sit", within="Add here").click()
    me.until(lambda: seconds_of(me, "sit"))


@pytest.mark.parametrize("camera", ["Follow", "Top"])
def test_the_paw_goes_where_the_pointer_does_before_anything_is_recorded(me, camera):
    me.tool("Paw")
    me.button(camera).click()
    ring, toes = me.grip(), RIG.anatomy.legs[1].toes
    rest = me.joints(RIG)[toes]

    def moved(by):
        me.page.mouse.move(*(ring + by))
        me.page.wait_for_timeout(1000)
        return me.joints(RIG)[toes] - rest

    one, other = moved((70, -25)), moved((-70, -25))
    assert np.linalg.norm(one - other) > 0.1
    assert np.linalg.norm(moved((0, 0))) < 0.01
    me.page.mouse.wheel(0, 400)
    nearer = moved((0, 0))
    assert np.linalg.norm(nearer) > 0.04
    assert abs(nearer @ (one - other)) < 0.5 * np.linalg.norm(nearer) * np.linalg.norm(one - other)
    assert not me.state["layers"]


def test_a_click_on_the_cat_picks_that_part(me):
    me.tool("Head")
    head = me.grip()
    me.tool("Tail")
    me.grip()
    me.page.mouse.click(*head)
    expect(me.button("Head")).to_have_attribute("aria-pressed", "true")


def test_every_sample_keeps_its_own_time_while_the_page_is_stalled(me):
    stroll(me)
    me.tool("Tail")
    me.button("Count-in").click()
    me.button("½").click()
    me.page.keyboard.press("Home")
    ring = me.grip()
    me.page.mouse.move(*ring)
    me.page.keyboard.press("r")
    expect(me.page.get_by_role("status").filter(has_text="Recording")).to_be_visible()
    me.sent.clear()
    me.stall(1.0, np.linspace(ring, np.add(ring, (120, 0)), 40))
    me.changes(me.button("Stop").click)

    samples = np.concatenate([m["samples"] for m in me.sent if m["type"] == "wand"])
    gaps = np.diff(samples[:, 0])
    assert np.isclose(gaps, 1 / 40, atol=1e-3).sum() >= 38
    clip = me.state["layers"][0]["clips"][0]
    assert (clip["start"], clip["speed"]) == pytest.approx((0, 2), abs=1e-6)


def test_a_short_flick_gallops_and_a_last_pause_is_kept(me):
    me.draw(me.at(0.35, 0.62), (me.at(0.45, 0.62), SLOW), (me.at(0.8, 0.62), FAST))
    assert seconds_of(me, "gallop")
    me.draw(me.at(0.9, 0.5), (me.at(0.7, 0.45), BRISK), 2.5)
    assert seconds_of(me, "stand")[-1] > 2.4


def test_another_attempt_replaces_the_last_unless_it_is_dropped(me):
    stroll(me)
    page = me.page
    me.tool("Tail")
    me.button("Count-in").click()
    page.keyboard.press("Home")

    def attempt(arrow, ending):
        me.grip()
        page.keyboard.press("r")
        expect(page.get_by_role("status").filter(has_text="Recording")).to_be_visible()
        page.keyboard.press(arrow, delay=900)
        if ending == "Space":
            me.changes(lambda: page.keyboard.press(ending))
        else:
            page.keyboard.press(ending)
            expect(me.button("Record")).to_be_visible()
        return me.state["layers"]

    first = attempt("ArrowUp", "Space")
    second = attempt("ArrowDown", "Space")
    assert [len(layer["clips"]) for layer in second] == [1]
    assert second != first
    assert attempt("ArrowLeft", "Escape") == second


def test_a_looping_take_is_recorded_once_round(me):
    stroll(me)
    page, duration = me.page, me.state["duration"]
    me.tool("Head")
    for key in ("l", "Home", "Shift+ArrowRight", "Shift+ArrowRight"):
        page.keyboard.press(key)
    page.mouse.move(*np.add(me.grip(), (60, 0)))
    page.keyboard.press("r")
    me.until(lambda: sum(len(layer["clips"]) for layer in me.state["layers"]) == 2)
    late, early = me.state["layers"][0]["clips"]
    assert (late["start"], early["start"]) == pytest.approx((2, 0), abs=0.01)
    assert late["duration"] + early["duration"] == pytest.approx(duration, abs=0.05)


def test_a_finger_draws_tries_and_records(studio, new_page):
    me = Person(new_page(has_touch=True, viewport={"width": 820, "height": 1100}, **QUICK))
    me.visit(studio.url)
    me.changes(lambda: me.swipe(np.linspace(me.at(0.3, 0.65), me.at(0.85, 0.65), 12)))
    me.button("Head").tap()
    me.button("Count-in").tap()
    me.button("¼").tap()  # or on a busy machine the take would end before Stop is tapped
    ring = me.grip()
    nods = [np.add(ring, (0, 90 * np.sin(n))) for n in range(12)]
    me.swipe(nods)
    assert not me.state["layers"]
    me.button("Record").tap()
    me.swipe(nods)
    me.changes(me.button("Stop").tap)
    assert np.ptp(me.state["layers"][0]["clips"][0]["sketch"]) > 0.8
