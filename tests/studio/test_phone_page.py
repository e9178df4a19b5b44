"""A phone's page in a real browser, with emulated touch, orientation and AR."""

import re
import time

import numpy as np
import pytest
import segno
from hands import Person
from headsets import IWER
from phones import Phone, ask_lan, attend, invitation, start_lan
from playwright.sync_api import expect
from scipy.spatial.transform import Rotation
from widgets import QUICK, button

import purrform

RIG = purrform.Take().rig
# Browsers count loopback as secure, so this takes away what plain HTTP does elsewhere.
INSECURE = """if (location.protocol === "http:") {
    Object.defineProperty(window, "isSecureContext", { value: false });
    delete window.DeviceOrientationEvent;
    for (const name of ["xr", "wakeLock"]) delete Navigator.prototype[name];
} else DeviceOrientationEvent.requestPermission = async () => "denied";"""
MODULES = """(svg, length) => Array.from({ length }, (_, y) => Array.from({ length }, (_, x) =>
    svg.firstChild.isPointInFill({ x: x + 0.5, y: y + 0.5 })))"""
AWAKE = """navigator.wakeLock.request = async (kind) => {
    window.awake = kind;
    return { release: () => (window.awake = null) };
};"""
AR = """;
const supportedFeatures = [...IWER.metaQuest3.supportedFeatures, "dom-overlay"];
const supportedSessionModes = ["immersive-ar"];
window.device = new IWER.XRDevice({ ...IWER.metaQuest3, supportedFeatures, supportedSessionModes });
device.installRuntime({ forceInstall: true });
device.canvasContainer.style.display = "none";"""
CARRY = "device.position.x += 1; device.position.y -= 0.2; device.quaternion.set(0, 0.6, 0, 0.8)"


@pytest.fixture
def studio(idle_studio):
    return start_lan(idle_studio)


def forgive(page_errors, pattern):
    page_errors[:] = [each for each in page_errors if not re.search(pattern, each)]


def heard(tab, field, holds=bool):
    """The next reading whose field is as wanted."""
    deadline = time.monotonic() + 30
    while True:
        for reading in tab.expect("relayed")["readings"]:
            if holds(reading[field]):
                return reading
        assert time.monotonic() < deadline, f"no such {field} came"


def seconds_moved(me):
    """For how long the path that is being steered has been away from its start."""
    samples = me.samples("path")
    times = [sample[0] for sample in samples if sample[1:4] != samples[0][1:4]]
    return np.ptp(times) if times else 0


def seconds_raised(me):
    """For how long the stroke that is being recorded has had its wand raised."""
    times = [time for time, _, height, *_ in me.samples("record") if height > 0.1]
    return np.ptp(times) if times else 0


def pitch_of_head(frame):
    count = len(RIG.skeleton.names)
    arrays = (np.reshape(frame[name], (1, count, -1)) for name in ("rotations", "shifts"))
    turns = purrform.Motion(RIG.skeleton, np.zeros(1), *arrays).world()[1][0]
    return np.degrees(np.arcsin(Rotation.from_quat(turns[RIG.anatomy.head]).apply([0, 0, 1])[1]))


def test_a_phone_pairs_steers_a_path_and_aims_the_head_through_a_dropout(
    studio, new_page, page_errors
):
    me = Person(new_page(**QUICK)).visit(studio.url)
    me.button("Wands").click()
    expect(me.page.get_by_label("QR code")).to_be_visible()
    link = ask_lan(studio)["invitation"]["link"]
    wanted = np.array(segno.make_qr(link, error="m").matrix)
    assert (me.page.get_by_label("QR code").evaluate(MODULES, len(wanted)) == wanted).all()

    phone = Phone(new_page, AWAKE)
    phone.turn(left=70, up=10)  # a phone's north is anywhere
    phone.visit(link)
    assert phone.page.evaluate("window.awake") == "screen"
    phone.tap("Record")
    phone.shows("Recording").push(0.55, 0)
    me.until(lambda: seconds_moved(me) > 2)
    phone.turn(left=70, up=40)  # at once, so it is a flick
    flicked = seconds_moved(me)
    me.until(lambda: seconds_moved(me) > flicked + 1.5)
    phone.lift()
    me.changes(lambda: phone.tap("Stop"))
    assert {"trot", "jump"} <= {span["name"] for span in me.state["gaits"]}

    phone.turn(left=70, up=10)
    phone.shows("Connected").choose("Head")
    expect(phone.page.get_by_role("heading")).to_have_text("Head")
    phone.tap("Recentre")
    phone.tap("Record")
    phone.shows("Recording").turn(left=70, up=45)
    me.until(lambda: seconds_raised(me) > 1)
    me.changes(lambda: phone.page.context.set_offline(True))
    (layer,) = me.state["layers"]
    assert layer["tool"] == "head-aim"
    client, moment = studio.connect(), layer["clips"][0]["start"] + layer["clips"][0]["duration"]
    raised = pitch_of_head(client.look(moment - 0.5))

    phone.shows("Reconnecting…").page.context.set_offline(False)
    phone.shows("Connected")
    expect(button(phone.page, "Record")).to_have_attribute("aria-pressed", "false")
    phone.page.reload()
    me.changes(lambda: phone.shows("Connected").choose("Undo"))
    assert (len(me.state["paths"]), me.state["layers"]) == (1, [])
    assert raised - pitch_of_head(client.look(moment - 0.5)) > 15

    me.button("Wands").click()
    me.button("Unpair").click()
    expect(phone.page.get_by_role("alert")).to_contain_text("no longer paired")
    forgive(page_errors, "ERR_INTERNET_DISCONNECTED|status of 401")


def test_over_plain_http_or_without_permission_it_says_why_and_touch_works(studio, new_page):
    tab, phone = attend(studio), Phone(new_page, INSECURE)
    page, offer = phone.page, invitation(studio, secure=False)

    def touch_works(right, up):
        phone.push(right, up)
        assert np.allclose(heard(tab, "pad")["pad"], np.sign([right, up]), atol=0.02)
        phone.lift()

    page.goto(offer["link"].partition("#")[0])
    page.get_by_label("Code").fill(offer["code"])
    button(page, "Pair").tap()
    expect(page.get_by_role("alert")).to_contain_text(re.compile("plain HTTP.*touch pad works"))
    touch_works(0.9, 0)

    page.get_by_role("link", name="Open the secure page").tap()
    phone.tap("Allow motion")
    expect(page.get_by_role("alert")).to_contain_text(re.compile("was denied.*touch pad works"))
    tab.close()
    tab = attend(studio)
    touch_works(0, -0.9)


def test_in_ar_it_has_a_place_in_the_room_and_keeps_its_buttons(studio, new_page):
    if not IWER.exists():
        pytest.skip("needs iwer, which `uv run python tools/check.py` installs")
    tab, phone = attend(studio), Phone(new_page, IWER.read_text() + AR, **QUICK)
    phone.turn(left=130, up=-50, roll=70)
    walk = phone.visit(invitation(studio)["link"]).page.get_by_role("switch", name="Walk")
    lying = Rotation.from_euler("x", -90, degrees=True)  # from the sensor's axes to the room's
    turn = lying * Rotation.from_euler("ZXY", [130, -50, 70], degrees=True) * lying.inv()
    assert (
        turn.inv() * Rotation.from_quat(heard(tab, "orientation")["orientation"])
    ).magnitude() < 0.01

    walk.tap()
    heard(tab, "position")
    phone.tap("Camera")
    first = heard(tab, "camera")
    phone.tap("Record")
    assert not heard(tab, "act")["camera"]
    phone.page.evaluate(CARRY)
    moved = heard(tab, "position", lambda place: place and place[0] > first["position"][0] + 0.9)
    assert np.subtract(moved["position"], first["position"]) == pytest.approx(
        [1, -0.2, 0], abs=1e-4
    )
    assert moved["orientation"] == pytest.approx([0, 0.6, 0, 0.8], abs=1e-4)

    phone.page.evaluate("device.activeSession.end()")
    heard(tab, "position", lambda place: place is None)
    expect(walk).not_to_be_checked()
