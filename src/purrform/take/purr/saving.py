"""Save and open takes as .purr files. docs/purr.md gives the format.

The schema and the engine are imported as they are needed, so a bad file is refused at once.
"""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from purrform.atomic import replacing
from purrform.errors import PurrformError, located, require_known
from purrform.gltf.reading import MAX_BYTES, parse_gltf
from purrform.locomotion.presets import PRESET_NAMES
from purrform.rig.loading import CAT_NAME, rig_from
from purrform.rig.model import Rig, Source
from purrform.take.purr.archive import (
    INDEX,
    MAX_INDEX,
    Archive,
    holds_take,
    open_archive,
    write_archive,
)
from purrform.take.purr.samples import from_npy
from purrform.wand.recording import Recording

if TYPE_CHECKING:
    from purrform.take.document import Take
    from purrform.take.purr.schema import RigEntry, TakeEntry

SUFFIX = ".purr"


def save(take: "Take", path: str | PathLike[str]) -> None:
    """Write a take, whole or not at all. The same take always gives the same bytes."""
    from purrform.take.document import Take
    from purrform.take.purr.packing import pack

    if not isinstance(take, Take):
        raise PurrformError(f"Only a Take can be saved, not a {type(take).__name__}.")
    with located(f"Cannot save {path}"):
        files = pack(take)
    with replacing(Path(path)) as draft:
        write_archive(draft, files)


def load(path: str | PathLike[str]) -> "Take":
    """Open a take saved by this release or any earlier one."""
    return load_with_strays(Path(path))[0]


def load_with_strays(path: Path) -> tuple["Take", list[str]]:
    """The take, and the names of any files in the zip that are no part of it."""
    with located(str(path)), open_archive(path) as archive:
        from purrform.take.purr.schema import from_text

        entry = from_text(archive.read(INDEX, MAX_INDEX))
        recordings, rig = _recordings(entry, archive), _rig(entry.rig, archive)

        from purrform.take.purr.packing import unpack

        return unpack(entry, rig, recordings), sorted(archive.unread)


def is_take(path: Path) -> bool:
    """Whether a file is meant as a take: by its name, or else by what is in it."""
    return path.suffix.lower() == SUFFIX or holds_take(path)


def _recordings(entry: "TakeEntry", archive: Archive) -> list[Recording]:
    samples: dict[str, Recording] = {}
    for number, each in enumerate(entry.recordings):
        if each.file not in samples:
            with located(f"recordings[{number}]"):
                raw = archive.read(each.file)
            with located(each.file):
                samples[each.file] = from_npy(raw)
    return [replace(samples[each.file], notes=tuple(each.notes)) for each in entry.recordings]


def _rig(entry: "RigEntry", archive: Archive) -> Rig:
    with located("rig"):
        if entry.preset is not None:
            require_known("preset", entry.preset, PRESET_NAMES)
        if entry.file is None:
            require_known("built-in animal", entry.name, [CAT_NAME])
            return rig_from(Source(entry.name, None, entry.height, entry.preset))
        model = parse_gltf(archive.read(entry.file, MAX_BYTES), entry.file)
        return rig_from(Source(entry.name, model, entry.height, entry.preset))
