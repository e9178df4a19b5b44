"""Paths, and what is placed on them."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from purrform.actions.catalogue import SHORTEST
from purrform.actions.model_actions import LONGEST_NAME
from purrform.arguments import checked
from purrform.errors import PurrformError, require_known, require_positive, require_within
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import resample
from purrform.layers.clips import LONGEST, Place
from purrform.locomotion.style import STYLES, ForcedGait, Style
from purrform.stage.stage import Stage
from purrform.wand.cleanup import MAX_METRES
from purrform.wand.gestures import Hop, find_hops
from purrform.wand.recording import Recording, is_on_link

Join = Literal["blend", "extend", "separate"]
LINK_START = -1 + 1e-9  # the time of a place as far back along a link as can be
Target = tuple[float, float, float] | str | int


@checked
@dataclass(frozen=True)
class Jump:
    """A jump placed on a path, highest where the wand was `at` seconds into its recording.

    `height` is how far the trunk rises, in metres. `length` is the ground covered in the air; by
    default the path's own speed decides it, and 0 is straight up. As in a `Place`, a time between
    -1 and 0 lies on the link that leads to the path.
    """

    at: float
    height: float = 0.25
    length: float | None = None

    def __post_init__(self) -> None:
        require_positive("A jump's height", self.height)
        if self.length:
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
        for anchor in self.anchors:
            require_positive("Each of a path's anchors", anchor)
        self._check_jumps(is_linked=True)

    def refuse_link(self) -> None:
        """For a path that no link leads to."""
        self._check_jumps(is_linked=False)

    def _check_jumps(self, *, is_linked: bool) -> None:
        end = float(self.recording.times[-1])
        for jump in self.jumps:
            if not (0 <= jump.at <= end or (is_linked and is_on_link(jump.at))):
                raise PurrformError(
                    f"A jump at {jump.at:g} s of the recording is outside its path, which lasts "
                    f"{end:.2f} s."
                )


@checked
@dataclass(frozen=True)
class Action:
    """Something that the whole body does for `duration` seconds, getting in and out included.

    The steps into and out of a model's own clip come before and after that time.
    """

    name: str
    at: Place
    duration: float

    def __post_init__(self) -> None:
        if not 0 < len(self.name) <= LONGEST_NAME:
            raise PurrformError(f"An action's name must have 1 to {LONGEST_NAME} characters.")
        require_within("An action's duration", self.duration, SHORTEST, LONGEST)


@checked
@dataclass(frozen=True)
class Mark:
    """The animal is to be at a place `time` seconds into the take."""

    at: Place
    time: float

    def __post_init__(self) -> None:
        require_within("A mark's time", self.time, 0, LONGEST)


@checked
@dataclass(frozen=True)
class Look:
    """From one place to another, the head and eyes follow a target.

    That is a point in metres, "bird", "post", or the number of one of the stage's blocks.
    """

    target: Target
    start: Place
    end: Place

    def __post_init__(self) -> None:
        if isinstance(self.target, str):
            require_known("prop to look at called", self.target, ("bird", "post"))
        elif isinstance(self.target, tuple):
            for value in self.target:
                require_within("Each of a look's x, y and z", value, -MAX_METRES, MAX_METRES)
        elif self.target < 0:
            raise PurrformError(f"Blocks are numbered from 0, so there is no block {self.target}.")


def throughout(path: Path, gait: str | None, *, is_first: bool) -> tuple[ForcedGait, ...]:
    """The forced gaits for one gait on the whole of a path, and on any link that leads to it."""
    start = 0.0 if is_first or path.join == "separate" else LINK_START
    return (ForcedGait(gait, start, float(path.recording.times[-1])),) if gait else ()


def force_gait(path: Path, gait: str | None, start: float, end: float) -> tuple[ForcedGait, ...]:
    """A path's forced gaits, with one span of its recording forced anew, or set free."""
    kept = [
        ForcedGait(old.gait, low, high)
        for old in path.gaits
        for low, high in ((old.start, min(old.end, start)), (max(old.start, end), old.end))
        if low < high
    ]
    return (*kept, ForcedGait(gait, start, end)) if gait and start < end else tuple(kept)


def jumps_of(path: Path, stage: Stage) -> tuple[Jump, ...]:
    """The jumps placed on a path, then those that a W in its height asks for."""
    recording = path.recording
    hops = hops_over(stage, recording.times, recording.positions) if path.find_jumps else []
    return (*path.jumps, *(Jump(hop.time, hop.height) for hop in hops))


def hops_over(stage: Stage, times: Floats, positions: Floats) -> list[Hop]:
    """The Ws in a curve's height that are not just the shape of the ground under it."""

    def ground(at: Floats) -> Floats:
        x, y, z = resample(at, times, positions).T
        return stage.terrain.height(np.column_stack([x, z]), y)

    return find_hops(times, positions[:, 1], None if stage.terrain.is_flat else ground)
