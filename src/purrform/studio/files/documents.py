"""The file that a take belongs to, and saving to it without overwriting other work."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from purrform.errors import PurrformError
from purrform.files.atomic import editing, make_folder
from purrform.files.guard import same_file
from purrform.studio.files.places import file_for, name_of, shown
from purrform.take.document import Take
from purrform.take.purr.file import save

Asked = Literal["unsaved", "unnamed", "exists", "changed", "edited"]


class Question(PurrformError):
    """Something that only the user can settle."""

    def __init__(self, asked: Asked, text: str) -> None:
        super().__init__(text)
        self.asked = asked


@dataclass(frozen=True)
class TakeFile:
    """Where a take came from. Samples and uploads have no path, and a new take has no name."""

    name: str | None = None
    path: Path | None = None
    digest: str | None = None  # of the file, when it was last read or written here

    @staticmethod
    def of(path: Path) -> "TakeFile":
        return TakeFile(name_of(path), path.absolute(), _digest(path))


def write(take: Take, document: TakeFile, name: str | None, *, overwrite: bool) -> TakeFile:
    """Save under a name in the takes folder, or else to the document's own file."""
    path = document.path if name is None else file_for(name)
    if path is None:
        raise Question("unnamed", "The take needs a name. Type one.")
    if name is not None:
        remedy = "Export a Purrform take instead, or set PURRFORM_TAKES to another folder."
        make_folder(path.parent, remedy, shown(path.parent))
    with editing(path):
        found = _digest(path)
        if found is not None and not overwrite:
            if document.path is None or not same_file(path, document.path):
                raise Question("exists", f"You already have a take called “{name_of(path)}”.")
            if found != document.digest:
                raise Question("changed", f"Something else changed {shown(path)} meanwhile.")
        save(take, path)
        return TakeFile.of(path)


def _digest(path: Path) -> str | None:
    """A hash of a file, or None if there is none. Sync tools make its date unreliable."""
    try:
        if not path.is_file():
            return None
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return "unreadable"
