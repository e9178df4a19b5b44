"""The keyframes of kneeling: on the wrists as cattle do, or on the hind knees as an elephant does.

Units are those of `choreography`. A kneeling leg has a `flat` of -1, which lays its foot on the
ground with the paw behind. The paw keeps its spot, so the joint that is knelt on keeps its own.
"""

import math
from dataclasses import dataclass

import numpy as np

from purrform.actions.pose_timeline import HOVER, PoseTimeline
from purrform.body.model import BodyModel
from purrform.geometry.arrays import Floats
from purrform.solver.legs import girdle_of
from purrform.solver.pose import BLADE, FOOT, LOWER, TOES, UPPER

_LEAST_CANNON = 0.3  # to the forearm: a shorter foot is no more than a paw, and cannot be knelt on
_SLACK = 0.9  # the share of its standing length that a leg keeps above the joint it kneels on
_FOLDED_ARM = 0.75  # the share of its length by which the bone above a lying elbow drops, at most
_TIPPED, _TOE_CURL = 0.5, 0.9  # radians: a hoof on its toe, and folded back from the foot
_FOLDED = 2.2  # radians of a wrist's fold as it takes the ground, and as it leaves it
_CUSHION = 0.012  # hip heights under the joint that is knelt on


@dataclass(frozen=True)
class Knee:
    """The joint that a leg kneels on, which in a foreleg is the wrist. Lengths are hip heights."""

    below: float  # from it to the ball of the paw
    fold: float  # the `curl` that folds it; 0 if it is the leg's middle joint, which IK folds
    ball: float  # the height of that ball, once the foot is laid back
    upright: float  # the height of the girdle, when it is right above
    ahead: float  # how far it is ahead of the girdle, when the chest is on the ground


def knee_of(body: BodyModel, leg: int) -> Knee | None:
    """None if the leg has no joint that bends forwards."""
    rig, bones = body.solver_rig, body.solver_rig.bones[leg]
    if body.limbs.struts[girdle_of(leg)]:
        return None
    if rig.bends[leg] > 0:
        joint = LOWER
    elif bones[FOOT] > _LEAST_CANNON * bones[LOWER] and rig.paws[leg] != rig.legs[leg, LOWER]:
        joint = FOOT
    else:
        return None
    knee, top = rig.rest[rig.legs[leg, [joint, UPPER]]] - rig.girdles[girdle_of(leg)]
    girth = rig.girths[leg, joint] + _CUSHION
    drop, ahead = body.volume.breast + top[1] - girth, top[2] * bool(bones[BLADE])
    if joint == FOOT:  # the elbow goes back, and the forearm slants down from it
        arm = float(np.clip(drop - girth, 0.0, _FOLDED_ARM * bones[UPPER]))
        ahead, drop = ahead - _level(bones[UPPER], arm), drop - arm
    curl = _TOE_CURL * (rig.paws[leg] == rig.legs[leg, TOES])
    turn, sole = math.pi / 2 + rig.bone_angles[leg, FOOT] + curl, rig.soles[leg]
    lowest = (sole[:, 1] * math.cos(turn) - sole[:, 2] * math.sin(turn)).min()
    return Knee(
        below=float(bones[joint:].sum()),
        fold=_FOLDED * (joint == FOOT),
        ball=float(max(girth, -lowest)),
        upright=float(girth + _SLACK * math.hypot(*knee[1:])),
        ahead=float(ahead + _level(bones[joint - 1], drop)),
    )


def _level(length: float, drop: float) -> float:
    """How far along the ground a bone reaches while it drops so far."""
    return math.sqrt(max(length**2 - drop**2, 0.0))


def buckle(s: PoseTimeline, leg: int, knee: Knee, start: float, end: float) -> None:
    """A planted leg gives at its knee. The paw tips onto its toe, and then turns over."""
    time = end - start
    over = start + 0.2 * time
    s.move(start - 0.4, over + 0.2, (leg,), heel=_TIPPED)
    s.accent(over, end, (leg,), up=HOVER)
    s.move(over, end, (leg,), curl=knee.fold)
    s.move(start + 0.35 * time, end + 0.2, (leg,), flat=-1.0)
    s.lift(leg, over)
    _roll_over(s, leg, knee, over, end)


def trail(s: PoseTimeline, leg: int, knee: Knee, start: float, end: float, to: Floats) -> None:
    """Lift a paw, and lay it down on its back at a spot behind."""
    time = end - start
    s.lift(leg, start)
    s.accent(start, start + 0.8 * time, (leg,), up=0.12)
    s.move(start + 0.15 * time, end, (leg,), spot=to, floor=s.site.height(to[None]), flat=-1.0)
    _roll_over(s, leg, knee, start + 0.1 * time, end)


def _roll_over(s: PoseTimeline, leg: int, knee: Knee, start: float, end: float) -> None:
    up = knee.ball - s.body.rolling[leg, -1, 0]
    s.move(start, end, (leg,), air=1.0, heel=math.pi / 2, toes=_TOE_CURL, up=up)


def unfold(s: PoseTimeline, leg: int, start: float, end: float) -> None:
    """Bring a kneeling leg's paw forward, and plant it on its own print."""
    time = end - start
    s.move(start, start + 0.5 * time, (leg,), up=0.0, heel=0.0)
    s.move(start, end - 0.3 * time, (leg,), flat=0.0)
    s.step(leg, start, end, high=0.6)
