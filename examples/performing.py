"""Stand-ins for a person with a wand, shared by the five tasks."""

import sys

import numpy as np
from scipy.interpolate import PchipInterpolator

import purrform

RATE = 60  # samples a second
Point = tuple[float, float, float]


def gesture(keys: dict[float, Point]) -> purrform.Recording:
    """A wand that moves smoothly through points (left, up, forward), keyed by seconds."""
    times = np.arange(0, max(keys) + 0.5 / RATE, 1 / RATE)
    points = PchipInterpolator(list(keys), np.array(list(keys.values())))(times)
    return purrform.curve_from_points(times, points)


def stroll(speeds: dict[float, float], headings: dict[float, float]) -> purrform.Recording:
    """A walk from the origin, by metres a second and by degrees left of +Z, keyed by seconds."""
    times = np.arange(0, max(speeds), 1 / RATE)
    speed = np.interp(times, list(speeds), list(speeds.values()))
    heading = np.radians(PchipInterpolator(list(headings), list(headings.values()))(times))
    steps = np.column_stack([np.sin(heading), 0 * times, np.cos(heading)]) * speed[:, None] / RATE
    return purrform.curve_from_points(times, steps.cumsum(axis=0))


def film(take: purrform.Take, name: str) -> purrform.Plan:
    """Write the take to the file named on the command line, or else to `name`."""
    output = sys.argv[1] if len(sys.argv) > 1 else name
    plan = purrform.plan(take)

    def progress(done: int, total: int) -> None:
        print(f"\r{output}: {100 * done // total} %", end="", flush=True)

    notes = purrform.write(plan, output, progress=progress)
    print("", *plan.notes, *notes, sep="\n")
    return plan
