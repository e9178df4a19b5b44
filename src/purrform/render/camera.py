"""Where a picture is taken from."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from purrform.errors import PurrformError
from purrform.geometry.arrays import Floats


@dataclass(frozen=True, eq=False)
class Camera:
    """A view in stage space.

    `fov` is the vertical angle of view in radians. Giving `ortho_height`, the metres from the
    bottom of the picture to the top, makes the view orthographic instead.
    """

    eye: ArrayLike
    target: ArrayLike
    up: ArrayLike = (0.0, 1.0, 0.0)
    fov: float = math.radians(26)
    ortho_height: float | None = None

    def __post_init__(self) -> None:
        gaze = np.subtract(self.target, self.eye, dtype=float)
        if not np.isfinite(gaze).all() or not gaze.any():
            raise PurrformError(f"{self} needs an eye and a target that are finite and apart.")
        height = 1.0 if self.ortho_height is None else self.ortho_height
        if not (0 < self.fov < math.pi and 0 < height < math.inf):
            raise PurrformError(f"{self} needs a fov between 0 and pi, and a positive height.")

    def axes(self) -> Floats:
        """The picture's right, its up and the direction of view, as the rows of a (3, 3)."""
        ahead = np.subtract(self.target, self.eye, dtype=float)
        ahead /= np.linalg.norm(ahead)
        # Looking along `up`, as in a plan view, falls back on another axis.
        rights = np.cross(ahead, np.array([self.up, (0, 0, -1), (0, 1, 0)], float))
        right = next(r / np.linalg.norm(r) for r in rights if np.linalg.norm(r) > 1e-6)
        return np.stack([right, np.cross(right, ahead), ahead])

    def project(self, points: Floats, aspect: float) -> Floats:
        """Stage points (..., 3) as x and y, from -1 to 1 across the picture, and metres ahead."""
        seen: Floats = (points - np.asarray(self.eye, float)) @ self.axes().T
        if self.ortho_height is None:
            seen[..., :2] /= np.maximum(seen[..., 2:], 1e-12) * math.tan(self.fov / 2)
        else:
            seen[..., :2] /= self.ortho_height / 2
        seen[..., 0] /= aspect
        return seen
