"""What an animal moves over: a level floor or a ground from a file, with blocks and a post."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from purrform.arguments import checked
from purrform.errors import PurrformError, require_within
from purrform.geometry.arrays import Floats
from purrform.geometry.triangle_tree import Branch
from purrform.stage.block_table import block_table
from purrform.stage.ground import Ground, load_ground
from purrform.stage.solids import Solids
from purrform.stage.terrain import Terrain

HOUSE = Path(__file__).parent.parent / "assets" / "house.glb"
MAX_BLOCKS = 200
_FARTHEST = 1e5  # metres from the origin
HEIGHTS = (0.05, 20.0)  # of a post, in metres
# A post's sizes as fractions of its height, so that a post made for a larger animal looks the same.
BASE_RADIUS, BASE_HEIGHT = 0.225, 0.05
TRUNK_RADIUS, TRUNK_HEIGHT = 0.068, 1.07
ARM_RADIUS = 0.016
BIRD_RADIUS = 0.046
LOOP = 0.056  # from the bird's middle up to where the string is tied


@checked
@dataclass(frozen=True)
class Post:
    """A post at (`x`, `z`), on whatever ground is there. Metres, radians.

    Its arm is `height` above its foot and sticks out by `arm` along +Z turned by `heading` about
    +Y. The middle of the bird hangs `string` below the arm's tip. Everything else, the bird
    included, is in proportion to `height`.
    """

    x: float
    z: float
    heading: float = 0.0
    height: float = 0.62
    arm: float = 0.38
    string: float = 0.35

    def __post_init__(self) -> None:
        for name in ("x", "z", "heading"):
            require_within(f"A post's {name}", getattr(self, name), -_FARTHEST, _FARTHEST)
        require_within("A post's height, in metres,", self.height, *HEIGHTS)
        for name, least, most in (("arm", 0.15, 3.0), ("string", 0.15, 0.9)):
            what = f"For a post {self.height:g} m high, the {name}, in metres,"
            require_within(what, getattr(self, name), least * self.height, most * self.height)
        for each in fields(self):
            object.__setattr__(self, each.name, float(getattr(self, each.name)))

    @property
    def footing(self) -> tuple[float, float, float]:
        """The circle that its base covers: x, z and radius."""
        return self.x, self.z, BASE_RADIUS * self.height

    @property
    def ahead(self) -> Floats:
        """The unit vector along the arm."""
        return np.array([math.sin(self.heading), 0.0, math.cos(self.heading)])

    @property
    def turn(self) -> Floats:
        """The rotation, xyzw, of the post and of the bird at rest, whose beak is along the arm."""
        return np.array([0.0, math.sin(self.heading / 2), 0.0, math.cos(self.heading / 2)])

    def foot(self, stage: "Stage") -> Floats:
        """Where the middle of its base meets the ground."""
        return np.array([self.x, stage._underfoot.height_at(self.x, self.z, -math.inf), self.z])

    def tip(self, stage: "Stage") -> Floats:
        """Where the string is tied to the arm."""
        return np.asarray(self.foot(stage) + self.arm * self.ahead + (0.0, self.height, 0.0))

    def perch(self, stage: "Stage") -> Floats:
        """Where the middle of the bird hangs at rest."""
        return np.asarray(self.tip(stage) - (0.0, self.string, 0.0))

    def capsules(self, stage: "Stage") -> Floats:
        """The trunk, the arm, then a ring of them for the base: rows of two ends and a radius."""
        foot, up = self.foot(stage), np.array([0.0, self.height, 0.0])
        top = foot + (TRUNK_HEIGHT - TRUNK_RADIUS) * up
        rows = [(*foot, *top, TRUNK_RADIUS), (*(foot + up), *self.tip(stage), ARM_RADIUS)]
        angles = np.linspace(0, 2 * np.pi, 9)
        ring = np.stack([np.sin(angles), 0 * angles, np.cos(angles)], axis=1)
        ring = foot + (BASE_RADIUS - BASE_HEIGHT) * self.height * ring
        rows += [(*a, *b, BASE_HEIGHT) for a, b in pairwise(ring)]
        return np.asarray(np.array(rows) * (1, 1, 1, 1, 1, 1, self.height))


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
        sizes = [abs(value) for value in vars(self).values() if value is not None]
        if not all(map(math.isfinite, sizes)):
            raise PurrformError("A block holds a value that is not a finite number.")
        if min(self.length, self.width) <= 0 or min(self.heights) < 0:
            raise PurrformError("A block needs a positive size, and heights of 0 or more.")
        if max(sizes) > _FARTHEST or min(self.length, self.width) < 1e-6:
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
    """What an animal moves over: a `ground`, or else a level floor, with any blocks and post."""

    blocks: tuple[Block, ...] = ()
    post: Post | None = None
    ground: Ground | None = None

    if TYPE_CHECKING:

        def __init__(
            self,
            blocks: Iterable[Block] = (),
            post: Post | None = None,
            ground: Ground | None = None,
        ) -> None: ...

    def __post_init__(self) -> None:
        if len(self.blocks) > MAX_BLOCKS:
            raise PurrformError(
                f"{len(self.blocks):,} blocks is over the limit of {MAX_BLOCKS} for a stage. "
                "Use fewer, larger ones."
            )
        if self.post is None:
            return
        perch = self.post.perch(self)
        x, y, z = perch.tolist()
        lowest = y - BIRD_RADIUS * self.post.height
        if lowest < self.terrain.height_at(x, z, lowest):
            raise PurrformError(
                "The bird would hang inside a block. Move or turn the post, or shorten its string."
            )

    @staticmethod
    def playroom() -> "Stage":
        """A platform between two ramps along +Z, and a scratching post beside the way to them."""
        return STAGES["playroom"]

    @staticmethod
    def house() -> "Stage":
        """A hall with a door, stairs along +Z, and a table and a sofa on the landing above."""
        return Stage(ground=load_ground(HOUSE))

    @cached_property
    def terrain(self) -> Terrain:
        """In metres."""
        if self.post is None:
            return self._underfoot
        solids = self._underfoot.solids._replace(capsules=self.post.capsules(self))
        return Terrain(solids, np.array([self.post.footing]))

    @cached_property
    def _underfoot(self) -> Terrain:
        """The terrain without the post, which stands on it."""
        blocks = block_table(
            (b.x, b.z, b.heading, b.length, b.width, *b.heights) for b in self.blocks
        )
        solids = Solids(blocks)
        if self.ground is not None:
            mesh = self.ground.tree
            solids = Solids(blocks, mesh=mesh, floor=float(Branch(mesh.branches[0]).least[1]))
        return Terrain(solids, np.zeros((0, 3)))

    @property
    def floor(self) -> float:
        """The height of the endless floor, in metres."""
        return 0.0 if self.ground is None else self.ground.floor

    def height(self, plan: Floats) -> Floats:
        """The height of the topmost ground at plan points (..., 2) given as x, z."""
        return self.terrain.height(plan, math.inf)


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
