"""Curves for tests, in metres and seconds, carried at 1.1 m."""

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.spatial.transform import Rotation

import purrform

RATE = 60
CARRIED = 1.1


def steered(times, speeds, turn_rates=0.0, heights=CARRIED):
    """A curve from the origin, facing +Z, with a speed and a turning rate at each time."""
    step = np.gradient(times)
    heading = np.cumsum(turn_rates * step)
    x, z = (np.cumsum(speeds * way(heading) * step) for way in (np.sin, np.cos))
    return purrform.curve_from_points(times, np.column_stack([x, heights + 0 * times, z]))


def clock(seconds):
    return np.arange(round(seconds * RATE) + 1) / RATE


def steady(speed, seconds=7.0, turn_rate=0.0, heights=lambda times: CARRIED):
    times = clock(seconds)
    ramp = max(0.5, speed / 2.5)
    speeds = np.interp(times, [0, ramp, seconds - ramp, seconds], [0, speed, speed, 0])
    return steered(times, speeds, turn_rate, heights(times))


def corners(points, speed):
    """Straight lines between (x, z) points, at one speed throughout."""
    points = np.array(points, float)
    knots = np.r_[0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum()] / speed
    times = clock(knots[-1])
    x, z = (np.interp(times, knots, column) for column in points.T)
    return purrform.curve_from_points(times, np.column_stack([x, CARRIED + 0 * x, z]))


def letter_w(times, middle, width=1.6, dips=(0.2, 0.2), peak=0.3):
    """Height above the carried one of a W with rounded corners."""
    keys = np.array([0, -dips[0], peak, -dips[1], 0])
    at = np.clip((times - middle) / width * 4 + 2, 0, 4)
    low = np.minimum(at.astype(int), 3)
    return keys[low] + (keys[low + 1] - keys[low]) * np.sin(np.pi / 2 * (at - low)) ** 2


def wander(seed, seconds=20.0, top=5.0, jumps=0, jitter=0.0):
    """A random walk of changing speed, with pauses, bends and some sharp corners."""
    dice, times = np.random.default_rng(seed), clock(seconds)

    def keyed(gaps, values):
        knots = np.r_[0, dice.uniform(*gaps, int(seconds / gaps[0]) + 1).cumsum()]
        return np.interp(times, knots, values(len(knots)))

    speeds = keyed((0.6, 3.0), lambda n: top * dice.uniform(-0.25, 1, n).clip(0) ** 2)
    turn_rates = keyed((0.4, 2.0), lambda n: dice.normal(0, 1.2, n))
    for corner in dice.integers(0, len(times), dice.integers(0, 4)):
        turn_rates[corner] += dice.uniform(-np.pi, np.pi) * RATE
    heights = CARRIED + 0.02 * np.sin(11 * times)
    for middle in (np.arange(jumps) + dice.uniform(0.3, 0.7, jumps)) * seconds / max(jumps, 1):
        heights += letter_w(times, middle, dice.uniform(0.9, 1.8), peak=dice.uniform(0.1, 0.7))
    curve = steered(times, speeds, turn_rates, heights)
    return purrform.curve_from_points(
        times, curve.positions + dice.normal(0, jitter, (len(times), 3))
    )


def planned(curve, stage=None, rig=None, **options):
    take = purrform.Take(rig or purrform.load_rig(), stage or purrform.Stage())
    return purrform.plan(take.with_path(curve, **options))


def wand(keys, turns=None):
    """A wand moving smoothly through `keys` of time: (left, up, forward), in metres.

    `turns` does the same for its orientation, as rotation vectors.
    """
    times = clock(max(keys))

    def through(values):
        return PchipInterpolator(list(values), np.array(list(values.values()), float))(times)

    orientations = None if turns is None else Rotation.from_rotvec(through(turns)).as_quat()
    return purrform.Recording(times, through(keys) + np.array([0, CARRIED, 0]), orientations)


def waving(seed, seconds=6.0, size=0.4):
    """A hand that wanders and turns at random, about `size` metres and `3 * size` radians."""
    dice = np.random.default_rng(seed)
    knots = np.r_[0, dice.uniform(0.35, 1.0, int(seconds / 0.35) + 1).cumsum()]
    knots = [*knots[knots < seconds - 0.3], seconds]
    return wand(*({t: dice.normal(0, s, 3) for t in knots} for s in (size, min(3 * size, 1.5))))


def standing(seconds=6.0):
    return purrform.curve_from_points([0, seconds], [[0, 0], [0, 0]])
