"""Pant: mouth open, head low, flanks heaving. It plays over whatever else the body does."""

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.filters import ease
from purrform.locomotion.cues import Bout
from purrform.locomotion.actions.habits import habits_of
from purrform.locomotion.actions.life import drift
from purrform.locomotion.sizing.build import Build
from purrform.locomotion.solver import goals as g


def pant(build: Build, goals: Floats, times: Floats, bout: Bout, free: Floats) -> None:
    """`free` is 0 where another action has the mouth and the head."""
    pose, beats = build.species.actions.pant, bout.end - bout.start

    def during(rise: float, fall: float) -> Floats:
        rising = ease(times, bout.start, bout.start + min(rise, beats / 2))
        return free * rising * ease(times, bout.end, bout.end - min(fall, beats / 2))

    # The breath quickens first and the head sinks after it. Every so often it stops to swallow.
    swallow = ease(drift(times - bout.start, 31.0), -0.72, -0.82)
    gasp, droop = during(1.5, 2.5) * (1 - swallow), during(3.5, 4.0) * min(1.0, beats / 6)
    phase = 2 * np.pi * (times - bout.start) / pose.breath + 2.2 * drift(times, 37.0)
    breath, late = (gasp * (0.5 - 0.5 * np.cos(phase - lag)) for lag in (0.0, 0.9))
    tall = ease((goals[:, g.MASSES + 4] - goals[:, g.ROOT + 1]) / build.heights[1], 0.55, 0.9)
    upright = ease((goals[:, g.MASSES + 1] - goals[:, g.ROOT + 1]) / build.heights[0], 0.55, 0.8)

    goals[:, g.BREATH] += (0.012 + 0.022 * tall) * breath
    # Legs have no length to spare and the ground no give, so a chest heaves away from either.
    goals[:, g.MASSES + 4] += 0.02 * breath * (1 - 0.6 * tall * (1 - upright)) - tall * upright * (
        0.02 * gasp + 0.06 * droop
    )
    goals[:, g.MASSES + 1] -= 0.03 * tall * droop * upright
    goals[:, g.JAW] += gasp * (pose.jaw - goals[:, g.JAW]) + 0.11 * late
    sag = np.maximum(0.3 + 0.6 * tall - 0.6 * goals[:, g.NECK + 1].clip(0), 0.0)
    goals[:, g.NECK + 1] += habits_of(build).sag * droop * sag - 0.05 * late
    goals[:, g.HEAD + 1] -= 0.03 * late - 0.08 * droop
    goals[:, g.BLINK] += 0.22 * droop * (1 - goals[:, g.BLINK])
    goals[:, g.EARS : g.EARS + 4] += np.outer(droop, [0.6, 0.45, 0.6, 0.45])
    tail = goals[:, g.TAIL_LIFT : g.TAIL_LIFT + g.TAIL_POINTS]
    limp = np.minimum(tail, pose.tail)
    up = ease(-np.abs(goals[:, g.TAIL_WRAP + g.TAIL_POINTS - 1]), -1.0, 0.0)
    tail += (0.85 * up * during(6.0, 6.0) * min(1.0, beats / 10))[:, None] * (limp - tail)
