"""A level floor at y = 0, with ramps and platforms on it."""

import math
from collections.abc import Iterable
from dataclasses import astuple, dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from purrform.arguments import checked
from purrform.errors import PurrformError
from purrform.geometry.arrays import Floats
from purrform.stage.post import BIRD_RADIUS, FARTHEST, Post
from purrform.stage.terrain import Terrain, block_row

MAX_BLOCKS = 200  # every look at the ground visits them all


@checked
@dataclass(frozen=True)
class Block:
    """A box on the floor: a platform, or a ramp if its two heights differ. Metres, radians.

    It is centred on (`x`, `z`). Its length lies along +Z turned by `heading` about +Y, and its
    top runs from `height` at the near end to `far_height` (the same by default) at the far end.
    """

    x: float
    z: float
    length: float
    width: float
    height: float
    far_height: float | None = None
    heading: float = 0.0

    def __post_init__(self) -> None:
        if not all(value is None or math.isfinite(value) for value in astuple(self)):
            raise PurrformError("A block holds a value that is not a finite number.")
        if min(self.length, self.width) <= 0 or min(self.heights) < 0:
            raise PurrformError("A block needs a positive size, and heights of 0 or more.")
        sizes = [abs(value) for value in astuple(self) if value is not None]
        if max(sizes) > FARTHEST or min(self.length, self.width) < 1e-6:
            raise PurrformError("A block is too large, too thin or too far away. Use metres.")

    @property
    def heights(self) -> tuple[float, float]:
        return self.height, self.height if self.far_height is None else self.far_height

    def corners(self) -> Floats:
        """The top's corners, (4, 3), anticlockwise seen from above."""
        sin, cos = math.sin(self.heading), math.cos(self.heading)
        along = np.array([-0.5, 0.5, 0.5, -0.5]) * self.length
        across = np.array([-0.5, -0.5, 0.5, 0.5]) * self.width
        near, far = self.heights
        x, z = self.x + along * sin + across * cos, self.z + along * cos - across * sin
        return np.stack([x, np.array([near, far, far, near], float), z], axis=1)


@checked
@dataclass(frozen=True)
class Stage:
    """The ground that an animal moves over, flat if it has no blocks, and perhaps a post on it."""

    blocks: tuple[Block, ...] = ()
    post: Post | None = None

    if TYPE_CHECKING:

        def __init__(self, blocks: Iterable[Block] = (), post: Post | None = None) -> None: ...

    def __post_init__(self) -> None:
        if len(self.blocks) > MAX_BLOCKS:
            raise PurrformError(
                f"{len(self.blocks):,} blocks is over the limit of {MAX_BLOCKS} for a stage. "
                "Use fewer, larger ones."
            )
        if self.post is None:
            return
        perch = self.post.perch(self)
        if perch[1] - BIRD_RADIUS * self.post.height < self.terrain.height_at(*perch[::2]):
            raise PurrformError(
                "The bird would hang inside a block. Move or turn the post, or shorten its string."
            )

    @staticmethod
    def playroom() -> "Stage":
        """A platform between two ramps along +Z, and a scratching post beside the way to them."""
        return STAGES["playroom"]

    @cached_property
    def terrain(self) -> Terrain:
        """In metres."""
        rows = [block_row(b.x, b.z, b.heading, (b.length, b.width), b.heights) for b in self.blocks]
        circles = [self.post.footing] if self.post else []
        return Terrain(
            np.array(rows, float).reshape(-1, 8), np.array(circles, float).reshape(-1, 3)
        )

    def height(self, plan: Floats) -> Floats:
        """Ground height under plan points (..., 2) given as x, z."""
        return self.terrain.height(plan)


STAGES = {
    "flat": Stage(),
    "playroom": Stage(
        (
            Block(x=0.0, z=2.1, length=1.2, width=0.9, height=0.0, far_height=0.3),
            Block(x=0.0, z=3.4, length=1.4, width=1.4, height=0.3),
            Block(x=0.0, z=4.7, length=1.2, width=0.9, height=0.3, far_height=0.0),
        ),
        Post(x=-1.0, z=0.6, heading=math.pi / 2),
    ),
}
