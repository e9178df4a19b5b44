"""The tables of a jobs file, with every key and value checked."""

import re
import tomllib
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from purrform.errors import LARGEST_SIDE, PurrformError, located, require_known, spelled
from purrform.export.outputs import FRAME_RATES, SUFFIXES
from purrform.files.text import read_text
from purrform.locomotion.style import STYLES
from purrform.rig.fitting.standing import HEIGHTS
from purrform.species.catalogue import is_file_name, species_names
from purrform.stage.ground import STAGES

Table = dict[str, Any]
Check = Callable[[Any], Any]

FORMATS = (*(suffix[1:] for suffix in SUFFIXES), "purr", "npz")
MAX_JOBS = 1_000_000
WANDER_SECONDS = (5, 3000)  # short of a take's hour, since an animal may have to slow down


def read_tables(path: Path) -> tuple[Table, list[Table]]:
    """The keys at the top of the file, and those of each [[jobs]] table."""
    text = read_text(path, "the jobs", "TOML").content
    try:
        top = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise PurrformError(f"{path} is not valid TOML: {error}. {_remedy(text, error)}") from error
    tables = top.pop("jobs", [])
    with located(str(path)):
        if not (isinstance(tables, list) and all(isinstance(each, dict) for each in tables)):
            raise PurrformError("Start each table of jobs with [[jobs]], in double brackets.")
        top = _checked(top, {**_KEYS, "folder": _text}, also=["jobs"])
        for index, table in enumerate(tables):
            with located(table_name(index)):
                if "folder" in table:
                    raise PurrformError(
                        "A batch has one folder, set above the first [[jobs]]. For a folder "
                        'within it, use name, as in name = "clips/{rig}-{curve}".'
                    )
                tables[index] = _checked(table, _KEYS)
    return top, tables


def _remedy(text: str, error: Exception) -> str:
    """Text pasted from a page or a chat can be wrong in ways that its reader does not see."""
    found = ""
    if place := re.search(r"line (\d+), column (\d+)", str(error)):
        found = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :]
    if found.startswith("```"):
        return "Remove the lines of backticks."
    if found and unicodedata.category(found[0]) in ("Zs", "Cf") and found[0] != " ":
        return f"There is an unseen {unicodedata.name(found[0]).lower()} there. Retype the line."
    return (
        'Write key = "text" with straight quotes, lists in [ ], and paths with / between folders.'
    )


def table_name(index: int) -> str:
    return f"[[jobs]] number {index + 1}"


def _checked(table: Table, checks: Mapping[str, Check], also: Iterable[str] = ()) -> Table:
    checked = {}
    for key, value in table.items():
        require_known("key", key, [*checks, *also])
        with located(key):
            checked[key] = checks[key](value)
    return checked


def _text(value: Any) -> str:
    if not (isinstance(value, str) and value.strip()):
        raise PurrformError(f"Give some text in quotes, not {value!r}.")
    if re.search(r"[\x00-\x1f]", value):
        raise PurrformError(f"{value!r} holds a control character. Write / between folders.")
    return value.replace("\\", "/")


def _number(low: float, high: float, value: Any) -> float:
    if not (type(value) in (int, float) and low <= value <= high):
        raise PurrformError(f"It must be a number from {low:g} to {high:g}, not {_shown(value)}.")
    return float(value)


def _whole(low: int, high: int, value: Any) -> int:
    if not (type(value) is int and low <= value <= high):
        raise PurrformError(
            f"It must be a whole number from {low} to {high:,}, not {_shown(value)}."
        )
    return value


def _shown(value: Any) -> str:
    quoted = isinstance(value, str) and re.fullmatch(r"[\d.]+", value)
    return f"the text {value!r}. Leave out the quotes" if quoted else repr(value)


def _choice(kind: str, valid: Iterable[str], value: Any) -> str:
    return spelled(kind, _text(value).removeprefix("."), valid)


def _several(check: Check, value: Any) -> list[Any]:
    if value == []:
        raise PurrformError("The list is empty. Fill it in, or leave the key out.")
    return [check(each) for each in (value if isinstance(value, list) else [value])]


def _size(value: Any) -> tuple[int, int]:
    if isinstance(value, str) and (found := re.fullmatch(r"(\d{1,9}) ?[xX] ?(\d{1,9})", value)):
        value = [int(found[1]), int(found[2])]
    if not (isinstance(value, list) and len(value) == 2):
        raise PurrformError(f'Give a width and a height, such as "1280x720", not {value!r}.')
    return _whole(1, LARGEST_SIDE, value[0]), _whole(1, LARGEST_SIDE, value[1])


def _preset(value: Any) -> str:
    return _text(value) if is_file_name(_text(value)) else _choice("preset", species_names(), value)


def _rig(value: Any) -> Table:
    return _checked(value, _RIG_KEYS) if isinstance(value, dict) else {"model": _text(value)}


_RIG_KEYS: dict[str, Check] = {
    "model": _text,
    "map": _text,
    "height": partial(_number, *HEIGHTS),
    "preset": _preset,
    "name": _text,
}
_KEYS: dict[str, Check] = {
    "rigs": partial(_several, _rig),
    "curves": partial(_several, _text),
    "wanders": partial(_whole, 1, MAX_JOBS),
    "styles": partial(_several, partial(_choice, "style", STYLES)),
    "formats": partial(_several, partial(_choice, "format", FORMATS)),
    "name": _text,
    "seed": partial(_whole, 0, 2**62),
    "seconds": partial(_number, *WANDER_SECONDS),
    "fps": partial(_number, *FRAME_RATES),
    "size": _size,
    "stage": partial(_choice, "stage", STAGES),
    "speed": partial(_number, 1e-3, 1e3),
    "scale": partial(_number, 1e-9, 1e9),
    "up": partial(_choice, "up axis", ("y", "z")),
}
