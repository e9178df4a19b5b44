"""The post and the bird as a camera regards them: to be kept in frame, and out of the way."""

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.curves import lengths
from purrform.geometry.filters import ease
from purrform.stage import post as sizes
from purrform.stage.ground import Stage
from purrform.take.plan import Plan

NEAR = (1.5, 1.0)  # lengths of the animal at which the bird starts to matter, and does in full
FURTHEST = 1.3  # lengths of the animal; a larger post is cropped rather than dwarfing it
CLEAR = 0.7  # hip heights between the post and a line of sight
_WAYS = np.vstack([np.eye(3), -np.eye(3)])


def company(plan: Plan, times: Floats, middles: Floats, length: float, stays: Floats) -> Floats:
    """Points to show with the animal, (times, 18, 3): round the bird, its perch, then the post.

    They draw in to `middles`, the animal's, as it leaves the bird. The post does so too unless
    the animal `stays`, from 0 to 1. `length` is the animal's.
    """
    stage, post = plan.stage, plan.stage.post
    if post is None:
        return np.repeat(middles[:, None], 18, axis=1)
    perch, foot = post.perch(stage), post.foot(stage)
    near = ease(lengths(perch - middles) / length, *NEAR)
    plumage = 2.6 * sizes.BIRD_RADIUS * post.height * _WAYS
    base = foot + sizes.BASE_RADIUS * post.height * _WAYS[[0, 2, 3, 5]]
    top = np.array([0.0, sizes.TRUNK_HEIGHT * post.height, 0.0])
    points = np.empty((len(times), 18, 3))
    points[:, 6:] = np.vstack([perch + plumage, base, foot + top, post.tip(stage)])
    points[:, :6] = perch
    points[near > 0, :6] = plan.bird(times[near > 0])[0][:, None] + plumage
    arms = points - middles[:, None]
    shares = np.repeat(np.column_stack([near, near, near * stays]), 6, axis=1)
    shares[:, 12:] *= np.minimum(FURTHEST * length / np.maximum(lengths(arms[:, 12:]), 1e-9), 1.0)
    return middles[:, None] + shares[..., None] * arms


def post_in_the_way(stage: Stage, marks: Floats, eyes: Floats, unit: float) -> Floats:
    """From 0 to 1, how nearly the post comes between an eye (..., 3) and marks (..., n, 3)."""
    post = stage.post
    if post is None:
        return np.zeros(np.broadcast_shapes(marks.shape[:-2], eyes.shape[:-1]))
    runs, arms = eyes[..., None, ::2] - marks[..., ::2], (post.x, post.z) - marks[..., ::2]
    shares = (arms * runs).sum(axis=-1) / np.maximum((runs * runs).sum(axis=-1), 1e-12)
    gaps = lengths(arms - np.clip(shares, 0, 1)[..., None] * runs)
    radius = sizes.TRUNK_RADIUS * post.height
    hidden = ease(gaps, radius + CLEAR * unit, radius) * ease(shares, 0.0, 0.05)
    return np.asarray(hidden.max(axis=-1))
