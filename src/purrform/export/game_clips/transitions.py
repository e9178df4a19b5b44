"""Idles, held postures, bends and jumps: each is cut from a short take."""

import math

import numpy as np

from purrform.body.model import measure
from purrform.export.game_clips import goal_clip as c
from purrform.export.game_clips.goal_clip import GOAL, GoalClip, goal_clip_of, locomotion_of
from purrform.export.game_clips.loops import joined, looped, mismatches, straight, travelling
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import ahead
from purrform.locomotion.footsteps.foot_locking import Steps
from purrform.locomotion.style import Style
from purrform.rig.model import Rig
from purrform.take.document import Take
from purrform.take.paths import Jump
from purrform.wand.recording import Recording

_HELD = (34.0, 58.0)  # time units that a held loop may last: a few breaths, and a glance or two
_ACTION = 150.0  # time units of an action, of which the middle half is surely only held
_ASTIR = (0.04, 0.15)  # hip heights and radians from a held posture: more than its breathing
_EASING = (2.5, 1.5)  # time units kept after the body has settled, and before it stirs
_STAND = 4.0  # time units of the stand that an action is placed in
_STEP = 0.25  # time units between the times that are tried

_LENGTH = 48.0  # time units of a path, with what it is made for in the middle
_STRAIGHTS = 40.0  # time units of it, at least, that are clear of a bend
_RISE = 1.1  # hip heights that a jump lifts the trunk
_GATHER, _RECOVER = 2.2, 2.6  # time units, at least, that are kept before a flight and after it
# By then the trot is steady; time units that a paw may still be out of step.
_STRIDES, _LAG = 4, 0.3
_HOP = (4.0, 5.0)  # the same, from a stand
_FALL, _FLUTTER, _FALLING = 0.68, 0.06, 6.0  # shares of a flight, and time units per loop


def posture(rig: Rig, action: str, stand: GoalClip) -> tuple[GoalClip, GoalClip, GoalClip]:
    """Getting into an action from `stand`, holding it, and getting up."""
    take = performing(rig, action, _ACTION * rig.time_scale)
    locomotion = locomotion_of(take)
    goal_clip, (timed,) = (
        goal_clip_of(locomotion),
        locomotion.timeline.courses[0].speed_profile.actions,
    )
    times = np.arange(timed.start, timed.end, _STEP)
    rows, quarter = goal_clip.rows(times), len(times) // 4
    usual = np.median(rows[quarter:-quarter], axis=0, keepdims=True)
    away = np.abs(rows - usual)
    astir = away[:, c.BODY.values].max(axis=(1, 2)) > _ASTIR[0]
    astir |= away[:, [GOAL.arch, GOAL.bend, GOAL.lean, GOAL.neck.pitch]].max(axis=1) > _ASTIR[1]
    settled = times[:quarter][astir[:quarter]].max(initial=times[0]) + _EASING[0]
    stirs = times[-quarter:][astir[-quarter:]].min(initial=times[-1]) - _EASING[1]

    # The loop starts at its plainest moment, so that the clips on either side need little mending.
    early = slice(quarter, 3 * quarter - round(_HELD[1] / _STEP))
    held = _held(goal_clip, times[early][mismatches(rows[early], usual).argmin()])
    down, up = goal_clip.cut(timed.start, settled), goal_clip.cut(stirs, timed.end)
    return joined(down, stand, held), held, joined(up, held, stand)


def standing(rig: Rig, duration: float) -> Take:
    still = Recording(np.linspace(0, duration * rig.time_scale, 9), np.zeros((9, 3)))
    return Take(rig).with_path(still)


def performing(rig: Rig, action: str, seconds: float) -> Take:
    """A take of one action, on the spot."""
    return standing(rig, _STAND).with_action(action, 0.0, seconds)


def idle(rig: Rig) -> GoalClip:
    """The standing loop. It starts with the animal looking straight ahead, as other clips do."""
    return _held(goal_clip_of(locomotion_of(standing(rig, 1.5 * _HELD[1]))), 0.0)


def turn_under_way(rig: Rig, gait: str, speed: float, radius: float, turn: float) -> GoalClip:
    """Whole strides round a bend of some hip heights' radius."""
    length = max(_LENGTH, radius * abs(turn) / speed + _STRAIGHTS)
    along = straight(speed * length)[:, 1]
    share = np.clip((along - along.mean()) / (radius * abs(turn)) + 0.5, 0, 1)
    points = (along[1] * ahead(turn * share)).cumsum(axis=0)
    goal_clip = goal_clip_of(travelling(rig, gait, Style(), points, length))
    turned = goal_clip.rows(goal_clip.strides)[:, GOAL.root.heading] / turn
    return goal_clip.cut(goal_clip.strides[turned < 0.02][-1], goal_clip.strides[turned > 0.98][0])


def running_jump(rig: Rig, gait: str, speed: float) -> tuple[GoalClip, float, float]:
    """From a stride of the trot to another, and when its flight begins and ends."""
    body = measure(rig)
    jump = Jump(_LENGTH / 2 * body.time_scale, _RISE * body.size)
    locomotion = travelling(rig, gait, Style(), straight(speed * _LENGTH), _LENGTH, [jump])
    goal_clip, (leave, land) = goal_clip_of(locomotion), _flight(locomotion.parts[0].steps)
    return (
        goal_clip.cut(
            _stride_before(goal_clip, leave - _GATHER), _in_step(goal_clip, land + _RECOVER)
        ),
        leave,
        land,
    )


def standing_jump(rig: Rig) -> tuple[GoalClip, float, float]:
    """A jump straight up, and the times at which its flight begins and ends."""
    body = measure(rig)
    jump = Jump(_LENGTH / 4 * body.time_scale, _RISE * body.size)
    locomotion = locomotion_of(standing(rig, _LENGTH).edit_path(0, jumps=[jump]))
    leave, land = _flight(locomotion.parts[0].steps)
    return goal_clip_of(locomotion).cut(leave - _HOP[0], land + _HOP[1]), leave, land


def falling(flight: GoalClip) -> GoalClip:
    """The later part of a flight, held with a flutter, at the height at which it lands."""
    height = flight.row(flight.end)[GOAL.masses.y].mean()

    def rows(times: Floats) -> Floats:
        shares = _FALL + _FLUTTER * np.sin(math.tau * times / _FALLING)
        held = c.on_the_spot(flight.rows(flight.start + shares * flight.length))
        held[:, c.BODY.y] += height - held[:, GOAL.masses.y].mean(axis=1, keepdims=True)
        return held

    return GoalClip(rows, 0.0, _FALLING, (np.array([[-_FALLING, 2 * _FALLING]]),) * 4)


def _held(goal_clip: GoalClip, start: float) -> GoalClip:
    """A loop from some time to the one most like it, and still like it a moment later."""
    ends = start + np.arange(*_HELD, _STEP)
    unlike = sum(
        mismatches(goal_clip.row(start + later)[None], goal_clip.rows(ends + later))[0]
        for later in (0, 1)
    )
    return looped(goal_clip.cut(start, ends[np.argmin(unlike)]))


def _stride_before(goal_clip: GoalClip, time: float) -> float:
    return float(goal_clip.strides[goal_clip.strides <= time][-1])


def _flight(steps: tuple[Steps, ...]) -> tuple[float, float]:
    """When the last paw leaves the ground for a jump, and the first one lands."""
    leave = max(leg.liftoff_times[leg.flights][0] for leg in steps)
    return float(leave), float(min(leg.touchdown_times[leg.flights][0] for leg in steps))


def _in_step(goal_clip: GoalClip, time: float) -> float:
    """The first stride after a time at which the paws keep the gait's own rhythm again."""
    strides = goal_clip.strides[goal_clip.strides >= time][:_STRIDES]
    lifts = np.array(
        [leg[:, 0][np.searchsorted(leg[:, 0], strides)] - strides for leg in goal_clip.swings]
    )
    return float(strides[(np.abs(lifts - lifts[:, -1:]).max(axis=0) < _LAG).argmax()])
