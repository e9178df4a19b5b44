"""Lie like a sphinx: on the breastbone, with the forelegs out in front and the head up."""

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.locomotion.actions.action import Action, Level, stay
from purrform.locomotion.actions.score import FRONTS, HINDS, LF, RF, Score
from purrform.locomotion.actions.sit import behind_heels, tuck_hind_paws
from purrform.locomotion.sizing.bulk import RIBS
from purrform.locomotion.solver.tables import LOWER


def lower_hips(s: Score, start: float, end: float) -> None:
    """The haunches rest on the heels, and not on the ground."""
    s.move(start, end, hind=s.habits.hips, hips=behind_heels(s))


def front_paw(s: Score, leg: int) -> Floats:
    """Where a paw lies when its elbow is on the ground. One is a little ahead of the other."""
    forearm = s.build.tables.bones[leg, LOWER:].sum()
    ahead = s.habits.elbow + forearm * (1.06 if leg == RF else 0.96)
    return s.girdle(1, 1.15 * s.build.stance[leg, 0], ahead)


def _fore_out(s: Score, level: Level) -> None:
    """Walk the front paws out, in shorter steps if they have far to go."""

    def partway(leg: int, share: float) -> Floats:
        return s.value("spot", leg) + share * (front_paw(s, leg) - s.value("spot", leg))

    if s.habits.shuffles:
        s.step(LF, 0.3, 1.6, partway(LF, 0.5), high=0.6)
        s.step(RF, 1.65, 2.9, partway(RF, 0.78), high=0.7)
        s.step(LF, 2.95, 4.2, front_paw(s, LF), high=0.55)
        s.step(RF, 4.25, 5.4, front_paw(s, RF), high=0.45)
    else:
        if level == "sitting":
            s.step(LF, 0.5, 1.9, partway(LF, 0.5))
        s.step(RF, 1.9, 3.5, front_paw(s, RF), high=0.8)
        s.step(LF, 3.5, 5.0, front_paw(s, LF), high=0.55)
    s.move(3.0, 5.8, FRONTS, flat=1.0)


def lie_down(s: Score, level: Level, beats: float) -> float:
    if level == "lying":
        return 0.0
    pose, late = s.poses.lie, 0.0
    if level == "standing":
        # It looks at the floor, folds behind, and only then lets its chest down.
        late = 1.8
        s.accent(0.0, 3.0, hips=(0, 0.05))
        tuck_hind_paws(s)
        s.accent(0.6, 7.5, arch=0.4)
        lower_hips(s, 1.2, 5.4)
        s.move(2.4, 5.2, HINDS, flat=1.0)
    else:
        lower_hips(s, 0.8, 5.2)
    s.accent(0.0, 6.0 + late, neck=(0, 0.5), head=(0, 0.3, 0))
    s.wait(late)
    s.move(0.3, 5.8, front=s.build.bulk.breast, arch=pose.arch, bend=0.0)
    s.move(0.0, 5.0, HINDS, swivel=-0.05)
    _fore_out(s, level)
    s.move(3.5, 6.5, low=1.0)
    s.move(3.0, 7.4, neck=s.neck(pose), head=pose.head, lids=0.12, ears=0.0, busy=0.0)
    s.accent(5.0, 8.0, neck=(0, 0.1), head=(0, 0.05, 0), rolls=(0.06, -0.03))
    s.lay_tail(0.4 - late, 6.0, pose.tail)
    s.sweep(1.5, 8.2, wrap=s.habits.wrap * np.array(pose.wrap))
    s.rest(8.2, RIBS)
    s.wait(-late)  # so that a phrase which carries on from this one counts from its start
    return 8.2 + late


def _hint_at_lying(s: Score, depth: float) -> None:
    s.accent(0.0, 0.9, hind=-0.36 * depth, arch=0.3 * depth)
    s.accent(0.1, 1.0, front=-0.36 * depth, neck=(0, 0.2 * depth), tail=-0.6 * depth)


LIE = Action(lie_down, stay, "lying", _hint_at_lying)
