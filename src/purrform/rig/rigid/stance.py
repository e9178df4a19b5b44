"""Find how a model of parts stands: which way is up, its midline, its trunk and its four feet."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from purrform.geometry.arrays import Bools, Floats, Ints
from purrform.rig.rigid.parts import Boxes, Parts

_UPS = np.array([(0, 1, 0), (0, 0, 1), (0, 0, -1), (1, 0, 0), (-1, 0, 0), (0, -1, 0)], float)
_YAWS = np.radians(np.arange(0, 90, 0.25))
_ALIGNED = 0.999  # the cosine within which two directions are one
_LONGWAYS = 0.02  # what a body that is e times as long as it is wide counts against lopsidedness

_FLOOR, _FLOOR_AREA = 0.15, 0.5  # a floor's most height and least area, to the animal's
_ACROSS = 0.2  # of its width: a part that reaches so far to both sides is on the midline
_LEAST_BELLY = 0.03  # of the animal's height
_FOOT, _PLANTED = 0.45, 0.15  # of the belly's height: a foot reaches lower, and a planted one
_TOUCHING = 0.01, -0.01  # of the animal's length: feet this near are one; failing that, overlapping
_ALIKE = 0.4  # the least ratio between the surfaces of a left foot and a right one


@dataclass(frozen=True, eq=False)
class Stance:
    """The origin of its boxes is on the ground and on the midline. It may still face backwards."""

    boxes: Boxes
    animal: Bools  # by part: all but a floor
    central: Bools  # by part: on the midline
    trunk: int  # the largest part over the feet
    feet: list[list[int]]  # the low parts of each leg, in the order LH, LF, RH, RF

    @property
    def belly(self) -> float:
        return float(self.boxes.low[self.trunk, 1])

    def turned(self) -> "Stance":
        old, half_turn = self.boxes, np.array([-1.0, 1.0, -1.0])
        boxes = Boxes(old.parts, old.axes * half_turn[:, None], old.origin * half_turn)
        return Stance(boxes, self.animal, self.central, self.trunk, self.feet[::-1])


def find_stances(parts: Parts) -> Iterator[Stance]:
    """Each way in which it stands on exactly four feet, the likeliest up axis first."""
    for up in _UPS:
        heights = Boxes(parts, _axes(np.roll(up, 1), up), np.zeros(3))
        animal = _without_floor(heights)
        boxes = _mirrored(heights, animal)
        stance, feet = _standing(boxes, animal)
        if stance is not None:
            yield stance
        elif feet > 4 and up[1] > 0:  # it stands well enough, so no other way is up
            return


def _axes(left: Floats, up: Floats) -> Floats:
    return np.array([left, up, np.cross(left, up)])


def _without_floor(boxes: Boxes) -> Bools:
    """Which parts are not a floor, a base or a shadow: something low that is under all the rest."""
    ground, top = boxes.low[:, 1].min(), boxes.high[:, 1].max()
    plans = boxes.size[:, ::2].prod(axis=1)
    low = boxes.high[:, 1] < ground + _FLOOR * (top - ground)
    if low.all() or not low.any():
        return np.ones(len(low), bool)
    plan = (boxes.high[~low].max(axis=0) - boxes.low[~low].min(axis=0))[::2].prod()
    return np.asarray(~(low & (plans > _FLOOR_AREA * plan)))


def _mirrored(boxes: Boxes, animal: Bools) -> Boxes:
    """The boxes along the level axes that make the animal most symmetrical from side to side."""
    parts = boxes.parts
    kept = animal[parts.owners]
    points = boxes.points[kept]
    ground, size = points[:, 1].min(), np.ptp(points, axis=0).max()
    samples = parts.points[kept & (parts.area > 0)]
    index, some = KDTree(samples), samples[:: 1 + len(samples) // 500]
    low = points[:, 1] < ground + 0.05 * np.ptp(points[:, 1])
    largest = int(np.where(animal, parts.areas, 0).argmax())

    lefts = list[Floats]()
    for yaw in (0.0, _squared(points[low]), _squared(boxes.points_of([largest]))):
        left = np.cos(yaw) * boxes.axes[0] + np.sin(yaw) * boxes.axes[2]
        if all(abs(left @ other) < _ALIGNED for other in lefts):
            lefts += [left, np.cross(left, boxes.axes[1])]
    options = []
    for left in lefts:
        turned = Boxes(parts, _axes(left, boxes.axes[1]), np.zeros(3))
        middles, say = turned.middle[animal], np.sqrt(parts.areas[animal])
        width, _, length = np.ptp(turned.points[kept], axis=0).clip(1e-9 * size)
        feet = turned.points[kept][low, 0]
        for middle in (turned.middle[largest, 0], (feet.min() + feet.max()) / 2):
            images = middles * (-1, 1, 1) + (2 * middle, 0, 0)
            gap = np.average(KDTree(middles).query(images)[0], weights=say)
            gap += np.mean(index.query(some - 2 * np.outer(some @ left - middle, left))[0])
            cost = gap / size - _LONGWAYS * np.log(length / width)
            options.append((cost, Boxes(parts, turned.axes, np.array([middle, ground, 0.0]))))
    return min(options, key=lambda option: option[0])[1]


def _squared(points: Floats) -> float:
    """The yaw of the smallest rectangle around some points, seen from above."""
    x, z = points[:: 1 + len(points) // 1500, ::2].T[..., None]
    cos, sin = np.cos(_YAWS), np.sin(_YAWS)
    areas = np.ptp(x * cos + z * sin, axis=0) * np.ptp(z * cos - x * sin, axis=0)
    return float(_YAWS[areas.argmin()])


def _standing(boxes: Boxes, animal: Bools) -> tuple[Stance | None, int]:
    """A stance if there are four feet under a trunk, and how many feet there are."""
    reach = np.minimum(-boxes.low[:, 0], boxes.high[:, 0])
    central = animal & (reach > _ACROSS * boxes.size[:, 0] - 1e-4 * boxes.size.max())
    if not central.any():
        return None, 0
    belly = boxes.low[np.where(central, boxes.volume, -1).argmax(), 1]
    for _ in range(2):  # the largest part may be a head, and the trunk is known only by the feet
        if belly < _LEAST_BELLY * boxes.high[animal, 1].max():
            return None, 0
        left, right = (_feet(boxes, animal & ~central, side, belly) for side in (1, -1))
        if len(left) != 2 or len(right) != 2:
            return None, 2 * min(len(left), len(right))
        hind, fore = (boxes.middle[left[n] + right[n], 2].mean() for n in range(2))
        over = (boxes.high[:, 2].clip(hind, fore) - boxes.low[:, 2].clip(hind, fore)) * central
        if not over.any():
            return None, 0
        trunk = int((over * boxes.size[:, :2].prod(axis=1)).argmax())
        belly = boxes.low[trunk, 1]
    surfaces = np.array([[boxes.parts.areas[foot].max() for foot in f] for f in (left, right)])
    if (surfaces.min(axis=0) < _ALIKE * surfaces.max(axis=0)).any():
        return None, 0
    return Stance(boxes, animal, central, trunk, [*left, *right]), 4


def _feet(boxes: Boxes, lateral: Bools, side: int, belly: float) -> list[list[int]]:
    """The low parts on one side, in groups from back to front."""
    parts, (_, heights, along) = boxes.parts, boxes.points.T
    is_low = heights < _FOOT * belly
    starts = np.minimum.reduceat(np.where(is_low, along, np.inf), parts.starts)
    ends = np.maximum.reduceat(np.where(is_low, along, -np.inf), parts.starts)
    other = parts.named("tail", "ear", "face", "head") & ~parts.named("leg")
    low = np.flatnonzero(lateral & ~other & (starts <= ends) & (side * boxes.middle[:, 0] > 0))
    low = low[starts[low].argsort()]
    groups: list[Ints] = []
    for touching in _TOUCHING if len(low) else ():
        gaps = starts[low[1:]] - np.maximum.accumulate(ends[low])[:-1]
        groups = np.split(low, 1 + np.flatnonzero(gaps > touching * np.ptp(along)))
        if len(groups) > 2:  # a tail or an ear may hang low
            groups = [each for each in groups if boxes.low[each, 1].min() < _PLANTED * belly]
        if len(groups) > 1:
            break
    return [each.tolist() for each in groups]
