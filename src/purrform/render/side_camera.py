"""Side views that can be compared with one another."""

import math

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.playback.plan import Plan
from purrform.render.camera import Camera, Outline, clear_height, landmarks, spread_to_fit
from purrform.render.follow_camera import post_in_the_way, prop_points
from purrform.render.sight import climb_to_see

DISTANCE = 3.0  # in lengths of the animal's outline
SLOPE = math.tan(math.radians(8))  # enough to part the near paws from the far ones
FILL = 0.9
HEADROOM = 0.12  # hip heights, for a caption
DEEPEST = 1.5  # hip heights of air kept under a jumping animal, to show the ground


def side_views(plan: Plan, times: Floats, aspect: float) -> list[Camera]:
    """A camera for each time. The animal faces right unless the stage hides that flank.

    All share one scale and one ground line, but for those that must widen to hold a leap.
    """
    outline, unit = Outline(plan.rig), plan.rig.hip_height
    motion = plan.pose(times)
    points, marks = outline.points(motion), landmarks(plan.rig, plan.stage, motion.world()[0])
    track, headings = plan.track(times)
    others = prop_points(plan, times, points.mean(axis=1), outline.length, np.zeros(len(times)))
    points = np.concatenate([points, others.bird], axis=1)
    ahead = np.stack([np.sin(headings), np.zeros(len(times)), np.cos(headings)], axis=1)
    along = np.einsum("fpi,fi->fp", points - track[:, None], ahead)
    targets = track + ahead * (along.min(axis=1) + along.max(axis=1))[:, None] / 2

    lowest, highest = points[..., 1].min(axis=1), points[..., 1].max(axis=1)
    floors = np.clip(track[:, 1], lowest - DEEPEST * unit, lowest)
    heights = highest - floors
    usual = heights <= 1.2 * np.median(heights)
    targets[:, 1] = floors + np.maximum(heights, heights[usual].max()) / 2 + HEADROOM * unit / 2

    distance = DISTANCE * outline.length
    flank = distance * np.cross(ahead, (0.0, 1.0, 0.0))
    options = targets + np.stack([flank, -flank]) + (0.0, distance * SLOPE, 0.0)
    clear = clear_height(plan.stage, marks, options[..., ::2], unit)
    options[..., 1] = np.maximum(options[..., 1], clear)
    walled = np.zeros((2, len(times)), bool)
    if plan.stage.ground:
        climbs = climb_to_see(plan.stage.terrain, marks[:, -2:], options)
        walled = np.isinf(climbs)
        options[..., 1] += np.where(walled, 0.0, climbs)
    hidden = options[0, :, 1] > options[1, :, 1] + 0.2 * distance
    behind_post = post_in_the_way(plan.stage, marks, options, unit)
    hidden |= (behind_post[0] > behind_post[1]) & (options[1, :, 1] <= options[0, :, 1])
    hidden = np.where(walled[0] == walled[1], hidden, walled[0])
    eyes = np.where(hidden[:, None], options[1], options[0])

    beneath = np.column_stack([targets[:, 0], floors - 0.1 * unit, targets[:, 2]])
    held = np.concatenate([points, beneath[:, None]], axis=1)
    spreads = spread_to_fit(held, eyes, targets, aspect) / FILL
    ranges = np.linalg.norm(eyes - targets, axis=1)
    spreads = np.maximum(spreads, (spreads * ranges)[usual].max() / ranges)
    return [
        Camera(eye, target, fov=2 * math.atan(spread), see_through=float(wall))
        for eye, target, spread, wall in zip(
            eyes, targets, spreads, walled[0] & walled[1], strict=True
        )
    ]
