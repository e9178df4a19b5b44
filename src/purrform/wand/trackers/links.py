"""The sockets: a connection to a VRPN server, and a port that OSC is sent to."""

import errno
import socket
import struct
import sys
import time
from contextlib import suppress

from purrform.errors import PurrformError
from purrform.wand.trackers.address import Address
from purrform.wand.trackers.osc import OscDecoder
from purrform.wand.trackers.poses import Pose
from purrform.wand.trackers.vrpn import COOKIE, VrpnDecoder

_TICK = 0.05  # seconds that `receive` waits
_GREETING = 4.0  # seconds for a server to answer
_RETRY = 0.25  # seconds between attempts to reconnect
_DEAD = 5.0  # seconds without a message; a pulled cable closes nothing
_SO_TIMESTAMP, _TIMEVAL = 29, struct.Struct("ll")  # Linux's


class VrpnLink:
    """Connects at once, or raises. After that, it reconnects by itself."""

    def __init__(self, address: Address) -> None:
        self.decoder = VrpnDecoder(address)
        self._address = address
        self._socket: socket.socket | None = None
        self._connect(_GREETING)

    def receive(self) -> list[Pose]:
        if self._socket is None:
            time.sleep(_RETRY)
            with suppress(PurrformError):
                self._connect(_GREETING / 2)
            return []
        try:
            data = self._socket.recv(1 << 16)
        except TimeoutError:
            data = None
        except OSError:
            data = b""
        now, before = time.monotonic(), self.decoder.messages
        poses = self.decoder.feed(data or b"", now)
        if self.decoder.messages > before:
            self._heard = now
        if data == b"" or now - self._heard > _DEAD:
            self.close()
        return poses

    def close(self) -> None:
        if self._socket:
            self._socket.close()
        self._socket = None

    def _connect(self, patience: float) -> None:
        place = self._address.place
        try:
            link = socket.create_connection((self._address.host, self._address.port), patience)
        except ConnectionRefusedError:
            raise PurrformError(
                f"Nothing is listening at {place}. Turn on VRPN streaming in the tracking "
                "software, and check the host and the port."
            ) from None
        except (OSError, UnicodeError) as error:
            raise PurrformError(
                f"Cannot reach {place}: {_cause(error)}. Check the host, the network and the "
                "firewall."
            ) from error
        try:
            _greet(link, place)
        except BaseException:
            link.close()
            raise
        link.settimeout(_TICK)
        self.decoder.restart()
        self._socket, self._heard = link, time.monotonic()


def _greet(link: socket.socket, place: str) -> None:
    cookie = b""
    with suppress(OSError):
        link.sendall(COOKIE)
        while len(cookie) < len(COOKIE) and (more := link.recv(len(COOKIE) - len(cookie))):
            cookie += more
    if len(cookie) < len(COOKIE) or cookie[:11] != COOKIE[:11]:
        said = f"it began with {cookie.decode('latin-1')!a}" if cookie else "it sent no greeting"
        raise PurrformError(
            f"{place} is not a VRPN server: {said}. Check the port; VRPN's is usually 3883."
        )
    if cookie[:14] != COOKIE[:14]:
        version = cookie[11:16].decode("latin-1")
        raise PurrformError(f"{place} speaks VRPN {version!a}. Use a server of version 7.")


class OscLink:
    """Listens at once, or raises."""

    def __init__(self, address: Address) -> None:
        self.decoder = OscDecoder(address)
        family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
        self._socket = socket.socket(family, socket.SOCK_DGRAM)
        try:
            self._socket.bind((address.host, address.port))
        except (OSError, TypeError, UnicodeError) as error:
            self.close()
            if getattr(error, "errno", None) == errno.EADDRINUSE:
                raise PurrformError(
                    f"UDP port {address.port} is in use on {address.host}. Close the program "
                    "that is listening there, or send to another port."
                ) from None
            raise PurrformError(
                f"Cannot listen on {address.place}: {_cause(error)}. Give an address of this "
                "computer, not the sender's, and a port from 1024 up."
            ) from error
        self._socket.settimeout(_TICK)
        with suppress(OSError):
            self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 21)
            if sys.platform == "linux":
                self._socket.setsockopt(socket.SOL_SOCKET, _SO_TIMESTAMP, 1)

    def receive(self) -> list[Pose]:
        try:
            data, waited = self._read()
        except OSError:
            return []
        return self.decoder.feed(data, time.monotonic() - waited)

    def close(self) -> None:
        self._socket.close()

    def _read(self) -> tuple[bytes, float]:
        """A datagram and how long it was queued, since most carry no time of their own."""
        if sys.platform != "linux":
            return self._socket.recv(1 << 16), 0.0
        data, extras, _, _ = self._socket.recvmsg(1 << 16, 64)
        if not extras or len(extras[0][2]) != _TIMEVAL.size:
            return data, 0.0
        seconds, micros = _TIMEVAL.unpack(extras[0][2])
        waited = time.time() - seconds - micros / 1e6
        return data, waited if 0 < waited < _DEAD else 0.0


def _cause(error: Exception) -> str:
    if isinstance(error, TimeoutError):
        return "it did not answer"
    return str(getattr(error, "strerror", None) or "that is no host's name").lower()
