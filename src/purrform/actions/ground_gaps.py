"""Measure the gap between the ground and a posed sample of the skin."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from purrform.actions.pose_timeline import PoseTimeline, Posture
from purrform.actions.postures import goals_for
from purrform.actions.site import Site
from purrform.body.proportions import HAUNCH, HEAD, RIBS, TAIL
from purrform.geometry import quaternions
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import lengths, turned
from purrform.solver.channels import Goals
from purrform.solver.legs import FRONT_LEGS, LEFT_LEGS, RIGHT_LEGS
from purrform.solver.pose import FOOT, LOWER, TOES, UPPER
from purrform.solver.rows import solve_rows
from purrform.stage.block_table import block_table
from purrform.stage.solids import Solids

REGIONS = (HAUNCH, RIBS, HEAD)  # that the trunk and the neck can raise
_YIELD = 10.0  # times further that a chest may come down than its laid elbow
_CARRIED = 0.1  # the `hold` from which a paw counts as carried
_POSED, _SKINNED = 128, 16  # postures at once
# The rest are hip heights.
PRESS = 0.002  # how far fur gives
_SWUNG_CLEAR = 0.06  # how far the solver can swing a carried leg out of the ground, with no flip
_CUSHION = 0.007  # under an elbow, which lifts its paw by far more if it has to be corrected
_DROP, _BLOCK_SIZE = 1.0, 20.0  # of the floor, to take it out of the way; of a site's plane
_NEAR = 0.45  # higher skin is not looked under


def gaps_of(timeline: PoseTimeline, postures: Posture) -> Floats:
    """(postures, regions): how much lower each may go."""
    gaps = np.empty((len(postures.values), len(REGIONS)))
    for first in range(0, len(postures.values), _POSED):
        rows = slice(first, first + _POSED)
        goals = goals_for(timeline.body, timeline.site, postures[rows])
        # With no floor to be corrected by, an elbow shows how far its girdle is too low.
        goals.legs.floor -= _DROP
        frames = frames_of(timeline, goals)
        gaps[rows] = skin_gaps(timeline, frames, REGIONS)
        if timeline.fit.neckless:
            gaps[rows, RIBS] = gaps[rows, RIBS:].min(axis=1)
        legs = _leg_gaps(timeline, postures[rows], goals, frames)
        gaps[rows, :2] = np.minimum(gaps[rows, :2], legs)
    return gaps + PRESS


def skin_gaps(timeline: PoseTimeline, frames: Floats, regions: Sequence[int]) -> Floats:
    """(postures, regions): from the ground up to the lowest skin."""
    site, volume = timeline.site, timeline.body.volume
    gaps = np.empty((frames.shape[2], len(regions)))
    reach = volume.extent + float(np.hypot(*frames[::2, 3::4]).max())
    level = site.level == 0 and not site.slope.any()
    bare = level and site.terrain.is_bare(site.origin[None], reach)
    for first in range(0, frames.shape[2], _SKINNED):
        own = np.ascontiguousarray(frames[..., first : first + _SKINNED])
        for column, region in enumerate(regions):
            skin = volume.skins[region]
            # The tail was laid on the plane, so only that shows how far its hair hangs.
            above = skin @ own[1] if bare else _above(site, skin, own, region == TAIL)
            gaps[first : first + _SKINNED, column] = above.min(axis=0, initial=_NEAR)
    return gaps


def _leg_gaps(timeline: PoseTimeline, postures: Posture, goals: Goals, frames: Floats) -> Floats:
    """(postures, girdles): how much lower each may go, for the legs that stand under it.

    A knee or an elbow may meet the ground, or a leg that can fold no further push its paw away.
    """
    solver_rig, site = timeline.body.solver_rig, timeline.site
    joints = solver_rig.legs[:, [UPPER, LOWER, FOOT, TOES]].T
    # A fetlock that sinks under load has not been pushed away, so the ball is taken from the hoof.
    movers = np.vstack([joints[:-1], solver_rig.hooves])
    own = frames.reshape(3, -1, 4, len(postures.values))[:, movers]
    rest = np.dstack([solver_rig.rest[joints], np.ones(joints.shape)])
    top, knee, heel, ball = np.einsum("ajlkp,jlk->jpla", own, rest)
    legs = goals.legs
    wanted = legs.ball.values.copy()
    wanted[..., ::2] -= site.origin

    def height(joint: Floats) -> Floats:
        """Above the plane by which the solver would have corrected it."""
        rise = (legs.slope.values * (joint - wanted)[..., ::2]).sum(axis=-1)
        return np.asarray(joint[..., 1] - legs.floor - _DROP - rise)

    clear = height(knee) - solver_rig.girths[:, LOWER]
    margin = clear - _CUSHION
    if timeline.fit.shrugs:  # such an elbow is laid down early, and stays while the chest follows
        spare = _CUSHION + _YIELD * np.maximum(margin[:, FRONT_LEGS] + _CUSHION, 0.0)
        margin[:, FRONT_LEGS] += legs[FRONT_LEGS].flat.clip(0) * spare
    pushed = lengths(ball - top) - lengths(wanted - top)
    pushed *= 1 - np.tile(timeline.body.limbs.struts, 2)  # a strut rises into the trunk instead
    margin = np.where(pushed > PRESS, np.minimum(margin, -2 * pushed), margin)
    hock = height(heel) - solver_rig.girths[:, FOOT]
    carried = np.minimum(clear, hock) + _SWUNG_CLEAR
    margin += np.minimum(postures.legs.hold / _CARRIED, 1.0) * (carried - margin)
    return np.asarray(np.minimum(margin[:, LEFT_LEGS], margin[:, RIGHT_LEGS]))


def skin_points(timeline: PoseTimeline, postures: Posture) -> Floats:
    """(points, 3) of the trunk, head and legs in all the postures, from the site's origin."""
    body = timeline.body
    frames = frames_of(timeline, goals_for(body, timeline.site, postures))
    joints = body.solver_rig.legs[:, LOWER:].ravel()
    rest = np.column_stack([body.solver_rig.rest[joints], np.ones(len(joints))])
    legs = np.einsum("ajkp,jk->ajp", frames.reshape(3, -1, 4, frames.shape[2])[:, joints], rest)
    skins = [[body.volume.skins[region] @ axis for axis in frames] for region in REGIONS]
    return np.concatenate([legs, *skins], axis=1).reshape(3, -1).T


def _above(site: Site, skin: sparse.csr_array, frames: Floats, on_plane: bool) -> Floats:
    """(points, postures): the skin's height over the ground, or over the site's plane."""
    x, y, z = (skin @ axis for axis in frames)
    rise = turned(site.slope, np.array(site.heading))
    plane = site.level + rise[0] * x + rise[1] * z
    if on_plane:
        return np.asarray(y - plane)
    points = np.empty((*x.shape, 2))
    points[..., 0], points[..., 1] = x + site.origin[0], z + site.origin[1]
    near = y - plane < _NEAR
    plane[near] = site.bedded(points[near], plane[near])
    return np.asarray(y - plane)


def _as_block(site: Site) -> Solids:
    """The site's plane as a block, for the tail to lie on."""
    uphill, rise = site.heading + np.arctan2(*site.slope), _BLOCK_SIZE / 2 * lengths(site.slope)
    (x, z), ends = site.origin, (site.level - float(rise), site.level + float(rise))
    return Solids(block_table([(x, z, uphill, _BLOCK_SIZE, _BLOCK_SIZE, *ends)]), floor=ends[0])


def frames_of(timeline: PoseTimeline, goals: Goals) -> Floats:
    """Each joint's skinning transform from the site's origin, as (3, joints * 4, postures)."""
    site, solver_rig = timeline.site, timeline.body.solver_rig
    rotations, shifts = solve_rows(solver_rig, goals.values, _as_block(site))
    frames = np.zeros((len(solver_rig.rest), len(goals.values), 4, 4))
    frames[..., :3, :3] = quaternions.to_matrix(rotations.swapaxes(0, 1).astype(float))
    frames[..., :3, 3], frames[..., 3, 3] = shifts.swapaxes(0, 1) + solver_rig.rest[:, None], 1.0
    # A joint turns about its own place at rest, and is then carried by its parent.
    frames[..., :3, 3] -= np.einsum("jfmn,jn->jfm", frames[..., :3, :3], solver_rig.rest)
    for joint, parent in enumerate(solver_rig.parents.tolist()):
        if parent >= 0:
            frames[joint] = frames[parent] @ frames[joint]
    frames[..., :3:2, 3] -= site.origin
    return frames[..., :3, :].transpose(2, 0, 3, 1).reshape(3, 4 * len(solver_rig.rest), -1)
