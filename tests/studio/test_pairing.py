"""Codes, keys, addresses and the certificate, without a server."""

import stat
import sys
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from purrform import PurrformError
from purrform.studio.lan import app, certificate, host
from purrform.studio.lan.certificate import Certificate

HERE = ["127.0.0.2"]


@pytest.fixture
def clock():
    return SimpleNamespace(now=0.0)


@pytest.fixture
def pairing(clock):
    pairing = app.Pairing(lambda: clock.now)
    pairing.offer()
    return pairing


def test_a_code_pairs_once_however_it_is_spaced(pairing):
    code = pairing.code
    device = pairing.pair(f" {code[:4]}-{code[4:]}\n", "Phone")
    assert pairing.holder_of(device.key) == device
    assert [pairing.holder_of(each) for each in ("", code, "é\ud800")] == [None] * 3
    with pytest.raises(PurrformError, match="has been used"):
        pairing.pair(code, "Phone")


def test_codes_and_keys_expire(pairing, clock):
    device = pairing.pair(pairing.code, "Phone")
    pairing.offer()
    code = pairing.code
    clock.now = app.CODE_LIFE
    with pytest.raises(PurrformError, match="expired"):
        pairing.pair(code, "Phone")
    assert pairing.holder_of(device.key)
    clock.now = app.KEY_LIFE
    assert (pairing.holder_of(device.key), pairing.devices) == (None, [])


def test_a_slip_is_forgiven_but_many_withdraw_the_code(pairing):
    code = pairing.code
    for _ in range(app.TRIES):
        assert pairing.code == code
        with pytest.raises(PurrformError, match="not the code"):
            pairing.pair(code[1:], "Phone")
    with pytest.raises(PurrformError, match="new one"):
        pairing.pair(code, "Phone")


def test_phones_get_names_of_their_own_up_to_the_limit(pairing):
    for _ in range(app.MOST_DEVICES):
        pairing.pair(pairing.code, "iPhone")
        pairing.offer()
    with pytest.raises(PurrformError, match="Unpair one"):
        pairing.pair(pairing.code, "iPhone")
    pairing.unpair(pairing.devices[1].id)
    assert pairing.pair(pairing.code, "iPhone").name == "iPhone 2"


def test_the_wifi_address_comes_before_those_of_containers(monkeypatch):
    table = {
        "lo": ["127.0.0.1", ("::1", 0, 0)],
        "docker0": ["172.17.0.1"],
        "virbr0": ["192.168.122.1"],
        "eth0": ["203.0.113.9"],
        "wlan0": ["10.1.2.3"],
    }
    adapters = [
        SimpleNamespace(nice_name=name, ips=[SimpleNamespace(ip=ip) for ip in ips])
        for name, ips in table.items()
    ]
    monkeypatch.setattr(host.ifaddr, "get_adapters", lambda: adapters)
    assert host.own_addresses() == ["10.1.2.3", "192.168.122.1", "172.17.0.1"]
    assert not host.is_local("203.0.113.9")


def test_the_certificate_is_kept_until_it_expires_or_the_address_changes(tmp_path):
    file, now = tmp_path / "data" / "lan.pem", datetime.now(UTC)
    first = Certificate(file, HERE, now).fingerprint
    assert Certificate(file, HERE, now + timedelta(days=300)).fingerprint == first
    moved = Certificate(file, ["127.0.0.3"], now)
    assert moved.fingerprint != first
    assert moved.suits(["127.0.0.3"])
    later = now + certificate.LIFE
    assert not moved.suits(["127.0.0.3"], later)
    assert Certificate(file, ["127.0.0.3"], later).suits(["127.0.0.3"], later)
    assert list(file.parent.iterdir()) == [file]


@pytest.mark.parametrize("kept", [slice(0), slice(400), slice(240, None)])
def test_a_damaged_certificate_is_made_again(tmp_path, kept):
    file = tmp_path / "lan.pem"
    first = Certificate(file, HERE).fingerprint
    file.write_bytes(file.read_bytes()[kept])
    assert Certificate(file, HERE).fingerprint != first


@pytest.mark.skipif(sys.platform == "win32", reason="reads POSIX permissions")
def test_only_its_owner_can_read_the_key(tmp_path):
    file = tmp_path / "lan.pem"
    for wanted in (HERE, HERE, ["127.0.0.3"]):  # made, kept and made again
        Certificate(file, wanted)
        assert stat.S_IMODE(file.stat().st_mode) == 0o600
        file.chmod(0o644)


def test_a_folder_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "data").touch()
    with pytest.raises(PurrformError, match="cannot be kept in"):
        Certificate(tmp_path / "data" / "lan.pem", HERE)
