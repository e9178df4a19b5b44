"""What every source of poses becomes, and what sheets, the clock and the race are made from."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from PIL import Image

from purrform.arguments import checked
from purrform.cycles.algebra import CYCLES
from purrform.errors import PurrformError
from purrform.files.guard import Inputs

# Seconds that a pose is shown, for drawings that do not say.
SECONDS = {"walk": 0.2, "run": 0.1, "tired": 0.3, "sleep": 0.9}

Head = tuple[float, float, float]  # its middle and its radius, in pixels of the cell


@checked
@dataclass(frozen=True)
class Loop:
    frames: tuple[int, ...]  # indices of images, in the order that they play
    seconds: float  # for each frame
    speed: float = 0.0  # pixels a second at which the ground passes, if the feet are not to slide


@checked
@dataclass(frozen=True, eq=False)
class Sprites:
    """Images in equal cells, with straight alpha, and the loops that play them.

    The loops walk, run, tired and sleep are always there, facing right unless drawn otherwise.
    Those of other directions have a suffix, as in "walk_n". With twelve poses, the first twelve
    images are poses 0 to 11.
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

    def __post_init__(self) -> None:
        if not self.images or any((i.mode, i.size) != ("RGBA", self.cell) for i in self.images):
            raise PurrformError("Sprites need RGBA images that are all of one size.")
        for name in dict.fromkeys((*CYCLES, *self.loops)):
            frames = self.loops[name].frames if name in self.loops else ()
            if not (frames and all(0 <= frame < len(self.images) for frame in frames)):
                raise PurrformError(f"Sprites need a loop {name!r} of their own images.")

    @property
    def cell(self) -> tuple[int, int]:
        return self.images[0].size

    @property
    def is_twelve(self) -> bool:
        """Whether its cycles are the cosets, so that a Player can play it."""
        return all(self.loops[name].frames == cycle.poses for name, cycle in CYCLES.items())


def twelve_loops(
    seconds: Mapping[str, float] = SECONDS, speeds: Mapping[str, float] | None = None
) -> dict[str, Loop]:
    return {
        name: Loop(cycle.poses, seconds[name], (speeds or {}).get(name, 0.0))
        for name, cycle in CYCLES.items()
    }
