"""The cycles of twelve poses, their player, and the `Sprites` that every source of poses gives."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from PIL import Image

from purrform.arguments import checked
from purrform.errors import PurrformError, require_known
from purrform.files.guard import Inputs

POSES = 12

# Seconds that a pose is shown, for drawings that do not say.
SECONDS = {"walk": 0.2, "run": 0.1, "tired": 0.3, "sleep": 0.9}

Head = tuple[float, float, float]  # its middle and its radius, in pixels of the cell


@checked
@dataclass(frozen=True)
class Cycle:
    """The poses that are reached from `start` by adding `step`, mod 12."""

    start: int
    step: int

    def __post_init__(self) -> None:
        for name, value in (("start", self.start), ("step", self.step)):
            if not 0 <= value < POSES:
                raise PurrformError(
                    f"A cycle's {name} must be a whole number from 0 to 11, not {value!r}."
                )

    @property
    def poses(self) -> tuple[int, ...]:
        """In the order that they play."""
        count = POSES // math.gcd(self.step, POSES)
        return tuple((self.start + n * self.step) % POSES for n in range(count))

    def __contains__(self, pose: object) -> bool:
        return pose in self.poses


@checked
@dataclass(frozen=True)
class Player:
    """A character's whole state: the pose on show, and the step to the next."""

    pose: int = 0
    step: int = 3

    def __post_init__(self) -> None:
        if not any(self._is_in(cycle) for cycle in CYCLES.values()):
            raise PurrformError(
                f"No cycle has pose {self.pose!r} and a step of {self.step!r}. "
                f"Begin with Player.of(name), for one of {', '.join(CYCLES)}."
            )

    @staticmethod
    @checked
    def of(activity: str) -> "Player":
        """At the start of walk, run, tired or sleep."""
        require_known("activity", activity, CYCLES)
        return Player(CYCLES[activity].start, CYCLES[activity].step)

    @property
    def activity(self) -> str:
        return next(name for name, cycle in CYCLES.items() if self._is_in(cycle))

    @checked
    def advance(self, activity: str | None = None) -> "Player":
        """The next pose, on the way to an activity.

        Between walking and running it carries on to a shared pose, and changes its step there.
        Tired and sleep share no pose with anything, so they are cut to and from at once.
        """
        step = self.step
        if activity is not None:
            start, wanted = Player.of(activity), CYCLES[activity]
            if self.pose in wanted:
                step = wanted.step
            elif not any(pose in wanted for pose in CYCLES[self.activity].poses):
                return start
        return Player((self.pose + step) % POSES, step)

    def _is_in(self, cycle: Cycle) -> bool:
        return self.step == cycle.step and self.pose in cycle


@checked
@dataclass(frozen=True)
class Loop:
    frames: tuple[int, ...]  # indices of images, in the order that they play
    seconds: float  # for each frame
    speed: float = 0.0  # pixels a second at which the ground passes, if the feet are not to slide
    # The rest are for game clips.
    repeats: bool = True  # or else it plays once
    leads_to: str | None = None  # the loop that carries on from one that plays once
    moves: tuple[tuple[float, float], ...] = ()  # pixels right and down, during each frame
    events: tuple[tuple[int, str], ...] = ()  # the place in `frames` of each, and its name


@checked
@dataclass(frozen=True, eq=False)
class Sprites:
    """Images in equal cells, with straight alpha, and the loops that play them.

    There is a loop for each of the `clips`, or else for walk, run, tired and sleep. These face
    right unless drawn otherwise, and those of other directions have a suffix, as in "walk_n".
    With twelve poses, the first twelve images are poses 0 to 11.
    """

    name: str
    images: tuple[Image.Image, ...] = field(repr=False)
    pivot: tuple[float, float]  # pixels from a cell's top left to the ground under the body
    loops: Mapping[str, Loop] = field(repr=False)
    heads: tuple[Head, ...] | None = field(default=None, repr=False)  # one an image, if known
    pixel_art: bool = False  # it must be scaled without smoothing, and has no partial alpha
    has_cues: bool = False  # so that they are never drawn twice
    notes: tuple[str, ...] = ()  # what was found or mended, in words for the user
    inputs: Inputs = field(default_factory=dict, repr=False)  # the files that they came from
    clips: tuple[str, ...] = ()  # the names of the game clips, if these are sprites of clips

    def __post_init__(self) -> None:
        if not self.images or any((i.mode, i.size) != ("RGBA", self.cell) for i in self.images):
            raise PurrformError("Sprites need RGBA images that are all of one size.")
        for name in dict.fromkeys((*(self.clips or CYCLES), *self.loops)):
            frames = self.loops[name].frames if name in self.loops else ()
            if not (frames and all(0 <= frame < len(self.images) for frame in frames)):
                raise PurrformError(f"Sprites need a loop {name!r} of their own images.")

    @property
    def cell(self) -> tuple[int, int]:
        return self.images[0].size

    @property
    def is_twelve(self) -> bool:
        """Whether its cycles are the cosets, so that a Player can play it."""
        return not self.clips and are_cosets(self.loops)


CYCLES = {"walk": Cycle(0, 3), "run": Cycle(1, 2), "tired": Cycle(2, 6), "sleep": Cycle(4, 6)}
SHARED = tuple(pose for pose in CYCLES["walk"].poses if pose in CYCLES["run"])


def are_cosets(loops: Mapping[str, Loop]) -> bool:
    return all(loops[name].frames == cycle.poses for name, cycle in CYCLES.items())


def twelve_loops(
    seconds: Mapping[str, float] = SECONDS, speeds: Mapping[str, float] | None = None
) -> dict[str, Loop]:
    return {
        name: Loop(cycle.poses, seconds[name], (speeds or {}).get(name, 0.0))
        for name, cycle in CYCLES.items()
    }
