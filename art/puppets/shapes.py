"""Outlines as chains of cubic curves, and ways to make and place them."""

import cmath
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.interpolate import PchipInterpolator


def turn(degrees: float) -> complex:
    return cmath.rect(1, math.radians(degrees))


def heading(vector: complex) -> float:
    return math.degrees(cmath.phase(vector))


def unit(vector: complex) -> complex:
    return vector / abs(vector)


def mix(a, b, share):
    return a + (b - a) * share


@dataclass(frozen=True)
class Shape:
    """A start, then two handles and an end for each curve."""

    points: tuple[complex, ...]

    def at(self, share: float) -> complex:
        """The point that is a share of the way through its curves."""
        count = len(self.points) // 3
        index = min(int(share * count), count - 1)
        t = share * count - index
        a, b, c, d = self.points[3 * index : 3 * index + 4]
        return (1 - t) ** 3 * a + 3 * (1 - t) * t * ((1 - t) * b + t * c) + t**3 * d

    def then(self, *others: "Shape") -> "Shape":
        """Joined to others that each begin where the last ends."""
        return Shape(self.points + tuple(p for other in others for p in other.points[1:]))

    def backwards(self) -> "Shape":
        return Shape(self.points[::-1])


def bow(start: complex, end: complex, bulge: float = 0.0) -> Shape:
    """An arc whose middle is `bulge` to the right of the straight way."""
    handle = (start + end) / 2 + 2j * bulge * unit(end - start)
    return Shape((start, mix(start, handle, 2 / 3), mix(end, handle, 2 / 3), end))


def path(text: str) -> Shape:
    """From one run of SVG's absolute M, L, Q, C and Z, with points written as x,y."""
    points: list[complex] = []
    for letter, numbers in re.findall(r"([MLQCZ])([^MLQCZ]*)", text):
        given = [complex(*map(float, pair.split(","))) for pair in numbers.split()]
        if letter in "MC":
            points += given
        elif letter == "Q":
            handle, end = given
            points += [mix(points[-1], handle, 2 / 3), mix(end, handle, 2 / 3), end]
        else:
            for end in given or points[:1]:
                points += [mix(points[-1], end, 1 / 3), mix(points[-1], end, 2 / 3), end]
    return Shape(tuple(points))


def placed(shape: Shape | str, move: Callable[[complex], complex]) -> Shape:
    return Shape(tuple(map(move, (path(shape) if isinstance(shape, str) else shape).points)))


def smooth(through: Sequence[complex]) -> Shape:
    def point(index: int) -> complex:
        return through[min(max(index, 0), len(through) - 1)]

    points = [through[0]]
    for n in range(len(through) - 1):
        a, b = point(n), point(n + 1)
        reach = abs(b - a) * 0.35
        points += [a + unit(b - point(n - 1)) * reach, b - unit(point(n + 2) - a) * reach, b]
    return Shape(tuple(points))


def oval(middle: complex, across: float, down: float | None = None) -> Shape:
    k = 0.5523  # the handle that makes a quarter circle
    ring = [1, *(p * 1j**n for n in range(4) for p in (1 + k * 1j, k + 1j, 1j))]
    return Shape(tuple(middle + complex(p.real * across, p.imag * (down or across)) for p in ring))


def tube(spine: Shape, radii: Sequence[float], steps: int = 12) -> Shape:
    """A round-ended form along a spine, with its radii spread evenly from end to end."""
    radius = PchipInterpolator(np.linspace(0, 1, len(radii)), radii)
    left, right, caps = [], [], []
    for n in range(steps + 1):
        share = n / steps
        along = unit(spine.at(min(share + 0.02, 1)) - spine.at(max(share - 0.02, 0)))
        along *= float(radius(share))
        left.append(spine.at(share) - 1j * along)
        right.append(spine.at(share) + 1j * along)
        caps.append(along * 4 / 3)
    tip = Shape((left[-1], left[-1] + caps[-1], right[-1] + caps[-1], right[-1]))
    root = Shape((right[0], right[0] - caps[0], left[0] - caps[0], left[0]))
    return smooth(left).then(tip, smooth(right[::-1]), root)


def limb(root: complex, joint: complex, end: complex, softness: float = 0.5) -> Shape:
    """A spine that sweeps round its joint, so that the limb is one curve."""
    joint += (joint - (root + end) / 2) * softness * 0.2  # rounding would shorten it
    before, after = mix(joint, root, softness), mix(joint, end, softness)
    corner = Shape((before, mix(before, joint, 2 / 3), mix(after, joint, 2 / 3), after))
    return bow(root, before).then(corner, bow(after, end))


def strand(root: complex, length: float, start: float, end: float, wave: float = 0.0) -> Shape:
    """A spine that hangs or streams: its heading goes from start to end, with an S of `wave`."""
    points = [root]
    for n in range(6):
        share = (n + 0.5) / 6
        way = mix(start, end, share) + wave * math.cos(2 * math.pi * share)
        points.append(points[-1] + turn(way) * length / 6)
    return smooth(points)


@dataclass(frozen=True)
class Frame:
    """Where a part is. Calling it places a point, a shape or path text of the part's own."""

    origin: complex = 0j
    angle: float = 0.0
    wide: float = 1.0
    tall: float = 1.0

    def __call__(self, thing):
        if isinstance(thing, str | Shape):
            return placed(thing, self)
        scaled = complex(thing.real * self.wide, thing.imag * self.tall)
        return self.origin + scaled * turn(self.angle)

    def within(self, origin: complex, angle: float = 0.0, size: float = 1.0) -> "Frame":
        return Frame(self(origin), self.angle + angle, self.wide * size, self.tall * size)
