"""Wands: their readings, the tracker that the studio follows, and pairing a phone."""

from typing import Annotated, Literal

from pydantic import Field

from purrform.studio.messages.base import Message, Quat, Vec3

WandKind = Literal["phone", "headset", "gamepad", "tracker"]
Words = Annotated[str, Field(max_length=1000)]

Short = Annotated[str, Field(max_length=64)]


class Reading(Message):
    """A wand at one instant, in the room's axes: metres, +Y up and -Z ahead. It points along -Z.

    `stamp` is in ms, from when the device measured it. The buttons are as held. `pad` is a touch
    pad's or a stick's place, from -1 to 1, right and up; it is null when let go.
    """

    stamp: float
    position: Vec3 | None
    orientation: Quat | None
    act: bool
    camera: bool
    menu: bool
    jump: bool = False
    pad: tuple[float, float] | None = None


class Relayed(Message):
    """News of one wand. Its stamps are on its own clock. `command` comes after the readings."""

    type: Literal["relayed"] = "relayed"
    id: str
    name: str
    kind: WandKind
    link: Literal["live", "lost", "closed"]
    readings: list[Reading]
    command: str | None


class WandCommand(Message):
    """An entry of the radial menu, clockwise from the top. `icon` is a path on a grid of 24."""

    id: Words
    label: Words
    icon: Words
    on: bool
    enabled: bool


class WandStatus(Message):
    """What a wand would do now. `tool` and `act` are words to show: its name, and its button's."""

    tool: Words
    act: Words
    drawing: bool
    recording: bool
    playing: bool
    gears: Annotated[list[Words], Field(max_length=3)]  # the gaits that a pad's rings are named for
    commands: Annotated[list[WandCommand], Field(max_length=32)]


class Attend(Message):
    """A page's status. One that `claims` the wands, as when it gets the focus, is sent them."""

    type: Literal["attend"]
    claims: bool
    status: WandStatus


class TrackerOrder(Message):
    """Follow this URL, as given to `purrform record`, in place of any other. Null disconnects."""

    url: Annotated[str, Field(max_length=1000)] | None


class TrackerStatus(Message):
    """`position` is in the room's axes, and `rate` in samples a second.

    `names` are the trackers that the sender has. `advice` says why nothing is coming, or what
    looks wrong with what is; `remedy` is then a setting that would mend it, such as "up=z".
    """

    type: Literal["tracker"] = "tracker"
    state: Literal["off", "waiting", "live", "lost"]
    url: str
    name: str
    names: list[str]
    position: Vec3 | None
    rate: float
    advice: str
    remedy: str


class LanOrder(Message):
    """Asks for the Lan, with a link by one `address`, after making a code or unpairing a device."""

    address: Short | None = None
    secure: bool = True
    offer: bool = False
    unpair: Short | None = None


class Invitation(Message):
    """`link` holds the code, and `qr` is the link, as rows of 0 for light and 1 for dark."""

    code: str
    link: str
    qr: list[str]
    seconds: float


class PairedDevice(Message):
    id: str
    name: str
    live: bool


class Lan(Message):
    """`addresses` is empty when the machine is on no local network."""

    addresses: list[str]
    invitation: Invitation | None
    devices: list[PairedDevice]
    fingerprint: str


class PairOrder(Message):
    code: Short
    name: Annotated[str, Field(pattern=r"^\w[\w '.-]{0,31}$")]
    kind: WandKind = "phone"


class Paired(Message):
    key: str


class Exchange(Message):
    """`command` is the id of one in the status. A phone that is `leaving` is lost at once."""

    readings: Annotated[list[Reading], Field(max_length=200)]
    command: Short | None = None
    leaving: bool = False


class Echo(Message):
    """The answer to an Exchange. `status` is null while the studio has no page open."""

    name: str
    status: WandStatus | None
