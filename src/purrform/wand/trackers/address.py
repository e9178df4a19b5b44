"""What the tracker protocols share: the address, its axes and units, and the samples."""

import math
import re
from dataclasses import dataclass
from typing import NamedTuple, Protocol
from urllib.parse import unquote

from purrform.errors import PurrformError, listed, located, spelled

Point = tuple[float, float, float]
Quat = tuple[float, float, float, float]  # xyzw
NO_TURN: Quat = (0.0, 0.0, 0.0, 1.0)
BUTTONS = ("act", "camera", "menu")

DIRECTIONS = ("x", "y", "z", "-x", "-y", "-z")
_UNITS = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254, "ft": 0.3048}
_ROOM = 50.0  # metres
_LOWEST, _HIGHEST = -0.3, 2.6  # metres; where a hand can be, if the floor is at 0

_FORMS = "Give vrpn://TRACKER@HOST:PORT to connect, or osc://HOST:PORT to listen."
_PORTS = {"vrpn": 3883, "osc": 39539}
_AXES = {"up": DIRECTIONS, "ahead": DIRECTIONS, "hand": ("left", "right"), "units": tuple(_UNITS)}
_SETTINGS = {"vrpn": (*_AXES, "sensor", "buttons", *BUTTONS), "osc": (*_AXES, "address", *BUTTONS)}
_URL = re.compile(
    r"(?P<protocol>\w+)://(?:(?P<name>[^?]*)@)?(?P<host>\[[^\]]*\]|[^:/?]*)"
    r"(?::(?P<port>[^/?]*))?/?(?:\?(?P<settings>.*))?"
)


class RawPose(NamedTuple):
    """One report as it was sent: unchecked, and in the sender's axes and units."""

    stamp: float | None  # seconds on the sender's clock, if it says
    arrival: float  # seconds of time.monotonic()
    position: Point
    turn: Quat
    held: frozenset[str] = frozenset()  # of BUTTONS
    left_handed: bool = False  # what its protocol says, where the user does not


class Sample(NamedTuple):
    """One checked report: metres, +Y up, -Z ahead."""

    time: float  # seconds from the first sample, strictly increasing
    position: Point
    turn: Quat
    held: frozenset[str]


class Decoder(Protocol):
    """Picks one tracker's poses out of a protocol's bytes. No input makes it raise."""

    damaged: int  # packets that made no sense

    @property
    def name(self) -> str:
        """The tracker that is followed."""

    @property
    def names(self) -> list[str]:
        """The trackers that there are."""

    @property
    def held(self) -> frozenset[str]: ...

    def feed(self, data: bytes, arrival: float) -> list[RawPose]: ...

    def why_silent(self) -> str:
        """The likely cause of there being no poses, and its remedy."""


@dataclass(frozen=True)
class Axes:
    up: str = "y"
    ahead: str | None = None  # towards the screen; by default, whichever leaves +X to the right
    hand: str | None = None  # "left" or "right"; by default, the protocol's
    units: str = "m"

    def convert(self, position: Point, turn: Quat, left_handed: bool) -> tuple[Point, Quat]:
        mirror = -1 if (self.hand == "left" if self.hand else left_handed) else 1
        up = _vector(self.up)
        if self.ahead:
            ahead = _vector(self.ahead)
        else:
            ahead = _cross(up, _vector("y" if up[0] else "x"), mirror)
        rows = _cross(ahead, up, mirror), up, (-ahead[0], -ahead[1], -ahead[2])
        x, y, z = (_UNITS[self.units] * _dot(row, position) for row in rows)
        # A mirror reverses the sense of a turn, as well as moving its axis.
        qx, qy, qz = (mirror * _dot(row, turn[:3]) for row in rows)
        return (x, y, z), (qx, qy, qz, turn[3])


@dataclass(frozen=True)
class Address:
    protocol: str  # "vrpn" or "osc"
    host: str
    port: int
    name: str  # the tracker; empty if none was named
    axes: Axes
    sensor: int  # VRPN: which of the tracker's sensors
    button_device: str  # VRPN: whose buttons are used
    buttons: dict[str, str]  # for those of BUTTONS that were set, the sender's number or name
    path: str  # OSC: the address of plain poses

    @property
    def place(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def parse_address(url: str) -> Address:
    url = str(url).strip()
    found = _URL.fullmatch(url)
    if not found or (protocol := found["protocol"].lower()) not in _PORTS:
        guess = f"Did you mean vrpn://{url}? " if "@" in url and "/" not in url else ""
        raise PurrformError(f"{url[:200]!r} is not a tracker's address. {guess}{_FORMS}")
    with located(url[:200]):
        host, name = found["host"].strip("[]"), unquote(found["name"] or "")
        if not re.fullmatch(r"[\w.:%-]{1,253}", host):
            raise PurrformError(f"It has no host, such as 127.0.0.1 for this computer. {_FORMS}")
        port = _whole("The port", found["port"] or str(_PORTS[protocol]), 1, 65535)
        settings = _settings(found["settings"] or "", _SETTINGS[protocol])
        buttons = {key: settings[key] for key in BUTTONS if key in settings}
        if protocol == "vrpn":
            buttons = {key: str(_whole(f"{key}=", text, 0, 255)) for key, text in buttons.items()}
        return Address(
            protocol,
            host,
            port,
            name,
            _axes(settings),
            sensor=_whole("The sensor", settings.get("sensor", "0"), 0, 9999),
            button_device=settings.get("buttons", name),
            buttons=buttons,
            path="/" + settings.get("address", "wand").strip("/"),
        )


def listed_names(names: list[str]) -> str:
    """Names from the network, kept short enough for a message."""
    return listed([repr(name[:60]) for name in names], 12)


class Extent:
    """The box that the wand has stayed in, which reveals wrong units or a wrong up axis."""

    def __init__(self, axes: Axes) -> None:
        self._axes = axes
        self._low, self._high = [math.inf] * 3, [-math.inf] * 3

    def add(self, position: Point) -> None:
        self._low = list(map(min, self._low, position))
        self._high = list(map(max, self._high, position))

    def doubt(self) -> tuple[str, str] | None:
        """What looks wrong, and the setting that would mend it."""
        low, high = self._low, self._high
        reach = max(*high, *(-each for each in low))
        if reach > _ROOM and self._axes.units == "m":
            units = "mm" if reach > 10 * _ROOM else "cm"
            return f"The wand was {reach:,.0f} m from the origin.", f"units={units}"
        rise, depth = high[1] - low[1], high[2] - low[2]
        odd = low[1] < _LOWEST or high[1] > _HIGHEST or rise > max(1.5, 2 * depth)
        other = {"y": "z", "z": "y"}.get(self._axes.up)
        # With y and z mistaken for each other, the true height comes out along Z.
        if odd and other and rise > depth and max(-low[2], high[2]) < _HIGHEST:
            return f"The wand's height ran from {low[1]:.1f} to {high[1]:.1f} m.", f"up={other}"
        return None


def _vector(direction: str) -> Point:
    sign = -1.0 if direction[0] == "-" else 1.0
    x, y, z = (sign * (axis == direction[-1]) for axis in "xyz")
    return x, y, z


def _cross(a: Point, b: Point, sign: int) -> Point:
    x, y, z = (sign * (a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2]) for i in range(3))
    return x, y, z


def _dot(a: Point, b: Point) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def _whole(what: str, text: str, low: int, high: int) -> int:
    if not (re.fullmatch("[0-9]{1,5}", text) and low <= int(text) <= high):
        raise PurrformError(f"{what} must be a whole number from {low} to {high}, not {text!r}.")
    return int(text)


def _settings(text: str, known: tuple[str, ...]) -> dict[str, str]:
    settings = {}
    # Commas, since a shell takes an unquoted & for itself.
    for pair in filter(str.strip, re.split("[,&]", text)):
        key, _, value = (part.strip() for part in pair.partition("="))
        key = spelled("setting", key, known)
        if not value or key in settings:
            raise PurrformError(f"Give {key} one value, as in ?up=z,units=mm.")
        settings[key] = unquote(value)
    return settings


def _axes(settings: dict[str, str]) -> Axes:
    chosen = {key: settings[key].lower().removeprefix("+") for key in _AXES if key in settings}
    for key, value in chosen.items():
        if value not in _AXES[key]:
            raise PurrformError(f"{key} cannot be {value!r}. Choose from {', '.join(_AXES[key])}.")
    axes = Axes(**chosen)
    if axes.ahead and axes.ahead[-1] == axes.up[-1]:
        raise PurrformError(f"{axes.up[-1]} cannot be both up and ahead. Change one of them.")
    return axes
