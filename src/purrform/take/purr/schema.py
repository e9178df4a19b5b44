"""What `take.json` holds, and how older formats are brought up to date.

These classes repeat the document's on purpose. A saved file must open in every later release, so
its names and defaults may not follow the code's. To change one, raise FORMAT, add a step to
MIGRATIONS, and keep a file of the new format in tests/fixtures.
"""

import json
from collections.abc import Callable
from typing import Annotated, Any, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic_core import PydanticCustomError

from purrform.errors import PurrformError, located, require_known

Json = dict[str, Any]

FORMAT = 7
FIRST_WITH_GUESS = 5
# From each older format to the one after it. Formats 2 to 7 only add what is optional.
# The step to format 5 needs the rig and the take's timing, so `early_guess.as_first_played` and
# `packing.with_stays` finish it.
MIGRATIONS: dict[int, Callable[[Json], Json]] = dict.fromkeys(range(1, 7), lambda data: data)


def _whole(value: Any) -> Any:
    """Some JSON writers spell 1 as 1.0."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _target(value: Any) -> Any:
    """Checked here, since pydantic would give an error for each kind that a target is not."""
    value = _whole(value)
    is_point = isinstance(value, list) and [type(n) in (int, float) for n in value] == [True] * 3
    if not (is_point or type(value) in (str, int)):
        raise PydanticCustomError("target", "")
    return value


Whole = Annotated[int, BeforeValidator(_whole)]


def _list() -> Any:
    return Field(default_factory=list, fail_fast=True)


class Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True)


class GuessEntry(Entry):
    preset: str | None = None
    scale: float | None = None


class ModelEntry(Entry):
    name: str = "cat"  # a built-in animal; with `file`, only what the model was called
    file: str | None = None
    height: float | None = None
    preset: str | None = None
    species: str | None = None  # the file of a user's species, which `preset` then only names
    guess: GuessEntry = GuessEntry()  # in place of a `preset` or a `height` that was not given


class DonorEntry(ModelEntry):
    animations: str | None = None  # a file of bones alone, whose clips replace the model's


class RigEntry(ModelEntry):
    own_clips: bool = False
    clips_from: DonorEntry | None = None  # or else another model's
    clip_actions: list[str] = _list()  # names of the take's actions that are not built in


class BlockEntry(Entry):
    x: float
    z: float
    length: float
    width: float
    height: float
    far_height: float | None = None
    heading: float = 0.0


class PostEntry(Entry):
    x: float
    z: float
    heading: float = 0.0
    height: float = 0.62
    arm: float = 0.38
    string: float = 0.35


class GroundEntry(Entry):
    file: str
    name: str = "ground"  # only what its file was called
    scale: float = 1.0
    up: str = "y"


class StageEntry(Entry):
    blocks: list[BlockEntry] = _list()
    post: PostEntry | None = None
    ground: GroundEntry | None = None


class RecordingEntry(Entry):
    file: str
    notes: list[str] = _list()


class JumpEntry(Entry):
    at: float
    height: float = 0.25
    length: float | None = None


class StyleEntry(Entry):
    crouch: float = 0.0
    bounce: float = 0.0
    stride: float = 0.0
    energy: float = 0.0


class GaitEntry(Entry):
    gait: str
    start: float
    end: float


class PathEntry(Entry):
    recording: Whole
    speed: float = 1.0
    jumps: list[JumpEntry] = _list()
    find_jumps: bool = True
    join: str = "blend"
    style: StyleEntry = StyleEntry()
    gaits: list[GaitEntry] = _list()
    anchors: list[float] = _list()


class PlaceEntry(Entry):
    path: Whole = 0
    time: float = 0.0
    wait: float = 0.0
    stay: float | None = None


class ActionEntry(Entry):
    name: str
    at: PlaceEntry
    duration: float


class MarkEntry(Entry):
    at: PlaceEntry
    time: float


class LookEntry(Entry):
    target: Annotated[list[float] | str | int, BeforeValidator(_target)]
    start: PlaceEntry
    end: PlaceEntry


class ClipEntry(Entry):
    recording: Whole
    at: PlaceEntry = PlaceEntry()
    trim: Annotated[list[float], Field(min_length=2, max_length=2)] | None = None
    speed: float = 1.0
    loops: float = 1.0
    smoothing: float = 0.0
    gain: float = 1.0
    hold: bool = False
    reach: float = 0.4
    heading: float = 0.0


class LayerEntry(Entry):
    name: str
    tool: str
    leg: str | None = None
    joint: str | None = None
    weight: float = 1.0
    mute: bool = False
    solo: bool = False
    role: str | None = None
    clips: list[ClipEntry] = _list()


class TakeEntry(Entry):
    format: Whole
    rig: RigEntry = RigEntry()
    stage: StageEntry = StageEntry()
    paths: list[PathEntry] = _list()
    actions: list[ActionEntry] = _list()
    layers: list[LayerEntry] = _list()
    marks: list[MarkEntry] = _list()
    looks: list[LookEntry] = _list()
    starts_moving: bool = False
    ends_moving: bool = False
    recordings: list[RecordingEntry] = _list()


_WANTED = {
    "float_type": "a number",
    "finite_number": "a finite number",
    "int_type": "a whole number",
    "bool_type": "true or false",
    "string_type": "text in quotes",
    "list_type": "a list in [ ]",
    "model_type": "an object in { }",
    "target": '[x, y, z], "bird", "post" or the number of a block',
    "too_short": "two numbers",
    "too_long": "two numbers",
}


def to_text(entry: TakeEntry) -> bytes:
    text = json.dumps(entry.model_dump(), indent=2, ensure_ascii=False, allow_nan=False)
    # UTF-8 cannot hold half a surrogate pair, but JSON's escape for one is also Python's.
    return f"{text}\n".encode("utf-8", "backslashreplace")


def from_text(raw: bytes) -> TakeEntry:
    """Read `take.json`, of this format or an older one. The entry keeps the file's own number."""
    data = _parse(raw)
    number = _whole(data.get("format")) if isinstance(data, dict) else None
    if type(number) is not int or number < 1:
        raise PurrformError(
            f'take.json has no "format" number. If it is a Purrform take, write "format": {FORMAT}.'
        )
    if number > FORMAT:
        raise PurrformError(
            f"It is in format {number}, and this Purrform knows formats up to {FORMAT}. "
            "Update Purrform to open it."
        )
    for older in range(number, FORMAT):
        data = MIGRATIONS[older](data)
    return validate(data, strict=True)


def validate(data: Json, *, strict: bool) -> TakeEntry:
    try:
        return TakeEntry.model_validate(data, strict=strict)
    except ValidationError as error:
        faults = error.errors(include_url=False)
    # A misspelt field is both unknown and missing, and the first says more.
    fault = next((each for each in faults if each["type"] == "extra_forbidden"), faults[0])
    steps, kind = fault["loc"], fault["type"]
    if kind == "extra_forbidden":
        with located(_place(steps[:-1])):
            require_known("field", str(steps[-1])[:60], _fields_at(steps[:-1]))
    if kind == "missing":
        raise PurrformError(f"{_place(steps[:-1])}: The field {steps[-1]!r} is missing. Add it.")
    value = fault["input"]
    if isinstance(value, list | dict):
        found = f"a list of {len(value)}" if isinstance(value, list) else "an object"
    else:
        found = json.dumps(value, ensure_ascii=False, default=repr)[:60]
    cause = f"This must be {_WANTED[kind]}, not {found}" if kind in _WANTED else fault["msg"]
    raise PurrformError(f"{_place(steps)}: {cause}.")


def _parse(raw: bytes) -> Any:
    try:
        return json.loads(raw, object_pairs_hook=_unrepeated)  # finds the encoding and any BOM
    except json.JSONDecodeError as error:
        raise PurrformError(
            f"take.json, line {error.lineno}, column {error.colno}: This is not JSON "
            f"({error.msg}). Correct it, or use another copy of the take."
        ) from error
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise PurrformError(f"take.json, line {line}: This is not UTF-8. Save it so.") from error
    except (ValueError, RecursionError) as error:
        raise PurrformError("take.json holds a number too long, or lists too deep.") from error


def _unrepeated(pairs: list[tuple[str, Any]]) -> Json:
    fields: Json = {}
    for name, value in pairs:
        if name in fields:
            raise PurrformError(f"take.json gives {name[:60]!r} twice in one object. Keep one.")
        fields[name] = value
    return fields


def _place(steps: tuple[int | str, ...]) -> str:
    """Such as "take.json, layers[2].weight"."""
    trail = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps)
    return f"take.json, {trail[1:]}" if trail else "take.json"


def _fields_at(steps: tuple[int | str, ...]) -> list[str]:
    model: Any = TakeEntry
    for step in steps:
        if isinstance(step, str):
            kind = model.model_fields[step].annotation
            model = (*get_args(kind), kind)[0]  # through a list, or a union with None
    return list(model.model_fields)
