"""A scratching post, with a toy bird on a string."""

import math
from dataclasses import dataclass, fields
from itertools import pairwise
from typing import Protocol

import numpy as np

from purrform.arguments import checked
from purrform.errors import require_within
from purrform.geometry.arrays import Floats
from purrform.stage.terrain import Terrain

FARTHEST = 1e5  # metres from the origin
HEIGHTS = (0.05, 20.0)
# Sizes as shares of the height, so that a post made for a larger animal looks the same.
BASE_RADIUS, BASE_HEIGHT = 0.225, 0.05
TRUNK_RADIUS, TRUNK_HEIGHT = 0.068, 1.07
ARM_RADIUS = 0.016
BIRD_RADIUS = 0.046
LOOP = 0.056  # from the bird's middle up to where the string is tied


class _Stage(Protocol):
    @property
    def terrain(self) -> Terrain: ...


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
            require_within(f"A post's {name}", getattr(self, name), -FARTHEST, FARTHEST)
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

    def foot(self, stage: _Stage) -> Floats:
        """Where the middle of its base meets the ground."""
        return np.array([self.x, stage.terrain.height_at(self.x, self.z), self.z])

    def tip(self, stage: _Stage) -> Floats:
        """Where the string is tied to the arm."""
        return np.asarray(self.foot(stage) + self.arm * self.ahead + (0.0, self.height, 0.0))

    def perch(self, stage: _Stage) -> Floats:
        """Where the middle of the bird hangs at rest."""
        return np.asarray(self.tip(stage) - (0.0, self.string, 0.0))

    def capsules(self, stage: _Stage) -> Floats:
        """The trunk, the arm, then a ring of them for the base: rows of two ends and a radius."""
        foot, up = self.foot(stage), np.array([0.0, self.height, 0.0])
        top = foot + (TRUNK_HEIGHT - TRUNK_RADIUS) * up
        rows = [(*foot, *top, TRUNK_RADIUS), (*(foot + up), *self.tip(stage), ARM_RADIUS)]
        angles = np.linspace(0, 2 * np.pi, 9)
        ring = np.stack([np.sin(angles), 0 * angles, np.cos(angles)], axis=1)
        ring = foot + (BASE_RADIUS - BASE_HEIGHT) * self.height * ring
        rows += [(*a, *b, BASE_HEIGHT) for a, b in pairwise(ring)]
        return np.asarray(np.array(rows) * (1, 1, 1, 1, 1, 1, self.height))
