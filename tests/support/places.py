"""Where and when the things in a take are played."""

import numpy as np

import purrform
from purrform import curve_from_points

NOD = curve_from_points([0, 0.4, 0.8], [[0, 0, 0], [0.2, 0.1, 0], [0, 0, 0]])


def along_z(times, zs, x=0.0):
    return curve_from_points(times, [(x, 0, z) for z in zs])


def spans(plan, name):
    return [span for span in plan.gaits if span.name == name]


def where(plan, seconds):
    """The x and z under the trunk."""
    return plan.track(seconds)[0][0, ::2]


def middle(plan, span):
    return where(plan, (span.start + span.end) / 2)


def stands(plan, longer_than=0.0):
    """Those on the way, leaving out the take's first and last."""
    inner = plan.gaits[1:-1]
    return [s for s in inner if s.name == "stand" and s.end - s.start > longer_than]


def passing(take, x, z):
    return take.time_of(take.place_near(x, z))


def noted(plan, *words):
    return [note for note in plan.notes if all(word in note for word in words)]


def speeds(plan, times):
    times = np.asarray(times, float)
    return np.linalg.norm(plan.track(times + 0.005)[0] - plan.track(times)[0], axis=1) / 0.005


def walk(seconds=10.0, speed=0.6, **options):
    return purrform.Take().with_path(along_z([0, seconds], [0, speed * seconds]), **options)
