"""Decode OSC datagrams: VMC's trackers and controllers, and a plain address for anything else."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from pythonosc.osc_bundle import OscBundle
from pythonosc.osc_message import OscMessage, ParseError
from pythonosc.parsing import osc_types

from purrform.wand.trackers.address import BUTTONS, NO_TURN, Address, RawPose, listed_names

# Best first. A hand holds a controller, and only the Local poses are not scaled to an avatar.
_VMC_POSES = [
    f"/VMC/Ext/{device}/Pos{raw}" for device in ("Con", "Tra", "Hmd") for raw in ("/Local", "")
]
_VMC_BUTTON, _VMC_TIME = "/VMC/Ext/Con", "/VMC/Ext/T"
# Parts of buttons' names, in lower case. Touch and Index controllers have A or X, and no Menu.
_VMC_NAMES = {"act": ("trigger",), "camera": ("grip",), "menu": ("menu", "abutton", "xbutton")}
_VMC_TOUCH = re.compile("touch(?!pad)")
_ROUNDS = 3  # reports from one tracker, by which time every other has had its turn
_MOST_NAMES = 256
_DEEPEST = 8  # bundles within bundles


class _Source(NamedTuple):
    rank: int
    name: str


class OscDecoder:
    def __init__(self, address: Address) -> None:
        self.damaged = 0
        self._address = address
        self._plain_buttons = {f"{address.path}/{role}": role for role in BUTTONS}
        self._used = {address.path, *self._plain_buttons, *_VMC_POSES, _VMC_BUTTON, _VMC_TIME}
        self._patterns = _VMC_NAMES | {role: (n.lower(),) for role, n in address.buttons.items()}
        self._down: set[tuple[str, bool]] = set()  # a role, and whether the left hand holds it
        self._names: dict[str, None] = {}
        self._unknown: dict[str, None] = {}
        self._chosen: _Source | None = None
        self._waiting: dict[_Source, list[RawPose]] = {}

    @property
    def name(self) -> str:
        return self._chosen.name if self._chosen else self._address.name

    @property
    def names(self) -> list[str]:
        return list(self._names)

    @property
    def held(self) -> frozenset[str]:
        return frozenset(role for role, _ in self._down)

    def feed(self, data: bytes, arrival: float) -> list[RawPose]:
        try:
            messages = [
                (stamp, message)
                for stamp, part in _unbundled(data)
                if (message := self._parse(part))
            ]
        except (ValueError, ParseError, osc_types.ParseError):
            self.damaged += 1
            return []
        said = next((m.params[:1] for _, m in messages if m.address == _VMC_TIME), [])
        frame_time = float(said[0]) if said and _are_numbers(said) else None
        poses = []
        for stamp, message in messages:
            if message.address == self._address.path or message.address in _VMC_POSES:
                poses += self._pose(message, frame_time if stamp is None else stamp, arrival)
            else:
                self._press(message.address, message.params)
        return poses

    def why_silent(self) -> str:
        place, path = self._address.place, self._address.path
        if self._names and self.name and self.name not in self._names:
            return (
                f"No tracker {self.name!r} is sending to {place}, only {listed_names(self.names)}."
            )
        if self._names:
            return f"No samples came from {listed_names([self.name] if self.name else self.names)}."
        wanted = f"Send VMC's trackers, or {path} with the numbers x y z qx qy qz qw"
        if self._unknown:
            return (
                f"No samples came to {place}, only {listed_names(list(self._unknown))}. {wanted}; "
                "or name your own address with ?address=/NAME."
            )
        if self.damaged:
            return f"No samples could be read from what came to {place}. {wanted}."
        local = self._address.host in ("localhost", "::1") or self._address.host.startswith("127.")
        remedy = (
            "If it runs on another computer, listen on this one's network address instead."
            if local
            else "Let that port through the firewall."
        )
        return f"No samples came to {place}. Point the sender at that UDP port. {remedy}"

    def _parse(self, part: bytes) -> OscMessage | None:
        address, at = osc_types.get_string(part, 0)
        if address not in self._used:
            if len(self._unknown) < _MOST_NAMES:
                self._unknown[address] = None
            return None
        # python-osc fills a missing float with zeros, and logs each type that it does not know.
        tags, at = osc_types.get_string(part, at)
        known = re.split("[^ifhdsTFN]", tags[1:])[0]
        whole = osc_types.write_string(address) + osc_types.write_string("," + known) + part[at:]
        message, probe = OscMessage(whole), OscMessage(whole + b"\x7f" * 4 * len(known))
        if tags[:1] != "," or repr(message.params) != repr(probe.params):
            raise ValueError("a message was cut short")
        return message

    def _pose(self, message: OscMessage, stamp: float | None, arrival: float) -> list[RawPose]:
        values, vmc = message.params, message.address != self._address.path
        named = bool(values) and isinstance(values[0], str)
        name, numbers = (values[0], values[1:8]) if named else (message.address, values[:7])
        if not _are_numbers(numbers) or len(numbers) not in ((7,) if vmc else (3, 7)):
            self.damaged += 1
            return []
        if len(self._names) < _MOST_NAMES:
            self._names[name] = None
        if self._address.name not in ("", name):
            return []
        x, y, z, qx, qy, qz, qw = map(float, (*numbers, *NO_TURN)[:7])
        pose = RawPose(stamp, arrival, (x, y, z), (qx, qy, qz, qw), self.held, left_handed=vmc)
        return self._choose(_Source(_VMC_POSES.index(message.address) if vmc else -1, name), pose)

    def _choose(self, source: _Source, pose: RawPose) -> list[RawPose]:
        """Follow one source for good, so that the wand never leaps from one device to another."""
        if self._chosen:
            return [pose] if source == self._chosen else []
        waiting = self._waiting.setdefault(source, [])
        waiting.append(pose)
        if len(waiting) < _ROUNDS and len(self._waiting) < _MOST_NAMES:
            return []
        self._chosen = min(self._waiting, key=lambda each: each.rank)
        return self._waiting.pop(self._chosen)

    def _press(self, address: str, values: list[Any]) -> None:
        if address in self._plain_buttons and values and isinstance(values[0], int | float):
            buttons, down = {(self._plain_buttons[address], False)}, values[0] > 0.5
        elif address == _VMC_BUTTON and len(values) >= 4:
            state, name, left, touch = values[:4]
            if state not in (0, 1) or touch or not isinstance(name, str):  # 2 is a moving axis
                return
            buttons, down = {(role, bool(left)) for role in self._roles(name.lower())}, state == 1
        else:
            return
        self._down = self._down | buttons if down else self._down - buttons

    def _roles(self, name: str) -> list[str]:
        """What a VMC button does. A name that the user chose comes before the usual ones."""
        # VirtualMotionCapture sends a finger's rest on a button as "TouchTrigger", with IsTouch 0.
        touch = bool(_VMC_TOUCH.match(name))
        roles = [
            role
            for role, parts in self._patterns.items()
            if any(part in name and (not touch or _VMC_TOUCH.match(part)) for part in parts)
        ]
        return [role for role in roles if role in self._address.buttons] or roles


def _are_numbers(values: list[Any]) -> bool:
    return all(type(value) in (int, float) for value in values)


def _unbundled(
    data: bytes, stamp: float | None = None, depth: int = 0
) -> Iterator[tuple[float | None, bytes]]:
    """Each message with its bundle's time. python-osc's own parser hangs on a negative size."""
    if OscMessage.dgram_is_message(data):
        yield stamp, data
        return
    if not OscBundle.dgram_is_bundle(data) or depth > _DEEPEST:
        raise ValueError("not OSC")
    tag, at = osc_types.get_uint64(data, 8)
    if tag > 1:  # 1 means "at once", and some senders write 0
        stamp = tag / 2**32
    while at < len(data):
        size, at = osc_types.get_int(data, at)
        if not 0 < size <= len(data) - at:
            raise ValueError("a bundle was cut short")
        yield from _unbundled(data[at : at + size], stamp, depth + 1)
        at += size
