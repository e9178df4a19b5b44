"""Everything that a frame of the race shows. The page and the video both play this."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from purrform.cycles.algebra import Player
from purrform.cycles.race.activity import RESTING, RUNNING, TIRED, Activity, activities
from purrform.cycles.race.cast import Competitor
from purrform.cycles.race.days import MINUTES
from purrform.cycles.race.looks import GOLD
from purrform.cycles.race.pacing import HOLD, clock_minutes, shown, strides
from purrform.cycles.sprites import Sprites
from purrform.geometry.arrays import Floats

FINISH = 4.0  # seconds for which the result is shown, or a fifth of a short race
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
class Frame:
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

    def film(self, seconds: float, fps: int) -> list[Frame]:
        total = round(seconds * fps)
        count = total - round(min(FINISH, seconds / 5) * fps)
        edges = clock_minutes(self.activities, count)
        minutes = np.append(edges[:-1], np.full(total - count, MINUTES))
        lanes = []
        for index, each in enumerate(self.competitors):
            acts = shown(self.activities[index], edges, round(HOLD * fps))
            steps = self._steps(index, minutes)
            along = strides(steps[: count + 1], [*acts, acts[-1]], _SLACK * self.track)
            along = np.append(along[:-1], steps[count:]) / self.track
            acts += [self._ending(index)] * (total - count)
            poses = _poses(each.sprites, acts, fps)
            lanes.append(list(zip(poses, along.tolist(), steps.tolist(), acts, strict=True)))
        return [
            _frame(minute, states, (n - count) / fps if n >= count else None)
            for n, (minute, *states) in enumerate(zip(minutes.tolist(), *lanes, strict=True))
        ]

    def still(self, minute: float | None) -> Frame:
        """Exactly what that minute held, or else the result."""
        at = MINUTES if minute is None else minute
        states = []
        for index, day in enumerate(self.activities):
            activity = self._ending(index) if minute is None else day[min(int(at), MINUTES - 1)]
            steps = float(self._steps(index, np.array([at]))[0])
            states.append((Player.of(activity.cycle).pose, steps / self.track, steps, activity))
        return _frame(at, states, FINISH / 2 if minute is None else None)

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


def _rank(steps: int, everyone: Sequence[int]) -> int:
    return 1 + sum(other > steps for other in everyone) if steps else 0


def _frame(
    minute: float, states: Sequence[tuple[int, float, float, Activity]], finished: float | None
) -> Frame:
    counts = [round(steps) for _, _, steps, _ in states]
    runners = tuple(
        Runner(pose, along, count, _rank(count, counts), activity)
        for (pose, along, _, activity), count in zip(states, counts, strict=True)
    )
    return Frame(minute, runners, *_headline(counts, over=finished is not None), finished)


def _headline(counts: Sequence[int], *, over: bool) -> tuple[int | None, str]:
    def steps(count: int) -> str:
        return f"{count:,} step{'s' * (count != 1)}"

    best, *others = sorted(counts, reverse=True)
    if not best:
        return None, "A day of rest" if over else "On your marks"
    if not others:
        return 0, f"took {steps(best)}!" if over else "is on the way"
    if best == others[0]:
        return None, f"A dead heat, at {steps(best)}!" if over else "Neck and neck"
    lead = best - others[0]
    return counts.index(best), f"wins by {steps(lead)}!" if over else f"leads by {lead:,}"
