"""Who is paired. A short code, good once, is traded for a long key. Nothing outlives the studio."""

import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from purrform.errors import PurrformError
from purrform.studio.messages.wands import WandKind

CODE_LIFE = 600.0  # seconds; long enough to read a browser's warning
KEY_LIFE = 12 * 3600.0
TRIES = 10  # wrong codes that withdraw the right one, so a guesser has one chance in ten million
MOST_DEVICES = 8
_DIGITS = 8


@dataclass(frozen=True)
class Device:
    id: str
    name: str
    kind: WandKind
    until: float
    key: str = field(repr=False)


class Pairing:
    """The clock is the wall's, which unlike the monotonic one runs on while a laptop sleeps."""

    def __init__(self, clock: Callable[[], float] = time.time) -> None:
        self._clock = clock
        self._devices: list[Device] = []
        self._code, self._until, self._tries = "", 0.0, 0

    def offer(self) -> None:
        """Make a new code, in place of any other."""
        self._code = f"{secrets.randbelow(10**_DIGITS):0{_DIGITS}}"
        self._until, self._tries = self._clock() + CODE_LIFE, TRIES

    @property
    def seconds_left(self) -> float:
        return max(0.0, self._until - self._clock()) if self._tries else 0.0

    @property
    def code(self) -> str | None:
        return self._code if self.seconds_left else None

    @property
    def devices(self) -> list[Device]:
        return [each for each in self._devices if self._clock() < each.until]

    def pair(self, code: str, name: str, kind: WandKind = "phone") -> Device:
        if self.code is None:
            raise PurrformError(
                "That code has expired or has been used. Ask for a new one in the studio, "
                "under Wands."
            )
        if not _same("".join(filter(str.isdecimal, code)), self._code):
            self._tries -= 1
            raise PurrformError("That is not the code that the studio shows now. Check it there.")
        devices = self.devices
        if len(devices) >= MOST_DEVICES:
            raise PurrformError(f"{MOST_DEVICES} devices are paired. Unpair one in the studio.")
        self._tries = 0
        taken = {each.name for each in devices}
        names = (name, *(f"{name} {number}" for number in range(2, MOST_DEVICES + 1)))
        device = Device(
            id=f"phone-{secrets.token_hex(4)}",
            name=next(each for each in names if each not in taken),
            kind=kind,
            until=self._clock() + KEY_LIFE,
            key=secrets.token_urlsafe(24),
        )
        self._devices = [*devices, device]
        return device

    def holder_of(self, key: str) -> Device | None:
        return next((each for each in self.devices if _same(key, each.key)), None)

    def unpair(self, id: str) -> None:
        self._devices = [each for each in self._devices if each.id != id]


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())
