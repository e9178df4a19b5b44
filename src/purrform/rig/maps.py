"""The anatomy map as a file that people edit, with joints by name."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from purrform.errors import PurrformError
from purrform.files.guard import note_input
from purrform.gltf.document import Document, Json
from purrform.gltf.nesting import check_depth, parse_json
from purrform.gltf.privacy import current_name
from purrform.rig.joints import joint_nodes
from purrform.rig.roles import KEYS

MAX_BYTES = 1_000_000
_DIRECTIONS = ("up", "forward", "close")  # keys whose numbers are not nodes
_AXES = {
    sign + name: [(-1 if sign == "-" else 1) * (name == axis) for axis in "xyz"]
    for sign in ("", "+", "-")
    for name in "xyz"
}
_REMEDY = "Write a fresh one with `purrform rig MODEL -o MAP.json`."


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
            return parse_map(file.read(MAX_BYTES + 1), str(path), model)
    except OSError as error:
        raise PurrformError(
            f"Cannot read {path}: {error.strerror}. Check the name and the folder."
        ) from error


def parse_map(raw: bytes, name: str, model: Document) -> Json:
    """As `read_map`, from the file's bytes. The output of `purrform rig --json` will also do."""

    def once(pairs: list[tuple[str, Any]]) -> Json:
        if twice := [key for key, n in Counter(key for key, _ in pairs).items() if n > 1]:
            raise PurrformError(f"{name} gives {twice[0]!r} twice. Keep one.")
        return dict(pairs)

    if len(raw) > MAX_BYTES:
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


def _convert(value: Any, place: str, node: Callable[[Any, str], Any]) -> Any:
    """A copy of part of a map, with `node` applied to each of its joints."""
    if place.rpartition(".")[2] in _DIRECTIONS:
        return _AXES.get(value.strip().lower(), value) if isinstance(value, str) else value
    if isinstance(value, dict):
        return {k: _convert(v, f"{place}.{k}".lstrip("."), node) for k, v in value.items()}
    if isinstance(value, list | tuple):
        return [_convert(v, f"{place}[{n}]", node) for n, v in enumerate(value)]
    return None if value is None else node(value, place)


def _names(model: Document) -> list[str]:
    """By node. A name that could not be typed or saved counts as none."""
    names = [node.get("name") for node in model.json.get("nodes", [])]
    return [name if isinstance(name, str) and name.isprintable() else "" for name in names]


def _loose(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()
