"""Takes over a ground, and where their animal goes."""

import numpy as np

import purrform
from purrform.geometry import quaternions


def line(corners, speed=0.6):
    """A curve at a steady speed through rows of x and z, or of x, y and z."""
    points = np.array(corners, float)
    points = points if points.shape[1] == 3 else np.insert(points, 1, 0.0, axis=1)
    along = np.append(0, np.hypot(*np.diff(points[:, ::2], axis=0).T).cumsum())
    return purrform.Recording(along / speed, points)


def journey(stage, corners, speed=0.6, **options):
    return purrform.plan(purrform.Take(stage=stage).with_path(line(corners, speed), **options))


def track(plan):
    """The ground under the trunk at some times from the start to the end."""
    return plan.track(np.linspace(0, plan.duration, 400))[0]


def skin(plan, fps=20):
    """Some of the skin's points in each frame, (frames, points, 3), in metres."""
    places, turns = plan.pose(np.arange(0, plan.duration, 1 / fps)).world()
    matrices, found = quaternions.to_matrix(turns), []
    for part in plan.rig.parts:
        few = slice(None, None, 1 + len(part.positions) // 500)
        joints = part.joints[few]
        arms = part.positions[few, None] - plan.rig.skeleton.rest[joints]
        moved = places[:, joints] + np.einsum("fvjab,vjb->fvja", matrices[:, joints], arms)
        found.append((moved * part.weights[few, :, None]).sum(axis=2))
    return np.concatenate(found, axis=1)


def depth(points, least, most):
    """How far the deepest of some points is inside a box; negative if all are outside."""
    return float(np.minimum(points - least, most - points).min(axis=-1).max())
