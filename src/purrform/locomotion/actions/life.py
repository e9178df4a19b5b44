"""What keeps a held posture alive. Nothing here moves the body towards the ground."""

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.filters import ease
from purrform.locomotion.actions.score import channel
from purrform.locomotion.carrying.whims import Whims
from purrform.locomotion.solver import goals as g

_SLEEPING_BREATH = 19.0  # beats
_OUT = np.linspace(0, 1, g.TAIL_POINTS)


def drift(times: Floats, period: float) -> Floats:
    """Smooth noise within -1 to 1. Its three waves never fall back into step."""
    angle = 2 * np.pi * times / period
    return np.asarray((np.sin(angle) + np.sin(1.618 * angle + 1) + np.sin(0.414 * angle + 2)) / 3)


def enliven(
    goals: Floats, base: Floats, postures: Floats, times: Floats, whims: Whims, supple: float
) -> None:
    """`base` holds the goals of a plain stand, whose blinks and ear flicks carry on.

    `supple` is 1 for a tail as long and lively as a cat's.
    """
    low, busy, asleep = (postures[:, channel(name).start] for name in ("low", "busy", "asleep"))
    alert, down = 1 - busy, np.minimum(np.abs(postures[:, channel("wrap").stop - 1]), 1.0)

    # A sleeper breathes in more quickly than out, and now and then more deeply.
    phase = 2 * np.pi * times / _SLEEPING_BREATH + 1.5 * drift(times, 140.0)
    slow = (0.5 - 0.5 * np.cos(phase + 0.5 * np.sin(phase))) * (1 + 0.35 * drift(times, 90.0))
    awake = (1 - asleep) * whims.breath
    goals[:, g.BREATH] = (0.018 - 0.005 * low) * awake + 0.028 * asleep * slow
    goals[:, g.MASSES + 4] += (0.006 + 0.008 * low) * awake + 0.008 * asleep * slow
    goals[:, g.BEND] -= 0.035 * asleep * slow

    look = alert * (0.62 * whims.glance[:, 0] + 0.2 * drift(times, 210.0))
    nod = alert * (0.13 * whims.glance[:, 1] - 0.02 * whims.breath)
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
    flick = (1 - asleep) * (0.9 * tap + 0.2 * (1 + whims.tail[:, 1]))
    goals[:, g.TAIL_LIFT : g.TAIL_LIFT + g.TAIL_POINTS] += np.outer(tip * flick, _OUT**3)
    sway = (0.25 - 0.15 * asleep) * (1 + whims.tail[:, 0]) + 0.6 * asleep * tap
    goals[:, g.TAIL_WRAP : g.TAIL_WRAP + g.TAIL_POINTS] += np.outer(tip * sway, _OUT**2)
    side = slice(g.TAIL_SIDE, g.TAIL_SIDE + g.TAIL_POINTS)
    goals[:, side] = ((1 - down) * (1 - 0.6 * busy))[:, None] * base[:, side]
