"""What an edit is aimed at, when it is made, and what lies in its way, in a real browser."""

import math

import numpy as np
import pytest
from hands import BRISK
from mimes import mime
from performances import WAG, straight
from playwright.sync_api import expect
from widgets import covered, drag, middle

import purrform
from purrform import Block, Jump, Stage


def names(me):
    return [layer["name"] for layer in me.state["layers"]]


def layered(*layers):
    take = purrform.Take().with_path(straight(8))
    for name in layers:
        take = take.with_layer("tail-wag", WAG, at=1, name=name)
    return take


def test_a_selection_stays_on_its_subject_through_another_tabs_edits(idle_studio, person_with):
    take = purrform.Take(stage=Stage([Block(-3, z, 1, 1, 0.2) for z in (0, 2, 4)]))
    for x in (0, 1):
        take = take.with_path(straight(8, x), join="separate", jumps=[Jump(2.0), Jump(6.0, 0.4)])
    take = take.with_action("sit", at=4).with_action("lie", at=17)
    for name in "ABC":
        take = take.with_layer("tail-wag", WAG, at=16, name=name)
    me, other = person_with(take), idle_studio.connect()
    page = me.page

    def meanwhile(kind, index=0, **owner):
        id_ = other.id_of(kind, index, **owner)
        me.changes(lambda: other.change(f"remove_{kind}", **{kind: id_}))

    def delete():
        me.changes(lambda: page.keyboard.press("Delete"))
        other.expect("state", where=lambda state: state == me.state)

    me.button("B clip 1").click()
    meanwhile("layer")
    me.changes(lambda: other.ask("undo"))
    me.changes(lambda: other.ask("redo"))
    delete()
    assert names(me) == ["C"]
    me.changes(lambda: other.ask("undo"))
    me.button("B clip 1").click()
    meanwhile("layer")
    expect(page.get_by_role("region", name="B clip")).to_have_count(0)
    page.keyboard.press("Delete")

    me.button("Jump 4").click()
    meanwhile("jump", within=1)
    expect(page.get_by_role("slider", name="Height")).to_have_attribute("aria-valuetext", "40 cm")
    delete()
    assert [len(path["jumps"]) for path in me.state["paths"]] == [2, 0]
    me.button("Lie action").click()
    meanwhile("action")
    delete()
    assert me.state["actions"] == []

    me.button("Path 2").hover()  # which waits for the timeline's scale to stop gliding
    span = me.button("Path 2").bounding_box()
    page.mouse.click(span["x"] + 0.4 * span["width"], span["y"] + span["height"] / 2)
    meanwhile("path")
    me.changes(me.button("Sit", within="Add here").click)
    assert me.state["actions"][0]["position"] == pytest.approx([1, 0, 1.65], abs=0.4)

    me.tool("Room")
    me.button("Select next").click(click_count=2)
    meanwhile("block")
    delete()
    assert ([block["z"] for block in me.state["blocks"]], names(me)) == ([4], ["C"])


def test_a_press_is_one_edit_and_can_be_taken_back_before_it_ends(person_with):
    def start():
        return me.state["layers"][0]["clips"][0]["start"]

    def undo():
        me.changes(lambda: page.keyboard.press("Control+z"))

    me = person_with(layered("Tail", "Other"))
    page, before, clip = me.page, me.state["layers"], me.button("Tail clip 1")
    for key in ("Escape", "Control+z"):
        drag(page, clip, 120, release=False)
        me.until(lambda: start() > 2)
        page.keyboard.press(key)
        me.until(lambda: me.state["layers"] == before)
        page.mouse.move(*np.add(middle(clip), (200, 0)))
        page.mouse.up()

    page.get_by_role("slider", name="Strength").focus()
    for _ in range(5):  # a held key, which repeats
        page.keyboard.down("ArrowRight")
    page.keyboard.up("ArrowRight")
    me.until(lambda: me.state["undo"])
    assert (me.state["layers"][0]["clips"][0]["gain"], start()) == pytest.approx((1.25, 1))
    undo()
    assert (me.state["layers"], me.state["undo"]) == (before, None)

    # A name that is typed goes to its own layer, though the next press selects another.
    page.get_by_role("listitem", name="Tail").get_by_role("button", name="Tail", exact=True).click()
    page.get_by_role("textbox", name="Name").fill("Swish")
    me.changes(me.button("Other clip 1").click)
    assert names(me) == ["Swish", "Other"]
    undo()

    me.button("Path 1").click()
    me.button("Path point 2").focus()
    point = me.state["paths"][0]["points"][1]["position"]
    for _ in range(3):
        page.keyboard.down("ArrowLeft")
    page.keyboard.up("ArrowLeft")
    me.until(lambda: me.state["undo"] == "Bend path")
    bend = next(each["edit"] for each in reversed(me.sent) if each["type"] == "preview")
    assert math.dist((bend["x"], bend["z"]), point[::2]) == pytest.approx(3 * 0.07, abs=0.01)
    undo()
    assert me.state["undo"] is None


def test_keys_work_on_other_layouts_and_save_from_a_text_box(idle_studio, person_with):
    def steered(typed, code):
        """The direction once the animal has turned, and before the camera has swung after it."""
        me.sent.clear()
        me.press("z", "KeyW")  # as on AZERTY
        expect(me.button("Finish")).to_be_visible()
        me.press(typed, code, held=lambda: me.until(lambda: np.ptp(line(), axis=0).max() > 1))
        page.keyboard.press("Escape")
        me.until(lambda: me.latest["done"]["id"] == max(each.get("id", 0) for each in me.sent))
        turned = np.argmax(np.linalg.norm(line() - line()[0], axis=1) > 0.6)
        step = line()[turned + 1] - line()[turned - 1]
        return step / np.linalg.norm(step)

    def line():
        return np.reshape(me.samples("path") or [0] * 7, (-1, 7))[:, 1:4]

    # The path ends facing up or down the Top view, so that left and right are equal turns.
    bent = purrform.curve_from_points([0, 4, 8], [[0, 0], [0, 2], [2, 2]])
    me = person_with(purrform.Take().with_path(bent).with_layer("tail-wag", WAG, at=1, name="Tail"))
    page = me.page
    page.get_by_role("listitem", name="Tail").get_by_role("button", name="Tail", exact=True).click()
    page.get_by_role("textbox", name="Name").fill("Хвост")
    me.press("ы", "KeyS", control=True)
    me.until(lambda: purrform.load(idle_studio.home / "take.purr").layers[0].name == "Хвост")
    page.keyboard.press("Escape")

    me.changes(lambda: me.press("я", "KeyZ", control=True))
    assert names(me) == ["Tail"]
    me.changes(lambda: me.press("\N{CYRILLIC SMALL LETTER EN}", "KeyY", control=True))
    me.changes(lambda: me.press("z", "KeyW", control=True))  # AZERTY goes by its own letters
    assert names(me) == ["Tail"]
    me.press("é", "Digit2")
    expect(me.button("Head")).to_have_attribute("aria-pressed", "true")
    me.press("\N{CYRILLIC SMALL LETTER VE}", "KeyD")
    expect(me.button("Draw")).to_have_attribute("aria-pressed", "true")

    me.button("Top").click()  # the keys steer by the screen, so both lines start from one view
    assert steered("q", "KeyA") @ steered("\N{CYRILLIC SMALL LETTER VE}", "KeyD") < -0.8


def test_a_path_onto_too_high_a_platform_is_kept_up_to_its_edge(person_with):
    def gap():
        """From the path's end to the nearest wall."""
        x, y, z = me.state["route"]["points"][-3:]
        assert y == 0
        return 1.5 - max(abs(x), abs(z))

    walls = [Block(x, z, 3, 3, 1.1) for x in (-3, 0, 3) for z in (-3, 0, 3) if x or z]
    me = person_with(purrform.Take(stage=Stage(walls)))
    me.button("Top").click()
    me.button("Frame everything").click()
    me.wait_for_pictures()
    me.draw(me.at(0.5, 0.5), (me.at(0.3, 0.5), BRISK))
    expect(me.page.get_by_text("The path stops at an edge")).to_be_visible()
    assert 0.3 < gap() < 0.7
    me.changes(me.button("Undo").click)

    me.page.keyboard.down("w")
    expect(me.page.get_by_text("That edge is too high to jump")).to_be_visible()
    me.changes(lambda: me.page.keyboard.press("Enter"))
    assert 0.3 < gap() < 0.7


def test_a_stray_second_finger_does_not_cost_the_line(person_with):
    me = person_with(purrform.Take(), has_touch=True)
    places = np.linspace(me.at(0.3, 0.65), me.at(0.8, 0.65), 14)
    me.changes(lambda: me.swipe(places, joined_at=me.at(0.5, 0.4)))
    assert len(me.state["paths"]) == 1


def test_neither_a_toast_nor_the_path_menu_is_in_the_way(person_with):
    times = np.arange(9.0)
    zigzag = purrform.curve_from_points(times, np.column_stack([0.6 * (times % 2), 0.3 * times]))
    me = person_with(purrform.Take().with_path(zigzag), viewport={"width": 800, "height": 600})
    span = me.button("Path 1").bounding_box()
    for share in (0.2, 0.5, 0.8):
        me.page.mouse.click(span["x"] + share * span["width"], span["y"] + span["height"] / 2)
        me.wait_for_pictures()
        assert covered(me.page, ".path-point, .add-menu button") == []

    me.changes(me.button("Trot", within="Gait").click)
    me.page.keyboard.press("Control+z")
    toast = me.page.get_by_text("Undone: Force gait")
    pressed = me.page.evaluate("([x, y]) => document.elementFromPoint(x, y).tagName", middle(toast))
    assert pressed in ("CANVAS", "BUTTON")
    box = toast.bounding_box()
    for card in me.page.locator(".corner > *").all():
        other = card.bounding_box()
        assert any(
            box[at] >= other[at] + other[size] or other[at] >= box[at] + box[size]
            for at, size in (("x", "width"), ("y", "height"))
        )


def test_further_actions_and_a_models_own_are_in_one_list(person_with, tmp_path):
    me = person_with(purrform.Take(purrform.load_rig(mime(tmp_path))).with_path(straight(4)))
    page, more = me.page, me.page.get_by_label("More actions")
    me.button("Path 1").click()
    expect(more.locator("option[value=fall-over]")).to_have_count(0)
    me.changes(lambda: more.select_option("eat"))
    (eat,) = me.state["actions"]
    me.button("Eat action").click()
    me.changes(lambda: more.select_option("hit-left"))
    assert me.state["actions"][0]["duration"] < eat["duration"] / 3

    me.tool("Animal")
    me.changes(page.get_by_role("checkbox", name="Use its").click)
    me.tool("Draw")
    me.button("Hit left action").click()
    me.changes(lambda: more.select_option("fall-over"))
    assert [action["name"] for action in me.state["actions"]] == ["fall-over"]
