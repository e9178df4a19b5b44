"""What an animal's legs and trunk allow, relative to the built-in cat: the basis of gait scaling.

Lengths are hip heights, and an extension is a fraction of a straight leg. Pairs are hind, front.
A ramp is the pair of values at which a weight is 0 and 1.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from purrform.body.proportions import Proportions
from purrform.geometry.arrays import Bools, Floats
from purrform.geometry.curves import lengths
from purrform.geometry.filters import ease
from purrform.solver.leg_ik import PLANTED_REACH
from purrform.solver.leg_kinds import PROP_DROP
from purrform.solver.leg_missing_joints import SLIDE, SLIDING_REST, TIGHTEST, YIELD, length_mismatch
from purrform.solver.legs import FRONT, LEFT_LEGS, RIGHT_LEGS
from purrform.solver.pose import BLADE, LOWER, TOES, UPPER, LegBuild
from purrform.species.schema import LegKind

# The cat's measures.
_LENGTHS, _SWEEPS, _STANCE = (1.19, 1.24), (0.58, 0.55), (0.147, 0.134)
_KNEES, _TOES = (0.63, 0.565), 0.12  # height of knee and elbow; length of a paw beyond its ball
_AHEAD = (-0.04, 0.06)  # of the paws, from under the tops of the legs
_PAW, _BELLY, _BACK, _SPAN = 0.16, 0.58, 1.2, 1.06
_SLACK, _FOLD = 0.2, 0.5  # how much longer and shorter than it stands a leg needs to get
_LIKE = 0.04  # a difference from the cat that is too small to fit to

# The extension that a planted leg is kept within.
_USUAL_EXTENSION, _MOST_EXTENSION = (0.925, 0.945), 0.975
_LEAST_PLAY = 0.02  # beyond the standing extension
_WANTED_PLAY, _PLAY_UP_TO = 0.07, 0.95  # the same, unless it takes the leg past the second
_SOLVER_PLAY, _BLADE_PLAY = 0.007, 0.25  # more for the leg IK; and a fraction of any unusual excess

# The top of a leg slides over the trunk if the leg stands straight, or if a foreleg has no blade.
_STRAIGHT_SLIDE, _STRAIGHT = 0.7, (0.9, 0.97)  # its weight, and a ramp of the standing extension
_BLADELESS = 0.22, 0.1  # ramp of the blade's fraction of the leg
_SLIDING_EXTENSION = 0.04  # the most that sliding adds to the extension
_SLIDING_LENGTH, _SLIDING_SLACK, _SLIDING_FOLD = 0.2, 0.06, 0.1  # fractions that it adds to these

# A girdle sinks under way by a fraction of its height above some extension, within two limits.
_STOOP, _STOOP_ABOVE = 0.3, 0.92
_MOST_STOOP, _MOST_BELLY_STOOP = 0.012, 0.1  # the second is a fraction of the belly's height
# The height of a sprawler's belly under way, and the share of its legs' slack spent on rising.
_HIGH_WALK, _RISING_ROOM = 0.25, 0.5
_MOVING_HEIGHT = 0.953  # fraction of its standing height at which a girdle travels
_RETRACTION = 2.4  # the most that a foreleg draws up, in lengths of its shorter half
_RIGID_RETRACTION = 0.7  # fraction of its height for a leg of one bone, which rises into the trunk
_SAG = 0.2  # the belly's height over the span, below which the back cannot hollow fully
_SHORTEST, _LOWEST_BELLY = 0.1, 0.02  # floors on the trunk's measures, where they are divided

# A strut is a leg of one piece, which swings from a socket below its girdle.
_STRUT_SWEEP = 0.5  # the sine of its swing to either side in a full stride
_STRUT_OVERLAP = 0.7  # of the gap to the next foot on its side: that swing is no longer
# Curve from the back's height to the strut's `max_retraction`: a step must show under a deep body.
_STRUT_RETRACTION = (2.0, 4.0), (0.42, 0.55)

# Bounds on ratios to the cat, and the powers by which they take effect.
_DEPTHS, _PAW_WIDTHS = (0.15, 1.0), (0.6, 2.5)
# The last is for sprawled legs, which are long for their hips.
_LEAST_SWEEP, _MOST_SWEEP = 0.45, (1.0, 1.8)
_LEAST_KNEE, _LEAST_FOLD = 0.3, 0.5
_SUPPLE_POWER, _KNEE_POWER, _TOE_POWER = 0.8, 1.5, 0.7
_FLAT_FOOT_POWER = 0.1  # of a long paw's `toe_roll_scale`, where it must roll off all the same
_TRAILING_HANG = 0.5  # fraction of the room to hang that a sprawled paw needs, since it stays level
_NO_FOOT = 0.06  # a shorter foot bone counts as none
_PILLAR_RISE = 0.6  # fraction of a cat's rise of the heel


@dataclass(frozen=True, eq=False)
class Limbs:
    """The fields from `lengths` on are ratios to the cat's, apart from `toeless`."""

    max_extension: Floats  # the longest that a planted leg should get
    struts: Floats  # 1 for a pair of struts, and otherwise 0
    socket_drop: Floats  # how far below its girdle a strut swings from
    straight: Floats  # share of its length that it may use beyond a cat's
    slides: Floats  # as in `SolverRig`
    ahead: Floats  # how much further forward than a cat's the paws stand
    stoop: Floats  # how much further a girdle sinks under way, to free a straight leg
    missing_slack: Floats  # the slack that a leg lacks to push off or land as a cat does
    max_retraction: Floats  # the height of a standing leg, or less if a short bone limits its fold
    stubby: Floats  # 1 for a bladeless foreleg with a very short upper bone, or one bone and a paw
    whole_foot: Bools  # a flat hind paw with no bone between it and the shin
    lengths: Floats
    stance: Floats  # width
    paw: float  # width
    sweep: float  # how far a planted paw can travel
    toe_roll_scale: Floats  # how far a paw curls, which a long one does less
    toe_hang: Floats  # 0 for a paw that needs no room to hang in a swing, to 1 for a very long one
    heel_rise: Floats  # how far it tips onto its toes before it lifts
    toeless: Floats  # 1 where the sole is fixed to the shank, and 0 for a cat
    crouch_range: Floats  # how far a girdle can sink before belly, knee or elbow is in the way
    supple: float  # how far the back can round, which a short, deep or low one cannot
    span: float  # between the girdles

    @property
    def agility(self) -> float:
        """How fast it can turn: the ends of a long back have further to step round."""
        return min(1.0, math.sqrt(self.sweep) / self.span)


def beyond(difference: ArrayLike) -> Floats:
    """A difference from the cat, less the little that is not worth fitting to."""
    return np.asarray(difference - np.clip(difference, -_LIKE, _LIKE))


def measure_limbs(
    proportions: Proportions,
    joints: Floats,
    reach: Floats,
    soles: Floats,
    toeless: Floats,
    rigid: Bools,
    builds: LegBuild,
    kinds: tuple[LegKind, LegKind],
    *,
    hinged: bool,
) -> Limbs:
    """`joints` (4, 5, 3) are the legs' at rest, and `soles` (4, points, 3) their paws' skin.

    `rigid` says of each pair whether it is of one bone. A `hinged` animal is made of rigid parts,
    so its shoulders cannot slide.
    """

    def pairs(values: Floats) -> Floats:
        return np.asarray((values[LEFT_LEGS] + values[RIGHT_LEGS]) / 2)

    def share(own: ArrayLike, cats: ArrayLike) -> Floats:
        return 1 + beyond(np.divide(own, cats) - 1)

    line, length = joints[:, BLADE] - joints[:, TOES], pairs(reach)
    standing = pairs(lengths(line)) / length
    blade = pairs(lengths(joints[:, UPPER] - joints[:, BLADE])) / length
    bladeless = ease(blade, *_BLADELESS) * (0, not hinged)
    slides = np.maximum(_STRAIGHT_SLIDE * ease(standing, *_STRAIGHT), bladeless)
    props, sprawled = pairs(builds.prop), pairs(builds.sprawled) > 0
    struts = pairs(builds.strut) > 0
    strut = pairs(lengths(joints[:, TOES] - joints[:, LOWER]))
    socket_drop = pairs(joints[:, UPPER, 1] - joints[:, LOWER, 1]) * struts
    slides *= ~struts
    slides = np.maximum(slides, _STRAIGHT_SLIDE * ((props > 0) | sprawled))
    bent = np.where(slides > 0, np.minimum(standing, SLIDING_REST), standing)
    most = np.maximum(bent + _LEAST_PLAY, np.minimum(bent + _WANTED_PLAY, _PLAY_UP_TO))
    most = most.clip(_USUAL_EXTENSION, _MOST_EXTENSION)
    slid = np.minimum((most - bent) / (1 - slides * YIELD) - (most - bent), _SLIDING_EXTENSION)
    solved = most + _SOLVER_PLAY + _BLADE_PLAY * (most - _USUAL_EXTENSION) * (blade > 0)
    longest, drop = length * (most + slid), pairs(line[:, 1])
    propped = np.maximum(standing, (1 - blade) * np.cos(props / 2)) + PROP_DROP
    longest = np.where(props > 0, length * propped, longest)
    longest = np.where(struts, socket_drop + strut, longest)
    aside = pairs(np.abs(line[:, 0])) * sprawled

    # A leg without slack finds some by sinking, and makes up the rest with shorter steps.
    belly, span = proportions.belly, max(proportions.span, _SHORTEST)
    stoop = np.clip(_STOOP * (drop - _STOOP_ABOVE * longest), 0.0, _MOST_STOOP)
    stoop = np.minimum(stoop, _MOST_BELLY_STOOP * belly)
    if sprawled.all():  # one that was modelled on its belly gets up to walk
        slack = np.sqrt(np.maximum(longest**2 - aside**2, 0.0)) - drop
        stoop -= np.clip(_HIGH_WALK - belly, 0.0, _RISING_ROOM * max(slack.min(), 0.0))
    sweeps = np.sqrt(np.maximum(longest**2 - aside**2 - (_MOVING_HEIGHT * drop - stoop) ** 2, 0.0))
    room = _STRUT_OVERLAP * (span - np.ptp(soles[..., 2], axis=1).mean())
    sweeps = np.where(struts, np.minimum(_STRUT_SWEEP * strut, room), sweeps / (1 - SLIDE * slides))
    sweeps = share(sweeps, _SWEEPS)
    slender = share(span / max(proportions.back - belly, _SHORTEST), _SPAN / (_BACK - _BELLY))
    sag = share(max(belly, _LOWEST_BELLY) / span, _SAG)

    bones = pairs(lengths(np.diff(joints[:, UPPER:], axis=1)))
    upper, shank = bones[:, 0], bones[:, 1:].sum(axis=1)
    folded = np.sqrt(upper**2 + shank**2 + 2 * upper * shank * math.cos(TIGHTEST))
    fold = ((standing * length - folded) / _FOLD + _SLIDING_FOLD * slides)[FRONT]
    knees = share(pairs(joints[:, LOWER, 1]), _KNEES).clip(_LEAST_KNEE) ** _KNEE_POWER
    depth = np.minimum(np.clip(share(belly, _BELLY), *_DEPTHS), knees)
    retraction = _RETRACTION * (blade * length + np.minimum(upper, shank))
    retraction = np.minimum(
        drop * np.where(rigid, _RIGID_RETRACTION, 1), (np.inf, retraction[FRONT])
    )
    stubby = length_mismatch(upper[FRONT], max(upper[FRONT], shank[FRONT])) * (blade[FRONT] == 0)
    toes = share(pairs(soles[..., 2].max(axis=1)), _TOES)
    kind = np.array(kinds)
    curls = np.where(
        np.isin(kind, ("hoofed", "pillar")), 1.0, 1 / np.maximum(toes, 1.0) ** _TOE_POWER
    )
    rises = np.where(kind == "plantigrade", curls**_FLAT_FOOT_POWER, curls)
    return Limbs(
        max_extension=longest,
        struts=struts.astype(float),
        socket_drop=socket_drop,
        straight=np.maximum(solved - PLANTED_REACH, 0.0),
        slides=slides,
        ahead=beyond(-pairs(line[:, 2]) - _AHEAD),
        stoop=stoop,
        missing_slack=np.maximum(_SLACK - length * (1 - standing + _SLIDING_SLACK * slides), 0.0),
        max_retraction=np.where(
            struts, np.interp(proportions.back, *_STRUT_RETRACTION) * drop, retraction
        ),
        stubby=np.maximum((0.0, stubby), rigid) * ~struts,
        whole_foot=(kind == "plantigrade") & (bones[:, -1] < _NO_FOOT) & (True, False),
        lengths=share(length * (1 + _SLIDING_LENGTH * slides), _LENGTHS),
        stance=share(pairs(np.abs(joints[:, TOES, 0])), _STANCE),
        paw=float(np.clip(share(np.ptp(soles[..., 0], axis=1).mean(), _PAW), *_PAW_WIDTHS)),
        sweep=float(max(np.minimum(sweeps, np.take(_MOST_SWEEP, sprawled)).min(), _LEAST_SWEEP)),
        toe_roll_scale=curls,
        toe_hang=(1 - curls) * (kind != "plantigrade") * np.where(sprawled, _TRAILING_HANG, 1.0),
        heel_rise=np.where(kind == "pillar", _PILLAR_RISE, rises),
        toeless=pairs(toeless),
        crouch_range=np.minimum(depth, (1.0, max(fold, _LEAST_FOLD))),
        supple=min(1.0, float(slender), float(sag)) ** _SUPPLE_POWER,
        span=float(share(proportions.span, _SPAN)),
    )
