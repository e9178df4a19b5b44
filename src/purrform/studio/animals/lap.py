"""Laps of the room, on which an animal shows its gaits while its take has no path to show them."""

import math

import numpy as np

from purrform.body.model import measure
from purrform.playback.plan import Plan, plan
from purrform.studio.grounds.waiting_place import waiting_place
from purrform.take.document import Take
from purrform.wand.recording import Recording

_RADIUS = 6.0  # hip heights: wide enough to run round, and short of the playroom's ramp
_LAPS = 2
_SHARES = (0.0, 0.09, 0.42, 1.0)  # of the way, at which each speed starts and ends
_SPEEDS = (0.42, 1.0, 1.8)  # hip heights per time unit: for most, a walk, a trot and a run
_SAMPLES = 240


def plan_laps(take: Take) -> Plan:
    """They start and end where an animal with no path stands, and turn away from the post."""
    body, post = measure(take.rig), take.stage.post
    shares, side = np.linspace(0, 1, _SAMPLES), -1 if post and post.x > 0 else 1
    durations = np.diff(_SHARES) * _LAPS * math.tau * _RADIUS / _SPEEDS * body.time_scale
    times = np.interp(shares, _SHARES, np.r_[0, durations.cumsum()])
    angles = _LAPS * math.tau * shares
    circle = np.column_stack([side * (1 - np.cos(angles)), 0 * angles, np.sin(angles)])
    path = Recording(
        times, waiting_place(take.stage, take.rig.hip_height) + _RADIUS * body.size * circle
    )
    return plan(Take(take.rig, take.stage).with_path(path))
