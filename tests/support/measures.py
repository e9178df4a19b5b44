"""Figures of merit for a plan, measured on the posed skeleton and its soles."""

from functools import cached_property
from itertools import combinations, pairwise

import numpy as np

from purrform.body.model import measure
from purrform.geometry import quaternions

FPS = 240


class Measured:
    """Lengths are shares of the hip height unless they say otherwise."""

    def __init__(self, plan, start=0.0, end=None, planted=range(4)):
        self.planted = planted  # the legs that should keep to the plan's stances
        self.plan, self.anatomy, self.size = plan, plan.rig.anatomy, plan.rig.hip_height
        self.times = np.arange(start, plan.duration if end is None else end, 1 / FPS)
        self.motion = plan.pose(self.times)
        self.points, self.turns = self.motion.world()

    def carried(self, joint, rest_points):
        """Rest points that move rigidly with a joint: (frames, points, 3), in metres."""
        arms = np.atleast_2d(rest_points) - self.plan.rig.skeleton.rest[joint]
        turned = quaternions.to_matrix(self.turns[:, joint]) @ arms.T
        return self.points[:, joint, None] + turned.transpose(0, 2, 1)

    def angles(self, joint):
        """Heading and nose-up pitch of a joint's turn from rest."""
        nose = quaternions.rotate(self.turns[:, joint], np.array([0.0, 0.0, 1.0]))
        return np.unwrap(np.arctan2(nose[:, 0], nose[:, 2])), np.arcsin(nose[:, 1])

    def direction(self, start, end):
        bone = self.points[:, end] - self.points[:, start]
        return bone / np.linalg.norm(bone, axis=1, keepdims=True)

    @cached_property
    def hips(self):
        return self.points[:, self.anatomy.spine[0]]

    @cached_property
    def chest(self):
        return self.points[:, self.anatomy.spine[-1]]

    @cached_property
    def soles(self):
        hooves = measure(self.plan.rig).solver_rig.hooves
        return [self.carried(j, leg.sole) for j, leg in zip(hooves, self.anatomy.legs, strict=True)]

    @cached_property
    def heights(self):
        """Of each sole point over the ground."""
        return [(s[..., 1] - self.plan.stage.height(s[..., ::2])) / self.size for s in self.soles]

    @cached_property
    def down(self):
        """(frames, legs): whether a paw touches the ground."""
        return np.column_stack([height.min(axis=1) < 0.015 for height in self.heights])

    def worst(self, values):
        """The largest of some values for each frame, and when it is."""
        return float(values.max()), round(float(self.times[values.argmax()]), 3)

    def sink(self):
        return self.worst(-np.min([height.min(axis=1) for height in self.heights], axis=0))

    def _stance_middles(self, margin):
        for leg in self.planted:
            for down, up in self.plan.stances[leg]:
                edge = min(margin * (up - down), 0.1)
                start, stop = np.searchsorted(self.times, [down + edge, up - edge])
                if stop - start > 1:
                    yield leg, slice(start, stop)

    def slide(self):
        """The furthest that a paw's stillest touching point travels in one stance."""
        slid = np.zeros(len(self.times))
        for leg, frames in self._stance_middles(0.2):
            moves = np.linalg.norm(np.diff(self.soles[leg][frames], axis=0), axis=2)
            height = self.heights[leg][frames][1:]
            touching = height < height.min(axis=1, keepdims=True) + 0.015
            stillest = np.where(touching, moves, np.inf).min(axis=1).sum() / self.size
            slid[frames.start] = max(slid[frames.start], stillest)
        return self.worst(slid)

    def hover(self):
        gap = np.zeros(len(self.times))
        for leg, frames in self._stance_middles(0.2):
            gap[frames] = np.maximum(gap[frames], self.heights[leg][frames].min(axis=1))
        return self.worst(gap)

    def spin(self):
        """The fastest that any joint turns, in degrees a second."""
        local = self.motion.rotations.astype(float)
        local /= np.linalg.norm(local, axis=2, keepdims=True)
        rates = np.degrees(2 * np.arccos(abs((local[1:] * local[:-1]).sum(2)).clip(0, 1))) * FPS
        joint = self.plan.rig.skeleton.names[rates.max(axis=0).argmax()]
        return (*self.worst(rates.max(axis=1)), joint)

    def jolt(self):
        """The trunk's highest acceleration, in g."""
        ends = np.diff([self.hips, self.chest], 2, axis=1)
        return self.worst(np.linalg.norm(ends, axis=2).max(axis=0) * FPS**2 / 9.81)

    def leg_gaps(self):
        """For each pair of legs, the least distance between their axes below knee and elbow."""
        share = np.linspace(0, 1, 6)[:, None]
        axes = []
        for leg in self.anatomy.legs:
            tip = self.carried(leg.toes, leg.sole.mean(axis=0))
            joints = [self.points[:, j, None] for j in (leg.lower, leg.foot)] + [tip]
            axes.append(np.hstack([a + share * (b - a) for a, b in pairwise(joints)])[::2])
        return {
            (a, b): np.linalg.norm(axes[a][:, :, None] - axes[b][:, None], axis=3).min(axis=(1, 2))
            / self.size
            for a, b in combinations(range(4), 2)
        }

    def faults(self):
        """Whatever a viewer would see as sliding, floating, sinking or a pop."""
        limits = {"slide": 0.015, "hover": 0.012, "sink": 0.01, "spin": 4000, "jolt": 12}
        found = {name: getattr(self, name)() for name in limits}
        return {name: value for name, value in found.items() if not value[0] <= limits[name]}


def phases(plan, time):
    """The stride's length in seconds, and when LF, RH and RF land as shares of it after LH."""
    downs = [stances[:, 0] for stances in plan.stances]
    start, end = downs[0][np.searchsorted(downs[0], time) :][:2]
    shares = [(d[np.searchsorted(d, start)] - start) / (end - start) for d in downs[1:]]
    return end - start, *shares


def names(plan):
    return [span.name for span in plan.gaits]
