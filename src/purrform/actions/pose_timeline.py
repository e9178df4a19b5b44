"""The keyframe timeline that actions are written on: overlapping, eased changes to a posture.

Plan positions are (left, forward) of the hips' standing place, heights are above the ground, and
yaws are from the standing heading. Left is also the side that the animal curls towards.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Annotated, Literal, NamedTuple

import numpy as np

from purrform.actions.body_fit import body_fit_of
from purrform.actions.easing import Easing, swinging
from purrform.actions.site import Site
from purrform.body.model import BodyModel
from purrform.body.spine import ARCHES
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import ahead, turned
from purrform.geometry.filters import ease
from purrform.geometry.vec_quat import Point, Ypr
from purrform.runtime.channels import Channel, Channels
from purrform.solver.channels import TAIL_POINTS, Ear, Neck
from purrform.solver.legs import FRONT, HIND, LF, LH, RF, RH, girdle_of, is_front
from purrform.solver.pose import FOOT
from purrform.species.schema import Pose

Level = Literal["standing", "sitting", "lying"]
Value = float | Sequence[float] | Floats
HINDS, FRONTS = (LH, RH), (LF, RF)
_TOE_OUT = (0.14, 0.03, -0.14, -0.03)  # radians, by leg
_MOST_TILT = 0.95  # the sine of the steepest line between the girdles
_TAIL_LAG = 0.35  # the share of a sweep by which the tail's tip follows its base
_TURN_BEND = 0.8  # the share of the girdles' own turns that bends the spine
_HOOFED_GIVE = 0.25  # the share of a cat's crouch that legs which lock under load allow
_SHORTEST_SWING = 0.2  # seconds, which is six keys at 30 a second
# The rest are hip heights.
HOVER = 0.045  # how far a carried paw stays off the ground while it moves
_LEAST_STEP, _LEAST_STEP_HOME = 0.03, 0.004  # no shorter step is taken: to a spot, and to its print


class LegPosture(Channels):
    """Channels from `air` to `flat` are as in `LegGoals`."""

    spot: Annotated[Channel, 2]  # in plan
    floor: Channel  # the stage's own height there
    sole: Ypr  # of the flat paw, on the stage
    bed: Channel  # see `Site.bed`
    hold: Channel  # how far it is carried at `held` instead
    held: Point  # left, up and forward of its girdle, as that is turned and rolled
    up: Channel
    heel: Channel  # radians that it is tipped onto its toes
    air: Channel
    curl: Channel
    toes: Channel
    shrug: Channel
    flat: Channel
    swivel: Channel  # outwards


class Posture(Channels):
    """The channels that actions are keyed in, relative to a `Site`."""

    hips: Annotated[Channel, 2]  # in plan
    hind: Channel  # height of each girdle
    front: Channel
    yaw: Channel  # of the line between them
    arch: Channel  # as in `Goals`, and so is the next
    bend: Channel
    turns: Annotated[Channel, 2]  # extra yaw of each girdle
    rolls: Annotated[Channel, 2]
    neck: Neck
    head: Ypr
    jaw: Channel
    lids: Channel
    ears: Ear  # both alike
    flap: Channel  # radians that the left ear goes out and back, and the right the other way
    tail: Annotated[Channel, TAIL_POINTS]  # radians above the ground's slope
    wrap: Annotated[Channel, TAIL_POINTS]  # radians round to the left
    wag: Annotated[Channel, TAIL_POINTS]  # radians that a raised tail is swung to the left
    fringe: Channel  # as `Goals.tail_fringe`
    low: Channel  # 1 while the trunk lies on the ground
    busy: Channel  # 1 while it neither looks about nor could rear
    asleep: Channel
    dead: Channel  # 1 while nothing in it stirs
    withdrawn: Channel  # as in `Goals`
    legs: Annotated[LegPosture, 4]


@dataclass(eq=False)
class Change:
    columns: slice
    start: float
    end: float
    amount: Floats
    returns: bool = False  # an accent, which swells and dies away
    easing: Easing | None = None  # in place of the usual, gentle one

    def moves(self, column: int) -> bool:
        return bool(self.columns.start <= column < self.columns.stop)

    def share(self, times: Floats) -> Floats:
        through = np.clip((times - self.start) / (self.end - self.start), 0, 1)
        if self.easing:
            return self.easing(through)
        return np.asarray(np.sin(np.pi * through) ** 2) if self.returns else ease(through)


@dataclass(frozen=True)
class Footstep:
    leg: int
    lift: float
    land: float
    point: Floats  # x and z, on the stage
    height: float
    ypr: Floats


class Event(NamedTuple):
    """A moment that a game may want to know of, such as that at which a blow lands."""

    time: float
    name: str


class PoseTimeline:
    """Times given to its methods are time units into the phrase, before it is scaled to fit."""

    def __init__(
        self, body: BodyModel, site: Site, standing: Floats, start: Floats | None = None
    ) -> None:
        """`start` is the first and last posture, if that is a step away from `standing`."""
        self.body, self.site, self.standing = body, site, standing
        self.start = standing if start is None else start
        self.fit, self.poses = body_fit_of(body), body.species.actions
        if site.is_cramped:
            self.fit = replace(self.fit, curl=0.0)
        self.changes: list[Change] = []
        self.footsteps: list[Footstep] = []
        self.contacts: list[tuple[float, int]] = []  # when a region of the skin is on the ground
        self.events: list[Event] = []
        self.holds: list[tuple[float, float]] = []  # the span of each repeat of a held phrase
        # Each start, end and period between which the postures are those of the period before.
        self.replays: list[tuple[float, float, float]] = []
        self._kept = {"standing": standing}
        self._posture = self.start.copy()  # once all the changes so far are over
        self._lifted: dict[int, float] = {}
        self.origin, self.scale = 0.0, 1.0

    def time(self, into: float) -> float:
        return self.origin + self.scale * into

    def wait(self, until: float) -> None:
        """Count the rest of the phrase from this time on."""
        self.origin = self.time(until)

    def event(self, when: float, name: str) -> None:
        self.events.append(Event(self.time(when), name))

    def value(self, name: str, leg: int = -1) -> Floats:
        return self._posture[_columns(name, leg)].copy()

    def home(self, name: str, leg: int = -1) -> Floats:
        """A channel's value in the stand."""
        return self.standing[_columns(name, leg)]

    def neck(self, pose: Pose) -> tuple[float, float]:
        """A pose's neck angles, corrected for the slope at which this neck was modelled."""
        return pose.neck[0], self.fit.neck + pose.neck[1]

    def give(self, girdle: int, share: float) -> Floats:
        """How far a girdle sinks on planted legs, where a cat's sinks by a share of its height."""
        legs, name = self.body.species.legs, ("hind", "front")[girdle]
        is_stiff = (legs.hind, legs.front)[girdle].kind == "hoofed"
        return share * (_HOOFED_GIVE if is_stiff else 1.0) * self.home(name)

    def move(self, start: float, end: float, legs: Sequence[int] = (-1,), **to: Value) -> None:
        for leg in legs:
            for name, target in to.items():
                columns = _columns(name, leg)
                amount = np.asarray(target) - self._posture[columns]
                self._posture[columns] = target
                self.changes.append(Change(columns, self.time(start), self.time(end), amount))

    def restore(self, start: float, end: float, *names: str, legs: Sequence[int] = (-1,)) -> None:
        self.go_back("standing", start, end, *names, legs=legs)

    def keep(self, label: str) -> None:
        """Note the posture that the moves so far end in, for a later phrase to go back to."""
        self._kept[label] = self._posture.copy()

    def kept(self, label: str, name: str, leg: int = -1) -> Floats:
        return self._kept[label][_columns(name, leg)]

    def go_back(
        self, label: str, start: float, end: float, *names: str, legs: Sequence[int] = (-1,)
    ) -> None:
        for leg in legs:
            self.move(start, end, (leg,), **{name: self.kept(label, name, leg) for name in names})

    def accent(self, start: float, end: float, legs: Sequence[int] = (-1,), **by: Value) -> None:
        self.changes += [
            Change(_columns(name, leg), self.time(start), self.time(end), np.asarray(amount), True)
            for leg in legs
            for name, amount in by.items()
        ]

    @contextmanager
    def eased(self, easing: Easing) -> Iterator[None]:
        """Give the moves, or else the accents, that are keyed within it another easing."""
        first = len(self.changes)
        yield
        for change in self.changes[first:]:
            change.easing = easing

    def swing(self, start: float, end: float, period: float, lag: float = 0.0, **by: Value) -> None:
        """Swing some channels to and fro, `lag` cycles behind others of the same period.

        However the phrase is scaled, the period stays as it is, or longer if keys would miss it.
        """
        period = max(period, _SHORTEST_SWING / self.body.time_scale) / self.scale
        with self.eased(swinging((end - start) / period, start / period - lag)):
            self.accent(start, end, (-1,), **by)

    def sweep(self, start: float, end: float, **to: Sequence[float] | Floats) -> None:
        """Move the tail from its base outwards, so that the tip comes last."""
        for name, targets in to.items():
            for point, target in enumerate(targets):
                late, column = _TAIL_LAG * point / (TAIL_POINTS - 1), _columns(name).start + point
                shares = late, late + 1 - _TAIL_LAG
                begin, finish = (self.time(start + (end - start) * share) for share in shares)
                amount = np.array([target - self._posture[column]])
                self._posture[column] = target
                self.changes.append(Change(slice(column, column + 1), begin, finish, amount))

    def lay_tail(self, start: float, end: float, lifts: Sequence[float]) -> None:
        """Sweep the tail down to the ground, by lifts that would take the cat's there."""
        self.sweep(start, end, tail=np.array(lifts) - self.fit.droop)

    def rest(self, when: float, *regions: int) -> None:
        """Have the latest moves of some regions of the body end with their skin on the ground."""
        self.contacts += [(self.time(when), region) for region in regions]

    def amend(self, when: float, column: int, by: float) -> None:
        """Shift where the last move of a column before some time ends, and no later one."""
        for change, sign in self._either_side(when, column):
            change.amount[column - change.columns.start] += sign * by

    def shrug(self, when: float, girdle: int, by: float) -> None:
        """Let a girdle sink between its legs as it last comes down, until it next moves."""
        column = _columns(("hind", "front")[girdle]).start
        self.changes += [
            Change(_columns("shrug", leg), change.start, change.end, np.array([sign * by]))
            for change, sign in self._either_side(when, column)
            for leg in (HINDS, FRONTS)[girdle]
        ]

    def _either_side(self, when: float, column: int) -> list[tuple[Change, int]]:
        """A column's last move before some time and its next, with signs that cancel."""
        moves = [change for change in self.changes if not change.returns and change.moves(column)]
        done = sum(change.end <= when + 1e-6 for change in moves)
        return list(zip(moves[done - 1 : done + 1], (1, -1), strict=False))

    def hip_moves(self) -> list[Change]:
        """The changes that take the hips somewhere in plan, and leave them there."""
        hips = _columns("hips").start
        return [change for change in self.changes if change.moves(hips) and not change.returns]

    def girdle(self, girdle: int, left: float = 0.0, forward: float = 0.0) -> Floats:
        """A spot beside a girdle, where the moves so far leave it."""
        posture = Posture(self._posture)
        facing = posture.yaw + (girdle - 0.5) * posture.bend + posture.turns[girdle]
        along = girdle * level_span(self.body, self.site, posture[None])
        at = posture.hips + along * ahead(posture.yaw)
        return np.asarray(at + turned(np.array([left, forward]), facing))

    def step(
        self, leg: int, start: float, end: float, to: Floats | None = None, high: float = 1.0
    ) -> None:
        """Lift a paw and set it down on a spot, or on its own print. One that is there stays."""
        spot, floor, sole = (self.home(name, leg) for name in ("spot", "floor", "sole"))
        if to is not None:
            spot, floor, sole = self.site.foothold(to, spot, self.site.heading + _TOE_OUT[leg])
        distance, time = math.dist(spot, self.value("spot", leg)), end - start
        # One that is left beside its own print would slide there, as the stand takes over.
        if distance < (_LEAST_STEP_HOME if to is None else _LEAST_STEP) and leg not in self._lifted:
            return
        # A step's keyframes: times are shares of it, and `up` is hip heights at full size.
        size = high * min(1.0, 0.5 + distance) * min(1.0, self.scale + 0.2)
        rise = abs(float(floor[0] - self.value("floor", leg)[0]))
        self.move(start + 0.18 * time, end - 0.16 * time, (leg,), spot=spot, floor=floor, sole=sole)
        laid = self.body.solver_rig.bones[leg, FOOT - girdle_of(leg) :].sum()
        bed, curl = self.site.bed(spot, sole, laid), 0.9 * size * is_front(leg)
        self.move(start + 0.3 * time, end - 0.16 * time, (leg,), hold=0.0)
        self.move(end - 0.25 * time, end, (leg,), up=0.0)
        self.move(start + 0.4 * time, end, (leg,), bed=bed, air=0.0, curl=0.0, toes=0.0)
        if leg not in self._lifted:
            self.accent(start - 0.25 * time, start + 0.6 * time, (leg,), heel=0.45 * size)
            self.accent(start, end, (leg,), air=0.6 * size)
        self.accent(start, start + 0.7 * time, (leg,), up=0.075 * size + 0.3 * rise)
        self.accent(start + 0.25 * time, end, (leg,), up=0.065 * size + 0.3 * rise)
        self.accent(start, end - 0.1 * time, (leg,), curl=curl, toes=0.3 * size)
        lift = self._lifted.pop(leg, self.time(start))
        point = self.site.on_stage(spot)
        self.footsteps.append(Footstep(leg, lift, self.time(end), point, float(floor[0]), sole))

    def lift(self, leg: int, when: float) -> None:
        """Count a paw as off its sole from now until its next step lands."""
        self._lifted.setdefault(leg, self.time(when))

    def carry(self, leg: int, start: float, end: float, to: Value) -> None:
        """Take a paw off the ground until its next step, to (left, up, forward) of its girdle."""
        self.lift(leg, start)
        self.move(start - 0.1, start, (leg,), held=to)
        self.move(start, start + 0.7, (leg,), up=HOVER)
        self.move(start + 0.3, end, (leg,), hold=1.0)

    def pick_up(self, leg: int, start: float, end: float, left: float = 0.0) -> None:
        """Carry a paw where it now lies beside its girdle, so that it turns over with the trunk."""
        posture, girdle = Posture(self._posture), girdle_of(leg)
        spot, height = posture.legs[leg].spot, (posture.hind, posture.front)[girdle]
        aside, forward = turned(spot - self.girdle(girdle), -posture.yaw)
        up = self.body.rolling[leg, 0, 0] + posture.legs[leg].up - height
        aside, up = turned(np.array([aside, up]), posture.rolls[girdle])
        self.carry(leg, start, end, (aside + left, up, forward))
        self.move(start + 0.3 * (end - start), end, (leg,), flat=0.0, air=1.0)

    def lay_paw(self, leg: int, start: float, end: float) -> None:
        """Let a carried paw down onto its side, which is lower than its ball stands."""
        ball, girth = self.body.rolling[leg, 0, 0], self.body.solver_rig.girths[leg, FOOT]
        self.move(start, end, (leg,), up=min(girth - ball, 0.0))

    def postures(self, times: Floats, changes: Sequence[Change] | None = None) -> Posture:
        """The postures at some rising times, under all the changes, or only some."""
        changes = self.changes if changes is None else changes
        rows = np.zeros((len(times), Posture.width), order="F")
        over = np.zeros((len(times) + 1, Posture.width))
        over[0] = self.start
        spans = np.searchsorted(times, [(change.start, change.end) for change in changes])
        for change, (first, stop) in zip(changes, spans.tolist(), strict=True):
            if first < stop:
                share = change.share(times[first:stop, None])
                rows[first:stop, change.columns] += share * change.amount
            if not change.returns:
                over[stop, change.columns] += change.amount
        return Posture(rows + over.cumsum(axis=0)[:-1])


def level_span(body: BodyModel, site: Site, postures: Posture) -> Floats:
    """The distance in plan from the hips to the front girdle."""
    hind, front, yaw, arch = postures.hind, postures.front, postures.yaw, postures.arch
    curve = postures.bend + _TURN_BEND * (postures.turns[:, FRONT] - postures.turns[:, HIND])
    span = np.interp(body_fit_of(body).arch * arch, ARCHES, body.spans)
    span, slope = span * np.sinc(curve / math.tau), ahead(yaw) @ site.slope
    rise, steep = np.clip(front - hind, -_MOST_TILT * span, _MOST_TILT * span), 1 + slope**2
    return np.asarray((np.sqrt(steep * span**2 - rise**2) - rise * slope) / steep)


def _columns(name: str, leg: int = -1) -> slice:
    """The columns of a posture that hold one channel of the body, or of a leg."""
    if leg < 0:
        return Posture.fields[name].columns
    first, own = _columns("legs").start + leg * LegPosture.width, LegPosture.fields[name].columns
    return slice(first + own.start, first + own.stop)
