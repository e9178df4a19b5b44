"""Pairing a phone, as the studio's page and the phone's see it, and what a paired one says."""

from typing import Annotated

from pydantic import Field

from purrform.studio.messages.base import Message
from purrform.studio.messages.wands import Reading, WandKind, WandStatus

Short = Annotated[str, Field(max_length=64)]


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
