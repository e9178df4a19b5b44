"""Fit gaits and carriage to one animal: scale the species' values to what its body allows."""

import numpy as np
from numpy.typing import ArrayLike

from purrform.body.limbs import Limbs
from purrform.body.proportions import Proportions
from purrform.geometry.arrays import Floats
from purrform.geometry.filters import ease
from purrform.solver.channels import TAIL_POINTS
from purrform.species.schema import Gait, Pair, Species

_LEAST_TOP = 3.0  # of any top speed; quick, short legs cannot turn over as fast as they would need
_HIGHEST_LIFT = (0.33, 0.42, 0.52)  # share of its height that a leg draws up: walk, trot, gallop
_STANDING_TRACK = np.array([0.147, 0.134])  # the cat's
_HANGING_KEPT = np.array([1.0, 0.88, 0.65, 0.3, 0.3])  # of its own shape, in each mood
_RAISED_KEPT = np.array([1.0, 1.0, 1.0, 0.75, 0.75])


def fit_gaits(species: Species, proportions: Proportions, limbs: Limbs) -> tuple[Gait, ...]:
    return tuple(
        _fit(gait, species.top_speed, proportions, limbs) for gait in species.gaits.values()
    )


def _fit(gait: Gait, top_speed: float, proportions: Proportions, limbs: Limbs) -> Gait:
    # A shorter stance means quicker steps in a walk; a run spends longer in the air as well.
    walking = gait.mood[0]
    period = limbs.sweep ** (0.3 + 0.45 * walking)
    duty = min(1.0, limbs.sweep / period) ** (0.8 * (1 - walking))
    lengths = np.minimum(limbs.lengths, 1.1)
    # A step must show under a deep body.
    lift = np.maximum(lengths, np.multiply(gait.least_lift, proportions.back))
    lifts = np.array(gait.lifts)
    # Long toes need room to hang, and so does a sole that tips with the shank.
    hang = (0.2 * (1 - limbs.toe_roll_scale) + 0.04 * limbs.toeless) / lifts.max(axis=1)
    highest = np.dot(gait.mood, _HIGHEST_LIFT) * limbs.max_retraction / lifts.max(axis=1)
    hind, front = (lifts * np.minimum(lift + hang, highest)[:, None]).tolist()
    fling = lengths * min(1.0, period) ** 0.5
    fitted = {
        "periods": tuple(period * each for each in gait.periods),
        "duties": tuple(duty * each for each in gait.duties),
        "track": _track(gait, limbs),
        # However it stands, under way a paw sweeps evenly past the top of its leg.
        "lead": _times(np.multiply(gait.lead, limbs.sweep) - limbs.ahead * (0.8, 0.45), 1.0),
        "crouch": _times(np.multiply(gait.crouch, limbs.crouch_range) + limbs.stoop, 1.0),
        "rock": _times(gait.rock, min(1.0, period, limbs.span) * limbs.crouch_range**0.5),
        "bounce": _times(gait.bounce, min(1.0, period)),
        "roll": _times(gait.roll, 1 / np.maximum(limbs.stance, 1.0) ** 0.5),
        "flex": gait.flex * limbs.supple / max(limbs.span, 1.0) ** 0.4,
        "curl": _times(gait.curl, limbs.toe_roll_scale),
        "lifts": (tuple(hind), tuple(front)),
        "follow_through": _times(gait.follow_through, fling),
        "reach": _times(gait.reach, fling),
        "fastest": min(gait.fastest, max(top_speed * min(1.0, period) ** 1.6, _LEAST_TOP)),
        "sidestep": gait.sidestep * limbs.sweep,
    }
    return gait.model_copy(update=fitted)


def _track(gait: Gait, limbs: Limbs) -> Pair:
    """Prints lie between the centre line and the standing paws, with room for the other leg."""
    standing = _STANDING_TRACK * limbs.stance
    inward = np.maximum(_STANDING_TRACK - gait.track, 0.0) * limbs.stance
    outward = np.maximum(gait.track - _STANDING_TRACK, 0.0)
    track = standing - np.minimum(inward, 0.1) + outward
    # Where a hind paw overtakes the front one, it needs a lane outside it.
    lane = gait.lane * min(limbs.paw, 1.2) * ease(np.array(limbs.span), 1.6, 1.2)
    track += max(0.0, 0.95 * lane - (track[0] - track[1])) * np.array([0.6, -0.4])
    return _times(np.maximum(track, 0.06 * limbs.paw), 1.0)


def _times(pair: ArrayLike, factors: ArrayLike) -> Pair:
    hind, front = np.multiply(pair, factors).tolist()
    return hind, front


def neck_carriage(species: Species, proportions: Proportions) -> Floats:
    """A neck that is modelled low has less far to go down, and a large head is kept up."""
    room = np.interp(proportions.neck_rise, [-0.1, 0.6], [0.15, 1.0])
    light = np.interp(-proportions.face[:, 0].min(), [0.3, 0.6], [1.0, 0.35])
    return np.asarray(np.array([mood.neck for mood in species.carriage.all]) * room * light)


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
    shaped = float(ease(np.abs(own - 0.1).max(), 0.35, 0.7))
    unwieldy = float(np.interp(proportions.tail, [0.3, 0.5, 2.0, 2.6], [1.0, 0.0, 0.0, 1.0]))
    kept = max(shaped, unwieldy, float(len(lifts) < 3))
    raised = ease(own.mean(), -0.5, -0.15)
    shares = kept * (_HANGING_KEPT + raised * (_RAISED_KEPT - _HANGING_KEPT))
    return usual + shares[:, None] * (own - usual), kept
