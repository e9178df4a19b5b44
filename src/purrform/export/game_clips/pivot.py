"""A quick turn on the spot. The head goes first, then the shoulders, and the hips follow.

Each pair of legs sidesteps without crossing: the paw on the side that it moves to reaches out, the
other closes up to it, and so on until the first squares up.
"""

import math
from dataclasses import replace

import numpy as np

from purrform.body.model import BodyModel
from purrform.export.game_clips.goal_clip import GoalClip
from purrform.export.game_clips.manoeuvre import RootTrack, bent, manoeuvre, ticks
from purrform.export.game_clips.strides import gait_of, narrowness, tempo_of
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import ahead, turned
from purrform.geometry.filters import ease, saturate
from purrform.locomotion.footsteps.foot_locking import Steps
from purrform.locomotion.footsteps.gait_selection import Blend
from purrform.solver.legs import LF, LH, RF, RH, is_front

# Time units, for a supple animal of the usual tempo.
_READY, _SETTLE = 0.3, 0.45  # before the first step, and after the last
_STEPPING = 2.85  # in a quarter turn. It grows with the root of the angle.
_QUICKEST, _BOTH_DOWN = 0.55, 0.06  # from one step to the next; and between the two of a pair
_HIND_STEPS, _HIPS = 0.25, 0.3  # by which the hind steps, and the hips' swing, come later
_GLANCE = 1.1  # that the head takes to come round
_SIDESTEP = 1.15  # hip heights that a cat's girdle goes for each step of the closing paw
_SHORT = 0.17  # the share of that by which the reaching paw stops short, to leave a last step
_EVEN = 0.4  # the share of the turn that is spread evenly, so that it keeps up with the steps
_LOOK, _BEND = 0.85, 0.45  # radians, at most: the head from the chest, and the chest from the hips
_CROUCH, _LEAN = 0.3, 0.22  # the style's slider, and g
# A stiff animal takes longer, in shorter steps: these are the factors at two flexibilities.
_FLEXIBILITIES, _SLOWER, _SHORTER = (0.3, 0.55), (1.4, 1.0), (0.6, 1.0)


def pivot(body: BodyModel, turn: float) -> GoalClip:
    """`turn` is in radians to the left. The root stays where it is."""
    slower, shorter = (
        float(np.interp(body.species.trunk.flexibility, _FLEXIBILITIES, factors))
        for factors in (_SLOWER, _SHORTER)
    )
    tempo, side = max(slower, tempo_of(body)), math.copysign(1.0, turn)
    sidestep = _SIDESTEP * shorter * math.sqrt(min(body.limbs.sweep, 1.0))
    closings = math.ceil(abs(turn) * body.span / 2 / sidestep)
    beat = max(_STEPPING * math.sqrt(abs(turn) / (math.pi / 2)) / (2 * closings + 1), _QUICKEST)
    edges = _READY + beat * np.arange(2 * closings + 2)
    length = edges[-1] + _HIND_STEPS + _SETTLE
    times = ticks(length * tempo) / tempo

    def swung(delay: float) -> Floats:
        gone = ((times - delay) / (edges[-1] - beat / 3)).clip(0, 1)
        return np.asarray(turn * ease(gone + _EVEN * np.sin(math.tau * gone) / math.tau))

    front, hind, course = swung(0.0), swung(_HIPS), RootTrack.zeros(len(times))
    effort = ease(times, 0.0, _GLANCE) * ease(times, length, length / 2)
    course.heading = (front + hind) / 2
    course.bend = bent(body, front - hind + effort * saturate(turn - front, _BEND))
    # The shoulders are further round than the hips, which takes the weight into the turn.
    course.shift.values[:] = body.span / 4 * (ahead(front) - ahead(hind))
    chest = course.heading + course.bend / 2
    course.look = ease(times, 0.0, _GLANCE) * saturate(turn - chest, _LOOK)
    course.lean = side * _LEAN * narrowness(body) / tempo**2 * effort
    course.style.crouch = _CROUCH * effort

    reaching = (LF, RH) if side > 0 else (RF, LH)
    steps = np.column_stack([edges[:-1], edges[1:] - _BOTH_DOWN])
    swings = [
        (steps[leg not in reaching :: 2] + _HIND_STEPS * (not is_front(leg))) * tempo
        for leg in range(4)
    ]

    def placed(leg: int, own: Steps) -> Steps:
        """Each print is the first, turned about the root."""
        shares = (np.arange(len(own.points)) - _SHORT * (leg in reaching)) / closings
        angles = turn * shares.clip(0, 1)
        ypr = own.ypr[0] + np.outer(angles, (1, 0, 0))
        return replace(own, points=turned(own.points[:1], angles), ypr=ypr)

    walk = Blend((gait_of(body, body.species.gait_like("walk").name),), np.ones((len(times), 1)))
    return manoeuvre(body, length * tempo, course, walk, swings, placed)
