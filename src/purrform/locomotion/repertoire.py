"""The five gaits, as a cat would do them. `sizing.tailoring` fits them to other animals."""

from dataclasses import dataclass, replace

from purrform.locomotion.presets import Pair

TOP_SPEED = 4.7


@dataclass(frozen=True)
class Gait:
    """One way of moving. Lengths are hip heights, angles radians."""

    name: str
    phases: tuple[float, float, float, float]  # when LH, LF, RH and RF are mid-stance, in strides
    speeds: tuple[float, ...]
    periods: tuple[float, ...]  # beats a stride, at those speeds
    duties: tuple[float, ...]  # share of a stride that a paw is down, at those speeds
    track: Pair  # distance of the prints from the centre line
    lead: Pair  # how far ahead of their standing place the paws are at mid-stance
    crouch: Pair
    rock: Pair  # how far a girdle sinks, once a stride, while its paws are down
    bounce: Pair  # the same, once a step; negative where it vaults over the leg instead
    roll: Pair
    yaw: Pair
    flex: float  # how much the spine follows the paws
    curl: Pair  # fold of hock and wrist in the swing
    lifts: tuple[tuple[float, ...], tuple[float, ...]]  # paw heights, evenly through the swing
    follow_through: Pair  # how far a paw carries on behind after leaving the ground
    reach: Pair  # how far it goes beyond its next print before landing
    nod: tuple[float, float]  # of a horse's neck: once a step, and once a stride
    mood: tuple[float, float, float]  # how much of a walk, a trot and a gallop it is, in carriage
    stride_range: float  # how much a style may lengthen or shorten the stride
    springiest: float  # most that a style adds to the bounce
    fastest: float  # that it can go
    sidestep: float = 0.85  # the longest stride sideways


WALK = Gait(
    "walk",
    phases=(0.18, 0.42, 0.68, 0.92),
    speeds=(0.04, 0.13, 0.27, 0.40, 0.55, 0.75),
    periods=(9.0, 6.8, 5.2, 4.4, 3.7, 3.05),
    duties=(0.76, 0.70, 0.65, 0.62, 0.59, 0.55),
    track=(0.085, 0.075),
    lead=(-0.08, -0.07),
    crouch=(0.02, 0.045),
    rock=(0.0, 0.0),
    bounce=(-0.022, -0.018),
    roll=(0.10, 0.08),
    yaw=(0.17, 0.12),
    flex=0.0,
    curl=(0.22, 1.55),
    lifts=((0.085, 0.115, 0.10, 0.075, 0.05), (0.11, 0.165, 0.16, 0.125, 0.075)),
    follow_through=(0.08, 0.08),
    reach=(0.08, 0.10),
    nod=(0.085, 0.0),
    mood=(1.0, 0.0, 0.0),
    stride_range=0.27,
    springiest=1.7,
    fastest=0.8,
)
TROT = Gait(
    "trot",
    phases=(0.0, 0.49, 0.5, 0.99),
    speeds=(0.3, 0.6, 1.0, 1.6, 2.4),
    periods=(3.3, 2.95, 2.55, 2.1, 1.75),
    duties=(0.54, 0.49, 0.43, 0.36, 0.29),
    track=(0.135, 0.07),
    lead=(-0.09, -0.08),
    crouch=(0.035, 0.055),
    rock=(0.0, 0.0),
    bounce=(0.036, 0.032),
    roll=(0.05, 0.035),
    yaw=(0.08, 0.06),
    flex=0.0,
    curl=(0.25, 1.7),
    lifts=((0.12, 0.18, 0.17, 0.135, 0.085), (0.17, 0.26, 0.27, 0.225, 0.14)),
    follow_through=(0.12, 0.10),
    reach=(0.10, 0.15),
    nod=(0.025, 0.0),
    mood=(0.0, 1.0, 0.0),
    stride_range=0.2,
    springiest=0.8,
    fastest=2.2,
)
GALLOP = Gait(
    "gallop",
    phases=(0.2, 0.83, 0.31, 0.68),  # rotary: LH, RH, RF, LF
    speeds=(0.8, 1.4, 2.65, 3.6, 4.7),
    periods=(2.5, 2.25, 2.05, 1.95, 1.85),
    duties=(0.44, 0.35, 0.215, 0.165, 0.13),
    track=(0.19, 0.065),
    lead=(0.0, -0.09),
    crouch=(0.02, 0.06),
    rock=(0.105, 0.085),
    bounce=(0.018, 0.018),
    roll=(0.03, 0.03),
    yaw=(0.05, 0.04),
    flex=1.0,
    curl=(0.0, 1.8),
    lifts=((0.32, 0.47, 0.42, 0.30, 0.20), (0.24, 0.33, 0.38, 0.44, 0.36)),
    follow_through=(0.62, 0.25),
    reach=(0.28, 0.55),
    nod=(0.0, 0.15),
    mood=(0.0, 0.0, 1.0),
    stride_range=0.12,
    springiest=0.5,
    fastest=TOP_SPEED,
)
PACE = replace(
    TROT,
    name="pace",
    phases=(0.24, 0.29, 0.74, 0.79),  # the two legs of a side together, the hind one just first
    speeds=(0.1, 0.3, 0.6, 1.0, 1.6, 2.4),
    periods=(5.2, 4.2, 3.4, 2.75, 2.2, 1.8),
    duties=(0.64, 0.59, 0.53, 0.43, 0.35, 0.29),
    track=(0.08, 0.07),
    bounce=(0.016, 0.014),
    roll=(0.12, 0.12),
    yaw=(0.05, 0.04),
    curl=(0.22, 1.45),
    lifts=((0.09, 0.13, 0.12, 0.095, 0.06), (0.12, 0.18, 0.18, 0.145, 0.09)),
    follow_through=(0.10, 0.09),
    reach=(0.09, 0.12),
    nod=(0.02, 0.0),
    mood=(0.6, 0.4, 0.0),
)
CANTER = Gait(
    "canter",
    phases=(0.0, 0.28, 0.75, 1.02),  # three beats: RH, then LH with RF, then LF
    speeds=(0.6, 1.0, 1.5, 2.2, 3.0),
    periods=(3.0, 2.7, 2.45, 2.25, 2.1),
    duties=(0.47, 0.40, 0.315, 0.24, 0.19),
    track=(0.165, 0.07),
    lead=(-0.02, -0.09),
    crouch=(0.03, 0.05),
    rock=(0.105, 0.11),
    bounce=(0.012, 0.012),
    roll=(0.04, 0.035),
    yaw=(0.06, 0.05),
    flex=0.6,
    curl=(0.15, 1.75),
    lifts=((0.19, 0.28, 0.26, 0.2, 0.13), (0.2, 0.3, 0.34, 0.33, 0.24)),
    follow_through=(0.26, 0.16),
    reach=(0.18, 0.3),
    nod=(0.0, 0.17),
    mood=(0.0, 0.55, 0.45),
    stride_range=0.15,
    springiest=0.6,
    fastest=3.0,
)
GAITS = (WALK, TROT, GALLOP, PACE, CANTER)  # in the order of `style.GAIT_NAMES`

# Phases count whole strides too, so that each leg has the least to gain or lose in a change.
ROTARY_FROM_CANTER = (-0.2, 0.43, 0.91, 1.28)
TRANSVERSE = (-0.07, 0.36, 0.8, 1.2)  # RH, LH, RF, LF


def mirrored(gait: Gait) -> Gait:
    """The same gait on the right lead."""
    left_hind, left_fore, right_hind, right_fore = gait.phases
    phases = (right_hind - 0.5, right_fore - 0.5, left_hind + 0.5, left_fore + 0.5)
    return replace(gait, phases=phases)
