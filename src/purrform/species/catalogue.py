"""The species by name: those that come with Purrform, and users' own files.

It imports nothing slow, since the command line lists the names.
"""

from dataclasses import dataclass, field
from functools import cache, cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from purrform.errors import PurrformError, spelled

if TYPE_CHECKING:
    from purrform.species.schema import Species

SUFFIX = ".toml"
MAX_BYTES = 1_000_000
FOLDER = Path(__file__).parent / "data"


@dataclass(frozen=True)
class SpeciesFile:
    """A user's own species. A take stores its text."""

    name: str  # of the file, without its folder
    text: str = field(repr=False)

    @cached_property
    def species(self) -> "Species":
        from purrform.species.reader import parse_species

        return parse_species(self.text, self.name, built_in_text)


Preset = str | SpeciesFile  # the name of a built-in species, or a file that has been read
PresetLike = Preset | PathLike[str]


def species_names() -> tuple[str, ...]:
    return tuple(sorted(file.stem for file in FOLDER.glob(f"*{SUFFIX}")))


def as_preset(preset: PresetLike | None) -> Preset | None:
    """What a user gave: a name in any spelling, or a path, which is read and checked."""
    if preset is None or isinstance(preset, SpeciesFile):
        return preset
    if not isinstance(preset, str | PathLike):
        raise PurrformError(f"A preset must be a species' name or a {SUFFIX} file.")
    if isinstance(preset, str) and not is_file_name(preset):
        try:
            return spelled("preset", preset, species_names())
        except PurrformError as error:
            raise PurrformError(f"{error} Or name a species file, ending in {SUFFIX}.") from None

    from purrform.files.text import read_bytes

    return species_file(Path(preset).name, read_bytes(Path(preset), "the species", MAX_BYTES))


def is_file_name(preset: str) -> bool:
    return bool(Path(preset).suffix) or len(Path(preset).parts) > 1


def species_file(name: str, raw: bytes) -> SpeciesFile:
    """A species from a file's bytes. A bad one is refused here, before any work is done."""
    from purrform.files.text import decode

    own = SpeciesFile(name, decode(raw, name, "Save the species as TOML.").content)
    _ = own.species
    return own


def species_for(preset: Preset) -> "Species":
    return preset.species if isinstance(preset, SpeciesFile) else _built_in(preset)


@cache  # they are constants
def _built_in(name: str) -> "Species":
    return SpeciesFile(name + SUFFIX, built_in_text(name)).species


def built_in_text(name: str) -> str:
    return (FOLDER / (spelled("preset", name, species_names()) + SUFFIX)).read_text("utf-8")
