"""One steady timeline from a sender's stamps, which may be late, repeated, stuck or reset."""

from itertools import pairwise

from purrform.wand.trackers.poses import Pose

_AHEAD = 0.5  # seconds by which a stamp may outrun our own clock
_AHEAD_IN_REPLAY = 10.0  # the same, for a sender that is already running faster than real time
_PROOF = 0.2  # seconds for which odd stamps must go on, to show that the clock has changed
_FAR = 2.0  # seconds; no packet is this late
_WITNESSES = 3
_MOST_DOUBTED = 1000
_SOONEST = 0.0005  # seconds between samples; anything closer is a copy


class Clock:
    """Keeps the sender's intervals wherever they can be believed, as arrivals are uneven.

    A pose with an odd stamp is held back. If the old clock carries on, that pose was late or
    damaged, and is dropped. If the odd stamps carry on, the clock changed, and nothing is lost.
    """

    def __init__(self) -> None:
        self.dropped = 0
        self.resets = 0
        self._start = 0.0  # when the first pose arrived
        self._last: Pose | None = None
        self._time = 0.0  # the last pose's
        self._doubted: list[Pose] = []
        self._stuck = False

    def place(self, pose: Pose) -> list[tuple[float, Pose]]:
        """The poses that are now sure, each with its seconds since the first."""
        last = self._last
        if last is None:
            self._last, self._start = pose, pose.arrival
            return [(0.0, pose)]
        if self._stuck or pose.stamp is None or last.stamp is None:
            return self._advance(pose, pose.arrival - last.arrival)
        step = pose.stamp - last.stamp
        lead = self._time - (pose.arrival - self._start)
        is_replay = self._time - (last.arrival - self._start) > _PROOF
        leeway = _AHEAD_IN_REPLAY if is_replay else _AHEAD
        if 0 < step <= leeway - min(lead, last.arrival - pose.arrival):
            self.dropped += len(self._doubted)
            self._doubted = []
            return self._advance(pose, step)
        return self._doubt(pose, last, far=abs(step) > _FAR or step > 0)

    def _advance(self, pose: Pose, step: float) -> list[tuple[float, Pose]]:
        if step < _SOONEST:
            self.dropped += 1
            return []
        self._last, self._time = pose, self._time + step
        return [(self._time, pose)]

    def _doubt(self, pose: Pose, last: Pose, far: bool) -> list[tuple[float, Pose]]:
        before = self._doubted[-1] if self._doubted else last
        step = _between(before, pose)
        if step == 0 and (pose.position, pose.turn) == (before.position, before.turn):
            self.dropped += 1
            return []
        if not 0 <= step <= _FAR or len(self._doubted) >= _MOST_DOUBTED:
            self.dropped += len(self._doubted)
            self._doubted = []
        self._doubted.append(pose)
        run = self._doubted
        span, waited = _between(run[0], pose), pose.arrival - run[0].arrival
        if len(run) < _WITNESSES or max(waited, span if far else 0) < _PROOF:
            return []
        self._doubted, self._stuck = [], span == 0
        self.resets += 1
        steps = [b.arrival - a.arrival if self._stuck else _between(a, b) for a, b in pairwise(run)]
        gap = max(run[0].arrival - last.arrival, sum(steps) / len(steps))
        pairs = zip(run, [gap, *steps], strict=True)
        return [placed for each, step in pairs for placed in self._advance(each, step)]


def _between(first: Pose, second: Pose) -> float:
    return (second.stamp or 0.0) - (first.stamp or 0.0)
