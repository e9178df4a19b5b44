"""Judge the lessons' goals from how a take moves, and publish them to the pages."""

import asyncio
import logging
import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from purrform.geometry.arrays import Bools, Floats
from purrform.geometry.curves import lengths, turned
from purrform.layers.clips import Place
from purrform.playback.mixer import TimedClip, timed_clips
from purrform.rig.skeleton import LEG_NAMES
from purrform.species.schema import Species
from purrform.studio.drawn_path import leg_length, swatting_place
from purrform.studio.messages.state import Goal, GoalName, Goals
from purrform.studio.planned_take import PlannedTake, plan_take
from purrform.studio.session import Session
from purrform.take.document import Take
from purrform.take.paths import jumps_of

Span = tuple[float, float]

# Times are in time units, of which a cat has 6.5 a second. Lengths are in hip heights.

# Any gallop passes through a walk and a trot, for up to 3 time units each, and that is not enough.
_GAITS: dict[GoalName, float] = {"walk": 5.0, "trot": 4.0, "gallop": 2.5}
_STOP = 4.0  # the shortest stand in which there is time to act
_SEEN = 1.5  # for how long, in all, some acting must show
_STEP, _MOST_FRAMES = 0.5, 1500
_TAIL, _BODY, _PAW = 0.25, 0.04, 0.2  # how far each must be moved
_HEAD = math.radians(12)
_REARED, _PAWS_UP = math.radians(20), 0.4  # the trunk's slope, and both front paws' height
_NEAR = 1.3  # to the bird, too close to tell which way the animal will come
_REACH = 1.25  # from a shoulder to the bird's middle, in lengths of that leg
_LIVELY = 0.3  # of a style's bounce and energy

Pose = tuple[Floats, Floats]  # as `Motion.world` gives it

_QUIET = 0.25  # seconds without a change before judging, so that a drag is judged once


class GoalPublisher:
    """Judges the take after each change. Make it before the session starts, and then `run` it."""

    def __init__(self, session: Session) -> None:
        self._session, self._changed = session, asyncio.Event()
        session.watchers.append(self._notice)

    def _notice(self) -> None:
        self._session.broadcast.withdraw(Goals)
        self._changed.set()

    async def run(self) -> None:
        session = self._session
        while True:
            await self._changed.wait()
            while self._changed.is_set():
                self._changed.clear()
                await asyncio.sleep(_QUIET)
            revision = session.revision
            try:
                goals = await asyncio.to_thread(judge, session.now, session.given)
            except Exception:  # the next take may fare better, and the studio needs no lessons
                logging.getLogger(__name__).exception("The lessons could not judge this take.")
            else:
                if not self._changed.is_set():
                    session.broadcast.publish(Goals(revision=revision, goals=goals))


def judge(planned: PlannedTake, given: Take) -> list[Goal]:
    """Every goal. `given` is the take as it was opened, and nothing that came with it counts."""
    take = _Judged(planned, given)
    walk, stops, rears = _longest(take.moving), take.stops_by_the_bird(), take.rears()
    hit, came = take.hits_the_bird(), bool(_overlaps(stops, take.own_paths))
    species = planned.timeline.body.species
    gaits = {name: _gaits_for(species, name) for name in _GAITS}
    return [
        *(_goal(name, take.keeps_up(own, _GAITS[name])) for name, own in gaits.items() if own),
        *([_goal("jump", take.jumps())] if species.jump.rise else []),
        *([_goal("tail", take.wags(), walk)] if planned.take.rig.anatomy.tail else []),
        *([_goal("head", take.looks_about(), walk)] if planned.take.rig.anatomy.has_head else []),
        _goal("mood", take.is_lively() or take.sways(), walk),
        _goal("near", hit or came, spot=None if came else take.place_to_stop()),
        _goal("hit", hit, max(stops, default=None)),
        _goal("rear", take.has_reared(rears), take.time_to_rear()),
        _goal("swipe", take.swipes(rears), _longest(rears)),
    ]


def _gaits_for(species: Species, goal: GoalName) -> list[str]:
    """The gaits that meet a goal. There are none if the animal never picks such a one by speed."""
    ladder = [gait.name for gait in species.ladder]
    if goal == "walk":
        return [ladder[0], "pace"]
    if goal == "trot":
        return ["trot"] * ("trot" in ladder[1:])
    fast = [gait.name for gait in species.ladder[1:] if gait.mood[2] >= max(gait.mood)]
    return [*fast, "canter"] if fast or "canter" in ladder else []


class _Judged:
    def __init__(self, planned: PlannedTake, given: Take) -> None:
        take, timeline = planned.take, planned.timeline
        self._staged, self._take, self._plan, self._given = planned, take, planned.plan, given
        self._anatomy, self._size = take.rig.anatomy, take.rig.hip_height
        self._time_scale = timeline.body.time_scale
        self._front = {name: self._anatomy.legs[LEG_NAMES.index(name)] for name in ("LF", "RF")}

        self._clips = timed_clips(take.layers, take.rig, timeline)
        acted = {clip.recording for layer in given.layers for clip in layer.clips}
        self._own_clips = [timed for timed in self._clips if timed.clip.recording not in acted]

        # Each path lasts until the next begins, so it has the stand at its end.
        starts = [planned.time_of(Place(index)) for index in range(len(take.paths))]
        self._path_spans = list(zip(starts, [*starts[1:], math.inf], strict=False))
        drawn = {(path.recording, path.speed, path.gaits) for path in given.paths}
        self.own_paths = _merged(
            span
            for path, span in zip(take.paths, self._path_spans, strict=True)
            if (path.recording, path.speed, path.gaits) not in drawn
        )
        self.moving = _merged((span.start, span.end) for span in self._plan.gaits if span.is_moving)

    def keeps_up(self, gaits: Sequence[str], time_units: float) -> bool:
        spans = _overlaps(self._doing(*gaits), self.own_paths)
        return any(end - start >= time_units * self._time_scale for start, end in spans)

    def jumps(self) -> bool:
        """Whether a jump that the user asked for is made. A hop onto a block needs no asking."""
        stage = self._take.stage
        old = [jump for path in self._given.paths for jump in jumps_of(path, stage)]
        now = [
            (n, jump) for n, path in enumerate(self._take.paths) for jump in jumps_of(path, stage)
        ]
        # Bending a path retimes its jumps, which makes none of them new.
        if sorted(jump.height for jump in old) == sorted(jump.height for _, jump in now):
            return False
        asked = [self._staged.time_of(Place(n, jump.at)) for n, jump in now if jump not in old]
        made, slack = self._doing("jump"), _STOP * self._time_scale
        if not (asked and made):
            return False
        if any(start - slack < at < end + slack for start, end in made for at in asked):
            return True
        # It may have been put off, as on a sharp bend.
        paths = tuple(
            replace(
                path, jumps=tuple(j for j in jumps_of(path, stage) if j in old), find_jumps=False
            )
            for path in self._take.paths
        )
        without = plan_take(replace(self._take, paths=paths, layers=())).plan
        return len(made) > sum(span.name == "jump" for span in without.gaits)

    def wags(self) -> bool:
        return self._moves(self._anatomy.tail[-1], _TAIL, self._own("tail-wag"), self.moving)

    def sways(self) -> bool:
        clips = self._own("path-translation")
        return self._moves(self._anatomy.spine[0], _BODY, clips, self.moving)

    def looks_about(self) -> bool:
        clips = self._own("head-aim")
        if not len(times := self._times(_overlaps(self._playing(clips), self.moving))):
            return False
        (_, acted), (_, plain) = self._with_and_without(clips, times)
        alike = abs((acted * plain)[:, self._anatomy.head].sum(axis=1))
        return _shows(alike < math.cos(_HEAD / 2))

    def is_lively(self) -> bool:
        old = [path.style for path in self._given.paths]
        return any(
            min(path.style.bounce, path.style.energy) > _LIVELY
            and old[index : index + 1] != [path.style]
            and _overlaps(self.moving, [self._path_spans[index]])
            for index, path in enumerate(self._take.paths)
        )

    def stops_by_the_bird(self) -> list[Span]:
        """The stands and sits in which the bird hangs within a front paw's reach."""
        room = self._take.stage
        rests = [(a, b) for a, b in self._doing("stand", "sit") if b - a > _STOP * self._time_scale]
        if not (room.post and rests):
            return []
        places, headings = self._plan.track(np.mean(rests, axis=1))
        bird = room.post.perch(room) - places
        bird[:, ::2] = turned(bird[:, ::2], -headings)  # into the animal's axes
        near = np.zeros(len(rests), bool)
        for leg in self._front.values():
            way = bird - self._take.rig.skeleton.rest[leg.upper]
            near |= (lengths(way) < _REACH * leg_length(self._take.rig, leg)) & (way[:, 2] > 0)
        return [span for span, close in zip(rests, near, strict=True) if close]

    def place_to_stop(self) -> Floats | None:
        """Short of the bird, coming from where the take ends, and clear of the post."""
        room = self._take.stage
        if not room.post:
            return None
        perch, ahead = room.post.perch(room), room.post.ahead
        way = (self._plan.track([self._plan.duration])[0][0] - perch) * (1, 0, 1)
        way -= min(way @ ahead, 0.0) * ahead
        way = way / lengths(way) if lengths(way) > _NEAR * self._size else ahead
        spot = swatting_place(self._take.rig, perch, -way, "LF")
        spot[1] = room.height(spot[::2])
        return spot

    def hits_the_bird(self) -> bool:
        """With a front paw that acting has moved. The bird is simulated only if one comes near."""
        room = self._take.stage
        for name, leg in self._front.items():
            clips = self._own(leg=name)
            if not (room.post and len(times := self._times(self._playing(clips)))):
                continue
            gaps = lengths(self._plan.track(times)[0] - room.post.perch(room))
            if gaps.min() > room.post.string + 4 * self._size:
                continue
            if struck := [hit.time for hit in self._plan.hits() if hit.part == name]:
                (acted, _), (plain, _) = self._with_and_without(clips, np.array(struck))
                if lengths(acted - plain)[:, leg.toes].max() > _PAW * self._size:
                    return True
        return False

    def rears(self) -> list[Span]:
        """When the chest is up and both front paws are off the ground, whoever acted it."""
        clips = [timed for timed in self._clips if timed.layer.tool == "spine"]
        still = _between(self.moving, self._plan.duration)
        if not len(times := self._times(spans := _overlaps(self._playing(clips), still))):
            return []
        half = 0.51 * self._step(spans)
        up = times[self._is_up(self._plan.pose(times).world()[0])].tolist()
        found = _merged((max(time - half, 0.0), time + half) for time in up)
        return [(start, end) for start, end in found if end - start >= _SEEN * self._time_scale]

    def time_to_rear(self) -> Span:
        """The end, where it stands. Rearing any earlier could spoil a swat at the bird."""
        paws = [timed.end for timed in self._clips if timed.layer.leg]
        return max([0.0, *paws, *(end for _, end in self.moving)]), self._plan.duration

    def has_reared(self, rears: Sequence[Span]) -> bool:
        clips = self._own("spine")
        if not len(times := self._times(_overlaps(self._playing(clips), rears))):
            return False
        return _shows(~self._is_up(self._with_and_without(clips, times)[1][0]))

    def swipes(self, rears: Sequence[Span]) -> bool:
        return any(
            self._moves(leg.toes, _PAW, self._own(leg=name), rears)
            for name, leg in self._front.items()
        )

    def _is_up(self, positions: Floats) -> Bools:
        trunk = positions[:, self._anatomy.spine[-1]] - positions[:, self._anatomy.spine[0]]
        paws = positions[:, [leg.toes for leg in self._front.values()]]
        heights = paws[..., 1] - self._take.stage.height(paws[..., ::2])
        steep = trunk[:, 1] > math.sin(_REARED) * lengths(trunk)
        return np.asarray(steep & (heights.min(axis=1) > _PAWS_UP * self._size))

    def _moves(
        self, joint: int, by: float, clips: Sequence[TimedClip], during: Sequence[Span]
    ) -> bool:
        if not len(times := self._times(_overlaps(self._playing(clips), during))):
            return False
        (acted, _), (plain, _) = self._with_and_without(clips, times)
        return _shows(lengths(acted[:, joint] - plain[:, joint]) > by * self._size)

    def _with_and_without(self, clips: Sequence[TimedClip], times: Floats) -> tuple[Pose, Pose]:
        quiet = {id(timed.clip) for timed in clips}
        layers = tuple(
            replace(each, clips=tuple(clip for clip in each.clips if id(clip) not in quiet))
            for each in self._take.layers
        )
        plain = plan_take(replace(self._take, layers=layers)).plan
        return self._plan.pose(times).world(), plain.pose(times).world()

    def _own(self, tool: str | None = None, leg: str | None = None) -> list[TimedClip]:
        return [t for t in self._own_clips if t.layer.leg == leg and tool in (None, t.layer.tool)]

    def _playing(self, clips: Sequence[TimedClip]) -> list[Span]:
        return _merged((t.start, self._plan.duration if t.clip.hold else t.end) for t in clips)

    def _doing(self, *names: str) -> list[Span]:
        return _merged((span.start, span.end) for span in self._plan.gaits if span.name in names)

    def _step(self, spans: Sequence[Span]) -> float:
        return max(
            _STEP * self._time_scale, sum(end - start for start, end in spans) / _MOST_FRAMES
        )

    def _times(self, spans: Sequence[Span]) -> Floats:
        step = self._step(spans)
        return np.concatenate([np.empty(0), *(np.arange(*span, step) for span in spans)])


def _merged(spans: Iterable[Span]) -> list[Span]:
    """In order, with those that touch made one."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1] + 1e-6:
            joined[-1] = joined[-1][0], max(joined[-1][1], end)
        else:
            joined.append((start, end))
    return joined


def _overlaps(some: Sequence[Span], others: Sequence[Span]) -> list[Span]:
    return [(max(a, c), min(b, d)) for a, b in some for c, d in others if a < d and c < b]


def _shows(frames: Bools) -> bool:
    return bool(frames.sum() >= _SEEN / _STEP)


def _between(spans: Sequence[Span], end: float) -> list[Span]:
    """What ordered spans leave free, from 0 to `end`."""
    edges = [0.0, *(edge for span in spans for edge in span), end]
    return list(zip(edges[::2], edges[1::2], strict=True))


def _longest(spans: Sequence[Span]) -> Span | None:
    return max(spans, key=lambda span: span[1] - span[0], default=None)


def _goal(name: GoalName, met: bool, span: Span | None = None, spot: Floats | None = None) -> Goal:
    place = None if spot is None else spot.tolist()
    return Goal.model_validate({"name": name, "met": met, "span": span, "spot": place})
