"""Decode what a VRPN server sends over TCP, after the two sides have exchanged cookies."""

import struct

from purrform.wand.trackers.address import BUTTONS, Address, RawPose, listed_names

COOKIE = b"vrpn: ver. 07.38  0".ljust(24, b"\0")  # the last 0 asks the server to keep no log

_HEADER = struct.Struct(">IIIii4x")  # length, seconds, microseconds, sender, type
_POSE = struct.Struct(">i4x7d")  # sensor, position, xyzw
_PAIR = struct.Struct(">ii")
_POSED, _PRESSED, _STATES = "vrpn_Tracker Pos_Quat", "vrpn_Button Change", "vrpn_Button States"
_SIZES = {_POSED: _POSE.size, _PRESSED: _PAIR.size}
_NAMES_SENDER, _NAMES_TYPE, _LAST_SYSTEM_TYPE = -1, -2, -5
_LONGEST = 64_000  # bytes; a server's own buffer holds no more
_MOST_NAMES = 4096
_LONGEST_NAME = 256


class VrpnDecoder:
    def __init__(self, address: Address) -> None:
        self.name = address.name
        self.damaged = 0
        self._address = address
        self._roles = {
            role: int(address.buttons.get(role, number)) for number, role in enumerate(BUTTONS)
        }
        # A number that the user gave to one button is not also another's by default.
        taken = {self._roles[role] for role in address.buttons}
        self._roles = {
            role: number
            for role, number in self._roles.items()
            if role in address.buttons or number not in taken
        }
        self._moving: dict[str, None] = {}  # senders of poses, in the order heard
        self._sensors: set[int] = set()  # of our tracker
        self.restart()

    def restart(self) -> None:
        """Forget a connection: the next may number its senders and types differently."""
        self.held: frozenset[str] = frozenset()
        self.messages = 0
        self._pending = b""
        self._hunting = False
        self._senders: dict[int, str] = {}
        self._types: dict[int, str] = {}

    @property
    def names(self) -> list[str]:
        declared = [name for name in self._senders.values() if name != "VRPN Control"]
        return list(dict.fromkeys([*self._moving, *declared]))

    def feed(self, data: bytes, arrival: float) -> list[RawPose]:
        data, at, poses = self._pending + data, 0, []
        while len(data) - at >= _HEADER.size:
            length, seconds, micros, sender, kind = _HEADER.unpack_from(data, at)
            if not self._is_header(data, at, surely=self._hunting):
                # The stream has no marks between messages, so look for the next byte by byte.
                self.damaged += not self._hunting
                self._hunting, at = True, at + 1
                continue
            end = at + length + -length % 8
            if end > len(data):
                break
            if self._types.get(kind) in _SIZES and self._is_cut_short(data, at, end):
                self.damaged += 1
                self._hunting, at = True, at + 1
                continue
            body, at, self._hunting = data[at + _HEADER.size : at + length], end, False
            self.messages += 1
            if kind < 0:
                self._learn(kind, sender, body)
            elif self._types[kind] != _POSED:
                self._press(self._senders[sender], self._types[kind], body)
            elif pose := self._pose(self._senders[sender], body, seconds + micros / 1e6, arrival):
                poses.append(pose)
        self._pending = data[at:]
        return poses

    def why_silent(self) -> str:
        place, names = self._address.place, self.names
        if not names:
            return f"The VRPN server at {place} has no trackers. Make a rigid body and stream it."
        if self.name not in names:
            fault = f"has no tracker {self.name!r}" if self.name else "needs a tracker's name"
            alike = [name for name in names if name.casefold() == self.name.casefold()]
            example = f"vrpn://{(alike or names)[0][:60]}@{place}"
            return (
                f"The VRPN server at {place} {fault}. It has {listed_names(names)}. Try {example}"
            )
        if self._sensors and self._address.sensor not in self._sensors:
            sensors = sorted(self._sensors)[:20]
            return (
                f"{self.name!r} has no sensor {self._address.sensor}, only "
                f"{', '.join(map(str, sensors))}. Add ?sensor={sensors[0]} to its address."
            )
        return (
            f"No samples came from {self.name!r} at {place}. Check that the cameras can see it, "
            "and that the system is live."
        )

    def _is_cut_short(self, data: bytes, at: int, end: int) -> bool:
        """Whether the next message begins inside this one, and would pass for its last numbers."""
        if end == len(data) or self._is_header(data, end, surely=False):
            return False
        return any(self._is_header(data, inside, surely=True) for inside in range(at + 1, end))

    def _is_header(self, data: bytes, at: int, *, surely: bool) -> bool:
        """`surely` admits only the kinds whose size we know, which chance is unlikely to mimic."""
        if len(data) - at < _HEADER.size:
            return False
        length, _, _, sender, kind = _HEADER.unpack_from(data, at)
        size: int = length - _HEADER.size
        if kind in (_NAMES_SENDER, _NAMES_TYPE):
            return 4 < size <= 4 + _LONGEST_NAME and sender >= 0
        known = sender in self._senders and kind in self._types
        if known and (surely or self._types[kind] in _SIZES):
            return size == _SIZES.get(self._types[kind])
        system = _LAST_SYSTEM_TYPE <= kind < 0 and not surely
        return (known or system) and 0 <= size <= _LONGEST

    def _learn(self, kind: int, number: int, body: bytes) -> None:
        names = {_NAMES_SENDER: self._senders, _NAMES_TYPE: self._types}.get(kind)
        if names is None:
            return
        if not 0 < int.from_bytes(body[:4], "big") <= len(body) - 4:
            self.damaged += 1
        elif len(names) < _MOST_NAMES:
            names[number] = body[4:].partition(b"\0")[0].decode(errors="replace")

    def _pose(self, sender: str, body: bytes, stamp: float, arrival: float) -> RawPose | None:
        if len(self._moving) < _MOST_NAMES:
            self._moving[sender] = None
        if sender != self.name:
            return None
        sensor, x, y, z, qx, qy, qz, qw = _POSE.unpack(body)
        if sensor == self._address.sensor or len(self._sensors) < _MOST_NAMES:
            self._sensors.add(sensor)
        if sensor != self._address.sensor:
            return None
        return RawPose(stamp, arrival, (x, y, z), (qx, qy, qz, qw), self.held)

    def _press(self, sender: str, kind: str, body: bytes) -> None:
        if sender != self._address.button_device:
            return
        if kind == _PRESSED:
            button, state = _PAIR.unpack(body)
            roles = {role for role, number in self._roles.items() if number == button}
            self.held = self.held | roles if state else self.held - roles
        elif kind == _STATES:  # a count, then each button's state
            self.held = frozenset(
                role
                for role, number in self._roles.items()
                if body[4 + 4 * number : 8 + 4 * number] == b"\0\0\0\1"
            )
