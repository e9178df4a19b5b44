"""`purrform record`, against tracking systems on loopback."""

import errno
import itertools
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import trackers as t

import purrform
from purrform.wand.trackers import client, recorder
from purrform.wand.trackers.address import Sample

WALK, WAG = t.walk_with_a_jump(), t.wag()


def rows_of(path):
    assert Path(path).read_text().startswith("t,x,y,z,qx,qy,qz,qw\n")
    return np.loadtxt(path, delimiter=",", skiprows=1)


@pytest.fixture
def replay(command, monkeypatch):
    """Records rows through a protocol. The sender's last row is past the end."""
    listen = client.OscLink

    def through(protocol, rows, name):
        run = partial(command, "record", "-o", name, "--seconds", rows[-1, 0] - 0.001, "--from")
        if protocol == "vrpn":
            sent = [t.pose(row) for row in t.as_vicon(rows)]
            with t.VrpnServer(sent[:30], sent[30:]) as server:
                result = run(f"{server.url}?up=z")
            assert server.greetings == [b"vrpn: ver. 07.38  0\0\0\0\0\0"] * 2
            return result
        port = t.free_udp_port()
        frames = [t.vmc(row) for row in t.as_unity(rows)]
        sender = threading.Thread(target=t.send_osc, args=(port, frames))

        def listen_then_send(address):
            link = listen(address)
            sender.start()
            return link

        monkeypatch.setattr("purrform.wand.trackers.client.OscLink", listen_then_send)
        result = run(f"osc://127.0.0.1:{port}")
        sender.join()
        return result

    return through


@pytest.mark.parametrize("protocol", ["vrpn", "osc"])
def test_a_path_with_a_jump_and_a_layer_are_performed(command, replay, protocol):
    seen = WALK[(WALK[:, 0] < 3.5) | (WALK[:, 0] > 4.1)]  # it drops out for a while
    code, out, err = replay(protocol, seen, "walk.csv")
    assert (code, out) == (0, f"Wrote walk.csv: {len(seen) - 1} samples of 'Wand' in 4.98 s.\n")
    assert "Dropouts, each crossed in a straight line: 1." in err
    np.testing.assert_allclose(rows_of("walk.csv"), seen[:-1], atol=2e-5)
    assert replay(protocol, WAG, "wag.csv")[0] == 0

    assert command("animate", "walk.csv", "-o", "take.purr")[0] == 0
    plain = purrform.plan(purrform.load("take.purr"))
    assert command("layer", "take.purr", "--tool", "tail-wag", "--wand", "wag.csv")[0] == 0
    acted = purrform.plan(purrform.load("take.purr"))
    assert [span.name for span in acted.gaits].count("jump") == 1
    np.testing.assert_allclose(acted.track([acted.duration])[0][0, ::2], WALK[-1, 1:4:2], atol=0.1)
    tips = [plan.pose([0.75, 1.25]).world()[0] for plan in (plain, acted)]
    assert np.linalg.norm(tips[1] - tips[0], axis=-1).max(axis=1).min() > 0.05


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize(("name", "code"), [("SIGINT", 0), ("SIGTERM", 143), ("SIGKILL", -9)])
def test_stopping_it_in_any_way_keeps_every_sample(tmp_path, name, code):
    path = tmp_path / "walk.csv"
    with t.VrpnServer(map(t.pose, WALK)) as server:
        process = subprocess.Popen(
            [sys.executable, "-m", "purrform", "record", "-o", path, "--from", server.url],
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        assert any(line.startswith("Lost the tracker at 5.0 s") for line in process.stderr)
        process.send_signal(getattr(signal, name))
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode == code
    np.testing.assert_allclose(rows_of(path), WALK, atol=2e-6)
    assert list(tmp_path.iterdir()) == [path]


def test_a_full_disk_leaves_whole_rows(tmp_path, monkeypatch):
    class Cramped(recorder.FileIO):
        def write(self, data):
            if (room := 1000 - self.tell()) <= 0:
                raise OSError(errno.ENOSPC, "No space left on device")
            return super().write(data[:room])

    monkeypatch.setattr(recorder, "FileIO", Cramped)
    samples = [Sample(row[0], row[1:4], row[4:], frozenset()) for row in WALK[:20]]
    with closing(recorder.CurveWriter(tmp_path / "a.csv")) as written:
        written.write(samples[:5])
        written.write(samples[5:10])
        with pytest.raises(purrform.PurrformError, match="No space left"):
            written.write(samples[10:])
    np.testing.assert_allclose(rows_of(tmp_path / "a.csv"), WALK[:10], atol=1e-6)


def test_a_server_that_restarts_with_a_new_clock_is_followed_on(tmp_path):
    before = [t.pose(row) for row in WALK[:100]]
    after = [t.pose(row, epoch=-WALK[100, 0]) for row in WALK[100:]]
    with t.VrpnServer([*before, before[0][:50]], after) as server:

        def stop_when_all_have_come(now):
            if now.samples == len(WALK):
                raise KeyboardInterrupt

        done = purrform.record(
            server.url, tmp_path / "a.csv", seconds=20, progress=stop_when_all_have_come
        )
    np.testing.assert_allclose(rows_of(tmp_path / "a.csv")[:, 1:], WALK[:, 1:], atol=2e-6)
    assert any("sender's clock" in note for note in done.notes)


def test_a_silent_connection_is_given_up_for_a_new_one(tmp_path, monkeypatch):
    monkeypatch.setattr(client, "_DEAD", 0.2)
    sent = [t.pose(row) for row in WAG]
    noise = (time.sleep(0.01) or b"\xee" for _ in itertools.count())
    with t.VrpnServer(itertools.chain(sent[:60], noise), sent[60:]) as server:
        assert purrform.record(server.url, tmp_path / "a.csv", seconds=1.99).samples == 120


@pytest.fixture
def refusal(command, monkeypatch):
    monkeypatch.setattr(recorder, "record", partial(recorder.record, wait=0.5))
    Path("old.csv").write_text("precious")

    def run(url, *more):
        code, out, err = command("record", "-o", "old.csv", "--from", url, *more)
        assert (code, out) == (2, "")
        assert [path.read_text() for path in Path().iterdir()] == ["precious"]
        return err

    return run


def test_nothing_listening(refusal):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        assert "Nothing is listening" in refusal(f"vrpn://Wand@127.0.0.1:{ours.getsockname()[1]}")


@pytest.mark.parametrize(
    ("cookie", "words"),
    [
        (b"HTTP/1.1 400 Bad Request\r\n", "not a VRPN server: it began with 'HTTP/1.1"),
        (t.COOKIE.replace(b"07.", b"06."), "speaks VRPN '06.35'"),
    ],
)
def test_another_kind_of_server(refusal, cookie, words):
    with t.VrpnServer([], cookie=cookie) as server:
        assert words in refusal(server.url)


@pytest.mark.parametrize(
    ("name", "sent", "words"),
    [
        (
            "wand",
            t.pose(WAG[0]),
            "no tracker 'wand'. It has 'Wand', 'Hat', 'Clicker'. Try vrpn://W",
        ),
        ("Wand", t.pose(WAG[0], sensor=2), "no sensor 0, only 2. Add ?sensor=2"),
        ("Wand", t.pose(WAG[0], "Hat"), "No samples came from 'Wand'"),
        ("Wand", t.pose([0, np.nan, 0, 0, *t.STILL]), "each had a NaN"),
    ],
    ids=["name", "sensor", "hidden", "nan"],
)
def test_a_server_without_our_samples(refusal, name, sent, words):
    with t.VrpnServer([sent]) as server:
        assert words in refusal(server.url.replace("Wand", name))


def test_an_osc_port_that_is_busy_or_silent(refusal):
    with socket.socket(type=socket.SOCK_DGRAM) as ours:
        ours.bind(("127.0.0.1", 0))
        url = f"osc://127.0.0.1:{ours.getsockname()[1]}"
        assert "is in use" in refusal(url)
    assert "No samples came to 127.0.0.1" in refusal(url)


def test_bad_options_are_refused_before_connecting(refusal):
    with t.VrpnServer([]) as server:
        assert "from 0.1 to 3600" in refusal(server.url, "--seconds", "nan")
        assert "ending in .csv" in refusal(server.url, "-o", "cat.glb")
        assert "no folder" in refusal(server.url, "-o", "nowhere/a.csv")
    assert not server.greetings
