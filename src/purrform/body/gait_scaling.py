"""Retarget a species' gaits and carriage to one animal, scaling them to what its body allows.

Lengths are hip heights and angles are radians. Pairs are hind, front. A curve is a pair of lists,
of values and of what they give, and a ramp is the pair of values at which a weight is 0 and 1.
"""

import numpy as np
from numpy.typing import ArrayLike

from purrform.body.clip_fitting import OWN_FIELDS, ClipGait
from purrform.body.limbs import Limbs
from purrform.body.proportions import Proportions
from purrform.geometry.arrays import Floats
from purrform.geometry.filters import ease
from purrform.solver.channels import TAIL_POINTS
from purrform.solver.legs import FRONT, HIND
from purrform.species.schema import Gait, Pair, Species

# Powers by which ratios to the cat scale a gait. They are of the sweep, unless a comment says.
_PERIOD_POWER, _WALKING_PERIOD_POWER = 0.3, 0.45  # the second is added in a walk
_SPRAWLED_PERIOD_POWER = 0.7  # in their place, for legs that sweep further than a cat's
_RUNNING_DUTY_POWER = 0.8
_FLEX_POWER = 0.4  # of the span
_TOP_SPEED_POWER = 1.6  # of the period: quick, short legs cannot turn over fast enough
_LEAST_TOP_SPEED = 3.0  # hip heights a time unit

_LONGEST_LEG = 1.1  # ratio to the cat's, beyond which a swing grows no larger
_HIGHEST_LIFT = 0.33, 0.42, 0.52  # fraction of its height that a leg draws up: walk, trot, gallop
_TOE_HANG, _SOLE_HANG = 0.2, 0.04  # lift added for long toes, and for a sole fixed to the shank
_RECENTRING = 0.8, 0.45  # fraction of a paw's unusual standing place that is undone under way

_STANDING_TRACK = np.array([0.147, 0.134])  # the cat's, from the centre line
_MOST_INWARD, _LEAST_TRACK = 0.1, 0.06  # the second is for a cat's width of paw
_WIDEST_PAW = 1.2  # ratio to the cat's, beyond which an overtaking paw's lane grows no wider
_OVERTAKING = 1.6, 1.2  # ramp of the span's ratio: only a short animal overtakes its front paws
_LANE, _LANE_SHARES = 0.95, np.array([0.6, -0.4])  # fraction kept, and how each pair makes way

_NECK_RANGE = (-0.1, 0.6), (0.15, 1.0)  # curve from its rise at rest to the carriage that it keeps
_HEAD_WEIGHT = (0.3, 0.6), (1.0, 0.35)  # the same, from the depth of the face
_RIGGING_LIFT = 0.1  # of a tail that was modelled straight out
_SHAPED = 0.35, 0.7  # ramp of a tail's greatest angle from that
_UNWIELDY = (0.3, 0.5, 2.0, 2.6), (1.0, 0.0, 0.0, 1.0)  # curve from its length to its own shape
_FEWEST_TAIL_JOINTS = 3  # that can take the species' carriage
_RAISED = -0.5, -0.15  # ramp of its mean lift
_HANGING_KEPT = np.array([1.0, 0.88, 0.65, 0.3, 0.3])  # fraction of its own shape, in each mood
_RAISED_KEPT = np.array([1.0, 1.0, 1.0, 0.75, 0.75])


def fit_gaits(species: Species, proportions: Proportions, limbs: Limbs) -> tuple[Gait, ...]:
    return tuple(
        _fit(gait, species.top_speed, proportions, limbs) for gait in species.gaits.values()
    )


def _fit(gait: Gait, top_speed: float, proportions: Proportions, limbs: Limbs) -> Gait:
    # A shorter stance means quicker steps in a walk; a run spends longer in the air as well.
    walking = gait.mood[0]
    period = limbs.sweep ** (_PERIOD_POWER + _WALKING_PERIOD_POWER * walking)
    if limbs.sweep > 1:
        period = limbs.sweep**_SPRAWLED_PERIOD_POWER
    duty = min(1.0, limbs.sweep / period) ** (_RUNNING_DUTY_POWER * (1 - walking))
    lengths = np.minimum(limbs.lengths, _LONGEST_LEG)
    # A step must show under a deep body.
    lift = np.maximum(lengths, np.multiply(gait.least_lift, proportions.back))
    lifts = np.array(gait.lifts)
    # Long toes need room to hang, and so does a sole that tips with the shank.
    hang = (_TOE_HANG * limbs.toe_hang + _SOLE_HANG * limbs.toeless) / lifts.max(axis=1)
    highest = np.dot(gait.mood, _HIGHEST_LIFT) * limbs.max_retraction / lifts.max(axis=1)
    hind, front = (lifts * np.minimum(lift + hang, highest)[:, None]).tolist()
    fling = lengths * min(1.0, period) ** 0.5
    fastest = max(top_speed * min(1.0, period) ** _TOP_SPEED_POWER, _LEAST_TOP_SPEED)
    rocking = min(1.0, period, limbs.span) * limbs.crouch_range**0.5
    # A girdle that is carried high is so in order to rock, and no belly is in the way of that.
    crouching = np.where(np.less(gait.crouch, 0), rocking, limbs.crouch_range)
    fitted = {
        "periods": tuple(period * each for each in gait.periods),
        "duties": tuple(duty * each for each in gait.duties),
        "track": _track(gait, limbs),
        # However it stands, under way a paw sweeps evenly past the top of its leg.
        "lead": _times(np.multiply(gait.lead, limbs.sweep) - limbs.ahead * _RECENTRING),
        "crouch": _times(gait.crouch * crouching + limbs.stoop),
        "rock": _times(gait.rock, rocking),
        "bounce": _times(gait.bounce, min(1.0, period)),
        "roll": _times(gait.roll, 1 / np.maximum(limbs.stance, 1.0) ** 0.5),
        "flex": gait.flex * limbs.supple / max(limbs.span, 1.0) ** _FLEX_POWER,
        "curl": _times(gait.curl, limbs.toe_roll_scale),
        "lifts": (tuple(hind), tuple(front)),
        "follow_through": _times(gait.follow_through, fling),
        "reach": _times(gait.reach, fling),
        "fastest": min(gait.fastest, fastest),
        "sidestep": gait.sidestep * limbs.sweep,
    }
    own = OWN_FIELDS if isinstance(gait, ClipGait) else ()
    return gait.model_copy(update={key: each for key, each in fitted.items() if key not in own})


def _track(gait: Gait, limbs: Limbs) -> Pair:
    """Prints lie between the centre line and the standing paws, with room for the other leg."""
    standing = _STANDING_TRACK * limbs.stance
    inward = np.maximum(_STANDING_TRACK - gait.track, 0.0) * limbs.stance
    outward = np.maximum(gait.track - _STANDING_TRACK, 0.0)
    track = standing - np.minimum(inward, _MOST_INWARD) + outward
    # Where a hind paw overtakes the front one, it needs a lane outside it.
    lane = gait.lane * min(limbs.paw, _WIDEST_PAW) * ease(np.array(limbs.span), *_OVERTAKING)
    track += max(0.0, _LANE * lane - (track[HIND] - track[FRONT])) * _LANE_SHARES
    # A strut swings straight fore and aft.
    return _times(np.where(limbs.struts, standing, np.maximum(track, _LEAST_TRACK * limbs.paw)))


def _times(pair: ArrayLike, factors: ArrayLike = 1.0) -> Pair:
    hind, front = np.multiply(pair, factors).tolist()
    return hind, front


def neck_carriage(species: Species, proportions: Proportions) -> Floats:
    """A neck that is modelled low has less far to go down, and a large head is kept up."""
    kept = np.interp(proportions.neck_rise, *_NECK_RANGE)
    light = np.interp(-proportions.face[:, 0].min(), *_HEAD_WEIGHT)
    return np.asarray(np.array([mood.neck for mood in species.carriage.all]) * kept * light)


def tail_carriage(
    species: Species, proportions: Proportions, lifts: Floats
) -> tuple[Floats, float]:
    """Radians above level, (moods, points), and how far they follow the model's own `lifts`.

    A tail that sticks straight out was modelled so for rigging, and takes the species' carriage.
    One that hangs, stands or curls, or is a stub or very long, is part of the animal's look.
    """
    usual = np.radians([mood.tail for mood in species.carriage.all])
    if not len(lifts):
        return usual, 0.0
    points = np.linspace(0, 1, TAIL_POINTS)
    own = np.interp(points, np.linspace(0, 1, len(lifts)), np.unwrap(lifts))
    shaped = float(ease(np.abs(own - _RIGGING_LIFT).max(), *_SHAPED))
    unwieldy = float(np.interp(proportions.tail, *_UNWIELDY))
    kept = max(shaped, unwieldy, float(len(lifts) < _FEWEST_TAIL_JOINTS))
    raised = ease(own.mean(), *_RAISED)
    shares = kept * (_HANGING_KEPT + raised * (_RAISED_KEPT - _HANGING_KEPT))
    carriage = usual + shares[:, None] * (own - usual)
    if proportions.tail > _UNWIELDY[0][2]:  # it is too heavy to be held straight out
        carriage += (1 - shaped) * (np.minimum(carriage, usual) - carriage)
    return carriage, kept
