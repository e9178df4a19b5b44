"""A tracker's URL: where it is, which one, and how to read it."""

import re
from dataclasses import dataclass
from urllib.parse import unquote

from purrform.errors import PurrformError, located, spelled
from purrform.wand.trackers.axes import DIRECTIONS, UNITS, Axes
from purrform.wand.trackers.poses import BUTTONS

_FORMS = "Give vrpn://TRACKER@HOST:PORT to connect, or osc://HOST:PORT to listen."
_PORTS = {"vrpn": 3883, "osc": 39539}
_AXES = {"up": DIRECTIONS, "ahead": DIRECTIONS, "hand": ("left", "right"), "units": tuple(UNITS)}
_SETTINGS = {"vrpn": (*_AXES, "sensor", "buttons", *BUTTONS), "osc": (*_AXES, "address", *BUTTONS)}
_URL = re.compile(
    r"(?P<protocol>\w+)://(?:(?P<name>[^?]*)@)?(?P<host>\[[^\]]*\]|[^:/?]*)"
    r"(?::(?P<port>[^/?]*))?/?(?:\?(?P<settings>.*))?"
)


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


def _whole(what: str, text: str, low: int, high: int) -> int:
    if not (re.fullmatch("[0-9]{1,5}", text) and low <= int(text) <= high):
        raise PurrformError(f"{what} must be a whole number from {low} to {high}, not {text!r}.")
    return int(text)
