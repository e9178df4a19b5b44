"""What `--lan` opens to the network, and what it does not. All of it is reached by loopback."""

import json
import re
import socket
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest
from phones import STATUS, Caller, ask_lan, attend, invitation, start_lan
from studios import Studio

import purrform
from purrform.studio.lan.app import LARGEST
from purrform.studio.lan.host import MOST_CONNECTIONS
from purrform.studio.server import make_app

READING = {"stamp": 1.0, "position": None, "orientation": None, "pad": [0.0, 1.0]}
READING |= {"act": True, "camera": False, "menu": False, "jump": False}
linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    with Studio(tmp_path_factory.mktemp("home")) as studio:
        yield start_lan(studio)
        if sys.platform != "win32":
            assert studio.stop() == 0
    assert studio.errors == ""


@pytest.fixture
def phone(studio):
    phone = Caller(studio).pair()
    yield phone
    phone.fetch("/unpair", "")


@pytest.fixture
def tab(studio):
    tab = attend(studio)
    yield tab
    tab.close()


def listeners(process):
    """The address and port of each TCP listener and UDP socket that a process holds."""
    held, found = set(), []
    for descriptor in Path(f"/proc/{process.pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            held.add(str(descriptor.readlink()))
    for table in Path(f"/proc/{process.pid}/net").glob("[tu][cd]p*"):
        for row in map(str.split, table.read_text().splitlines()[1:]):
            if f"socket:[{row[9]}]" in held and (row[3] == "0A" or "udp" in table.name):
                address, port = row[1].split(":")
                found.append((".".join(map(str, bytes.fromhex(address)[::-1])), int(port, 16)))
    return sorted(found)


@linux
def test_without_lan_only_loopback_is_heard(idle_studio):
    idle_studio.start()
    assert ask_lan(idle_studio, offer=True) is None
    assert listeners(idle_studio.process) == [("127.0.0.1", idle_studio.port)]
    assert not list(idle_studio.home.rglob("*.pem"))


@linux
def test_with_lan_only_the_phones_port_leaves_loopback(idle_studio):
    assert ask_lan(start_lan(idle_studio, address=""))["invitation"] is None
    (everywhere, port), own = listeners(idle_studio.process)
    assert (everywhere, own) == ("0.0.0.0", ("127.0.0.1", idle_studio.port))
    assert Caller(idle_studio, port).fetch("/").status == 200


def test_an_address_that_is_none_is_refused(monkeypatch):
    monkeypatch.setenv("PURRFORM_LAN_ADDRESS", "my laptop")
    with pytest.raises(purrform.PurrformError, match="IPv4 addresses, not 'my laptop'"):
        purrform.run_studio(port=0, browser=False, lan=True)


@pytest.mark.parametrize("secure", [True, False])
def test_one_port_serves_a_small_page_by_either_scheme(studio, secure):
    link = invitation(studio, secure=secure)["link"]
    assert re.fullmatch(rf"http{'s' * secure}://127\.0\.0\.1:\d+/#\d{{8}}", link)
    caller = Caller(studio, secure=secure)
    page = caller.fetch("/")
    assert "default-src 'self'" in page.headers["Content-Security-Policy"]
    files = [caller.fetch(name) for name in re.findall(r'"(/assets/[^"]+)"', page.body.decode())]
    assert {each.status for each in files} == {200}
    assert sum(len(each.body) for each in files) < 100_000  # three.js alone is six times that


def test_a_paired_phone_finds_none_of_the_studios_routes_even_with_its_token(studio, phone):
    routes = make_app(purrform.Take(), None, "token", print).routes
    paths = {re.sub(r"{.*?}", "1", route.path) for route in routes} - {"/", "/assets"}
    assert {"/socket", "/api/save", "/api/lan"} <= paths
    for path in [*paths, "/assets/../index.html"]:
        for body in (None, "{}"):
            assert phone.fetch(studio.address(path), body).status in (404, 405), path
    assert studio.fetch(f"/api/library?token={phone.key}").status == 403


@pytest.mark.parametrize("header", [{"Host": "site.example"}, {"Origin": "https://site.example"}])
def test_other_sites_are_refused_even_with_the_key(phone, header):
    assert phone.fetch("/exchange", {"readings": []}, **header).status == 403
    own = f"https://127.0.0.1:{phone.port}"
    assert phone.fetch("/exchange", {"readings": []}, Origin=own).status == 200


def test_readings_and_only_the_menus_commands_reach_the_page(phone, tab):
    assert json.loads(phone.exchange(READING, command="save").body)["status"] == STATUS
    assert tab.expect("relayed", where=lambda news: news["readings"])["readings"] == [READING]
    phone.exchange(command="undo")
    assert tab.expect("relayed", where=lambda news: news["command"])["command"] == "undo"
    tab.expect("relayed", where=lambda news: news["link"] == "lost")  # by its silence
    assert [each["live"] for each in ask_lan(phone.studio)["devices"]] == [False]


def test_bad_messages_are_refused_and_the_next_is_heard(phone, tab):
    whole = json.dumps({"readings": [READING]})
    bodies = [whole[:40], whole.replace("1.0", "NaN"), b"\xff", whole + " " * LARGEST]
    for body in [*bodies, {"readings": [READING] * 201}, {"readings": [], "edit": {}}]:
        assert phone.fetch("/exchange", body).status == 400
    for start in (b"", b"\x16\x03\x01 and no more"):
        with socket.create_connection(("127.0.0.1", phone.port)) as broken:
            broken.sendall(start)
    phone.exchange(READING | {"stamp": 7.0})
    assert tab.expect("relayed", where=lambda news: news["readings"])["readings"][0]["stamp"] == 7


def test_either_side_can_unpair(studio, tab):
    assert Caller(studio).exchange().status == 401
    first, second = Caller(studio).pair(), Caller(studio).pair()
    assert first.exchange().status == second.exchange().status == 200
    devices = ask_lan(studio)["devices"]
    assert [each["name"] for each in devices] == ["Phone", "Phone 2"]
    ask_lan(studio, unpair=devices[0]["id"])
    assert tab.expect("relayed", where=lambda news: news["link"] == "closed")["name"] == "Phone"
    assert (first.exchange().status, second.exchange().status) == (401, 200)
    second.fetch("/unpair", "")
    assert (second.exchange().status, ask_lan(studio)["devices"]) == (401, [])


def test_connections_beyond_the_limit_are_closed_and_the_studio_goes_on(studio):
    place = ("127.0.0.1", Caller(studio).port)
    with ExitStack() as stack:
        for _ in range(MOST_CONNECTIONS + 1):
            last = stack.enter_context(socket.create_connection(place, timeout=8))
        assert last.recv(1) == b""  # sooner than a silent one is given up
        assert ask_lan(studio)["addresses"] == ["127.0.0.1"]
