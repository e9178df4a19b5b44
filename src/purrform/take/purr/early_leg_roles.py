"""Which joints of a leg were its upper, lower, foot and toes in takes from before format 5.

They set the hip height, and so every measure of `early_guess`. This is a record, and shares no rule
with `rig.retarget.leg_roles`, so that the rules there can improve. Change no number here.
"""

from collections.abc import Sequence
from itertools import combinations, pairwise

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.curves import lengths, unit
from purrform.rig.retarget.leg_roles import LegChain, RoleChoice

_Build = tuple[tuple[float, ...], tuple[float, ...]]
# The builds that each set of roles may have, in a hind leg and in a foreleg. A build gives the
# usual share of the leg's length below each joint after the first, and then the spread of each.
_BUILDS: dict[str, tuple[Sequence[_Build], ...]] = {
    "upper lower foot toes": (
        [((0.64, 0.32, 0.07), (0.16, 0.15, 0.07))],
        [((0.62, 0.21, 0.06), (0.17, 0.14, 0.06)), ((0.7, 0.4, 0.12), (0.1, 0.07, 0.07))],
    ),
    "upper lower toes": ([((0.55, 0.1), (0.2, 0.1))],) * 2,
    "upper lower foot": ([((0.64, 0.34), (0.16, 0.1))],) * 2,
    "upper lower": ([((0.5,), (0.2,))],) * 2,
    "lower toes": ([((0.05,), (0.1,))],) * 2,
}
_LACKING = 3.0  # the cost of each made-up joint


def early_roles(left: LegChain, right: LegChain) -> tuple[RoleChoice, RoleChoice]:
    if len(left.points) != len(right.points):
        return _cheapest([left]), _cheapest([right])
    planted = min(left.sole[1], right.sole[1]) + 0.04 * np.ptp(left.points[:, 1])
    return (_cheapest([leg for leg in (left, right) if leg.sole[1] <= planted]),) * 2


def _cheapest(legs: list[LegChain]) -> RoleChoice:
    joints = range(len(legs[0].points))
    options = (
        dict(zip(roles, places, strict=True))
        for roles in map(str.split, _BUILDS)
        for places in combinations(joints, len(roles))
    )
    best = min(options, key=lambda o: sum(_shape_cost(x, o) + _joint_cost(x, o) for x in legs))
    upper = best.get("upper", 0)
    has_blade = legs[0].front and upper and all(_hangs_from_blade(leg, upper) for leg in legs)
    return {"blade": upper - 1, **best} if has_blade else best


def _bones(leg: LegChain, choice: RoleChoice) -> Floats:
    bones = np.diff([*leg.points[list(choice.values())], leg.sole], axis=0)
    bones[-1, ::2] *= "toes" not in choice
    return bones


def _slants(bones: Floats) -> Floats:
    """Radians ahead of straight down."""
    return np.asarray(np.arctan2(bones[..., 2], lengths(bones[..., :2])))


def _shape_cost(leg: LegChain, choice: RoleChoice) -> float:
    """For proportions and bends that are unlike a leg's."""
    bones, knee = _bones(leg, choice), -1 if leg.front else 1
    below, slants = lengths(bones)[::-1].cumsum()[::-1], _slants(bones)
    usual, spread = np.array(_BUILDS[" ".join(choice)][leg.front]).swapaxes(0, 1)
    dropped = (leg.points[:, 1].max() - leg.points[min(choice.values()), 1]) / below[0]
    backwards = max(0.0, knee * (slants[1] - slants[0])) / 0.15
    faults = [
        lengths((below[1:] / below[0] - usual) / spread).min(),
        max(0.0, dropped - 0.25 * leg.front) / 0.2,
        (slants[0] - 0.3 * knee) / 0.6,
        unit(bones[0])[0] / 0.55,
        backwards if "foot" in choice else min(backwards, 1.5**0.5),
    ]
    if "foot" in choice:
        faults.append(max(0.0, abs(slants[2]) - 1.05) / 0.15)
        faults.append(0.0 if leg.front else min(0.0, slants[2] - slants[1]) / 0.2)
    return float(np.square(faults).sum())


def _joint_cost(leg: LegChain, choice: RoleChoice) -> float:
    """For joints that are made up, or passed over."""
    places, points = list(choice.values()), leg.points
    length, last, lacking = lengths(_bones(leg, choice)).sum(), places[-1], 4 - len(choice)
    if "toes" not in choice:
        lacking += last < len(points) - 1
    elif len(points) > 3 and leg.digs[last] > 0.008 * length:
        lacking += 2 * (points[last - 1, 1] - leg.sole[1] < 0.2 * length)
    cost, bends = _LACKING * lacking, np.diff(_slants(np.diff(points, axis=0)))
    for above, below in pairwise(places):
        for passed in range(above + 1, below):
            lever = lengths(points[[above, below]] - points[passed]).min() / length
            cost += (bends[passed - 1] / 0.5) ** 2 + leg.front * min((lever / 0.1) ** 2, 5.0)
    return float(cost)


def _hangs_from_blade(leg: LegChain, upper: int) -> bool:
    bone = leg.points[upper] - leg.points[upper - 1]
    least = max(0.12 * (leg.points[upper, 1] - leg.sole[1]), abs(bone[0]))
    return bool(-bone[1] > least and 5 < np.degrees(_slants(bone)) < 62)
