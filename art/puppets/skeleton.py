"""A posed person: where the hips, chest, head, hands and feet are."""

import math
from dataclasses import dataclass

from art.puppets.shapes import Frame, Shape, heading, limb, mix, placed, turn, unit

THIGH, SHIN = 35.0, 34.0
UPPER_ARM, FOREARM = 25.0, 22.0
BACK = 48.0  # from the hips to the neck
HEAD = 35.0  # radius
ANKLE, HEEL, BALL = -13j, -9.0, 12.0  # in a foot, from the sole under its ankle


@dataclass(frozen=True)
class Foot:
    """It rocks on its heel when `pitch` lifts the toe (negative), and otherwise on its ball."""

    x: float  # where it would stand if it were flat
    lift: float = 0.0
    pitch: float = 0.0

    def __call__(self, thing):
        """Place a point, a shape or path text of the shoe."""
        if isinstance(thing, str | Shape):
            return placed(thing, self)
        hinge, pitch = HEEL if self.pitch < 0 else BALL, self.pitch
        if pitch > 0 and not self.lift:  # the toes stay flat on the ground
            pitch *= min(max((BALL + 7 - thing.real) / 12, 0), 1)
        point = complex(self.x + hinge, -self.lift) + (thing - hinge) * turn(pitch)
        return complex(point.real, min(point.imag, 0))


@dataclass(frozen=True)
class Swing:
    """An arm's parts, in degrees ahead of hanging straight down."""

    upper: float
    fore: float
    wrist: float = 0.0  # further than the forearm
    hand: str = "fist"


@dataclass(frozen=True)
class Limb:
    root: complex
    joint: complex
    end: complex
    near: bool

    @property
    def spine(self) -> Shape:
        return limb(self.root, self.joint, self.end)

    @property
    def tip(self) -> Frame:
        """At the wrist or ankle, with x onwards along the limb."""
        return Frame(self.end, heading(self.end - self.joint))


@dataclass(frozen=True)
class Pose:
    """Pairs are the near side, then the far. An arm with no swing is propped on its knee."""

    hips: complex
    lean: float
    nod: float
    feet: tuple[Foot, Foot]
    swings: tuple[Swing, Swing] | None
    arch: float = 0.0  # how far the chest is thrown out; negative hunches
    trail: float = 0.0  # how loose things stream: 0 at rest, 1 at a run
    lag: float = 0.0  # how they are left behind by the bob: 1 above, -1 below
    face: str = "smile"

    def body(self, thing):
        """Place a point, a shape or path text of the trunk, whose origin is the hips."""
        if isinstance(thing, str | Shape):
            return placed(thing, self.body)
        up = min(max(-thing.imag / BACK, 0), 1)
        return self.hips + (thing + self.arch * 4 * up * (1 - up)) * turn(self.lean)

    @property
    def neck(self) -> Frame:
        return Frame(self.body(-1j * BACK), mix(self.lean, self.nod, 0.4))

    @property
    def head(self) -> Frame:
        return Frame(self.neck(0j) + (4 - 31j) * turn(mix(self.lean, self.nod, 0.6)), self.nod)

    def leg(self, near: bool) -> Limb:
        # Propped, the knees are apart, and the near one comes towards us and looks shorter.
        apart, seen = (2, 1) if self.swings else (5, 0.84 if near else 1)
        root, ankle = self.hips + (-2 if near else apart), self.feet[not near](ANKLE)
        return Limb(root, joint(root, ankle, THIGH * seen, SHIN * seen), ankle, near)

    def arm(self, near: bool) -> Limb:
        if self.swings is None:
            root = self.body(complex(-2, -34) if near else complex(8, -42))
            wrist = self.leg(near).joint + 1 - 13j
            seen = 0.86  # the elbows stick out sideways
            return Limb(root, joint(root, wrist, -UPPER_ARM * seen, FOREARM * seen), wrist, near)
        swing = self.swings[not near]
        twist = 7 * math.sin(math.radians(swing.upper))  # the shoulder goes with the arm
        root = self.body(complex((-6 if near else 4) + twist, -38))
        elbow = root + UPPER_ARM * turn(90 - swing.upper)
        return Limb(root, elbow, elbow + FOREARM * turn(90 - swing.fore), near)

    def wrist(self, near: bool) -> Frame:
        tip = self.arm(near).tip
        if self.swings is None:
            return Frame(tip.origin, 78)
        return tip.within(0j, -self.swings[not near].wrist)

    def grip(self, near: bool) -> str:
        return self.swings[not near].hand if self.swings else "rest"


def joint(root: complex, end: complex, first: float, second: float) -> complex:
    """A knee, which bends ahead, or behind if `first` is negative. Out of reach, it stretches."""
    span = abs(end - root)
    along = (span**2 + first**2 - second**2) / (2 * span)
    out = math.copysign(math.sqrt(max(first**2 - along**2, 1.0)), first)
    return root + unit(end - root) * complex(along, -out)
