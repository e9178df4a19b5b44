"""What every protocol gives."""

from typing import NamedTuple, Protocol

Point = tuple[float, float, float]
Turn = tuple[float, float, float, float]  # xyzw
NO_TURN: Turn = (0.0, 0.0, 0.0, 1.0)
BUTTONS = ("act", "camera", "menu")


class Pose(NamedTuple):
    """One report as it was sent: unchecked, and in the sender's axes and units."""

    stamp: float | None  # seconds on the sender's clock, if it says
    arrival: float  # seconds of time.monotonic()
    position: Point
    turn: Turn
    held: frozenset[str] = frozenset()  # of BUTTONS
    left_handed: bool = False  # what its protocol says, where the user does not


class Sample(NamedTuple):
    """One checked report: metres, +Y up, -Z ahead."""

    time: float  # seconds from the first sample, strictly increasing
    position: Point
    turn: Turn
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

    def feed(self, data: bytes, arrival: float) -> list[Pose]: ...

    def why_silent(self) -> str:
        """The likely cause of there being no poses, and its remedy."""


def listed(names: list[str]) -> str:
    """Names from the network, kept short enough for a message."""
    more = f" and {len(names) - 12} more" if len(names) > 12 else ""
    return ", ".join(repr(name[:60]) for name in names[:12]) + more
