"""What keeps a held posture alive, and panting, which plays over whatever else the animal does."""

import numpy as np

from purrform.actions.body_fit import body_fit_of
from purrform.actions.pose_timeline import channel
from purrform.body.model import BodyModel
from purrform.geometry.arrays import Floats
from purrform.geometry.filters import ease
from purrform.locomotion.posture.idle import IdleMotion
from purrform.locomotion.trajectory.requests import TimedAction
from purrform.solver import goals as g

_SLEEPING_BREATH = 19.0  # beats
_OUT = np.linspace(0, 1, g.TAIL_POINTS)


def drift(times: Floats, period: float) -> Floats:
    """Smooth noise within -1 to 1. Its three waves never fall back into step."""
    angle = 2 * np.pi * times / period
    return np.asarray((np.sin(angle) + np.sin(1.618 * angle + 1) + np.sin(0.414 * angle + 2)) / 3)


def enliven(
    goals: Floats,
    base: Floats,
    postures: Floats,
    times: Floats,
    idle_motion: IdleMotion,
    supple: float,
) -> None:
    """`base` holds the goals of a plain stand, whose blinks and ear flicks carry on.

    `supple` is 1 for a tail as long and lively as a cat's.
    """
    low, busy, asleep = (postures[:, channel(name).start] for name in ("low", "busy", "asleep"))
    alert, down = 1 - busy, np.minimum(np.abs(postures[:, channel("wrap").stop - 1]), 1.0)

    # A sleeper breathes in more quickly than out, and now and then more deeply.
    phase = 2 * np.pi * times / _SLEEPING_BREATH + 1.5 * drift(times, 140.0)
    slow = (0.5 - 0.5 * np.cos(phase + 0.5 * np.sin(phase))) * (1 + 0.35 * drift(times, 90.0))
    awake = (1 - asleep) * idle_motion.breath
    goals[:, g.BREATH] = (0.018 - 0.005 * low) * awake + 0.028 * asleep * slow
    goals[:, g.MASSES + 4] += (0.006 + 0.008 * low) * awake + 0.008 * asleep * slow
    goals[:, g.BEND] -= 0.035 * asleep * slow

    look = alert * (0.62 * idle_motion.glance[:, 0] + 0.2 * drift(times, 210.0))
    nod = alert * (0.13 * idle_motion.glance[:, 1] - 0.02 * idle_motion.breath)
    goals[:, g.NECK] += 0.5 * look
    goals[:, g.NECK + 1] += 0.5 * nod
    goals[:, g.HEAD] += look
    goals[:, g.HEAD + 1] += nod
    goals[:, g.HEAD + 2] -= 0.16 * look
    goals[:, g.EYES] = alert * base[:, g.EYES]
    # Left lying for long, it grows heavy-lidded by turns.
    dozy = 0.45 * low * ease(drift(times, 170.0), 0.1, 0.6)
    goals[:, g.BLINK] = 1 - (1 - goals[:, g.BLINK]) * (1 - base[:, g.BLINK]) * (1 - dozy)
    restless = 1 - asleep * ease(drift(times, 75.0), 0.3, 0.0)
    ears = slice(g.EARS, g.EARS + 4)
    goals[:, ears] += restless[:, None] * base[:, ears]

    # A tail on the ground lies still but for its tip, which taps, or slips from under the chin.
    tap = ease(drift(times, 9.0), 0.0, 0.8) * ease(drift(times, 47.0), -0.3, 0.2)
    tip = supple * down * restless
    flick = (1 - asleep) * (0.9 * tap + 0.2 * (1 + idle_motion.tail[:, 1]))
    goals[:, g.TAIL_LIFT : g.TAIL_LIFT + g.TAIL_POINTS] += np.outer(tip * flick, _OUT**3)
    sway = (0.25 - 0.15 * asleep) * (1 + idle_motion.tail[:, 0]) + 0.6 * asleep * tap
    goals[:, g.TAIL_WRAP : g.TAIL_WRAP + g.TAIL_POINTS] += np.outer(tip * sway, _OUT**2)
    side = slice(g.TAIL_SIDE, g.TAIL_SIDE + g.TAIL_POINTS)
    goals[:, side] = ((1 - down) * (1 - 0.6 * busy))[:, None] * base[:, side]


def pant(body: BodyModel, goals: Floats, times: Floats, action: TimedAction, free: Floats) -> None:
    """`free` is 0 where another action has the mouth and the head."""
    pose, beats = body.species.actions.pant, action.end - action.start

    def during(rise: float, fall: float) -> Floats:
        rising = ease(times, action.start, action.start + min(rise, beats / 2))
        return free * rising * ease(times, action.end, action.end - min(fall, beats / 2))

    # The breath quickens first and the head sinks after it. Every so often it stops to swallow.
    swallow = ease(drift(times - action.start, 31.0), -0.72, -0.82)
    gasp, droop = during(1.5, 2.5) * (1 - swallow), during(3.5, 4.0) * min(1.0, beats / 6)
    phase = 2 * np.pi * (times - action.start) / pose.breath + 2.2 * drift(times, 37.0)
    breath, late = (gasp * (0.5 - 0.5 * np.cos(phase - lag)) for lag in (0.0, 0.9))
    tall = ease((goals[:, g.MASSES + 4] - goals[:, g.ROOT + 1]) / body.heights[1], 0.55, 0.9)
    upright = ease((goals[:, g.MASSES + 1] - goals[:, g.ROOT + 1]) / body.heights[0], 0.55, 0.8)

    goals[:, g.BREATH] += (0.012 + 0.022 * tall) * breath
    # Legs have no length to spare and the ground no give, so a chest heaves away from either.
    goals[:, g.MASSES + 4] += 0.02 * breath * (1 - 0.6 * tall * (1 - upright)) - tall * upright * (
        0.02 * gasp + 0.06 * droop
    )
    goals[:, g.MASSES + 1] -= 0.03 * tall * droop * upright
    goals[:, g.JAW] += gasp * (pose.jaw - goals[:, g.JAW]) + 0.11 * late
    sag = np.maximum(0.3 + 0.6 * tall - 0.6 * goals[:, g.NECK + 1].clip(0), 0.0)
    goals[:, g.NECK + 1] += body_fit_of(body).sag * droop * sag - 0.05 * late
    goals[:, g.HEAD + 1] -= 0.03 * late - 0.08 * droop
    goals[:, g.BLINK] += 0.22 * droop * (1 - goals[:, g.BLINK])
    goals[:, g.EARS : g.EARS + 4] += np.outer(droop, [0.6, 0.45, 0.6, 0.45])
    tail = goals[:, g.TAIL_LIFT : g.TAIL_LIFT + g.TAIL_POINTS]
    limp = np.minimum(tail, pose.tail)
    up = ease(-np.abs(goals[:, g.TAIL_WRAP + g.TAIL_POINTS - 1]), -1.0, 0.0)
    tail += (0.85 * up * during(6.0, 6.0) * min(1.0, beats / 10))[:, None] * (limp - tail)
