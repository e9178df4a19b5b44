"""The wands' checks, filter, clutch and mapping, run in Node."""

import numpy as np
import pytest
from page_modules import running
from scipy.spatial.transform import Rotation
from wands import turn

STEP = 10  # ms between readings
TRACK = """(readings, absolute) => {
    const tracking = new SampleFilter(absolute);
    return readings.map((each, index) => tracking.next(each, 10 * index));
}"""


@pytest.fixture(scope="module")
def js():
    with running("src/input/sampleFilter.ts", "src/input/motion.ts") as call:
        yield call


def pose(position=None, orientation=None, stamp=0, **fields):
    buttons = {"act": False, "camera": False, "menu": False, "pad": None}
    return {"stamp": stamp, "position": position, "orientation": orientation} | buttons | fields


def carried(positions):
    return [pose(each, turn(), STEP * index) for index, each in enumerate(positions)]


def places(poses):
    return np.array([each["position"] for each in poses])


def test_the_filter_stills_a_tremor_and_keeps_up_with_a_wag(js):
    seconds = np.arange(300) * STEP / 1000
    noise = np.random.default_rng(1).normal(0, 0.001, (300, 3))
    assert places(js(TRACK, carried(noise)))[100:].std() < 0.3 * noise.std()

    wag = np.outer(0.15 * np.sin(2 * np.pi * 3 * seconds), [1, 0, 0])
    got = places(js(TRACK, carried(wag)))[:, 0]
    assert np.ptp(got[100:]) > 0.95 * np.ptp(wag)
    lags = [np.abs(got[100:] - wag[100 - lag : 300 - lag, 0]).max() for lag in range(5)]
    assert np.argmin(lags) * STEP <= 10


def test_a_quaternion_that_changes_its_sign_is_the_same_turn(js):
    readings = [pose(None, np.array(turn(30)) * (-1) ** n, STEP * n) for n in range(20)]
    assert np.allclose([each["orientation"] for each in js(TRACK, readings)], turn(30))


@pytest.mark.parametrize(
    "fault",
    [
        {"stamp": 5},
        {"stamp": 10 * STEP - STEP},
        {"stamp": 1e15},
        {"stamp": -1e9},
        {"stamp": np.nan},
        {"position": [np.nan, 0, 0]},
        {"position": [0, np.inf, 0]},
        {"position": [1e9, 0, 0]},
        {"position": [0, 1]},
        {"position": ["0", 1, 0]},
        {"orientation": [0, 0, 0, 0]},
        {"orientation": [0, 0, 0, 50]},
        {"pad": [np.nan, 0]},
    ],
    ids=str,
)
def test_a_bad_reading_changes_nothing(js, fault):
    clean = carried(np.linspace([0, 1, 0], [0.2, 1, 0], 20))
    got = js(TRACK, [*clean[:10], pose([0.3, 1, 0], turn(), 95) | fault, *clean[10:]])
    assert got.pop(10) is None
    assert got == js(TRACK, clean)


def test_a_button_counts_under_a_repeated_stamp(js):
    got = js(TRACK, [pose([0, 1, 0]), pose([0, 1, 0], act=True)])
    assert [each["act"] for each in got] == [False, True]


def test_a_glitch_is_held_back_and_a_lasting_leap_is_absorbed(js):
    positions = np.tile([0.0, 1, 0], (60, 1))
    positions[10:12] += 3
    positions[30:] += [2, 0, 0]
    readings = carried(positions)
    readings[20]["orientation"] = turn(180)
    got = js(TRACK, readings)
    assert np.allclose(places(got), [0, 1, 0])
    assert np.allclose([each["orientation"] for each in got], turn())
    assert places(js(TRACK, readings, True))[-1] == pytest.approx([2, 1, 0], abs=0.01)


def test_a_wand_that_loses_its_place_keeps_it_only_in_mid_stroke(js):
    readings = [pose([1, 1, 1], act=True), pose(stamp=10, act=True), pose(stamp=20)]
    assert [each["position"] for each in js(TRACK, readings)] == [[1, 1, 1], [1, 1, 1], None]


CLOCK = """(pairs) => {
    const clock = new ClockSync();
    return pairs.map(([stamp, arrival]) => [clock.admit(stamp, arrival), clock.lag]);
}"""


def test_bursts_and_a_stall_do_not_move_the_clock(js):
    stamps = 5e11 + np.arange(0, 10_000, STEP)
    arrivals = np.ceil((stamps - 5e11) / 200) * 200 + 30
    arrivals[300:700] = arrivals[700]
    verdicts, lags = zip(*js(CLOCK, np.c_[stamps, arrivals]), strict=True)
    assert set(verdicts) == {"next"}
    assert np.allclose(np.add(lags, 5e11), 30)


def test_a_clock_that_starts_again_is_believed_after_three_readings(js):
    got = js(CLOCK, [[90_000, 0], [0, 10], [10, 20], [20, 30], [30, 40]])
    assert [verdict for verdict, _ in got] == ["next", "stale", "stale", "reset", "next"]
    assert got[-1][1] == 10


@pytest.mark.parametrize("facing", [0, 90, -135, 180])
@pytest.mark.parametrize("grip", [0, 90, 180])
def test_motion_is_the_same_however_the_performer_faces_and_grips(js, facing, grip):
    room = Rotation.from_euler("y", facing, degrees=True)

    def held(position, *angles):
        return pose(room.apply(position), (room * Rotation.from_quat(turn(*angles))).as_quat())

    since = "(a, b) => motionSince(a, b, headingOf(a.orientation))"
    rest = held([0.0, 1, 0], 0, 0, grip)
    swung = js(since, rest, held([0.1, 1.2, 0.3], 30, 0, grip))
    assert [*swung["move"], *swung["aim"], swung["roll"]] == pytest.approx(
        [0.1, 0.2, 0.3, 0.5, 0, 0], abs=1e-9
    )
    rolled = js(since, rest, held([0.0, 1, 0], 0, 30, grip + 20))
    assert [*rolled["aim"], rolled["roll"]] == pytest.approx([0, 0.5, np.radians(20)], abs=1e-9)


@pytest.mark.parametrize("up", [-90, -80, 0, 80, 90])
def test_an_upright_wand_still_has_a_heading(js, up):
    assert js("headingOf", turn(-40, up)) == pytest.approx(np.radians(40))


def test_the_clutch_lets_the_hand_move_alone_and_the_leash_follows_it(js):
    run = """(poses) => {
        const clutch = new Clutch(poses[0]);
        return poses.map((pose) => {
            const { move } = clutch.follow(pose, 0, pose.camera);
            clutch.leash(0.5);
            return move[0];
        });
    }"""
    steps = [(0, False), (0.2, False), (-0.3, True), (-0.2, False), (5, False), (4.6, False)]
    got = js(run, [pose([x, 0, 0], camera=out) for x, out in steps])
    assert got == pytest.approx([0, 0.2, 0.2, 0.3, 5.5, 0.1])


@pytest.mark.parametrize(("yaw", "pitch"), [(0, 5), (70, 30), (180, 30), (-100, 89)])
def test_right_is_right_on_the_screen_from_any_camera(js, yaw, pitch):
    camera = Rotation.from_euler("YX", [yaw, -pitch], degrees=True)
    right, up, _ = camera.apply(np.eye(3))

    def seen(reading, aims=True, move=(0, 0, 0), aim=(0, 0)):
        motion = {"move": move, "aim": aim, "roll": 0}
        pull = js("pullOf", motion, reading, aims, {"right": right, "up": up})
        return [np.dot(pull, right), np.dot(pull, up)]

    placed = pose([0, 0, 0])
    assert seen(placed, move=(0.3, 0, 0)) == pytest.approx([1, 0])
    assert seen(placed, move=(0, 0.3, -0.3))[1] >= 1
    assert seen(pose(), aims=False, aim=(0.6, -0.3)) == pytest.approx([1, -0.5])
    assert seen(pose(pad=[-0.85, 0.85])) == pytest.approx([-1, 1])
    assert seen(placed, aims=False, aim=(0.6, 0)) == [0, 0]


def test_the_menu_runs_clockwise_and_does_not_flicker_at_an_edge(js):
    def entry(degrees, last=None, reach=1.5):
        angle = np.radians(degrees)
        return js("entryAt", [reach * np.sin(angle), reach * np.cos(angle)], 10, last)

    assert [entry(36 * n) for n in range(10)] == list(range(10))
    assert [entry(20), entry(20, last=0), entry(-20, last=0), entry(26, last=0)] == [1, 0, 0, 1]
    assert [entry(0, reach=0.9), entry(0, 0, reach=0.9), entry(0, 0, reach=0.5)] == [None, 0, None]
