"""From addresses and bytes to samples, with no sockets."""

import itertools
import math
import struct

import numpy as np
import pytest
import trackers as t
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from purrform import PurrformError
from purrform.wand.trackers.address import DIRECTIONS, Axes, Extent, RawPose, parse_address
from purrform.wand.trackers.client import SampleFilter
from purrform.wand.trackers.osc import OscDecoder
from purrform.wand.trackers.vrpn import VrpnDecoder

VRPN, OSC = "vrpn://Wand@127.0.0.1", "osc://127.0.0.1"
ROWS = t.walk_with_a_jump()[100:120]
ROWS[:, 0] -= ROWS[0, 0]
POSES = [t.pose(row) for row in ROWS]
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=100)


def decoded(url, packets):
    address = parse_address(url)
    decoder = (VrpnDecoder if address.protocol == "vrpn" else OscDecoder)(address)
    sample_filter = SampleFilter(address)
    if address.protocol == "vrpn":
        packets = [t.introductions(), *packets]
    poses = [pose for i, data in enumerate(packets) for pose in decoder.feed(data, i / 60)]
    return [sample for pose in poses for sample in sample_filter.accept(pose)]


def table(samples):
    return np.array([(each.time, *each.position, *each.turn) for each in samples]).reshape(-1, 8)


def assert_sound(samples):
    rows = table(samples)
    assert np.isfinite(rows).all()
    assert (np.diff(rows[:, 0]) > 0).all()
    np.testing.assert_allclose(np.linalg.norm(rows[:, 4:], axis=1), 1)


@st.composite
def damaged(draw, data):
    data = bytearray(data)
    odd = st.sampled_from([b"\xff" * 4, b"\x7f\xf8\0\0", b"\xff\xff\xff\xfc", bytes(8)])
    for _ in range(draw(st.integers(1, 6))):
        at = draw(st.integers(0, len(data)))
        patch = draw(odd | st.binary(max_size=12))
        data[at : at + draw(st.sampled_from([0, 1, len(patch), 40]))] = patch
    return bytes(data)


def test_an_address_says_everything():
    address = parse_address("VRPN://Cat%20wand@[::1]:4000/?UP=+Z,units=mm&sensor=2,act=4")
    assert (address.name, address.place, address.sensor) == ("Cat wand", "[::1]:4000", 2)
    assert (address.axes, address.buttons) == (Axes(up="z", units="mm"), {"act": "4"})
    assert (parse_address(VRPN).port, parse_address(OSC).port) == (3883, 39539)


@pytest.mark.parametrize(
    ("url", "words"),
    [
        ("Wand@localhost", "Did you mean vrpn://Wand@localhost?"),
        ("http://localhost", "not a tracker's address"),
        ("osc://:9000", "no host"),
        ("vrpn://Wand@", "no host"),
        (f"{VRPN}:70000", "from 1 to 65535"),
        (f"{VRPN}?unit=mm", "Did you mean units?"),
        (f"{VRPN}?up=w", "Choose from x, y, z"),
        (f"{VRPN}?up=z,ahead=-z", "both up and ahead"),
        (f"{VRPN}?up", "one value"),
        (f"{VRPN}?act=trigger", "whole number"),
    ],
)
def test_a_bad_address_is_explained(url, words):
    with pytest.raises(PurrformError) as caught:
        parse_address(url)
    assert words in str(caught.value)


@pytest.mark.parametrize(
    ("axes", "right_up_ahead"),
    [
        (Axes(), (1, 2, -3)),  # OptiTrack
        (Axes(up="z", units="mm"), (1000, 3000, 2000)),  # Vicon
        (Axes(up="z", ahead="x"), (3, -1, 2)),  # ROS
        (Axes(hand="left"), (1, 2, 3)),  # Unity
        (Axes(up="z", ahead="x", hand="left", units="cm"), (300, 100, 200)),  # Unreal
    ],
)
def test_each_system_puts_a_point_in_the_same_place(axes, right_up_ahead):
    assert axes.convert(right_up_ahead, t.STILL, False)[0] == pytest.approx((1, 2, -3))


def test_in_any_axes_a_turned_wand_still_points_at_its_own_tip():
    turn, tip = Rotation.from_rotvec([0.3, -0.8, 0.5]), np.array([0.2, 0.5, -0.7])
    for up, ahead, hand in itertools.product(DIRECTIONS, [None, *DIRECTIONS], ("left", "right")):
        if not ahead or ahead[-1] != up[-1]:
            convert = Axes(up, ahead, hand).convert
            turned, ours = convert(turn.apply(tip), turn.as_quat(), False)
            expected = Rotation.from_quat(ours).apply(convert(tip, t.STILL, False)[0])
            np.testing.assert_allclose(turned, expected, atol=1e-12)
            assert math.hypot(*turned) == pytest.approx(math.hypot(*tip))


@pytest.mark.parametrize(
    ("axes", "sent", "advice"),
    [
        (Axes(), lambda rows: rows, None),
        (Axes(up="z"), t.as_vicon, None),
        (Axes(), t.as_vicon, "up=z"),
        (Axes(up="z"), lambda rows: rows, "up=y"),
        (Axes(), lambda rows: rows * 1000, "units=mm"),
    ],
)
def test_wrong_axes_are_noticed(axes, sent, advice):
    extent = Extent(axes)
    for row in sent(t.walk_with_a_jump()):
        extent.add(axes.convert(row[1:4], t.STILL, False)[0])
    assert (extent.doubt() or [None])[-1] == advice


@seeded
@given(st.lists(st.integers(0, 5000), max_size=30))
def test_vrpn_reads_the_same_however_the_stream_is_cut(cuts):
    others = t.pose(ROWS[3], "Hat") + t.pose(ROWS[3], sensor=1) + t.message(7, 2, bytes(13))
    stream = others.join(POSES) + t.message(5000, -3, b"127.0.0.1\0")
    edges = [0, *sorted(cuts), len(stream)]
    samples = decoded(VRPN, [stream[a:b] for a, b in itertools.pairwise(edges)])
    np.testing.assert_allclose(table(samples), ROWS, atol=2e-6)


@seeded
@given(damaged(t.introductions() + t.press(0, 1).join(POSES[:6])) | st.binary(max_size=400))
def test_no_vrpn_stream_raises_or_gives_an_unsound_sample(stream):
    assert_sound(decoded(VRPN, [stream, *POSES[6:]]))


def test_a_truncated_vrpn_message_costs_only_its_own_sample():
    for kept in range(len(POSES[5])):
        samples = decoded(VRPN, [*POSES[:5], POSES[5][:kept], *POSES[6:]])
        np.testing.assert_allclose(table(samples), np.delete(ROWS, 5, 0), atol=2e-6)


@pytest.mark.parametrize(
    "bad",
    [
        struct.pack(">IIIiiI", 2**32 - 1, 0, 0, 7, 11, 0),
        struct.pack(">IIIiiI", 0, 0, 0, 7, 11, 0),
        t.message(7, 2, bytes(70_000)),
        t.message(7, 11, bytes(16)),
        t.message(99, 98, bytes(64)),
        t.message(7, -1, b"\xff\xff\xff\xffHat\0"),
        t.pose([0.16, math.nan, 1, 1, *t.STILL]),
        t.pose([0.16, 1e300, 1, 1, *t.STILL]),
        t.pose([0.16, 1, 1, 1, 0, 0, 0, 0]),
        t.pose([0.16, 1, 1, 1, math.inf, 0, 0, 1]),
        t.pose([0.16, 0, 0, 0, *t.STILL]),
        t.pose([5000, 1, 1, 1, *t.STILL]),
        POSES[9],
        b"".join(POSES[2:8]),
    ],
    ids=lambda _: "",
)
def test_a_bad_vrpn_packet_changes_nothing(bad):
    samples = decoded(VRPN, [*POSES[:10], bad, *POSES[10:]])
    np.testing.assert_allclose(table(samples), ROWS, atol=2e-6)


def test_vrpn_buttons_and_sensors_are_those_asked_for():
    states = t.message(8, 5, struct.pack(">5i", 4, 0, 1, 0, 0))
    events = [states, t.press(2, 1, "Clicker"), t.press(2, 0), t.press(1, 0, "Clicker")]
    packets = [event + t.pose(row, sensor=3) for event, row in zip(events, ROWS, strict=False)]
    samples = decoded(f"{VRPN}?sensor=3,buttons=Clicker,act=2", packets)
    both = {"camera", "act"}
    assert [each.held for each in samples] == [{"camera"}, both, both, {"act"}]


def test_vmc_follows_the_raw_pose_of_a_held_device_from_its_first_frame():
    frames = [t.vmc(row, "手首 ü") for row in t.as_unity(ROWS)]
    np.testing.assert_allclose(table(decoded(OSC, frames)), ROWS, atol=1e-5)
    assert {each.position[1] for each in decoded("osc://HMD@127.0.0.1", frames)} == {
        float(np.float32(1.7))
    }


def test_vmc_buttons_ignore_touches_and_axes():
    def event(state, name, left=0, touch=0):
        return t.osc("/VMC/Ext/Con", state, name, left, touch, 0, 0.0, 0.0, 0.0)

    events = [
        (event(1, "TouchTrigger", touch=1), set()),
        (event(1, "TouchTrigger"), set()),
        (event(1, "TouchGrip"), set()),
        (event(1, "TouchAbutton"), set()),
        (event(1, "ClickBbutton"), set()),
        (event(1, "ClickAbutton"), {"menu"}),
        (event(0, "ClickAbutton"), set()),
        (event(1, "ClickXbutton", left=1), {"menu"}),
        (event(0, "ClickXbutton", left=1), set()),
        (event(1, "ClickTrigger"), {"act"}),
        (event(0, "TouchTrigger"), {"act"}),
        (event(2, "Trigger"), {"act"}),
        (event(0, "ClickTrigger", left=1), {"act"}),
        (event(1, "ClickGrip"), {"act", "camera"}),
        (event(0, "ClickTrigger"), {"camera"}),
        (event(1, "ClickMenu"), {"camera", "menu"}),
    ]
    packets = [p for (data, _), row in zip(events, ROWS, strict=False) for p in (data, t.vmc(row))]
    assert [each.held for each in decoded(OSC, packets)] == [held for _, held in events]


@pytest.mark.parametrize(
    ("chosen", "sent", "held"),
    [
        ("Abutton", "ClickAbutton", {"act"}),
        ("Abutton", "TouchAbutton", set()),
        ("TouchTrackpad", "TouchTrackpad", {"act"}),
    ],
)
def test_a_chosen_vmc_button_is_a_click_unless_it_is_named_as_a_touch(chosen, sent, held):
    press = t.osc("/VMC/Ext/Con", 1, sent, 0, 0, 0, 0.0, 0.0, 0.0)
    assert decoded(f"{OSC}?act={chosen}", [press, *map(t.vmc, ROWS[:4])])[-1].held == held


def test_a_home_made_sender_needs_only_three_numbers():
    packets = [t.osc("/my/hand/act", True), *(t.osc("/my/hand", i, 1, 2) for i in range(4))]
    samples = decoded(f"{OSC}?address=/my/hand", packets)
    np.testing.assert_allclose(table(samples), [[i / 60, i, 1, 2, *t.STILL] for i in range(4)])
    assert samples[0].held == {"act"}


def test_a_bad_datagram_changes_nothing(caplog):
    good = [t.bundle(t.osc("/wand", *row[1:], "extra"), stamp=row[0]) for row in ROWS]
    plain, nested = t.osc("/wand", 9.0, 9.0, 9.0, 0.0, 1.0, 0.0, 0.0), b""
    for _ in range(2000):
        nested = t.bundle(nested)
    bad = [
        *(plain[:kept] for kept in range(len(plain))),
        *(good[12][:kept] for kept in range(len(good[12]))),
        t.bundle() + struct.pack(">i", -4),
        nested,
        b"/\xff\xfe\0,\0\0\0",
        b"/wand\0\0\0,?[\0",
        t.osc("/wand", math.nan, 0.0, 0.0),
        t.osc("/wand", "a", "b", "c"),
        t.osc("/VMC/Ext/Con", 1, 2, 3, 4),
        good[9],
        good[4],
    ]
    samples = decoded(OSC, [*good[:10], *bad, *good[10:]])
    np.testing.assert_allclose(table(samples), ROWS, atol=1e-5)
    assert not caplog.records


@seeded
@given(st.lists(damaged(t.vmc(ROWS[0])) | damaged(t.osc("/wand", *ROWS[0, 1:])), max_size=5))
def test_no_datagram_raises_or_gives_an_unsound_sample(datagrams):
    assert_sound(decoded(OSC, [*datagrams, *map(t.vmc, ROWS[1:5])]))


def timed(stamps, arrivals):
    """Rows of the time that each pose was given, and its number."""
    sample_filter = SampleFilter(parse_address(VRPN))
    poses = [
        RawPose(stamp, arrival, (number, 1, 0), t.STILL)
        for number, (stamp, arrival) in enumerate(zip(stamps, arrivals, strict=True))
    ]
    return table([sample for pose in poses for sample in sample_filter.accept(pose)])[:, :2]


TIMES = np.arange(120) / 60
LATER = TIMES >= 1


@pytest.mark.parametrize(
    "stamps",
    [
        TIMES + 3600 * LATER,
        TIMES + 1 * LATER,
        TIMES - 0.5 * LATER,
        np.where(LATER, TIMES - 1, TIMES + t.EPOCH),
        0 * TIMES,
        np.floor(TIMES),
        np.minimum(TIMES, 1),
        [None] * 120,
    ],
    ids=["hour", "second", "back", "restart", "zero", "coarse", "stops", "none"],
)
def test_no_sample_is_lost_to_a_senders_clock(stamps):
    np.testing.assert_allclose(timed(stamps, TIMES + 50), np.c_[TIMES, range(120)], atol=1e-5)


@pytest.mark.parametrize(
    "arrivals",
    [np.ceil(TIMES * 4) / 4, np.where(TIMES > 0.5, 4, TIMES), TIMES / 100],
    ids=["bursts", "stall", "replay"],
)
def test_a_good_clock_is_believed_however_packets_arrive(arrivals):
    stamps = TIMES + 1.5 * LATER  # with a real dropout
    late = arrivals + 1.5 * LATER * (arrivals[-1] > 1)
    np.testing.assert_allclose(timed(stamps + t.EPOCH, late)[:, 0], stamps, atol=1e-5)
