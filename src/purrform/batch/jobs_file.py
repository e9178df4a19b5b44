"""Read and check a jobs file, and expand its lists and patterns into one job for each output."""

import glob
import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from purrform.batch.jobs import AnimalSpec, Job, Settings, Wander
from purrform.body.loader import NO_CLIPS, OWN_CLIPS
from purrform.errors import LARGEST_SIDE, PurrformError, located, require_known, spelled
from purrform.export.outputs import FRAME_RATES, MOVING, SUFFIXES
from purrform.files.text import read_text
from purrform.files.toml import parse_toml
from purrform.locomotion.style import STYLES
from purrform.rig.loader import CAT_NAME
from purrform.rig.normalise import HEIGHTS
from purrform.species.catalogue import is_file_name, species_names
from purrform.stage.choice import is_file, stage_name
from purrform.stage.ground import SCALES
from purrform.wand.samples import PREFIX, sample_path

Section = dict[str, Any]
Check = Callable[[Any], Any]

_FORMATS = (*(suffix[1:] for suffix in SUFFIXES), "purr", "npz")
MAX_JOBS = 1_000_000
_WANDER_SECONDS = (5, 3000)  # short of a take's hour, since an animal may have to slow down

_ONLY_FOR = {"curves": ("speed", "scale", "up"), "wanders": ("seed", "seconds")}
_SIZED = ("mp4", "webm", "gif", "png")
_TIMELESS = ("png", "purr")


def read_jobs(path: Path) -> tuple[Path, list[Job]]:
    """The folder for the outputs, and the jobs. No input is opened."""
    top, tables = _read_tables(path)
    folder = path.parent / os.path.expanduser(top.get("folder", "out"))  # noqa: PTH111
    files = _Files(path.parent, folder)
    jobs: dict[str, Job] = {}
    for index, table in enumerate(tables or [{}]):
        with located(f"{path}: {_table_name(index)}" if tables else str(path)):
            for job in _jobs(_with_defaults(table, top), files, MAX_JOBS - len(jobs)):
                _claim(job, jobs)
    return folder, list(jobs.values())


def _read_tables(path: Path) -> tuple[Section, list[Section]]:
    """The keys at the top of the file, and those of each [[jobs]] table."""
    top = parse_toml(read_text(path, "the jobs", "TOML").content, str(path))
    tables = top.pop("jobs", [])
    with located(str(path)):
        if not (isinstance(tables, list) and all(isinstance(each, dict) for each in tables)):
            raise PurrformError("Start each table of jobs with [[jobs]], in double brackets.")
        top = _checked(top, {**_KEYS, "folder": _text}, also=["jobs"])
        for index, table in enumerate(tables):
            with located(_table_name(index)):
                if "folder" in table:
                    raise PurrformError(
                        "A batch has one folder, set above the first [[jobs]]. For a folder "
                        'within it, use name, as in name = "clips/{rig}-{curve}".'
                    )
                tables[index] = _checked(table, _KEYS)
    return top, tables


def _checked(table: Section, checks: Mapping[str, Check], also: Iterable[str] = ()) -> Section:
    checked = {}
    for key, value in table.items():
        require_known("key", key, [*checks, *also])
        with located(key):
            checked[key] = checks[key](value)
    return checked


def _several(check: Check, value: Any) -> list[Any]:
    if value == []:
        raise PurrformError("The list is empty. Fill it in, or leave the key out.")
    return [check(each) for each in (value if isinstance(value, list) else [value])]


def _rig(value: Any) -> Section:
    return _checked(value, _RIG_KEYS) if isinstance(value, dict) else {"model": _text(value)}


def _text(value: Any) -> str:
    if not (isinstance(value, str) and value.strip()):
        raise PurrformError(f"Give some text in quotes, not {value!r}.")
    if re.search(r"[\x00-\x1f]", value):
        raise PurrformError(f"{value!r} holds a control character. Write / between folders.")
    return value.replace("\\", "/")


def _whole(low: int, high: int, value: Any) -> int:
    if not (type(value) is int and low <= value <= high):
        raise PurrformError(
            f"It must be a whole number from {low} to {high:,}, not {_shown(value)}."
        )
    return value


def _choice(kind: str, valid: Iterable[str], value: Any) -> str:
    return spelled(kind, _text(value).removeprefix("."), valid)


def _number(low: float, high: float, value: Any) -> float:
    if not (type(value) in (int, float) and low <= value <= high):
        raise PurrformError(f"It must be a number from {low:g} to {high:g}, not {_shown(value)}.")
    return float(value)


def _size(value: Any) -> tuple[int, int]:
    if isinstance(value, str) and (found := re.fullmatch(r"(\d{1,9}) ?[xX] ?(\d{1,9})", value)):
        value = [int(found[1]), int(found[2])]
    if not (isinstance(value, list) and len(value) == 2):
        raise PurrformError(f'Give a width and a height, such as "1280x720", not {value!r}.')
    return _whole(1, LARGEST_SIDE, value[0]), _whole(1, LARGEST_SIDE, value[1])


def _stage(value: Any) -> str:
    return _text(value) if is_file(_text(value)) else stage_name(_text(value))


_KEYS: dict[str, Check] = {
    "rigs": partial(_several, _rig),
    "curves": partial(_several, _text),
    "wanders": partial(_whole, 1, MAX_JOBS),
    "styles": partial(_several, partial(_choice, "style", STYLES)),
    "formats": partial(_several, partial(_choice, "format", _FORMATS)),
    "name": _text,
    "seed": partial(_whole, 0, 2**62),
    "seconds": partial(_number, *_WANDER_SECONDS),
    "fps": partial(_number, *FRAME_RATES),
    "size": _size,
    "stage": _stage,
    "stage_scale": partial(_number, *SCALES),
    "gait": _text,
    "moving": partial(_choice, "choice of moving ends", MOVING),
    "speed": partial(_number, 1e-3, 1e3),
    "scale": partial(_number, 1e-9, 1e9),
    "up": partial(_choice, "up axis", ("y", "z")),
}


def _preset(value: Any) -> str:
    return _text(value) if is_file_name(_text(value)) else _choice("preset", species_names(), value)


_RIG_KEYS: dict[str, Check] = {
    "model": _text,
    "map": _text,
    "height": partial(_number, *HEIGHTS),
    "preset": _preset,
    "clips_from": _text,
    "name": _text,
}


def _shown(value: Any) -> str:
    quoted = isinstance(value, str) and re.fullmatch(r"[\d.]+", value)
    return f"the text {value!r}. Leave out the quotes" if quoted else repr(value)


def _table_name(index: int) -> str:
    return f"[[jobs]] number {index + 1}"


class _Files:
    """Finds inputs, by paths and patterns that start from the jobs file's folder."""

    def __init__(self, home: Path, outputs: Path) -> None:
        self._home = home
        self._outputs = outputs.resolve()

    def matching(self, pattern: str) -> list[Path]:
        pattern = os.path.expanduser(pattern)  # noqa: PTH111
        found = [self._home / pattern]
        # A name may itself hold [ or *. Unlike Path's, this check raises nothing for a bad one.
        if not os.path.isfile(found[0]):  # noqa: PTH113
            names = glob.glob(pattern, root_dir=self._home, recursive=True)  # noqa: PTH207
            found = [self._home / name for name in sorted(names)]
            found = [each for each in found if each.is_file() and not self._is_output(each)]
        if not found:
            raise PurrformError(
                f"No file matches {pattern!r}. Paths start from {self._home.resolve()}, "
                "and a pattern looks like curves/*.csv."
            )
        return found

    def one(self, pattern: str, role: str) -> str:
        found = self.matching(pattern)
        if len(found) > 1:
            raise PurrformError(f"{len(found)} files match {role} {pattern!r}. Name one.")
        return str(found[0])

    def _is_output(self, file: Path) -> bool:
        """Whether a file is in the output folder, which a wide pattern must not match."""
        apart = not self._home.resolve().is_relative_to(self._outputs)
        return apart and file.resolve().is_relative_to(self._outputs)


def _jobs(table: Section, files: _Files, room: int) -> Iterator[Job]:
    with located("rigs"):
        animals = [each for rig in table.get("rigs", []) for each in _animals(rig, files)]
    with located("curves"):
        sources = list(_sources(table, files))
    formats = table.get("formats", ["npz" if "wanders" in table else "glb"])
    if is_file(table.get("stage", "")):
        with located("stage"):
            table = table | {"stage": None, "ground": files.one(table["stage"], "the stage")}
    settings = {kind: _settings(table, kind) for kind in formats}
    rigs: Sequence[tuple[str, AnimalSpec | None]] = animals
    rigs = rigs or [("", None)]
    styles = table.get("styles", [None])
    if len(rigs) * len(sources) * len(styles) * len(formats) > room:
        raise PurrformError(f"That is over the limit of {MAX_JOBS:,} outputs. Split the batch.")
    plain = "{rig}-" * bool(animals) + "{curve}" + "-{style}" * ("styles" in table)
    for (rig, animal), (curve, parent, source), style, kind in product(
        rigs, sources, styles, formats
    ):
        parts = {"rig": rig, "curve": curve, "parent": parent, "style": style}
        with located("name"):
            name = _name(table.get("name", plain), parts)
        yield Job(f"{name}.{kind}", source, animal, style, settings[kind])


def _animals(rig: Section, files: _Files) -> Iterator[tuple[str, AnimalSpec]]:
    model, preset = rig.get("model", CAT_NAME), rig.get("preset")
    animal = AnimalSpec(height=rig.get("height"), preset=preset)
    if preset and is_file_name(preset):
        animal = replace(animal, preset=None, species=files.one(preset, "the preset"))
    if (clips := rig.get("clips_from")) in (OWN_CLIPS, NO_CLIPS):
        animal = replace(animal, clips_from=clips)
    elif clips:
        animal = replace(animal, donor=files.one(clips, "clips_from"))
    if model.lower() == CAT_NAME:
        if "map" in rig:
            raise PurrformError("A map needs the model that it describes. Give model.")
        yield rig.get("name", Path(animal.species or CAT_NAME).stem), animal
        return
    anatomy = files.one(rig["map"], "the map") if "map" in rig else None
    for file in files.matching(model):
        yield rig.get("name", file.stem), replace(animal, model=str(file), map=anatomy)


def _sources(table: Section, files: _Files) -> Iterator[tuple[str, str, str | Wander]]:
    """Each with its name, and its folder's."""
    first = table.get("seed", 0)
    for seed in range(first, first + table.get("wanders", 0)):
        yield f"wander-{seed:04}", "wanders", Wander(seed, table.get("seconds", 30.0))
    for pattern in table.get("curves", []):
        if pattern.lower().startswith(PREFIX):
            yield (file := sample_path(pattern)).stem, "samples", str(file)
        else:
            for file in files.matching(pattern):
                yield file.stem, file.parent.resolve().name, str(file)


def _settings(table: Section, kind: str) -> Settings:
    """The settings that a format uses, so that changing another does not make its output stale."""
    return Settings(
        fps=None if kind in _TIMELESS else table.get("fps"),
        size=table.get("size") if kind in _SIZED else None,
        **{
            key: table[key]
            for key in ("stage", "ground", "stage_scale", "gait", "moving", "speed", "scale", "up")
            if key in table
        },
    )


def _name(pattern: str, parts: dict[str, str | None]) -> str:
    def fill(found: re.Match[str]) -> str:
        require_known("placeholder", found[1], parts)
        if not (part := parts[found[1]]):
            raise PurrformError(f"It uses {found[0]}, but no {found[1]}s are listed.")
        return part

    name = re.sub(r"\{([^{}]*)\}", fill, pattern)
    if {"", ".", ".."} & set(name.split("/")) or re.match(r"\w:", name):
        raise PurrformError(f"{name!r} is not a name inside the batch's folder.")
    return name


def _with_defaults(table: Section, top: Section) -> Section:
    """A table's own keys, and those from the top that apply to its kind of source."""
    kinds = [kind for kind in _ONLY_FOR if kind in table] or [k for k in _ONLY_FOR if k in top]
    if len(kinds) != 1:
        raise PurrformError(
            'Give either curves, as in curves = "sample:tour", or wanders, as in wanders = 10. '
            "For both, write two [[jobs]] tables."
        )
    (other,) = _ONLY_FOR.keys() - kinds
    for key in _ONLY_FOR[other]:
        if key in (table or top):
            raise PurrformError(f"{key} is for {other}, and these are {kinds[0]}. Leave it out.")
    unused = (other, *_ONLY_FOR[other])
    return {key: value for key, value in top.items() if key not in unused} | table


def _claim(job: Job, jobs: dict[str, Job]) -> None:
    """Add a job, unless it is there already, as when two patterns match one file."""
    first = jobs.setdefault(_folded(job.output), job)
    if first != job:
        raise PurrformError(
            f"Two outputs would be called {job.output}: {_described(first)}, and "
            f"{_described(job)}. Tell them apart with a rig's name, or the table's, as in "
            'name = "{parent}/{curve}".'
        )


def _folded(name: str) -> str:
    """A name without case or accent encoding, which some file systems ignore."""
    return unicodedata.normalize("NFC", name).casefold()


def _described(job: Job) -> str:
    source = job.source if isinstance(job.source, str) else f"wander {job.source.seed}"
    animal = f" by {job.animal.model or 'the cat'}" if job.animal else ""
    return source + animal + (f" ({job.style})" if job.style else "")
