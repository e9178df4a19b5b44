"""The client for one tracker: it connects, drops bad samples, and puts the rest on one timeline."""

import errno
import math
import socket
import struct
import sys
import time
from contextlib import suppress
from itertools import pairwise
from typing import Self

from purrform.errors import PurrformError
from purrform.wand.trackers.address import (
    Address,
    Decoder,
    Extent,
    Point,
    RawPose,
    Sample,
    listed_names,
)
from purrform.wand.trackers.osc import OscDecoder
from purrform.wand.trackers.vrpn import COOKIE, VrpnDecoder

_TICK = 0.05  # seconds that `receive` waits
_GREETING = 4.0  # seconds for a server to answer
_RETRY = 0.25  # seconds between attempts to reconnect
_DEAD = 5.0  # seconds without a message; a pulled cable closes nothing
_SO_TIMESTAMP, _TIMEVAL = 29, struct.Struct("ll")  # Linux's

_AHEAD = 0.5  # seconds by which a stamp may outrun our own clock
_AHEAD_IN_REPLAY = 10.0  # the same, for a sender that is already running faster than real time
_PROOF = 0.2  # seconds for which odd stamps must go on, to show that the clock has changed
_FAR = 2.0  # seconds; no packet is this late
_PROOF_POSES = 3  # the fewest poses with odd stamps that show a change of clock
_MOST_DOUBTED = 1000
_SOONEST = 0.0005  # seconds between samples; anything closer is a copy

_LOST_AFTER = 0.5  # seconds
_FARTHEST = 10_000.0  # metres; a room in millimetres is within it, so that we can say so
_LEAP = 0.2  # metres
_SLACK = 0.05  # in a quaternion's length


class TrackerClient:
    """Raises if the address cannot be opened. After that it never raises, and it reconnects."""

    def __init__(self, address: Address) -> None:
        self.address = address
        self.latest: Sample | None = None
        self.count = 0
        self.dropouts = 0
        self.extent = Extent(address.axes)
        self._filter = SampleFilter(address)
        self._link = _VrpnLink(address) if address.protocol == "vrpn" else OscLink(address)
        self.decoder: Decoder = self._link.decoder
        self._heard = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._link.close()

    def poll(self) -> list[Sample]:
        """Whatever has come, after a short wait if nothing has."""
        samples = [each for pose in self._link.receive() for each in self._filter.accept(pose)]
        for sample in samples:
            if self.latest and sample.time - self.latest.time > _LOST_AFTER:
                self.dropouts += 1
            self.extent.add(sample.position)
            self.latest, self.count, self._heard = sample, self.count + 1, time.monotonic()
        return samples

    @property
    def silence(self) -> float:
        """Seconds since the last sample, or since it was opened."""
        return time.monotonic() - self._heard

    @property
    def state(self) -> str:
        if self.latest is None:
            return "waiting"
        return "lost" if self.silence > _LOST_AFTER else "live"

    @property
    def is_misnamed(self) -> bool:
        return bool(self.decoder.names) and self.decoder.name not in self.decoder.names

    def why_silent(self) -> str:
        if self._filter.refused:
            return (
                f"No samples from {self.decoder.name!r} could be used: each had a NaN, a position "
                "over 10 km away, or a quaternion whose length is not 1. Check that it is tracked."
            )
        return self.decoder.why_silent()

    def notes(self) -> list[str]:
        """What was left out or mended so far, in words for the user."""
        clock, name = self._filter.clock, self.decoder.name
        counts = {
            "Dropouts, each crossed in a straight line": self.dropouts,
            "Late or repeated samples left out": clock.dropped,
            "Damaged or untracked samples left out": self._filter.refused + self.decoder.damaged,
            "Jumps or stops of the sender's clock, bridged by ours": clock.resets,
        }
        notes = [f"{what}: {count:,}." for what, count in counts.items() if count]
        others = [each for each in self.decoder.names if each != name]
        if others and not self.address.name:
            notes.append(
                f"Followed {name!r}. For another of {listed_names(others)}, "
                f"give osc://NAME@{self.address.place}."
            )
        return notes


class OscLink:
    """A UDP socket that listens for OSC. It raises if the port cannot be opened."""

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

    def receive(self) -> list[RawPose]:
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


class SampleFilter:
    """Turns poses into samples, leaving out those that cannot be true."""

    def __init__(self, address: Address) -> None:
        self.clock = _SampleClock()
        self.refused = 0
        self._axes = address.axes
        self._at: Point = (0.0, 0.0, 0.0)

    def accept(self, pose: RawPose) -> list[Sample]:
        position, turn = self._axes.convert(pose.position, pose.turn, pose.left_handed)
        length = math.hypot(*turn)
        # Written so that a NaN fails. Some systems report exactly 0, 0, 0 for a hidden body.
        sound = math.hypot(*position) < _FARTHEST and abs(length - 1) < _SLACK
        hidden = not any(position) and math.hypot(*self._at) > _LEAP
        if hidden or not (sound and math.isfinite(pose.stamp or 0)):
            self.refused += 1
            return []
        self._at = position
        qx, qy, qz, qw = (part / length for part in turn)
        placed = self.clock.place(pose._replace(position=position, turn=(qx, qy, qz, qw)))
        return [Sample(at, each.position, each.turn, each.held) for at, each in placed]


class _SampleClock:
    """Keeps the sender's intervals wherever they can be believed, as arrivals are uneven.

    A pose with an odd stamp is held back. If the old clock carries on, that pose was late or
    damaged, and is dropped. If the odd stamps carry on, the clock changed, and nothing is lost.
    """

    def __init__(self) -> None:
        self.dropped = 0
        self.resets = 0
        self._start = 0.0  # when the first pose arrived
        self._last: RawPose | None = None
        self._time = 0.0  # the last pose's
        self._doubted: list[RawPose] = []
        self._stuck = False

    def place(self, pose: RawPose) -> list[tuple[float, RawPose]]:
        """The poses that are now sure, each with its seconds since the first."""
        last = self._last
        if last is None:
            self._last, self._start = pose, pose.arrival
            return [(0.0, pose)]
        if self._stuck or pose.stamp is None or last.stamp is None:
            return self._advance(pose, pose.arrival - last.arrival)
        step = pose.stamp - last.stamp
        lead = self._time - (pose.arrival - self._start)
        is_replay = self._time - (last.arrival - self._start) > _PROOF
        leeway = _AHEAD_IN_REPLAY if is_replay else _AHEAD
        if 0 < step <= leeway - min(lead, last.arrival - pose.arrival):
            self.dropped += len(self._doubted)
            self._doubted = []
            return self._advance(pose, step)
        return self._doubt(pose, last, far=abs(step) > _FAR or step > 0)

    def _advance(self, pose: RawPose, step: float) -> list[tuple[float, RawPose]]:
        if step < _SOONEST:
            self.dropped += 1
            return []
        self._last, self._time = pose, self._time + step
        return [(self._time, pose)]

    def _doubt(self, pose: RawPose, last: RawPose, far: bool) -> list[tuple[float, RawPose]]:
        before = self._doubted[-1] if self._doubted else last
        step = _between(before, pose)
        if step == 0 and (pose.position, pose.turn) == (before.position, before.turn):
            self.dropped += 1
            return []
        if not 0 <= step <= _FAR or len(self._doubted) >= _MOST_DOUBTED:
            self.dropped += len(self._doubted)
            self._doubted = []
        self._doubted.append(pose)
        run = self._doubted
        span, waited = _between(run[0], pose), pose.arrival - run[0].arrival
        if len(run) < _PROOF_POSES or max(waited, span if far else 0) < _PROOF:
            return []
        self._doubted, self._stuck = [], span == 0
        self.resets += 1
        steps = [b.arrival - a.arrival if self._stuck else _between(a, b) for a, b in pairwise(run)]
        gap = max(run[0].arrival - last.arrival, sum(steps) / len(steps))
        pairs = zip(run, [gap, *steps], strict=True)
        return [placed for each, step in pairs for placed in self._advance(each, step)]


def _between(first: RawPose, second: RawPose) -> float:
    return (second.stamp or 0.0) - (first.stamp or 0.0)


class _VrpnLink:
    """A TCP connection to a VRPN server. Only the first attempt raises; later ones retry."""

    def __init__(self, address: Address) -> None:
        self.decoder = VrpnDecoder(address)
        self._address = address
        self._socket: socket.socket | None = None
        self._connect(_GREETING)

    def receive(self) -> list[RawPose]:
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


def _cause(error: Exception) -> str:
    if isinstance(error, TimeoutError):
        return "it did not answer"
    return str(getattr(error, "strerror", None) or "that is no host's name").lower()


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
