"""The objects of an FBX file, with their properties and the connections between them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from purrform.formats.fbx.records import MAGIC, Damaged, Record, parse
from purrform.geometry.arrays import Floats

Properties = dict[str, list[Any]]

TICKS = 46_186_158_000  # in a second
_OLDEST, _NUMBERED = 6000, 7000  # versions: objects had names for ids before the second


@dataclass(eq=False)
class Object:
    """One entry of the Objects section."""

    record: Record
    name: str = ""
    subtype: str = ""  # such as "LimbNode" or "Cluster"
    defaults: Properties = field(default_factory=dict)
    # The objects that are connected to this one, each with the property that it drives, if any.
    inputs: list[tuple["Object", str]] = field(default_factory=list)
    outputs: list[tuple["Object", str]] = field(default_factory=list)

    @property
    def kind(self) -> str:
        return self.record.name

    @cached_property
    def properties(self) -> Properties:
        return self.defaults | _properties(self.record)

    def number(self, name: str, default: float = 0.0) -> float:
        values = self.properties.get(name)
        return values[0] if values and isinstance(values[0], int | float) else default

    def vector(self, name: str, default: float = 0.0) -> Floats:
        values = self.properties.get(name, [])
        return np.array(values[:3] if len(values) >= 3 else 3 * [default], float)

    def children(self, kind: str, subtype: str | None = None) -> Iterator["Object"]:
        for each, _ in self.inputs:
            if each.kind == kind and subtype in (None, each.subtype):
                yield each


class Scene:
    """All of a file's objects."""

    def __init__(self, raw: bytes) -> None:
        top, version = parse(raw)
        if version < _OLDEST:
            raise Damaged("it is from before 2005" if version else "it has no FBX header")
        self.top, self.is_old, self.is_text = top, version < _NUMBERED, not raw.startswith(MAGIC)
        templates = {
            str(each.values[0]): _properties(each.get("PropertyTemplate"))
            for each in top.get("Definitions").all("ObjectType")
            if each.values
        }
        self.by_id: dict[object, Object] = {}
        for record in top.get("Objects").children:
            if len(record.values) >= (2 if self.is_old else 3):
                name, subtype = record.values[-2:]
                made = Object(record, _name(name), str(subtype), templates.get(record.name, {}))
                self.by_id[record.values[0]] = made
        settings = top.get("Objects") if not top.get("GlobalSettings").name else top
        self.settings = Object(settings.get("GlobalSettings"))
        for connection in top.get("Connections").children:
            self._connect(*connection.values)

    def all(self, kind: str) -> list[Object]:
        return [each for each in self.by_id.values() if each.kind == kind]

    def _connect(
        self, kind: str, source: object, target: object, driven: Any = "", *_: Any
    ) -> None:
        if kind in ("OO", "OP") and source in self.by_id and target in self.by_id:
            self.by_id[target].inputs.append((self.by_id[source], str(driven)))
            self.by_id[source].outputs.append((self.by_id[target], str(driven)))


def _properties(record: Record) -> Properties:
    old = {p.values[0]: p.values[3:] for p in record.get("Properties60").children if p.values}
    return old | {
        p.values[0]: p.values[4:] for p in record.get("Properties70").children if p.values
    }


def _name(stored: object) -> str:
    """Binary files store "Hips\\0\\1Model", and text files "Model::Hips"."""
    name, mark, _ = str(stored).partition("\0\1")
    return name if mark else name.split("::", 1)[-1]
