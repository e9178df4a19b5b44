"""Ground contact: rest the body on the ground, by posing its skin and measuring the gap.

Poses are written from a few thicknesses, which is only a first guess at where any one model's
haunch, breast or chin will touch.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from purrform.actions.ground_gaps import PRESS, REGIONS, frames_of, gaps_of, skin_gaps
from purrform.actions.pose_timeline import PoseTimeline, Posture
from purrform.actions.postures import goals_for
from purrform.body.proportions import HEAD, RIBS, SHANKS, STERNUM, TAIL
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import lengths, resample, turned
from purrform.geometry.filters import envelope
from purrform.solver.legs import FRONT, FRONT_LEGS, LEFT_LEGS, LF, RIGHT_LEGS, girdle_of
from purrform.solver.pose import FOOT

_COLUMN = Posture.columns()
_COLUMNS = [_COLUMN.hind, _COLUMN.front, _COLUMN.neck.pitch]  # what raises each of `REGIONS`
_LIFTED = [*_COLUMNS, *_COLUMN.legs.bed, *_COLUMN.legs.up, _COLUMN.fringe]
_NOD, _DEEPEST_NOD = _COLUMN.head.pitch, 0.7  # the head's pitch, and its most radians
_REACH, _STRAIGHT_REACH = 0.93, 1.7  # the share of a leg's length; more for a straight one
_RELAXATION, _SETTLING, _LIFTING = 0.85, 7, 3  # the share of a gap closed in a pass; and passes
_NECK_LEVER, _PLANTED = 1.3, 0.05  # neck lengths to the chin; the most `air` of a planted paw
_LAID = 0.3  # the `flat` from which a leg counts as laid down
_HIGHEST_NECK = -0.7  # the least radians of pitch that keep a head out of the ground
_STEP = 0.25  # time units between checks of a movement
_HOLD, _BESIDE, _LOWERING, _RAISING = 20, 8, 4, 3  # checks: in a hold, around a move, and to ease
# The rest are hip heights.
_FLESH = 0.012  # how far a shank or a tail gives
_SLACK, _MOST_SHRUG = 0.02, 0.16  # a gap under the chest that is left; the most that shoulders give
_MOST = 0.3  # no wider gap is believed
_LEAST_LEVER, _LEAST_SQUARE = 0.2, 0.1  # of a neck; of a girdle's height over a paw


@dataclass(frozen=True, eq=False)
class Lifts:
    """What has to be added to keyed postures to keep them out of the ground."""

    times: Floats
    amounts: Floats  # (times, columns)
    replays: Sequence[tuple[float, float, float]]  # as a timeline's, in which there are no times

    def add_to(self, postures: Posture, times: Floats) -> Posture:
        for start, end, period in self.replays:
            is_replay = (start < times) & (times < end)
            times = np.where(is_replay, start - (start - times) % period, times)
        postures.values[:, _LIFTED] += resample(times, self.times, self.amounts)
        return postures


def rest_on_ground(timeline: PoseTimeline) -> Lifts:
    """Adjust the moves that end on the ground, and find the lifts that the others need."""
    gains = np.array([1.0, 1.0, -1 / max(_NECK_LEVER * timeline.body.neck, _LEAST_LEVER)])
    for when in sorted({when for when, _ in timeline.contacts}):
        regions = [region for time, region in timeline.contacts if time == when]
        _settle(timeline, when, regions, gains)
        if _sink_between_legs(timeline, when, regions):
            _settle(timeline, when, regions, gains)

    times = _moments(timeline)
    postures, amounts = timeline.postures(times), np.zeros((len(times), len(REGIONS)))
    amounts[:, :2] -= envelope(_overreach(timeline, postures), _LOWERING)
    sunk, moved = np.zeros_like(amounts), np.ones(len(times), bool)
    for attempt in range(_LIFTING + 1):
        lifted = postures[moved]
        lifted.values[:, _COLUMNS] += amounts[moved]
        sunk[moved] = np.clip(-gaps_of(timeline, lifted) - PRESS, 0.0, _MOST)
        if attempt == _LIFTING:  # a neck that is too short to lift its head leaves it to the chest
            sunk = np.outer(np.maximum(sunk[:, HEAD] - _FLESH, 0.0), np.equal(REGIONS, RIBS))
        if not sunk.any():
            break
        raised = gains * envelope(sunk, _RAISING)
        amounts, moved = amounts + raised, raised.any(axis=1)
        amounts[:, HEAD] = np.maximum(
            amounts[:, HEAD], (_HIGHEST_NECK - postures.neck.pitch).clip(None, 0)
        )
    postures.values[:, _COLUMNS] += amounts
    return Lifts(times, np.hstack([amounts, _limb_lifts(timeline, postures)]), timeline.replays)


def _settle(timeline: PoseTimeline, when: float, regions: list[int], gains: Floats) -> None:
    """Have some regions touch the ground at some time, as nearly as the legs and neck allow."""
    columns = [*_COLUMNS, _NOD]
    amended = [change for change in timeline.changes if any(map(change.moves, columns))]
    posture = timeline.postures(np.array([when]))
    for _ in range(_SETTLING):
        latest = timeline.postures(np.array([when]), amended)
        posture.values[:, columns] = latest.values[:, columns]
        gaps = gaps_of(timeline, posture)[0]
        for region in regions:
            by = -_RELAXATION * gains[region] * np.clip(gaps[region], -_MOST, _MOST)
            if region == RIBS:
                upright = np.cos(posture.rolls[0, FRONT]) ** 2
                lowest = timeline.fit.lowest_chest - posture.legs[LF].shrug[0]
                by = max(by, upright * lowest - posture.front[0])
            if region == HEAD:
                by = max(by, _HIGHEST_NECK - posture.neck.pitch[0])
            spare = timeline.fit.lowest_neck - posture.neck.pitch[0]
            if region == HEAD and by > spare:  # a short neck leaves the rest to the head
                nod = min((by - spare) / 2, _DEEPEST_NOD - posture.head.pitch[0])
                timeline.amend(when, _NOD, nod)
                by = spare
            timeline.amend(when, _COLUMNS[region], float(by))


def _sink_between_legs(timeline: PoseTimeline, when: float, regions: list[int]) -> bool:
    """Let a chest that its laid forelegs prop up come down between them. Say if it had to."""
    posture = timeline.postures(np.array([when]))
    legs = posture.legs[FRONT_LEGS]
    if RIBS not in regions or not timeline.body.volume.skins[STERNUM].shape[0]:
        return False
    if abs(legs.flat).min() < _LAID:
        return False
    frames = frames_of(timeline, goals_for(timeline.body, timeline.site, posture))
    gap = skin_gaps(timeline, frames, [STERNUM])[0, 0]
    by = min(gap - _SLACK, _MOST_SHRUG - legs.shrug.max())
    if by > 0:
        timeline.shrug(when, FRONT, float(by))
    return bool(by > 0)


def _limb_lifts(timeline: PoseTimeline, postures: Posture) -> Floats:
    """The last columns of `_LIFTED`, which keep the shanks and the tail out of the ground.

    The solver knows only how thin a joint is. A laid leg is tipped up from its paw, which stays.
    """
    fit, legs, bones = timeline.fit, postures.legs, timeline.body.solver_rig.bones
    levers = [max(bones[leg, FOOT - girdle_of(leg) :].sum(), _LEAST_LEVER) for leg in range(4)]
    # The solver lays down a hock, and an elbow under a blade. Any other joint lies as it can.
    laid = np.tile([fit.heeled, fit.shrugs], 2) * (legs.flat / _LAID).clip(0, 1)
    spared = _FLESH * (1 - legs.air.clip(0, 1) ** 2)  # a planted paw is the last thing to lift
    columns = _LIFTED[len(_COLUMNS) :]
    amounts, moved = np.zeros((len(laid), len(columns))), np.arange(len(laid))
    for _ in range(_LIFTING - 1):
        lifted, sunk = postures[moved], np.zeros((len(laid), len(SHANKS) + 1))
        lifted.values[:, columns] += amounts[moved]
        frames = frames_of(timeline, goals_for(timeline.body, timeline.site, lifted))
        sunk[moved] = np.clip(-skin_gaps(timeline, frames, [*SHANKS, TAIL]) - _FLESH, 0.0, _MOST)
        if not sunk.any():
            break
        raised = envelope(sunk, _RAISING)
        shanks, tail, moved = raised[:, :-1], raised[:, -1:], np.flatnonzero(raised.any(axis=1))
        amounts += np.hstack([laid * shanks / levers, (1 - laid) * (shanks - spared).clip(0), tail])
    return amounts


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
    """Times that cover every movement, and skip the holds and the replays between."""
    spans = np.array(sorted((change.start, change.end) for change in timeline.changes))
    ends = np.maximum.accumulate(spans[:, 1])
    breaks = np.flatnonzero(spans[1:, 0] > ends[:-1] + _HOLD * _STEP)
    starts, stops = spans[np.append(0, breaks + 1), 0], ends[np.append(breaks, -1)]
    times = np.concatenate([
        np.arange(start - _BESIDE * _STEP, stop + _BESIDE * _STEP, _STEP)
        for start, stop in zip(starts, stops, strict=True)
    ])  # fmt: skip
    for start, end, _ in timeline.replays:
        times = times[(times < start + _STEP) | (times > end - _STEP)]
    return times
