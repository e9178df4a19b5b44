"""Fit a species' kinds of leg to a model's own bones and skin, as rows of `LegBuild`.

Lengths are hip heights and angles are radians. A ramp is the pair of values at which a weight is 0
and 1.
"""

import math

import numpy as np
from scipy.spatial.transform import Rotation

from purrform.body.leg_bends import Bend, bends_of, kinds_of
from purrform.body.species import species_of
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import lengths, unit
from purrform.geometry.filters import ease
from purrform.rig.model import Rig
from purrform.rig.skeleton import Leg
from purrform.solver.legs import girdle_of, is_front, side_of
from purrform.solver.pose import LOWER, UPPER, LegBuild
from purrform.species.schema import LegKind

# The bend that a straight leg keeps under load.
_STRAIGHT = 0.96  # the extension at rest from which a leg counts as straight
_LOCKED = math.radians(4)  # of a front knee, and the least of any joint
_UPRIGHT = math.radians(25)  # a species whose key poses all bend more has no straight legs
_RISE, _UNLOCKING = (0.09, 0.14), (0.3, 1.2)  # of `LegBuild`: for any other joint, and a front knee

# A planted foot.
_FLATTEST = 1.2, 0.95  # how far a hind and a front foot may lie back from upright
_USUAL_FOOT = 0.5  # a foot that stands flatter than this may lie back as much further
_HEELED = 0.55, 0.8  # ramp of a foot's angle at rest, over which its heel belongs on the ground
_TILTS = np.linspace(0.0, 1.5, 31)  # by which a bone is tipped over, to see when its skin touches
_TOUCH, _HEEL_PLAY = 0.003, 0.03  # how far that may press in; and radians that are added for a heel

_SHORTEST_PASTERN, _PAD, _HOLDS = 0.04, 0.02, 0.6  # a hoof has this weight on skin as low as a pad
_TOE_CURLS = {"hoofed": 1.85, "pillar": 0.8, "sprawled": 0.5}  # times the swing's own
_LONG_PAW = 0.27  # beyond its ball: a longer paw would dig in if it turned as far as its shank
_TRAILING_PAW, _FLAT_PAW = 0.3, 0.6  # `LegBuild.hang` of a sprawled paw, and of a plantigrade one

# A strut's top slides if its foot is long, but never far enough to show. These are fractions.
# Of the strut's height: the part that is its foot, and the longest foot that needs no slide.
_FOOT, _ROLLING_FOOT = 0.15, 0.21
_MOST_SLIDE, _SLIDE_ROOM = 0.65, 0.45  # of a step; and of the foot's length

_OUTWARDS = np.array([1.0, 0.6, 0.7])  # out, up, and fore or aft: where a sprawled knee points
_MOST_SPLAY = 0.8  # how far it is turned towards that, since the skin twists as much
_UNBENT = 0.03  # fraction of a leg's length: a knee that is nearer to its line points nowhere


def leg_builds(rig: Rig) -> LegBuild:
    builds = LegBuild(np.zeros((4, LegBuild.width)))
    for index, leg in enumerate(rig.anatomy.legs):
        build, girdle = LegBuild(builds.values[index]), girdle_of(index)
        kind, bend = kinds_of(rig)[girdle], bends_of(rig)[girdle]
        points = rig.skeleton.rest[[leg.upper, leg.lower, leg.foot, leg.toes]] / rig.hip_height
        _, down, forward = (points[3] - points[2]) * (1, -1, 1)
        foot = math.atan2(forward, down)

        build.prop = _prop(rig, index, kind, bend, points)
        is_knee = is_front(index) and bend.way > 0
        build.rise, build.unlocking = _RISE[is_knee], _UNLOCKING[is_knee]
        build.strut = rig.is_strut(leg)
        if build.strut:
            build.slide, build.most_slide = _strut_slide(leg.sole / rig.hip_height, points[1, 1])
        build.folding = kind == "hoofed" and not is_knee and rig.binding.nodes[leg.foot] is not None
        build.standing = lengths(rig.skeleton.rest[leg.top] / rig.hip_height - points[-1])
        build.flattest = _FLATTEST[girdle] + max(0.0, foot - _USUAL_FOOT)
        if rig.binding.nodes[leg.foot] is None:
            build.lowest_knee = _tipped(rig, leg, leg.lower, leg.upper, bend.way)[1]
        elif leg.paw == leg.toes:
            touching = foot + _tipped(rig, leg, leg.foot, leg.lower, -1.0)[0] + _HEEL_PLAY
            build.flattest = min(build.flattest, touching)
            build.heel = (kind == "plantigrade") * ease(np.array(foot), *_HEELED)
        build.toe_curl = _TOE_CURLS.get(kind, 1.0)
        toes = leg.sole[:, 2].max() / rig.hip_height - points[-1, 2]
        build.hang = _LONG_PAW / max(toes, _LONG_PAW)
        if kind == "plantigrade":
            build.hang = min(build.hang, _FLAT_PAW)
        if is_knee:  # the wrist's curl goes to the fetlock as well
            build.toe_curl = min(build.toe_curl, 1.0)
        if kind == "sprawled" and not build.strut:
            build.sprawled, build.hang = 1.0, _TRAILING_PAW
            build.plane[:], build.splay = _sprawl(points, side_of(index), bend.way)
    return builds


def hoof_of(rig: Rig, index: int) -> int:
    """The joint below a hoofed leg's fetlock that holds its sole, or else its `toes`."""
    leg, rest = rig.anatomy.legs[index], rig.skeleton.rest / rig.hip_height
    if kinds_of(rig)[girdle_of(index)] == "hoofed":
        points, shares = _skin(rig, rig.skeleton.subtree(leg.toes))
        sole = (shares > 0) & (points[:, 1] < _PAD)
        for joint in np.flatnonzero(rig.skeleton.parents == leg.toes).tolist():
            is_lower = rest[leg.toes, 1] - rest[joint, 1] > _SHORTEST_PASTERN
            if (
                is_lower
                and sole.any()
                and _skin(rig, rig.skeleton.subtree(joint))[1][sole].mean() > _HOLDS
            ):
                return int(joint)
    return leg.toes


def _prop(rig: Rig, index: int, kind: LegKind, bend: Bend, points: Floats) -> float:
    """The bend that a leg keeps under load, or 0 if it yields as a cat's does."""
    if rig.binding.nodes[rig.anatomy.legs[index].upper] is None:
        return abs(bend.rest)
    if kind == "sprawled":
        return 0.0
    if is_front(index) and bend.way > 0:
        return max(_LOCKED, bend.rest * (kind != "hoofed"))
    extension = lengths(points[-1] - points[0]) / lengths(np.diff(points, axis=0)).sum()
    if kind == "digitigrade" or extension < _STRAIGHT:
        return 0.0
    legs = species_of(rig).legs
    poses = np.radians(list((legs.front if is_front(index) else legs.hind).poses.values()))
    least = np.abs(poses[:, UPPER] - poses[:, LOWER]).min()
    if least > _UPRIGHT:
        return 0.0
    if bend.lower:  # and no further than its artist ever bends it
        least = min(least, max(bend.way * end for end in bend.lower))
    return float(max(least, bend.way * bend.rest, _LOCKED))


def _strut_slide(skin: Floats, height: float) -> tuple[float, float]:
    foot = max(np.ptp(skin[skin[:, 1] < skin[:, 1].min() + _FOOT * height, 2]), _PAD)
    share = np.clip(1 - _ROLLING_FOOT * height / foot, 0.0, _MOST_SLIDE)
    return float(share), float(_SLIDE_ROOM * min(foot, height))


def _skin(rig: Rig, joints: list[int]) -> tuple[Floats, Floats]:
    """Every vertex, and its weight on some joints."""
    chosen = np.isin(np.arange(len(rig.skeleton.parents)), joints)
    points = np.concatenate([part.positions for part in rig.parts]) / rig.hip_height
    return points, np.concatenate([(p.weights * chosen[p.joints]).sum(1) for p in rig.parts])


def _tipped(rig: Rig, leg: Leg, bone: int, above: int, way: float) -> tuple[float, float]:
    """How far a bone can tip about the ball of the paw before its skin, or fur, meets the ground.

    Also gives the height of its joint then. That goes forward if `way` is 1, and back if -1.
    """
    if leg.paw != leg.toes:  # its skin is the sole
        return 0.0, 0.0
    points, own = _skin(rig, rig.skeleton.subtree(bone, leg.toes))
    carried = _skin(rig, rig.skeleton.subtree(above, bone))[1]
    moved = own + carried > 0
    ball, joint = rig.skeleton.rest[[leg.toes, bone]] / rig.hip_height
    dropping = np.array([np.cos(_TILTS) - 1, -way * np.sin(_TILTS)])  # for each unit of y and z
    arms = own[moved, None] * (points[moved] - ball) + carried[moved, None] * (joint - ball)
    heights = points[moved, 1:2].clip(0) + arms[:, 1:] @ dropping
    last = np.append(heights.min(axis=0, initial=1.0)[1:] < -_TOUCH, True).argmax()
    return float(_TILTS[last]), float(joint[1] + (joint - ball)[1:] @ dropping[:, last])


def _sprawl(points: Floats, side: float, way: float) -> tuple[Floats, float]:
    """The rotation of a sprawled leg's plane at rest, and the swivel that turns its knee out."""
    up = unit(points[0] - points[-1])

    def across(direction: Floats) -> Floats:
        return np.asarray(direction - (direction @ up) * up)

    knee, outwards = across(points[1] - points[0]), unit(across(_OUTWARDS * (side, 1, way)))
    is_bent = lengths(knee) > _UNBENT * lengths(points[0] - points[-1])
    knee = unit(knee if is_bent else across(np.array([0.0, 0.0, way])))
    plane = Rotation.from_matrix(np.column_stack([np.cross(up, way * knee), up, way * knee]))
    splay = math.atan2(np.cross(knee, outwards) @ up, knee @ outwards)
    raised = unit(across(np.array([side, 1.0, 0.0])))
    is_out = knee @ raised > outwards @ raised
    return plane.as_quat(), 0.0 if is_out else float(np.clip(splay, -_MOST_SPLAY, _MOST_SPLAY))
