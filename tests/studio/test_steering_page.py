"""Steering in the browser, with no mouse: by a scripted gamepad, and by the keyboard."""

import math

import numpy as np
import pytest
from gamepads import Gamepad
from hands import Person
from playwright.sync_api import expect
from wands import MENU
from widgets import QUICK

HIP = 0.25  # metres, near enough


@pytest.fixture
def at_studio(studio, new_page):
    """A person and an unplugged gamepad, in a room with nothing in the way."""
    client = studio.connect()
    while client.state["blocks"]:
        client.change("remove_block", block=client.id_of("block"))
    client.change("set_post", spec=None)
    client.close()
    page = new_page(**QUICK, viewport={"width": 960, "height": 640})
    person, pad = Person(page), Gamepad(page)
    return person.visit(studio.url), pad


def samples(person):
    """Those of the latest stroke."""
    begun = max(index for index, each in enumerate(person.sent) if each["type"] == "begin")
    return np.reshape([s for each in person.sent[begun:] for s in each.get("samples", [])], (-1, 7))


def go_on(person, seconds):
    """Wait for so much more of the stroke."""
    person.until(lambda: any(each["type"] == "begin" for each in person.sent))
    until = samples(person)[:, 0].max(initial=0) + seconds
    person.until(lambda: samples(person)[:, 0].max(initial=0) >= until)


def gaits(person):
    return [span["name"] for span in person.state["gaits"] if span["end"] - span["start"] > 0.25]


def in_order(names, wanted):
    rest = iter(names)
    return all(name in rest for name in wanted)


def test_a_gamepad_alone_makes_a_take(at_studio):
    person, pad = at_studio
    page = person.page
    pad.plug(mapping="")
    expect(page.get_by_text("Scripted pad has no standard layout")).to_be_visible()
    pad.set(left=(0, 1), A=1)
    pad.unplug()
    pad.plug()
    expect(page.get_by_text("Left stick steers")).to_be_visible()
    pad.set(left=(0.1, -0.12))  # a worn stick, at rest
    pad.set()
    assert not any(each["type"] == "begin" for each in person.sent)

    pad.set(left=(0, 0.45))
    go_on(person, 1.5)
    pad.set(left=(0, 0.7))
    go_on(person, 1.5)
    pad.tap("A")
    go_on(person, 1)
    pad.set(left=(0, 1))
    go_on(person, 2.2)
    # The animal is out along the path while the take is still empty.
    person.until(lambda: math.hypot(*person.latest["frame"]["centre"]) > 10 * HIP)
    assert not person.state["paths"]
    person.changes(pad.unplug)
    expect(page.get_by_text("Steering ended because Scripted pad was unplugged")).to_be_visible()
    assert len(person.state["paths"]) == 1
    assert in_order(gaits(person), ["walk", "trot", "jump", "gallop", "stand"]), gaits(person)

    pad.plug()
    pad.tap("Start")
    angle = math.tau * MENU.index("tail") / len(MENU)
    pad.set(Y=1)
    pad.set(left=(math.sin(angle), math.cos(angle)))
    pad.set(Y=0)
    pad.set(left=(0, 0))
    expect(page.get_by_label("The wand's buttons")).to_contain_text("Tail")
    pad.set(A=1)
    expect(page.get_by_role("status").filter(has_text="Recording")).to_be_visible()
    for controls in ({"left": (1, 0)}, {"left": (-1, 0)}, {"left": (0, 0), "RT": 1, "RB": 1}):
        pad.set(**controls)
        go_on(person, 0.4)
    wand = samples(person)
    person.changes(lambda: pad.set(A=0))
    (layer,) = person.state["layers"]
    assert layer["tool"] == "tail-wag"
    assert np.ptp(layer["clips"][0]["sketch"]) > 1
    assert np.linalg.norm(wand[-1, 1:4]) > 0.1  # the trigger alone
    assert wand[-1, 6] > 0.5  # the bumper


def test_the_keyboard_steers_and_its_keys_then_mean_what_they_did(at_studio):
    person, _ = at_studio
    keys = person.page.keyboard
    keys.down("w")
    keys.press("1")
    expect(person.page.get_by_role("list", name="Gait")).to_be_visible()
    go_on(person, 2)
    ahead = np.diff(samples(person)[-2:, 1:4], axis=0)[0]
    keys.press("2")
    keys.up("w")
    keys.down("d")
    go_on(person, 1.5)
    right = np.diff(samples(person)[-2:, 1:4], axis=0)[0]
    keys.press("Space")
    go_on(person, 1.2)
    keys.up("d")
    person.changes(lambda: keys.press("Enter"))
    assert in_order(gaits(person), ["walk", "trot", "jump", "stand"]), gaits(person)
    assert np.cross(ahead, right)[1] < 0

    expect(person.button("Steer")).to_be_visible()
    person.until(lambda: person.button("Pause").is_visible())
    revision = person.state["revision"]
    keys.down("w")
    go_on(person, 0.8)
    keys.press("Escape")
    keys.up("w")
    keys.press("1")
    expect(person.page.get_by_role("navigation").get_by_role("button", pressed=True)).to_have_text(
        "Tail"
    )
    assert person.state["revision"] == revision


def test_steering_that_ends_by_itself_says_why(at_studio):
    person, _ = at_studio
    page = person.page
    page.keyboard.down("w")
    go_on(person, 1)
    page.keyboard.up("w")
    expect(page.get_by_text("Standing still: the path ends in")).to_be_visible()
    person.until(lambda: person.state["paths"])
    expect(page.get_by_text("Steering ended because the animal stood still for 4")).to_be_visible()

    person.button("Steer").click()
    person.tool("Room")
    expect(page.get_by_text("another tool was chosen. Go further to make a path.")).to_be_visible()
