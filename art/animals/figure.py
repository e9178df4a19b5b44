"""Reads a build into an armature, and the shapes that its bones move."""

import tomllib
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from art.fields import spline, sweep
from art.packing import Armature
from art.skeleton import MIRROR
from purrform.geometry.arrays import Floats
from purrform.species.catalogue import species_for

Build = dict[str, Any]

BUILDS: dict[str, Build] = tomllib.loads(Path(__file__).with_name("builds.toml").read_text())

_SPINE_BONES = 5
_SPINE_RISE = 0.4  # share of the trunk's radius by which the spine lies above its middle
_ROLES = ("blade", "upper", "lower", "foot", "toes")
_HIND = ("thigh", "shin", "hock", "hind_toes")
_FORE = ("scapula", "upper_arm", "forearm", "wrist", "front_toes")


@dataclass(frozen=True, eq=False)
class Shape:
    """A piece of the left half of the body, swept through stations of (x, y, z, radius, width)."""

    name: str
    runs: list[Floats]  # of stations. Each run is a smooth curve.
    bones: list[str]
    line: Floats  # the joints of those bones, and the end of the last
    fillet: float  # how far from the rest of the body it starts to blend in
    colour: str | None = None

    def distance(self, points: Floats) -> Floats:
        return np.min([sweep(points, *run) for run in self.runs], axis=0)


def stations(rows: list[list[float]]) -> Floats:
    """A row of four numbers lies on the midline."""
    return np.array([[0, *row] if len(row) == 4 else row for row in rows], float)


@dataclass
class Figure:
    name: str
    build: Build
    joints: dict[str, tuple[str | None, Floats]] = field(default_factory=dict)
    shapes: list[Shape] = field(default_factory=list)  # the trunk first
    anatomy: dict[str, Any] = field(default_factory=dict)  # by the joints' names

    def __post_init__(self) -> None:
        self.joints["root"] = None, np.zeros(3)
        self._add_backbone()
        self._add_leg("hind", "pelvis", _HIND)
        self._add_leg("fore", "chest", _FORE)
        if ear := self.build.get("ear"):
            count = ear.get("bones", 1)
            names = [f"ear_{n + 1}_L" for n in range(count)]
            self.chain("head", names, spline(stations(ear["line"]), count + 1)[:, :3])
            self.anatomy["ears"] = ["ear_1_L", "ear_1_R"]
        for extra in self.build.get("extras", []):
            self._add_extra(extra)

    def chain(self, parent: str, names: list[str], line: Floats) -> None:
        """Add bones, and their mirror images if they are on the left. A spare point is a tip."""
        if len(line) > len(names):
            names = [*names, f"tip_{names[-1]}"]
        for side, flip in (("_L", 1.0), ("_R", MIRROR))[: 1 + names[0].endswith("_L")]:
            above = parent
            for name, place in zip(names, line, strict=True):
                self.joints[own := name.replace("_L", side)] = above, place * flip
                above = own

    def shape(self, name: str) -> Shape:
        return next(shape for shape in self.shapes if shape.name == name)

    def armature(self) -> Armature:
        index = {name: number for number, name in enumerate(self.joints)}

        def numbered(value: Any) -> Any:
            if isinstance(value, dict):
                return {key: numbered(each) for key, each in value.items()}
            return [index[each] for each in value] if isinstance(value, list) else index[value]

        parents = [index.get(parent, -1) for parent, _ in self.joints.values()]
        places = np.array([place for _, place in self.joints.values()])
        metres = species_for(self.name).size.usual / 100
        return Armature(list(index), parents, places, numbered(self.anatomy), metres)

    def _add_backbone(self) -> None:
        trunk, neck, head, tail = (
            stations(self.build[k]) for k in ("trunk", "neck", "head", "tail")
        )
        along, curve = np.linspace(0, self.build["fore"][0][2], _SPINE_BONES), spline(trunk, 40)
        heights = np.interp(along, curve[:, 2], curve[:, 1] + _SPINE_RISE * curve[:, 3])
        spine = ["pelvis", *(f"spine_{n}" for n in range(1, _SPINE_BONES - 1)), "chest"]
        necks = [f"neck_{n}" for n in range(1, len(neck))]
        tails = [f"tail_{n + 1}" for n in range(self.build.get("tail_bones", 5))]
        back = np.column_stack([0 * along, heights, along])
        tail_line = spline(tail, len(tails) + 1)[:, :3]
        self.chain("root", spine, back)
        self.chain("chest", [*necks, "head"], np.vstack([neck, head[-1]])[:, :3])
        self.chain("pelvis", tails, tail_line)
        self.anatomy |= {"root": "root", "spine": spine, "neck": necks, "head": "head"}
        self.anatomy |= {"tail": tails, "legs": {}}
        fillet = self.build["fillet"]
        breast = back[-1] + (0, 0, trunk[-1, 3])
        neck_line = np.vstack([2 * neck[0] - neck[1], neck, head[-1]])[:, :3]
        self.shapes += [
            Shape("trunk", [trunk], spine, np.vstack([back, breast]), fillet),
            Shape("neck", [neck], ["chest", *necks, "head"], neck_line, fillet),
            Shape("head", [head], ["head"], head[[0, -1], :3], fillet / 2),
            Shape("tail", [tail], tails, tail_line, fillet / 3, self.build.get("tail_colour")),
        ]

    def _add_leg(self, end: str, parent: str, bones: tuple[str, ...]) -> None:
        rows, names = stations(self.build[end]), [f"{bone}_L" for bone in bones]
        self.chain(parent, names, rows[:, :3])
        for side in "LR":
            leg = zip(_ROLES[-len(bones) :], (f"{bone}_{side}" for bone in bones), strict=True)
            self.anatomy["legs"][side + end[0].upper()] = dict(leg)
        # The two long bones under the knee or elbow are thinner halfway than at their joints.
        runs = []
        for number, (top, bottom) in enumerate(pairwise(rows)):
            middle = (top + bottom) / 2
            middle[3:] *= self.build.get("slim", 1) if len(bones) - number in (2, 3) else 1
            runs += [np.array([top, middle]), np.array([middle, bottom])]
        self.shapes.append(Shape(end, runs, names, rows[:, :3], self.build["fillet"]))

    def _add_extra(self, extra: Build) -> None:
        """A shape that moves with another, or has bones of its own under the other's last."""
        rows, host = stations(extra["line"]), self.shape(extra["on"])
        bones, line = host.bones, host.line
        if count := extra.get("bones"):
            bones = [f"{extra['name']}_{n + 1}" for n in range(count)]
            line = spline(rows, count + 1)[:, :3]
            self.chain(host.bones[-1], bones, line)
        fillet = extra.get("fillet", 2)
        self.shapes.append(Shape(extra["name"], [rows], bones, line, fillet, extra.get("colour")))
