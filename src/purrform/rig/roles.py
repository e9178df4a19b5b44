"""Read and check the anatomy map that a model carries in `extras.purrform.anatomy`."""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import Any

from purrform.errors import PurrformError
from purrform.geometry.arrays import Floats
from purrform.gltf.document import Document, Json
from purrform.gltf.nodes import Tree, label
from purrform.rig.anatomy import LEG_NAMES, Anatomy, Eyelid, Leg

_REQUIRED = ("root", "spine", "neck", "head", "legs")
_OPTIONAL = ("tail", "jaw", "belly", "ears", "eyes", "eyelids")
_LEG = ("upper", "lower", "foot", "toes")


class Roles:
    """A checked anatomy map. Its values are glTF node indices."""

    def __init__(self, document: Document, tree: Tree) -> None:
        self._document, self._tree = document, tree
        self.places: dict[int, str] = {}  # where the map names each node, such as "legs.LH.foot"
        self.map = self._fields(_find_map(document), "anatomy", _REQUIRED, _OPTIONAL)
        self.root = self._node(self.map["root"], "root")
        self.spine = self._nodes("spine", least=2)
        self.neck = self._nodes("neck", least=1)
        self.head = self._node(self.map["head"], "head")
        self.tail = self._nodes("tail")
        legs = self._fields(self.map["legs"], "legs", LEG_NAMES)
        self.legs = [self._leg(legs[name], name) for name in LEG_NAMES]
        self._jaw, self._belly = (
            None if self.map.get(role) is None else self._node(self.map[role], role)
            for role in ("jaw", "belly")
        )
        self._ears, self._eyes = self._pair("ears"), self._pair("eyes")
        self.eyelids = [
            self._eyelid(lid, f"eyelids[{n}]") for n, lid in enumerate(self._list("eyelids"))
        ]
        for node in self.places:
            self._check_below(node, self.root)
        for name, leg in zip(LEG_NAMES, self.legs, strict=True):
            self._check_below(next(iter(leg.values())), self.spine[0 if "H" in name else 1])
        self._check_below(self.neck[0], self.spine[-1])

    def anatomy(self, nodes: list[int], sole: Callable[[int], Floats]) -> Anatomy:
        """The same roles as indices into `nodes`. `sole` is given the index of a toes joint."""
        joint = {node: index for index, node in enumerate(nodes)}
        legs = [list(leg.values()) for leg in self.legs]
        for chain in (self.spine, [*self.neck, self.head], self.tail, *legs):
            for parent, child in pairwise(chain):
                if next((n for n in self._tree.lineage(child)[1:] if n in joint), None) != parent:
                    raise self.fault(f"{self.name(child)} is not a child of {self.name(parent)}")

        def leg_of(leg: dict[str, int], bend: float) -> Leg:
            upper, lower, foot, toes = (joint[leg[role]] for role in _LEG)
            blade = joint[leg["blade"]] if "blade" in leg else None
            return Leg(blade, upper, lower, foot, toes, sole(toes), toes, bend)

        return Anatomy(
            root=joint[self.root],
            spine=tuple(joint[node] for node in self.spine),
            neck=tuple(joint[node] for node in self.neck),
            head=joint[self.head],
            tail=tuple(joint[node] for node in self.tail),
            legs=tuple(leg_of(leg, (-1.0) ** n) for n, leg in enumerate(self.legs)),
            jaw=None if self._jaw is None else joint[self._jaw],
            belly=None if self._belly is None else joint[self._belly],
            ears=tuple(joint[node] for node in self._ears),
            eyes=tuple(joint[node] for node in self._eyes),
            eyelids=tuple(Eyelid(joint[lid["joint"]], tuple(lid["close"])) for lid in self.eyelids),
        )

    def name(self, node: int) -> str:
        return f"{self.places[node]}, {label(self._document, node)},"

    def fault(self, cause: str) -> PurrformError:
        return PurrformError(
            f"{self._document.name}: in its anatomy map, {cause.rstrip(',')}. "
            "Correct extras.purrform.anatomy in the model."
        )

    def _fields(
        self, value: Any, place: str, required: tuple[str, ...], optional: tuple[str, ...] = ()
    ) -> Json:
        if not isinstance(value, dict):
            raise self.fault(f"{place} must be an object with {', '.join(required)}")
        if unknown := [key for key in value if key not in required + optional]:
            known = ", ".join(required + optional)
            raise self.fault(f"{place} has {unknown[0]!r}, which is not one of {known}")
        if missing := [key for key in required if key not in value]:
            raise self.fault(f"{place} lacks {', '.join(missing)}")
        return value

    def _node(self, value: Any, place: str) -> int:
        if type(value) is not int or value not in self._tree.parents:
            raise self.fault(f"{place} is {value!r}, which is not the index of a node in the scene")
        if value in self.places:
            raise self.fault(f"{self.name(value)} is also given as {place}")
        self.places[value] = place
        return value

    def _list(self, role: str) -> list[Any]:
        values = self.map.get(role, [])
        if not isinstance(values, list):
            raise self.fault(f"{role} must be a list")
        return values

    def _nodes(self, role: str, least: int = 0) -> list[int]:
        nodes = [self._node(value, f"{role}[{n}]") for n, value in enumerate(self._list(role))]
        if len(nodes) < least:
            raise self.fault(f"{role} needs {least} or more joints")
        return nodes

    def _pair(self, role: str) -> list[int]:
        nodes = self._nodes(role)
        if len(nodes) not in (0, 2):
            raise self.fault(f"{role} needs two joints, left then right")
        return nodes

    def _leg(self, value: Any, name: str) -> dict[str, int]:
        """The leg's nodes by role, from the top down."""
        blade = ("blade",) if "F" in name else ()
        leg = self._fields(value, f"legs.{name}", _LEG, blade)
        roles = (*blade, *_LEG) if leg.get("blade") is not None else _LEG
        return {role: self._node(leg[role], f"legs.{name}.{role}") for role in roles}

    def _eyelid(self, value: Any, place: str) -> Json:
        lid = self._fields(value, place, ("joint", "close"))
        self._node(lid["joint"], f"{place}.joint")
        close = lid["close"] if isinstance(lid["close"], list) else []
        if len(close) != 3 or not all(type(v) in (int, float) and math.isfinite(v) for v in close):
            raise self.fault(f"{place}.close must be three numbers")
        return lid

    def _check_below(self, node: int, ancestor: int) -> None:
        if ancestor not in self._tree.lineage(node):
            raise self.fault(f"{self.name(node)} does not hang from {self.name(ancestor)}")


def _find_map(document: Document) -> Any:
    found: Any = document.json
    for key in ("extras", "purrform", "anatomy"):
        if not isinstance(found, dict) or key not in found:
            raise PurrformError(
                f"{document.name} does not say which of its joints are the spine, head and legs. "
                "Add an anatomy map as extras.purrform.anatomy (see docs/rigs.md), or use the "
                "built-in cat."
            )
        found = found[key]
    return found
