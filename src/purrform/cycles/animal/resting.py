"""Panting and sleeping: the engine's held postures, with a breath large enough for a sprite."""

import numpy as np

from purrform.cycles.animal.rows import TAIL_LIFTS, rows_on_the_spot
from purrform.export.clips.columns import MASSES, POINTS
from purrform.export.clips.reels import travel_of
from purrform.export.clips.resting import standing
from purrform.geometry.arrays import Floats
from purrform.locomotion.actions.habits import habits_of
from purrform.locomotion.chunks import BEAT
from purrform.locomotion.sizing.build import measure
from purrform.locomotion.solver import goals as g
from purrform.rig.model import Rig

PANT, SLUMBER = 3.2, 13.0  # beats a breath
_LIMP = np.radians((-40, -78, -88, -78, -45, 15))  # the tail, base to tip
_LENGTH, _HELD = 70.0, (30.0, 50.0)  # beats of an action, and those in which it is only held


def panting(rig: Rig, breaths: Floats) -> Floats:
    """A row for each breath, from 0 (out) to 1 (in)."""
    rows = np.tile(_held(rig, "pant"), (len(breaths), 1))
    out, build = 1 - breaths, measure(rig)
    habits = habits_of(build)
    rows[:, [g.NECK, g.HEAD, g.HEAD + 2, g.EYES]] = 0.0
    rows[:, MASSES[0] + 1] -= 0.03 * out
    rows[:, MASSES[1] + 1] += (0.01 - 0.12 * out) * build.limbs.sinks[1]
    rows[:, g.ARCH] += (0.1 + 0.15 * breaths) * habits.arch
    rows[:, g.NECK + 1] += (0.2 * out + 0.12) * habits.sag
    rows[:, g.HEAD + 1] = 0.2 * out - 0.16
    rows[:, g.JAW] = 0.45 + 0.15 * out
    rows[:, g.BLINK] = 0.3 + 0.15 * out
    rows[:, g.EARS : g.EARS + 4] *= 0.6 + 0.3 * out[:, None]
    # Only a supple tail turns up at its tip.
    stiff = (1 - habits.wrap**2) * (np.maximum(rows[:, TAIL_LIFTS], _LIMP.min()) - _LIMP)
    rows[:, TAIL_LIFTS] = _LIMP + stiff + 0.1 * breaths[:, None]
    return rows


def sleeping(rig: Rig, breaths: Floats) -> Floats:
    rows = np.tile(_held(rig, "sleep"), (len(breaths), 1))
    rows[:, g.BLINK] = 1.0
    rows[:, g.EARS : g.EARS + 4] = 0.15 * (1 - breaths[:, None])
    rows[:, MASSES[1] + 1] += 0.03 * breaths
    rows[:, g.HEAD + 1] -= 0.36 + 0.1 * breaths
    rows[:, g.NECK + 1] -= 0.1 + 0.08 * breaths
    for axis in (0, 2):
        middle = rows[0, MASSES + axis].mean()
        rows[:, POINTS + axis] -= middle
    return rows


def _held(rig: Rig, action: str) -> Floats:
    take = standing(rig, 4.0).with_action(action, 0.0, _LENGTH * measure(rig).beat)
    travel = travel_of(take)
    return np.asarray(rows_on_the_spot(travel, BEAT * np.linspace(*_HELD, 100)).mean(axis=0))
