"""Ground contact: rest the body on the ground, by posing its skin and measuring the gap.

Poses are written from a few thicknesses, which is only a first guess at where any one model's
haunch, breast or chin will touch.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from purrform.actions.pose_timeline import PoseTimeline, Posture, Site
from purrform.actions.postures import goals_for
from purrform.body.proportions import HAUNCH, HEAD, RIBS
from purrform.geometry import quaternions
from purrform.geometry.arrays import Bools, Floats
from purrform.geometry.curves import lengths, resample, turned
from purrform.geometry.filters import envelope
from purrform.solver.channels import Goals, ReachMargin
from purrform.solver.kernel import PackedTracks, SolverInput, solve
from purrform.solver.legs import FRONT, FRONT_LEGS, LEFT_LEGS, RIGHT_LEGS
from purrform.solver.pose import LOWER, TOES, UPPER
from purrform.stage.block_table import block_table
from purrform.stage.solids import Solids

_REGIONS = (HAUNCH, RIBS, HEAD)
_COLUMN = Posture.columns()
_COLUMNS = [_COLUMN.hind, _COLUMN.front, _COLUMN.neck.pitch]  # what raises each region
_NOD, _DEEPEST_NOD = _COLUMN.head.pitch, 0.7  # the head's pitch, and its most radians
_REACH, _STRAIGHT_REACH = 0.93, 1.7  # the share of a leg's length; more for a straight one
_RELAXATION, _SETTLING, _LIFTING = 0.85, 7, 3  # the share of a gap closed in a pass; and passes
_NECK_LEVER, _PLANTED = 1.3, 0.05  # neck lengths to the chin; the most `air` of a planted paw
_HIGHEST_NECK = -0.7  # the least radians of pitch that keep a head out of the ground
_YIELD = 10.0  # times further that a chest may come down than its laid elbow
_STEP = 0.25  # time units between checks of a movement
_HOLD, _BESIDE, _LOWERING, _RAISING = 20, 8, 4, 3  # checks: in a hold, around a move, and to ease
_POSED, _SKINNED = 128, 16  # postures at once
# The rest are hip heights.
_PRESS = 0.002  # how far fur gives
_CUSHION = 0.007  # under an elbow, which lifts its paw by far more if it has to be corrected
_DROP, _BLOCK_SIZE = 1.0, 20.0  # of the floor, to take it out of the way; of a site's plane
_NEAR, _MOST = 0.45, 0.3  # higher skin is not looked under, and no wider gap is believed
_LEAST_LEVER, _LEAST_SQUARE = 0.2, 0.1  # of a neck; of a girdle's height over a paw
_SILENCE = PackedTracks(
    np.empty((0, 3)), np.empty((0, 4), np.int64), np.empty(0, np.int64), np.empty(0, np.float32)
)


@dataclass(frozen=True, eq=False)
class Lifts:
    """What has to be added to keyed postures to keep them out of the ground."""

    times: Floats
    amounts: Floats  # (times, regions)

    def add_to(self, postures: Posture, times: Floats) -> Posture:
        postures.values[:, _COLUMNS] += resample(times, self.times, self.amounts)
        return postures


def rest_on_ground(timeline: PoseTimeline) -> Lifts:
    """Adjust the moves that end on the ground, and find the lifts that the others need."""
    gains = np.array([1.0, 1.0, -1 / max(_NECK_LEVER * timeline.body.neck, _LEAST_LEVER)])
    columns = [*_COLUMNS, _NOD]
    amended = [change for change in timeline.changes if any(map(change.moves, columns))]
    for when in sorted({when for when, _ in timeline.contacts}):
        regions = [region for time, region in timeline.contacts if time == when]
        posture = timeline.postures(np.array([when]))
        for _ in range(_SETTLING):
            latest = timeline.postures(np.array([when]), amended)
            posture.values[:, columns] = latest.values[:, columns]
            gaps = _gaps(timeline, posture)[0]
            for region in regions:
                by = -_RELAXATION * gains[region] * np.clip(gaps[region], -_MOST, _MOST)
                if region == RIBS:
                    upright = np.cos(posture.rolls[0, FRONT]) ** 2
                    by = max(by, upright * timeline.fit.lowest_chest - posture.front[0])
                if region == HEAD:
                    by = max(by, _HIGHEST_NECK - posture.neck.pitch[0])
                spare = timeline.fit.lowest_neck - posture.neck.pitch[0]
                if region == HEAD and by > spare:  # a short neck leaves the rest to the head
                    nod = min((by - spare) / 2, _DEEPEST_NOD - posture.head.pitch[0])
                    timeline.amend(when, _NOD, nod)
                    by = spare
                timeline.amend(when, _COLUMNS[region], float(by))

    times = _moments(timeline)
    postures, amounts = timeline.postures(times), np.zeros((len(times), len(_REGIONS)))
    amounts[:, :2] -= envelope(_overreach(timeline, postures), _LOWERING)
    sunk, moved = np.zeros_like(amounts), np.ones(len(times), bool)
    for _ in range(_LIFTING):
        lifted = postures[moved]
        lifted.values[:, _COLUMNS] += amounts[moved]
        sunk[moved] = np.clip(-_gaps(timeline, lifted) - _PRESS, 0.0, _MOST)
        if not sunk.any():
            break
        raised = gains * envelope(sunk, _RAISING)
        amounts, moved = amounts + raised, raised.any(axis=1)
        amounts[:, HEAD] = np.maximum(
            amounts[:, HEAD], (_HIGHEST_NECK - postures.neck.pitch).clip(None, 0)
        )
    return Lifts(times, amounts)


def _overreach(timeline: PoseTimeline, postures: Posture) -> Floats:
    """(postures, 2): how much lower each girdle must be for its planted paws to hold."""
    goals, body = goals_for(timeline.body, timeline.site, postures), timeline.body
    legs = goals.legs
    lines = np.tile(goals.masses.values, (1, 2, 1))
    lines -= legs.ball.values
    lines[..., ::2] += turned(np.outer(body.sockets, [1, 0]), np.array(timeline.site.heading))
    reach = (_REACH + _STRAIGHT_REACH * body.solver_rig.straight) * body.reach
    drop = np.tile(body.limbs.socket_drop, 2)  # a strut swings from below its girdle
    reach = np.where(drop > 0, body.reach - drop, reach)
    most = drop + np.sqrt(np.maximum(reach**2 - lengths(lines[..., ::2]) ** 2, _LEAST_SQUARE))
    over = np.where(legs.air < _PLANTED, lines[..., 1] - most, 0.0).clip(0, _MOST)
    return np.asarray(np.maximum(over[:, LEFT_LEGS], over[:, RIGHT_LEGS]))


def _moments(timeline: PoseTimeline) -> Floats:
    """Times that cover every movement, and skip the holds between."""
    spans = np.array(sorted((change.start, change.end) for change in timeline.changes))
    ends = np.maximum.accumulate(spans[:, 1])
    breaks = np.flatnonzero(spans[1:, 0] > ends[:-1] + _HOLD * _STEP)
    starts, stops = spans[np.append(0, breaks + 1), 0], ends[np.append(breaks, -1)]
    return np.concatenate([
        np.arange(start - _BESIDE * _STEP, stop + _BESIDE * _STEP, _STEP)
        for start, stop in zip(starts, stops, strict=True)
    ])  # fmt: skip


def _gaps(timeline: PoseTimeline, postures: Posture) -> Floats:
    """(postures, regions): from the ground up to the lowest skin."""
    site, volume = timeline.site, timeline.body.volume
    gaps = np.empty((len(postures.values), len(_REGIONS)))
    for first in range(0, len(postures.values), _POSED):
        rows = slice(first, first + _POSED)
        goals = goals_for(timeline.body, site, postures[rows])
        # With no floor to be corrected by, an elbow shows how far its girdle is too low.
        goals.legs.floor -= _DROP * ~_is_held(postures[rows])
        frames = _frames(timeline, goals)
        reach = volume.extent + float(np.hypot(*frames[::2, 3::4]).max())
        level = site.level == 0 and not site.slope.any()
        bare = level and site.terrain.is_bare(site.origin[None], reach)
        for some in range(0, frames.shape[2], _SKINNED):
            own = np.ascontiguousarray(frames[..., some : some + _SKINNED])
            for region in _REGIONS:
                skin = volume.skins[region]
                above = skin @ own[1] if bare else _above(site, skin, own)
                gaps[first + some :][:_SKINNED, region] = above.min(axis=0, initial=_NEAR)
        if timeline.fit.neckless:
            gaps[rows, RIBS] = gaps[rows, RIBS:].min(axis=1)
        legs = _leg_gaps(timeline, postures[rows], goals, frames)
        gaps[rows, :2] = np.minimum(gaps[rows, :2], legs)
    return gaps + _PRESS


def _leg_gaps(timeline: PoseTimeline, postures: Posture, goals: Goals, frames: Floats) -> Floats:
    """(postures, girdles): how much lower each may go, for the legs that stand under it.

    A knee or an elbow may meet the ground, or a leg that can fold no further push its paw away.
    """
    solver_rig, site = timeline.body.solver_rig, timeline.site
    joints = solver_rig.legs[:, [UPPER, LOWER, TOES]].T
    own = frames.reshape(3, -1, 4, len(postures.values))[:, joints]
    rest = np.dstack([solver_rig.rest[joints], np.ones(joints.shape)])
    top, knee, ball = np.einsum("ajlkp,jlk->jpla", own, rest)
    legs = goals.legs
    wanted = legs.ball.values.copy()
    wanted[..., ::2] -= site.origin
    # The plane by which the solver would have corrected it.
    rise = (legs.slope.values * (knee - wanted)[..., ::2]).sum(axis=-1)
    ground = legs.floor + _DROP + rise
    margin = knee[..., 1] - ground - solver_rig.girths[:, LOWER] - _CUSHION
    if timeline.fit.shrugs:  # such an elbow is laid down early, and stays while the chest follows
        spare = _CUSHION + _YIELD * np.maximum(margin[:, FRONT_LEGS] + _CUSHION, 0.0)
        margin[:, FRONT_LEGS] += legs[FRONT_LEGS].flat.clip(0) * spare
    pushed = lengths(ball - top) - lengths(wanted - top)
    pushed *= 1 - np.tile(timeline.body.limbs.struts, 2)  # a strut rises into the trunk instead
    margin = np.where(pushed > _PRESS, np.minimum(margin, -2 * pushed), margin)
    margin = np.where(_is_held(postures), _NEAR, margin)
    return np.asarray(np.minimum(margin[:, LEFT_LEGS], margin[:, RIGHT_LEGS]))


def _is_held(postures: Posture) -> Bools:
    return np.asarray(postures.legs.hold > 1e-6)


def _above(site: Site, skin: sparse.csr_array, frames: Floats) -> Floats:
    """(points, postures): how far the skin is above the ground."""
    x, y, z = (skin @ axis for axis in frames)
    rise = turned(site.slope, np.array(site.heading))
    plane = site.level + rise[0] * x + rise[1] * z
    points = np.empty((*x.shape, 2))
    points[..., 0], points[..., 1] = x + site.origin[0], z + site.origin[1]
    floor = np.where(y - plane < _NEAR, site.bedded(points, plane), plane)
    return np.asarray(y - floor)


def _as_block(site: Site) -> Solids:
    """The site's plane as a block, for the tail to lie on."""
    uphill, rise = site.heading + np.arctan2(*site.slope), _BLOCK_SIZE / 2 * lengths(site.slope)
    (x, z), ends = site.origin, (site.level - float(rise), site.level + float(rise))
    return Solids(block_table([(x, z, uphill, _BLOCK_SIZE, _BLOCK_SIZE, *ends)]), floor=ends[0])


def _frames(timeline: PoseTimeline, goals: Goals) -> Floats:
    """Each joint's skinning transform from the site's origin, as (3, joints * 4, postures)."""
    site, solver_rig = timeline.site, timeline.body.solver_rig
    table = np.ascontiguousarray(goals.values.repeat(4, axis=0))  # the solver blends four rows
    margin = np.zeros((1, ReachMargin.width))
    given = SolverInput(0.0, 1.0, table, margin, _as_block(site), _SILENCE, _SILENCE)
    times = 4.0 * np.arange(len(goals.values)) + 1
    rotations, shifts = solve(solver_rig, given, times, 1.0)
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
