"""Additive idle motion for held postures, and panting, which plays over any other motion.

Both are procedural keyframes, as in `choreography`: periods and fades are time units, heights are
hip heights and angles are radians. Breath, blink and the weights of a `Posture` run from 0 to 1.
"""

import numpy as np

from purrform.actions.body_fit import BodyFit, body_fit_of
from purrform.actions.pose_timeline import Posture
from purrform.body.model import BodyModel
from purrform.geometry.arrays import Floats
from purrform.geometry.filters import ease
from purrform.locomotion.posture.idle import IdleMotion
from purrform.locomotion.trajectory.requests import TimedAction
from purrform.solver.channels import TAIL_POINTS, Goals
from purrform.solver.legs import FRONT, HIND

_SLEEPING_BREATH = 19.0  # time units
_OUT = np.linspace(0, 1, TAIL_POINTS)


def _drift(times: Floats, period: float) -> Floats:
    """Smooth noise within -1 to 1. Its three waves never fall back into step."""
    angle = 2 * np.pi * times / period
    return np.asarray((np.sin(angle) + np.sin(1.618 * angle + 1) + np.sin(0.414 * angle + 2)) / 3)


def enliven(
    goals: Goals, base: Goals, postures: Posture, times: Floats, idle: IdleMotion, fit: BodyFit
) -> None:
    """`base` holds the goals of a plain stand, whose blinks and ear flicks carry on."""
    supple = fit.wrap**2  # 1 for a tail as long and lively as a cat's
    low, busy, asleep = postures.low, postures.busy, postures.asleep
    alive = 1 - postures.dead
    alert, down = 1 - busy, np.minimum(np.abs(postures.wrap[:, -1]), 1.0)

    # A sleeper breathes in more quickly than out, and now and then more deeply.
    phase = 2 * np.pi * times / _SLEEPING_BREATH + 1.5 * _drift(times, 140.0)
    slow = (0.5 - 0.5 * np.cos(phase + 0.5 * np.sin(phase))) * (1 + 0.35 * _drift(times, 90.0))
    awake = alive * (1 - asleep) * idle.breath
    goals.breath = (0.018 - 0.005 * low) * awake + 0.028 * asleep * slow
    goals.masses[FRONT].y += (0.006 + 0.008 * low) * awake + 0.008 * asleep * slow
    goals.bend -= 0.035 * asleep * slow

    look = alert * (0.62 * idle.glance[:, 0] + 0.2 * _drift(times, 210.0))
    nod = alert * idle.nod
    goals.neck.yaw += 0.5 * look
    goals.neck.pitch += 0.5 * nod
    goals.head.yaw += look
    room = fit.nod * (1 - low * fit.neckless)  # a block on the ground can only turn on it
    goals.head.pitch += room * nod
    goals.head.roll -= room * 0.16 * look
    goals.eyes = alert * base.eyes
    # An animal that lies for long half closes its eyes now and then.
    dozy = 0.45 * low * ease(_drift(times, 170.0), 0.1, 0.6)
    goals.blink = 1 - (1 - goals.blink) * (1 - base.blink) * (1 - dozy)
    restless = alive * (1 - asleep * ease(_drift(times, 75.0), 0.3, 0.0))
    goals.ears.values += restless[:, None, None] * base.ears.values

    # A tail on the ground lies still but for its tip, which taps, or slips from under the chin.
    tap = ease(_drift(times, 9.0), 0.0, 0.8) * ease(_drift(times, 47.0), -0.3, 0.2)
    tip = supple * down * restless
    flick = (1 - asleep) * (0.9 * tap + 0.2 * (1 + idle.tail[:, 1]))
    goals.tail_lift += np.outer(tip * flick, _OUT**3)
    sway = (0.25 - 0.15 * asleep) * (1 + idle.tail[:, 0]) + 0.6 * asleep * tap
    goals.tail_wrap += np.outer(tip * sway, _OUT**2)
    swaying = alive * (1 - down) * (1 - 0.6 * busy)
    goals.tail_side = swaying[:, None] * base.tail_side - postures.wag


def pant(body: BodyModel, goals: Goals, times: Floats, action: TimedAction, free: Floats) -> None:
    """`free` is 0 where another action has the mouth and the head."""
    pose, length = body.species.actions.pant, action.end - action.start

    def during(rise: float, fall: float) -> Floats:
        rising = ease(times, action.start, action.start + min(rise, length / 2))
        return free * rising * ease(times, action.end, action.end - min(fall, length / 2))

    # The breath quickens first and the head sinks after it. Every so often it stops to swallow.
    swallow = ease(_drift(times - action.start, 31.0), -0.72, -0.82)
    gasp, droop = during(1.5, 2.5) * (1 - swallow), during(3.5, 4.0) * min(1.0, length / 6)
    phase = 2 * np.pi * (times - action.start) / pose.breath + 2.2 * _drift(times, 37.0)
    breath, late = (gasp * (0.5 - 0.5 * np.cos(phase - lag)) for lag in (0.0, 0.9))
    tall = ease((goals.masses[FRONT].y - goals.root.position.y) / body.heights[FRONT], 0.55, 0.9)
    upright = ease((goals.masses[HIND].y - goals.root.position.y) / body.heights[HIND], 0.55, 0.8)

    goals.breath += (0.012 + 0.022 * tall) * breath
    # The chest heaves downwards on straight legs, and upwards from the ground.
    goals.masses[FRONT].y += 0.02 * breath * (1 - 0.6 * tall * (1 - upright))
    goals.masses[FRONT].y -= tall * upright * (0.02 * gasp + 0.06 * droop)
    goals.masses[HIND].y -= 0.03 * tall * droop * upright
    goals.jaw += gasp * (pose.jaw - goals.jaw) + 0.11 * late * bool(pose.jaw)
    sag = np.maximum(0.3 + 0.6 * tall - 0.6 * goals.neck.pitch.clip(0), 0.0)
    goals.neck.pitch += body_fit_of(body).sag * droop * sag - 0.05 * late
    goals.head.pitch -= 0.03 * late - 0.08 * droop
    goals.blink += 0.22 * droop * (1 - goals.blink)
    goals.ears.outwards += 0.6 * droop[:, None]
    goals.ears.back += 0.45 * droop[:, None]
    tail = goals.tail_lift
    limp = np.minimum(tail, pose.tail)
    up = ease(-np.abs(goals.tail_wrap[:, -1]), -1.0, 0.0)
    tail += (0.85 * up * during(6.0, 6.0) * min(1.0, length / 10))[:, None] * (limp - tail)
