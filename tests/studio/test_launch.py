"""`purrform` as a user starts and stops it."""

import json
import signal
import socket
import subprocess
import sys
import time

import numpy as np
import pytest
from studios import AFRESH, Studio
from websockets.exceptions import ConnectionClosed

import purrform
from purrform.studio import launch

posix = pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")


@pytest.fixture
def studio_command():
    return AFRESH


def refusal(studio, *arguments):
    done = subprocess.run(
        [*AFRESH, *map(str, arguments)],
        cwd=studio.home,
        env=studio.environment,
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert (done.returncode, done.stdout) == (2, "")
    assert "Traceback" not in done.stderr
    return done.stderr


def test_it_opens_the_take_that_it_is_given(idle_studio):
    walk = purrform.curve_from_points([0, 2, 4], np.outer([0, 1, 2], [0, 0, 1]))
    purrform.save(purrform.Take().with_path(walk, style="sneak"), idle_studio.home / "a b.purr")
    state = idle_studio.start("a b.purr").connect().state
    assert len(state["paths"]) == 1
    assert state["duration"] > 4


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["animat", "walk.csv"], "Did you mean 'animate'?"),
        (["new.purr"], "new.purr: there is no such file"),
        (["--no-browser", "torn.purr"], "torn.purr"),
        (["--port", "70000"], "from 0 to 65535"),
        (["--prot", "1"], "--port"),
    ],
)
def test_bad_arguments_exit_2(idle_studio, arguments, message):
    (idle_studio.home / "torn.purr").write_bytes(b"PK\x03\x04 and no more")
    assert message in refusal(idle_studio, *arguments)


def test_a_busy_port_exits_2(idle_studio):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        assert f"Port {port} is in use" in refusal(idle_studio, "--port", port, "--no-browser")


def test_a_busy_default_port_gives_way_to_a_free_one(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as other:
        taken = other.getsockname()[1]
        monkeypatch.setattr(launch, "PORTS", [taken])
        with launch._listen(None) as listener:
            host, port = listener.getsockname()
    assert host == "127.0.0.1"
    assert port != taken


def test_a_missing_page_says_how_to_build_it(monkeypatch, tmp_path):
    monkeypatch.setattr(launch, "PAGE", tmp_path / "index.html")
    with pytest.raises(purrform.PurrformError, match=r"tools/bundle\.py"):
        purrform.run_studio(port=0, browser=False)


@posix
def test_the_bare_command_opens_a_browser_and_does_not_wait_for_it(idle_studio):
    program, seen = idle_studio.home / "browser", idle_studio.home / "seen"
    stays = f"while [ -e {seen} ]; do sleep 0.1; done"
    program.write_text(f'#!/bin/sh\necho "$1" > {seen}.new; mv {seen}.new {seen}\n{stays}\n')
    program.chmod(0o755)
    idle_studio.environment["BROWSER"] = str(program)
    idle_studio.launch()
    deadline = time.monotonic() + 30
    while not seen.exists() and time.monotonic() < deadline:
        time.sleep(0.05)
    try:
        assert seen.read_text().strip() == idle_studio.url
        assert idle_studio.fetch(idle_studio.address("/")).status == 200
    finally:
        seen.unlink()


@posix
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_it_stops_cleanly_with_a_page_open_and_frees_its_port(studio, client, number):
    assert studio.stop(number) == 0
    assert studio.errors == ""
    with pytest.raises(ConnectionClosed):
        client.expect("never")
    token = studio.token
    studio.kill()
    assert studio.start().token != token


@posix
def test_a_path_plays_while_it_compiles_and_it_can_be_stopped_then(tmp_path):
    with Studio(tmp_path, AFRESH) as studio:
        studio.environment["XDG_CACHE_HOME"] = str(tmp_path / "cache")
        client = studio.start().connect()
        assert studio.fetch(studio.address("/")).status == 200
        standing = client.look(0)["rotations"]
        assert client.draw([0, 1, 2], [[0, 0, 0], [0.4, 0, 0], [0.8, 0, 0]])["type"] == "done"
        assert client.look(1)["rotations"] != standing
        assert 0 <= client.expect("compiling")["share"] < 1
        assert studio.stop(signal.SIGINT) == 0
        assert studio.errors == ""
    assert not list(tmp_path.glob("cache/**/*._solve-*"))


def test_a_huge_message_closes_only_its_own_socket(studio, client):
    other = studio.connect()
    other.socket.send(json.dumps("x" * 3_000_000))
    assert "MB" in other.expect("problem")["text"]

    def flood():
        other.socket.send("x" * (launch.LARGEST_MESSAGE + 1))
        other.expect("never")

    with pytest.raises(ConnectionClosed):
        flood()
    assert client.look(0)["rotations"]


def test_messages_are_not_compressed(client):
    assert "permessage-deflate" in client.socket.request.headers["Sec-WebSocket-Extensions"]
    assert "Sec-WebSocket-Extensions" not in client.socket.response.headers
