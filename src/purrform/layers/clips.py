"""Layers and clips, as the user made them."""

from dataclasses import KW_ONLY, dataclass

from purrform.arguments import checked
from purrform.errors import PurrformError, require_positive, require_within
from purrform.wand.recording import MAX_SECONDS, Recording, is_on_link

LONGEST = MAX_SECONDS  # the limit for a take, and so for anything in it
LATEST_END = LONGEST + 5.0  # of a take, so that an hour's curve fits between its stands
MAX_LAYERS = 500


def check_layer_count(layers: int) -> None:
    if layers > MAX_LAYERS:
        raise PurrformError(
            f"{layers:,} layers is over the limit of {MAX_LAYERS} for a take. "
            "Put several clips in one layer."
        )


@checked
@dataclass(frozen=True)
class Place:
    """A point along the route, and a moment there. It keeps its spot when the timing changes.

    The point is where the wand was `time` seconds into the recording of path number `path`. A time
    between -1 and 0 is that share of the way back along the link that leads to the path. The
    moment is `wait` seconds after the animal gets there.

    With a `stay`, the place belongs to a stand: the animal stands there for at least so many
    seconds, and the moment comes no later than it leaves.
    """

    path: int = 0
    time: float = 0.0
    wait: float = 0.0
    stay: float | None = None

    def __post_init__(self) -> None:
        if self.path < 0:
            raise PurrformError(f"A place's path must be a number from 0, not {self.path}.")
        if not is_on_link(self.time):
            require_within("A place's time", self.time, 0, LONGEST + 1)
        if self.stay is not None:
            require_within("A place's stay", self.stay, 0, 2 * LONGEST)
        require_within("A place's wait", self.wait, -LONGEST, LONGEST)

    def goes_with(self, path: int) -> bool:
        """Whether it is on a path, or on the link to or from it."""
        return self.path == path or (self.path == path + 1 and self.time < 0)


@checked
@dataclass(frozen=True)
class Clip:
    """Raw wand samples, which act as an offset from the first of them."""

    recording: Recording
    at: Place = Place()
    _: KW_ONLY
    trim: tuple[float, float] | None = None  # the seconds of the recording that are played
    speed: float = 1.0
    loops: float = 1.0  # times played; it need not be whole
    smoothing: float = 0.0  # seconds of blur
    gain: float = 1.0  # above 1 exaggerates
    hold: bool = False  # keep the last pose to the end of the take, rather than easing out
    reach: float = 0.4  # metres of wand travel that span the tool's useful range
    heading: float = 0.0  # radians about +Y that turn the wand's axes into the tool's

    def __post_init__(self) -> None:
        require_within("A clip's speed", self.speed, 0.01, 100)
        require_within("A clip's smoothing", self.smoothing, 0, 5)
        require_within("A clip's gain", self.gain, 0, 10)
        require_within("A clip's heading", self.heading, -1e6, 1e6)
        require_positive("A clip's loops", self.loops)
        require_within("A clip's reach", self.reach, 1e-3, 1e4)
        start, end = self.span
        length = float(self.recording.times[-1])
        if not 0 <= start < end <= length + 1e-9:
            raise PurrformError(
                f"A clip cannot be trimmed to {start:g}-{end:g} s. "
                f"Give a start and a later end between 0 and {length:.6f} s."
            )
        if self.duration > LONGEST:
            raise PurrformError(
                f"The clip would last {self.duration / 60:,.0f} minutes, over the limit of one "
                "hour for a take. Loop it less, or speed it up."
            )

    @property
    def span(self) -> tuple[float, float]:
        return self.trim or (0.0, float(self.recording.times[-1]))

    @property
    def duration(self) -> float:
        """Seconds in the take, not counting the ease out."""
        start, end = self.span
        return (end - start) / self.speed * self.loops


@checked
@dataclass(frozen=True)
class Layer:
    """Clips that drive one tool. Where they overlap, they add up."""

    name: str
    tool: str
    clips: tuple[Clip, ...] = ()
    _: KW_ONLY
    leg: str | None = None  # LH, LF, RH or RF, for a tool that moves one leg
    joint: str | None = None  # a joint's name, for a tool that turns one joint
    weight: float = 1.0
    mute: bool = False
    solo: bool = False  # while any layer is solo, only those play
    role: str | None = None  # the part that it was acted for, once the animal has been swapped

    def __post_init__(self) -> None:
        if not (self.name.strip() and len(self.name) <= 200):
            raise PurrformError("A layer needs a name, of up to 200 characters.")
        require_within("A layer's weight", self.weight, 0, 2)
