"""The race frame by frame: times, places, poses and headlines. The page and the video play it."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from purrform.errors import counted
from purrform.geometry.arrays import Floats
from purrform.sprites.drawing import PAPER, Colour
from purrform.sprites.sky import sky_at
from purrform.sprites.sprites import Player, Sprites
from purrform.step_race.competitors import Competitor
from purrform.step_race.days import (
    ACTIVITIES,
    MINUTES,
    RESTING,
    RUNNING,
    SLEEPING,
    TIRED,
    WALKING,
    Activity,
    activities,
    spells,
)

_HOLD = 0.8  # seconds; an activity that is shown at all lasts this long
_INTEREST = {SLEEPING: 0.3, RESTING: 0.7, TIRED: 1.6, WALKING: 1.6, RUNNING: 2.4}
_WORTH = {SLEEPING: 1.0, RESTING: 1.0, TIRED: 3.0, WALKING: 4.0, RUNNING: 12.0}  # of being seen

GOLD = "#f2b63c"
SYNTHETIC = "Synthetic data"
CROWN = ((0.1, 0.86), (0, 0.26), (0.28, 0.5), (0.5, 0.1), (0.72, 0.5), (1, 0.26), (0.9, 0.86))
CONFETTI_COLOURS = (GOLD, "#ff7a6b", "#5fd0c5", PAPER, "#b99cf0")
_CHANCE = random.Random(5).random
# For each piece: where it is across, its delay in seconds, its fall in heights a second, its spin.
CONFETTI = [
    tuple(
        round(v, 3) for v in (_CHANCE(), 1.2 * _CHANCE(), 0.34 + 0.3 * _CHANCE(), 4 + 6 * _CHANCE())
    )
    for _ in range(70)
]
# A tuft of grass in a unit square, and for each lane, where its tufts are across and up the verge.
TUFT = ((0.2, 1), (0, 0.4), (0.36, 0.72), (0.48, 0.1), (0.64, 0.72), (1, 0.34), (0.8, 1))
TUFTS = [[((n + _CHANCE()) / 9, _CHANCE()) for n in range(9)] for _ in range(8)]

_FINISH = 4.0  # seconds for which the result is shown, or a fifth of a short race
_SLACK = 0.03  # of the track
_SHORTEST_TRACK = 100  # steps


@dataclass(frozen=True)
class Runner:
    pose: int
    along: float  # 0 at the start, and 1 at the finish
    steps: int
    rank: int  # from 1, shared in a tie; 0 before its first step
    activity: Activity


@dataclass(frozen=True)
class RaceFrame:
    minute: float
    runners: tuple[Runner, ...]
    leader: int | None  # whose name the headline follows
    headline: str
    finished: float | None = None  # seconds since the finish

    @property
    def time(self) -> str:
        return "{:02}:{:02}".format(*divmod(int(self.minute), 60))


class Race:
    def __init__(self, competitors: Sequence[Competitor], title: str, *, synthetic: bool) -> None:
        self.competitors, self.title, self.synthetic = competitors, title, synthetic
        self.activities = [activities(each.day) for each in competitors]
        self.track = max(_SHORTEST_TRACK, *(each.day.total for each in competitors))  # steps

    @property
    def posts(self) -> list[int]:
        """Round numbers of steps to mark along the track, clear of the finish."""
        power = 10 ** math.floor(math.log10(self.track / 7))
        gap = next(n * power for n in (1, 2, 5, 10) if self.track <= 7 * n * power)
        return list(range(gap, int(0.94 * self.track), gap))

    def film(self, seconds: float, fps: int) -> list[RaceFrame]:
        total = round(seconds * fps)
        count = total - round(min(_FINISH, seconds / 5) * fps)
        edges = _clock_minutes(self.activities, count)
        minutes = np.append(edges[:-1], np.full(total - count, MINUTES))
        lanes = []
        for index, each in enumerate(self.competitors):
            acts = _shown(self.activities[index], edges, round(_HOLD * fps))
            steps = self._steps(index, minutes)
            along = _strides(steps[: count + 1], [*acts, acts[-1]], _SLACK * self.track)
            along = np.append(along[:-1], steps[count:]) / self.track
            acts += [self._ending(index)] * (total - count)
            poses = _poses(each.sprites, acts, fps)
            lanes.append(list(zip(poses, along.tolist(), steps.tolist(), acts, strict=True)))
        return [
            _frame(minute, states, (n - count) / fps if n >= count else None)
            for n, (minute, *states) in enumerate(zip(minutes.tolist(), *lanes, strict=True))
        ]

    def still(self, minute: float | None) -> RaceFrame:
        """Exactly what that minute held, or else the result."""
        at = MINUTES if minute is None else minute
        states = []
        for index, day in enumerate(self.activities):
            activity = self._ending(index) if minute is None else day[min(int(at), MINUTES - 1)]
            steps = float(self._steps(index, np.array([at]))[0])
            states.append((Player.of(activity.cycle).pose, steps / self.track, steps, activity))
        return _frame(at, states, _FINISH / 2 if minute is None else None)

    def _steps(self, index: int, minutes: Floats) -> Floats:
        day = self.competitors[index].day
        so_far = np.append(0, np.minimum(day.steps.cumsum(), day.total))
        so_far[-1] = day.total
        return np.asarray(np.interp(minutes, np.arange(MINUTES + 1), so_far))

    def _ending(self, index: int) -> Activity:
        """The winner dances on the line, and the others get their breath back."""
        totals = [each.day.total for each in self.competitors]
        rank = _rank(totals[index], totals)
        if len(totals) == 1 or not rank:
            return replace(RUNNING if rank else TIRED, words="finished", colour=GOLD)
        if rank == 1:
            return replace(RUNNING, words="winner!", colour=GOLD)
        suffix = {2: "nd", 3: "rd"}.get(rank, "th")
        return replace(TIRED, words=f"{rank}{suffix} place", colour=RESTING.colour)


def field_colours(hour: float) -> tuple[Colour, ...]:
    """Grass, mown grass, tufts, path and chalk: floodlit, so that dark avatars read at night."""
    sky = sky_at(hour)
    grass = _mix(_mix(sky.ground, (150, 196, 108), 0.35), (84, 140, 150), 0.55 * sky.night)
    path = _mix(_mix((244, 222, 172), sky.foot, 0.22), (150, 152, 190), 0.8 * sky.night)
    mown, tuft = (_mix(grass, (24, 90, 66), share) for share in (0.07, 0.3))
    return grass, mown, tuft, path, _mix(path, (255, 255, 255), 0.6)


def short(steps: int) -> str:
    return f"{steps / 1000:g}k" if steps >= 1000 else str(steps)


def _clock_minutes(days: Sequence[Sequence[Activity]], frames: int) -> Floats:
    """The minute at which each frame starts, and the last ends. Lively ones pass slowly."""
    interest = np.max([[_INTEREST[activity] for activity in day] for day in days], axis=0)
    window = np.hanning(41)
    eased = np.convolve(np.pad(interest, 20, "edge"), window, "valid")
    elapsed = np.append(0, eased.cumsum())
    return np.interp(np.linspace(0, elapsed[-1], frames + 1), elapsed, np.arange(MINUTES + 1))


def _shown(day: Sequence[Activity], minutes: Floats, hold: int) -> list[Activity]:
    """For each frame: the spells of `hold` frames or more that best agree with the day."""
    count = len(minutes) - 1
    hold = min(hold, count)
    gains = np.zeros((count + 1, len(ACTIVITIES)))  # for showing each one, summed up to a frame
    for index, activity in enumerate(ACTIVITIES):
        so_far = np.append(0, np.cumsum([each is activity for each in day]))
        share = np.diff(np.interp(minutes, np.arange(MINUTES + 1), so_far)) / np.diff(minutes)
        gains[1:, index] = np.cumsum(_WORTH[activity] * share - 1e-3 * (activity is not RESTING))
    # best[n] is the most that n frames can gain. `opening` is the best place to start each spell.
    best, choices = np.full(count + 1, -np.inf), [(0, 0)] * (count + 1)
    best[0] = 0
    lead, opening = np.full(len(ACTIVITIES), -np.inf), np.zeros(len(ACTIVITIES), int)
    for end in range(hold, count + 1):
        offer = best[end - hold] - gains[end - hold]
        opening[offer > lead] = end - hold
        lead = np.maximum(lead, offer)
        index = int((lead + gains[end]).argmax())
        best[end], choices[end] = lead[index] + gains[end, index], (int(opening[index]), index)
    frames: list[Activity] = []
    while count:
        start, index = choices[count]
        frames += [ACTIVITIES[index]] * (count - start)
        count = start
    return frames[::-1]


def _strides(steps: Floats, frames: Sequence[Activity], slack: float) -> Floats:
    """How far along an avatar is in each frame, given its true steps.

    It stands still through a rest of fewer than `slack` steps, and makes them up on the move.
    """
    last = len(steps) - 1
    knots = {0: 0.0, last: float(steps[-1])}
    for moving, start, end in spells([frame in (WALKING, RUNNING) for frame in frames]):
        first, final = float(steps[start]), float(steps[end - 1])
        if moving:
            continue
        if final - first > slack or (start, end) == (0, last + 1):
            knots |= dict(enumerate(steps[start:end].tolist(), start))
        else:
            level = 0.0 if start == 0 else final if end > last else (first + final) / 2
            knots[start] = knots[end - 1] = level
    places = sorted(knots)
    even = np.interp(np.arange(len(steps)), places, [knots[place] for place in places])
    # Between rests, keep most of the true changes of pace.
    true_even = np.interp(np.arange(len(steps)), places, steps[places])
    resting = np.array([frame not in (WALKING, RUNNING) for frame in frames])
    paced = even + np.where(resting, 0, 0.8 * (steps - true_even))
    ceiling = np.minimum.accumulate(np.where(resting, even, steps[-1])[::-1])[::-1]
    return np.asarray(np.maximum.accumulate(np.clip(paced, 0, ceiling)))


def _poses(sprites: Sprites, acts: Sequence[Activity], fps: int) -> list[int]:
    player, waited, poses = Player.of(acts[0].cycle), 0.0, []
    for activity in acts:
        gaits = {player.activity, activity.cycle}
        if len(gaits) > 1 and gaits != {"walk", "run"}:  # a cut need not wait for the pose to end
            player, waited = player.advance(activity.cycle), 0.0
        while waited >= (due := sprites.loops[player.activity].seconds * activity.slowness):
            player, waited = player.advance(activity.cycle), waited - max(due, 0.01)
        poses.append(player.pose)
        waited += 1 / fps
    return poses


def _frame(
    minute: float, states: Sequence[tuple[int, float, float, Activity]], finished: float | None
) -> RaceFrame:
    counts = [round(steps) for _, _, steps, _ in states]
    runners = tuple(
        Runner(pose, along, count, _rank(count, counts), activity)
        for (pose, along, _, activity), count in zip(states, counts, strict=True)
    )
    return RaceFrame(minute, runners, *_headline(counts, over=finished is not None), finished)


def _rank(steps: int, everyone: Sequence[int]) -> int:
    return 1 + sum(other > steps for other in everyone) if steps else 0


def _headline(counts: Sequence[int], *, over: bool) -> tuple[int | None, str]:
    best, *others = sorted(counts, reverse=True)
    if not best:
        return None, "A day of rest" if over else "On your marks"
    if not others:
        return 0, f"took {counted(best, 'step')}!" if over else "is on the way"
    if best == others[0]:
        return None, f"A dead heat, at {counted(best, 'step')}!" if over else "Neck and neck"
    lead = best - others[0]
    return counts.index(best), f"wins by {counted(lead, 'step')}!" if over else f"leads by {lead:,}"


def _mix(under: Colour, over: Colour, share: float) -> Colour:
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(under, over, strict=True))
    return red, green, blue
