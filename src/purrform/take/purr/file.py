"""Save and open takes as .purr files. docs/purr.md gives the format.

The schema and the engine are imported as they are needed, so a bad file is refused at once.
"""

import re
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from purrform.body.loader import OWN_CLIPS, rig_from
from purrform.errors import PurrformError, located, require_known
from purrform.files.atomic import replacing
from purrform.files.guard import note_input
from purrform.formats.folder import MAX_BYTES
from purrform.formats.gltf.document import MAX_DEPTH, Document
from purrform.formats.gltf.reader import parse_gltf
from purrform.layers.clips import check_layer_count
from purrform.rig.loader import CAT_NAME
from purrform.rig.model import Guess, Rig, Source
from purrform.species import catalogue
from purrform.stage.ground import Ground
from purrform.take.purr.archive import (
    INDEX,
    LABEL,
    MAX_INDEX,
    Archive,
    holds_take,
    open_archive,
    write_archive,
)
from purrform.wand.recording import Recording

if TYPE_CHECKING:
    from purrform.take.document import Take
    from purrform.take.purr.schema import ModelEntry, TakeEntry

SUFFIX = ".purr"
_OWN_NAME = re.compile(
    r"(take|autosave)\.json|(rig|ground|donor|animations)\.glb|(species|donor)\.toml"
    r"|samples/\d+\.npy"
)
# Levels of JSON in a take's model. Its map may add one, and early takes were saved with no limit.
_MODEL_DEPTH = 2 * MAX_DEPTH


def save(take: "Take", path: str | PathLike[str]) -> None:
    """Write a take, whole or not at all, with any files that were added to the one it replaces.

    Those apart, the same take always gives the same bytes.
    """
    from purrform.take.document import Take

    if not isinstance(take, Take):
        raise PurrformError(f"Only a Take can be saved, not a {type(take).__name__}.")
    with replacing(Path(path)) as draft:
        write_archive(draft, files_of(take, Path(path)))


def files_of(take: "Take", path: Path) -> dict[str, bytes]:
    """All that goes into the .purr at `path`."""
    from purrform.take.purr.packing import pack

    with located(f"Cannot save {path}"):
        attachments = dict(take.attachments) | _attached_to(path)
        return pack(replace(take, attachments=tuple(sorted(attachments.items()))))


def load(path: str | PathLike[str]) -> "Take":
    """Open a take saved by this release or any earlier one."""
    note_input(Path(path), "the take")
    with located(str(path)), open_archive(Path(path)) as archive:
        entry = _entry(archive)
        with located(INDEX):
            check_layer_count(len(entry.layers))
        recordings, rig = _recordings(entry, archive), _rig(entry, archive)
        ground = _ground(entry, archive)
        attachments = []
        for name in _attached(entry, archive):
            with suppress(PurrformError):  # the take opens without it, and `save` will not lose it
                attachments.append((name, archive.read(name)))

        from purrform.take.purr.packing import unpack

        return replace(unpack(entry, rig, recordings, ground), attachments=tuple(attachments))


def is_take(path: Path) -> bool:
    """Whether a file is meant as a take: by its name, or else by what is in it."""
    return path.suffix.lower() == SUFFIX or holds_take(path)


def _entry(archive: Archive) -> "TakeEntry":
    from purrform.take.purr.schema import from_text

    return from_text(archive.read(INDEX, MAX_INDEX))


def _attached(entry: "TakeEntry", archive: Archive) -> list[str]:
    """The names of the zip's files that are no part of its take."""
    donor = entry.rig.clips_from
    used = {
        INDEX,
        LABEL,
        entry.rig.file,
        entry.rig.species,
        *((donor.file, donor.species, donor.animations) if donor else ()),
        entry.stage.ground and entry.stage.ground.file,
        *(each.file for each in entry.recordings),
    }
    return sorted(name for name in archive.names if name not in used)


def _attached_to(path: Path) -> dict[str, bytes]:
    """The files that were added to the take at a path, if there is a take there."""
    if not holds_take(path):
        return {}
    with open_archive(path) as archive:
        try:
            names = _attached(_entry(archive), archive)
        except PurrformError:  # a broken take.json lists nothing, so go by the usual names
            names = [name for name in archive.names if not _OWN_NAME.fullmatch(name)]
        return {name: archive.read(name) for name in names}


def _recordings(entry: "TakeEntry", archive: Archive) -> list[Recording]:
    from purrform.take.purr.packing import from_npy

    samples: dict[str, Recording] = {}
    for number, each in enumerate(entry.recordings):
        if each.file not in samples:
            with located(f"recordings[{number}]"):
                raw = archive.read(each.file)
            with located(each.file):
                samples[each.file] = from_npy(raw)
    return [replace(samples[each.file], notes=tuple(each.notes)) for each in entry.recordings]


def _ground(take: "TakeEntry", archive: Archive) -> Ground | None:
    if (entry := take.stage.ground) is None:
        return None
    with located("stage.ground"):
        model = parse_gltf(archive.read(entry.file, MAX_BYTES), entry.file)
        return Ground(entry.name, model, entry.scale, entry.up)


def _rig(take: "TakeEntry", archive: Archive) -> Rig:
    from purrform.take.purr.schema import FIRST_WITH_GUESS

    with located("rig"):
        source = _source(take.rig, archive)
        if take.format < FIRST_WITH_GUESS and source.model is not None:
            from purrform.take.purr.early_guess import as_first_played

            return as_first_played(source)
        if (entry := take.rig.clips_from) is None:
            return rig_from(replace(source, clips_from=OWN_CLIPS if take.rig.own_clips else None))
    with located("rig.clips_from"):
        if take.rig.own_clips:
            raise PurrformError("An animal uses one model's clips. Leave out own_clips.")
        donor = rig_from(_source(entry, archive, entry.animations))
    with located("rig"):
        return rig_from(replace(source, clips_from=donor))


def _source(entry: "ModelEntry", archive: Archive, animations: str | None = None) -> Source:
    def read(name: str | None) -> Document | None:
        if name is None:
            return None
        return parse_gltf(archive.read(name, MAX_BYTES), name, max_depth=_MODEL_DEPTH)

    preset: catalogue.Preset | None = entry.preset
    if entry.species is not None:
        raw = archive.read(entry.species, catalogue.MAX_BYTES)
        preset = catalogue.species_file(entry.preset or entry.species, raw)
    elif entry.preset is not None:
        require_known("preset", entry.preset, catalogue.species_names())
    if entry.guess.preset is not None:
        require_known("preset", entry.guess.preset, catalogue.species_names())
    if entry.file is None and animations is None:
        require_known("built-in animal", entry.name, [CAT_NAME])
    guess = Guess() if entry.file is None else Guess(entry.guess.preset, entry.guess.scale)
    model = read(entry.file)
    return Source(entry.name, model, entry.height, preset, guess, animations=read(animations))
