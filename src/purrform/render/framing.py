"""What a camera must fit in, and what it must see over."""

import math

import numpy as np

from purrform.geometry import quaternions
from purrform.geometry.arrays import Floats
from purrform.rig.model import Rig
from purrform.rig.skeleton import Motion
from purrform.stage.ground import Block, Stage

SLACK = 0.2  # hip heights above the ground that an edge may hide
GIRTH = 0.4  # hip heights of body below the pelvis and the head
EYE_ROOM = 0.8  # hip heights kept between the camera and a block
# The slope of the highest view worth climbing to, for each landmark.
STEEPEST = np.array([0.7, 0.7, 0.7, 0.7, 0.7, 6.0, 6.0])


class Outline:
    """A few hundred points that stand for the skin: the outermost of those on each joint."""

    def __init__(self, rig: Rig) -> None:
        points = np.concatenate([part.positions for part in rig.parts])
        owners = np.concatenate([part.owners for part in rig.parts])
        ways = np.vstack([np.eye(3), [(1, 1, 1), (1, 1, -1), (1, -1, 1), (-1, 1, 1)]])
        chosen = []
        for joint in np.unique(owners):
            own = np.flatnonzero(owners == joint)
            reach = points[own] @ ways.T
            chosen.append(own[np.union1d(reach.argmin(axis=0), reach.argmax(axis=0))])
        kept = np.concatenate(chosen)
        self._joints = owners[kept]
        self._arms = points[kept] - rig.skeleton.rest[self._joints]
        self.length = float(np.linalg.norm(np.ptp(points, axis=0)))  # metres, corner to corner

    def points(self, motion: Motion) -> Floats:
        """The points in stage space, (frames, points, 3)."""
        positions, turns = motion.world()
        matrices = quaternions.to_matrix(turns)[:, self._joints]
        posed: Floats = np.einsum("fpij,pj->fpi", matrices, self._arms)
        return posed + positions[:, self._joints]


def landmarks(rig: Rig, stage: Stage, motion: Motion) -> Floats:
    """The points that should stay in sight, (frames, 7, 3): four paws, tail tip, pelvis, head."""
    anatomy = rig.anatomy
    tip = (anatomy.spine[:1] + anatomy.tail)[-1]
    joints = [*(leg.toes for leg in anatomy.legs), tip, anatomy.spine[0], anatomy.head]
    marks = motion.world()[0][:, joints]
    marks[:, -2:, 1] -= GIRTH * rig.hip_height
    least = stage.height(marks[..., ::2]) + SLACK * rig.hip_height
    marks[..., 1] = np.maximum(marks[..., 1], least)
    return marks


def spread_to_fit(points: Floats, eyes: Floats, targets: Floats, aspect: float) -> Floats:
    """Tangent of half the vertical angle of view that just holds points (frames, points, 3)."""
    ahead = targets - eyes
    ahead /= np.linalg.norm(ahead, axis=1, keepdims=True)
    right = np.cross(ahead, (0.0, 1.0, 0.0))
    right /= np.linalg.norm(right, axis=1, keepdims=True)
    axes = np.stack([right / aspect, np.cross(right, ahead), ahead], axis=1)
    seen = np.einsum("fij,fpj->ifp", axes, points - eyes[:, None])
    spreads: Floats = (np.maximum(abs(seen[0]), abs(seen[1])) / np.maximum(seen[2], 1e-9)).max(1)
    return spreads


def clear_height(stage: Stage, marks: Floats, eyes: Floats, unit: float) -> Floats:
    """The least height from which an eye is outside every block and sees over them to the marks.

    `marks` is (..., 7, 3) and `eyes` is (..., 2), as x and z; `unit` is the hip height.
    """
    starts, ends = marks[..., ::2], eyes[..., None, :]
    reach = np.linalg.norm(ends - starts, axis=-1)
    heights: Floats = np.zeros(reach.shape[:-1])
    for block in stage.blocks:
        start, end = _in_block(block, starts), _in_block(block, ends)
        half = np.array([block.width, block.length]) / 2
        room = EYE_ROOM * unit
        if (np.linalg.norm(start, axis=-1) > reach + math.hypot(*half) + 2 * room).all():
            continue
        run = np.where(abs(end - start) < 1e-12, 1e-12, end - start)
        sides = np.stack([(-half - start) / run, (half - start) / run])
        enter, leave = sides.min(axis=0).max(axis=-1), sides.max(axis=0).min(axis=-1)
        # A top is flat, so a line that clears it at both edges clears all of it.
        shares = np.clip([enter, leave], 1e-6, 1.0)
        tops = _top(block, start[..., 1] + shares * run[..., 1])
        rise = np.minimum(((tops - marks[..., 1]) / shares).max(axis=0), STEEPEST * reach)
        crossed = (enter <= leave) & (enter < 1) & (leave > 0)
        sight = np.where(crossed, marks[..., 1] + rise, 0.0)
        over = np.where((abs(end) < half + room).all(axis=-1), _top(block, end[..., 1]) + room, 0)
        heights = np.maximum(heights, np.maximum(sight, over).max(axis=-1))
    return heights


def _in_block(block: Block, plan: Floats) -> Floats:
    """Plan points as distances across and along a block, from its middle."""
    sin, cos = math.sin(block.heading), math.cos(block.heading)
    dx, dz = plan[..., 0] - block.x, plan[..., 1] - block.z
    return np.stack([dx * cos - dz * sin, dx * sin + dz * cos], axis=-1)


def _top(block: Block, along: Floats) -> Floats:
    return np.asarray(np.interp(along, (-block.length / 2, block.length / 2), block.heights))
