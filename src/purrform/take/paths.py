"""Paths, and what is placed on them."""

from dataclasses import dataclass
from typing import Literal, get_args

from purrform.arguments import checked
from purrform.errors import PurrformError, require_known, require_positive, require_within
from purrform.layers.clips import LONGEST, Place
from purrform.locomotion.style import STYLES, ForcedGait, Style
from purrform.locomotion.trajectory.requests import ACTION_NAMES
from purrform.wand.gestures import find_hops
from purrform.wand.recording import Recording

Join = Literal["blend", "extend", "separate"]


@checked
@dataclass(frozen=True)
class Jump:
    """A jump placed on a path, highest where the wand was `at` seconds into its recording.

    `height` is how far the trunk rises, in metres. `length` is the ground covered in the air; by
    default the path's own speed decides it.
    """

    at: float
    height: float = 0.25
    length: float | None = None

    def __post_init__(self) -> None:
        require_positive("A jump's height", self.height)
        if self.length is not None:
            require_positive("A jump's length", self.length)


@checked
@dataclass(frozen=True)
class Path:
    """A curve to follow. `Take.with_path` describes the fields."""

    recording: Recording
    speed: float = 1.0
    jumps: tuple[Jump, ...] = ()
    find_jumps: bool = True
    join: Join = "blend"
    style: Style = STYLES["plain"]
    gaits: tuple[ForcedGait, ...] = ()
    # Phase resets: seconds into the recording at which the stride clock is set afresh. Bending a
    # path retimes it, and the later ones move with it, so later footfalls stay where they were.
    anchors: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        require_positive("A path's speed", self.speed)
        require_known("join", self.join, get_args(Join))
        end = float(self.recording.times[-1])
        for anchor in self.anchors:
            require_positive("Each of a path's anchors", anchor)
        for jump in self.jumps:
            if not 0 <= jump.at <= end:
                raise PurrformError(
                    f"A jump at {jump.at:g} s is outside its path, which lasts {end:.2f} s."
                )


@checked
@dataclass(frozen=True)
class Action:
    """Something that the whole body does for `duration` seconds, getting in and out included."""

    name: str
    at: Place
    duration: float

    def __post_init__(self) -> None:
        require_known("action", self.name, ACTION_NAMES)
        require_within("An action's duration", self.duration, 0.5, LONGEST)


def jumps_of(path: Path) -> tuple[Jump, ...]:
    """The jumps placed on a path, then those that a W in its height asks for."""
    recording = path.recording
    hops = find_hops(recording.times, recording.positions[:, 1]) if path.find_jumps else []
    return (*path.jumps, *(Jump(hop.time, hop.height) for hop in hops))
