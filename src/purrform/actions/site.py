"""The ground on which an action is done, as seen from where the animal stands."""

from dataclasses import dataclass

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.curves import ahead, lengths, turned
from purrform.locomotion.footsteps.footholds import is_sound, surface
from purrform.locomotion.trajectory.avoidance import STEP_UP, WAYS
from purrform.stage.terrain import Terrain

_STEEPEST_SITE, _STEEPEST_BED = 0.6, 0.5  # slopes
# The rest are hip heights.
_BEDDING = 1.5 * STEP_UP  # ground any further from a site's plane is a wall or a drop
_RING = 0.2 * WAYS  # probes for the slope about a spot
_RING_SLOPE = np.linalg.pinv(_RING).T
_NUDGES = np.mgrid[-0.2:0.21:0.1, -1.2:1.21:0.05].reshape(2, -1).T  # places to try, nearest first
_NUDGES = _NUDGES[np.argsort(lengths(_NUDGES * [2, 1]), kind="stable")]


@dataclass(frozen=True, eq=False)
class Site:
    """Spots are (left, forward) of `origin`. The plane runs through the four standing paws."""

    terrain: Terrain
    origin: Floats  # x and z, under the hips
    heading: float
    level: float  # of the plane, at the origin
    slope: Floats  # its rise to the left and forward
    is_cramped: bool = False  # there is no space to curl up, as on stairs

    def on_stage(self, spots: Floats) -> Floats:
        return self.origin + turned(spots, np.array(self.heading))

    def plane(self, spots: Floats) -> Floats:
        return self.level + spots @ self.slope

    def height(self, spots: Floats) -> Floats:
        """The ground, or the plane where there is a wall or a drop instead."""
        return self.bedded(self.on_stage(spots), self.plane(spots))

    def bedded(self, points: Floats, plane: Floats) -> Floats:
        """The same, for points on the stage and the plane's height at each."""
        terrain = self.terrain.height(points, plane)
        return np.where(np.abs(terrain - plane) < _BEDDING, terrain, plane)

    def patch(self, spots: Floats) -> tuple[Floats, Floats]:
        """The height and slope of the ground about some spots, with its creases rounded off."""
        rings = self.height(spots[:, None] + _RING)
        return np.maximum(rings.mean(axis=1), self.height(spots)), rings @ _RING_SLOPE

    def foothold(
        self, spot: Floats, otherwise: Floats, yaw: float
    ) -> tuple[Floats, Floats, Floats]:
        """The nearest spot that takes a whole paw, with its height and the paw's `Ypr`."""
        yaws = np.array([yaw])
        for tries in (spot[None], spot + _NUDGES):
            points = self.on_stage(tries)
            plane = self.plane(tries)
            sound = is_sound(self.terrain, points, yaws, plane)
            sound &= np.abs(self.terrain.height(points, plane) - plane) < STEP_UP
            if sound.any():
                break
        spot = tries[sound.argmax()] if sound.any() else otherwise
        height, pitch, roll, _ = surface(
            self.terrain, self.on_stage(spot[None]), yaws, self.plane(spot[None])
        )
        return spot, height, np.concatenate([yaws, pitch, roll])

    def bed(self, spot: Floats, sole: Floats, length: float) -> float:
        """How much more steeply than a paw's own plane the ground rises, `length` behind it."""
        backs = np.linspace(0.0, length, 6)
        heights = self.height(spot - np.outer(backs, ahead(sole[0] - self.heading)))
        steepest = ((heights[1:] - heights[0]) / backs[1:]).max()
        return float(np.clip(steepest - np.tan(sole[1]), 0, _STEEPEST_BED))


def site_under(terrain: Terrain, hips: Floats, heading: float, prints: Floats) -> Site:
    """`hips` is (x, z), and `prints` (4, 3) is on the stage."""
    spots = turned(prints[:, ::2] - hips, np.array(-heading))
    plane = np.linalg.lstsq(np.column_stack([np.ones(4), spots]), prints[:, 1], rcond=None)[0]
    slope = plane[1:].clip(-_STEEPEST_SITE, _STEEPEST_SITE)
    return Site(terrain, hips, heading, float(plane[0]), slope)
