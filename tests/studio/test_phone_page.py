"""A phone's page in a real browser, with emulated touch, orientation and AR."""

import re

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
WALK = """async (metres) => {
    const begun = performance.now();
    for (let gone = 0; gone < metres; await new Promise(requestAnimationFrame)) {
        gone = Math.min(gone + 0.1, (performance.now() - begun) / 1000, metres);
        device.position.z = -gone;
    }
}"""


@pytest.fixture
def studio(idle_studio):
    return start_lan(idle_studio)


def forgive(page_errors, pattern):
    page_errors[:] = [each for each in page_errors if not re.search(pattern, each)]


def heard(tab, field):
    """The next reading that has something in a field."""
    news = tab.expect("relayed", where=lambda news: any(each[field] for each in news["readings"]))
    return next(each for each in news["readings"] if each[field])


def seconds_raised(me):
    """For how long the stroke that is being recorded has had its wand raised."""
    begun = max(index for index, each in enumerate(me.sent) if each["type"] == "begin")
    samples = [sample for each in me.sent[begun:] for sample in each.get("samples", [])]
    times = [time for time, _, height, *_ in samples if height > 0.1]
    return np.ptp(times) if times and me.sent[begun]["stroke"]["kind"] == "record" else 0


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
    me.until(lambda: me.latest["frame"]["time"] > 2)
    phone.turn(left=70, up=40)  # at once, so it is a flick
    flicked = me.latest["frame"]["time"]
    me.until(lambda: me.latest["frame"]["time"] > flicked + 1.5)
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


def test_in_ar_walking_with_the_phone_draws_the_path(studio, new_page):
    if not IWER.exists():
        pytest.skip("needs iwer, which `uv run python tools/check.py` installs")
    me = Person(new_page(**QUICK)).visit(studio.url)
    phone = Phone(new_page, IWER.read_text() + AR, **QUICK).visit(invitation(studio)["link"])
    walk = phone.page.get_by_role("switch", name="Walk")
    walk.tap()
    expect(me.page.get_by_text("Recentred")).to_be_visible()
    phone.tap("Record")
    phone.shows("Recording").page.evaluate(WALK, 1.5)
    me.changes(lambda: phone.tap("Stop"))
    points = np.reshape(me.state["route"]["points"], (-1, 3))
    assert np.linalg.norm(points[-1] - points[0]) == pytest.approx(1.5, abs=0.2)
    walk.tap()
    expect(walk).not_to_be_checked()
