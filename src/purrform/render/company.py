"""The post and the bird as a camera regards them: to be kept in frame, and out of the way."""

from typing import NamedTuple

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


class Company(NamedTuple):
    """Points to show with the animal. Those that do not matter just now lie at its middle."""

    bird: Floats  # (times, 6, 3), round the bird
    perch: Floats  # (times, 1, 3)
    post: Floats  # (times, 3, 3): its foot, its top and its arm's tip


def company(plan: Plan, times: Floats, middles: Floats, length: float, stays: Floats) -> Company:
    """The bird matters near the animal, and the post too if the animal `stays`, from 0 to 1.

    `middles` and `length` are the animal's.
    """
    stage, post, middles = plan.stage, plan.stage.post, middles[:, None]
    if post is None:
        return Company(*(np.repeat(middles, count, axis=1) for count in (6, 1, 3)))
    perch, foot = post.perch(stage) - middles, post.foot(stage)
    near = ease(lengths(perch) / length, *NEAR)[..., None]
    seen, bird = near[:, 0, 0] > 0, perch.copy()
    bird[seen] = plan.bird(times[seen])[0][:, None] - middles[seen]
    bird = bird + 2.6 * sizes.BIRD_RADIUS * post.height * _WAYS
    # From a camera's height, the near edge of the base shows a little below the foot.
    rim, top = foot + post.height * np.outer([-0.07, sizes.TRUNK_HEIGHT], _WAYS[1])
    frame = np.array([rim, top, post.tip(stage)]) - middles
    frame *= np.minimum(FURTHEST * length / np.maximum(lengths(frame), 1e-9), 1.0)[..., None]
    return Company(*(middles + near * arms for arms in (bird, perch, stays[:, None, None] * frame)))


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
