"""The anatomy map, which says which node of a model is which body part: reading and checking it.

A map is kept in the model's extras, or in a JSON file that the user can edit.
"""

import json
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import numpy as np

from purrform.errors import PurrformError, cannot_read
from purrform.files.guard import note_input
from purrform.formats.gltf.document import Document, Json, check_depth, parse_json
from purrform.formats.gltf.extras import own_extra, with_own_extra
from purrform.formats.gltf.nodes import Tree, World, label
from purrform.formats.gltf.privacy import current_name
from purrform.geometry.arrays import Floats
from purrform.rig.skeleton import LEG_NAMES
from purrform.rig.skin import joint_nodes

_REQUIRED = ("spine", "legs")
_OPTIONAL = (
    *("up", "forward", "root", "neck", "head", "tail"),
    *("jaw", "belly", "ears", "eyes", "eyelids"),
)
KEYS = _REQUIRED + _OPTIONAL
_LEG = ("upper", "lower", "foot", "toes")
_MOST_IN_A_LEG = 12

_MAX_BYTES = 1_000_000
_DIRECTIONS = ("up", "forward", "close")  # keys whose numbers are not nodes
_AXES = {
    sign + name: [(-1 if sign == "-" else 1) * (name == axis) for axis in "xyz"]
    for sign in ("", "+", "-")
    for name in "xyz"
}
_REMEDY = "Write a fresh one with `purrform rig MODEL -o MAP.json`."


@dataclass(frozen=True)
class MappedLeg:
    """The nodes of one leg, from the top down."""

    nodes: list[int]
    named: dict[str, int]  # by role, if the map says which is which
    ends: Floats | None = None  # (2, 4): the top and the sole of a leg of one joint, in its space

    def places(self, world: World) -> Floats:
        """Its joints in a pose, or else its `ends`."""
        if self.ends is None:
            return np.array([world[node][:3, 3] for node in self.nodes])
        return self.ends @ world[self.nodes[0]][:3].T


class Roles:
    """A checked anatomy map. Its values are glTF node indices."""

    def __init__(self, document: Document, tree: Tree) -> None:
        self.document, self._tree = document, tree
        self.places: dict[int, str] = {}  # where the map names each node, such as "legs.LH.foot"
        self.map = self._fields(map_in(document), "anatomy", _REQUIRED, _OPTIONAL)
        self.up, self.forward = self._direction("up"), self._direction("forward")
        self.root = self._single("root")
        self.spine = self._nodes(self.map["spine"], "spine")
        if not self.spine:
            raise self.fault("spine needs 1 or more joints")
        self.neck = self._nodes(self.map.get("neck"), "neck")
        self.head = self._single("head")
        self.tail = self._nodes(self.map.get("tail"), "tail")
        legs = self._fields(self.map["legs"], "legs", LEG_NAMES)
        self.legs = [self._leg(legs[name], name) for name in LEG_NAMES]
        self.jaw, self.belly = self._single("jaw"), self._single("belly")
        self.ears, self.eyes = self._pair("ears"), self._pair("eyes")
        self.eyelids = [
            self._eyelid(lid, f"eyelids[{n}]")
            for n, lid in enumerate(self._list(self.map.get("eyelids"), "eyelids"))
        ]
        self.body = [node for node in self.places if node != self.root]
        self._check_order(self.tail, self.spine[0], "its base")
        self._check_order(self.neck, self.spine[-1], "the chest")
        for index, leg in enumerate(self.legs):
            self._check_order(leg.nodes, self.spine[-(index % 2)], "the top")

    @property
    def nape(self) -> list[int]:
        """The neck and then the head."""
        return self.neck + ([] if self.head is None else [self.head])

    def name(self, node: int) -> str:
        return f"{self.places[node]}, {label(self.document, node)},"

    def fault(self, cause: str) -> PurrformError:
        return PurrformError(
            f"{self.document.name}: in its anatomy map, {cause.rstrip(',')}. "
            "Correct the map, or leave it out so that the anatomy is found afresh."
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

    def _single(self, role: str) -> int | None:
        return None if self.map.get(role) is None else self._node(self.map[role], role)

    def _list(self, values: Any, place: str) -> list[Any]:
        if not isinstance(values, list | None):
            raise self.fault(f"{place} must be a list")
        return values or []

    def _nodes(self, values: Any, place: str) -> list[int]:
        return [self._node(v, f"{place}[{n}]") for n, v in enumerate(self._list(values, place))]

    def _pair(self, role: str) -> list[int]:
        nodes = self._nodes(self.map.get(role), role)
        if len(nodes) not in (0, 2):
            raise self.fault(f"{role} needs two joints, left then right")
        return nodes

    def _leg(self, value: Any, name: str) -> MappedLeg:
        place = f"legs.{name}"
        if isinstance(value, list):
            if not 1 <= len(value) <= _MOST_IN_A_LEG:
                raise self.fault(f"{place} needs from 1 to {_MOST_IN_A_LEG} joints")
            return MappedLeg(self._nodes(value, place), {})
        blade = ("blade",) if "F" in name else ()
        leg = self._fields(value, place, _LEG, blade)
        roles = (*blade, *_LEG) if leg.get("blade") is not None else _LEG
        named = {role: self._node(leg[role], f"{place}.{role}") for role in roles}
        return MappedLeg(list(named.values()), named)

    def _vector(self, value: Any, place: str) -> Floats:
        numbers: list[Any] = value if isinstance(value, list) and len(value) == 3 else [None]
        if not all(type(v) in (int, float) and math.isfinite(v) for v in numbers):
            raise self.fault(f"{place} must be three numbers")
        return np.array(numbers, float)

    def _direction(self, role: str) -> Floats | None:
        if self.map.get(role) is None:
            return None
        vector = self._vector(self.map[role], role)
        if not vector.any():
            raise self.fault(f"{role} points nowhere")
        return vector / np.linalg.norm(vector)

    def _eyelid(self, value: Any, place: str) -> tuple[int, Floats]:
        lid = self._fields(value, place, ("joint", "close"))
        node = self._node(lid["joint"], f"{place}.joint")
        return node, self._vector(lid["close"], f"{place}.close")

    def _check_order(self, chain: list[int], trunk: int, start: str) -> None:
        """Refuse a chain listed from its tip, which is both parented backwards and curls back."""
        if len(chain) > 1 and chain[-1] in self._tree.lineage(chain[0]):
            first, last, at = (self._tree.world[n][:3, 3] for n in (chain[0], chain[-1], trunk))
            if np.linalg.norm(last - at) < np.linalg.norm(first - at):
                raise self.fault(f"{self.name(chain[0])} comes first, but lists start from {start}")


def map_in(document: Document) -> Any:
    """The anatomy map that a model carries, unchecked, or None."""
    return own_extra(document, "anatomy")


def with_map(document: Document, anatomy: Json) -> Document:
    """A copy of a model that carries `anatomy`."""
    return with_own_extra(document, "anatomy", anatomy)


def named_map(model: Document, anatomy: Json) -> Json:
    """A map with each node's name in place of its index, where no other node has that name."""
    names = _names(model)
    counts = Counter(names)
    named: Json = _convert(
        anatomy,
        "",
        lambda node, _: names[node] if names[node] and counts[names[node]] == 1 else node,
    )
    return named


def map_text(model: Document, anatomy: Json) -> str:
    """A map's file: JSON with one line for each part."""

    def lines(entries: Json, indent: str) -> str:
        rows = [
            f"{indent}{json.dumps(key)}: "
            + (lines(value, "    ") if key == "legs" else json.dumps(value, ensure_ascii=False))
            for key, value in entries.items()
        ]
        return "{\n" + ",\n".join(rows) + f"\n{indent[2:]}}}"

    return lines(named_map(model, anatomy), "  ") + "\n"


def read_map(path: Path, model: Document) -> Json:
    """A map file's contents, with node indices."""
    note_input(path, "the anatomy map")
    try:
        with path.open("rb") as file:
            return parse_map(file.read(_MAX_BYTES + 1), str(path), model)
    except OSError as error:
        raise cannot_read(path, error) from error


def parse_map(raw: bytes, name: str, model: Document) -> Json:
    """As `read_map`, from the file's bytes. The output of `purrform rig --json` will also do."""

    def once(pairs: list[tuple[str, Any]]) -> Json:
        if twice := [key for key, n in Counter(key for key, _ in pairs).items() if n > 1]:
            raise PurrformError(f"{name} gives {twice[0]!r} twice. Keep one.")
        return dict(pairs)

    if len(raw) > _MAX_BYTES:
        raise PurrformError(f"{name} is over the limit of 1 MB for an anatomy map. {_REMEDY}")
    try:
        given = parse_json(raw, name, object_pairs_hook=once)
    except json.JSONDecodeError as error:
        raise PurrformError(
            f"{name}, line {error.lineno}, column {error.colno}, is not JSON: {error.msg}. Check "
            "the commas and the straight double quotes there; JSON has no comments."
        ) from error
    except ValueError as error:
        raise PurrformError(f"{name} is not JSON text. Save the map as UTF-8.") from error
    given = given.get("map", given) if isinstance(given, dict) else None
    if not isinstance(given, dict) or "legs" not in given:
        raise PurrformError(f"{name} is not an anatomy map, since it lists no legs. {_REMEDY}")
    return indexed_map(given, name, model)


def indexed_map(given: Json, name: str, model: Document) -> Json:
    """A map with indices in place of any names. Its other faults are found when it is fitted."""
    check_depth(given, name)
    names = _names(model)
    joints = joint_nodes(model)

    def index(value: Any, place: str) -> Any:
        if not isinstance(value, str) or re.split(r"[.\[]", place)[0] not in KEYS:
            return int(value) if isinstance(value, float) and value.is_integer() else value
        value = current_name(value, names)
        found = [n for n, each in enumerate(names) if each and each == value]
        found = found or [
            n for n, each in enumerate(names) if each and _loose(each) == _loose(value)
        ]
        found = [n for n in found if n in joints] or found
        if len(found) == 1:
            return found[0]
        if found:
            cause = f"which is the name of nodes {', '.join(map(str, found))}. Give one's number."
        else:
            close = get_close_matches(value[:100], names, n=1)
            cause = f"but {model.name} has no such joint. "
            cause += f"Did you mean {close[0]!r}?" if close else _REMEDY
        raise PurrformError(f"{name}: {place} is {value[:100]!r}, {cause}")

    indexed: Json = _convert(given, "", index)
    return indexed


def _names(model: Document) -> list[str]:
    """By node. A name that could not be typed or saved counts as none."""
    names = [node.get("name") for node in model.json.get("nodes", [])]
    return [name if isinstance(name, str) and name.isprintable() else "" for name in names]


def _convert(value: Any, place: str, node: Callable[[Any, str], Any]) -> Any:
    """A copy of part of a map, with `node` applied to each of its joints."""
    if place.rpartition(".")[2] in _DIRECTIONS:
        return _AXES.get(value.strip().lower(), value) if isinstance(value, str) else value
    if isinstance(value, dict):
        return {k: _convert(v, f"{place}.{k}".lstrip("."), node) for k, v in value.items()}
    if isinstance(value, list | tuple):
        return [_convert(v, f"{place}[{n}]", node) for n, v in enumerate(value)]
    return None if value is None else node(value, place)


def _loose(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()
