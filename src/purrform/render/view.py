"""A camera in the terms that shaders work in."""

import math

import numpy as np
from numpy.typing import ArrayLike

from purrform.geometry.arrays import Floats
from purrform.render.camera import Camera

HAZE = (7.0, 42.0)  # hip heights from the target at which the stage starts and ends fading
KEY = (-0.24, 0.86, 0.45)  # towards the key light: to the picture's right, up, to the camera
_AROUND = np.linspace(0, 2 * np.pi, 128)
_RING = np.array([np.sin(_AROUND), 0 * _AROUND, np.cos(_AROUND), np.ones_like(_AROUND)])


class View:
    """View space has the stage's axes, hip heights for units and its origin under the target.

    So single precision holds however far the animal has gone, and one look suits every size of
    animal. The lights turn with the camera, as a photographer would carry them.
    """

    def __init__(self, camera: Camera, aspect: float, unit: float) -> None:
        self.camera, self.aspect, self.unit = camera, aspect, unit
        self.origin = np.asarray(camera.target, float) * (1, 0, 1)
        self.eye = self.local(camera.eye)
        self.axes = camera.axes()
        self.distance = float(np.linalg.norm(self.local(camera.target) - self.eye))
        x, _, z = self.axes[0]
        bearing = math.atan2(z, x)
        cos, sin = math.cos(bearing), math.sin(bearing)
        self.level_axes = np.array([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]])
        self.key = np.array(KEY) / np.linalg.norm(KEY) @ self.level_axes
        self.flat = camera.ortho_height is not None
        if camera.ortho_height is None:
            self.spread = math.tan(camera.fov / 2)
            height = 2 * self.spread * self.distance
        else:
            height = camera.ortho_height / unit
            self.spread = height / 2
        # A wide shot needs to see further than a close-up does.
        self.haze = np.array(HAZE) * max(1.0, height * aspect / 8)

    def local(self, points: ArrayLike) -> Floats:
        """Stage points in view space."""
        moved: Floats = np.asarray(points, float) - self.origin
        return moved / self.unit

    def to_clip(self, window: Floats) -> Floats:
        """The (4, 4) projection of a window of the picture: its centre and half size, (2, 2)."""
        rows = np.column_stack([self.axes, -self.axes @ self.eye])
        depth, one = rows[2], np.array([0.0, 0.0, 0.0, 1.0])
        near, far = self.distance / 20, self.distance + 2 * self.haze[1]
        if self.flat:
            z, w = depth / far, one
        else:
            z, w = (depth * (far + near) - 2 * far * near * one) / (far - near), depth
        across = rows[:2] / (self.spread * np.array([[self.aspect], [1.0]]))
        return np.vstack([(across - window[0][:, None] * w) / window[1][:, None], z, w])

    def skyline(self, window: Floats) -> float:
        """The share of a window's height, from its bottom, above which the haze is complete."""
        if self.flat or self.eye[1] <= 0 or math.hypot(*self.eye[::2]) > self.haze[1] / 2:
            return 1.0
        _, y, _, w = self.to_clip(window) @ (_RING * [[self.haze[1]], [1], [self.haze[1]], [1]])
        ahead = w > 1e-3
        return float(np.clip((y[ahead] / w[ahead]).max(initial=-1.0) / 2 + 0.5, 0.0, 1.0))

    def rays(self, window: Floats) -> tuple[Floats, Floats]:
        """Two (3, 3) that take a window's (x, y, 1) to the start and direction of its ray."""
        across = self.axes[:2].T * self.spread * (self.aspect, 1.0)
        fan = np.column_stack([across * window[1], across @ window[0]])
        starts, directions = np.zeros((3, 3)), np.zeros((3, 3))
        starts[:, 2], directions[:, 2] = self.eye, self.axes[2]
        return (starts + fan, directions) if self.flat else (starts, directions + fan)
