"""Performing through an emulated WebXR headset."""

import numpy as np
import pytest
from hands import Person
from headsets import PRESS, RELEASE, Wearer
from phones import invitation, start_lan
from playwright.sync_api import expect
from wands import MENU
from widgets import QUICK, paint

import purrform

RIG = purrform.Take().rig
SMALL = QUICK | {"viewport": {"width": 1024, "height": 400}}


def flat(point):
    return complex(point[0], point[2])


def status_of(me):
    return next(each["status"] for each in reversed(me.sent) if each["type"] == "attend")


def ginger(eye):
    red, green, blue = np.moveaxis(np.asarray(eye, int)[..., :3], -1, 0)
    return (red - blue > 110) & (red - green > 50)


def pick(you, command):
    angle = 2 * np.pi * MENU.index(command) / len(MENU)
    way = 0.12 * np.array([np.sin(angle), np.cos(angle), 0])
    you.do({"a-button": 1}, you.by(way, 0.15), {"a-button": 0}, you.by(-way, 0.1))


def test_in_the_playroom_a_path_with_a_w_and_a_paw_that_swats_the_bird(studio, new_page):
    page = new_page(**SMALL)
    you = Wearer(page)
    me = Person(page).visit(studio.url)
    paint(page, True)
    me.button("Wands").click()
    you.put_on(me.button("Stand in the playroom"))
    you.look_down(0.8)
    left, right = map(ginger, np.split(np.asarray(you.picture()), 2, axis=1))
    assert min(left[50:80, 45:80].sum(), right[50:80, 45:80].sum()) > 10  # the cat, straight ahead
    assert np.nonzero(left)[1].mean() > np.nonzero(right)[1].mean() + 1  # and nearer than the sky
    assert {"Draw", "Trigger", "Hold and walk"} <= set(you.words())
    you.look_down(0)
    paint(page, False)

    # A controller goes out of sight in mid-path, and the browser's guess at it flies off.
    page.evaluate("headset.isHidden = false")
    start = you.hand
    you.do(PRESS, you.by([0, 0, -0.8], 0.6), you.rest(0.3))
    end = you.hand
    page.evaluate("headset.isHidden = true")
    you.do(you.by([2, 0, 0], 0.6), RELEASE, you.to(end, 0))
    page.evaluate("headset.isHidden = false")
    me.until(lambda: len(me.state["paths"]) == 1)
    first, last = (flat(sample[1:]) for sample in np.array(me.samples("path"))[[0, -1]])
    turn = flat(end - start) / (last - first)
    assert abs(turn) == pytest.approx(1, abs=0.02)  # life size

    you.do(you.rest(0.1))
    pick(you, "undo")
    me.until(lambda: not me.state["paths"])

    # The grip pulls the playroom along with the hand.
    pull = np.array([0.3, 0, 0.6])
    you.do({"squeeze": 1}, you.by(pull, 0.2), {"squeeze": 0})
    origin = flat(end + pull) - turn * last

    def hand_for(x, y, z):
        place = origin + turn * complex(x, z)
        return np.array([place.real, y, place.imag])

    # Walk up to the bird, with a W on the way.
    bird = np.array(me.latest["frame"]["bird"]["position"])
    way = [(4.2, 1), (3.2, 1), (2.9, 0.8), (2.6, 1.2), (2.3, 0.8), (2, 1), (0.36, 1)]
    places = [hand_for(bird[0] + x, y, bird[2]) for x, y in way]
    you.do(you.to(places[0], 0), you.rest(0.4), PRESS, you.to(places[1], 0.8))
    me.until(lambda: me.latest["frame"]["centre"][0] > 1)  # it follows before the path is done
    legs = [you.to(place, 0.25) for place in places[2:-1]]
    you.do(*legs, you.to(places[-1], 1.3), you.rest(0.3), RELEASE)
    me.until(lambda: me.state["paths"] and me.latest["frame"]["time"] < 4)  # being played back
    (jump,) = me.state["paths"][0]["jumps"]
    assert flat(jump["position"]) == pytest.approx(flat(bird) + 2.6, abs=0.3)
    assert "jump" in [span["name"] for span in me.state["gaits"]]
    assert flat(me.state["route"]["points"][-3:]) == pytest.approx(flat(bird) + 0.36, abs=0.06)
    assert "● Recording: Path" in you.words()

    # Touch a paw, and swing it through the bird. The session ends before the trigger is let go.
    page.keyboard.press("End")  # rather than watch it all played back
    me.until(lambda: me.latest["frame"]["time"] >= me.state["duration"])
    paw = me.joints(RIG)[me.latest["animal"]["grips"]["LF"]]
    pulses = page.evaluate("headset.pulses")
    you.do(you.to(hand_for(*paw), 0), you.rest(0.4))
    me.until(lambda: page.evaluate("headset.words.length"))  # a busy page paints its signs late
    assert "Left front paw" in you.words()
    assert page.evaluate("headset.pulses") > pulses
    swing = [you.to(hand_for(bird[0], bird[1], bird[2] + side), 0.25) for side in (0.12, -0.12)]
    you.do(PRESS, [hand_for(*paw).tolist()] * 32, *swing, you.rest(0.3))
    assert {"3", "2", "1", "● Recording: Left front paw"} <= set(you.words())
    you.take_off()
    me.until(lambda: me.state["layers"])
    (layer,) = me.state["layers"]
    (clip,) = layer["clips"]
    assert (layer["tool"], layer["leg"]) == ("leg-ik-local", "LF")
    watcher = studio.connect()
    times = clip["start"] + np.linspace(0, clip["duration"], 9)
    sway = [np.linalg.norm(watcher.look(t)["bird"]["position"] - bird) for t in times]
    assert sway[0] < 0.02
    assert max(sway) > 0.05

    page.keyboard.press("Home")
    me.until(lambda: me.latest["frame"]["time"] < 2)  # on the window's frames again


def test_the_controller_is_a_wand_for_the_screen_when_tethered_or_paired(idle_studio, new_page):
    studio = start_lan(idle_studio)
    page = new_page(**SMALL)
    you = Wearer(page)
    me = Person(page).visit(studio.url)
    me.button("Wands").click()
    you.put_on(me.button("Use on this screen"))
    you.do(PRESS, you.by([0.6, 0, 0], 0.4), you.rest(0.1))
    page.evaluate("headset.device.controllers.right.connected = false")
    me.until(lambda: me.state["paths"])
    you.take_off()
    route = me.state["route"]["points"]
    assert abs(flat(route[-3:]) - flat(route)) == pytest.approx(0.6, abs=0.1)
    status = status_of(me)
    page.close()

    # A plain client stands in for the screen, since two pictures at once would starve the link.
    screen = studio.connect()
    screen.send("attend", claims=True, status=status | {"tool": "Tail"})
    remote = new_page(ignore_https_errors=True, **SMALL)
    you = Wearer(remote)
    remote.goto(invitation(studio)["link"])
    expect(remote.get_by_role("heading", name="Tail")).to_be_visible()
    you.put_on(remote.get_by_role("switch", name="Controller"))
    for button, meaning in (("trigger", "act"), ("squeeze", "camera"), ("a-button", "menu")):
        you.do(you.by([0.2, 0, 0], 0), {button: 1}, you.rest(0.1), {button: 0})
        news = screen.expect(
            "relayed", where=lambda news, held=meaning: any(r[held] for r in news["readings"])
        )
        reading = next(each for each in news["readings"] if each[meaning])
        assert reading["position"] == pytest.approx(you.hand, abs=0.06)  # the palm is a little off
    assert {"Tail", "Move the camera"} <= set(you.words())
