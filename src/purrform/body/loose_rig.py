"""Give each loose part a stiffness and a spring, in the tables that the solver reads.

Lengths are hip heights, and times are time units, so that gravity is 1.
"""

import math
from dataclasses import dataclass

import numpy as np

from purrform.body.capsules import fit_capsules
from purrform.body.loose_parts import LoosePart, find_loose_parts, hosts_of
from purrform.body.surface import Surface
from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.curves import lengths
from purrform.geometry.filters import Spring
from purrform.rig.model import Rig
from purrform.solver.channels import SPRINGS
from purrform.solver.loose_rig import LooseJoint
from purrform.solver.pose import SolverRig

_PENDULUM = 1.5  # a hanging rod's rate squared, times its length
_BENDING = 5.0  # the rate at which a beam of flesh rings, times length squared over thickness
# A part that stands up holds its own weight. By the sine of its slope, the most that it gives:
_STANDING = (-0.7, 0.0, 0.6), (0.95, 0.5, 0.28)
_LEAST_GIVE, _MOST_TURN = 0.15, 1.3  # radians, over a whole chain: for a push of 1, and at most
_RATES, _DAMPING = (1.3, 9.0), 0.3  # radians in a time unit
_TIP_GIVE = 2.5  # times that of a chain's root, which is thicker
_ROOT_RATE = 1.7  # a chain's root answers so many times sooner than its tip, so a wave runs down it
_LUMP_RATE, _LUMP_SHIFT = 4.5, 0.1  # the rate times the root of its width; share of that width
_MOST_SHIFT = 0.035
_WING_GIVE, _MOST_WING_TURN, _WING_RATE = 0.12, 0.1, 3.5  # as for a chain, above
_LIMP = 3.0, 6.0  # lengths over widths, between which a rope that was modelled level comes to hang
_DROOP = (-0.8, -0.4), (0.0, 0.9)  # by the sine of its slope: one that hangs already keeps its curl
_RAISED = 0.3  # the sine from which it was meant to stand up, as a tail is
_STUBBY = 0.3  # a shorter part meets neither the ground nor the body
_CLEARANCE = 0.035  # kept from the ground, since a curved part's skin sags below its bones
_HOOKED = -0.4  # the sine of an end's lean
_IN_REACH = 0.6  # a capsule is tried if it is this much further off than a part is long
_CURLED = 2.5  # or, for a tail, so many times its length, since the body may curl to meet it
_SLACK = 0.04  # a bone that rests against the body may sink so much further in
_ALIKE = 0.25  # springs that differ by less, in place and in the logarithm of rate, are one


@dataclass(frozen=True, eq=False)
class Mount:
    """Where a spring is fixed: between the girdles, and then along the neck and the head."""

    spring: Spring
    along: float  # 0 at the hips and 1 at the shoulders
    arms: Floats  # (3, 3): at rest, from that point to it, as the trunk, neck and head carry it


def with_loose_parts(rig: Rig, plain: SolverRig) -> tuple[SolverRig, tuple[Mount, ...]]:
    """A solver's rig with its loose parts and capsules filled in, and the mount of each spring."""
    rest, ends, legs, girdles = plain.rest, plain.ends, plain.legs, plain.girdles
    surface, regions = Surface.of(rig), hosts_of(rig)
    parts = find_loose_parts(rig, ends, surface)
    for part in parts:
        if part.kind == "chain":
            regions[part.joints[0] : ends[part.joints[0]]] = -1
    carriers, capsules = fit_capsules(rig.anatomy, rest, legs, surface, regions)

    joints = np.array([joint for part in parts for joint in part.joints], np.int64)
    shapes, berths = LooseJoint(np.zeros((len(joints), LooseJoint.width))), [capsules[:0, 0]]
    wanted, first = [np.empty((0, 11))], 0
    for part in parts:
        own = shapes[first : (first := first + len(part.joints))]
        rates = _shape(own, rig, rest, part)
        mount = _mount(rig, rest, girdles, part)
        wanted.append(np.column_stack([np.log(rates), np.tile(mount, (len(rates), 1))]))
        reach = np.where(own.girth < 0, -np.inf, part.length + _IN_REACH)
        tips = rest[list(part.joints)] + own.bone.values
        berths.append(_berths(capsules, tips, part.thickness / 2, reach).ravel())
    springs, mounts = _shared(np.vstack(wanted))

    tail = rest[list(rig.anatomy.tail)]
    tips = np.vstack([tail[1:], 2 * tail[-1:] - tail[-2:][:1]])
    reach = _CURLED * plain.tail_bone * np.arange(1, len(tips) + 1) + plain.tail_girth
    return plain._replace(
        loose_joints=np.column_stack([joints, springs]),
        loose_shapes=shapes.values,
        capsule_joints=carriers,
        capsules=capsules,
        loose_berths=np.concatenate(berths).reshape(-1, len(capsules)),
        tail_berths=_berths(capsules, tips, plain.tail_girth, reach),
    ), mounts


def _shape(into: LooseJoint, rig: Rig, rest: Floats, part: LoosePart) -> Floats:
    """Fill in a part's joints, and give the rate of each one's spring."""
    anatomy, count, stations = rig.anatomy, len(part.joints), rest[list(part.joints)]
    into.bone.values[:] = np.diff([*stations, part.tip], axis=0)
    into.tip.values[:] = part.tip - stations
    into.on_head, into.girth = part.host in (anatomy.head, anatomy.jaw), -1.0
    if part.kind == "bulge":
        rate = np.clip(_LUMP_RATE / math.sqrt(part.width), *_RATES)
        into.slide, into.most = rate**-2, min(_LUMP_SHIFT * part.width, _MOST_SHIFT)
        return np.array([rate])

    if part.kind == "wing":  # its own muscles hold it against the flank
        into.give, into.most = _WING_GIVE, _MOST_WING_TURN
        return np.array([_WING_RATE])

    # Weight and stiffness both pull it back, and it gives as far as weight has the say.
    swinging, bending = _PENDULUM / part.length, (_BENDING * part.thickness / part.length**2) ** 2
    is_rope = count > 2 and part.slope < _RAISED and part.tip[2] > rest[anatomy.spine[0], 2]
    limp = is_rope * np.interp(part.length / part.width, _LIMP, (0, 1))
    most = max(np.interp(part.slope, *_STANDING), limp * max(_STANDING[1]))
    give = np.clip(swinging / (swinging + bending), _LEAST_GIVE, most)
    into.droop = limp * np.interp(part.slope, *_DROOP)
    shares = np.linspace(1.0, _TIP_GIVE, count)
    into.give, into.most = 1 - (1 - give) ** (shares / shares.sum()), _MOST_TURN / count ** (2 / 3)
    if part.length > _STUBBY:
        into.away = away = _away(part, rest[anatomy.spine[len(anatomy.spine) // 2]])
        # An end that curls the other way stays curled, while the joints above can keep it up.
        onward = into.tip.values @ (math.sin(away), 0, math.cos(away)) / lengths(into.tip.values)
        laid = 1 + int(np.flatnonzero(onward > _HOOKED).max(initial=0))
        into.girth = min(part.thickness / 2, max(part.tip[1], 0.0)) + _CLEARANCE
        into.girth[:laid] += _CLEARANCE * (laid < count)
        into.bones = np.append(np.arange(laid, 0, -1), np.arange(count - laid, 0, -1))
    sooner = np.geomspace(1.0, _ROOT_RATE, count)[::-1]
    return np.asarray((math.sqrt(swinging / give) * sooner).clip(*_RATES))


def _away(part: LoosePart, middle: Floats) -> float:
    """The heading along which the ground lays a part out, for a trunk with that `middle`."""
    left, _, ahead = part.tip - middle
    if part.is_central:
        return math.atan2(0.0, ahead)
    if not part.is_flat:
        return math.atan2(left, 0.0)
    # A flap bends across its own plane, outwards or backwards.
    x, _, z = np.linalg.svd(part.skin.points - part.skin.middle, full_matrices=False)[2][2]
    sign = math.copysign(1.0, x * math.copysign(1.0, left) - z)
    return math.atan2(sign * x, sign * z)


def _mount(rig: Rig, rest: Floats, girdles: Floats, part: LoosePart) -> Floats:
    """A `Mount`'s `along` and `arms`, for the point of the midline beside a part's middle."""
    anatomy, point = rig.anatomy, part.skin.middle * (0, 1, 1)
    base, head = rest[[(*anatomy.neck, anatomy.head)[0], anatomy.head]]
    if part.host in (anatomy.head, anatomy.jaw):
        corners = [base, head, point]
    else:
        corners = [base if part.host in anatomy.neck else point, point, point]
    along = np.interp(corners[0][2], girdles[:, 2], (0, 1))
    start = girdles[0] + along * (girdles[1] - girdles[0])
    return np.append(along, np.diff([start, *corners], axis=0))


def _shared(wanted: Floats) -> tuple[Ints, tuple[Mount, ...]]:
    """Share the few springs among joints, from the logarithm of each one's rate and its mount."""
    if not len(wanted):
        return np.zeros(0, np.int64), ()
    apart = lengths(wanted - wanted[0])[None]  # from each spring's first joint, furthest first
    while len(apart) < SPRINGS and (nearest := apart.min(axis=0)).max() > _ALIKE:
        apart = np.vstack([apart, lengths(wanted - wanted[nearest.argmax()])])
    groups = apart.argmin(axis=0).astype(np.int64)
    means = [wanted[groups == group].mean(axis=0) for group in np.unique(groups)]
    return groups, tuple(
        Mount(Spring(math.exp(mean[0]), _DAMPING), float(mean[1]), mean[2:].reshape(3, 3))
        for mean in means
    )


def _berths(capsules: Floats, points: Floats, girth: float, reach: Floats) -> Floats:
    """The berths of some points at rest. Each tries the capsules within its `reach`."""
    first, last = capsules[:, :4], capsules[:, 4:]
    line, arms = (last - first)[:, :3], points[:, None] - first[:, :3]
    along = ((arms * line).sum(axis=2) / np.maximum(lengths(line) ** 2, 1e-12)).clip(0, 1)
    gaps = lengths(arms - along[..., None] * line) - first[:, 3] - along * (last - first)[:, 3]
    return np.where(gaps < reach[:, None], np.minimum(girth, gaps - _SLACK), -np.inf)
