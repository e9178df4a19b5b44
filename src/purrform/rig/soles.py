"""Find the few points of a paw that can touch the ground."""

import numpy as np

from purrform.geometry.arrays import Floats

MAX_POINTS = 64
_PITCH_WEIGHT = 4.0  # a paw mostly rolls from heel to toe, so its side view matters most


def thin_hull(points: Floats) -> Floats:
    """At most MAX_POINTS corners of the convex hull, with the six axis extremes among them.

    Each step adds the corner that reaches furthest past those already chosen.
    """
    axes = np.vstack([np.eye(3), -np.eye(3)])
    pitch = np.linspace(0, 2 * np.pi, 180, endpoint=False)
    side_view = _PITCH_WEIGHT * np.stack([0 * pitch, np.cos(pitch), np.sin(pitch)], axis=1)
    directions = np.vstack([axes, side_view, _sphere(400)])
    corners = points[[(points @ direction).argmax() for direction in directions]]
    reach = corners @ directions.T
    chosen = list(range(len(axes)))
    while len(chosen) < MAX_POINTS:
        chosen.append(int((reach.diagonal() - reach[chosen].max(0)).argmax()))
    return np.unique(corners[chosen], axis=0)


def _sphere(count: int) -> Floats:
    """Evenly spread unit vectors, on a golden-angle spiral."""
    y = np.linspace(-1, 1, count)
    angle, radius = np.pi * (3 - np.sqrt(5)) * np.arange(count), np.sqrt(1 - y * y)
    return np.stack([radius * np.cos(angle), y, radius * np.sin(angle)], axis=1)
